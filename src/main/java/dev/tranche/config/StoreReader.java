package dev.tranche.config;

import static dev.tranche.config.Key.optional;
import static dev.tranche.config.Key.required;

import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Reads one entry of {@code stores}. */
final class StoreReader {
    private static final Pattern S3_URL = Pattern.compile("s3://([A-Za-z0-9._-]+)(?:/+(.*?))?/*");

    private static final Shape.Section FOLDER_OR_S3 = Shape.section(
            required("url", Shape.TEXT, "A folder's path, `s3://bucket/prefix`, or `sftp://user@host:port/folder`."),
            optional(
                            "endpoint",
                            Shape.TEXT,
                            "The `http://` or `https://` address of an S3-compatible service, with no user or password in it.")
                    .otherwise("AWS"),
            optional("region", Shape.TEXT, "The bucket's region, required for AWS.")
                    .otherwise("`us-east-1` with an `endpoint`"),
            optional("access-key", Shape.TEXT, "The ID of the access key."),
            optional("secret-key", Shape.TEXT, "The secret of the access key, required with `access-key`."),
            optional("session-token", Shape.TEXT, "The token of temporary credentials, beside `access-key`."),
            optional(
                    "credentials",
                    Shape.choice("aws-default"),
                    "Takes credentials from the AWS SDK's default chain, in place of `access-key`."),
            optional(
                            "kms-key",
                            Shape.TEXT,
                            "The ID, ARN or alias of the KMS key that encrypts every object written (SSE-KMS).")
                    .otherwise("the bucket's own encryption"),
            optional(
                            "ca-bundle",
                            new Shape.Text("path"),
                            "A PEM file of the certificates to trust for this store's endpoint.")
                    .otherwise("the JVM's trust store"));

    static final Shape.Section KEYS = FOLDER_OR_S3.and(SftpReader.KEYS);

    private StoreReader() {}

    static StoreConfig read(String name, Setting setting, Path projectFolder) {
        Setting url = setting.get("url");
        if (url.text().startsWith("sftp://")) {
            FOLDER_OR_S3.names().stream()
                    .filter(key -> !key.equals("url"))
                    .forEach(key -> setting.refuse(key, "this goes with S3, and this store is on SFTP."));
            return SftpReader.read(name, setting, projectFolder);
        }
        SftpReader.KEYS.names().forEach(key -> setting.refuse(key, "this goes with a url that starts with sftp://."));
        Matcher s3 = S3_URL.matcher(url.text());
        if (s3.matches()) {
            return readS3(name, setting, s3.group(1), Objects.requireNonNullElse(s3.group(2), ""), projectFolder);
        }
        if (url.text().isBlank() || url.text().matches("\\w\\w+:.*")) {
            throw url.wrong(
                    "expected a folder's path, s3://bucket/prefix or sftp://host/folder. An S3 server's address goes under `endpoint`.");
        }
        for (String key : KEYS.names()) {
            if (!key.equals("url") && setting.find(key).isPresent()) {
                throw setting.get(key).wrong("this store is a folder. For S3, its url must start with s3://.");
            }
        }
        return new StoreConfig.Folder(name, url.parsed(projectFolder::resolve).normalize());
    }

    private static StoreConfig readS3(String name, Setting setting, String bucket, String prefix, Path projectFolder) {
        StoreConfig.Keys keys = null;
        if (setting.oneOf("access-key", "credentials").equals("credentials")) {
            setting.get("credentials").choice();
            Stream.of("secret-key", "session-token")
                    .forEach(key -> setting.refuse(key, "this goes with `access-key`, not with `credentials`."));
        } else {
            keys = new StoreConfig.Keys(
                    key(setting.get("access-key")),
                    key(setting.get("secret-key")),
                    setting.find("session-token").map(Setting::secret).orElse(null));
        }
        URI endpoint = setting.find("endpoint").map(Setting::httpAddress).orElse(null);
        // Compatible stores mostly ignore the region; AWS does not.
        String region = endpoint != null && setting.find("region").isEmpty()
                ? "us-east-1"
                : setting.get("region").text();
        if (!region.matches("[A-Za-z0-9-]+")) {
            throw setting.get("region").wrong("`" + region + "` is not a region such as eu-central-1.");
        }
        return new StoreConfig.S3(
                name,
                bucket,
                prefix,
                endpoint,
                region,
                keys,
                setting.find("kms-key").map(StoreReader::kmsKey).orElse(null),
                setting.find("ca-bundle")
                        .map(bundle -> caBundle(bundle, endpoint, projectFolder))
                        .orElse(null));
    }

    private static String kmsKey(Setting setting) {
        String key = setting.text().strip();
        if (!key.matches("\\p{Graph}+")) {
            throw setting.wrong("expected a KMS key's ID, ARN or alias, such as alias/exports.");
        }
        return key;
    }

    private static Path caBundle(Setting setting, @Nullable URI endpoint, Path projectFolder) {
        if (endpoint != null && endpoint.getScheme().equals("http")) {
            throw setting.wrong("an http:// endpoint has no certificate to check. Use https://, or leave this out.");
        }
        Path bundle = setting.parsed(projectFolder::resolve).normalize();
        if (!Files.isRegularFile(bundle)) {
            throw setting.wrong("there is no file " + bundle + ". A relative path starts at the project's folder.");
        }
        return bundle;
    }

    private static String key(Setting setting) {
        if (setting.text().isBlank()) {
            throw setting.wrong("this is empty.");
        }
        return setting.secret();
    }
}
