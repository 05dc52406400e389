package dev.tranche.trials;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.tranche.testing.S3Server;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.net.URI;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import org.gaul.s3proxy.AuthenticationType;
import org.gaul.s3proxy.S3Proxy;
import org.jclouds.ContextBuilder;
import org.jclouds.blobstore.BlobStore;
import org.jclouds.blobstore.BlobStoreContext;
import org.jclouds.blobstore.domain.StorageMetadata;
import org.jclouds.blobstore.options.ListContainerOptions;
import software.amazon.awssdk.services.s3.S3Client;

/** A bucket of an S3 service that keeps its objects in memory. One on a file system would list half-written ones. */
final class Bucket implements Shelf {
    static final String KEY = "tranche-trials-key";
    private static final BlobStore OBJECTS =
            ContextBuilder.newBuilder("transient").build(BlobStoreContext.class).getBlobStore();
    static final int PORT = serve();
    private static final S3Client CLIENT = S3Server.clientFor(URI.create("http://127.0.0.1:" + PORT), KEY, KEY);

    final String name = "trial-" + UUID.randomUUID();

    Bucket() {
        OBJECTS.createContainerInLocation(null, name);
    }

    private static int serve() {
        S3Proxy service = S3Proxy.builder()
                .blobStore(OBJECTS)
                .endpoint(URI.create("http://127.0.0.1:0"))
                .awsAuthentication(AuthenticationType.AWS_V4, KEY, KEY)
                .build();
        try {
            service.start();
        } catch (Exception e) {
            throw new IllegalStateException("Cannot start S3Proxy", e);
        }
        return service.getPort();
    }

    @Override
    public List<String> keys(String folder) {
        return OBJECTS
                .list(name, ListContainerOptions.Builder.prefix(folder + "/").recursive())
                .stream()
                .map(StorageMetadata::getName)
                .toList();
    }

    @Override
    public Optional<String> read(String key) {
        return bytes(key).map(content -> new String(content, UTF_8));
    }

    Optional<byte[]> bytes(String key) {
        return Optional.ofNullable(OBJECTS.getBlob(name, key)).map(blob -> {
            try (InputStream content = blob.getPayload().openStream()) {
                return content.readAllBytes();
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
        });
    }

    @Override
    public void delete(String key) {
        OBJECTS.removeBlob(name, key);
    }

    /** Tranche uploads in parts only past 5 GB, so a trial leaves behind what such a crash would. */
    void abandonUpload(String key) {
        CLIENT.createMultipartUpload(create -> create.bucket(name).key(key));
    }

    @Override
    public List<?> unfinished() {
        return OBJECTS.listMultipartUploads(name);
    }
}
