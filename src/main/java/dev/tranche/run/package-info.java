/** The steps that the routes call, and the engine that holds the routes. */
@NullMarked
package dev.tranche.run;

import org.jspecify.annotations.NullMarked;
