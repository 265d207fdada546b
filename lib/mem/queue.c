#include "lib/mem/queue.h"

void pt_queue_deinit(struct pt_queue *queue)
{
    pt_vec_deinit(&queue->waiting);
    pt_vec_deinit(&queue->order);
}

struct pt_error *pt_queue_push(struct pt_queue *queue, const struct pt_activity *activity)
{
    queue->newest_ns = PT_MAX(queue->newest_ns, activity->time_ns);
    return pt_vec_push(&queue->waiting, *activity);
}

static int compare_entries(const void *left, const void *right)
{
    const struct pt_queue_entry *a = left, *b = right;
    if (a->time_ns != b->time_ns)
        return a->time_ns < b->time_ns ? -1 : 1;
    return a->index < b->index ? -1 : 1;
}

struct pt_error *pt_queue_release(struct pt_queue *queue, uint64_t until_ns)
{
    size_t kept = 0;
    queue->order.len = queue->taken = 0;
    PT_EACH (activity, &queue->waiting) {
        if (activity->kind == PT_ACTIVITY_NONE)
            continue;
        if (activity->time_ns <= until_ns)
            PT_TRY(pt_vec_push(&queue->order, (struct pt_queue_entry){activity->time_ns, kept}));
        queue->waiting.at[kept++] = *activity;
    }
    queue->waiting.len = kept;
    if (queue->order.len)
        qsort(queue->order.at, queue->order.len, sizeof *queue->order.at, compare_entries);
    return NULL;
}

bool pt_queue_pop(struct pt_queue *queue, struct pt_activity *activity)
{
    if (queue->taken == queue->order.len)
        return false;
    struct pt_activity *next = &queue->waiting.at[queue->order.at[queue->taken++].index];
    *activity = *next;
    next->kind = PT_ACTIVITY_NONE;
    return true;
}

size_t pt_queue_length(const struct pt_queue *queue)
{
    return queue->waiting.len - queue->taken;
}
