/* perftape-record: counts a command and its descendants. */
#include "format/open.h"
#include "format/tape/tape.h"
#include "lib/base/options.h"
#include "lib/base/output.h"
#include "lib/base/parse.h"
#include "lib/model/facts.h"
#include "lib/pmu/counters.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

struct session {
    const char *path;
    pt_strings events;
    uint64_t period_ns;
    struct pt_kernel kernel;
    struct pt_event_list list;
    struct pt_counters *counters;
    struct pt_schema schema;
    struct pt_sink *sink;
    PT_VEC(struct pt_reading) readings;
    PT_VEC(uint8_t) states;
    int status;
};

static const struct pt_option options[] = {
    {"output", 'o', "FILE", "the recording", pt_set_text, offsetof(struct session, path)},
    {"event", 'e', "EVENTS", "what to count", pt_set_texts, offsetof(struct session, events)},
    {"interval", 'I', "MS", "the period", pt_set_period, offsetof(struct session, period_ns)},
    {0},
};

static struct pt_error *put(struct session *s, enum pt_record_kind kind, uint64_t time_ns)
{
    struct pt_snapshot snapshot = {time_ns, 0, 0, s->readings.len, s->readings.at, s->states.at};
    return s->sink->put(
        s->sink, &(struct pt_record){.kind = kind, .schema = &s->schema, .snapshot = snapshot});
}

static struct pt_error *prepare(struct session *s, pid_t child)
{
    const struct pt_target target = {PT_ANY, child, PT_ANY, true, true, .adjust = NULL};
    PT_EACH (text, &s->events)
        PT_TRY(pt_event_list_parse(&s->list, *text));
    if (!s->events.len)
        PT_TRY(pt_event_list_defaults(&s->list, false));
    PT_TRY(pt_event_list_probe(&s->list, &target, NULL));
    PT_TRY(pt_counters_open(&s->list, &target, &s->counters));
    PT_EACH (listed, &s->list.events)
        PT_TRY(pt_schema_add_event(&s->schema, listed->event));
    PT_TRY(pt_schema_add_place(&s->schema, PT_PLACE_ANYWHERE));
    for (size_t i = 0; i < pt_counters_count(s->counters); i++)
        PT_TRY(pt_schema_add_series(&s->schema, pt_counters_event(s->counters, i), 0));
    PT_TRY(pt_vec_resize(&s->readings, s->schema.series.len));
    PT_TRY(pt_vec_resize(&s->states, s->schema.series.len));
    int fd = open(s->path, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, PT_TAPE_MODE);
    if (fd < 0)
        return pt_fail_errno(errno, "cannot create %s", s->path);
    PT_TRY(pt_tape_writer_create(fd, s->path, true, &s->sink));
    return put(s, PT_RECORD_BEGIN, 0);
}

static struct pt_error *record(struct session *s, char **command)
{
    int go[2];
    pid_t child = pipe2(go, O_CLOEXEC) ? -1 : fork();
    if (child < 0)
        return pt_fail_errno(errno, "cannot start %s", *command);
    if (!child) {
        close(go[1]);
        if (read(go[0], &(char){0}, 1) == 1)
            execvp(*command, command);
        _exit(127);
    }
    PT_TRY(prepare(s, child));
    struct pollfd exited = {(int)syscall(SYS_pidfd_open, child, 0), POLLIN, 0};
    uint64_t start = s->kernel.now_ns(&s->kernel);
    PT_TRY(pt_write_all(go[1], "", 1, "a pipe"));
    for (uint64_t tick = 1; !exited.revents; tick++) {
        s->kernel.wait(&s->kernel, &exited, 1, start + tick * s->period_ns);
        pt_counters_read(s->counters, s->readings.at, s->states.at);
        PT_TRY(put(s, PT_RECORD_SNAPSHOT, s->kernel.now_ns(&s->kernel) - start));
    }
    waitpid(child, &s->status, 0);
    s->status = WIFEXITED(s->status) ? WEXITSTATUS(s->status) : 128 + WTERMSIG(s->status);
    PT_TRY(pt_fact_set_number(&s->schema, PT_FACT_EXIT_STATUS, (uint64_t)s->status));
    PT_TRY(put(s, PT_RECORD_END, 0));
    return put(s, PT_RECORD_NONE, 0);
}

int main(int argc, char **argv)
{
    struct session s = {
        .path = PT_DEFAULT_FILE, .period_ns = 100 * PT_MS, .kernel = pt_kernel_real()};
    s.list.kernel = &s.kernel;
    struct pt_arguments arguments;
    struct pt_error *error = pt_options_parse(
        (struct pt_option_group[]){{"Options", options, &s}, {0}}, true, argc, argv, &arguments);
    if (!error)
        error = arguments.count ? record(&s, arguments.operands)
                                : pt_fail(PT_ERROR_USAGE, "no command");
    if (error)
        fprintf(stderr, "perftape: %s\n", pt_error_message(error));
    _exit(error ? 125 : s.status);
}
