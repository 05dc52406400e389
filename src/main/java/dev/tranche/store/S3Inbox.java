package dev.tranche.store;

import static java.net.HttpURLConnection.HTTP_CONFLICT;
import static java.net.HttpURLConnection.HTTP_NOT_FOUND;
import static java.net.HttpURLConnection.HTTP_NOT_IMPLEMENTED;
import static java.net.HttpURLConnection.HTTP_PRECON_FAILED;
import static java.util.Objects.requireNonNull;

import dev.tranche.config.StoreConfig;
import dev.tranche.problem.TrancheException;
import java.io.FilterInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.function.Supplier;
import org.apache.camel.CamelContext;
import org.apache.camel.Exchange;
import org.apache.camel.Producer;
import org.apache.camel.component.aws2.s3.AWS2S3Component;
import org.apache.camel.component.aws2.s3.AWS2S3Configuration;
import org.apache.camel.component.aws2.s3.AWS2S3Endpoint;
import org.apache.camel.component.aws2.s3.AWS2S3Operations;
import org.apache.camel.component.aws2.s3.AWS2S3Producer;
import org.jspecify.annotations.Nullable;
import software.amazon.awssdk.core.ResponseInputStream;
import software.amazon.awssdk.core.exception.SdkException;
import software.amazon.awssdk.services.s3.S3Client;
import software.amazon.awssdk.services.s3.model.GetObjectRequest;
import software.amazon.awssdk.services.s3.model.HeadObjectResponse;
import software.amazon.awssdk.services.s3.model.ListObjectsV2Response;
import software.amazon.awssdk.services.s3.model.NoSuchKeyException;
import software.amazon.awssdk.services.s3.model.S3Exception;
import software.amazon.awssdk.services.s3.model.S3Object;

/** A bucket. camel-aws2-s3 fetches the objects; the listing is the SDK's, since Camel's ends after one page. */
final class S3Inbox implements Inbox {
    private final StoreConfig.S3 config;
    private final CamelContext camel;
    private final String rootPrefix;
    private final S3Client client;
    private final S3Errors errors;
    private final AWS2S3Endpoint downloads;
    private @Nullable Store mover;

    private S3Inbox(StoreConfig.S3 config, CamelContext camel) {
        this.config = config;
        this.camel = camel;
        rootPrefix = StoreKeys.prefixOf(config.prefix());
        client = S3Clients.create(config, S3Limits.DEFAULT);
        errors = new S3Errors(config);
        var settings = new AWS2S3Configuration();
        settings.setBucketName(config.bucket());
        settings.setOperation(AWS2S3Operations.getObject);
        // A request object carries its key literally, where Camel would evaluate an option.
        settings.setPojoRequest(true);
        downloads = new AWS2S3Endpoint("aws2-s3://inbox", new AWS2S3Component(camel), settings);
        downloads.setS3Client(client);
    }

    /** Typed as the interface, so that a job with no bucket loads none of the SDK. */
    static Inbox open(StoreConfig.S3 config, CamelContext camel) {
        return new S3Inbox(config, camel);
    }

    @Override
    public void list(String folder, Predicate<String> enters, Consumer<StoredFile> found) {
        call("list " + folder, () -> {
            for (ListObjectsV2Response page : client.listObjectsV2Paginator(
                    list -> list.bucket(config.bucket()).prefix(rootPrefix + folder))) {
                filesOf(page).forEach(found);
            }
            return true;
        });
    }

    private List<StoredFile> filesOf(ListObjectsV2Response page) {
        // The SDK reads any web page as an empty listing.
        if (page.name() == null && page.isTruncated() == null) {
            throw errors.notAnS3Service("list its objects");
        }
        return page.contents().stream()
                .filter(object -> !object.key().endsWith("/"))
                .map(this::describe)
                .toList();
    }

    private StoredFile describe(S3Object object) {
        return new StoredFile(
                object.key().substring(rootPrefix.length()), object.size(), object.lastModified(), etag(object.eTag()));
    }

    @Override
    public Optional<StoredFile> find(String key) {
        return call("find " + key, () -> {
            try {
                HeadObjectResponse found =
                        client.headObject(head -> head.bucket(config.bucket()).key(rootPrefix + key));
                return Optional.of(
                        new StoredFile(key, found.contentLength(), found.lastModified(), etag(found.eTag())));
            } catch (NoSuchKeyException gone) {
                return Optional.empty();
            }
        });
    }

    private static String etag(@Nullable String given) {
        return given == null ? "" : S3Store.unquoted(given);
    }

    @Override
    public InputStream read(StoredFile file) {
        Exchange exchange = downloads.createExchange();
        exchange.getMessage()
                .setBody(GetObjectRequest.builder()
                        .bucket(config.bucket())
                        .key(rootPrefix + file.key())
                        .build());
        Producer producer = new AWS2S3Producer(downloads);
        try {
            producer.process(exchange);
        } catch (SdkException e) {
            throw errors.explain("read " + file.key(), e);
        } catch (Exception e) {
            throw TrancheException.from(e);
        }
        var content =
                (ResponseInputStream<?>) requireNonNull(exchange.getMessage().getBody());
        return new FilterInputStream(content) {
            private boolean ended;

            @Override
            public int read(byte[] bytes, int start, int length) throws IOException {
                int count = super.read(bytes, start, length);
                ended = count < 0;
                return count;
            }

            /** A plain close keeps the connection for the next object, but would first download the rest of this one. */
            @Override
            public void close() throws IOException {
                if (ended) {
                    content.close();
                } else {
                    content.abort();
                }
            }
        };
    }

    /** S3 cannot rename, and only AWS can delete on a condition. So the object is looked at again just before. */
    @Override
    public boolean move(StoredFile file, String key) {
        if (!stillHas(file)) {
            return false;
        }
        if (mover == null) {
            mover = Stores.open(config, camel);
        }
        mover.copy(new StoredObject(file.key(), file.bytes(), file.etag()), key);
        // Not every server heeds the delete's condition, so the look comes first.
        boolean moved = find(file.key()).map(file::isSameAs).orElse(true) && deleteIfUnchanged(file, mover);
        if (!moved) {
            mover.delete(key);
        }
        return moved;
    }

    private boolean deleteIfUnchanged(StoredFile file, Store store) {
        return call("delete " + file.key(), () -> {
            try {
                client.deleteObject(delete -> delete.bucket(config.bucket())
                        .key(rootPrefix + file.key())
                        .ifMatch('"' + file.etag() + '"'));
            } catch (S3Exception e) {
                switch (e.statusCode()) {
                    case HTTP_PRECON_FAILED, HTTP_CONFLICT -> {
                        return false;
                    }
                    case HTTP_NOT_IMPLEMENTED -> store.delete(file.key());
                    case HTTP_NOT_FOUND -> {}
                    default -> throw e;
                }
            }
            return true;
        });
    }

    @Override
    public boolean showsOnlyWholeFiles() {
        return true;
    }

    private <T> T call(String action, Supplier<T> request) {
        try {
            return request.get();
        } catch (SdkException e) {
            throw errors.explain(action, e);
        }
    }

    @Override
    public void close() {
        client.close();
        Optional.ofNullable(mover).ifPresent(Store::close);
    }
}
