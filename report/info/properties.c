#include "report/info/properties.h"

#include <string.h>

void properties_deinit(struct properties *properties)
{
    PT_EACH (entry, &properties->entries)
        pt_buf_deinit(&entry->text);
    pt_vec_deinit(&properties->entries);
    pt_keys_deinit(&properties->names);
    pt_keys_deinit(&properties->items);
    pt_buf_deinit(&properties->scratch);
    *properties = (struct properties){0};
}

struct pt_error *properties_check(const struct properties *properties)
{
    return properties->failed ? pt_fail_memory() : NULL;
}

bool properties_succeeds(struct properties *properties, struct pt_error *error)
{
    properties->failed |= error != NULL;
    pt_error_destroy(error);
    return !properties->failed;
}

/* NULL after a failure. */
static struct property *entry_of(struct properties *properties, const char *name)
{
    uint32_t number;
    bool found =
        properties_succeeds(properties, pt_keys_intern(&properties->names, &name, &number)) &&
        properties_succeeds(properties,
                            pt_vec_resize(&properties->entries, properties->names.list.len));
    return found ? &properties->entries.at[number] : NULL;
}

static void append(struct properties *properties, struct property *entry, const char *text)
{
    pt_buf_printf(&entry->text, "%s%s", entry->text.len ? ", " : "", text);
    pt_buf_text(&entry->text);
    properties->failed |= entry->text.failed;
}

void properties_set(struct properties *properties, const char *name, struct value value)
{
    struct property *entry = entry_of(properties, name);
    if (!entry)
        return;
    entry->text.len = 0;
    entry->number = value.kind == VALUE_TEXT ? (struct value){0} : value;
    if (value.kind == VALUE_TEXT)
        append(properties, entry, value.text);
}

void properties_add(struct properties *properties, const char *name, uint64_t count)
{
    struct value before = properties_get(properties, name);
    properties_set(properties, name,
                   value_count(count + (before.kind == VALUE_FIXED ? before.digits : 0)));
}

void properties_list(struct properties *properties, const char *name, const char *format, ...)
{
    struct pt_buf *key = &properties->scratch;
    size_t start = strlen(name) + 1, known = properties->items.list.len;
    key->len = 0;
    pt_buf_add(key, name, start);
    va_list arguments;
    va_start(arguments, format);
    pt_buf_vprintf(key, format, arguments);
    va_end(arguments);
    if (!properties_succeeds(properties, pt_buf_check(key)) || key->len == start)
        return;
    struct property *entry = entry_of(properties, name);
    uint32_t number;
    if (entry &&
        properties_succeeds(properties,
                            pt_keys_add(&properties->items, key->at, key->len, &number)) &&
        number == known)
        append(properties, entry, key->at + start);
}

struct value properties_get(const struct properties *properties, const char *name)
{
    uint32_t number = pt_keys_find(&properties->names, name, strlen(name));
    if (properties->failed || number == PT_NONE)
        return (struct value){0};
    const struct property *entry = &properties->entries.at[number];
    return entry->text.len ? value_text(entry->text.at) : entry->number;
}
