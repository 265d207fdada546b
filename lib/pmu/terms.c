#include "lib/pmu/terms.h"

#include <locale.h>
#include <math.h>
#include <string.h>

/* The terms that every PMU takes. */
enum common {
    CONFIG,
    CONFIG1,
    CONFIG2,
    PERIOD,
    FREQUENCY,
    PER_PACKAGE,
    NAME,
    METRIC_ID,
    UNIT,
    SCALE,
    NOT_COMMON
};

static enum common find_common(const char *key)
{
    static const char *const keys[] = {"config",  "config1", "config2",   "period", "freq",
                                       "per-pkg", "name",    "metric-id", "unit",   "scale"};
    enum common found = CONFIG;
    while (found < NOT_COMMON && strcmp(keys[found], key) != 0)
        found++;
    return found;
}

static bool is_format(const struct pt_pmu *pmu, const char *key)
{
    for (size_t i = 0; pmu && i < pmu->formats.len; i++)
        if (!strcmp(pmu->formats.at[i], key))
            return true;
    return false;
}

/* Intel's uncore PMUs have three names for one field, and vendors' files mix them up. */
static const char *own_name(const struct pt_pmu *pmu, const char *key)
{
    static const char *const names[] = {"cmask", "thresh", "threshold"};
    const char *own = NULL;
    bool among = false;
    for (size_t i = 0; pmu && pmu->uncore && i < PT_COUNT(names); i++) {
        among |= !strcmp(key, names[i]);
        own = is_format(pmu, names[i]) ? names[i] : own;
    }
    return among && own && !is_format(pmu, key) ? own : key;
}

bool pt_is_setting(const struct pt_pmu *pmu, const char *key)
{
    return is_format(pmu, own_name(pmu, key)) || find_common(key) != NOT_COMMON;
}

static __u64 *config_field(struct perf_event_attr *attr, enum common which)
{
    return which == CONFIG ? &attr->config : which == CONFIG1 ? &attr->config1 : &attr->config2;
}

/* A format is a field and its bits: "config1:0-7,32-35". */
static bool parse_format(const char *format, enum common *field, uint64_t *mask)
{
    char key[16] = {0};
    size_t size = strcspn(format, ":");
    *field = find_common(memcpy(key, format, PT_MIN(size, sizeof key - 1)));
    *mask = 0;
    for (const char *at = format + size; *at;) {
        uint64_t first, last;
        if (!pt_parse_term_number(at + 1, &at, &first))
            return false;
        last = first;
        if ((*at == '-' && !pt_parse_term_number(at + 1, &at, &last)) || last > 63)
            return false;
        for (; first <= last; first++)
            *mask |= 1ULL << first;
    }
    return *field <= CONFIG2 && *mask;
}

static struct pt_error *apply_format(struct pt_sysfs *sysfs, struct pt_choice *choice,
                                     const char *key, uint64_t value)
{
    if (choice->attr.type == PERF_TYPE_HARDWARE || choice->attr.type == PERF_TYPE_HW_CACHE)
        return pt_fail(PT_ERROR_USAGE, "a generic event cannot take '%s': use the PMU's own", key);
    const char *format;
    enum common field;
    uint64_t mask;
    PT_TRY(pt_pmu_read(sysfs, choice->pmu, "format", key, "", &format));
    if (!format || !parse_format(format, &field, &mask))
        return value ? pt_fail(PT_ERROR_UNSUPPORTED, "cannot set '%s', whose format is '%.40s'",
                               key, format ? format : "")
                     : NULL;
    int width = __builtin_popcountll(mask);
    if (width < 64 && value >> width)
        return pt_fail(PT_ERROR_USAGE, "'%s' can be at most %#llx", key, (1ULL << width) - 1);
    __u64 *config = config_field(&choice->attr, field);
    *config &= ~mask;
    for (; mask; mask &= mask - 1, value >>= 1)
        *config |= (value & 1) << __builtin_ctzll(mask);
    return NULL;
}

/* The library's caller may have set a locale with a decimal comma. */
static struct pt_error *parse_scale(const char *text, double *scale)
{
    locale_t plain = newlocale(LC_ALL_MASK, "C", NULL);
    if (!plain)
        return pt_fail_memory();
    char *end;
    *scale = strtod_l(text, &end, plain);
    freelocale(plain);
    if (*end || !isnormal(*scale) || *scale < 0)
        return pt_fail(PT_ERROR_USAGE, "the scale '%.40s' is not a positive number", text);
    return NULL;
}

static struct pt_error *unknown_term(const struct pt_pmu *pmu, const char *key)
{
    struct pt_buf known = {0};
    for (size_t i = 0; pmu && i < pmu->formats.len; i++)
        pt_buf_printf(&known, "%s, ", pmu->formats.at[i]);
    struct pt_error *error = pt_fail(
        PT_ERROR_USAGE, "unknown term '%.80s'; there are %sconfig, config1, config2 and name", key,
        pt_buf_text(&known));
    pt_buf_deinit(&known);
    return error;
}

static struct pt_error *apply_text(struct pt_choice *choice, enum common common,
                                   const struct pt_term *term)
{
    if (!term->value || !*term->value)
        return pt_fail(PT_ERROR_USAGE, "'%s' needs a value", term->key);
    if (common == NAME)
        choice->label = term->value;
    else if (common == UNIT)
        choice->unit = term->value;
    return common == SCALE ? parse_scale(term->value, &choice->scale) : NULL;
}

struct pt_error *pt_apply_setting(struct pt_sysfs *sysfs, struct pt_choice *choice,
                                  const struct pt_term *term)
{
    if (!pt_is_setting(choice->pmu, term->key))
        return unknown_term(choice->pmu, term->key);
    enum common common = is_format(choice->pmu, term->key) ? NOT_COMMON : find_common(term->key);
    if (common >= NAME && common <= SCALE)
        return apply_text(choice, common, term);
    uint64_t value = 1;
    if (term->value && !pt_parse_term_number(term->value, NULL, &value))
        return pt_fail(PT_ERROR_USAGE, "'%s' needs a number such as 12 or 0xc, not '%.40s'",
                       term->key, term->value);
    if (common == NOT_COMMON)
        return apply_format(sysfs, choice, own_name(choice->pmu, term->key), value);
    if (common <= CONFIG2) {
        *config_field(&choice->attr, common) = value;
    } else if (common == PER_PACKAGE) {
        choice->per_package = value;
    } else {
        choice->attr.sample_period = value;
        choice->attr.freq = common == FREQUENCY;
    }
    return NULL;
}

/* A value of "?" is a parameter, which the user must give. */
static struct pt_error *apply_defined(struct pt_sysfs *sysfs, struct pt_choice *choice,
                                      const struct pt_term *term, const pt_terms *given)
{
    if (!term->value || strcmp(term->value, "?") != 0)
        return pt_apply_setting(sysfs, choice, term);
    PT_EACH (other, given)
        if (!strcmp(other->key, term->key))
            return NULL;
    return pt_fail(PT_ERROR_USAGE, "it needs a value for the term '%s'", term->key);
}

struct pt_error *pt_apply_alias(struct pt_sysfs *sysfs, struct pt_choice *choice, const char *alias,
                                const pt_terms *given)
{
    const char *definition, *scale, *per_package, *gauge;
    PT_TRY(pt_pmu_read(sysfs, choice->pmu, "events", alias, "", &definition));
    PT_TRY(pt_pmu_read(sysfs, choice->pmu, "events", alias, ".unit", &choice->unit));
    PT_TRY(pt_pmu_read(sysfs, choice->pmu, "events", alias, ".scale", &scale));
    PT_TRY(pt_pmu_read(sysfs, choice->pmu, "events", alias, ".per-pkg", &per_package));
    PT_TRY(pt_pmu_read(sysfs, choice->pmu, "events", alias, ".snapshot", &gauge));
    if (!definition)
        return pt_fail(PT_ERROR_DATA, "sysfs does not define '%s'", alias);
    if (scale)
        PT_TRY(parse_scale(scale, &choice->scale));
    choice->per_package = per_package;
    choice->gauge = gauge;
    return pt_apply_terms(sysfs, choice, definition, given);
}

struct pt_error *pt_apply_terms(struct pt_sysfs *sysfs, struct pt_choice *choice,
                                const char *definition, const pt_terms *given)
{
    pt_terms terms = {0};
    struct pt_error *error = pt_parse_terms(definition, &sysfs->arena, &terms);
    for (size_t i = 0; !error && i < terms.len; i++)
        error = apply_defined(sysfs, choice, &terms.at[i], given);
    pt_vec_deinit(&terms);
    return error;
}
