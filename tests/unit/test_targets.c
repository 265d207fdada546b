/* Targets on the fake kernel, where every event counts 1000 a second. */
#include "lib/base/parse.h"
#include "lib/model/facts.h"
#include "lib/model/snapshot.h"
#include "lib/pmu/open.h"
#include "record/targets/descriptors.h"
#include "record/targets/targets.h"
#include "tests/support/check.h"
#include "tests/support/fake_kernel.h"

#include <errno.h>

enum {
    CHILD = 100,
    MOST_SERIES = 8192
};

#define INTS(...) ((pt_ints){(int[]){__VA_ARGS__}, PT_COUNT(((int[]){__VA_ARGS__})), 0})
#define COMMAND .command = true, .child = CHILD

struct event_fixture {
    struct fake_kernel *fake;
    struct pt_targets_request request;
    struct pt_event_list list;
    struct pt_targets *targets;
    struct pt_schema schema;
    struct pt_log log;
    struct pt_buf warnings;
    struct pt_reading readings[MOST_SERIES];
    uint8_t states[MOST_SERIES];
};

/* The recorder finds out whether exits are reported by watching a child of its own. */
static void report_exit(struct fake_kernel *fake, uint64_t deadline_ns)
{
    (void)deadline_ns;
    const struct fake_opened *newest = &fake->opened.at[fake->opened.len - 1];
    if (newest->attr.inherit_stat && !newest->pid)
        fake_push(fake, newest->result, PERF_RECORD_READ, 0, (uint64_t[2]){0}, 16);
}

static void keep_warning(void *warnings, const char *message)
{
    pt_buf_printf(warnings, "%s\n", message);
}

static size_t times_warned(struct event_fixture *fixture, const char *words)
{
    size_t times = 0;
    for (const char *at = pt_buf_text(&fixture->warnings); (at = strstr(at, words)); at++)
        times++;
    return times;
}

static struct event_fixture *create(enum fake_machine machine, struct pt_targets_request request)
{
    struct event_fixture *fixture = test_calloc(1, sizeof *fixture);
    fixture->fake = fake_kernel_create(machine);
    fixture->fake->on_wait = report_exit;
    fixture->list.kernel = &fixture->fake->kernel;
    fixture->request = request;
    fixture->log = (struct pt_log){keep_warning, &fixture->warnings};
    return fixture;
}

static void destroy(struct event_fixture *fixture)
{
    pt_targets_close(fixture->targets);
    pt_event_list_deinit(&fixture->list);
    pt_schema_deinit(&fixture->schema);
    pt_buf_deinit(&fixture->warnings);
    assert_int_equal(fixture->fake->open_count, 0);
    assert_int_equal(fixture->fake->map_count, 0);
    fake_kernel_destroy(fixture->fake);
    test_free(fixture);
}

/* `events` is NULL for the default ones. */
static struct pt_error *start(struct event_fixture *fixture, const char *events)
{
    PT_TRY(events ? pt_event_list_parse(&fixture->list, events)
                  : pt_event_list_defaults(&fixture->list, false));
    PT_TRY(pt_targets_probe(&fixture->request, &fixture->list, &fixture->log));
    fixture->fake->opened.len = 0;
    PT_TRY(pt_targets_open(&fixture->request, &fixture->list, &fixture->log, &fixture->targets));
    PT_TRY(pt_targets_describe(fixture->targets, &fixture->schema));
    return pt_targets_start(fixture->targets, fixture->fake->now_ns);
}

static void second(struct event_fixture *fixture)
{
    fake_advance(fixture->fake, PT_SECOND);
    assert_ok(pt_targets_read(fixture->targets, NULL, false, &(uint64_t){0}));
    assert_true(fixture->schema.series.len <= MOST_SERIES);
    pt_targets_fill(fixture->targets, fixture->readings, fixture->states);
}

static void new_segment(struct event_fixture *fixture)
{
    assert_ok(pt_targets_end_segment(fixture->targets));
    pt_schema_deinit(&fixture->schema);
    assert_ok(pt_targets_describe(fixture->targets, &fixture->schema));
    pt_targets_fill(fixture->targets, fixture->readings, fixture->states);
}

static const struct pt_place *place_of(const struct event_fixture *fixture, size_t series)
{
    return &fixture->schema.places.at[fixture->schema.series.at[series].place];
}

/* The first series of an event on a CPU, or of a thread. */
static size_t find(const struct event_fixture *fixture, uint32_t event, int id)
{
    for (size_t i = 0; i < fixture->schema.series.len; i++)
        if (fixture->schema.series.at[i].event == event &&
            PT_MAX(place_of(fixture, i)->cpu, place_of(fixture, i)->tid) == id)
            return i;
    fail_msg("no series for event %u at %d", event, id);
    return 0;
}

#define assert_series(fixture, event, id, count, state)                                            \
    do {                                                                                           \
        assert_int_equal((fixture)->readings[find(fixture, event, id)].value, count);              \
        assert_int_equal((fixture)->states[find(fixture, event, id)], state);                      \
    } while (0)

TEST(topology_is_sparse_and_defaults_to_zero)
{
    struct event_fixture *fixture =
        create(FAKE_SERVER, (struct pt_targets_request){.all_cpus = true});
    fake_cpu_online(fixture->fake, 2, false);
    fake_write(fixture->fake, "28", "sys/devices/system/cpu/cpu5/topology/core_id");
    fake_write(fixture->fake, "-1", "sys/devices/system/cpu/cpu5/topology/die_id");
    fake_write(fixture->fake, NULL, "sys/devices/system/cpu/cpu6/topology/die_id");
    assert_ok(start(fixture, "faults"));
    assert_int_equal(fixture->schema.cpus.len, 7);
    assert_null(pt_schema_cpu(&fixture->schema, 2));
    assert_memory_equal(pt_schema_cpu(&fixture->schema, 5),
                        (&(struct pt_cpu){5, 1, 0, 28, 1, 2, {PT_ANY, 4, 4, PT_ANY}}),
                        sizeof(struct pt_cpu));
    assert_int_equal(pt_schema_cpu(&fixture->schema, 6)->die, 0);
    assert_string_equal(pt_fact(&fixture->schema, PT_FACT_TARGET), "all CPUs");
    destroy(fixture);
}

TEST(a_snapshot_is_one_read_for_each_group)
{
    struct event_fixture *fixture =
        create(FAKE_SERVER, (struct pt_targets_request){.all_cpus = true});
    assert_ok(start(fixture, "faults,cs,cpu-clock,cycles,instructions"));
    size_t before = fixture->fake->calls[FAKE_READ];
    second(fixture);
    assert_int_equal(fixture->fake->calls[FAKE_READ] - before, 8 * 2);
    destroy(fixture);
}

TEST(counting_resumes_after_hotplug)
{
    static const char *const lists[] = {"faults", "faults,cs"};
    for (size_t i = 0; i < PT_COUNT(lists); i++) {
        struct event_fixture *fixture =
            create(FAKE_SERVER, (struct pt_targets_request){.all_cpus = true});
        assert_ok(start(fixture, lists[i]));
        second(fixture);
        fake_cpu_online(fixture->fake, 3, false);
        second(fixture);
        assert_true(fixture->states[find(fixture, 0, 3)] & PT_INCOMPLETE);
        assert_int_equal(fixture->schema.incidents.at[0].start_ns, PT_SECOND);
        new_segment(fixture);
        fake_cpu_online(fixture->fake, 3, true);
        second(fixture);
        assert_series(fixture, 0, 3, 1000, PT_INCOMPLETE);
        second(fixture);
        assert_series(fixture, 0, 3, 2000, PT_LOADED | PT_INCOMPLETE);
        second(fixture);
        assert_series(fixture, 0, 3, 3000, PT_LOADED);
        assert_series(fixture, 0, 2, 5000, PT_LOADED);
        assert_int_equal(fixture->schema.incidents.len, 1);
        assert_int_equal(fixture->schema.incidents.at[0].cpu, 3);
        assert_int_equal(fixture->schema.incidents.at[0].end_ns, 3 * PT_SECOND);
        destroy(fixture);
    }
}

TEST(a_cpu_that_leaves_and_returns_between_snapshots_is_noticed)
{
    struct event_fixture *fixture =
        create(FAKE_VIRTUAL, (struct pt_targets_request){.cpus = INTS(1)});
    assert_ok(start(fixture, "faults"));
    fake_advance(fixture->fake, PT_SECOND);
    fake_cpu_online(fixture->fake, 1, false);
    fake_cpu_online(fixture->fake, 1, true);
    second(fixture);
    assert_series(fixture, 0, 1, 1000, PT_LOADED | PT_INCOMPLETE);
    second(fixture);
    second(fixture);
    assert_series(fixture, 0, 1, 3000, PT_LOADED);
    destroy(fixture);
}

TEST(a_failed_read_is_made_up_for)
{
    struct event_fixture *fixture = create(FAKE_VIRTUAL, (struct pt_targets_request){COMMAND});
    assert_ok(start(fixture, "faults"));
    fake_fail(fixture->fake, FAKE_READ, 0, 1, EIO);
    second(fixture);
    assert_series(fixture, 0, PT_ANY, 0, PT_SHIFTED | PT_BEHIND);
    second(fixture);
    assert_series(fixture, 0, PT_ANY, 2000, PT_LOADED | PT_SHIFTED);
    destroy(fixture);
}

TEST(uncore_counts_beside_a_command)
{
    struct event_fixture *fixture = create(FAKE_SERVER, (struct pt_targets_request){COMMAND});
    assert_ok(start(fixture, "faults,power/energy-pkg/"));
    second(fixture);
    assert_int_equal(fixture->schema.series.len, 3);
    assert_series(fixture, 0, PT_ANY, 1000, PT_LOADED);
    assert_series(fixture, 1, 0, 1000, PT_LOADED);
    assert_series(fixture, 1, 4, 1000, PT_LOADED);
    destroy(fixture);
}

TEST(uncore_counts_on_the_sockets_of_the_cpus)
{
    struct event_fixture *fixture =
        create(FAKE_SERVER, (struct pt_targets_request){.cpus = INTS(6)});
    assert_ok(start(fixture, "faults,power/energy-pkg/"));
    second(fixture);
    assert_int_equal(fixture->schema.series.len, 2);
    assert_series(fixture, 0, 6, 1000, PT_LOADED);
    assert_series(fixture, 1, 4, 1000, PT_LOADED);
    destroy(fixture);
}

TEST(cgroups_are_found_where_the_controller_is)
{
    struct event_fixture *fixture =
        create(FAKE_VIRTUAL,
               (struct pt_targets_request){.cgroups = {(const char *[]){"web,/web/", "/"}, 2, 0}});
    const char *sysfs = fixture->fake->kernel.sysfs;
    struct pt_buf mounts = {0};
    pt_buf_printf(&mounts,
                  "none %s/two cgroup2 rw 0 0\nnone %s/cpu cgroup rw,cpu 0 0\n"
                  "none %s/o\\040ne cgroup rw,perf_event 0 0\n",
                  sysfs, sysfs, sysfs);
    fake_write(fixture->fake, pt_buf_text(&mounts), "proc/mounts");
    fake_write(fixture->fake, "", "sys/o ne/web/tasks");
    assert_ok(start(fixture, "faults"));
    assert_int_equal(fixture->schema.series.len, 4);
    assert_string_equal(place_of(fixture, 0)->cgroup, "web");
    assert_string_equal(place_of(fixture, 1)->cgroup, "/");
    pt_buf_deinit(&mounts);
    destroy(fixture);
}

static void add_thread(struct fake_kernel *fake, int tid)
{
    fake_write(fake, "Name:\tw\nTgid:\t100\n", "proc/%d/status", tid);
    fake_write(fake, "100 (w) S 1", "proc/100/task/%d/stat", tid);
}

static int start_a_thread(struct fake_kernel *fake, const struct fake_opened *request)
{
    if (request->attr.inherit && request->pid == 100)
        add_thread(fake, 101);
    return 0;
}

TEST(a_thread_born_while_attaching_is_counted_once)
{
    struct event_fixture *fixture =
        create(FAKE_VIRTUAL, (struct pt_targets_request){.pids = INTS(100)});
    add_thread(fixture->fake, 100);
    fixture->fake->on_open = start_a_thread;
    assert_ok(start(fixture, "faults"));
    assert_int_equal(fixture->schema.series.len, 2);
    for (int tid = 100; tid <= 101; tid++) {
        assert_false(pt_targets_ended(fixture->targets));
        fake_task(fixture->fake, tid, FAKE_GONE);
        assert_ok(pt_targets_service(fixture->targets));
    }
    assert_true(pt_targets_ended(fixture->targets));
    destroy(fixture);
}

TEST(the_descriptor_limit_says_how_many)
{
    assert_fails(pt_descriptors_require(4000000000), "need 4000000024 file descriptors");
}

static void push_birth(struct event_fixture *fixture, int tid)
{
    uint64_t now = fixture->fake->now_ns;
    const struct {
        uint32_t ids[4];
        uint64_t times[2];
    } fork = {{CHILD, CHILD, (uint32_t)tid, CHILD}, {now, now}};
    PT_EACH (opened, &fixture->fake->opened)
        if (opened->attr.task && opened->cpu == 1)
            assert_true(
                fake_push(fixture->fake, opened->result, PERF_RECORD_FORK, 0, &fork, sizeof fork));
}

/* The thread ran for 1 s on each CPU before `cpus`, and every event there counted `count`. */
static void push_shares(struct event_fixture *fixture, int tid, int cpus, uint64_t count)
{
    const struct {
        uint32_t pid, tid;
        uint64_t value, enabled, running, lost, time;
    } share = {CHILD, (uint32_t)tid,        count, (uint64_t)cpus * PT_SECOND, PT_SECOND,
               0,     fixture->fake->now_ns};
    PT_EACH (opened, &fixture->fake->opened)
        if (opened->attr.inherit_stat && opened->pid == CHILD && opened->cpu < cpus)
            assert_true(fake_push(fixture->fake, opened->result, PERF_RECORD_READ, 0, &share,
                                  sizeof share));
}

TEST(a_later_thread_is_behind_until_it_exits)
{
    struct event_fixture *fixture =
        create(FAKE_VIRTUAL, (struct pt_targets_request){COMMAND, .per_thread = true});
    assert_ok(start(fixture, "faults"));
    push_birth(fixture, 101);
    assert_ok(pt_targets_service(fixture->targets));
    second(fixture);
    assert_series(fixture, 0, 101, 1000, PT_LOADED | PT_SHIFTED | PT_BEHIND);
    new_segment(fixture);
    second(fixture);
    assert_series(fixture, 0, 101, 2000, PT_LOADED | PT_BEHIND);
    push_shares(fixture, 101, 2, 1234);
    second(fixture);
    assert_series(fixture, 0, 101, 2468, PT_LOADED | PT_SHIFTED);
    second(fixture);
    assert_series(fixture, 0, 101, 2468, 0);
    assert_series(fixture, 0, CHILD, 4000, PT_LOADED);
    destroy(fixture);
}

TEST(a_thread_with_a_lost_share_is_incomplete)
{
    struct event_fixture *fixture =
        create(FAKE_VIRTUAL, (struct pt_targets_request){COMMAND, .per_thread = true});
    assert_ok(start(fixture, "faults"));
    push_birth(fixture, 101);
    push_shares(fixture, 101, 1, 40);
    for (int i = 0; i < 3; i++)
        second(fixture);
    assert_series(fixture, 0, 101, 40, PT_LOADED | PT_SHIFTED | PT_INCOMPLETE);
    destroy(fixture);
}

TEST(without_reports_at_exit_the_first_interval_is_incomplete)
{
    struct event_fixture *fixture =
        create(FAKE_VIRTUAL, (struct pt_targets_request){COMMAND, .per_thread = true});
    fixture->fake->on_wait = NULL;
    assert_ok(start(fixture, "faults"));
    push_birth(fixture, 101);
    assert_ok(pt_targets_service(fixture->targets));
    second(fixture);
    assert_series(fixture, 0, 101, 1000, PT_LOADED | PT_INCOMPLETE);
    second(fixture);
    assert_series(fixture, 0, 101, 2000, PT_LOADED);
    destroy(fixture);
}

TEST(time_on_the_other_cores_is_not_multiplexing)
{
    struct event_fixture *fixture =
        create(FAKE_HYBRID, (struct pt_targets_request){COMMAND, .per_thread = true});
    assert_ok(start(fixture, "cpu_atom/cycles/"));
    push_birth(fixture, 101);
    push_shares(fixture, 101, 8, 10);
    second(fixture);
    assert_series(fixture, 0, 101, 40, PT_LOADED);
    assert_int_equal(fixture->readings[find(fixture, 0, 101)].enabled, 4 * PT_SECOND);
    assert_int_equal(fixture->readings[find(fixture, 0, 101)].running, 4 * PT_SECOND);
    destroy(fixture);
}

/* The dummy events that measure the command's time on each CPU. */
static size_t clocks_opened(const struct event_fixture *fixture)
{
    size_t clocks = 0;
    PT_EACH (opened, &fixture->fake->opened)
        clocks += opened->pid == CHILD && opened->cpu >= 0 &&
                  opened->attr.type == PERF_TYPE_SOFTWARE &&
                  opened->attr.read_format & PERF_FORMAT_GROUP;
    return clocks;
}

/* Another program's group, which takes all 4 counters of an E-core. */
static void take_counters(struct event_fixture *fixture, int cpu, int fds[4])
{
    struct pt_kernel *kernel = &fixture->fake->kernel;
    const struct pt_target whole = {.cpu = cpu, .tid = PT_ANY, .cgroup_fd = PT_ANY};
    for (size_t i = 0; i < 4; i++)
        fds[i] = pt_open(kernel, (struct perf_event_attr){.type = FAKE_ATOM, .config = 1}, &whole,
                         i ? fds[0] : -1);
    assert_int_equal(kernel->ioctl(kernel, fds[0], PERF_EVENT_IOC_ENABLE, 0), 0);
}

static void give_back_counters(struct event_fixture *fixture, const int fds[4])
{
    for (size_t i = 4; i--;)
        fixture->fake->kernel.close(&fixture->fake->kernel, fds[i]);
}

/* Times are in seconds. A command's series are in the order of their groups. */
#define assert_times(fixture, series, its_enabled, its_running, state)                             \
    do {                                                                                           \
        assert_int_equal((fixture)->readings[series].enabled, (its_enabled)*PT_SECOND);            \
        assert_int_equal((fixture)->readings[series].running, (its_running)*PT_SECOND);            \
        assert_int_equal((fixture)->states[series], state);                                        \
    } while (0)

TEST(events_that_fit_need_no_clocks_to_know_the_time_on_each_type_of_core)
{
    static const enum fake_machine machines[] = {FAKE_HYBRID, FAKE_BIG_LITTLE};
    for (size_t i = 0; i < PT_COUNT(machines); i++) {
        struct event_fixture *fixture = create(machines[i], (struct pt_targets_request){COMMAND});
        /* The first PMU by name is cpu_atom, or armv8_cortex_a53. */
        int first_type = i ? 0 : 4, second_type = 4 - first_type;
        assert_ok(start(fixture, "task-clock,instructions"));
        assert_int_equal(clocks_opened(fixture), 0);
        fake_task(fixture->fake, CHILD, second_type);
        second(fixture);
        assert_times(fixture, 1, 0, 0, PT_LOADED);
        fake_fork(fixture->fake, CHILD, 101, first_type);
        second(fixture);
        second(fixture);
        assert_times(fixture, 0, 5, 5, PT_LOADED);
        assert_times(fixture, 1, 2, 2, PT_LOADED);
        assert_times(fixture, 2, 3, 3, PT_LOADED);
        assert_int_equal(fixture->readings[2].value, 3000);
        assert_int_equal(fixture->warnings.len, 0);
        destroy(fixture);
    }
}

TEST(clocks_stay_wherever_events_may_have_to_wait)
{
    static const struct {
        const char *events;
        bool samples;
        size_t clocks;
    } cases[] = {
        {"r1,r2,r3,r4,r5", false, 8}, {"{r1,r2},{r3}", false, 8},     {"cycles:D", false, 8},
        {"cycles", true, 8},          {"cpu_core/cycles/", false, 4},
    };
    for (size_t i = 0; i < PT_COUNT(cases); i++) {
        struct event_fixture *fixture =
            create(FAKE_HYBRID, (struct pt_targets_request){COMMAND, .samples = cases[i].samples});
        assert_ok(start(fixture, cases[i].events));
        assert_int_equal(clocks_opened(fixture), cases[i].clocks);
        destroy(fixture);
    }
}

TEST(a_program_that_holds_the_counters_at_the_start_is_allowed_for)
{
    struct event_fixture *fixture = create(FAKE_HYBRID, (struct pt_targets_request){COMMAND});
    int fds[4];
    take_counters(fixture, 4, fds);
    fake_task(fixture->fake, 0, 4);
    fake_task(fixture->fake, CHILD, 4);
    assert_ok(start(fixture, "cycles"));
    second(fixture);
    give_back_counters(fixture, fds);
    second(fixture);
    assert_times(fixture, 0, 2, 1, PT_LOADED);
    assert_times(fixture, 1, 0, 0, PT_LOADED);
    destroy(fixture);
}

TEST(a_program_that_takes_the_counters_later_makes_its_intervals_incomplete)
{
    struct event_fixture *fixture = create(FAKE_HYBRID, (struct pt_targets_request){COMMAND});
    int fds[4];
    assert_ok(start(fixture, "task-clock,cycles"));
    fake_task(fixture->fake, CHILD, 4);
    second(fixture);
    for (int times = 0; times < 2; times++) {
        take_counters(fixture, 4, fds);
        fake_advance(fixture->fake, 4 * PT_MS);
        give_back_counters(fixture, fds);
        second(fixture);
        assert_int_equal(fixture->states[0], PT_LOADED);
        assert_int_equal(fixture->states[1], PT_LOADED | PT_INCOMPLETE);
        assert_int_equal(fixture->states[2], PT_LOADED | PT_INCOMPLETE);
    }
    second(fixture);
    assert_times(fixture, 1, 4, 4, PT_LOADED);
    assert_int_equal(times_warned(fixture, "another program took the hardware counters"), 1);
    destroy(fixture);
}

static void check_advice(enum fake_machine machine, struct pt_targets_request request,
                         const char *events, size_t times)
{
    struct event_fixture *fixture = create(machine, request);
    assert_ok(start(fixture, events));
    assert_int_equal(times_warned(fixture, "no hardware counters"), times);
    assert_int_equal(times_warned(fixture, "-e task-clock,page-faults"), times);
    destroy(fixture);
}

TEST(a_machine_without_a_pmu_says_so_once)
{
    const struct pt_targets_request command = {COMMAND};
    check_advice(FAKE_VIRTUAL, command, NULL, 1);
    check_advice(FAKE_VIRTUAL, command, "cycles,LLC-loads,r1,cs", 1);
    check_advice(FAKE_VIRTUAL, (struct pt_targets_request){.all_cpus = true}, "cycles", 1);
    check_advice(FAKE_VIRTUAL, command, "cs,faults", 0);
    check_advice(FAKE_VIRTUAL, (struct pt_targets_request){COMMAND, .quiet = true}, NULL, 0);
    check_advice(FAKE_SERVER, command, "stalled-cycles-backend", 0);
}

TEST(a_pmu_that_takes_none_of_the_default_events_is_warned_of)
{
    struct event_fixture *fixture = create(FAKE_BIG_LITTLE, (struct pt_targets_request){COMMAND});
    fixture->fake->before_6_6 = true;
    fake_write(fixture->fake, NULL, "sys/bus/event_source/devices/armv8_cortex_a53/events");
    fake_write(fixture->fake, NULL, "sys/bus/event_source/devices/armv8_cortex_a76/events");
    assert_ok(start(fixture, NULL));
    assert_int_equal(times_warned(fixture, "not supported on this machine: armv8_cortex_a53/cy"),
                     1);
    assert_int_equal(times_warned(fixture, "no hardware counters"), 0);
    destroy(fixture);
}

TEST(threads_that_are_gone_leave_with_their_segment)
{
    struct event_fixture *fixture =
        create(FAKE_VIRTUAL, (struct pt_targets_request){COMMAND, .per_thread = true});
    assert_ok(start(fixture, "faults,cs"));
    for (int tid = 101; !pt_targets_want_segment(fixture->targets); tid++) {
        push_birth(fixture, tid);
        push_shares(fixture, tid, 2, 1);
        if (tid % 100 == 0)
            second(fixture);
    }
    new_segment(fixture);
    assert_int_equal(fixture->schema.series.len, 2);
    destroy(fixture);
}

TEST(no_failed_call_leaks)
{
    for (enum fake_call call = 0; call < FAKE_CALLS; call++) {
        for (size_t skip = 0, calls = 1; skip < calls; skip++) {
            struct event_fixture *fixture = create(
                FAKE_VIRTUAL, (struct pt_targets_request){.tids = INTS(100), .per_thread = true});
            add_thread(fixture->fake, 100);
            fake_fail(fixture->fake, call, skip, 1, EIO);
            pt_error_destroy(start(fixture, "faults,cs"));
            calls = fixture->fake->calls[call] + (fixture->fake->calls[call] > skip);
            destroy(fixture);
        }
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(topology_is_sparse_and_defaults_to_zero),
        cmocka_unit_test(a_snapshot_is_one_read_for_each_group),
        cmocka_unit_test(counting_resumes_after_hotplug),
        cmocka_unit_test(a_cpu_that_leaves_and_returns_between_snapshots_is_noticed),
        cmocka_unit_test(a_failed_read_is_made_up_for),
        cmocka_unit_test(uncore_counts_beside_a_command),
        cmocka_unit_test(uncore_counts_on_the_sockets_of_the_cpus),
        cmocka_unit_test(cgroups_are_found_where_the_controller_is),
        cmocka_unit_test(a_thread_born_while_attaching_is_counted_once),
        cmocka_unit_test(the_descriptor_limit_says_how_many),
        cmocka_unit_test(a_later_thread_is_behind_until_it_exits),
        cmocka_unit_test(a_thread_with_a_lost_share_is_incomplete),
        cmocka_unit_test(without_reports_at_exit_the_first_interval_is_incomplete),
        cmocka_unit_test(time_on_the_other_cores_is_not_multiplexing),
        cmocka_unit_test(events_that_fit_need_no_clocks_to_know_the_time_on_each_type_of_core),
        cmocka_unit_test(clocks_stay_wherever_events_may_have_to_wait),
        cmocka_unit_test(a_program_that_holds_the_counters_at_the_start_is_allowed_for),
        cmocka_unit_test(a_program_that_takes_the_counters_later_makes_its_intervals_incomplete),
        cmocka_unit_test(a_machine_without_a_pmu_says_so_once),
        cmocka_unit_test(a_pmu_that_takes_none_of_the_default_events_is_warned_of),
        cmocka_unit_test(threads_that_are_gone_leave_with_their_segment),
        cmocka_unit_test(no_failed_call_leaks),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
