package dev.tranche.store;

/** The ETag changes whenever the content does, and is the same from an upload as from a listing. */
public record StoredObject(String key, long bytes, String etag) {}
