package dev.tranche.rejects;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.tranche.config.Output;
import dev.tranche.format.csv.CsvRecord;
import dev.tranche.problem.TrancheException;
import java.io.FilterOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import org.apache.camel.Exchange;
import org.apache.camel.dataformat.csv.CsvDataFormat;
import org.apache.camel.impl.DefaultCamelContext;
import org.apache.camel.support.DefaultExchange;
import org.jspecify.annotations.Nullable;

/**
 * A job's rejects as a CSV file, to be corrected in a spreadsheet and replayed.
 *
 * <p>A spreadsheet would run a value that begins with {@code =}, {@code +}, {@code -} or {@code @} as a formula. Those
 * get an apostrophe before them, as do values that begin with one, and a replay takes it off again.
 */
public final class ErrorDownload {
    private static final String GUARDED = "=+-@\t\r'";

    private ErrorDownload() {}

    /** Returns the number of rows. The stream stays open. */
    public static long write(ErrorReport report, OutputStream out) throws IOException {
        return write(report.header(), report::forEach, out);
    }

    /** {@code rows} hands each row to the consumer that it is given. */
    public static long write(List<String> header, Consumer<Consumer<List<@Nullable String>>> rows, OutputStream out)
            throws IOException {
        // Without a byte-order mark, Excel reads the file in a legacy encoding.
        out.write("\uFEFF".getBytes(UTF_8));
        var count = new AtomicLong();
        // An exchange needs a context for its type converters, but not a started one.
        try (var camel = new DefaultCamelContext();
                var csv = new CsvDataFormat(CsvRecord.formatOf(Output.Csv.DEFAULT))) {
            csv.start();
            var exchange = new DefaultExchange(camel);
            Consumer<List<? extends @Nullable String>> marshal = values -> marshal(csv, exchange, values, out);
            marshal.accept(header);
            rows.accept(row -> {
                marshal.accept(row);
                count.incrementAndGet();
            });
        } catch (UncheckedIOException e) {
            throw requireNonNull(e.getCause());
        }
        return count.get();
    }

    private static void marshal(
            CsvDataFormat csv, Exchange exchange, List<? extends @Nullable String> values, OutputStream out) {
        var guarded = new ArrayList<@Nullable String>(values);
        guarded.replaceAll(value -> value == null ? null : guard(value));
        // camel-csv closes the stream that it is given.
        var line = new FilterOutputStream(out) {
            @Override
            public void write(byte[] bytes, int start, int length) throws IOException {
                out.write(bytes, start, length);
            }

            @Override
            public void flush() {}

            @Override
            public void close() {}
        };
        // Of any row that is no map, camel-csv first tries to make one, which takes a millisecond.
        var fields = new LinkedHashMap<Integer, String>();
        CsvRecord.of(Output.Csv.DEFAULT, guarded).fields().forEach(field -> fields.put(fields.size(), field));
        try {
            csv.marshal(exchange, List.of(fields), line);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        } catch (Exception e) {
            throw TrancheException.from(e);
        }
    }

    private static String guard(String value) {
        return !value.isEmpty() && GUARDED.indexOf(value.charAt(0)) >= 0 ? "'" + value : value;
    }

    /** The value as the row had it. */
    public static String restore(String text) {
        boolean guarded = text.length() > 1 && text.charAt(0) == '\'' && GUARDED.indexOf(text.charAt(1)) >= 0;
        return StoredText.unescape(guarded ? text.substring(1) : text);
    }
}
