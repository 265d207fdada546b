/* The ticks that the kernel takes, on the fake kernel, where they must equal those read. */
#include "lib/base/parse.h"
#include "tests/support/fake_session.h"

#include <errno.h>
#include <stdio.h>
#include <time.h>
#include <unistd.h>

/* The kernel throttles a timer at so many samples between two scheduler ticks. */
enum {
    THROTTLED_AT = 400
};

struct action {
    uint64_t ms;
    enum {
        REQUEST,
        OFFLINE, /* of CPU 1 */
        ONLINE,
        TAKE_COUNTERS,
        STALL, /* for so many ms, the recorder does not run */
    } kind;
    uint64_t number;
    const char *request;
};

struct scene {
    const char *options;
    struct action actions[5]; /* up to one at time 0 */
    enum fake_machine machine;
};

/* What happens while the recorder does not run, between two of its calls. */
struct hold_up {
    const char *options;
    uint64_t ms;
    uint64_t throttled_at;
    bool replugs; /* then CPU 1 goes offline and comes back */
};

/* `trial` comes first. */
struct run {
    struct trial trial;
    const struct action *next;
    const struct hold_up *hold_up;
    size_t calls_left; /* until that */
};

static void act(struct trial *trial, uint64_t deadline_ns)
{
    struct fake_kernel *fake = trial->fake;
    const struct action *action = ((struct run *)trial)->next;
    for (bool asked = false; !asked && action->ms && action->ms * PT_MS < deadline_ns; action++) {
        uint64_t at_ns = trial->origin_ns + action->ms * PT_MS;
        fake_advance(fake, at_ns - PT_MIN(at_ns, fake->now_ns));
        asked = action->kind == REQUEST;
        if (asked)
            dprintf(trial->requests, "%s\n", action->request);
        else if (action->kind == TAKE_COUNTERS)
            fake->taken = (unsigned)action->number;
        else if (action->kind == STALL)
            fake_advance(fake, action->number * PT_MS);
        else
            fake_cpu_online(fake, 1, action->kind == ONLINE);
    }
    ((struct run *)trial)->next = action;
}

static void allow_timers(struct fake_kernel *fake, unsigned long long throttled_at)
{
    struct timespec tick;
    char rate[32];
    assert_int_equal(clock_getres(CLOCK_MONOTONIC_COARSE, &tick), 0);
    snprintf(rate, sizeof rate, "%llu", throttled_at * PT_SECOND / tick.tv_nsec);
    fake_write(fake, rate, "proc/sys/kernel/perf_event_max_sample_rate");
    fake->throttle_at = throttled_at;
}

static struct trial *prepare(const struct scene *scene, bool timers)
{
    struct run *run = realloc(trial_create(scene->machine), sizeof *run);
    assert_non_null(run);
    run->next = scene->actions;
    run->trial.at_wait = act;
    run->trial.fake->context = run;
    if (timers)
        allow_timers(run->trial.fake, THROTTLED_AT);
    return &run->trial;
}

/* Leaves a row for each interval. */
static struct trial *play(struct trial *trial, const struct scene *scene)
{
    int ends[2];
    char options[200];
    assert_int_equal(pipe(ends), 0);
    snprintf(options, sizeof options, "-a %s --control fd:%d", scene->options, ends[0]);
    trial->requests = ends[1];
    trial_record(trial, options);
    close(ends[0]);
    close(ends[1]);
    trial_replay(trial, (struct pt_query){.intervals = true});
    return trial;
}

static struct trial *record(const struct scene *scene, bool timers)
{
    return play(prepare(scene, timers), scene);
}

static void finish(struct trial *trial)
{
    trial_tear_down((void *[]){trial});
}

static void assert_same_row(struct row a, struct row b)
{
    assert_int_equal(a.end_ns, b.end_ns);
    assert_int_equal(a.duration_ns, b.duration_ns);
    assert_int_equal(a.status, b.status);
    assert_int_equal(a.count, b.count);
}

static void assert_same_rows(const struct trial *a, const struct trial *b)
{
    assert_int_equal(a->rows.len, b->rows.len);
    for (size_t i = 0; i < a->rows.len; i++) {
        assert_same_row(a->rows.at[i], b->rows.at[i]);
        assert_int_equal(a->rows.at[i].enabled_ns, b->rows.at[i].enabled_ns);
    }
}

TEST(the_recorder_wakes_about_once_a_second)
{
    struct trial *trial = record(&(struct scene){"-I 10 --no-context --timeout 20000"}, true);
    assert_int_equal(trial->rows.len, 2000);
    for (size_t i = 0; i < trial->rows.len; i++)
        assert_same_row(trial->rows.at[i], (struct row){(i + 1) * 10 * PT_MS, 10 * PT_MS, 20});
    assert_in_range(trial->sampled_ticks, 1970, 1999);
    assert_int_equal(trial->missed_ticks, 0);
    finish(trial);
}

TEST(sampled_ticks_equal_those_that_are_read)
{
    static const struct scene scenes[] = {
        {"-I 10 --timeout 3005"},
        {"-I 7 --timeout 3000 -e cs,duration_time,faults"},
        {"-I 1 --no-context --timeout 3000"},
        {"-I 200 --no-context --timeout 9000"},
        {"-I 10 --no-context --interval-count 253"},
        {"-I 10 --no-context --timeout 3000 --rotate 705ms"},
        {"-I 10 --no-context --timeout 2000 -D 333"},
        {"-I 10 --no-context --timeout 3000",
         {{15, REQUEST, 0, "mark a"}, {555, REQUEST, 0, "mark b"}, {1777, REQUEST, 0, "snapshot"}}},
        {"-I 10 --no-context --interval-count 300",
         {{444, REQUEST, 0, "disable"}, {888, REQUEST, 0, "enable"}}},
        {"-I 10 --no-context", {{1234, REQUEST, 0, "stop"}}},
        {"-I 10 --no-context --timeout 2000 -e cycles,instructions,faults", .machine = FAKE_SERVER},
        {"-I 10 --no-context --timeout 2000 -e {faults,cycles}", .machine = FAKE_SERVER},
        {"-I 10 --no-context --timeout 2000 -e cycles,faults", .machine = FAKE_HYBRID},
    };
    for (const struct scene *scene = scenes; scene < scenes + PT_COUNT(scenes); scene++) {
        struct trial *sampled = record(scene, true), *read = record(scene, false);
        assert_same_rows(sampled, read);
        assert_true(sampled->sampled_ticks > 0 && !read->sampled_ticks);
        assert_true(sampled->fake->calls[FAKE_READ] < read->fake->calls[FAKE_READ] / 2);
        assert_int_equal(sampled->session.snapshots, read->session.snapshots);
        assert_int_equal(sampled->session.missed_ticks, 0);
        finish(sampled);
        finish(read);
    }
}

TEST(what_a_ring_cannot_follow_is_read)
{
    static const struct scene scenes[] = {
        {"-I 100 --timeout 2000"},
        {"-I 10 --no-context --timeout 500 -e r1,r2,r3,r4,r5,r6", .machine = FAKE_SERVER},
        {"-I 10 --no-context --timeout 500 -e faults,power/energy-pkg/", .machine = FAKE_SERVER},
        {"-I 10 --no-context --timeout 500", {{1, OFFLINE}}},
    };
    for (const struct scene *scene = scenes; scene < scenes + PT_COUNT(scenes); scene++) {
        struct trial *trial = record(scene, true), *read = record(scene, false);
        assert_same_rows(trial, read);
        assert_int_equal(trial->sampled_ticks, 0);
        finish(trial);
        finish(read);
    }
}

TEST(a_cpu_that_goes_offline_spoils_only_its_own_ticks)
{
    const struct scene scene = {"-I 10 --no-context --timeout 4000",
                                {{505, OFFLINE}, {1505, ONLINE}}};
    struct trial *trial = record(&scene, true);
    assert_int_equal(trial->rows.len, 400);
    PT_EACH (row, &trial->rows) {
        uint64_t ms = row->end_ns / PT_MS;
        if (ms <= 500 || ms > 1540)
            assert_same_row(*row, (struct row){row->end_ns, 10 * PT_MS, 20});
        else if (ms <= 1510)
            assert_same_row(*row, (struct row){row->end_ns, 10 * PT_MS, 10, PT_PARTIAL});
    }
    /* Only while it was known to be offline was every tick read. */
    assert_in_range(trial->sampled_ticks, 300, 350);
    finish(trial);
}

TEST(multiplexing_that_begins_later_costs_ticks_but_no_counts)
{
    const struct scene scene = {"-I 10 --no-context --timeout 3000 -e cycles",
                                {{505, TAKE_COUNTERS, 4}, {705, TAKE_COUNTERS, 0}},
                                FAKE_SERVER};
    struct trial *trial = record(&scene, true), *read = record(&scene, false);
    assert_in_range(trial->missed_ticks, 20, 95);
    assert_int_equal(trial->rows.len + trial->missed_ticks, 300);
    PT_EACH (row, &trial->rows)
        assert_int_equal(row->status, row->duration_ns == 10 * PT_MS ? PT_MEASURED : PT_SCALED);
    assert_same_row(trial_replay(trial, (struct pt_query){0}),
                    trial_replay(read, (struct pt_query){0}));
    assert_int_equal(trial->rows.at->count, 8 * 3000);
    finish(trial);
    finish(read);
}

static bool skips_one_in_seven(struct fake_kernel *fake, int cpu)
{
    return fake->now_ns / (10 * PT_MS) % 14 == 7 * (uint64_t)cpu;
}

static bool skips_all(struct fake_kernel *fake, int cpu)
{
    (void)fake;
    return cpu == 1;
}

TEST(a_tick_that_one_cpu_lacks_is_missed)
{
    const struct scene scene = {"-I 10 --no-context --timeout 5000"};
    for (int all = 0; all < 2; all++) {
        struct trial *trial = prepare(&scene, true);
        trial->fake->skips_sample = all ? skips_all : skips_one_in_seven;
        play(trial, &scene);
        /* Timers that do not work are given up after the first three ticks. */
        assert_in_range(trial->missed_ticks, all ? 3 : 65, all ? 3 : 72);
        assert_int_equal(trial->rows.len + trial->missed_ticks, 500);
        PT_EACH (row, &trial->rows)
            assert_same_row(
                *row, (struct row){row->end_ns, row->duration_ns, 2 * row->duration_ns / PT_MS});
        finish(trial);
    }
}

TEST(a_sample_that_is_lacking_before_a_cpu_goes_offline_is_missed)
{
    const struct scene scene = {"-I 10 --no-context --timeout 1000", {{505, OFFLINE}}};
    struct trial *trial = prepare(&scene, true);
    trial->fake->skips_sample = skips_one_in_seven;
    play(trial, &scene);
    PT_EACH (row, &trial->rows) {
        bool both = row->end_ns <= 500 * PT_MS;
        assert_int_equal(row->status, both ? PT_MEASURED : PT_PARTIAL);
        assert_int_equal(row->count, (1 + both) * row->duration_ns / PT_MS);
    }
    finish(trial);
}

static void hold_up(struct fake_kernel *fake)
{
    struct run *run = fake->context;
    if (fake->now_ns == run->trial.origin_ns || run->calls_left--)
        return;
    fake->on_call = NULL;
    fake_advance(fake, run->hold_up->ms * PT_MS);
    for (int online = 0; run->hold_up->replugs && online < 2; online++)
        fake_cpu_online(fake, 1, online);
}

/* False if the recorder makes fewer calls. */
static bool check_hold_up(struct run *run, const struct hold_up *what, size_t call)
{
    struct trial *trial = &run->trial;
    unlink(trial->path);
    trial->origin_ns = trial->fake->now_ns;
    allow_timers(trial->fake, what->throttled_at);
    run->hold_up = what;
    run->calls_left = call;
    trial->fake->on_call = hold_up;
    play(trial, &(struct scene){what->options});
    assert_in_range(trial->missed_ticks, 0, what->ms / 10 + 1);
    PT_EACH (row, &trial->rows)
        if (row->status == PT_MEASURED)
            assert_int_equal(row->count, row->enabled_ns / PT_MS);
    /* Only a snapshot whose own reads were held up can be far from the time of CPU 0's reading. */
    trial_replay(trial, (struct pt_query){.intervals = true, .cpus = {(int[]){0}, 1, 1}});
    uint64_t time_ns = 0, untrue = 0;
    PT_EACH (row, &trial->rows) {
        time_ns += row->enabled_ns;
        untrue += time_ns + PT_MS < row->end_ns || row->end_ns + PT_MS < time_ns;
    }
    assert_in_range(untrue, 0, 1);
    return !trial->fake->on_call;
}

TEST(the_recorder_can_be_held_up_at_any_call)
{
    static const struct hold_up cases[] = {
        {"-I 10 --interval-count 45", 35, 48},
        {"-I 10 --no-context --interval-count 20", 35, THROTTLED_AT, true},
        /* The first timers are throttled; then those being replaced, with a full ring. */
        {"-I 10 --no-context --interval-count 20", 1000, 48},
        {"-I 20 --no-context --interval-count 250", 6000, THROTTLED_AT},
    };
    static const struct scene no_actions;
    struct trial *trial = prepare(&no_actions, false);
    for (const struct hold_up *what = cases; what < cases + PT_COUNT(cases); what++) {
        size_t call = 0;
        while (check_hold_up((struct run *)trial, what, call))
            call++;
        assert_true(call > 20);
    }
    finish(trial);
}

static int open_tasks_slowly(struct fake_kernel *fake, const struct fake_opened *request)
{
    fake_advance(fake, request->pid >= 0 ? 25 * PT_MS : 0);
    return 0;
}

TEST(opening_the_rings_costs_no_tick)
{
    const struct scene scene = {"-I 10 --no-context --timeout 200"};
    struct trial *trial = prepare(&scene, true);
    trial->fake->on_open = open_tasks_slowly;
    assert_int_equal(play(trial, &scene)->rows.len, 20);
    assert_true(trial->sampled_ticks > 10);
    finish(trial);
}

TEST(a_recorder_that_is_late_loses_no_tick)
{
    struct trial *trial =
        record(&(struct scene){"-I 10 --no-context --timeout 3000", {{505, STALL, 1002}}}, true);
    assert_int_equal(trial->rows.len, 300);
    assert_same_row(trial_replay(trial, (struct pt_query){0}),
                    (struct row){3 * PT_SECOND, 3 * PT_SECOND, 6000});
    finish(trial);
}

TEST(counters_that_throttling_has_stopped_are_partial)
{
    /* At 1 ms the ring still has room for the kernel's record of it, and at 20 ms it has not. */
    static const struct scene scenes[] = {
        {"-I 1 --no-context --timeout 3000", {{505, STALL, 1000}}},
        {"-I 20 --no-context --timeout 30000", {{505, STALL, 20000}}},
    };
    for (size_t i = 0; i < 2 * PT_COUNT(scenes); i++) {
        struct trial *trial = prepare(&scenes[i / 2], true);
        bool stops = i % 2;
        trial->fake->throttle_at *= stops;
        play(trial, &scenes[i / 2]);
        size_t partial = 0;
        PT_EACH (row, &trial->rows) {
            if (row->status == PT_MEASURED)
                assert_int_equal(row->count, 2 * row->duration_ns / PT_MS);
            else
                assert_int_equal(row->incident, PT_INCIDENT_THROTTLED);
            partial += row->status != PT_MEASURED;
        }
        assert_int_equal(partial, stops ? 2 : 0);
        finish(trial);
    }
}

static void kill_would_lose_at_most_a_second(void **state)
{
    struct trial *trial = *state;
    trial->at_wait = trial_check_file_is_recent;
    allow_timers(trial->fake, THROTTLED_AT);
    static const char *const options[] = {"-a --timeout 4000 -I 10 --no-context",
                                          "-a --timeout 4000 -I 1 --no-context",
                                          "-a --timeout 4000 -I 20"};
    for (size_t i = 0; i < PT_COUNT(options); i++) {
        trial->origin_ns = trial->fake->now_ns;
        trial_record(trial, options[i]);
        trial_replay(trial, (struct pt_query){0});
        assert_true(trial->sampled_ticks > 100);
        unlink(trial->path);
    }
}

TEST(whichever_call_for_a_timer_fails_the_ticks_are_read)
{
    static const enum fake_call calls[] = {FAKE_OPEN, FAKE_IOCTL, FAKE_MAP};
    const struct scene scene = {"-I 10 --no-context --timeout 3000"};
    struct trial *read = record(&scene, false), *whole = record(&scene, true);
    for (size_t i = 0; i < PT_COUNT(calls); i++) {
        /* Without timers, the rings are still opened and mapped. */
        size_t first = read->fake->calls[calls[i]] - (calls[i] == FAKE_IOCTL ? 0 : 2);
        assert_true(first < whole->fake->calls[calls[i]]);
        for (size_t call = first; call < whole->fake->calls[calls[i]]; call++) {
            struct trial *trial = prepare(&scene, true);
            fake_fail(trial->fake, calls[i], call, 1, ENOMEM);
            assert_same_rows(play(trial, &scene), read);
            assert_true(trial->sampled_ticks < whole->sampled_ticks);
            finish(trial);
        }
    }
    finish(read);
    finish(whole);
}

int main(void)
{
    /* These make hundreds of recordings, which on a disk would mostly wait for it. */
    if (!access("/dev/shm", W_OK))
        setenv("TMPDIR", "/dev/shm", false);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_recorder_wakes_about_once_a_second),
        cmocka_unit_test(sampled_ticks_equal_those_that_are_read),
        cmocka_unit_test(what_a_ring_cannot_follow_is_read),
        cmocka_unit_test(a_cpu_that_goes_offline_spoils_only_its_own_ticks),
        cmocka_unit_test(multiplexing_that_begins_later_costs_ticks_but_no_counts),
        cmocka_unit_test(a_tick_that_one_cpu_lacks_is_missed),
        cmocka_unit_test(a_sample_that_is_lacking_before_a_cpu_goes_offline_is_missed),
        cmocka_unit_test(the_recorder_can_be_held_up_at_any_call),
        cmocka_unit_test(opening_the_rings_costs_no_tick),
        cmocka_unit_test(a_recorder_that_is_late_loses_no_tick),
        cmocka_unit_test(counters_that_throttling_has_stopped_are_partial),
        TRIAL(kill_would_lose_at_most_a_second),
        cmocka_unit_test(whichever_call_for_a_timer_fails_the_ticks_are_read),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
