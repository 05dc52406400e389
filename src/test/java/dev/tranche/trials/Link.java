package dev.tranche.trials;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CountDownLatch;
import java.util.function.Function;

/** A loopback proxy between Tranche and a test's server, which asks the test what to do with each request. */
final class Link implements AutoCloseable {
    enum Action {
        PASS,
        RESET,
        /** The server carries the request out, and the connection is reset in place of its reply. */
        LOSE_REPLY,
        CUT_REPLY,
        /** The connection stays open, and nothing passes any more. */
        STALL,
        /** As a stall, but nothing is read either, so that the sender's buffers fill. */
        CLOG,
        HTTP_403,
        HTTP_500,
        HTTP_503
    }

    private final ServerSocket listener;
    private final Set<Socket> sockets = ConcurrentHashMap.newKeySet();
    private final CountDownLatch closed = new CountDownLatch(1);
    private final int serverPort;
    private final Function<String, Action> decide;

    /** @param decide is given the start of each request */
    Link(int serverPort, Function<String, Action> decide) {
        this.serverPort = serverPort;
        this.decide = decide;
        try {
            listener = new ServerSocket(0, 50, InetAddress.getLoopbackAddress());
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        inBackground(
                () -> {
                    while (!listener.isClosed()) {
                        new Connection(listener.accept()).start();
                    }
                },
                () -> {});
    }

    int port() {
        return listener.getLocalPort();
    }

    @Override
    public void close() {
        closed.countDown();
        sockets.forEach(this::reset);
        try {
            listener.close();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private interface Work {
        void run() throws IOException, InterruptedException;
    }

    private static void inBackground(Work work, Runnable afterwards) {
        var thread = new Thread(() -> {
            try {
                work.run();
            } catch (IOException | InterruptedException ended) {
                // One side has gone, which is what the other is about to learn.
            } finally {
                afterwards.run();
            }
        });
        thread.setDaemon(true);
        thread.start();
    }

    private void reset(Socket socket) {
        try (socket) {
            socket.setSoLinger(true, 0);
        } catch (IOException alreadyClosed) {
            // Both directions end a connection.
        }
        sockets.remove(socket);
    }

    private final class Connection {
        private final Socket client;
        private final Socket server = new Socket();
        private volatile boolean answered = true;
        private volatile Action action = Action.PASS;

        Connection(Socket client) {
            this.client = client;
            sockets.add(client);
            sockets.add(server);
        }

        void start() {
            inBackground(this::forwardRequests, this::end);
        }

        private void end() {
            reset(client);
            reset(server);
        }

        private void forwardRequests() throws IOException, InterruptedException {
            server.connect(new InetSocketAddress(listener.getInetAddress(), serverPort));
            client.setTcpNoDelay(true);
            server.setTcpNoDelay(true);
            inBackground(this::forwardReplies, this::end);
            byte[] buffer = new byte[65_536];
            for (int length; (length = client.getInputStream().read(buffer)) > 0; ) {
                boolean begins = answered && action == Action.PASS;
                if (begins) {
                    answered = false;
                    action = decide.apply(new String(buffer, 0, Math.min(length, 300), ISO_8859_1));
                }
                switch (action) {
                    case PASS, LOSE_REPLY, CUT_REPLY -> server.getOutputStream().write(buffer, 0, length);
                    case RESET -> end();
                    case CLOG -> closed.await();
                    case STALL -> {}
                    case HTTP_403, HTTP_500, HTTP_503 -> {
                        if (begins) {
                            refuse();
                        }
                    }
                }
            }
        }

        private void refuse() throws IOException {
            String code = switch (action) {
                case HTTP_403 -> "AccessDenied";
                case HTTP_500 -> "InternalError";
                default -> "SlowDown";
            };
            String body = "<Error><Code>" + code + "</Code><Message>Injected</Message></Error>";
            client.getOutputStream()
                    .write(("HTTP/1.1 " + action.name().substring("HTTP_".length()) + " " + code
                                    + "\r\nConnection: close\r\nContent-Length: " + body.length() + "\r\n\r\n" + body)
                            .getBytes(ISO_8859_1));
        }

        private void forwardReplies() throws IOException, InterruptedException {
            byte[] buffer = new byte[65_536];
            for (int length; (length = server.getInputStream().read(buffer)) > 0; ) {
                boolean interim = new String(buffer, 0, Math.min(length, 12), ISO_8859_1).equals("HTTP/1.1 100");
                if (!interim && (action == Action.LOSE_REPLY || action == Action.CUT_REPLY)) {
                    client.getOutputStream().write(buffer, 0, action == Action.CUT_REPLY ? length / 2 : 0);
                    return;
                }
                answered |= !interim;
                client.getOutputStream().write(buffer, 0, length);
            }
            if (action == Action.STALL || action == Action.CLOG) {
                closed.await();
            }
        }
    }
}
