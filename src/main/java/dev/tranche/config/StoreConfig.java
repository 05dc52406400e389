package dev.tranche.config;

import java.net.URI;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;

public sealed interface StoreConfig {
    String name();

    /** Where its files lie, whatever leads there: a project that is moved, or a server that changes its port. */
    default String place() {
        if (this instanceof S3 s3) {
            return "s3://" + s3.bucket() + "/" + s3.prefix();
        }
        return this instanceof Sftp sftp ? "sftp://" + sftp.user() + "@" + sftp.host() + "/" + sftp.folder() : name();
    }

    record Folder(String name, Path root) implements StoreConfig {}

    /**
     * A folder on an SFTP server, which jobs can only read from.
     *
     * @param folder with its last slash; it starts at the account's home unless it starts with one
     */
    record Sftp(
            String name,
            String host,
            int port,
            String user,
            String folder,
            @Nullable String password,
            @Nullable Path key,
            @Nullable String passphrase,
            Path knownHosts)
            implements StoreConfig {
        @Override
        public String toString() {
            return "Sftp[" + name + "]";
        }
    }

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
