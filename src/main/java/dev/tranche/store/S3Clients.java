package dev.tranche.store;

import dev.tranche.config.StoreConfig;
import java.time.Duration;
import javax.net.ssl.TrustManager;
import org.jspecify.annotations.Nullable;
import software.amazon.awssdk.auth.credentials.AwsBasicCredentials;
import software.amazon.awssdk.auth.credentials.AwsCredentialsProvider;
import software.amazon.awssdk.auth.credentials.AwsSessionCredentials;
import software.amazon.awssdk.auth.credentials.DefaultCredentialsProvider;
import software.amazon.awssdk.auth.credentials.StaticCredentialsProvider;
import software.amazon.awssdk.awscore.AwsRequestOverrideConfiguration;
import software.amazon.awssdk.awscore.defaultsmode.DefaultsMode;
import software.amazon.awssdk.awscore.retry.AwsRetryStrategy;
import software.amazon.awssdk.core.SdkRequest;
import software.amazon.awssdk.core.checksums.RequestChecksumCalculation;
import software.amazon.awssdk.core.checksums.ResponseChecksumValidation;
import software.amazon.awssdk.core.client.config.ClientOverrideConfiguration;
import software.amazon.awssdk.core.interceptor.Context;
import software.amazon.awssdk.core.interceptor.ExecutionAttributes;
import software.amazon.awssdk.core.interceptor.ExecutionInterceptor;
import software.amazon.awssdk.http.apache5.Apache5HttpClient;
import software.amazon.awssdk.regions.Region;
import software.amazon.awssdk.services.s3.S3Client;
import software.amazon.awssdk.services.s3.S3ClientBuilder;
import software.amazon.awssdk.services.s3.model.S3Request;

/** Builds a client that AWS and its imitators all understand, and that never waits for ever. */
final class S3Clients {
    static final int ATTEMPTS = 4;

    private static final Duration CONNECT_TIMEOUT = Duration.ofSeconds(3);
    private static final int MOST_CONNECTIONS = 256;

    private S3Clients() {}

    static S3Client create(StoreConfig.S3 config, S3Limits limits) {
        Apache5HttpClient.Builder http = Apache5HttpClient.builder()
                .connectionTimeout(CONNECT_TIMEOUT)
                .socketTimeout(limits.silence())
                .maxConnections(MOST_CONNECTIONS);
        if (config.caBundle() != null) {
            TrustManager[] trust = S3Trust.managers(config.name(), config.caBundle());
            http.tlsTrustManagersProvider(() -> trust);
        }
        ClientOverrideConfiguration.Builder requests = ClientOverrideConfiguration.builder()
                .addExecutionInterceptor(new UploadDeadline(limits))
                .retryStrategy(AwsRetryStrategy.standardRetryStrategy().toBuilder()
                        .maxAttempts(ATTEMPTS)
                        .build());
        if (config.kmsKey() != null) {
            requests.addExecutionInterceptor(new S3Encryption(config.kmsKey(), new S3Errors(config)));
        }
        S3ClientBuilder builder = S3Client.builder()
                .region(Region.of(config.region()))
                .credentialsProvider(credentials(config.keys()))
                // The mode `auto`, which the environment could select, asks the instance metadata service.
                .defaultsMode(DefaultsMode.STANDARD)
                // Uploads carry a Content-MD5. The SDK's CRC32 would be a second pass, which several stores refuse.
                .requestChecksumCalculation(RequestChecksumCalculation.WHEN_REQUIRED)
                .responseChecksumValidation(ResponseChecksumValidation.WHEN_REQUIRED)
                .serviceConfiguration(s3 -> s3.chunkedEncodingEnabled(false))
                .httpClientBuilder(http)
                .overrideConfiguration(requests.build());
        if (config.endpoint() != null) {
            builder.endpointOverride(config.endpoint()).forcePathStyle(true);
        }
        return builder.build();
    }

    private static AwsCredentialsProvider credentials(StoreConfig.@Nullable Keys keys) {
        if (keys == null) {
            return DefaultCredentialsProvider.builder().build();
        }
        return StaticCredentialsProvider.create(
                keys.sessionToken() == null
                        ? AwsBasicCredentials.create(keys.accessKey(), keys.secretKey())
                        : AwsSessionCredentials.create(keys.accessKey(), keys.secretKey(), keys.sessionToken()));
    }

    /** A socket's timeout covers only reading: a write to a store that has stopped listening would block for good. */
    private record UploadDeadline(S3Limits limits) implements ExecutionInterceptor {
        @Override
        public SdkRequest modifyRequest(Context.ModifyRequest context, ExecutionAttributes attributes) {
            S3Request request = (S3Request) context.request();
            return request.getValueForField("ContentLength", Long.class)
                    .map(limits::timeToSend)
                    .<SdkRequest>map(deadline -> request.toBuilder()
                            .overrideConfiguration(request.overrideConfiguration()
                                    .map(AwsRequestOverrideConfiguration::toBuilder)
                                    .orElseGet(AwsRequestOverrideConfiguration::builder)
                                    .apiCallAttemptTimeout(deadline)
                                    .build())
                            .build())
                    .orElse(request);
        }
    }
}
