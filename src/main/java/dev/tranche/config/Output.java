package dev.tranche.config;

import dev.tranche.row.ColumnType;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One entry of a job's {@code export}.
 *
 * @param folder a relative path with no slash at either end
 * @param mostFileBytes 0 where a window is always one object
 */
public record Output(
        StoreConfig store,
        String folder,
        Format format,
        boolean hive,
        long mostFileBytes,
        @Nullable Consumer consumer) {
    public sealed interface Format {}

    public record Parquet(Compression compression) implements Format {}

    /** {@code listing} is null for a table that is found by its folder alone. */
    public record Iceberg(Compression compression, @Nullable Listing listing) implements Format {}

    /** A table's name in a catalog: the levels of its namespace, and then its own. */
    public record Listing(CatalogConfig catalog, List<String> name) {
        @Override
        public String toString() {
            return String.join(".", name) + " in " + catalog;
        }
    }

    public record Csv(
            boolean gzip,
            char delimiter,
            boolean header,
            String nullText,
            @Nullable DatePattern dateFormat,
            @Nullable DatePattern timestampFormat,
            Newlines newlines)
            implements Format {
        public static final Csv DEFAULT = new Csv(false, ',', true, "", null, null, Newlines.KEEP);

        /** Null where values of this type keep Tranche's own spelling. */
        public @Nullable DatePattern patternFor(ColumnType type) {
            return type.isTimestamp() ? timestampFormat : type.isTemporal() ? dateFormat : null;
        }
    }

    public enum Newlines {
        KEEP,
        SPACE,
        REJECT
    }

    /** Who reads the files, and so decides their columns. */
    public sealed interface Consumer {}

    public record ConsumerTable(ConnectionConfig connection, TableName table) implements Consumer {}

    public record ConsumerColumns(List<String> names) implements Consumer {}

    /** The folder's full address, the same whichever store name leads to it. */
    String address() {
        if (store instanceof StoreConfig.S3 s3) {
            return s3.endpoint() + "/" + s3.bucket() + (s3.prefix().isEmpty() ? "" : "/" + s3.prefix()) + "/" + folder
                    + "/";
        }
        return ((StoreConfig.Folder) store).root().resolve(folder) + "/";
    }

    @Override
    public String toString() {
        return store.name() + ":" + folder;
    }
}
