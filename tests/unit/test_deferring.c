/*
 * Totals and long windows are answered without decoding whole blocks. On random recordings, every
 * frame must equal the one that decoding every reading gives.
 */
#include "format/tape/tape.h"
#include "lib/base/parse.h"
#include "lib/replay/replay.h"
#include "tests/support/check.h"
#include "tests/support/tapes.h"

#include <sys/mman.h>
#include <unistd.h>

enum {
    EVENTS = 3,
    MOST_CPUS = 64,
    PERIOD_NS = 10 * PT_MS
};

struct maker {
    uint64_t seed;
    uint32_t cpus, rows, flush_one_in; /* rows of a segment */
    uint32_t trouble_one_in;           /* of each kind; 0 for none */
    uint64_t period_ns;
    struct pt_sink *writer;
    struct pt_schema schema;
    struct pt_snapshot snapshot;
    struct pt_reading readings[EVENTS * (MOST_CPUS + 1)];
    uint8_t states[EVENTS * (MOST_CPUS + 1)];
    struct pt_context_reading context;
};

static uint64_t below(struct maker *maker, uint64_t limit)
{
    return limit ? random_next(&maker->seed) % limit : 0;
}

static bool has_trouble(struct maker *maker)
{
    return maker->trouble_one_in && !below(maker, maker->trouble_one_in);
}

static void put(struct maker *maker, enum pt_record_kind kind)
{
    maker->snapshot.count = maker->schema.series.len;
    maker->snapshot.context_count = maker->schema.context.len;
    assert_ok(maker->writer->put(maker->writer,
                                 &(struct pt_record){kind, &maker->schema, maker->snapshot}));
}

static void add_cpu(struct maker *maker)
{
    struct pt_place place = PT_PLACE_ANYWHERE;
    place.cpu = (int)maker->schema.places.len;
    assert_ok(pt_schema_add_place(&maker->schema, place));
    for (uint32_t event = 0; event < EVENTS; event++) {
        maker->states[maker->schema.series.len] = PT_LOADED;
        assert_ok(pt_schema_add_series(&maker->schema, event, (uint32_t)place.cpu));
    }
}

static void describe(struct maker *maker)
{
    static const uint32_t flags[] = {0, 0, 0, 0, PT_EVENT_PRINTED, PT_EVENT_GAUGE};
    maker->schema = (struct pt_schema){.run_id = 1 + below(maker, 1000000),
                                       .flags = PT_SCHEMA_CPU_WIDE,
                                       .epoch_ns = 1000 * PT_SECOND + below(maker, PT_SECOND)};
    const struct pt_event events[EVENTS] = {
        {.name = "cycles"},
        {.name = "instructions"},
        {.name = "other", .flags = maker->trouble_one_in ? flags[below(maker, 6)] : 0}};
    for (size_t i = 0; i < EVENTS; i++)
        assert_ok(pt_schema_add_event(&maker->schema, events[i]));
    memset(maker->readings, 0, sizeof maker->readings);
    while (maker->schema.places.len < maker->cpus)
        add_cpu(maker);
    assert_ok(pt_schema_phase(&maker->schema, "first", &(uint32_t){0}));
    if (maker->trouble_one_in && !below(maker, 3))
        assert_ok(pt_schema_add_context(&maker->schema,
                                        (struct pt_context_series){"host.forks", "", ""}));
    maker->snapshot = (struct pt_snapshot){
        .readings = maker->readings, .states = maker->states, .context = &maker->context};
}

static void make_trouble(struct maker *maker)
{
    static const uint8_t states[] = {PT_LOADED,
                                     PT_LOADED,
                                     0,
                                     PT_INCOMPLETE,
                                     PT_LOADED | PT_INCOMPLETE,
                                     PT_LOADED | PT_SHIFTED,
                                     PT_LOADED | PT_SHIFTED | PT_BEHIND};
    struct pt_snapshot *snapshot = &maker->snapshot;
    size_t series = below(maker, PT_MAX(maker->schema.series.len, 1));
    snapshot->flags &= PT_SNAPSHOT_PAUSED;
    if (has_trouble(maker))
        snapshot->flags = below(maker, 2) ? PT_SNAPSHOT_GAP : PT_SNAPSHOT_BASE;
    if (has_trouble(maker))
        snapshot->flags ^= PT_SNAPSHOT_PAUSED;
    if (has_trouble(maker))
        assert_ok(pt_schema_phase(&maker->schema, below(maker, 2) ? "first" : "second",
                                  &snapshot->phase));
    if (has_trouble(maker))
        maker->states[series] = states[below(maker, PT_COUNT(states))];
    /* A counter starts again, or comes near to overflowing. */
    if (has_trouble(maker))
        maker->readings[series].value = below(maker, 2) ? 0 : random_next(&maker->seed);
    if (has_trouble(maker) && maker->schema.places.len == maker->cpus)
        add_cpu(maker);
    if (has_trouble(maker))
        assert_ok(pt_schema_add_incident(
            &maker->schema, (struct pt_incident){PT_INCIDENT_CGROUP_REPLACED, PT_ANY,
                                                 snapshot->time_ns, snapshot->time_ns}));
}

static void add_snapshot(struct maker *maker)
{
    uint64_t ns = has_trouble(maker) ? 0 : maker->period_ns + below(maker, 2000) - 1000;
    maker->snapshot.time_ns += ns;
    for (size_t i = 0; i < maker->schema.series.len; i++) {
        maker->readings[i].value += below(maker, 1 << 30);
        maker->readings[i].enabled += ns;
        maker->readings[i].running += i % EVENTS ? below(maker, ns + 1) : ns;
    }
    maker->context = pt_context_value(maker->context.value + below(maker, 9),
                                      below(maker, 4) ? PT_CONTEXT_READ : 0);
    make_trouble(maker);
    put(maker, PT_RECORD_SNAPSHOT);
    if (maker->flush_one_in && !below(maker, maker->flush_one_in))
        assert_ok(pt_tape_flush(maker->writer));
}

/* Gives a file with so many segments, which with trouble may be of several runs. */
static int make(struct maker *maker, uint64_t segments)
{
    int fd = memfd_create("tape", 0);
    assert_ok(pt_tape_writer_create(fd, "memory", false, &maker->writer));
    for (uint64_t segment = 0; segment < segments; segment++) {
        bool new_run = !segment || (maker->trouble_one_in && !below(maker, 3));
        if (new_run) {
            pt_schema_deinit(&maker->schema);
            describe(maker);
        }
        maker->schema.part += !new_run;
        put(maker, PT_RECORD_BEGIN);
        maker->snapshot.flags = new_run ? 0 : PT_SNAPSHOT_BASE;
        if (!new_run)
            put(maker, PT_RECORD_SNAPSHOT);
        for (uint32_t row = 0; row < maker->rows; row++)
            add_snapshot(maker);
        put(maker, PT_RECORD_END);
    }
    put(maker, PT_RECORD_NONE);
    pt_sink_destroy(maker->writer);
    pt_schema_deinit(&maker->schema);
    return fd;
}

static void damage(struct maker *maker, int fd)
{
    off_t size = lseek(fd, 0, SEEK_END), at = 32 + (off_t)below(maker, (uint64_t)size - 32);
    if (!below(maker, 4))
        assert_int_equal(ftruncate(fd, at), 0);
    else
        assert_int_equal(pwrite(fd, "damage", 6, at), 6);
}

static struct pt_error *print_frame(void *text, const struct pt_frame *frame)
{
    pt_buf_printf(text, "\n%u %s %s %lu-%lu %lu %lu %d%d%d %u:", frame->run, frame->scope,
                  frame->phase ? frame->phase : "-", frame->start_ns, frame->end_ns,
                  frame->duration_ns, frame->intervals, frame->has_gap, frame->unfinished,
                  frame->whole_run, frame->incident);
    PT_EACH (row, &frame->rows) {
        const struct pt_cell *cell = row->cell;
        if (cell->present)
            pt_buf_printf(text, " %s %d %u %lu %lu %lu %lu %a %a %a", row->name, cell->status,
                          cell->incident, (uint64_t)cell->count, (uint64_t)cell->raw,
                          (uint64_t)cell->enabled, (uint64_t)cell->running,
                          pt_cell_has_value(cell) ? cell->value : 0, cell->coverage,
                          cell->range.mean);
    }
    return NULL;
}

static void print_warning(void *text, const char *message)
{
    pt_buf_printf(text, "%s\n", message);
}

struct outcome {
    struct pt_buf frames[2], warnings;
    uint64_t snapshots, records, deferred, subtotalled;
};

enum way {
    SHORT_WAY,
    LONG_WAY
};

/* `second` may be NULL. The long way still passes over the blocks outside the time range. */
static struct outcome replay_file(int fd, const struct pt_query *query,
                                  const struct pt_query *second, enum way way)
{
    struct outcome outcome = {0};
    struct pt_read_options options = {.log = {print_warning, &outcome.warnings}};
    struct pt_input input;
    struct pt_source *source;
    struct pt_sink *replay;
    assert_ok(pt_replay_create(query, &options.log,
                               (struct pt_frame_sink){print_frame, outcome.frames}, &replay));
    if (second)
        assert_ok(pt_replay_add(replay, second,
                                (struct pt_frame_sink){print_frame, outcome.frames + 1}, NULL));
    pt_replay_hint(replay, &options);
    if (way == LONG_WAY) {
        options.defers = NULL;
        options.groups = NULL;
    }
    assert_ok(pt_input_init_file(&input, fd, "file"));
    assert_ok(pt_tape_reader_create(&input, &options, &source));
    struct pt_record record;
    struct pt_error *error;
    do {
        assert_ok(source->next(source, &record));
        outcome.records += record.kind == PT_RECORD_SNAPSHOT;
        outcome.deferred += record.deferred ? record.deferred->intervals : 0;
        outcome.subtotalled += record.deferred && record.subtotals;
        error = replay->put(replay, &record);
    } while (!error && record.kind != PT_RECORD_NONE);
    if (error)
        print_warning(&outcome.warnings, pt_error_message(error));
    pt_error_destroy(error);
    outcome.snapshots = source->health.snapshots;
    pt_source_destroy(source);
    pt_input_deinit(&input);
    pt_sink_destroy(replay);
    return outcome;
}

static void free_texts(struct outcome *outcome)
{
    pt_buf_deinit(&outcome->frames[0]);
    pt_buf_deinit(&outcome->frames[1]);
    pt_buf_deinit(&outcome->warnings);
}

/* Gives the figures of the short way. */
static struct outcome compare(int fd, const struct pt_query *query, const struct pt_query *second)
{
    struct outcome quick = replay_file(fd, query, second, SHORT_WAY),
                   full = replay_file(fd, query, second, LONG_WAY);
    for (size_t i = 0; i < PT_COUNT(quick.frames); i++)
        assert_string_equal(pt_buf_text(&quick.frames[i]), pt_buf_text(&full.frames[i]));
    assert_string_equal(pt_buf_text(&quick.warnings), pt_buf_text(&full.warnings));
    assert_int_equal(quick.snapshots, full.snapshots);
    assert_int_equal(full.deferred, 0);
    free_texts(&quick);
    free_texts(&full);
    return quick;
}

static struct pt_query random_query(struct maker *maker)
{
    uint64_t length_ns = maker->rows * maker->period_ns;
    struct pt_query query = {.scope = below(maker, 2) ? PT_SCOPE_CPU : PT_SCOPE_ALL,
                             .per_phase = !below(maker, 4),
                             .per_run = !below(maker, 4),
                             .no_scale = !below(maker, 8),
                             .context = !below(maker, 3),
                             .when.clock = !below(maker, 4)};
    if (below(maker, 2))
        query.window_ns = 17 * maker->period_ns + below(maker, length_ns);
    if (!below(maker, 3))
        query.from_ns = below(maker, length_ns);
    if (!below(maker, 3))
        query.until_ns = query.from_ns + 1 + below(maker, length_ns);
    return query;
}

TEST(the_short_way_equals_the_long_way)
{
    static const struct pt_query intervals = {.intervals = true};
    static const char *one_event = "instructions";
    uint64_t snapshots = 0, records = 0, deferred = 0, subtotalled = 0;
    for (uint64_t seed = 0; seed < 80; seed++) {
        struct maker maker = {seed, 1 + seed % 10, 120, 20, seed % 2 ? 90 : 400, PERIOD_NS};
        int fd = make(&maker, 1 + seed % 3);
        for (uint64_t harm = 0; harm < seed % 4 / 2 + seed % 8 / 7; harm++)
            damage(&maker, fd);
        for (int round = 0; round < 6; round++) {
            struct pt_query query = random_query(&maker), other = random_query(&maker);
            if (round == 5)
                query.events = (pt_strings){&one_event, 1};
            const struct outcome outcome = compare(fd, &query,
                                                   round == 3   ? &other
                                                   : round == 4 ? &intervals
                                                                : NULL);
            snapshots += outcome.snapshots;
            records += outcome.records;
            deferred += outcome.deferred;
            subtotalled += outcome.subtotalled;
        }
        close(fd);
    }
    /* Both ways have been taken, often. */
    assert_in_range(deferred, snapshots / 5, snapshots * 4 / 5);
    assert_true(records < snapshots * 3 / 4 && subtotalled > 1000);
}

TEST(a_short_run_is_not_read_twice)
{
    for (uint32_t rows = 3; rows <= 30; rows *= 10) {
        int fd = make(&(struct maker){1, 2, rows, 0, 0, PERIOD_NS}, 1);
        assert_int_equal(compare(fd, &(struct pt_query){0}, NULL).deferred, rows == 3 ? 0 : rows);
        close(fd);
    }
}

TEST(large_blocks_are_read_ahead_whatever_the_damage)
{
    struct maker maker = {1, MOST_CPUS, 1000, 250, 0, PERIOD_NS};
    int fd = make(&maker, 1);
    for (int round = 0; round < 4; round++, damage(&maker, fd)) {
        const struct pt_query query = {.window_ns = round % 2 * 3 * PT_SECOND};
        /* An input in memory is not read ahead. */
        struct pt_buf expected = {0}, tape = {0};
        struct pt_sink *replay;
        off_t size = lseek(fd, 0, SEEK_END);
        assert_int_equal(pread(fd, pt_buf_room(&tape, size), size, 0), size);
        assert_ok(pt_replay_create(&query, NULL, (struct pt_frame_sink){print_frame, &expected},
                                   &replay));
        assert_ok(
            tape_play(tape.at, size, &(struct pt_read_options){0}, replay, &(struct pt_health){0}));
        struct outcome outcome = replay_file(fd, &query, NULL, SHORT_WAY);
        assert_string_equal(pt_buf_text(outcome.frames), pt_buf_text(&expected));
        assert_true(round ? outcome.warnings.len > 0 : outcome.deferred == maker.rows);
        pt_sink_destroy(replay);
        pt_buf_deinit(&expected);
        pt_buf_deinit(&tape);
        free_texts(&outcome);
    }
    close(fd);
}

/*
 * With the residuals of every block spoilt, and its checksum made right again, only a reader that
 * decodes none of them gives the same answer.
 */
TEST(hours_and_totals_decode_only_the_last_snapshot)
{
    struct maker maker = {2, 2, 2 * 3600, 0, 0, PT_SECOND};
    int fd = make(&maker, 1), spoilt = memfd_create("spoilt", 0);
    struct pt_buf tape = {0}, copy = {0}, plain = {0};
    off_t size = lseek(fd, 0, SEEK_END);
    assert_int_equal(pread(fd, pt_buf_room(&tape, size), size, 0), size);
    pt_buf_add(&copy, tape.at, PT_TAPE_HEADER_BYTES);
    struct pt_block block;
    for (off_t at = PT_TAPE_HEADER_BYTES; at < size;) {
        const uint8_t *bytes = (const uint8_t *)tape.at + at;
        struct pt_cursor payload;
        assert_true(pt_block_get(bytes, size - at, &block));
        at += (off_t)pt_block_bytes(&block);
        assert_ok(pt_block_unpack(&block, bytes + PT_BLOCK_HEADER_BYTES, &plain, &payload));
        if (block.count > 1)
            memset((uint8_t *)payload.at + payload.left / 2, 0x55, payload.left / 2);
        assert_ok(pt_block_put(&copy, &block, payload.at, payload.left));
    }
    assert_int_equal(write(spoilt, copy.at, copy.len), copy.len);
    for (uint64_t window_ns = 0; window_ns <= 3600 * PT_SECOND; window_ns += 3600 * PT_SECOND) {
        const struct pt_query query = {.scope = PT_SCOPE_CPU, .window_ns = window_ns};
        struct outcome right = replay_file(fd, &query, NULL, LONG_WAY),
                       quick = replay_file(spoilt, &query, NULL, SHORT_WAY),
                       wrong = replay_file(spoilt, &query, NULL, LONG_WAY);
        assert_string_equal(pt_buf_text(quick.frames), pt_buf_text(right.frames));
        assert_string_not_equal(pt_buf_text(wrong.frames), pt_buf_text(right.frames));
        free_texts(&right);
        free_texts(&quick);
        free_texts(&wrong);
    }
    pt_buf_deinit(&tape);
    pt_buf_deinit(&copy);
    pt_buf_deinit(&plain);
    close(fd);
    close(spoilt);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_short_way_equals_the_long_way),
        cmocka_unit_test(a_short_run_is_not_read_twice),
        cmocka_unit_test(large_blocks_are_read_ahead_whatever_the_damage),
        cmocka_unit_test(hours_and_totals_decode_only_the_last_snapshot),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
