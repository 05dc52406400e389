/** SQLite, the home of the ledger. */
@NullMarked
package dev.tranche.database.sqlite;

import org.jspecify.annotations.NullMarked;
