/** What removes data for good: {@code erase} and {@code prune}. */
@NullMarked
package dev.tranche.upkeep;

import org.jspecify.annotations.NullMarked;
