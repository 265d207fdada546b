/* The figures that all of perf's layouts show, before they are text. */
#include "report/render/view_perf_parts.h"

#include <math.h>
#include <stdio.h>

static const char *without_filter(char room[PT_NAME_BYTES], const char *name)
{
    const char *filter = strstr(name, PT_FILTER_TERM);
    if (!filter)
        return name;
    const char *modifiers = strrchr(filter, '/') + 1;
    int size = snprintf(room, PT_NAME_BYTES, "%.*s%s%s", (int)(filter - name), name,
                        *modifiers && *modifiers != ':' ? ":" : "", modifiers);
    return size < PT_NAME_BYTES ? room : name;
}

const char *perf_event_name(char room[PT_NAME_BYTES], const struct pt_frame *frame,
                            const struct pt_event *event)
{
    const char *plain = without_filter(room, event->name);
    for (size_t i = 0; plain == room && i < frame->event_count; i++) {
        char other_room[PT_NAME_BYTES];
        const char *other = frame->events[i].name;
        if (strcmp(other, event->name) != 0 && !strcmp(without_filter(other_room, other), plain))
            return event->name;
    }
    return plain;
}

struct perf_metric perf_metric_of(const struct pt_frame_row *row)
{
    const struct pt_metric *metric = row->metric;
    struct perf_metric shown = {.value = row->cell->value};
    if (metric->event == PT_NONE || !metric->label || !*metric->label) {
        snprintf(shown.unit, sizeof shown.unit, "%s%s%s", metric->unit, *metric->unit ? "  " : "",
                 metric->name);
        return shown;
    }
    const char *prefix = " KMG";
    for (; !strcmp(metric->label, "/sec") && shown.value > 1000 && prefix[1]; prefix++)
        shown.value /= 1000;
    shown.percent = !strncmp(metric->label, "% ", 2);
    snprintf(shown.unit, sizeof shown.unit, "%.*s%s", *prefix != ' ', prefix,
             metric->label + (shown.percent ? 2 : 0));
    return shown;
}

const char *perf_status_note(const struct perf_line *line)
{
    bool of_metric = line->metric && line->metric->cell->status == PT_PARTIAL;
    if (line->event ? line->cell.status == PT_PARTIAL : of_metric)
        return PERF_PARTIAL;
    return of_metric ? "(metric partial)" : "";
}

const char *perf_scope_heading(const struct perf_place *place)
{
    return strcmp(place->scope_key, "thread") ? place->scope_key : "comm-pid";
}

const char *perf_absence(const struct pt_cell *cell)
{
    if (pt_cell_has_value(cell))
        return NULL;
    return cell->status == PT_NOT_SUPPORTED ? "<not supported>" : "<not counted>";
}

bool perf_is_whole(const struct pt_event *event)
{
    return !event->decimals && (event->scale == 0 || event->scale == 1);
}

long perf_share(const struct pt_cell *cell)
{
    /* A scaled value never looks measured. */
    long share = lround(cell->coverage * PT_PRINTED_WHOLE);
    return PT_MIN(share, PT_PRINTED_WHOLE - (cell->status == PT_SCALED));
}

double perf_spread(const struct pt_cell *cell)
{
    bool counted = pt_cell_has_value(cell) && cell->value != 0;
    double percent = counted ? 100 * cell->stderr_of_mean / cell->value : 0;
    return isfinite(percent) ? percent : -1;
}
