#include "record/mem/capture.h"

struct pt_error *mem_capture_open(struct pt_kernel *kernel, const struct mem_request *request,
                                  const struct mem_target *target, const struct pt_log *log,
                                  struct mem_capture **capture)
{
    (void)kernel, (void)target, (void)log;
    *capture = NULL;
    return request->hardware || request->events.len
               ? pt_fail(PT_ERROR_UNSUPPORTED, "memory cannot be sampled yet")
               : NULL;
}
void mem_capture_close(struct mem_capture *capture)
{
    (void)capture;
}
void mem_capture_begin(struct mem_capture *capture, struct pt_schema *schema)
{
    (void)capture, (void)schema;
}
struct pt_error *mem_capture_enable(struct mem_capture *capture, bool on)
{
    (void)capture, (void)on;
    return NULL;
}
int mem_capture_fd(const struct mem_capture *capture)
{
    (void)capture;
    return -1;
}
struct pt_error *mem_capture_drain(struct mem_capture *capture, uint64_t origin_ns, bool last,
                                   struct pt_sink *sink)
{
    (void)capture, (void)origin_ns, (void)last, (void)sink;
    return NULL;
}
