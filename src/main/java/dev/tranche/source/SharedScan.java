package dev.tranche.source;

import dev.tranche.database.Sql;
import dev.tranche.database.TableSource;
import dev.tranche.plan.Input;
import dev.tranche.plan.WindowCalendar;
import dev.tranche.problem.DataRefusedException;
import dev.tranche.problem.OperationFailedException;
import dev.tranche.row.Batch;
import dev.tranche.row.ByteSink;
import dev.tranche.row.ColumnVector;
import dev.tranche.row.RowBytes;
import dev.tranche.row.Window;
import dev.tranche.run.JobContext;
import dev.tranche.run.Spool;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Reads several windows in one scan, when the first is wanted, and keeps their rows by window in a spool file. */
final class SharedScan {
    private static final int MOST_BUFFERED = 8 * 1024 * 1024;

    private record Extent(long offset, int length) {}

    private final JobContext context;
    private final TableSource source;
    private final List<Input.Read> reads;
    private final Optional<Input.Read> dates;
    private final int threads;
    private final Set<Window> wanted = ConcurrentHashMap.newKeySet();
    private final Map<Window, List<Extent>> extents = new HashMap<>();
    private final Map<Window, Long> rowCounts = new HashMap<>();
    private @Nullable Path file;
    private @Nullable SpoolCipher cipher;

    SharedScan(
            JobContext context, TableSource source, List<Input.Read> reads, Optional<Input.Read> dates, int threads) {
        this.context = context;
        this.source = source;
        this.reads = reads;
        this.dates = dates;
        this.threads = threads;
    }

    int size() {
        return wanted.size();
    }

    TableSlice.Rows add(Window window) {
        wanted.add(window);
        return new TableSlice.Rows() {
            @Override
            public void read(List<Input.Read> some, long mostRowBytes, Consumer<Batch> consumer) {
                replay(
                        scanOnce(mostRowBytes),
                        window,
                        batch -> consumer.accept(new Batch(
                                some.stream()
                                        .map(read -> batch.column(reads.indexOf(read)))
                                        .toList(),
                                batch.size())));
            }

            @Override
            public void release() {
                if (wanted.remove(window) && wanted.isEmpty()) {
                    discard();
                }
            }
        };
    }

    private synchronized void discard() {
        Optional.ofNullable(file).ifPresent(Spool::delete);
    }

    /** Scans now, before any window is wanted, and returns how many rows each has. */
    synchronized Map<Window, Long> scanAll(List<Sql> conditions, long mostRowBytes) {
        scanOnce(conditions, window -> true, mostRowBytes);
        return rowCounts;
    }

    private synchronized Path scanOnce(long mostRowBytes) {
        if (file != null) {
            return file;
        }
        // A window that is out of tries may be released while this scan is under way.
        Set<Window> asked = Set.copyOf(wanted);
        return scanOnce(source.in(asked), asked::contains, mostRowBytes);
    }

    private Path scanOnce(List<Sql> conditions, Predicate<Window> isAsked, long mostRowBytes) {
        if (file == null) {
            Path path = context.spool().newFile();
            try (FileChannel out = FileChannel.open(path, StandardOpenOption.CREATE, StandardOpenOption.WRITE)) {
                scanInto(out, conditions, isAsked, mostRowBytes);
                file = path;
            } catch (IOException e) {
                throw OperationFailedException.cannot("write to var/spool", e);
            } finally {
                if (file == null) {
                    Spool.delete(path);
                }
            }
        }
        return file;
    }

    private void scanInto(FileChannel out, List<Sql> conditions, Predicate<Window> isAsked, long mostRowBytes) {
        extents.clear();
        cipher = context.job().hasMask() ? new SpoolCipher() : null;
        rowCounts.clear();
        var buffers = new HashMap<Window, ByteSink>();
        var buffered = new AtomicLong();
        source.read(
                Stream.concat(reads.stream(), dates.stream()).toList(), conditions, mostRowBytes, threads, batch -> {
                    context.cancellation().check();
                    ColumnVector[] columns =
                            batch.columns().subList(0, reads.size()).toArray(ColumnVector[]::new);
                    forEachRun(batch, (window, from, to) -> {
                        if (!isAsked.test(window)) {
                            throw new DataRefusedException(
                                    "Asked for other windows, the source gave a row of " + window.name() + ".");
                        }
                        rowCounts.merge(window, (long) to - from, Long::sum);
                        ByteSink buffer = buffers.computeIfAbsent(window, unused -> new ByteSink(1024));
                        int before = buffer.size();
                        RowBytes.append(columns, from, to, buffer);
                        buffered.addAndGet(buffer.size() - before);
                        if (buffer.size() >= Batch.FULL_BYTES) {
                            buffered.addAndGet(-buffer.size());
                            store(window, buffer, out);
                            buffer.truncate(0);
                        }
                    });
                    if (buffered.get() > MOST_BUFFERED
                            || buffers.values().stream()
                                            .limit(64)
                                            .mapToLong(buffer -> buffer.array().length)
                                            .sum()
                                    > 2 * MOST_BUFFERED) {
                        buffers.forEach((window, buffer) -> store(window, buffer, out));
                        buffers.clear();
                        buffered.set(0);
                    }
                });
        buffers.forEach((window, buffer) -> store(window, buffer, out));
    }

    private void forEachRun(Batch batch, WindowCalendar.Neighbours action) {
        source.calendar()
                .ifPresentOrElse(
                        calendar -> calendar.forEachRun(batch.column(reads.size()), action),
                        () -> action.of(new Window.All(), 0, batch.size()));
    }

    private void store(Window window, ByteSink buffer, FileChannel out) {
        try {
            extents.computeIfAbsent(window, unused -> new ArrayList<>()).add(new Extent(out.position(), buffer.size()));
            if (cipher != null) {
                cipher.apply(buffer.array(), buffer.size(), out.position());
            }
            for (var bytes = ByteBuffer.wrap(buffer.array(), 0, buffer.size()); bytes.hasRemaining(); ) {
                out.write(bytes);
            }
        } catch (IOException e) {
            throw OperationFailedException.cannot("write to var/spool", e);
        }
    }

    private void replay(Path spooled, Window window, Consumer<Batch> consumer) {
        var rows = new RowBytes(reads.stream().map(Input.Read::type).toList(), consumer);
        try (var in = new RandomAccessFile(spooled.toFile(), "r")) {
            for (Extent extent : extents.getOrDefault(window, List.of())) {
                byte[] bytes = new byte[extent.length()];
                in.seek(extent.offset());
                in.readFully(bytes);
                if (cipher != null) {
                    cipher.apply(bytes, bytes.length, extent.offset());
                }
                rows.read(bytes);
            }
        } catch (IOException e) {
            throw OperationFailedException.cannot("read from var/spool", e);
        }
        rows.flush();
    }
}
