package dev.tranche.source;

import dev.tranche.testing.S3Server;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.locks.LockSupport;
import software.amazon.awssdk.core.sync.RequestBody;
import software.amazon.awssdk.services.s3.model.S3Object;

class S3FeedTest extends StoreFeedContract {
    private static final String PREFIX = "from vendor/";

    private final S3Server s3 = S3Server.shared();
    private final String bucket = s3.newBucket();

    @Override
    String openStore() {
        return "url: 's3://" + bucket + "/" + PREFIX + "', endpoint: '" + s3.endpoint() + "', region: "
                + S3Server.REGION + ", access-key: " + s3.accessKey() + ", secret-key: " + s3.secretKey();
    }

    @Override
    void deliver(String key, String content) {
        LockSupport.parkNanos(Duration.ofMillis(10).toNanos());
        s3.client().putObject(put -> put.bucket(bucket).key(PREFIX + key), RequestBody.fromString(content));
    }

    @Override
    List<String> keys() {
        return s3.client().listObjectsV2(list -> list.bucket(bucket)).contents().stream()
                .map(S3Object::key)
                .filter(key -> !key.endsWith("/"))
                .map(key -> key.substring(PREFIX.length()))
                .toList();
    }
}
