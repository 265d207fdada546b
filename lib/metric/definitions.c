#include "lib/metric/definitions.h"

#include "lib/metric/builtin.h"
#include "lib/metric/choose.h"
#include "lib/model/event_name.h"
#include "lib/model/facts.h"

#include <ctype.h>
#include <string.h>

#define RATE_SUFFIX "_per_second"

enum {
    MOST_PMUS = 16 /* that one name is defined for */
};

/* Returns its size; 0 if the name is too long to be one. */
static size_t make_key(char key[PT_NAME_BYTES], enum pt_origin origin, const char *name)
{
    size_t size = strnlen(name, PT_NAME_BYTES);
    if (!size || size == PT_NAME_BYTES)
        return 0;
    key[0] = (char)origin;
    /* A user's "IPC" and "ipc" are two columns. */
    for (size_t i = 0; i < size; i++)
        key[i + 1] = origin == PT_ORIGIN_USER ? name[i] : (char)tolower((unsigned char)name[i]);
    return size + 1;
}

uint32_t pt_definitions_find_in(const struct pt_definitions *definitions, enum pt_origin origin,
                                const char *name, const char *pmu)
{
    char key[PT_NAME_BYTES] = "";
    uint32_t number = pt_keys_find(&definitions->names, key, make_key(key, origin, name));
    if (number == PT_NONE)
        return PT_NONE;
    for (uint32_t i = definitions->first.at[number]; i != PT_NONE; i = definitions->list.at[i].next)
        if (!pmu || !strcmp(definitions->list.at[i].formula.pmu, pmu))
            return i;
    return definitions->first.at[number];
}

uint32_t pt_definitions_find(const struct pt_definitions *definitions, const char *name,
                             const char *pmu)
{
    uint32_t found = PT_NONE;
    for (unsigned origin = 0; origin < PT_ORIGIN_COUNT && found == PT_NONE; origin++)
        found = pt_definitions_find_in(definitions, origin, name, pmu);
    return found;
}

static void fill_blanks(struct pt_formula *formula)
{
    const char **texts[] = {&formula->threshold,   &formula->unit,   &formula->pmu,
                            &formula->description, &formula->groups, &formula->parent};
    for (size_t i = 0; i < PT_COUNT(texts); i++)
        if (!*texts[i])
            *texts[i] = "";
    if (formula->scale == 0)
        formula->scale = 1;
    if (!pt_pmu_is_core_type(formula->pmu))
        formula->pmu = "";
}

/* Leaves out one that is there already. */
static struct pt_error *add(struct pt_definitions *definitions, struct pt_definition definition)
{
    char key[PT_NAME_BYTES];
    size_t size = make_key(key, definition.origin, definition.formula.name), pmus = 0;
    if (!size)
        return NULL;
    fill_blanks(&definition.formula);
    uint32_t number;
    PT_TRY(pt_keys_add(&definitions->names, key, size, &number));
    if (number == definitions->first.len)
        PT_TRY(pt_vec_push(&definitions->first, PT_NONE));
    uint32_t *link = &definitions->first.at[number];
    for (; *link != PT_NONE; link = &definitions->list.at[*link].next)
        if (++pmus == MOST_PMUS ||
            !strcmp(definitions->list.at[*link].formula.pmu, definition.formula.pmu))
            return NULL;
    *link = (uint32_t)definitions->list.len;
    definition.next = PT_NONE;
    return pt_vec_push(&definitions->list, definition);
}

static struct pt_error *add_all(struct pt_definitions *definitions, enum pt_origin origin,
                                const struct pt_formula *formulas, size_t count)
{
    for (size_t i = 0; i < count; i++)
        PT_TRY(add(definitions, (struct pt_definition){formulas[i], origin, .rate_of = PT_NONE}));
    return NULL;
}

static struct pt_error *add_own(struct pt_definitions *definitions, const char *text)
{
    const char *sign = strchr(text, '='), *start = text + strspn(text, " \t"), *end = sign;
    while (end && end > start && isspace((unsigned char)end[-1]))
        end--;
    if (!end || end == start || end - start >= PT_NAME_BYTES)
        return pt_fail(PT_ERROR_USAGE,
                       "--metric '%.200s' is not NAME=EXPR, such as 'ipc=instructions / cycles'",
                       text);
    const char *name = pt_arena_copy(&definitions->arena, start, (size_t)(end - start));
    if (!name)
        return pt_fail_memory();
    if (pt_definitions_find_in(definitions, PT_ORIGIN_USER, name, "") != PT_NONE)
        return pt_fail(PT_ERROR_USAGE, "--metric: %s is defined twice", name);
    return add(definitions, (struct pt_definition){{.name = name, .expression = text},
                                                   PT_ORIGIN_USER,
                                                   .rate_of = PT_NONE,
                                                   .start = (size_t)(sign + 1 - text)});
}

static struct pt_error *add_builtins(struct pt_definitions *definitions)
{
    size_t count;
    for (const struct pt_builtin *one = pt_builtins(&count); count--; one++) {
        const struct pt_formula formula = {one->name,
                                           one->expression,
                                           one->threshold,
                                           one->unit,
                                           "",
                                           one->description,
                                           one->groups,
                                           one->parent,
                                           one->scale,
                                           one->description ? 0 : PT_FORMULA_HELPER};
        PT_TRY(
            add(definitions, (struct pt_definition){formula, PT_ORIGIN_BUILTIN, .label = one->label,
                                                    .beside = one->beside, .rate_of = PT_NONE}));
    }
    return NULL;
}

/* Only plain counts have a rate: joules per second of CPU time would mislead. */
static struct pt_error *add_rate(struct pt_definitions *definitions, const char *spelling,
                                 const struct pt_event *event, uint32_t index)
{
    struct pt_event_name operand;
    pt_event_name_parse(&operand, event->name, event->pmu);
    if (*event->unit || event->flags & (PT_EVENT_GAUGE | PT_EVENT_CONTEXT) ||
        pt_event_name_is_clock(&operand) || !strcmp(operand.key, "duration_time") ||
        !strcmp(operand.key, "user_time") || !strcmp(operand.key, "system_time"))
        return NULL;
    /* The compiler supplies the event, whose name may be anything. */
    const struct pt_formula formula = {
        pt_arena_printf(&definitions->arena, "%s" RATE_SUFFIX, spelling), "1e9 * count / cpu_time",
        .unit = "/sec", .description = "The count per second of CPU time"};
    if (!formula.name)
        return pt_fail_memory();
    return add(definitions, (struct pt_definition){formula, PT_ORIGIN_BUILTIN, .label = "/sec",
                                                   .rate_of = index});
}

static bool is_same_count(const struct pt_event_name *want, const struct pt_event *event)
{
    struct pt_event_name have;
    pt_event_name_parse(&have, event->name, "");
    return !strcmp(want->pmu, have.pmu) && !strcmp(want->key, have.key) &&
           want->modifiers == have.modifiers;
}

/* -M can spell the event of a rate otherwise than the recording does. */
static struct pt_error *add_asked_rates(struct pt_definitions *definitions, const char *list,
                                        const struct pt_event *events, size_t event_count)
{
    const size_t suffix = strlen(RATE_SUFFIX);
    size_t size;
    for (const char *item; (item = pt_next_item(&list, ",", &size));) {
        if (size <= suffix || strncasecmp(item + size - suffix, RATE_SUFFIX, suffix) != 0)
            continue;
        const char *spelling = pt_arena_copy(&definitions->arena, item, size - suffix);
        if (!spelling)
            return pt_fail_memory();
        struct pt_event_name want;
        pt_event_name_parse(&want, spelling, "");
        for (size_t i = 0; i < event_count; i++)
            if (is_same_count(&want, &events[i]))
                PT_TRY(add_rate(definitions, spelling, &events[i], (uint32_t)i));
    }
    return NULL;
}

struct pt_error *pt_definitions_init(struct pt_definitions *definitions,
                                     const struct pt_metric_request *request,
                                     const struct pt_schema *schema, const struct pt_event *events,
                                     size_t event_count)
{
    *definitions = (struct pt_definitions){0};
    PT_EACH (text, &request->formulas)
        PT_TRY(add_own(definitions, *text));
    struct pt_metric_library *library = request->library;
    if (library) {
        const char *cpu_id = pt_fact(schema, PT_FACT_CPU_ID);
        PT_TRY(library->load(library, cpu_id ? cpu_id : "", &definitions->set));
        PT_TRY(add_all(definitions, library->fallback ? PT_ORIGIN_FALLBACK : PT_ORIGIN_LIBRARY,
                       definitions->set->formulas.at, definitions->set->formulas.len));
    }
    PT_TRY(add_all(definitions, PT_ORIGIN_RECORDING, schema->formulas.at, schema->formulas.len));
    PT_TRY(add_builtins(definitions));
    for (size_t i = 0; i < event_count; i++)
        PT_TRY(add_rate(definitions, events[i].name, &events[i], (uint32_t)i));
    PT_EACH (list, &request->names)
        PT_TRY(add_asked_rates(definitions, *list, events, event_count));
    return NULL;
}

void pt_definitions_deinit(struct pt_definitions *definitions)
{
    PT_EACH (definition, &definitions->list)
        pt_expr_deinit(&definition->expr);
    pt_vec_deinit(&definitions->list);
    pt_vec_deinit(&definitions->first);
    pt_keys_deinit(&definitions->names);
    pt_arena_deinit(&definitions->arena);
}

struct pt_error *pt_definitions_check(const struct pt_metric_request *request)
{
    struct pt_definitions definitions = {0};
    struct pt_error *error = NULL;
    for (size_t i = 0; i < request->formulas.len && !error; i++)
        error = add_own(&definitions, request->formulas.at[i]);
    pt_definitions_deinit(&definitions);
    return error;
}
