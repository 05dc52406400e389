/** What Tranche remembers between runs: history, locks and parameters. */
@NullMarked
package dev.tranche.ledger;

import org.jspecify.annotations.NullMarked;
