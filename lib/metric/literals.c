#include "lib/metric/literals.h"

#include "lib/model/facts.h"

#include <math.h>
#include <regex.h>
#include <stdio.h>
#include <string.h>

enum {
    MOST_ID_BYTES = 160,
    MIDR_REVISION = 0xf0000f, /* the variant and the revision */
};

/* NAN stands for unknown throughout. */
static double fact(const struct pt_schema *schema, const char *key)
{
    uint64_t value;
    return pt_fact_number(schema, key, &value) ? (double)value : NAN;
}

static double cpus_online(const struct pt_schema *schema)
{
    double count = fact(schema, PT_FACT_CPUS_ONLINE);
    return isnan(count) && schema->cpus.len ? (double)schema->cpus.len : count;
}

static double cpus_present(const struct pt_schema *schema)
{
    double count = fact(schema, PT_FACT_CPUS_PRESENT);
    return isnan(count) ? cpus_online(schema) : count;
}

/* How many different sockets (1), dies (2) or cores (3) there are. */
static struct pt_error *count_places(const struct pt_schema *schema, size_t levels, double *count)
{
    struct pt_keys seen = {0};
    struct pt_error *error = NULL;
    bool known = schema->cpus.len;
    for (size_t i = 0; i < schema->cpus.len && !error; i++) {
        const struct pt_cpu *cpu = &schema->cpus.at[i];
        const int32_t ids[] = {cpu->socket, cpu->die, cpu->core};
        known &= cpu->socket >= 0 && (levels < 3 || cpu->core >= 0);
        error = pt_keys_add(&seen, ids, levels * sizeof *ids, &(uint32_t){0});
    }
    *count = known ? (double)seen.list.len : NAN;
    pt_keys_deinit(&seen);
    return error;
}

static double smt_on(const struct pt_schema *schema, double cores)
{
    const char *smt = pt_fact(schema, PT_FACT_SMT);
    if (smt)
        return !strcmp(smt, "on");
    return isnan(cores) ? NAN : (double)((double)schema->cpus.len > cores);
}

/* Whether whole cores were counted, which is only taken for sure if all CPUs were. */
static double core_wide(const struct pt_schema *schema, double smt)
{
    if (!(schema->flags & PT_SCHEMA_CPU_WIDE) || smt == 0)
        return !!(schema->flags & PT_SCHEMA_CPU_WIDE);
    uint64_t counted[PT_MOST_CPUS / 64] = {0};
    double count = 0;
    PT_EACH (place, &schema->places) {
        if (*place->cgroup)
            return 0; /* a core's other thread may run something else */
        if (place->cpu < 0 || place->cpu >= PT_MOST_CPUS)
            continue;
        count += !(counted[place->cpu / 64] >> place->cpu % 64 & 1);
        counted[place->cpu / 64] |= UINT64_C(1) << place->cpu % 64;
    }
    return count > 0 && !isnan(smt) ? (double)(count >= cpus_online(schema)) : NAN;
}

struct pt_error *pt_literals_init(struct pt_literals *literals, const struct pt_schema *schema)
{
    double packages, dies, cores;
    PT_TRY(count_places(schema, 1, &packages));
    PT_TRY(count_places(schema, 2, &dies));
    PT_TRY(count_places(schema, 3, &cores));
    double smt = smt_on(schema, cores);
    *literals = (struct pt_literals){{
        {"num_cpus", cpus_present(schema)},
        {"num_cpus_online", cpus_online(schema)},
        {"num_cores", cores},
        {"num_dies", dies},
        {"num_packages", packages},
        {"smt_on", smt},
        {"core_wide", core_wide(schema, smt)},
        {"system_tsc_freq", fact(schema, PT_FACT_TSC_HZ)},
        {"slots", fact(schema, PT_FACT_SLOTS)},
        {"has_pmem", fact(schema, PT_FACT_HAS_PMEM)},
    }};
    return NULL;
}

double pt_literal(const struct pt_literals *literals, const char *name)
{
    for (size_t i = 0; i < PT_COUNT(literals->all); i++)
        if (!strcasecmp(name, literals->all[i].name))
            return literals->all[i].value;
    return NAN;
}

/* Counts, back-references and repeated groups would let a short pattern take all memory. */
static bool is_cheap_pattern(const char *pattern)
{
    size_t repeats = 0;
    for (const char *at = pattern; *at; at++) {
        if (strchr("{\\^$", *at) || (strchr(")*+?", *at) && (at[1] == '*' || at[1] == '+')))
            return false;
        repeats += !!strchr("*+?", *at);
    }
    return repeats <= 8;
}

static struct pt_error *matches(const char *pattern, const char *cpu_id, bool *is)
{
    char anchored[MOST_ID_BYTES + 32];
    regex_t regex;
    snprintf(anchored, sizeof anchored, "^(%s)(-[[:xdigit:]]+)?$", pattern);
    int result = regcomp(&regex, anchored, REG_EXTENDED | REG_ICASE | REG_NOSUB);
    if (!result) {
        result = regexec(&regex, cpu_id, 0, NULL, 0);
        regfree(&regex);
    }
    *is = !result;
    return result == REG_ESPACE ? pt_fail_memory() : NULL;
}

static bool read_midr(const char *text, uint64_t *midr)
{
    char *end;
    *midr = strtoull(text, &end, 16);
    return !strncasecmp(text, "0x", 2) && !*end;
}

struct pt_error *pt_cpu_id_matches(const char *pattern, const char *cpu_id, bool *is)
{
    uint64_t want, have;
    *is = false;
    if (strlen(pattern) > MOST_ID_BYTES || strlen(cpu_id) > MOST_ID_BYTES ||
        !is_cheap_pattern(pattern))
        return NULL;
    if (!read_midr(pattern, &want) || !read_midr(cpu_id, &have))
        return matches(pattern, cpu_id, is);
    *is = (want | MIDR_REVISION) == (have | MIDR_REVISION) && have >= want;
    return NULL;
}
