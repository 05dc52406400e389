package dev.tranche.trials;

import dev.tranche.testing.TestProject;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;

/** A store as a consumer sees it, by none of Tranche's code. */
interface Shelf {
    List<String> keys(String folder);

    Optional<String> read(String key);

    void delete(String key);

    List<?> unfinished();

    /** What a wildcard gets: every object of a folder, by key. */
    default Map<String, Sheet> sheets(String folder) {
        var sheets = new TreeMap<String, Sheet>();
        keys(folder).forEach(key -> read(key).ifPresent(text -> sheets.put(key, Sheet.parse(text))));
        return sheets;
    }

    record Lake(TestProject project) implements Shelf {
        @Override
        public List<String> keys(String folder) {
            // A walk fails on a file that is removed under it, and only the flat data folder is read during a run.
            String[] names = project.path("lake/" + folder).toFile().list();
            List<String> below =
                    folder.startsWith("_tranche") || names == null ? project.files("lake/" + folder) : List.of(names);
            return below.stream().map(name -> folder + "/" + name).toList();
        }

        @Override
        public Optional<String> read(String key) {
            try {
                return Optional.of(Files.readString(project.path("lake/" + key)));
            } catch (NoSuchFileException removed) {
                return Optional.empty();
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
        }

        @Override
        public void delete(String key) {
            project.path("lake/" + key).toFile().delete();
        }

        @Override
        public List<?> unfinished() {
            return project.files("lake/_tranche/.staging");
        }
    }
}
