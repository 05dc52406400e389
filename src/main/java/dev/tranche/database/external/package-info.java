/** How a consumer says that it reads its files, and whether an output agrees. */
@NullMarked
package dev.tranche.database.external;

import org.jspecify.annotations.NullMarked;
