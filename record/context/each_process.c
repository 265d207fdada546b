#include "record/context/each_process.h"

#include "lib/base/parse.h"
#include "lib/linux/proc_tasks.h"
#include "record/context/own_traffic.h"

#include <errno.h>

enum {
    RESIDENT = OWN_TRAFFIC_FIGURES,
    FIGURES,
    FILES_OF_A_READING = 16, /* its three to five are opened each time, which costs as much */
    FEWEST_SLEEPERS = 64,    /* whose memory can be read at one time */
};

/* Memory can be reclaimed from a process that sleeps. */
#define SLEEPERS_EVERY_NS (10 * PT_SECOND)

struct watched_process {
    int pid;
    uint64_t born_ns;
    uint32_t place, series;          /* the first of its series, or PT_NONE */
    uint64_t activity, new_activity; /* the sum of its counters' enabled times */
    uint64_t cpu_ns;                 /* at its last reading, unless everything is counted */
    bool exists, ran;                /* `ran`: since its last reading */
    bool unreadable;                 /* its traffic, at the last attempt */
    bool of_kernel;                  /* it has no memory of its own, and gets no series */
    bool has_memory;
    struct own_traffic traffic;
    uint64_t resident_bytes, memory_ns;
    uint64_t readings; /* stands for the times of a counter, so that no traffic is not "idle" */
    uint8_t traffic_state;
};

void each_process_deinit(struct each_process *self)
{
    pt_processes_deinit(&self->known);
    pt_vec_deinit(&self->list);
    pt_vec_deinit(&self->earlier);
    pt_buf_deinit(&self->files.text);
}

static int by_identity(const void *left, const void *right)
{
    const struct watched_process *a = left, *b = right;
    return a->pid != b->pid ? a->pid - b->pid
                            : (a->born_ns > b->born_ns) - (a->born_ns < b->born_ns);
}

static void sort_earlier(struct each_process *self)
{
    if (self->earlier.len)
        qsort(self->earlier.at, self->earlier.len, sizeof *self->earlier.at, by_identity);
}

static struct pt_error *add_series(const struct each_process *self, struct pt_schema *schema,
                                   struct watched_process *process)
{
    if (process->series != PT_NONE || process->of_kernel ||
        schema->series.len + FIGURES > PT_MOST_SERIES)
        return NULL;
    process->series = (uint32_t)schema->series.len;
    for (uint32_t i = 0; i < FIGURES; i++)
        PT_TRY(pt_schema_add_series(schema, self->first_event + i, process->place));
    return NULL;
}

static struct pt_error *take_in_places(struct each_process *self, const struct pt_schema *schema)
{
    if (self->known.of_place.len == schema->places.len)
        return NULL;
    size_t first = self->known.series;
    PT_TRY(pt_processes_grow(&self->known, schema, &(bool){false}));
    for (size_t i = first; i < schema->series.len; i++) {
        uint32_t place = schema->series.at[i].place;
        if (self->known.of_place.at[place] != self->list.len)
            continue;
        struct watched_process process = {schema->places.at[place].pid,
                                          self->known.list.at[self->list.len].born_ns, .ran = true};
        process.traffic.has_base = process.born_ns > self->stretch_ns;
        struct watched_process *earlier =
            self->earlier.len ? bsearch(&process, self->earlier.at, self->earlier.len,
                                        sizeof process, by_identity)
                              : NULL;
        if (earlier) {
            process = *earlier;
            earlier->exists = false;
        }
        process.place = place;
        process.series = PT_NONE;
        process.of_kernel |= !process.pid;
        PT_TRY(pt_vec_push(&self->list, process));
    }
    return NULL;
}

/* Of those that had no place in this segment, only the ones from the start are kept waiting. */
static struct pt_error *carry_over(struct each_process *self)
{
    size_t kept = 0;
    PT_EACH (process, &self->earlier)
        if (process->exists && !process->born_ns)
            self->earlier.at[kept++] = *process;
    self->earlier.len = kept;
    PT_EACH (process, &self->list)
        if (process->exists)
            PT_TRY(pt_vec_push(&self->earlier, *process));
    sort_earlier(self);
    self->list.len = 0;
    self->stretch_ns = self->time_ns;
    pt_processes_deinit(&self->known);
    return NULL;
}

struct pt_error *each_process_describe(struct each_process *self, struct pt_schema *schema)
{
    static const char *const names[FIGURES] = {"task.disk_read", "task.disk_written", "task.rss"};
    if (!self->kernel)
        return NULL;
    self->first_event = (uint32_t)schema->events.len;
    for (size_t i = 0; i < FIGURES; i++)
        PT_TRY(pt_schema_add_event(
            schema, (struct pt_event){names[i], "bytes", "context",
                                      PT_EVENT_OF_PROCESS | (i == RESIDENT ? PT_EVENT_GAUGE : 0)}));
    if (!self->started)
        return NULL;
    PT_TRY(carry_over(self));
    PT_TRY(take_in_places(self, schema));
    PT_EACH (process, &self->list)
        if (process->exists)
            PT_TRY(add_series(self, schema, process));
    return NULL;
}

static void read_memory(struct each_process *self, struct watched_process *process)
{
    struct pt_process_files files = {self->kernel->procfs, process->pid};
    struct pt_process_memory memory = {0};
    int status = pt_process_memory(&self->files, &files, &memory);
    process->has_memory = !status;
    process->resident_bytes = memory.resident_bytes;
    process->memory_ns = self->time_ns;
}

/* Gives the state of its disk traffic. */
static uint8_t read_process(struct each_process *self, struct watched_process *process, bool counts)
{
    if (!self->counts_everything)
        self->kernel->process_cpu_ns(self->kernel, process->pid, &process->cpu_ns);
    bool exact;
    int status = own_traffic_read(&process->traffic, &self->files, self->kernel->procfs,
                                  process->pid, counts, &exact);
    process->of_kernel |= process->traffic.stat.of_kernel;
    process->ran = false;
    process->has_memory = false;
    process->unreadable = status;
    if (status != -ESRCH)
        read_memory(self, process);
    if (status)
        return PT_INCOMPLETE;
    process->readings++;
    return PT_LOADED | (exact || !counts ? 0 : PT_INCOMPLETE) |
           (process->traffic_state & PT_BEHIND ? PT_SHIFTED : 0);
}

struct pt_error *each_process_start(struct each_process *self, const struct pt_schema *schema,
                                    bool everything)
{
    if (!self->kernel)
        return NULL;
    pt_ints pids = {0};
    struct pt_error *error = NULL;
    for (size_t i = 0; !error && i < schema->places.len; i++)
        if (schema->places.at[i].pid > 0)
            error = pt_vec_push(&pids, schema->places.at[i].pid);
    /* With -C or -G, no process has a place yet. */
    self->counts_everything = everything && pids.len;
    if (!error && everything)
        error = pt_proc_processes(self->kernel->procfs, &pids);
    pt_list_sort(&pids);
    for (size_t i = 0; !error && i < pids.len; i++) {
        struct watched_process process = {pids.at[i], .exists = true};
        read_process(self, &process, false);
        error = pt_vec_push(&self->earlier, process);
    }
    pt_vec_deinit(&pids);
    self->started = true;
    return error;
}

static bool ran_uncounted(const struct each_process *self, const struct watched_process *process)
{
    uint64_t cpu_ns;
    return !self->counts_everything && !process->of_kernel &&
           !self->kernel->process_cpu_ns(self->kernel, process->pid, &cpu_ns) &&
           cpu_ns != process->cpu_ns;
}

/* Finds out from the counters which processes exist, and which have run. Gives how many have. */
static size_t look_at_counters(struct each_process *self, const struct pt_schema *schema,
                               const struct pt_snapshot *counters)
{
    PT_EACH (process, &self->list) {
        process->exists = false;
        process->new_activity = 0;
    }
    for (size_t i = 0; i < counters->count; i++) {
        const struct pt_series *series = &schema->series.at[i];
        uint32_t index = self->known.of_place.at[series->place];
        if (index == PT_NONE || series->event >= self->first_event)
            continue;
        struct watched_process *process = &self->list.at[index];
        uint8_t state = counters->states[i];
        process->exists |= state;
        process->ran |= state && (state != PT_LOADED || counters->flags & PT_SNAPSHOT_PAUSED);
        process->new_activity += counters->readings[i].enabled;
    }
    size_t count = 0;
    PT_EACH (process, &self->list) {
        if (process->exists && !process->ran)
            process->ran =
                process->new_activity != process->activity || ran_uncounted(self, process);
        process->activity = process->new_activity;
        count += process->exists && process->ran && !process->of_kernel;
    }
    return count;
}

static void update(struct each_process *self, struct watched_process *process, bool due,
                   bool counts)
{
    if (!process->exists) {
        /* Unless it was read as it ended, it has taken its last traffic with it. */
        bool lost = process->traffic_state & PT_BEHIND ||
                    (process->traffic_state & PT_LOADED && !process->traffic.stat.exiting);
        process->traffic_state = lost ? PT_INCOMPLETE : 0;
        process->has_memory = process->ran = false;
    } else if (process->ran && due) {
        process->traffic_state = read_process(self, process, counts);
    } else if (process->ran) {
        process->traffic_state = PT_SHIFTED | PT_BEHIND;
    } else {
        process->traffic_state = process->unreadable ? PT_INCOMPLETE : PT_LOADED;
    }
}

/* A process that gets its place later has no reading that tells the pause's traffic apart. */
static void note_pause(struct each_process *self)
{
    self->stretch_ns = self->time_ns;
    PT_EACH (process, &self->earlier)
        process->traffic.has_base = false;
}

/* Enough that all have their turn, and no more, so that the turns spread out. */
static size_t sleepers_to_read(struct each_process *self)
{
    uint64_t passed_ns = PT_MIN(self->time_ns - self->due_ns, SLEEPERS_EVERY_NS);
    self->due_ns = self->time_ns;
    return FEWEST_SLEEPERS + self->list.len * passed_ns / SLEEPERS_EVERY_NS;
}

struct pt_error *each_process_read(struct each_process *self, struct pt_schema *schema,
                                   const struct pt_snapshot *counters,
                                   enum context_occasion occasion, uint64_t time_ns)
{
    if (!self->kernel)
        return NULL;
    self->time_ns = counters->time_ns;
    PT_TRY(take_in_places(self, schema));
    bool paused = counters->flags & PT_SNAPSHOT_PAUSED;
    if (paused)
        note_pause(self);
    self->pace.file_count = FILES_OF_A_READING * look_at_counters(self, schema, counters);
    bool due = pace_is_due(&self->pace, occasion, time_ns);
    size_t sleepers = due ? sleepers_to_read(self) : 0;
    PT_EACH (process, &self->list) {
        if (process->of_kernel)
            continue;
        update(self, process, due, !paused);
        if (sleepers && process->has_memory &&
            self->time_ns - process->memory_ns > SLEEPERS_EVERY_NS) {
            sleepers--;
            read_memory(self, process);
        }
        if (process->exists)
            PT_TRY(add_series(self, schema, process));
    }
    return pt_buf_check(&self->files.text);
}

void each_process_fill(const struct each_process *self, struct pt_reading *readings,
                       uint8_t *states)
{
    PT_EACH (process, &self->list) {
        if (process->series == PT_NONE)
            continue;
        for (uint32_t i = 0; i < OWN_TRAFFIC_FIGURES; i++) {
            readings[process->series + i] = (struct pt_reading){
                process->traffic.totals[i], process->readings, process->readings};
            states[process->series + i] = process->of_kernel ? 0 : process->traffic_state;
        }
        readings[process->series + RESIDENT] = (struct pt_reading){process->resident_bytes};
        /* A level that exists, but has not been read, is neither loaded nor absent. */
        states[process->series + RESIDENT] = process->of_kernel    ? 0
                                             : process->ran        ? PT_SHIFTED
                                             : process->has_memory ? PT_LOADED
                                                                   : 0;
    }
}
