/* The command-line options for memory sampling, which fill in a struct mem_request. */
#include "record/mem/capture.h"

#define FIELD(member) offsetof(struct mem_request, member)
static const struct pt_option options[] = {
    {"mem", 0, NULL, "also sample loads and stores, for perftape c2c", pt_set_flag,
     FIELD(hardware)},
    {"ldlat", 0, "N", "with --mem: only loads that take at least N cycles (Intel: 30)",
     pt_set_count, FIELD(ldlat)},
    {"mem-event", 0, "EVENT", "sample this event's data addresses: page-faults, mem:SYMBOL:w, ...",
     pt_set_texts, FIELD(events)},
    {"mem-period", 0, "N", "sample every Nth event (default: 4000 a second; all software events)",
     pt_set_count, FIELD(period)},
    {0},
};

struct pt_option_group mem_option_group(struct mem_request *request)
{
    return (struct pt_option_group){"Memory accesses", options, request};
}

void mem_request_deinit(struct mem_request *request)
{
    pt_vec_deinit(&request->events);
}
