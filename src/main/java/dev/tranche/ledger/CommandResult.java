package dev.tranche.ledger;

import org.jspecify.annotations.Nullable;

/**
 * How a job's {@code command} ended.
 *
 * @param exit the program's own code; null if it was stopped, or never started
 * @param output the end of what it printed, on both of its streams
 */
public record CommandResult(@Nullable Integer exit, String output) {}
