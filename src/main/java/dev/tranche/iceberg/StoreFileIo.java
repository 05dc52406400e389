package dev.tranche.iceberg;

import static java.util.Objects.requireNonNull;

import dev.tranche.config.Output;
import dev.tranche.config.StoreConfig;
import dev.tranche.problem.DataRefusedException;
import dev.tranche.problem.OperationFailedException;
import dev.tranche.problem.TrancheException;
import dev.tranche.store.Store;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Path;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicBoolean;
import org.apache.iceberg.exceptions.NotFoundException;
import org.apache.iceberg.inmemory.InMemoryInputFile;
import org.apache.iceberg.io.FileIO;
import org.apache.iceberg.io.InputFile;
import org.apache.iceberg.io.OutputFile;
import org.apache.iceberg.io.PositionOutputStream;
import org.apache.iceberg.io.SeekableInputStream;
import org.jspecify.annotations.Nullable;

/** Lets Iceberg read and write a table's metadata through the output's store, and nowhere but in its folder. */
final class StoreFileIo implements FileIO {
    private static final long serialVersionUID = 1L;

    private final transient Store store;
    private final String folder;
    private final String root;

    StoreFileIo(Store store, Output output) {
        this.store = store;
        folder = output.folder();
        root = output.store() instanceof StoreConfig.S3 s3
                ? "s3://" + s3.bucket() + "/" + (s3.prefix().isEmpty() ? "" : s3.prefix() + "/")
                : ("file://" + real(((StoreConfig.Folder) output.store()).root())).replaceFirst("/*$", "/");
    }

    /** The table keeps absolute paths, which must not hang on the link by which the project was reached. */
    private static Path real(Path path) {
        try {
            return path.toRealPath();
        } catch (IOException notYetMade) {
            return real(requireNonNull(path.getParent())).resolve(path.getFileName());
        }
    }

    String tableLocation() {
        return locationOf(folder);
    }

    String locationOf(String key) {
        return root + key;
    }

    boolean isTableLocation(String location) {
        return keyOf(location.replaceFirst("/*$", "/")).equals(Optional.of(folder + "/"));
    }

    /** Empty for a place outside the folder. Engines differ in how they spell a scheme. */
    Optional<String> keyOf(String location) {
        return Optional.of(location.replaceFirst("^(file:)?/+", "file:///").replaceFirst("^s3[an]://", "s3://"))
                .filter(plain -> plain.startsWith(tableLocation() + "/"))
                .map(plain -> plain.substring(root.length()));
    }

    String requireKeyOf(String location) {
        return keyOf(location).orElseThrow(() -> elsewhere(location));
    }

    DataRefusedException elsewhere(String location) {
        return new DataRefusedException(
                "The table has its files at " + location + ", and this output's folder is " + tableLocation()
                        + ". It is another job's or tool's, or it has been moved, which Iceberg's absolute paths do not allow."
                        + " Choose another table and folder, or move it back.");
    }

    @Override
    public InputFile newInputFile(String location) {
        return new Input(location);
    }

    @Override
    public OutputFile newOutputFile(String location) {
        return new Written(location);
    }

    @Override
    public void deleteFile(String location) {
        store.delete(requireKeyOf(location));
    }

    /** Read whole, and once: Iceberg seeks in its metadata files, which are a few megabytes at most. */
    private final class Input implements InputFile {
        private final String location;
        private @Nullable InputFile content;

        Input(String location) {
            this.location = location;
        }

        private InputFile content() {
            if (content == null) {
                try (InputStream in = store.open(requireKeyOf(location))
                        .orElseThrow(() -> new DataRefusedException("The table's file " + location
                                + " is missing. Restore it; or delete the table, and run the job again."))) {
                    content = new InMemoryInputFile(location, in.readAllBytes());
                } catch (IOException e) {
                    throw notTriedAgain(OperationFailedException.cannot("read " + location, e));
                } catch (TrancheException e) {
                    throw notTriedAgain(e);
                }
            }
            return content;
        }

        /** A catalog would try for minutes after any other exception, although the store has had its tries. */
        private NotFoundException notTriedAgain(TrancheException problem) {
            return new NotFoundException(problem, "%s", problem.getMessage());
        }

        @Override
        public long getLength() {
            return content().getLength();
        }

        @Override
        public SeekableInputStream newStream() {
            return content().newStream();
        }

        @Override
        public String location() {
            return location;
        }

        @Override
        public boolean exists() {
            return content().exists();
        }
    }

    /** Iceberg gives each file a name of its own, so none is ever overwritten. */
    private final class Written implements OutputFile {
        private final String location;

        Written(String location) {
            this.location = location;
        }

        @Override
        public PositionOutputStream create() {
            var bytes = new ByteArrayOutputStream();
            var closed = new AtomicBoolean();
            return new PositionOutputStream() {
                @Override
                public long getPos() {
                    return bytes.size();
                }

                @Override
                public void write(int value) {
                    bytes.write(value);
                }

                @Override
                public void write(byte[] content, int start, int length) {
                    bytes.write(content, start, length);
                }

                @Override
                public void close() {
                    if (!closed.getAndSet(true)) {
                        store.put(requireKeyOf(location), bytes.toByteArray());
                    }
                }
            };
        }

        @Override
        public PositionOutputStream createOrOverwrite() {
            return create();
        }

        @Override
        public String location() {
            return location;
        }

        @Override
        public InputFile toInputFile() {
            return new Input(location);
        }
    }
}
