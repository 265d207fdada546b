#include "record/run.h"

#include "lib/model/facts.h"
#include "record/async_writer.h"
#include "record/loop.h"
#include "record/targets/descendants.h"
#include "record/targets/request.h"

static struct pt_error *drop(struct pt_sink *sink, const struct pt_record *record)
{
    (void)sink;
    (void)record;
    return NULL;
}

/* The process whose symbols breakpoints can name. */
static struct mem_program watched_program(const struct session *session)
{
    const struct pt_targets_request *request = &session->settings->targets;
    if (session->child.loaded)
        return (struct mem_program){session->child.pid, session->launch.path};
    if (request->pids.len + request->tids.len != 1)
        return (struct mem_program){0};
    return (struct mem_program){request->pids.len ? request->pids.at[0] : request->tids.at[0]};
}

static struct pt_error *list_processes(const struct session *session, pt_ints *pids)
{
    const struct pt_targets_request *request = &session->settings->targets;
    PT_EACH (pid, &request->pids)
        PT_TRY(pt_vec_push(pids, *pid));
    return request->children ? pt_descendants_list(session->kernel, &request->pids, pids) : NULL;
}

static struct pt_error *open_capture(struct session *session, struct timeline *timeline)
{
    const struct pt_targets_request *request = &session->settings->targets;
    pt_ints pids = {0};
    struct pt_error *error = list_processes(session, &pids);
    const struct mem_target target = {
        .child = pt_request_follows_command(request) ? request->child : 0,
        .pids = pids,
        .tids = request->tids,
        .cpus = request->cpus,
        .cgroup_fds = pt_targets_cgroups(timeline->targets)->fds,
        .inherit = !request->no_inherit,
        .enable_on_exec = pt_request_follows_command(request) && !request->child_loaded,
        .program = watched_program(session),
    };
    if (!error)
        error = mem_capture_open(session->kernel, &session->settings->memory, &target,
                                 &session->log, &timeline->capture);
    pt_vec_deinit(&pids);
    return error;
}

static struct pt_error *open_counters(struct session *session, struct timeline *timeline)
{
    struct pt_targets_request *request = &session->settings->targets;
    if (request->command)
        PT_TRY(child_start(&session->child, &session->launch));
    if (session->launch.hold_after_exec)
        PT_TRY(session_cannot_run(session, child_load(&session->child, &session->launch)));
    request->warned_of = &session->warned_of;
    request->child = session->child.pid;
    request->child_loaded = session->child.loaded;
    const struct mem_program program = watched_program(session);
    PT_TRY(mem_breakpoints_locate(&session->breakpoints, &program, &session->list));
    if (!session->probed) {
        PT_TRY(pt_targets_probe(request, &session->list, &session->log));
        tools_probe(&session->list, request->command && !pt_request_names_tasks(request),
                    &session->log);
        session->probed = true;
    }
    if (loop_has_frequent_ticks(session->settings) && !tools_have_cpu_times(&session->list))
        request->tick_ns = session->settings->period_ns;
    PT_TRY(pt_targets_open(request, &session->list, &session->log, &timeline->targets));
    return open_capture(session, timeline);
}

/* Beside -p or -t, a command only says for how long. */
static struct pt_error *open_context(struct session *session, struct timeline *timeline)
{
    const struct pt_targets_request *targets = &session->settings->targets;
    const struct context_request request = {
        .kernel = session->kernel,
        .command = pt_request_names_tasks(targets) ? 0 : session->child.pid,
        .pids = targets->pids,
        .tids = targets->tids,
        .existing_children = targets->children,
        .cgroups = pt_targets_cgroups(timeline->targets),
        .period_ns = session->settings->period_ns,
    };
    PT_TRY(context_open(&request, &session->log, &timeline->context));
    if (targets->per_process && !session->kernel->foreign_procfs)
        timeline->each_process =
            (struct each_process){session->kernel, {session->settings->period_ns}};
    if (request.command)
        session->child.before_wait = (struct child_hook){context_command_ends, timeline->context};
    return NULL;
}

/* This comes late, so that a mistake in the options leaves the last recording alone. */
static struct pt_error *open_output(struct session *session)
{
    if (session->store)
        return NULL;
    const struct settings *settings = session->settings;
    PT_TRY(store_create(&settings->output, &session->log, &session->store));
    PT_TRY(async_writer_create(session->store, &session->writer));
    if (!settings->stat_fd || settings->output.fd)
        return NULL;
    session->copy_request = (struct store_request){STORE_STAT_PIPE, (int)settings->stat_fd};
    PT_TRY(store_create(&session->copy_request, &session->log, &session->copy));
    return async_writer_add_copy(session->writer, session->copy);
}

static struct pt_error *start(struct session *session, struct timeline *timeline)
{
    const struct pt_targets_request *request = &session->settings->targets;
    PT_TRY(timeline_begin(timeline));
    /* From here on the file can be read, and a full disk has shown before the command runs. */
    if (!session->runs && !session->settings->steps_fd)
        PT_TRY(async_writer_drain(session->writer));
    PT_TRY(each_process_start(&timeline->each_process, timeline->schema,
                              pt_request_counts_cpus(request)));
    PT_TRY(context_start(timeline->context));
    timeline_start(timeline, session->kernel->now_ns(session->kernel));
    timeline->paused = request->start_disabled;
    PT_TRY(pt_targets_start(timeline->targets, timeline->origin_ns));
    if (!request->start_disabled)
        PT_TRY(mem_capture_enable(timeline->capture, true));
    if (!request->command)
        return NULL;
    return session_cannot_run(session, child_release(&session->child, *session->launch.words));
}

static struct pt_error *record(struct session *session, struct timeline *timeline, bool warmup)
{
    PT_TRY(open_counters(session, timeline));
    if (!warmup && !session->settings->no_context)
        PT_TRY(open_context(session, timeline));
    PT_TRY(open_output(session));
    if (!warmup)
        timeline->sink = session->writer;
    PT_TRY(start(session, timeline));
    struct loop_totals totals;
    PT_TRY(loop_run(session, timeline, warmup, &totals));
    if (child_running(&session->child)) {
        PT_TRY(async_writer_drain(session->writer));
        session_await_child(session);
    }
    if (session->stopping && session->runs)
        PT_TRY(pt_fact_set_number(timeline->schema, PT_FACT_INTERRUPTED, 1));
    PT_TRY(timeline_end(timeline, &session->child));
    if (!warmup) {
        session->runs++;
        session->snapshots += totals.snapshots;
        session->missed_ticks += totals.missed_ticks;
        session->recorded_ns += timeline->time_ns;
    }
    return NULL;
}

struct pt_error *run_record(struct session *session, bool warmup)
{
    struct pt_sink nowhere = {.put = drop};
    struct timeline timeline = {.common = &session->common,
                                .tools = {.list = &session->list, .child = &session->child},
                                .sink = &nowhere};
    session->child = (struct child){0};
    struct pt_error *error = record(session, &timeline, warmup);
    session->child.before_wait = (struct child_hook){0};
    child_cancel(&session->child);
    /* What precedes a failure is kept, and the writer is quiet before the next run starts. */
    if (session->writer && (error || !session->settings->steps_fd))
        error = pt_error_first(error, async_writer_release_schema(session->writer));
    context_close(timeline.context);
    mem_capture_close(timeline.capture);
    pt_targets_close(timeline.targets);
    timeline_deinit(&timeline);
    return error;
}
