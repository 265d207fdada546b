#include "record/mem/capture.h"

#include "lib/base/parse.h"
#include "record/mem/rings.h"
#include "record/mem/running.h"

struct mem_capture {
    struct pt_log log;
    struct mem_rings rings;
    struct pt_resolver resolver;
    bool only_accesses;
    /* Switching inherited events would miss threads being born, so a pause drops their samples. */
    bool always_on, paused;
    uint64_t reported_lost; /* by the rings themselves */
};

void mem_capture_close(struct mem_capture *capture)
{
    if (!capture)
        return;
    mem_rings_deinit(&capture->rings);
    pt_resolver_deinit(&capture->resolver);
    free(capture);
}

/* Each once, or its samples would come twice. */
static struct pt_error *list_threads(const char *procfs, const struct mem_target *target,
                                     pt_ints *tids)
{
    if (target->child)
        PT_TRY(pt_vec_push(tids, target->child));
    PT_EACH (tid, &target->tids)
        PT_TRY(pt_vec_push(tids, *tid));
    PT_EACH (pid, &target->pids) {
        PT_TRY(pt_vec_push(tids, *pid));
        PT_TRY(mem_list_tasks(procfs, *pid, tids));
    }
    pt_list_sort(tids);
    return NULL;
}

/* The trackers run by now, so whatever changes meanwhile is corrected by their records. */
static struct pt_error *describe_running(struct pt_resolver *resolver,
                                         const struct mem_target *target, pt_ints *scratch)
{
    scratch->len = 0;
    if (target->child)
        PT_TRY(pt_vec_push(scratch, target->child));
    else if (!target->pids.len && !target->tids.len)
        PT_TRY(mem_list_tasks(resolver->files.procfs, PT_ANY, scratch));
    const pt_ints *lists[] = {scratch, &target->pids, &target->tids};
    for (size_t i = 0; i < PT_COUNT(lists); i++)
        PT_EACH (id, lists[i])
            PT_TRY(mem_describe_process(resolver, *id));
    return NULL;
}

static struct pt_error *start(struct mem_capture *capture, struct mem_plan *plan,
                              const struct mem_target *target, pt_ints *tids)
{
    capture->only_accesses = plan->only_accesses;
    capture->resolver.log = &capture->log;
    capture->resolver.files.procfs = capture->rings.kernel->procfs;
    PT_TRY(list_threads(capture->rings.kernel->procfs, target, tids));
    PT_TRY(mem_rings_open(&capture->rings, plan, target, tids, &capture->log));
    capture->always_on = tids->len && (target->inherit || target->enable_on_exec);
    capture->paused = capture->always_on;
    if (capture->always_on && !target->enable_on_exec)
        PT_TRY(mem_rings_enable(&capture->rings, true));
    PT_TRY(describe_running(&capture->resolver, target, tids));
    return capture->rings.sees_kernel ? mem_describe_kernel(&capture->resolver) : NULL;
}

struct pt_error *mem_capture_open(struct pt_kernel *kernel, const struct mem_request *request,
                                  const struct mem_target *target, const struct pt_log *log,
                                  struct mem_capture **capture)
{
    *capture = NULL;
    if (!request->hardware && !request->events.len && !request->ldlat && !request->period)
        return NULL;
    struct mem_capture *made = malloc(sizeof *made);
    if (!made)
        return pt_fail_memory();
    *made = (struct mem_capture){.log = log ? *log : (struct pt_log){0},
                                 .rings = {.kernel = kernel, .epoll = -1}};
    struct mem_plan plan;
    pt_ints tids = {0};
    struct pt_error *error = mem_plan_init(&plan, kernel, request, &target->program);
    if (!error)
        error = start(made, &plan, target, &tids);
    mem_plan_deinit(&plan);
    pt_vec_deinit(&tids);
    if (error)
        mem_capture_close(made);
    else
        *capture = made;
    return error;
}

void mem_capture_begin(struct mem_capture *capture, struct pt_schema *schema)
{
    if (capture)
        pt_resolver_begin(&capture->resolver, schema);
}

bool mem_capture_wants_segment(const struct mem_capture *capture)
{
    return capture && pt_resolver_wants_segment(&capture->resolver);
}

int mem_capture_fd(const struct mem_capture *capture)
{
    return capture ? capture->rings.epoll : -1;
}

static bool is_wanted(const struct mem_capture *capture, const struct pt_activity *activity)
{
    if (activity->kind != PT_ACTIVITY_SAMPLE)
        return true;
    return !capture->paused &&
           (!capture->only_accesses ||
            activity->sample.data_source & (PERF_MEM_S(OP, LOAD) | PERF_MEM_S(OP, STORE)));
}

/* Reads no more than one ringful, which holds all that was there at the start. */
static struct pt_error *empty_ring(struct mem_capture *capture, struct pt_ring *ring)
{
    const struct perf_event_header *header;
    for (size_t bytes = 0; bytes < ring->data_bytes && (header = pt_ring_next(ring));
         bytes += header->size) {
        struct pt_activity activity;
        struct pt_file_id file;
        capture->reported_lost += pt_ring_lost(header);
        if (pt_activity_decode(pt_cursor_over(header, header->size),
                               mem_plan_attr_of(header, &capture->rings.tracker), &activity,
                               &file) &&
            is_wanted(capture, &activity))
            PT_TRY(pt_resolver_add(&capture->resolver, &activity, &file));
    }
    return NULL;
}

static struct pt_error *empty_rings(struct mem_capture *capture)
{
    PT_EACH (ring, &capture->rings.rings)
        PT_TRY(empty_ring(capture, ring));
    return NULL;
}

struct pt_error *mem_capture_enable(struct mem_capture *capture, bool on)
{
    if (!capture)
        return NULL;
    if (!capture->always_on)
        return mem_rings_enable(&capture->rings, on);
    PT_TRY(empty_rings(capture));
    capture->paused = !on;
    return NULL;
}

/* A ring reports its losses only once it has room for another record. */
static struct pt_error *add_last_losses(struct mem_capture *capture, uint64_t now_ns)
{
    uint64_t lost = mem_rings_lost(&capture->rings);
    struct pt_activity activity = {.time_ns = now_ns,
                                   .kind = PT_ACTIVITY_LOST,
                                   .cpu = PT_ANY,
                                   .lost = lost - PT_MIN(lost, capture->reported_lost)};
    return pt_resolver_add(&capture->resolver, &activity, NULL);
}

static void warn_at_end(const struct mem_capture *capture)
{
    const struct pt_resolver *resolver = &capture->resolver;
    if (resolver->lost)
        pt_warn(&capture->log,
                "the kernel dropped %llu memory samples, and %llu were kept: raise --mem-period",
                (unsigned long long)resolver->lost, (unsigned long long)resolver->total);
    if (!resolver->total)
        pt_warn(&capture->log, "no memory access was sampled%s",
                capture->only_accesses ? "; IBS tells loads and stores apart from Linux 6.1 on"
                                       : "");
    else if (!resolver->with_address)
        pt_warn(&capture->log, "no sample has a data address: the event does not give one");
}

struct pt_error *mem_capture_drain(struct mem_capture *capture, uint64_t origin_ns, bool last,
                                   struct pt_sink *sink)
{
    if (!capture)
        return NULL;
    struct pt_resolver *resolver = &capture->resolver;
    resolver->has_origin = true;
    resolver->origin_ns = origin_ns;
    /* Any mapping or fork that an earlier sample depends on is in some ring by now. */
    uint64_t now_ns = capture->rings.kernel->now_ns(capture->rings.kernel);
    mem_rings_acknowledge(&capture->rings);
    PT_TRY(empty_rings(capture));
    if (last)
        PT_TRY(add_last_losses(capture, now_ns));
    PT_TRY(pt_queue_release(&resolver->queue, last ? UINT64_MAX : now_ns));
    struct pt_record record;
    PT_TRY(pt_resolver_next(resolver, &record));
    while (record.sample_count) {
        PT_TRY(sink->put(sink, &record));
        PT_TRY(pt_resolver_next(resolver, &record));
    }
    if (last)
        warn_at_end(capture);
    return NULL;
}
