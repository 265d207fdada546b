#include "report/info/sheet.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

void info_sheet_deinit(struct info_sheet *sheet)
{
    PT_EACH (entry, &sheet->entries)
        pt_buf_deinit(&entry->text);
    pt_vec_deinit(&sheet->entries);
    pt_keys_deinit(&sheet->names);
    pt_keys_deinit(&sheet->items);
    pt_buf_deinit(&sheet->scratch);
    *sheet = (struct info_sheet){0};
}

struct pt_error *info_sheet_check(const struct info_sheet *sheet)
{
    return sheet->failed ? pt_fail_memory() : NULL;
}

static bool succeeds(struct info_sheet *sheet, struct pt_error *error)
{
    sheet->failed |= error != NULL;
    pt_error_destroy(error);
    return !sheet->failed;
}

/* NULL after a failure. */
static struct info_entry *entry_of(struct info_sheet *sheet, const char *name)
{
    uint32_t number;
    bool found = succeeds(sheet, pt_keys_intern(&sheet->names, &name, &number)) &&
                 succeeds(sheet, pt_vec_resize(&sheet->entries, sheet->names.list.len));
    return found ? &sheet->entries.at[number] : NULL;
}

static void append(struct info_sheet *sheet, struct info_entry *entry, const char *text)
{
    pt_buf_printf(&entry->text, "%s%s", entry->text.len ? ", " : "", text);
    pt_buf_text(&entry->text);
    sheet->failed |= entry->text.failed;
}

void info_set(struct info_sheet *sheet, const char *name, struct value value)
{
    struct info_entry *entry = entry_of(sheet, name);
    if (!entry)
        return;
    entry->text.len = 0;
    entry->number = value.kind == VALUE_TEXT ? (struct value){0} : value;
    if (value.kind == VALUE_TEXT)
        append(sheet, entry, value.text);
}

void info_add(struct info_sheet *sheet, const char *name, uint64_t count)
{
    struct value before = info_get(sheet, name);
    info_set(sheet, name, value_count(count + (before.kind == VALUE_FIXED ? before.digits : 0)));
}

void info_list(struct info_sheet *sheet, const char *name, const char *format, ...)
{
    char *item;
    va_list arguments;
    va_start(arguments, format);
    int size = vasprintf(&item, format, arguments);
    va_end(arguments);
    sheet->failed |= size < 0;
    if (size < 0)
        return;
    struct pt_buf *key = &sheet->scratch;
    key->len = 0;
    pt_buf_printf(key, "%s%c%s", name, 0, item);
    struct info_entry *entry = size ? entry_of(sheet, name) : NULL;
    size_t known = sheet->items.list.len;
    uint32_t number;
    if (entry && succeeds(sheet, pt_buf_check(key)) &&
        succeeds(sheet, pt_keys_add(&sheet->items, key->at, key->len, &number)) && number == known)
        append(sheet, entry, item);
    free(item);
}

struct value info_get(const struct info_sheet *sheet, const char *name)
{
    uint32_t number = pt_keys_find(&sheet->names, name, strlen(name));
    if (sheet->failed || number == PT_NONE)
        return (struct value){0};
    const struct info_entry *entry = &sheet->entries.at[number];
    return entry->text.len ? value_text(entry->text.at) : entry->number;
}
