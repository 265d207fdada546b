#include "record/metric_events.h"

#include "lib/model/event_name.h"
#include "lib/pmu/encodings.h"

#include <ctype.h>
#include <string.h>

/* Where no file says how many counters there are. A group that the kernel refuses is split. */
enum {
    USUAL_COUNTERS = 4,
    USUAL_AMD_AND_ARM_COUNTERS = 6
};

struct pt_error *metric_events_begin(struct metric_events *events)
{
    PT_TRY(pt_sysfs_need(events->trial.kernel, &events->trial.sysfs));
    return pt_sysfs_scan(events->trial.sysfs);
}

void metric_events_deinit(struct metric_events *events)
{
    pt_event_list_deinit(&events->trial);
    pt_keys_deinit(&events->ids);
    pt_keys_deinit(&events->pmus);
    pt_vec_deinit(&events->events);
    pt_vec_deinit(&events->needs);
    pt_arena_deinit(&events->arena);
}

static uint32_t capacity_of(const struct metric_events *events, const char *pmu, bool on_core)
{
    uint32_t most = 0;
    bool described = false;
    for (size_t i = 0; events->set && i < events->set->encodings.len; i++) {
        const struct pt_encoding *encoding = &events->set->encodings.at[i];
        if (strcmp(encoding->pmu, pmu) != 0)
            continue;
        most = PT_MAX(most, encoding->counters);
        described = true;
    }
    if (!most)
        most = described && on_core ? USUAL_AMD_AND_ARM_COUNTERS : USUAL_COUNTERS;
    return most - (on_core && events->watchdog && most > 1);
}

/* The top-down events of cores before Ice Lake, of slots and bubbles, use plain counters. */
static bool needs_slots(const struct pt_event_name *operand)
{
    return !strncmp(operand->key, "topdown-", 8) && !strstr(operand->key, "slots") &&
           !strstr(operand->key, "bubbles");
}

/* A name to look for. */
struct wanted {
    const char *name;
    struct pt_event_name operand;
    char modifiers[sizeof PT_MODIFIER_LETTERS];
};

static const char *spell(struct pt_arena *arena, const struct wanted *wanted, const char *pmu,
                         const struct pt_encoding *encoding)
{
    const struct pt_event_name *operand = &wanted->operand;
    const char *comma = *operand->terms ? "," : "";
    if (encoding)
        return pt_arena_printf(arena, "%s/%s%s%s/%s", *pmu ? pmu : "cpu", encoding->terms, comma,
                               operand->terms, wanted->modifiers);
    if (*pmu && !*operand->pmu)
        return pt_arena_printf(arena, "%s/%s/%s", pmu, operand->key, wanted->modifiers);
    if (operand->generic && !*pmu && !*operand->terms)
        return pt_arena_printf(arena, "%s%s%s", operand->generic, *wanted->modifiers ? ":" : "",
                               wanted->modifiers);
    if (pt_event_name_is_clock(operand))
        return pt_arena_printf(arena, "%s", operand->key);
    return pt_arena_printf(arena, "%s",
                           strcmp(operand->key, "tsc") != 0 ? wanted->name : "msr/tsc/");
}

/* Sets `problem` or `expansion`. */
static struct pt_error *try_out(struct metric_events *events, const char *name,
                                struct metric_event *event)
{
    size_t before = events->trial.events.len, instance = events->trial.instances.len;
    struct pt_error *error = pt_event_list_parse(&events->trial, event->text);
    event->expansion = events->trial.events.len - before;
    for (; instance < events->trial.instances.len; instance++)
        event->whole_core |= events->trial.instances.at[instance].whole_core;
    if (!error || pt_error_kind(error) == PT_ERROR_MEMORY)
        return error;
    event->problem = pt_arena_printf(&events->arena, "%s%s%s", event->name ? name : "",
                                     event->name ? ": " : "", pt_error_message(error));
    pt_error_destroy(error);
    return event->problem ? NULL : pt_fail_memory();
}

/* As in "pcu_0@UNC_P_CLOCKTICKS@". */
static bool is_instance(const struct pt_event_name *operand)
{
    const char *suffix = strrchr(operand->pmu, '_');
    return pt_event_name_is_uncore(operand) && suffix && isdigit((unsigned char)suffix[1]);
}

static struct pt_error *create(struct metric_events *events, const struct wanted *wanted,
                               const char *pmu, const struct pt_encoding *encoding)
{
    const struct pt_event_name *operand = &wanted->operand;
    struct metric_event event = {spell(&events->arena, wanted, pmu, encoding),
                                 .slots = !strcmp(operand->key, "slots")};
    if (!event.text)
        return pt_fail_memory();
    if (encoding) {
        event.name = encoding->name;
        event.terms = operand->terms;
        event.modifiers = wanted->modifiers;
        PT_TRY(pt_arena_keep(&events->arena, &event.terms));
        PT_TRY(pt_arena_keep(&events->arena, &event.modifiers));
    }
    if (encoding && is_instance(operand)) {
        event.instance = operand->pmu;
        PT_TRY(pt_arena_keep(&events->arena, &event.instance));
    }
    if (operand->modifiers & PT_MODIFIER_LATENCY)
        event.problem = "it needs a retirement latency (:R), which is sampled and not counted";
    else
        PT_TRY(try_out(events, wanted->name, &event));

    bool on_core = *pmu ? pt_pmu_is_core_type(pmu) : pt_event_name_on_core(operand);
    bool topdown = event.slots || needs_slots(operand);
    struct counter_need need = {.capacity = capacity_of(events, pmu, on_core),
                                .counters = encoding ? encoding->counters : 0,
                                .fixed =
                                    topdown || (encoding && encoding->fixed && !*operand->terms),
                                .topdown = topdown};
    if (on_core || encoding) {
        need.pmu = pmu;
        PT_TRY(pt_keys_intern(&events->pmus, &need.pmu, &(uint32_t){0}));
    }
    PT_TRY(pt_vec_push(&events->needs, need));
    return pt_vec_push(&events->events, event);
}

static struct pt_error *add(struct metric_events *events, const struct wanted *wanted,
                            const char *pmu, const struct pt_encoding *encoding, pt_ints *indexes)
{
    struct pt_buf id = {0};
    uint32_t index = 0;
    pt_buf_printf(&id, "%s/%s/%s", pmu, wanted->operand.key, wanted->modifiers);
    struct pt_error *error = pt_buf_check(&id);
    if (!error)
        error = pt_keys_add(&events->ids, id.at, id.len, &index);
    pt_buf_deinit(&id);
    PT_TRY(error);
    if (index >= events->events.len)
        PT_TRY(create(events, wanted, pmu, encoding));
    PT_EACH (other, indexes)
        if (*other == (int)index)
            return NULL;
    return pt_vec_push(indexes, (int)index);
}

struct pt_error *metric_events_find(struct metric_events *events, const char *name, const char *pmu,
                                    pt_ints *indexes)
{
    struct wanted wanted = {.name = name};
    const struct pt_event_name *operand = &wanted.operand;
    pt_event_name_parse(&wanted.operand, name, "");
    pt_modifiers_print(operand->modifiers, wanted.modifiers);
    if (needs_slots(operand)) {
        size_t before = indexes->len;
        PT_TRY(metric_events_find(events, "slots", *operand->pmu ? operand->pmu : pmu, indexes));
        /* Atom cores count top-down without it. */
        if (indexes->len > before && events->events.at[indexes->at[before]].problem)
            indexes->len = before;
    }
    if (*operand->pmu || !pt_event_name_on_core(operand))
        pmu = operand->pmu;

    const struct pt_sysfs *sysfs = events->trial.sysfs;
    const pt_encodings *all = events->set ? &events->set->encodings : NULL;
    const struct pt_encoding *first =
        all ? pt_encodings_first(sysfs, all, operand->spelling) : NULL;
    bool found = false;
    for (const struct pt_encoding *encoding = first; first && encoding < all->at + all->len;
         encoding++) {
        /* Only another type of core adds to the first. */
        bool core_type = pt_pmu_is_core_type(encoding->pmu);
        if (strcasecmp(encoding->name, operand->spelling) != 0 ||
            (encoding != first && !(core_type && pt_encoding_has_pmu(sysfs, encoding))) ||
            (core_type && *pmu && strcmp(encoding->pmu, pmu) != 0))
            continue;
        bool named = *operand->pmu || (*pmu && !*encoding->pmu);
        PT_TRY(add(events, &wanted, named ? pmu : encoding->pmu, encoding, indexes));
        found = true;
    }
    return found ? NULL : add(events, &wanted, pmu, NULL, indexes);
}

bool metric_events_have_cores(const struct metric_events *events, const char *pmu)
{
    return pt_encoding_has_pmu(events->trial.sysfs, &(struct pt_encoding){.pmu = pmu});
}

/* Gives it the name that formulas know it by. */
static struct pt_error *rename_event(struct pt_arena *arena, const struct metric_event *from,
                                     struct pt_event *event)
{
    const char *pmu = from->instance ? from->instance : *event->pmu ? event->pmu : "cpu";
    if (*from->terms || from->instance || pt_pmu_is_core_type(pmu))
        event->name = pt_arena_printf(arena, "%s/%s%s%s/%s", pmu, from->name,
                                      *from->terms ? "," : "", from->terms, from->modifiers);
    else
        event->name = pt_arena_printf(arena, "%s%s%s", from->name, *from->modifiers ? ":" : "",
                                      from->modifiers);
    return event->name ? NULL : pt_fail_memory();
}

struct pt_error *metric_events_list(struct metric_events *events, const int *indexes, size_t count,
                                    bool grouped, struct pt_event_list *list)
{
    struct pt_buf text = {0};
    for (size_t i = 0; i < count; i++)
        pt_buf_printf(&text, "%s%s",
                      i         ? ","
                      : grouped ? "{"
                                : "",
                      events->events.at[indexes[i]].text);
    pt_buf_puts(&text, grouped ? "}:W" : "");
    size_t next = list->events.len;
    struct pt_error *error = pt_buf_check(&text);
    if (!error)
        error = pt_event_list_parse(list, pt_buf_text(&text));
    pt_buf_deinit(&text);
    PT_TRY(error);
    for (size_t i = 0; i < count; i++) {
        struct metric_event *event = &events->events.at[indexes[i]];
        event->listed = true;
        for (size_t j = 0; j < event->expansion && next < list->events.len; j++, next++)
            if (event->name)
                PT_TRY(rename_event(&list->arena, event, &list->events.at[next].event));
    }
    return NULL;
}
