package dev.tranche.testing;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import com.fasterxml.jackson.databind.JsonNode;
import dev.tranche.config.Json;
import java.io.File;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Headless Chromium, driven over the WebDriver protocol. Elements are named by CSS selectors, and waited for. */
public final class Browser implements AutoCloseable {
    public static final String ARROW_RIGHT = "\uE014";

    private static final HttpClient HTTP =
            HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();
    private static final Pattern PORT = Pattern.compile("successfully on port (\\d+)\\.");

    private final Process driver;
    private final String session;

    /** Skips the test where there is no browser. */
    public Browser(Path folder) throws IOException {
        Optional<Path> chromium = onPath("chromium");
        Optional<Path> chromedriver = onPath("chromedriver");
        if (chromium.isEmpty() || chromedriver.isEmpty()) {
            String message = "The console is not tested: it needs chromium and chromedriver on PATH.";
            System.err.println(message);
            assumeTrue(false, message);
        }
        var flags = new ArrayList<>(List.of(
                "--headless",
                "--disable-gpu",
                "--disable-quic",
                "--disable-dev-shm-usage",
                "--no-first-run",
                "--disable-background-networking",
                "--disable-component-update",
                "--disable-sync",
                "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
                "--window-size=1400,900",
                "--user-data-dir=" + folder.resolve("profile")));
        if (System.getProperty("user.name").equals("root")) {
            flags.add("--no-sandbox");
        }
        var files = new TestProject(folder);
        driver = new ProcessBuilder(chromedriver.orElseThrow().toString(), "--port=0")
                .redirectErrorStream(true)
                .redirectOutput(files.path("driver.log").toFile())
                .start();
        try {
            Await.until(() -> PORT.matcher(files.read("driver.log")).find());
            String sessions = "http://127.0.0.1:%s/session"
                    .formatted(PORT.matcher(files.read("driver.log"))
                            .results()
                            .findFirst()
                            .orElseThrow()
                            .group(1));
            Map<String, Object> wanted = Map.of(
                    "goog:chromeOptions",
                            Map.of("binary", chromium.orElseThrow().toString(), "args", flags),
                    "timeouts", Map.of("implicit", 60_000));
            session = sessions + "/"
                    + send("POST", sessions, Map.of("capabilities", Map.of("alwaysMatch", wanted)))
                            .get("sessionId")
                            .asText();
        } catch (RuntimeException | AssertionError e) {
            driver.destroy();
            throw e;
        }
    }

    private static Optional<Path> onPath(String program) {
        return Stream.of(System.getenv("PATH").split(File.pathSeparator))
                .map(folder -> Path.of(folder, program))
                .filter(Files::isExecutable)
                .findFirst();
    }

    public void open(String url) {
        post("/url", Map.of("url", url));
    }

    public void reload() {
        post("/refresh", Map.of());
    }

    public void click(String selector) {
        click("css selector", selector);
    }

    /** Clicks the link or enabled button whose text starts so; in the open dialog, if there is one. */
    public void press(String label) {
        String path =
                "(//dialog | /html[not(//dialog)])//*[self::a or self::button[not(@disabled)]][starts-with(., '%s')]";
        click("xpath", path.formatted(label));
    }

    /** The page may be drawn anew between finding an element and clicking it. */
    private void click(String using, String value) {
        Await.until(() -> {
            try {
                post(element(using, value) + "/click", Map.of());
                return true;
            } catch (AssertionError refused) {
                if (!refused.getMessage().contains("stale element reference")) {
                    throw refused;
                }
                return false;
            }
        });
    }

    public void type(String selector, String keys) {
        post(element("css selector", selector) + "/value", Map.of("text", keys));
    }

    public void clear(String selector) {
        post(element("css selector", selector) + "/clear", Map.of());
    }

    public JsonNode evaluate(String expression, Object... arguments) {
        return post("/execute/sync", Map.of("script", "return " + expression, "args", arguments));
    }

    /** Of every match, as it is now, with each stretch of white space as one blank. */
    public List<String> texts(String selector) {
        return evaluate("[...document.querySelectorAll(arguments[0])].map(e => e.innerText ?? e.textContent)", selector)
                .valueStream()
                .map(text -> text.asText().replaceAll("\\s+", " ").strip())
                .toList();
    }

    public void awaitText(String selector, String... parts) {
        try {
            Await.until(() ->
                    texts(selector).stream().anyMatch(text -> Stream.of(parts).allMatch(text::contains)));
        } catch (AssertionError e) {
            throw new AssertionError(selector + " never had " + List.of(parts) + ". The page: " + texts("body"), e);
        }
    }

    private String element(String using, String value) {
        return "/element/"
                + post("/element", Map.of("using", using, "value", value))
                        .elements()
                        .next()
                        .asText();
    }

    private JsonNode post(String command, Map<String, ?> body) {
        return send("POST", session + command, body);
    }

    private static JsonNode send(String method, String url, Map<String, ?> body) {
        var request = HttpRequest.newBuilder(URI.create(url))
                .timeout(Duration.ofMinutes(2))
                .method(method, HttpRequest.BodyPublishers.ofString(Json.write(body)));
        try {
            HttpResponse<String> response = HTTP.send(request.build(), HttpResponse.BodyHandlers.ofString());
            assertThat(response.statusCode())
                    .as("%s: %s", body, response.body())
                    .isEqualTo(200);
            return Json.MAPPER.readTree(response.body()).get("value");
        } catch (IOException | InterruptedException e) {
            throw new IllegalStateException(e);
        }
    }

    @Override
    public void close() {
        try {
            send("DELETE", session, Map.of());
        } finally {
            driver.destroy();
            driver.onExit().join();
        }
    }

    /** What the page saves from now on goes into this folder. */
    public void saveTo(Path folder) {
        devTools("Browser.setDownloadBehavior", Map.of("behavior", "allow", "downloadPath", folder.toString()));
    }

    public void setWidth(int pixels) {
        devTools(
                "Emulation.setDeviceMetricsOverride",
                Map.of("width", pixels, "height", 900, "deviceScaleFactor", 1, "mobile", false));
    }

    private void devTools(String command, Map<String, ?> parameters) {
        post("/goog/cdp/execute", Map.of("cmd", command, "params", parameters));
    }
}
