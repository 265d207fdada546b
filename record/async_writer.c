#include "record/async_writer.h"

#include "record/worker.h"

#include <string.h>

/* Beyond this the recorder waits for the disk, and misses ticks rather than growing. */
enum {
    MOST_BATCH_BYTES = 16 << 20
};

struct entry {
    enum pt_record_kind kind;
    uint32_t schema; /* the index of the next copy in `schemas`, if one is made */
    struct pt_snapshot snapshot;
    size_t sample_count;
};

struct batch {
    PT_VEC(struct entry) entries;
    PT_VEC(struct pt_reading) readings;
    PT_VEC(uint8_t) states;
    PT_VEC(struct pt_context_reading) context;
    PT_VEC(struct pt_sample) samples;
    /*
     * A schema only grows, and its last state describes all earlier data, so one copy for each
     * segment in the batch is enough.
     */
    PT_VEC(struct pt_schema) schemas;
};

struct writer {
    struct pt_sink sink;
    const struct pt_schema *open; /* the caller's, or NULL between segments */
    bool copied, broken;
    uint64_t copied_revision;
    struct batch filling;
    struct pt_sink *copy; /* another such writer, or NULL */

    /* The rest is the worker's while it is busy. */
    struct worker worker;
    struct batch writing;
    struct pt_schema schema;
    struct store *store;
};

static void empty_batch(struct batch *batch)
{
    PT_EACH (schema, &batch->schemas)
        pt_schema_deinit(schema);
    batch->entries.len = batch->readings.len = batch->states.len = 0;
    batch->context.len = batch->samples.len = batch->schemas.len = 0;
}

static void batch_deinit(struct batch *batch)
{
    empty_batch(batch);
    pt_vec_deinit(&batch->entries);
    pt_vec_deinit(&batch->readings);
    pt_vec_deinit(&batch->states);
    pt_vec_deinit(&batch->context);
    pt_vec_deinit(&batch->samples);
    pt_vec_deinit(&batch->schemas);
}

static size_t batch_bytes(const struct batch *batch)
{
    return batch->entries.len * sizeof *batch->entries.at +
           batch->readings.len * sizeof *batch->readings.at +
           batch->context.len * sizeof *batch->context.at +
           batch->samples.len * sizeof *batch->samples.at;
}

static void adopt_schema(struct writer *writer, size_t index)
{
    if (index == writer->writing.schemas.len)
        return;
    struct pt_schema *copy = &writer->writing.schemas.at[index];
    pt_schema_deinit(&writer->schema);
    writer->schema = *copy;
    *copy = (struct pt_schema){0};
}

static struct pt_error *write_batch(void *context)
{
    struct writer *writer = context;
    struct batch *batch = &writer->writing;
    size_t readings = 0, context_readings = 0, samples = 0, schema = 0;
    adopt_schema(writer, 0);
    PT_EACH (entry, &batch->entries) {
        if (entry->schema != schema)
            adopt_schema(writer, schema = entry->schema);
        struct pt_record record = {.kind = entry->kind,
                                   .schema = &writer->schema,
                                   .snapshot = entry->snapshot,
                                   .sample_count = entry->sample_count};
        if (entry->snapshot.count) {
            record.snapshot.readings = batch->readings.at + readings;
            record.snapshot.states = batch->states.at + readings;
        }
        if (entry->snapshot.context_count)
            record.snapshot.context = batch->context.at + context_readings;
        if (entry->sample_count)
            record.samples = batch->samples.at + samples;
        readings += entry->snapshot.count;
        context_readings += entry->snapshot.context_count;
        samples += entry->sample_count;
        PT_TRY(store_put(writer->store, &record));
    }
    empty_batch(batch);
    return store_flush(writer->store);
}

static struct pt_error *copy_schema(struct writer *writer)
{
    struct batch *batch = &writer->filling;
    PT_TRY(pt_vec_resize(&batch->schemas, batch->schemas.len + 1));
    struct pt_schema *copy = &batch->schemas.at[batch->schemas.len - 1];
    PT_TRY(pt_schema_copy(copy, writer->open));
    copy->revision = writer->copied_revision = writer->open->revision;
    writer->copied = true;
    return NULL;
}

static struct pt_error *hand_over(struct writer *writer, bool background)
{
    PT_TRY(worker_wait(&writer->worker));
    if (writer->open && (!writer->copied || writer->copied_revision != writer->open->revision))
        PT_TRY(copy_schema(writer));
    if (!writer->filling.entries.len && !writer->filling.schemas.len)
        return NULL;
    struct batch spare = writer->writing;
    writer->writing = writer->filling;
    writer->filling = spare;
    if (!background)
        return write_batch(writer);
    worker_start(&writer->worker, write_batch, writer);
    return NULL;
}

/* The batches and the file are in no known state after an error. */
static struct pt_error *check(struct writer *writer, struct pt_error *error)
{
    writer->broken |= error != NULL;
    return error;
}

#define APPEND(vec, items, count)                                                                  \
    do {                                                                                           \
        if (count) {                                                                               \
            PT_TRY(pt_vec_reserve(vec, (vec)->len + (count)));                                     \
            memcpy((vec)->at + (vec)->len, items, (count) * sizeof *(items));                      \
            (vec)->len += (count);                                                                 \
        }                                                                                          \
    } while (0)

static struct pt_error *add(struct writer *writer, const struct pt_record *record)
{
    struct batch *batch = &writer->filling;
    struct entry entry = {record->kind, (uint32_t)batch->schemas.len, record->snapshot,
                          record->sample_count};
    APPEND(&batch->readings, entry.snapshot.readings, entry.snapshot.count);
    APPEND(&batch->states, entry.snapshot.states, entry.snapshot.count);
    APPEND(&batch->context, entry.snapshot.context, entry.snapshot.context_count);
    APPEND(&batch->samples, record->samples, entry.sample_count);
    PT_TRY(pt_vec_push(&batch->entries, entry));
    if (record->kind == PT_RECORD_BEGIN) {
        writer->open = record->schema;
        writer->copied = false;
    } else if (record->kind == PT_RECORD_END) {
        PT_TRY(copy_schema(writer));
        writer->open = NULL;
    }
    return batch_bytes(batch) > MOST_BATCH_BYTES ? hand_over(writer, true) : NULL;
}

static struct pt_error *put(struct pt_sink *sink, const struct pt_record *record)
{
    struct writer *writer = (struct writer *)sink;
    if (writer->copy && record->kind != PT_RECORD_NONE)
        pt_error_destroy(put(writer->copy, record));
    return writer->broken ? NULL : check(writer, add(writer, record));
}

struct pt_error *async_writer_offer(struct pt_sink *sink, bool *taken)
{
    struct writer *writer = (struct writer *)sink;
    if (writer->copy)
        pt_error_destroy(async_writer_offer(writer->copy, taken));
    *taken = !worker_busy(&writer->worker);
    return writer->broken || !*taken ? NULL : check(writer, hand_over(writer, true));
}

static struct pt_error *drain(struct writer *writer)
{
    struct pt_error *error = worker_wait(&writer->worker);
    /* A thread would only slow a short recording down, but a wait for one can be interrupted. */
    if (!error && !writer->broken)
        error = hand_over(writer, store_may_block(writer->store));
    return check(writer, pt_error_first(error, worker_wait(&writer->worker)));
}

struct pt_error *async_writer_drain(struct pt_sink *sink)
{
    struct writer *writer = (struct writer *)sink;
    if (writer->copy)
        pt_error_destroy(async_writer_offer(writer->copy, &(bool){false}));
    return drain(writer);
}

struct pt_error *async_writer_release_schema(struct pt_sink *sink)
{
    struct writer *writer = (struct writer *)sink;
    /* A run that never started leaves no trace. */
    struct batch *batch = &writer->filling;
    if (batch->entries.len && batch->entries.at[batch->entries.len - 1].kind == PT_RECORD_BEGIN) {
        batch->entries.len--;
        writer->open = NULL;
    }
    struct pt_error *error = drain(writer);
    writer->broken |= writer->open != NULL;
    if (writer->copy)
        pt_error_destroy(async_writer_release_schema(writer->copy));
    return error;
}

static void destroy(struct pt_sink *sink)
{
    struct writer *writer = (struct writer *)sink;
    pt_sink_destroy(writer->copy);
    pt_error_destroy(worker_wait(&writer->worker));
    batch_deinit(&writer->filling);
    batch_deinit(&writer->writing);
    pt_schema_deinit(&writer->schema);
    free(writer);
}

struct pt_error *async_writer_create(struct store *store, struct pt_sink **sink)
{
    struct writer *writer = malloc(sizeof *writer);
    if (!writer)
        return pt_fail_memory();
    *writer = (struct writer){.sink = {put, destroy}, .store = store};
    *sink = &writer->sink;
    return NULL;
}

struct pt_error *async_writer_add_copy(struct pt_sink *sink, struct store *store)
{
    return async_writer_create(store, &((struct writer *)sink)->copy);
}
