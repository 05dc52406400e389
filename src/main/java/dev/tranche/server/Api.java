package dev.tranche.server;

import dev.tranche.cluster.Coordinator;
import dev.tranche.cluster.Roster;
import dev.tranche.config.Resources;
import dev.tranche.run.Workspace;
import io.vertx.ext.web.Router;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;

/** The HTTP API, which {@code openapi.json} describes. A request's headers never become a Camel message's. */
final class Api {
    /** The parts of the server that the API tells of and drives. */
    record Parts(Workspace workspace, JobBoard jobs, Runs runs, Dependents dependents, Deadlines deadlines, Log log) {}

    private final Parts parts;
    private final Supplier<Metrics> metrics;
    private final Optional<Coordinator> coordinator;
    private final Health health;

    Api(Parts parts, Optional<Coordinator> coordinator, Supplier<Metrics> metrics, Health health) {
        this.parts = parts;
        this.coordinator = coordinator;
        this.metrics = metrics;
        this.health = health;
    }

    Endpoints endpointsOn(Router router) {
        return new Endpoints(router, parts.jobs(), parts.workspace().project().secrets());
    }

    void addTo(Endpoints api) {
        // On the event loop, so that it answers even when every worker waits for a database.
        api.forReaders("/health").handler(request -> {
            String status =
                    parts.runs().isStopping() ? "stopping" : health.problem().orElse("ok");
            Reply.json(status.equals("ok") ? 200 : 503, Map.of("status", status))
                    .send(request);
        });
        api.serve(api.forReaders("/api/sign-in"), call -> Map.of("status", "ok", "readOnly", call.isReadOnly()));
        api.handle(
                api.forReaders("/metrics"),
                call -> new Reply(
                                200, "text/plain; version=0.0.4", metrics.get().scrape())
                        .send(call.http()));
        api.handle(
                api.forReaders("/api/openapi.json"),
                call -> new Reply(200, "application/json", Resources.text("openapi.json")).send(call.http()));
        api.inquire(
                api.forReaders("/api/parameters"),
                call -> new ParameterViews(parts.workspace(), call.isReadOnly())
                        .of(parts.jobs().jobs()));
        api.serve(
                api.forReaders("/api/workers"),
                call -> coordinator.map(Coordinator::roster).orElse(Roster.NO_CLUSTER));

        var transfers = new Transfers(parts.workspace().project());
        var attention = new Attention(parts);
        var views = new Views(parts, attention);
        var runs = new RunApi(parts, views);
        new JobApi(parts.workspace(), views, attention).addTo(api);
        runs.addTo(api);
        new RejectApi(parts.workspace(), runs, attention, transfers).addTo(api);
        new DeliveryApi(parts.workspace(), runs, attention, transfers).addTo(api);
    }
}
