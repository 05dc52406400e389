package dev.tranche.inspect;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.tranche.problem.OperationFailedException;
import dev.tranche.store.Store;
import java.io.BufferedInputStream;
import java.io.ByteArrayOutputStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.zip.GZIPInputStream;
import java.util.zip.ZipException;

/** The start of an object, read no further than its first line. */
sealed interface FirstLine {
    int MOST_BYTES = 1 << 20;

    /** An empty file, or Parquet, which is read by name. */
    record NotCsv() implements FirstLine {}

    record Unreadable(String reason) implements FirstLine {}

    record Text(String line) implements FirstLine {
        /** The names, cut at whichever delimiter gives the most of those expected. */
        List<String> names(List<String> expected) {
            Set<String> known = new TreeSet<>(String.CASE_INSENSITIVE_ORDER);
            known.addAll(expected);
            return (",;\t|" + line)
                    .chars()
                    .filter(c -> c < 127 && !Character.isLetterOrDigit(c) && "\"_\r\n".indexOf(c) < 0)
                    .distinct()
                    .mapToObj(delimiter -> split((char) delimiter))
                    .max(Comparator.comparingLong(
                            names -> names.stream().filter(known::contains).count()))
                    .filter(names -> names.stream().anyMatch(known::contains))
                    .orElse(List.of());
        }

        private List<String> split(char delimiter) {
            var names = new ArrayList<String>();
            boolean quoted = false;
            for (int start = 0, at = 0; at <= line.length(); at++) {
                if (at == line.length() || (!quoted && line.charAt(at) == delimiter)) {
                    names.add(line.substring(start, at)
                            .strip()
                            .replaceFirst("(?s)^\"(.*)\"$", "$1")
                            .replace("\"\"", "\""));
                    start = at + 1;
                } else {
                    quoted ^= line.charAt(at) == '"';
                }
            }
            return names;
        }
    }

    static FirstLine of(Store store, String key) {
        Optional<InputStream> content = store.open(key);
        if (content.isEmpty()) {
            return new NotCsv();
        }
        try (var stored = new BufferedInputStream(content.get())) {
            stored.mark(2);
            boolean gzip = stored.read() == 0x1f && stored.read() == 0x8b;
            stored.reset();
            try (InputStream in = gzip ? new BufferedInputStream(new GZIPInputStream(stored)) : stored) {
                return read(in);
            }
        } catch (ZipException | EOFException e) {
            return new Unreadable("the gzip data is corrupt or cut off");
        } catch (IOException e) {
            throw OperationFailedException.cannot("read " + key, e);
        }
    }

    private static FirstLine read(InputStream in) throws IOException {
        var line = new ByteArrayOutputStream();
        boolean quoted = false;
        int next = in.read();
        for (; next >= 0 && (quoted || (next != '\n' && next != '\r')); next = in.read()) {
            quoted ^= next == '"';
            line.write(next);
            // The byte after Parquet's magic number begins a page header, and is no text.
            if (line.size() == 5 && next == 0x15 && line.toString(UTF_8).startsWith("PAR1")) {
                return new NotCsv();
            }
            if (line.size() > MOST_BYTES) {
                return new Unreadable("the first line does not end within 1 MiB");
            }
        }
        return next < 0 && line.size() == 0
                ? new NotCsv()
                : new Text(line.toString(UTF_8).replaceFirst("^\uFEFF", ""));
    }
}
