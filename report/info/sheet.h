/* Named values in the order they were first given, some of them lists that grow. */
#pragma once

#include "lib/base/keys.h"
#include "report/render/table.h"

struct info_entry {
    struct pt_buf text;
    struct value number; /* if there is no text */
};

/* Zeroed, it is empty. As in a pt_buf, running out of memory is sticky. */
struct info_sheet {
    struct pt_keys names;
    PT_VEC(struct info_entry) entries; /* one for each name */
    struct pt_keys items;              /* what the lists have already */
    struct pt_buf scratch;
    bool failed;
};

void info_sheet_deinit(struct info_sheet *sheet);
struct pt_error *info_sheet_check(const struct info_sheet *sheet);

/* Adds or replaces. Both texts are copied. */
void info_set(struct info_sheet *sheet, const char *name, struct value value);
/* Adds to the number that is there. */
void info_add(struct info_sheet *sheet, const char *name, uint64_t count);
/* Appends an item to a list, unless it is there already. */
void info_list(struct info_sheet *sheet, const char *name, const char *format, ...) PT_PRINTF(3);

/* Empty if there is no such name. A text is valid until the sheet changes. */
struct value info_get(const struct info_sheet *sheet, const char *name);
