/* Counts this thread's page faults while it touches fresh memory. */
#include <perftape/count.h>

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

enum {
    BYTES = 1 << 20
};

static struct pt_error *measure(struct pt_counter *counter)
{
    static volatile char memory[BYTES];
    struct pt_error *error = pt_counter_enable(counter, PT_ALL);
    if (error)
        return error;
    for (size_t i = 0; i < BYTES; i++)
        memory[i] = (char)(memory[0] + 1);

    uint64_t faults;
    enum pt_status status;
    error = pt_counter_delta(counter, PT_ALL, 0, &faults, &status);
    if (!error)
        printf("%" PRIu64 " page faults (%s)\n", faults, pt_status_name(status));
    return error;
}

int main(void)
{
    const int self = 0;
    struct pt_counter *counter = NULL;
    struct pt_error *error = pt_counter_open("page-faults:u", NULL, 0, &self, 1, 0, &counter);
    int failure = error ? 77 : EXIT_FAILURE; /* 77: the kernel will not count for us */
    if (!error)
        error = measure(counter);
    pt_counter_destroy(counter);
    if (!error)
        return EXIT_SUCCESS;
    fprintf(stderr, "%s\n", pt_error_message(error));
    pt_error_destroy(error);
    return failure;
}
