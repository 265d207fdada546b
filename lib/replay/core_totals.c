#include "lib/replay/core_totals.h"

#include "lib/model/coded_events.h"
#include "lib/model/event_key.h"
#include "lib/model/sum.h"

#include <string.h>

void pt_core_totals_deinit(struct pt_core_totals *totals)
{
    pt_keys_deinit(&totals->types);
    pt_keys_deinit(&totals->keys);
    pt_vec_deinit(&totals->list);
    pt_buf_deinit(&totals->name);
    pt_buf_deinit(&totals->key);
    *totals = (struct pt_core_totals){0};
}

/* PT_NONE if its name has none. A bare encoding means something else on each type. */
static struct pt_error *find_type(struct pt_core_totals *totals, const struct pt_event *event,
                                  uint32_t *type)
{
    *type = PT_NONE;
    if (!strpbrk(event->name, "/[") || event->flags & PT_EVENT_GAUGE)
        return NULL;
    struct pt_event_name name;
    pt_event_name_parse(&name, event->name, "");
    if (!pt_pmu_is_core_type(name.pmu))
        return NULL;
    PT_TRY(pt_core_types_add(&totals->types, name.pmu, type));
    if (!*name.spelling || pt_raw_event_parse(name.spelling, &(uint64_t){0}))
        *type = PT_NONE;
    return NULL;
}

/* "cpu_core/cycles/u" and "cycles:u [cpu_core]" are both "cycles:u". */
static void add_plain_name(struct pt_buf *plain, const char *name)
{
    const char *open = strchr(name, '/'), *close = strrchr(name, '/'),
               *bracket = strstr(name, " [");
    if (bracket || open == close) {
        pt_buf_add(plain, name, bracket ? (size_t)(bracket - name) : strlen(name));
        return;
    }
    int size = (int)(close - open - 1);
    const char *modifiers = close + 1 + (close[1] == ':');
    if (memchr(open, ',', (size_t)size))
        pt_buf_printf(plain, "cpu/%.*s/%s", size, open + 1, modifiers);
    else
        pt_buf_printf(plain, "%.*s%s%s", size, open + 1, *modifiers ? ":" : "", modifiers);
}

static struct pt_error *find_total(struct pt_core_totals *totals, const struct pt_event *plain,
                                   struct pt_core_total **total)
{
    totals->key.len = 0;
    pt_event_key(plain, &totals->key);
    pt_buf_printf(&totals->key, "/%s", plain->unit);
    PT_TRY(pt_buf_check(&totals->key));
    uint32_t number;
    PT_TRY(pt_keys_add(&totals->keys, totals->key.at, totals->key.len, &number));
    if (number == totals->list.len) {
        struct pt_core_total added = {PT_NONE};
        for (size_t i = 0; i < PT_COUNT(added.parts); i++)
            added.parts[i] = PT_NONE;
        PT_TRY(pt_vec_push(&totals->list, added));
    }
    *total = &totals->list.at[number];
    return NULL;
}

struct pt_error *pt_core_totals_survey(struct pt_core_totals *totals, const struct pt_event *events,
                                       size_t count)
{
    for (size_t i = 0; i < count; i++)
        PT_TRY(find_type(totals, &events[i], &(uint32_t){0}));
    for (size_t i = 0; i < count && totals->types.list.len > 1; i++) {
        struct pt_core_total *total;
        PT_TRY(find_total(totals, &events[i], &total));
        total->given = true;
    }
    return NULL;
}

struct pt_error *pt_core_totals_add_part(struct pt_core_totals *totals,
                                         const struct pt_event *events, uint32_t index,
                                         struct pt_core_total **total, struct pt_event *event)
{
    *total = NULL;
    uint32_t type = PT_NONE;
    if (totals->types.list.len > 1)
        PT_TRY(find_type(totals, &events[index], &type));
    if (type == PT_NONE)
        return NULL;
    totals->name.len = 0;
    add_plain_name(&totals->name, events[index].name);
    *event = events[index];
    event->name = pt_buf_text(&totals->name);
    PT_TRY(pt_buf_check(&totals->name));
    struct pt_core_total *found;
    PT_TRY(find_total(totals, event, &found));
    if (found->parts[type] == PT_NONE)
        found->parts[type] = index;
    if (found->given || found->event != PT_NONE)
        return NULL;
    for (size_t i = 0; i < totals->types.list.len; i++) {
        if (found->parts[i] == PT_NONE)
            return NULL;
        event->flags &= events[found->parts[i]].flags | ~(uint32_t)PT_EVENT_NOT_SUPPORTED;
    }
    event->flags = (event->flags & ~(uint32_t)PT_EVENT_HAS_ATTR) | PT_EVENT_TOTAL;
    event->pmu = "";
    event->group = event->sources = 0;
    *total = found;
    return NULL;
}

static bool can_count(const struct pt_event *events, uint32_t part)
{
    return part != PT_NONE && !(events[part].flags & PT_EVENT_NOT_SUPPORTED);
}

/* A bit for each type that is known to have done nothing in this scope. */
static uint32_t unused_types(const struct pt_core_totals *totals, const struct pt_event *events,
                             const struct pt_cell *cells)
{
    uint32_t watched = 0, used = 0;
    PT_EACH (total, &totals->list) {
        for (size_t type = 0; type < totals->types.list.len; type++) {
            uint32_t part = total->parts[type];
            if (!can_count(events, part))
                continue;
            watched |= 1U << type;
            used |= (uint32_t)(cells[part].present && cells[part].status != PT_IDLE) << type;
        }
    }
    return watched & ~used;
}

void pt_core_totals_fill(const struct pt_core_totals *totals, const struct pt_event *events,
                         struct pt_cell *cells)
{
    uint32_t unused = unused_types(totals, events, cells);
    PT_EACH (total, &totals->list) {
        if (total->event == PT_NONE)
            continue;
        struct pt_cell *sum = &cells[total->event];
        bool lacks_type = false;
        for (size_t type = 0; type < totals->types.list.len; type++) {
            uint32_t part = total->parts[type];
            lacks_type |= !can_count(events, part) && !(unused >> type & 1);
            if (part == PT_NONE || !cells[part].present)
                continue;
            pt_cell_add(sum, &cells[part]);
            sum->runs = cells[part].runs;
        }
        if (lacks_type && pt_cell_has_value(sum)) {
            sum->status = PT_PARTIAL;
            pt_cell_explain(sum, PT_CAUSE_TYPE_CANNOT_COUNT);
        }
    }
}
