package dev.tranche.config;

import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.stream.Stream;

/** The kind of value that a key takes. The readers, the JSON Schema and the reference page all go by it. */
sealed interface Shape {
    Shape TEXT = new Text("text");
    Shape CONNECTION = new Text("connection name");
    Shape TABLE = new Text("table name");
    Shape COLUMN = new Text("column name");
    Shape COLUMNS = new Many(COLUMN);
    Shape SQL = new Text("SQL");
    Shape DATE = new Text("date expression");
    Shape DATE_PATTERN = new Text("date pattern");
    Shape DELIMITER = new Text("delimiter");
    Shape DURATION = new Text("duration");
    Shape ZONE = new Text("time zone");
    Shape FLAG = new Flag();

    /** Any single value, which its reader parses. {@code what} names it for people. */
    record Text(String what) implements Shape {}

    record Whole(int least, int most) implements Shape {}

    record Flag() implements Shape {}

    record Choice(List<String> words) implements Shape {}

    /** A list, or a single item that stands for a list of one. */
    record Many(Shape item) implements Shape {}

    /** A mapping whose keys are the user's own names. */
    record Named(Shape value) implements Shape {}

    record Section(List<Key> keys) implements Shape {
        List<String> names() {
            return keys.stream().map(Key::name).toList();
        }

        Section and(Section more) {
            return new Section(Stream.concat(keys.stream(), more.keys.stream()).toList());
        }

        Optional<Key> find(String name) {
            return keys.stream().filter(key -> key.name().equals(name)).findFirst();
        }
    }

    /** Some of a job's keys, to lie over or beneath a job file's. */
    record JobLayer() implements Shape {}

    /** A section that has a short form. */
    record Either(Shape single, Section section) implements Shape {}

    static Section section(Key... keys) {
        return new Section(List.of(keys));
    }

    static Choice choice(String... words) {
        return new Choice(List.of(words));
    }

    /** {@code HALF_UP} is written {@code half-up}. */
    static Choice choice(Enum<?>[] constants) {
        var words = new ArrayList<String>();
        for (Enum<?> constant : constants) {
            words.add(constant.name().toLowerCase(Locale.ROOT).replace('_', '-'));
        }
        return new Choice(List.copyOf(words));
    }
}
