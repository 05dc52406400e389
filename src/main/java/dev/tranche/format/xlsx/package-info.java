/** Excel workbooks. */
@NullMarked
package dev.tranche.format.xlsx;

import org.jspecify.annotations.NullMarked;
