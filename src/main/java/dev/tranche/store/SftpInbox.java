package dev.tranche.store;

import com.jcraft.jsch.ChannelSftp;
import com.jcraft.jsch.JSchException;
import com.jcraft.jsch.JSchHostKeyException;
import com.jcraft.jsch.Session;
import com.jcraft.jsch.SftpATTRS;
import com.jcraft.jsch.SftpException;
import dev.tranche.config.StoreConfig;
import dev.tranche.problem.ConfigException;
import dev.tranche.problem.OperationFailedException;
import dev.tranche.problem.TrancheException;
import java.io.InputStream;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Objects;
import java.util.Optional;
import org.apache.camel.CamelContext;
import org.apache.camel.component.file.remote.RemoteFileConfiguration;
import org.apache.camel.component.file.remote.SftpComponent;
import org.apache.camel.component.file.remote.SftpConfiguration;
import org.apache.camel.component.file.remote.SftpEndpoint;
import org.apache.camel.component.file.remote.SftpOperations;
import org.jspecify.annotations.Nullable;

/**
 * A folder on an SFTP server. camel-ftp sets up the session, with its keys and its check of the host. The files go over
 * a channel of that session, because Camel's own operations cannot ask for one file's size and time, and take {@code *}
 * in a name for a wildcard.
 */
final class SftpInbox extends TreeInbox {
    private static final Duration CONNECT_TIMEOUT = Duration.ofSeconds(15);

    private static final Duration LONGEST_SILENCE = Duration.ofMinutes(2);

    private final StoreConfig.Sftp config;
    private final CamelContext camel;
    private final Watchdog watchdog;
    private volatile @Nullable Session session;
    private @Nullable ChannelSftp channel;

    SftpInbox(StoreConfig.Sftp config, CamelContext camel, Duration silence) {
        watchdog = new Watchdog(silence, this::close);
        this.config = config;
        this.camel = camel;
    }

    /** Typed as the interface, so that a job with no such store loads none of the SSH library. */
    static Inbox open(StoreConfig.Sftp config, CamelContext camel) {
        return new SftpInbox(config, camel, LONGEST_SILENCE);
    }

    private static final class Sessions extends SftpOperations {
        Session create(RemoteFileConfiguration settings) throws JSchException {
            return createSession(settings);
        }
    }

    /** Set as properties and never as a URI, so that no secret is parsed, expanded or logged. */
    private SftpConfiguration settings() {
        var settings = new SftpConfiguration();
        settings.setHost(config.host());
        settings.setPort(config.port());
        settings.setUsername(config.user());

        settings.setPrivateKeyFile(Objects.toString(config.key(), null));
        settings.setPrivateKeyPassphrase(config.passphrase());
        settings.setPreferredAuthentications(
                config.key() == null
                        ? "password,keyboard-interactive"
                        : config.password() == null ? "publickey" : "publickey,password,keyboard-interactive");
        settings.setKnownHostsFile(config.knownHosts().toString());
        settings.setUseUserKnownHostsFile(false);
        settings.setStrictHostKeyChecking("yes");

        settings.setSoTimeout(0);
        return settings;
    }

    private ChannelSftp channel() throws JSchException {
        if (channel == null || !channel.isConnected()) {
            close();
            SftpConfiguration settings = settings();
            var sessions = new Sessions();
            sessions.setEndpoint(new SftpEndpoint("sftp://inbox", new SftpComponent(camel), settings));
            Session opened = sessions.create(settings);
            // Camel would answer each refusal with the same password again, and so get the account locked.
            opened.setUserInfo(null);
            if (config.key() == null) {
                opened.setConfig("MaxAuthTries", "1");
            }
            Optional.ofNullable(config.password())
                    .ifPresent(password -> opened.setPassword(password.getBytes(StandardCharsets.UTF_8)));
            opened.setDaemonThread(true);
            session = opened;
            opened.connect((int) CONNECT_TIMEOUT.toMillis());
            watchdog.watchWhile(opened::isConnected);
            channel = (ChannelSftp) opened.openChannel("sftp");
            channel.connect((int) CONNECT_TIMEOUT.toMillis());
        }
        return channel;
    }

    /** JSch takes {@code *} and {@code ?} for wildcards, unless a backslash comes first. */
    private String path(String key) {
        String path = config.folder() + key;
        return path.isEmpty() ? "." : path.replaceAll("[\\\\*?]", "\\\\$0");
    }

    @Override
    Content contentOf(String folder) {
        var content = new Content(new ArrayList<>(), new ArrayList<>());
        var links = new ArrayList<String>();
        boolean exists = unlessMissing("list " + folder, sftp -> {
                    sftp.ls(path(folder + "."), entry -> {
                        watchdog.startWaiting();
                        String name = entry.getFilename();
                        if (name.matches("\\.{0,2}") || name.contains("/")) {
                            return ChannelSftp.LsEntrySelector.CONTINUE;
                        }
                        if (entry.getAttrs().isDir()) {
                            content.folders().add(folder + name);
                        } else if (entry.getAttrs().isLink()) {
                            links.add(folder + name);
                        } else {
                            content.files().add(describe(folder + name, entry.getAttrs()));
                        }
                        return ChannelSftp.LsEntrySelector.CONTINUE;
                    });
                    return true;
                })
                .isPresent();
        if (!exists
                && unlessMissing("find its folder", sftp -> sftp.stat(path(".")))
                        .isEmpty()) {
            throw new ConfigException(message(
                    "list " + folder,
                    "there is no folder " + config.folder()
                            + ". The path in `url` starts at the server's root, or after /~/ at the account's home."));
        }
        links.forEach(link -> find(link).ifPresent(content.files()::add));
        return content;
    }

    private static StoredFile describe(String key, SftpATTRS found) {
        return new StoredFile(
                key, found.getSize(), Instant.ofEpochSecond(Integer.toUnsignedLong(found.getMTime())), "");
    }

    @Override
    public Optional<StoredFile> find(String key) {
        return unlessMissing("find " + key, sftp -> sftp.stat(path(key)))
                .filter(found -> !found.isDir())
                .map(found -> describe(key, found));
    }

    @Override
    public InputStream read(StoredFile file) {
        return unlessMissing("read " + file.key(), sftp -> watchdog.watching(sftp.get(path(file.key()))))
                .orElseThrow(() -> new OperationFailedException(message("read " + file.key(), "it is gone.")));
    }

    @Override
    void rename(String from, String to) {
        for (int end = to.indexOf('/'); end > 0; end = to.indexOf('/', end + 1)) {
            String folder = to.substring(0, end);
            if (unlessMissing("find " + folder, sftp -> sftp.stat(path(folder))).isEmpty()) {
                unlessMissing("create " + folder, sftp -> {
                    sftp.mkdir(config.folder() + folder);
                    return true;
                });
            }
        }
        Optional<Boolean> moved = unlessMissing("move " + from, sftp -> {
            sftp.rename(path(from), path(to));
            return true;
        });
        if (moved.isEmpty()) {
            throw new OperationFailedException(message("move " + from, "it or the folder of " + to + " is gone."));
        }
    }

    private interface Request<T> {
        T on(ChannelSftp sftp) throws SftpException;
    }

    private <T> Optional<T> unlessMissing(String action, Request<T> request) {
        watchdog.startWaiting();
        try {
            return Optional.of(request.on(channel()));
        } catch (SftpException e) {
            if (e.id == ChannelSftp.SSH_FX_NO_SUCH_FILE) {
                return Optional.empty();
            }
            if (e.id == ChannelSftp.SSH_FX_PERMISSION_DENIED) {
                throw new ConfigException(message(action, "the server does not permit " + config.user() + " to."));
            }
            close();
            throw new OperationFailedException(message(action, reason(e)), e);
        } catch (JSchException e) {
            close();
            throw explain(action, e);
        } finally {
            watchdog.stopWaiting();
        }
    }

    private TrancheException explain(String action, JSchException failure) {
        String said = String.valueOf(failure.getMessage());
        if (failure instanceof JSchHostKeyException) {
            return new ConfigException(message(
                    action,
                    "its host key is not the one in " + config.knownHosts()
                            + ". If the server's owner confirms its present key, put that there: `ssh-keyscan -p "
                            + config.port() + " " + config.host() + "` prints it."));
        }
        if (said.matches("(?is).*(auth (fail|cancel)|userauth|too many auth|passphrase|privatekey).*")) {
            return new ConfigException(message(
                    action,
                    "it did not accept " + config.user()
                            + ". Check `user`, and `password`, or `key` and `passphrase`."));
        }
        return said.contains("Algorithm negotiation fail")
                ? new ConfigException(
                        message(action, "it offers only algorithms that are no longer safe (" + said + ")."))
                : new OperationFailedException(message(action, reason(failure)), failure);
    }

    private String reason(Exception failure) {
        Throwable root = Objects.requireNonNullElse(failure.getCause(), failure);
        return watchdog.explain(Objects.requireNonNullElse(root.getMessage(), "the connection was lost"))
                + ". Check `url` and the network.";
    }

    private String message(String action, String reason) {
        return "Cannot " + action.strip() + " in store " + config.name() + " (" + config.host() + ":" + config.port()
                + "): " + reason;
    }

    @Override
    public void close() {
        Optional.ofNullable(session).ifPresent(Session::disconnect);
    }
}
