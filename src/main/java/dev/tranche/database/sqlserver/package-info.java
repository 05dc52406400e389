/** Microsoft SQL Server. */
@NullMarked
package dev.tranche.database.sqlserver;

import org.jspecify.annotations.NullMarked;
