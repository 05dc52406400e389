package dev.tranche.store;

import dev.tranche.config.StoreConfig;
import org.apache.camel.CamelContext;

public final class Stores {
    private Stores() {}

    /** Contacts nothing and creates nothing. Only {@link Store#moveIn} needs the context to be started. */
    public static Store open(StoreConfig config, CamelContext camel) {
        return config instanceof StoreConfig.Folder folder
                ? new FolderStore(folder)
                : new S3Store((StoreConfig.S3) config, camel, S3Limits.DEFAULT);
    }
}
