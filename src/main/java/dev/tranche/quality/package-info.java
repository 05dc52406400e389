/** Value checks, and the error tables that take the rows which fail them. */
@NullMarked
package dev.tranche.quality;

import org.jspecify.annotations.NullMarked;
