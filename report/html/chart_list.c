/* Which charts a group has, and which of them say so little that they are folded away. */
#include "report/explain/known.h"
#include "report/html/chart.h"

#include <math.h>

/* A line is flat if it moves by less than this share of its height. */
#define FLAT 0.02
/* Context is quiet below this share of what explain calls much. A level goes by its movement. */
#define QUIET 0.5
/* But a level that moves by this share of itself is not, unless it is tiny. */
#define WIDE_SWING 0.25
#define TINY 0.03

enum place {
    IN_SIGHT,
    FOLDED,
    NOWHERE
};

static bool is_quiet(const struct chart *chart, double much)
{
    double swing = chart->high - chart->low;
    if (chart->named->is_rate)
        return chart->high < QUIET * much;
    return swing < (swing > WIDE_SWING * chart->high ? TINY : QUIET) * much;
}

static bool says_little(const struct chart *chart)
{
    const struct chart_group *group = chart->group;
    const char *name = chart->named->name;
    bool of_context = chart->store == CHART_CONTEXT;
    if (group->notable && pt_keys_find(group->notable, name, strlen(name)) != PT_NONE)
        return false;
    if (!of_context && group->all_chosen)
        return false;
    const struct known_series *known = known_series(name, chart->named->is_metric);
    double swing = chart->high - chart->low;
    if (known->repeats || (of_context && is_quiet(chart, known->much)))
        return true;
    return swing <= FLAT * fabs(chart->high) && (of_context || !(chart->flags & PT_POINT_MISSING));
}

/* A row that both sides have is drawn once, with the first. */
static enum place place_row(struct chart *chart, size_t side, const struct pt_store_row *row)
{
    const struct chart_group *group = chart->group;
    for (size_t i = 0; i < group->side_count; i++) {
        const struct pt_store_row *same =
            pt_store_find(chart_side_store(&group->sides[i], chart->store), row->id);
        /* perf's output does not say that an event is a level, and a rate has another axis. */
        chart->rows[i] = same && same->is_rate == row->is_rate ? same : NULL;
    }
    if ((side && chart->rows[0]) || !chart_measure(chart))
        return NOWHERE;
    return says_little(chart) ? FOLDED : IN_SIGHT;
}

/* Calls `visit`, unless that is NULL, for the charts in one place. Returns their number. */
static size_t for_charts(const struct chart_group *group, enum chart_store store, enum place place,
                         void (*visit)(const struct chart *chart))
{
    size_t count = 0;
    for (size_t side = 0; side < group->side_count; side++) {
        PT_EACH (row, &chart_side_store(&group->sides[side], store)->rows) {
            struct chart chart = {group, store};
            if (place_row(&chart, side, row) != place)
                continue;
            count++;
            if (visit)
                visit(&chart);
        }
    }
    return count;
}

static void write_name(const struct chart *chart)
{
    html_put(chart->group->buf, "<span>%s</span>", chart->named->name);
}

void chart_list_write(const struct chart_group *group, bool of_context)
{
    struct pt_buf *buf = group->buf;
    enum chart_store store = of_context ? CHART_CONTEXT : CHART_LINES;
    size_t folded = for_charts(group, store, FOLDED, NULL);
    if (of_context && folded + for_charts(group, store, IN_SIGHT, NULL))
        pt_buf_puts(buf, "<h3>Context <small class=\"context range\"></small></h3>\n");
    bool any_in_sight = for_charts(group, store, IN_SIGHT, chart_write) > 0;
    if (folded) {
        html_put(buf, "<details class=\"folded\"%s><summary>Flat, small or repeating another: ",
                 any_in_sight || of_context ? "" : " open");
        for_charts(group, store, FOLDED, write_name);
        pt_buf_puts(buf, "</summary>\n");
        for_charts(group, store, FOLDED, chart_write);
        pt_buf_puts(buf, "</details>\n");
    }
    const struct pt_store *full = NULL;
    for (size_t side = 0; side < group->side_count; side++)
        if (chart_side_store(&group->sides[side], store)->full)
            full = chart_side_store(&group->sides[side], store);
    if (full)
        html_put(buf,
                 "<p class=\"hint\">Only the first %zu are drawn. Choose others with "
                 "-e and -M.</p>\n",
                 full->most_rows);
}
