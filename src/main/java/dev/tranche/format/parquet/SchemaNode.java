package dev.tranche.format.parquet;

import dev.tranche.problem.DataRefusedException;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.stream.Stream;
import org.apache.parquet.format.ConvertedType;
import org.apache.parquet.format.FieldRepetitionType;
import org.apache.parquet.format.SchemaElement;

/** A field of a file's schema, with those within it. */
record SchemaNode(SchemaElement element, List<SchemaNode> children) {
    static final int MOST_DEPTH = 50;

    /** A footer has the tree depth first. */
    static SchemaNode root(List<SchemaElement> schema) throws IOException {
        Iterator<SchemaElement> rest = schema.iterator();
        SchemaNode root = read(rest, 0);
        if (rest.hasNext()) {
            throw new IOException("its schema is incomplete");
        }
        return root;
    }

    private static SchemaNode read(Iterator<SchemaElement> rest, int depth) throws IOException {
        if (!rest.hasNext()) {
            throw new IOException("its schema is incomplete");
        }
        if (depth > MOST_DEPTH) {
            throw new DataRefusedException(
                    "its columns are nested over " + MOST_DEPTH + " levels deep, which is the limit.");
        }
        SchemaElement element = rest.next();
        var children = new ArrayList<SchemaNode>();
        while (children.size() < element.num_children) {
            children.add(read(rest, depth + 1));
        }
        return new SchemaNode(element, children);
    }

    boolean isLeaf() {
        return element.isSetType() && children.isEmpty();
    }

    boolean isRepeated() {
        return element.repetition_type == FieldRepetitionType.REPEATED;
    }

    /** Each has a chunk in every row group, in this order. */
    Stream<SchemaNode> leaves() {
        return isLeaf() ? Stream.of(this) : children.stream().flatMap(SchemaNode::leaves);
    }

    private boolean wrapsRepeatedField() {
        return children.size() == 1 && children.get(0).isRepeated();
    }

    boolean isList() {
        return wrapsRepeatedField()
                && (element.converted_type == ConvertedType.LIST
                        || (element.isSetLogicalType() && element.logicalType.isSetLIST()));
    }

    boolean isMap() {
        return wrapsRepeatedField()
                && !children.get(0).isLeaf()
                && children.get(0).children.size() <= 2
                && (element.converted_type == ConvertedType.MAP
                        || element.converted_type == ConvertedType.MAP_KEY_VALUE
                        || (element.isSetLogicalType() && element.logicalType.isSetMAP()));
    }

    /** Whether a list has two levels, as older writers made it, so that its repeated field is the element itself. */
    boolean hasBareElements() {
        SchemaNode repeated = children.get(0);
        return repeated.children.size() != 1
                || repeated.wrapsRepeatedField()
                || repeated.element.name.equals("array")
                || repeated.element.name.equals(element.name + "_tuple");
    }
}
