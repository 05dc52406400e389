/** Commands that look and change nothing. */
@NullMarked
package dev.tranche.inspect;

import org.jspecify.annotations.NullMarked;
