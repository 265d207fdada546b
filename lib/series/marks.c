#include "lib/series/marks.h"

#include <stdio.h>
#include <string.h>

enum {
    MOST_MARKS = 160
};

static bool absorbs(struct pt_mark *mark, const struct pt_mark *next, uint64_t grain_ns)
{
    if (!pt_same_grain(mark->time, next->time, grain_ns) ||
        next->time.end_ns - next->time.start_ns > grain_ns ||
        (!mark->mixed && mark->time.end_ns - mark->time.start_ns > grain_ns))
        return false;
    mark->time.end_ns = next->time.end_ns;
    mark->mixed = true;
    return true;
}

struct pt_error *pt_marks_add(struct pt_marks *marks, struct pt_span time, const char *name)
{
    struct pt_mark mark = {.time = time};
    snprintf(mark.name, sizeof mark.name, "%s", name);
    struct pt_mark *last = marks->list.len ? &marks->list.at[marks->list.len - 1] : NULL;
    if (last && !last->mixed && last->time.end_ns == time.start_ns &&
        !strcmp(last->name, mark.name)) {
        last->time.end_ns = time.end_ns;
        return NULL;
    }
    PT_TRY(pt_vec_push(&marks->list, mark));
    struct pt_mark *list = marks->list.at;
    while (marks->list.len > MOST_MARKS) {
        size_t kept = 0;
        for (size_t i = 1; i < marks->list.len; i++)
            if (!absorbs(&list[kept], &list[i], marks->grain_ns))
                list[++kept] = list[i];
        marks->list.len = kept + 1;
        if (marks->list.len > MOST_MARKS * 3 / 4)
            marks->grain_ns =
                pt_next_grain(marks->grain_ns, time.end_ns - list->time.start_ns, MOST_MARKS);
    }
    return NULL;
}
