#include "lib/linux/process_files.h"

#include "lib/base/parse.h"
#include "lib/linux/fields.h"

#include <errno.h>
#include <signal.h>
#include <string.h>
#include <unistd.h>

static int read_of_process(struct pt_kept_files *files, const struct pt_process_files *process,
                           struct pt_kept_file *file, const char *name)
{
    int status = pt_kept_read(files, file, "%s/%d/%s", process->procfs, process->pid, name);
    return status == -ENOENT ? -ESRCH : status;
}

static int read_of_thread(struct pt_kept_files *files, const struct pt_process_files *process,
                          int tid, struct pt_kept_file *file, const char *name)
{
    int status =
        pt_kept_read(files, file, "%s/%d/task/%d/%s", process->procfs, process->pid, tid, name);
    return status == -ENOENT ? -ESRCH : status;
}

/* A field of stat as proc(5) numbers them, among those after the name. */
#define FIELD(number) (1ULL << ((number)-3))
/* Among the flags. */
#define EXITING 4
#define OF_KERNEL 0x200000

int pt_process_stat(struct pt_kept_files *files, struct pt_process_files *process,
                    struct pt_process_stat *stat)
{
    int status = read_of_process(files, process, &process->stat, "stat");
    if (status)
        return status;
    /* The name can hold any character. */
    const char *at = strrchr(files->text.at, ')');
    uint64_t parent, flags, ticks, ignored;
    if (!at++ || !pt_fields_sum(at, FIELD(4), &parent) || !pt_fields_sum(at, FIELD(9), &flags) ||
        !pt_fields_sum(at, FIELD(10) | FIELD(12), &stat->faults) ||
        !pt_fields_sum(at, FIELD(11) | FIELD(13), &stat->children_faults) ||
        !pt_fields_sum(at, FIELD(16) | FIELD(17), &ticks) ||
        !pt_fields_sum(at, FIELD(20), &stat->threads) ||
        !pt_fields_sum(at, FIELD(22), &stat->started) || !stat->threads)
        return -ESRCH;
    stat->ending = flags & EXITING;
    stat->of_kernel = flags & OF_KERNEL;
    stat->ignores_children = pt_fields_sum(at, FIELD(33), &ignored) && ignored >> (SIGCHLD - 1) & 1;
    stat->parent = (int)parent;
    stat->children_cpu_ns = ticks * (PT_SECOND / (uint64_t)sysconf(_SC_CLK_TCK));
    return 0;
}

int pt_process_memory(struct pt_kept_files *files, struct pt_process_files *process,
                      struct pt_process_memory *memory)
{
    int status = read_of_process(files, process, &process->status, "status");
    uint64_t resident_kib, peak_kib;
    if (status)
        return status;
    if (!pt_fields_number(files->text.at, "VmRSS:", &resident_kib) ||
        !pt_fields_number(files->text.at, "VmHWM:", &peak_kib))
        return -ENODATA;
    *memory = (struct pt_process_memory){resident_kib << 10, peak_kib << 10};
    return 0;
}

int pt_process_io(struct pt_kept_files *files, struct pt_process_files *process,
                  struct pt_process_io *io)
{
    int status = read_of_process(files, process, &process->io, "io");
    if (status)
        return status;
    return pt_fields_number(files->text.at, "read_bytes:", &io->read_bytes) &&
                   pt_fields_number(files->text.at, "write_bytes:", &io->written_bytes)
               ? 0
               : -ESRCH;
}

void pt_process_close(struct pt_kept_files *files, struct pt_process_files *process)
{
    pt_kept_close(files, &process->stat);
    pt_kept_close(files, &process->status);
    pt_kept_close(files, &process->io);
}

int pt_thread_times(struct pt_kept_files *files, const struct pt_process_files *process,
                    struct pt_thread_files *thread, struct pt_thread_times *times)
{
    int status = read_of_thread(files, process, thread->tid, &thread->schedstat, "schedstat");
    if (status)
        return status;
    return pt_fields_sum(files->text.at, 1, &times->run_ns) &&
                   pt_fields_sum(files->text.at, 2, &times->wait_ns)
               ? 0
               : -ESRCH;
}

int pt_thread_children(struct pt_kept_files *files, const struct pt_process_files *process,
                       struct pt_thread_files *thread, pt_ints *pids)
{
    int status = read_of_thread(files, process, thread->tid, &thread->children, "children");
    if (status)
        return status;
    for (char *at = files->text.at;;) {
        int pid = (int)strtol(at, &at, 10);
        if (pid <= 0)
            return 0;
        struct pt_error *error = pt_vec_push(pids, pid);
        if (error) {
            pt_error_destroy(error);
            return -ENOMEM;
        }
    }
}

void pt_thread_close(struct pt_kept_files *files, struct pt_thread_files *thread)
{
    pt_kept_close(files, &thread->schedstat);
    pt_kept_close(files, &thread->children);
}
