package dev.tranche.format.parquet;

import dev.tranche.row.Words;
import org.apache.parquet.format.Statistics;

final class FloatBounds implements Bounds {
    private final int width;
    private double min = Double.POSITIVE_INFINITY;
    private double max = Double.NEGATIVE_INFINITY;

    FloatBounds(int width) {
        this.width = width;
    }

    @Override
    public void include(byte[] plain, int size) {
        for (int at = 0; at < size; at += width) {
            double value = width == Float.BYTES
                    ? Float.intBitsToFloat(Words.intAt(plain, at))
                    : Double.longBitsToDouble(Words.longAt(plain, at));
            min = Math.min(min, value);
            max = Math.max(max, value);
        }
    }

    /** A NaN leaves no bounds: engines that sort it above every number would otherwise skip its row group. */
    @Override
    public void addTo(Statistics statistics) {
        if (min <= max) {
            // The specification asks for bounds that take in both zeros.
            statistics.setMin_value(bytes(min == 0 ? -0.0 : min)).setMax_value(bytes(max == 0 ? 0.0 : max));
        }
    }

    private byte[] bytes(double value) {
        long bits = width == Float.BYTES ? Float.floatToIntBits((float) value) : Double.doubleToLongBits(value);
        return Bounds.littleEndian(bits, width);
    }
}
