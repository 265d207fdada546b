/* What we rely on from Linux. Each test runs on the real kernel and the fake, to keep it true. */
#include "lib/base/parse.h"
#include "lib/pmu/count_api.h"
#include "lib/pmu/open.h"
#include "tests/support/check.h"
#include "tests/support/fake_kernel.h"

#include <errno.h>
#include <limits.h>
#include <sched.h>
#include <sys/ioctl.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

struct world {
    struct pt_kernel real, *kernel;
    struct fake_kernel *fake; /* or NULL */
    int cpu, other_cpu;       /* we run on the first */
    cpu_set_t allowed;
    pt_ints fds;
};

static int set_up_real(void **state)
{
    struct world *w = *state = calloc(1, sizeof *w);
    w->real = pt_kernel_real();
    w->kernel = &w->real;
    w->cpu = sched_getcpu();
    w->other_cpu = sysconf(_SC_NPROCESSORS_ONLN) > 1 ? !w->cpu : PT_ANY;
    cpu_set_t one;
    CPU_ZERO(&one);
    CPU_SET(w->cpu, &one);
    return sched_getaffinity(0, sizeof one, &w->allowed) || sched_setaffinity(0, sizeof one, &one);
}

static int set_up_fake(void **state)
{
    struct world *w = *state = calloc(1, sizeof *w);
    w->fake = fake_kernel_create(FAKE_VIRTUAL);
    w->kernel = &w->fake->kernel;
    w->other_cpu = 1;
    return 0;
}

static int tear_down(void **state)
{
    struct world *w = *state;
    PT_EACH (fd, &w->fds)
        w->kernel->close(w->kernel, *fd);
    pt_vec_deinit(&w->fds);
    if (w->fake)
        fake_kernel_destroy(w->fake);
    else
        sched_setaffinity(0, sizeof w->allowed, &w->allowed);
    free(w);
    return 0;
}

static int try_open(struct world *w, struct perf_event_attr attr, struct pt_target target,
                    int leader)
{
    int fd = pt_open(w->kernel, attr, &target, leader);
    if (fd >= 0)
        assert_ok(pt_vec_push(&w->fds, fd));
    return fd;
}

/* Asks without our own code, whose faults must fail the tests and not skip them. */
static bool kernel_lets_us_count(void)
{
    struct perf_event_attr attr = {.type = PERF_TYPE_SOFTWARE,
                                   .size = sizeof attr,
                                   .config = PERF_COUNT_SW_DUMMY,
                                   .exclude_kernel = 1};
    int fd = (int)syscall(SYS_perf_event_open, &attr, 0, -1, -1, 0);
    return fd >= 0 && !close(fd);
}

static struct world *world(void **state)
{
    struct world *w = *state;
    if (!w->fake && !kernel_lets_us_count())
        skip();
    assert_true(try_open(w, PT_ATTR_DUMMY, PT_TARGET_SELF, -1) >= 0);
    return w;
}

static int open_clock(struct world *w, struct pt_target target, int leader)
{
    struct perf_event_attr attr = PT_ATTR_DUMMY;
    attr.config = PERF_COUNT_SW_TASK_CLOCK;
    return try_open(w, attr, target, leader);
}

/* Runs for at least a millisecond. */
static void work(struct world *w)
{
    if (w->fake)
        fake_advance(w->fake, PT_MS);
    for (clock_t start = clock(); !w->fake && clock() - start < CLOCKS_PER_SEC / 500;)
        continue;
}

struct pair {
    struct pt_group_head head;
    uint64_t values[2];
};

static struct pair read_group(struct world *w, int fd)
{
    struct pair got = {0};
    ssize_t size = w->kernel->read(w->kernel, fd, &got, sizeof got);
    assert_int_equal(size, sizeof got.head + 8 * got.head.members);
    return got;
}

static void turn(struct world *w, int fd, unsigned long request)
{
    assert_int_equal(w->kernel->ioctl(w->kernel, fd, request, 0), 0);
}

static void a_group_follows_its_leader(void **state)
{
    struct world *w = world(state);
    int leader = try_open(w, PT_ATTR_DUMMY, PT_TARGET_SELF, -1);
    assert_true(open_clock(w, PT_TARGET_SELF, leader) >= 0);
    work(w);
    assert_memory_equal((struct pair[]){read_group(w, leader)}, &(struct pair){.head.members = 2},
                        sizeof(struct pair));
    turn(w, leader, PERF_EVENT_IOC_ENABLE);
    work(w);
    turn(w, leader, PERF_EVENT_IOC_DISABLE);
    struct pair got = read_group(w, leader);
    assert_true(got.values[0] == 0 && got.values[1] >= PT_MS);
    assert_true(got.head.running >= PT_MS && got.head.running == got.head.enabled);
    work(w);
    assert_memory_equal((struct pair[]){read_group(w, leader)}, &got, sizeof got);
    assert_int_equal(w->kernel->read(w->kernel, leader, &got, sizeof got - 8), -ENOSPC);
}

static void errors(void **state)
{
    struct world *w = world(state);
    struct perf_event_attr attr = PT_ATTR_DUMMY;
    attr.type = INT_MAX;
    assert_int_equal(try_open(w, attr, PT_TARGET_SELF, -1), -ENOENT);
    struct pt_target target = PT_TARGET_SELF;
    int leader = open_clock(w, target, -1);
    target.cpu = w->cpu;
    assert_int_equal(open_clock(w, target, leader), -EINVAL);
    target.cpu = 1 << 20;
    assert_int_equal(open_clock(w, target, -1), -EINVAL);
    target = PT_TARGET_SELF;
    target.inherit = true;
    assert_int_equal(open_clock(w, target, leader), -EINVAL);
    void *ring;
    assert_int_equal(w->kernel->map(w->kernel, open_clock(w, target, -1),
                                    2 * (size_t)sysconf(_SC_PAGESIZE), &ring),
                     -EINVAL);
    target.tid = INT_MAX;
    if (w->fake)
        fake_task(w->fake, target.tid, FAKE_GONE);
    assert_int_equal(open_clock(w, target, -1), -ESRCH);
}

/* The hybrid correction rests on this. */
static void a_dummy_runs_only_on_its_own_cpu(void **state)
{
    struct world *w = world(state);
    if (w->other_cpu == PT_ANY)
        skip();
    for (int here = 0; here < 2; here++) {
        struct pt_target target = PT_TARGET_SELF;
        target.cpu = here ? w->cpu : w->other_cpu;
        int fd = try_open(w, PT_ATTR_DUMMY, target, -1);
        turn(w, fd, PERF_EVENT_IOC_ENABLE);
        work(w);
        struct pt_group_head head = read_group(w, fd).head;
        assert_true(head.enabled >= PT_MS);
        assert_int_equal(head.running, here ? head.enabled : 0);
    }
}

static void check_delta(struct pt_counter *counter, int cpu, enum pt_status wanted)
{
    uint64_t count;
    enum pt_status status;
    assert_ok(pt_counter_delta(counter, cpu, 0, &count, &status));
    assert_int_equal(status, wanted);
    assert_true(wanted == PT_IDLE ? count == 0 : count >= PT_MS);
}

static void the_public_counter(void **state)
{
    struct world *w = world(state);
    if (w->other_cpu == PT_ANY)
        skip();
    struct pt_counter *counter;
    assert_ok(pt_counter_open_on(w->kernel, "task-clock:u", (int[]){w->other_cpu, w->cpu}, 2,
                                 (int[]){0}, 1, 0, &counter));
    assert_ok(pt_counter_enable(counter, w->other_cpu));
    work(w);
    check_delta(counter, w->cpu, PT_IDLE);
    assert_ok(pt_counter_enable(counter, PT_ALL));
    work(w);
    assert_ok(pt_counter_disable(counter, w->cpu));
    check_delta(counter, w->cpu, PT_MEASURED);
    check_delta(counter, w->other_cpu, PT_IDLE);
    work(w);
    check_delta(counter, w->cpu, PT_IDLE);

    struct pt_reading reading;
    assert_ok(pt_counter_close(counter, w->other_cpu));
    assert_fails(pt_counter_read(counter, w->other_cpu, 0, &reading), "not open");
    assert_fails(pt_counter_enable(counter, w->other_cpu), "not open");
    assert_ok(pt_counter_read(counter, w->cpu, 0, &reading));
    assert_true(reading.value >= PT_MS && reading.enabled == reading.running);
    pt_counter_destroy(counter);
}

#define ON_BOTH(test)                                                                              \
    {#test " (real)", test, set_up_real, tear_down, NULL},                                         \
    {                                                                                              \
#test " (fake)", test, set_up_fake, tear_down, NULL                                        \
    }

int main(void)
{
    const struct CMUnitTest tests[] = {
        ON_BOTH(a_group_follows_its_leader),
        ON_BOTH(errors),
        ON_BOTH(a_dummy_runs_only_on_its_own_cpu),
        ON_BOTH(the_public_counter),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
