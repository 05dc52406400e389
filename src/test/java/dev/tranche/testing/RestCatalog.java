package dev.tranche.testing;

import jakarta.servlet.ServletException;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import jakarta.servlet.http.HttpServletResponseWrapper;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.Writer;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Path;
import java.util.Map;
import org.apache.hadoop.conf.Configuration;
import org.apache.iceberg.catalog.Catalog;
import org.apache.iceberg.jdbc.JdbcCatalog;
import org.apache.iceberg.rest.RESTCatalogAdapter;
import org.apache.iceberg.rest.RESTCatalogServlet;
import org.eclipse.jetty.server.Request;
import org.eclipse.jetty.server.Server;
import org.eclipse.jetty.server.handler.AbstractHandler;

/** Iceberg's own REST server on loopback, which wants a token and can be made to fail. */
public final class RestCatalog implements AutoCloseable {
    public static final String TOKEN = "rest-catalog-token-0123";

    public enum Health {
        UP,
        DOWN,
        /** The next commit is carried out, and answered with an error. */
        LOSES_A_REPLY,
        LOSES_A_REPLY_AND_GOES_DOWN,
        GOES_DOWN_BEFORE_A_COMMIT
    }

    private final JdbcCatalog backend = new JdbcCatalog();
    private final Server server = new Server(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0));
    private volatile Health health = Health.UP;
    private volatile Runnable beforeCommit = () -> {};

    public RestCatalog(Path folder) throws Exception {
        backend.setConf(new Configuration());
        backend.initialize(
                "backend",
                Map.of(
                        "uri",
                        "jdbc:sqlite:" + folder.resolve("catalog.db"),
                        "warehouse",
                        folder.resolve("warehouse").toString(),
                        "jdbc.schema-version",
                        "V1"));
        var servlet = new RESTCatalogServlet(new RESTCatalogAdapter(backend));
        server.setHandler(new AbstractHandler() {
            @Override
            public void handle(String path, Request base, HttpServletRequest request, HttpServletResponse response)
                    throws IOException, ServletException {
                base.setHandled(true);
                boolean commits = request.getMethod().equals("POST") && path.contains("/tables/");
                if (commits) {
                    Runnable once = beforeCommit;
                    beforeCommit = () -> {};
                    once.run();
                }
                if (!("Bearer " + TOKEN).equals(request.getHeader("Authorization"))) {
                    response.setStatus(401);
                } else if (health == Health.DOWN || (commits && health == Health.GOES_DOWN_BEFORE_A_COMMIT)) {
                    health = Health.DOWN;
                    response.setStatus(501);
                } else if (commits && health != Health.UP) {
                    servlet.service(request, new HttpServletResponseWrapper(response) {
                        @Override
                        public PrintWriter getWriter() {
                            return new PrintWriter(Writer.nullWriter());
                        }
                    });
                    health = health == Health.LOSES_A_REPLY ? Health.UP : Health.DOWN;
                    response.setStatus(504);
                } else {
                    servlet.service(request, response);
                }
            }
        });
        server.start();
    }

    public String url() {
        return "http://127.0.0.1:" + server.getURI().getPort();
    }

    public Catalog backend() {
        return backend;
    }

    public void set(Health next) {
        health = next;
    }

    /** Once, while Tranche's commit is on its way. */
    public void beforeNextCommit(Runnable action) {
        beforeCommit = action;
    }

    @Override
    public void close() throws Exception {
        server.stop();
        backend.close();
    }
}
