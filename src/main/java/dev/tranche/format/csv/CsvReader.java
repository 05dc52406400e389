package dev.tranche.format.csv;

import dev.tranche.format.FileRows;
import dev.tranche.format.ReadRequest;
import dev.tranche.format.RecordReader;
import dev.tranche.format.table.Cut;
import dev.tranche.format.table.TableCursor;
import dev.tranche.problem.DataRefusedException;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Opens a CSV file at the separator that the job names, or at the one that gives the table which the job expects. */
public final class CsvReader {
    private static final List<String> SEPARATORS = List.of(",", ";", "\t", "|");
    private static final Pattern EXCEL_HINT = Pattern.compile("(?i)\"?sep=([\\t!#-~])\"?[,;\\t]*");

    private CsvReader() {}

    public static FileRows open(ReadRequest request) {
        CsvFile file = CsvFile.of(request);
        String given = request.csv().delimiter();
        List<Cut> cuts = (given == null ? separators(file) : List.of(given))
                .stream()
                        .map(separator ->
                                Syntax.of(separator, request.csv(), request.trust() != ReadRequest.Trust.FOREIGN))
                        .map(syntax -> new Cut(
                                syntax.shownSeparator(),
                                () -> new CsvScanner(
                                        file, syntax, CsvScanner.MOST_FIELD_BYTES, CsvScanner.MOST_RECORD_BYTES)))
                        .toList();
        return new RecordReader(request, TableCursor.open(request, cuts), "line");
    }

    private static List<String> separators(CsvFile file) {
        try (var scanner =
                new CsvScanner(file, Syntax.LINES, CsvScanner.MOST_FIELD_BYTES, CsvScanner.MOST_RECORD_BYTES)) {
            Matcher hint = EXCEL_HINT.matcher(scanner.next() ? scanner.rawText() : "");
            return hint.matches() ? List.of(hint.group(1)) : SEPARATORS;
        } catch (DataRefusedException noHint) {
            // The samples will meet the same fault.
            return SEPARATORS;
        }
    }
}
