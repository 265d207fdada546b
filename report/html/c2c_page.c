/* The page of `perftape c2c`. */
#include "lib/base/parse.h"
#include "report/html/html.h"
#include "report/html/page.h"

enum {
    MOST_LINES = 100,
    MOST_LINE_BYTES = 1500000, /* of all lines together */
    MOST_THREADS = 32,         /* in a line's map */
    MOST_ACCESSES = 64,        /* in a line's table */
    MOST_PARTS = 500,
    WORD_BYTES = 8,
};

struct toucher {
    uint32_t id;
    const char *name;
    uint64_t samples;
};

struct touchers {
    PT_VEC(struct toucher) list;
    struct pt_keys ids;
};

static int busiest_first(const void *left, const void *right)
{
    const struct toucher *a = left, *b = right;
    if (a->samples != b->samples)
        return a->samples < b->samples ? 1 : -1;
    return (a->id > b->id) - (a->id < b->id);
}

static struct pt_error *find_touchers(const struct c2c_line *line, struct touchers *touchers)
{
    PT_EACH (access, &line->offsets) {
        uint32_t number;
        PT_TRY(pt_keys_add(&touchers->ids, &access->thread_id, sizeof access->thread_id, &number));
        if (number == touchers->list.len)
            PT_TRY(pt_vec_push(&touchers->list,
                               (struct toucher){access->thread_id, access->thread, 0}));
        touchers->list.at[number].samples += access->stats.of[PT_C2C_NR_ENTRIES];
    }
    if (touchers->list.len)
        qsort(touchers->list.at, touchers->list.len, sizeof *touchers->list.at, busiest_first);
    return NULL;
}

/* A sample does not say how wide its access was: a box reaches the next offset or word. */
static void write_boxes(struct pt_buf *buf, const struct c2c_line *line, uint32_t thread_id,
                        uint32_t line_size)
{
    const struct c2c_offset *at = line->offsets.at, *end = at + line->offsets.len;
    while (at < end) {
        const struct c2c_offset *first = at;
        uint64_t loads = 0, stores = 0, contended = 0;
        for (; at < end && at->offset == first->offset; at++) {
            if (at->thread_id != thread_id)
                continue;
            loads += at->stats.of[PT_C2C_LOAD];
            stores += at->stats.of[PT_C2C_STORE];
            contended += pt_c2c_contended(&at->stats);
        }
        if (!loads && !stores)
            continue;
        uint32_t stop = PT_MIN(at < end ? at->offset : line_size,
                               (first->offset / WORD_BYTES + 1) * WORD_BYTES);
        html_put(buf,
                 "<span class=\"%s%s\" style=\"left:%.2f%%;width:%.2f%%\" title=\"offset 0x%x%s%s: "
                 "%s loads (%s contended), %s stores\">%s%s %s</span>",
                 stores ? "writes" : "reads", contended ? " contended" : "",
                 100.0 * first->offset / line_size, 100.0 * (stop - first->offset) / line_size,
                 first->offset, *first->variable ? ", " : "", first->variable,
                 html_count(loads).text, html_count(contended).text, html_count(stores).text,
                 loads ? "R" : "", stores ? "W" : "", contended ? html_count(contended).text : "");
    }
}

static struct pt_error *write_map(struct pt_buf *buf, const struct c2c_line *line,
                                  uint32_t line_size)
{
    struct touchers touchers = {0};
    struct pt_error *error = find_touchers(line, &touchers);
    size_t shown = PT_MIN(touchers.list.len, MOST_THREADS);
    pt_buf_puts(buf, "<div class=\"map\"><span class=\"label\">Offset in bytes</span>"
                     "<div class=\"offsets\">");
    for (uint32_t part = 0; part < 8; part++)
        html_put(buf, "<span>0x%x</span>", part * line_size / 8);
    pt_buf_puts(buf, "</div>\n");
    for (size_t i = 0; i < shown; i++) {
        html_put(buf, "<span>%s</span><div class=\"bytes\">", touchers.list.at[i].name);
        write_boxes(buf, line, touchers.list.at[i].id, line_size);
        pt_buf_puts(buf, "</div>\n");
    }
    pt_buf_puts(buf, "</div>\n");
    html_omitted(buf, touchers.list.len - shown, "threads", "See the text report");
    pt_vec_deinit(&touchers.list);
    pt_keys_deinit(&touchers.ids);
    return error;
}

static void write_counts(struct pt_buf *buf, const struct pt_c2c_stats *stats)
{
    html_put(buf,
             "<td class=\"number\">%s</td><td class=\"number\">%s</td><td class=\"number\">%s</td>",
             html_count(stats->of[PT_C2C_LOAD]).text, html_count(pt_c2c_contended(stats)).text,
             html_count(stats->of[PT_C2C_STORE]).text);
}

#define COUNT_TITLES                                                                               \
    "<th class=\"number\">Loads</th><th class=\"number\">Contended</th>"                           \
    "<th class=\"number\">Stores</th>"

static void write_access(struct pt_buf *buf, const struct c2c_offset *access)
{
    struct c2c_latency all = {0};
    for (int wait = 0; wait < C2C_WAITS; wait++)
        c2c_add_latency(&all, access->latencies[wait]);
    html_put(buf, "<tr><td class=\"number\">0x%x</td><td>%s", access->offset, access->variable);
    if (*access->variable && access->variable_offset)
        html_put(buf, "+0x%llx", (unsigned long long)access->variable_offset);
    html_put(buf, "</td><td>%s</td><td>%s", access->thread, access->function);
    if (!*access->function && access->in_file)
        html_put(buf, "%s+0x%llx", access->object, (unsigned long long)access->object_offset);
    html_put(buf, " <small>0x%llx %s</small></td>", (unsigned long long)access->ip,
             *access->source ? access->source : access->object);
    write_counts(buf, &access->stats);
    html_put(buf, "<td class=\"number\">%s</td></tr>\n",
             html_real(round(c2c_mean_latency(all))).text);
}

static void write_window(struct pt_buf *buf, const struct c2c_result *result,
                         struct c2c_window window)
{
    if (window.run && result->runs > 1)
        html_put(buf, " · run %u", window.run);
    if (result->over_time)
        html_window(buf, window.epoch_ns, window.start_ns, window.end_ns);
}

static struct pt_error *write_line(struct pt_buf *buf, const struct c2c_result *result,
                                   const struct c2c_line *line)
{
    static const char *const tones[] = {"bad", "warn", "", "", ""};
    html_put(
        buf,
        "<section class=\"cache-line\">\n<div class=\"heading\"><h2><code>0x%llx</code> %s</h2>"
        "<span class=\"tag %s\">%s</span></div>\n<p>%s</p>\n"
        "<p class=\"hint\">%s contended loads · %s loads · %s stores%s%s",
        (unsigned long long)line->address, line->variables, tones[line->verdict],
        c2c_verdict_name(line->verdict), line->evidence,
        html_count(pt_c2c_contended(&line->stats)).text,
        html_count(line->stats.of[PT_C2C_LOAD]).text, html_count(line->stats.of[PT_C2C_STORE]).text,
        *line->mapping ? " · " : "", line->mapping);
    write_window(buf, result, line->window);
    pt_buf_puts(buf, "</p>\n");
    PT_TRY(write_map(buf, line, result->line_size));
    size_t shown = PT_MIN(line->offsets.len, MOST_ACCESSES);
    pt_buf_puts(
        buf,
        "<details><summary>Accesses by offset</summary><div class=\"scroll\"><table>\n"
        "<tr><th "
        "class=\"number\">Offset</th><th>Variable</th><th>Thread</th><th>Code</th>" COUNT_TITLES
        "<th class=\"number\">Mean load <small>cycles</small></th></tr>\n");
    for (size_t i = 0; i < shown; i++)
        write_access(buf, &line->offsets.at[i]);
    pt_buf_puts(buf, "</table></div>\n");
    html_omitted(buf, line->offsets.len - shown, "accesses", "See the text report");
    pt_buf_puts(buf, "</details>\n</section>\n");
    return NULL;
}

/* NULL if there is nothing to add to the figures. */
static const char *why_no_lines(const struct c2c_result *result, bool incomplete)
{
    if (!result->totals.of[PT_C2C_NR_ENTRIES])
        return "There are no samples, so nothing is known about contention.";
    if (pt_c2c_is_blind(&result->totals))
        return "These samples cannot show contention. --all shows every line, and who touched it.";
    if (pt_c2c_contended(&result->totals))
        return NULL;
    if (incomplete || result->lost_samples)
        return "Samples were lost, so contention cannot be ruled out. Those that are left show "
               "none.";
    return "No sampled load found its line in another core's cache. --all shows every line.";
}

static struct pt_error *write_lines(struct pt_buf *buf, const struct c2c_result *result,
                                    bool incomplete)
{
    if (!result->lines.len) {
        const char *why = why_no_lines(result, incomplete);
        if (why)
            html_put(buf, "<p class=\"notice\">%s</p>\n", why);
        return NULL;
    }
    pt_buf_puts(
        buf,
        "<ul class=\"legend\"><li class=\"reads\">R: only loads</li>"
        "<li class=\"writes\">W: stores</li><li class=\"contended\">"
        "outlined, with a number: that many loads took the line from another core</li></ul>\n");
    size_t shown = 0, start = buf->len;
    while (shown < PT_MIN(result->lines.len, MOST_LINES) && buf->len - start < MOST_LINE_BYTES)
        PT_TRY(write_line(buf, result, &result->lines.at[shown++]));
    html_omitted(buf, result->ranked_count - shown, "lines",
                 shown < result->lines.len ? "Use --format csv for all" : "-n shows more");
    return NULL;
}

static void write_parts(struct pt_buf *buf, const struct c2c_result *result)
{
    if (result->parts.len < 2)
        return;
    size_t shown = PT_MIN(result->parts.len, MOST_PARTS);
    pt_buf_puts(buf, "<section>\n<h2>Samples by part</h2>\n<div class=\"scroll\"><table>\n"
                     "<tr><th></th>" COUNT_TITLES "</tr>\n");
    for (size_t i = 0; i < shown; i++) {
        html_put(buf, "<tr><th>%s", result->parts.at[i].scope);
        write_window(buf, result, result->parts.at[i].window);
        pt_buf_puts(buf, "</th>");
        write_counts(buf, &result->parts.at[i].stats);
        pt_buf_puts(buf, "</tr>\n");
    }
    pt_buf_puts(buf, "</table></div>\n");
    html_omitted(buf, result->parts.len - shown, "rows", "Use --stats --format csv for all");
    pt_buf_puts(buf, "</section>\n");
}

static void write_summary(struct pt_buf *buf, const struct c2c_result *result)
{
    const struct pt_c2c_stats *totals = &result->totals;
    pt_buf_puts(buf, "<div class=\"tiles\">");
    html_tile(buf, html_count(totals->of[PT_C2C_NR_ENTRIES]).text, "", "samples", "");
    html_tile(buf, html_count(totals->of[PT_C2C_LOAD]).text, "", "loads", "");
    html_tile(buf, html_count(totals->of[PT_C2C_STORE]).text, "", "stores", "");
    html_tile(buf, html_count(pt_c2c_contended(totals)).text, "", "contended loads", "");
    if (result->line_count) {
        html_tile(buf, html_count(result->contended_count).text, "", "contended lines", "");
        html_tile(buf, html_count(result->line_count).text, "", "lines sampled", "");
    }
    pt_buf_puts(buf, "</div>\n");
}

struct pt_error *html_c2c_page(struct out *out, const struct c2c_result *result,
                               const struct properties *about, bool incomplete)
{
    struct pt_buf *buf = &out->buf;
    html_begin(out, "c2c", "Memory accesses by cache line", about);
    write_summary(buf, result);
    PT_TRY(write_lines(buf, result, incomplete));
    write_parts(buf, result);
    pt_buf_puts(buf, "<div class=\"columns\">\n<section>\n<h2>All samples</h2>\n<table>\n");
    for (enum pt_c2c_field field = 0; field < PT_C2C_FIELDS; field++)
        html_put(buf, "<tr><th>%s <small>%s</small></th><td class=\"number\">%s</td></tr>\n",
                 pt_c2c_meaning(field), pt_c2c_name(field),
                 html_count(result->totals.of[field]).text);
    pt_buf_puts(buf, "</table>\n</section>\n");
    pt_buf_puts(buf, "<section>\n<h2>Machine and recording</h2>\n");
    html_properties(buf, about);
    pt_buf_puts(buf, "</section>\n</div>\n");
    html_end(buf);
    return pt_buf_check(buf);
}
