/*
 * The sink that writes a recording. It collects snapshots and samples until a block is full or the
 * caller flushes, and then encodes and appends the block. The whole schema is written before the
 * first block that needs it, again now and then, and at the end of the segment, so that any copy
 * can stand in for a damaged one.
 */
#include "format/codec/codec.h"
#include "format/codec/context_codec.h"
#include "format/codec/sample_codec.h"
#include "format/codec/schema_codec.h"
#include "format/tape/block.h"
#include "format/tape/tape.h"
#include "lib/base/output.h"
#include "lib/base/parse.h"
#include "lib/model/facts.h"

#include <string.h>

#define HOUR_NS (3600 * PT_SECOND)

enum {
    SCHEMA_SPACING = 256, /* another copy follows this many times its size in other blocks */
    /* With less than these before it, one more block would add too much to the size. */
    LEAST_BLOCKS_IN_HOUR = 3,
    LEAST_BYTES_FOR_SERIES = 2500,
    LEAST_ROWS_TO_SPARE = 64
};

struct writer {
    struct pt_sink sink;
    int fd;
    const char *name;
    struct pt_encoder *encoder;
    uint64_t features;              /* that the recording's header requires */
    size_t short_blocks;            /* that flushing made, beyond the first of each segment */
    struct pt_block next;           /* the id, sequence, segment, schema and position to use */
    const struct pt_schema *schema; /* of the open segment */
    uint64_t revision, time_ns;
    unsigned copies; /* of this revision */
    uint64_t schema_bytes, bytes_since_schema, segment_bytes;
    uint64_t hour, full_blocks; /* of the run, that the latest interval is in; and in that hour */
    struct pt_rows rows;
    struct pt_context_encoder context;
    PT_VEC(struct pt_sample) samples;
    struct pt_buf payload, out;
    bool no_zstd;
};

/* Sends `payload`. `block` gives the type, flags, count and times. */
static struct pt_error *write_block(struct writer *writer, struct pt_block block)
{
    block.id = writer->next.id;
    block.sequence = writer->next.sequence++;
    block.segment = writer->next.segment;
    block.schema = writer->next.schema;
    block.position = writer->next.position;
    block.flags |= PT_BLOCK_REQUIRED;
    if (writer->no_zstd)
        block.flags &= ~PT_BLOCK_ZSTD;
    PT_TRY(pt_buf_check(&writer->payload));
    PT_TRY(pt_block_put(&writer->out, &block, writer->payload.at, writer->payload.len));
    size_t size = writer->out.len;
    writer->bytes_since_schema += size;
    writer->segment_bytes += size;
    writer->payload.len = writer->out.len = 0;
    return pt_write_all(writer->fd, writer->out.at, size, writer->name);
}

static bool schema_changed(const struct writer *writer)
{
    return !writer->copies || writer->revision != writer->schema->revision;
}

static struct pt_error *write_schema(struct writer *writer, uint8_t flags)
{
    if (schema_changed(writer)) {
        writer->revision = writer->schema->revision;
        writer->next.schema = writer->next.sequence;
        writer->copies = 0;
    }
    writer->copies++;
    writer->bytes_since_schema = 0;
    pt_schema_encode(&writer->payload, writer->schema);
    PT_TRY(write_block(writer, (struct pt_block){.type = PT_BLOCK_SCHEMA,
                                                 .flags = flags | PT_BLOCK_ZSTD,
                                                 .start_ns = writer->time_ns,
                                                 .end_ns = writer->time_ns}));
    writer->schema_bytes = writer->bytes_since_schema;
    writer->bytes_since_schema = 0;
    return NULL;
}

static struct pt_error *describe(struct writer *writer)
{
    bool due = writer->bytes_since_schema > SCHEMA_SPACING * writer->schema_bytes;
    return schema_changed(writer) || due ? write_schema(writer, 0) : NULL;
}

static struct pt_error *write_rows(struct writer *writer)
{
    struct pt_rows *rows = &writer->rows;
    uint32_t count = (uint32_t)pt_rows_count(rows);
    if (!count)
        return NULL;
    PT_TRY(describe(writer));
    PT_TRY(pt_encode(writer->encoder, rows, writer->schema, &writer->payload));
    PT_TRY(pt_context_encode(&writer->context, &writer->payload));
    /* Only the columns' plans compress, and in a large block they are too small a part. */
    bool small = writer->payload.len < (1 << 20);
    uint8_t flags = (small ? PT_BLOCK_ZSTD : 0) | (pt_rows_rise(rows) ? PT_BLOCK_RISES : 0);
    writer->time_ns = rows->heads.at[count].time_ns;
    PT_TRY(write_block(writer, (struct pt_block){.type = PT_BLOCK_SNAPSHOTS,
                                                 .flags = flags,
                                                 .count = count,
                                                 .start_ns = rows->heads.at[0].time_ns,
                                                 .end_ns = writer->time_ns}));
    writer->next.position += count;
    pt_rows_start_next(rows);
    return NULL;
}

static struct pt_error *write_samples(struct writer *writer)
{
    struct pt_block block = {.type = PT_BLOCK_SAMPLES,
                             .flags = PT_BLOCK_ZSTD,
                             .count = (uint32_t)writer->samples.len,
                             .start_ns = UINT64_MAX};
    if (!block.count)
        return NULL;
    PT_EACH (sample, &writer->samples) {
        block.start_ns = PT_MIN(block.start_ns, sample->time_ns);
        block.end_ns = PT_MAX(block.end_ns, sample->time_ns);
    }
    PT_TRY(describe(writer));
    PT_TRY(pt_samples_encode(&writer->payload, writer->samples.at, block.count, writer->schema));
    writer->samples.len = 0;
    return write_block(writer, block);
}

struct pt_error *pt_tape_flush(struct pt_sink *sink)
{
    struct writer *writer = (struct writer *)sink;
    if (!writer->schema)
        return NULL;
    bool data = pt_rows_count(&writer->rows) || writer->samples.len;
    writer->short_blocks += data;
    PT_TRY(describe(writer));
    PT_TRY(write_rows(writer));
    PT_TRY(write_samples(writer));
    /* The closing copy may never come. */
    return data && writer->copies < 2 ? write_schema(writer, 0) : NULL;
}

void pt_tape_skip_zstd(struct pt_sink *writer)
{
    ((struct writer *)writer)->no_zstd = true;
}

bool pt_tape_fragmented(const struct pt_sink *writer)
{
    return ((const struct writer *)writer)->short_blocks > 0;
}

/* A report by the hour has to decode the blocks that lie across the hours, so few should. */
static bool starts_block(struct writer *writer, const struct pt_snapshot *snapshot)
{
    const struct pt_rows *rows = &writer->rows;
    uint64_t start_ns = rows->heads.len ? rows->heads.at[rows->heads.len - 1].time_ns : 0;
    uint64_t hour = (start_ns + (snapshot->time_ns - start_ns) / 2) / HOUR_NS;
    bool full = pt_rows_full(rows, snapshot->count) ||
                pt_rows_full(&writer->context.rows, snapshot->context_count);
    bool ends_hour = hour != writer->hour && writer->full_blocks >= LEAST_BLOCKS_IN_HOUR;
    writer->full_blocks = hour == writer->hour ? writer->full_blocks + full : 0;
    writer->hour = hour;
    return full || ends_hour;
}

static struct pt_error *add_snapshot(struct writer *writer, const struct pt_snapshot *snapshot)
{
    const struct pt_rows *rows = &writer->rows;
    if (snapshot->count > writer->schema->series.len ||
        snapshot->context_count > writer->schema->context.len ||
        snapshot->phase > writer->schema->phases.len)
        return pt_fail(PT_ERROR_USAGE, "a snapshot does not match its schema");
    if (rows->heads.len && snapshot->time_ns < rows->heads.at[rows->heads.len - 1].time_ns)
        return pt_fail(PT_ERROR_USAGE, "a snapshot is earlier than the one before it");
    if (starts_block(writer, snapshot))
        PT_TRY(write_rows(writer));
    PT_TRY(pt_context_encoder_add(&writer->context, writer->schema, snapshot));
    return pt_rows_add(&writer->rows, snapshot);
}

static struct pt_error *add_samples(struct writer *writer, const struct pt_record *record)
{
    for (size_t i = 0; i < record->sample_count; i++) {
        if (writer->samples.len == PT_BLOCK_MOST_SAMPLES)
            PT_TRY(write_samples(writer));
        PT_TRY(pt_vec_push(&writer->samples, record->samples[i]));
    }
    return NULL;
}

static struct pt_error *close_segment(struct writer *writer)
{
    /* With the last snapshot in a block of its own, totals need not decode the rows before it. */
    if (pt_rows_count(&writer->rows) >= LEAST_ROWS_TO_SPARE &&
        writer->segment_bytes >
            LEAST_BYTES_FOR_SERIES * (writer->rows.series + writer->context.rows.series + 1)) {
        writer->rows.held_back = writer->context.rows.held_back = 1;
        PT_TRY(write_rows(writer));
    }
    PT_TRY(write_rows(writer));
    PT_TRY(write_samples(writer));
    if (!writer->copies)
        PT_TRY(write_schema(writer, 0));
    PT_TRY(write_schema(writer, PT_BLOCK_CLOSES));
    pt_rows_deinit(&writer->rows);
    pt_rows_deinit(&writer->context.rows);
    writer->schema = NULL;
    return NULL;
}

/* The header goes out with the first block. */
static void begin_recording(struct writer *writer, uint64_t features)
{
    writer->next = (struct pt_block){.id = (uint32_t)pt_random_id()};
    writer->features = features;
    writer->copies = 0;
    writer->out.len = 0;
    pt_tape_header_put(&writer->out,
                       &(struct pt_tape_header){PT_TAPE_VERSION, features, .id = writer->next.id});
}

static struct pt_error *end_recording(struct writer *writer)
{
    return write_block(writer, (struct pt_block){.type = PT_BLOCK_END,
                                                 .start_ns = writer->time_ns,
                                                 .end_ns = writer->time_ns});
}

static uint64_t features_of(const struct pt_schema *schema)
{
    uint64_t features = pt_fact(schema, PT_FACT_CASE) ? PT_FEATURE_CASES : 0;
    PT_EACH (event, &schema->events)
        if (event->flags & PT_EVENT_OF_PROCESS && event->flags & PT_EVENT_GAUGE)
            features |= PT_FEATURE_PROCESS_LEVELS;
    return features;
}

/* A header cannot be changed once it is written, so a feature that comes late starts another. */
static struct pt_error *require_features(struct writer *writer, const struct pt_schema *schema)
{
    uint64_t features = writer->features | features_of(schema);
    if (features == writer->features)
        return NULL;
    if (writer->next.sequence)
        PT_TRY(end_recording(writer));
    begin_recording(writer, features);
    return NULL;
}

static struct pt_error *put(struct pt_sink *sink, const struct pt_record *record)
{
    struct writer *writer = (struct writer *)sink;
    bool outside = record->kind == PT_RECORD_BEGIN || record->kind == PT_RECORD_NONE;
    if (outside != !writer->schema)
        return pt_fail(PT_ERROR_USAGE, "records are out of order");
    switch (record->kind) {
    case PT_RECORD_BEGIN:
        PT_TRY(require_features(writer, record->schema));
        writer->schema = record->schema;
        writer->next.segment += writer->copies > 0;
        writer->next.position = writer->copies = 0;
        writer->time_ns = writer->segment_bytes = writer->full_blocks = 0;
        return NULL;
    case PT_RECORD_SNAPSHOT:
        return add_snapshot(writer, &record->snapshot);
    case PT_RECORD_SAMPLES:
        return add_samples(writer, record);
    case PT_RECORD_END:
        return close_segment(writer);
    default:
        return end_recording(writer);
    }
}

static void destroy(struct pt_sink *sink)
{
    struct writer *writer = (struct writer *)sink;
    pt_encoder_destroy(writer->encoder);
    pt_context_encoder_deinit(&writer->context);
    pt_rows_deinit(&writer->rows);
    pt_vec_deinit(&writer->samples);
    pt_buf_deinit(&writer->payload);
    pt_buf_deinit(&writer->out);
    free(writer);
}

struct pt_error *pt_tape_writer_create(int fd, const char *name, bool live, struct pt_sink **sink)
{
    struct writer *writer = malloc(sizeof *writer);
    if (!writer)
        return pt_fail_memory();
    *writer =
        (struct writer){.sink = {put, destroy}, .fd = fd, .name = name, .context.quick = live};
    begin_recording(writer, 0);
    struct pt_error *error = pt_encoder_create(live, &writer->encoder);
    if (error)
        destroy(&writer->sink);
    else
        *sink = &writer->sink;
    return error;
}
