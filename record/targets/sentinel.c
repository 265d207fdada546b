#include "record/targets/sentinel.h"

#include "record/targets/board.h"

struct pt_error *pt_sentinel_open(struct pt_sentinel *sentinel, struct pt_kernel *kernel, int cpu)
{
    while (sentinel->count < PT_SENTINEL_SIZE) {
        struct perf_event_attr attr = pt_dummy_attr();
        attr.disabled = 1;
        attr.read_format = PERF_FORMAT_GROUP;
        int fd = kernel->open(kernel, &attr, PT_ANY, cpu, sentinel->count ? *sentinel->fds : -1, 0);
        if (fd < 0) {
            pt_sentinel_close(sentinel, kernel);
            return pt_dummy_error(kernel, -fd, PT_ANY, cpu);
        }
        sentinel->fds[sentinel->count++] = fd;
    }
    return NULL;
}

void pt_sentinel_close(struct pt_sentinel *sentinel, struct pt_kernel *kernel)
{
    while (sentinel->count)
        kernel->close(kernel, sentinel->fds[--sentinel->count]);
}

bool pt_sentinel_stands(const struct pt_sentinel *sentinel, struct pt_kernel *kernel)
{
    uint64_t words[1 + PT_SENTINEL_SIZE];
    return kernel->read(kernel, *sentinel->fds, words, sizeof words) == sizeof words;
}
