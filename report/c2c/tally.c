#include "report/c2c/tally.h"

#include "lib/base/parse.h"
#include "lib/model/facts.h"

enum {
    REDACTED_BLOCK_BYTES = 128, /* redaction shuffles memory in blocks of this size */
    LONGEST_LIST = 16,
    BATCH = 64
};

/* Sites are scattered over memory, so they are looked up several at a time. */
struct batch {
    size_t count;
    struct c2c_site_key keys[BATCH];
    const struct pt_sample *samples[BATCH];
    pt_c2c_access accesses[BATCH];
};

#define USUAL_INTERVAL_NS (100 * PT_MS)

void c2c_tally_deinit(struct c2c_tally *tally)
{
    pt_vec_deinit(&tally->run_times);
    c2c_places_deinit(&tally->places);
    c2c_corrections_deinit(&tally->corrections);
    pt_keys_deinit(&tally->part_keys);
    pt_keys_deinit(&tally->site_keys);
    pt_vec_deinit(&tally->parts);
    pt_vec_deinit(&tally->sites);
    pt_vec_deinit(&tally->counts);
}

static int32_t scope_id(enum pt_scope scope, const struct pt_schema *schema,
                        const struct pt_sample *sample, const struct c2c_origin *origin)
{
    if (scope == PT_SCOPE_THREAD)
        return (int32_t)origin->thread;
    if (scope != PT_SCOPE_NODE)
        return scope == PT_SCOPE_CPU ? sample->cpu : 0;
    const struct pt_cpu *cpu = pt_schema_cpu(schema, sample->cpu);
    return cpu ? cpu->node : PT_ANY;
}

static struct pt_error *add_to_part(struct c2c_tally *tally, struct c2c_part_key key,
                                    pt_c2c_access access)
{
    uint32_t number;
    PT_TRY(pt_keys_add(&tally->part_keys, &key, sizeof key, &number));
    if (number == tally->parts.len)
        PT_TRY(pt_vec_resize(&tally->parts, number + 1));
    pt_c2c_add(&tally->parts.at[number], access, 1);
    return NULL;
}

/* `number` is the site's, or PT_NONE if that is not known yet. */
static struct pt_error *add_to_site(struct c2c_tally *tally, struct c2c_site_key *key,
                                    uint32_t number, const struct pt_sample *sample,
                                    pt_c2c_access access)
{
    uint32_t length = 0;
    if (number == PT_NONE)
        PT_TRY(pt_keys_add(&tally->site_keys, key, sizeof *key, &number));
    if (number == tally->sites.len)
        PT_TRY(pt_vec_push(&tally->sites, (struct c2c_site){0}));
    struct c2c_site *site = &tally->sites.at[number];
    uint32_t at = site->first_count;
    for (; at && tally->counts.at[at - 1].access != access; length++)
        at = tally->counts.at[at - 1].next;
    if (length == LONGEST_LIST) {
        key->overflow = access;
        return add_to_site(tally, key, PT_NONE, sample, access);
    }
    if (!at) {
        PT_TRY(pt_vec_push(&tally->counts,
                           (struct c2c_count){.access = access, .next = site->first_count}));
        at = site->first_count = (uint32_t)tally->counts.len;
    }
    struct c2c_count *count = &tally->counts.at[at - 1];
    count->samples++;
    count->latency.cycles += sample->latency;
    count->latency.loads += sample->latency != 0;
    if (sample->cpu >= 0)
        site->cpus |= 1ULL << sample->cpu % 64;
    return NULL;
}

static struct pt_error *add_batch(struct c2c_tally *tally, struct batch *batch)
{
    uint32_t numbers[BATCH];
    size_t count = batch->count;
    batch->count = 0;
    pt_keys_find_many(&tally->site_keys, batch->keys, sizeof *batch->keys, count, numbers);
    for (size_t i = 0; i < count; i++)
        if (numbers[i] != PT_NONE)
            __builtin_prefetch(&tally->counts.at[tally->sites.at[numbers[i]].first_count - 1]);
    for (size_t i = 0; i < count; i++)
        PT_TRY(
            add_to_site(tally, &batch->keys[i], numbers[i], batch->samples[i], batch->accesses[i]));
    return NULL;
}

/* As in perf, the kernel's access to a process's memory counts as unmapped. */
static bool is_mapped(const struct pt_schema *schema, const struct pt_sample *sample)
{
    if (!sample->data_map || !sample->code_map)
        return false;
    const struct pt_map *maps = schema->maps.at;
    return !((maps[sample->data_map - 1].flags ^ maps[sample->code_map - 1].flags) & PT_MAP_KERNEL);
}

static struct pt_error *add_sample(struct c2c_tally *tally, const struct pt_schema *schema,
                                   const struct pt_sample *sample, struct batch *batch)
{
    const struct pt_query *rows = tally->query->rows;
    uint32_t run = tally->timeline.run;
    const struct c2c_run_time *time = &tally->run_times.at[run - 1];
    if (!pt_range_has(time->range, sample->time_ns) ||
        (rows->cpus.len && !pt_list_has(&rows->cpus, sample->cpu)))
        return NULL;
    uint64_t window_ns = time->window_ns;
    struct c2c_site_key key = {
        .address = sample->address,
        .ip = sample->ip,
        .start_ns = window_ns ? (time->shift_ns + sample->time_ns) / window_ns * window_ns : 0,
        .first_cpu = PT_MAX(sample->cpu, 0) / 64 * 64,
    };
    PT_TRY(c2c_places_find(&tally->places, schema, run, sample, &key.origin));
    pt_c2c_access access = pt_c2c_decode(c2c_data_source(&tally->corrections, sample),
                                         sample->address, is_mapped(schema, sample));
    pt_c2c_add(&tally->totals, access, 1);
    const struct c2c_part_key part = {key.start_ns, window_ns || rows->per_run ? run : 0,
                                      scope_id(rows->scope, schema, sample, &key.origin)};
    PT_TRY(add_to_part(tally, part, access));
    if (tally->query->totals_only)
        return NULL;
    batch->keys[batch->count] = key;
    batch->samples[batch->count] = sample;
    batch->accesses[batch->count++] = access;
    return batch->count == BATCH ? add_batch(tally, batch) : NULL;
}

static struct pt_error *begin(struct c2c_tally *tally, const struct pt_record *record)
{
    const struct pt_schema *schema = record->schema;
    const struct pt_query *rows = tally->query->rows;
    bool new_run;
    PT_TRY(pt_timeline_begin(&tally->timeline, NULL, schema, &new_run));
    PT_TRY(c2c_corrections_begin(&tally->corrections, schema));
    uint64_t window_ns = rows->window_ns;
    if (!window_ns && rows->intervals)
        window_ns = schema->period_ns ? schema->period_ns : USUAL_INTERVAL_NS;
    const struct c2c_run_time time = {window_ns, .rotated = record->rotated};
    return new_run ? pt_vec_push(&tally->run_times, time) : NULL;
}

/* A perf.data file has its date only once it has a sample. */
static struct pt_error *update_time(struct c2c_tally *tally, const struct pt_schema *schema)
{
    const struct pt_query *rows = tally->query->rows;
    struct c2c_run_time *time = &tally->run_times.at[tally->timeline.run - 1];
    time->range = pt_timeline_range(&tally->timeline, rows);
    time->shift_ns = pt_query_shift(rows, schema);
    time->epoch_ns = rows->when.clock || time->rotated ? schema->epoch_ns : 0;
    return pt_timeline_check_date(&tally->timeline);
}

static struct pt_error *end(struct c2c_tally *tally, const struct pt_schema *schema)
{
    if (tally->query->line_size > REDACTED_BLOCK_BYTES && pt_fact(schema, PT_FACT_REDACTED))
        return pt_fail(PT_ERROR_USAGE, "a redacted recording has no lines of over %d bytes",
                       REDACTED_BLOCK_BYTES);
    tally->sampled |= (schema->flags & PT_SCHEMA_HAS_SAMPLES) != 0;
    PT_EACH (incident, &schema->incidents)
        if (incident->kind == PT_INCIDENT_LOST_SAMPLES)
            tally->lost_samples += incident->count;
    return c2c_places_end(&tally->places, schema, tally->timeline.run);
}

struct pt_error *c2c_tally_put(struct c2c_tally *tally, const struct pt_record *record)
{
    if (record->kind == PT_RECORD_BEGIN)
        return begin(tally, record);
    if (record->kind == PT_RECORD_END)
        return end(tally, record->schema);
    if (record->kind != PT_RECORD_SAMPLES)
        return NULL;
    tally->sampled = true;
    PT_TRY(update_time(tally, record->schema));
    struct batch batch = {0};
    for (size_t i = 0; i < record->sample_count; i++)
        PT_TRY(add_sample(tally, record->schema, &record->samples[i], &batch));
    return add_batch(tally, &batch);
}
