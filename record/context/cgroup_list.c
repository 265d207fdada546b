#include "record/context/cgroup_list.h"

#include "lib/base/number.h"
#include "lib/model/facts.h"

#include <string.h>

enum {
    MOST_CGROUPS = 2048
};

void cgroup_list_deinit(struct cgroup_list *cgroups)
{
    PT_EACH (cgroup, &cgroups->list)
        cgroup_folders_deinit(&cgroup->folders);
    pt_vec_deinit(&cgroups->list);
    pt_arena_deinit(&cgroups->mounts.arena);
    pt_kept_close(cgroups->tasks->files, &cgroups->membership_file);
    pt_buf_deinit(&cgroups->membership);
}

/* It leaves the process's membership in the text of the files. */
static bool is_elsewhere(struct cgroup_list *cgroups, struct pt_kept_file *file, int pid)
{
    struct pt_kept_files *files = cgroups->tasks->files;
    return !pt_kept_read(files, file, "%s/%d/cgroup", cgroups->tasks->kernel->procfs, pid) &&
           strcmp(files->text.at, pt_buf_text(&cgroups->membership)) != 0;
}

/* Version 1 shows a process that is ending as being in the root. Version 2 has only one line. */
static bool is_true_move(struct cgroup_list *cgroups, const char *membership)
{
    bool ending;
    return tasks_is_there(cgroups->tasks, cgroups->followed, &ending) &&
           (!ending || !strncmp(membership, "0::", 3));
}

struct pt_error *cgroup_list_follow(struct cgroup_list *cgroups)
{
    if (!cgroups->followed || !is_elsewhere(cgroups, &cgroups->membership_file, cgroups->followed))
        return NULL;
    struct pt_buf *shared = &cgroups->tasks->files->text, text = *shared;
    *shared = (struct pt_buf){0};
    if (cgroups->membership.len && !is_true_move(cgroups, text.at)) {
        cgroups->followed = 0;
        pt_buf_deinit(&text);
        return NULL;
    }
    cgroups->moved = cgroups->membership.len > 0;
    pt_buf_deinit(&cgroups->membership);
    cgroups->membership = text;
    return cgroup_folders_of(&cgroups->mounts, text.at, &cgroups->list.at[0].folders);
}

static struct pt_error *find_own(struct cgroup_list *cgroups, const pt_ints *pids)
{
    cgroups->list.at[0].name = "";
    if (cgroups->tasks->kernel->foreign_procfs)
        return NULL;
    cgroups->followed = pids->at[0];
    PT_TRY(cgroup_list_follow(cgroups));
    for (size_t i = 1; i < pids->len; i++) {
        struct pt_kept_file file = {0};
        cgroups->scattered |= is_elsewhere(cgroups, &file, pids->at[i]);
        pt_kept_close(cgroups->tasks->files, &file);
    }
    return pt_buf_check(&cgroups->membership);
}

struct pt_error *cgroup_list_init(struct cgroup_list *cgroups, const struct pt_cgroups *named,
                                  const pt_ints *pids, const struct pt_log *log)
{
    if (named->list.len > MOST_CGROUPS) {
        pt_warn(log, "the context of more than %d cgroups is left out", MOST_CGROUPS);
        return NULL;
    }
    if (!named->list.len && !pids->len)
        return NULL;
    PT_TRY(cgroup_mounts_find(&cgroups->mounts, cgroups->tasks->kernel->procfs));
    PT_TRY(pt_vec_resize(&cgroups->list, PT_MAX(named->list.len, 1)));
    for (size_t i = 0; i < named->list.len; i++) {
        cgroups->list.at[i].name = named->list.at[i].name;
        PT_TRY(cgroup_folders_at(&cgroups->mounts, named->list.at[i].path + named->mount_size,
                                 &cgroups->list.at[i].folders));
    }
    return named->list.len ? NULL : find_own(cgroups, pids);
}

static struct pt_error *set_limit(struct pt_schema *schema, const char *key, uint64_t limit,
                                  unsigned decimals)
{
    char text[PT_NUMBER_BYTES];
    pt_print_fixed(text, limit, decimals);
    return limit || pt_fact(schema, key) ? pt_fact_set(schema, key, limit ? text : "none") : NULL;
}

struct pt_error *cgroup_list_describe(const struct cgroup_list *cgroups, struct pt_schema *schema)
{
    if (cgroups->list.len != 1)
        return NULL;
    const struct cgroup_folders *folders = &cgroups->list.at[0].folders;
    PT_TRY(set_limit(schema, PT_FACT_CPU_LIMIT, folders->limit_millicpus, 3));
    return set_limit(schema, PT_FACT_MEMORY_LIMIT, folders->limit_bytes, 0);
}

/* A cgroup's memory and pressures include those beneath it, but its throttling is its own. */
bool cgroup_list_is_nested(const struct cgroup_list *cgroups, const struct context_cgroup *cgroup,
                           enum context_origin hierarchy)
{
    const char *path = cgroup->folders.paths[hierarchy];
    PT_EACH (other, &cgroups->list) {
        const char *outer = other->folders.paths[hierarchy];
        size_t size = outer ? strlen(outer) : 0;
        if (path && outer && !strncmp(path, outer, size) &&
            (path[size] ? path[size] == '/' && hierarchy != FROM_CPU : other < cgroup))
            return true;
    }
    return false;
}
