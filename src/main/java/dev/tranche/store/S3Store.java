package dev.tranche.store;

import static java.util.Objects.requireNonNull;

import dev.tranche.config.StoreConfig;
import dev.tranche.problem.OperationFailedException;
import java.io.FilterInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.function.Supplier;
import org.apache.camel.CamelContext;
import software.amazon.awssdk.core.ResponseInputStream;
import software.amazon.awssdk.core.exception.SdkException;
import software.amazon.awssdk.core.sync.RequestBody;
import software.amazon.awssdk.services.s3.S3Client;
import software.amazon.awssdk.services.s3.model.ListObjectsV2Response;
import software.amazon.awssdk.services.s3.model.NoSuchKeyException;
import software.amazon.awssdk.services.s3.model.PutObjectRequest;
import software.amazon.awssdk.services.s3.model.S3Exception;
import software.amazon.awssdk.services.s3.model.S3Object;
import software.amazon.awssdk.utils.Md5Utils;

/** Objects in a bucket on AWS or a compatible store. */
final class S3Store implements Store {
    private static final Duration LEASE = Duration.ofSeconds(30);
    private static final Set<Integer> NAME_TAKEN = Set.of(409, 412);

    private final String name;
    private final String bucket;
    private final String rootPrefix;
    private final S3Limits limits;
    private final S3Client client;
    private final S3Errors errors;
    private final S3Multipart multipart;

    /** MinIO takes the prefix of a listing of uploads for a whole key, so other stores are asked for all of them. */
    private final boolean isAws;

    private final S3Upload single;

    S3Store(StoreConfig.S3 config, CamelContext camel, S3Limits limits) {
        this.limits = limits;
        name = config.name();
        bucket = config.bucket();
        rootPrefix = StoreKeys.prefixOf(config.prefix());
        client = S3Clients.create(config, limits);
        errors = new S3Errors(config);
        isAws = config.endpoint() == null;
        multipart = new S3Multipart(client, bucket, limits);
        single = new S3Upload(camel, client, bucket);
    }

    @Override
    public List<StoredObject> list(String folder) {
        return list(folder, object -> true);
    }

    @Override
    public List<StoredObject> listWrittenBefore(String folder, Instant time) {
        return list(folder, object -> object.lastModified().isBefore(time));
    }

    private List<StoredObject> list(String folder, Predicate<S3Object> wanted) {
        String prefix = folder.isEmpty() ? rootPrefix : inBucket(StoreKeys.prefixOf(folder));
        String action = "list " + folder;
        return call(action, () -> {
            List<StoredObject> objects = new ArrayList<>();
            for (ListObjectsV2Response page :
                    client.listObjectsV2Paginator(list -> list.bucket(bucket).prefix(prefix))) {
                // The SDK reads any web page as an empty listing.
                if (page.name() == null && page.isTruncated() == null) {
                    throw errors.notAnS3Service(action);
                }
                for (S3Object object : page.contents()) {
                    if (!isDirectoryMarker(object) && wanted.test(object)) {
                        objects.add(
                                describe(object.key().substring(rootPrefix.length()), object.size(), object.eTag()));
                    }
                }
            }
            objects.sort(Comparator.comparing(StoredObject::key));
            return objects;
        });
    }

    @Override
    public Optional<InputStream> open(String key) {
        return call("read " + key, () -> {
            try {
                return Optional.of(abortingOnClose(
                        client.getObject(get -> get.bucket(bucket).key(inBucket(key)))));
            } catch (NoSuchKeyException e) {
                return Optional.empty();
            }
        });
    }

    @Override
    public StoredObject moveIn(Path file, String key) {
        String target = inBucket(key);
        return call("write " + key, () -> {
            long bytes = Files.size(file);
            String etag = limits.needsParts(bytes) ? multipart.upload(file, target) : single.upload(file, target);
            Files.delete(file);
            return describe(key, bytes, etag);
        });
    }

    @Override
    public void put(String key, byte[] content) {
        run("write " + key, () -> client.putObject(putRequest(key, content).build(), RequestBody.fromBytes(content)));
    }

    private PutObjectRequest.Builder putRequest(String key, byte[] content) {
        return PutObjectRequest.builder()
                .bucket(bucket)
                .key(inBucket(key))
                .contentLength((long) content.length)
                .contentMD5(Md5Utils.md5AsBase64(content));
    }

    /** Some stores refuse the condition and some pass over it, so it looks first. */
    @Override
    public boolean putIfAbsent(String key, byte[] content) {
        return call("write " + key, () -> {
            try (InputStream existing = open(key).orElse(null)) {
                if (existing == null) {
                    client.putObject(putRequest(key, content).ifNoneMatch("*").build(), RequestBody.fromBytes(content));
                }
                return existing == null;
            } catch (S3Exception refusal) {
                if (refusal.statusCode() == S3Lease.NOT_IMPLEMENTED) {
                    put(key, content);
                    return true;
                }
                if (NAME_TAKEN.contains(refusal.statusCode())) {
                    return false;
                }
                throw refusal;
            }
        });
    }

    @Override
    public byte[] tail(StoredObject object, int bytes) {
        String range = "bytes=" + (object.bytes() - bytes) + "-" + (object.bytes() - 1);
        return call(
                "read " + object.key(),
                () -> client.getObjectAsBytes(get ->
                                get.bucket(bucket).key(inBucket(object.key())).range(range))
                        .asByteArrayUnsafe());
    }

    @Override
    public StoredObject copy(StoredObject original, String key) {
        return promote(original, key);
    }

    /** S3 cannot rename. The store makes the copy, so no byte passes through this process. */
    @Override
    public StoredObject promote(StoredObject original, String key) {
        String source = inBucket(original.key());
        String target = inBucket(key);
        String etag = call(
                "copy " + original.key() + " to " + key,
                () -> limits.needsParts(original.bytes())
                        ? multipart.copy(source, original, target)
                        : client.copyObject(copy -> copy.sourceBucket(bucket)
                                        .sourceKey(source)
                                        .destinationBucket(bucket)
                                        .destinationKey(target))
                                .copyObjectResult()
                                .eTag());
        return describe(key, original.bytes(), etag);
    }

    /** One request an object: stores disagree on the checksum that a bulk delete must carry. */
    @Override
    public void delete(String key) {
        run("delete " + key, () -> {
            try {
                client.deleteObject(delete -> delete.bucket(bucket).key(inBucket(key)));
            } catch (NoSuchKeyException ignored) {
                // AWS reports success for a missing object; not every store does.
            }
        });
    }

    @Override
    public void clearUnfinished(String folder) {
        for (String written : StoreKeys.foldersOfJob(name, folder)) {
            run(
                    "clear the unfinished uploads of " + folder,
                    () -> multipart.abortAllBelow(inBucket(StoreKeys.prefixOf(written)), isAws));
        }
    }

    @Override
    public Optional<Lock> tryLock(String folder, Supplier<String> owner) {
        String key = StoreKeys.lockOf(folder);
        return call(
                "write " + key,
                new S3Lease(client, bucket, inBucket(key), LEASE, owner.get(), e -> errors.explain("write " + key, e))
                        ::take);
    }

    @Override
    public void close() {
        single.close();
        client.close();
    }

    private String inBucket(String key) {
        return rootPrefix + StoreKeys.checked(name, key);
    }

    /** Markers are empty on AWS, but a store on top of a file system gives them the size of the directory. */
    private static boolean isDirectoryMarker(S3Object object) {
        return object.key().endsWith("/");
    }

    private static StoredObject describe(String key, long bytes, String etag) {
        return new StoredObject(key, bytes, unquoted(etag));
    }

    /** Stores differ in where they put quotes round an ETag. */
    static String unquoted(String etag) {
        return etag.replace("\"", "");
    }

    /** A plain close downloads the rest of the object, although the caller may have wanted only its header. */
    private static InputStream abortingOnClose(ResponseInputStream<?> content) {
        return new FilterInputStream(content) {
            @Override
            public void close() {
                content.abort();
            }
        };
    }

    private interface Call<T> {
        T get() throws IOException;
    }

    private interface Step {
        void run() throws IOException;
    }

    private void run(String action, Step step) {
        call(action, () -> {
            step.run();
            return true;
        });
    }

    private <T> T call(String action, Call<T> call) {
        try {
            return call.get();
        } catch (SdkException e) {
            throw errors.explain(action, e);
        } catch (IOException e) {
            throw OperationFailedException.cannot(action + " in store " + name, e);
        } catch (UncheckedIOException e) {
            throw OperationFailedException.cannot(action + " in store " + name, requireNonNull(e.getCause()));
        }
    }
}
