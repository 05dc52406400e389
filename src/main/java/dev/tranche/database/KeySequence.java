package dev.tranche.database;

import dev.tranche.config.TableName;
import java.util.function.LongFunction;

/**
 * What numbers a column's new rows, where the database does not move it past the values that an insert gives.
 *
 * @param next at most the next value that it will give
 * @param statement moves it past a value
 */
public record KeySequence(TableName table, String column, long next, LongFunction<String> statement) {}
