package dev.tranche.format;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.tranche.config.CsvInput;
import dev.tranche.row.ColumnType;
import dev.tranche.row.ColumnVector;
import dev.tranche.row.Conversion;
import java.nio.file.Path;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.IntToLongFunction;
import org.jspecify.annotations.Nullable;

/** The respellings of one file's text columns, which share what the file has shown of its customs. */
public final class Respellings {
    private static final Spelling AS_WRITTEN = new Spelling() {
        @Override
        public boolean isPlain(byte[] text, int start, int end) {
            return text[start] > ' ' && text[end - 1] > ' ';
        }

        @Override
        public String respell(Cell cell, Consumer<String> misfit) {
            return cell.text();
        }
    };

    private final ReadRequest request;
    private final boolean canLookAhead;
    private final String unit;
    private final IntToLongFunction positionOf;
    private final boolean hasSemicolons;
    private final Assumption decimalPoint = NumberSpelling.decimalPoint();

    /**
     * For a file.
     *
     * @param positionOf finds a row of the last batch in the file, counting in {@code unit}: "line" or "row"
     * @param hasSemicolons whether the file is saved as by spreadsheets where {@code 1.000} is a thousand
     */
    public Respellings(ReadRequest request, String unit, IntToLongFunction positionOf, boolean hasSemicolons) {
        this(request, true, unit, positionOf, hasSemicolons);
    }

    /** For values that have no file round them to settle a doubt. */
    public Respellings(Path name, CsvInput options, String unit, IntToLongFunction positionOf) {
        this(ReadRequest.of(name, options, List.of()), false, unit, positionOf, false);
    }

    private Respellings(
            ReadRequest request,
            boolean canLookAhead,
            String unit,
            IntToLongFunction positionOf,
            boolean hasSemicolons) {
        this.request = request;
        this.canLookAhead = canLookAhead;
        this.unit = unit;
        this.positionOf = positionOf;
        this.hasSemicolons = hasSemicolons;
    }

    public Conversion of(String column, ColumnType target) {
        String typeName =
                request.expected().find(column).map(Expectation.Field::typeName).orElse("");
        if (target.isTextual()) {
            return target.kind() == ColumnType.Kind.OTHER
                    ? NativeSpelling.of(typeName, request.trust() == ReadRequest.Trust.OWN)
                    : Conversion.NONE;
        }
        CsvInput options = request.csv();
        var others = new OtherValues(canLookAhead ? request : null, column);
        Spelling spelling = target.isNumber()
                ? new NumberSpelling(
                        options.decimalSeparator(), target.isExactNumber(), decimalPoint, others, hasSemicolons)
                : target.isTemporal() ? new DateSpelling(options, target.isTimestamp(), others) : AS_WRITTEN;
        if (!TruthSpelling.isNeededFor(target, typeName, options.words())) {
            return new ColumnRespelling(column, target, spelling, others, null);
        }
        var truths = new TruthSpelling(options.words(), spelling);
        return new ColumnRespelling(column, target, truths, others, truths.ofEmpty());
    }

    /** For a sum that a trailer states. */
    Conversion ofTotal(char separator) {
        var alone = new OtherValues(null, "");
        Conversion number = new ColumnRespelling(
                "",
                ColumnType.ANY_DECIMAL,
                new NumberSpelling(separator, true, decimalPoint, alone, false),
                alone,
                null);
        return (values, misfits) -> number.apply(
                ColumnVector.ofText(
                        Currencies.without(Blanks.strip(new String(values.bytes(), 0, values.byteCount(), UTF_8)))),
                misfits);
    }

    /** At the end of the file. */
    void refuseUnprovedPoints() {
        if (hasSemicolons) {
            decimalPoint.refuseIfUnproved("semicolon-separated file");
        }
    }

    private final class ColumnRespelling implements Conversion {
        private final String column;
        private final ColumnType target;
        private final Spelling spelling;
        private final OtherValues others;
        private final @Nullable String ofEmpty;

        ColumnRespelling(
                String column, ColumnType target, Spelling spelling, OtherValues others, @Nullable String ofEmpty) {
            this.column = column;
            this.target = target;
            this.spelling = spelling;
            this.others = others;
            this.ofEmpty = ofEmpty;
        }

        @Override
        public ColumnVector apply(ColumnVector values, Misfits misfits) {
            others.nowAt(values);
            ColumnVector changed = null;
            for (int row = 0; row < values.size(); row++) {
                if (isPlain(values, row)) {
                    continue;
                }
                String written =
                        new String(values.bytes(), values.start(row), values.end(row) - values.start(row), UTF_8);
                String respelled = respell(written, row, misfits);
                if (written.equals(respelled)) {
                    continue;
                }
                if (changed == null) {
                    changed = new ColumnVector(values.type(), values.size());
                }
                copyUpTo(row, values, changed);
                if (respelled == null) {
                    changed.addNull();
                } else {
                    changed.addText(respelled);
                }
            }
            if (changed == null) {
                return values;
            }
            copyUpTo(values.size(), values, changed);
            changed.invalid().putAll(values.invalid());
            return changed;
        }

        private boolean isPlain(ColumnVector values, int row) {
            int length = values.end(row) - values.start(row);
            if (length == 0) {
                return target.kind() == ColumnType.Kind.BINARY
                        || (values.isNull(row)
                                && (ofEmpty == null || values.invalid().containsKey(row)));
            }
            // A typed value follows no custom of the file's. But the number 20250131 is a date only once it is read as
            // one.
            return (values.isTyped(row) && (target.isNumber() || (target.isTemporal() && length > "20250131".length())))
                    || spelling.isPlain(values.bytes(), values.start(row), values.end(row));
        }

        private @Nullable String respell(String written, int row, Misfits misfits) {
            String text = Blanks.strip(written);
            if (text.isEmpty()) {
                return ofEmpty;
            }
            if (text.length() > Spelling.LONGEST) {
                return written;
            }
            var cell = new Spelling.Cell(request.file(), unit, positionOf.applyAsLong(row), column, text);
            return spelling.respell(cell, reason -> misfits.add(row, reason));
        }
    }

    private static void copyUpTo(int row, ColumnVector values, ColumnVector copy) {
        while (copy.size() < row) {
            copy.addFrom(values, copy.size());
        }
    }
}
