/** The command line. */
@NullMarked
package dev.tranche.cli;

import org.jspecify.annotations.NullMarked;
