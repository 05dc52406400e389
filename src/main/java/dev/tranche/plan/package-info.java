/** Windows and the column contract: pure logic, handed column lists and dates. */
@NullMarked
package dev.tranche.plan;

import org.jspecify.annotations.NullMarked;
