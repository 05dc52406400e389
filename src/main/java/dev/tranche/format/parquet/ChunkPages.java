package dev.tranche.format.parquet;

import dev.tranche.problem.DataRefusedException;
import java.io.IOException;
import java.util.Objects;
import java.util.zip.CRC32;
import org.apache.parquet.bytes.BytesInput;
import org.apache.parquet.column.Encoding;
import org.apache.parquet.column.page.DataPage;
import org.apache.parquet.column.page.DataPageV1;
import org.apache.parquet.column.page.DataPageV2;
import org.apache.parquet.column.page.DictionaryPage;
import org.apache.parquet.column.page.PageReader;
import org.apache.parquet.format.ColumnMetaData;
import org.apache.parquet.format.DataPageHeader;
import org.apache.parquet.format.DataPageHeaderV2;
import org.apache.parquet.format.DictionaryPageHeader;
import org.apache.parquet.format.PageHeader;
import org.apache.parquet.format.PageType;
import org.jspecify.annotations.Nullable;
import shaded.parquet.org.apache.thrift.TException;

/** The pages of one column in one row group, each read from the file when it is needed. */
final class ChunkPages implements PageReader {
    private static final int MOST_PAGE_BYTES = 256 << 20;

    private final ColumnMetaData chunk;
    private final FileRange bytes;
    private final PageDecompressor decompressor;
    private PageHeader header;
    private long valuesLeft;

    ChunkPages(FileRange file, ColumnMetaData chunk) throws IOException, TException {
        this.chunk = chunk;
        long dictionaryAt = chunk.dictionary_page_offset;
        long start = dictionaryAt > 0 && dictionaryAt < chunk.data_page_offset ? dictionaryAt : chunk.data_page_offset;
        bytes = file.part(start, chunk.total_compressed_size);
        decompressor = PageDecompressor.of(chunk.codec);
        valuesLeft = chunk.num_values;
        header = readHeader();
    }

    @Override
    public long getTotalValueCount() {
        return chunk.num_values;
    }

    @Override
    public @Nullable DictionaryPage readDictionaryPage() {
        if (header.type != PageType.DICTIONARY_PAGE) {
            return null;
        }
        try {
            DictionaryPageHeader dictionary = header.dictionary_page_header;
            if (dictionary.num_values > header.uncompressed_page_size) {
                throw new IOException("a dictionary has more values than bytes");
            }
            var page = new CompactDictionaryPage(
                    content(readBody(), 0), dictionary.num_values, encoding(dictionary.encoding));
            header = readHeader();
            return page;
        } catch (IOException | TException e) {
            throw new IllegalStateException(e);
        }
    }

    @Override
    public DataPage readPage() {
        try {
            DataPage page;
            do {
                page = dataPage(readBody());
                valuesLeft -= page.getValueCount();
                if (valuesLeft < 0 || page.getValueCount() < 0) {
                    throw new IOException("a column's pages do not add up to its row count");
                }
                if (valuesLeft > 0) {
                    header = readHeader();
                }
            } while (page.getValueCount() == 0);
            return page;
        } catch (IOException | TException e) {
            throw new IllegalStateException(e);
        }
    }

    private DataPage dataPage(byte[] body) throws IOException {
        return switch (header.type) {
            case DATA_PAGE -> version1(header.data_page_header, body);
            case DATA_PAGE_V2 -> version2(header.data_page_header_v2, body);
            default -> throw new IOException("a data page is missing");
        };
    }

    private DataPage version1(DataPageHeader page, byte[] body) throws IOException {
        return new DataPageV1(
                BytesInput.from(content(body, 0)),
                page.num_values,
                header.uncompressed_page_size,
                null,
                encoding(page.repetition_level_encoding),
                encoding(page.definition_level_encoding),
                encoding(page.encoding));
    }

    private DataPage version2(DataPageHeaderV2 page, byte[] body) throws IOException {
        int repetitions = page.repetition_levels_byte_length;
        int levels = repetitions + page.definition_levels_byte_length;
        Objects.checkFromToIndex(repetitions, levels, body.length);
        // Some writers leave a page of NULLs without even an empty compressed block.
        boolean compressed = page.is_compressed && levels < body.length;
        return DataPageV2.uncompressed(
                page.num_rows,
                page.num_nulls,
                page.num_values,
                BytesInput.from(body, 0, repetitions),
                BytesInput.from(body, repetitions, levels - repetitions),
                encoding(page.encoding),
                compressed
                        ? BytesInput.from(content(body, levels))
                        : BytesInput.from(body, levels, body.length - levels),
                null);
    }

    private PageHeader readHeader() throws IOException, TException {
        var next = new PageHeader();
        next.read(FooterReader.protocol(bytes));
        if (next.uncompressed_page_size > chunk.total_uncompressed_size) {
            throw new IOException("a page claims to be larger than its column");
        }
        if (Math.max(next.uncompressed_page_size, next.compressed_page_size) > MOST_PAGE_BYTES) {
            throw new DataRefusedException("it has a page of over " + (MOST_PAGE_BYTES >> 20)
                    + " MiB. Write it again with smaller pages or row groups.");
        }
        return next;
    }

    private byte[] readBody() throws IOException {
        byte[] body = bytes.take(header.compressed_page_size);
        if (header.isSetCrc()) {
            var checksum = new CRC32();
            checksum.update(body);
            if ((int) checksum.getValue() != header.crc) {
                throw new IOException("a page of column " + chunk.path_in_schema.get(0) + " fails its checksum");
            }
        }
        return body;
    }

    private byte[] content(byte[] body, int start) throws IOException {
        byte[] content = new byte[header.uncompressed_page_size - start];
        if (decompressor.decompress(body, start, body.length - start, content) != content.length) {
            throw new IOException("a page is not the size that its header gives");
        }
        return content;
    }

    private static Encoding encoding(org.apache.parquet.format.Encoding stored) {
        return Encoding.valueOf(stored.name());
    }
}
