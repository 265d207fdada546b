#include "lib/model/event_name.h"

#include <fnmatch.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    MOST_TERMS = PT_NAME_BYTES / 2
};

static const char *const generic_names[][2] = {
    {"cpu_clk_unhalted.thread", "cycles"},
    {"cpu_clk_unhalted.core", "cycles"},
    {"cpu_clk_unhalted.ref_tsc", "ref-cycles"},
    {"inst_retired.any", "instructions"},
    {"topdown.slots", "slots"},
    {"perf_metrics.retiring", "topdown-retiring"},
    {"perf_metrics.bad_speculation", "topdown-bad-spec"},
    {"perf_metrics.frontend_bound", "topdown-fe-bound"},
    {"perf_metrics.backend_bound", "topdown-be-bound"},
    {"perf_metrics.heavy_operations", "topdown-heavy-ops"},
    {"perf_metrics.branch_mispredicts", "topdown-br-mispredict"},
    {"perf_metrics.fetch_latency", "topdown-fetch-lat"},
    {"perf_metrics.memory_bound", "topdown-mem-bound"},
    {"ls_not_halted_cyc", "cycles"},
    {"ex_ret_instr", "instructions"},
    {"cpu_cycles", "cycles"},
    {"inst_retired", "instructions"},
};

static const char *const software[] = {
    "page-faults",    "minor-faults",     "major-faults",     "context-switches",
    "cpu-migrations", "alignment-faults", "emulation-faults", "cgroup-switches",
    "duration_time",  "user_time",        "system_time",      "tsc",
};

static bool starts_with(const char *chars, const char *start)
{
    return !strncmp(chars, start, strlen(start));
}

static void append(char *chars, size_t size, const char *more)
{
    size_t used = strlen(chars);
    snprintf(chars + used, size - used, "%s%s", used && *more ? "," : "", more);
}

static int by_text(const void *a, const void *b)
{
    return strcmp(*(char *const *)a, *(char *const *)b);
}

/* In order, and with numbers in one spelling. */
static void add_terms(struct pt_event_name *name, char **terms, size_t count)
{
    qsort((void *)terms, count, sizeof *terms, by_text);
    for (size_t i = 0; i < count; i++) {
        char term[PT_NAME_BYTES + 24], *value = strchr(terms[i], '='), *end = NULL;
        unsigned long long number = 1;
        if (value)
            number = strtoull(value + 1, &end, value[1] == '0' && value[2] == 'x' ? 16 : 10);
        snprintf(term, sizeof term, "%.*s=0x%llx", (int)strcspn(terms[i], "="), terms[i], number);
        append(name->terms, sizeof name->terms, end && *end ? terms[i] : term);
    }
}

static void split_terms(struct pt_event_name *name, char *chars)
{
    char *terms[MOST_TERMS], *rest = NULL;
    size_t count = 0;
    /* Beside an encoding, a bare word is a flag such as "edge", and not the event's name. */
    bool encoded = starts_with(chars, "event=") || strstr(chars, ",event=");
    for (char *term = strtok_r(chars, ",", &rest); term; term = strtok_r(NULL, ",", &rest)) {
        if (!encoded && !*name->spelling && !strchr(term, '='))
            snprintf(name->spelling, sizeof name->spelling, "%s", term);
        else if (!starts_with(term, "name=") && !starts_with(term, "period="))
            terms[count++] = term;
    }
    add_terms(name, terms, count);
}

static void set_key(struct pt_event_name *name)
{
    struct pt_name aliased;
    pt_name_split(name->spelling, &aliased);
    name->generic = NULL;
    for (size_t i = 0; i < PT_COUNT(generic_names); i++)
        if (!strcmp(aliased.base, generic_names[i][0]))
            name->generic = generic_names[i][1];
    snprintf(name->key, sizeof name->key, "%s", name->generic ? name->generic : aliased.base);
    append(name->key, sizeof name->key, name->terms);
}

void pt_event_name_parse(struct pt_event_name *name, const char *text, const char *pmu)
{
    struct pt_name parts;
    pt_name_split(text, &parts);
    name->spelling[0] = name->terms[0] = '\0';
    /* "UNC_CHA_TOR_OCCUPANCY.IA/thresh=1/" names an event where a PMU would stand. */
    if (strchr(parts.pmu, '.') || starts_with(parts.pmu, "unc_"))
        memcpy(name->spelling, parts.pmu, strlen(parts.pmu) + 1);
    else if (*parts.pmu)
        pmu = parts.pmu;
    bool implied = !strcmp(pmu, "cpu") || !strcmp(pmu, "software") || !strcmp(pmu, "tracepoint") ||
                   !strcmp(pmu, "tool") || !strcmp(pmu, "default_core");
    snprintf(name->pmu, sizeof name->pmu, "%s", implied ? "" : pmu);
    split_terms(name, parts.base);
    set_key(name);

    name->modifiers = 0;
    for (unsigned i = 0; PT_MODIFIER_LETTERS[i]; i++)
        if (strchr(parts.modifiers, PT_MODIFIER_LETTERS[i]))
            name->modifiers |= 1U << i;
    if ((name->modifiers & PT_MODIFIER_LEVELS) == PT_MODIFIER_LEVELS)
        name->modifiers -= PT_MODIFIER_LEVELS;
}

void pt_modifiers_print(uint32_t modifiers, char *chars)
{
    for (unsigned i = 0; PT_MODIFIER_LETTERS[i]; i++)
        if (modifiers >> i & 1)
            *chars++ = PT_MODIFIER_LETTERS[i];
    *chars = '\0';
}

bool pt_pmu_is_core_type(const char *pmu)
{
    return starts_with(pmu, "cpu_") || starts_with(pmu, "armv") || starts_with(pmu, "apple_");
}

struct pt_error *pt_core_types_add(struct pt_keys *types, const char *pmu, uint32_t *number)
{
    PT_TRY(pt_keys_add(types, pmu, strlen(pmu), number));
    return *number < PT_MOST_CORE_TYPES
               ? NULL
               : pt_fail(PT_ERROR_LIMIT, "more than %d types of core", PT_MOST_CORE_TYPES);
}

/* Arm names its PMU even where all cores are alike; Intel only where they are not. */
bool pt_core_types_differ(const struct pt_keys *types)
{
    size_t count = 0;
    PT_EACH (type, &types->list)
        count += starts_with(type->bytes, "cpu_") ? 2 : type->size > 0;
    return count > 1;
}

bool pt_event_name_is_clock(const struct pt_event_name *name)
{
    return !strcmp(name->key, "task-clock") || !strcmp(name->key, "cpu-clock");
}

bool pt_event_name_is_uncore(const struct pt_event_name *name)
{
    return *name->pmu ? !pt_pmu_is_core_type(name->pmu) : starts_with(name->key, "unc_");
}

bool pt_event_name_on_core(const struct pt_event_name *name)
{
    for (size_t i = 0; i < PT_COUNT(software); i++)
        if (!strcmp(name->key, software[i]))
            return false;
    return !pt_event_name_is_clock(name) && !pt_event_name_is_uncore(name) &&
           !strchr(name->key, ':');
}

static bool is_same_count(const char *pattern, const char *event)
{
    struct pt_event_name want, have;
    pt_event_name_parse(&want, pattern, "");
    pt_event_name_parse(&have, event, "");
    /* Bare terms mean something else on each PMU, and a name does not. */
    bool on_pmu = *want.pmu ? !fnmatch(want.pmu, have.pmu, 0)
                            : (*want.spelling && !strchr(pattern, '/')) || !*have.pmu;
    return on_pmu && !strcmp(want.key, have.key) &&
           (!want.modifiers || want.modifiers == have.modifiers);
}

enum pt_match pt_name_match(const char *pattern, const char *event)
{
    if (!strcmp(pattern, event))
        return PT_MATCH_EXACT;
    struct pt_name want, have;
    pt_name_split(pattern, &want);
    pt_name_split(event, &have);
    if (!fnmatch(pattern, event, FNM_CASEFOLD) ||
        (!fnmatch(want.base, have.base, 0) && (!*want.pmu || !fnmatch(want.pmu, have.pmu, 0)) &&
         (!*want.modifiers || !strcmp(want.modifiers, have.modifiers))))
        return PT_MATCH_NAME;
    return is_same_count(pattern, event) ? PT_MATCH_SAME_COUNT : PT_MATCH_NONE;
}
