/** What can go wrong, and how it is put to the user. */
@NullMarked
package dev.tranche.problem;

import org.jspecify.annotations.NullMarked;
