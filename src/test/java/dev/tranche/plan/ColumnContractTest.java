package dev.tranche.plan;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tranche.config.ColumnConfig;
import dev.tranche.problem.DataRefusedException;
import dev.tranche.row.Column;
import dev.tranche.row.ColumnType;
import java.math.RoundingMode;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class ColumnContractTest {
    private static final List<Column> SOURCE = List.of(
            new Column("z", ColumnType.INT32),
            new Column("a", ColumnType.DATE),
            new Column("m", ColumnType.timestamp(6, true)));

    private static ColumnConfig from(String name, String source) {
        return new ColumnConfig(name, new ColumnConfig.From(source), null, RoundingMode.UNNECESSARY, false);
    }

    private static ColumnContract contract(ColumnConfig... columns) {
        return new ColumnContract(SOURCE, List.of(), List.of(columns), List.of());
    }

    private static List<String> shown(List<Mapping> mappings) {
        return mappings.stream()
                .map(mapping -> mapping.target().name() + "<" + mapping.origin())
                .toList();
    }

    private static List<Target> named(String... names) {
        return Stream.of(names).map(Target::named).toList();
    }

    @Test
    void renamedColumnsStayInPlaceAndAddedOnesComeLast() {
        var constant = new ColumnConfig(
                "origin", new ColumnConfig.Constant("x", ColumnType.TEXT), null, RoundingMode.UNNECESSARY, false);
        var contract = new ColumnContract(
                SOURCE, List.of(), List.of(constant, from("key", "Z"), from("again", "z")), List.of("A"));
        assertThat(shown(contract.inSourceOrder("out"))).containsExactly("key<z", "m<m", "origin<value: x", "again<z");
    }

    @Test
    void twoColumnsCanSwapNames() {
        assertThat(shown(contract(from("a", "z"), from("z", "a")).inSourceOrder("out")))
                .containsExactly("a<z", "z<a", "m<m");
    }

    @Test
    void theTargetGivesOrderAndSpelling() {
        ColumnContract contract = contract(from("key", "z"));
        List<Mapping> mappings = contract.fit(named("M", "KEY", "z"), "it");
        assertThat(shown(mappings)).containsExactly("M<m", "KEY<z", "z<z");
        assertThat(contract.leftOut(mappings)).containsExactly("a");
    }

    @Test
    void everyMisfitIsNamedAtOnce() {
        List<Target> targets = List.of(
                Target.named("zz"),
                new Target("a", ColumnType.INT64, true),
                new Target("m", ColumnType.timestamp(6, false), true));
        assertThatThrownBy(() -> contract().fit(targets, "it"))
                .isInstanceOf(DataRefusedException.class)
                .hasMessageContainingAll(
                        "zz has no source (nearest: z)",
                        "a: date cannot convert to bigint",
                        "m: timestamptz(6) would be shifted");
    }

    @Test
    void anExactMatchWinsAndAnAmbiguousOneIsRefused() {
        var contract = new ColumnContract(
                List.of(new Column("Id", ColumnType.INT32), new Column("ID", ColumnType.INT32)),
                List.of(),
                List.of(),
                List.of());
        assertThat(shown(contract.fit(named("ID"), "it"))).containsExactly("ID<ID");
        assertThatThrownBy(() -> contract.fit(named("id"), "it"))
                .hasMessageContaining("id is ambiguous: it matches Id and ID");
    }

    @Test
    void aMisspeltEntryIsRefusedEvenIfTheTargetHasAnotherSource() {
        ColumnContract contract = contract(from("zz", "a"));
        contract.fit(named("z"), "it");
        assertThatThrownBy(contract::refuseUnusedEntries).hasMessageContaining("zz. Did you mean `z`?");
    }

    @Test
    void aMisspeltIgnoreIsRefused() {
        assertThatThrownBy(() -> new ColumnContract(SOURCE, List.of(), List.of(), List.of("mm")))
                .hasMessageContaining("ignore: the source has no column mm");
    }
}
