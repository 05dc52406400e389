package dev.tranche.plan;

import dev.tranche.config.ColumnConfig;
import dev.tranche.row.Column;
import dev.tranche.row.ColumnType;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;

/** One column of an output, and how it is filled. */
public record Mapping(Column target, Input input, ColumnConfig config) {
    /** The input's type, then each type that its values are converted to. */
    public List<ColumnType> steps() {
        return Stream.of(input.type(), config.type(), target.type())
                .filter(Objects::nonNull)
                .toList();
    }

    /** The first type other than text that the values take. */
    public ColumnType firstStep() {
        return config.type() == null ? target.type() : config.type();
    }

    /** Where the values come from, in words. */
    public String origin() {
        if (config.origin() instanceof ColumnConfig.Expression expression) {
            return "sql: " + expression.sql();
        }
        return input instanceof Input.Read read ? read.column().name() : "value: " + ((Input.Constant) input).text();
    }

    public boolean isMasked() {
        return config.mask() != null;
    }

    public Mapping unmasked() {
        return new Mapping(target, input, config.masked(null));
    }
}
