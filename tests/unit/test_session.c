/* The whole recorder on the fake kernel's clock, where every thread faults once a millisecond. */
#include "format/open.h"
#include "lib/base/parse.h"
#include "lib/model/facts.h"
#include "lib/replay/replay.h"
#include "record/session.h"
#include "tests/support/check.h"
#include "tests/support/fake_kernel.h"

#include <dirent.h>
#include <glob.h>
#include <malloc.h>
#include <stdio.h>
#include <unistd.h>

enum {
    PID = 77
};

struct row {
    uint64_t end_ns, duration_ns, count;
    enum pt_status status;
};

struct trial {
    struct fake_kernel *fake;
    struct session session;
    char path[PATH_MAX];
    uint64_t origin_ns, waits, next_tick;
    void (*at_wait)(struct trial *trial, uint64_t deadline_ns);
    int requests;

    PT_VEC(struct row) rows;
    uint64_t missed_ticks; /* in the last segment */
    size_t files, idle_threads;
    size_t bytes[2], descriptors[2]; /* at the same point of an early and a late file */
};

static void on_wait(struct fake_kernel *fake, uint64_t deadline_ns)
{
    struct trial *trial = fake->context;
    /* Some waits only poll. One of them is to see whether the exit of a thread is reported. */
    const struct fake_opened *newest = &fake->opened.at[fake->opened.len - 1];
    if (newest->attr.inherit_stat && !newest->pid)
        fake_push(fake, newest->result, PERF_RECORD_READ, 0, (uint64_t[4]){0}, 32);
    if (deadline_ns < trial->origin_ns)
        return;
    if (trial->at_wait)
        trial->at_wait(trial, deadline_ns - trial->origin_ns);
    trial->waits++;
}

static size_t count_entries(const char *folder)
{
    DIR *entries = opendir(folder);
    size_t count = 0;
    while (entries && readdir(entries))
        count++;
    if (entries)
        closedir(entries);
    return count;
}

static int set_up(void **state)
{
    struct trial *trial = *state = calloc(1, sizeof *trial);
    if (!trial)
        return -1;
    struct fake_kernel *fake = trial->fake = fake_kernel_create(FAKE_VIRTUAL);
    fake->context = trial;
    fake->on_wait = on_wait;
    trial->origin_ns = fake->now_ns;
    trial->idle_threads = count_entries("/proc/self/task");
    fake_write(fake, "Name:\tmain\nTgid:\t77\nPid:\t77\n", "proc/%d/status", PID);
    fake_write(fake, "main\n", "proc/%d/comm", PID);
    fake_write(fake, "main\n", "proc/%d/task/%d/comm", PID, PID);
    fake_write(fake, "77 (main) S 1", "proc/%d/task/%d/stat", PID, PID);
    /* The fake removes its folder, and the recordings with it. */
    snprintf(trial->path, sizeof trial->path, "%s/../out", fake->kernel.sysfs);
    return 0;
}

static int tear_down(void **state)
{
    struct trial *trial = *state;
    fake_kernel_destroy(trial->fake);
    pt_vec_deinit(&trial->rows);
    free(trial);
    return 0;
}

static void record(struct trial *trial, const char *options)
{
    char line[256], *words[32] = {line};
    int count = 1;
    snprintf(line, sizeof line, "record -q -e page-faults %s -o", options);
    for (char *at = line; (at = strchr(at, ' ')); words[count++] = at)
        *at++ = '\0';
    words[count++] = trial->path;
    struct settings settings;
    assert_ok(settings_parse(&settings, count, words));
    trial->session =
        (struct session){.settings = &settings, .kernel = &trial->fake->kernel, .signals.fd = -1};
    assert_int_equal(session_record(&trial->session), 0);
    assert_int_equal(trial->fake->open_count + trial->fake->map_count, 0);
    settings_deinit(&settings);
}

static struct pt_error *keep_row(void *context, const struct pt_frame *frame)
{
    struct trial *trial = context;
    const struct pt_cell *cell = frame->event_cells;
    pt_fact_number(frame->schema, PT_FACT_MISSED_TICKS, &trial->missed_ticks);
    return pt_vec_push(&trial->rows, (struct row){frame->end_ns, frame->duration_ns,
                                                  (uint64_t)cell->count, cell->status});
}

/* Reads all the files as one, and returns the last row. */
static struct row replay(struct trial *trial, struct pt_query query)
{
    char pattern[PATH_MAX + 1];
    snprintf(pattern, sizeof pattern, "%s*", trial->path);
    glob_t found;
    assert_int_equal(glob(pattern, 0, NULL, &found), 0);
    trial->files = found.gl_pathc;
    trial->rows.len = 0;
    struct pt_source *source;
    struct pt_sink *sink;
    assert_ok(pt_source_open((const char *const *)found.gl_pathv, found.gl_pathc,
                             &(struct pt_read_options){0}, &source));
    assert_ok(pt_replay_create(&query, NULL, (struct pt_frame_sink){keep_row, trial}, &sink));
    assert_ok(pt_copy_records(source, sink));
    assert_int_equal(source->health.damaged, 0);
    pt_sink_destroy(sink);
    pt_source_destroy(source);
    globfree(&found);
    return trial->rows.len ? trial->rows.at[trial->rows.len - 1] : (struct row){0};
}

/* Each triple is an interval's end and duration in ms, and its count. */
static void check_intervals(struct trial *trial, size_t count, const uint64_t (*expected)[3])
{
    replay(trial, (struct pt_query){.intervals = true});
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
    record(trial, "-C 0 -I 10 --timeout 55");
    check_intervals(trial, 4,
                    (const uint64_t[][3]){{10, 10, 10}, {43, 33, 33}, {50, 7, 7}, {55, 5, 5}});
    replay(trial, (struct pt_query){0});
    assert_int_equal(trial->missed_ticks, 2);
}

static void delay_is_a_pause_and_limits_count_from_its_end(void **state)
{
    struct trial *trial = *state;
    record(trial, "-C 0 -I 10 -D 15 --interval-count 2");
    check_intervals(trial, 4,
                    (const uint64_t[][3]){{10, 0, 0}, {15, 0, 0}, {25, 10, 10}, {35, 10, 10}});
}

static void rotation_joins_without_a_gap(void **state)
{
    struct trial *trial = *state;
    record(trial, "-C 0 -I 10 --rotate 15ms --timeout 40");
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
    record(trial, options);
    close(ends[0]);
    close(ends[1]);
    replay(trial, (struct pt_query){.per_phase = true});
    assert_int_equal(trial->rows.len, 2500);
    PT_EACH (row, &trial->rows)
        assert_int_equal(row->count, 1);
}

/* The fake clock stands still while other threads finish what they have been given. */
static void await_workers(const struct trial *trial)
{
    for (int tries = 0; count_entries("/proc/self/task") > trial->idle_threads; tries++) {
        assert_in_range(tries, 0, 20000);
        usleep(1000);
    }
}

static void check_file_is_recent(struct trial *trial, uint64_t deadline_ns)
{
    uint64_t allowed_ns = PT_MAX(PT_SECOND, trial->session.settings->period_ns);
    if (deadline_ns <= trial->fake->now_ns - trial->origin_ns)
        return;
    await_workers(trial);
    assert_in_range(deadline_ns - replay(trial, (struct pt_query){0}).end_ns, 0, allowed_ns);
}

static void kill_would_lose_at_most_a_second_or_a_period(void **state)
{
    struct trial *trial = *state;
    trial->at_wait = check_file_is_recent;
    static const char *const options[] = {
        "-C 0 --timeout 3000 -I 100", "-C 0 --timeout 3000 -I 700", "-C 0 --timeout 9000 -I 2000"};
    for (size_t i = 0; i < PT_COUNT(options); i++) {
        trial->origin_ns = trial->fake->now_ns;
        record(trial, options[i]);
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
        await_workers(trial);
    if (tick == 109100 || tick == 989100) {
        bool late = tick > SOAK_TICKS / 2;
        trial->bytes[late] = allocated_bytes();
        trial->descriptors[late] = fake->open_count + count_entries("/proc/self/fd");
    }
}

static void soak_with_thread_churn_and_rotation(void **state)
{
    struct trial *trial = *state;
    trial->at_wait = churn;
    record(trial, "-p 77 --per-thread -I 1 --rotate 10s --interval-count 1000000");
    assert_int_equal(trial->session.snapshots, SOAK_TICKS);
    print_message("heap: %zu, then %zu bytes\n", trial->bytes[0], trial->bytes[1]);
    assert_in_range(trial->bytes[1], 1, trial->bytes[0] + (64 << 10));
    assert_int_equal(trial->descriptors[1], trial->descriptors[0]);
    struct row total = replay(trial, (struct pt_query){0});
    assert_int_equal(trial->files, 100);
    assert_int_equal(total.status, PT_MEASURED);
    assert_int_equal(total.count, SOAK_TICKS + SOAK_TICKS / TICKS_A_THREAD * FAULTS_A_THREAD);
}

#define TRIAL(name) cmocka_unit_test_setup_teardown(name, set_up, tear_down)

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
