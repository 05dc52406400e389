package dev.tranche.family;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tranche.testing.PostgresProjectTest;
import dev.tranche.testing.Recipe;
import java.nio.file.Path;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class RecipesTest extends PostgresProjectTest {
    @BeforeEach
    void createShop() {
        db.execute("""
                CREATE SCHEMA shop;
                CREATE TABLE shop.staff (id int PRIMARY KEY, password text);
                CREATE TABLE shop.orders (id int PRIMARY KEY, ordered_on date, amount numeric(8,2), updated_at timestamp);
                INSERT INTO shop.staff VALUES (1, 'x');
                INSERT INTO shop.orders SELECT n, date '2025-01-01' + n % 30, n, '2025-02-01' FROM generate_series(1, 90) n""");
        project.write(
                "config/tranche.yaml",
                "stores: {lake: {url: ./lake}}\nconnections: {erp: {%1$s}, warehouse: {%1$s}}"
                        .formatted(db.settings()));
    }

    @Test
    void aWholeDatabaseToTheLake() {
        Recipe.of("recipes.md", "A whole database to the lake").runCommands(project);
        assertThat(project.files("lake/shop")).containsExactly("orders/all.parquet", "staff/all.parquet");
    }

    @Test
    void aStagingMirrorThenDbt() {
        Path standIn = project.write("dbt", "#!/bin/sh\necho \"$@\" >> built\n");
        assertThat(standIn.toFile().setExecutable(true)).isTrue();
        project.variables().put("DBT", "./dbt");
        Recipe recipe = Recipe.of("recipes.md", "A staging mirror, then dbt").writeFiles(project);
        recipe.runCommands(project);
        db.execute("DELETE FROM shop.orders WHERE id = 7");

        recipe.runCommands(project);

        assertThat(db.differences("shop.orders", "stg.orders")).isEmpty();
        assertThat(db.rows("TABLE stg.staff")).containsExactly("1");
        assertThat(project.read("built")).isEqualTo("build\nbuild\n");
    }

    @Test
    void lateCorrections() {
        Recipe recipe = Recipe.of("recipes.md", "Late corrections").writeFiles(project);
        recipe.runCommands(project.at("2025-06-01T02:00"));
        db.execute("UPDATE shop.orders SET amount = 0, updated_at = '2025-06-01 12:00' WHERE id = 3");

        recipe.runCommands(project.at("2025-06-02T02:00"));

        assertThat(db.differences("shop.orders", "stg.orders")).isEmpty();
        assertThat(project.ledgerRows("SELECT rows_read FROM tranche_runs ORDER BY id"))
                .containsExactly("90", "3");
    }
}
