#include "record/context/context.h"

#include "lib/base/parse.h"
#include "lib/linux/fields.h"
#include "lib/linux/proc_tasks.h"
#include "record/context/cgroup_list.h"
#include "record/context/devices.h"

#include <errno.h>
#include <string.h>

enum {
    MOST_KEPT_FILES = 32
};

struct series {
    const struct context_source *source;
    const struct context_cgroup *cgroup; /* or NULL */
    struct pt_kept_file file;
    uint64_t last; /* the kernel's total */
    bool has_last, was_read;
};

struct context {
    struct pt_kernel *kernel;
    struct pt_kept_files files;
    struct pace paces[CONTEXT_SUBJECTS];
    struct pt_error *error; /* from context_command_ends */

    PT_VEC(struct series) series;
    PT_VEC(struct pt_context_reading) readings; /* for each of `series` */

    struct devices disks, network;
    pt_ints pids;
    struct tasks tasks;
    struct cgroup_list cgroups;
};

void context_close(struct context *context)
{
    if (!context)
        return;
    PT_EACH (series, &context->series)
        pt_kept_close(&context->files, &series->file);
    devices_deinit(&context->disks, &context->files);
    devices_deinit(&context->network, &context->files);
    cgroup_list_deinit(&context->cgroups);
    tasks_deinit(&context->tasks);
    pt_error_destroy(context->error);
    pt_vec_deinit(&context->series);
    pt_vec_deinit(&context->readings);
    pt_vec_deinit(&context->pids);
    pt_buf_deinit(&context->files.text);
    free(context);
}

static struct pt_error *find_processes(struct context *context,
                                       const struct context_request *request)
{
    if (request->command)
        return pt_vec_push(&context->pids, request->command);
    const pt_ints *pids = &request->pids, *tids = &request->tids;
    for (size_t i = 0; i < pids->len + tids->len; i++) {
        int id = i < pids->len ? pids->at[i] : tids->at[i - pids->len], pid;
        PT_TRY(pt_proc_process_of(context->kernel->procfs, id, &pid));
        PT_TRY(pt_vec_push(&context->pids, pid ? pid : id));
    }
    pt_list_sort(&context->pids);
    return NULL;
}

static struct pt_error *add_series(struct context *context, enum context_subject subject,
                                   const struct context_cgroup *cgroup)
{
    for (const struct context_source *source = context_sources;
         source < context_sources + CONTEXT_SOURCES; source++)
        if (context_subject_of(source) == subject)
            PT_TRY(pt_vec_push(&context->series, (struct series){source, cgroup}));
    return pt_vec_resize(&context->readings, context->series.len);
}

static struct pt_error *set_up(struct context *context, const struct context_request *request,
                               const struct pt_log *log)
{
    PT_TRY(find_processes(context, request));
    PT_TRY(cgroup_list_init(&context->cgroups, request->cgroups, &context->pids, log));
    PT_TRY(add_series(context, CONTEXT_HOST, NULL));
    if (context->pids.len)
        PT_TRY(add_series(context, CONTEXT_TASKS, NULL));
    size_t others = context->series.len;
    PT_EACH (cgroup, &context->cgroups.list)
        PT_TRY(add_series(context, CONTEXT_CGROUP, cgroup));
    for (int subject = 0; subject < CONTEXT_SUBJECTS; subject++)
        context->paces[subject].period_ns = request->period_ns;
    context->paces[CONTEXT_CGROUP].file_count = context->series.len - others;
    return pt_buf_check(&context->files.text);
}

struct pt_error *context_open(const struct context_request *request, const struct pt_log *log,
                              struct context **result)
{
    struct context *context = malloc(sizeof *context);
    if (!context)
        return pt_fail_memory();
    /* The counters have the first claim on descriptors. */
    struct rlimit limit = {0};
    getrlimit(RLIMIT_NOFILE, &limit);
    struct pt_kernel *kernel = request->kernel;
    *context = (struct context){
        .kernel = kernel,
        .files.room = PT_MIN(MOST_KEPT_FILES, limit.rlim_cur / 32),
        .disks = {kernel, false},
        .network = {kernel, true},
        .tasks = {kernel, &context->files, request->command, request->existing_children},
        .cgroups = {&context->tasks}};
    struct pt_error *error = set_up(context, request, log);
    if (error)
        context_close(context);
    else
        *result = context;
    return error;
}

struct pt_error *context_describe(const struct context *context, struct pt_schema *schema)
{
    if (!context)
        return NULL;
    PT_EACH (series, &context->series) {
        const struct context_source *source = series->source;
        uint32_t flags = source->level ? PT_CONTEXT_LEVEL : 0;
        if (series->cgroup &&
            cgroup_list_is_nested(&context->cgroups, series->cgroup, source->origin))
            flags |= PT_CONTEXT_NESTED;
        PT_TRY(pt_schema_add_context(
            schema, (struct pt_context_series){source->name, source->unit,
                                               series->cgroup ? series->cgroup->name : "", flags,
                                               source->decimals}));
    }
    return cgroup_list_describe(&context->cgroups, schema);
}

static const struct context_field *field_of(const struct context *context,
                                            const struct series *series)
{
    const struct context_source *source = series->source;
    return series->cgroup && context->cgroups.mounts.at[source->origin].version_1
               ? &source->version_1
               : &source->field;
}

/* `status` is that of the series before, and of its text, if that is from the same file. */
static struct pt_context_reading read_field(struct context *context, struct series *series,
                                            int *status)
{
    const struct context_field *field = field_of(context, series);
    const char *folder = series->cgroup ? series->cgroup->folders.paths[series->source->origin]
                                        : context->kernel->procfs;
    const char *file_before =
        series->cgroup || series == context->series.at ? NULL : series[-1].source->field.file;
    if (!file_before || strcmp(file_before, field->file) != 0)
        *status = folder
                      ? pt_kept_read(&context->files, &series->file, "%s/%s", folder, field->file)
                      : -ENOENT;
    uint64_t number;
    if (!*status &&
        pt_fields_sum(pt_fields_after(context->files.text.at, field->key), field->columns, &number))
        return pt_context_value(number, PT_CONTEXT_READ);
    /* A cgroup that is made again starts from zero. */
    series->has_last &= *status != -ENOENT && *status != -ENODEV;
    bool passing = series->was_read || *status == -EMFILE || *status == -ENFILE;
    return pt_context_value(0, passing ? 0 : PT_CONTEXT_UNSUPPORTED);
}

static struct pt_context_reading take_reading(struct context *context, struct series *series,
                                              int *status)
{
    unsigned figure = series->source->field.columns;
    switch (series->source->origin) {
    case FROM_DISKS:
        return context->disks.totals[figure];
    case FROM_NETWORK:
        return context->network.totals[figure];
    case FROM_TASKS:
        return context->tasks.totals[figure];
    default:
        return read_field(context, series, status);
    }
}

/* Turns the kernel's totals into ones that start at 0 and never fall. */
static void update(struct series *series, struct pt_context_reading taken,
                   const struct context_field *field, struct pt_context_reading *reading)
{
    reading->state = taken.state;
    if (!(taken.state & PT_CONTEXT_READ))
        return;
    series->was_read = true;
    uint64_t value = context_field_convert(field, taken.value);
    if (series->source->level) {
        *reading = pt_context_value(value, taken.state);
        reading->high = context_field_convert(field, taken.high);
    } else if (series->has_last && value + series->source->wobble >= series->last) {
        reading->value += value - PT_MIN(series->last, value);
        series->last = PT_MAX(series->last, value);
    } else {
        reading->state |= PT_CONTEXT_INCOMPLETE;
        series->last = value;
        series->has_last = true;
    }
}

static struct pt_error *read_series(struct context *context, const bool due[CONTEXT_SUBJECTS])
{
    if (due[CONTEXT_HOST]) {
        PT_TRY(devices_read(&context->disks, &context->files));
        PT_TRY(devices_read(&context->network, &context->files));
    }
    int status = 0;
    for (size_t i = 0; i < context->series.len; i++) {
        struct series *series = &context->series.at[i];
        struct pt_context_reading *reading = &context->readings.at[i];
        if (!due[context_subject_of(series->source)]) {
            reading->state &= PT_CONTEXT_UNSUPPORTED;
            continue;
        }
        update(series, take_reading(context, series, &status), field_of(context, series), reading);
        if (series->cgroup && context->cgroups.scattered && reading->state & PT_CONTEXT_READ)
            reading->state |= PT_CONTEXT_INCOMPLETE;
    }
    return pt_buf_check(&context->files.text);
}

struct pt_error *context_start(struct context *context)
{
    if (!context)
        return NULL;
    if (context->pids.len)
        PT_TRY(tasks_start(&context->tasks, &context->pids));
    context->paces[CONTEXT_TASKS].file_count = context->tasks.file_count;
    PT_TRY(read_series(context, (bool[CONTEXT_SUBJECTS]){true, false, true}));
    /* The modules' totals start at 0 by themselves. */
    PT_EACH (series, &context->series)
        series->has_last |= series->source->origin > FROM_PROCFS;
    return NULL;
}

void context_command_ends(void *self)
{
    struct context *context = self;
    context->error = pt_error_first(context->error, tasks_command_ends(&context->tasks));
    context->error = pt_error_first(context->error, cgroup_list_follow(&context->cgroups));
    context->cgroups.followed = 0;
}

static struct pt_error *notice_move(struct context *context, struct pt_schema *schema)
{
    PT_TRY(cgroup_list_follow(&context->cgroups));
    if (!context->cgroups.moved)
        return NULL;
    context->cgroups.moved = false;
    PT_EACH (series, &context->series) {
        if (!series->cgroup)
            continue;
        pt_kept_close(&context->files, &series->file);
        series->has_last = false;
    }
    return cgroup_list_describe(&context->cgroups, schema);
}

struct pt_error *context_read(struct context *context, enum context_occasion occasion,
                              uint64_t time_ns, const struct rusage *usage,
                              struct pt_schema *schema)
{
    if (!context)
        return NULL;
    struct pt_error *earlier = context->error;
    context->error = NULL;
    PT_TRY(earlier);
    bool due[CONTEXT_SUBJECTS];
    for (int subject = 0; subject < CONTEXT_SUBJECTS; subject++)
        due[subject] = pace_is_due(&context->paces[subject], occasion, time_ns);
    if (due[CONTEXT_TASKS] && context->pids.len) {
        PT_TRY(tasks_read(&context->tasks, usage));
        context->paces[CONTEXT_TASKS].file_count = context->tasks.file_count;
    }
    if (due[CONTEXT_CGROUP])
        PT_TRY(notice_move(context, schema));
    return read_series(context, due);
}

void context_pass(struct context *context)
{
    for (size_t i = 0; context && i < context->readings.len; i++)
        context->readings.at[i].state &= PT_CONTEXT_UNSUPPORTED;
}

void context_tasks_outlived(struct context *context)
{
    for (size_t i = 0; context && i < context->series.len; i++)
        if (context->series.at[i].source->origin == FROM_TASKS &&
            context->readings.at[i].state & PT_CONTEXT_READ)
            context->readings.at[i].state |= PT_CONTEXT_INCOMPLETE;
}

void context_fill(const struct context *context, struct pt_snapshot *snapshot)
{
    snapshot->context_count = context ? context->readings.len : 0;
    snapshot->context = context ? context->readings.at : NULL;
}
