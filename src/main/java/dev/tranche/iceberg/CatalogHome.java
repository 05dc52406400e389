package dev.tranche.iceberg;

import dev.tranche.config.ConnectionConfig;
import dev.tranche.config.Output;
import dev.tranche.config.TableName;
import dev.tranche.database.Databases;
import dev.tranche.database.Session;
import dev.tranche.problem.OperationFailedException;
import java.io.IOException;
import java.sql.Connection;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Function;
import org.apache.iceberg.CatalogProperties;
import org.apache.iceberg.HasTableOperations;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Schema;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableOperations;
import org.apache.iceberg.catalog.Catalog;
import org.apache.iceberg.catalog.Namespace;
import org.apache.iceberg.catalog.SupportsNamespaces;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.exceptions.AlreadyExistsException;
import org.apache.iceberg.exceptions.CommitFailedException;
import org.apache.iceberg.exceptions.NoSuchTableException;
import org.apache.iceberg.jdbc.JdbcCatalog;
import org.apache.iceberg.jdbc.JdbcClientPool;
import org.apache.iceberg.rest.HTTPClient;
import org.apache.iceberg.rest.RESTCatalog;
import org.apache.iceberg.rest.RESTClient;
import org.apache.iceberg.rest.RESTSessionCatalog;
import org.apache.iceberg.rest.RESTUtil;

/** A table in a REST or JDBC catalog. Each call connects anew, so a long run holds nothing that could go stale. */
final class CatalogHome implements TableHome {
    private static final Map<String, String> REST_DEFAULTS = Map.of(
            "rest.client.connection-timeout-ms", "10000",
            "rest.client.socket-timeout-ms", "60000",
            "rest.client.max-retries", "1",
            "rest-metrics-reporting-enabled", "false");

    private final Output.Listing listing;
    private final TableIdentifier name;
    private final StoreFileIo io;
    private final Databases databases;

    CatalogHome(Output.Listing listing, StoreFileIo io, Databases databases) {
        this.listing = listing;
        this.io = io;
        this.databases = databases;
        name = TableIdentifier.of(listing.name().toArray(String[]::new));
    }

    @Override
    public Optional<TableMetadata> load() {
        return withCatalog(false, catalog -> {
            try {
                return Optional.of(operations(catalog).current());
            } catch (NoSuchTableException none) {
                return Optional.empty();
            }
        });
    }

    @Override
    public void create(Schema schema, PartitionSpec spec, Map<String, String> properties) {
        withCatalog(true, catalog -> {
            if (catalog instanceof SupportsNamespaces namespaces) {
                for (int depth = 1; depth <= name.namespace().length(); depth++) {
                    ensure(
                            namespaces,
                            Namespace.of(Arrays.copyOf(name.namespace().levels(), depth)));
                }
            }
            return Optional.of(catalog.createTable(name, schema, spec, io.tableLocation(), properties));
        });
    }

    private static void ensure(SupportsNamespaces catalog, Namespace namespace) {
        try {
            if (!catalog.namespaceExists(namespace)) {
                catalog.createNamespace(namespace);
            }
        } catch (AlreadyExistsException madeMeanwhile) {
            // Another job of the family was first.
        }
    }

    @Override
    public void commit(TableMetadata base, TableMetadata next) {
        withCatalog(true, catalog -> {
            TableOperations table = operations(catalog);
            if (!Objects.equals(table.current().metadataFileLocation(), base.metadataFileLocation())) {
                throw new CommitFailedException("another writer has changed the table");
            }
            table.commit(table.current(), next);
            return Optional.empty();
        });
    }

    private TableOperations operations(Catalog catalog) {
        return ((HasTableOperations) catalog.loadTable(name)).operations();
    }

    /** Empty, unless it {@code writes}, where a database does not yet have the catalog's tables. */
    private <T> Optional<T> withCatalog(boolean writes, Function<Catalog, Optional<T>> work) {
        ConnectionConfig database = listing.catalog().database();
        try {
            if (database == null) {
                try (RESTCatalog catalog = rest()) {
                    return work.apply(initialized(catalog, REST_DEFAULTS));
                }
            }
            try (Session session = databases.open(database)) {
                if (!writes
                        && new dev.tranche.database.Catalog(session)
                                .find(new TableName(null, "iceberg_tables"))
                                .isEmpty()) {
                    return Optional.empty();
                }
                try (var catalog =
                        new JdbcCatalog(properties -> io, properties -> new OneConnection(session), writes)) {
                    return work.apply(
                            initialized(catalog, Map.of(CatalogProperties.WAREHOUSE_LOCATION, io.tableLocation())));
                }
            }
        } catch (IOException e) {
            throw OperationFailedException.cannot("close " + listing.catalog(), e);
        }
    }

    private Catalog initialized(Catalog catalog, Map<String, String> defaults) {
        var properties = new HashMap<>(defaults);
        properties.putAll(listing.catalog().properties());
        catalog.initialize(listing.catalog().name(), properties);
        return catalog;
    }

    /** The files go through the output's store, whatever credentials or classes the catalog offers for them. */
    private RESTCatalog rest() {
        StoreFileIo files = io;
        return new RESTCatalog(properties -> HTTPClient.builder(properties)
                .uri(properties.get(CatalogProperties.URI))
                .withHeaders(RESTUtil.configHeaders(properties))
                .build()) {
            @Override
            protected RESTSessionCatalog newSessionCatalog(Function<Map<String, String>, RESTClient> client) {
                return new RESTSessionCatalog(client, (session, properties) -> files);
            }
        };
    }

    /** Tranche's own connection has its driver, its timeouts and its messages. */
    private static final class OneConnection extends JdbcClientPool {
        private final Session session;

        OneConnection(Session session) {
            super(1, "", Map.of());
            this.session = session;
        }

        @Override
        protected Connection newClient() {
            return session.connection();
        }

        @Override
        protected boolean isConnectionException(Exception failure) {
            return false;
        }

        @Override
        protected void close(Connection client) {}
    }
}
