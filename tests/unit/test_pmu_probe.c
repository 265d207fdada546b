/* What the probe decides: support, permissions and groups. */
#include "tests/support/check.h"
#include "tests/support/rig.h"

#include <errno.h>

static void check_warned(struct rig *rig, const char *words)
{
    if (!strstr(pt_buf_text(&rig->warnings), words))
        fail_msg("wanted '%s' in '%s'", words, pt_buf_text(&rig->warnings));
}

static void check_groups(struct rig *rig, const char *events, const char *groups)
{
    assert_ok(rig_start(rig, events, RIG_TASK));
    assert_string_equal(rig_groups(rig), groups);
}

TEST(what_is_missing_is_marked_and_the_rest_goes_on)
{
    struct rig rig = rig_create(FAKE_VIRTUAL);
    check_groups(&rig, "{cycles,cs},r1,faults,user_time", "cs faults");
    for (size_t i = 0; i < 5; i++)
        assert_int_equal(!!(rig.list.events.at[i].event.flags & PT_EVENT_NOT_SUPPORTED),
                         i == 0 || i == 2);
    check_warned(&rig, "not supported on this machine: cycles, r1\n");
    rig_destroy(&rig);
}

TEST(user_only_fallback)
{
    struct rig rig = rig_create(FAKE_SERVER);
    fake_paranoid(rig.fake, 2);
    assert_ok(rig_start(&rig,
                        "cs,faults:u,cpu/event=1/,cycles:D,sched:sched_switch,"
                        "syscalls:sys_enter_read,msr/tsc/,mem:8:w",
                        RIG_TASK));
    assert_string_equal(rig_names(&rig),
                        "cs:u faults:u cpu/event=1/u cycles:Du sched:sched_switch:u "
                        "syscalls:sys_enter_read:u msr/tsc/u mem:8:w:u");
    assert_true(rig.list.events.at[0].event.flags & PT_EVENT_NO_KERNEL);
    assert_true(rig.list.events.at[6].event.flags & PT_EVENT_NOT_SUPPORTED);
    check_warned(&rig, "user space only (:u), because perf_event_paranoid is 2");
    check_warned(&rig, "causes cs:u, sched:sched_switch:u, which will always read 0");
    check_warned(&rig, "cannot count msr/tsc/ (perf_event_paranoid is 2");
    assert_ok(rig_start(&rig, "faults:u", RIG_TASK));
    assert_int_equal(rig.warnings.len, 0);
    rig_destroy(&rig);
}

TEST(refusals_give_the_smallest_fix)
{
    struct rig rig = rig_create(FAKE_SERVER);
    fake_paranoid(rig.fake, 3);
    assert_fails(rig_probe(&rig, "cs", RIG_TASK), "is 3, and any counting needs 2");
    fake_paranoid(rig.fake, 2);
    assert_fails(rig_probe(&rig, "cs:k", RIG_TASK), "kernel.perf_event_paranoid=1");
    assert_fails(rig_probe(&rig, "cs:uk", RIG_TASK), "kernel.perf_event_paranoid=1");
    assert_fails(rig_probe(&rig, "cs", RIG_CPU(0)), "kernel.perf_event_paranoid=0");
    assert_fails(rig_probe(&rig, "energy-pkg", RIG_TASK), "kernel.perf_event_paranoid=0");
    fake_fail(rig.fake, FAKE_OPEN, 1, 1, EACCES);
    assert_fails(rig_start(&rig, "cs:u", RIG_TASK), "the owner of task 77");
    fake_fail(rig.fake, FAKE_OPEN, 0, 9, EPERM);
    assert_fails(rig_probe(&rig, "cs", RIG_TASK), "seccomp");
    rig_destroy(&rig);
}

TEST(errors_keep_their_errno)
{
    struct rig rig = rig_create(FAKE_VIRTUAL);
    fake_task(rig.fake, RIG_TID, FAKE_GONE);
    struct pt_error *error = rig_start(&rig, "cs", RIG_TASK);
    assert_int_equal(pt_error_errno(error), ESRCH);
    pt_error_destroy(error);
    assert_fails(rig_start(&rig, "mem:8,mem:16,mem:24,mem:32,mem:40", RIG_CPU(0)),
                 "mem:40 on CPU 0 (every debug register");
    rig_destroy(&rig);
}

TEST(groups)
{
    struct rig rig = rig_create(FAKE_SERVER);
    check_groups(&rig, "r1,cs,r2,sched:sched_switch,tsc,mem:8,{faults:D}",
                 "cs sched:sched_switch tsc mem:8 faults:D | r1 r2");
    assert_int_equal(rig.list.events.at[0].event.group, rig.list.events.at[2].event.group);
    assert_int_not_equal(rig.list.events.at[0].event.group, rig.list.events.at[1].event.group);
    check_groups(&rig, "r1,r2,r3,cycles,r5,r6", "r1 r2 r3 cycles | r5 r6");
    check_groups(&rig, "r1,{r2,cs},{r3,faults}:W,r4:D,r5", "faults | r1 r5 | r2 cs | r3 | r4:D");
    check_groups(&rig, "{r1,r2,r3,r4,r5}:W", "r1 r2 r3 r4 | r5");
    assert_fails(rig_probe(&rig, "{r1,r2,r3,r4,r5,r6}", RIG_TASK), "r5 does not fit beside the 4");
    rig_destroy(&rig);
}

/* Such a group opens, and then never runs. */
TEST(a_watchdog_leaves_less_room)
{
    struct rig rig = rig_create(FAKE_SERVER);
    rig.fake->taken = 1;
    check_groups(&rig, "r1,r2,r3,r4", "r1 r2 r3 | r4");
    assert_fails(rig_probe(&rig, "{r1,r2,r3,r4}", RIG_CPU(3)), "r4 does not fit");
    rig_destroy(&rig);

    rig = rig_create(FAKE_HYBRID);
    rig.fake->taken = 1;
    fake_write(rig.fake, "1", "proc/sys/kernel/nmi_watchdog");
    check_groups(&rig, "r1,r2,r3,r4",
                 "cpu_atom/r1/ cpu_atom/r2/ cpu_atom/r3/ | cpu_atom/r4/ | "
                 "cpu_core/r1/ cpu_core/r2/ cpu_core/r3/ | cpu_core/r4/");
    rig_destroy(&rig);
}

TEST(a_group_is_split_by_type_of_core)
{
    struct rig rig = rig_create(FAKE_HYBRID);
    check_groups(&rig, "{cycles,cs,r1}",
                 "cs | cpu_atom/cycles/ cpu_atom/r1/ | cpu_core/cycles/ cpu_core/r1/");
    assert_int_equal(rig.list.instances.at[1].attr.config, (uint64_t)FAKE_ATOM << 32);
    assert_int_equal(rig.list.instances.at[2].attr.type, FAKE_ATOM);
    rig_destroy(&rig);
}

TEST(slots_lead_the_topdown_events)
{
    struct rig rig = rig_create(FAKE_SERVER);
    check_groups(&rig, "r1,topdown-retiring,topdown-be-bound",
                 "slots topdown-retiring topdown-be-bound r1");
    check_groups(&rig, "{topdown-retiring,r1,slots}", "slots topdown-retiring r1");
    check_groups(&rig, "{slots,r1}:W,{topdown-fe-bound,r2}:W", "slots topdown-fe-bound r1 | r2");
    check_groups(&rig, "topdown-retiring:u", "slots:u topdown-retiring:u");
    rig_destroy(&rig);
}

static int refuse_precision(struct fake_kernel *fake, const struct fake_opened *request)
{
    (void)fake;
    return request->attr.precise_ip || request->attr.sample_period ? -EINVAL : 0;
}

TEST(what_concerns_only_samples_is_dropped)
{
    struct rig rig = rig_create(FAKE_SERVER);
    rig.fake->on_open = refuse_precision;
    check_groups(&rig, "cycles:pp,cpu/event=1,period=1000/", "cycles:pp cpu/event=1,period=1000/");
    rig_destroy(&rig);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(what_is_missing_is_marked_and_the_rest_goes_on),
        cmocka_unit_test(user_only_fallback),
        cmocka_unit_test(refusals_give_the_smallest_fix),
        cmocka_unit_test(errors_keep_their_errno),
        cmocka_unit_test(groups),
        cmocka_unit_test(a_watchdog_leaves_less_room),
        cmocka_unit_test(a_group_is_split_by_type_of_core),
        cmocka_unit_test(slots_lead_the_topdown_events),
        cmocka_unit_test(what_concerns_only_samples_is_dropped),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
