/** MariaDB and MySQL, both through MariaDB's driver. */
@NullMarked
package dev.tranche.database.mariadb;

import org.jspecify.annotations.NullMarked;
