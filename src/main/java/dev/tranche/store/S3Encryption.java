package dev.tranche.store;

import static software.amazon.awssdk.services.s3.model.ServerSideEncryption.AWS_KMS;

import software.amazon.awssdk.core.SdkRequest;
import software.amazon.awssdk.core.interceptor.Context;
import software.amazon.awssdk.core.interceptor.ExecutionAttributes;
import software.amazon.awssdk.core.interceptor.ExecutionInterceptor;
import software.amazon.awssdk.services.s3.model.CopyObjectRequest;
import software.amazon.awssdk.services.s3.model.CreateMultipartUploadRequest;
import software.amazon.awssdk.services.s3.model.PutObjectRequest;
import software.amazon.awssdk.services.s3.model.PutObjectResponse;

/** Asks for SSE-KMS on every request that creates an object, Camel's among them. Parts inherit it from their upload. */
record S3Encryption(String kmsKey, S3Errors errors) implements ExecutionInterceptor {
    @Override
    public SdkRequest modifyRequest(Context.ModifyRequest context, ExecutionAttributes attributes) {
        SdkRequest request = context.request();
        if (request instanceof PutObjectRequest put) {
            return put.copy(with -> with.serverSideEncryption(AWS_KMS).ssekmsKeyId(kmsKey));
        }
        if (request instanceof CopyObjectRequest copy) {
            return copy.copy(with -> with.serverSideEncryption(AWS_KMS).ssekmsKeyId(kmsKey));
        }
        if (request instanceof CreateMultipartUploadRequest create) {
            return create.copy(with -> with.serverSideEncryption(AWS_KMS).ssekmsKeyId(kmsKey));
        }
        return request;
    }

    /** A store without KMS may ignore the headers. The manifest is put before any data, so puts are enough to tell. */
    @Override
    public void afterExecution(Context.AfterExecution context, ExecutionAttributes attributes) {
        if (context.request() instanceof PutObjectRequest put
                && context.response() instanceof PutObjectResponse answer
                && answer.serverSideEncryption() != AWS_KMS) {
            throw errors.notEncrypted("encrypt " + put.key());
        }
    }
}
