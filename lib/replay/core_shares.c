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

/* Of a task's time. Some versions of perf cut each share down to a whole percent. */
#define TOLERANCE 0.021
#define NEGLIGIBLE 0.001
/* What "0.00%" beside a count is taken for. */
#define BELOW_PRINTED 0.000025

/* One place in one interval. */
struct pt_place_shares {
    struct type_shares {
        double largest, sum; /* of the shares for which its events ran */
        uint32_t events;
        double share; /* the result: at least so much of the time was spent on it */
    } types[PT_MOST_CORE_TYPES];
    double task_clock_ns, cpu_clock_ns;
    double enabled_ns, enabled_from; /* as the largest share gives it, and that share */
    bool enabled_differs;            /* between types, as only that of CPUs does */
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
    type->sum += change->share;
    type->events++;
    double enabled_ns = (double)change->delta.running / change->share;
    place->enabled_differs |=
        change->share >= 0.1 && fabs(enabled_ns - place->enabled_ns) > 0.15 * place->enabled_ns;
}

/* Two events need not take turns. Of more, at least one runs while the task is on their type. */
static double most_time_on(const struct type_shares *type)
{
    return type->events <= 2 ? type->largest : fmin(1, type->sum);
}

/* Narrows each type's share of the time between what its own events and the others' allow. */
static void settle(struct pt_place_shares *place, size_t count)
{
    double least = 0, most = 0, known = 0;
    for (size_t i = 0; i < count; i++) {
        least += place->types[i].largest;
        most += most_time_on(&place->types[i]);
    }
    /* Then CPUs were counted, though the input does not say so, and each type has its own time. */
    if (least == 0 || least > 1 + TOLERANCE || place->enabled_differs)
        return;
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

static uint8_t add_change(struct change *change, const struct pt_place *where, bool task,
                          struct pt_reading *total)
{
    const struct pt_place_shares *place = change->place;
    uint8_t state = place->result == AS_GIVEN ? 0 : correct(change);
    /* Rates need the time on each type, and perf's plain text has no run times. */
    double clock_ns = fmax(place->task_clock_ns, place->cpu_clock_ns);
    bool shares_clock = has_one_type(where) || (task && place->result != AS_GIVEN);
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
    for (size_t i = 0; i < shares->places.len; i++)
        if (is_task(schema, &schema->places.at[i]))
            settle(&shares->places.at[i], shares->types.list.len);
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
            *state |= add_change(&change, where, is_task(schema, where), &shares->readings.at[i]);
        else if (*state & PT_LOADED)
            *state = PT_INCOMPLETE;
        else if (was_elsewhere(&change, where))
            *state = 0;
    }
    snapshot->readings = shares->readings.at;
    snapshot->states = shares->states.at;
}
