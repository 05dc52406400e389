/** An Iceberg table as a destination. No other package names a class of Iceberg's, so other jobs load none. */
@NullMarked
package dev.tranche.iceberg;

import org.jspecify.annotations.NullMarked;
