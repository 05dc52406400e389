/** Connections, catalogs and reading, with what differs between databases behind {@link dev.tranche.database.Dialect}. */
@NullMarked
package dev.tranche.database;

import org.jspecify.annotations.NullMarked;
