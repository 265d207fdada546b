#include "report/history/reading.h"

#include "format/file_list.h"
#include "lib/model/facts.h"
#include "report/history/cases.h"
#include "report/history/machines.h"

#include <string.h>

struct numbered_case {
    struct history_case *series;
    uint64_t number; /* its position in its benchmark, whose runs come in a random order */
    uint32_t name;
};

struct reading {
    struct history *history;
    const struct inputs *files;
    const char *by, *note; /* the user's key, and that of its fact; or NULL */
    struct history_shared shared;
    struct history_machines machines;
    struct pt_keys case_names, labels, warnings;
    PT_VEC(struct numbered_case) cases; /* for each of `case_names`, until they are sorted */
    PT_VEC(size_t) labelled;            /* the point of each of `labels` */
    struct pt_error *first_error;
    bool any_read;

    /* Of the file that is being read: */
    const char *path;
    PT_VEC(size_t) points; /* those that it has runs of; the last is open */
    size_t own_point;      /* for its runs without a label; SIZE_MAX before the first */
    struct history_case *current;
};

/* Many files that give one warning give it once. */
static void warn_once(void *context, const char *message)
{
    struct reading *self = context;
    size_t known = self->warnings.list.len;
    uint32_t number = PT_NONE;
    pt_error_destroy(pt_keys_add(&self->warnings, message, strlen(message), &number));
    if (number >= known)
        pt_warn(&self->files->reading.log, "%s", message);
}

static struct pt_error *add_point(struct reading *self, const char *label, size_t *index)
{
    *index = self->history->points.len;
    PT_TRY(pt_arena_keep(&self->history->arena, &label));
    return pt_vec_push(&self->history->points, (struct history_point){label});
}

static struct pt_error *find_point(struct reading *self, const char *label, size_t *index)
{
    if (!label) {
        if (self->own_point == SIZE_MAX)
            PT_TRY(add_point(self, self->path, &self->own_point));
        *index = self->own_point;
        return NULL;
    }
    uint32_t number;
    PT_TRY(pt_keys_add(&self->labels, label, strlen(label), &number));
    if (number == self->labelled.len) {
        PT_TRY(add_point(self, label, index));
        PT_TRY(pt_vec_push(&self->labelled, *index));
    }
    *index = self->labelled.at[number];
    return NULL;
}

static struct pt_error *close_cases(struct reading *self, struct pt_error *error)
{
    PT_EACH (each, &self->cases)
        error = pt_error_first(error, history_case_close(each->series, error != NULL));
    return error;
}

static struct pt_error *choose_case(struct reading *self, const struct pt_schema *schema)
{
    const char *name = pt_fact(schema, PT_FACT_CASE);
    name = name ? name : "";
    uint32_t number;
    if (self->cases.len == PT_MOST_CASES &&
        pt_keys_find(&self->case_names, name, strlen(name)) == PT_NONE)
        return pt_fail(PT_ERROR_LIMIT, "there are more than %d cases", PT_MOST_CASES);
    PT_TRY(pt_keys_intern(&self->case_names, &name, &number));
    if (number == self->cases.len) {
        PT_TRY(pt_vec_reserve(&self->cases, number + 1));
        struct numbered_case *added = &self->cases.at[number];
        *added = (struct numbered_case){.name = number};
        if (!pt_fact_number(schema, PT_FACT_CASE_NUMBER, &added->number))
            added->number = 0;
        PT_TRY(history_case_create(&self->shared, name, &added->series));
        self->cases.len++;
    }
    self->current = self->cases.at[number].series;
    return NULL;
}

static struct pt_error *begin_segment(struct reading *self, const struct pt_schema *schema)
{
    const char *label = self->note ? pt_fact(schema, self->note) : NULL;
    size_t index;
    PT_TRY(find_point(self, label, &index));
    if (!self->points.len || self->points.at[self->points.len - 1] != index) {
        PT_TRY(close_cases(self, NULL));
        PT_TRY(pt_vec_push(&self->points, index));
    }
    struct history_point *point = &self->history->points.at[index];
    if (self->note && !label)
        point->flaw = "it lacks the note of --by";
    if (schema->epoch_ns && (!point->time_ns || schema->epoch_ns < point->time_ns))
        point->time_ns = schema->epoch_ns;
    return choose_case(self, schema);
}

static struct pt_error *take(void *context, const struct pt_record *record)
{
    struct reading *self = context;
    if (record->kind == PT_RECORD_NONE)
        return NULL;
    if (record->kind == PT_RECORD_BEGIN)
        PT_TRY(begin_segment(self, record->schema));
    size_t index = self->points.at[self->points.len - 1];
    bool mixed = false;
    if (record->kind == PT_RECORD_END)
        PT_TRY(history_machines_add(&self->machines, index, record->schema, &mixed));
    if (mixed && self->shared.query.scope != PT_SCOPE_HOST)
        self->history->points.at[index].flaw = "its runs are of different machines";
    return history_case_put(self->current, index, record);
}

/* Nothing says which of a file's runs were lost, so all its points have the flaw. */
static struct pt_error *give_up_file(struct reading *self, const char *flaw)
{
    self->history->incomplete = true;
    PT_TRY(pt_arena_keep(&self->history->arena, &flaw));
    if (!self->points.len) {
        size_t index;
        PT_TRY(find_point(self, NULL, &index));
        PT_TRY(pt_vec_push(&self->points, index));
    }
    PT_EACH (index, &self->points)
        self->history->points.at[*index].flaw = flaw;
    return NULL;
}

static struct pt_error *read_file(struct reading *self, const char *path)
{
    struct inputs file = {&path, 1, self->files->reading};
    file.reading.skip_samples = true;
    self->path = path;
    self->points.len = 0;
    self->own_point = SIZE_MAX;
    struct pt_error *error = close_cases(self, inputs_read(&file, take, self));
    if (!error) {
        self->any_read = true;
        if (file.health.damaged)
            return give_up_file(self, "its file is damaged");
        return self->points.len ? NULL : give_up_file(self, "its file has no runs");
    }
    if (pt_error_kind(error) == PT_ERROR_MEMORY)
        return error;
    if (!strstr(pt_error_message(error), path))
        error = pt_error_at(error, "%s", path);
    struct pt_error *failure = give_up_file(self, pt_error_message(error));
    self->first_error = pt_error_first(self->first_error, error);
    return failure;
}

/* The last run is what a job has just recorded, so its gate must not pass on other runs. */
static const char *find_revisited(const struct reading *self)
{
    size_t last = self->points.at[self->points.len - 1];
    return last + 1 < self->history->points.len ? self->history->points.at[last].label : NULL;
}

static int by_number(const void *left, const void *right)
{
    const struct numbered_case *a = left, *b = right;
    if (a->number != b->number)
        return a->number < b->number ? -1 : 1;
    return (a->name > b->name) - (a->name < b->name);
}

static struct pt_error *read_all(struct reading *self, const pt_strings *paths)
{
    if (self->by &&
        !(self->note = pt_arena_printf(&self->history->arena, PT_FACT_NOTE "%s", self->by)))
        return pt_fail_memory();
    PT_EACH (path, paths)
        PT_TRY(read_file(self, *path));
    if (!self->any_read) {
        struct pt_error *error = self->first_error;
        self->first_error = NULL;
        return error;
    }
    if (self->by && !self->labelled.len)
        return pt_fail(PT_ERROR_USAGE, "--by: no run has a note '%s'; record with --note %s=VALUE",
                       self->by, self->by);
    PT_TRY(history_shared_check(&self->shared));
    self->history->revisited = find_revisited(self);
    if (self->cases.len)
        qsort(self->cases.at, self->cases.len, sizeof *self->cases.at, by_number);
    PT_EACH (each, &self->cases)
        PT_TRY(history_case_report(each->series, self->history));
    return history_machines_report(&self->machines, self->history);
}

struct pt_error *history_read(const struct inputs *files, const struct pt_query *query,
                              const char *by, struct history *history)
{
    struct reading self = {history, files, by};
    const struct pt_log log = {warn_once, &self};
    self.shared = (struct history_shared){*query, &log};
    struct pt_file_list list;
    struct pt_error *error = pt_file_list_init(&list, files->paths, files->count);
    if (!error)
        error = read_all(&self, &list.paths);
    pt_file_list_deinit(&list);
    PT_EACH (each, &self.cases)
        history_case_destroy(each->series);
    pt_vec_deinit(&self.cases);
    pt_vec_deinit(&self.labelled);
    pt_vec_deinit(&self.points);
    pt_keys_deinit(&self.case_names);
    pt_keys_deinit(&self.labels);
    pt_keys_deinit(&self.warnings);
    pt_error_destroy(self.first_error);
    history_machines_deinit(&self.machines);
    history_shared_deinit(&self.shared);
    return error;
}
