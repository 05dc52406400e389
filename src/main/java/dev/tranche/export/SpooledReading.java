package dev.tranche.export;

import dev.tranche.config.Output;
import dev.tranche.database.Fingerprint;
import dev.tranche.plan.Input;
import dev.tranche.publish.SpoolFile;
import dev.tranche.quality.RowChecker;
import dev.tranche.quality.SourceRows;
import dev.tranche.row.Reject;
import dev.tranche.run.JobContext;
import dev.tranche.run.MemoryBudget;
import dev.tranche.run.RowAccount;
import dev.tranche.run.SharedHeap;
import dev.tranche.source.Slice;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.stream.Stream;

/** Reads a slice in this process, checks its rows, and writes them to the spool. */
public final class SpooledReading implements Reading {
    /**
     * An output to write.
     *
     * @param position among those of the slice's checker
     */
    public record Wanted(int position, ExportOutput output, String header) {}

    private final JobContext context;
    private final Slice slice;
    private final Optional<Input.Read> versions;
    private final long mostRowBytes;
    private final long heapBytes;
    private final Map<Integer, SpoolWriter> writers = new LinkedHashMap<>();
    private Fingerprint fingerprint = Fingerprint.NONE;
    private Tally tally = Tally.NONE;

    public SpooledReading(
            JobContext context, Slice slice, List<Wanted> wanted, Optional<Input.Read> versions, MemoryBudget memory) {
        this.context = context;
        this.slice = slice;
        this.versions = versions;
        mostRowBytes = memory.mostRowBytes();
        heapBytes = memory.forAWindow(wanted.stream()
                .filter(each -> !(each.output().output().format() instanceof Output.Csv))
                .count());
        wanted.forEach(each -> writers.put(
                each.position(),
                new SpoolWriter(each.output(), slice.window(), each.header(), context.spool(), memory.writerBytes())));
    }

    @Override
    public List<List<SpoolFile>> write(Consumer<List<Reject>> deadLetters) {
        var account = new RowAccount(context, context.job().errors().limit(), deadLetters);
        SharedHeap.Part heap = SharedHeap.take(heapBytes, context.cancellation());
        try (heap) { // Row versions ride along as a last column, which costs the source less than a second pass.
            slice.read(
                    Stream.concat(slice.checker().reads().stream(), versions.stream())
                            .toList(),
                    mostRowBytes,
                    rows -> write(rows, account));
            account.close();
            return writers.values().stream().map(SpoolWriter::finish).toList();
        } catch (RuntimeException | Error e) {
            // Their buffers must not outlast the part of the heap that was for them.
            discard();
            throw e;
        } finally {
            tally = new Tally(account.counts(), fingerprint, account.hasFailedRule());
        }
    }

    private void write(SourceRows rows, RowAccount account) {
        if (versions.isPresent()) {
            fingerprint = fingerprint.plus(Fingerprint.of(
                    rows.batch().column(slice.checker().reads().size()),
                    0,
                    rows.batch().size()));
        }
        account.read(rows.batch().size() + rows.badLines().size());
        RowChecker.Checked checked = slice.checker().check(rows);
        account.log(checked.rejects());
        account.log(new TreeMap<>(checked.reported()).values());
        writers.forEach((position, writer) -> writer.write(checked.outputs().get(position)));
        account.wrote(checked.outputs().get(0).size());
    }

    @Override
    public Tally tally() {
        return tally;
    }

    @Override
    public void discard() {
        writers.values().forEach(SpoolWriter::discard);
    }
}
