package dev.tranche.iceberg;

import com.fasterxml.jackson.databind.JsonNode;
import dev.tranche.config.Json;
import dev.tranche.plan.Coverage;
import dev.tranche.problem.DataRefusedException;
import dev.tranche.publish.Layout;
import dev.tranche.publish.Manifest;
import dev.tranche.publish.PublishPlan;
import dev.tranche.row.Window;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.NavigableSet;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.Function;
import java.util.function.Predicate;
import org.apache.iceberg.TableMetadata;

/** Decides whether a run may write to a table as it found it, and whether the table evolves or starts over. */
final class TablePlanner {
    /** Every commit reads and writes the list of them all. */
    private static final int MANY_SNAPSHOTS = 1000;

    private final IcebergTable found;
    private final PublishPlan.Offer offer;
    private final PublishPlan.Permissions may;
    private final List<String> warnings = new ArrayList<>();

    TablePlanner(IcebergTable found, PublishPlan.Offer offer, PublishPlan.Permissions may) {
        this.found = found;
        this.offer = offer;
        this.may = may;
    }

    TableState plan() {
        found.refuseOtherContent();
        if (found.metadata().isEmpty()) {
            return begin(
                    Evolution.of(new TableColumns(List.of(), Map.of()), 0, offer.layout(), null, offer)
                            .ids(),
                    Coverage.NONE,
                    Optional.empty(),
                    false);
        }
        TableMetadata table = found.metadata().get();
        Optional<Manifest> known = found.manifest();
        if (known.isEmpty()) {
            boolean isOnlyCreated = table.properties().containsKey(Commits.JOB)
                    && Commits.lastOf(table).isEmpty()
                    && table.snapshots().isEmpty();
            if (!isOnlyCreated && !may.adopt()) {
                throw new DataRefusedException(found.fullName() + whoseWithoutAManifest(table));
            }
            return startOver(table, survey(table));
        }
        Manifest old = known.get();
        if (offer.otherOwnerOf(old).isPresent() && !may.adopt()) {
            throw new DataRefusedException(
                    found.fullName() + " " + offer.otherOwnerOf(old).get()
                            + ". Choose another table and folder, or run with --adopt to take it over.");
        }
        Optional<String> foreign = found.foreignChange();
        if (foreign.isPresent() && !may.adopt() && !may.rebuild()) {
            throw found.changedByAnother(foreign.get());
        }
        if (table.snapshots().size() > MANY_SNAPSHOTS) {
            warnings.add(found.label() + " has " + table.snapshots().size()
                    + " snapshots, and each makes runs and queries slower. `keep.snapshots` limits them.");
        }
        if (foreign.isPresent()) {
            // A rollback may have brought back a frozen window that the manifest no longer has.
            Manifest held = old.copy();
            windowsIn(table, old.layout(), file -> !file.hasDeletes() && found.has(file))
                    .forEach(held.windows()::putIfAbsent);
            return startOver(table, Optional.of(held));
        }
        return may.rebuild() || offer.readsAnotherSourceThan(old) ? startOver(table, known) : evolve(table, old);
    }

    private String whoseWithoutAManifest(TableMetadata table) {
        String owner = table.properties().get(Commits.JOB);
        return offer.job().equals(owner)
                ? " has no manifest that fits it. Restore _tranche/" + found.folder()
                        + ", or run with --adopt to write its windows again."
                : (owner == null ? " was made by another tool" : " belongs to job " + owner)
                        + ". Choose another table and folder, or run with --adopt to replace its rows.";
    }

    private TableState evolve(TableMetadata table, Manifest old) {
        TableColumns had = TableColumns.of(old);
        Evolution evolution = Evolution.of(had, table.lastColumnId(), old.layout(), old.source(), offer);
        refuseToDropPartitions(table, evolution.ids());
        var obstacles = new ArrayList<>(evolution.obstacles());
        if (!hasSameWindows(old, evolution.ids())) {
            obstacles.add(0, "its windows were " + windowsOf(old.layout()) + ", and are " + windowsOf(offer.layout()));
        }
        if (!obstacles.isEmpty() && old.isEmpty()) {
            return startOver(table, Optional.of(old));
        }
        if (!obstacles.isEmpty()) {
            throw new DataRefusedException(found.label() + " cannot take the job's columns as they are now:\n  "
                    + String.join(".\n  ", obstacles)
                    + ".\nOr undo the change, or run with --rebuild to write every window again.");
        }
        if (!evolution.changes().isEmpty()) {
            warnings.add(found.label() + " evolves: " + String.join("; ", evolution.changes()) + ".");
        }
        List<String> redefined = offer.redefinitionsOf(old);
        Manifest start = manifest(
                evolution.ids(), old.coverage(), new TreeMap<>(old.windows()), new TreeSet<>(old.pending()), List.of());
        return new TableState(
                found,
                new PublishPlan(start, Optional.empty(), redefined, offer.choosesOtherRowsThan(old), warnings),
                false);
    }

    private static String windowsOf(Layout layout) {
        return layout.window() == null
                ? "none"
                : layout.window() + (layout.options().containsKey(Layout.WINDOW_LABEL) ? " (labelled)" : "");
    }

    /** The source may have renamed the column that they go by. */
    private boolean hasSameWindows(Manifest old, Map<String, Integer> ids) {
        Layout.Windows before = old.layout().window();
        Layout.Windows now = offer.layout().window();
        Function<Layout, List<?>> kind =
                layout -> List.of(layout.options().keySet(), layout.options().getOrDefault(Layout.WINDOW_ENCODING, ""));
        if (!kind.apply(old.layout()).equals(kind.apply(offer.layout()))) {
            return false;
        }
        if (before == null || now == null || !offer.layout().options().containsKey(Layout.WINDOW_COLUMN)) {
            return Objects.equals(before, now);
        }
        return before.every().equals(now.every())
                && before.zone().equals(now.zone())
                && new TableWindows(old.layout(), TableColumns.of(old)).fieldId()
                        == new TableWindows(offer.layout(), TableColumns.of(offer.layout(), ids)).fieldId();
    }

    /** Most readers fail on a table whose earlier partitions go by a column that it no longer has. */
    private void refuseToDropPartitions(TableMetadata table, Map<String, Integer> ids) {
        table.specs().stream()
                .flatMap(spec -> spec.fields().stream())
                .filter(field -> !ids.containsValue(field.sourceId()))
                .findFirst()
                .ifPresent(field -> {
                    String name = table.schema().findColumnName(field.sourceId());
                    throw new DataRefusedException(found.label() + " is partitioned by " + name
                            + ", so that column can neither go nor change its type or mask."
                            + " If it has a new name, write `columns: {NEW: {was: " + name
                            + "}}`. Otherwise undo the change, or export to another folder.");
                });
    }

    /** What a table of Tranche's holds, although its manifest is lost. */
    private Optional<Manifest> survey(TableMetadata table) {
        return Optional.ofNullable(table.properties().get(Commits.LAYOUT)).map(json -> {
            Layout layout = Json.MAPPER.convertValue(parse(json), Layout.class);
            return new Manifest(
                    Manifest.VERSION,
                    table.property(Commits.JOB, ""),
                    layout,
                    null,
                    Coverage.NONE,
                    windowsIn(table, layout, file -> true),
                    new TreeSet<>(),
                    new TreeSet<>(),
                    List.of(),
                    null);
        });
    }

    private NavigableMap<String, Manifest.Entry> windowsIn(
            TableMetadata table, Layout layout, Predicate<LiveFile> isCounted) {
        var files = new TableFiles(found, layout, TableColumns.of(table.schema()));
        var rows = new TreeMap<String, Long>();
        files.live(table).stream()
                .filter(isCounted)
                .forEach(file -> files.rowsByWindow(file)
                        .forEach((window, count) -> rows.merge(window.name(), count, Long::sum)));
        var windows = new TreeMap<String, Manifest.Entry>();
        rows.forEach((window, count) -> windows.put(window, new Manifest.Entry(count, List.of(), null)));
        return windows;
    }

    private JsonNode parse(String json) {
        try {
            return Json.readStrictly(json);
        } catch (IOException e) {
            throw new DataRefusedException(
                    "The property " + Commits.LAYOUT + " of " + found.fullName() + " is damaged. Remove it.", e);
        }
    }

    /** Every row is replaced, in one snapshot. */
    private TableState startOver(TableMetadata table, Optional<Manifest> old) {
        TableColumns had = TableColumns.of(table.schema());
        Map<String, Integer> ids = Evolution.of(
                        had,
                        table.lastColumnId(),
                        old.map(Manifest::layout).orElse(offer.layout()),
                        old.map(Manifest::source).orElse(null),
                        offer)
                .ids();
        refuseToDropPartitions(table, ids);
        // With the same layout, another job's rows are those of this job under its former name.
        Optional<Manifest> predecessor = old.filter(before -> before.job().equals(offer.job())
                || offer.layout().changesFrom(before.layout()).isEmpty());
        Coverage coverage = predecessor
                .filter(before -> offer.otherOwnerOf(before).isEmpty())
                .map(before ->
                        Objects.equals(before.layout().window(), offer.layout().window())
                                        && offer.redefinitionsOf(before).isEmpty()
                                ? before.coverage()
                                : Coverage.NONE.with(before.coverage().course()))
                .orElse(Coverage.NONE);
        return begin(ids, coverage, predecessor, true);
    }

    private TableState begin(
            Map<String, Integer> ids, Coverage coverage, Optional<Manifest> predecessor, boolean startsOver) {
        List<Manifest.FrozenFiles> frozen = predecessor.stream()
                .map(this::frozenOf)
                .filter(windows -> !windows.objects().isEmpty())
                .toList();
        Manifest start = manifest(ids, coverage, new TreeMap<>(), new TreeSet<>(), frozen);
        return new TableState(
                found,
                new PublishPlan(
                        start,
                        predecessor,
                        predecessor.map(offer::redefinitionsOf).orElse(List.of()),
                        false,
                        warnings),
                startsOver);
    }

    /** Their rows are read from the table as it is, so the layout has only the columns that it still has. */
    private Manifest.FrozenFiles frozenOf(Manifest old) {
        var windows = new TreeMap<String, List<String>>();
        old.windows().keySet().stream()
                .filter(name -> may.isFrozen().test(Window.named(name)))
                .forEach(name -> windows.put(name, List.of()));
        Layout layout = old.layout();
        List<Layout.Field> fields = TableColumns.of(
                        found.metadata().orElseThrow().schema())
                .columns()
                .stream()
                .filter(column -> !column.name().equals(layout.options().get(Layout.WINDOW_LABEL)))
                .map(column -> new Layout.Field(
                        column.name(),
                        column.type().toString(),
                        Evolution.maskOf(column, layout).orElse(null)))
                .toList();
        return new Manifest.FrozenFiles(
                new Layout(layout.format(), layout.options(), fields, layout.window(), false), windows);
    }

    private Manifest manifest(
            Map<String, Integer> ids,
            Coverage coverage,
            NavigableMap<String, Manifest.Entry> windows,
            NavigableSet<String> pending,
            List<Manifest.FrozenFiles> frozen) {
        Optional<Manifest.Table> before = found.manifest().map(Manifest::table);
        return new Manifest(
                Manifest.VERSION,
                offer.job(),
                offer.layout(),
                offer.source().orElse(null),
                coverage,
                windows,
                pending,
                new TreeSet<>(),
                frozen,
                new Manifest.Table(
                        before.map(Manifest.Table::commit).orElse(""),
                        before.map(Manifest.Table::sequence).orElse(0L),
                        ids));
    }
}
