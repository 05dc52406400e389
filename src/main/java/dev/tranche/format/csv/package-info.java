/** CSV files. */
@NullMarked
package dev.tranche.format.csv;

import org.jspecify.annotations.NullMarked;
