/*
 * A tracepoint's filter, such as "fd == 1", makes the kernel count only the hits that match it.
 * That is another count than the plain tracepoint's, so the filter becomes part of the event's
 * name: syscalls:sys_enter_write/filter='fd == 1'/. Every reader then tells the two apart.
 */
#pragma once

#include "lib/pmu/events.h"

/* Gives the filter to the list's events from `first` on, which must all be tracepoints. */
struct pt_error *pt_event_list_filter(struct pt_event_list *list, size_t first, const char *filter);
/* Sets the instance's filter, if it has one, on a descriptor that does not count yet. */
struct pt_error *pt_filter_apply(const struct pt_event_list *list,
                                 const struct pt_instance *instance, int fd);
