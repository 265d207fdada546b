#include "report/diff/contention.h"

#include <string.h>

#define UNNAMED "[unknown]"

struct diff_sampled_run {
    struct diff_origin origin;
    bool partial, blind, has_symbols;
};

/* The contended loads of one run, by name. */
struct loads {
    struct pt_keys names;
    PT_VEC(uint64_t) counts;
};

void diff_contention_begin(struct diff_contention *contention, struct diff_matching *matching,
                           const struct pt_query *query)
{
    contention->matching = matching;
    contention->per_run = query->per_run;
    contention->rows = (struct pt_query){.cpus = query->cpus};
    pt_query_take_time(&contention->rows, query);
    contention->query = (struct c2c_query){
        .rows = &contention->rows, .line_size = C2C_USUAL_LINE_SIZE, .rank = PT_C2C_TOT_HITM};
    contention->tally.query = &contention->query;
}

void diff_contention_deinit(struct diff_contention *contention)
{
    c2c_tally_deinit(&contention->tally);
    for (int side = 0; side < DIFF_SIDES; side++)
        pt_vec_deinit(&contention->runs[side]);
}

static struct pt_error *add_count(struct diff_tally *tally, const struct diff_sampled_run *run,
                                  uint64_t count)
{
    struct pt_cell cell = PT_CELL(run->partial ? PT_PARTIAL : PT_MEASURED);
    if (run->blind && !count)
        cell.status = PT_NOT_COUNTED;
    cell.value = (double)count;
    return diff_tally_add(tally, &cell, 1, &run->origin);
}

static struct pt_error *add_row(struct diff_contention *contention, enum diff_side side,
                                enum diff_kind kind, const char *name, uint64_t count)
{
    const struct diff_sampled_run *run = &contention->runs[side].at[contention->runs[side].len - 1];
    const struct diff_row like = {.run = contention->per_run ? run->origin.run : 0,
                                  .phase = "",
                                  .scope = "all",
                                  .name = name,
                                  .unit = "samples",
                                  .kind = kind};
    struct diff_entry *entry;
    PT_TRY(diff_matching_find(contention->matching, &like, &entry));
    return add_count(&entry->sides[side], run, count);
}

static struct pt_error *count_loads(const struct c2c_result *result, enum diff_kind kind,
                                    struct loads *loads)
{
    PT_EACH (line, &result->lines) {
        PT_EACH (offset, &line->offsets) {
            const char *name =
                kind == DIFF_VARIABLE ? offset->variable_symbol : offset->function_symbol;
            uint32_t number;
            if (!pt_c2c_contended(&offset->stats))
                continue;
            name = *name ? name : UNNAMED;
            PT_TRY(pt_keys_intern(&loads->names, &name, &number));
            PT_TRY(pt_vec_resize(&loads->counts, loads->names.list.len));
            loads->counts.at[number] += pt_c2c_contended(&offset->stats);
        }
    }
    return NULL;
}

static struct pt_error *add_names(struct diff_contention *contention, enum diff_side side,
                                  const struct c2c_result *result, enum diff_kind kind)
{
    struct loads loads = {0};
    struct pt_error *error = count_loads(result, kind, &loads);
    for (size_t i = 0; i < loads.counts.len && !error; i++)
        error = add_row(contention, side, kind, loads.names.list.at[i].bytes, loads.counts.at[i]);
    pt_keys_deinit(&loads.names);
    pt_vec_deinit(&loads.counts);
    return error;
}

static struct pt_error *add_run(struct diff_contention *contention, enum diff_side side,
                                struct c2c_result *result)
{
    PT_TRY(c2c_tally_result(&contention->tally, result));
    const struct diff_sampled_run run = {
        .origin = {.run = contention->run, .cut_short = contention->cut_short},
        .partial = contention->damaged || result->lost_samples,
        .blind = pt_c2c_is_blind(&result->totals),
        .has_symbols = contention->tally.places.symbols.len > 0};
    PT_TRY(pt_vec_push(&contention->runs[side], run));
    for (int field = 0; field < PT_C2C_FIELDS; field++)
        PT_TRY(add_row(contention, side, DIFF_C2C, pt_c2c_name(field), result->totals.of[field]));
    PT_TRY(add_names(contention, side, result, DIFF_VARIABLE));
    return add_names(contention, side, result, DIFF_FUNCTION);
}

static struct pt_error *end_run(struct diff_contention *contention, enum diff_side side)
{
    struct c2c_result result = {0};
    struct pt_error *error = contention->tally.sampled ? add_run(contention, side, &result) : NULL;
    c2c_result_deinit(&result);
    c2c_tally_deinit(&contention->tally);
    contention->tally = (struct c2c_tally){.query = &contention->query};
    contention->cut_short = contention->damaged = false;
    return error;
}

struct pt_error *diff_contention_put(struct diff_contention *contention, enum diff_side side,
                                     uint32_t run, const struct pt_record *record)
{
    if (record->kind == PT_RECORD_NONE || run != contention->run)
        PT_TRY(end_run(contention, side));
    contention->run = run;
    if (record->kind == PT_RECORD_END) {
        PT_EACH (incident, &record->schema->incidents) {
            contention->cut_short |= incident->kind == PT_INCIDENT_UNFINISHED;
            contention->damaged |= incident->kind == PT_INCIDENT_DAMAGE;
        }
    }
    return c2c_tally_put(&contention->tally, record);
}

static struct pt_error *add_zeros(const struct diff_contention *contention, enum diff_side side,
                                  struct diff_entry *entry)
{
    struct diff_tally *tally = &entry->sides[side];
    size_t next = 0, known = tally->sample.values.len;
    PT_EACH (run, &contention->runs[side]) {
        if (next < known && tally->sample.values.at[next].run == run->origin.run)
            next++;
        else if ((!entry->row.run || entry->row.run == run->origin.run) &&
                 (run->has_symbols || !strcmp(entry->row.name, UNNAMED)))
            PT_TRY(add_count(tally, run, 0));
    }
    return NULL;
}

struct pt_error *diff_contention_finish(struct diff_contention *contention)
{
    PT_EACH (entry, &contention->matching->entries)
        for (int side = 0; side < DIFF_SIDES && entry->row.kind > DIFF_C2C; side++)
            PT_TRY(add_zeros(contention, side, entry));
    return NULL;
}
