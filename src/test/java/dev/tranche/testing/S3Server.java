package dev.tranche.testing;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.Properties;
import java.util.UUID;
import java.util.stream.Stream;
import org.gaul.s3proxy.AuthenticationType;
import org.gaul.s3proxy.S3Proxy;
import org.jclouds.ContextBuilder;
import org.jclouds.blobstore.BlobStore;
import org.jclouds.blobstore.BlobStoreContext;
import software.amazon.awssdk.auth.credentials.AwsBasicCredentials;
import software.amazon.awssdk.auth.credentials.StaticCredentialsProvider;
import software.amazon.awssdk.core.checksums.RequestChecksumCalculation;
import software.amazon.awssdk.core.checksums.ResponseChecksumValidation;
import software.amazon.awssdk.http.apache5.Apache5HttpClient;
import software.amazon.awssdk.regions.Region;
import software.amazon.awssdk.services.s3.S3Client;

/** An S3 service on loopback that checks signatures and keeps its objects in a temporary folder. */
public final class S3Server {
    public static final String REGION = "us-east-1";

    private static final String ACCESS_KEY = "tranche-test-access";
    private static final String SECRET_KEY = "tranche-test-secret-0123456789";

    /** S3Proxy holds the body of a request in memory while it checks the signature. */
    private static final long LARGEST_REQUEST = 1L << 30;

    private static S3Server shared;

    private final URI endpoint;
    private final S3Client client;

    private S3Server() throws Exception {
        Path folder = Files.createTempDirectory("tranche-s3-");
        Properties settings = new Properties();
        settings.setProperty("jclouds.filesystem.basedir", folder.toString());
        BlobStore objects = ContextBuilder.newBuilder("filesystem")
                .overrides(settings)
                .build(BlobStoreContext.class)
                .getBlobStore();
        S3Proxy proxy = S3Proxy.builder()
                .blobStore(objects)
                .endpoint(URI.create("http://127.0.0.1:0"))
                .awsAuthentication(AuthenticationType.AWS_V4, ACCESS_KEY, SECRET_KEY)
                .v4MaxNonChunkedRequestSize(LARGEST_REQUEST)
                .build();
        proxy.start();
        endpoint = URI.create("http://127.0.0.1:" + proxy.getPort());
        client = clientFor(endpoint, ACCESS_KEY, SECRET_KEY);
        Runtime.getRuntime().addShutdownHook(new Thread(() -> deleteTree(folder)));
    }

    /** Started on first use, and lives as long as the JVM. */
    public static synchronized S3Server shared() {
        if (shared == null) {
            try {
                shared = new S3Server();
            } catch (Exception e) {
                throw new IllegalStateException("Cannot start S3Proxy", e);
            }
        }
        return shared;
    }

    /** A client for any S3-compatible service, set up apart from the product's own. */
    public static S3Client clientFor(URI endpoint, String accessKey, String secretKey) {
        return S3Client.builder()
                .endpointOverride(endpoint)
                .forcePathStyle(true)
                .region(Region.of(REGION))
                .credentialsProvider(StaticCredentialsProvider.create(AwsBasicCredentials.create(accessKey, secretKey)))
                .requestChecksumCalculation(RequestChecksumCalculation.WHEN_REQUIRED)
                .responseChecksumValidation(ResponseChecksumValidation.WHEN_REQUIRED)
                .httpClientBuilder(Apache5HttpClient.builder())
                .build();
    }

    public URI endpoint() {
        return endpoint;
    }

    public String accessKey() {
        return ACCESS_KEY;
    }

    public String secretKey() {
        return SECRET_KEY;
    }

    public String newBucket() {
        String bucket = "test-" + UUID.randomUUID();
        client.createBucket(create -> create.bucket(bucket));
        return bucket;
    }

    /** Shared, so do not close it. */
    public S3Client client() {
        return client;
    }

    private static void deleteTree(Path folder) {
        try (Stream<Path> paths = Files.walk(folder)) {
            paths.sorted(Comparator.reverseOrder())
                    .forEach(path -> path.toFile().delete());
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
