/** Parquet files, a page at a time and without Hadoop. */
@NullMarked
package dev.tranche.format.parquet;

import org.jspecify.annotations.NullMarked;
