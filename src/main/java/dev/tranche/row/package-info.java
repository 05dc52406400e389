/** Rows in memory: column types, vectors of values, and what reads and writes them. */
@NullMarked
package dev.tranche.row;

import org.jspecify.annotations.NullMarked;
