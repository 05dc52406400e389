package dev.tranche.format.table;

import java.util.function.Supplier;

/**
 * One way to cut a file into records, such as at one separator.
 *
 * @param label how messages name it
 */
public record Cut(String label, Supplier<Records> opener) {}
