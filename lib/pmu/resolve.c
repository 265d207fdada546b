#include "lib/pmu/resolve.h"

#include "lib/pmu/encodings.h"
#include "lib/pmu/generic.h"
#include "lib/pmu/terms.h"
#include "lib/pmu/tracepoints.h"
#include "lib/pmu/vendor.h"

#include <ctype.h>
#include <linux/hw_breakpoint.h>
#include <string.h>

/* Each way of finding an event adds choices, or none if the name is not of its kind. */
struct search {
    struct pt_sysfs *sysfs;
    pt_terms terms;
    pt_choices *choices;
};

static struct pt_error *add(struct search *s, struct pt_pmu *pmu, struct perf_event_attr attr)
{
    return pt_vec_push(s->choices, (struct pt_choice){pmu, .attr = attr});
}

/* "ADDRESS[/LENGTH][:ACCESS]". */
static struct pt_error *add_breakpoint(struct search *s, const char *at)
{
    uint64_t address, length = 0;
    uint32_t access = 0;
    bool ok = pt_parse_term_number(at, &at, &address);
    if (ok && *at == '/')
        ok = pt_parse_term_number(at + 1, &at, &length) && length && length <= HW_BREAKPOINT_LEN_8;
    if (ok && *at == ':')
        while (*++at && strchr("rwx", *at))
            access |= *at == 'r' ? HW_BREAKPOINT_R : *at == 'w' ? HW_BREAKPOINT_W : HW_BREAKPOINT_X;
    if (!ok || *at || (access & HW_BREAKPOINT_X && access != HW_BREAKPOINT_X))
        return pt_fail(PT_ERROR_USAGE, "a breakpoint is mem:ADDRESS[/LENGTH][:ACCESS], with a "
                                       "length of 1 to 8 and an access of r, w, rw or x");
#ifdef __x86_64__
    if (!length && access == HW_BREAKPOINT_X)
        length = sizeof(long);
#endif
    return add(s, NULL,
               (struct perf_event_attr){.type = PERF_TYPE_BREAKPOINT,
                                        .bp_type = access ? access : HW_BREAKPOINT_RW,
                                        .bp_addr = address,
                                        .bp_len = length ? length : HW_BREAKPOINT_LEN_4});
}

static bool needs_core(const struct pt_generic *event)
{
    return event->type != PERF_TYPE_SOFTWARE && event->type != PT_TYPE_TOOL;
}

static struct pt_error *add_generic_on(struct search *s, struct pt_pmu *pmu,
                                       const struct pt_generic *event)
{
    PT_TRY(pt_pmu_load(s->sysfs, pmu));
    struct perf_event_attr attr = {.type = event->type, .config = event->config};
    if (event->type == PERF_TYPE_RAW)
        attr.type = pmu->type;
    else if (s->sysfs->core_count > 1)
        attr.config |= (uint64_t)pmu->type << 32;
    return add(s, pmu, attr);
}

static struct pt_error *add_generic(struct search *s, const struct pt_generic *event)
{
    if (needs_core(event))
        PT_TRY(pt_sysfs_scan(s->sysfs));
    if (!needs_core(event) || !s->sysfs->core_count)
        return add(s, NULL, (struct perf_event_attr){.type = event->type, .config = event->config});
    PT_EACH (pmu, &s->sysfs->pmus)
        if (pmu->core)
            PT_TRY(add_generic_on(s, pmu, event));
    return NULL;
}

static struct pt_error *find_alias_on(struct search *s, struct pt_pmu *pmu, const char *name)
{
    PT_TRY(pt_pmu_load(s->sysfs, pmu));
    const char *alias = pt_pmu_alias(pmu, name);
    if (!alias)
        return NULL;
    struct pt_choice choice = {pmu, .attr.type = pmu->type};
    PT_TRY(pt_apply_alias(s->sysfs, &choice, alias, &s->terms));
    return pt_vec_push(s->choices, choice);
}

/* libpfm4 has a PMU of its own for each instance, and takes the first unless "PMU::" names one. */
static struct pt_error *add_instances(struct search *s, const struct pt_pmu *only,
                                      const struct pt_pmu *first, bool named,
                                      struct perf_event_attr attr)
{
    PT_EACH (pmu, &s->sysfs->pmus) {
        if ((only && only != pmu) ||
            (named ? pmu != first : strcmp(pmu->family, first->family) != 0))
            continue;
        PT_TRY(pt_pmu_load(s->sysfs, pmu));
        if (!pmu->core)
            attr.type = pmu->type;
        PT_TRY(add(s, pmu, attr));
    }
    return NULL;
}

/* Here and below, `only` may be NULL, for any PMU. */
static struct pt_error *find_in_libpfm(struct search *s, const struct pt_pmu *only,
                                       const char *name)
{
    struct perf_event_attr attr = {0};
    bool found;
    PT_TRY(pt_vendor_find(&s->sysfs->vendor, name, &attr, &found));
    if (!found)
        return NULL;
    PT_EACH (pmu, &s->sysfs->pmus) {
        PT_TRY(pt_pmu_load(s->sysfs, pmu));
        bool only_core = attr.type == PERF_TYPE_RAW && pmu->core && s->sysfs->core_count == 1;
        if (pmu->type == attr.type || only_core)
            return add_instances(s, only, pmu, strstr(name, "::"), attr);
    }
    if (s->sysfs->core_count > 1)
        return pt_fail(PT_ERROR_UNSUPPORTED, "libpfm4 does not say which type of core has it");
    return only ? NULL : add(s, NULL, attr);
}

static struct pt_error *add_encoded(struct search *s, struct pt_pmu *pmu,
                                    const struct pt_encoding *encoding)
{
    PT_TRY(pt_pmu_load(s->sysfs, pmu));
    struct pt_choice choice = {pmu, .attr.type = pmu->type};
    PT_TRY(pt_apply_terms(s->sysfs, &choice, encoding->terms, &s->terms));
    return pt_vec_push(s->choices, choice);
}

static struct pt_error *find_vendor(struct search *s, struct pt_pmu *only, const char *name)
{
    const pt_encodings *encodings;
    PT_TRY(pt_encodings_load(s->sysfs, &encodings));
    const struct pt_encoding *first = pt_encodings_first(s->sysfs, encodings, name);
    if (!first)
        return !only || strpbrk(name, "._") ? find_in_libpfm(s, only, name) : NULL;
    if (!pt_encoding_has_pmu(s->sysfs, first))
        return pt_fail(PT_ERROR_USAGE, "it needs the PMU '%s', which this machine does not have",
                       *first->pmu ? first->pmu : "cpu");
    PT_EACH (pmu, &s->sysfs->pmus) {
        if (only ? pmu != only : !pmu->core && !pt_encoding_is_for(first, pmu))
            continue;
        const struct pt_encoding *encoding = pt_encodings_on(pmu, encodings, name);
        if (encoding)
            PT_TRY(add_encoded(s, pmu, encoding));
    }
    return NULL;
}

static struct pt_error *add_tracepoint(struct search *s, const char *name)
{
    uint64_t id;
    PT_TRY(pt_tracepoint_id(s->sysfs, name, &id));
    return pt_vec_push(s->choices,
                       (struct pt_choice){.attr = {.type = PERF_TYPE_TRACEPOINT, .config = id},
                                          .tracepoint = name});
}

static struct pt_error *find_tracepoints(struct search *s, const char *name, const char *colon)
{
    const char *system = pt_arena_copy(&s->sysfs->arena, name, (size_t)(colon - name));
    struct pt_generic event;
    if (!system)
        return pt_fail_memory();
    if (pt_generic_find(system, &event))
        return pt_fail(PT_ERROR_USAGE, "'%.40s' are not modifiers (of " PT_MODIFIERS ")",
                       colon + 1);
    pt_strings names = {0};
    struct pt_error *error = pt_tracepoints_find(s->sysfs, system, colon + 1, &names);
    for (size_t i = 0; !error && i < names.len; i++)
        error = add_tracepoint(s, names.at[i]);
    pt_vec_deinit(&names);
    return error;
}

/* A name with a colon may also be libpfm4's EVENT:MASK, which needs no tracefs. */
static struct pt_error *find_with_colon(struct search *s, const char *name, const char *colon)
{
    struct pt_error *error = colon[1] == ':' ? NULL : find_tracepoints(s, name, colon);
    if (s->choices->len || (error && pt_error_kind(error) != PT_ERROR_UNSUPPORTED))
        return error;
    struct pt_error *other = pt_sysfs_scan(s->sysfs);
    other = other ? other : find_in_libpfm(s, NULL, name);
    if (!other && !s->choices->len)
        return error;
    pt_error_destroy(error);
    return other;
}

static struct pt_error *find_name(struct search *s, const char *name)
{
    struct pt_generic event;
    if (!strncmp(name, "mem:", 4))
        return add_breakpoint(s, name + 4);
    if (pt_generic_find(name, &event))
        return add_generic(s, &event);
    if (strchr(name, ':'))
        return find_with_colon(s, name, strchr(name, ':'));
    PT_TRY(pt_sysfs_scan(s->sysfs));
    PT_EACH (pmu, &s->sysfs->pmus)
        PT_TRY(find_alias_on(s, pmu, name));
    return s->choices->len ? NULL : find_vendor(s, NULL, name);
}

/* The event that a term names, as "cycles" or "event=cycles" do; or NULL. */
static const char *named_by(const struct pt_pmu *pmu, const struct pt_term *term)
{
    if (!term->value)
        return pt_is_setting(pmu, term->key) ? NULL : term->key;
    return !strcmp(term->key, "event") && isalpha((uint8_t)*term->value) ? term->value : NULL;
}

static struct pt_error *find_on(struct search *s, struct pt_pmu *pmu)
{
    PT_TRY(pt_pmu_load(s->sysfs, pmu));
    const char *name = NULL;
    PT_EACH (term, &s->terms) {
        const char *named = named_by(pmu, term);
        if (name && named)
            return pt_fail(PT_ERROR_USAGE,
                           "'%.80s' and '%.80s' are not terms of %s, and only one "
                           "can be an event",
                           name, named, pmu->name);
        name = named ? named : name;
    }
    struct pt_generic event;
    if (!name)
        return add(s, pmu, (struct perf_event_attr){.type = pmu->type});
    if (pt_pmu_alias(pmu, name))
        return find_alias_on(s, pmu, name);
    if (!pt_generic_find(name, &event))
        return find_vendor(s, pmu, name);
    bool fits = event.type == PERF_TYPE_RAW || (pmu->core && needs_core(&event));
    return fits ? add_generic_on(s, pmu, &event) : NULL;
}

/* "PMU/TERMS/", or "EVENT/TERMS/". */
static struct pt_error *find_with_terms(struct search *s, const char *head, bool *is_pmu)
{
    PT_TRY(pt_sysfs_scan(s->sysfs));
    PT_EACH (pmu, &s->sysfs->pmus)
        if (pt_pmu_matches(pmu, head)) {
            *is_pmu = true;
            PT_TRY(find_on(s, pmu));
        }
    return *is_pmu ? NULL : find_name(s, head);
}

static struct pt_error *no_such_pmu(const struct pt_sysfs *sysfs, const struct pt_spec *spec)
{
    struct pt_buf names = {0};
    PT_EACH (pmu, &sysfs->pmus)
        if (pmu == sysfs->pmus.at || strcmp(pmu[-1].family, pmu->family) != 0)
            pt_buf_printf(&names, "%s%s", names.len ? ", " : "", pmu->family);
    struct pt_error *error =
        pt_fail(PT_ERROR_USAGE, "event '%.200s': this machine has no PMU '%.80s'; it has %s",
                spec->text, spec->head, names.len ? pt_buf_text(&names) : "none");
    pt_buf_deinit(&names);
    return error;
}

static struct pt_error *find(struct search *s, const struct pt_spec *spec, bool *is_pmu)
{
    if (!spec->body)
        return find_name(s, spec->head);
    PT_TRY(pt_parse_terms(spec->body, &s->sysfs->arena, &s->terms));
    PT_TRY(find_with_terms(s, spec->head, is_pmu));
    /* As in perf, the other terms are added to a `config`, wherever that is written. */
    for (int configs = 1; configs >= 0; configs--)
        PT_EACH (choice, s->choices)
            PT_EACH (term, &s->terms)
                if ((strncmp(term->key, "config", 6) == 0) == configs &&
                    (!*is_pmu || !named_by(choice->pmu, term)))
                    PT_TRY(pt_apply_setting(s->sysfs, choice, term));
    return NULL;
}

struct pt_error *pt_resolve(struct pt_sysfs *sysfs, const struct pt_spec *spec, pt_choices *choices)
{
    struct search search = {sysfs, .choices = choices};
    bool is_pmu = false;
    struct pt_error *error = find(&search, spec, &is_pmu);
    pt_vec_deinit(&search.terms);
    if (error || choices->len)
        return pt_error_at(error, "event '%.200s'", spec->text);
    if (spec->body && !is_pmu)
        return no_such_pmu(sysfs, spec);
    return pt_unknown_event_error(sysfs, spec->body ? spec->text : spec->head);
}
