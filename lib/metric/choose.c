#include "lib/metric/choose.h"

#include "lib/base/nearest.h"

#include <ctype.h>
#include <stdio.h>
#include <string.h>

enum {
    MOST_LEVELS = 16
};

const char *pt_next_item(const char **list, const char *separator, size_t *size)
{
    const char *item = *list;
    while (isspace((unsigned char)*item) || *item == *separator)
        item++;
    *size = strcspn(item, separator);
    *list = item + *size;
    while (*size && isspace((unsigned char)item[*size - 1]))
        --*size;
    return *item ? item : NULL;
}

static bool has_group(const char *groups, const char *name)
{
    size_t size;
    for (const char *group; (group = pt_next_item(&groups, ";", &size));)
        if (!strncasecmp(group, name, size) && !name[size])
            return true;
    return false;
}

static void offer(struct pt_nearest *nearest, const char *text, size_t size)
{
    char name[PT_NEAREST_BYTES];
    if (size >= sizeof name)
        return;
    memcpy(name, text, size);
    name[size] = '\0';
    pt_nearest_offer(nearest, strncmp(name, "tma_", 4) != 0 ? name : name + 4, name);
    pt_nearest_offer(nearest, name, name);
}

static struct pt_error *refuse(const struct pt_definitions *definitions, const char *name)
{
    struct pt_nearest nearest = pt_nearest_to(name);
    PT_EACH (definition, &definitions->list) {
        const char *groups = definition->formula.groups;
        size_t size;
        offer(&nearest, definition->formula.name, strlen(definition->formula.name));
        for (const char *group; (group = pt_next_item(&groups, ";", &size));)
            offer(&nearest, group, size);
    }
    const char *question = pt_nearest_question(&nearest);
    bool vendor = definitions->set && definitions->set->formulas.len;
    return pt_fail(PT_ERROR_USAGE,
                   "there is no metric or group '%.200s'%s%s\n'perftape list metrics' shows them%s",
                   name, question ? "; " : "", question ? question : "",
                   vendor ? "" : "\n" PT_HOW_TO_GET_VENDORS);
}

/* One of the names after -M. */
struct item {
    char text[2 * PT_NAME_BYTES];
    struct pt_event_name parts; /* as if it were an event's */
    bool narrows;               /* it has a type of core, or modifiers */
};

static bool next_name(const char **list, struct item *item)
{
    size_t size;
    const char *text = pt_next_item(list, ",", &size);
    if (!text)
        return false;
    snprintf(item->text, sizeof item->text, "%.*s", (int)PT_MIN(size, sizeof item->text), text);
    pt_event_name_parse(&item->parts, item->text, "");
    item->narrows = *item->parts.pmu ? pt_pmu_is_core_type(item->parts.pmu) : item->parts.modifiers;
    return true;
}

/* IPC is what perf's users know the metric as. */
static bool is_called(const struct pt_formula *formula, const char *name)
{
    return !strcasecmp(formula->name, name) ||
           (!strcasecmp(name, "IPC") && !strcmp(formula->name, "insn_per_cycle"));
}

static bool names_all_of(const struct item *item, const struct pt_formula *formula)
{
    return is_called(formula, item->text) || has_group(formula->groups, item->text);
}

static bool names_part_of(const struct item *item, const struct pt_formula *formula)
{
    return item->narrows && !*item->parts.terms && !names_all_of(item, formula) &&
           is_called(formula, item->parts.spelling);
}

static struct pt_error *choose_name(const struct pt_definitions *definitions,
                                    const struct item *item, bool *chosen, pt_picks *choices)
{
    bool found = false;
    for (unsigned origin = 0; origin < PT_ORIGIN_COUNT && !found; origin++) {
        PT_EACH (definition, &definitions->list) {
            const struct pt_formula *formula = &definition->formula;
            if (definition->origin != origin ||
                (!names_all_of(item, formula) && !names_part_of(item, formula)))
                continue;
            found = true;
            uint32_t first = pt_definitions_find_in(definitions, origin, formula->name, NULL);
            if (!chosen[first])
                PT_TRY(pt_vec_push(choices, first));
            chosen[first] = true;
        }
    }
    return found ? NULL : refuse(definitions, item->text);
}

static struct pt_error *choose_list(const struct pt_definitions *definitions, const char *list,
                                    bool *chosen, pt_picks *choices)
{
    struct item item;
    if (!next_name(&list, &item))
        return pt_fail(PT_ERROR_USAGE, "-M needs the name of a metric or a group");
    do
        PT_TRY(choose_name(definitions, &item, chosen, choices));
    while (next_name(&list, &item));
    return NULL;
}

struct pt_error *pt_choose(const struct pt_definitions *definitions, const pt_strings *lists,
                           pt_picks *choices)
{
    bool *chosen = calloc(definitions->list.len, sizeof *chosen);
    if (!chosen)
        return pt_fail_memory();
    PT_EACH (choice, choices)
        chosen[*choice] = true;
    struct pt_error *error = NULL;
    for (size_t i = 0; i < lists->len && !error; i++)
        error = choose_list(definitions, lists->at[i], chosen, choices);
    free(chosen);
    return error;
}

/* `variant` may be NULL, for any modifiers. */
static bool fits(const struct item *item, const char *pmu, const struct pt_variant *variant)
{
    const struct pt_event_name *parts = &item->parts;
    return (!*parts->pmu || !strcmp(parts->pmu, pmu)) &&
           (!parts->modifiers || !variant || parts->modifiers == variant->modifiers);
}

static bool omits(const pt_strings *lists, const struct pt_formula *formula, const char *pmu,
                  const struct pt_variant *variant)
{
    bool narrowed = false;
    struct item item;
    PT_EACH (list, lists) {
        for (const char *rest = *list; next_name(&rest, &item);) {
            bool part = names_part_of(&item, formula);
            if (part ? fits(&item, pmu, variant) : names_all_of(&item, formula))
                return false;
            narrowed |= part;
        }
    }
    return narrowed;
}

bool pt_choice_omits(const pt_strings *lists, const struct pt_formula *formula, const char *pmu)
{
    return omits(lists, formula, pmu, NULL);
}

enum pt_naming pt_choice_naming(const pt_strings *lists, const struct pt_formula *formula)
{
    enum pt_naming naming = PT_NOT_NAMED;
    struct item item;
    PT_EACH (list, lists) {
        for (const char *rest = *list; next_name(&rest, &item);) {
            bool part = names_part_of(&item, formula);
            if (part && item.parts.modifiers)
                return PT_NAMED_WITH_MODIFIERS;
            if (part || is_called(formula, item.text))
                naming = PT_NAMED;
        }
    }
    return naming;
}

static struct pt_error *check_part(const struct item *item, const pt_bound_metrics *variants)
{
    PT_EACH (metric, variants)
        if (fits(item, metric->pmu, &metric->variant))
            return NULL;
    return pt_fail(PT_ERROR_USAGE,
                   "the events do not give %s; 'perftape list metrics FILE' shows what they give",
                   item->text);
}

struct pt_error *pt_choose_variants(const struct pt_definitions *definitions,
                                    const pt_strings *lists, pt_bound_metrics *variants)
{
    if (!variants->len)
        return NULL;
    const struct pt_definition *all = definitions->list.at;
    struct item item;
    PT_EACH (list, lists)
        for (const char *rest = *list; next_name(&rest, &item);)
            if (names_part_of(&item, &all[variants->at[0].definition].formula))
                PT_TRY(check_part(&item, variants));
    size_t kept = 0;
    PT_EACH (metric, variants)
        if (!omits(lists, &all[metric->definition].formula, metric->pmu, &metric->variant))
            variants->at[kept++] = *metric;
    variants->len = kept;
    return NULL;
}

/* The positions, from 1, of a choice's chosen ancestors and then its own, up to a 0. */
struct path {
    uint32_t positions[MOST_LEVELS + 1];
    struct pt_branch branch;
};

static void trace(const struct pt_definitions *definitions, const uint32_t *positions,
                  uint32_t index, struct path *path)
{
    uint32_t upwards[MOST_LEVELS], count = 0;
    for (size_t level = 0; level < MOST_LEVELS && index != PT_NONE; level++) {
        const struct pt_definition *definition = &definitions->list.at[index];
        if (positions[index])
            upwards[count++] = positions[index];
        index = pt_definitions_find_in(definitions, definition->origin, definition->formula.parent,
                                       NULL);
    }
    /* Parents that never end are a cycle, and count for nothing. */
    if (index != PT_NONE)
        count = PT_MIN(count, 1);
    path->branch.depth = count - 1;
    for (uint32_t i = 0; i < count; i++)
        path->positions[i] = upwards[count - 1 - i];
}

static int by_path(const void *a, const void *b)
{
    const uint32_t *left = ((const struct path *)a)->positions;
    const uint32_t *right = ((const struct path *)b)->positions;
    for (; *left && *left == *right; left++)
        right++;
    return (*left > *right) - (*left < *right);
}

struct pt_error *pt_arrange(const struct pt_definitions *definitions, const pt_picks *choices,
                            struct pt_branch *branches)
{
    uint32_t *positions = calloc(definitions->list.len, sizeof *positions);
    struct path *paths = calloc(choices->len + 1, sizeof *paths);
    bool room = positions && paths;
    if (room) {
        for (uint32_t i = 0; i < choices->len; i++)
            positions[choices->at[i]] = i + 1;
        for (uint32_t i = 0; i < choices->len; i++) {
            paths[i].branch.index = i;
            trace(definitions, positions, choices->at[i], &paths[i]);
        }
        qsort(paths, choices->len, sizeof *paths, by_path);
        for (size_t i = 0; i < choices->len; i++)
            branches[i] = paths[i].branch;
    }
    free(positions);
    free(paths);
    return room ? NULL : pt_fail_memory();
}
