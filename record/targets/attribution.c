#include "record/targets/attribution.h"

#include "lib/base/parse.h"
#include "record/targets/slices.h"

enum {
    ASK_AFTER_NS = 20000,
    MOST_WAIT_NS = 10 * PT_MS, /* for the answer, which a virtual CPU can be slow to give */
};

/* A set of counters that is connected. */
struct source {
    struct pt_counter_set *set;
    struct pt_slices slices;
    int switches;           /* the event that reports who starts and stops running; or -1 */
    int timer;              /* samples once when asked, to name the task that is running */
    PT_VEC(uint64_t) words; /* room for a read of its first group */
};

/* An event that writes to a ring. */
struct writer {
    uint64_t id;
    struct source *source;
    size_t group;
};

struct cpu {
    PT_VEC(struct source *) sources;
    PT_VEC(struct writer) writers; /* by id */
};

struct pt_attribution {
    struct pt_part part;
    struct pt_counting *counting;
    struct perf_event_attr sampler;
    struct pt_cpu_rings rings;
    PT_VEC(struct cpu) cpus; /* for each ring */
    struct pt_task_series series;
    uint64_t read_ns; /* just after the last read of all counters */
    bool lost;        /* records, since the task list was last checked */
};

static uint64_t now_ns(const struct pt_attribution *attribution)
{
    return attribution->counting->kernel->now_ns(attribution->counting->kernel);
}

static int by_id(const void *left, const void *right)
{
    const struct writer *a = left, *b = right;
    return (a->id > b->id) - (a->id < b->id);
}

/* The source for which only the records of its own ring tell who is running, if the CPU has one. */
static struct source *without_switches(const struct cpu *cpu)
{
    return cpu->sources.len && !cpu->sources.at[0]->slices.needs_switches ? cpu->sources.at[0]
                                                                          : NULL;
}

static struct pt_error *take(void *context, const struct pt_cpu_record *record)
{
    struct pt_attribution *attribution = context;
    const struct cpu *cpu = &attribution->cpus.at[record->ring];
    if (record->kind == PT_CPU_TASK) {
        PT_TRY(pt_task_list_apply(&attribution->series.tasks, &record->change, record->time_ns));
        struct source *source = without_switches(cpu);
        return source ? pt_slices_take(&source->slices, record, 0) : NULL;
    }
    if (record->kind == PT_CPU_LOST) {
        attribution->lost = true;
        PT_EACH (source, &cpu->sources)
            PT_TRY(pt_slices_take(&(*source)->slices, record, 0));
        return NULL;
    }
    const struct writer *writer = cpu->writers.len
                                      ? bsearch(&(struct writer){record->id}, cpu->writers.at,
                                                cpu->writers.len, sizeof *writer, by_id)
                                      : NULL;
    return writer ? pt_slices_take(&writer->source->slices, record, writer->group) : NULL;
}

static struct pt_error *service(struct pt_part *part)
{
    struct pt_attribution *attribution = (struct pt_attribution *)part;
    return pt_cpu_rings_drain(&attribution->rings, now_ns(attribution), take, attribution);
}

static void ask_who_runs(struct pt_kernel *kernel, struct source *source)
{
    kernel->ioctl(kernel, source->timer, PERF_EVENT_IOC_REFRESH, 1);
    source->slices.asks_who_runs = false;
}

static bool has_switched_since_read(struct pt_kernel *kernel, const struct source *source,
                                    const struct pt_counter_group *group)
{
    size_t size = source->words.len * sizeof *source->words.at;
    return kernel->read(kernel, group->sampler, source->words.at, size) != (ssize_t)size ||
           source->words.at[source->words.len - 1] != group->sampled;
}

/*
 * Whoever writes a CPU's first record after the read was running at the read, unless a task without
 * records came first. Only a reading shows that, by its count of switches. False if it is too early
 * to tell.
 */
static bool find_writer(struct pt_attribution *attribution, size_t ring,
                        const struct source *source, const struct pt_cpu_record **record)
{
    const struct pt_counter_group group = pt_counters_group(source->set->counters, 0);
    const struct pt_cpu_record *next;
    while ((next = pt_cpu_rings_peek(&attribution->rings, ring)) && next->kind == PT_CPU_RUNNING &&
           attribution->series.omits_tasks &&
           has_switched_since_read(attribution->counting->kernel, source, &group))
        pt_cpu_rings_skip(&attribution->rings, ring);
    if (!next)
        return false;
    bool skipped = next->kind == PT_CPU_READING && next->head->members == group.count + 1 &&
                   next->values[group.count] > group.sampled + 1;
    *record = skipped || next->kind == PT_CPU_LOST ? NULL : next;
    return true;
}

static struct pt_error *find_who_ran(struct pt_attribution *attribution, bool ask, bool *unknown)
{
    *unknown = false;
    for (size_t i = 0; i < attribution->cpus.len; i++) {
        struct source *source = without_switches(&attribution->cpus.at[i]);
        if (!source || source->slices.knows_running)
            continue;
        const struct pt_cpu_record *next = NULL;
        bool answered = find_writer(attribution, i, source, &next);
        if (next) {
            const struct pt_cpu_record running = {PT_CPU_RUNNING, .task = next->task};
            PT_TRY(pt_slices_take(&source->slices, &running, 0));
        }
        if (!answered && ask)
            ask_who_runs(attribution->counting->kernel, source);
        *unknown |= !answered;
    }
    return NULL;
}

static struct pt_error *await_who_ran(struct pt_attribution *attribution)
{
    struct pt_kernel *kernel = attribution->counting->kernel;
    bool unknown;
    PT_TRY(find_who_ran(attribution, true, &unknown));
    uint64_t until_ns = now_ns(attribution) + MOST_WAIT_NS;
    for (uint64_t pause_ns = ASK_AFTER_NS; unknown && now_ns(attribution) < until_ns;
         pause_ns *= 2) {
        kernel->wait(kernel, NULL, 0, now_ns(attribution) + pause_ns);
        PT_TRY(find_who_ran(attribution, false, &unknown));
    }
    return NULL;
}

static struct pt_error *take_read(struct pt_attribution *attribution, struct source *source,
                                  uint64_t time_ns)
{
    const struct pt_counter_set *set = source->set;
    for (size_t i = 0; i < pt_counters_groups(set->counters); i++) {
        const struct pt_counter_group group = pt_counters_group(set->counters, i);
        if (set->raw_states.at[group.first] & PT_LOADED)
            PT_TRY(pt_slices_take_read(&source->slices, i, &set->raw.at[group.first], group.sampled,
                                       time_ns));
    }
    if (source->slices.asks_who_runs)
        ask_who_runs(attribution->counting->kernel, source);
    return NULL;
}

static struct pt_error *take_reads(struct pt_attribution *attribution)
{
    PT_TRY(pt_cpu_rings_drain(&attribution->rings, attribution->read_ns, take, attribution));
    if (attribution->counting->on)
        PT_TRY(await_who_ran(attribution));
    PT_EACH (cpu, &attribution->cpus)
        PT_EACH (source, &cpu->sources)
            PT_TRY(take_read(attribution, *source, attribution->read_ns));
    return NULL;
}

static void note_read(struct pt_part *part)
{
    struct pt_attribution *attribution = (struct pt_attribution *)part;
    attribution->read_ns = now_ns(attribution);
}

/* Turning the groups off would leave switches without samples, so a pause only drops the counts. */
static struct pt_error *enable(struct pt_part *part, bool on)
{
    struct pt_attribution *attribution = (struct pt_attribution *)part;
    (void)on;
    PT_EACH (cpu, &attribution->cpus)
        PT_EACH (source, &cpu->sources)
            pt_counter_set_read((*source)->set);
    note_read(part);
    return take_reads(attribution);
}

static struct pt_error *describe(struct pt_part *part)
{
    return pt_task_series_describe(&((struct pt_attribution *)part)->series);
}

static struct pt_error *publish(struct pt_part *part, bool last)
{
    struct pt_attribution *attribution = (struct pt_attribution *)part;
    (void)last;
    PT_TRY(take_reads(attribution));
    if (attribution->lost)
        PT_TRY(pt_task_list_recheck(&attribution->series.tasks));
    attribution->lost = false;
    return pt_task_series_publish(&attribution->series);
}

static void destroy_source(struct pt_kernel *kernel, struct source *source)
{
    if (source->switches >= 0)
        kernel->close(kernel, source->switches);
    if (source->timer >= 0)
        kernel->close(kernel, source->timer);
    pt_slices_deinit(&source->slices);
    pt_vec_deinit(&source->words);
    free(source);
}

static void remove_source(struct pt_kernel *kernel, struct cpu *cpu, size_t index)
{
    size_t kept = 0;
    PT_EACH (writer, &cpu->writers)
        if (writer->source != cpu->sources.at[index])
            cpu->writers.at[kept++] = *writer;
    cpu->writers.len = kept;
    destroy_source(kernel, cpu->sources.at[index]);
    cpu->sources.at[index] = cpu->sources.at[--cpu->sources.len];
}

static void close_all(struct pt_part *part)
{
    struct pt_attribution *attribution = (struct pt_attribution *)part;
    PT_EACH (cpu, &attribution->cpus) {
        PT_EACH (source, &cpu->sources)
            destroy_source(attribution->counting->kernel, *source);
        pt_vec_deinit(&cpu->sources);
        pt_vec_deinit(&cpu->writers);
    }
    pt_vec_deinit(&attribution->cpus);
    pt_cpu_rings_deinit(&attribution->rings);
    pt_task_series_deinit(&attribution->series);
    free(attribution);
}

static struct pt_error *add_writer(struct pt_attribution *attribution, size_t ring, int fd,
                                   struct writer writer)
{
    struct cpu *cpu = &attribution->cpus.at[ring];
    PT_TRY(pt_cpu_rings_join(&attribution->rings, ring, fd, &writer.id));
    PT_TRY(pt_vec_push(&cpu->writers, writer));
    qsort(cpu->writers.at, cpu->writers.len, sizeof writer, by_id);
    return NULL;
}

static struct pt_error *open_helper(struct pt_kernel *kernel, struct perf_event_attr attr,
                                    const struct pt_target *target, int *fd)
{
    *fd = pt_open(kernel, attr, target, -1);
    return *fd < 0 ? pt_open_error(kernel, -*fd, "context switches", &attr, target) : NULL;
}

static struct pt_error *follow_switches(struct pt_attribution *attribution, size_t ring,
                                        struct source *source, const struct pt_target *target)
{
    struct pt_kernel *kernel = attribution->counting->kernel;
    struct perf_event_attr attr = pt_cpu_rings_attr(PERF_COUNT_SW_DUMMY);
    attr.context_switch = 1;
    PT_TRY(open_helper(kernel, attr, target, &source->switches));
    PT_TRY(add_writer(attribution, ring, source->switches, (struct writer){.source = source}));
    int status = kernel->ioctl(kernel, source->switches, PERF_EVENT_IOC_ENABLE, 0);
    if (status < 0)
        return pt_fail_errno(-status, "cannot follow context switches");
    ask_who_runs(kernel, source);
    return NULL;
}

static struct pt_error *start_source(struct pt_attribution *attribution, size_t ring,
                                     struct source *source, const struct pt_target *target)
{
    struct pt_kernel *kernel = attribution->counting->kernel;
    struct pt_counters *counters = source->set->counters;
    struct perf_event_attr timer = pt_cpu_rings_attr(PERF_COUNT_SW_CPU_CLOCK);
    timer.sample_period = ASK_AFTER_NS;
    PT_TRY(pt_slices_init(&source->slices, counters));
    if (source->slices.groups.len)
        PT_TRY(pt_vec_resize(&source->words, sizeof(struct pt_group_head) / sizeof(uint64_t) +
                                                 source->slices.groups.at[0].count + 1));
    PT_TRY(open_helper(kernel, timer, target, &source->timer));
    PT_TRY(add_writer(attribution, ring, source->timer, (struct writer){.source = source}));
    for (size_t i = 0; i < pt_counters_groups(counters); i++)
        PT_TRY(add_writer(attribution, ring, pt_counters_group(counters, i).sampler,
                          (struct writer){.source = source, .group = i}));
    if (source->slices.needs_switches)
        PT_TRY(follow_switches(attribution, ring, source, target));
    return pt_counters_enable(counters, true);
}

struct pt_error *pt_attribution_connect(struct pt_attribution *attribution,
                                        struct pt_counter_set *set, const struct pt_target *target,
                                        uint32_t scope)
{
    uint32_t ring = pt_cpu_rings_find(&attribution->rings, target->cpu);
    if (ring == PT_NONE)
        return pt_fail(PT_ERROR_UNSUPPORTED, "CPU %d is not listed as present", target->cpu);
    struct cpu *cpu = &attribution->cpus.at[ring];
    PT_TRY(pt_vec_reserve(&cpu->sources, cpu->sources.len + 1));
    struct source *source = malloc(sizeof *source);
    if (!source)
        return pt_fail_memory();
    *source = (struct source){set, {&attribution->series, scope}, -1, -1};
    cpu->sources.at[cpu->sources.len++] = source;
    struct pt_error *error = start_source(attribution, ring, source, target);
    if (error)
        remove_source(attribution->counting->kernel, cpu, cpu->sources.len - 1);
    return error;
}

struct pt_error *pt_attribution_disconnect(struct pt_attribution *attribution,
                                           const struct pt_counter_set *set, int number)
{
    uint32_t ring = pt_cpu_rings_find(&attribution->rings, number);
    struct cpu *cpu = ring == PT_NONE ? NULL : &attribution->cpus.at[ring];
    for (size_t i = 0; cpu && i < cpu->sources.len; i++) {
        if (cpu->sources.at[i]->set != set)
            continue;
        PT_TRY(service(&attribution->part));
        PT_TRY(take_read(attribution, cpu->sources.at[i], now_ns(attribution)));
        remove_source(attribution->counting->kernel, cpu, i);
    }
    return NULL;
}

struct pt_error *pt_attribution_add_cpu(struct pt_attribution *attribution, int cpu)
{
    uint32_t ring = pt_cpu_rings_find(&attribution->rings, cpu);
    attribution->lost = true;
    return ring == PT_NONE ? NULL : pt_cpu_rings_track(&attribution->rings, ring);
}

void pt_attribution_miss(struct pt_attribution *attribution, uint32_t scope)
{
    attribution->series.losses.at[scope].missing = true;
}

const struct perf_event_attr *pt_attribution_sampler(const struct pt_attribution *attribution)
{
    return &attribution->sampler;
}

static struct pt_error *check_events(const struct pt_event_list *list)
{
    PT_EACH (instance, &list->instances) {
        const struct pt_event *event = &list->events.at[instance->event].event;
        if (!instance->uncore && event->flags & PT_EVENT_GAUGE)
            return pt_fail(PT_ERROR_USAGE,
                           "%.200s is a level of a CPU, which cannot be divided among tasks",
                           event->name);
    }
    return NULL;
}

struct pt_error *pt_attribution_open(struct pt_counting *counting, struct pt_part **part,
                                     struct pt_attribution **result)
{
    PT_TRY(check_events(counting->list));
    PT_TRY(pt_cgroups_check_apart(&counting->cgroups));
    struct pt_attribution *attribution = calloc(1, sizeof *attribution);
    if (!attribution)
        return pt_fail_memory();
    attribution->part = (struct pt_part){describe, enable, note_read, publish, close_all, service};
    attribution->counting = counting;
    attribution->sampler = pt_cpu_rings_attr(PERF_COUNT_SW_CONTEXT_SWITCHES);
    attribution->sampler.sample_type |= PERF_SAMPLE_READ;
    attribution->sampler.sample_period = 1;
    *part = &attribution->part;
    *result = attribution;
    /* The rings come first, so that no task is born unseen after /proc has been listed. */
    PT_TRY(pt_cpu_rings_init(&attribution->rings, counting));
    PT_TRY(pt_vec_resize(&attribution->cpus, attribution->rings.list.len));
    return pt_task_series_init(&attribution->series, counting);
}
