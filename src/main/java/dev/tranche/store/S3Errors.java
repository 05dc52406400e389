package dev.tranche.store;

import static java.util.Objects.requireNonNullElse;

import dev.tranche.config.StoreConfig;
import dev.tranche.problem.ConfigException;
import dev.tranche.problem.OperationFailedException;
import dev.tranche.problem.Secrets;
import dev.tranche.problem.TrancheException;
import java.net.URI;
import java.security.cert.CertificateException;
import java.util.Objects;
import java.util.stream.Stream;
import javax.net.ssl.SSLPeerUnverifiedException;
import org.jspecify.annotations.Nullable;
import software.amazon.awssdk.awscore.exception.AwsServiceException;
import software.amazon.awssdk.core.exception.SdkException;

/** Turns what the SDK throws into a message that names the store and the setting to change. */
final class S3Errors {
    private final StoreConfig.S3 config;
    private final Secrets secrets = new Secrets();

    S3Errors(StoreConfig.S3 config) {
        this.config = config;
        StoreConfig.Keys keys = config.keys();
        if (keys != null) {
            Stream.of(keys.accessKey(), keys.secretKey(), keys.sessionToken())
                    .filter(Objects::nonNull)
                    .forEach(secrets::remember);
        }
    }

    /** The store's error code, or the HTTP status where it sent none. */
    static String codeOf(AwsServiceException refusal) {
        return requireNonNullElse(refusal.awsErrorDetails().errorCode(), String.valueOf(refusal.statusCode()));
    }

    TrancheException explain(String action, SdkException failure) {
        for (Throwable cause = failure; cause != null; cause = cause.getCause()) {
            if (cause instanceof CertificateException || cause instanceof SSLPeerUnverifiedException) {
                return new ConfigException(
                        message(
                                action,
                                "its certificate is not trusted (" + cause.getMessage()
                                        + "). Set `ca-bundle` to a PEM file with the issuer's certificate, and check that"
                                        + " the certificate is current and names the host of `endpoint`."),
                        failure);
            }
        }
        if (!(failure instanceof AwsServiceException refusal)) {
            return new OperationFailedException(
                    message(action, failure.getMessage() + ". Check `endpoint`, the network and the credentials."),
                    failure);
        }
        // A refusal is not kept as the cause, because stores quote the request's credentials in their messages.
        String advice = adviceFor(refusal);
        if (advice != null) {
            return new ConfigException(message(action, advice));
        }
        String said = requireNonNullElse(refusal.awsErrorDetails().errorMessage(), "no reason given");
        return new OperationFailedException(message(
                action, "the store answered " + codeOf(refusal) + " (HTTP " + refusal.statusCode() + "): " + said));
    }

    ConfigException notAnS3Service(String action) {
        return new ConfigException(message(action, "the answer is not that of an S3 service. Check `endpoint`."));
    }

    ConfigException notEncrypted(String action) {
        return new ConfigException(message(
                action,
                "the store took the object without confirming SSE-KMS, so it may be unencrypted."
                        + " Set up KMS there, or remove `kms-key`."));
    }

    /** Null if no setting is at fault. */
    private @Nullable String adviceFor(AwsServiceException refusal) {
        String code = codeOf(refusal);
        String credentials =
                config.keys() == null ? "the AWS credentials in the environment" : "`access-key` and `secret-key`";
        return switch (code) {
            case "NoSuchBucket", "InvalidBucketName" -> "there is no such bucket. Create it, or correct `url`.";
            case "InvalidAccessKeyId", "SignatureDoesNotMatch", "InvalidToken", "ExpiredToken", "Unauthorized", "401" ->
                "the credentials were not accepted (" + code + "). Check " + credentials + ".";
            case "AccessDenied", "AllAccessDisabled", "Forbidden", "403" ->
                "access is denied. Check " + credentials
                        + ", and that the account may list, read, write and delete there"
                        + (config.kmsKey() == null ? "." : ", and use `kms-key` (kms:GenerateDataKey, kms:Decrypt).");
            case "KMS.NotFoundException",
                    "KMS.DisabledException",
                    "KMS.KMSInvalidStateException",
                    "KMS.InvalidKeyUsageException" ->
                "the KMS key cannot be used (" + code + "). Check that `kms-key`, or else the bucket's default key,"
                        + " is an enabled symmetric key in the bucket's region.";
            case "PermanentRedirect",
                    "301",
                    "AuthorizationHeaderMalformed",
                    "IllegalLocationConstraintException",
                    "InvalidRegion",
                    "InvalidRegionName" ->
                "the store does not accept region " + config.region() + " (" + code + "). Set `region` to "
                        + refusal.awsErrorDetails()
                                .sdkHttpResponse()
                                .firstMatchingHeader("x-amz-bucket-region")
                                .orElse("the bucket's region")
                        + ".";
            default -> null;
        };
    }

    private String message(String action, String reason) {
        URI endpoint = config.endpoint();
        String host = endpoint == null ? "AWS" : endpoint.getAuthority().replaceFirst(".*@", "");
        return "Cannot " + action + " in store " + config.name() + " (bucket " + config.bucket() + " at " + host + "): "
                + secrets.hide(reason);
    }
}
