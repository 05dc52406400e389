package dev.tranche.format;

import dev.tranche.row.ColumnType;
import dev.tranche.row.Names;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The columns that a job looks for in a file.
 *
 * @param fields in the target's order; empty where the file decides the columns
 * @param isComplete false where the file may have columns beside these
 */
public record Expectation(List<Field> fields, List<String> ignored, boolean isComplete) {
    public enum Need {
        REQUIRED,
        /** The database fills it if the file does not. */
        OPTIONAL,
        /** Its values come from elsewhere, though a file may have them too. */
        GENERATED
    }

    /**
     * A column, as the file names it.
     *
     * @param target the name of the column that it fills
     * @param type the first that its values are converted to, if that is known
     * @param typeName the database's own name for that type; empty if there is none
     */
    public record Field(
            String name, String target, @Nullable ColumnType type, String typeName, Need need) {
        public static Field named(String name) {
            return new Field(name, name, null, "", Need.REQUIRED);
        }
    }

    public static Expectation of(Collection<String> names) {
        return new Expectation(names.stream().map(Field::named).toList(), List.of(), !names.isEmpty());
    }

    /** The names that tell a header from a title above it. */
    public List<String> names() {
        return fields.isEmpty()
                ? List.of()
                : Stream.concat(fields.stream().map(Field::name), ignored.stream())
                        .toList();
    }

    /** For a file that need not have these columns. */
    public Expectation givenElsewhere(Collection<String> names) {
        return new Expectation(
                fields.stream()
                        .map(field -> names.stream().anyMatch(field.name()::equalsIgnoreCase)
                                ? new Field(
                                        field.name(), field.target(), field.type(), field.typeName(), Need.GENERATED)
                                : field)
                        .toList(),
                ignored,
                isComplete);
    }

    public Optional<Field> find(String name) {
        return Names.matching(name, fields, Field::name).stream().findFirst();
    }

    public Optional<ColumnType> typeOf(String name) {
        return find(name).map(Field::type);
    }

    public boolean ignores(String name) {
        return ignored.stream().anyMatch(name::equalsIgnoreCase);
    }
}
