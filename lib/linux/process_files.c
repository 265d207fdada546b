#include "lib/linux/process_files.h"

#include "lib/base/parse.h"
#include "lib/linux/fields.h"
#include "lib/linux/proc_tasks.h"

#include <errno.h>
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

int pt_process_stat(struct pt_kept_files *files, struct pt_process_files *process,
                    struct pt_task_state *stat)
{
    int status = read_of_process(files, process, &process->stat, "stat");
    if (status)
        return status;
    pt_task_state_parse(files->text.at, stat);
    return stat->threads ? 0 : -ESRCH;
}

uint64_t pt_process_children_cpu_ns(const struct pt_task_state *stat)
{
    return (stat->children_user_ticks + stat->children_system_ticks) *
           (PT_SECOND / (uint64_t)sysconf(_SC_CLK_TCK));
}

static bool parse_memory(const char *text, struct pt_process_memory *memory)
{
    uint64_t resident_kib, peak_kib;
    if (!pt_fields_number(text, "VmRSS:", &resident_kib) ||
        !pt_fields_number(text, "VmHWM:", &peak_kib))
        return false;
    *memory = (struct pt_process_memory){resident_kib << 10, peak_kib << 10};
    return true;
}

/* Once the first thread has ended, only the others show the memory. */
static int read_memory_of_threads(struct pt_kept_files *files,
                                  const struct pt_process_files *process,
                                  struct pt_process_memory *memory)
{
    pt_ints tids = {0};
    struct pt_error *error = pt_proc_threads(process->procfs, process->pid, &tids);
    int status = error ? -EIO : -ENODATA;
    pt_error_destroy(error);
    for (size_t i = 0; status && i < tids.len; i++) {
        struct pt_kept_file file = {0};
        if (!read_of_thread(files, process, tids.at[i], &file, "status") &&
            parse_memory(files->text.at, memory))
            status = 0;
        pt_kept_close(files, &file);
    }
    pt_vec_deinit(&tids);
    return status;
}

int pt_process_memory(struct pt_kept_files *files, struct pt_process_files *process,
                      struct pt_process_memory *memory)
{
    int status = read_of_process(files, process, &process->status, "status");
    if (status || parse_memory(files->text.at, memory))
        return status;
    uint64_t threads;
    return pt_fields_number(files->text.at, "Threads:", &threads) && threads > 1
               ? read_memory_of_threads(files, process, memory)
               : -ENODATA;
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
