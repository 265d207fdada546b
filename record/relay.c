#include "record/relay.h"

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
    PT_VEC(struct pt_sample) samples;
    /* A later schema serves earlier data, so one copy for each segment in the batch is enough. */
    PT_VEC(struct pt_schema) schemas;
};

struct relay {
    struct pt_sink sink;
    const struct pt_schema *open; /* the caller's, or NULL between segments */
    bool copied, broken, may_block;
    uint64_t copied_revision;
    struct batch filling;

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
    batch->samples.len = batch->schemas.len = 0;
}

static void batch_deinit(struct batch *batch)
{
    empty_batch(batch);
    pt_vec_deinit(&batch->entries);
    pt_vec_deinit(&batch->readings);
    pt_vec_deinit(&batch->states);
    pt_vec_deinit(&batch->samples);
    pt_vec_deinit(&batch->schemas);
}

static size_t batch_bytes(const struct batch *batch)
{
    return batch->entries.len * sizeof *batch->entries.at +
           batch->readings.len * sizeof *batch->readings.at +
           batch->samples.len * sizeof *batch->samples.at;
}

static void adopt_schema(struct relay *relay, size_t index)
{
    if (index == relay->writing.schemas.len)
        return;
    struct pt_schema *copy = &relay->writing.schemas.at[index];
    pt_schema_deinit(&relay->schema);
    relay->schema = *copy;
    *copy = (struct pt_schema){0};
}

static struct pt_error *write_batch(void *context)
{
    struct relay *relay = context;
    struct batch *batch = &relay->writing;
    size_t readings = 0, samples = 0, schema = 0;
    adopt_schema(relay, 0);
    PT_EACH (entry, &batch->entries) {
        if (entry->schema != schema)
            adopt_schema(relay, schema = entry->schema);
        struct pt_record record = {.kind = entry->kind,
                                   .schema = &relay->schema,
                                   .snapshot = entry->snapshot,
                                   .sample_count = entry->sample_count};
        if (entry->snapshot.count) {
            record.snapshot.readings = batch->readings.at + readings;
            record.snapshot.states = batch->states.at + readings;
        }
        if (entry->sample_count)
            record.samples = batch->samples.at + samples;
        readings += entry->snapshot.count;
        samples += entry->sample_count;
        PT_TRY(store_put(relay->store, &record));
    }
    empty_batch(batch);
    return store_flush(relay->store);
}

static struct pt_error *copy_schema(struct relay *relay)
{
    struct batch *batch = &relay->filling;
    PT_TRY(pt_vec_resize(&batch->schemas, batch->schemas.len + 1));
    struct pt_schema *copy = &batch->schemas.at[batch->schemas.len - 1];
    PT_TRY(pt_schema_copy(copy, relay->open));
    copy->revision = relay->copied_revision = relay->open->revision;
    relay->copied = true;
    return NULL;
}

static struct pt_error *hand_over(struct relay *relay, bool background)
{
    PT_TRY(worker_wait(&relay->worker));
    if (relay->open && (!relay->copied || relay->copied_revision != relay->open->revision))
        PT_TRY(copy_schema(relay));
    if (!relay->filling.entries.len && !relay->filling.schemas.len)
        return NULL;
    struct batch spare = relay->writing;
    relay->writing = relay->filling;
    relay->filling = spare;
    if (!background)
        return write_batch(relay);
    worker_start(&relay->worker, write_batch, relay);
    return NULL;
}

/* The batches and the file are in no known state after an error. */
static struct pt_error *check(struct relay *relay, struct pt_error *error)
{
    relay->broken |= error != NULL;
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

static struct pt_error *add(struct relay *relay, const struct pt_record *record)
{
    struct batch *batch = &relay->filling;
    struct entry entry = {record->kind, (uint32_t)batch->schemas.len, record->snapshot,
                          record->sample_count};
    APPEND(&batch->readings, entry.snapshot.readings, entry.snapshot.count);
    APPEND(&batch->states, entry.snapshot.states, entry.snapshot.count);
    APPEND(&batch->samples, record->samples, entry.sample_count);
    PT_TRY(pt_vec_push(&batch->entries, entry));
    if (record->kind == PT_RECORD_BEGIN) {
        relay->open = record->schema;
        relay->copied = false;
    } else if (record->kind == PT_RECORD_END) {
        PT_TRY(copy_schema(relay));
        relay->open = NULL;
    }
    return batch_bytes(batch) > MOST_BATCH_BYTES ? hand_over(relay, true) : NULL;
}

static struct pt_error *put(struct pt_sink *sink, const struct pt_record *record)
{
    struct relay *relay = (struct relay *)sink;
    return relay->broken ? NULL : check(relay, add(relay, record));
}

struct pt_error *relay_offer(struct pt_sink *sink, bool *taken)
{
    struct relay *relay = (struct relay *)sink;
    *taken = !worker_busy(&relay->worker);
    return relay->broken || !*taken ? NULL : check(relay, hand_over(relay, true));
}

struct pt_error *relay_drain(struct pt_sink *sink)
{
    struct relay *relay = (struct relay *)sink;
    /* A thread would only slow a short recording down, but a wait for one can be interrupted. */
    struct pt_error *error = relay->broken ? NULL : hand_over(relay, relay->may_block);
    return check(relay, pt_error_first(error, worker_wait(&relay->worker)));
}

struct pt_error *relay_settle(struct pt_sink *sink)
{
    struct relay *relay = (struct relay *)sink;
    /* A run that never started leaves no trace. */
    struct batch *batch = &relay->filling;
    if (batch->entries.len && batch->entries.at[batch->entries.len - 1].kind == PT_RECORD_BEGIN) {
        batch->entries.len--;
        relay->open = NULL;
    }
    struct pt_error *error = relay_drain(sink);
    relay->broken |= relay->open != NULL;
    return error;
}

static void destroy(struct pt_sink *sink)
{
    struct relay *relay = (struct relay *)sink;
    pt_error_destroy(worker_wait(&relay->worker));
    batch_deinit(&relay->filling);
    batch_deinit(&relay->writing);
    pt_schema_deinit(&relay->schema);
    free(relay);
}

struct pt_error *relay_create(struct store *store, struct pt_sink **sink)
{
    struct relay *relay = malloc(sizeof *relay);
    if (!relay)
        return pt_fail_memory();
    *relay =
        (struct relay){.sink = {put, destroy}, .store = store, .may_block = store_is_stream(store)};
    *sink = &relay->sink;
    return NULL;
}
