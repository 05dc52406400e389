/** H2. */
@NullMarked
package dev.tranche.database.h2;

import org.jspecify.annotations.NullMarked;
