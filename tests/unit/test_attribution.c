/*
 * -a --per-process on the fake kernel. Its counters stand still here, so every count comes from the
 * samples that a test writes.
 */
#include "lib/base/parse.h"
#include "lib/model/snapshot.h"
#include "record/targets/targets.h"
#include "tests/support/check.h"
#include "tests/support/fake_kernel.h"

enum {
    MOST_SERIES = 256,
    MOST_GROUPS = 4,
    CPUS = 8,
    REAPED = -1
};

struct sampled_group {
    int fd;
    uint64_t value, enabled, running, switches;
};

/* Each group has one event. */
struct machine {
    struct fake_kernel *fake;
    struct pt_targets_request request;
    struct pt_event_list list;
    struct pt_targets *targets;
    struct pt_schema schema;
    struct pt_log log;
    struct fake_cpu {
        struct sampled_group groups[MOST_GROUPS];
        size_t group_count;
        int tracker, switches, timer;
    } cpus[CPUS];
    struct pt_reading readings[MOST_SERIES];
    uint8_t states[MOST_SERIES];
};

static void ignore(void *context, const char *message)
{
    (void)context;
    (void)message;
}

static void push(struct machine *machine, int fd, uint32_t type, uint16_t misc, const void *body,
                 size_t size, int pid)
{
    char bytes[64];
    const struct {
        int pid, tid;
        uint64_t time_ns, id;
    } end = {pid, pid, machine->fake->now_ns, fake_id(machine->fake, fd)};
    memcpy(bytes, body, size);
    memcpy(bytes + size, &end, sizeof end);
    assert_true(fake_push(machine->fake, fd, type, misc, bytes, size + sizeof end));
}

static void announce(struct machine *machine, int cpu, uint32_t type, int pid, int parent)
{
    fake_advance(machine->fake, 1000);
    push(machine, machine->cpus[cpu].tracker, type, 0, (int[6]){pid, parent, pid, parent}, 24,
         type == PERF_RECORD_FORK ? parent : pid);
}

static void exec(struct machine *machine, int cpu, int pid, const char *name)
{
    struct {
        int pid, tid;
        char name[8];
    } body = {pid, pid};
    memcpy(body.name, name, strlen(name));
    fake_advance(machine->fake, 1000);
    push(machine, machine->cpus[cpu].tracker, PERF_RECORD_COMM, PERF_RECORD_MISC_COMM_EXEC, &body,
         sizeof body, pid);
}

static void mark_switch(struct machine *machine, int cpu, int pid, uint16_t misc)
{
    if (machine->cpus[cpu].switches)
        push(machine, machine->cpus[cpu].switches, PERF_RECORD_SWITCH_CPU_WIDE, misc, (int[2]){0},
             8, pid);
}

enum turn {
    ALWAYS,
    FIRST_HALF, /* the last group waits for a counter as the slice ends */
    SECOND_HALF,
    UNSAMPLED
};

/* The task runs for 1000 ns, in which every group that runs counts `count`, and leaves. */
static void run(struct machine *machine, int cpu, int pid, uint64_t count, enum turn turn)
{
    if (turn != UNSAMPLED)
        mark_switch(machine, cpu, pid, 0);
    fake_advance(machine->fake, 1000);
    for (size_t i = 0; i < machine->cpus[cpu].group_count; i++) {
        struct sampled_group *group = &machine->cpus[cpu].groups[i];
        bool half =
            i + 1 == machine->cpus[cpu].group_count && (turn == FIRST_HALF || turn == SECOND_HALF);
        group->value += count;
        group->enabled += 1000;
        group->running += half ? 500 : 1000;
        if (half && turn == FIRST_HALF)
            continue;
        const uint64_t words[] = {fake_id(machine->fake, group->fd),
                                  (uint64_t)(uint32_t)pid << 32 | (uint32_t)pid,
                                  machine->fake->now_ns,
                                  2,
                                  group->enabled,
                                  group->running,
                                  group->value,
                                  ++group->switches};
        if (turn != UNSAMPLED)
            assert_true(
                fake_push(machine->fake, group->fd, PERF_RECORD_SAMPLE, 0, words, sizeof words));
    }
    if (turn != UNSAMPLED)
        mark_switch(machine, cpu, pid, PERF_RECORD_MISC_SWITCH_OUT);
}

static void find_events(struct machine *machine)
{
    PT_EACH (opened, &machine->fake->opened) {
        struct fake_cpu *cpu = &machine->cpus[opened->cpu];
        if (opened->attr.sample_type & PERF_SAMPLE_READ)
            cpu->groups[cpu->group_count++].fd = opened->result;
        if (opened->attr.sample_period > 1)
            cpu->timer = opened->result;
        cpu->tracker = opened->attr.task ? opened->result : cpu->tracker;
        cpu->switches = opened->attr.context_switch ? opened->result : cpu->switches;
    }
}

static struct machine *start_on(struct fake_kernel *fake, const char *events)
{
    struct machine *machine = test_calloc(1, sizeof *machine);
    machine->fake = fake;
    machine->list.kernel = &machine->fake->kernel;
    machine->request = (struct pt_targets_request){.all_cpus = true, .per_process = true};
    machine->log = (struct pt_log){ignore};
    assert_ok(pt_event_list_parse(&machine->list, events));
    assert_ok(pt_targets_probe(&machine->request, &machine->list, &machine->log));
    PT_EACH (instance, &machine->list.instances)
        if (!instance->uncore)
            fake_rate(machine->fake, instance->attr.type, instance->attr.config, 0);
    fake_rate(machine->fake, PERF_TYPE_SOFTWARE, PERF_COUNT_SW_CONTEXT_SWITCHES, 0);
    machine->fake->opened.len = 0;
    assert_ok(pt_targets_open(&machine->request, &machine->list, &machine->log, &machine->targets));
    find_events(machine);
    assert_ok(pt_targets_describe(machine->targets, &machine->schema));
    assert_ok(pt_targets_start(machine->targets, machine->fake->now_ns));
    return machine;
}

static struct machine *start(enum fake_machine kind, const char *events)
{
    return start_on(fake_kernel_create(kind), events);
}

static void snapshot(struct machine *machine)
{
    assert_ok(pt_targets_read(machine->targets, NULL, false, &(uint64_t){0}));
    assert_true(machine->schema.series.len <= MOST_SERIES);
    pt_targets_fill(machine->targets, machine->readings, machine->states);
}

static void stop(struct machine *machine)
{
    pt_targets_close(machine->targets);
    pt_event_list_deinit(&machine->list);
    pt_schema_deinit(&machine->schema);
    assert_int_equal(machine->fake->open_count, 0);
    assert_int_equal(machine->fake->map_count, 0);
    fake_kernel_destroy(machine->fake);
    test_free(machine);
}

static const struct pt_place *place_of(const struct machine *machine, size_t series)
{
    return &machine->schema.places.at[machine->schema.series.at[series].place];
}

/* The series of an event for the process with this name; or SIZE_MAX. */
static size_t find(const struct machine *machine, uint32_t event, const char *name)
{
    for (size_t i = 0; i < machine->schema.series.len; i++)
        if (machine->schema.series.at[i].event == event &&
            !strcmp(place_of(machine, i)->thread, name))
            return i;
    return SIZE_MAX;
}

static void expect(const struct machine *machine, uint32_t event, const char *name,
                   struct pt_reading reading, uint8_t state)
{
    size_t series = find(machine, event, name);
    assert_int_not_equal(series, SIZE_MAX);
    assert_int_equal(machine->readings[series].value, reading.value);
    assert_int_equal(machine->readings[series].enabled, reading.enabled);
    assert_int_equal(machine->readings[series].running, reading.running);
    assert_int_equal(machine->states[series], state);
}

#define READING(...) ((struct pt_reading){__VA_ARGS__})

static void create(struct machine *machine, int cpu, int pid, const char *name)
{
    announce(machine, cpu, PERF_RECORD_FORK, pid, 1);
    run(machine, cpu, 1, 0, ALWAYS);
    exec(machine, cpu, pid, name);
    run(machine, cpu, pid, 0, ALWAYS);
}

TEST(a_pid_that_is_used_again_on_another_cpu_is_another_process)
{
    struct machine *machine = start(FAKE_VIRTUAL, "page-faults");
    announce(machine, 1, PERF_RECORD_FORK, 70, 1);
    run(machine, 1, 1, 0, ALWAYS);
    exec(machine, 0, 70, "old");
    announce(machine, 0, PERF_RECORD_EXIT, 70, 1);
    run(machine, 0, 70, 5, ALWAYS);
    announce(machine, 1, PERF_RECORD_FORK, 70, 2);
    run(machine, 1, 2, 0, ALWAYS);
    exec(machine, 0, 70, "new");
    run(machine, 0, 70, 9, ALWAYS);
    assert_ok(pt_targets_service(machine->targets));
    snapshot(machine);
    assert_int_equal(machine->readings[find(machine, 0, "old")].value, 5);
    assert_int_equal(machine->readings[find(machine, 0, "new")].value, 9);
    const struct pt_place *old = place_of(machine, find(machine, 0, "old")),
                          *new = place_of(machine, find(machine, 0, "new"));
    assert_true(old->parent == 1 && new->parent == 2 && old->born_ns < new->born_ns);
    stop(machine);
}

TEST(a_process_that_was_reaped_keeps_its_last_counts_and_is_then_forgotten)
{
    struct machine *machine = start(FAKE_VIRTUAL, "page-faults");
    create(machine, 0, 70, "brief");
    announce(machine, 0, PERF_RECORD_EXIT, 70, 1);
    run(machine, 0, REAPED, 5, ALWAYS);
    run(machine, 0, 0, 100, ALWAYS);
    run(machine, 0, REAPED, 2, ALWAYS);
    snapshot(machine);
    expect(machine, 0, "brief", READING(7, 3000, 3000), PT_LOADED);
    assert_int_equal(machine->readings[find(machine, 0, PT_NAME_IDLE)].value, 100);
    snapshot(machine);
    assert_int_equal(machine->states[find(machine, 0, "brief")], 0);
    pt_schema_deinit(&machine->schema);
    assert_ok(pt_targets_describe(machine->targets, &machine->schema));
    assert_int_equal(find(machine, 0, "brief"), SIZE_MAX);
    stop(machine);
}

TEST(a_task_without_samples_spoils_the_next_and_throttling_spoils_all)
{
    for (int throttled = 0; throttled < 2; throttled++) {
        struct machine *machine = start(FAKE_VIRTUAL, "page-faults");
        create(machine, 0, 70, "before");
        create(machine, 0, 71, "after");
        run(machine, 0, 70, 1, ALWAYS);
        run(machine, 0, 9, 20, UNSAMPLED);
        if (throttled)
            push(machine, machine->cpus[0].tracker, PERF_RECORD_THROTTLE, 0, (int[6]){0}, 24, 9);
        run(machine, 0, 71, 300, ALWAYS);
        run(machine, 0, 71, 4000, ALWAYS);
        snapshot(machine);
        expect(machine, 0, "before", READING(1, 2000, 2000),
               PT_LOADED | (throttled ? PT_INCOMPLETE : 0));
        expect(machine, 0, "after", READING(4000, 2000, 2000), PT_LOADED | PT_INCOMPLETE);
        size_t remainder = find(machine, 0, PT_NAME_UNATTRIBUTED);
        assert_int_equal(machine->readings[remainder].value, 320);
        assert_int_equal(machine->states[remainder], PT_LOADED | PT_SHIFTED | PT_BEHIND);
        assert_int_equal(machine->schema.incidents.at[0].kind, PT_INCIDENT_LOST_SWITCHES);
        stop(machine);
    }
}

TEST(a_process_that_ran_without_samples_is_not_idle)
{
    struct fake_kernel *fake = fake_kernel_create(FAKE_VIRTUAL);
    for (int pid = 8; pid <= 9; pid++) {
        fake_write(fake, pid == 8 ? "8 (sleeps) S 1" : "9 (unsampled) S 1", "proc/%d/task/%d/stat",
                   pid, pid);
        fake_write(fake, "5000", "proc/%d/cpu_ns", pid);
    }
    struct machine *machine = start_on(fake, "page-faults");
    create(machine, 0, 71, "after");
    for (int runs = 1; runs >= 0; runs--) {
        fake_write(fake, "6000", "proc/9/cpu_ns");
        run(machine, 0, runs ? 9 : 10, 20, UNSAMPLED);
        run(machine, 0, 71, 300, ALWAYS);
        snapshot(machine);
        expect(machine, 0, "unsampled", READING(0), PT_LOADED | (runs ? PT_INCOMPLETE : 0));
        expect(machine, 0, "sleeps", READING(0), PT_LOADED);
    }
    stop(machine);
}

static void leave_after_the_read(struct fake_kernel *fake, uint64_t deadline_ns)
{
    (void)deadline_ns;
    fake->on_wait = NULL;
    run(fake->context, 0, 9, 5000, UNSAMPLED);
    run(fake->context, 0, 71, 3, ALWAYS);
}

static void answer_after_a_switch(struct fake_kernel *fake, uint64_t deadline_ns)
{
    (void)deadline_ns;
    int timer = ((struct machine *)fake->context)->cpus[0].timer;
    fake->on_wait = NULL;
    fake_rate(fake, PERF_TYPE_SOFTWARE, PERF_COUNT_SW_CONTEXT_SWITCHES, 1000000);
    fake_advance(fake, 1000);
    const uint64_t words[] = {fake_id(fake, timer), 71ULL << 32 | 71, fake->now_ns};
    assert_true(fake_push(fake, timer, PERF_RECORD_SAMPLE, 0, words, sizeof words));
}

TEST(what_a_task_without_samples_had_counted_at_a_read_is_not_the_next_ones)
{
    for (int timed = 0; timed < 2; timed++) {
        struct machine *machine = start(FAKE_VIRTUAL, "page-faults");
        create(machine, 1, 71, "after");
        run(machine, 1, 9, 0, UNSAMPLED);
        run(machine, 1, 1, 0, ALWAYS);
        fake_rate(machine->fake, PERF_TYPE_SOFTWARE, PERF_COUNT_SW_PAGE_FAULTS, 1000);
        fake_advance(machine->fake, PT_SECOND);
        machine->fake->on_wait = timed ? answer_after_a_switch : leave_after_the_read;
        machine->fake->context = machine;
        snapshot(machine);
        assert_null(machine->fake->on_wait);
        assert_int_equal(machine->readings[find(machine, 0, "after")].value, 0);
        assert_int_equal(machine->readings[find(machine, 0, PT_NAME_UNATTRIBUTED)].value, 1000);
        stop(machine);
    }
}

TEST(a_loss_also_spoils_those_whose_exit_or_birth_it_hid)
{
    struct machine *machine = start(FAKE_VIRTUAL, "page-faults");
    create(machine, 0, 70, "ends");
    snapshot(machine);
    run(machine, 0, 70, 5, UNSAMPLED);
    run(machine, 0, 71, 6, UNSAMPLED);
    push(machine, machine->cpus[0].tracker, PERF_RECORD_LOST, 0, (uint64_t[2]){0, 9}, 16, 1);
    run(machine, 0, 1, 0, ALWAYS);
    snapshot(machine);
    expect(machine, 0, "ends", READING(0, 1000, 1000), PT_LOADED | PT_INCOMPLETE);
    fake_write(machine->fake, "71 (begins) S 70 0 0", "proc/71/task/71/stat");
    run(machine, 0, 71, 80, ALWAYS);
    snapshot(machine);
    size_t series = find(machine, 0, "begins");
    assert_int_equal(machine->states[series], PT_LOADED | PT_INCOMPLETE);
    assert_int_equal(place_of(machine, series)->parent, 70);
    assert_int_equal(machine->states[find(machine, 0, "ends")], 0);
    stop(machine);
}

TEST(counts_that_multiplexing_has_mixed_go_to_neither_task)
{
    struct machine *machine = start(FAKE_SERVER, "cycles,page-faults");
    create(machine, 2, 70, "a");
    create(machine, 2, 71, "b");
    run(machine, 2, 70, 1, ALWAYS);
    run(machine, 2, 70, 20, FIRST_HALF);
    run(machine, 2, 71, 300, SECOND_HALF);
    run(machine, 2, 71, 4000, SECOND_HALF);
    snapshot(machine);
    expect(machine, 0, "a", READING(1, 3000, 2000), PT_LOADED);
    expect(machine, 0, "b", READING(4000, 3000, 1500), PT_LOADED);
    expect(machine, 1, "a", READING(21, 3000, 3000), PT_LOADED);
    expect(machine, 1, "b", READING(4300, 3000, 3000), PT_LOADED);
    stop(machine);
}

TEST(each_type_of_core_has_only_the_time_spent_on_it)
{
    struct machine *machine = start(FAKE_HYBRID, "cpu_core/cycles/,cpu_atom/cycles/");
    create(machine, 0, 70, "moves");
    run(machine, 0, 70, 5, ALWAYS);
    run(machine, 6, 70, 60, ALWAYS);
    snapshot(machine);
    expect(machine, 0, "moves", READING(5, 2000, 2000), PT_LOADED);
    expect(machine, 1, "moves", READING(60, 1000, 1000), PT_LOADED);
    stop(machine);
}

TEST(uncore_events_stay_on_their_cpus)
{
    struct machine *machine = start(FAKE_SERVER, "page-faults,power/energy-pkg/");
    create(machine, 0, 70, "a");
    fake_advance(machine->fake, PT_SECOND);
    snapshot(machine);
    assert_int_equal(find(machine, 1, "a"), SIZE_MAX);
    assert_int_equal(place_of(machine, find(machine, 1, ""))->cpu, 0);
    assert_int_equal(machine->readings[find(machine, 1, "")].value, 1000);
    stop(machine);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_pid_that_is_used_again_on_another_cpu_is_another_process),
        cmocka_unit_test(a_process_that_was_reaped_keeps_its_last_counts_and_is_then_forgotten),
        cmocka_unit_test(a_task_without_samples_spoils_the_next_and_throttling_spoils_all),
        cmocka_unit_test(a_process_that_ran_without_samples_is_not_idle),
        cmocka_unit_test(what_a_task_without_samples_had_counted_at_a_read_is_not_the_next_ones),
        cmocka_unit_test(a_loss_also_spoils_those_whose_exit_or_birth_it_hid),
        cmocka_unit_test(counts_that_multiplexing_has_mixed_go_to_neither_task),
        cmocka_unit_test(each_type_of_core_has_only_the_time_spent_on_it),
        cmocka_unit_test(uncore_events_stay_on_their_cpus),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
