/* The recorder's context, from made-up /proc, /sys and cgroup trees. */
#include "lib/base/parse.h"
#include "lib/model/facts.h"
#include "record/context/context.h"
#include "record/context/each_process.h"
#include "tests/support/check.h"
#include "tests/support/fake_kernel.h"

#include <dirent.h>
#include <limits.h>
#include <signal.h>
#include <stdio.h>
#include <unistd.h>

enum {
    READ = PT_CONTEXT_READ,
    LACKING = PT_CONTEXT_READ | PT_CONTEXT_INCOMPLETE,
    UNSUPPORTED = PT_CONTEXT_UNSUPPORTED,
    ROOT = 100,
    MOST_SERIES = 1024
};

struct trial {
    struct fake_kernel *fake;
    struct pt_cgroups cgroups;
    struct context_request request;
    struct context *context;
    struct pt_schema schema;
    struct pt_snapshot snapshot;
    uint64_t tick_ns;
    char text[2 * PATH_MAX];

    struct each_process each;
    struct pt_reading readings[MOST_SERIES];
    uint8_t states[MOST_SERIES];
};

#define TEXT(...) (snprintf(trial->text, sizeof trial->text, __VA_ARGS__), trial->text)

static int set_up(void **state)
{
    struct trial *trial = *state = calloc(1, sizeof *trial);
    if (!trial)
        return -1;
    trial->fake = fake_kernel_create(FAKE_VIRTUAL);
    trial->request = (struct context_request){&trial->fake->kernel, .cgroups = &trial->cgroups,
                                              .period_ns = 100 * PT_MS};
    fake_write(trial->fake, "5 5 1", "proc/thread-self/schedstat");
    fake_write(trial->fake, "", "proc/thread-self/children");
    return 0;
}

static int tear_down(void **state)
{
    struct trial *trial = *state;
    context_close(trial->context);
    each_process_deinit(&trial->each);
    pt_schema_deinit(&trial->schema);
    pt_vec_deinit(&trial->cgroups.list);
    pt_vec_deinit(&trial->request.pids);
    fake_kernel_destroy(trial->fake);
    free(trial);
    return 0;
}

static void start(struct trial *trial)
{
    assert_ok(context_open(&trial->request, NULL, &trial->context));
    assert_ok(context_describe(trial->context, &trial->schema));
    assert_ok(context_start(trial->context));
}

static void take(struct trial *trial, enum context_occasion occasion, const struct rusage *usage)
{
    trial->tick_ns += occasion == CONTEXT_TICK ? trial->request.period_ns : 0;
    assert_ok(context_read(trial->context, occasion, trial->tick_ns, usage, &trial->schema));
    context_fill(trial->context, &trial->snapshot);
}

static void tick(struct trial *trial)
{
    take(trial, CONTEXT_TICK, NULL);
}

static size_t index_of(const struct trial *trial, const char *name, const char *cgroup)
{
    PT_EACH (series, &trial->schema.context)
        if (!strcmp(series->name, name) && !strcmp(series->cgroup, cgroup))
            return (size_t)(series - trial->schema.context.at);
    fail_msg("there is no %s", name);
    abort();
}

#define READING(name) (trial->snapshot.context[index_of(trial, name, "")])
#define EXPECT(name, its_value, its_state)                                                         \
    do {                                                                                           \
        assert_int_equal(READING(name).state, its_state);                                          \
        assert_int_equal(READING(name).value, its_value);                                          \
    } while (0)

TEST(the_machine)
{
    struct trial *trial = *state;
    struct fake_kernel *fake = trial->fake;
    fake_write(fake, "cpu  100 100 100 100 100 100 100 100 0 0\ncpu0 1\nprocesses 7", "proc/stat");
    fake_write(fake, "some avg10=0.00 avg60=0.00 avg300=0.00 total=1000\nfull total=0",
               "proc/pressure/io");
    fake_write(fake, "pswpin 1\npswpout 2", "proc/vmstat");
    start(trial);
    /* The 50 of a guest are among the user's 60. */
    fake_write(fake, "cpu  160 101 102 130 95 104 108 107 50 0\ncpu0 1\nprocesses 9", "proc/stat");
    fake_write(fake, "some avg10=9.00 avg60=0.00 avg300=0.00 total=26000\nfull total=5",
               "proc/pressure/io");
    fake_write(fake, "MemTotal: 99 kB\nMemAvailable:      12 kB", "proc/meminfo");
    fake_write(fake, "zpswpin 77\npswpin 4\npswpout 2", "proc/vmstat");
    tick(trial);
    EXPECT("host.cpu_busy", 75, READ);
    EXPECT("host.cpu_idle", 30, READ);
    EXPECT("host.cpu_iowait", 0, READ);
    EXPECT("host.cpu_steal", 7, READ);
    EXPECT("host.forks", 2, READ);
    EXPECT("host.io_pressure", 25, READ);
    EXPECT("host.mem_available", 12288, READ);
    EXPECT("host.swap_in", 3 * sysconf(_SC_PAGESIZE), READ);
    EXPECT("host.swap_out", 0, READ);
    EXPECT("host.oom_kills", 0, UNSUPPORTED);
    EXPECT("host.cpu_pressure", 0, UNSUPPORTED);
    EXPECT("host.disk_read", 0, UNSUPPORTED);
    assert_int_equal(trial->schema.context.len, 16);
    fake_write(fake, "cpu  10 101 102 130 103 104 108 107 50 0\nprocesses", "proc/stat");
    tick(trial);
    EXPECT("host.cpu_iowait", 3, READ);
    EXPECT("host.cpu_busy", 75, LACKING);
    assert_int_equal(READING("host.forks").state, 0);
}

/* Each of the names has read `sectors`, and written twice that. */
static void write_disks(struct trial *trial, const char *const *names, int sectors)
{
    struct pt_buf text = {0};
    for (; *names; names++)
        pt_buf_printf(&text, " 8  0 %s 1 1 %d 1 1 1 %d 1 0 0 0\n", *names, sectors, 2 * sectors);
    fake_write(trial->fake, pt_buf_text(&text), "proc/diskstats");
    pt_buf_deinit(&text);
}

TEST(each_byte_of_a_disk_counts_once)
{
    struct trial *trial = *state;
    const char *names[] = {"sda",     "sda1",      "dm-0",       "md0", "loop0",
                           "nvme0n1", "nvme0c0n1", "cciss/c0d0", NULL,  NULL};
    fake_write(trial->fake, "", "sys/block/sda/device");
    fake_write(trial->fake, "", "sys/block/sdb/device");
    fake_write(trial->fake, "", "sys/block/cciss!c0d0/device");
    fake_write(trial->fake, "", "sys/block/dm-0/size");
    fake_write(trial->fake, "", "sys/block/nvme0c0n1/device");
    fake_write(trial->fake, "", "sys/block/nvme0n1/nvme-subsys0");
    assert_false(
        symlink("nvme-subsys0", TEXT("%s/block/nvme0n1/device", trial->fake->kernel.sysfs)));
    write_disks(trial, names, 10);
    start(trial);
    write_disks(trial, names, 11);
    tick(trial);
    EXPECT("host.disk_read", 3 * 512, READ);
    EXPECT("host.disk_written", 6 * 512, READ);
    names[8] = "sdb";
    write_disks(trial, names, 12);
    tick(trial);
    EXPECT("host.disk_read", 6 * 512, LACKING);
    write_disks(trial, names, 13);
    tick(trial);
    EXPECT("host.disk_read", 10 * 512, READ);
    write_disks(trial, names + 1, 14);
    tick(trial);
    EXPECT("host.disk_read", 13 * 512, LACKING);
}

static void write_interfaces(struct trial *trial, const char *const *names, int bytes)
{
    struct pt_buf text = {0};
    pt_buf_puts(&text, "Inter-|   Receive  |  Transmit\n face |bytes    packets|bytes\n");
    for (; *names; names++) {
        pt_buf_printf(&text, "%6s:%d 1 0 0 0 0 0 0 %d 1 0 0 0 0 0 0\n", *names, bytes, 2 * bytes);
        fake_write(trial->fake, strcmp(*names, "lo") ? "1" : "772", "sys/class/net/%s/type",
                   *names);
    }
    fake_write(trial->fake, pt_buf_text(&text), "proc/net/dev");
    pt_buf_deinit(&text);
}

static void expect_one_interface(struct trial *trial, const char *const *names)
{
    fake_write(trial->fake, "", "sys/class/net/br0/bridge");
    fake_write(trial->fake, "", "sys/class/net/veth1/master/bridge");
    fake_write(trial->fake, "", "sys/class/net/eth0.5/lower_eth0");
    write_interfaces(trial, names, 1000);
    start(trial);
    write_interfaces(trial, names, 1500);
    tick(trial);
    EXPECT("host.net_received", 500, READ);
    EXPECT("host.net_sent", 1000, READ);
}

TEST(only_network_cards_count)
{
    struct trial *trial = *state;
    fake_write(trial->fake, "", "sys/class/net/eth0/device");
    fake_write(trial->fake, "", "sys/class/net/vf0/device");
    fake_write(trial->fake, "", "sys/class/net/vf0/master/device");
    expect_one_interface(
        trial, (const char *[]){"lo", "eth0", "eth0.5", "vf0", "br0", "veth1", "cali7", NULL});
}

TEST(a_container_counts_its_way_out)
{
    expect_one_interface(*state, (const char *[]){"lo", "eth0", "eth0.5", "br0", "veth1", NULL});
}

/* Times are in ms here, and in steps of 10 µs in the context. A process has 10 page faults, and its
 * first thread has all its CPU time. */
struct made_up {
    int pid, parent, cpu, wait, kib, peak_kib, written;
    int children_faults, children_cpu;
    int ignored_signals;
    int threads, other_cpu; /* beyond the first */
    const char *children;
};

static void write_thread(struct trial *trial, int pid, int tid, int cpu, int wait,
                         const char *children)
{
    fake_write(trial->fake, TEXT("%d000000 %d000000 3", cpu, wait), "proc/%d/task/%d/schedstat",
               pid, tid);
    fake_write(trial->fake, children ? children : "", "proc/%d/task/%d/children", pid, tid);
}

static void write_process(struct trial *trial, struct made_up p)
{
    struct fake_kernel *fake = trial->fake;
    fake_write(fake,
               TEXT("%d (a) R 1 (b) S %d 1 1 0 -1 64 10 %d 0 0 1 1 %d 0 20 0 %d 0 555 1 1 1 1 1 1 "
                    "1 1 0 0 %d 0",
                    p.pid, p.parent, p.children_faults, p.children_cpu / 10, 1 + p.threads,
                    p.ignored_signals),
               "proc/%d/stat", p.pid);
    fake_write(fake,
               TEXT("Name:\ta\nTgid:\t%d\nVmHWM:\t %d kB\nVmRSS:\t %d kB", p.pid,
                    PT_MAX(p.kib, p.peak_kib), p.kib),
               "proc/%d/status", p.pid);
    fake_write(fake, TEXT("read_bytes: 0\nwrite_bytes: %d\ncancelled_write_bytes: 9", p.written),
               "proc/%d/io", p.pid);
    fake_write(fake, trial->text, "proc/%d/task/%d/io", p.pid, p.pid);
    fake_write(fake, TEXT("%d000000", p.cpu + p.other_cpu), "proc/%d/cpu_ns", p.pid);
    write_thread(trial, p.pid, p.pid, p.cpu, p.wait, p.children);
}

#define PROCESS(...) write_process(trial, (struct made_up){__VA_ARGS__})
#define GONE(pid) fake_write(trial->fake, NULL, "proc/%d", pid)

TEST(a_parent_inherits_all_but_the_waits)
{
    struct trial *trial = *state;
    trial->request.command = ROOT;
    PROCESS(ROOT, .cpu = 1, .wait = 1, .kib = 9, .written = 512);
    start(trial);
    PROCESS(ROOT, .cpu = 11, .wait = 3, .kib = 4, .written = 1024, .children = "101 ");
    PROCESS(101, ROOT, .cpu = 30, .wait = 5, .kib = 8, .peak_kib = 50, .written = 4096);
    tick(trial);
    EXPECT("task.cpu_time", 4000, READ);
    EXPECT("task.run_wait", 700, READ);
    EXPECT("task.disk_written", 4608, READ);
    EXPECT("task.rss", 12 << 10, READ);
    assert_int_equal(READING("task.rss").high, 50 << 10);

    GONE(101);
    PROCESS(ROOT, .cpu = 12, .wait = 4, .kib = 4, .written = 9216, 10, .children_cpu = 40);
    tick(trial);
    EXPECT("task.cpu_time", 5100, READ);
    EXPECT("task.run_wait", 800, LACKING);
    EXPECT("task.disk_written", 8704, READ);
    assert_int_equal(READING("task.rss").high, 4 << 10);
    tick(trial);
    EXPECT("task.run_wait", 800, READ);

    /* A child that was never seen. */
    PROCESS(ROOT, .cpu = 12, .wait = 4, .kib = 4, .written = 9728, 11, .children_cpu = 40);
    tick(trial);
    EXPECT("task.run_wait", 800, LACKING);
    EXPECT("task.disk_written", 9216, READ);

    PROCESS(ROOT, .cpu = 13, .wait = 6, .written = 9728, 11, .children_cpu = 40);
    context_command_ends(trial->context);
    GONE(ROOT);
    take(trial, CONTEXT_SEGMENT_ENDS,
         &(struct rusage){.ru_utime.tv_usec = 50000, .ru_stime.tv_usec = 4500, .ru_oublock = 20});
    EXPECT("task.cpu_time", 5350, READ);
    EXPECT("task.run_wait", 1000, READ);
    EXPECT("task.disk_written", 9728, READ);
    assert_int_equal(READING("task.rss").state, READ | PT_CONTEXT_ENDED);
}

TEST(an_orphan_takes_its_last_counts_with_it)
{
    struct trial *trial = *state;
    trial->request.command = ROOT;
    PROCESS(ROOT, .kib = 4);
    start(trial);
    PROCESS(ROOT, .kib = 4, .children = "101");
    PROCESS(101, ROOT, .kib = 4, .written = 512);
    tick(trial);
    PROCESS(ROOT, .kib = 4);
    PROCESS(101, 1, .kib = 4, .written = 1024);
    tick(trial);
    EXPECT("task.disk_written", 1024, READ);
    GONE(101);
    PROCESS(ROOT, .kib = 4, .written = 512);
    tick(trial);
    EXPECT("task.disk_written", 1536, LACKING);
    PROCESS(ROOT, .kib = 4, .written = 1024);
    tick(trial);
    EXPECT("task.disk_written", 2048, READ);
    PROCESS(ROOT, .kib = 4, .written = 1024, .ignored_signals = 1 << (SIGCHLD - 1));
    tick(trial);
    EXPECT("task.disk_written", 2048, LACKING);
}

TEST(a_child_from_before_is_not_counted_even_when_it_is_inherited)
{
    struct trial *trial = *state;
    assert_ok(pt_vec_push(&trial->request.pids, ROOT));
    PROCESS(ROOT, .kib = 4, .written = 512, .children = "101");
    PROCESS(101, ROOT, .kib = 400, .written = 1 << 30);
    start(trial);
    PROCESS(ROOT, .kib = 4, .written = 1024, .children = "101");
    tick(trial);
    EXPECT("task.rss", 4096, READ);
    EXPECT("task.disk_written", 512, READ);
    GONE(101);
    PROCESS(ROOT, .kib = 4, .written = 1024 + (1 << 30), 10);
    tick(trial);
    EXPECT("task.disk_written", 512, LACKING);
    PROCESS(ROOT, .kib = 4, .written = 1536 + (1 << 30), 10);
    tick(trial);
    EXPECT("task.disk_written", 1024, READ);
}

TEST(a_thread_that_was_never_seen_shows_in_the_cpu_time)
{
    struct trial *trial = *state;
    trial->request.command = ROOT;
    PROCESS(ROOT, .kib = 4);
    start(trial);
    PROCESS(ROOT, .cpu = 5, .wait = 1, .kib = 4, .threads = 1, .other_cpu = 7);
    write_thread(trial, ROOT, 102, 7, 20, NULL);
    tick(trial);
    EXPECT("task.run_wait", 2100, READ);
    PROCESS(ROOT, .cpu = 5, .wait = 1, .kib = 4, .threads = 1, .other_cpu = 8);
    tick(trial);
    EXPECT("task.run_wait", 2100, LACKING);
    EXPECT("task.cpu_time", 1300, READ);
    tick(trial);
    EXPECT("task.run_wait", 2100, READ);
}

TEST(a_kernel_without_the_accounts)
{
    struct trial *trial = *state;
    trial->request.command = ROOT;
    fake_write(trial->fake, "0 0 0", "proc/thread-self/schedstat");
    fake_write(trial->fake, NULL, "proc/thread-self/children");
    PROCESS(ROOT, .kib = 4);
    fake_write(trial->fake, NULL, "proc/%d/io", ROOT);
    start(trial);
    tick(trial);
    EXPECT("task.run_wait", 0, UNSUPPORTED);
    EXPECT("task.disk_read", 0, UNSUPPORTED);
    EXPECT("cgroup.memory", 0, UNSUPPORTED);
    EXPECT("task.rss", 4096, LACKING);
}

static size_t open_descriptors(void)
{
    DIR *folder = opendir("/proc/self/fd");
    size_t count = 0;
    while (folder && readdir(folder))
        count++;
    if (folder)
        closedir(folder);
    return count;
}

TEST(many_threads_are_read_less_often_and_keep_no_more_descriptors)
{
    struct trial *trial = *state;
    trial->request.command = ROOT;
    PROCESS(ROOT, .kib = 4, .threads = 300);
    for (int tid = 1000; tid < 1300; tid++)
        write_thread(trial, ROOT, tid, 0, 0, NULL);
    size_t before = open_descriptors();
    start(trial);
    write_thread(trial, ROOT, 1299, 0, 5, NULL);
    for (int i = 1; i <= 20; i++) {
        tick(trial);
        assert_int_equal(READING("task.run_wait").state, i % 10 ? 0 : READ);
    }
    EXPECT("task.run_wait", 500, READ);
    assert_in_range(open_descriptors(), before, before + 32);
}

TEST(a_short_period_is_read_at_the_ends_of_round_windows)
{
    struct trial *trial = *state;
    fake_write(trial->fake, "processes 7", "proc/stat");
    trial->request.period_ns = 30 * PT_MS;
    start(trial);
    /* The interval from 90 to 120 ms has its midpoint in the second window of 100 ms. */
    for (int ms = 30; ms <= 300; ms += 30) {
        tick(trial);
        assert_int_equal(READING("host.forks").state, ms == 90 || ms == 210 || ms == 300);
    }
    int reads = 0;
    for (int mark = 0; mark < 1000; mark++) {
        take(trial, CONTEXT_REQUEST, NULL);
        reads += READING("host.forks").state;
    }
    assert_int_equal(reads, 32);
    take(trial, CONTEXT_SEGMENT_ENDS, NULL);
    EXPECT("host.forks", 0, READ);
}

static void mount_unified(struct trial *trial)
{
    fake_write(trial->fake,
               TEXT("1 0 0:1 / / rw - ext4 /dev/a rw\n"
                    "2 1 0:2 / %s/c\\040g rw shared:4 - cgroup2 cgroup2 rw,nsdelegate",
                    trial->fake->kernel.sysfs),
               "proc/self/mountinfo");
}

TEST(version_2_with_the_limit_above_and_a_move)
{
    struct trial *trial = *state;
    struct fake_kernel *fake = trial->fake;
    trial->request.command = ROOT;
    mount_unified(trial);
    PROCESS(ROOT, .kib = 4);
    fake_write(fake, "0::/pod/app", "proc/%d/cgroup", ROOT);
    fake_write(fake, "200000 100000", "sys/c g/pod/app/cpu.max");
    fake_write(fake, "50000 100000", "sys/c g/pod/cpu.max");
    fake_write(fake, "1048576", "sys/c g/pod/app/memory.max");
    fake_write(fake, "max", "sys/c g/pod/memory.max");
    fake_write(fake, "throttled_usec 0", "sys/c g/pod/app/cpu.stat");
    fake_write(fake, "nr_throttled 1\nthrottled_usec 100", "sys/c g/pod/cpu.stat");
    fake_write(fake, "some avg10=0 avg60=0 avg300=0 total=0", "sys/c g/pod/app/cpu.pressure");
    fake_write(fake, "4096", "sys/c g/pod/app/memory.current");
    start(trial);
    assert_string_equal(pt_fact(&trial->schema, PT_FACT_CPU_LIMIT), "0.5");
    assert_string_equal(pt_fact(&trial->schema, PT_FACT_MEMORY_LIMIT), "1048576");
    fake_write(fake, "nr_throttled 1\nthrottled_usec 2600", "sys/c g/pod/cpu.stat");
    fake_write(fake, "some avg10=0 avg60=0 avg300=0 total=9000", "sys/c g/pod/app/cpu.pressure");
    tick(trial);
    EXPECT("cgroup.throttled", 250, READ);
    EXPECT("cgroup.cpu_pressure", 9, READ);
    EXPECT("cgroup.memory", 4096, READ);
    EXPECT("cgroup.io_pressure", 0, UNSUPPORTED);

    fake_write(fake, "0::/other", "proc/%d/cgroup", ROOT);
    fake_write(fake, "max 100000", "sys/c g/other/cpu.max");
    fake_write(fake, "throttled_usec 90000", "sys/c g/other/cpu.stat");
    tick(trial);
    EXPECT("cgroup.throttled", 250, LACKING);
    assert_string_equal(pt_fact(&trial->schema, PT_FACT_CPU_LIMIT), "none");
    fake_write(fake, "throttled_usec 90010", "sys/c g/other/cpu.stat");
    tick(trial);
    EXPECT("cgroup.throttled", 251, READ);

    fake_write(fake, "0::/pod/app", "proc/%d/cgroup", ROOT);
    context_command_ends(trial->context);
    GONE(ROOT);
    take(trial, CONTEXT_SEGMENT_ENDS, &(struct rusage){0});
    EXPECT("cgroup.throttled", 251, LACKING);
}

TEST(version_1_in_a_container_that_sees_only_its_own)
{
    struct trial *trial = *state;
    struct fake_kernel *fake = trial->fake;
    const char *sysfs = fake->kernel.sysfs;
    trial->request.command = ROOT;
    fake_write(fake,
               TEXT("2 1 0:2 /docker/x %s/set ro - cgroup cgroup rw,cpuset\n"
                    "3 1 0:3 /docker/x %s/cpu ro - cgroup cgroup rw,cpuacct,cpu\n"
                    "4 1 0:4 /docker/x %s/memory ro - cgroup cgroup rw,memory",
                    sysfs, sysfs, sysfs),
               "proc/self/mountinfo");
    PROCESS(ROOT, .kib = 4);
    fake_write(fake, "4:cpuset:/\n3:cpuacct,cpu:/docker/x\n2:memory:/docker/x/in:ner\n0::/",
               "proc/%d/cgroup", ROOT);
    fake_write(fake, "150000", "sys/cpu/cpu.cfs_quota_us");
    fake_write(fake, "100000", "sys/cpu/cpu.cfs_period_us");
    fake_write(fake, "throttled_time 1000", "sys/cpu/cpu.stat");
    fake_write(fake, "9223372036854771712", "sys/memory/memory.limit_in_bytes");
    fake_write(fake, "8192", "sys/memory/in:ner/memory.usage_in_bytes");
    start(trial);
    fake_write(fake, "throttled_time 71000", "sys/cpu/cpu.stat");
    tick(trial);
    EXPECT("cgroup.throttled", 7, READ);
    EXPECT("cgroup.memory", 8192, READ);
    EXPECT("cgroup.cpu_pressure", 0, UNSUPPORTED);
    assert_string_equal(pt_fact(&trial->schema, PT_FACT_CPU_LIMIT), "1.5");
    assert_null(pt_fact(&trial->schema, PT_FACT_MEMORY_LIMIT));
}

TEST(cgroups_that_share_their_figures_are_marked)
{
    struct trial *trial = *state;
    mount_unified(trial);
    static const struct {
        const char *path;
        bool memory_nested, throttled_nested;
    } cgroups[] = {{"/a/b", true, false}, {"/a", false, true}, {"/ab", false, false}};
    for (size_t i = 0; i < PT_COUNT(cgroups); i++) {
        fake_write(trial->fake, i == 1 ? "1000 100000" : "max 100000", "sys/c g%s/cpu.max",
                   cgroups[i].path);
        assert_ok(pt_vec_push(&trial->cgroups.list,
                              (struct pt_cgroup){cgroups[i].path + 1, cgroups[i].path}));
    }
    start(trial);
    const struct pt_context_series *series = trial->schema.context.at;
    for (size_t i = 0; i < PT_COUNT(cgroups); i++) {
        const char *name = cgroups[i].path + 1;
        assert_int_equal(
            !!(series[index_of(trial, "cgroup.memory", name)].flags & PT_CONTEXT_NESTED),
            cgroups[i].memory_nested);
        assert_int_equal(
            !!(series[index_of(trial, "cgroup.throttled", name)].flags & PT_CONTEXT_NESTED),
            cgroups[i].throttled_nested);
    }
}

/* A segment of --per-process with one event, in which no process has run yet. */
static void begin_processes(struct trial *trial)
{
    pt_schema_deinit(&trial->schema);
    trial->each.kernel = &trial->fake->kernel;
    trial->each.pace.period_ns = trial->request.period_ns;
    assert_ok(pt_schema_add_event(&trial->schema, (struct pt_event){"cs", "", "software"}));
    assert_ok(each_process_describe(&trial->each, &trial->schema));
    if (!trial->each.started)
        assert_ok(each_process_start(&trial->each, &trial->schema, true));
}

/* The process runs where it is counted, for the first time. Gives its counter's series. */
static size_t count_process(struct trial *trial, int pid, uint64_t born_ns)
{
    struct pt_place place = PT_PLACE_ANYWHERE;
    place.pid = pid;
    place.born_ns = born_ns;
    size_t series = trial->schema.series.len;
    assert_ok(pt_schema_add_series(&trial->schema, 0, (uint32_t)trial->schema.places.len));
    assert_ok(pt_schema_add_place(&trial->schema, place));
    trial->readings[series].enabled = 1;
    trial->states[series] = PT_LOADED;
    return series;
}

static void tick_processes(struct trial *trial, uint32_t flags)
{
    trial->tick_ns += trial->request.period_ns;
    const struct pt_snapshot counters = {trial->tick_ns,           flags,           0,
                                         trial->schema.series.len, trial->readings, trial->states};
    assert_ok(
        each_process_read(&trial->each, &trial->schema, &counters, CONTEXT_TICK, trial->tick_ns));
    assert_true(trial->schema.series.len <= MOST_SERIES);
    each_process_fill(&trial->each, trial->readings, trial->states);
}

static void expect_of_process(const struct trial *trial, int pid, const char *name, uint64_t value,
                              uint8_t state)
{
    const struct pt_schema *schema = &trial->schema;
    size_t i = 0;
    while (i < schema->series.len &&
           (schema->places.at[schema->series.at[i].place].pid != pid ||
            strcmp(schema->events.at[schema->series.at[i].event].name, name) != 0))
        i++;
    assert_true(i < schema->series.len);
    assert_int_equal(trial->readings[i].value, value);
    assert_int_equal(trial->states[i], state);
}

TEST(a_process_is_read_also_when_it_runs_where_it_is_not_counted)
{
    struct trial *trial = *state;
    PROCESS(ROOT, .cpu = 1, .kib = 4, .written = 512);
    begin_processes(trial);
    size_t counter = count_process(trial, ROOT, 0);
    tick_processes(trial, 0);
    PROCESS(ROOT, .cpu = 2, .kib = 8, .written = 2048);
    tick_processes(trial, 0);
    expect_of_process(trial, ROOT, "task.disk_written", 1536, PT_LOADED);
    expect_of_process(trial, ROOT, "task.rss", 8192, PT_LOADED);
    GONE(ROOT);
    trial->states[counter] = 0;
    tick_processes(trial, 0);
    expect_of_process(trial, ROOT, "task.disk_written", 1536, PT_INCOMPLETE);
    tick_processes(trial, 0);
    expect_of_process(trial, ROOT, "task.disk_written", 1536, 0);
}

TEST(a_process_that_is_first_counted_after_a_pause_lacks_the_traffic_of_the_pause)
{
    struct trial *trial = *state;
    PROCESS(ROOT, .kib = 4);
    begin_processes(trial);
    for (int pid = ROOT; pid <= ROOT + 2; pid++)
        PROCESS(pid, .kib = 4, .written = 512);
    tick_processes(trial, PT_SNAPSHOT_PAUSED);
    count_process(trial, ROOT, 0);
    count_process(trial, ROOT + 1, trial->tick_ns - 1);
    count_process(trial, ROOT + 2, trial->tick_ns + 1);
    tick_processes(trial, 0);
    expect_of_process(trial, ROOT, "task.disk_written", 0, PT_LOADED | PT_INCOMPLETE);
    expect_of_process(trial, ROOT + 1, "task.disk_written", 0, PT_LOADED | PT_INCOMPLETE);
    expect_of_process(trial, ROOT + 2, "task.disk_written", 512, PT_LOADED);
}

TEST(a_process_that_ends_with_its_segment_is_forgotten)
{
    struct trial *trial = *state;
    for (int pid = ROOT; pid < ROOT + 5; pid++) {
        begin_processes(trial);
        assert_in_range(trial->each.earlier.len, 0, 1);
        count_process(trial, pid, trial->tick_ns + 1);
        tick_processes(trial, 0);
    }
}

TEST(the_memory_of_every_sleeper_gets_its_turn)
{
    struct trial *trial = *state;
    trial->request.period_ns = 11 * PT_SECOND;
    begin_processes(trial);
    for (int pid = ROOT; pid <= ROOT + 64; pid++) {
        PROCESS(pid, .kib = 8);
        count_process(trial, pid, 1);
    }
    tick_processes(trial, 0);
    PROCESS(ROOT + 64, .kib = 4);
    tick_processes(trial, 0);
    expect_of_process(trial, ROOT + 64, "task.rss", 4096, PT_LOADED);
}

TEST(a_kernel_thread_has_no_rows_even_if_its_traffic_cannot_be_read)
{
    struct trial *trial = *state;
    fake_write(trial->fake, "2 (kthreadd) S 0 0 0 0 -1 2129984 0 0 0 0 0 0 0 0 20 0 1 0 5",
               "proc/2/stat");
    fake_write(trial->fake, "", "proc/2/io/is_a_folder");
    begin_processes(trial);
    count_process(trial, 2, 0);
    tick_processes(trial, 0);
    assert_int_equal(trial->schema.series.len, 1);
}

#define TRIAL(name) cmocka_unit_test_setup_teardown(name, set_up, tear_down)

int main(void)
{
    const struct CMUnitTest tests[] = {
        TRIAL(the_machine),
        TRIAL(each_byte_of_a_disk_counts_once),
        TRIAL(only_network_cards_count),
        TRIAL(a_container_counts_its_way_out),
        TRIAL(a_parent_inherits_all_but_the_waits),
        TRIAL(an_orphan_takes_its_last_counts_with_it),
        TRIAL(a_child_from_before_is_not_counted_even_when_it_is_inherited),
        TRIAL(a_thread_that_was_never_seen_shows_in_the_cpu_time),
        TRIAL(a_kernel_without_the_accounts),
        TRIAL(many_threads_are_read_less_often_and_keep_no_more_descriptors),
        TRIAL(a_short_period_is_read_at_the_ends_of_round_windows),
        TRIAL(version_2_with_the_limit_above_and_a_move),
        TRIAL(version_1_in_a_container_that_sees_only_its_own),
        TRIAL(cgroups_that_share_their_figures_are_marked),
        TRIAL(a_process_is_read_also_when_it_runs_where_it_is_not_counted),
        TRIAL(a_process_that_is_first_counted_after_a_pause_lacks_the_traffic_of_the_pause),
        TRIAL(a_process_that_ends_with_its_segment_is_forgotten),
        TRIAL(the_memory_of_every_sleeper_gets_its_turn),
        TRIAL(a_kernel_thread_has_no_rows_even_if_its_traffic_cannot_be_read),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
