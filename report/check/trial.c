#include "report/check/trial.h"

#include "format/open.h"
#include "lib/base/clock.h"
#include "lib/replay/replay.h"

#include <ctype.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <sched.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

/* The files in memory. The recorder has each as the descriptor that is one higher. */
enum {
    RECORDING = STDOUT_FILENO - 1,
    MESSAGES = STDERR_FILENO - 1,
    REPORT = WORKLOAD_REPORT_FD - 1,
    FILES
};

enum {
    RECORDER_FAILED = 125
};

static struct pt_error *create_file(int *fd)
{
    int first = memfd_create("perftape-check", MFD_CLOEXEC);
    *fd = first < 0 ? -1 : fcntl(first, F_DUPFD_CLOEXEC, FILES + 1);
    struct pt_error *error = *fd < 0 ? pt_fail_errno(errno, "cannot make a file in memory") : NULL;
    if (first >= 0)
        close(first);
    return error;
}

static bool move_to_cpu(int cpu)
{
    cpu_set_t *set = CPU_ALLOC(cpu + 1);
    if (!set)
        return false;
    size_t size = CPU_ALLOC_SIZE(cpu + 1);
    CPU_ZERO_S(size, set);
    CPU_SET_S(cpu, size, set);
    bool moved = !sched_setaffinity(0, size, set);
    CPU_FREE(set);
    return moved;
}

/* Returns only if it fails. */
static void exec_recorder(const struct trial_programs *programs,
                          const struct trial_request *request)
{
    /* A folder's name may hold the user's, and must not get into the recorder's messages. */
    const char *name = strrchr(programs->perftape, '/');
    char folder[PATH_MAX], command[PATH_MAX], size[32], cpu[32];
    snprintf(folder, sizeof folder, "%.*s/", (int)(name - programs->perftape), programs->perftape);
    snprintf(command, sizeof command, ".%s", name);
    /* With as many digits for every size, reading it takes the same instructions. */
    snprintf(size, sizeof size, "%012llu", (unsigned long long)request->size);
    snprintf(cpu, sizeof cpu, "--cpu=%d", request->cpu);
    const char *words[16] = {programs->recorder, "-q", "--no-context", "-o", "-", "-e",
                             request->events};
    size_t count = 7;
    if (request->per_thread)
        words[count++] = "--per-thread";
    if (request->counts_whole_cpu)
        words[count++] = cpu;
    const char *const rest[] = {"--", command, "check", WORKLOAD_OPTION, request->workload, size};
    memcpy(words + count, rest, sizeof rest);
    if (!chdir(folder) && move_to_cpu(request->cpu))
        execv(*words, (char *const *)words);
}

static struct pt_error *record(const struct trial_programs *programs,
                               const struct trial_request *request, const int *files, int *status)
{
    pid_t child = fork();
    if (child < 0)
        return pt_fail_errno(errno, "cannot start the recorder");
    if (!child) {
        prctl(PR_SET_PDEATHSIG, SIGTERM);
        for (int i = 0; i < FILES; i++)
            dup2(files[i], i + 1);
        exec_recorder(programs, request);
        dprintf(STDERR_FILENO, "perftape: cannot run the recorder on CPU %d: %m\n", request->cpu);
        _exit(RECORDER_FAILED);
    }
    while (waitpid(child, status, 0) < 0)
        if (errno != EINTR)
            return pt_fail_errno(errno, "cannot wait for the recorder");
    *status = WIFEXITED(*status) ? WEXITSTATUS(*status) : 128 + WTERMSIG(*status);
    return NULL;
}

/* The recorder's last message is its error. Further lines of it are indented. */
static void describe_failure(struct trial *trial, int messages, int status)
{
    static const char prefix[] = "perftape: ";
    char text[8192] = "";
    const char *last = NULL;
    if (status == RECORDER_FAILED && pread(messages, text, sizeof text - 1, 0) > 0)
        for (const char *at = text; (at = strstr(at, prefix));)
            last = at += strlen(prefix);
    if (!last) {
        snprintf(trial->failure, sizeof trial->failure,
                 "The recorder or its workload ended early, with status %d.", status);
        return;
    }
    trial->refused = true;
    size_t used = 0;
    while (*last && used < sizeof trial->failure) {
        int size = (int)strcspn(last, "\n");
        used += (size_t)snprintf(trial->failure + used, sizeof trial->failure - used, "%s%.*s",
                                 used ? ". " : "", size, last);
        last += size + strspn(last + size, "\n ");
    }
    *trial->failure = (char)toupper((unsigned char)*trial->failure);
}

struct reader {
    const char *pmu;
    struct trial *trial;
};

static bool is_on_pmu(const char *event, const char *pmu)
{
    return !strncmp(event, pmu, strlen(pmu)) && event[strlen(pmu)] == '/';
}

static struct pt_error *take_frame(void *context, const struct pt_frame *frame)
{
    const struct reader *reader = context;
    struct trial *trial = reader->trial;
    trial->duration_ns = frame->duration_ns;
    PT_EACH (row, &frame->rows) {
        const struct pt_cell *cell = row->cell;
        if (!row->event || !cell->present || trial->len == TRIAL_MOST_COUNTS ||
            (reader->pmu && !is_on_pmu(row->name, reader->pmu)))
            continue;
        struct trial_count *count = &trial->counts[trial->len++];
        *count = (struct trial_count){cell->status, pt_cell_has_value(cell) ? cell->value : 0,
                                      cell->has_raw ? (double)cell->enabled : 0,
                                      cell->has_running ? (double)cell->running : 0};
        snprintf(count->thread, sizeof count->thread, "%s", frame->place.thread);
    }
    return NULL;
}

static struct pt_error *replay(const struct trial_request *request, int recording,
                               struct trial *trial)
{
    char path[32];
    snprintf(path, sizeof path, "/proc/self/fd/%d", recording);
    const char *const paths[] = {path};
    const struct pt_query query = {.scope = request->per_thread ? PT_SCOPE_THREAD : PT_SCOPE_ALL};
    const struct pt_read_options reading = {0};
    struct reader reader = {request->pmu, trial};
    struct pt_source *source = NULL;
    struct pt_sink *sink = NULL;
    struct pt_error *error = pt_source_open(paths, 1, &reading, &source);
    if (!error)
        error = pt_replay_create(&query, &reading.log, (struct pt_frame_sink){take_frame, &reader},
                                 &sink);
    if (!error)
        error = pt_copy_records(source, sink);
    if (!error && (source->health.damaged || source->health.unfinished || !trial->len))
        error = pt_fail(PT_ERROR_DATA, "it is not complete");
    pt_sink_destroy(sink);
    pt_source_destroy(source);
    return pt_error_at(error, "the recording of %s", request->events);
}

static struct pt_error *run(const struct trial_programs *programs,
                            const struct trial_request *request, int *files, struct trial *trial)
{
    for (int i = 0; i < FILES; i++)
        PT_TRY(create_file(&files[i]));
    int status;
    uint64_t start = pt_clock_ns(CLOCK_MONOTONIC);
    PT_TRY(record(programs, request, files, &status));
    trial->outer_ns = pt_clock_ns(CLOCK_MONOTONIC) - start;
    if (!status &&
        pread(files[REPORT], &trial->report, sizeof trial->report, 0) == sizeof trial->report)
        return replay(request, files[RECORDING], trial);
    describe_failure(trial, files[MESSAGES], status);
    return NULL;
}

struct pt_error *trial_run(const struct trial_programs *programs,
                           const struct trial_request *request, struct trial *trial)
{
    *trial = (struct trial){0};
    int files[FILES] = {-1, -1, -1};
    struct pt_error *error = run(programs, request, files, trial);
    for (int i = 0; i < FILES; i++)
        if (files[i] >= 0)
            close(files[i]);
    return error;
}
