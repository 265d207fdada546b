/* From scripted rates on the fake kernel, through the counters, to the numbers of a replay. */
#include "lib/base/parse.h"
#include "lib/replay/replay.h"
#include "tests/support/check.h"
#include "tests/support/event_fixture.h"

#include <errno.h>

enum {
    MOST = 16
};

struct totals {
    struct pt_schema schema;
    struct pt_reading readings[MOST];
    uint8_t states[MOST];
    struct pt_cell cells[MOST];
};

static void take(struct totals *totals, struct pt_counters *counters)
{
    size_t first = totals->schema.series.len;
    for (size_t i = 0; i < pt_counters_count(counters); i++)
        assert_ok(pt_schema_add_series(&totals->schema, pt_counters_event(counters, i), 0));
    pt_counters_read(counters, totals->readings + first, totals->states + first);
}

static struct pt_error *keep_cells(void *cells, const struct pt_frame *frame)
{
    memcpy(cells, frame->event_cells, frame->event_count * sizeof *frame->event_cells);
    return NULL;
}

/* Replays one snapshot of the fixture's counters, and of `more` unless that is NULL. */
static struct totals replay(struct event_fixture *fixture, struct pt_counters *more)
{
    struct totals totals = {0};
    PT_EACH (listed, &fixture->list.events)
        assert_ok(pt_schema_add_event(&totals.schema, listed->event));
    assert_ok(pt_schema_add_place(&totals.schema, PT_PLACE_ANYWHERE));
    take(&totals, fixture->counters);
    if (more)
        take(&totals, more);
    const struct pt_query query = {.metrics.none = true};
    struct pt_sink *sink;
    assert_ok(pt_replay_create(&query, &(struct pt_log){0},
                               (struct pt_frame_sink){keep_cells, totals.cells}, &sink));
    struct pt_record record = {
        .schema = &totals.schema,
        .snapshot = {PT_SECOND, .count = totals.schema.series.len, totals.readings, totals.states}};
    static const enum pt_record_kind kinds[] = {PT_RECORD_BEGIN, PT_RECORD_SNAPSHOT, PT_RECORD_END,
                                                PT_RECORD_NONE};
    for (size_t i = 0; i < PT_COUNT(kinds); i++) {
        record.kind = kinds[i];
        assert_ok(sink->put(sink, &record));
    }
    pt_sink_destroy(sink);
    pt_schema_deinit(&totals.schema);
    return totals;
}

#define check_cell(cell, its_value, its_status)                                                    \
    do {                                                                                           \
        assert_int_equal((cell).status, its_status);                                               \
        assert_true((cell).value == (its_value));                                                  \
    } while (0)

TEST(multiplexing_is_scaled_and_spares_software_events)
{
    struct event_fixture fixture = fixture_create(FAKE_SERVER);
    fixture.fake->counters = 2;
    fake_rate(fixture.fake, PERF_TYPE_RAW, 3, 7000000);
    assert_ok(
        fixture_start(&fixture, "task-clock,r1,r2,r3,r4,faults,sched:sched_switch", FIXTURE_TASK));
    fake_advance(fixture.fake, 2 * PT_SECOND);
    size_t reads = fixture.fake->calls[FAKE_READ];
    struct totals totals = replay(&fixture, NULL);
    assert_int_equal(fixture.fake->calls[FAKE_READ] - reads, 3);
    check_cell(totals.cells[0], 2000, PT_MEASURED);
    check_cell(totals.cells[3], 14000000, PT_SCALED);
    assert_true(totals.cells[3].raw == 7000000 && totals.cells[3].coverage == 0.5);
    check_cell(totals.cells[5], 2000, PT_MEASURED);
    fixture_destroy(&fixture);
}

/* AMD's default events, while the watchdog holds the sixth counter. */
TEST(one_event_too_many_does_not_halve_the_time_of_all)
{
    struct event_fixture fixture = fixture_create(FAKE_SERVER);
    fixture.fake->counters = 6;
    fixture.fake->taken = 1;
    fixture.fake->counts_stalls = true;
    assert_ok(fixture_start(&fixture,
                            "cycles,stalled-cycles-frontend,stalled-cycles-backend,instructions,"
                            "branches,branch-misses",
                            FIXTURE_TASK));
    fake_advance(fixture.fake, 3 * PT_SECOND);
    struct totals totals = replay(&fixture, NULL);
    for (size_t i = 0; i < 6; i++) {
        check_cell(totals.cells[i], 3000, PT_SCALED);
        assert_int_equal(totals.readings[i].running, 2 * PT_SECOND);
    }
    assert_string_equal(fixture_groups(&fixture),
                        "cycles stalled-cycles-frontend instructions | stalled-cycles-backend | "
                        "branches branch-misses");
    fixture_destroy(&fixture);
}

TEST(a_pinned_event_without_a_counter_is_not_counted)
{
    struct event_fixture fixture = fixture_create(FAKE_SERVER);
    fixture.fake->counters = 1;
    assert_ok(fixture_start(&fixture, "r1:D,r2:D,r3", FIXTURE_TASK));
    fake_advance(fixture.fake, PT_SECOND);
    struct totals totals = replay(&fixture, NULL);
    check_cell(totals.cells[0], 1000, PT_MEASURED);
    assert_int_equal(totals.cells[1].status, PT_NOT_COUNTED);
    assert_int_equal(totals.cells[2].status, PT_NOT_COUNTED);
    fixture_destroy(&fixture);
}

static void stay(struct event_fixture *fixture, int cpu, uint64_t seconds)
{
    fake_task(fixture->fake, FIXTURE_TID, cpu);
    fake_advance(fixture->fake, seconds * PT_SECOND);
}

TEST(time_on_the_other_type_of_core_is_not_extrapolated)
{
    struct event_fixture fixture = fixture_create(FAKE_HYBRID);
    assert_ok(fixture_start(&fixture, "cycles,task-clock", FIXTURE_TASK));
    stay(&fixture, 1, 1);
    struct totals totals = replay(&fixture, NULL);
    check_cell(totals.cells[0], 0, PT_IDLE);
    stay(&fixture, 5, 2);
    stay(&fixture, 7, 1);
    totals = replay(&fixture, NULL);
    check_cell(totals.cells[0], 3000, PT_MEASURED);
    check_cell(totals.cells[1], 1000, PT_MEASURED);
    check_cell(totals.cells[2], 4000, PT_MEASURED);
    fixture_destroy(&fixture);
}

TEST(multiplexing_still_shows_on_a_hybrid_machine)
{
    struct event_fixture fixture = fixture_create(FAKE_HYBRID);
    fixture.fake->counters = 1;
    struct pt_target family = FIXTURE_TASK;
    family.inherit = true;
    assert_ok(fixture_start(&fixture, "r1,cpu_core/r2/", family));
    stay(&fixture, 0, 1);
    fake_fork(fixture.fake, FIXTURE_TID, 78, 6);
    stay(&fixture, 4, 2);
    struct totals totals = replay(&fixture, NULL);
    check_cell(totals.cells[0], 4000, PT_MEASURED);
    check_cell(totals.cells[1], 1000, PT_SCALED);
    assert_true(totals.cells[1].coverage == 0.5);
    fixture_destroy(&fixture);
}

static int refuse_dummies(struct fake_kernel *fake, const struct fake_opened *request)
{
    (void)fake;
    return request->attr.type == PERF_TYPE_SOFTWARE ? -ENOENT : 0;
}

TEST(without_clocks_a_hybrid_event_is_never_scaled)
{
    struct event_fixture fixture = fixture_create(FAKE_HYBRID);
    fixture.fake->on_open = refuse_dummies;
    assert_ok(fixture_start(&fixture, "cycles", FIXTURE_TASK));
    stay(&fixture, 0, 1);
    stay(&fixture, 4, 3);
    struct totals totals = replay(&fixture, NULL);
    check_cell(totals.cells[0], 3000, PT_MEASURED);
    assert_non_null(strstr(pt_buf_text(&fixture.warnings), "not be corrected for multiplexing"));
    fixture_destroy(&fixture);
}

TEST(a_cpu_has_only_its_own_type_of_event)
{
    struct event_fixture fixture = fixture_create(FAKE_HYBRID);
    assert_ok(fixture_start(&fixture, "cycles", FIXTURE_CPU(2)));
    assert_int_equal(pt_counters_count(fixture.counters), 1);
    assert_int_equal(pt_counters_event(fixture.counters, 0), 1);
    fixture_destroy(&fixture);
}

TEST(uncore_instances_add_up_and_are_scaled_once)
{
    struct event_fixture fixture = fixture_create(FAKE_SERVER);
    fake_rate(fixture.fake, FAKE_IMC_0, 0xcf05, 16384); /* lines of 64 bytes: 1 MiB */
    fake_rate(fixture.fake, FAKE_IMC_1, 0xcf05, 2 * 16384);
    fake_rate(fixture.fake, FAKE_POWER, 2, 50ULL << 32);
    fake_rate(fixture.fake, FAKE_CQM, 1, 4096);
    assert_ok(fixture_start(
        &fixture, "uncore_imc/cas_count_read/,power/energy-pkg/,llc_occupancy,cs", FIXTURE_CPU(0)));
    pt_ints cpus = {0};
    assert_ok(pt_event_list_uncore_cpus(&fixture.list, &cpus));
    assert_true(cpus.len == 2 && cpus.at[0] == 0 && cpus.at[1] == 4);
    pt_vec_deinit(&cpus);
    assert_int_equal(pt_counters_descriptors(&fixture.list, &FIXTURE_CPU(1)), 1);
    assert_int_equal(pt_counters_descriptors(&fixture.list, &FIXTURE_TASK), 1);

    struct pt_target other_socket = FIXTURE_CPU(4);
    other_socket.uncore_only = true;
    struct pt_counters *more;
    assert_ok(pt_counters_open(&fixture.list, &other_socket, &more));
    assert_ok(pt_counters_enable(more, true));
    fake_advance(fixture.fake, 10 * PT_SECOND);
    struct totals totals = replay(&fixture, more);
    check_cell(totals.cells[0], 2 * 30, PT_MEASURED);
    check_cell(totals.cells[1], 2 * 500, PT_MEASURED);
    check_cell(totals.cells[2], 2 * 4096, PT_MEASURED);
    check_cell(totals.cells[3], 10000, PT_MEASURED);
    assert_string_equal(fixture.list.events.at[0].event.unit, "MiB");
    assert_int_equal(fixture.list.events.at[0].event.sources, 2);
    assert_int_equal(fixture.list.events.at[2].event.flags &
                         (PT_EVENT_GAUGE | PT_EVENT_PER_PACKAGE),
                     PT_EVENT_GAUGE | PT_EVENT_PER_PACKAGE);
    pt_counters_close(more);
    fixture_destroy(&fixture);
}

static uint8_t read_state(struct event_fixture *fixture, struct pt_reading *first)
{
    struct pt_reading readings[MOST];
    uint8_t states[MOST];
    pt_counters_read(fixture->counters, readings, states);
    *first = readings[0];
    return states[0];
}

TEST(reads_that_fail)
{
    struct event_fixture fixture = fixture_create(FAKE_VIRTUAL);
    struct pt_reading reading;
    assert_ok(fixture_start(&fixture, "cs,faults", FIXTURE_CPU(1)));
    fake_advance(fixture.fake, PT_SECOND);
    fake_fail(fixture.fake, FAKE_READ, 0, 3, ECHILD);
    assert_int_equal(read_state(&fixture, &reading), PT_LOADED);
    fake_advance(fixture.fake, PT_SECOND);
    fake_fail(fixture.fake, FAKE_READ, 0, SIZE_MAX, ECHILD);
    assert_int_equal(read_state(&fixture, &reading), PT_LOADED | PT_SHIFTED | PT_BEHIND);
    assert_int_equal(reading.value, 1000);
    fake_fail(fixture.fake, FAKE_READ, 0, 0, 0);
    assert_int_equal(read_state(&fixture, &reading), PT_LOADED | PT_SHIFTED);
    assert_int_equal(read_state(&fixture, &reading), PT_LOADED);
    fake_cpu_online(fixture.fake, 1, false);
    assert_int_equal(read_state(&fixture, &reading), PT_INCOMPLETE);
    fixture_destroy(&fixture);
}

TEST(a_group_that_forks_keep_tearing_is_opened_apart)
{
    struct event_fixture fixture = fixture_create(FAKE_VIRTUAL);
    struct pt_target family = FIXTURE_TASK;
    family.inherit = true;
    for (size_t tears = 1; tears <= 100; tears += 99) {
        fake_fail(fixture.fake, FAKE_READ, 0, tears, ECHILD);
        assert_ok(fixture_start(&fixture, "cs,faults", family));
        assert_int_equal(
            fixture.fake->opened.at[fixture.fake->opened.len - 1].group_fd<0, tears> 1);
    }
    fixture_destroy(&fixture);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(multiplexing_is_scaled_and_spares_software_events),
        cmocka_unit_test(one_event_too_many_does_not_halve_the_time_of_all),
        cmocka_unit_test(a_pinned_event_without_a_counter_is_not_counted),
        cmocka_unit_test(time_on_the_other_type_of_core_is_not_extrapolated),
        cmocka_unit_test(multiplexing_still_shows_on_a_hybrid_machine),
        cmocka_unit_test(without_clocks_a_hybrid_event_is_never_scaled),
        cmocka_unit_test(a_cpu_has_only_its_own_type_of_event),
        cmocka_unit_test(uncore_instances_add_up_and_are_scaled_once),
        cmocka_unit_test(reads_that_fail),
        cmocka_unit_test(a_group_that_forks_keep_tearing_is_opened_apart),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
