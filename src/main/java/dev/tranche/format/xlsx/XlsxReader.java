package dev.tranche.format.xlsx;

import dev.tranche.format.FileRows;
import dev.tranche.format.ReadRequest;
import dev.tranche.format.RecordReader;
import dev.tranche.format.table.Cut;
import dev.tranche.format.table.HeaderSearch;
import dev.tranche.format.table.TableCursor;
import dev.tranche.problem.Suggestions;
import dev.tranche.row.Names;
import java.util.List;
import java.util.stream.IntStream;

/** Opens the sheet that the job names, or else the one that has its table. */
public final class XlsxReader {
    private XlsxReader() {}

    public static FileRows open(ReadRequest request) {
        Workbook book = request.scratch().once(request.file(), Workbook.class, () -> Workbook.read(request));
        Workbook.Sheet sheet =
                request.scratch().once(request.file(), Workbook.Sheet.class, () -> choose(request, book));
        return new RecordReader(request, TableCursor.open(request, List.of(cut(request, book, sheet))), "row");
    }

    private static Cut cut(ReadRequest request, Workbook book, Workbook.Sheet sheet) {
        return new Cut(sheet.name(), () -> new SheetRows(request, book, sheet));
    }

    private static Workbook.Sheet choose(ReadRequest request, Workbook book) {
        String wanted = request.options().sheet();
        List<Workbook.Sheet> all = book.sheets();
        if (wanted != null) {
            return Names.matching(wanted, all, Workbook.Sheet::name).stream()
                    .findFirst()
                    .or(() -> IntStream.range(0, all.size())
                            .filter(place -> wanted.equals(Integer.toString(place + 1)))
                            .mapToObj(all::get)
                            .findFirst())
                    .orElseThrow(() -> request.refusal(
                            "it has no sheet `" + wanted + "`, which source.sheet names. It has " + names(all) + "."));
        }
        List<Workbook.Sheet> visible =
                all.stream().filter(Workbook.Sheet::isVisible).toList();
        if (visible.size() == 1) {
            return visible.get(0);
        }
        var search = new HeaderSearch(request);
        int[] fits = visible.stream()
                .mapToInt(sheet -> search.fit(cut(request, book, sheet)))
                .toArray();
        int best = IntStream.of(fits).max().orElse(0);
        // A sheet with most of the columns may be a further part of the table, whose rows must not be passed over.
        List<Workbook.Sheet> tables = IntStream.range(0, fits.length)
                .filter(place -> 2 * fits[place] > best)
                .mapToObj(visible::get)
                .toList();
        if (tables.size() != 1) {
            throw request.refusal((tables.isEmpty()
                            ? "none of its sheets " + names(all) + " shows the table"
                            : "its sheets " + names(tables) + " each have a table")
                    + ". Name the one to read in source.sheet.");
        }
        return tables.get(0);
    }

    private static String names(List<Workbook.Sheet> sheets) {
        return Suggestions.some(
                sheets.stream().map(sheet -> "`" + sheet.name() + "`").toList());
    }
}
