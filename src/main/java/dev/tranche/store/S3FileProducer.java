package dev.tranche.store;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.nio.file.Path;
import org.apache.camel.CamelContext;
import org.apache.camel.Exchange;
import org.apache.camel.component.aws2.s3.AWS2S3Component;
import org.apache.camel.component.aws2.s3.AWS2S3Configuration;
import org.apache.camel.component.aws2.s3.AWS2S3Constants;
import org.apache.camel.component.aws2.s3.AWS2S3Endpoint;
import org.apache.camel.component.aws2.s3.AWS2S3Producer;
import org.apache.camel.support.service.ServiceHelper;
import org.jspecify.annotations.Nullable;
import software.amazon.awssdk.services.s3.S3Client;
import software.amazon.awssdk.utils.Md5Utils;

/** Sends a file in one request through camel-aws2-s3, whose endpoint is started by the first file. */
final class S3FileProducer implements AutoCloseable {
    private final CamelContext camel;
    private final S3Client client;
    private final String bucket;
    private @Nullable AWS2S3Producer producer;

    S3FileProducer(CamelContext camel, S3Client client, String bucket) {
        this.camel = camel;
        this.client = client;
        this.bucket = bucket;
    }

    /** Returns the object's ETag. */
    String upload(Path file, String key) throws IOException {
        AWS2S3Producer started = started();
        Exchange exchange = started.getEndpoint().createExchange();
        // Camel sends only a File straight from disk, and takes only a header's key literally.
        exchange.getIn().setBody(file.toFile());
        exchange.getIn().setHeader(AWS2S3Constants.KEY, key);
        exchange.getIn().setHeader(AWS2S3Constants.CONTENT_MD5, Md5Utils.md5AsBase64(file.toFile()));
        try {
            started.process(exchange);
        } catch (IOException | RuntimeException e) {
            throw e;
        } catch (Exception e) {
            throw new IOException(e);
        }
        return requireNonNull(exchange.getMessage().getHeader(AWS2S3Constants.E_TAG, String.class));
    }

    private synchronized AWS2S3Producer started() {
        if (producer == null) {
            AWS2S3Configuration configuration = new AWS2S3Configuration();
            configuration.setAmazonS3Client(client);
            configuration.setBucketName(bucket);
            // With any file name the endpoint skips its HeadBucket, whose errors have no body to tell what is wrong.
            configuration.setFileName("unused");
            AWS2S3Endpoint endpoint =
                    new AWS2S3Endpoint("aws2-s3://" + bucket, new AWS2S3Component(camel), configuration);
            AWS2S3Producer created = new AWS2S3Producer(endpoint);
            ServiceHelper.startService(endpoint, created);
            producer = created;
        }
        return producer;
    }

    @Override
    public synchronized void close() {
        if (producer != null) {
            ServiceHelper.stopService(producer, producer.getEndpoint());
        }
    }
}
