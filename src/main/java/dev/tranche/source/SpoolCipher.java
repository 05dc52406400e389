package dev.tranche.source;

import java.nio.ByteBuffer;
import java.security.GeneralSecurityException;
import java.security.SecureRandom;
import javax.crypto.Cipher;
import javax.crypto.spec.IvParameterSpec;
import javax.crypto.spec.SecretKeySpec;

/** Hides rows that are spooled before they are masked, under a key that only this process's memory has. */
final class SpoolCipher {
    private static final int BLOCK_BYTES = 16;

    private final SecretKeySpec key;

    SpoolCipher() {
        byte[] random = new byte[BLOCK_BYTES];
        new SecureRandom().nextBytes(random);
        key = new SecretKeySpec(random, "AES");
    }

    /** Encrypts in place, or decrypts. {@code offset} is where the bytes lie in their file, and keeps the counters apart. */
    void apply(byte[] bytes, int length, long offset) {
        try {
            Cipher cipher = Cipher.getInstance("AES/CTR/NoPadding");
            cipher.init(
                    Cipher.ENCRYPT_MODE,
                    key,
                    new IvParameterSpec(
                            ByteBuffer.allocate(BLOCK_BYTES).putLong(offset).array()));
            cipher.doFinal(bytes, 0, length, bytes);
        } catch (GeneralSecurityException e) {
            throw new IllegalStateException("Every JVM has AES", e);
        }
    }
}
