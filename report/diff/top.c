#include "report/diff/top.h"

#include "lib/replay/sort_key.h"

#include <math.h>
#include <string.h>

struct scope {
    double change; /* negative if it is not known */
    uint32_t number;
};

struct ranking {
    const struct diff_request *request;
    struct diff_result *result;
    size_t index; /* of the result, among those of all cases */
    uint32_t key; /* the id of the rows that rank the scopes */
    struct pt_keys labels;
    PT_VEC(struct scope) scopes;
    PT_VEC(uint32_t) ranks; /* for each of `labels` */

    struct pt_keys names;
    pt_strings name_list;
    PT_VEC(uint32_t) name_ids;
};

static struct pt_error *add_name(struct ranking *self, const char *name, uint32_t id)
{
    uint32_t number;
    PT_TRY(pt_keys_intern(&self->names, &name, &number));
    if (number < self->name_list.len)
        return NULL;
    PT_TRY(pt_vec_push(&self->name_ids, id));
    return pt_vec_push(&self->name_list, name);
}

static struct pt_error *choose_key(struct ranking *self)
{
    const char *name = self->request->order.sort;
    if (name) {
        uint32_t found;
        PT_EACH (spelling, &self->result->spellings)
            PT_TRY(add_name(self, spelling->name, spelling->id));
        PT_TRY(pt_sort_name_find(name, &self->name_list, &found));
        if (found >= self->name_ids.len)
            return pt_sort_name_refuse(name, &self->name_list);
        self->key = self->name_ids.at[found];
        return NULL;
    }
    const struct diff_row *best = NULL;
    PT_EACH (row, &self->result->rows)
        if (row->has_scope && (!best || row->key_choice < best->key_choice ||
                               (row->key_choice == best->key_choice && row->order < best->order)))
            best = row;
    self->key = best ? best->id : PT_NONE;
    return NULL;
}

/* A scope that a side does not have was 0 there. One that it did not count was not. */
static double change_of(const struct diff_row *row)
{
    double means[DIFF_SIDES];
    for (int side = 0; side < DIFF_SIDES; side++) {
        const struct diff_sample *sample = &row->sides[side];
        means[side] = sample->values.len ? sample->mean : sample->not_counted ? NAN : 0;
    }
    return fabs(means[DIFF_NEW] - means[DIFF_BASE]);
}

static int by_change(const void *left, const void *right)
{
    const struct scope *a = left, *b = right;
    if (a->change != b->change)
        return a->change > b->change ? -1 : 1;
    return (a->number > b->number) - (a->number < b->number);
}

/* Where rows are by window, phase or run, a scope's changes in all of them are added up. */
static struct pt_error *rank_scopes(struct ranking *self)
{
    PT_EACH (row, &self->result->rows) {
        uint32_t number;
        if (!row->has_scope)
            continue;
        PT_TRY(pt_keys_add(&self->labels, row->scope, strlen(row->scope), &number));
        if (number == self->scopes.len)
            PT_TRY(pt_vec_push(&self->scopes, (struct scope){-1, number}));
        double change = row->id == self->key ? change_of(row) : NAN;
        if (!isnan(change))
            self->scopes.at[number].change = fmax(self->scopes.at[number].change, 0) + change;
    }
    if (self->scopes.len)
        qsort(self->scopes.at, self->scopes.len, sizeof *self->scopes.at, by_change);
    PT_TRY(pt_vec_resize(&self->ranks, self->scopes.len));
    for (uint32_t i = 0; i < self->scopes.len; i++)
        self->ranks.at[self->scopes.at[i].number] = i;
    return NULL;
}

static uint32_t rank_of(const struct ranking *self, const char *label)
{
    uint32_t number = pt_keys_find(&self->labels, label, strlen(label));
    return number == PT_NONE ? PT_NONE : self->ranks.at[number];
}

static bool keeps(void *context, const struct pt_frame *frame)
{
    const struct ranking *self = context;
    return rank_of(self, frame->scope) < self->request->order.top;
}

static void hide_rows(const struct ranking *self)
{
    size_t kept = 0;
    PT_EACH (row, &self->result->rows) {
        if (!row->has_scope || rank_of(self, row->scope) < self->request->order.top)
            self->result->rows.at[kept++] = *row;
        else
            for (int side = 0; side < DIFF_SIDES; side++)
                pt_vec_deinit(&row->sides[side].values);
    }
    self->result->rows.len = kept;
}

static struct pt_error *move_others(struct diff_result *from, struct diff_result *to)
{
    PT_EACH (row, &from->rows) {
        if (!row->is_others)
            continue;
        const char **texts[] = {&row->phase, &row->scope, &row->name,
                                &row->unit,  &row->note,  &row->short_note};
        for (size_t i = 0; i < PT_COUNT(texts); i++)
            PT_TRY(pt_keys_intern(&to->names, texts[i], &(uint32_t){0}));
        PT_TRY(pt_vec_push(&to->rows, *row));
        memset(row->sides, 0, sizeof row->sides);
    }
    return NULL;
}

static struct pt_error *add_others(struct ranking *self)
{
    struct diff_request again = *self->request;
    again.pages = false;
    for (int side = 0; side < DIFF_SIDES; side++) {
        again.queries[side].order = (struct pt_scope_order){.keeps = keeps, .context = self};
        again.files[side].reading = (struct pt_read_options){
            .decimal_mark = self->request->files[side].reading.decimal_mark};
    }
    diff_results sums = {0};
    struct pt_error *error = diff_compare(&again, &sums);
    if (!error && self->index < sums.len)
        error = move_others(&sums.at[self->index], self->result);
    diff_results_deinit(&sums);
    return error;
}

static int by_rank(const void *left, const void *right, void *context)
{
    const struct ranking *self = context;
    uint64_t keys[2][4];
    for (int i = 0; i < 2; i++) {
        const struct diff_row *row = i ? right : left;
        uint64_t rank = !row->has_scope  ? UINT64_MAX
                        : row->is_others ? PT_NONE
                                         : rank_of(self, row->scope);
        memcpy(keys[i], (uint64_t[]){row->run, row->window, rank, row->order}, sizeof keys[i]);
    }
    for (size_t i = 0; i < PT_COUNT(keys[0]); i++)
        if (keys[0][i] != keys[1][i])
            return keys[0][i] < keys[1][i] ? -1 : 1;
    return 0;
}

/* Unless rows were asked for by name, people get the one that ranks, and those that matter. */
static void mark_details(const struct ranking *self)
{
    const struct pt_query *query = self->request->queries;
    if (query->events.len || query->metrics.names.len || query->metrics.formulas.len ||
        query->context)
        return;
    /* The rows of "(others)" were numbered apart. */
    const char *name = NULL;
    PT_EACH (row, &self->result->rows)
        if (!name && row->has_scope && !row->is_others && row->id == self->key)
            name = row->name;
    PT_EACH (row, &self->result->rows)
        row->is_detail = name && row->has_scope && strcmp(row->name, name) != 0 && !row->gated &&
                         row->verdict > DIFF_DOWN;
}

static struct pt_error *rank(struct ranking *self)
{
    struct diff_result *result = self->result;
    PT_TRY(choose_key(self));
    /* Rows of no scope stay in the order of their verdicts. */
    PT_EACH (row, &result->rows)
        if (!row->has_scope)
            row->order = (uint32_t)(row - result->rows.at);
    PT_TRY(rank_scopes(self));
    if (self->request->order.top && self->request->order.top < self->scopes.len) {
        hide_rows(self);
        PT_TRY(add_others(self));
    }
    if (self->request->order.top)
        mark_details(self);
    if (result->rows.len)
        qsort_r(result->rows.at, result->rows.len, sizeof *result->rows.at, by_rank, self);
    return NULL;
}

static struct pt_error *rank_result(const struct diff_request *request, diff_results *results,
                                    size_t index)
{
    struct ranking self = {request, &results->at[index], index};
    struct pt_error *error = rank(&self);
    pt_keys_deinit(&self.labels);
    pt_keys_deinit(&self.names);
    pt_vec_deinit(&self.scopes);
    pt_vec_deinit(&self.ranks);
    pt_vec_deinit(&self.name_list);
    pt_vec_deinit(&self.name_ids);
    return error;
}

struct pt_error *diff_rank(const struct diff_request *request, diff_results *results)
{
    if (!request->order.sort && !request->order.top && !pt_query_by_process(request->queries))
        return NULL;
    for (size_t i = 0; i < results->len; i++)
        PT_TRY(rank_result(request, results, i));
    return NULL;
}
