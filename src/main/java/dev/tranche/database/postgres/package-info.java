/** PostgreSQL, read through binary COPY. */
@NullMarked
package dev.tranche.database.postgres;

import org.jspecify.annotations.NullMarked;
