package dev.tranche.export;

import dev.tranche.config.ColumnConfig;
import dev.tranche.config.Job;
import dev.tranche.config.WindowConfig;
import dev.tranche.plan.Mapping;
import dev.tranche.problem.DataRefusedException;
import dev.tranche.publish.Layout;
import dev.tranche.row.Column;
import dev.tranche.row.ColumnType;
import dev.tranche.row.DateEncoding;
import dev.tranche.row.Names;
import dev.tranche.row.WindowUnit;
import java.math.RoundingMode;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Stream;

/**
 * How an Iceberg table's rows tell their window. Other engines move rows between files, so a file's name cannot.
 */
final class WindowColumn {
    static final String LABEL = "tranche_window";

    private WindowColumn() {}

    /** As the layout's options. A column is added only where none of the job's own is sure to give the source's answer. */
    static Map<String, String> options(Job job, ExportOutput output) {
        WindowConfig window = job.window();
        if (window == null && job.database().isPresent()) {
            return Map.of();
        }
        Optional<Mapping> dates = Optional.ofNullable(window).flatMap(config -> find(config, output));
        if (window != null && dates.isPresent()) {
            var options = new TreeMap<>(
                    Map.of(Layout.WINDOW_COLUMN, dates.get().target().name()));
            Optional.ofNullable(window.encoding())
                    .ifPresent(encoding -> options.put(Layout.WINDOW_ENCODING, encoding.name()));
            return options;
        }
        if (!Names.matching(LABEL, output.columns(), Column::name).isEmpty()) {
            throw new DataRefusedException(output.output() + " needs the column " + LABEL
                    + " for each row's window, and the job has one of that name. Rename it under `columns`.");
        }
        return Map.of(Layout.WINDOW_LABEL, LABEL);
    }

    private static Optional<Mapping> find(WindowConfig window, ExportOutput output) {
        List<Mapping> copies = output.mappings().stream()
                .filter(mapping -> window.lookup() == null && mapping.config().origin() instanceof ColumnConfig.From)
                .toList();
        return Names.matching(window.column(), copies, Mapping::origin).stream()
                .filter(mapping -> !mapping.isMasked()
                        && mapping.config().rounding() != RoundingMode.HALF_UP
                        // MariaDB's 2024-03-00 lies in February's window, and its NULL would not say so.
                        && !mapping.config().invalidAsNull()
                        && Stream.concat(
                                        mapping.steps().stream(),
                                        Stream.of(output.format()
                                                .storedAs(mapping.target().type())))
                                .allMatch(type ->
                                        keepsWindows(window, mapping.input().type(), type)))
                .findFirst();
    }

    /** The values must also sort as their dates do, since a file's least and greatest say which windows it may have. */
    private static boolean keepsWindows(WindowConfig window, ColumnType source, ColumnType type) {
        if (window.encoding() == null) {
            return type.isTemporal()
                    && type.isZoned() == source.isZoned()
                    && (type.isTimestamp() || window.unit() != WindowUnit.HOUR);
        }
        return (source.isExactNumber() && type.isExactNumber())
                || (source.isTextual() && type.isTextual() && window.encoding() == DateEncoding.YYYYMMDD);
    }
}
