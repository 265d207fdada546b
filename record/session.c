#include "record/session.h"

#include "lib/base/parse.h"
#include "lib/model/facts.h"
#include "lib/pmu/filter.h"
#include "lib/pmu/machine.h"
#include "lib/pmu/topology.h"
#include "record/async_writer.h"
#include "record/file.h"
#include "record/program.h"
#include "record/run.h"
#include "record/steps.h"
#include "record/targets/request.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

static struct pt_error *add_notes(const pt_strings *notes, struct pt_schema *schema)
{
    struct pt_buf key = {0};
    struct pt_error *error = NULL;
    for (size_t i = 0; !error && i < notes->len; i++) {
        const char *note = notes->at[i], *equals = strchr(note, '=');
        key.len = 0;
        pt_buf_printf(&key, PT_FACT_NOTE "%.*s", (int)(equals - note), note);
        const char *text = pt_buf_text(&key);
        error = key.failed ? pt_fail_memory() : pt_fact_set(schema, text, equals + 1);
    }
    pt_buf_deinit(&key);
    return error;
}

static struct pt_error *describe(struct session *session)
{
    const struct settings *settings = session->settings;
    const struct pt_targets_request *targets = &settings->targets;
    struct pt_schema *schema = &session->common;
    schema->period_ns = settings->period_ns;
    schema->flags = pt_targets_cpu_wide(targets) ? PT_SCHEMA_CPU_WIDE : 0;
    /* perftape stat prints none of the rest, so without a file it would only delay the start. */
    if (settings->output.fd && settings->no_context) {
        PT_TRY(pt_machine_describe_briefly(session->kernel, schema));
        return add_notes(&settings->notes, schema);
    }
    PT_TRY(pt_machine_describe(session->kernel, schema));
    if (settings->command)
        PT_TRY(program_set_words(schema, PT_FACT_COMMAND, "", settings->command));
    /* Beside -p or -t, a command only says for how long. */
    size_t attached = targets->pids.len + targets->tids.len;
    if (attached == 1) {
        char path[PATH_MAX];
        snprintf(path, sizeof path, "%s/%d/exe", session->kernel->procfs,
                 targets->pids.len ? targets->pids.at[0] : targets->tids.at[0]);
        PT_TRY(program_describe(schema, path));
    } else if (!attached && settings->command) {
        PT_TRY(program_describe(schema, session->launch.path));
    }
    PT_TRY(pt_fact_set(schema, PT_FACT_RECORDER, "perftape " PT_VERSION));
    PT_TRY(program_set_words(schema, PT_FACT_RECORDER_COMMAND, "perftape record", settings->words));
    return add_notes(&settings->notes, schema);
}

static struct pt_error *add_metrics(struct session *session)
{
    struct record_metrics *metrics = &session->settings->metrics;
    pt_ints cpus = {0};
    struct pt_error *error = pt_topology_list(session->kernel, "online", &cpus);
    if (!error)
        error = pt_topology_describe(session->kernel, &cpus, &session->common);
    pt_vec_deinit(&cpus);
    PT_TRY(error);
    PT_TRY(record_metrics_add_events(metrics, &session->common, &session->log, &session->list));
    return record_metrics_store(metrics, &session->common);
}

static struct pt_error *add_cpu_time(struct pt_event_list *list,
                                     const struct pt_targets_request *targets)
{
    PT_EACH (instance, &list->instances)
        if (instance->attr.type == PERF_TYPE_SOFTWARE &&
            (instance->attr.config == PERF_COUNT_SW_CPU_CLOCK ||
             instance->attr.config == PERF_COUNT_SW_TASK_CLOCK))
            return NULL;
    return pt_event_list_imply(list, pt_targets_cpu_wide(targets) ? "cpu-clock" : "task-clock");
}

static struct pt_error *choose_events(struct session *session)
{
    const struct settings *settings = session->settings;
    struct pt_event_list *list = &session->list;
    if (settings->all_user || settings->all_kernel)
        list->level = settings->all_user ? 'u' : 'k';
    if (settings->no_events)
        return pt_event_list_parse(list, "duration_time");
    PT_TRY(record_metrics_use_files(&session->settings->metrics, &session->common, &session->log,
                                    list));
    if (settings->core_type)
        PT_TRY(pt_error_at(pt_event_list_use_core_type(list, settings->core_type), "--cputype"));
    list->no_merge = settings->no_merge;
    PT_EACH (event, &settings->events) {
        size_t first = list->events.len;
        PT_TRY(mem_breakpoints_parse(list, event->text, &session->breakpoints));
        if (event->filter)
            PT_TRY(pt_event_list_filter(list, first, event->filter));
    }
    /* A metric's formula needs the sum over the units. */
    list->no_merge = false;
    if (!settings->events.len && !settings->metrics.names.len)
        PT_TRY(pt_event_list_defaults(list, pt_targets_cpu_wide(&settings->targets)));
    if (settings->detail)
        PT_TRY(pt_event_list_detail(list, settings->detail));
    if (settings->metrics.names.len || settings->metrics.files.len)
        PT_TRY(add_metrics(session));
    return settings->targets.per_process ? add_cpu_time(list, &settings->targets) : NULL;
}

struct pt_error *session_cannot_run(struct session *session, struct pt_error *error)
{
    if (error)
        session->failure = child_failure_status(error);
    return error;
}

/* Symbols are those of the command, unless -p or -t names a process. */
static struct pt_error *choose_where_to_hold(struct session *session)
{
    const struct settings *settings = session->settings;
    bool sampled;
    PT_TRY(pt_error_at(mem_breakpoints_wanted(&settings->memory.events, &sampled), "--mem-event"));
    session->launch.hold_after_exec = (sampled || session->breakpoints.len) &&
                                      settings->targets.command &&
                                      !pt_request_names_tasks(&settings->targets);
    return NULL;
}

static struct pt_error *prepare(struct session *session)
{
    const struct settings *settings = session->settings;
    session->launch = (struct launch){.words = settings->command,
                                      .output_to_stderr = file_is_stdout(settings->output.path),
                                      .mask = session->signals.original};
    getrlimit(RLIMIT_NOFILE, &session->launch.descriptors);
    if (settings->command) {
        PT_TRY(session_cannot_run(session, child_find(*settings->command, &session->program)));
        session->launch.path = pt_buf_text(&session->program);
    }
    PT_TRY(describe(session));
    PT_TRY(choose_events(session));
    PT_TRY(choose_where_to_hold(session));
    if (!settings->terse)
        perf_options_advise(&settings->perf, settings->output.path, &session->log);
    if (!settings->quiet)
        console_start_status(&session->console, settings->command);
    return control_open(&session->control, settings->control, settings->targets.command);
}

void session_take_signals(struct session *session)
{
    for (struct caught caught; signals_next(&session->signals, &caught);) {
        if (caught.number == SIGCHLD) {
            child_check(&session->child);
        } else {
            session->stopping = true;
            child_pass_on(&session->child, &caught);
        }
    }
}

void session_await_child(struct session *session)
{
    struct control *control = &session->control;
    console_clear(&session->console);
    while (child_running(&session->child)) {
        struct pollfd fds[] = {{session->signals.fd, POLLIN, 0},
                               {control->channel.commands, POLLIN, 0},
                               {control->marks, POLLIN, 0}};
        poll(fds, PT_COUNT(fds), -1);
        for (struct control_request request; control_next(control, &request);) {
            if (request.kind == CONTROL_STOP) {
                session->stopping = true;
                child_stop(&session->child, "control");
            }
            control_reply(control, &request, request.kind != CONTROL_UNKNOWN);
        }
        session_take_signals(session);
    }
}

struct pt_error *session_run_uncounted(struct session *session, struct launch launch)
{
    launch.hold_after_exec = false;
    PT_TRY(child_start(&session->child, &launch));
    PT_TRY(child_release(&session->child, launch.path));
    session_await_child(session);
    return NULL;
}

static struct pt_error *run_hook(struct session *session, const char *option, const char *text)
{
    if (!text)
        return NULL;
    char shell[] = "sh", flag[] = "-c";
    char *const words[] = {shell, flag, (char *)text, NULL};
    struct launch launch = session->launch;
    launch.path = "/bin/sh";
    launch.words = words;
    PT_TRY(session_run_uncounted(session, launch));
    if (session->child.status && !session->stopping)
        return pt_fail(PT_ERROR_USAGE, "the %s command ended with status %d", option,
                       session->child.status);
    return NULL;
}

static struct pt_error *run_with_hooks(struct session *session, bool warmup, uint64_t number)
{
    const struct settings *settings = session->settings;
    PT_TRY(run_hook(session, "--pre", settings->before));
    if (settings->sync)
        sync();
    session_take_signals(session);
    if (session->stopping)
        return NULL;
    PT_TRY(run_record(session, warmup));
    int status = session->child.status;
    if (status && (warmup || settings->runs != 1))
        pt_warn(&session->log, "%srun %" PRIu64 " ended with status %d", warmup ? "warm-up " : "",
                number, status);
    /* A shell would say this, if the command were its own child. */
    if (settings->stat_fd && session->child.signal && !session->stopping &&
        !session->child.stopped_by)
        console_say(&session->console, "%s: %s", *settings->command,
                    strsignal(session->child.signal));
    session->status = session->status ? session->status : status;
    return run_hook(session, "--post", settings->after);
}

static struct pt_error *run_all(struct session *session)
{
    const struct settings *settings = session->settings;
    if (settings->steps_fd)
        return steps_serve(session);
    for (uint64_t i = 0; i < settings->warmups && !session->stopping; i++)
        PT_TRY(run_with_hooks(session, true, i + 1));
    for (uint64_t i = 0; (!settings->runs || i < settings->runs) && !session->stopping; i++)
        PT_TRY(run_with_hooks(session, false, i + 1));
    if (!session->runs && !session->status)
        return pt_fail(PT_ERROR_USAGE, "stopped before anything was recorded");
    return NULL;
}

static void summarise(struct session *session)
{
    size_t events = 0;
    PT_EACH (listed, &session->list.events)
        events += !(listed->event.flags & PT_EVENT_NOT_SUPPORTED);
    char runs[48] = "", missed[48] = "";
    if (session->runs > 1)
        snprintf(runs, sizeof runs, ", over %" PRIu64 " runs", session->runs);
    if (session->missed_ticks)
        snprintf(missed, sizeof missed, " (%" PRIu64 " missed)", session->missed_ticks);
    console_say(&session->console,
                "recorded %zu event%s, %" PRIu64 " snapshot%s%s in %.3f s%s; %s %s%s", events,
                events == 1 ? "" : "s", session->snapshots, session->snapshots == 1 ? "" : "s",
                missed, (double)session->recorded_ns / PT_SECOND, runs,
                session->settings->output.rotate_ns ? "last wrote" : "wrote",
                store_name(session->store), console_size(store_bytes(session->store)).text);
}

/* Returns whether there was no error. */
static bool report(struct session *session, struct pt_error *error)
{
    if (error)
        console_fail(&session->console, error);
    return !error;
}

int session_record(struct session *session)
{
    session->log = console_log(&session->console);
    session->control = CONTROL_CLOSED;
    session->failure = STATUS_FAILED;
    session->list.kernel = session->kernel;
    session->list.terse = session->settings->terse;
    bool ok = report(session, prepare(session)) && report(session, run_all(session));
    pt_sink_destroy(session->writer);
    /* The runs before a failure still make a finished file. */
    if (session->store)
        ok &= report(session, store_finish(session->store));
    /* If perftape stat no longer reads, it has said why. */
    if (session->copy)
        pt_error_destroy(store_finish(session->copy));
    /* The recorder's failure is no reason to end the user's work. */
    if (child_running(&session->child))
        console_say(&session->console, "recording has stopped; waiting for the command to end");
    session_await_child(session);
    if (ok && session->runs && !session->settings->quiet)
        summarise(session);

    store_destroy(session->store);
    store_destroy(session->copy);
    control_close(&session->control);
    pt_event_list_deinit(&session->list);
    pt_vec_deinit(&session->breakpoints);
    pt_schema_deinit(&session->common);
    pt_buf_deinit(&session->program);
    return ok ? session->status : session->failure;
}
