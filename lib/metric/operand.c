#include "lib/metric/operand.h"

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

static bool starts_with(const char *text, const char *start)
{
    return !strncmp(text, start, strlen(start));
}

static void append(char *text, size_t size, const char *more)
{
    size_t used = strlen(text);
    snprintf(text + used, size - used, "%s%s", used && *more ? "," : "", more);
}

static int by_text(const void *a, const void *b)
{
    return strcmp(*(char *const *)a, *(char *const *)b);
}

/* In order, and with numbers in one spelling. */
static void add_terms(struct pt_operand *operand, char **terms, size_t count)
{
    qsort((void *)terms, count, sizeof *terms, by_text);
    for (size_t i = 0; i < count; i++) {
        char term[PT_NAME_BYTES + 24], *value = strchr(terms[i], '='), *end = NULL;
        unsigned long long number = 1;
        if (value)
            number = strtoull(value + 1, &end, value[1] == '0' && value[2] == 'x' ? 16 : 10);
        snprintf(term, sizeof term, "%.*s=0x%llx", (int)strcspn(terms[i], "="), terms[i], number);
        append(operand->terms, sizeof operand->terms, end && *end ? terms[i] : term);
    }
}

static void split_terms(struct pt_operand *operand, char *text)
{
    char *terms[MOST_TERMS], *rest = NULL;
    size_t count = 0;
    for (char *term = strtok_r(text, ",", &rest); term; term = strtok_r(NULL, ",", &rest)) {
        if (!*operand->spelling && !strchr(term, '='))
            snprintf(operand->spelling, sizeof operand->spelling, "%s", term);
        else if (!starts_with(term, "name=") && !starts_with(term, "period="))
            terms[count++] = term;
    }
    add_terms(operand, terms, count);
}

static void set_key(struct pt_operand *operand)
{
    struct pt_name aliased;
    pt_name_split(operand->spelling, &aliased);
    operand->generic = NULL;
    for (size_t i = 0; i < PT_COUNT(generic_names); i++)
        if (!strcmp(aliased.base, generic_names[i][0]))
            operand->generic = generic_names[i][1];
    snprintf(operand->key, sizeof operand->key, "%s",
             operand->generic ? operand->generic : aliased.base);
    append(operand->key, sizeof operand->key, operand->terms);
}

void pt_operand_parse(struct pt_operand *operand, const char *name, const char *pmu)
{
    struct pt_name parts;
    pt_name_split(name, &parts);
    operand->spelling[0] = operand->terms[0] = '\0';
    /* "UNC_CHA_TOR_OCCUPANCY.IA/thresh=1/" names an event where a PMU would stand. */
    if (strchr(parts.pmu, '.') || starts_with(parts.pmu, "unc_"))
        memcpy(operand->spelling, parts.pmu, strlen(parts.pmu) + 1);
    else if (*parts.pmu)
        pmu = parts.pmu;
    bool implied = !strcmp(pmu, "cpu") || !strcmp(pmu, "software") || !strcmp(pmu, "tracepoint") ||
                   !strcmp(pmu, "tool") || !strcmp(pmu, "default_core");
    snprintf(operand->pmu, sizeof operand->pmu, "%s", implied ? "" : pmu);
    split_terms(operand, parts.base);
    set_key(operand);

    operand->modifiers = 0;
    for (unsigned i = 0; PT_MODIFIER_LETTERS[i]; i++)
        if (strchr(parts.modifiers, PT_MODIFIER_LETTERS[i]))
            operand->modifiers |= 1U << i;
    if ((operand->modifiers & PT_MODIFIER_LEVELS) == PT_MODIFIER_LEVELS)
        operand->modifiers -= PT_MODIFIER_LEVELS;
}

void pt_modifiers_print(uint32_t modifiers, char *text)
{
    for (unsigned i = 0; PT_MODIFIER_LETTERS[i]; i++)
        if (modifiers >> i & 1)
            *text++ = PT_MODIFIER_LETTERS[i];
    *text = '\0';
}

bool pt_pmu_is_core_type(const char *pmu)
{
    return starts_with(pmu, "cpu_") || starts_with(pmu, "armv") || starts_with(pmu, "apple_");
}

bool pt_operand_is_clock(const struct pt_operand *operand)
{
    return !strcmp(operand->key, "task-clock") || !strcmp(operand->key, "cpu-clock");
}

bool pt_operand_is_uncore(const struct pt_operand *operand)
{
    return *operand->pmu ? !pt_pmu_is_core_type(operand->pmu) : starts_with(operand->key, "unc_");
}

bool pt_operand_on_core(const struct pt_operand *operand)
{
    for (size_t i = 0; i < PT_COUNT(software); i++)
        if (!strcmp(operand->key, software[i]))
            return false;
    return !pt_operand_is_clock(operand) && !pt_operand_is_uncore(operand) &&
           !strchr(operand->key, ':');
}
