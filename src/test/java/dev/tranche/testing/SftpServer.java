package dev.tranche.testing;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.PublicKey;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.sshd.common.config.keys.KeyUtils;
import org.apache.sshd.common.config.keys.PublicKeyEntry;
import org.apache.sshd.common.file.virtualfs.VirtualFileSystemFactory;
import org.apache.sshd.server.SshServer;
import org.apache.sshd.server.keyprovider.SimpleGeneratorHostKeyProvider;
import org.apache.sshd.server.session.ServerSession;
import org.apache.sshd.sftp.server.FileHandle;
import org.apache.sshd.sftp.server.SftpEventListener;
import org.apache.sshd.sftp.server.SftpSubsystemFactory;

/** An SFTP server on loopback, whose root is a folder. */
public final class SftpServer implements AutoCloseable {
    public static final String USER = "feeds";

    /** With what a URI or a placeholder would take for its own. */
    public static final String PASSWORD = "p&ss+w%20rd {{x}} RAW(";

    /** Told of each read before it is answered. */
    public interface Reading {
        void before(ServerSession session, Path file, long offset) throws IOException;
    }

    private final Path root;
    private final SimpleGeneratorHostKeyProvider hostKeys = new SimpleGeneratorHostKeyProvider();
    private final List<PublicKey> authorized = new CopyOnWriteArrayList<>();
    private final AtomicInteger downloads = new AtomicInteger();
    private final AtomicInteger passwordsTried = new AtomicInteger();
    private volatile Reading reading = (session, file, offset) -> {};
    private SshServer server;
    private int port;

    public SftpServer(Path root) throws IOException {
        this.root = Files.createDirectories(root);
        start();
    }

    /** After {@link #close}, on the same port and with the same key. */
    public void start() throws IOException {
        var sftp = new SftpSubsystemFactory();
        sftp.addSftpEventListener(new SftpEventListener() {
            @Override
            public void reading(
                    ServerSession session, String id, FileHandle file, long offset, byte[] data, int start, int length)
                    throws IOException {
                downloads.addAndGet(offset == 0 ? 1 : 0);
                reading.before(session, root.resolve(file.getFile().toString().substring(1)), offset);
            }
        });
        server = SshServer.setUpDefaultServer();
        server.setHost("127.0.0.1");
        server.setPort(port);
        server.setKeyPairProvider(hostKeys);
        server.setPasswordAuthenticator((user, password, session) ->
                passwordsTried.incrementAndGet() > 0 && user.equals(USER) && password.equals(PASSWORD));
        server.setPublickeyAuthenticator(
                (user, key, session) -> authorized.stream().anyMatch(known -> KeyUtils.compareKeys(known, key)));
        server.setSubsystemFactories(List.of(sftp));
        server.setFileSystemFactory(new VirtualFileSystemFactory(root));
        server.start();
        port = server.getPort();
    }

    public int port() {
        return port;
    }

    public String knownHosts() {
        return "[127.0.0.1]:" + port + " "
                + PublicKeyEntry.toString(hostKeys.loadKeys(null).get(0).getPublic()) + "\n";
    }

    /** The keys of an entry under {@code stores}, for which it writes the project's known hosts. */
    public String settings(TestProject project) {
        project.write("config/known_hosts", knownHosts());
        return "url: \"sftp://" + USER + "@127.0.0.1:" + port + "/\", password: '" + PASSWORD
                + "', known-hosts: config/known_hosts";
    }

    public void authorize(PublicKey key) {
        authorized.add(key);
    }

    public void onRead(Reading action) {
        reading = action;
    }

    public int downloads() {
        return downloads.get();
    }

    public int passwordsTried() {
        return passwordsTried.get();
    }

    @Override
    public void close() {
        try {
            server.stop(true);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
