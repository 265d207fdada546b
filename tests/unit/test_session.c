/* The recording loop, on the fake kernel. */
#include "lib/base/parse.h"
#include "tests/support/fake_session.h"

#include <malloc.h>
#include <stdio.h>
#include <unistd.h>

/* Each triple is an interval's end and duration in ms, and its count. */
static void check_intervals(struct trial *trial, size_t count, const uint64_t (*expected)[3])
{
    trial_replay(trial, (struct pt_query){.intervals = true});
    assert_int_equal(trial->rows.len, count);
    for (size_t i = 0; i < trial->rows.len; i++) {
        assert_int_equal(trial->rows.at[i].end_ns, expected[i][0] * PT_MS);
        assert_int_equal(trial->rows.at[i].duration_ns, expected[i][1] * PT_MS);
        assert_int_equal(trial->rows.at[i].count, expected[i][2]);
    }
}

static void oversleep(struct trial *trial, uint64_t deadline_ns)
{
    if (deadline_ns == 20 * PT_MS)
        fake_advance(trial->fake, 33 * PT_MS);
}

static void late_tick_keeps_its_true_time_and_shifts_no_other(void **state)
{
    struct trial *trial = *state;
    trial->at_wait = oversleep;
    trial_record(trial, "-C 0 -I 10 --timeout 55");
    check_intervals(trial, 4,
                    (const uint64_t[][3]){{10, 10, 10}, {43, 33, 33}, {50, 7, 7}, {55, 5, 5}});
    trial_replay(trial, (struct pt_query){0});
    assert_int_equal(trial->missed_ticks, 2);
}

static void delay_is_a_pause_and_limits_count_from_its_end(void **state)
{
    struct trial *trial = *state;
    trial_record(trial, "-C 0 -I 10 -D 15 --interval-count 2");
    check_intervals(trial, 4,
                    (const uint64_t[][3]){{10, 0, 0}, {15, 0, 0}, {25, 10, 10}, {35, 10, 10}});
}

static void rotation_joins_without_a_gap(void **state)
{
    struct trial *trial = *state;
    trial_record(trial, "-C 0 -I 10 --rotate 15ms --timeout 40");
    check_intervals(trial, 4,
                    (const uint64_t[][3]){{10, 10, 10}, {20, 10, 10}, {30, 10, 10}, {40, 10, 10}});
    assert_int_equal(trial->files, 3);
}

static void mark_anew(struct trial *trial, uint64_t deadline_ns)
{
    (void)deadline_ns;
    fake_advance(trial->fake, PT_MS);
    dprintf(trial->requests, "mark p%llu\n", (unsigned long long)trial->waits);
}

static void phases_go_on_across_segments(void **state)
{
    struct trial *trial = *state;
    int ends[2];
    assert_int_equal(pipe(ends), 0);
    char options[64];
    snprintf(options, sizeof options, "-C 0 -I 60000 --timeout 2500 --control fd:%d", ends[0]);
    trial->requests = ends[1];
    trial->at_wait = mark_anew;
    trial_record(trial, options);
    close(ends[0]);
    close(ends[1]);
    trial_replay(trial, (struct pt_query){.per_phase = true});
    assert_int_equal(trial->rows.len, 2500);
    PT_EACH (row, &trial->rows)
        assert_int_equal(row->count, 1);
}

static void kill_would_lose_at_most_a_second_or_a_period(void **state)
{
    struct trial *trial = *state;
    trial->at_wait = trial_check_file_is_recent;
    static const char *const options[] = {
        "-C 0 --timeout 3000 -I 100", "-C 0 --timeout 3000 -I 700", "-C 0 --timeout 9000 -I 2000"};
    for (size_t i = 0; i < PT_COUNT(options); i++) {
        trial->origin_ns = trial->fake->now_ns;
        trial_record(trial, options[i]);
        unlink(trial->path);
    }
}

enum {
    SOAK_TICKS = 1000000,
    TICKS_A_THREAD = 500,
    FAULTS_A_THREAD = 300
};

/* A sanitizer has an allocator of its own. NOLINTNEXTLINE(bugprone-reserved-identifier) */
size_t __sanitizer_get_current_allocated_bytes(void) __attribute__((weak));

static size_t allocated_bytes(void)
{
    if (__sanitizer_get_current_allocated_bytes)
        return __sanitizer_get_current_allocated_bytes();
    struct mallinfo2 info = mallinfo2();
    return info.uordblks + info.hblkhd;
}

/* Tells each CPU's ring what the kernel would of a thread that lives on CPU 0. */
static void announce(struct fake_kernel *fake, uint32_t type, uint64_t tid)
{
    PT_EACH (event, &fake->opened) {
        if (event->pid != PID || event->cpu < 0 || event->result < 0)
            continue;
        const uint64_t ids = PID | (uint64_t)PID << 32, now = fake->now_ns;
        const uint64_t life[] = {ids, tid | (uint64_t)PID << 32, now, now};
        uint64_t faults = event->cpu ? 0 : FAULTS_A_THREAD;
        const uint64_t share[] = {PID | tid << 32, faults, faults * PT_MS, faults * PT_MS, 0, now};
        if (event->attr.task && !event->cpu)
            assert_true(fake_push(fake, event->result, type, 0, life, sizeof life));
        if (event->attr.inherit_stat && type == PERF_RECORD_EXIT)
            assert_true(fake_push(fake, event->result, PERF_RECORD_READ, 0, share, sizeof share));
    }
}

static void churn(struct trial *trial, uint64_t deadline_ns)
{
    struct fake_kernel *fake = trial->fake;
    uint64_t tick = (fake->now_ns - trial->origin_ns) / PT_MS;
    if (tick < trial->next_tick || deadline_ns <= tick * PT_MS)
        return;
    trial->next_tick = tick + 1;
    int tid = 1000 + (int)(tick / TICKS_A_THREAD);
    if (tick % TICKS_A_THREAD == 10) {
        /* Only the first thread's events are of interest. */
        while (fake->opened.at[fake->opened.len - 1].pid >= 1000)
            fake->opened.len--;
        announce(fake, PERF_RECORD_FORK, (uint64_t)tid);
    } else if (tick % TICKS_A_THREAD == 200) {
        announce(fake, PERF_RECORD_EXIT, (uint64_t)tid);
    }
    /* On this clock the writer would fall behind, and the batches would grow to their limit. */
    if (tick % 200 == 100)
        trial_await_workers(trial);
    if (tick == 109100 || tick == 989100) {
        bool late = tick > SOAK_TICKS / 2;
        trial->bytes[late] = allocated_bytes();
        trial->descriptors[late] = fake->open_count + trial_count_entries("/proc/self/fd");
    }
}

static void soak_with_thread_churn_and_rotation(void **state)
{
    struct trial *trial = *state;
    trial->at_wait = churn;
    trial_record(trial, "-p 77 --per-thread -I 1 --rotate 10s --interval-count 1000000");
    assert_int_equal(trial->session.snapshots, SOAK_TICKS);
    print_message("heap: %zu, then %zu bytes\n", trial->bytes[0], trial->bytes[1]);
    assert_in_range(trial->bytes[1], 1, trial->bytes[0] + (64 << 10));
    assert_int_equal(trial->descriptors[1], trial->descriptors[0]);
    struct row total = trial_replay(trial, (struct pt_query){0});
    assert_int_equal(trial->files, 100);
    assert_int_equal(total.status, PT_MEASURED);
    assert_int_equal(total.count, SOAK_TICKS + SOAK_TICKS / TICKS_A_THREAD * FAULTS_A_THREAD);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TRIAL(late_tick_keeps_its_true_time_and_shifts_no_other),
        TRIAL(delay_is_a_pause_and_limits_count_from_its_end),
        TRIAL(rotation_joins_without_a_gap),
        TRIAL(phases_go_on_across_segments),
        TRIAL(kill_would_lose_at_most_a_second_or_a_period),
        TRIAL(soak_with_thread_churn_and_rotation),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
