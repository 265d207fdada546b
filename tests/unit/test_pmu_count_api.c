/* The public counter, on hardware that only the fake kernel has. */
#include "lib/base/parse.h"
#include "lib/pmu/count_api.h"
#include "tests/support/check.h"
#include "tests/support/event_fixture.h"

static struct pt_error *open_on_task(struct event_fixture *fixture, const char *event,
                                     struct pt_counter **counter)
{
    PT_TRY(pt_counter_open_on(&fixture->fake->kernel, event, NULL, 0, (int[]){FIXTURE_TID}, 1, 0,
                              counter));
    return pt_counter_enable(*counter, PT_ALL);
}

static void check_delta(struct pt_counter *counter, uint64_t count, enum pt_status status)
{
    uint64_t got;
    enum pt_status got_status;
    assert_ok(pt_counter_delta(counter, PT_ALL, FIXTURE_TID, &got, &got_status));
    assert_int_equal(got, count);
    assert_int_equal(got_status, status);
}

TEST(each_type_of_core_is_scaled_by_itself)
{
    struct event_fixture fixture = fixture_create(FAKE_HYBRID);
    fixture.fake->counters = 1;
    fake_rate(fixture.fake, FAKE_ATOM, 1, 100);
    struct pt_counter *counter;
    assert_ok(open_on_task(&fixture, "r1", &counter));
    assert_ok(fixture_start(&fixture, "cpu_core/r2/", FIXTURE_TASK));
    fake_advance(fixture.fake, PT_SECOND);
    fake_task(fixture.fake, FIXTURE_TID, 4);
    fake_advance(fixture.fake, PT_SECOND);
    check_delta(counter, 1100, PT_SCALED);
    fake_advance(fixture.fake, PT_SECOND);
    check_delta(counter, 100, PT_MEASURED);
    fixture.fake->taken = 1;
    fake_advance(fixture.fake, PT_SECOND);
    check_delta(counter, 0, PT_NOT_COUNTED);
    struct pt_reading reading;
    assert_ok(pt_counter_read(counter, PT_ALL, FIXTURE_TID, &reading));
    assert_true(reading.value == 700 && reading.enabled == 4000 * PT_MS &&
                reading.running == 2500 * PT_MS);
    pt_counter_destroy(counter);
    fixture_destroy(&fixture);
}

TEST(a_group_counts_together_or_is_refused)
{
    struct event_fixture fixture = fixture_create(FAKE_HYBRID);
    const char *const events[] = {"r2", "r1", "r3"};
    const int tid = FIXTURE_TID;
    struct pt_kernel *kernel = &fixture.fake->kernel;
    struct pt_counter *counter;
    fixture.fake->counters = 2;
    fake_rate(fixture.fake, FAKE_ATOM, 1, 100);
    fake_rate(fixture.fake, FAKE_ATOM, 2, 30);
    assert_fails(pt_counter_open_group_on(kernel, events, 3, NULL, 0, &tid, 1, 0, &counter),
                 "group");
    assert_fails(pt_counter_open_group_on(kernel, events, 0, NULL, 0, &tid, 1, 0, &counter),
                 "needs an event");
    assert_fails(pt_counter_open_group_on(kernel, (const char *[]){"r1", "r2,r3"}, 2, NULL, 0, &tid,
                                          1, 0, &counter),
                 "not one event");
    assert_ok(pt_counter_open_group_on(kernel, events, 2, NULL, 0, &tid, 1, 0, &counter));
    assert_ok(pt_counter_enable(counter, PT_ALL));
    fake_task(fixture.fake, FIXTURE_TID, 4);
    fake_advance(fixture.fake, PT_SECOND);
    uint64_t counts[2];
    enum pt_status statuses[2];
    assert_ok(pt_counter_delta_group(counter, PT_ALL, tid, counts, statuses));
    assert_true(counts[0] == 30 && counts[1] == 100 && statuses[1] == PT_MEASURED);
    fake_advance(fixture.fake, PT_SECOND);
    check_delta(counter, 30, PT_MEASURED);
    struct pt_reading readings[2];
    assert_ok(pt_counter_read_group(counter, PT_ALL, tid, readings));
    assert_true(readings[0].value == 60 && readings[1].value == 200);
    pt_counter_destroy(counter);
    fixture_destroy(&fixture);
}

TEST(a_leader_that_was_added_is_not_in_the_sum)
{
    struct event_fixture fixture = fixture_create(FAKE_SERVER);
    struct pt_counter *counter;
    assert_ok(open_on_task(&fixture, "topdown-retiring", &counter));
    fake_advance(fixture.fake, PT_SECOND);
    check_delta(counter, 1000, PT_MEASURED);
    pt_counter_destroy(counter);
    fixture_destroy(&fixture);
}

TEST(what_cannot_be_opened)
{
    static const char *const cases[][2] = {
        {"cs,faults", "not one event"},      {"cs,cs", "not one event"},
        {"sched:*", "not one event"},        {"duration_time", "not one event"},
        {"LLC-prefetches", "not supported"}, {"energy-pkg", "none of these"},
    };
    struct event_fixture fixture = fixture_create(FAKE_SERVER);
    struct pt_counter *counter;
    for (size_t i = 0; i < PT_COUNT(cases); i++)
        assert_fails(open_on_task(&fixture, cases[i][0], &counter), cases[i][1]);
    assert_fails(pt_counter_open("cs", NULL, 0, NULL, 0, 0, &counter), "needs CPUs");
    assert_fails(pt_counter_open("cs", (int[]){-1}, 1, NULL, 0, 0, &counter), "negative");
    assert_fails(pt_counter_open("cs", (int[]){0}, 1, NULL, 0, 64, &counter), "flags");
    fake_paranoid(fixture.fake, 2);
    assert_fails(open_on_task(&fixture, "cs", &counter), "perf_event_paranoid=1");
    fixture_destroy(&fixture);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_type_of_core_is_scaled_by_itself),
        cmocka_unit_test(a_group_counts_together_or_is_refused),
        cmocka_unit_test(a_leader_that_was_added_is_not_in_the_sum),
        cmocka_unit_test(what_cannot_be_opened),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
