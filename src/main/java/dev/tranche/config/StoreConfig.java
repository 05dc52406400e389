package dev.tranche.config;

import java.net.URI;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;

public sealed interface StoreConfig {
    String name();

    record Folder(String name, Path root) implements StoreConfig {}

    /**
     * A bucket on AWS or a compatible store.
     *
     * @param prefix empty, or a path without a slash at either end
     * @param endpoint null for AWS
     * @param keys null to use the AWS SDK's default chain of credentials
     * @param kmsKey null to leave encryption to the bucket
     * @param caBundle null to trust what the JVM trusts
     */
    record S3(
            String name,
            String bucket,
            String prefix,
            @Nullable URI endpoint,
            String region,
            @Nullable Keys keys,
            @Nullable String kmsKey,
            @Nullable Path caBundle)
            implements StoreConfig {}

    record Keys(
            String accessKey, String secretKey, @Nullable String sessionToken) {
        @Override
        public String toString() {
            return "Keys[***]";
        }
    }
}
