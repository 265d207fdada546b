#include "format/tape/block.h"

#include <libdeflate.h>
#include <string.h>
#include <zstd.h>
#include <zstd_errors.h>

enum {
    ZSTD_LEVEL = 4,
    CRC_BYTES = 4,
    /* In a large block, a gain of less than this part is not worth decompressing it for. */
    LARGE_BYTES = 64 << 10,
    LEAST_GAIN_ONE_IN = 128
};

uint32_t pt_checksum(uint32_t seed, const void *bytes, size_t size)
{
    return size ? libdeflate_crc32(seed, bytes, size) : seed;
}

static void append_checksum(struct pt_buf *out, size_t start, uint32_t seed)
{
    if (!out->failed)
        pt_buf_le(out, pt_checksum(seed, out->at + start, out->len - start), CRC_BYTES);
}

void pt_tape_header_put(struct pt_buf *out, const struct pt_tape_header *header)
{
    size_t start = out->len;
    pt_buf_add(out, PT_TAPE_MAGIC, PT_TAPE_MAGIC_BYTES);
    pt_buf_le(out, header->version, 4);
    pt_buf_le(out, header->required, 6);
    pt_buf_le(out, header->optional, 6);
    pt_buf_le(out, header->id, 4);
    append_checksum(out, start, 0);
}

bool pt_tape_header_get(const uint8_t *bytes, size_t size, struct pt_tape_header *header)
{
    if (size < PT_TAPE_HEADER_BYTES || memcmp(bytes, PT_TAPE_MAGIC, PT_TAPE_MAGIC_BYTES) != 0)
        return false;
    struct pt_cursor in = pt_cursor_over(bytes + PT_TAPE_MAGIC_BYTES, size - PT_TAPE_MAGIC_BYTES);
    header->version = (uint32_t)pt_cursor_le(&in, 4);
    header->required = pt_cursor_le(&in, 6);
    header->optional = pt_cursor_le(&in, 6);
    header->id = (uint32_t)pt_cursor_le(&in, 4);
    return pt_cursor_le(&in, CRC_BYTES) == pt_checksum(0, bytes, PT_TAPE_HEADER_BYTES - CRC_BYTES);
}

static void put_header(struct pt_buf *out, const struct pt_block *block)
{
    const uint32_t words[] = {block->id,     block->sequence,     block->segment,
                              block->schema, block->stored_bytes, block->plain_bytes,
                              block->count,  block->position};
    size_t start = out->len;
    pt_buf_add(out, PT_TAPE_SYNC, PT_TAPE_SYNC_BYTES);
    pt_buf_byte(out, block->type);
    pt_buf_le(out, block->flags, 3);
    for (size_t i = 0; i < PT_COUNT(words); i++)
        pt_buf_le(out, words[i], 4);
    pt_buf_le(out, block->start_ns, 8);
    pt_buf_le(out, block->end_ns, 8);
    pt_buf_le(out, block->payload_crc, CRC_BYTES);
    append_checksum(out, start, block->id);
}

bool pt_block_get(const uint8_t *bytes, size_t size, struct pt_block *block)
{
    if (size < PT_BLOCK_HEADER_BYTES || memcmp(bytes, PT_TAPE_SYNC, PT_TAPE_SYNC_BYTES) != 0)
        return false;
    uint32_t *const words[] = {&block->id,     &block->sequence,     &block->segment,
                               &block->schema, &block->stored_bytes, &block->plain_bytes,
                               &block->count,  &block->position};
    struct pt_cursor in = pt_cursor_over(bytes + PT_TAPE_SYNC_BYTES, size - PT_TAPE_SYNC_BYTES);
    block->type = (uint8_t)pt_cursor_le(&in, 1);
    block->flags = (uint8_t)pt_cursor_le(&in, 3);
    for (size_t i = 0; i < PT_COUNT(words); i++)
        *words[i] = (uint32_t)pt_cursor_le(&in, 4);
    block->start_ns = pt_cursor_le(&in, 8);
    block->end_ns = pt_cursor_le(&in, 8);
    block->payload_crc = (uint32_t)pt_cursor_le(&in, CRC_BYTES);
    return pt_cursor_le(&in, CRC_BYTES) ==
           pt_checksum(block->id, bytes, PT_BLOCK_HEADER_BYTES - CRC_BYTES);
}

struct pt_error *pt_block_put(struct pt_buf *out, struct pt_block *block, const void *payload,
                              size_t size)
{
    if (size > PT_BLOCK_MOST_BYTES)
        return pt_fail(PT_ERROR_LIMIT, "a block of %zu bytes is over the limit of %d", size,
                       PT_BLOCK_MOST_BYTES);
    /* The header's size is known, so the payload can go to its place first. */
    char *stored = pt_buf_room(out, PT_BLOCK_HEADER_BYTES + ZSTD_compressBound(size));
    if (!stored)
        return pt_fail_memory();
    stored += PT_BLOCK_HEADER_BYTES;
    size_t packed = size;
    if (block->flags & PT_BLOCK_ZSTD)
        packed = ZSTD_compress(stored, ZSTD_compressBound(size), payload, size, ZSTD_LEVEL);
    if (ZSTD_isError(packed)) /* with room for the worst case, only memory can fail */
        return pt_fail_memory();
    if (packed + (size < LARGE_BYTES ? 0 : size / LEAST_GAIN_ONE_IN) >= size) {
        block->flags &= ~PT_BLOCK_ZSTD;
        packed = size;
        if (size)
            memcpy(stored, payload, size);
    }
    block->stored_bytes = (uint32_t)packed;
    block->plain_bytes = (uint32_t)size;
    block->payload_crc = pt_checksum(block->id, stored, packed);
    put_header(out, block);
    out->len += packed;
    return NULL;
}

bool pt_block_intact(const struct pt_block *block, const uint8_t *stored)
{
    return pt_checksum(block->id, stored, block->stored_bytes) == block->payload_crc;
}

struct pt_error *pt_block_unpack(const struct pt_block *block, const uint8_t *stored,
                                 struct pt_buf *scratch, struct pt_cursor *payload)
{
    *payload = pt_cursor_over(stored, block->stored_bytes);
    if (!(block->flags & PT_BLOCK_ZSTD))
        return NULL;
    char *plain = pt_buf_room(scratch, block->plain_bytes);
    if (!plain)
        return pt_fail_memory();
    size_t size = ZSTD_decompress(plain, block->plain_bytes, stored, block->stored_bytes);
    if (ZSTD_getErrorCode(size) == ZSTD_error_memory_allocation)
        return pt_fail_memory();
    if (size != block->plain_bytes)
        return pt_fail(PT_ERROR_DATA, "a block does not decompress");
    *payload = pt_cursor_over(plain, size);
    return NULL;
}
