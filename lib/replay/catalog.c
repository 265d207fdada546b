#include "lib/replay/catalog.h"

#include "lib/base/buf.h"
#include "lib/model/context.h"
#include "lib/model/facts.h"

#include <fnmatch.h>
#include <string.h>

/* A comma between the slashes of "cpu/event=1,umask=2/" belongs to the name. */
static size_t pattern_size(const char *text)
{
    size_t size = 0;
    for (bool inside = false; text[size] && (inside || text[size] != ','); size++)
        if (text[size] == '/')
            inside = !inside && strncmp(text, "mem:", 4) != 0;
    return size;
}

struct pt_error *pt_catalog_init(struct pt_catalog *catalog, const struct pt_query *query)
{
    *catalog = (struct pt_catalog){.query = query};
    struct pt_selection *selection = &catalog->selection;
    PT_EACH (list, &query->events) {
        for (const char *at = *list;; at++) {
            at += strspn(at, " ");
            const char *pattern = pt_arena_copy(&catalog->arena, at, pattern_size(at));
            if (!pattern)
                return pt_fail_memory();
            PT_TRY(pt_vec_push(&selection->patterns, (struct pt_event_pattern){pattern}));
            at += pattern_size(at);
            if (!*at)
                break;
        }
    }
    return pt_vec_resize(&selection->matched, selection->patterns.len);
}

void pt_catalog_deinit(struct pt_catalog *catalog)
{
    pt_vec_deinit(&catalog->events);
    pt_vec_deinit(&catalog->listings);
    pt_vec_deinit(&catalog->of_run);
    pt_vec_deinit(&catalog->of_segment);
    pt_vec_deinit(&catalog->of_context);
    pt_vec_deinit(&catalog->of_context_name);
    pt_keys_deinit(&catalog->context_names);
    PT_EACH (pattern, &catalog->selection.patterns)
        pt_event_pattern_deinit(pattern);
    pt_vec_deinit(&catalog->selection.patterns);
    pt_vec_deinit(&catalog->selection.matched);
    pt_vec_deinit(&catalog->selection.chosen);
    pt_core_totals_deinit(&catalog->totals);
    pt_event_numbers_deinit(&catalog->numbers);
    pt_keys_deinit(&catalog->needed);
    pt_keys_deinit(&catalog->strings);
    pt_keys_deinit(&catalog->names);
    pt_arena_deinit(&catalog->arena);
}

void pt_catalog_begin(struct pt_catalog *catalog, bool new_run)
{
    catalog->of_segment.len = catalog->of_context.len = catalog->of_context_name.len = 0;
    pt_keys_deinit(&catalog->context_names);
    pt_event_numbers_begin(&catalog->numbers);
    catalog->selection.offered = false;
    if (new_run)
        pt_core_totals_deinit(&catalog->totals);
    while (new_run && catalog->of_run.len)
        catalog->listings.at[catalog->of_run.at[--catalog->of_run.len]].in_run = false;
}

static bool choose(struct pt_selection *selection, const char *name)
{
    bool chosen = !selection->patterns.len;
    for (size_t i = 0; i < selection->patterns.len; i++)
        if (pt_event_pattern_means(&selection->patterns.at[i], name))
            chosen = selection->matched.at[i] = true;
    return chosen;
}

/*
 * `number` comes in as the event's among all, and goes out as its index here. A witness that is
 * kept for that alone loses its name, or it would bring in the metrics that use it.
 */
static struct pt_error *add(struct pt_catalog *catalog, struct pt_event event, bool shown,
                            bool witness, uint32_t *number)
{
    uint32_t among_all = *number, unused;
    PT_TRY(pt_keys_intern(&catalog->names, &event.name, &unused));
    PT_TRY(pt_keys_intern(&catalog->strings, &event.unit, &unused));
    PT_TRY(pt_keys_intern(&catalog->strings, &event.pmu, &unused));
    const struct pt_metric_request *metrics = &catalog->query->metrics;
    *number = PT_NONE;
    bool is_used = shown || metrics->names.len || metrics->formulas.len ||
                   catalog->query->order.sort || event.flags & PT_EVENT_CONTEXT;
    if (!is_used && !witness)
        return NULL;
    enum pt_zero zero = pt_zero_meaning(&event, catalog->some_cpus);
    if (!is_used)
        event.name = "";
    PT_TRY(pt_keys_add(&catalog->needed, &among_all, sizeof among_all, number));
    if (*number >= PT_MOST_EVENTS)
        return pt_fail(PT_ERROR_LIMIT, "more than %d different events", PT_MOST_EVENTS);
    PT_TRY(pt_vec_resize(&catalog->events, catalog->needed.list.len));
    PT_TRY(pt_vec_resize(&catalog->listings, catalog->needed.list.len));
    struct pt_listing *listing = &catalog->listings.at[*number];
    if (!listing->in_run)
        PT_TRY(pt_vec_push(&catalog->of_run, *number));
    catalog->events.at[*number] = event;
    *listing = (struct pt_listing){shown, true, listing->in_run && listing->has_counted, zero,
                                   .shown_as = shown ? event.name : listing->shown_as};
    catalog->revision++;
    return NULL;
}

/* A total over the types of core follows its last part, and is shown if all its parts are. */
static struct pt_error *add_total(struct pt_catalog *catalog, uint32_t part)
{
    struct pt_core_total *total;
    struct pt_event event;
    PT_TRY(pt_core_totals_add_part(&catalog->totals, catalog->events.at, part, &total, &event));
    if (!total)
        return NULL;
    bool shown = true;
    for (size_t i = 0; i < catalog->totals.types.list.len; i++)
        shown &= catalog->listings.at[total->parts[i]].shown;
    PT_TRY(pt_event_numbers_add(&catalog->numbers, &event, 1, &total->event));
    return add(catalog, event, shown, false, &total->event);
}

static bool is_of_some_cpus(const struct pt_query *query, const struct pt_schema *schema)
{
    const char *target = pt_fact(schema, PT_FACT_TARGET);
    return query->cpus.len ||
           (schema->flags & PT_SCHEMA_CPU_WIDE && !(target && !strcmp(target, "all CPUs")));
}

static bool has_same_names(const struct pt_selection *selection, const struct pt_schema *schema,
                           size_t count)
{
    bool same = selection->chosen_at_once && selection->chosen.len == count;
    for (size_t i = 0; same && i < count; i++)
        same = !strcmp(selection->chosen.at[i].name, schema->events.at[i].name);
    return same;
}

/* Matching names is slow, and most segments have the same events as the one before. */
static struct pt_error *choose_events(struct pt_catalog *catalog, const struct pt_schema *schema,
                                      size_t known, size_t count)
{
    struct pt_selection *selection = &catalog->selection;
    bool first = !selection->offered;
    selection->offered = true;
    if (!known && has_same_names(selection, schema, count))
        return NULL;
    selection->chosen_at_once = !known;
    PT_TRY(pt_vec_resize(&selection->chosen, count));
    PT_EACH (pattern, &selection->patterns) {
        if (first)
            pt_event_pattern_deinit(pattern);
        for (size_t i = known; i < count; i++)
            PT_TRY(pt_event_pattern_offer(pattern, schema->events.at[i].name));
    }
    for (size_t i = known; i < count; i++) {
        const char *name = schema->events.at[i].name;
        PT_TRY(pt_keys_intern(&catalog->strings, &name, &(uint32_t){0}));
        selection->chosen.at[i] = (struct pt_chosen){name, choose(selection, name)};
    }
    return NULL;
}

static bool can_witness(const struct pt_event *event, enum pt_zero zero)
{
    return zero >= PT_ZERO_IS_PASSING &&
           !(event->flags & (PT_EVENT_NOT_SUPPORTED | PT_EVENT_OF_PROCESS));
}

/*
 * Whether an event such as cache-misses truly read 0 is told from one such as cycles, the witness.
 * This gives the first of those from `first` on, if the query needs one and shows none.
 */
static size_t find_witness(struct pt_catalog *catalog, const struct pt_schema *schema, size_t first)
{
    struct pt_selection *selection = &catalog->selection;
    bool needed = false;
    for (size_t i = first; selection->patterns.len && i < schema->events.len; i++) {
        const struct pt_event *event = &schema->events.at[i];
        if (event->flags & PT_EVENT_OF_PROCESS ||
            !(i < selection->chosen.len ? selection->chosen.at[i].shown
                                        : choose(selection, event->name)))
            continue;
        enum pt_zero zero = pt_zero_meaning(event, catalog->some_cpus);
        if (can_witness(event, zero))
            return SIZE_MAX;
        needed |= zero == PT_ZERO_IS_POSSIBLE;
    }
    for (size_t i = first; needed && i < schema->events.len; i++) {
        const struct pt_event *event = &schema->events.at[i];
        if (can_witness(event, pt_zero_meaning(event, catalog->some_cpus)))
            return i;
    }
    return SIZE_MAX;
}

/* As far as the next that is context. */
static struct pt_error *add_events(struct pt_catalog *catalog, const struct pt_schema *schema)
{
    size_t known = catalog->of_segment.len, count = known;
    while (count < schema->events.len && !(schema->events.at[count].flags & PT_EVENT_OF_PROCESS))
        count++;
    if (known >= count)
        return NULL;
    PT_TRY(pt_vec_resize(&catalog->of_segment, count));
    PT_TRY(pt_event_numbers_add(&catalog->numbers, schema->events.at + known, count - known,
                                catalog->of_segment.at + known));
    PT_TRY(choose_events(catalog, schema, known, count));
    PT_TRY(pt_core_totals_survey(&catalog->totals, schema->events.at + known, count - known));
    catalog->some_cpus = is_of_some_cpus(catalog->query, schema);
    size_t witness = catalog->for_copy ? SIZE_MAX : find_witness(catalog, schema, known);
    for (size_t i = known; i < count; i++) {
        const struct pt_event *event = &schema->events.at[i];
        uint32_t *number = &catalog->of_segment.at[i];
        PT_TRY(add(catalog, *event, catalog->selection.chosen.at[i].shown, i == witness, number));
        if (*number != PT_NONE)
            PT_TRY(add_total(catalog, *number));
    }
    return NULL;
}

/* A glob such as "*" or "task*" had its meaning before there was a context, and keeps it. */
static bool means_context(const char *pattern, const char *name)
{
    return pt_context_is_named(pattern) && !fnmatch(pattern, name, FNM_CASEFOLD);
}

static bool choose_context(struct pt_catalog *catalog, const char *name)
{
    struct pt_selection *selection = &catalog->selection;
    bool chosen = catalog->query->context;
    for (size_t i = 0; i < selection->patterns.len; i++)
        if (means_context(selection->patterns.at[i].text, name))
            chosen = selection->matched.at[i] = true;
    PT_EACH (pattern, &catalog->query->context_names)
        chosen |= means_context(*pattern, name);
    const char *sort = catalog->query->order.sort;
    chosen |= sort && means_context(sort, name);
    return chosen;
}

/*
 * A series that the query's scope cannot place makes a scope of its own, where every metric gets a
 * row. Only the user's own formula is worth that.
 */
static bool metrics_may_use_context(const struct pt_catalog *catalog, bool in_scope)
{
    const struct pt_query *query = catalog->query;
    PT_EACH (formula, &query->metrics.formulas)
        if (pt_context_is_mentioned(*formula))
            return true;
    bool asked = query->metrics.names.len || query->metrics.formulas.len || !query->events.len;
    return catalog->files_use_context && asked && in_scope && !catalog->for_copy;
}

/* Finds the number of a name, which is PT_NONE if the query does not need it. */
static struct pt_error *find_context(struct pt_catalog *catalog, struct pt_event event,
                                     bool in_scope, uint32_t *result)
{
    uint32_t name;
    PT_TRY(pt_keys_add(&catalog->context_names, event.name, strlen(event.name), &name));
    if (name < catalog->of_context_name.len) {
        *result = catalog->of_context_name.at[name];
        return NULL;
    }
    event.pmu = PT_CONTEXT_PMU;
    event.flags |= PT_EVENT_CONTEXT;
    bool shown = choose_context(catalog, event.name);
    uint32_t number = PT_NONE;
    if (shown || metrics_may_use_context(catalog, in_scope)) {
        PT_TRY(pt_event_numbers_add(&catalog->numbers, &event, 1, &number));
        PT_TRY(add(catalog, event, shown, false, &number));
    }
    PT_EACH (pattern, &catalog->selection.patterns)
        if (pt_context_is_named(pattern->text))
            PT_TRY(pt_keys_add(&catalog->names, event.name, strlen(event.name), &(uint32_t){0}));
    *result = number;
    return pt_vec_push(&catalog->of_context_name, number);
}

static struct pt_error *add_of_process(struct pt_catalog *catalog, struct pt_event event)
{
    uint32_t number = PT_NONE;
    if (pt_query_by_process(catalog->query)) {
        PT_TRY(find_context(catalog, event, true, &number));
    } else if (catalog->for_copy &&
               (!catalog->selection.patterns.len || choose_context(catalog, event.name))) {
        PT_TRY(pt_event_numbers_add(&catalog->numbers, &event, 1, &number));
        PT_TRY(add(catalog, event, true, false, &number));
    }
    return pt_vec_push(&catalog->of_segment, number);
}

struct pt_error *pt_catalog_grow(struct pt_catalog *catalog, const struct pt_schema *schema)
{
    const struct pt_query *query = catalog->query;
    PT_TRY(add_events(catalog, schema));
    if (!catalog->context_names.list.len &&
        (schema->context.len || catalog->of_segment.len < schema->events.len))
        PT_TRY(pt_metric_files_use_context(&query->metrics, schema, &catalog->files_use_context));
    while (catalog->of_segment.len < schema->events.len) {
        PT_TRY(add_of_process(catalog, schema->events.at[catalog->of_segment.len]));
        PT_TRY(add_events(catalog, schema));
    }
    for (size_t i = catalog->of_context.len; i < schema->context.len; i++) {
        const struct pt_context_series *series = &schema->context.at[i];
        const struct pt_event event = {
            series->name, series->unit,
            .flags = series->flags & PT_CONTEXT_LEVEL ? PT_EVENT_GAUGE : 0, series->decimals};
        bool in_scope = query->scope == PT_SCOPE_ALL || query->scope == PT_SCOPE_HOST ||
                        (query->scope == PT_SCOPE_CGROUP && *series->cgroup);
        uint32_t number;
        PT_TRY(find_context(catalog, event, in_scope, &number));
        /* Where each process has a figure of its own, the command's is left out. */
        if (number != PT_NONE && catalog->events.at[number].flags & PT_EVENT_OF_PROCESS)
            number = PT_NONE;
        PT_TRY(pt_vec_push(&catalog->of_context, number));
    }
    return NULL;
}

void pt_catalog_join_runs(struct pt_catalog *catalog)
{
    for (size_t i = 0; i < catalog->events.len; i++) {
        struct pt_listing *listing = &catalog->listings.at[i];
        listing->shown = listing->shown_as != NULL;
        if (listing->shown)
            catalog->events.at[i].name = listing->shown_as;
    }
    catalog->revision++;
}

struct pt_error *pt_catalog_check(const struct pt_catalog *catalog)
{
    for (size_t i = 0; i < catalog->selection.patterns.len; i++) {
        const char *pattern = catalog->selection.patterns.at[i].text;
        if (catalog->selection.matched.at[i])
            continue;
        if (catalog->query->unmatched)
            PT_TRY(pt_keys_intern(catalog->query->unmatched, &pattern, &(uint32_t){0}));
        if (catalog->query->unmatched || !catalog->names.list.len)
            continue;
        struct pt_buf names = {0};
        PT_EACH (name, &catalog->names.list)
            pt_buf_printf(&names, "%s%s", names.len ? ", " : "", name->bytes);
        struct pt_error *error =
            pt_fail(PT_ERROR_USAGE, "no event matches '%s'; the events are %.600s%s", pattern,
                    pt_buf_text(&names), names.len > 600 ? "..." : "");
        pt_buf_deinit(&names);
        return error;
    }
    return NULL;
}
