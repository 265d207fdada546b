#include "report/diff/breakdown.h"

#include <string.h>

#define SMALLEST_CHANGE_PCT 0.5
#define MOST_OF_IT 0.8

enum {
    MOST_PARTS = 5
};

enum role {
    TASK_CLOCK,
    CPU_CLOCK,
    CYCLES,
    INSTRUCTIONS,
    ROLES
};

static const char *const roles[ROLES] = {"task-clock", "cpu-clock", "cycles", "instructions"};

static const struct {
    const char *by;
    enum pt_scope scope;
    bool per_phase;
} ways[DIFF_SPLITS] = {{"factor", PT_SCOPE_ALL, false},
                       {"thread", PT_SCOPE_THREAD_NAME, false},
                       {"CPU", PT_SCOPE_CPU, false},
                       {"phase", PT_SCOPE_ALL, true}};

void diff_breakdown_deinit(struct diff_breakdown *breakdown)
{
    for (size_t i = 0; i < DIFF_SPLITS; i++)
        diff_matching_deinit(&breakdown->splits[i].matching);
    for (int side = 0; side < DIFF_SIDES; side++)
        pt_vec_deinit(&breakdown->events[side]);
    pt_arena_deinit(&breakdown->arena);
}

static struct pt_error *choose_events(struct diff_breakdown *breakdown, pt_strings *events,
                                      struct diff_names *names, const struct pt_schema *schema)
{
    PT_EACH (event, &schema->events) {
        struct diff_identity identity;
        PT_TRY(diff_identify(names, event, &identity));
        for (size_t role = 0; role < ROLES; role++) {
            const char *name = event->name;
            if (strcmp(diff_base_name(names, identity), roles[role]) != 0)
                continue;
            PT_TRY(pt_arena_keep(&breakdown->arena, &name));
            PT_TRY(pt_vec_push(events, name));
        }
    }
    return NULL;
}

struct pt_error *diff_breakdown_attach(struct diff_breakdown *breakdown,
                                       const struct diff_collector *like,
                                       const struct pt_schema *schema, struct pt_sink *replay)
{
    const struct diff_matching *rows = like->matching;
    breakdown->cpu_wide |= (schema->flags & PT_SCHEMA_CPU_WIDE) != 0;
    pt_strings *events = &breakdown->events[like->side];
    PT_TRY(choose_events(breakdown, events, rows->names, schema));
    for (size_t i = 0; i < DIFF_SPLITS; i++) {
        struct diff_split *split = &breakdown->splits[i];
        if (!split->matching.names)
            split->matching = (struct diff_matching){rows->names, rows->ids, rows->rates,
                                                     rows->summary_runs, rows->paired};
        /* The rates of phases do not add up to the rate of the whole. */
        split->impossible |= !events->len || (rows->rates && ways[i].per_phase);
        if (split->impossible)
            continue;
        struct diff_collector *collector = &split->collectors[like->side];
        *collector = (struct diff_collector){&split->matching,
                                             like->side,
                                             {.scope = ways[i].scope,
                                              .per_phase = ways[i].per_phase,
                                              .no_scale = like->query.no_scale,
                                              .events = *events,
                                              .cpus = like->query.cpus,
                                              .metrics.none = true}};
        pt_query_take_time(&collector->query, &like->query);
        const struct pt_query query = diff_collector_query(collector);
        PT_TRY(pt_replay_add(replay, &query, (struct pt_frame_sink){diff_collect_frame, collector},
                             &split->impossible));
    }
    return NULL;
}

/* One event over all of a side's runs and PMUs. */
struct total {
    const struct diff_entry *first; /* NULL if it is not soundly known on both sides */
    double means[DIFF_SIDES];
};

static bool counts_toward(const struct diff_entry *entry, const struct diff_entry *first)
{
    return entry->identity.base == first->identity.base && !entry->is_repeat &&
           entry->identity.mode == first->identity.mode &&
           entry->identity.of_core_type == first->identity.of_core_type &&
           !strcmp(entry->row.unit, first->row.unit);
}

/* A total over the types of core is preferred to its parts. */
static const struct diff_entry *entry_for(const struct diff_matching *matching, enum role role)
{
    const struct diff_entry *found = NULL;
    PT_EACH (entry, &matching->entries)
        if ((!found || found->identity.of_core_type > entry->identity.of_core_type) &&
            !strcmp(diff_base_name(matching->names, entry->identity), roles[role]))
            found = entry;
    return found;
}

static struct total total_of(const struct diff_matching *matching, enum role role)
{
    struct total total = {entry_for(matching, role)};
    PT_EACH (entry, &matching->entries) {
        if (!total.first || !counts_toward(entry, total.first))
            continue;
        for (int side = 0; side < DIFF_SIDES; side++) {
            const struct diff_tally *tally = &entry->sides[side];
            if (!tally->values.count || diff_tally_flaw(tally))
                return (struct total){0};
            total.means[side] += diff_tally_estimate(tally, &(enum diff_evidence){0}).mean;
        }
    }
    return total.means[DIFF_BASE] > 0 && total.means[DIFF_NEW] > 0 ? total : (struct total){0};
}

static double ratio_of(const struct total *total)
{
    return total->means[DIFF_NEW] / total->means[DIFF_BASE];
}

static bool is_noise(const struct diff_matching *matching, const struct diff_entry *entry)
{
    enum diff_evidence evidence;
    struct pt_change change;
    return diff_entry_compare(matching, entry, &change, &evidence) && change.p >= PT_ALPHA;
}

/* Factors multiply, so each gets the share of the change that its logarithm has. */
static struct pt_error *add_factors(struct diff_explanation *explanation,
                                    const struct total *totals, enum role measure)
{
    const struct total *cycles = &totals[CYCLES], *instructions = &totals[INSTRUCTIONS];
    double whole = ratio_of(&totals[measure]);
    if (!cycles->first || !instructions->first ||
        cycles->first->identity.mode != instructions->first->identity.mode)
        return NULL;
    const struct {
        const char *name;
        double ratio, power;
    } factors[] = {
        {"instructions", ratio_of(instructions), 1},
        {"cycles per instruction", ratio_of(cycles) / ratio_of(instructions), 1},
        {cycles->first->identity.mode ? "frequency, and share of time counted" : "frequency",
         ratio_of(cycles) / whole, -1},
    };
    for (size_t i = 0; i < PT_COUNT(factors) - (measure == CYCLES); i++) {
        double share = factors[i].power * log(factors[i].ratio) / log(whole);
        PT_TRY(pt_vec_push(&explanation->shares,
                           (struct diff_share){factors[i].name, 100 * (factors[i].ratio - 1),
                                               share * explanation->change_pct}));
    }
    return NULL;
}

struct parts {
    struct pt_keys names;
    PT_VEC(struct total) totals;
    bool flawed;
};

static struct pt_error *gather_parts(const struct diff_split *split, const struct total *whole,
                                     struct parts *parts)
{
    PT_EACH (entry, &split->matching.entries) {
        const char *name = split->collectors->query.per_phase ? entry->row.phase : entry->row.scope;
        uint32_t number;
        if (!counts_toward(entry, whole->first))
            continue;
        name = *name ? name : DIFF_NO_PHASE;
        PT_TRY(pt_keys_intern(&parts->names, &name, &number));
        PT_TRY(pt_vec_resize(&parts->totals, parts->names.list.len));
        for (int side = 0; side < DIFF_SIDES; side++) {
            /* A part that some runs lack was zero in them. */
            const struct diff_tally *tally = &entry->sides[side];
            parts->flawed |= tally->partial || tally->absence;
            parts->totals.at[number].means[side] +=
                tally->values.mean * tally->values.count / whole->first->sides[side].values.count;
        }
    }
    return NULL;
}

static int by_points(const void *left, const void *right, void *change_pct)
{
    const struct diff_share *a = left, *b = right;
    double lead = (b->points - a->points) * *(const double *)change_pct;
    return lead > 0 ? 1 : lead < 0 ? -1 : strverscmp(a->name, b->name);
}

static struct pt_error *add_parts(struct diff_result *result, struct diff_explanation *explanation,
                                  const struct parts *parts, const struct total *whole)
{
    if (parts->flawed || parts->totals.len < 2)
        return NULL;
    for (size_t i = 0; i < parts->totals.len; i++) {
        const double *means = parts->totals.at[i].means;
        const struct diff_share share = {
            parts->names.list.at[i].bytes, pt_change_pct(means[DIFF_BASE], means[DIFF_NEW]),
            100 * (means[DIFF_NEW] - means[DIFF_BASE]) / whole->means[DIFF_BASE]};
        PT_TRY(pt_vec_push(&explanation->shares, share));
    }
    struct diff_share *shares = explanation->shares.at;
    qsort_r(shares, explanation->shares.len, sizeof *shares, by_points, &explanation->change_pct);
    size_t kept = 0;
    double covered = 0;
    while (kept < PT_MIN(explanation->shares.len, MOST_PARTS) && covered < MOST_OF_IT) {
        covered += shares[kept].points / explanation->change_pct;
        PT_TRY(pt_arena_keep(&result->arena, &shares[kept++].name));
    }
    explanation->shares.len = kept;
    return NULL;
}

static struct pt_error *add_split(const struct diff_split *split, const struct total *whole,
                                  struct diff_result *result, struct diff_explanation *explanation)
{
    struct parts parts = {0};
    struct pt_error *error = gather_parts(split, whole, &parts);
    if (!error)
        error = add_parts(result, explanation, &parts, whole);
    pt_keys_deinit(&parts.names);
    pt_vec_deinit(&parts.totals);
    return error;
}

struct pt_error *diff_breakdown_report(const struct diff_breakdown *breakdown,
                                       struct diff_result *result)
{
    struct total totals[ROLES];
    for (int role = 0; role < ROLES; role++)
        totals[role] = total_of(&breakdown->splits[0].matching, role);
    /* A whole CPU's clock also runs while it is idle. */
    enum role measure = breakdown->cpu_wide && totals[CYCLES].first ? CYCLES : TASK_CLOCK;
    while (measure < CYCLES && !totals[measure].first)
        measure++;
    const struct total *whole = &totals[measure];
    if (breakdown->splits[0].impossible || !whole->first ||
        is_noise(&breakdown->splits[0].matching, whole->first))
        return NULL;
    double change_pct = pt_change_pct(whole->means[DIFF_BASE], whole->means[DIFF_NEW]);
    for (size_t i = 0; i < DIFF_SPLITS && fabs(change_pct) >= SMALLEST_CHANGE_PCT; i++) {
        if (breakdown->splits[i].impossible)
            continue;
        struct diff_explanation explanation = {roles[measure], ways[i].by, change_pct, {0}};
        struct pt_error *error = i ? add_split(&breakdown->splits[i], whole, result, &explanation)
                                   : add_factors(&explanation, totals, measure);
        if (!error && explanation.shares.len)
            error = pt_vec_push(&result->explanations, explanation);
        if (error || !explanation.shares.len)
            pt_vec_deinit(&explanation.shares);
        PT_TRY(error);
    }
    return NULL;
}
