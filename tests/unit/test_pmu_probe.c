/* What the probe decides: support, permissions and groups. */
#include "tests/support/check.h"
#include "tests/support/event_fixture.h"

#include <errno.h>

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
    check_groups(&fixture, "r1,r2,r3,cycles,r5,r6", "r1 r2 r3 cycles | r5 r6");
    check_groups(&fixture, "r1,{r2,cs},{r3,faults}:W,r4:D,r5",
                 "faults | r1 r5 | r2 cs | r3 | r4:D");
    check_groups(&fixture, "{r1,r2,r3,r4,r5}:W", "r1 r2 r3 r4 | r5");
    assert_fails(fixture_probe(&fixture, "{r1,r2,r3,r4,r5,r6}", FIXTURE_TASK),
                 "r5 does not fit beside the 4");
    fixture_destroy(&fixture);
}

/* Such a group opens, and then never runs. */
TEST(a_watchdog_leaves_less_room)
{
    struct event_fixture fixture = fixture_create(FAKE_SERVER);
    fixture.fake->taken = 1;
    check_groups(&fixture, "r1,r2,r3,r4", "r1 r2 r3 | r4");
    assert_fails(fixture_probe(&fixture, "{r1,r2,r3,r4}", FIXTURE_CPU(3)), "r4 does not fit");
    fixture_destroy(&fixture);

    fixture = fixture_create(FAKE_HYBRID);
    fixture.fake->taken = 1;
    fake_write(fixture.fake, "1", "proc/sys/kernel/nmi_watchdog");
    check_groups(&fixture, "r1,r2,r3,r4",
                 "cpu_atom/r1/ cpu_atom/r2/ cpu_atom/r3/ | cpu_atom/r4/ | "
                 "cpu_core/r1/ cpu_core/r2/ cpu_core/r3/ | cpu_core/r4/");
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
        cmocka_unit_test(errors_keep_their_errno),
        cmocka_unit_test(groups),
        cmocka_unit_test(a_watchdog_leaves_less_room),
        cmocka_unit_test(a_group_is_split_by_type_of_core),
        cmocka_unit_test(slots_lead_the_topdown_events),
        cmocka_unit_test(what_concerns_only_samples_is_dropped),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
