#include "record/context/thread_waits.h"

#include "lib/base/parse.h"
#include "lib/linux/proc_tasks.h"

#include <errno.h>

struct waiting_thread {
    struct pt_thread_files files;
    struct pt_thread_times times;
};

void thread_waits_deinit(struct thread_waits *waits, struct pt_kept_files *files)
{
    PT_EACH (thread, &waits->threads)
        pt_thread_close(files, &thread->files);
    pt_vec_deinit(&waits->threads);
}

/* Gives `waits` the threads of `tids`, which is sorted. */
static struct pt_error *replace_threads(struct thread_waits *waits, const pt_ints *tids,
                                        struct thread_reading *reading)
{
    waiting_threads old = waits->threads, new = {0};
    PT_TRY(pt_vec_resize(&new, tids->len));
    for (size_t i = 0; i < tids->len; i++)
        new.at[i].files.tid = tids->at[i];
    size_t at = 0;
    PT_EACH (thread, &old) {
        while (at < tids->len && tids->at[at] < thread->files.tid)
            at++;
        if (at < tids->len && tids->at[at] == thread->files.tid) {
            new.at[at] = *thread;
        } else {
            pt_thread_close(reading->files, &thread->files);
            reading->lost = true;
        }
    }
    pt_vec_deinit(&old);
    waits->threads = new;
    return NULL;
}

static struct pt_error *list_threads(struct thread_waits *waits, struct thread_reading *reading)
{
    const struct pt_process_files *process = reading->process;
    pt_ints tids = {0};
    struct pt_error *error = reading->thread_count > 1
                                 ? pt_proc_threads(process->procfs, process->pid, &tids)
                                 : pt_vec_push(&tids, process->pid);
    pt_list_sort(&tids);
    /* Being out of descriptors, say, is no reason to stop the counters. */
    if (error && pt_error_kind(error) != PT_ERROR_MEMORY) {
        pt_error_destroy(error);
        error = NULL;
        reading->lost = true;
    } else if (!error) {
        error = replace_threads(waits, &tids, reading);
    }
    pt_vec_deinit(&tids);
    return error;
}

static void read_times(struct waiting_thread *thread, struct thread_reading *reading)
{
    struct pt_thread_times now;
    if (pt_thread_times(reading->files, reading->process, &thread->files, &now)) {
        reading->lost = true;
        return;
    }
    /* A thread that execs takes over the first thread's id. */
    if (now.wait_ns < thread->times.wait_ns || now.run_ns < thread->times.run_ns)
        reading->lost = true;
    else if (!reading->baseline)
        reading->wait_ns += now.wait_ns - thread->times.wait_ns;
    thread->times = now;
}

struct pt_error *thread_waits_read(struct thread_waits *waits, struct thread_reading *reading)
{
    PT_TRY(list_threads(waits, reading));
    uint64_t run_ns = 0;
    PT_EACH (thread, &waits->threads) {
        if (reading->has_times)
            read_times(thread, reading);
        run_ns += thread->times.run_ns;
        if (pt_thread_children(reading->files, reading->process, &thread->files,
                               reading->children) == -ENOMEM)
            return pt_fail_memory();
    }
    /* The threads were read later than the process, so running on cannot look like a loss. */
    reading->lost |= reading->has_times && reading->cpu_ns > run_ns + waits->ended_ns;
    uint64_t cpu_ns;
    if ((reading->lost || reading->baseline) &&
        !reading->kernel->process_cpu_ns(reading->kernel, reading->process->pid, &cpu_ns))
        waits->ended_ns = cpu_ns - PT_MIN(run_ns, cpu_ns);
    return NULL;
}
