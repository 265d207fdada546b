#include "report/diff/conditions.h"

#include "lib/base/buf.h"
#include "lib/model/facts.h"
#include "lib/model/topology.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#define HOST "host"
#define BUILD_ID "build id"
#define EXIT_STATUS "exit status"

enum {
    MOST_VALUES_SHOWN = 3
};

static const char *const compared[][2] = {
    {PT_FACT_HOSTNAME, HOST},
    {PT_FACT_KERNEL, "kernel"},
    {PT_FACT_ARCH, "architecture"},
    {PT_FACT_CPU_MODEL, "CPU"},
    {PT_FACT_CPU_ID, "CPU id"},
    {PT_FACT_CPUS_ONLINE, "CPUs online"},
    {PT_FACT_SMT, "SMT"},
    {PT_FACT_GOVERNOR, "governor"},
    {PT_FACT_VIRTUALISATION, "virtualisation"},
    {PT_FACT_NMI_WATCHDOG, "NMI watchdog"},
    {PT_FACT_TRANSPARENT_HUGE_PAGES, "transparent huge pages"},
    {PT_FACT_DISTRIBUTION, "distribution"},
    {PT_FACT_CPU_LIMIT, "CPU limit"},
    {PT_FACT_MEMORY_LIMIT, "memory limit"},
    {PT_FACT_TARGET, "target"},
    {PT_FACT_COMMAND, "command"},
    {PT_FACT_BUILD_ID, BUILD_ID},
};

struct diff_fact {
    bool note;                   /* its absence is a difference too */
    uint32_t values[DIFF_SIDES]; /* how many */
    uint32_t distinct;
    const char *shown[DIFF_SIDES][MOST_VALUES_SHOWN];
};

struct diff_fact_value {
    bool by[DIFF_SIDES];
};

void diff_conditions_deinit(struct diff_conditions *conditions)
{
    pt_keys_deinit(&conditions->names);
    pt_keys_deinit(&conditions->strings);
    pt_keys_deinit(&conditions->value_keys);
    pt_vec_deinit(&conditions->facts);
    pt_vec_deinit(&conditions->distinct);
    diff_modes_deinit(&conditions->modes);
}

static struct pt_error *add_fact(struct diff_conditions *conditions, enum diff_side side,
                                 const char *what, const char *value)
{
    uint32_t key[2], number;
    if (!value)
        return NULL;
    PT_TRY(pt_keys_intern(&conditions->names, &what, &key[0]));
    PT_TRY(pt_keys_intern(&conditions->strings, &value, &key[1]));
    PT_TRY(pt_keys_add(&conditions->value_keys, key, sizeof key, &number));
    PT_TRY(pt_vec_resize(&conditions->facts, conditions->names.list.len));
    struct diff_fact *item = &conditions->facts.at[key[0]];
    item->note = !strncmp(what, PT_FACT_NOTE, strlen(PT_FACT_NOTE));
    item->distinct += number == conditions->distinct.len;
    PT_TRY(pt_vec_resize(&conditions->distinct, conditions->value_keys.list.len));
    if (conditions->distinct.at[number].by[side])
        return NULL;
    conditions->distinct.at[number].by[side] = true;
    if (item->values[side] < MOST_VALUES_SHOWN)
        item->shown[side][item->values[side]] = value;
    item->values[side]++;
    return NULL;
}

static struct pt_error *add_topology(struct diff_conditions *conditions, enum diff_side side,
                                     const struct pt_schema *schema)
{
    static const char *const nouns[] = {"socket", "node", "core", "CPU"};
    struct pt_topology has;
    PT_TRY(pt_topology_count(schema, &has));
    const size_t counts[] = {has.sockets, has.nodes, has.cores, schema->cpus.len};
    struct pt_buf text = {0};
    for (size_t i = 0; i < PT_COUNT(nouns); i++)
        if (counts[i])
            pt_buf_printf(&text, "%s%zu %s%s", text.len ? " / " : "", counts[i], nouns[i],
                          counts[i] == 1 ? "" : "s");
    struct pt_error *error = pt_buf_check(&text);
    if (!error && text.len)
        error = add_fact(conditions, side, "topology", pt_buf_text(&text));
    pt_buf_deinit(&text);
    return error;
}

static struct pt_error *add_ending(struct diff_conditions *conditions, enum diff_side side,
                                   const struct pt_schema *schema, uint64_t end_ns)
{
    uint64_t status;
    if (!pt_fact_number(schema, PT_FACT_EXIT_STATUS, &status))
        return NULL;
    bool cut = conditions->sides[side].read_in_part || pt_fact(schema, PT_FACT_CUT);
    enum diff_ending ending =
        diff_endings_add(&conditions->endings, side, schema, status, cut ? UINT64_MAX : end_ns);
    char text[40];
    snprintf(text, sizeof text, "%" PRIu64 "%s", status,
             ending == DIFF_STOPPED ? " (stopped)" : "");
    return add_fact(conditions, side, EXIT_STATUS, text);
}

struct pt_error *diff_conditions_hear(struct diff_conditions *conditions, enum diff_side side,
                                      const struct pt_announcement *announcement)
{
    if (announcement->kind != PT_SEGMENT_ENDS)
        return NULL;
    const struct pt_schema *schema = announcement->schema;
    uint32_t runs = schema->mean_runs ? schema->mean_runs : conditions->summary_runs;
    if (!(schema->flags & PT_SCHEMA_MEAN))
        runs = 1;
    bool joins = announcement->on_clock && conditions->sides[side].on_clock;
    conditions->sides[side].on_clock = announcement->on_clock;
    conditions->sides[side].runs +=
        announcement->run != conditions->sides[side].last_run && !joins ? runs : 0;
    conditions->sides[side].last_run = announcement->run;
    conditions->sides[side].runs_unknown |= !runs;

    for (size_t i = 0; i < PT_COUNT(compared); i++)
        PT_TRY(add_fact(conditions, side, compared[i][1], pt_fact(schema, compared[i][0])));
    PT_TRY(add_ending(conditions, side, schema, announcement->end_ns));
    if (schema->flags & PT_SCHEMA_CPU_WIDE)
        PT_TRY(add_fact(conditions, side, "counted", "whole CPUs"));
    else if (pt_fact(schema, PT_FACT_COMMAND) || pt_fact(schema, PT_FACT_TARGET))
        PT_TRY(add_fact(conditions, side, "counted", "tasks"));
    PT_TRY(add_topology(conditions, side, schema));
    PT_EACH (fact, &schema->facts)
        if (!strncmp(fact->key, PT_FACT_NOTE, strlen(PT_FACT_NOTE)))
            PT_TRY(add_fact(conditions, side, fact->key, fact->value));
    return diff_modes_add(&conditions->modes, side, schema);
}

static struct pt_error *add_difference(struct diff_result *result, const char *what,
                                       const struct diff_fact *item)
{
    struct diff_difference difference = {.what = what};
    PT_TRY(pt_arena_keep(&result->arena, &difference.what));
    for (int side = 0; side < DIFF_SIDES; side++) {
        struct pt_buf text = {0};
        uint32_t count = item->values[side];
        for (uint32_t i = 0; i < PT_MIN(count, MOST_VALUES_SHOWN); i++)
            pt_buf_printf(&text, "%s%s", i ? "; " : "", item->shown[side][i]);
        if (count > MOST_VALUES_SHOWN)
            pt_buf_printf(&text, "; and %u more", count - MOST_VALUES_SHOWN);
        pt_buf_puts(&text, count ? "" : "(none)");
        PT_TRY(diff_result_keep(result, &text, &difference.values[side]));
    }
    return pt_vec_push(&result->differences, difference);
}

static uint32_t count_values(const struct diff_conditions *conditions, enum diff_side side,
                             const char *what)
{
    uint32_t item = pt_keys_find(&conditions->names, what, strlen(what));
    return item == PT_NONE ? 0 : conditions->facts.at[item].values[side];
}

/* The mean of two builds hides a change, as when a job appends to the last job's file. */
static struct pt_error *report_builds(const struct diff_conditions *conditions, enum diff_side side,
                                      struct diff_result *result)
{
    uint32_t builds = count_values(conditions, side, BUILD_ID);
    if (builds < 2)
        return NULL;
    PT_TRY(diff_result_say(result, &result->warnings,
                           "the runs of %s are of %u different builds, so remove that recording "
                           "and make it again from one",
                           diff_side_name(side), builds));
    return pt_vec_push(&result->strict_doubts, result->warnings.at[result->warnings.len - 1]);
}

static struct pt_error *report_side(const struct diff_conditions *conditions, enum diff_side side,
                                    struct diff_result *result)
{
    const char *name = diff_side_name(side);
    result->sides[side].runs =
        conditions->sides[side].runs_unknown ? 0 : conditions->sides[side].runs;
    if (conditions->sides[side].runs_unknown)
        PT_TRY(diff_result_say(result, &result->warnings,
                               "%s is a perf stat summary that does not say of how many runs; two "
                               "are assumed, which widens the intervals (see --summary-runs)",
                               name));
    if (count_values(conditions, side, HOST) > 1)
        PT_TRY(diff_result_say(result, &result->remarks,
                               "The runs of %s come from several hosts, which are not added up.",
                               name));
    return report_builds(conditions, side, result);
}

struct pt_error *diff_conditions_report(const struct diff_conditions *conditions,
                                        struct diff_result *result)
{
    for (size_t i = 0; i < conditions->facts.len; i++) {
        const struct diff_fact *item = &conditions->facts.at[i];
        bool both = item->values[DIFF_BASE] && item->values[DIFF_NEW];
        const char *what = conditions->names.list.at[i].bytes;
        bool differs = strcmp(what, EXIT_STATUS) ? item->distinct > 1 : conditions->endings.differ;
        if (differs || (item->note && !both))
            PT_TRY(add_difference(result, what, item));
    }
    PT_TRY(diff_endings_report(&conditions->endings, result));
    for (int side = 0; side < DIFF_SIDES; side++)
        PT_TRY(report_side(conditions, side, result));
    return diff_modes_report(&conditions->modes, result);
}
