package dev.tranche.ledger;

import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * How a run was asked to differ from its job's usual ones. Dates are date expressions, as written.
 *
 * @param files the names of the first that it was given
 * @param options of {@code force}, {@code rebuild}, {@code adopt} and {@code replay}
 */
public record RunOrder(
        @Nullable String from,
        @Nullable String to,
        @Nullable String asOf,
        Map<String, String> params,
        List<String> files,
        List<String> options) {}
