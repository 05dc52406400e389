package dev.tranche;

import static org.assertj.core.api.Assertions.assertThat;

import com.tngtech.archunit.core.domain.Dependency;
import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class ArchitectureTest {
    private static final List<String> LAYERS = List.of(
            "problem",
            "row",
            "config",
            "plan",
            "database",
            "format",
            "store",
            "publish",
            "iceberg",
            "ledger",
            "quality",
            "rejects",
            "run",
            "source",
            "export",
            "load",
            "engine",
            "inspect",
            "upkeep",
            "cluster",
            "server",
            "cli");

    private static final JavaClasses SOURCE = new ClassFileImporter()
            .withImportOption(location -> !location.contains("test-classes"))
            .importPackages("dev.tranche");

    @Test
    void importsPointUpTheListOnly() {

        assertThat(SOURCE).isNotEmpty().allMatch(type -> layer(type) >= 0, "is in a listed package");
        assertThat(uses())
                .filteredOn(use -> layer(use.getTargetClass()) > layer(use.getOriginClass()))
                .isEmpty();
    }

    @Test
    void exportsAndLoadsKnowNothingOfEachOther() {
        assertThat(uses())
                .filteredOn(use -> Set.of("export load", "load export")
                        .contains(name(use.getOriginClass()) + " " + name(use.getTargetClass())))
                .isEmpty();
    }

    private static Stream<Dependency> uses() {
        return SOURCE.stream().flatMap(type -> type.getDirectDependenciesFromSelf().stream());
    }

    private static String name(JavaClass type) {
        return type.getPackageName().replaceFirst("^dev\\.tranche\\.(\\w+).*", "$1");
    }

    private static int layer(JavaClass type) {
        return LAYERS.indexOf(name(type));
    }
}
