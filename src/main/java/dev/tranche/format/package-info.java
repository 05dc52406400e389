/** The file formats. */
@NullMarked
package dev.tranche.format;

import org.jspecify.annotations.NullMarked;
