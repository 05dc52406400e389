package dev.tranche.iceberg;

import java.util.function.UnaryOperator;
import org.apache.iceberg.BaseTable;
import org.apache.iceberg.LocationProviders;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableOperations;
import org.apache.iceberg.io.FileIO;
import org.apache.iceberg.io.LocationProvider;

/**
 * A table whose changes gather in memory, to be committed as one. Iceberg's own transaction would repeat them on a
 * table that another engine has compacted meanwhile, and would delete its files after some commits that did land.
 */
final class StagedTable implements TableOperations {
    private final StoreFileIo io;
    private final String mark;
    private TableMetadata current;

    /** {@code mark} goes into the name of each file that is written, so that a later run can tell whose it was. */
    StagedTable(StoreFileIo io, TableMetadata base, String mark) {
        this.io = io;
        this.mark = mark;
        current = base;
    }

    Table table() {
        return new BaseTable(this, io.tableLocation(), report -> {});
    }

    void change(UnaryOperator<TableMetadata> change) {
        current = change.apply(current);
    }

    @Override
    public TableMetadata current() {
        return current;
    }

    @Override
    public TableMetadata refresh() {
        return current;
    }

    @Override
    public void commit(TableMetadata base, TableMetadata next) {
        current = next;
    }

    @Override
    public FileIO io() {
        return io;
    }

    @Override
    public String metadataFileLocation(String name) {
        return io.tableLocation() + "/metadata/" + name.replaceFirst("\\.", "-" + mark + ".");
    }

    @Override
    public LocationProvider locationProvider() {
        return LocationProviders.locationsFor(current.location(), current.properties());
    }
}
