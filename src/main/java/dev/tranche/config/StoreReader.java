package dev.tranche.config;

import java.net.URI;
import java.nio.file.Path;
import java.util.List;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Reads one entry of {@code stores}. */
final class StoreReader {
    private static final Pattern S3_URL = Pattern.compile("s3://([A-Za-z0-9._-]+)(?:/+(.*?))?/*");
    private static final List<String> S3_KEYS =
            List.of("endpoint", "region", "access-key", "secret-key", "session-token", "credentials");

    private StoreReader() {}

    static Setting withKeys(Setting setting) {
        return setting.withKeys(
                Stream.concat(Stream.of("url"), S3_KEYS.stream()).toArray(String[]::new));
    }

    static StoreConfig read(String name, Setting setting, Path projectFolder) {
        Setting url = setting.get("url");
        Matcher s3 = S3_URL.matcher(url.text());
        if (s3.matches()) {
            return readS3(name, setting, s3.group(1), Objects.requireNonNullElse(s3.group(2), ""));
        }
        if (url.text().isBlank() || url.text().matches("\\w\\w+:.*")) {
            throw url.wrong(
                    "expected a folder's path or s3://bucket/prefix. A server's address goes under `endpoint`.");
        }
        for (String key : S3_KEYS) {
            if (setting.find(key).isPresent()) {
                throw setting.get(key).wrong("this store is a folder. For S3, its url must start with s3://.");
            }
        }
        return new StoreConfig.Folder(name, url.parsed(projectFolder::resolve).normalize());
    }

    private static StoreConfig readS3(String name, Setting setting, String bucket, String prefix) {
        StoreConfig.Keys keys = null;
        if (setting.oneOf("access-key", "credentials").equals("credentials")) {
            setting.get("credentials").choice("aws-default");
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
        return new StoreConfig.S3(name, bucket, prefix, endpoint, region, keys);
    }

    private static String key(Setting setting) {
        if (setting.text().isBlank()) {
            throw setting.wrong("this is empty.");
        }
        return setting.secret();
    }
}
