#include "report/export/top.h"

#include "lib/replay/replay.h"
#include "lib/replay/scope.h"

#include <string.h>

struct scope_key {
    uint64_t born_ns;
    uint32_t run, task; /* or, for a scope that is no task, the number of its label */
    uint64_t is_task;
};

void export_top_deinit(struct export_top *top)
{
    pt_keys_deinit(&top->names);
    pt_keys_deinit(&top->scopes);
}

/* A task stays the same when it is renamed. */
static struct scope_key key_of(const struct export_top *top, const struct pt_frame *frame)
{
    int32_t task = pt_scope_task_id(&frame->place);
    return (struct scope_key){
        frame->place.born_ns, frame->run,
        task > 0 ? (uint32_t)task : pt_keys_find(&top->names, frame->scope, strlen(frame->scope)),
        task > 0};
}

static bool keeps(void *context, const struct pt_frame *frame)
{
    const struct export_top *top = context;
    const struct scope_key key = key_of(top, frame);
    return pt_keys_find(&top->scopes, &key, sizeof key) != PT_NONE;
}

static struct pt_error *keep(void *context, const struct pt_frame *frame)
{
    struct export_top *top = context;
    top->has_others |= frame->is_others;
    PT_TRY(pt_keys_add(&top->names, frame->scope, strlen(frame->scope), &(uint32_t){0}));
    const struct scope_key key = key_of(top, frame);
    return pt_keys_add(&top->scopes, &key, sizeof key, &(uint32_t){0});
}

struct pt_error *export_top_choose(struct export_top *top, struct inputs *files,
                                   struct pt_query *query)
{
    if (!query->order.top)
        return NULL;
    for (size_t i = 0; files->count > 1 && i < files->count; i++)
        if (pt_path_is_pipe(files->paths[i]))
            return pt_fail(PT_ERROR_USAGE, "--top reads the input twice, so give a pipe alone");
    if (files->count == 1)
        PT_TRY(inputs_keep_pipe(&files->paths));
    struct pt_query totals = *query;
    totals.intervals = totals.per_phase = false;
    totals.window_ns = 0;
    /* The warnings come when it is read again. */
    struct inputs quiet = *files;
    quiet.reading.log = (struct pt_log){0};
    struct pt_sink *replay;
    PT_TRY(pt_replay_create(&totals, NULL, (struct pt_frame_sink){keep, top}, &replay));
    pt_replay_hint(replay, &quiet.reading);
    struct pt_error *error = inputs_put(&quiet, replay);
    pt_sink_destroy(replay);
    query->order.top = 0;
    query->order.keeps = top->has_others ? keeps : NULL;
    query->order.context = top;
    return error;
}
