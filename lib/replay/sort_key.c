#include "lib/replay/sort_key.h"

#include "lib/base/buf.h"

#include <string.h>

enum pt_sort_choice pt_sort_choice(const struct pt_event *event, enum pt_scope scope,
                                   const struct pt_schema *schema)
{
    if (event->flags & PT_EVENT_CONTEXT)
        return PT_SORT_LAST_RESORT;
    if (!pt_name_matches("task-clock", event->name) && !pt_name_matches("cpu-clock", event->name))
        return PT_SORT_EVENT;
    bool of_tasks = scope == PT_SCOPE_THREAD || scope == PT_SCOPE_THREAD_NAME ||
                    scope == PT_SCOPE_PROCESS || scope == PT_SCOPE_PROCESS_NAME;
    bool of_cgroups = schema->places.len && *schema->places.at[0].cgroup;
    /* A whole CPU's clock also runs while it is idle. */
    return of_tasks || of_cgroups || !(schema->flags & PT_SCHEMA_CPU_WIDE) ? PT_SORT_CPU_TIME
                                                                           : PT_SORT_LAST_RESORT;
}

static struct pt_error *find_meant(struct pt_event_pattern *pattern, const pt_strings *names,
                                   uint32_t *found)
{
    PT_EACH (name, names)
        PT_TRY(pt_event_pattern_offer(pattern, *name));
    for (uint32_t i = 0; i < names->len; i++) {
        if (!pt_event_pattern_means(pattern, names->at[i]))
            continue;
        if (*found == PT_NONE)
            *found = i;
        else if (strcmp(names->at[*found], names->at[i]) != 0)
            return pt_fail(PT_ERROR_USAGE, "--sort: '%s' could be %.200s or %.200s; name one",
                           pattern->text, names->at[*found], names->at[i]);
    }
    return NULL;
}

struct pt_error *pt_sort_name_find(const char *name, const pt_strings *names, uint32_t *found)
{
    for (*found = 0; *found < names->len; ++*found)
        if (!strcmp(names->at[*found], name))
            return NULL;
    *found = PT_NONE;
    struct pt_event_pattern pattern = {name};
    struct pt_error *error = find_meant(&pattern, names, found);
    pt_event_pattern_deinit(&pattern);
    return error;
}

struct pt_error *pt_sort_name_refuse(const char *name, const pt_strings *names)
{
    struct pt_buf list = {0};
    PT_EACH (known, names)
        pt_buf_printf(&list, "%s%s", list.len ? ", " : "", *known);
    struct pt_error *error =
        pt_fail(PT_ERROR_USAGE, "--sort: no row is called '%s'; the names are %.600s%s", name,
                pt_buf_text(&list), list.len > 600 ? "..." : "");
    pt_buf_deinit(&list);
    return error;
}

/* Those of the used events, and then those of the metrics. */
static struct pt_error *list_names(const struct pt_frame *frame, pt_strings *names)
{
    PT_EACH (event, &frame->used_events)
        PT_TRY(pt_vec_push(names, frame->events[*event].name));
    for (size_t i = 0; i < frame->metric_count; i++)
        PT_TRY(pt_vec_push(names, frame->metrics[i].name));
    return NULL;
}

static uint32_t default_event(const struct pt_catalog *catalog, const struct pt_frame *frame)
{
    uint32_t found = PT_NONE;
    enum pt_sort_choice best = PT_SORT_LAST_RESORT;
    PT_EACH (index, &frame->used_events) {
        const struct pt_event *event = &frame->events[*index];
        const struct pt_listing *listing = &catalog->listings.at[*index];
        if (!listing->shown || event->flags & PT_EVENT_NOT_SUPPORTED ||
            (frame->run && !listing->in_run))
            continue;
        enum pt_sort_choice choice = pt_sort_choice(event, catalog->query->scope, frame->schema);
        if (found == PT_NONE || choice < best) {
            found = *index;
            best = choice;
        }
    }
    /* One type of core is only a part of the first event. */
    PT_EACH (total, &catalog->totals.list)
        for (size_t type = 0; type < PT_COUNT(total->parts); type++)
            if (found != PT_NONE && total->parts[type] == found && total->event != PT_NONE &&
                catalog->listings.at[total->event].shown)
                return total->event;
    return found;
}

struct pt_error *pt_sort_key_find(const struct pt_catalog *catalog, const struct pt_frame *frame,
                                  uint32_t *event, uint32_t *metric)
{
    const char *name = catalog->query->order.sort;
    *metric = PT_NONE;
    *event = name ? PT_NONE : default_event(catalog, frame);
    if (!name)
        return NULL;
    pt_strings names = {0};
    uint32_t found = PT_NONE;
    struct pt_error *error = list_names(frame, &names);
    if (!error)
        error = pt_sort_name_find(name, &names, &found);
    pt_vec_deinit(&names);
    if (found < frame->used_events.len)
        *event = frame->used_events.at[found];
    else if (found != PT_NONE)
        *metric = found - (uint32_t)frame->used_events.len;
    return error;
}

struct pt_error *pt_sort_key_refuse(const struct pt_catalog *catalog, const struct pt_frame *frame)
{
    pt_strings names = {0};
    struct pt_error *error = list_names(frame, &names);
    if (!error)
        error = pt_sort_name_refuse(catalog->query->order.sort, &names);
    pt_vec_deinit(&names);
    return error;
}
