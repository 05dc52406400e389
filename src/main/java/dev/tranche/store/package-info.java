/** Where files are published: a folder or an S3 bucket, and the manifest that describes them. */
@NullMarked
package dev.tranche.store;

import org.jspecify.annotations.NullMarked;
