package dev.tranche.format.parquet;

import java.nio.ByteBuffer;
import org.apache.avro.generic.GenericFixed;
import org.apache.parquet.column.ColumnDescriptor;
import org.apache.parquet.column.ColumnReader;
import org.apache.parquet.io.api.Binary;

/** One leaf of a nested value, as the reader that a {@link Decoding} takes a flat column's value from. */
record AssembledValue(Object value) implements ColumnReader {
    @Override
    public int getInteger() {
        return (Integer) value;
    }

    @Override
    public boolean getBoolean() {
        return (Boolean) value;
    }

    @Override
    public long getLong() {
        return (Long) value;
    }

    @Override
    public float getFloat() {
        return (Float) value;
    }

    @Override
    public double getDouble() {
        return (Double) value;
    }

    @Override
    public Binary getBinary() {
        return value instanceof GenericFixed fixed
                ? Binary.fromConstantByteArray(fixed.bytes())
                : Binary.fromConstantByteBuffer((ByteBuffer) value);
    }

    @Override
    @Deprecated
    public long getTotalValueCount() {
        throw new UnsupportedOperationException();
    }

    @Override
    public void consume() {
        throw new UnsupportedOperationException();
    }

    @Override
    public int getCurrentRepetitionLevel() {
        throw new UnsupportedOperationException();
    }

    @Override
    public int getCurrentDefinitionLevel() {
        throw new UnsupportedOperationException();
    }

    @Override
    public void writeCurrentValueToConverter() {
        throw new UnsupportedOperationException();
    }

    @Override
    public void skip() {
        throw new UnsupportedOperationException();
    }

    @Override
    public int getCurrentValueDictionaryID() {
        throw new UnsupportedOperationException();
    }

    @Override
    public ColumnDescriptor getDescriptor() {
        throw new UnsupportedOperationException();
    }
}
