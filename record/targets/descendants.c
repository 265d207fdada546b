#include "record/targets/descendants.h"

#include "lib/base/parse.h"
#include "lib/linux/proc_tasks.h"
#include "record/targets/procfs.h"

#include <unistd.h>

struct kin {
    int parent, pid;
};

typedef PT_VEC(struct kin) kin_list;

static int by_parent(const void *left, const void *right)
{
    return ((const struct kin *)left)->parent - ((const struct kin *)right)->parent;
}

static struct pt_error *list_others(const struct pt_kernel *kernel, const pt_ints *ancestors,
                                    kin_list *others)
{
    pt_ints all = {0};
    struct pt_error *error = pt_proc_processes(kernel->procfs, &all);
    for (size_t i = 0; !error && i < all.len; i++) {
        struct pt_task_state state;
        error = pt_procfs_state(kernel, (struct pt_task){all.at[i], all.at[i]}, &state);
        if (!error && state.letter && all.at[i] != getpid() && !pt_list_has(ancestors, all.at[i]))
            error = pt_vec_push(others, (struct kin){state.parent, all.at[i]});
    }
    pt_vec_deinit(&all);
    if (others->len)
        qsort(others->at, others->len, sizeof *others->at, by_parent);
    return error;
}

static struct pt_error *add_children(const kin_list *others, int parent, pt_ints *pids)
{
    const struct kin *end = others->at + others->len,
                     *child = bsearch(&(struct kin){parent}, others->at, others->len, sizeof *child,
                                      by_parent);
    while (child && child > others->at && child[-1].parent == parent)
        child--;
    for (; child && child < end && child->parent == parent; child++)
        PT_TRY(pt_vec_push(pids, child->pid));
    return NULL;
}

/* Each process is listed under one parent, and the ancestors under none, so this ends. */
struct pt_error *pt_descendants_list(const struct pt_kernel *kernel, const pt_ints *ancestors,
                                     pt_ints *pids)
{
    kin_list others = {0};
    size_t first = pids->len;
    struct pt_error *error = list_others(kernel, ancestors, &others);
    for (size_t i = 0; !error && others.len && i < ancestors->len; i++)
        error = add_children(&others, ancestors->at[i], pids);
    for (size_t i = first; !error && i < pids->len; i++)
        error = add_children(&others, pids->at[i], pids);
    pt_vec_deinit(&others);
    return error;
}

struct pt_error *pt_descendants_advise(const struct pt_kernel *kernel,
                                       const struct pt_targets_request *request,
                                       const struct pt_log *log)
{
    if (!request->pids.len || request->children || request->no_inherit || request->quiet)
        return NULL;
    pt_ints pids = {0};
    struct pt_error *error = pt_descendants_list(kernel, &request->pids, &pids);
    if (!error && pids.len)
        pt_warn(log, "-p leaves out %zu child process%s that started earlier: add --children",
                pids.len, pids.len == 1 ? "" : "es");
    pt_vec_deinit(&pids);
    return error;
}
