package dev.tranche.store;

import dev.tranche.config.StoreConfig;
import dev.tranche.problem.ConfigException;
import org.apache.camel.CamelContext;

public final class Stores {
    private Stores() {}

    /** Contacts nothing and creates nothing. Only {@link Store#moveIn} needs the context to be started. */
    public static Store open(StoreConfig config, CamelContext camel) {
        if (config instanceof StoreConfig.Sftp) {
            throw new ConfigException("Store " + config.name()
                    + " is on SFTP, which only a job's `source.store` can use. `tranche check JOB` tries it.");
        }
        return config instanceof StoreConfig.Folder folder
                ? new FolderStore(folder)
                : new S3Store((StoreConfig.S3) config, camel, S3Limits.DEFAULT);
    }
}
