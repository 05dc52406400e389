/** A project's YAML, read into validated records. */
@NullMarked
package dev.tranche.config;

import org.jspecify.annotations.NullMarked;
