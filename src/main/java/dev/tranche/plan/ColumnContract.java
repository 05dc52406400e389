package dev.tranche.plan;

import static java.util.stream.Collectors.joining;

import dev.tranche.config.ColumnConfig;
import dev.tranche.config.Mask;
import dev.tranche.problem.DataRefusedException;
import dev.tranche.problem.Suggestions;
import dev.tranche.row.Column;
import dev.tranche.row.ColumnType;
import dev.tranche.row.Names;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Decides each output's ordered column list, and refuses one that the source cannot fill. */
public final class ColumnContract {
    /** A name that a target may match, with what it then gets. */
    private record Offer(ColumnConfig config, Input input) {
        String name() {
            return config.name();
        }

        boolean reads(Offer sourceColumn) {
            return input.equals(sourceColumn.input);
        }
    }

    private final List<Offer> sourceColumns = new ArrayList<>();
    private final List<Offer> configured = new ArrayList<>();
    private final Set<Offer> ignored = new HashSet<>();
    private final Set<Offer> used = new HashSet<>();
    private final Set<String> targetNames = new LinkedHashSet<>();

    /**
     * Resolves a job's {@code columns} and {@code ignore} against its source.
     *
     * @param computed the result of each {@code sql:} column, in the job's order
     */
    public ColumnContract(List<Column> source, List<Column> computed, List<ColumnConfig> columns, List<String> ignore) {
        for (Column column : source) {
            sourceColumns.add(
                    new Offer(ColumnConfig.plain(column.name()), new Input.Read(sourceColumns.size(), column)));
        }
        var problems = new ArrayList<String>();
        int nextComputed = 0;
        for (ColumnConfig column : columns) {
            if (column.origin() instanceof ColumnConfig.From from) {
                sourceColumn(from.column(), "columns." + column.name(), problems)
                        .ifPresent(found -> configured.add(new Offer(column, found.input())));
            } else if (column.origin() instanceof ColumnConfig.Constant constant) {
                configured.add(new Offer(column, new Input.Constant(constant.text(), constant.type())));
            } else {
                configured.add(
                        new Offer(column, new Input.Read(source.size() + nextComputed, computed.get(nextComputed))));
                nextComputed++;
            }
        }
        // A misspelt name here would let out the column that it was meant to hold back.
        ignore.forEach(name -> sourceColumn(name, "ignore", problems).ifPresent(ignored::add));
        refuseIfAny("The job's columns do not fit its source", problems);
    }

    private Optional<Offer> sourceColumn(String name, String where, List<String> problems) {
        List<Offer> found = Names.matching(name, sourceColumns, Offer::name);
        if (found.size() == 1) {
            return Optional.of(found.get(0));
        }
        problems.add(where + ": "
                + (found.isEmpty()
                        ? "the source has no column " + name + nearest(name, sourceColumns)
                        : ambiguity(name, found)));
        return Optional.empty();
    }

    /** With no consumer: the source's columns, with renamed ones in place and added ones last. */
    public List<Mapping> inSourceOrder(String output) {
        var offers = new LinkedHashSet<Offer>();
        for (Offer column : sourceColumns) {
            Optional<Offer> namesake = configured.stream()
                    .filter(offer -> Names.matching(offer.name(), sourceColumns, Offer::name)
                            .contains(column))
                    .findFirst();
            Optional<Offer> renamed =
                    configured.stream().filter(offer -> offer.reads(column)).findFirst();
            if (!ignored.contains(column)) {
                offers.add(namesake.filter(offer -> offer.reads(column))
                        .or(() -> renamed)
                        .or(() -> namesake)
                        .orElse(column));
            }
        }
        offers.addAll(configured);
        var problems = new ArrayList<String>();
        if (offers.isEmpty()) {
            problems.add("`ignore` leaves no column");
        }
        List<Mapping> mappings = offers.stream()
                .map(offer -> map(Target.named(offer.name()), offer, problems))
                .toList();
        refuseIfAny("The columns of " + output + " cannot be written", problems);
        return mappings;
    }

    /** The consumer's columns, in its order and its spelling. */
    public List<Mapping> fit(List<Target> targets, String consumer) {
        List<Offer> available =
                sourceColumns.stream().filter(offer -> !ignored.contains(offer)).toList();
        targets.forEach(target -> targetNames.add(target.name()));
        var mappings = new ArrayList<Mapping>();
        var defaulted = new ArrayList<String>();
        var problems = new ArrayList<String>();
        for (Target target : targets) {
            List<Offer> found = candidates(target, targets, configured);
            if (found.isEmpty()) {
                found = candidates(target, targets, available);
            }
            if (found.size() == 1) {
                mappings.add(map(target, found.get(0), problems));
            } else if (!found.isEmpty()) {
                problems.add(ambiguity(target.name(), found));
            } else if (target.hasDefault()) {
                defaulted.add(target.name());
            } else {
                problems.add(target.name() + " has no source" + likeliest(target.name(), available, targets)
                        + "; map it under `columns`, or give it {value: null}");
            }
        }
        // A renamed source column would otherwise leave the default in every row, and nothing to show for it.
        for (String spare : leftOut(mappings)) {
            defaulted.stream()
                    .filter(name -> Suggestions.areAlike(name, spare))
                    .forEach(name -> problems.add(name + " would get its default while the source's " + spare
                            + " is left out; map it under `columns`, or list " + spare + " under `ignore`"));
        }
        refuseIfAny("The source does not fit " + consumer, problems);
        return mappings;
    }

    /** A name that is exactly one target's cannot also fill another that differs from it in case. */
    private static List<Offer> candidates(Target target, List<Target> targets, List<Offer> offers) {
        return Names.matching(target.name(), offers, Offer::name).stream()
                .filter(offer ->
                        Names.matching(offer.name(), targets, Target::name).contains(target))
                .toList();
    }

    /** The source columns that no target takes by name are the likeliest to have been renamed. */
    private String likeliest(String name, List<Offer> available, List<Target> targets) {
        List<Offer> unclaimed = Stream.concat(configured.stream(), available.stream())
                .filter(offer ->
                        Names.matching(offer.name(), targets, Target::name).isEmpty())
                .toList();
        return unclaimed.isEmpty()
                ? nearest(name, available)
                : listed(Suggestions.bySimilarity(
                        name, unclaimed.stream().map(Offer::name).toList(), 3));
    }

    private Mapping map(Target target, Offer offer, List<String> problems) {
        used.add(offer);
        targetNames.add(target.name());
        ColumnType declared = offer.config().type();
        Mask mask = offer.config().mask();
        ColumnType offered = declared != null
                ? declared
                : mask instanceof Mask.Hmac ? ColumnType.TEXT : offer.input().type();
        ColumnType wanted = target.type();
        // A consumer's decimal with no precision takes any decimal as it is.
        if (wanted == null || (wanted.equals(ColumnType.ANY_DECIMAL) && offered.kind() == ColumnType.Kind.DECIMAL)) {
            wanted = Convertibility.withoutShownDigits(offered);
        }
        if (mask != null) {
            obstacleToMask(mask, wanted, target.nullable()).ifPresent(reason -> problems.add(target.name() + reason));
        } else if (configured.stream()
                .anyMatch(other -> other.reads(offer) && other.config().mask() != null)) {
            problems.add(
                    target.name()
                            + " would get the clear values of a column that the job masks; give it a `mask` too, or {value: null}");
        } else if (offer.input() instanceof Input.Constant constant && constant.text() == null) {
            if (!target.nullable()) {
                problems.add(target.name() + " is NOT NULL, so it cannot be {value: null}");
            }
        } else {
            Optional<String> obstacle = Convertibility.obstacle(offer.input().type(), offered, true);
            (obstacle.isPresent() ? obstacle : Convertibility.obstacle(offered, wanted, target))
                    .ifPresent(reason -> problems.add(target.name() + ": " + reason));
        }
        return new Mapping(new Column(target.name(), wanted, target.nullable()), offer.input(), offer.config());
    }

    private static Optional<String> obstacleToMask(Mask mask, ColumnType type, boolean nullable) {
        boolean isText = type.kind() == ColumnType.Kind.TEXT;
        if (mask instanceof Mask.Hmac) {
            return Optional.of(" is " + type + ", and `mask: hmac` gives text of " + Mask.Hmac.LENGTH + " characters")
                    .filter(any -> !isText || (type.size() > 0 && type.size() < Mask.Hmac.LENGTH));
        }
        return Optional.of(" is NOT NULL, and `mask: redact` makes a value of " + type + " NULL")
                .filter(any -> !isText && !nullable);
    }

    /** Called once all outputs are mapped. An entry that none took is a slip, and its change would silently not happen. */
    public void refuseUnusedEntries() {
        refuseIfAny(
                "Entries under `columns` match no target column",
                configured.stream()
                        .filter(offer -> !used.contains(offer))
                        .map(offer -> offer.name() + "." + Suggestions.didYouMean(offer.name(), targetNames))
                        .toList());
    }

    /** For a file, once all outputs are mapped. */
    public void refuseUnusedColumns() {
        refuseIfAny(
                "The header has columns that no target takes; map them under `columns`, or list them under `ignore`",
                sourceColumns.stream()
                        .filter(column ->
                                !ignored.contains(column) && used.stream().noneMatch(offer -> offer.reads(column)))
                        .map(column -> column.name() + "." + Suggestions.didYouMean(column.name(), targetNames))
                        .toList());
    }

    /** The source's columns that these mappings do not read, apart from the ignored ones. */
    public List<String> leftOut(List<Mapping> mappings) {
        Set<Input> read = mappings.stream().map(Mapping::input).collect(Collectors.toSet());
        return sourceColumns.stream()
                .filter(column -> !ignored.contains(column) && !read.contains(column.input()))
                .map(Offer::name)
                .toList();
    }

    private static String nearest(String name, List<Offer> offers) {
        return listed(Suggestions.nearest(name, offers.stream().map(Offer::name).toList(), 3));
    }

    private static String listed(List<String> nearest) {
        return nearest.isEmpty() ? "" : " (nearest: " + String.join(", ", nearest) + ")";
    }

    private static String ambiguity(String name, List<Offer> found) {
        return name + " is ambiguous: it matches "
                + found.stream().map(Offer::name).collect(joining(" and "));
    }

    private static void refuseIfAny(String heading, List<String> problems) {
        if (!problems.isEmpty()) {
            throw new DataRefusedException(heading + ":\n  " + String.join("\n  ", problems));
        }
    }
}
