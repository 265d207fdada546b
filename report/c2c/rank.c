/* From a tally to a result: gathers the sites into lines, and ranks them. */
#include "lib/base/buf.h"
#include "report/c2c/line.h"

#include <string.h>

/* Enough of a line to rank it; only those that are shown get more. */
struct candidate {
    uint64_t start_ns, address;
    uint64_t ranked, contended, samples;
    uint32_t run;
    uint32_t first_site; /* an index plus 1 */
};

struct ranking {
    struct c2c_builder builder;
    struct pt_keys keys;
    PT_VEC(struct candidate) candidates;
    PT_VEC(uint32_t) next_site; /* of the same line */
};

static struct c2c_window window_at(const struct c2c_tally *tally, uint32_t run, uint64_t start_ns)
{
    const struct c2c_run_time *time = run ? &tally->run_times.at[run - 1] : NULL;
    if (!time || !time->window_ns)
        return (struct c2c_window){run, 0, 0};
    uint64_t end_ns = start_ns + PT_MIN(time->window_ns, UINT64_MAX - start_ns) - time->shift_ns;
    start_ns -= PT_MIN(start_ns, time->shift_ns);
    return (struct c2c_window){run, PT_MAX(start_ns, time->range.from_ns),
                               PT_MIN(end_ns, time->range.until_ns), time->epoch_ns};
}

static struct c2c_part_key part_key(const struct c2c_tally *tally, uint32_t number)
{
    struct c2c_part_key key;
    memcpy(&key, tally->part_keys.list.at[number].bytes, sizeof key);
    return key;
}

static int compare_parts(const void *left, const void *right, void *tally)
{
    struct c2c_part_key a = part_key(tally, *(const uint32_t *)left);
    struct c2c_part_key b = part_key(tally, *(const uint32_t *)right);
    const uint64_t pairs[][2] = {
        {a.run, b.run}, {a.start_ns, b.start_ns}, {(uint32_t)a.id, (uint32_t)b.id}};
    return c2c_order(pairs, PT_COUNT(pairs));
}

static struct pt_error *add_part(struct c2c_builder *builder, uint32_t number)
{
    const struct c2c_tally *tally = builder->tally;
    enum pt_scope scope = tally->query->rows->scope;
    struct c2c_part_key key = part_key(tally, number);
    struct c2c_part part = {window_at(tally, key.run, key.start_ns), "", tally->parts.at[number]};
    if (scope == PT_SCOPE_THREAD)
        c2c_builder_add_thread(builder, (uint32_t)key.id);
    else if (scope == PT_SCOPE_ALL || key.id < 0)
        pt_buf_puts(&builder->text, key.id < 0 ? "unknown" : "all");
    else
        pt_buf_printf(&builder->text, "%s%d", scope == PT_SCOPE_CPU ? "CPU" : "N", key.id);
    PT_TRY(c2c_builder_take_text(builder, &part.scope));
    return pt_vec_push(&builder->result->parts, part);
}

static struct pt_error *add_parts(struct c2c_builder *builder, struct c2c_tally *tally)
{
    PT_VEC(uint32_t) order = {0};
    PT_TRY(pt_vec_resize(&order, tally->parts.len));
    for (uint32_t i = 0; i < order.len; i++)
        order.at[i] = i;
    qsort_r(order.at, order.len, sizeof *order.at, compare_parts, tally);
    struct pt_error *error = NULL;
    for (size_t i = 0; i < order.len && !error; i++)
        error = add_part(builder, order.at[i]);
    pt_vec_deinit(&order);
    return error;
}

static struct pt_error *gather(struct ranking *ranking, uint32_t site)
{
    const struct c2c_tally *tally = ranking->builder.tally;
    struct c2c_site_key key = c2c_site_key(tally, site);
    uint64_t mask = ~(uint64_t)(tally->query->line_size - 1);
    struct {
        struct c2c_byte byte;
        uint64_t run, start_ns;
    } identity = {c2c_places_byte(&tally->places, &key.origin, key.address),
                  tally->places.threads.at[key.origin.thread].run, key.start_ns};
    identity.byte.position &= mask;
    uint32_t number;
    PT_TRY(pt_keys_add(&ranking->keys, &identity, sizeof identity, &number));
    if (number == ranking->candidates.len)
        PT_TRY(
            pt_vec_push(&ranking->candidates, (struct candidate){key.start_ns, key.address & mask,
                                                                 .run = (uint32_t)identity.run}));
    struct candidate *line = &ranking->candidates.at[number];
    ranking->next_site.at[site] = line->first_site;
    line->first_site = site + 1;
    for (uint32_t at = tally->sites.at[site].first_count; at; at = tally->counts.at[at - 1].next) {
        const struct c2c_count *count = &tally->counts.at[at - 1];
        line->samples += count->samples;
        line->ranked += count->samples * pt_c2c_count(count->access, tally->query->rank);
        line->contended += count->samples * (pt_c2c_count(count->access, PT_C2C_TOT_HITM) +
                                             pt_c2c_count(count->access, PT_C2C_TOT_PEER));
    }
    return NULL;
}

static int compare_windows(const struct candidate *a, const struct candidate *b,
                           const struct pt_query *rows)
{
    const uint64_t pairs[][2] = {{a->run, b->run}, {a->start_ns, b->start_ns}};
    return rows->per_run || pt_query_over_time(rows) ? c2c_order(pairs, PT_COUNT(pairs)) : 0;
}

static int compare_candidates(const void *left, const void *right, void *tally)
{
    const struct candidate *a = left, *b = right;
    const uint64_t pairs[][2] = {{b->ranked, a->ranked},   {b->contended, a->contended},
                                 {b->samples, a->samples}, {a->run, b->run},
                                 {a->address, b->address}, {a->first_site, b->first_site}};
    int order = compare_windows(a, b, ((const struct c2c_tally *)tally)->query->rows);
    return order ? order : c2c_order(pairs, PT_COUNT(pairs));
}

static struct pt_error *add_lines(struct ranking *ranking, struct c2c_tally *tally)
{
    const struct c2c_query *query = tally->query;
    struct c2c_result *result = ranking->builder.result;
    PT_TRY(pt_vec_resize(&ranking->next_site, tally->sites.len));
    PT_TRY(pt_vec_reserve(&ranking->candidates, 1));
    for (uint32_t i = 0; i < tally->sites.len; i++)
        PT_TRY(gather(ranking, i));
    pt_keys_deinit(&ranking->keys);

    size_t kept = 0;
    struct candidate *lines = ranking->candidates.at;
    result->line_count = ranking->candidates.len;
    PT_EACH (line, &ranking->candidates) {
        result->contended_count += line->contended != 0;
        /* The usual ranking also shows lines that only peers hit, as on Arm. */
        if (query->all || (query->rank == PT_C2C_TOT_HITM ? line->contended : line->ranked))
            lines[kept++] = *line;
    }
    result->ranked_count = kept;
    qsort_r(lines, kept, sizeof *lines, compare_candidates, tally);
    for (size_t i = 0, first = 0; i < kept; i++) {
        if (compare_windows(&lines[first], &lines[i], query->rows))
            first = i;
        if (query->most_lines && i - first >= query->most_lines)
            continue;
        struct c2c_line line = {.window = window_at(tally, lines[i].run, lines[i].start_ns),
                                .address = lines[i].address};
        PT_TRY(pt_vec_push(&result->lines, line));
        PT_TRY(c2c_line_fill(&ranking->builder, &result->lines.at[result->lines.len - 1],
                             lines[i].first_site, ranking->next_site.at));
    }
    return NULL;
}

struct pt_error *c2c_tally_result(struct c2c_tally *tally, struct c2c_result *result)
{
    const struct c2c_query *query = tally->query;
    *result = (struct c2c_result){.totals = tally->totals,
                                  .runs = tally->timeline.run,
                                  .line_size = query->line_size,
                                  .over_time = pt_query_over_time(query->rows),
                                  .rank = query->rank,
                                  .lost_samples = tally->lost_samples};
    c2c_places_sort(&tally->places);
    struct ranking ranking = {.builder = {.tally = tally, .result = result}};
    struct pt_error *error = add_parts(&ranking.builder, tally);
    if (!error)
        error = add_lines(&ranking, tally);
    c2c_builder_deinit(&ranking.builder);
    pt_keys_deinit(&ranking.keys);
    pt_vec_deinit(&ranking.candidates);
    pt_vec_deinit(&ranking.next_site);
    return error;
}
