#include "lib/linux/proc_tasks.h"

#include "lib/base/parse.h"
#include "lib/linux/small_file.h"

#include <dirent.h>
#include <errno.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>

static bool means_gone(int number)
{
    return number == ENOENT || number == ESRCH;
}

/* Adds the entries that are numbers. */
static struct pt_error *list_ids(const char *path, pt_ints *ids)
{
    DIR *folder = opendir(path);
    if (!folder)
        return means_gone(errno) ? NULL : pt_fail_errno(errno, "cannot read %s", path);
    struct pt_error *error = NULL;
    uint64_t id;
    for (struct dirent *entry; !error && (entry = readdir(folder));)
        if (pt_parse_u64(entry->d_name, &id) && id <= INT_MAX)
            error = pt_vec_push(ids, (int)id);
    closedir(folder);
    return error;
}

struct pt_error *pt_proc_processes(const char *procfs, pt_ints *pids)
{
    return list_ids(procfs, pids);
}

struct pt_error *pt_proc_threads(const char *procfs, int pid, pt_ints *tids)
{
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/%d/task", procfs, pid);
    return list_ids(path, tids);
}

struct pt_error *pt_proc_process_of(const char *procfs, int tid, int *pid)
{
    struct pt_buf text = {0};
    int status = pt_read_text(&text, "%s/%d/status", procfs, tid);
    const char *field = status || !text.len ? NULL : strstr(text.at, "\nTgid:");
    *pid = field ? (int)strtol(field + strlen("\nTgid:"), NULL, 10) : 0;
    pt_buf_deinit(&text);
    if (status && !means_gone(-status))
        return pt_fail_errno(-status, "cannot read %s/%d/status", procfs, tid);
    return NULL;
}
