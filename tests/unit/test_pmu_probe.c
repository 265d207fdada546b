/* What the probe decides: support, permissions and groups. */
#include "lib/metric/builtin.h"
#include "lib/pmu/generic.h"
#include "tests/support/check.h"
#include "tests/support/event_fixture.h"

#include <errno.h>
#include <stdio.h>

static void check_warned(struct event_fixture *fixture, const char *words)
{
    if (!strstr(pt_buf_text(&fixture->warnings), words))
        fail_msg("wanted '%s' in '%s'", words, pt_buf_text(&fixture->warnings));
}

static void check_groups(struct event_fixture *fixture, const char *events, const char *groups)
{
    assert_ok(fixture_start(fixture, events, FIXTURE_TASK));
    assert_string_equal(fixture_groups(fixture), groups);
}

TEST(what_is_missing_is_marked_and_the_rest_goes_on)
{
    struct event_fixture fixture = fixture_create(FAKE_VIRTUAL);
    check_groups(&fixture, "{cycles,cs},r1,faults,user_time", "cs faults");
    for (size_t i = 0; i < 5; i++)
        assert_int_equal(!!(fixture.list.events.at[i].event.flags & PT_EVENT_NOT_SUPPORTED),
                         i == 0 || i == 2);
    check_warned(&fixture, "not supported on this machine: cycles, r1\n");
    fixture_destroy(&fixture);
}

TEST(user_only_fallback)
{
    struct event_fixture fixture = fixture_create(FAKE_SERVER);
    fake_paranoid(fixture.fake, 2);
    assert_ok(fixture_start(&fixture,
                            "cs,faults:u,cpu/event=1/,cycles:D,sched:sched_switch,"
                            "syscalls:sys_enter_read,msr/tsc/,mem:8:w",
                            FIXTURE_TASK));
    assert_string_equal(fixture_names(&fixture),
                        "cs:u faults:u cpu/event=1/u cycles:Du sched:sched_switch:u "
                        "syscalls:sys_enter_read:u msr/tsc/u mem:8:w:u");
    assert_true(fixture.list.events.at[0].event.flags & PT_EVENT_NO_KERNEL);
    assert_true(fixture.list.events.at[6].event.flags & PT_EVENT_NOT_SUPPORTED);
    check_warned(&fixture, "user space only (:u), because perf_event_paranoid is 2");
    check_warned(&fixture, "causes cs:u, sched:sched_switch:u, which will always read 0");
    check_warned(&fixture, "cannot count msr/tsc/ (perf_event_paranoid is 2");
    assert_ok(fixture_start(&fixture, "faults:u", FIXTURE_TASK));
    assert_int_equal(fixture.warnings.len, 0);
    fixture_destroy(&fixture);
}

TEST(refusals_give_the_smallest_fix)
{
    struct event_fixture fixture = fixture_create(FAKE_SERVER);
    fake_paranoid(fixture.fake, 3);
    assert_fails(fixture_probe(&fixture, "cs", FIXTURE_TASK), "is 3, and any counting needs 2");
    fake_paranoid(fixture.fake, 2);
    assert_fails(fixture_probe(&fixture, "cs:k", FIXTURE_TASK), "kernel.perf_event_paranoid=1");
    assert_fails(fixture_probe(&fixture, "cs:uk", FIXTURE_TASK), "kernel.perf_event_paranoid=1");
    assert_fails(fixture_probe(&fixture, "cs", FIXTURE_CPU(0)), "kernel.perf_event_paranoid=0");
    assert_fails(fixture_probe(&fixture, "energy-pkg", FIXTURE_TASK),
                 "kernel.perf_event_paranoid=0");
    fake_fail(fixture.fake, FAKE_OPEN, 1, 1, EACCES);
    assert_fails(fixture_start(&fixture, "cs:u", FIXTURE_TASK), "the owner of task 77");
    fake_fail(fixture.fake, FAKE_OPEN, 0, 9, EPERM);
    assert_fails(fixture_probe(&fixture, "cs", FIXTURE_TASK), "seccomp");
    fixture_destroy(&fixture);
}

TEST(counting_both_threads_of_a_core_needs_what_a_whole_cpu_needs)
{
    struct event_fixture fixture = fixture_create(FAKE_SERVER);
    fake_write(fixture.fake, "config:21", "sys/bus/event_source/devices/cpu/format/any");
    fake_write(fixture.fake, "event=0x3c,umask=0x0,any=1",
               "sys/bus/event_source/devices/cpu/events/topdown-total-slots");
    static const char *const events[] = {"topdown-total-slots", "cpu/event=0x3c,any/u",
                                         "r20003c:k"};
    for (int level = 1; level <= 2; level++)
        for (size_t i = 0; i < PT_COUNT(events); i++) {
            fake_paranoid(fixture.fake, level);
            assert_fails(fixture_probe(&fixture, events[i], FIXTURE_TASK),
                         "both threads of a core (any=1) needs 0 or less, or CAP_PERFMON");
        }
    fixture.fake->cap_perfmon = true;
    assert_ok(fixture_start(&fixture, *events, FIXTURE_TASK));
    fixture.fake->cap_perfmon = false;
    fake_paranoid(fixture.fake, 0);
    assert_ok(fixture_start(&fixture, *events, FIXTURE_TASK));
    fixture_destroy(&fixture);
}

TEST(a_container_is_told_which_capability_it_lacks)
{
    struct event_fixture fixture = fixture_create(FAKE_SERVER);
    fake_paranoid(fixture.fake, 2);
    assert_fails(fixture_probe(&fixture, "cs", FIXTURE_CPU(0)), "--cap-add PERFMON");
    fixture.fake->cap_perfmon = true;
    assert_ok(fixture_probe(&fixture, "cs", FIXTURE_CPU(0)));
    for (int level = 3; level <= 4; level++) {
        fake_paranoid(fixture.fake, level);
        assert_fails(fixture_probe(&fixture, "cs", FIXTURE_TASK), "or CAP_SYS_ADMIN");
        assert_fails(fixture_probe(&fixture, "cs", FIXTURE_CPU(0)), "--cap-add SYS_ADMIN");
        fake_fail(fixture.fake, FAKE_OPEN, 0, 2, EPERM);
        assert_fails(fixture_probe(&fixture, "cs", FIXTURE_TASK), "--cap-add SYS_ADMIN");
    }
    fixture_destroy(&fixture);
}

TEST(errors_keep_their_errno)
{
    struct event_fixture fixture = fixture_create(FAKE_VIRTUAL);
    fake_task(fixture.fake, FIXTURE_TID, FAKE_GONE);
    struct pt_error *error = fixture_start(&fixture, "cs", FIXTURE_TASK);
    assert_int_equal(pt_error_errno(error), ESRCH);
    pt_error_destroy(error);
    assert_fails(fixture_start(&fixture, "mem:8,mem:16,mem:24,mem:32,mem:40", FIXTURE_CPU(0)),
                 "mem:40 on CPU 0 (every debug register");
    fixture_destroy(&fixture);
}

TEST(groups)
{
    struct event_fixture fixture = fixture_create(FAKE_SERVER);
    check_groups(&fixture, "r1,cs,r2,sched:sched_switch,tsc,mem:8,{faults:D}",
                 "cs sched:sched_switch tsc mem:8 faults:D | r1 r2");
    assert_int_equal(fixture.list.events.at[0].event.group, fixture.list.events.at[2].event.group);
    assert_int_not_equal(fixture.list.events.at[0].event.group,
                         fixture.list.events.at[1].event.group);
    check_groups(&fixture, "r1,r2,r3,cycles", "r1 r2 r3 cycles");
    check_groups(&fixture, "r1,{r2,cs},{r3,faults}:W,r4:D,r5",
                 "faults | r1 r5 | r2 cs | r3 | r4:D");
    check_groups(&fixture, "{r1,r2,r3,r4,r5}:W", "r1 | r2 | r3 | r4 | r5");
    check_groups(&fixture, "{r1,r2,r3,r4,r5:W}", "r1 | r2 | r3 | r4 | r5:W");
    assert_fails(fixture_probe(&fixture, "{r1,r2,r3,r4,r5,r6}", FIXTURE_TASK),
                 "r5 does not fit beside the 4");
    fixture_destroy(&fixture);
}

TEST(what_does_not_fit_is_grouped_as_metrics_divide_it)
{
    struct event_fixture fixture = fixture_create(FAKE_SERVER);
    check_groups(&fixture, "branches,cpu/cpu-cycles/,r1,instructions,branch-misses",
                 "branches branch-misses | cpu/cpu-cycles/ instructions | r1");
    check_groups(&fixture, "cycles:u,cycles:k,instructions:u,instructions:k,r1",
                 "cycles:u instructions:u | cycles:k instructions:k | r1");
    check_groups(&fixture, "r1,topdown-retiring,r2,r3,r4,topdown-be-bound",
                 "slots topdown-retiring topdown-be-bound | r1 | r2 | r3 | r4");
    /* With many events, full groups get about as much time, and get it more often. */
    check_groups(&fixture, "r1,r2,r3,branches,r4,r5,branch-misses,r6,r7",
                 "r1 r2 r3 | branches branch-misses r4 r5 | r6 r7");
    fixture.fake->counts_stalls = true;
    fixture.fake->counters = 6;
    check_groups(&fixture,
                 "cycles,r1,branches,idle-cycles-frontend,idle-cycles-backend,instructions,"
                 "branch-misses",
                 "cycles idle-cycles-frontend idle-cycles-backend instructions | r1 | "
                 "branches branch-misses");
    fixture.fake->counters = 1;
    check_groups(&fixture, "cycles,instructions,r1", "cycles | instructions | r1");
    fixture_destroy(&fixture);
}

static bool is_hardware(const char *name)
{
    struct pt_generic event;
    return pt_generic_find(name, &event) &&
           (event.type == PERF_TYPE_HARDWARE || event.type == PERF_TYPE_HW_CACHE);
}

TEST(no_built_in_ratio_is_split)
{
    struct event_fixture fixture = fixture_create(FAKE_SERVER);
    fixture.fake->counts_stalls = true;
    size_t count, ratios = 0;
    const struct pt_builtin *builtins = pt_builtins(&count);
    for (size_t i = 0; i < count; i++) {
        char above[64], below[64], events[160];
        if (sscanf(builtins[i].expression, "%63s / %63s", above, below) != 2 ||
            !is_hardware(above) || !is_hardware(below) || strstr(above, "prefetch"))
            continue;
        snprintf(events, sizeof events, "%s,r1,r2,r3,r4,%s", above, below);
        assert_ok(fixture_probe(&fixture, events, FIXTURE_TASK));
        assert_int_not_equal(fixture.list.events.at[0].event.group, 0);
        assert_int_equal(fixture.list.events.at[0].event.group,
                         fixture.list.events.at[5].event.group);
        ratios++;
    }
    assert_true(ratios >= 10);
    fixture_destroy(&fixture);
}

/* The probe runs on the other type of core, so only opening can tell it what fits. */
TEST(arm_counts_a_leader_only_if_it_waits_for_an_exec)
{
    struct event_fixture fixture = fixture_create(FAKE_BIG_LITTLE);
    fixture.fake->counters = 6;
    struct pt_target command = FIXTURE_TASK;
    command.enable_on_exec = true;
    assert_ok(fixture_start(&fixture, "r1,r2,r3,r4,r5,r6,r7", command));
    assert_ok(fixture_start(&fixture, "{r1,r2,r3,r4,r5,r6,cycles}", command));
    fake_task(fixture.fake, 0, 4);
    assert_fails(fixture_probe(&fixture, "{r1,r2,r3,r4,r5,r6,r7}", FIXTURE_TASK),
                 "armv8_cortex_a53/r7/ does not fit");
    fixture_destroy(&fixture);
}

static void check_encoding(struct event_fixture *fixture, const char *event, uint64_t little,
                           uint64_t big)
{
    assert_ok(fixture_start(fixture, event, FIXTURE_TASK));
    assert_int_equal(fixture->list.instances.len, !!little + !!big);
    PT_EACH (instance, &fixture->list.instances) {
        bool is_big = !strcmp(instance->pmu, "armv8_cortex_a76");
        assert_int_equal(instance->attr.type, is_big ? FAKE_A76 : FAKE_A53);
        assert_int_equal(instance->attr.config, is_big ? big : little);
        assert_true(instance->attr.exclude_kernel);
    }
}

/* The numbers are those of Arm's architecture manual. */
TEST(old_arm_kernels_get_generic_events_by_their_names_in_sysfs)
{
    struct event_fixture fixture = fixture_create(FAKE_BIG_LITTLE);
    fixture.fake->before_6_6 = true;
    fake_paranoid(fixture.fake, 2);
    check_encoding(&fixture, "cycles", 0x11, 0x11);
    assert_string_equal(fixture_names(&fixture),
                        "armv8_cortex_a53/cycles/u armv8_cortex_a76/cycles/u");
    check_encoding(&fixture, "armv8_cortex_a76/instructions/", 0, 0x08);
    check_encoding(&fixture, "branches", 0x0c, 0x21);
    check_encoding(&fixture, "branch-misses", 0x10, 0x10);
    check_encoding(&fixture, "L1-dcache-load-misses", 0x03, 0x03);
    check_encoding(&fixture, "stalled-cycles-backend", 0, 0x24);
    check_warned(&fixture, "not supported on this machine: armv8_cortex_a53/stalled-cycles-b");
    check_encoding(&fixture, "ref-cycles", 0, 0);
    fake_write(fixture.fake, "1", "proc/sys/kernel/nmi_watchdog");
    assert_ok(fixture_start(&fixture, "{cycles,instructions}", FIXTURE_TASK));
    fixture_destroy(&fixture);
}

/* Such a group opens, and then never runs. */
TEST(a_watchdog_leaves_less_room)
{
    struct event_fixture fixture = fixture_create(FAKE_SERVER);
    fixture.fake->taken = 1;
    check_groups(&fixture, "r1,r2,r3,r4", "r1 | r2 | r3 | r4");
    assert_fails(fixture_probe(&fixture, "{r1,r2,r3,r4}", FIXTURE_CPU(3)), "r4 does not fit");
    fixture_destroy(&fixture);

    fixture = fixture_create(FAKE_HYBRID);
    fixture.fake->taken = 1;
    fake_write(fixture.fake, "1", "proc/sys/kernel/nmi_watchdog");
    check_groups(&fixture, "r1,r2,r3,r4",
                 "cpu_atom/r1/ | cpu_atom/r2/ | cpu_atom/r3/ | cpu_atom/r4/ | "
                 "cpu_core/r1/ | cpu_core/r2/ | cpu_core/r3/ | cpu_core/r4/");
    fixture_destroy(&fixture);
}

TEST(a_group_is_split_by_type_of_core)
{
    struct event_fixture fixture = fixture_create(FAKE_HYBRID);
    check_groups(&fixture, "{cycles,cs,r1}",
                 "cs | cpu_atom/cycles/ cpu_atom/r1/ | cpu_core/cycles/ cpu_core/r1/");
    assert_int_equal(fixture.list.instances.at[1].attr.config, (uint64_t)FAKE_ATOM << 32);
    assert_int_equal(fixture.list.instances.at[2].attr.type, FAKE_ATOM);
    fixture_destroy(&fixture);
}

TEST(slots_lead_the_topdown_events)
{
    struct event_fixture fixture = fixture_create(FAKE_SERVER);
    check_groups(&fixture, "r1,topdown-retiring,topdown-be-bound",
                 "slots topdown-retiring topdown-be-bound r1");
    check_groups(&fixture, "{topdown-retiring,r1,slots}", "slots topdown-retiring r1");
    check_groups(&fixture, "{slots,r1}:W,{topdown-fe-bound,r2}:W",
                 "slots topdown-fe-bound r1 | r2");
    check_groups(&fixture, "topdown-retiring:u", "slots:u topdown-retiring:u");
    fixture_destroy(&fixture);
}

static int refuse_precision(struct fake_kernel *fake, const struct fake_opened *request)
{
    (void)fake;
    return request->attr.precise_ip || request->attr.sample_period ? -EINVAL : 0;
}

TEST(what_concerns_only_samples_is_dropped)
{
    struct event_fixture fixture = fixture_create(FAKE_SERVER);
    fixture.fake->on_open = refuse_precision;
    check_groups(&fixture, "cycles:pp,cpu/event=1,period=1000/",
                 "cycles:pp cpu/event=1,period=1000/");
    fixture_destroy(&fixture);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(what_is_missing_is_marked_and_the_rest_goes_on),
        cmocka_unit_test(user_only_fallback),
        cmocka_unit_test(refusals_give_the_smallest_fix),
        cmocka_unit_test(counting_both_threads_of_a_core_needs_what_a_whole_cpu_needs),
        cmocka_unit_test(a_container_is_told_which_capability_it_lacks),
        cmocka_unit_test(errors_keep_their_errno),
        cmocka_unit_test(groups),
        cmocka_unit_test(what_does_not_fit_is_grouped_as_metrics_divide_it),
        cmocka_unit_test(no_built_in_ratio_is_split),
        cmocka_unit_test(arm_counts_a_leader_only_if_it_waits_for_an_exec),
        cmocka_unit_test(old_arm_kernels_get_generic_events_by_their_names_in_sysfs),
        cmocka_unit_test(a_watchdog_leaves_less_room),
        cmocka_unit_test(a_group_is_split_by_type_of_core),
        cmocka_unit_test(slots_lead_the_topdown_events),
        cmocka_unit_test(what_concerns_only_samples_is_dropped),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
