#include "format/tape/checksum.h"

#include <libdeflate.h>
#include <zlib.h>

enum {
    LEAST_PART_BYTES = 128 << 10,
    MOST_PARTS = 16
};

uint32_t pt_checksum(uint32_t seed, const void *bytes, size_t size)
{
    return size ? libdeflate_crc32(seed, bytes, size) : seed;
}

/* Positions count from the input's offset. */
struct parts {
    const struct pt_input *input;
    uint8_t *bytes;
    size_t start, size, count;
    uint32_t sums[MOST_PARTS];
    atomic_bool failed;
};

static size_t start_of(const struct parts *parts, size_t part)
{
    return parts->start + part * parts->size / parts->count;
}

static void read_part(void *context, size_t part)
{
    struct parts *parts = context;
    const struct pt_input *input = parts->input;
    size_t from = start_of(parts, part), to = start_of(parts, part + 1);
    size_t unread = PT_MAX(from, input->ready);
    if (unread < to &&
        !pt_input_read_at(input, input->offset + unread, parts->bytes + unread, to - unread))
        parts->failed = true;
    else
        parts->sums[part] = pt_checksum(0, parts->bytes + from, to - from);
}

struct pt_error *pt_checksum_input(struct pt_input *input, size_t skip, size_t size,
                                   struct pt_thread_pool *pool, uint32_t *sum)
{
    struct parts parts = {input, NULL, skip, size, PT_MIN(size / LEAST_PART_BYTES, MOST_PARTS)};
    if (parts.count > 1 && input->ready >= skip)
        PT_TRY(pt_input_make_room(input, skip + size, &parts.bytes));
    if (parts.bytes) {
        pt_thread_pool_start(pool, read_part, &parts, parts.count, true);
        pt_thread_pool_finish(pool);
    }
    if (parts.bytes && !parts.failed) {
        input->ready = PT_MAX(input->ready, skip + size);
        for (size_t i = 0; i < parts.count; i++)
            *sum = (uint32_t)crc32_combine(*sum, parts.sums[i],
                                           (z_off_t)(start_of(&parts, i + 1) - start_of(&parts, i)));
        return NULL;
    }
    /* This also finds out why a part could not be read. */
    PT_TRY(pt_input_peek(input, skip + size));
    if (input->ready >= skip + size)
        *sum = pt_checksum(*sum, input->at + skip, size);
    return NULL;
}
