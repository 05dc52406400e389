package dev.tranche.format.table;

import dev.tranche.row.ColumnVector;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A file's records, cut into fields: the lines of CSV or of fixed width, or the rows of a sheet. */
public interface Records extends AutoCloseable {
    int MOST_FIELDS = 4096;

    /** Moves to the next record, if there is one. */
    boolean next();

    /** Where the record starts, counted from 1. */
    long line();

    /** All the record's fields, although only the first {@link #MOST_FIELDS} can be read. */
    int fieldCount();

    int length();

    String rawText();

    /** Whether the record holds nothing but separators and blanks. */
    boolean isBlank();

    /** What is wrong with the record, whatever the table's columns are. */
    @Nullable
    String fault();

    /** Zero if the field has nothing at all. */
    int length(int field);

    /** That of the field's value, or 0 if it has none or that is not known cheaply. */
    default byte firstByte(int field) {
        return 0;
    }

    String stripped(int field);

    void addValue(int field, ColumnVector out);

    /** Called on the header, before the first row. */
    default void learnFromHeader() {}

    /** Called before the first row, with the number of fields that a row has. */
    default void expectWidth(int width) {}

    /** Called before the first row, with the name of each field. */
    default void expectNames(List<String> names) {}

    /** Whether a record ends with its last value, as a sheet's row does, so that its width says nothing. */
    default boolean isRagged() {
        return false;
    }

    default boolean hasSemicolons() {
        return false;
    }

    @Override
    void close();
}
