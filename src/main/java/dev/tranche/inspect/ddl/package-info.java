/** The statements that let other systems read an export. */
@NullMarked
package dev.tranche.inspect.ddl;

import org.jspecify.annotations.NullMarked;
