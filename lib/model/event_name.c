#include "lib/model/event_name.h"

#include "lib/model/coded_events.h"

#include <fnmatch.h>
#include <inttypes.h>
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
    "duration_time",  "user_time",        "system_time",
};

/* perf finds these by their name alone, and prints them with or without "msr/". */
static const char *const of_msr[] = {"tsc", "aperf", "mperf", "pperf", "smi", "irperf", "ptsc"};

/* Terms that are often written without a value, and are no event's name. */
static const char *const flags[] = {"edge", "inv", "any", "pc", "in_tx", "in_tx_cp", "percore"};

static bool is_among(const char *word, const char *const *words, size_t count)
{
    while (count && strcmp(word, words[count - 1]) != 0)
        count--;
    return count;
}

static bool starts_with(const char *chars, const char *start)
{
    return !strncmp(chars, start, strlen(start));
}

/* Names are parsed for every run, and snprintf would take half of that time. */
static void copy_part(char *part, size_t size, const char *text)
{
    *(char *)mempcpy(part, text, strnlen(text, size - 1)) = '\0';
}

static void append(char *chars, size_t size, const char *more)
{
    size_t used = strlen(chars);
    snprintf(chars + used, size - used, "%s%s", used && *more ? "," : "", more);
}

struct term {
    const char *key, *value; /* `value` is NULL for a bare word, which stands for 1 */
    bool repeated;
};

/* The terms of one key stay as they were written. */
static int by_key(const void *left, const void *right)
{
    const struct term *a = left, *b = right;
    int order = strcmp(a->key, b->key);
    return order ? order : (a->key > b->key) - (a->key < b->key);
}

/* With numbers in one spelling. `from_zero`: what no term sets is 0, so a 0 need not be written. */
static void add_term(struct pt_event_name *name, const struct term *term, bool from_zero)
{
    char text[PT_NAME_BYTES + 24], *end = NULL;
    const char *value = term->value ? term->value : "1";
    unsigned long long number = strtoull(value, &end, starts_with(value, "0x") ? 16 : 10);
    if (*end)
        snprintf(text, sizeof text, "%s=%s", term->key, value);
    else if (number || !from_zero || term->repeated || !strcmp(term->key, "event"))
        snprintf(text, sizeof text, "%s=0x%llx", term->key, number);
    else
        return;
    append(name->terms, sizeof name->terms, text);
}

/*
 * A later `config` replaces an earlier one. Any other repeat is kept, because perf combines the
 * bits of the two values, where the recorder takes the later.
 */
static void add_terms(struct pt_event_name *name, struct term *terms, size_t count, bool from_zero)
{
    qsort(terms, count, sizeof *terms, by_key);
    for (size_t i = 0; i < count; i++) {
        if (i + 1 < count && !strcmp(terms[i].key, terms[i + 1].key)) {
            if (starts_with(terms[i].key, "config"))
                continue;
            terms[i].repeated = terms[i + 1].repeated = true;
        }
        add_term(name, &terms[i], from_zero);
    }
}

static bool has_term(const char *chars, const char *start)
{
    for (const char *at = chars; (at = strstr(at, start)); at++)
        if (at == chars || at[-1] == ',')
            return true;
    return false;
}

static void split_terms(struct pt_event_name *name, char *chars)
{
    struct term terms[MOST_TERMS];
    char *rest = NULL;
    size_t count = 0;
    bool encoded = has_term(chars, "event=") || has_term(chars, "config=");
    bool from_zero = encoded && !*name->spelling && !has_term(chars, "config");
    bool alone = !strchr(chars, ',');
    for (char *key = strtok_r(chars, ",", &rest); key; key = strtok_r(NULL, ",", &rest)) {
        char *value = key;
        strsep(&value, "=");
        /* Any other bare word can be an event's name, which stands for terms of its own. */
        bool may_be_name = !value && (alone || !is_among(key, flags, PT_COUNT(flags)));
        from_zero &= !may_be_name;
        if (may_be_name && !encoded && !*name->spelling)
            copy_part(name->spelling, sizeof name->spelling, key);
        else if (!value || (strcmp(key, "name") != 0 && strcmp(key, "period") != 0))
            terms[count++] = (struct term){key, value};
    }
    add_terms(name, terms, count, from_zero);
}

/* One spelling for each cache event and raw event. */
static void respell_coded(char base[PT_NAME_BYTES])
{
    uint64_t config;
    /* A bare "node" or "branch" in a formula is more likely a note's name. */
    if (strchr(base, '-') && strcmp(base, "branch-misses") != 0 &&
        pt_cache_event_parse(base, &config))
        pt_cache_event_print(config, base, PT_NAME_BYTES);
    else if (pt_raw_event_parse(base, &config))
        snprintf(base, PT_NAME_BYTES, "r%" PRIx64, config);
}

static void set_key(struct pt_event_name *name)
{
    struct pt_name aliased;
    pt_name_split(name->spelling, &aliased);
    respell_coded(aliased.base);
    name->generic = NULL;
    for (size_t i = 0; i < PT_COUNT(generic_names); i++)
        if (!strcmp(aliased.base, generic_names[i][0]))
            name->generic = generic_names[i][1];
    copy_part(name->key, sizeof name->key, name->generic ? name->generic : aliased.base);
    append(name->key, sizeof name->key, name->terms);
}

/* A name says which of the kernel's own PMUs it is on. A number means something else on each. */
static void set_pmu(struct pt_event_name *name, const char *pmu)
{
    static const char *const of_core[] = {"cpu", "default_core"};
    static const char *const of_names[] = {"software", "tracepoint", "tool"};
    bool named = *name->spelling && !pt_raw_event_parse(name->spelling, &(uint64_t){0});
    if (is_among(pmu, of_core, PT_COUNT(of_core)) ||
        (named && is_among(pmu, of_names, PT_COUNT(of_names))))
        pmu = "";
    if (!*pmu && is_among(name->spelling, of_msr, PT_COUNT(of_msr)))
        pmu = "msr";
    copy_part(name->pmu, sizeof name->pmu, pmu);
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
    split_terms(name, parts.base);
    set_pmu(name, pmu);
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
    return !is_among(name->key, software, PT_COUNT(software)) && !pt_event_name_is_clock(name) &&
           !pt_event_name_is_uncore(name) && !strchr(name->key, ':');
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
