#include "record/context/tasks.h"

#include "lib/linux/fields.h"
#include "record/context/thread_waits.h"
#include "record/targets/timeval.h"

#include <errno.h>
#include <string.h>

enum {
    DISK = 1 << TASKS_READ_BYTES | 1 << TASKS_WRITTEN_BYTES,
    INHERITED = 1 << TASKS_CPU_NS | DISK,
    WAIT = 1 << TASKS_WAIT_NS,
    RESIDENT = 1 << TASKS_RESIDENT_BYTES,
    EVERYTHING = INHERITED | WAIT | RESIDENT,
    MOST_PASSES = 4
};

struct process {
    struct pt_process_files files;
    struct thread_waits waits;
    struct pt_task_state stat;
    struct pt_process_memory memory;
    uint64_t totals[TASKS_INHERITED], bases[TASKS_INHERITED];
    uint64_t new_faults;  /* what it has inherited since the last result, less what is explained */
    unsigned io_failures; /* in a row */
    bool seen, gone;
    bool outside;    /* a child from before the start: it is not counted, but will be inherited */
    bool waited_for; /* the command, whose totals are final */
    bool visited;    /* its threads and memory have been read in this reading */
};

static void close_process(struct tasks *tasks, struct process *process)
{
    pt_process_close(tasks->files, &process->files);
    thread_waits_deinit(&process->waits, tasks->files);
}

void tasks_deinit(struct tasks *tasks)
{
    PT_EACH (process, &tasks->list)
        close_process(tasks, process);
    pt_vec_deinit(&tasks->list);
    pt_keys_deinit(&tasks->pids);
    pt_vec_deinit(&tasks->children);
}

static struct process *find(const struct tasks *tasks, int pid)
{
    uint32_t number = pt_keys_find(&tasks->pids, &pid, sizeof pid);
    return number == PT_NONE ? NULL : &tasks->list.at[number];
}

static struct pt_error *add(struct tasks *tasks, int pid, int parent, bool outside)
{
    uint32_t number;
    PT_TRY(pt_vec_reserve(&tasks->list, tasks->list.len + 1));
    PT_TRY(pt_keys_add(&tasks->pids, &pid, sizeof pid, &number));
    if (number == tasks->list.len)
        tasks->list.at[tasks->list.len++] = (struct process){
            .files = {tasks->kernel->procfs, pid}, .stat.parent = parent, .outside = outside};
    return NULL;
}

/* False if it is gone, or another process has its pid. */
static bool read_stat(struct tasks *tasks, struct process *process)
{
    struct pt_task_state stat;
    int status = pt_process_stat(tasks->files, &process->files, &stat);
    if (status == -ESRCH || (!status && process->seen && stat.started != process->stat.started))
        return false;
    if (status) {
        tasks->lost = EVERYTHING;
        return true;
    }
    if (tasks->started && !process->outside &&
        stat.children_faults != process->stat.children_faults) {
        process->new_faults += stat.children_faults - process->stat.children_faults;
        tasks->lost |= WAIT;
    }
    if (stat.ignores_children && !process->outside)
        tasks->lost |= WAIT | INHERITED;
    process->stat = stat;
    process->seen = true;
    return true;
}

static void read_io(struct tasks *tasks, struct process *process)
{
    struct pt_process_io io;
    if (pt_process_io(tasks->files, &process->files, &io)) {
        process->io_failures += !process->visited;
        /* Its earlier traffic must not turn up later as new. */
        tasks->supported &= tasks->started ? EVERYTHING : ~DISK;
        return;
    }
    process->io_failures = 0;
    process->totals[TASKS_READ_BYTES] = io.read_bytes;
    process->totals[TASKS_WRITTEN_BYTES] = io.written_bytes;
}

static void read_memory(struct tasks *tasks, struct process *process)
{
    struct pt_process_memory memory = {0};
    int status = pt_process_memory(tasks->files, &process->files, &memory);
    if (status && status != -ENODATA && status != -ESRCH)
        tasks->lost |= RESIDENT;
    /* A new peak is from after the last reading, even if the memory has been freed since. */
    if (tasks->started && memory.peak_bytes != process->memory.peak_bytes)
        tasks->peak_bytes = PT_MAX(tasks->peak_bytes, memory.peak_bytes);
    process->memory = memory;
}

/* It may add to the list, and so move it. */
static struct pt_error *visit(struct tasks *tasks, struct process *process, uint64_t cpu_ns)
{
    struct thread_reading reading = {
        tasks->kernel,         tasks->files,    &process->files,         cpu_ns,
        process->stat.threads, !tasks->started, tasks->supported & WAIT, &tasks->children};
    tasks->children.len = 0;
    PT_TRY(thread_waits_read(&process->waits, &reading));
    tasks->totals[TASKS_WAIT_NS].value += reading.wait_ns;
    tasks->lost |= reading.lost ? WAIT : 0;
    read_memory(tasks, process);
    process->visited = true;
    tasks->file_count += 3 + 2 * process->waits.threads.len;
    int pid = process->files.pid;
    PT_EACH (child, &tasks->children)
        PT_TRY(add(tasks, *child, pid, !tasks->started && !tasks->existing_children));
    return NULL;
}

static bool may_have_been_inherited(const struct tasks *tasks, const struct process *process)
{
    const struct process *parent = find(tasks, process->stat.parent);
    return parent && (parent->gone || parent->new_faults);
}

/* Reads every process once, and notes whether any has newly gone. */
static struct pt_error *read_all(struct tasks *tasks, bool *changed)
{
    *changed = false;
    for (size_t i = 0; i < tasks->list.len; i++) {
        struct process *process = &tasks->list.at[i];
        if (process->gone || process->waited_for ||
            (process->outside && !may_have_been_inherited(tasks, process)))
            continue;
        uint64_t cpu_ns;
        process->gone = tasks->kernel->process_cpu_ns(tasks->kernel, process->files.pid, &cpu_ns) ||
                        !read_stat(tasks, process);
        *changed |= process->gone;
        if (process->gone || process->outside)
            continue;
        process->totals[TASKS_CPU_NS] = cpu_ns + pt_process_children_cpu_ns(&process->stat);
        if (tasks->supported & DISK)
            read_io(tasks, process);
        if (!process->visited)
            PT_TRY(visit(tasks, process, cpu_ns));
    }
    return NULL;
}

/*
 * A child that is waited for while the processes are being read may be in its parent's totals, or
 * not. After a pass in which none has gone, each is in the sum exactly once.
 */
static struct pt_error *scan(struct tasks *tasks, bool *steady)
{
    tasks->file_count = 0;
    PT_EACH (process, &tasks->list)
        process->visited = false;
    bool changed = true;
    for (int pass = 0; changed && pass < MOST_PASSES; pass++)
        PT_TRY(read_all(tasks, &changed));
    *steady = !changed;
    return NULL;
}

/* Whether its nearest living ancestor has inherited at least its page faults, and so the rest. */
static bool claim_inheritance(struct tasks *tasks, const struct process *process)
{
    struct process *heir = find(tasks, process->stat.parent);
    for (size_t steps = 0; heir && heir->gone && steps < tasks->list.len; steps++)
        heir = find(tasks, heir->stat.parent);
    uint64_t faults = process->stat.faults + process->stat.children_faults;
    if (!heir || heir->gone || heir->outside || !heir->new_faults || heir->new_faults < faults)
        return false;
    heir->new_faults -= PT_MIN(faults, heir->new_faults - 1);
    return true;
}

/* Accounts for those that are gone. False if the sum has gained what does not belong in it. */
static bool settle(struct tasks *tasks)
{
    bool pure = true;
    PT_EACH (process, &tasks->list) {
        if (!process->gone)
            continue;
        if (process->outside) {
            pure &= !may_have_been_inherited(tasks, process);
            continue;
        }
        bool inherited = claim_inheritance(tasks, process);
        tasks->lost |= inherited ? WAIT : WAIT | INHERITED;
        for (int i = 0; i < TASKS_INHERITED; i++)
            tasks->settled[i] += (inherited ? 0 : process->totals[i]) - process->bases[i];
    }
    return pure;
}

static struct pt_error *forget_gone(struct tasks *tasks)
{
    size_t count = tasks->list.len;
    tasks->list.len = 0;
    for (size_t i = 0; i < count; i++) {
        struct process *process = &tasks->list.at[i];
        tasks->had_children |= process->new_faults > 0;
        process->new_faults = 0;
        if (process->gone)
            close_process(tasks, process);
        else
            tasks->list.at[tasks->list.len++] = *process;
    }
    if (tasks->list.len == count)
        return NULL;
    pt_keys_deinit(&tasks->pids);
    PT_EACH (process, &tasks->list)
        PT_TRY(pt_keys_add(&tasks->pids, &process->files.pid, sizeof(int), &(uint32_t){0}));
    return NULL;
}

static void add_up_inherited(struct tasks *tasks, bool pure)
{
    tasks->lost |= pure ? 0 : INHERITED;
    for (int i = 0; i < TASKS_INHERITED; i++) {
        uint64_t sum = tasks->settled[i], *total = &tasks->totals[i].value;
        PT_EACH (process, &tasks->list)
            sum += process->totals[i] - process->bases[i];
        /* A child's time is rounded down as it is inherited, which later counts make up for. */
        bool fell = (int64_t)(sum - *total) < 0;
        if (!pure || (fell && tasks->lost & 1U << i))
            tasks->settled[i] += *total - sum;
        else if (!fell)
            *total = sum;
    }
}

/* A process's traffic is hidden from its end until it is inherited, so one failure only delays. */
static bool knows_disk_traffic(struct tasks *tasks)
{
    bool known = true;
    PT_EACH (process, &tasks->list) {
        if (process->io_failures == 1 ||
            (process->io_failures && process->files.pid == tasks->command))
            known = false;
        else if (process->io_failures == 2 || (process->io_failures && !process->stat.exiting))
            tasks->lost |= DISK;
    }
    return known;
}

static void add_up_memory(struct tasks *tasks)
{
    uint64_t bytes = 0;
    PT_EACH (process, &tasks->list)
        bytes += process->gone ? 0 : process->memory.resident_bytes;
    struct pt_context_reading *level = &tasks->totals[TASKS_RESIDENT_BYTES];
    *level = pt_context_value(bytes, bytes ? 0 : PT_CONTEXT_ENDED);
    level->high = PT_MAX(bytes, tasks->peak_bytes);
    tasks->highest_bytes = PT_MAX(tasks->highest_bytes, level->high);
    tasks->peak_bytes = 0;
}

static void set_states(struct tasks *tasks, unsigned known)
{
    for (int i = 0; i < TASKS_FIGURES; i++) {
        uint8_t *state = &tasks->totals[i].state;
        /* Without the lists of children, nobody knows who else there is. */
        bool incomplete = tasks->lost & 1U << i || !tasks->lists_children;
        if (!(tasks->supported & 1U << i))
            *state = PT_CONTEXT_UNSUPPORTED;
        else if (!(known & 1U << i))
            *state = 0;
        else
            *state = (*state & PT_CONTEXT_ENDED) | PT_CONTEXT_READ |
                     (incomplete ? PT_CONTEXT_INCOMPLETE : 0);
    }
    tasks->lost &= ~known;
}

static void take_usage(struct tasks *tasks, struct process *command, const struct rusage *usage)
{
    command->waited_for = true;
    command->io_failures = 0;
    command->memory = (struct pt_process_memory){0};
    command->totals[TASKS_CPU_NS] = timeval_ns(usage->ru_utime) + timeval_ns(usage->ru_stime);
    command->totals[TASKS_READ_BYTES] = (uint64_t)usage->ru_inblock * 512;
    command->totals[TASKS_WRITTEN_BYTES] = (uint64_t)usage->ru_oublock * 512;
    /* This peak may be that of any child, and so of an earlier time. */
    uint64_t peak_bytes = (uint64_t)usage->ru_maxrss << 10;
    if (!tasks->had_children && peak_bytes > tasks->highest_bytes)
        tasks->peak_bytes = PT_MAX(tasks->peak_bytes, peak_bytes);
}

bool tasks_is_there(struct tasks *tasks, int pid, bool *ending)
{
    struct process *process = find(tasks, pid);
    struct pt_task_state stat;
    if (!process || pt_process_stat(tasks->files, &process->files, &stat))
        return false;
    *ending = stat.exiting;
    return stat.started == process->stat.started;
}

struct pt_error *tasks_command_ends(struct tasks *tasks)
{
    return tasks->supported ? scan(tasks, &(bool){false}) : NULL;
}

struct pt_error *tasks_read(struct tasks *tasks, const struct rusage *usage)
{
    struct process *command = usage ? find(tasks, tasks->command) : NULL;
    if (command && !command->waited_for)
        take_usage(tasks, command, usage);
    bool steady = true;
    if (tasks->supported)
        PT_TRY(scan(tasks, &steady));
    unsigned known = WAIT | RESIDENT;
    if (steady) {
        bool pure = settle(tasks);
        PT_TRY(forget_gone(tasks));
        known |= knows_disk_traffic(tasks) ? INHERITED : INHERITED & ~DISK;
        add_up_inherited(tasks, pure);
    }
    add_up_memory(tasks);
    set_states(tasks, known);
    return NULL;
}

/* Kernels can be built without these, which the recorder's own files show. */
static void probe(struct tasks *tasks)
{
    const char *procfs = tasks->kernel->procfs;
    struct pt_kept_files files = {0};
    struct pt_kept_file file = {0};
    uint64_t turns = 0;
    tasks->supported = 1 << TASKS_CPU_NS | RESIDENT | DISK;
    /* Some have the file, with nothing but zeros. */
    if (!pt_kept_read(&files, &file, "%s/thread-self/schedstat", procfs) &&
        pt_fields_sum(files.text.at, 1 << 2, &turns) && turns)
        tasks->supported |= WAIT;
    tasks->lists_children = !pt_kept_read(&files, &file, "%s/thread-self/children", procfs);
    tasks->files->text.failed |= files.text.failed;
    pt_buf_deinit(&files.text);
}

struct pt_error *tasks_start(struct tasks *tasks, const pt_ints *pids)
{
    if (tasks->kernel->foreign_procfs)
        return NULL;
    probe(tasks);
    PT_EACH (pid, pids)
        PT_TRY(add(tasks, *pid, 0, false));
    PT_TRY(scan(tasks, &(bool){false}));
    PT_TRY(forget_gone(tasks));
    PT_EACH (process, &tasks->list)
        memcpy(process->bases, process->totals, sizeof process->bases);
    tasks->supported = tasks->list.len ? tasks->supported : 0;
    tasks->lost = 0;
    tasks->started = true;
    return NULL;
}
