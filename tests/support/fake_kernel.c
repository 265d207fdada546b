/* The fake's system calls on counters. */
#include "lib/base/parse.h"
#include "lib/linux/small_file.h"
#include "tests/support/fake_state.h"

#include <errno.h>
#include <string.h>
#include <sys/ioctl.h>

enum {
    MOST_LOGGED = 4096,
    MOST_READ_WORDS = 2048,
    BREAKPOINTS = 4,
    SLOTS = 0x400,
    ARM_CYCLES = 0x11,
    ANY_THREAD = 1 << 21,
};

struct fake_event *fake_event(struct fake_state *state, int fd)
{
    size_t index = (size_t)fd - FAKE_FIRST_FD;
    return index < state->events.len ? state->events.at[index] : NULL;
}

void fake_fail(struct fake_kernel *fake, enum fake_call call, size_t skip, size_t times, int number)
{
    fake_state(fake)->faults[call].skip = skip;
    fake_state(fake)->faults[call].times = times;
    fake_state(fake)->faults[call].number = number;
}

int fake_call(struct fake_state *state, enum fake_call call)
{
    if (state->fake.on_call)
        state->fake.on_call(&state->fake);
    state->fake.calls[call]++;
    if (state->faults[call].skip) {
        state->faults[call].skip--;
    } else if (state->faults[call].times) {
        state->faults[call].times--;
        return -state->faults[call].number;
    }
    return 0;
}

void fake_paranoid(struct fake_kernel *fake, int level)
{
    fake_state(fake)->paranoid = level;
    fake_write(fake, (const char *[]){"-1", "0", "1", "2", "3", "4"}[level + 1],
               "proc/sys/kernel/perf_event_paranoid");
}

static bool is_arm(int pmu)
{
    return pmu == FAKE_A53 || pmu == FAKE_A76;
}

bool fake_is_core(int pmu)
{
    return pmu == PERF_TYPE_RAW || pmu == FAKE_ATOM || is_arm(pmu);
}

/* A generic event that names no PMU goes to the first that takes it. */
static int find_arm_pmu(const struct fake_state *state, const struct perf_event_attr *attr)
{
    uint32_t type = attr->type;
    if (type == PERF_TYPE_HARDWARE || type == PERF_TYPE_HW_CACHE) {
        type = attr->config >> 32;
        if (type && state->fake.before_6_6)
            return -ENOENT;
    }
    if (!type || type == PERF_TYPE_RAW)
        return FAKE_A53;
    return is_arm((int)type) ? (int)type : -ENOENT;
}

/* The hardware PMU, 0 for none, or a negative errno. */
static int find_pmu(const struct fake_state *state, const struct perf_event_attr *attr)
{
    uint32_t type = attr->type, config = (uint32_t)attr->config;
    if (type == PERF_TYPE_SOFTWARE)
        return attr->config < PERF_COUNT_SW_MAX ? 0 : -ENOENT;
    if (type == PERF_TYPE_TRACEPOINT || type == PERF_TYPE_BREAKPOINT)
        return 0;
    if (state->machine == FAKE_BIG_LITTLE && type != FAKE_MSR)
        return find_arm_pmu(state, attr);
    if (type == PERF_TYPE_HARDWARE || type == PERF_TYPE_HW_CACHE) {
        bool lacking =
            type == PERF_TYPE_HARDWARE
                ? !state->fake.counts_stalls && (config == PERF_COUNT_HW_STALLED_CYCLES_FRONTEND ||
                                                 config == PERF_COUNT_HW_STALLED_CYCLES_BACKEND)
                : (config >> 8 & 0xff) == PERF_COUNT_HW_CACHE_OP_PREFETCH;
        if (lacking)
            return -ENOENT;
        type = attr->config >> 32 ? attr->config >> 32 : PERF_TYPE_RAW;
    }
    bool absent = state->machine == FAKE_VIRTUAL && type != FAKE_MSR && type <= FAKE_CQM;
    if (absent || type >= FAKE_TYPES || is_arm((int)type) ||
        (type == FAKE_ATOM && state->machine != FAKE_HYBRID))
        return -ENOENT;
    bool filters = attr->exclude_user || attr->exclude_kernel || attr->exclude_hv ||
                   attr->exclude_guest || attr->exclude_host || attr->exclude_idle;
    if (filters && !fake_is_core((int)type))
        return -EINVAL;
    return type == FAKE_MSR ? 0 : (int)type;
}

/* Intel's top-down events are read from the slots counter, and take none of their own. */
static bool is_topdown(const struct fake_event *event)
{
    return event->attr.type == PERF_TYPE_RAW && (event->attr.config & ~0x700ULL) == 0x8000;
}

static bool is_arm_cycles(const struct fake_event *event)
{
    const struct perf_event_attr *attr = &event->attr;
    return is_arm(event->pmu) &&
           (attr->type == PERF_TYPE_HARDWARE
                ? (uint32_t)attr->config == PERF_COUNT_HW_CPU_CYCLES
                : attr->type != PERF_TYPE_HW_CACHE && attr->config == ARM_CYCLES);
}

/* `cycles_taken` says whether Arm's counter for cycles is in use. */
static bool takes_counter(const struct fake_event *event, bool *cycles_taken)
{
    if (is_arm_cycles(event) && !*cycles_taken) {
        *cycles_taken = true;
        return false;
    }
    return event->pmu && !is_topdown(event);
}

int fake_group_pmu(const struct fake_event *leader, unsigned *counters)
{
    int pmu = 0;
    bool cycles_taken = false;
    *counters = 0;
    for (; leader; leader = leader->next) {
        pmu = leader->pmu ? leader->pmu : pmu;
        *counters += takes_counter(leader, &cycles_taken);
    }
    return pmu;
}

/* Arm's validate_event() passes over an event that is off and does not wait for an exec. */
static unsigned counters_at_open(const struct fake_event *event)
{
    bool cycles_taken = false;
    unsigned counters = takes_counter(event, &cycles_taken);
    for (const struct fake_event *other = event->leader; other; other = other->next)
        if (!is_arm(other->pmu) || other->on || other->attr.enable_on_exec)
            counters += takes_counter(other, &cycles_taken);
    return counters;
}

static int check_group(const struct fake_state *state, const struct fake_event *event)
{
    const struct fake_event *leader = event->leader;
    if (is_topdown(event) && (leader->attr.type != PERF_TYPE_RAW || leader->attr.config != SLOTS))
        return -EINVAL;
    if (leader == event)
        return 0;
    if (leader->leader != leader || leader->cpu != event->cpu || leader->pid != event->pid ||
        leader->attr.inherit != event->attr.inherit ||
        leader->attr.clockid != event->attr.clockid || event->attr.pinned || event->attr.exclusive)
        return -EINVAL;
    unsigned counters;
    int pmu = fake_group_pmu(leader, &counters);
    if (event->pmu && pmu && (pmu != event->pmu || counters_at_open(event) > state->fake.counters))
        return -EINVAL;
    return 0;
}

static bool is_restricted(const struct fake_state *state, int level)
{
    return state->paranoid >= level && !state->fake.cap_perfmon;
}

static int check_target(const struct fake_state *state, const struct fake_event *event)
{
    if (event->cpu >= state->cpu_count || (event->cpu < 0 && event->pid < 0))
        return -EINVAL;
    if (event->pid >= 0 && fake_task_cpu(state, event->pid) == FAKE_GONE)
        return -ESRCH;
    if (event->pid >= 0 && event->pmu >= FAKE_IMC_0 && event->pmu <= FAKE_CQM)
        return -EINVAL;
    /* Intel's any=1 also counts the core's other thread, so it is treated as a whole CPU is. */
    bool any_thread = event->attr.type == PERF_TYPE_RAW && event->attr.config & ANY_THREAD;
    if ((event->pid < 0 || any_thread) && is_restricted(state, 1))
        return -EACCES;
    if (event->pid < 0 && state->offline[event->cpu])
        return -ENODEV;
    if (event->cpu >= 0 && fake_is_core(event->pmu) &&
        event->pmu != fake_core_pmu(state, event->cpu))
        return -ENOENT;
    return 0;
}

static int check_room(const struct fake_state *state, const struct fake_event *event)
{
    if (state->fake.most_open && state->fake.open_count >= state->fake.most_open)
        return -EMFILE;
    if (event->attr.type != PERF_TYPE_BREAKPOINT)
        return 0;
    size_t taken = 0;
    PT_EACH (other, &state->events)
        taken += *other && (*other)->attr.type == PERF_TYPE_BREAKPOINT &&
                 (*other)->pid == event->pid && (*other)->cpu == event->cpu;
    return taken < BREAKPOINTS ? 0 : -ENOSPC;
}

static int check(struct fake_state *state, const struct fake_opened *request,
                 struct fake_event *event)
{
    int status = fake_call(state, FAKE_OPEN);
    if (!status && state->fake.on_open)
        status = state->fake.on_open(&state->fake, request);
    if (status < 0)
        return status;
    /* From 3 on, the kernels of Debian and Ubuntu ask for CAP_SYS_ADMIN. */
    if (state->paranoid >= 3 || (is_restricted(state, 2) && !event->attr.exclude_kernel))
        return -EACCES;
    event->leader = request->group_fd < 0 ? event : fake_event(state, request->group_fd);
    if (!event->leader)
        return -EBADF;
    event->pmu = find_pmu(state, &event->attr);
    status = event->pmu < 0 ? event->pmu : check_target(state, event);
    status = status ? status : check_group(state, event);
    return status ? status : check_room(state, event);
}

static int install(struct fake_state *state, struct fake_event *event)
{
    size_t index = 0;
    while (index < state->events.len && state->events.at[index])
        index++;
    fake_need(!pt_vec_resize(&state->events, PT_MAX(state->events.len, index + 1)));
    state->events.at[index] = event;
    state->fake.open_count++;
    event->fd = FAKE_FIRST_FD + (int)index;
    event->id = ++state->last_id;
    event->on = !event->attr.disabled;
    struct fake_event *last = event->leader;
    while (last->next)
        last = last->next;
    if (last != event)
        last->next = event;
    return event->fd;
}

static int open_event(struct pt_kernel *kernel, struct perf_event_attr *attr, int pid, int cpu,
                      int group_fd, unsigned long flags)
{
    struct fake_state *state = fake_state(kernel);
    struct fake_opened request = {*attr, pid, cpu, group_fd, flags, 0};
    struct fake_event *event = malloc(sizeof *event);
    fake_need(event);
    /* A cgroup is taken to have its CPU to itself. */
    *event = (struct fake_event){*attr, .pid = flags & PERF_FLAG_PID_CGROUP ? -1 : pid, .cpu = cpu};
    request.result = check(state, &request, event);
    if (request.result)
        free(event);
    else
        request.result = install(state, event);
    if (state->fake.opened.len < MOST_LOGGED)
        fake_need(!pt_vec_push(&state->fake.opened, request));
    return request.result;
}

void fake_leave_group(struct fake_event *event)
{
    for (struct fake_event *member = event->leader, *next; member; member = next) {
        next = member->next;
        if (event->leader == event) {
            member->leader = member;
            member->next = NULL;
        } else if (next == event) {
            member->next = event->next;
        }
    }
    event->leader = event;
    event->next = NULL;
}

static void close_event(struct pt_kernel *kernel, int fd)
{
    struct fake_state *state = fake_state(kernel);
    struct fake_event *event = fake_event(state, fd);
    fake_need(event);
    if (state->fake.on_call)
        state->fake.on_call(&state->fake);
    fake_leave_group(event);
    state->events.at[fd - FAKE_FIRST_FD] = NULL;
    state->fake.open_count--;
    PT_EACH (other, &state->events)
        if (*other && (*other)->output == event)
            (*other)->output = NULL;
    pt_vec_deinit(&event->descendants);
    free(event);
}

static ssize_t read_event(struct pt_kernel *kernel, int fd, void *bytes, size_t size)
{
    struct fake_state *state = fake_state(kernel);
    const struct fake_event *event = fake_event(state, fd);
    int status = event ? fake_call(state, FAKE_READ) : -EBADF;
    if (status || event->broken)
        return status;
    uint64_t words[MOST_READ_WORDS], format = event->attr.read_format;
    bool group = format & PERF_FORMAT_GROUP;
    size_t used = 1, members = 0;
    event = group ? event->leader : event;
    if (format & PERF_FORMAT_TOTAL_TIME_ENABLED)
        words[used++] = event->enabled;
    if (format & PERF_FORMAT_TOTAL_TIME_RUNNING)
        words[used++] = event->running;
    for (; event; event = group ? event->next : NULL) {
        fake_need(used + 3 <= MOST_READ_WORDS);
        words[group ? used++ : 0] = fake_value(state, event);
        if (format & PERF_FORMAT_ID)
            words[used++] = event->id;
        if (format & PERF_FORMAT_LOST)
            words[used++] = event->lost;
        if (group)
            words[0] = ++members;
    }
    if (size < used * sizeof *words)
        return -ENOSPC;
    memcpy(bytes, words, used * sizeof *words);
    return (ssize_t)(used * sizeof *words);
}

static int control_event(struct pt_kernel *kernel, int fd, unsigned long request,
                         unsigned long argument)
{
    struct fake_state *state = fake_state(kernel);
    struct fake_event *event = fake_event(state, fd);
    int status = event ? fake_call(state, FAKE_IOCTL) : -EBADF;
    if (status)
        return status;
    if (request == PERF_EVENT_IOC_ID) {
        *(uint64_t *)argument = event->id;
        return 0;
    }
    if (request == PERF_EVENT_IOC_SET_OUTPUT) {
        struct fake_event *output = fake_event(state, (int)argument);
        if (!output || !output->ring || output->cpu != event->cpu)
            return -EINVAL;
        event->output = output;
        return 0;
    }
    /* It is up to a test to push the sample. */
    if (request == PERF_EVENT_IOC_REFRESH)
        return event->attr.sample_period ? 0 : -EINVAL;
    if (request != PERF_EVENT_IOC_ENABLE && request != PERF_EVENT_IOC_DISABLE)
        return -ENOTTY;
    bool group = argument & PERF_IOC_FLAG_GROUP;
    for (event = group ? event->leader : event; event; event = group ? event->next : NULL) {
        event->on = request == PERF_EVENT_IOC_ENABLE;
        event->broken &= !event->on;
        if (event->on)
            fake_timer_enable(event);
    }
    fake_schedule(state);
    return 0;
}

uint64_t fake_id(struct fake_kernel *fake, int fd)
{
    const struct fake_event *event = fake_event(fake_state(fake), fd);
    fake_need(event);
    return event->id;
}

/* A test writes it to proc/PID/cpu_ns, which Linux does not have. */
static int process_cpu_ns(struct pt_kernel *kernel, int pid, uint64_t *ns)
{
    return pt_read_int((int64_t *)ns, "%s/%d/cpu_ns", kernel->procfs, pid) ? 0 : -ESRCH;
}

static uint64_t now_ns(struct pt_kernel *kernel)
{
    return fake_state(kernel)->fake.now_ns;
}

struct fake_kernel *fake_kernel_create(enum fake_machine machine)
{
    struct fake_state *state = calloc(1, sizeof *state);
    fake_need(state);
    state->fake.kernel = (struct pt_kernel){
        .open = open_event,
        .read = read_event,
        .ioctl = control_event,
        .close = close_event,
        .map = fake_map,
        .unmap = fake_unmap,
        .now_ns = now_ns,
        .process_cpu_ns = process_cpu_ns,
        .wait = fake_wait,
        .sysfs = state->sysfs,
        .procfs = state->procfs,
    };
    state->fake.counters = 4;
    state->fake.now_ns = 1000 * PT_SECOND;
    state->machine = machine;
    state->cpu_count = machine == FAKE_VIRTUAL ? 2 : FAKE_MOST_CPUS;
    state->paranoid = -1;
    fake_tree_create(state);
    return &state->fake;
}

void fake_kernel_destroy(struct fake_kernel *fake)
{
    struct fake_state *state = fake_state(fake);
    PT_EACH (event, &state->events)
        if (*event)
            close_event(&fake->kernel, (*event)->fd);
    fake_write(fake, NULL, "%s", "");
    pt_vec_deinit(&state->events);
    pt_vec_deinit(&state->rates);
    pt_vec_deinit(&state->tasks);
    pt_vec_deinit(&fake->opened);
    free(state);
}
