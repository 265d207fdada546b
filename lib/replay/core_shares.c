#include "lib/replay/core_shares.h"

#include "lib/base/parse.h"
#include "lib/model/event_name.h"
#include "lib/model/facts.h"

#include <math.h>
#include <string.h>

/* An event's role is one of these, or else the number of its type of core. */
enum {
    TASK_CLOCK = PT_MOST_CORE_TYPES,
    CPU_CLOCK,
    UNUSED,
};

enum {
    MOST_WITHOUT_TURNS = 2 /* every PMU has counters for so many events */
};

/* Of a task's time. Some versions of perf cut each share down to a whole percent. */
#define TOLERANCE 0.021
#define NEGLIGIBLE 0.001
/* What "0.00%" beside a count is taken for. */
#define BELOW_PRINTED 0.000025

/* One place in one interval. */
struct pt_place_shares {
    struct type_shares {
        double largest, sum; /* of the shares for which its events ran */
        double longest_ns;   /* for which one of them ran; 0 in perf's plain text */
        uint32_t events;
        double share; /* the result: at least so much of the time was spent on it */
    } types[PT_MOST_CORE_TYPES];
    double task_clock_ns, cpu_clock_ns;
    double enabled_ns, enabled_from; /* as the largest share gives it, and that share */
    bool enabled_differs;            /* between types */
    bool overlaps;                   /* the shares are not of the task's whole time */
    enum {
        AS_GIVEN,
        KNOWN,
        HIDDEN /* by multiplexing */
    } result;
};

void pt_core_shares_deinit(struct pt_core_shares *shares)
{
    pt_keys_deinit(&shares->types);
    pt_keys_deinit(&shares->typed_keys);
    pt_keys_deinit(&shares->plain_keys);
    pt_vec_deinit(&shares->roles);
    pt_vec_deinit(&shares->places);
    pt_vec_deinit(&shares->last);
    pt_vec_deinit(&shares->readings);
    pt_vec_deinit(&shares->states);
    *shares = (struct pt_core_shares){0};
}

static struct pt_error *add_event(struct pt_core_shares *shares, const struct pt_event *event,
                                  bool from_perf)
{
    if (!from_perf && !(event->flags & (PT_EVENT_PRINTED | PT_EVENT_NEVER_SCALE)))
        return pt_vec_push(&shares->roles, UNUSED);
    struct pt_event_name name;
    pt_event_name_parse(&name, event->name, event->pmu);
    if (pt_event_name_is_clock(&name))
        return pt_vec_push(&shares->roles, *name.key == 't' ? TASK_CLOCK : CPU_CLOCK);
    bool typed = pt_pmu_is_core_type(name.pmu) && !(event->flags & PT_EVENT_GAUGE);
    size_t size = strlen(name.key);
    uint32_t role = UNUSED;
    PT_TRY(pt_keys_add(typed ? &shares->typed_keys : &shares->plain_keys, name.key, size,
                       &(uint32_t){0}));
    shares->has_total |=
        pt_keys_find(typed ? &shares->plain_keys : &shares->typed_keys, name.key, size) != PT_NONE;
    if (typed)
        PT_TRY(pt_core_types_add(&shares->types, name.pmu, &role));
    shares->needed |= typed;
    return pt_vec_push(&shares->roles, (uint8_t)role);
}

struct pt_error *pt_core_shares_grow(struct pt_core_shares *shares, const struct pt_schema *schema)
{
    const char *origin =
        shares->roles.len < schema->events.len ? pt_fact(schema, PT_FACT_IMPORTED_FROM) : NULL;
    while (shares->roles.len < schema->events.len)
        PT_TRY(add_event(shares, &schema->events.at[shares->roles.len], origin != NULL));
    if (!shares->needed)
        return NULL;
    PT_TRY(pt_vec_resize(&shares->places, schema->places.len));
    PT_TRY(pt_vec_resize(&shares->last, schema->series.len));
    PT_TRY(pt_vec_resize(&shares->readings, schema->series.len));
    return pt_vec_resize(&shares->states, schema->series.len);
}

bool pt_core_shares_uses(const struct pt_core_shares *shares, const struct pt_schema *schema,
                         uint32_t series)
{
    uint32_t event = schema->series.at[series].event;
    return shares->needed && (event >= shares->roles.len || shares->roles.at[event] != UNUSED);
}

/* One series in one interval. */
struct change {
    const struct pt_event *event;
    struct pt_place_shares *place;
    uint8_t role;
    bool valid, printed;
    struct pt_reading delta;
    double share; /* of the enabled time, for which it ran */
};

static struct change change_of(const struct pt_core_shares *shares, const struct pt_schema *schema,
                               const struct pt_snapshot *snapshot, size_t i)
{
    const struct pt_series *series = &schema->series.at[i];
    struct change change = {&schema->events.at[series->event], &shares->places.at[series->place],
                            shares->roles.at[series->event]};
    if (change.role == UNUSED || !(snapshot->states[i] & PT_LOADED))
        return change;
    struct pt_reading now = snapshot->readings[i], before = shares->last.at[i];
    change.valid =
        now.value >= before.value && now.enabled >= before.enabled && now.running >= before.running;
    change.delta = (struct pt_reading){now.value - before.value, now.enabled - before.enabled,
                                       now.running - before.running};
    change.printed = change.event->flags & PT_EVENT_PRINTED;
    double enabled = (double)change.delta.enabled, running = (double)change.delta.running;
    change.share = change.printed ? fmax(BELOW_PRINTED, 1 - enabled / PT_PRINTED_WHOLE)
                                  : fmin(1, running / fmax(1, enabled));
    /* The run time has the digits that a whole percent has lost. */
    double finer = running / change.place->enabled_ns;
    if (change.printed && change.delta.enabled % 100 == 0 && finer > change.share &&
        finer < change.share + 0.01)
        change.share = fmin(1, finer);
    return change;
}

static void note_times(const struct change *change)
{
    struct pt_place_shares *place = change->place;
    double ns = pt_event_value(change->event, change->delta.value) * PT_MS;
    if (change->role == TASK_CLOCK)
        place->task_clock_ns = ns;
    else if (change->role == CPU_CLOCK)
        place->cpu_clock_ns = ns;
    else if (change->share > place->enabled_from) {
        place->enabled_from = change->share;
        place->enabled_ns = (double)change->delta.running / change->share;
    }
}

static void note_share(const struct change *change)
{
    struct pt_place_shares *place = change->place;
    struct type_shares *type = &place->types[change->role];
    type->largest = fmax(type->largest, change->share);
    type->longest_ns = fmax(type->longest_ns, (double)change->delta.running);
    type->sum += change->share;
    type->events++;
    double enabled_ns = (double)change->delta.running / change->share;
    place->enabled_differs |=
        change->share >= 0.1 && fabs(enabled_ns - place->enabled_ns) > 0.15 * place->enabled_ns;
}

/* Of events that take turns, at least one runs while the task is on their type. */
static double most_time_on(const struct type_shares *type)
{
    return type->events <= MOST_WITHOUT_TURNS ? type->largest : fmin(1, type->sum);
}

/*
 * The types were enabled for different times. That is so where CPUs were counted, and then perf is
 * right. But it also happens to a task with several threads, whose shares then add up to more than
 * the whole. Its counts are those of before perf's scaling, unless events took turns.
 */
static void settle_overlapping(struct pt_place_shares *place, size_t count, bool surely_task)
{
    double ran_ns = 0;
    bool scaled = false, few = true;
    for (const struct type_shares *type = place->types; type < place->types + count; type++) {
        ran_ns += type->longest_ns;
        scaled |= type->events && type->largest < 1;
        few &= type->events <= MOST_WITHOUT_TURNS;
    }
    bool ran_throughout = fabs(ran_ns - place->task_clock_ns) < TOLERANCE * place->task_clock_ns;
    if (!scaled || !(surely_task || ran_throughout))
        return;
    for (size_t i = 0; i < count; i++)
        place->types[i].share = place->types[i].largest;
    place->overlaps = true;
    place->result = few || ran_throughout ? KNOWN : HIDDEN;
}

/* Narrows each type's share of the time between what its own events and the others' allow. */
static void settle(struct pt_place_shares *place, size_t count, bool surely_task)
{
    double least = 0, most = 0, known = 0;
    for (size_t i = 0; i < count; i++) {
        least += place->types[i].largest;
        most += most_time_on(&place->types[i]);
    }
    if (least == 0)
        return;
    if (least > 1 + TOLERANCE || place->enabled_differs) {
        settle_overlapping(place, count, surely_task);
        return;
    }
    bool all_types = count > 1 && most >= 1 - TOLERANCE;
    for (struct type_shares *type = place->types; type < place->types + count; type++) {
        double others = most - most_time_on(type);
        bool ran = type->events && all_types && least < 1 - TOLERANCE;
        type->share = fmax(type->largest, ran ? 1 - others : 0);
        known += type->share;
    }
    bool whole = count > 1 && known >= 1 - TOLERANCE;
    for (size_t i = 0; whole && i < count; i++)
        place->types[i].share /= known;
    if (whole || (count == 1 && most - known <= TOLERANCE))
        place->result = KNOWN;
    else if (place->task_clock_ns > 0 || place->cpu_clock_ns == 0) /* perf -a has only cpu-clock */
        place->result = HIDDEN;
}

static bool is_task(const struct pt_schema *schema, const struct pt_place *place)
{
    return place->cpu < 0 && place->socket < 0 && place->node < 0 && !*place->cgroup &&
           (place->tid >= 0 || !(schema->flags & PT_SCHEMA_CPU_WIDE));
}

static bool has_one_type(const struct pt_place *place)
{
    return place->cpu >= 0 || place->core >= 0;
}

/* perf lists an event that could not have run, and a series that it lacks reads as lost too. */
static bool was_elsewhere(const struct change *change, const struct pt_place *where)
{
    const struct pt_place_shares *place = change->place;
    const struct type_shares *type = &place->types[change->role];
    return has_one_type(where) ? place->enabled_from > 0 && !type->events
                               : place->result == KNOWN && type->share <= NEGLIGIBLE;
}

/* Changes the delta to what it would be had the event been enabled only on its own type. */
static uint8_t correct(struct change *change)
{
    struct pt_reading *delta = &change->delta;
    double on_type = change->place->types[change->role].share;
    double coverage = change->share < on_type * (1 - NEGLIGIBLE) ? change->share / on_type : 1;
    uint8_t state = change->place->result == HIDDEN ? PT_INCOMPLETE | PT_CORE_TIME_HIDDEN : 0;
    if (change->event->flags & PT_EVENT_NEVER_SCALE)
        return coverage < 1 - TOLERANCE ? PT_INCOMPLETE | PT_CORE_TIME_HIDDEN : state;
    if (!change->printed) {
        delta->enabled = coverage < 1 ? (uint64_t)((double)delta->enabled * on_type)
                                      : PT_MIN(delta->running, delta->enabled);
        return state;
    }
    delta->enabled = (uint64_t)rint(PT_PRINTED_WHOLE * (1 - coverage));
    if (on_type >= 1)
        return state;
    delta->value = (uint64_t)rintl((long double)delta->value * on_type);
    return state | PT_ROUNDED;
}

static uint8_t add_change(struct change *change, const struct pt_place *where,
                          struct pt_reading *total)
{
    const struct pt_place_shares *place = change->place;
    uint8_t state = place->result == AS_GIVEN ? 0 : correct(change);
    /* Rates need the time on each type, and perf's plain text has no run times. */
    double clock_ns = fmax(place->task_clock_ns, place->cpu_clock_ns);
    bool shares_clock = has_one_type(where) || (place->result != AS_GIVEN && !place->overlaps);
    if (change->printed && !change->delta.running && shares_clock && clock_ns < 0x1p63) {
        change->delta.running = (uint64_t)(change->share * clock_ns);
        state |= PT_RUNNING_DERIVED;
    }
    total->value += change->delta.value;
    total->enabled += change->delta.enabled;
    total->running += change->delta.running;
    return state;
}

static void settle_places(struct pt_core_shares *shares, const struct pt_schema *schema,
                          const struct pt_snapshot *snapshot)
{
    memset(shares->places.at, 0, shares->places.len * sizeof *shares->places.at);
    for (size_t i = 0; i < snapshot->count; i++) {
        struct change change = change_of(shares, schema, snapshot, i);
        if (change.valid)
            note_times(&change);
    }
    for (size_t i = 0; i < snapshot->count; i++) {
        struct change change = change_of(shares, schema, snapshot, i);
        if (change.valid && change.role < PT_MOST_CORE_TYPES)
            note_share(&change);
    }
    if (shares->has_total || !pt_core_types_differ(&shares->types))
        return;
    /* perf's CSV and JSON do not say what was counted, unless they list threads. */
    bool says_task = pt_fact(schema, PT_FACT_COMMAND) || pt_fact(schema, PT_FACT_TARGET);
    for (size_t i = 0; i < shares->places.len; i++) {
        const struct pt_place *where = &schema->places.at[i];
        if (is_task(schema, where))
            settle(&shares->places.at[i], shares->types.list.len, says_task || where->tid >= 0);
    }
}

void pt_core_shares_correct(struct pt_core_shares *shares, const struct pt_schema *schema,
                            struct pt_snapshot *snapshot)
{
    if (!shares->needed || !snapshot->count)
        return;
    if (snapshot->flags & (PT_SNAPSHOT_BASE | PT_SNAPSHOT_GAP)) {
        memcpy(shares->last.at, snapshot->readings, snapshot->count * sizeof *shares->last.at);
        memcpy(shares->readings.at, snapshot->readings, snapshot->count * sizeof *shares->last.at);
        return;
    }
    settle_places(shares, schema, snapshot);
    for (size_t i = 0; i < snapshot->count; i++) {
        struct change change = change_of(shares, schema, snapshot, i);
        const struct pt_place *where = &schema->places.at[schema->series.at[i].place];
        uint8_t *state = &shares->states.at[i];
        *state = snapshot->states[i];
        if (*state & PT_LOADED)
            shares->last.at[i] = snapshot->readings[i];
        if (change.role >= PT_MOST_CORE_TYPES)
            shares->readings.at[i] = shares->last.at[i];
        else if (change.valid)
            *state |= add_change(&change, where, &shares->readings.at[i]);
        else if (*state & PT_LOADED)
            *state = PT_INCOMPLETE;
        else if (was_elsewhere(&change, where))
            *state = 0;
    }
    snapshot->readings = shares->readings.at;
    snapshot->states = shares->states.at;
}
