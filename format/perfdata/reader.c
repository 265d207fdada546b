/*
 * The source that reads a perf.data file. A file holds either counts or samples, and its records
 * show which. Counts go to counts.c, and samples go through lib/mem's resolver, which puts them in
 * order of time and finds their mappings. A record that makes no sense is skipped, and counted as
 * damage.
 */
#include "format/perfdata/counts.h"
#include "format/perfdata/perfdata.h"
#include "lib/base/output.h"
#include "lib/base/parse.h"
#include "lib/mem/resolver.h"
#include "lib/model/facts.h"
#include "lib/model/tables.h"

enum {
    /* Records are queued to sort them by time. This bounds the queue in a file without rounds. */
    MOST_WAITING = 1 << 20,
    TRACE_ARM_SPE = 4,
};

struct reader {
    struct pt_source source;
    struct pt_input *input;
    const struct pt_log *log;
    struct pt_schema schema;
    struct pt_perf_description description;
    struct pt_perf_records records;
    struct pt_perf_counts counts;
    struct pt_resolver resolver;

    bool sampled;          /* an event has data addresses */
    bool releasing;        /* the resolver may have samples to give */
    uint64_t round_ns;     /* the newest time when the last round ended */
    struct pt_record next; /* PT_RECORD_NONE if there is none yet */
    bool open, between_segments, over;
};

static struct pt_error *refuse_profile(struct reader *reader)
{
    struct pt_perf_attrs *attrs = &reader->description.attrs;
    struct pt_event event;
    if (!attrs->list.len)
        return pt_fail(PT_ERROR_DATA, "it declares no events");
    PT_TRY(pt_perf_attrs_event(attrs, attrs->list.at, &event));
    return pt_fail(PT_ERROR_UNSUPPORTED,
                   "it is a sampling profile of %s, without counts or data addresses: open it with "
                   "perf report. perftape reads what perf stat record, perf c2c record, perf mem "
                   "record and perf record -d write",
                   event.name);
}

static bool samples_addresses(struct reader *reader)
{
    if (!reader->sampled)
        PT_EACH (attr, &reader->description.attrs.list)
            reader->sampled |= !!(attr->attr.sample_type & PERF_SAMPLE_ADDR);
    return reader->sampled;
}

static struct pt_error *release(struct reader *reader, uint64_t until_ns)
{
    if (!reader->resolver.schema)
        pt_resolver_begin(&reader->resolver, &reader->schema);
    reader->releasing = true;
    return pt_queue_release(&reader->resolver.queue, until_ns);
}

/* perf empties each CPU's ring once in a round: what is older than the last round is all here. */
static struct pt_error *end_round(struct reader *reader)
{
    const struct pt_queue *queue = &reader->resolver.queue;
    uint64_t until_ns = reader->round_ns;
    reader->round_ns = queue->newest_ns;
    return reader->sampled ? release(reader, until_ns) : NULL;
}

static struct pt_error *read_activity(struct reader *reader, struct pt_perf_record *record)
{
    const struct pt_perf_attrs *attrs = &reader->description.attrs;
    if (!samples_addresses(reader))
        return refuse_profile(reader);
    const struct pt_perf_attr *attr = attrs->list.at;
    uint64_t id = attrs->list.len > 1 ? pt_record_event_id(record->whole, &attr->attr) : 0;
    const struct pt_perf_attr *named = id ? pt_perf_attrs_find(attrs, id, &(uint32_t){0}) : NULL;
    struct pt_activity activity;
    struct pt_file_id file;
    record->body.failed =
        !pt_activity_decode(record->whole, &(named ? named : attr)->attr, &activity, &file) ||
        (id && !named && record->type == PERF_RECORD_SAMPLE);
    /* In the end perf repeats its totals of lost samples, which were counted as they came. */
    if (record->body.failed || (record->type == PERF_RECORD_LOST_SAMPLES && !activity.time_ns))
        return NULL;
    PT_TRY(pt_resolver_add(&reader->resolver, &activity, &file));
    return pt_queue_length(&reader->resolver.queue) < MOST_WAITING ? NULL
                                                                   : release(reader, UINT64_MAX);
}

static struct pt_error *read_attr(struct reader *reader, struct pt_cursor *in)
{
    struct pt_cursor head = *in;
    uint64_t size = pt_cursor_le(&head, 8) >> 32;
    struct pt_cursor attr = pt_cursor_take(in, size ? size : PERF_ATTR_SIZE_VER0);
    return pt_perf_attrs_add(&reader->description.attrs, attr, *in);
}

static struct pt_error *read_counts(struct reader *reader, struct pt_perf_record *record)
{
    bool describes = record->type == PT_PERF_THREAD_MAP || record->type == PT_PERF_CPU_MAP;
    if (reader->sampled)
        return NULL;
    reader->description.counts |= !describes;
    reader->next = (struct pt_record){.schema = &reader->schema};
    PT_TRY(pt_perf_counts_read(&reader->counts, record, &reader->next.snapshot));
    if (reader->next.snapshot.count) {
        reader->next.kind = PT_RECORD_SNAPSHOT;
        reader->source.health.snapshots++;
    }
    return NULL;
}

static struct pt_error *read_record(struct reader *reader, struct pt_perf_record *record)
{
    struct pt_perf_description *description = &reader->description;
    switch (record->type) {
    case 0: /* no record has this type, but one that was zeroed */
        record->body.failed = true;
        return NULL;
    case PT_PERF_ATTR:
        return read_attr(reader, &record->body);
    case PT_PERF_EVENT_UPDATE:
        return pt_perf_attrs_update(&description->attrs, &record->body);
    case PT_PERF_FEATURE:
        return pt_perf_feature_read(description, pt_cursor_le(&record->body, 8), &record->body);
    case PT_PERF_BUILD_ID:
        return pt_perf_build_id_read(description, record);
    case PT_PERF_ROUND:
        return end_round(reader);
    case PT_PERF_TRACE_INFO:
        return pt_fail(PT_ERROR_UNSUPPORTED, "it holds %s, which perftape cannot decode",
                       pt_cursor_le(&record->body, 4) == TRACE_ARM_SPE ? "an Arm SPE trace"
                                                                       : "a hardware trace");
    case PT_PERF_THREAD_MAP ... PT_PERF_STAT_ROUND:
        return read_counts(reader, record);
    default:
        return record->type >= PT_PERF_ATTR || description->counts ? NULL
                                                                   : read_activity(reader, record);
    }
}

static void damaged(struct reader *reader, const char *what)
{
    reader->counts.skipped = true;
    if (!reader->source.health.damaged++ || reader->records.ending)
        pt_warn(reader->log, "%s is damaged at byte %llu: %s", reader->input->name,
                (unsigned long long)reader->input->offset, what);
}

static struct pt_error *end_counts(struct reader *reader)
{
    PT_TRY(pt_perf_counts_finish(&reader->counts));
    if (!reader->counts.skipped)
        return NULL;
    reader->next = (struct pt_record){.kind = PT_RECORD_SNAPSHOT, .schema = &reader->schema};
    return pt_perf_counts_break(&reader->counts, &reader->next.snapshot);
}

static struct pt_error *read_more(struct reader *reader)
{
    struct pt_perf_record record;
    PT_TRY(pt_perf_records_next(&reader->records, &record));
    reader->source.health.bytes_read = reader->input->offset;
    if (reader->records.ending == PT_PERF_BROKEN)
        damaged(reader, "nothing after it can be read");
    if (reader->records.ending && reader->description.counts)
        return end_counts(reader);
    if (reader->records.ending)
        return samples_addresses(reader) ? release(reader, UINT64_MAX) : refuse_profile(reader);
    PT_TRY(read_record(reader, &record));
    if (record.body.failed)
        damaged(reader, "records that make no sense are skipped");
    return NULL;
}

static struct pt_error *take_samples(struct reader *reader)
{
    struct pt_resolver *resolver = &reader->resolver;
    if (reader->open && pt_resolver_wants_segment(resolver)) {
        reader->between_segments = true;
        reader->next = (struct pt_record){.kind = PT_RECORD_END, .schema = &reader->schema};
        return NULL;
    }
    PT_TRY(pt_resolver_next(resolver, &reader->next));
    if (resolver->has_origin && reader->description.epoch_ns && !reader->schema.epoch_ns) {
        reader->schema.epoch_ns = reader->description.epoch_ns + resolver->origin_ns;
        reader->schema.revision++;
    }
    if (!reader->next.sample_count) {
        reader->next.kind = PT_RECORD_NONE;
        reader->releasing = false;
    }
    return NULL;
}

/* The next segment keeps the facts and the CPUs. */
static struct pt_error *start_next_segment(struct reader *reader)
{
    static const enum pt_table_id emptied[] = {PT_TABLE_PLACES, PT_TABLE_INCIDENTS, PT_TABLE_MAPS,
                                               PT_TABLE_SYMBOLS};
    for (size_t i = 0; i < PT_COUNT(emptied); i++)
        PT_TRY(pt_table_resize(&reader->schema, emptied[i], 0));
    reader->schema.part++;
    reader->between_segments = false;
    pt_resolver_begin(&reader->resolver, &reader->schema);
    return NULL;
}

static struct pt_error *finish(struct reader *reader)
{
    struct pt_health *health = &reader->source.health;
    const struct pt_resolver *resolver = &reader->resolver;
    const char *name = reader->input->name;
    uint64_t time_ns = PT_MAX(reader->counts.time_ns, resolver->time_ns);
    /* A pipe has no mark at its end, but every complete run has at least one round. */
    health->unfinished = reader->description.unfinished ||
                         reader->records.ending == PT_PERF_CUT_SHORT ||
                         (reader->description.counts && !health->snapshots && !health->damaged);
    health->bytes_read = PT_MAX(health->bytes_read, health->bytes_total);
    if (health->unfinished)
        pt_warn(reader->log,
                "%s is unfinished (killed, cut short or still growing): read up to %.3f s", name,
                (double)time_ns / PT_SECOND);
    if (resolver->total && !resolver->with_address)
        pt_warn(reader->log, "%s is a sampling profile in which no sample has a data address",
                name);
    if (reader->description.counts && reader->description.cgroups)
        pt_warn(reader->log, "%s does not name its cgroups: each event is listed once for each",
                name);
    struct pt_incident incident = {PT_INCIDENT_UNFINISHED, PT_ANY, time_ns, time_ns, 0};
    if (health->unfinished)
        PT_TRY(pt_schema_add_incident(&reader->schema, incident));
    incident.kind = PT_INCIDENT_DAMAGE;
    if (health->damaged)
        PT_TRY(pt_schema_add_incident(&reader->schema, incident));
    reader->over = true;
    reader->next = (struct pt_record){.kind = PT_RECORD_END, .schema = &reader->schema};
    return NULL;
}

static struct pt_error *advance(struct reader *reader)
{
    if (reader->between_segments)
        return start_next_segment(reader);
    if (reader->releasing)
        return take_samples(reader);
    return reader->records.ending ? finish(reader) : read_more(reader);
}

static struct pt_error *next(struct pt_source *source, struct pt_record *record)
{
    struct reader *reader = (struct reader *)source;
    while (!reader->next.kind && !reader->over)
        PT_TRY(pt_error_at(advance(reader), "%s", reader->input->name));
    if (reader->next.kind && !reader->open) {
        /* Whether samples will take more than one segment is not known yet. */
        if (reader->sampled && !reader->schema.run_id)
            reader->schema.run_id = pt_random_id();
        *record = (struct pt_record){.kind = PT_RECORD_BEGIN, .schema = &reader->schema};
    } else {
        *record = reader->next;
        reader->next.kind = PT_RECORD_NONE;
    }
    reader->open = record->kind != PT_RECORD_END;
    return NULL;
}

static void destroy(struct pt_source *source)
{
    struct reader *reader = (struct reader *)source;
    pt_resolver_deinit(&reader->resolver);
    pt_perf_counts_deinit(&reader->counts);
    pt_perf_records_deinit(&reader->records);
    pt_perf_attrs_deinit(&reader->description.attrs);
    pt_schema_deinit(&reader->schema);
    free(reader);
}

static struct pt_error *start(struct reader *reader)
{
    reader->description.schema = &reader->schema;
    reader->description.files = &reader->resolver.files;
    reader->counts.description = &reader->description;
    reader->resolver.log = reader->log;
    /* perf rewrites the header as it finishes, so its files cannot be followed. */
    reader->input->wait = NULL;
    PT_TRY(pt_fact_set(&reader->schema, PT_FACT_IMPORTED_FROM, "perf.data"));
    PT_TRY(pt_perf_header_read(&reader->description, reader->input, &reader->records));
    reader->source.health = (struct pt_health){.format = "perf.data",
                                               .bytes_total = reader->input->size,
                                               .damaged = reader->description.damaged};
    if (reader->description.damaged)
        pt_warn(reader->log, "%s is damaged: some of what describes its machine and events is lost",
                reader->input->name);
    return NULL;
}

struct pt_error *pt_perfdata_reader_create(struct pt_input *input,
                                           const struct pt_read_options *options,
                                           struct pt_source **source)
{
    struct reader *reader = malloc(sizeof *reader);
    if (!reader)
        return pt_fail_memory();
    *reader = (struct reader){.source = {next, destroy}, .input = input, .log = &options->log};
    struct pt_error *error = pt_error_at(start(reader), "%s", input->name);
    if (error)
        destroy(&reader->source);
    else
        *source = &reader->source;
    return error;
}
