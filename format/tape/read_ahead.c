#include "format/tape/read_ahead.h"

#include <zlib.h>

enum {
    LEAST_PART_BYTES = 96 << 10
};

void pt_read_ahead_deinit(struct pt_read_ahead *ahead)
{
    if (ahead->parts)
        pt_thread_pool_finish(ahead->pool);
    pt_buf_deinit(&ahead->bytes);
}

bool pt_read_ahead_suits(const struct pt_input *input, const struct pt_block *block,
                         uint64_t offset)
{
    return input->fd >= 0 && input->seekable && block->stored_bytes >= 2 * LEAST_PART_BYTES &&
           block->stored_bytes <= PT_BLOCK_MOST_BYTES &&
           offset + pt_block_bytes(block) <= input->size;
}

static size_t start_of(const struct pt_read_ahead *ahead, size_t part)
{
    return PT_BLOCK_HEADER_BYTES + part * ahead->block.stored_bytes / ahead->parts;
}

/* The first part brings the header along. */
static void read_part(void *context, size_t part)
{
    struct pt_read_ahead *ahead = context;
    size_t start = start_of(ahead, part), end = start_of(ahead, part + 1), from = part ? start : 0;
    if (!pt_input_read_at(ahead->input, ahead->offset + from, ahead->bytes.at + from, end - from))
        ahead->sums[part] = pt_checksum(0, ahead->bytes.at + start, end - start);
    else
        ahead->failed = true;
}

struct pt_error *pt_read_ahead_start(struct pt_read_ahead *ahead, const struct pt_block *block,
                                     uint64_t offset)
{
    if (ahead->parts && ahead->offset == offset && ahead->block.payload_crc == block->payload_crc &&
        ahead->block.stored_bytes == block->stored_bytes)
        return NULL;
    pt_thread_pool_finish(ahead->pool);
    ahead->parts = 0;
    if (!pt_buf_room(&ahead->bytes, pt_block_bytes(block)))
        return pt_fail_memory();
    ahead->block = *block;
    ahead->offset = offset;
    ahead->parts = PT_MIN(block->stored_bytes / LEAST_PART_BYTES, PT_READ_AHEAD_MOST_PARTS);
    ahead->failed = false;
    pt_thread_pool_start(ahead->pool, read_part, ahead, ahead->parts, true);
    return NULL;
}

bool pt_read_ahead_finish(struct pt_read_ahead *ahead)
{
    pt_thread_pool_finish(ahead->pool);
    uint32_t sum = ahead->block.id;
    for (size_t i = 0; i < ahead->parts; i++)
        sum = (uint32_t)crc32_combine(sum, ahead->sums[i],
                                      (z_off_t)(start_of(ahead, i + 1) - start_of(ahead, i)));
    ahead->parts = 0;
    if (ahead->failed || sum != ahead->block.payload_crc)
        return false;
    pt_input_trade_buffer(ahead->input, &ahead->bytes, pt_block_bytes(&ahead->block));
    return true;
}
