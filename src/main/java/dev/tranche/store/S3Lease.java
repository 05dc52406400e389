package dev.tranche.store;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.tranche.problem.RunStoppedException;
import dev.tranche.problem.TrancheException;
import java.time.Duration;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import software.amazon.awssdk.core.ResponseBytes;
import software.amazon.awssdk.core.exception.SdkException;
import software.amazon.awssdk.core.sync.RequestBody;
import software.amazon.awssdk.services.s3.S3Client;
import software.amazon.awssdk.services.s3.model.GetObjectResponse;
import software.amazon.awssdk.services.s3.model.NoSuchKeyException;
import software.amazon.awssdk.services.s3.model.S3Exception;
import software.amazon.awssdk.utils.Md5Utils;

/**
 * A lock in a bucket: an object that its holder rewrites every few seconds, on condition that it is still its own.
 * Others tell a live holder from a dead one by whether it changes, so no two clocks need agree.
 */
final class S3Lease implements Store.Lock {
    static final int NOT_IMPLEMENTED = 501;

    /** Another's object is there, or is being written, or the one expected is gone. */
    private static final Set<Integer> CONDITION_FAILED = Set.of(404, 409, 412);

    private record Found(String content, String etag) {}

    private final S3Client client;
    private final String bucket;
    private final String key;
    private final Duration lifetime;
    private final Function<SdkException, TrancheException> explain;
    private final String owner;
    private final String holder;
    private final ScheduledExecutorService heart = Executors.newSingleThreadScheduledExecutor(work -> {
        var thread = new Thread(work, "tranche-lease");
        thread.setDaemon(true);
        return thread;
    });
    private @Nullable String etag;
    private boolean storeHasConditions = true;
    private boolean isHeld;
    private long beats;
    private volatile long renewed = System.nanoTime();
    private volatile boolean lost;

    /** Others take a lease over once it has not changed for {@code lifetime}. */
    S3Lease(
            S3Client client,
            String bucket,
            String key,
            Duration lifetime,
            String owner,
            Function<SdkException, TrancheException> explain) {
        this.client = client;
        this.bucket = bucket;
        this.key = key;
        this.lifetime = lifetime;
        this.explain = explain;
        this.owner = "version 1 owner " + owner + " ";
        holder = this.owner + "run " + UUID.randomUUID() + " ";
    }

    Optional<Store.Lock> take() {
        Optional<Found> found = read();
        if (found.isPresent() && !found.get().content().startsWith(owner) && !staysUnchanged(found)) {
            return Optional.empty();
        }
        etag = found.map(Found::etag).orElse(null);
        renew();
        if (lost) {
            return Optional.empty();
        }
        isHeld = true;
        long pulse = lifetime.toMillis() / 6;
        var unused = heart.scheduleWithFixedDelay(this::beat, pulse, pulse, TimeUnit.MILLISECONDS);
        return Optional.of(this);
    }

    private boolean staysUnchanged(Optional<Found> found) {
        for (long end = System.nanoTime() + lifetime.toNanos(); System.nanoTime() - end < 0; ) {
            LockSupport.parkNanos(lifetime.toNanos() / 30);
            if (!read().equals(found)) {
                return false;
            }
        }
        return true;
    }

    private Optional<Found> read() {
        try {
            ResponseBytes<GetObjectResponse> object =
                    client.getObjectAsBytes(get -> get.bucket(bucket).key(key));
            return Optional.of(
                    new Found(object.asString(ISO_8859_1), object.response().eTag()));
        } catch (NoSuchKeyException free) {
            return Optional.empty();
        }
    }

    private @Nullable String ownEtag() {
        return read().filter(found -> found.content().startsWith(holder))
                .map(Found::etag)
                .orElse(null);
    }

    private void beat() {
        try {
            renew();
        } catch (SdkException outage) {
            // The next beat tries again, and `confirm` does if it comes to matter.
        }
    }

    private synchronized void renew() {
        long sent = System.nanoTime();
        // Some stores pass over the condition without a word.
        lost = lost || (isHeld && ownEtag() == null);
        if (lost) {
            return;
        }
        try {
            byte[] content = (holder + ++beats).getBytes(ISO_8859_1);
            etag = client.putObject(
                            put -> put.bucket(bucket)
                                    .key(key)
                                    .contentMD5(Md5Utils.md5AsBase64(content))
                                    .ifMatch(storeHasConditions ? etag : null)
                                    .ifNoneMatch(storeHasConditions && etag == null ? "*" : null),
                            RequestBody.fromBytes(content))
                    .eTag();
        } catch (S3Exception refusal) {
            if (refusal.statusCode() == NOT_IMPLEMENTED && storeHasConditions) {
                storeHasConditions = false;
                renew();
            } else if (CONDITION_FAILED.contains(refusal.statusCode())) {
                // A write whose reply was lost fails the condition of the next.
                etag = ownEtag();
                lost = etag == null;
                return;
            } else {
                throw refusal;
            }
        }
        renewed = sent;
    }

    @Override
    public void confirm() {
        try {
            if (System.nanoTime() - renewed > lifetime.toNanos() / 2) {
                renew();
            }
        } catch (SdkException e) {
            throw explain.apply(e);
        }
        if (lost) {
            throw new RunStoppedException(
                    "This run lost its lock " + key + " to another, so it writes nothing more. Run the job again.");
        }
    }

    @Override
    public synchronized void close() {
        heart.shutdownNow();
        try {
            if (!lost && System.nanoTime() - renewed < lifetime.toNanos() / 2) {
                client.deleteObject(delete -> delete.bucket(bucket).key(key));
            }
        } catch (SdkException leftBehind) {
            // It lapses by itself.
        }
        lost = true;
    }
}
