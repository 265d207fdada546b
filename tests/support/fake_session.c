#include "tests/support/fake_session.h"

#include "format/open.h"
#include "lib/base/parse.h"
#include "lib/model/facts.h"

#include <dirent.h>
#include <glob.h>
#include <stdio.h>
#include <unistd.h>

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

size_t trial_count_entries(const char *folder)
{
    DIR *entries = opendir(folder);
    size_t count = 0;
    while (entries && readdir(entries))
        count++;
    if (entries)
        closedir(entries);
    return count;
}

struct trial *trial_create(enum fake_machine machine)
{
    struct trial *trial = calloc(1, sizeof *trial);
    assert_non_null(trial);
    struct fake_kernel *fake = trial->fake = fake_kernel_create(machine);
    fake->context = trial;
    fake->on_wait = on_wait;
    trial->origin_ns = fake->now_ns;
    trial->idle_threads = trial_count_entries("/proc/self/task");
    fake_write(fake, "Name:\tmain\nTgid:\t77\nPid:\t77\n", "proc/%d/status", PID);
    fake_write(fake, "main\n", "proc/%d/comm", PID);
    fake_write(fake, "main\n", "proc/%d/task/%d/comm", PID, PID);
    fake_write(fake, "77 (main) S 1", "proc/%d/task/%d/stat", PID, PID);
    /* The fake removes its folder, and the recordings with it. */
    snprintf(trial->path, sizeof trial->path, "%s/../out", fake->kernel.sysfs);
    return trial;
}

int trial_set_up(void **state)
{
    *state = trial_create(FAKE_VIRTUAL);
    return 0;
}

int trial_tear_down(void **state)
{
    struct trial *trial = *state;
    fake_kernel_destroy(trial->fake);
    pt_vec_deinit(&trial->rows);
    free(trial);
    return 0;
}

void trial_record(struct trial *trial, const char *options)
{
    char line[256], *words[32] = {line};
    int count = 1;
    snprintf(line, sizeof line, "record -q %s%s -o",
             strstr(options, "-e ") ? "" : "-e page-faults ", options);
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
    pt_fact_number(frame->schema, PT_FACT_SAMPLED_TICKS, &trial->sampled_ticks);
    return pt_vec_push(&trial->rows,
                       (struct row){frame->end_ns, frame->duration_ns, (uint64_t)cell->count,
                                    cell->status, cell->incident, (uint64_t)cell->enabled});
}

struct row trial_replay(struct trial *trial, struct pt_query query)
{
    char pattern[PATH_MAX + 1];
    snprintf(pattern, sizeof pattern, "%s*", trial->path);
    glob_t found;
    assert_int_equal(glob(pattern, 0, NULL, &found), 0);
    trial->files = found.gl_pathc;
    trial->rows.len = trial->sampled_ticks = 0;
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

void trial_await_workers(const struct trial *trial)
{
    for (int tries = 0; trial_count_entries("/proc/self/task") > trial->idle_threads; tries++) {
        assert_in_range(tries, 0, 20000);
        usleep(1000);
    }
}

void trial_check_file_is_recent(struct trial *trial, uint64_t deadline_ns)
{
    uint64_t allowed_ns = PT_MAX(PT_SECOND, trial->session.settings->period_ns);
    if (deadline_ns <= trial->fake->now_ns - trial->origin_ns)
        return;
    trial_await_workers(trial);
    assert_in_range(deadline_ns - trial_replay(trial, (struct pt_query){0}).end_ns, 0, allowed_ns);
}
