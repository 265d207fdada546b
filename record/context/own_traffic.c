#include "record/context/own_traffic.h"

#include <errno.h>
#include <limits.h>
#include <stdio.h>

static struct pt_process_io since(struct pt_process_io now, struct pt_process_io before)
{
    return (struct pt_process_io){now.read_bytes - PT_MIN(now.read_bytes, before.read_bytes),
                                  now.written_bytes -
                                      PT_MIN(now.written_bytes, before.written_bytes)};
}

static bool same(struct pt_process_io a, struct pt_process_io b)
{
    return a.read_bytes == b.read_bytes && a.written_bytes == b.written_bytes;
}

/* Children are looked for both before and after the traffic, so that none slips in between. */
int own_traffic_read(struct own_traffic *traffic, struct pt_kept_files *files, const char *procfs,
                     int pid, bool counts, bool *exact)
{
    struct pt_process_files process = {procfs, pid};
    struct own_traffic now = *traffic;
    int status = pt_process_stat(files, &process, &now.stat);
    if (!status && traffic->stat.started && now.stat.started != traffic->stat.started)
        return -ESRCH;
    /* The caller needs this even if the traffic is hidden. */
    traffic->stat.of_kernel = now.stat.of_kernel;
    status = status ? status : pt_process_io(files, &process, &now.all);
    struct pt_task_state after = now.stat;
    if (!status && !same(now.all, traffic->all)) {
        char threads[PATH_MAX];
        snprintf(threads, sizeof threads, "%s/%d/task", procfs, pid);
        status = pt_process_io(files, &(struct pt_process_files){threads, pid}, &now.first_thread);
        status = status ? status : pt_process_stat(files, &process, &after);
    }
    if (status)
        return status;
    struct pt_process_io all = since(now.all, traffic->all), own = all;
    if (after.children_faults != traffic->stat.children_faults)
        own = since(now.first_thread, traffic->first_thread);
    *exact =
        traffic->has_base && (same(own, all) || (after.threads == 1 && traffic->stat.threads <= 1));
    if (counts && traffic->has_base) {
        now.totals[0] += own.read_bytes;
        now.totals[1] += own.written_bytes;
    }
    now.has_base = true;
    *traffic = now;
    return 0;
}
