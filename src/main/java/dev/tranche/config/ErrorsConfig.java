package dev.tranche.config;

/** Where a job's rejected rows go, and how many it may have. */
public record ErrorsConfig(RejectLimit limit, TableLocation table, String tag) {}
