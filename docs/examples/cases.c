/*
 * A benchmark inside one program. It runs two cases in turn, and writes cases.ptape for
 * `perftape diff`. Each fills some fresh memory: 4 MiB, or for the second as many as the argument
 * says.
 */
#include <perftape/count.h>
#include <perftape/write.h>

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <time.h>

enum {
    ROUNDS = 100,
    EVENTS = 2
};

static const char *const events[EVENTS] = {"task-clock:u", "page-faults:u"};

static void work(size_t mib)
{
    void *memory = mmap(NULL, mib << 20, PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (memory == MAP_FAILED)
        abort();
    madvise(memory, mib << 20, MADV_NOHUGEPAGE);
    memset(memory, 1, mib << 20);
    munmap(memory, mib << 20);
}

static uint64_t now_ns(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (uint64_t)now.tv_sec * 1000000000 + (uint64_t)now.tv_nsec;
}

static struct pt_error *run(struct pt_counter *counter, struct pt_writer *writer, const char *name,
                            size_t mib)
{
    struct pt_reading before[EVENTS], after[EVENTS];
    struct pt_error *error = pt_counter_read_group(counter, PT_ALL, 0, before);
    if (error)
        return error;
    uint64_t start = now_ns();
    work(mib);
    uint64_t elapsed = now_ns() - start;
    error = pt_counter_read_group(counter, PT_ALL, 0, after);

    /* Writing comes afterwards, so that it is not measured. */
    if (!error)
        error = pt_writer_begin_run(writer, name);
    for (size_t i = 0; i < EVENTS && !error; i++)
        error = pt_writer_set(writer, i,
                              &(struct pt_reading){after[i].value - before[i].value,
                                                   after[i].enabled - before[i].enabled,
                                                   after[i].running - before[i].running});
    return error ? error : pt_writer_snapshot(writer, elapsed);
}

static struct pt_error *measure(struct pt_counter *counter, struct pt_writer *writer,
                                size_t new_mib)
{
    const char *const names[] = {"old", "new"};
    const size_t sizes[] = {4, new_mib};
    struct pt_error *error = pt_writer_add_series(writer, events[0], "msec", 1e-6, -1, -1);
    if (!error)
        error = pt_writer_add_series(writer, events[1], NULL, 1, -1, -1);
    if (!error)
        error = pt_counter_enable(counter, PT_ALL);
    work(sizes[0]); /* to warm up */
    /* The case that is named first is the base. After that, they take turns to go first. */
    for (int round = 0; round < ROUNDS; round++)
        for (int i = round; i < round + 2 && !error; i++)
            error = run(counter, writer, names[i % 2], sizes[i % 2]);
    return error ? error : pt_writer_finish(writer);
}

int main(int argc, char **argv)
{
    const int self = 0;
    struct pt_counter *counter = NULL;
    struct pt_writer *writer = NULL;
    struct pt_error *error = pt_counter_open_group(events, EVENTS, NULL, 0, &self, 1, 0, &counter);
    if (!error)
        error = pt_writer_create("cases.ptape", &writer);
    /* Under `perftape record`, this starts a phase in its recording. Otherwise it does nothing. */
    if (!error)
        error = pt_recorder_mark("rounds");
    if (!error)
        error = measure(counter, writer, argc > 1 ? strtoul(argv[1], NULL, 10) : 4);
    int status = error != NULL;
    if (error)
        fprintf(stderr, "%s\n", pt_error_message(error));
    pt_error_destroy(error);
    pt_writer_destroy(writer);
    pt_counter_destroy(counter);
    return status;
}
