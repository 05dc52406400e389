package dev.tranche.format.table;

import dev.tranche.format.Expectation;
import dev.tranche.format.ReadRequest;
import dev.tranche.problem.Suggestions;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** The separator and the column names of a file with no header: the job's list, or else the target's columns in their order. */
record Headerless(Sample sample, List<String> names) {
    static Headerless find(ReadRequest request, List<Cut> cuts) {
        List<List<String>> orders = orders(request);
        List<Sample> samples =
                cuts.stream().map(cut -> Sample.take(request, cut, Set.of())).toList();
        List<Headerless> fitting = samples.stream()
                .flatMap(sample -> orders.stream().map(names -> new Headerless(sample, names)))
                .filter(found -> found.fittingLines() > 0)
                .sorted(Comparator.comparing((Headerless found) -> found.names.size() == 1)
                        .thenComparing(found -> -found.fittingLines()))
                .toList();
        Sample widest = samples.stream()
                .max(Comparator.comparing(sample -> Sample.usualWidth(sample.lines())))
                .orElseThrow();
        int width = Sample.usualWidth(widest.lines());
        // Every line is one field to a separator that it does not have.
        Optional<Headerless> best = fitting.stream()
                .findFirst()
                .filter(found -> found.names.size() > 1 || width == 1 || orders.size() == 1);
        if (best.isPresent()) {
            refuseTie(request, best.get(), fitting);
            refuseShift(request, best.get(), fitting);
            return best.get();
        }
        if (samples.get(0).failure() != null) {
            throw samples.get(0).failure();
        }
        if (width == 0) {
            return new Headerless(widest, orders.get(0));
        }
        throw request.refusal("its lines have " + width + " fields, but the job has the "
                + orders.get(0).size() + " columns " + Suggestions.some(orders.get(0))
                + ". Name the fields in source.csv.columns, or check source.csv.delimiter.");
    }

    private static void refuseTie(ReadRequest request, Headerless best, List<Headerless> fitting) {
        for (Headerless other : fitting) {
            if (other.names.size() > 1
                    && !other.sample.cut().equals(best.sample.cut())
                    && other.fittingLines() == best.fittingLines()) {
                throw request.refusal(
                        "its separator may be " + best.sample.cut().label() + " or "
                                + other.sample.cut().label() + ". Set source.csv.delimiter.");
            }
        }
    }

    /** Lines that end with a separator fit the orders with and without one more column. */
    private static void refuseShift(ReadRequest request, Headerless best, List<Headerless> fitting) {
        for (Headerless other : fitting) {
            int shared = Math.min(best.names.size(), other.names.size());
            if (other.sample.equals(best.sample)
                    && other.fittingLines() == best.fittingLines()
                    && !other.names.subList(0, shared).equals(best.names.subList(0, shared))) {
                throw request.refusal(
                        "its lines end with a separator, so its fields may be " + Suggestions.some(best.names) + ", or "
                                + Suggestions.some(other.names) + ". Name them in source.csv.columns.");
            }
        }
    }

    /** A file has all the columns that can be written, or those with the computed ones, or just those that need a value. */
    private static List<List<String>> orders(ReadRequest request) {
        List<String> given = request.csv().layout().columns();
        if (!given.isEmpty()) {
            return List.of(given);
        }
        if (!request.expected().isComplete()) {
            throw request.refusal(
                    "it has no header, and no target gives the order of its columns. Name them in source.csv.columns.");
        }
        return Stream.<Predicate<Expectation.Need>>of(
                        need -> need != Expectation.Need.GENERATED,
                        need -> true,
                        need -> need == Expectation.Need.REQUIRED)
                .map(taken -> request.expected().fields().stream()
                        .filter(field -> taken.test(field.need()))
                        .map(Expectation.Field::name)
                        .distinct()
                        .toList())
                .filter(names -> !names.isEmpty())
                .distinct()
                .toList();
    }

    private long fittingLines() {
        if (sample.isRagged()) {
            int last =
                    sample.lines().stream().mapToInt(Sample.Line::width).max().orElse(0);
            return last == names.size() ? sample.lines().size() : 0;
        }
        int width = Header.widthOfRows(names, sample.lines());
        return sample.lines().stream().filter(line -> line.width() == width).count();
    }
}
