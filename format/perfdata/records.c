#include "format/perfdata/records.h"

#include <string.h>
#include <zstd_errors.h>

enum {
    HEADER_BYTES = 8,
    READ_BYTES = 256 << 10,
};

void pt_perf_records_deinit(struct pt_perf_records *records)
{
    ZSTD_freeDCtx(records->zstd);
    pt_buf_deinit(&records->plain);
}

const char *pt_perf_text(struct pt_cursor *in, uint64_t size)
{
    const char *text = (const char *)pt_cursor_bytes(in, size);
    in->failed |= !text || !memchr(text, 0, size);
    return in->failed ? "" : text;
}

/* As far as the bytes tell. */
static size_t claimed_size(struct pt_cursor in)
{
    const uint8_t *header = pt_cursor_bytes(&in, HEADER_BYTES);
    return header ? header[6] | (size_t)header[7] << 8 : HEADER_BYTES;
}

bool pt_perf_record_take(struct pt_cursor *in, struct pt_perf_record *record)
{
    size_t size = claimed_size(*in);
    if (size < HEADER_BYTES || size > in->left)
        return false;
    record->body = record->whole = pt_cursor_take(in, size);
    record->type = (uint32_t)pt_cursor_le(&record->body, 4);
    record->misc = (uint16_t)pt_cursor_le(&record->body, 4);
    return true;
}

static struct pt_cursor plain_rest(const struct pt_perf_records *records)
{
    const struct pt_buf *plain = &records->plain;
    return pt_cursor_over(plain->at ? plain->at + records->plain_used : NULL,
                          plain->len - records->plain_used);
}

/* All compressed records form one stream, and an inner record can straddle two of them. */
static struct pt_error *unpack(struct pt_perf_records *records)
{
    struct pt_buf *plain = &records->plain;
    struct pt_cursor rest = plain_rest(records);
    if (rest.left)
        memmove(plain->at, rest.at, rest.left);
    plain->len = rest.left;
    records->plain_used = 0;
    if (!records->zstd)
        records->zstd = ZSTD_createDCtx();
    ZSTD_outBuffer out = {pt_buf_room(plain, READ_BYTES), READ_BYTES, 0};
    if (!out.dst || !records->zstd)
        return pt_fail_memory();
    size_t result = ZSTD_decompressStream(records->zstd, &out, &records->packed);
    if (ZSTD_getErrorCode(result) == ZSTD_error_memory_allocation)
        return pt_fail_memory();
    if (ZSTD_isError(result))
        records->ending = PT_PERF_BROKEN;
    plain->len += out.pos;
    records->draining = out.pos == out.size || records->packed.pos < records->packed.size;
    return NULL;
}

static struct pt_error *next_stored(struct pt_perf_records *records, struct pt_perf_record *record)
{
    struct pt_input *input = records->input;
    uint64_t offset = input->offset + records->used;
    PT_TRY(pt_input_skip(input, records->used));
    records->used = 0;
    uint64_t room = records->end > input->offset ? records->end - input->offset : 0;
    /* A pipe is not asked for more than is due, so that its intervals show as they come. */
    for (size_t want;
         input->ready < (want = claimed_size(pt_cursor_over(input->at, input->ready)));) {
        PT_TRY(pt_input_peek(input, input->seekable ? READ_BYTES : want));
        if (input->ready < want)
            break;
    }
    struct pt_cursor in = pt_cursor_over(input->at, PT_MIN(input->ready, room));
    if (pt_perf_record_take(&in, record))
        records->used = record->whole.left;
    else if (input->offset == offset && !in.left && (!room || records->end == UINT64_MAX))
        records->ending = plain_rest(records).left ? PT_PERF_CUT_SHORT : PT_PERF_COMPLETE;
    else if (claimed_size(in) < HEADER_BYTES || claimed_size(in) > room)
        records->ending = PT_PERF_BROKEN;
    else
        records->ending = PT_PERF_CUT_SHORT;
    return NULL;
}

/* Deals with what follows or lies inside a record; true if it is one for the caller. */
static bool open_record(struct pt_perf_records *records, const struct pt_perf_record *record)
{
    struct pt_cursor body = record->body;
    if (record->type == PT_PERF_TRACING_DATA || record->type == PT_PERF_TRACE)
        records->used += pt_cursor_le(&body, record->type == PT_PERF_TRACE ? 6 : 4);
    if (record->type == PT_PERF_COMPRESSED_ALIGNED)
        body = pt_cursor_take(&body, pt_cursor_le(&body, 8));
    else if (record->type != PT_PERF_COMPRESSED)
        return true;
    records->packed = (ZSTD_inBuffer){body.at, body.left, 0};
    records->draining = body.left > 0;
    if (body.failed)
        records->ending = PT_PERF_BROKEN;
    return false;
}

struct pt_error *pt_perf_records_next(struct pt_perf_records *records,
                                      struct pt_perf_record *record)
{
    while (!records->ending) {
        struct pt_cursor plain = plain_rest(records);
        if (pt_perf_record_take(&plain, record)) {
            records->plain_used += record->whole.left;
            return NULL;
        }
        if (claimed_size(plain) < HEADER_BYTES) {
            records->ending = PT_PERF_BROKEN;
        } else if (records->draining) {
            PT_TRY(unpack(records));
        } else {
            PT_TRY(next_stored(records, record));
            if (!records->ending && open_record(records, record))
                return NULL;
        }
    }
    return NULL;
}
