/** Tables in lines of fields, whatever cuts them: finding the header, and holding the rows to it. */
@NullMarked
package dev.tranche.format.table;

import org.jspecify.annotations.NullMarked;
