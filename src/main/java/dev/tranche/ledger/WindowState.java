package dev.tranche.ledger;

/** How a window last fared, which outlives the history of the run that read it. */
public record WindowState(String window, String state, long rows, long rejected, long run) {}
