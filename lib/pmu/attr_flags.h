/* Translates the modifiers in a perf_event_attr, such as :u, to the flags of a recorded event. */
#pragma once

#include "lib/model/schema.h"

#include <linux/perf_event.h>

static inline uint32_t pt_attr_flags(const struct perf_event_attr *attr)
{
    return attr->exclude_user * PT_EVENT_NO_USER | attr->exclude_kernel * PT_EVENT_NO_KERNEL |
           attr->exclude_hv * PT_EVENT_NO_HYPERVISOR | attr->exclude_guest * PT_EVENT_NO_GUEST |
           attr->exclude_host * PT_EVENT_NO_HOST | attr->exclude_idle * PT_EVENT_NO_IDLE |
           attr->pinned * PT_EVENT_PINNED;
}
