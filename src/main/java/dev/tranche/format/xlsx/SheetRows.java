package dev.tranche.format.xlsx;

import dev.tranche.format.Archive;
import dev.tranche.format.Blanks;
import dev.tranche.format.ReadRequest;
import dev.tranche.format.table.Records;
import dev.tranche.row.ColumnType;
import dev.tranche.row.ColumnVector;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.function.IntFunction;
import java.util.stream.Collectors;
import javax.xml.stream.XMLStreamException;
import org.jspecify.annotations.Nullable;

/** The rows of one sheet that have a value. Numbers and dates go by their cells' types, and never by how they look. */
final class SheetRows implements Records {
    static final long MOST_CELLS = 200_000_000;
    private static final int MOST_ROW_CHARACTERS = 8 << 20;

    private enum Kind {
        TEXT,
        NUMBER,
        TIME,
        ERROR
    }

    private record Cell(Kind kind, String text, NumberStyle style) {
        static final Cell EMPTY = new Cell(Kind.TEXT, "", NumberStyle.PLAIN);
    }

    private final ReadRequest request;
    private final Workbook book;
    private final Archive archive;
    private final Part part;
    private final IntFunction<String> strings;
    private final List<Cell> cells = new ArrayList<>();

    /** The type that each column's values are to have; text where that is not known. */
    private List<ColumnType> types = List.of();

    private int width;
    private long row;
    private int length;
    private long cellsRead;

    SheetRows(ReadRequest request, Workbook book, Workbook.Sheet sheet) {
        this.request = request;
        this.book = book;
        strings = book.strings().open();
        archive = new Archive(request);
        try {
            part = new Part(archive, sheet.part());
        } catch (IOException | XMLStreamException e) {
            archive.close();
            throw archive.damaged(e);
        }
    }

    @Override
    public boolean next() {
        try {
            for (String element = part.next(); element != null; element = part.next()) {
                if (element.equals("row") && readRow()) {
                    return true;
                }
            }
            return false;
        } catch (IOException | XMLStreamException | IllegalArgumentException | IndexOutOfBoundsException e) {
            throw archive.damaged(e);
        }
    }

    private boolean readRow() throws XMLStreamException {
        String number = part.attribute("r");
        row = number.isEmpty() ? row + 1 : Long.parseLong(number);
        cells.clear();
        length = 0;
        int column = -1;
        for (String element = part.nextWithin("row"); element != null; element = part.nextWithin("row")) {
            if (element.equals("c")) {
                String place = part.attribute("r");
                column = place.isEmpty() ? column + 1 : columnOf(place);
                put(column, readCell());
            }
        }
        return !isBlank();
    }

    private static int columnOf(String place) {
        int column = 0;
        for (int at = 0; at < Math.min(place.length(), 4) && place.charAt(at) >= 'A'; at++) {
            column = 26 * column + (place.charAt(at) & 31);
        }
        return column - 1;
    }

    private void put(int column, Cell cell) {
        length += cell.text().length();
        if (++cellsRead > MOST_CELLS
                || length > MOST_ROW_CHARACTERS
                || (column >= MOST_FIELDS && !cell.text().isEmpty())) {
            throw request.refusal("row " + row + " is past a sheet's limits: " + MOST_CELLS + " cells, " + MOST_FIELDS
                    + " columns, and " + MOST_ROW_CHARACTERS + " characters in a row.");
        }
        if (column < cells.size()) {
            throw new IllegalArgumentException("the cells of row " + row + " are out of order");
        }
        if (!cell.text().isEmpty()) {
            while (cells.size() < column) {
                cells.add(Cell.EMPTY);
            }
            cells.add(cell);
        }
    }

    private Cell readCell() throws XMLStreamException {
        String type = part.attribute("t");
        String styleNumber = part.attribute("s");
        String value = null;
        String formula = null;
        for (String element = part.nextWithin("c"); element != null; element = part.nextWithin("c")) {
            switch (element) {
                case "v" -> value = part.text();
                case "is" -> value = part.richText("is");
                case "f" -> formula = part.text();
                default -> {}
            }
        }
        if (value == null || value.isEmpty()) {
            // A program wrote the formula, and no spreadsheet has worked it out since.
            return formula == null || (value != null && type.equals("str"))
                    ? Cell.EMPTY
                    : new Cell(Kind.ERROR, "=" + formula, NumberStyle.PLAIN);
        }
        return switch (type) {
            case "s" -> text(strings.apply(Integer.parseInt(value)));
            case "str" -> text(Part.unescaped(value));
            case "inlineStr" -> text(value);
            case "b" -> text(value.matches("1|true") ? "true" : "false");
            case "e" -> new Cell(Kind.ERROR, value, NumberStyle.PLAIN);
            case "d" -> new Cell(Kind.TIME, value, NumberStyle.PLAIN);
            default -> number(value, styleNumber.isEmpty() ? 0 : Integer.parseInt(styleNumber));
        };
    }

    private static Cell text(String value) {
        return new Cell(Kind.TEXT, value, NumberStyle.PLAIN);
    }

    private Cell number(String stored, int styleNumber) {
        NumberStyle style = styleNumber < book.styles().size() ? book.styles().get(styleNumber) : NumberStyle.PLAIN;
        // Some programs write NaN or inf there.
        if (!Character.isDigit(stored.charAt(stored.length() - 1))) {
            return text(stored);
        }
        return style.kind() == NumberStyle.Kind.NUMBER
                ? new Cell(Kind.NUMBER, stored, style)
                : new Cell(Kind.TIME, style.time(stored, book.countsFrom1904()), style);
    }

    private Cell cell(int field) {
        return field < cells.size() ? cells.get(field) : Cell.EMPTY;
    }

    @Override
    public void expectNames(List<String> names) {
        types = names.stream()
                .map(name -> request.expected().typeOf(name).orElse(ColumnType.TEXT))
                .toList();
    }

    @Override
    public void expectWidth(int fields) {
        width = fields;
    }

    @Override
    public void addValue(int field, ColumnVector out) {
        Cell cell = cell(field);
        switch (cell.kind()) {
            case ERROR -> out.addInvalid(cell.text());
            case TIME -> {
                out.addText(cell.text());
                out.markLastAsTyped();
            }
            case NUMBER -> {
                ColumnType type = field < types.size() ? types.get(field) : ColumnType.ANY_DECIMAL;
                String shown =
                        cell.style().number(cell.text(), type.isNumber() && !type.isExactNumber(), type.isTextual());
                out.addText(shown);
                if (!shown.contains("E+") || !type.isExactNumber()) {
                    out.markLastAsTyped();
                }
            }
            case TEXT -> {
                if (cell.text().isEmpty()
                        ? !request.csv().layout().emptyIsText()
                        : cell.text().equals(request.csv().nullText())) {
                    out.addNull();
                } else {
                    out.addText(cell.text());
                }
            }
        }
    }

    @Override
    public long line() {
        return row;
    }

    @Override
    public int fieldCount() {
        return Math.max(width, cells.size());
    }

    @Override
    public int length() {
        return length;
    }

    /** The cells, with commas between them. */
    @Override
    public String rawText() {
        return cells.stream()
                .map(cell -> cell.kind() == Kind.NUMBER ? cell.style().number(cell.text(), false, false) : cell.text())
                .collect(Collectors.joining(","));
    }

    @Override
    public boolean isBlank() {
        for (Cell cell : cells) {
            if (!cell.text().isBlank()) {
                return false;
            }
        }
        return true;
    }

    @Override
    public @Nullable String fault() {
        return null;
    }

    @Override
    public int length(int field) {
        return cell(field).text().length();
    }

    @Override
    public String stripped(int field) {
        return Blanks.strip(cell(field).text());
    }

    @Override
    public boolean isRagged() {
        return true;
    }

    @Override
    public void close() {
        archive.close();
    }
}
