/*
 * The library's public writer (perftape/write.h), with which a program records counts of its own.
 * It builds a schema from the series that the caller adds, keeps the latest reading of each, and
 * passes snapshots to the tape writer. Each run is one segment, and all share the schema.
 */
#include "format/tape/tape.h"
#include "lib/base/clock.h"
#include "lib/base/output.h"
#include "lib/base/parse.h"
#include "lib/include/perftape/write.h"
#include "lib/linux/small_file.h"
#include "lib/model/facts.h"
#include "lib/pmu/machine.h"
#include "lib/pmu/topology.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

struct pt_writer {
    int fd;
    struct pt_arena arena;
    const char *path;
    struct pt_kernel kernel;
    struct pt_schema schema;
    struct pt_sink *sink;
    struct pt_keys events, places;
    PT_VEC(struct pt_reading) readings;
    PT_VEC(uint8_t) states;
    PT_VEC(bool) fresh; /* set since the last snapshot */
    uint32_t phase;
    uint64_t time_ns;
    bool open; /* the run's segment has begun */

    struct pt_keys cases;
    PT_VEC(uint32_t) last_round; /* of each case */
    uint32_t round;
};

static struct pt_error *put(struct pt_writer *writer, struct pt_record record)
{
    record.schema = &writer->schema;
    return writer->sink->put(writer->sink, &record);
}

/* As late as possible, so that the first run can still be given a case. */
static struct pt_error *open_segment(struct pt_writer *writer)
{
    if (writer->open)
        return NULL;
    writer->open = true;
    return put(writer, (struct pt_record){.kind = PT_RECORD_BEGIN});
}

static struct pt_error *begin(struct pt_writer *writer)
{
    writer->schema.epoch_ns = pt_clock_ns(CLOCK_REALTIME);
    PT_TRY(pt_arena_keep(&writer->arena, &writer->path));
    PT_TRY(pt_machine_describe(&writer->kernel, &writer->schema));
    PT_TRY(pt_fact_set(&writer->schema, PT_FACT_RECORDER, "libperftape " PT_VERSION));
    writer->fd = open(writer->path, O_WRONLY | O_CREAT | O_CLOEXEC, PT_TAPE_MODE);
    if (writer->fd < 0)
        return pt_fail_errno(errno, "cannot create %s", writer->path);
    /* open's mode is only for a new file. One that cannot be made private keeps its content. */
    PT_TRY(pt_make_private(writer->fd, writer->path));
    if (ftruncate(writer->fd, 0) && errno != EINVAL)
        return pt_fail_errno(errno, "cannot write %s", writer->path);
    return pt_tape_writer_create(writer->fd, writer->path, false, &writer->sink);
}

struct pt_error *pt_writer_create(const char *path, struct pt_writer **result)
{
    *result = NULL;
    struct pt_writer *writer = malloc(sizeof *writer);
    if (!writer)
        return pt_fail_memory();
    *writer = (struct pt_writer){.fd = -1, .path = path, .kernel = pt_kernel_real()};
    struct pt_error *error = begin(writer);
    if (error)
        pt_writer_destroy(writer);
    else
        *result = writer;
    return error;
}

void pt_writer_destroy(struct pt_writer *writer)
{
    if (!writer)
        return;
    pt_sink_destroy(writer->sink);
    if (writer->fd >= 0)
        close(writer->fd);
    pt_schema_deinit(&writer->schema);
    pt_keys_deinit(&writer->events);
    pt_keys_deinit(&writer->places);
    pt_keys_deinit(&writer->cases);
    pt_vec_deinit(&writer->last_round);
    pt_vec_deinit(&writer->readings);
    pt_vec_deinit(&writer->states);
    pt_vec_deinit(&writer->fresh);
    pt_arena_deinit(&writer->arena);
    free(writer);
}

struct pt_error *pt_writer_note(struct pt_writer *writer, const char *key, const char *value)
{
    const char *fact = pt_arena_printf(&writer->arena, PT_FACT_NOTE "%s", key);
    return fact ? pt_fact_set(&writer->schema, fact, value) : pt_fail_memory();
}

static struct pt_error *find_place(struct pt_writer *writer, int cpu, int tid, uint32_t *number)
{
    PT_TRY(pt_keys_add(&writer->places, (int[]){cpu, tid}, 2 * sizeof(int), number));
    if (*number < writer->schema.places.len)
        return NULL;
    if (cpu >= 0 && !pt_schema_cpu(&writer->schema, cpu))
        PT_TRY(
            pt_topology_describe_fully(&writer->kernel, &(pt_ints){&cpu, 1, 1}, &writer->schema));
    struct pt_buf name = {0};
    if (tid >= 0)
        pt_read_text(&name, "%s/%d/comm", writer->kernel.procfs, tid);
    struct pt_place place = PT_PLACE_ANYWHERE;
    place.cpu = cpu;
    place.tid = tid;
    place.thread = tid >= 0 && !name.len ? "thread" : name.at;
    struct pt_error *error =
        pt_error_first(pt_buf_check(&name), pt_schema_add_place(&writer->schema, place));
    pt_buf_deinit(&name);
    return error;
}

struct pt_error *pt_writer_add_series(struct pt_writer *writer, const char *name, const char *unit,
                                      double multiplier, int cpu, int tid)
{
    if (!name || !*name || !(multiplier > 0 && multiplier < 1e30) || cpu < PT_ANY || tid < PT_ANY)
        return pt_fail(PT_ERROR_USAGE,
                       "a series needs a name, a positive multiplier, and ids from -1");
    struct pt_schema *schema = &writer->schema;
    struct pt_event event = {.name = name, .unit = unit};
    pt_event_set_multiplier(&event, multiplier);
    uint32_t number, place;
    PT_TRY(pt_keys_add(&writer->events, name, strlen(name), &number));
    if (number == schema->events.len)
        PT_TRY(pt_schema_add_event(schema, event));
    PT_TRY(find_place(writer, cpu, tid, &place));
    PT_TRY(pt_schema_add_series(schema, number, place));
    PT_TRY(pt_vec_resize(&writer->readings, schema->series.len));
    PT_TRY(pt_vec_resize(&writer->states, schema->series.len));
    return pt_vec_resize(&writer->fresh, schema->series.len);
}

struct pt_error *pt_writer_set(struct pt_writer *writer, size_t series,
                               const struct pt_reading *reading)
{
    if (series >= writer->fresh.len)
        return pt_fail(PT_ERROR_USAGE, "there is no series %zu", series);
    writer->readings.at[series] = *reading;
    writer->fresh.at[series] = true;
    return NULL;
}

struct pt_error *pt_writer_snapshot(struct pt_writer *writer, uint64_t time_ns)
{
    if (time_ns < writer->time_ns)
        return pt_fail(PT_ERROR_USAGE, "a snapshot is earlier than the one before it");
    PT_TRY(open_segment(writer));
    writer->time_ns = time_ns;
    size_t count = writer->fresh.len;
    /* What a series counted while it was left out arrives with its next reading. */
    for (size_t i = 0; i < count; i++) {
        uint8_t *state = &writer->states.at[i];
        *state = !writer->fresh.at[i] ? PT_SHIFTED | PT_BEHIND
                 : *state & PT_BEHIND ? PT_LOADED | PT_SHIFTED
                                      : PT_LOADED;
    }
    const struct pt_snapshot snapshot = {
        time_ns, 0, writer->phase, count, writer->readings.at, writer->states.at};
    PT_TRY(put(writer, (struct pt_record){.kind = PT_RECORD_SNAPSHOT, .snapshot = snapshot}));
    PT_EACH (fresh, &writer->fresh)
        *fresh = false;
    return NULL;
}

struct pt_error *pt_writer_mark(struct pt_writer *writer, const char *phase)
{
    if (!phase || !*phase)
        return pt_fail(PT_ERROR_USAGE, "a phase needs a name");
    return pt_schema_phase(&writer->schema, phase, &writer->phase);
}

static struct pt_error *check_case(const struct pt_writer *writer, const char *name)
{
    if (name && (!*name || strlen(name) >= PT_MOST_STRING_BYTES))
        return pt_fail(PT_ERROR_USAGE, "a case's name has 1 to %d bytes", PT_MOST_STRING_BYTES - 1);
    if (writer->cases.list.len ? !name : name && writer->open)
        return pt_fail(PT_ERROR_USAGE, "either every run has a case, or none");
    if (name && writer->cases.list.len == PT_MOST_CASES &&
        pt_keys_find(&writer->cases, name, strlen(name)) == PT_NONE)
        return pt_fail(PT_ERROR_LIMIT, "a recording has at most %d cases", PT_MOST_CASES);
    return NULL;
}

static struct pt_error *set_case(struct pt_writer *writer, const char *name)
{
    uint32_t number;
    PT_TRY(pt_keys_add(&writer->cases, name, strlen(name), &number));
    PT_TRY(pt_vec_resize(&writer->last_round, writer->cases.list.len));
    writer->round += writer->last_round.at[number] == writer->round;
    writer->last_round.at[number] = writer->round;
    PT_TRY(pt_fact_set(&writer->schema, PT_FACT_CASE, name));
    PT_TRY(pt_fact_set_number(&writer->schema, PT_FACT_CASE_NUMBER, number + 1));
    return pt_fact_set_number(&writer->schema, PT_FACT_ROUND, writer->round);
}

struct pt_error *pt_writer_begin_run(struct pt_writer *writer, const char *case_name)
{
    PT_TRY(check_case(writer, case_name));
    if (writer->open)
        PT_TRY(put(writer, (struct pt_record){.kind = PT_RECORD_END}));
    writer->open = false;
    writer->time_ns = writer->phase = 0;
    for (size_t i = 0; i < writer->fresh.len; i++) {
        writer->readings.at[i] = (struct pt_reading){0};
        writer->states.at[i] = 0;
        writer->fresh.at[i] = false;
    }
    writer->schema.epoch_ns = pt_clock_ns(CLOCK_REALTIME);
    if (case_name)
        PT_TRY(set_case(writer, case_name));
    return open_segment(writer);
}

struct pt_error *pt_writer_flush(struct pt_writer *writer)
{
    PT_TRY(open_segment(writer));
    return pt_tape_flush(writer->sink);
}

struct pt_error *pt_writer_finish(struct pt_writer *writer)
{
    PT_TRY(open_segment(writer));
    PT_TRY(put(writer, (struct pt_record){.kind = PT_RECORD_END}));
    return put(writer, (struct pt_record){.kind = PT_RECORD_NONE});
}
