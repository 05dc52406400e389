package dev.tranche.format;

import dev.tranche.config.TrailerPattern;
import dev.tranche.problem.Suggestions;
import dev.tranche.row.Batch;
import dev.tranche.row.ColumnType;
import dev.tranche.row.ColumnVector;
import dev.tranche.row.Names;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/** Takes a file's control lines out of its rows, and holds the rows to the count and the sums that they state. */
final class Trailer {
    private static final int MOST_LINES = 100;

    private record ControlLine(long line, Map<String, String> totals) {}

    private final ReadRequest request;
    private final TrailerPattern pattern;
    private final List<String> names;
    private final Respellings respellings;
    private final List<ControlLine> found = new ArrayList<>();
    private final Map<Integer, ColumnSum> sums = new HashMap<>();
    private long records;
    private long badLines;

    /** The line of the first match that came after a row. */
    private long closedAt;

    Trailer(ReadRequest request, TrailerPattern pattern, List<String> names, Respellings respellings) {
        this.request = request;
        this.pattern = pattern;
        this.names = names;
        this.respellings = respellings;
    }

    /** Whether this is a control line. Any other counts as one of the file's rows. */
    boolean takes(String text, long line) {
        Optional<Map<String, String>> totals = pattern.read(text);
        if (totals.isEmpty()) {
            if (closedAt > 0 && text.isBlank()) {
                return true;
            }
            if (closedAt > 0) {
                throw request.refusal("line " + closedAt + " matches source.trailer.pattern, but line " + line
                        + " goes on with rows. A trailer ends its file: narrow the pattern, or split the file.");
            }
            records++;
            return false;
        }
        if (found.size() == MOST_LINES) {
            throw request.refusal(
                    "over " + MOST_LINES + " of its lines match source.trailer.pattern. Narrow the pattern.");
        }
        closedAt = closedAt == 0 && records > 0 ? line : closedAt;
        found.add(new ControlLine(line, totals.get()));
        return true;
    }

    void count(Batch rows, int bad) {
        badLines += bad;
        if (request.trust() != ReadRequest.Trust.LOOK_AHEAD) {
            summed().forEach(column -> sumOf(column).add(rows.column(column)));
        }
    }

    private Stream<Integer> summed() {
        return pattern.groups().stream()
                .filter(group -> !group.equals(TrailerPattern.ROWS))
                .map(this::columnOf)
                .distinct();
    }

    private ColumnSum sumOf(int column) {
        return sums.computeIfAbsent(
                column, unused -> new ColumnSum(respellings.of(names.get(column), ColumnType.ANY_DECIMAL)));
    }

    /** A group may have the name that the file gives a column, or the name of the target that it fills. */
    private int columnOf(String group) {
        return Stream.concat(
                        Stream.of(group),
                        Names.matching(group, request.expected().fields(), Expectation.Field::target).stream()
                                .map(Expectation.Field::name))
                .flatMap(name -> Names.matching(name, names, each -> each).stream())
                .findFirst()
                .map(names::indexOf)
                .orElseThrow(() -> request.refusal("source.trailer.pattern has the group `" + group
                        + "`, which is neither `rows` nor one of its columns." + Suggestions.didYouMean(group, names)));
    }

    void refuseUnlessMet() {
        boolean statesAll = pattern.groups().stream()
                .allMatch(group -> found.stream().anyMatch(line -> line.totals().containsKey(group)));
        // A control line above the rows is enough only if it has figures, which would show a cut.
        if (found.isEmpty()
                || !statesAll
                || (closedAt == 0 && records > 0 && pattern.groups().isEmpty())) {
            throw request.refusal("it has no trailer that matches source.trailer.pattern, " + pattern.text()
                    + ". It may be cut off; have it sent again.");
        }
        for (ControlLine control : found) {
            control.totals().forEach((group, stated) -> {
                if (group.equals(TrailerPattern.ROWS)) {
                    compareCount(control, stated);
                } else {
                    compareSum(control, group, stated);
                }
            });
        }
    }

    private void compareCount(ControlLine control, String stated) {
        if (!stated.replaceAll("[\\h,.'+]", "").replaceFirst("^0+(?=\\d)", "").equals(Long.toString(records))) {
            throw mismatch(control, stated.strip() + " rows", "the file has " + records);
        }
    }

    private void compareSum(ControlLine control, String group, String stated) {
        int column = columnOf(group);
        ColumnSum actual = sumOf(column);
        // A total of 1,234 has two readings. Either is proof enough if the rows add up to just that.
        boolean agrees = Stream.of('.', ',').anyMatch(separator -> {
            var total = new ColumnSum(respellings.ofTotal(separator));
            total.add(ColumnVector.ofText(stated));
            return total.unreadable() == 0 && total.sum().compareTo(actual.sum()) == 0;
        });
        if (!agrees) {
            long unread = actual.unreadable() + badLines;
            throw mismatch(
                    control,
                    "that " + names.get(column) + " adds up to " + stated.strip(),
                    "the rows add up to " + actual.sum().toPlainString()
                            + (unread == 0 ? "" : ", without " + unread + " whose value could not be read"));
        }
    }

    private RuntimeException mismatch(ControlLine control, String stated, String actual) {
        return request.refusal("its trailer on line " + control.line() + " states " + stated + ", but " + actual
                + ". Nothing of it is loaded.");
    }
}
