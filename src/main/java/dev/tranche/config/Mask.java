package dev.tranche.config;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.security.GeneralSecurityException;
import java.util.HexFormat;
import java.util.Optional;
import javax.crypto.Mac;
import javax.crypto.spec.SecretKeySpec;

/** What takes the place of a column's values. Its text never has the key. */
public sealed interface Mask {
    /** The same for two masks that give the same values. Manifests store it. */
    String id();

    /** For values that may have been through this mask already, as those of an error table have. */
    Mask again();

    /** One mark for every value. */
    record Redact() implements Mask {
        @Override
        public String id() {
            return "redact";
        }

        @Override
        public Mask again() {
            return this;
        }
    }

    /**
     * HMAC-SHA-256 of a value's text, in hex.
     *
     * @param sparesHashes whether a value that looks like such a hash stays as it is
     */
    record Hmac(String key, boolean sparesHashes) implements Mask {
        public static final int LENGTH = 64;

        private static final String ALGORITHM = "HmacSHA256";

        /** For one thread. */
        public Mac start() {
            try {
                Mac mac = Mac.getInstance(ALGORITHM);
                mac.init(new SecretKeySpec(key.getBytes(UTF_8), ALGORITHM));
                return mac;
            } catch (GeneralSecurityException e) {
                throw new IllegalStateException("Every JVM has " + ALGORITHM, e);
            }
        }

        public String of(String text) {
            return HexFormat.of().formatHex(start().doFinal(text.getBytes(UTF_8)));
        }

        @Override
        public String id() {
            return "hmac " + of("the name of a key").substring(0, 8);
        }

        @Override
        public Mask again() {
            return new Hmac(key, true);
        }

        @Override
        public String toString() {
            return id();
        }
    }

    static Optional<Mask> read(Setting column) {
        String kind = column.find("mask").map(Setting::choice).orElse("");
        if (!kind.equals("hmac")) {
            column.refuse("key", "this goes with `mask: hmac`.");
            return kind.isEmpty() ? Optional.empty() : Optional.of(new Redact());
        }
        Setting key = column.find("key")
                .orElseThrow(() -> column.wrong("`mask: hmac` needs a secret, as in `key: \"${MASK_KEY}\"`."));
        if (key.text().isBlank()) {
            throw key.wrong("this is empty, so anyone could work out the hashes.");
        }
        return Optional.of(new Hmac(key.secret(), false));
    }
}
