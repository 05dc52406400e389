package dev.tranche.quality;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.tranche.config.Mask;
import dev.tranche.row.ByteSink;
import dev.tranche.row.ColumnType;
import dev.tranche.row.ColumnVector;
import dev.tranche.row.Sha256;
import dev.tranche.row.ValueText;
import java.util.List;
import java.util.function.IntPredicate;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import javax.crypto.Mac;

/** Applies a {@link Mask}. It takes any value, so none is rejected, and stored, for what it was before. */
public final class Masking {
    private static final String MARK = "***";
    private static final byte[] HEX = "0123456789abcdef".getBytes(US_ASCII);
    private static final Pattern HASH = Pattern.compile("[0-9a-f]{" + Mask.Hmac.LENGTH + "}");
    private static final Pattern ZEROS_ENDING_A_FRACTION = Pattern.compile("(?:(\\.\\d*[1-9])|\\.)0+(?![\\dE])");

    private Masking() {}

    /** NULL stays NULL. A value that its type cannot hold, such as an infinite date, is masked as its text. */
    static ColumnVector apply(Mask mask, ColumnVector clear, ColumnType target, IntPredicate countsAsNull) {
        var masked = new ColumnVector(target, clear.size());
        Mac mac = mask instanceof Mask.Hmac hmac ? hmac.start() : null;
        String mark = target.size() == 0 ? MARK : MARK.substring(0, Math.min(MARK.length(), target.size()));
        for (int row = 0; row < clear.size(); row++) {
            if (countsAsNull.test(row) || target.kind() != ColumnType.Kind.TEXT) {
                masked.addNull();
            } else if (mac == null) {
                masked.addText(mark);
            } else if (isSpared(mask, clear, row)) {
                masked.addFrom(clear, row);
            } else {
                addHash(mac, clear, row, masked);
            }
        }
        return masked;
    }

    private static void addHash(Mac mac, ColumnVector clear, int row, ColumnVector masked) {
        if (clear.type().isTextual() && !clear.isNull(row)) {
            mac.update(clear.bytes(), clear.start(row), clear.end(row) - clear.start(row));
        } else {
            mac.update(withoutScale(requireNonNull(ValueText.of(clear, row))).getBytes(UTF_8));
        }
        ByteSink out = masked.nextValue();
        int at = out.extend(Mask.Hmac.LENGTH);
        for (byte part : mac.doFinal()) {
            out.array()[at++] = HEX[(part >> 4) & 15];
            out.array()[at++] = HEX[part & 15];
        }
        masked.endValue();
    }

    /** A number or time as it is spelled at any scale, so that 42 and 42.00 have one hash. */
    public static String withoutScale(String text) {
        return text.indexOf('.') < 0
                ? text
                : ZEROS_ENDING_A_FRACTION.matcher(text).replaceFirst("$1");
    }

    /** Whether the value has been through the mask before. */
    static boolean isSpared(Mask mask, ColumnVector values, int row) {
        if (values.isNull(row) || !values.type().isTextual()) {
            return false;
        }
        return mask instanceof Mask.Hmac hmac
                ? hmac.sparesHashes()
                        && HASH.matcher(requireNonNull(ValueText.of(values, row)))
                                .matches()
                : MARK.equals(ValueText.of(values, row));
    }

    /** What stands for a line that could not be split. Its hash lets a later run know the line again. */
    static String withheld(String line, List<Mask> masks) {
        String hash = masks.stream()
                .flatMap(mask -> mask instanceof Mask.Hmac hmac ? Stream.of(hmac.of(line)) : Stream.empty())
                .findFirst()
                .orElseGet(() -> Sha256.of(line));
        return "(The line is not kept, since the job masks columns. Its hash is " + hash.substring(0, 16) + ".)";
    }
}
