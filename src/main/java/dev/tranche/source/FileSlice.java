package dev.tranche.source;

import dev.tranche.config.ColumnConfig;
import dev.tranche.config.CsvInput;
import dev.tranche.config.FileReading;
import dev.tranche.config.Job;
import dev.tranche.config.Pickup;
import dev.tranche.config.Source;
import dev.tranche.config.StoreConfig;
import dev.tranche.database.DbColumn;
import dev.tranche.format.Expectation;
import dev.tranche.format.FileRows;
import dev.tranche.format.InputFiles;
import dev.tranche.format.ReadRequest;
import dev.tranche.format.Respellings;
import dev.tranche.format.Scratch;
import dev.tranche.plan.ColumnContract;
import dev.tranche.plan.Input;
import dev.tranche.problem.DataRefusedException;
import dev.tranche.publish.OwnFiles;
import dev.tranche.quality.RowChecker;
import dev.tranche.quality.SourceRows;
import dev.tranche.rejects.Origins;
import dev.tranche.row.Batch;
import dev.tranche.row.Column;
import dev.tranche.row.ColumnType;
import dev.tranche.row.Conversion;
import dev.tranche.row.Names;
import dev.tranche.row.Reject;
import dev.tranche.row.Window;
import dev.tranche.run.Delivery;
import dev.tranche.run.JobContext;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** One input file. */
public record FileSlice(InputFile input, Opener opener, RowChecker checker) implements Slice {
    /** How a job's files are read. */
    public record Opener(FileReading options, Expectation expected, Scratch scratch, Predicate<Delivery> isOwn) {
        /** For outputs, of whose columns only the names may be known. */
        public static Opener of(
                JobContext context, CsvInput options, Stream<String> targetColumns, List<String> alsoIgnored) {
            return of(
                    context,
                    options,
                    targetColumns.map(Expectation.Field::named).toList(),
                    alsoIgnored);
        }

        public static Opener forTable(JobContext context, CsvInput options, List<DbColumn> columns) {
            List<Expectation.Field> targets = columns.stream()
                    .map(column -> new Expectation.Field(
                            column.name(),
                            column.name(),
                            column.type(),
                            column.typeName(),
                            switch (column.filling()) {
                                case NONE -> Expectation.Need.REQUIRED;
                                case DEFAULT -> Expectation.Need.OPTIONAL;
                                case GENERATED -> Expectation.Need.GENERATED;
                            }))
                    .toList();
            return of(
                    context,
                    options,
                    targets,
                    targets.stream()
                            .filter(target -> target.need() == Expectation.Need.GENERATED)
                            .map(Expectation.Field::name)
                            .toList());
        }

        private static Opener of(
                JobContext context, CsvInput options, List<Expectation.Field> targets, List<String> alsoIgnored) {
            Job job = context.job();
            List<Expectation.Field> wanted = targets.isEmpty()
                    ? job.columns().stream()
                            .map(column -> Expectation.Field.named(column.name()))
                            .toList()
                    : targets;
            return new Opener(
                    ((Source.FilePattern) job.source()).reading().with(options),
                    new Expectation(
                            wanted.stream()
                                    .flatMap(target -> asInTheFile(target, job.columns()).stream())
                                    .toList(),
                            Stream.concat(job.ignore().stream(), alsoIgnored.stream())
                                    .toList(),
                            !targets.isEmpty()),
                    new Scratch(() -> context.spool().newInputCopy(context.job()), context::warn),
                    ownFiles(((Source.FilePattern) job.source()).pickup()));
        }

        /** A manifest lies beside the file in a folder store, and not beside its copy. */
        private static Predicate<Delivery> ownFiles(@Nullable Pickup pickup) {
            var own = new OwnFiles();
            return file -> own.include(
                    file.storeVersion() != null && pickup != null && pickup.store() instanceof StoreConfig.Folder folder
                            ? folder.root().resolve(file.place())
                            : file.path());
        }

        /** Empty for a column that the job fills itself. */
        private static Optional<Expectation.Field> asInTheFile(Expectation.Field target, List<ColumnConfig> columns) {
            ColumnConfig entry = Names.matching(target.name(), columns, ColumnConfig::name).stream()
                    .findFirst()
                    .orElse(null);
            if (entry == null) {
                return Optional.of(target);
            }
            return entry.origin() instanceof ColumnConfig.From from
                    ? Optional.of(new Expectation.Field(
                            from.column(),
                            target.name(),
                            entry.type() == null ? target.type() : entry.type(),
                            target.typeName(),
                            Expectation.Need.REQUIRED))
                    : Optional.empty();
        }

        FileRows open(InputFile file) {
            Map<String, String> folders = FolderColumns.of(file.delivery().place(), expected);
            boolean own = isOwn.test(file.delivery());
            var request = new ReadRequest(
                    file.path(),
                    own ? options.with(options.csv().forOwnFile()) : options,
                    expected.givenElsewhere(folders.keySet()),
                    own ? ReadRequest.Trust.OWN : ReadRequest.Trust.FOREIGN,
                    scratch);
            return FolderColumns.around(
                    InputFiles.open(request),
                    folders,
                    new Respellings(file.path(), options.csv(), "folder", row -> 1)::of);
        }

        List<Column> header(InputFile file) {
            try (FileRows rows = open(file)) {
                return rows.columns();
            } catch (DataRefusedException e) {
                throw file.byItsOwnName(e);
            }
        }
    }

    /**
     * Holds one file's header to the targets. A column that none of them takes is refused, since it may be a misspelt
     * one that they need.
     */
    public static <T> T fit(
            InputFile file, Opener opener, List<ColumnConfig> columns, Function<ColumnContract, T> mapping) {
        List<Column> header = opener.header(file);
        List<String> ignored =
                Column.names(header).stream().filter(opener.expected()::ignores).toList();
        try {
            var contract = new ColumnContract(
                    header,
                    List.of(),
                    columns.stream().map(column -> column.forFile(file.name())).toList(),
                    ignored);
            T mapped = mapping.apply(contract);
            contract.refuseUnusedEntries();
            contract.refuseUnusedColumns();
            return mapped;
        } catch (DataRefusedException misfit) {
            throw misfit.reworded(file.name() + ": " + misfit.getMessage());
        }
    }

    @Override
    public Window window() {
        return input.window();
    }

    @Override
    public Optional<InputFile> file() {
        return Optional.of(input);
    }

    @Override
    public String name() {
        return input.name();
    }

    @Override
    public void read(List<Input.Read> reads, long mostRowBytes, Consumer<SourceRows> consumer) {
        try (FileRows rows = opener.open(input)) {
            var respellings = new HashMap<Map.Entry<String, ColumnType>, Conversion>();
            SourceRows.Respelling respelling = (column, type) ->
                    respellings.computeIfAbsent(Map.entry(column, type), unused -> rows.respelling(column, type));
            for (Batch batch = rows.next(); batch != null; batch = rows.next()) {
                long[] lines =
                        IntStream.range(0, batch.size()).mapToLong(rows::lineOf).toArray();
                String file = rows.entry().isEmpty() ? name() : Origins.entry(name(), rows.entry());
                var wanted = new Batch(
                        reads.stream()
                                .map(Input.Read::position)
                                .map(batch::column)
                                .toList(),
                        batch.size());
                consumer.accept(new SourceRows(
                        wanted,
                        row -> file + ":" + lines[row],
                        respelling,
                        rows.badLines().stream().map(bad -> reject(file, bad)).toList()));
            }
            if (rows.emptyRows() > 0 && opener.options().csv().emptyRows() == null) {
                opener.scratch()
                        .warn(
                                name() + ": " + rows.emptyRows()
                                        + " lines with only separators were passed over as empty rows. Set source.csv.empty-rows to keep if they are rows of NULLs, or to skip.");
            }
        } catch (DataRefusedException e) {
            throw input.byItsOwnName(e);
        }
        input.refuseIfChanged();
    }

    private Reject reject(String file, FileRows.BadLine bad) {
        List<String> columns = checker.columnNames();
        Reject.Reason reason = new Reject.Reason(Reject.Kind.LINE, "line", bad.reason()).withDetail(null, bad.text());
        return new Reject(file + ":" + bad.line(), columns, Collections.nCopies(columns.size(), null), List.of(reason));
    }

    @Override
    public List<Column> sourceColumns() {
        return opener.header(input);
    }
}
