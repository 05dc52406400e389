package dev.tranche.upkeep;

/**
 * What became of one file's rows.
 *
 * @param isElsewhere whether a file with no header, whose columns can only be assumed, has the values in a kept row
 */
record Sifted(long erased, long kept, boolean isElsewhere) {}
