#include "record/loop.h"

#include "lib/base/parse.h"
#include "record/async_writer.h"

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>

/* kill -9 may lose one second: a batch covers this much, which leaves time to write it. */
#define BATCH_NS (950 * PT_MS)
/* A pipe's reader may be showing the intervals as they end. */
#define PIPE_BATCH_NS (100 * PT_MS)
#define RETRY_NS (10 * PT_MS)

enum {
    FD_SIGNALS,
    FD_CHANNEL,
    FD_MARKS,
    FD_SAMPLES,
    FD_TARGETS
};

/* Times are since the start of the run. */
struct loop {
    struct session *session;
    const struct settings *settings;
    struct timeline *timeline;
    bool warmup;
    uint64_t tick_at, enable_at, stop_at, flush_at;
    uint64_t ticked_ns, sampled_ticks; /* when the last tick that it read was due; those since */
    uint64_t flushed_ns, ticks_left;
    bool over;
    const char *stopped_by; /* set if the command is to be ended */
    bool enabled;           /* at some time, after a pause */
    bool more_requests;     /* may be waiting in a buffer, where poll does not see them */
    PT_VEC(struct pollfd) fds;
    struct loop_totals totals;
};

static uint64_t now_ns(const struct loop *loop)
{
    struct pt_kernel *kernel = loop->session->kernel;
    return kernel->now_ns(kernel) - loop->timeline->origin_ns;
}

/* How many ticks after one that was due at `due_ns` it takes to reach a time. */
static uint64_t ticks_until(const struct loop *loop, uint64_t due_ns, uint64_t time_ns)
{
    return time_ns > due_ns ? (time_ns - due_ns - 1) / loop->settings->period_ns + 1 : 1;
}

/* Takes the ticks that the kernel has sampled, and then a snapshot of now. */
static struct pt_error *read_counters(struct loop *loop, enum snapshot_cause cause)
{
    struct timeline *timeline = loop->timeline;
    /* Of a limited number of intervals, the last two are ended by reading. */
    timeline->plan.most_sampled = !loop->settings->interval_count ? UINT64_MAX
                                  : loop->ticks_left              ? loop->ticks_left - 1
                                                                  : 0;
    timeline->sampled_ticks = 0;
    PT_TRY(timeline_snapshot(timeline, cause));
    loop->totals.snapshots += 1 + timeline->sampled_ticks;
    loop->sampled_ticks += timeline->sampled_ticks;
    loop->ticks_left -= loop->ticks_left ? timeline->sampled_ticks : 0;
    return NULL;
}

static struct pt_error *split_if_due(struct loop *loop)
{
    struct timeline *timeline = loop->timeline;
    bool rotate = timeline->time_ns >= timeline->rotate_ns;
    if (rotate) {
        uint64_t every_ns = loop->settings->output.rotate_ns;
        timeline->rotate_ns = (timeline->time_ns / every_ns + 1) * every_ns;
        loop->flush_at = 0;
    }
    return rotate || timeline_wants_segment(timeline) ? timeline_split(timeline, rotate) : NULL;
}

static struct pt_error *read_between_ticks(struct loop *loop, enum snapshot_cause cause)
{
    loop->timeline->plan = (struct pt_tick_plan){loop->tick_at};
    return read_counters(loop, cause);
}

static struct pt_error *extra_snapshot(struct loop *loop)
{
    struct timeline *timeline = loop->timeline;
    PT_TRY(read_between_ticks(loop, SNAPSHOT_EXTRA));
    /* The kernel may have stopped taking ticks. */
    if (pt_targets_ticks_until_read(timeline->targets, &timeline->plan) == 1)
        loop->tick_at =
            PT_MIN(loop->tick_at,
                   loop->ticked_ns + loop->settings->period_ns *
                                         ticks_until(loop, loop->ticked_ns, timeline->time_ns));
    return split_if_due(loop);
}

/* Counting stops before the snapshot and starts after it, so a pause has no counts. */
static struct pt_error *switch_counting(struct loop *loop, bool on)
{
    struct timeline *timeline = loop->timeline;
    loop->enable_at = NEVER;
    if (on != timeline->paused)
        return NULL;
    if (on)
        PT_TRY(extra_snapshot(loop));
    PT_TRY(pt_targets_enable(timeline->targets, on));
    PT_TRY(mem_capture_enable(timeline->capture, on));
    if (!on)
        PT_TRY(extra_snapshot(loop));
    timeline->paused = !on;
    loop->enabled |= on;
    return NULL;
}

static uint64_t batch_ns_of(const struct loop *loop)
{
    return store_is_pipe(loop->session->store) ? PIPE_BATCH_NS : BATCH_NS;
}

static void plan_flush(struct loop *loop)
{
    if (loop->settings->stat_fd || loop->tick_at - loop->flushed_ns > batch_ns_of(loop))
        loop->flush_at = 0;
}

/* After the tick that was due at `due_ns`: at which one the recorder next has work of its own. */
static uint64_t ticks_until_work(const struct loop *loop, uint64_t due_ns)
{
    uint64_t period_ns = loop->settings->period_ns, rotate_ns = loop->timeline->rotate_ns;
    if (rotate_ns <= due_ns)
        rotate_ns += loop->settings->output.rotate_ns;
    const uint64_t limits[] = {
        batch_ns_of(loop) / period_ns,
        ticks_until(loop, due_ns, rotate_ns),
        ticks_until(loop, due_ns, loop->stop_at),
        loop->timeline->context ? pace_ticks_until_due(period_ns, due_ns) : UINT64_MAX,
        loop->ticks_left ? loop->ticks_left - 1 : UINT64_MAX,
    };
    uint64_t ticks = UINT64_MAX;
    for (size_t i = 0; i < PT_COUNT(limits); i++)
        ticks = PT_MIN(ticks, limits[i]);
    return PT_MAX(ticks, 1);
}

/* Of the ticks after the last that was read, and before the latest that was due at `due_ns`. */
static void count_missed(struct loop *loop, uint64_t due_ns)
{
    uint64_t due = (due_ns - loop->ticked_ns) / loop->settings->period_ns;
    uint64_t missed = due - PT_MIN(due, loop->sampled_ticks + 1);
    loop->timeline->missed_ticks += missed;
    loop->totals.missed_ticks += missed;
    loop->ticked_ns = due_ns;
    loop->sampled_ticks = 0;
}

static struct pt_error *tick(struct loop *loop, uint64_t now)
{
    struct timeline *timeline = loop->timeline;
    uint64_t period_ns = loop->settings->period_ns,
             due_ns = now - (now - loop->tick_at) % period_ns;
    if (!timeline->paused && loop->ticks_left && !--loop->ticks_left) {
        count_missed(loop, due_ns);
        loop->over = true;
        return NULL;
    }
    timeline->plan = (struct pt_tick_plan){due_ns, ticks_until_work(loop, due_ns)};
    PT_TRY(read_counters(loop, SNAPSHOT_TICK));
    count_missed(loop, due_ns);
    PT_TRY(split_if_due(loop));
    /* The sampled ticks may have brought the end nearer. */
    timeline->plan.wanted = ticks_until_work(loop, due_ns);
    loop->tick_at =
        due_ns + period_ns * pt_targets_ticks_until_read(timeline->targets, &timeline->plan);
    plan_flush(loop);
    return NULL;
}

static struct pt_error *keep_time(struct loop *loop, uint64_t now)
{
    if (now >= loop->stop_at && now < loop->enable_at) {
        loop->over = true;
        loop->stopped_by = "timeout";
    } else if (now >= loop->enable_at) {
        /* The first interval after a delay is a whole one. */
        loop->ticked_ns = loop->enable_at;
        loop->sampled_ticks = 0;
        loop->tick_at = loop->enable_at + loop->settings->period_ns;
        plan_flush(loop);
        return switch_counting(loop, true);
    } else if (now >= loop->tick_at) {
        return tick(loop, now);
    }
    return NULL;
}

static struct pt_error *carry_out(struct loop *loop, const struct control_request *request)
{
    switch (request->kind) {
    case CONTROL_ENABLE:
    case CONTROL_DISABLE:
        return switch_counting(loop, request->kind == CONTROL_ENABLE);
    case CONTROL_SNAPSHOT:
        loop->flush_at = 0;
        return extra_snapshot(loop);
    case CONTROL_MARK:
        PT_TRY(extra_snapshot(loop));
        return timeline_mark(loop->timeline, request->text);
    case CONTROL_STOP:
        loop->over = loop->session->stopping = true;
        loop->stopped_by = "control";
        return NULL;
    case CONTROL_UNKNOWN:
        pt_warn(&loop->session->log,
                "ignored the request '%s': use enable, disable, snapshot, ping, stop or mark NAME",
                request->text);
        return NULL;
    default:
        return NULL;
    }
}

/* One at a time, so that a flood of them cannot hold up a tick. */
static struct pt_error *take_request(struct loop *loop)
{
    struct control *control = &loop->session->control;
    struct control_request request;
    loop->more_requests = control_next(control, &request);
    if (!loop->more_requests)
        return NULL;
    struct pt_error *error = carry_out(loop, &request);
    control_reply(control, &request, !error && request.kind != CONTROL_UNKNOWN);
    return error;
}

static struct pt_error *handle_ready(struct loop *loop)
{
    struct session *session = loop->session;
    struct timeline *timeline = loop->timeline;
    const struct pollfd *fds = loop->fds.at;
    if (fds[FD_SIGNALS].revents)
        session_take_signals(session);
    if (fds[FD_CHANNEL].revents || fds[FD_MARKS].revents || loop->more_requests)
        PT_TRY(take_request(loop));
    if (fds[FD_SAMPLES].revents)
        PT_TRY(timeline_drain_samples(timeline, false));
    bool ready = false;
    for (size_t i = FD_TARGETS; i < loop->fds.len; i++)
        ready |= fds[i].revents;
    if (ready)
        PT_TRY(pt_targets_service(timeline->targets));
    /* At a slow period, threads or samples can fill a segment before the next tick. */
    if ((ready || fds[FD_SAMPLES].revents) && timeline_wants_segment(timeline))
        PT_TRY(extra_snapshot(loop));
    loop->over |= loop->settings->command
                      ? session->child.ended
                      : session->stopping || pt_targets_ended(timeline->targets);
    return NULL;
}

static void show_status(struct loop *loop)
{
    struct session *session = loop->session;
    if (!session->console.has_status)
        return;
    char run[32] = "";
    if (loop->settings->runs != 1)
        snprintf(run, sizeof run, " run %" PRIu64, session->runs + 1);
    const char *doing = loop->timeline->paused ? "paused" : "recording";
    console_status(&session->console, "[%s%s: %.0f s, %" PRIu64 " snapshot%s%s]",
                   loop->warmup ? "warming up for" : doing, run,
                   (double)loop->timeline->time_ns / PT_SECOND, loop->totals.snapshots,
                   loop->totals.snapshots == 1 ? "" : "s",
                   console_size(store_bytes(session->store)).text);
}

static struct pt_error *flush(struct loop *loop, uint64_t now)
{
    bool taken;
    PT_TRY(async_writer_offer(loop->session->writer, &taken));
    loop->flush_at = taken ? NEVER : now + RETRY_NS;
    if (taken) {
        loop->flushed_ns = loop->timeline->time_ns;
        show_status(loop);
    }
    return NULL;
}

static struct pt_error *wait_for_work(struct loop *loop)
{
    struct session *session = loop->session;
    size_t count;
    const struct pollfd *of_targets = pt_targets_descriptors(loop->timeline->targets, &count);
    PT_TRY(pt_vec_resize(&loop->fds, FD_TARGETS + count));
    const int own[] = {[FD_SIGNALS] = session->signals.fd,
                       [FD_CHANNEL] = session->control.channel.commands,
                       [FD_MARKS] = session->control.marks,
                       [FD_SAMPLES] = mem_capture_fd(loop->timeline->capture)};
    for (size_t i = 0; i < loop->fds.len; i++) {
        loop->fds.at[i] =
            i < FD_TARGETS ? (struct pollfd){own[i], POLLIN, 0} : of_targets[i - FD_TARGETS];
        loop->fds.at[i].revents = 0;
    }
    const uint64_t times[] = {loop->enable_at, loop->stop_at, loop->flush_at};
    uint64_t until = loop->more_requests ? 0 : loop->tick_at;
    for (size_t i = 0; i < PT_COUNT(times); i++)
        until = PT_MIN(until, times[i]);
    int status = session->kernel->wait(session->kernel, loop->fds.at, loop->fds.len,
                                       loop->timeline->origin_ns + until);
    return status < 0 && status != -EINTR ? pt_fail_errno(-status, "cannot wait") : NULL;
}

static struct pt_error *run_until_over(struct loop *loop)
{
    while (!loop->over) {
        PT_TRY(wait_for_work(loop));
        uint64_t now = now_ns(loop);
        PT_TRY(keep_time(loop, now));
        if (!loop->over)
            PT_TRY(handle_ready(loop));
        /* What it takes to look at the ended command is no part of a benchmark's time. */
        if (loop->settings->steps_fd && loop->session->child.ended)
            pt_targets_set_end(loop->timeline->targets, now);
        if (!loop->over && now >= loop->flush_at)
            PT_TRY(flush(loop, now));
    }
    PT_TRY(read_between_ticks(loop, SNAPSHOT_LAST));
    count_missed(loop, PT_MAX(loop->ticked_ns, PT_MIN(loop->tick_at, loop->timeline->time_ns)));
    return NULL;
}

bool loop_has_frequent_ticks(const struct settings *settings)
{
    /* perftape stat may print each interval as it ends. */
    uint64_t ticks = settings->no_context ? BATCH_NS / settings->period_ns
                                          : pace_ticks_until_due(settings->period_ns, 0);
    return !settings->stat_fd && ticks >= PT_FEWEST_SAMPLED_TICKS;
}

struct pt_error *loop_run(struct session *session, struct timeline *timeline, bool warmup,
                          struct loop_totals *totals)
{
    const struct settings *settings = session->settings;
    uint64_t delay_ns = settings->delay_ns == NEVER ? 0 : settings->delay_ns;
    struct loop loop = {
        .session = session,
        .settings = settings,
        .timeline = timeline,
        .warmup = warmup,
        .tick_at = settings->period_ns,
        .enable_at = delay_ns ? delay_ns : NEVER,
        .stop_at = settings->timeout_ns ? delay_ns + settings->timeout_ns : NEVER,
        .flush_at = NEVER,
        .ticks_left = settings->interval_count,
        .more_requests = settings->control,
    };
    timeline->rotate_ns = settings->output.rotate_ns ? settings->output.rotate_ns : NEVER;
    struct pt_error *error = run_until_over(&loop);
    if (loop.stopped_by)
        child_stop(&session->child, loop.stopped_by);
    if (!error && settings->delay_ns && !loop.enabled && !warmup)
        pt_warn(&session->log, "the run ended before counting began (-D), so nothing was counted");
    console_clear(&session->console);
    pt_vec_deinit(&loop.fds);
    *totals = loop.totals;
    return error;
}
