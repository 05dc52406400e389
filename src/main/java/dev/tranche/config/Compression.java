package dev.tranche.config;

public enum Compression {
    NONE,
    SNAPPY,
    GZIP,
    ZSTD
}
