package dev.tranche.trials;

import static java.util.stream.Collectors.groupingBy;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tranche.testing.Await;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;

/** A server that is given a file each time it has started, and appends them all. */
final class Dropping extends Loading {
    private final List<List<String>> files = new CopyOnWriteArrayList<>();
    private final List<Row> dropped = new ArrayList<>();
    private final List<String> names = new ArrayList<>();

    Dropping(Site site) {
        super(site, "source: {files: \"*.csv\"}", "append");
    }

    @Override
    void change() {
        startAfresh();
        files.clear();
        dropped.clear();
    }

    @Override
    String[] command() {
        return new String[] {"serve", "--port", "0"};
    }

    @Override
    void started(Process server) {
        awaitServing(server);
        names.add("done/" + drop("inbox/job/"));
    }

    private void awaitServing(Process server) {
        Await.until(() -> site.project.read("out.log").contains("is serving") || !server.isAlive());
        assertThat(server.isAlive()).as(site.project.read("err.log")).isTrue();
    }

    private String drop(String folder) {
        dropped.addAll(nextVersion());
        files.add(Row.lines(rows, true));
        expect(dropped);
        String name = rows.get(0).v() + ".csv";
        site.project.write(folder + name, Row.csv(rows));
        return name;
    }

    /** A run from the command line makes the same requests as one from the inbox. */
    @Override
    List<Tripwire.Request> rehearse() {
        for (int time = 0; time < 2; time++) {
            site.arm(Tripwire.none());
            site.project.run("--file", site.project.path(drop("")).toString()).succeeded();
        }
        return site.requests();
    }

    @Override
    void runCleanly() {
        Process server = Processes.start(site.project, List.of(), command());
        try {
            awaitServing(server);
            Await.until(() -> names.stream()
                            .allMatch(name -> site.project
                                    .path("inbox/job/" + name)
                                    .toFile()
                                    .exists())
                    || site.project.path("inbox/job/failed").toFile().exists());
        } finally {
            Processes.kill(server);
        }
        assertThat(site.project.files("inbox/job"))
                .as(site.project.read("err.log"))
                .containsExactlyInAnyOrderElementsOf(names);
    }

    @Override
    void assertWhole() {
        site.lines("g").stream()
                .collect(groupingBy(line -> line.split(",", -1)[2]))
                .values()
                .forEach(ofOneFile -> assertThat(ofOneFile).isIn(files));
    }
}
