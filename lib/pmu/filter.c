#include "lib/pmu/filter.h"

#include "lib/model/names.h"

#include <ctype.h>
#include <errno.h>
#include <string.h>
#include <sys/ioctl.h>
#include <zlib.h>

enum {
    MOST_BARE_BYTES = 60,    /* fits beside a tracepoint's name, even if each becomes three */
    MOST_FILTER_BYTES = 4095 /* the kernel copies a page at most */
};

/* Names are divided at some characters, and compared in any letter case. Those become %XX. */
static void add_filter(struct pt_buf *name, const char *filter)
{
    pt_buf_puts(name, PT_FILTER_TERM);
    /* Only the first PT_NAME_BYTES are compared, so those must stand for all of it. */
    if (strlen(filter) > MOST_BARE_BYTES)
        pt_buf_printf(name, "#%08lx ", crc32_z(0, (const Bytef *)filter, strlen(filter)));
    for (const unsigned char *at = (const unsigned char *)filter; *at; at++) {
        bool plain = *at >= ' ' && !isupper(*at) && !strchr("/,'%", *at);
        pt_buf_printf(name, plain ? "%c" : "%%%02X", *at);
    }
    pt_buf_puts(name, "'/");
}

static struct pt_error *rename_event(struct pt_arena *arena, struct pt_event *event,
                                     const char *filter)
{
    struct pt_name parts;
    pt_name_split(event->name, &parts);
    size_t size = strlen(event->name) - strlen(parts.modifiers);
    struct pt_buf name = {0};
    pt_buf_add(&name, event->name, size - (size && event->name[size - 1] == ':'));
    add_filter(&name, filter);
    pt_buf_puts(&name, parts.modifiers);
    const char *text = pt_buf_text(&name);
    struct pt_error *error = pt_buf_check(&name);
    error = error ? error : pt_arena_keep(arena, &text);
    event->name = error ? event->name : text;
    pt_buf_deinit(&name);
    return error;
}

struct pt_error *pt_event_list_filter(struct pt_event_list *list, size_t first, const char *filter)
{
    if (strlen(filter) > MOST_FILTER_BYTES)
        return pt_fail(PT_ERROR_LIMIT, "a filter can be at most %d bytes", MOST_FILTER_BYTES);
    PT_TRY(pt_arena_keep(&list->arena, &filter));
    for (size_t i = first; i < list->events.len; i++) {
        struct pt_listed_event *listed = &list->events.at[i];
        if (listed->event.type != PERF_TYPE_TRACEPOINT)
            return pt_fail(PT_ERROR_USAGE,
                           "--filter applies to all events of the -e before it, and %.200s is not "
                           "a tracepoint: give it an -e of its own",
                           listed->event.name);
        listed->filter = filter;
        PT_TRY(rename_event(&list->arena, &listed->event, filter));
    }
    return NULL;
}

struct pt_error *pt_filter_apply(const struct pt_event_list *list,
                                 const struct pt_instance *instance, int fd)
{
    const struct pt_listed_event *listed = &list->events.at[instance->event];
    if (!listed->filter)
        return NULL;
    int status = list->kernel->ioctl(list->kernel, fd, PERF_EVENT_IOC_SET_FILTER,
                                     (unsigned long)listed->filter);
    if (status >= 0)
        return NULL;
    const char *name = listed->event.name;
    int size = (int)(strstr(name, PT_FILTER_TERM) - name);
    if (status != -EINVAL)
        return pt_fail_errno(-status, "cannot set the filter of %.*s", size, name);
    return pt_fail(PT_ERROR_USAGE,
                   "the kernel refuses the filter '%.200s' for %.*s\nA filter compares the fields "
                   "in /sys/kernel/tracing/events/GROUP/NAME/format, as in 'fd == 1 && count > 9'",
                   listed->filter, size, name);
}
