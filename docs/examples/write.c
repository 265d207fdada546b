/* Records a count of the program's own, in two phases, to own.ptape. */
#include <perftape/write.h>

#include <stdio.h>
#include <time.h>

static uint64_t now_ns(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (uint64_t)now.tv_sec * 1000000000 + (uint64_t)now.tv_nsec;
}

static struct pt_error *work(struct pt_writer *writer)
{
    uint64_t start = now_ns(), requests = 0;
    struct pt_error *error = pt_writer_add_series(writer, "requests", NULL, 1, -1, -1);
    for (int batch = 0; batch < 10 && !error; batch++) {
        error = pt_writer_mark(writer, batch < 3 ? "warm-up" : "steady");
        requests += 100;
        /* It is never multiplexed, so it was running for as long as it was enabled. */
        uint64_t time = now_ns() - start;
        const struct pt_reading reading = {requests, time, time};
        if (!error)
            error = pt_writer_set(writer, 0, &reading);
        if (!error)
            error = pt_writer_snapshot(writer, time);
    }
    return error ? error : pt_writer_finish(writer);
}

int main(void)
{
    struct pt_writer *writer;
    struct pt_error *error = pt_writer_create("own.ptape", &writer);
    if (!error)
        error = work(writer);
    int status = error != NULL;
    if (error)
        fprintf(stderr, "%s\n", pt_error_message(error));
    pt_error_destroy(error);
    pt_writer_destroy(writer);
    return status;
}
