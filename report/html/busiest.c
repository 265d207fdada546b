#include "report/html/busiest.h"

#include <math.h>

enum {
    USUAL_ENTRY_BYTES = 30,
    /* Time is made coarser until so many tasks would fit, even if they never rest. */
    FEWEST_TASKS = 48,
    FEWEST_SLOTS = 16,
};

static void write_thread(struct pt_buf *buf, const struct threads *threads,
                         const struct thread_row *row)
{
    double share = threads->total > 0 ? 100 * row->rank / threads->total : 0;
    html_put(buf, "<tr><th>%s</th><td class=\"share\">", row->name);
    if (pt_cell_has_value(row->cells))
        html_put(buf, "<span>%.1f%%</span><div><i style=\"width:%.1f%%\"></i></div>", share, share);
    pt_buf_puts(buf, "</td>");
    for (size_t i = 0; i < threads->column_count; i++) {
        const struct pt_cell *cell = &row->cells[i];
        char text[PT_NUMBER_BYTES];
        struct value value = value_of_cell(cell);
        html_put(buf, "<td class=\"number\" data-column=\"%s\">%s", threads->columns[i].name,
                 value_for_people(&value, text));
        if (cell->present && cell->status != PT_MEASURED && cell->status != PT_IDLE)
            html_put(buf, " <small>%s</small>", pt_status_name(cell->status));
        pt_buf_puts(buf, "</td>");
    }
    pt_buf_puts(buf, "</tr>\n");
}

static void open_table(struct pt_buf *buf, const struct threads *threads)
{
    size_t shown = PT_MIN(threads->count, THREADS_SHOWN);
    const char *plural = threads->are_processes ? "processes" : "threads";
    html_put(buf,
             "<div class=\"threads\">\n<h3>Busiest %s <small class=\"range\"></small></h3>\n"
             "<div class=\"scroll\"><table>\n<thead><tr><th>%s</th><th>Share of %s</th>",
             plural, threads->are_processes ? "Process" : "Thread", threads->columns->name);
    for (size_t i = 0; i < threads->column_count; i++)
        html_put(buf, "<th class=\"number\">%s <small>%s</small></th>", threads->columns[i].name,
                 threads->columns[i].unit);
    pt_buf_puts(buf, "</tr></thead>\n<tbody>\n");
    for (size_t i = 0; i < shown; i++)
        write_thread(buf, threads, &threads->rows[i]);
    pt_buf_puts(buf, "</tbody></table></div>\n");
    html_omitted(buf, threads->count - shown, plural,
                 threads->are_processes ? "See perftape report --per-process"
                                        : "See perftape report --per-thread");
}

/* Leaves out a table that would only repeat the other. Returns how many there are. */
static size_t choose_tables(struct page_run *run, struct threads *tables[2])
{
    size_t count = 0;
    if (run->processes.count > (run->threads.count > 1))
        tables[count++] = &run->processes;
    if (run->threads.count > run->processes.count)
        tables[count++] = &run->threads;
    return count;
}

void busiest_write_totals(struct pt_buf *buf, struct page_run *run)
{
    struct threads *tables[2];
    for (size_t i = 0, count = choose_tables(run, tables); i < count; i++) {
        open_table(buf, tables[i]);
        pt_buf_puts(buf, "</div>\n");
    }
}

struct candidate {
    uint32_t task;
    double total, peak; /* of the first column; the second is a rate */
    double rank;
};

static int by_rank(const void *left, const void *right)
{
    const struct candidate *a = left, *b = right;
    if (a->rank != b->rank)
        return a->rank < b->rank ? 1 : -1;
    return (a->task > b->task) - (a->task < b->task);
}

/* The busiest of the whole run, and then those with the highest peak, which lead in some range. */
static void rank_tasks(const struct task_series *series, struct candidate *list)
{
    size_t count = series->tasks.len, leaders = PT_MIN(count, THREADS_SHOWN);
    PT_EACH (entry, &series->entries) {
        const struct pt_span *slot = &series->slots.at[entry->slot];
        struct candidate *candidate = &list[entry->task];
        double value = entry->counts.values[0];
        candidate->task = entry->task;
        candidate->rank = candidate->total += value;
        candidate->peak = fmax(candidate->peak, value / (double)(slot->end_ns - slot->start_ns));
    }
    qsort(list, count, sizeof *list, by_rank);
    for (size_t i = leaders; i < count; i++)
        list[i].rank = list[i].peak;
    qsort(list + leaders, count - leaders, sizeof *list, by_rank);
}

/* The slot, two bits of flags for each column, and the columns. */
static void write_entry(struct pt_buf *buf, const struct threads *threads, size_t slot,
                        const struct task_counts *counts)
{
    unsigned flags = 0;
    for (size_t i = 0; i < threads->column_count; i++)
        flags |= (unsigned)counts->flags[i] << 2 * i;
    pt_buf_printf(buf, "%zu,%u", slot, flags);
    for (size_t i = 0; i < threads->column_count; i++) {
        pt_buf_byte(buf, ',');
        html_json_count(buf, counts->values[i]);
    }
}

static void write_task(struct pt_buf *buf, const struct threads *threads, const struct task *task)
{
    const struct task_entry *entries = threads->series.entries.at;
    pt_buf_puts(buf, "{\"name\":");
    html_json_text(buf, task->name);
    pt_buf_puts(buf, ",\"entries\":[");
    for (uint32_t i = task->first; i != PT_NONE; i = entries[i].next) {
        pt_buf_puts(buf, i == task->first ? "" : ",");
        write_entry(buf, threads, entries[i].slot, &entries[i].counts);
    }
    pt_buf_puts(buf, "]}");
}

/* `others` has a zeroed element for each slot. */
static void write_series(const struct chart_group *group, const struct threads *threads,
                         const struct candidate *list, struct task_counts *others,
                         size_t most_bytes)
{
    const struct task_series *series = &threads->series;
    const struct task_entry *entries = series->entries.at;
    struct pt_buf *buf = group->buf;
    size_t start = buf->len, named = 0;
    pt_buf_printf(buf, "<script type=\"application/json\">{\"hasTotals\":%s,\"columns\":[",
                  threads->several_runs ? "false" : "true");
    for (size_t i = 0; i < threads->column_count; i++) {
        pt_buf_puts(buf, i ? "," : "");
        html_json_text(buf, threads->columns[i].name);
    }
    pt_buf_puts(buf, "],\"times\":");
    chart_group_json_times(group, group->sides, series->slots.at, series->slots.len);
    pt_buf_puts(buf, ",\"tasks\":[");
    for (; named < series->tasks.len && buf->len - start < most_bytes; named++) {
        pt_buf_puts(buf, named ? "," : "");
        write_task(buf, threads, &series->tasks.at[list[named].task]);
    }
    for (size_t i = named; i < series->tasks.len; i++)
        for (uint32_t at = series->tasks.at[list[i].task].first; at != PT_NONE;
             at = entries[at].next)
            task_counts_add(&others[entries[at].slot], &entries[at].counts);
    pt_buf_printf(buf, "],\"unnamed\":%zu,\"others\":[", series->tasks.len - named);
    for (size_t slot = 0; named < series->tasks.len && slot < series->slots.len; slot++) {
        pt_buf_puts(buf, slot ? "," : "");
        write_entry(buf, threads, slot, &others[slot]);
    }
    pt_buf_puts(buf, "]}</script>");
}

static struct pt_error *write_table(const struct chart_group *group, struct threads *threads,
                                    size_t most_bytes)
{
    struct task_series *series = &threads->series;
    size_t room = most_bytes / USUAL_ENTRY_BYTES,
           fewest = PT_MAX(room / FEWEST_TASKS, FEWEST_SLOTS);
    /* A slot's times take as much as an entry. */
    while (series->entries.len + series->slots.len > room && series->slots.len > fewest)
        task_series_thin(series, PT_MAX(series->slots.len / 2, fewest));
    struct candidate *list = calloc(series->tasks.len + 1, sizeof *list);
    struct task_counts *others = calloc(series->slots.len + 1, sizeof *others);
    bool fits = list && others;
    if (fits) {
        rank_tasks(series, list);
        open_table(group->buf, threads);
        write_series(group, threads, list, others, most_bytes);
        pt_buf_puts(group->buf, "</div>\n");
    }
    free(list);
    free(others);
    return fits ? NULL : pt_fail_memory();
}

struct pt_error *busiest_write(const struct chart_group *group, size_t most_bytes)
{
    struct threads *tables[2];
    for (size_t i = 0, count = choose_tables(group->sides->run, tables); i < count; i++)
        PT_TRY(write_table(group, tables[i], most_bytes / count));
    return NULL;
}
