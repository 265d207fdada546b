/*
 * Counts each thread of a command, -p or -t separately, for --per-thread and --per-process. Two
 * sets of counters are needed. Inherited ones miss nothing, but report a thread's counts only when
 * it exits. Counters of its own can be read at every interval, but are opened only once its birth
 * has been reported. So a new thread's series lacks its first moments while it lives, and gets them
 * in its last interval. Counts that cannot be assigned to a thread go to the row "(unattributed)".
 */
#include "record/targets/inherited.h"
#include "record/targets/parts.h"
#include "record/targets/request.h"
#include "record/targets/thread_table.h"

#include <inttypes.h>
#include <string.h>

struct threads {
    struct pt_part part;
    struct pt_counting *counting;
    pt_ints slots;
    struct pt_inherited inherited;
    struct pt_thread_table table;
    PT_VEC(struct pt_reading) accounted; /* for each slot: what ended threads have been shown */
    PT_VEC(struct pt_reading) totals;    /* and what all have counted while counting was on */
    bool totals_unknown;
    uint32_t rest_series; /* the first series of "(unattributed)"; or PT_NONE */
    uint64_t dropped;     /* threads that the schema had no room for */
    uint64_t reported;    /* losses that are in incidents */
    bool incomplete;      /* some thread has ended without all its counts */
    bool shifted;         /* in this interval, a new thread lacks its first counts or gets them */
    bool warned_of_descriptors;
};

static struct pt_error *catch_up(struct threads *threads, bool attach)
{
    struct pt_inherited *inherited = &threads->inherited;
    PT_TRY(pt_inherited_gather(inherited));
    threads->counting->sees_execs = !inherited->lost;
    for (size_t i = 0; i < inherited->queue.ready; i++)
        PT_TRY(pt_thread_table_apply(&threads->table, &inherited->queue.notices.at[i]));
    bool short_of_descriptors = false;
    if (attach)
        PT_TRY(pt_thread_table_attach(&threads->table, &short_of_descriptors));
    if (short_of_descriptors && !threads->warned_of_descriptors)
        pt_warn(threads->counting->log, "out of file descriptors (ulimit -Hn): some threads get "
                                        "their totals when they exit, but no intervals");
    threads->warned_of_descriptors |= short_of_descriptors;
    return NULL;
}

/* A second set of hardware counters can cause multiplexing, so it waits if it can. */
static struct pt_error *service(struct pt_part *part)
{
    struct threads *threads = (struct threads *)part;
    const struct pt_inherited *inherited = &threads->inherited;
    return catch_up(threads, !inherited->hardware || !inherited->shares || !threads->counting->on);
}

/* Inherited counters never pause, so each stretch of counting is the difference of two reads. */
static void update_totals(struct threads *threads, bool begins)
{
    for (size_t i = 0; i < threads->slots.len; i++) {
        struct pt_reading now;
        threads->totals_unknown |= !pt_inherited_total(&threads->inherited, i, &now);
        pt_reading_add(&threads->totals.at[i],
                       begins ? (struct pt_reading){-now.value, -now.enabled, -now.running} : now);
    }
}

/*
 * Every thread that is known gets counters of its own first, which can tell its life's two parts
 * apart. One that is heard of later was born after the order, and all its counts are on one side.
 */
static struct pt_error *enable(struct pt_part *part, bool on)
{
    struct threads *threads = (struct threads *)part;
    PT_TRY(catch_up(threads, true));
    if (on)
        update_totals(threads, true);
    pt_thread_table_pause(&threads->table, !on);
    if (!on)
        update_totals(threads, false);
    return NULL;
}

static void read_all(struct pt_part *part)
{
    PT_EACH (thread, &((struct threads *)part)->table.living)
        pt_counter_set_read(&(*thread)->own);
}

static struct pt_error *add_series(struct threads *threads, struct pt_thread *thread)
{
    struct pt_place place = PT_PLACE_ANYWHERE;
    place.pid = thread->pid;
    place.tid = thread->tid;
    place.parent = thread->pid == thread->tid ? thread->parent : PT_ANY;
    place.born_ns = thread->born_ns;
    place.thread = thread->name;
    PT_TRY(pt_counting_add_place(threads->counting, place, &thread->place));
    for (size_t i = 0; i < threads->slots.len; i++)
        PT_TRY(pt_counting_add_series(threads->counting, (uint32_t)threads->slots.at[i],
                                      thread->place, &thread->slots[i].series));
    return NULL;
}

static void show(struct threads *threads, const struct pt_thread *thread)
{
    for (const struct pt_thread_slot *slot = thread->slots;
         slot < thread->slots + threads->slots.len; slot++)
        pt_counting_set(threads->counting, slot->series, slot->shown, slot->state);
}

static struct pt_error *describe(struct pt_part *part)
{
    struct threads *threads = (struct threads *)part;
    threads->rest_series = PT_NONE;
    pt_thread_table_prune(&threads->table);
    PT_EACH (thread, &threads->table.all) {
        if ((*thread)->place == PT_NONE && (*thread)->born_ns)
            continue;
        PT_TRY(add_series(threads, *thread));
        show(threads, *thread);
    }
    return NULL;
}

/* What a thread counts before it has counters of its own comes with its shares, or never. */
static uint8_t shortfall(const struct threads *threads, const struct pt_thread *thread)
{
    if (thread->whole)
        return 0;
    if (!pt_thread_table_uses_shares(&threads->table, thread))
        return thread->covered ? 0 : PT_INCOMPLETE;
    return thread->covered ? PT_BEHIND : PT_LATE;
}

static void update_slot(const struct threads *threads, struct pt_thread *thread, size_t index)
{
    struct pt_thread_slot *slot = &thread->slots[index];
    if (thread->ended) {
        slot->shown = slot->life;
        slot->state =
            (slot->state & PT_BEHIND ? PT_SHIFTED : 0) | (thread->lossy ? PT_INCOMPLETE : 0);
        /* A thread that ended before anything was counted for it did not count 0. */
        slot->state |= thread->lossy && !slot->life.enabled ? 0 : PT_LOADED;
    } else if (thread->own.counters) {
        const struct pt_counter_set_cell *cell = &thread->own.cells.at[index];
        slot->shown = cell->reading;
        slot->state = cell->state | shortfall(threads, thread);
    } else {
        slot->state = shortfall(threads, thread);
    }
}

static struct pt_error *publish_thread(struct threads *threads, struct pt_thread *thread)
{
    struct pt_schema *schema = threads->counting->schema;
    thread->retired = thread->ended;
    if (thread->place == PT_NONE && !pt_counting_has_room(threads->counting, threads->slots.len)) {
        threads->dropped += thread->ended;
        return NULL;
    }
    if (thread->place == PT_NONE)
        PT_TRY(add_series(threads, thread));
    threads->incomplete |= shortfall(threads, thread) == PT_INCOMPLETE;
    const char **name = &schema->places.at[thread->place].thread;
    if (strcmp(*name, thread->name) != 0)
        PT_TRY(pt_schema_set_text(schema, name, thread->name));
    for (size_t i = 0; i < threads->slots.len; i++) {
        update_slot(threads, thread, i);
        threads->shifted |= !thread->whole && thread->slots[i].state & (PT_SHIFTED | PT_INCOMPLETE);
        if (thread->ended)
            pt_reading_add(&threads->accounted.at[i], thread->slots[i].shown);
    }
    threads->incomplete |= thread->lossy;
    thread->covered = thread->own.counters;
    show(threads, thread);
    return NULL;
}

static void forget_retired(struct threads *threads)
{
    PT_EACH (thread, &threads->table.all) {
        if (!(*thread)->retired || (*thread)->place == PT_NONE)
            continue;
        for (size_t i = 0; i < threads->slots.len; i++)
            (*thread)->slots[i].state = 0;
        show(threads, *thread);
        threads->counting->gone_series += threads->slots.len;
    }
    pt_thread_table_prune(&threads->table);
}

static struct pt_error *report_losses(struct threads *threads, bool last)
{
    struct pt_counting *counting = threads->counting;
    uint64_t lost = threads->inherited.lost + threads->dropped, news = lost - threads->reported;
    threads->reported = lost;
    if (last && lost)
        pt_warn(counting->log,
                "%" PRIu64 " records about threads were lost, because they came too fast; their "
                "counts are in the row '(unattributed)'",
                lost);
    if (!news)
        return NULL;
    pt_thread_table_recheck(&threads->table);
    return pt_counting_add_incident(counting,
                                    (struct pt_incident){PT_INCIDENT_LOST_THREADS, PT_ANY,
                                                         counting->before_ns, counting->now_ns,
                                                         news},
                                    &(uint32_t){0});
}

/* Counts that were multiplexed in different turns cannot be subtracted. */
static bool find_rest(const struct threads *threads, size_t slot, struct pt_reading *rest)
{
    struct pt_reading total = threads->totals.at[slot], known = threads->accounted.at[slot];
    PT_EACH (thread, &threads->table.living)
        pt_reading_add(&known, (*thread)->slots[slot].shown);
    if (threads->totals_unknown || total.running < total.enabled || known.running < known.enabled)
        return false;
    rest->value = total.value - PT_MIN(total.value, known.value);
    rest->enabled = rest->running = total.running - PT_MIN(total.running, known.running);
    return true;
}

static struct pt_error *add_rest_series(struct threads *threads)
{
    uint32_t place, series;
    struct pt_place rest = PT_PLACE_ANYWHERE;
    rest.pid = rest.tid = 0;
    rest.thread = PT_NAME_UNATTRIBUTED;
    PT_TRY(pt_counting_add_place(threads->counting, rest, &place));
    threads->rest_series = (uint32_t)threads->counting->schema->series.len;
    PT_EACH (slot, &threads->slots)
        PT_TRY(pt_counting_add_series(threads->counting, (uint32_t)*slot, place, &series));
    return NULL;
}

static bool has_rest(const struct threads *threads)
{
    bool any = threads->reported || threads->incomplete;
    PT_EACH (thread, &threads->table.living)
        any |= !(*thread)->whole;
    return any && !threads->counting->request->no_inherit;
}

/*
 * What belongs to threads that are still behind, or whose shares were lost, is known in sum at the
 * end. The same row stands for threads that nothing has counted.
 */
static struct pt_error *publish_rest(struct threads *threads, bool last)
{
    bool sums = last && has_rest(threads), lacking = pt_counting_is_lacking(threads->counting);
    if (sums && !threads->inherited.reports_exits)
        pt_warn(
            threads->counting->log,
            "this kernel does not report a thread's counts when it exits (a bug that Linux 6.19 "
            "fixed), so the first moments of new threads are in the row '(unattributed)'");
    /* One incident grows to cover them all, as threads can start in every interval. */
    if ((sums || (threads->shifted && threads->counting->on_since_read)) && !lacking)
        PT_TRY(pt_schema_note_loss(threads->counting->schema, PT_INCIDENT_UNATTRIBUTED, 0,
                                   threads->counting->now_ns));
    threads->shifted = false;
    if ((sums || lacking) && threads->rest_series == PT_NONE)
        PT_TRY(add_rest_series(threads));
    for (uint32_t i = 0; threads->rest_series != PT_NONE && i < threads->slots.len; i++) {
        struct pt_reading rest = {0};
        uint8_t state = lacking ? PT_INCOMPLETE : 0;
        if (sums)
            state |= find_rest(threads, i, &rest) ? PT_LOADED | PT_LATE : PT_INCOMPLETE;
        pt_counting_set(threads->counting, threads->rest_series + i, rest, state);
    }
    return NULL;
}

/* The unattributed counts are a difference between counters, so those must be stopped first. */
static struct pt_error *stop(struct threads *threads)
{
    PT_EACH (thread, &threads->table.living) {
        PT_TRY(pt_counter_set_enable(&(*thread)->own, false));
        pt_counter_set_read_again(&(*thread)->own);
    }
    PT_TRY(pt_inherited_stop(&threads->inherited));
    if (threads->counting->on)
        update_totals(threads, false);
    return NULL;
}

static struct pt_error *publish(struct pt_part *part, bool last)
{
    struct threads *threads = (struct threads *)part;
    forget_retired(threads);
    if (last)
        PT_TRY(stop(threads));
    PT_TRY(catch_up(threads, !last));
    if (last)
        pt_inherited_count_lost(&threads->inherited);
    pt_thread_table_expire(&threads->table);
    PT_EACH (thread, &threads->table.all)
        PT_TRY(publish_thread(threads, *thread));
    threads->counting->waiting_series = 0;
    PT_TRY(report_losses(threads, last));
    return publish_rest(threads, last);
}

static void close_all(struct pt_part *part)
{
    struct threads *threads = (struct threads *)part;
    pt_thread_table_deinit(&threads->table);
    pt_inherited_deinit(&threads->inherited);
    pt_vec_deinit(&threads->slots);
    pt_vec_deinit(&threads->accounted);
    pt_vec_deinit(&threads->totals);
    free(threads);
}

static struct pt_error *add_task(struct pt_part *part, struct pt_task task, uint32_t root)
{
    struct threads *threads = (struct threads *)part;
    PT_TRY(pt_thread_table_add_first(&threads->table, task, root));
    return pt_inherited_add(&threads->inherited, task.tid, root);
}

static void drop_task(struct pt_part *part, uint32_t root)
{
    struct threads *threads = (struct threads *)part;
    pt_inherited_drop(&threads->inherited, root);
    pt_thread_table_drop_first(&threads->table, root);
}

/* Nothing was heard of the births and exits before the rings were there. */
static struct pt_error *list_threads(struct threads *threads, pt_tasks *tasks)
{
    const struct pt_counting *counting = threads->counting;
    const struct pt_targets_request *request = counting->request;
    if (pt_request_follows_command(request))
        return NULL;
    if (!request->no_inherit)
        PT_TRY(pt_procfs_targets(counting->kernel, request, false, tasks));
    PT_TRY(catch_up(threads, false));
    PT_EACH (task, tasks)
        PT_TRY(pt_thread_table_add_unannounced(&threads->table, *task));
    PT_TRY(pt_thread_table_find_vanished(&threads->table));
    /* Whatever those had to report is in the rings by now. */
    PT_TRY(catch_up(threads, false));
    pt_thread_table_drop_ended(&threads->table);
    return NULL;
}

static struct pt_error *attached(struct pt_part *part)
{
    struct threads *threads = (struct threads *)part;
    PT_TRY(pt_inherited_connect(&threads->inherited));
    threads->table.shares = threads->inherited.shares;
    pt_tasks tasks = {0};
    struct pt_error *error = list_threads(threads, &tasks);
    pt_vec_deinit(&tasks);
    return error;
}

struct pt_error *pt_threads_open(struct pt_counting *counting, struct pt_part **part)
{
    struct threads *threads = calloc(1, sizeof *threads);
    if (!threads)
        return pt_fail_memory();
    threads->part = (struct pt_part){
        .describe = describe,
        .enable = enable,
        .read = read_all,
        .publish = publish,
        .close = close_all,
        .service = service,
        .add_task = add_task,
        .drop_task = drop_task,
        .attached = attached,
    };
    threads->counting = counting;
    *part = &threads->part;
    const struct pt_target typical = pt_counting_task(counting, 0, false);
    for (size_t i = 0; i < counting->list->instances.len; i++)
        if (pt_instance_applies(&counting->list->instances.at[i], &typical))
            PT_TRY(pt_vec_push(&threads->slots, (int)i));
    PT_TRY(pt_vec_resize(&threads->accounted, threads->slots.len));
    PT_TRY(pt_vec_resize(&threads->totals, threads->slots.len));
    threads->table = (struct pt_thread_table){
        .counting = counting,
        .slots = threads->slots.len,
        .own_descriptors = pt_counters_descriptors(counting->list, &typical)};
    PT_TRY(pt_inherited_init(&threads->inherited, counting, &threads->slots));
    threads->part.task_descriptors =
        threads->table.own_descriptors + threads->inherited.task_descriptors;
    return NULL;
}
