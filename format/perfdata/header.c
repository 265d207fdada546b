/*
 * Reads the header of a perf.data file, and the events and features that it points to. That needs
 * seeking, so such a file is copied to a temporary one if it arrives through a pipe. perf's own
 * pipe format has only a short header, and is read as it comes.
 */
#include "format/perfdata/description.h"
#include "format/perfdata/perfdata.h"

#include <string.h>

enum {
    MAGIC_BYTES = 8,
    PIPE_HEADER_BYTES = 16,
    FILE_HEADER_BYTES = 104,
    FEATURE_BITS = 256,
    SECTION_BYTES = 16,
    MOST_SECTION_BYTES = 64 << 20,
};

static const struct {
    const char *magic, *refusal;
} kinds[] = {
    {"PERFILE2", NULL},
    {"2ELIFREP", "it was written in big-endian byte order, which perftape does not read"},
    {"PERFFILE", "it is in the format of perf before Linux 3.4, which perftape does not read"},
};

struct section {
    uint64_t offset, size;
};

/* PT_COUNT(kinds) for none. */
static size_t kind_of(const struct pt_input *input)
{
    size_t i = input->ready < MAGIC_BYTES ? PT_COUNT(kinds) : 0;
    while (i < PT_COUNT(kinds) && memcmp(input->at, kinds[i].magic, MAGIC_BYTES) != 0)
        i++;
    return i;
}

struct pt_error *pt_perfdata_sniff(struct pt_input *input, bool *found)
{
    PT_TRY(pt_input_peek(input, MAGIC_BYTES));
    *found = kind_of(input) < PT_COUNT(kinds);
    return NULL;
}

static struct section take_section(struct pt_cursor *in)
{
    uint64_t offset = pt_cursor_le(in, 8);
    return (struct section){offset, pt_cursor_le(in, 8)};
}

static bool inside(const struct pt_input *input, struct section section)
{
    return section.offset <= input->size && section.size <= input->size - section.offset;
}

/* `bytes` last until the input moves; they are failed if the file does not have them. */
static struct pt_error *load(struct pt_input *input, struct section section,
                             struct pt_cursor *bytes)
{
    *bytes = (struct pt_cursor){.failed = true};
    if (!inside(input, section) || section.size > MOST_SECTION_BYTES)
        return NULL;
    PT_TRY(pt_input_seek(input, section.offset));
    PT_TRY(pt_input_peek(input, section.size));
    struct pt_cursor ready = pt_cursor_over(input->at, input->ready);
    *bytes = pt_cursor_take(&ready, section.size);
    return NULL;
}

static struct pt_error *read_attrs(struct pt_perf_attrs *attrs, struct pt_input *input,
                                   struct section table, uint64_t entry_bytes)
{
    if (entry_bytes < PERF_ATTR_SIZE_VER0 + SECTION_BYTES || !inside(input, table))
        return pt_fail(PT_ERROR_DATA, "its list of events is malformed or cut short");
    uint64_t id_bytes = 0;
    for (uint64_t i = 0; i < table.size / entry_bytes; i++) {
        struct pt_cursor entry, ids;
        uint8_t attr[sizeof(struct perf_event_attr)] = {0};
        PT_TRY(load(input, (struct section){table.offset + i * entry_bytes, entry_bytes}, &entry));
        struct pt_cursor stored = pt_cursor_take(&entry, entry_bytes - SECTION_BYTES);
        if (!stored.failed)
            memcpy(attr, stored.at, PT_MIN(stored.left, sizeof attr));
        PT_TRY(load(input, take_section(&entry), &ids));
        id_bytes += ids.left;
        if (entry.failed || ids.failed || id_bytes > input->size)
            return pt_fail(PT_ERROR_DATA, "the ids of event %llu are malformed or cut short",
                           (unsigned long long)i + 1);
        PT_TRY(pt_perf_attrs_add(attrs, pt_cursor_over(attr, sizeof attr), ids));
    }
    return NULL;
}

static struct pt_error *read_features(struct pt_perf_description *description,
                                      struct pt_input *input, const uint8_t *mask, uint64_t table)
{
    for (unsigned number = 0; number < FEATURE_BITS; number++) {
        if (!(mask[number / 8] >> number % 8 & 1))
            continue;
        struct pt_cursor entry, body;
        PT_TRY(load(input, (struct section){table, SECTION_BYTES}, &entry));
        table += SECTION_BYTES;
        struct section section = take_section(&entry);
        if (entry.failed || !inside(input, section)) {
            description->unfinished = true;
        } else if (pt_perf_feature_wanted(number)) {
            PT_TRY(load(input, section, &body));
            PT_TRY(pt_perf_feature_read(description, number, &body));
            description->damaged += body.failed;
        }
    }
    return NULL;
}

static struct pt_error *read_file_header(struct pt_perf_description *description,
                                         struct pt_input *input, struct pt_perf_records *records)
{
    PT_TRY(pt_input_spool(input));
    struct pt_cursor in;
    PT_TRY(load(input, (struct section){PIPE_HEADER_BYTES, FILE_HEADER_BYTES - PIPE_HEADER_BYTES},
                &in));
    if (in.failed)
        return pt_fail(PT_ERROR_DATA, "its header is cut short");
    uint64_t entry_bytes = pt_cursor_le(&in, 8);
    struct section attrs = take_section(&in), data = take_section(&in);
    uint8_t mask[FEATURE_BITS / 8];
    memcpy(mask, in.at + SECTION_BYTES, sizeof mask);
    if (data.offset < FILE_HEADER_BYTES || data.offset > input->size || data.size > INT64_MAX)
        return pt_fail(PT_ERROR_DATA, "its header is malformed, or it ends before its records");
    PT_TRY(read_attrs(&description->attrs, input, attrs, entry_bytes));
    /* perf writes the size, and the features, only as it finishes. */
    description->unfinished = !data.size;
    if (data.size) {
        records->end = data.offset + data.size;
        PT_TRY(read_features(description, input, mask, records->end));
    }
    return pt_input_seek(input, data.offset);
}

struct pt_error *pt_perf_header_read(struct pt_perf_description *description,
                                     struct pt_input *input, struct pt_perf_records *records)
{
    *records = (struct pt_perf_records){.input = input, .end = UINT64_MAX};
    PT_TRY(pt_input_peek(input, PIPE_HEADER_BYTES));
    size_t kind = kind_of(input);
    if (kind == PT_COUNT(kinds))
        return pt_fail(PT_ERROR_DATA, "it is not a perf.data");
    if (kinds[kind].refusal)
        return pt_fail(PT_ERROR_UNSUPPORTED, "%s", kinds[kind].refusal);
    struct pt_cursor in = pt_cursor_over(input->at + MAGIC_BYTES, input->ready - MAGIC_BYTES);
    if (pt_cursor_le(&in, 8) == PIPE_HEADER_BYTES)
        return pt_input_skip(input, PIPE_HEADER_BYTES);
    return read_file_header(description, input, records);
}
