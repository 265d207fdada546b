/*
 * A thread is counted twice over. Inherited counters miss nothing, but only tell of it when it
 * exits. Counters of its own, opened once its birth is known, give its intervals. So a later
 * thread's series is behind while it lives, and catches up in its last interval.
 */
#include "record/targets/heirs.h"
#include "record/targets/parts.h"
#include "record/targets/request.h"
#include "record/targets/roster.h"

#include <inttypes.h>
#include <string.h>

enum {
    SPARE_ROWS = 1 << 15 /* of the schema's limits, for everything else */
};

struct threads {
    struct pt_part part;
    struct pt_board *board;
    pt_ints slots;
    struct pt_heirs heirs;
    struct pt_roster roster;
    PT_VEC(struct pt_reading) accounted; /* for each slot: what ended threads have been shown */
    PT_VEC(struct pt_reading) totals;    /* and what all have counted while counting was on */
    bool totals_unknown;
    uint32_t rest_series; /* the first of the row for what no thread has; or PT_NONE */
    uint64_t dropped;     /* threads that the schema had no room for */
    uint64_t reported;    /* losses that are in incidents */
    bool incomplete;      /* some thread has ended without all its counts */
    bool warned_of_descriptors;
};

static void add_reading(struct pt_reading *sum, struct pt_reading reading)
{
    sum->value += reading.value;
    sum->enabled += reading.enabled;
    sum->running += reading.running;
}

static struct pt_error *catch_up(struct threads *threads, bool attach)
{
    struct pt_heirs *heirs = &threads->heirs;
    PT_TRY(pt_heirs_gather(heirs));
    threads->roster.notices_lost = heirs->lost;
    for (size_t i = 0; i < heirs->ready; i++)
        PT_TRY(pt_roster_apply(&threads->roster, &heirs->due.at[i]));
    bool short_of_descriptors = false;
    if (attach)
        PT_TRY(pt_roster_attach(&threads->roster, &short_of_descriptors));
    if (short_of_descriptors && !threads->warned_of_descriptors)
        pt_warn(threads->board->log, "out of file descriptors (ulimit -Hn): some threads get "
                                     "their totals when they exit, but no intervals");
    threads->warned_of_descriptors |= short_of_descriptors;
    return NULL;
}

/* A second set of hardware counters can cause multiplexing, so it waits if it can. */
static struct pt_error *service(struct pt_part *part)
{
    struct threads *threads = (struct threads *)part;
    const struct pt_heirs *heirs = &threads->heirs;
    return catch_up(threads, !heirs->hardware || !heirs->shares || !threads->board->on);
}

/* The inherited counters never pause, so each stretch of counting is the difference of two reads.
 */
static void update_totals(struct threads *threads, bool begins)
{
    for (size_t i = 0; i < threads->slots.len; i++) {
        struct pt_reading now;
        threads->totals_unknown |= !pt_heirs_total(&threads->heirs, i, &now);
        add_reading(&threads->totals.at[i],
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
    pt_roster_pause(&threads->roster, !on);
    if (!on)
        update_totals(threads, false);
    return NULL;
}

static void read_all(struct pt_part *part)
{
    PT_EACH (thread, &((struct threads *)part)->roster.living)
        pt_bank_read(&(*thread)->own);
}

static struct pt_error *add_place(struct pt_board *board, struct pt_task task, uint64_t born_ns,
                                  const char *name, uint32_t *index)
{
    struct pt_place place = PT_PLACE_ANYWHERE;
    place.pid = task.pid;
    place.tid = task.tid;
    place.born_ns = born_ns;
    place.thread = name;
    return pt_board_add_place(board, place, index);
}

static struct pt_error *add_series(struct threads *threads, struct pt_thread *thread)
{
    PT_TRY(add_place(threads->board, (struct pt_task){thread->pid, thread->tid}, thread->born_ns,
                     thread->name, &thread->place));
    for (size_t i = 0; i < threads->slots.len; i++)
        PT_TRY(pt_board_add_series(threads->board, (uint32_t)threads->slots.at[i], thread->place,
                                   &thread->slots[i].series));
    return NULL;
}

static void show(struct threads *threads, const struct pt_thread *thread)
{
    for (const struct pt_thread_slot *slot = thread->slots;
         slot < thread->slots + threads->slots.len; slot++)
        pt_board_set(threads->board, slot->series, slot->shown, slot->state);
}

static struct pt_error *describe(struct pt_part *part)
{
    struct threads *threads = (struct threads *)part;
    threads->rest_series = PT_NONE;
    pt_roster_prune(&threads->roster);
    PT_EACH (thread, &threads->roster.all) {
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
    if (!pt_roster_uses_shares(&threads->roster, thread))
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
        const struct pt_bank_cell *cell = &thread->own.cells.at[index];
        slot->shown = cell->reading;
        slot->state = cell->state | shortfall(threads, thread);
    } else {
        slot->state = shortfall(threads, thread);
    }
}

static bool has_room(const struct threads *threads)
{
    const struct pt_schema *schema = threads->board->schema;
    return schema->places.len + SPARE_ROWS < PT_MOST_PLACES &&
           schema->series.len + threads->slots.len + SPARE_ROWS < PT_MOST_SERIES;
}

static struct pt_error *publish_thread(struct threads *threads, struct pt_thread *thread)
{
    struct pt_schema *schema = threads->board->schema;
    thread->retired = thread->ended;
    if (thread->place == PT_NONE && !has_room(threads)) {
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
        if (thread->ended)
            add_reading(&threads->accounted.at[i], thread->slots[i].shown);
    }
    threads->incomplete |= thread->lossy;
    thread->covered = thread->own.counters;
    show(threads, thread);
    return NULL;
}

static void forget_retired(struct threads *threads)
{
    PT_EACH (thread, &threads->roster.all) {
        if (!(*thread)->retired || (*thread)->place == PT_NONE)
            continue;
        for (size_t i = 0; i < threads->slots.len; i++)
            (*thread)->slots[i].state = 0;
        show(threads, *thread);
        threads->board->gone_series += threads->slots.len;
    }
    pt_roster_prune(&threads->roster);
}

static struct pt_error *report_losses(struct threads *threads, bool last)
{
    struct pt_board *board = threads->board;
    uint64_t lost = threads->heirs.lost + threads->dropped, news = lost - threads->reported;
    threads->reported = lost;
    if (last && lost)
        pt_warn(board->log,
                "%" PRIu64 " records about threads were lost, because they came too fast; their "
                "counts are in the row '(unattributed)'",
                lost);
    if (!news)
        return NULL;
    pt_roster_recheck(&threads->roster);
    return pt_board_add_incident(board,
                                 (struct pt_incident){PT_INCIDENT_LOST_THREADS, PT_ANY,
                                                      board->before_ns, board->now_ns, news},
                                 &(uint32_t){0});
}

/* Counts that were multiplexed in different turns cannot be subtracted. */
static bool find_rest(const struct threads *threads, size_t slot, struct pt_reading *rest)
{
    struct pt_reading total = threads->totals.at[slot], known = threads->accounted.at[slot];
    PT_EACH (thread, &threads->roster.living)
        add_reading(&known, (*thread)->slots[slot].shown);
    if (threads->totals_unknown || total.running < total.enabled || known.running < known.enabled)
        return false;
    rest->value = total.value - PT_MIN(total.value, known.value);
    rest->enabled = rest->running = total.running - PT_MIN(total.running, known.running);
    return true;
}

static struct pt_error *add_rest_series(struct threads *threads)
{
    uint32_t place, series;
    PT_TRY(add_place(threads->board, (struct pt_task){0, 0}, 0, "(unattributed)", &place));
    threads->rest_series = (uint32_t)threads->board->schema->series.len;
    PT_EACH (slot, &threads->slots)
        PT_TRY(pt_board_add_series(threads->board, (uint32_t)*slot, place, &series));
    return NULL;
}

static bool has_rest(const struct threads *threads)
{
    bool any = threads->reported || threads->incomplete;
    PT_EACH (thread, &threads->roster.living)
        any |= !(*thread)->whole;
    return any && !threads->board->request->no_inherit;
}

/*
 * What belongs to threads that are still behind, or whose shares were lost, is known in sum at the
 * end. The same row stands for threads that nothing has counted.
 */
static struct pt_error *publish_rest(struct threads *threads, bool last)
{
    bool sums = last && has_rest(threads), lacking = pt_board_is_lacking(threads->board);
    if (sums && !threads->heirs.reports_exits)
        pt_warn(
            threads->board->log,
            "this kernel does not report a thread's counts when it exits (a bug that Linux 6.19 "
            "fixed), so the first moments of new threads are in the row '(unattributed)'");
    if ((sums || lacking) && threads->rest_series == PT_NONE)
        PT_TRY(add_rest_series(threads));
    for (uint32_t i = 0; threads->rest_series != PT_NONE && i < threads->slots.len; i++) {
        struct pt_reading rest = {0};
        uint8_t state = lacking ? PT_INCOMPLETE : 0;
        if (sums)
            state |= find_rest(threads, i, &rest) ? PT_LOADED | PT_LATE : PT_INCOMPLETE;
        pt_board_set(threads->board, threads->rest_series + i, rest, state);
    }
    return NULL;
}

/* The rest is a difference between counters, so they must stand still. */
static struct pt_error *stop(struct threads *threads)
{
    PT_EACH (thread, &threads->roster.living) {
        PT_TRY(pt_bank_enable(&(*thread)->own, false));
        pt_bank_read_again(&(*thread)->own);
    }
    PT_TRY(pt_heirs_stop(&threads->heirs));
    if (threads->board->on)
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
        pt_heirs_count_lost(&threads->heirs);
    pt_roster_expire(&threads->roster);
    PT_EACH (thread, &threads->roster.all)
        PT_TRY(publish_thread(threads, *thread));
    threads->board->waiting_series = 0;
    PT_TRY(report_losses(threads, last));
    return publish_rest(threads, last);
}

static void close_all(struct pt_part *part)
{
    struct threads *threads = (struct threads *)part;
    pt_roster_deinit(&threads->roster);
    pt_heirs_deinit(&threads->heirs);
    pt_vec_deinit(&threads->slots);
    pt_vec_deinit(&threads->accounted);
    pt_vec_deinit(&threads->totals);
    free(threads);
}

static struct pt_error *add_task(struct pt_part *part, struct pt_task task, uint32_t root)
{
    struct threads *threads = (struct threads *)part;
    PT_TRY(pt_roster_add_first(&threads->roster, task, root));
    return pt_heirs_add(&threads->heirs, task.tid, root);
}

static void drop_task(struct pt_part *part, uint32_t root)
{
    struct threads *threads = (struct threads *)part;
    pt_heirs_drop(&threads->heirs, root);
    pt_roster_drop_first(&threads->roster, root);
}

/* Nothing was heard of the births and exits before the rings were there. */
static struct pt_error *take_stock(struct threads *threads, pt_tasks *tasks)
{
    const struct pt_board *board = threads->board;
    const struct pt_targets_request *request = board->request;
    if (pt_request_follows_command(request))
        return NULL;
    if (!request->no_inherit)
        PT_TRY(pt_procfs_targets(board->kernel, request, false, tasks));
    PT_TRY(catch_up(threads, false));
    PT_EACH (task, tasks)
        PT_TRY(pt_roster_add_unannounced(&threads->roster, *task));
    PT_TRY(pt_roster_find_vanished(&threads->roster));
    /* Whatever those had to report is in the rings by now. */
    PT_TRY(catch_up(threads, false));
    pt_roster_drop_ended(&threads->roster);
    return NULL;
}

static struct pt_error *attached(struct pt_part *part)
{
    struct threads *threads = (struct threads *)part;
    PT_TRY(pt_heirs_connect(&threads->heirs));
    threads->roster.shares = threads->heirs.shares;
    pt_tasks tasks = {0};
    struct pt_error *error = take_stock(threads, &tasks);
    pt_vec_deinit(&tasks);
    return error;
}

struct pt_error *pt_threads_open(struct pt_board *board, struct pt_part **part)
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
    threads->board = board;
    *part = &threads->part;
    const struct pt_target typical = pt_board_task(board, 0, false);
    for (size_t i = 0; i < board->list->instances.len; i++)
        if (pt_instance_applies(&board->list->instances.at[i], &typical))
            PT_TRY(pt_vec_push(&threads->slots, (int)i));
    PT_TRY(pt_vec_resize(&threads->accounted, threads->slots.len));
    PT_TRY(pt_vec_resize(&threads->totals, threads->slots.len));
    threads->roster =
        (struct pt_roster){.board = board,
                           .slots = threads->slots.len,
                           .own_descriptors = pt_counters_descriptors(board->list, &typical)};
    PT_TRY(pt_heirs_init(&threads->heirs, board, &threads->slots));
    threads->part.task_descriptors =
        threads->roster.own_descriptors + threads->heirs.task_descriptors;
    return NULL;
}
