package dev.tranche.upkeep;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.tranche.export.PublishedRows;
import dev.tranche.problem.DataRefusedException;
import dev.tranche.publish.Layout;
import dev.tranche.row.Column;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Copies a CSV file without some records, and leaves every other byte as it is. It needs no types, so it also serves
 * retired files, whose layout no manifest has any more.
 */
final class CsvSieve {
    private static final int LONGEST_RECORD = 32 << 20;
    private static final String USUAL_DELIMITERS = ",;\t|";

    private final Subject subject;
    private final Optional<Layout> layout;

    /** {@code layout} is the folder's present one, if that is CSV. */
    CsvSieve(Subject subject, Optional<Layout> layout) {
        this.subject = subject;
        this.layout = layout;
    }

    /** Empty if the file lacks a column of the subject's. */
    Optional<Sifted> copy(InputStream in, OutputStream out) throws IOException {
        var records = new Records(in);
        byte[] first = records.next();
        Optional<PublishedRows> published = layout.map(PublishedRows::of);
        String own = layout.map(known -> known.options().get("delimiter")).orElse(",");
        for (char delimiter : (own + USUAL_DELIMITERS).toCharArray()) {
            List<String> header = fields(first, delimiter).stream()
                    .map(name -> requireNonNull(name).replace("\uFEFF", "").strip())
                    .toList();
            Optional<Predicate<List<@Nullable String>>> matches = subject.amongTexts(header, published);
            if (matches.isPresent()) {
                out.write(first);
                return Optional.of(sift(records.next(), records, delimiter, matches.get(), false, out));
            }
        }
        Optional<Predicate<List<@Nullable String>>> byPosition = published
                .filter(any -> "false".equals(layout.orElseThrow().options().get("header")))
                .flatMap(rows -> subject.amongTexts(Column.names(rows.columns()), published));
        return byPosition.isEmpty()
                ? Optional.empty()
                : Optional.of(sift(first, records, own.charAt(0), byPosition.get(), true, out));
    }

    private Sifted sift(
            byte[] first,
            Records records,
            char delimiter,
            Predicate<List<@Nullable String>> matches,
            boolean hasNoHeader,
            OutputStream out)
            throws IOException {
        long erased = 0;
        long kept = 0;
        boolean isElsewhere = false;
        for (byte[] record = first; record.length > 0; record = records.next()) {
            if (matches.test(fields(record, delimiter))) {
                erased++;
            } else {
                kept++;
                out.write(record);
                isElsewhere |= hasNoHeader && subject.isIn(new String(record, UTF_8));
            }
        }
        return new Sifted(erased, kept, isElsewhere);
    }

    private static List<@Nullable String> fields(byte[] record, char delimiter) {
        String line = new String(record, UTF_8);
        var fields = new ArrayList<@Nullable String>();
        var field = new StringBuilder();
        boolean quoted = false;
        for (int at = 0; at < line.length(); at++) {
            char next = line.charAt(at);
            if (next == '"') {
                // Of two quotes in a row inside a quoted field, the second is text.
                if (!quoted && at > 0 && line.charAt(at - 1) == '"') {
                    field.append(next);
                }
                quoted = !quoted;
            } else if (!quoted && next == delimiter) {
                fields.add(field.toString());
                field.setLength(0);
            } else if (quoted || (next != '\n' && next != '\r')) {
                field.append(next);
            }
        }
        fields.add(field.toString());
        return fields;
    }

    private static final class Records {
        private final InputStream in;
        private final byte[] buffer = new byte[64 * 1024];
        private int start;
        private int end;

        Records(InputStream in) {
            this.in = in;
        }

        /** With its line end; empty at the end of the file. */
        byte[] next() throws IOException {
            var record = new ByteArrayOutputStream();
            boolean quoted = false;
            while (record.size() <= LONGEST_RECORD) {
                for (int at = start; at < end; at++) {
                    quoted ^= buffer[at] == '"';
                    if (buffer[at] == '\n' && !quoted) {
                        record.write(buffer, start, at + 1 - start);
                        start = at + 1;
                        return record.toByteArray();
                    }
                }
                record.write(buffer, start, end - start);
                start = 0;
                end = Math.max(0, in.read(buffer));
                if (end == 0 && quoted) {
                    throw new DataRefusedException("it has a quote that is never closed");
                }
                if (end == 0) {
                    return record.toByteArray();
                }
            }
            throw new DataRefusedException("it has a record of over " + (LONGEST_RECORD >> 20) + " MiB");
        }
    }
}
