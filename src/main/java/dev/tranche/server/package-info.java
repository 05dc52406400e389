/** The long-lived server: schedules, drop folders, the API and the console. */
@NullMarked
package dev.tranche.server;

import org.jspecify.annotations.NullMarked;
