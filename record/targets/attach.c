#include "record/targets/attach.h"

#include "lib/base/parse.h"
#include "record/targets/descriptors.h"
#include "record/targets/markers.h"
#include "record/targets/request.h"

#include <unistd.h>

#define GIVE_UP_NS (3 * PT_SECOND)
enum {
    LOOK_EVERY_NS = 200000,
    MOST_WAIT_NS = 100 * PT_MS,
    /* A listing can pass over a thread when another exits, so one quiet round proves little. */
    QUIET_ROUNDS = 3,
    FEWEST_ROUNDS = 2 * QUIET_ROUNDS,
    TRIES_WITHOUT_MARKERS = 4,
};

/* A thread that was given counters of its own. Its index is the number of its markers' owner. */
struct root {
    struct pt_task task;
    uint64_t ticks;      /* its CPU time when we first looked */
    uint32_t gone_in;    /* the last round that found it ended, though it was listed */
    uint32_t partial_in; /* the first round that found a thread with only part of its counters */
    bool open, looked, exited;
    bool early;   /* it was there before any counters, so it has inherited none */
    bool settled; /* it has run, and has finished any birth that it had begun */
};

struct attach {
    struct pt_counting *counting;
    struct pt_part *part;
    struct pt_presence *presence;
    struct pt_markers markers; /* closed, they cost nothing and see nothing */
    PT_VEC(struct root) roots;
    struct pt_keys tids;
    PT_VEC(uint32_t) root_of;   /* for each of `tids`: its latest root */
    pt_tasks listed, uncounted; /* the second are those that this round found without counters */
    size_t descriptors;         /* of one root */
    uint32_t round;             /* how many listings there have been */
};

static uint64_t now_ns(const struct attach *attach)
{
    return attach->counting->kernel->now_ns(attach->counting->kernel);
}

static void drop_root(struct attach *attach, uint32_t index)
{
    struct root *root = &attach->roots.at[index];
    if (!root->open)
        return;
    root->open = false;
    pt_markers_close(&attach->markers, index);
    pt_presence_drop(attach->presence, index);
    attach->part->drop_task(attach->part, index);
    attach->counting->descriptors -= attach->descriptors;
}

static void drop_roots(struct attach *attach)
{
    for (size_t i = attach->roots.len; i--;)
        drop_root(attach, (uint32_t)i);
}

static struct pt_error *open_root(struct attach *attach, struct pt_task task, uint32_t index)
{
    PT_TRY(pt_markers_open(&attach->markers, task.tid, index, PT_MARKER_BEFORE));
    PT_TRY(pt_presence_add(attach->presence, task, index));
    PT_TRY(attach->part->add_task(attach->part, task, index));
    return pt_markers_open(&attach->markers, task.tid, index, PT_MARKER_AFTER);
}

static struct pt_error *add_root(struct attach *attach, struct pt_task task, bool early)
{
    uint32_t index = (uint32_t)attach->roots.len, number;
    PT_TRY(pt_keys_add(&attach->tids, &task.tid, sizeof task.tid, &number));
    PT_TRY(pt_vec_resize(&attach->root_of, attach->tids.list.len));
    PT_TRY(pt_vec_push(&attach->roots, (struct root){task, .open = true, .early = early}));
    attach->root_of.at[number] = index;
    attach->counting->descriptors += attach->descriptors;
    struct pt_error *error = open_root(attach, task, index);
    if (error) {
        drop_root(attach, index);
        attach->roots.at[index].gone_in = attach->round;
    }
    PT_TRY(pt_counting_unless_ended(attach->counting, error));
    return pt_markers_collect(&attach->markers);
}

/* Whether it has counters of its own, or has ended and is listed until it is waited for. */
static bool is_known(struct attach *attach, int tid)
{
    uint32_t number = pt_keys_find(&attach->tids, &tid, sizeof tid);
    if (number == PT_NONE)
        return false;
    struct root *root = &attach->roots.at[attach->root_of.at[number]];
    if (root->gone_in && root->gone_in + 1 == attach->round)
        root->gone_in++;
    return (root->open && !root->exited) || root->gone_in == attach->round;
}

/* A root from which the thread has inherited the whole set of counters, or a part; or PT_NONE. */
static uint32_t find_ancestor(struct attach *attach, int tid, bool whole)
{
    size_t count;
    const struct pt_sighting *seen = pt_markers_find(&attach->markers, tid, &count);
    for (size_t i = 0; i < count; i++) {
        const struct root *root = &attach->roots.at[seen[i].owner];
        bool own = root->task.tid == tid && !root->exited;
        if (root->open && !own && !!(seen[i].kinds & PT_MARKER_AFTER) == whole)
            return seen[i].owner;
    }
    return PT_NONE;
}

static struct pt_error *find_uncounted(struct attach *attach, bool first)
{
    PT_TRY(pt_procfs_targets(attach->counting->kernel, attach->counting->request, first,
                             &attach->listed));
    PT_TRY(pt_markers_collect(&attach->markers));
    attach->round++;
    attach->uncounted.len = 0;
    PT_EACH (task, &attach->listed)
        if (!is_known(attach, task->tid) && find_ancestor(attach, task->tid, true) == PT_NONE)
            PT_TRY(pt_vec_push(&attach->uncounted, *task));
    return NULL;
}

static struct pt_error *add_uncounted(struct attach *attach, bool early)
{
    PT_TRY(pt_descriptors_require(attach->counting->descriptors +
                                  attach->uncounted.len * attach->descriptors));
    /* The first come in the order of their rows. Of later ones, the newest will live longest. */
    for (size_t i = 0, count = attach->uncounted.len; i < count; i++)
        PT_TRY(add_root(attach, attach->uncounted.at[early ? i : count - 1 - i], early));
    return NULL;
}

/*
 * A thread shows its markers only once it has run. And one that was starting another as its
 * counters were opened has passed none on, to a thread that is not listed yet.
 */
static struct pt_error *look_at_root(struct attach *attach, struct root *root, bool waited_long)
{
    struct pt_task_state state;
    PT_TRY(pt_procfs_state(attach->counting->kernel, root->task, &state));
    uint64_t ticks = state.user_ticks + state.system_ticks;
    bool has_run = root->early || ticks || state.letter != 'R';
    root->settled = (state.letter != 'R' && state.letter != 'D') || state.exiting ||
                    root->task.pid == getpid() || (root->looked && ticks > root->ticks) ||
                    (waited_long && has_run);
    root->ticks = ticks;
    root->looked = true;
    return NULL;
}

static struct pt_error *wait_for_roots(struct attach *attach, bool *settled)
{
    struct pt_kernel *kernel = attach->counting->kernel;
    for (uint64_t until_ns = now_ns(attach) + MOST_WAIT_NS;;) {
        bool waited_long = now_ns(attach) >= until_ns;
        *settled = true;
        PT_EACH (root, &attach->roots) {
            if (root->open && !root->settled)
                PT_TRY(look_at_root(attach, root, waited_long));
            *settled &= !root->open || root->settled;
            PT_TRY(pt_markers_collect(&attach->markers));
        }
        if (*settled || waited_long)
            return NULL;
        kernel->wait(kernel, NULL, 0, now_ns(attach) + LOOK_EVERY_NS);
    }
}

/*
 * A thread that inherited only some of a root's counters cannot be given the rest, so the root is
 * dropped, to be opened again. That can wait if the thread is exiting, unless a later round finds
 * another such thread: then the partial set is being passed on.
 */
static struct pt_error *drop_half_inherited(struct attach *attach, struct pt_task task, bool *quiet)
{
    for (uint32_t index; (index = find_ancestor(attach, task.tid, false)) != PT_NONE;) {
        struct root *root = &attach->roots.at[index];
        struct pt_task_state state;
        PT_TRY(pt_procfs_state(attach->counting->kernel, task, &state));
        *quiet = false;
        root->partial_in = root->partial_in ? root->partial_in : attach->round;
        if ((!state.letter || state.exiting) && root->partial_in == attach->round)
            break;
        drop_root(attach, index);
    }
    return NULL;
}

/* Of two roots that count one thread, the later descends from the earlier. */
static void drop_counted_twice(struct attach *attach, int tid, uint32_t own)
{
    size_t count;
    const struct pt_sighting *seen = pt_markers_find(&attach->markers, tid, &count);
    uint32_t first = find_ancestor(attach, tid, true);
    if (first == PT_NONE)
        return;
    for (size_t i = 0; i < count; i++)
        if (seen[i].owner > first && seen[i].kinds & PT_MARKER_AFTER)
            drop_root(attach, seen[i].owner);
    if (own != PT_NONE)
        drop_root(attach, own);
}

static void forget_exited(struct attach *attach)
{
    for (uint32_t i = 0; i < attach->roots.len; i++) {
        struct root *root = &attach->roots.at[i];
        size_t count = 0;
        const struct pt_sighting *seen =
            root->open ? pt_markers_find(&attach->markers, root->task.tid, &count) : NULL;
        for (size_t k = 0; k < count; k++)
            root->exited |= seen[k].exited && seen[k].owner == i;
    }
    pt_markers_forget_exited(&attach->markers);
}

/* It is `quiet` if every thread that it lists turns out to have had one whole set of counters. */
static struct pt_error *marked_round(struct attach *attach, bool first, bool *quiet)
{
    PT_TRY(find_uncounted(attach, false));
    PT_TRY(add_uncounted(attach, first));
    PT_TRY(wait_for_roots(attach, quiet));
    PT_EACH (task, &attach->listed) {
        PT_TRY(drop_half_inherited(attach, *task, quiet));
        drop_counted_twice(attach, task->tid, PT_NONE);
    }
    for (uint32_t i = 0; i < attach->roots.len; i++)
        if (attach->roots.at[i].open && !attach->roots.at[i].exited)
            drop_counted_twice(attach, attach->roots.at[i].task.tid, i);
    PT_EACH (task, &attach->uncounted)
        *quiet &= find_ancestor(attach, task->tid, true) != PT_NONE;
    forget_exited(attach);
    return NULL;
}

static struct pt_error *attach_with_markers(struct attach *attach, bool *exact)
{
    uint64_t until_ns = now_ns(attach) + GIVE_UP_NS;
    bool first = true, quiet;
    for (int rounds = 0, quiet_rounds = 0; !*exact; rounds++) {
        if (rounds >= FEWEST_ROUNDS && now_ns(attach) > until_ns)
            return NULL;
        PT_TRY(marked_round(attach, first, &quiet));
        first = attach->markers.lost;
        if (first)
            drop_roots(attach);
        attach->markers.lost = false;
        quiet_rounds = quiet && !first ? quiet_rounds + 1 : 0;
        *exact = quiet_rounds == QUIET_ROUNDS;
    }
    return NULL;
}

/* It is `exact` if no thread appears meanwhile. */
static struct pt_error *attach_plainly(struct attach *attach, bool must_exist, bool *exact)
{
    const struct pt_targets_request *request = attach->counting->request;
    drop_roots(attach);
    PT_TRY(find_uncounted(attach, must_exist));
    PT_TRY(add_uncounted(attach, true));
    *exact = true;
    if (request->no_inherit || pt_request_follows_command(request) ||
        (request->tids.len && !request->pids.len))
        return NULL;
    PT_TRY(wait_for_roots(attach, &(bool){0}));
    for (int round = 0; *exact && round < QUIET_ROUNDS; round++) {
        PT_TRY(find_uncounted(attach, false));
        *exact = !attach->uncounted.len;
    }
    return NULL;
}

/* Markers need descriptors and locked memory, and the lack of those is no reason to fail. */
static struct pt_error *try_markers(struct attach *attach, bool *exact)
{
    size_t unmarked = attach->descriptors;
    drop_roots(attach);
    struct pt_error *error = pt_markers_init(&attach->markers, attach->counting);
    size_t cpus = attach->markers.cpus.len;
    attach->descriptors += 2 * cpus;
    attach->counting->descriptors += cpus;
    if (!error)
        error = attach_with_markers(attach, exact);
    if (!*exact)
        drop_roots(attach);
    PT_EACH (root, &attach->roots)
        attach->counting->descriptors -= root->open ? 2 * cpus : 0;
    attach->counting->descriptors -= cpus;
    attach->descriptors = unmarked;
    pt_markers_deinit(&attach->markers);
    if (error && pt_error_kind(error) == PT_ERROR_MEMORY)
        return error;
    pt_error_destroy(error);
    return NULL;
}

static struct pt_error *attach_all(struct attach *attach)
{
    bool exact;
    PT_TRY(attach_plainly(attach, true, &exact));
    if (!exact)
        PT_TRY(try_markers(attach, &exact));
    for (int tries = 0; !exact && tries < TRIES_WITHOUT_MARKERS; tries++)
        PT_TRY(attach_plainly(attach, false, &exact));
    if (!exact)
        pt_counting_lack_from_now(attach->counting, PT_INCIDENT_MISSED_THREADS);
    return attach->part->attached ? attach->part->attached(attach->part) : NULL;
}

struct pt_error *pt_attach(struct pt_counting *counting, struct pt_part *part,
                           struct pt_presence *presence)
{
    struct attach attach = {counting, part, presence, .descriptors = part->task_descriptors + 1};
    struct pt_error *error = attach_all(&attach);
    pt_vec_deinit(&attach.roots);
    pt_keys_deinit(&attach.tids);
    pt_vec_deinit(&attach.root_of);
    pt_vec_deinit(&attach.listed);
    pt_vec_deinit(&attach.uncounted);
    return error;
}
