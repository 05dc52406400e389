package dev.tranche.format.parquet;

import dev.tranche.row.Words;
import org.apache.parquet.format.Statistics;

final class IntegerBounds implements Bounds {
    private final int width;
    private long min = Long.MAX_VALUE;
    private long max = Long.MIN_VALUE;

    IntegerBounds(int width) {
        this.width = width;
    }

    @Override
    public void include(byte[] plain, int size) {
        int unusedBits = Long.SIZE - 8 * width;
        long least = min;
        long greatest = max;
        for (int at = 0; at < size; at += width) {
            long value = (Words.longAt(plain, at) << unusedBits) >> unusedBits;
            least = Math.min(least, value);
            greatest = Math.max(greatest, value);
        }
        min = least;
        max = greatest;
    }

    @Override
    public void addTo(Statistics statistics) {
        if (min <= max) {
            byte[] least = Bounds.littleEndian(min, width);
            byte[] greatest = Bounds.littleEndian(max, width);
            statistics.setMin_value(least).setMax_value(greatest);
            statistics.setIs_min_value_exact(true).setIs_max_value_exact(true);
        }
    }
}
