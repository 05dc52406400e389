/** Oracle Database. */
@NullMarked
package dev.tranche.database.oracle;

import org.jspecify.annotations.NullMarked;
