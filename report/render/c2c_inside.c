#include "report/render/c2c_inside.h"

#include "lib/base/parse.h"

#include <inttypes.h>

enum {
    MOST_ROWS = 16,
    MOST_NAMED_THREADS = 2
};

/* One instruction at one offset, with all its threads. */
struct group {
    const struct c2c_offset *first;
    size_t threads;
    struct pt_c2c_stats stats;
};

void c2c_add_counts(struct grid *grid, const struct pt_c2c_stats *totals,
                    const struct pt_c2c_stats *stats)
{
    static const enum pt_c2c_field fields[] = {PT_C2C_TOT_HITM, PT_C2C_RMT_HITM, PT_C2C_TOT_PEER,
                                               PT_C2C_LOAD,     PT_C2C_STORE,    PT_C2C_NOPARSE};
    for (size_t i = 0; i < PT_COUNT(fields); i++) {
        if (totals->of[fields[i]])
            grid_count(grid, stats->of[fields[i]]);
        else
            grid_text(grid, OUT_PLAIN, "");
    }
}

enum out_style c2c_verdict_style(enum c2c_verdict verdict)
{
    return verdict == C2C_FALSE_SHARING  ? OUT_RED
           : verdict == C2C_TRUE_SHARING ? OUT_YELLOW
                                         : OUT_PLAIN;
}

static void add_latency(struct grid *grid, const struct group *group, enum c2c_wait from,
                        enum c2c_wait to)
{
    struct c2c_latency sum = {0};
    for (size_t i = 0; i < group->threads; i++)
        for (enum c2c_wait wait = from; wait <= to; wait++)
            c2c_add_latency(&sum, group->first[i].latencies[wait]);
    if (sum.loads)
        grid_printf(grid, OUT_PLAIN, "%.0f", c2c_mean_latency(sum));
    else
        grid_text(grid, OUT_PLAIN, "");
}

static struct pt_error *add_places(struct grid *grid, const struct group *group, bool nodes)
{
    pt_ints list = {0};
    struct pt_error *error = NULL;
    for (size_t i = 0; i < group->threads; i++)
        PT_EACH (number, nodes ? &group->first[i].nodes : &group->first[i].cpus)
            error = error ? error : c2c_list_add(&list, *number);
    struct pt_buf text = {0};
    pt_print_list(&text, &list);
    grid_buf(grid, OUT_PLAIN, &text);
    pt_vec_deinit(&list);
    return error;
}

static struct pt_error *add_group(struct grid *grid, const struct c2c_line *line,
                                  const struct group *group)
{
    const struct c2c_offset *first = group->first;
    struct pt_buf text = {0};
    grid_printf(grid, OUT_PLAIN, "0x%02x", first->offset);
    pt_buf_printf(&text, first->variable_offset ? "%s+0x%" PRIx64 : "%s", first->variable,
                  first->variable_offset);
    grid_buf(grid, OUT_PLAIN, &text);
    c2c_add_counts(grid, &line->stats, &group->stats);
    add_latency(grid, group, C2C_WAIT_LCL_HITM, C2C_WAIT_PEER);
    add_latency(grid, group, C2C_WAIT_OTHER, C2C_WAIT_OTHER);
    if (group->threads > MOST_NAMED_THREADS)
        pt_buf_printf(&text, "%zu threads", group->threads);
    for (size_t i = 0; group->threads <= MOST_NAMED_THREADS && i < group->threads; i++)
        pt_buf_printf(&text, "%s%s", i ? ", " : "", first[i].thread);
    grid_buf(grid, OUT_PLAIN, &text);
    PT_TRY(add_places(grid, group, false));
    PT_TRY(add_places(grid, group, true));
    if (*first->function)
        grid_text(grid, OUT_PLAIN, first->function);
    else if (first->in_file)
        grid_printf(grid, OUT_PLAIN, "%s+0x%" PRIx64, first->object, first->object_offset);
    else
        grid_printf(grid, OUT_PLAIN, "0x%" PRIx64, first->ip);
    grid_text(grid, OUT_PLAIN, *first->source ? first->source : first->object);
    return NULL;
}

static int by_position(const void *left, const void *right)
{
    const struct group *a = left, *b = right;
    return (a->first > b->first) - (a->first < b->first);
}

static int by_weight(const void *left, const void *right)
{
    const struct pt_c2c_stats *a = &((const struct group *)left)->stats;
    const struct pt_c2c_stats *b = &((const struct group *)right)->stats;
    const uint64_t pairs[][2] = {{pt_c2c_contended(b), pt_c2c_contended(a)},
                                 {b->of[PT_C2C_NR_ENTRIES], a->of[PT_C2C_NR_ENTRIES]}};
    int order = c2c_order(pairs, PT_COUNT(pairs));
    return order ? order : by_position(left, right);
}

/* `groups` has room for one for each offset. Returns how many there are; the `most` busiest come
 * first. */
static size_t make_groups(const struct c2c_line *line, struct group *groups, size_t most)
{
    size_t count = 0;
    PT_EACH (offset, &line->offsets) {
        if (!count || offset->offset != offset[-1].offset || offset->ip != offset[-1].ip)
            groups[count++].first = offset;
        groups[count - 1].threads++;
        for (int field = 0; field < PT_C2C_FIELDS; field++)
            groups[count - 1].stats.of[field] += offset->stats.of[field];
    }
    qsort(groups, count, sizeof *groups, by_weight);
    qsort(groups, PT_MIN(count, most), sizeof *groups, by_position);
    return count;
}

struct pt_error *c2c_show_inside(const struct c2c_result *result, size_t index, bool in_full,
                                 struct out *out, enum out_format format)
{
    static const struct grid_column columns[] = {
        {"offset", true},    {"variable", false}, C2C_COUNT_COLUMNS, {"HITM cyc", true},
        {"load cyc", true},  {"threads", false},  {"CPUs", false},   {"nodes", false},
        {"function", false}, {"where", false}};
    const struct c2c_line *line = &result->lines.at[index];
    struct group *groups = calloc(line->offsets.len, sizeof *groups);
    if (!groups)
        return pt_fail_memory();
    size_t most = in_full ? SIZE_MAX : MOST_ROWS, count = make_groups(line, groups, most);
    const char *place = *line->variables ? line->variables : line->mapping;
    grid_say(out, format, OUT_BOLD, "Line %zu, 0x%" PRIx64 "%s%s: %s", index + 1, line->address,
             *place ? " in " : "", place, c2c_verdict_name(line->verdict));
    grid_say(out, format, OUT_PLAIN, "  %s", line->evidence);
    struct grid grid = {.columns = columns, .count = PT_COUNT(columns), .indent = 2};
    struct pt_error *error = NULL;
    for (size_t i = 0; i < PT_MIN(count, most) && !error; i++)
        error = add_group(&grid, line, &groups[i]);
    free(groups);
    error = pt_error_first(error, grid_write(&grid, out, format));
    if (count > most)
        grid_say(out, format, OUT_DIM, "  and %zu quieter ones: see --offsets", count - most);
    return error;
}
