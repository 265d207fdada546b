#include "lib/mem/decode.h"

#include "lib/model/sample.h"
#include "lib/model/schema.h"

#include <linux/hw_breakpoint.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/sysmacros.h>

/* For an event that does not say what kind of access it saw. */
#define UNKNOWN_SOURCE                                                                             \
    (PERF_MEM_S(OP, NA) | PERF_MEM_S(LVL, NA) | PERF_MEM_S(SNOOP, NA) | PERF_MEM_S(LOCK, NA) |     \
     PERF_MEM_S(TLB, NA))
/* Newer than the oldest headers that we build with. */
#define BRANCH_COUNTERS (1U << 19)
#define TRAILER_FIELDS                                                                             \
    (PERF_SAMPLE_TID | PERF_SAMPLE_TIME | PERF_SAMPLE_ID | PERF_SAMPLE_STREAM_ID |                 \
     PERF_SAMPLE_CPU | PERF_SAMPLE_IDENTIFIER)

static uint64_t word(struct pt_cursor *in)
{
    uint64_t value = 0;
    const uint8_t *bytes = pt_cursor_bytes(in, sizeof value);
    if (bytes)
        memcpy(&value, bytes, sizeof value);
    return value;
}

static int32_t half(struct pt_cursor *in)
{
    return (int32_t)pt_cursor_le(in, 4);
}

static uint64_t word_if(struct pt_cursor *in, uint64_t present, uint64_t otherwise)
{
    return present ? word(in) : otherwise;
}

static unsigned count_bits(uint64_t bits)
{
    return (unsigned)__builtin_popcountll(bits);
}

static void skip_words(struct pt_cursor *in, uint64_t count, unsigned words_each)
{
    pt_cursor_bytes(in, PT_MIN(count, UINT32_MAX) * words_each * 8);
}

static void skip_counts(struct pt_cursor *in, uint64_t format)
{
    uint64_t members = word_if(in, format & PERF_FORMAT_GROUP, 1);
    uint64_t times = format & (PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING);
    skip_words(in, 1, count_bits(times));
    skip_words(in, members, 1 + count_bits(format & (PERF_FORMAT_ID | PERF_FORMAT_LOST)));
}

/* The fields of varying size, which lie between the period and the weight. */
static void skip_middle(struct pt_cursor *in, const struct perf_event_attr *attr)
{
    uint64_t fields = attr->sample_type;
    if (fields & PERF_SAMPLE_READ)
        skip_counts(in, attr->read_format);
    if (fields & PERF_SAMPLE_CALLCHAIN)
        skip_words(in, word(in), 1);
    if (fields & PERF_SAMPLE_RAW)
        pt_cursor_bytes(in, pt_cursor_le(in, 4));
    if (fields & PERF_SAMPLE_BRANCH_STACK) {
        uint64_t branches = word(in);
        word_if(in, attr->branch_sample_type & PERF_SAMPLE_BRANCH_HW_INDEX, 0);
        skip_words(in, branches, attr->branch_sample_type & BRANCH_COUNTERS ? 4 : 3);
    }
    if (word_if(in, fields & PERF_SAMPLE_REGS_USER, 0) != PERF_SAMPLE_REGS_ABI_NONE)
        skip_words(in, 1, count_bits(attr->sample_regs_user));
    uint64_t stack_bytes = word_if(in, fields & PERF_SAMPLE_STACK_USER, 0);
    pt_cursor_bytes(in, stack_bytes);
    word_if(in, stack_bytes, 0);
}

static void read_thread_and_time(struct pt_cursor *in, uint64_t fields, struct pt_activity *out)
{
    uint64_t ids = word_if(in, fields & PERF_SAMPLE_TID, UINT64_MAX);
    out->pid = (int32_t)ids;
    out->tid = (int32_t)(ids >> 32);
    out->time_ns = word_if(in, fields & PERF_SAMPLE_TIME, 0);
}

static void read_cpu(struct pt_cursor *in, uint64_t fields, struct pt_activity *out)
{
    word_if(in, fields & PERF_SAMPLE_ID, 0);
    word_if(in, fields & PERF_SAMPLE_STREAM_ID, 0);
    out->cpu = (int32_t)word_if(in, fields & PERF_SAMPLE_CPU, UINT64_MAX);
    out->cpu = PT_MAX(out->cpu, PT_ANY);
}

static bool in_guest(unsigned misc)
{
    unsigned mode = misc & PERF_RECORD_MISC_CPUMODE_MASK;
    return mode == PERF_RECORD_MISC_GUEST_KERNEL || mode == PERF_RECORD_MISC_GUEST_USER;
}

bool pt_is_write_breakpoint(const struct perf_event_attr *attr)
{
    return attr->type == PERF_TYPE_BREAKPOINT && attr->bp_type == HW_BREAKPOINT_W;
}

/* Nothing that follows the data source is needed. */
static void read_sample(struct pt_cursor *in, unsigned misc, const struct perf_event_attr *attr,
                        struct pt_activity *out)
{
    uint64_t fields = attr->sample_type;
    out->kind = fields & PERF_SAMPLE_ADDR ? PT_ACTIVITY_SAMPLE : PT_ACTIVITY_NONE;
    out->sample.in_guest = in_guest(misc);
    word_if(in, fields & PERF_SAMPLE_IDENTIFIER, 0);
    out->sample.ip = word_if(in, fields & PERF_SAMPLE_IP, 0);
    read_thread_and_time(in, fields, out);
    out->sample.address = word_if(in, fields & PERF_SAMPLE_ADDR, 0);
    read_cpu(in, fields, out);
    word_if(in, fields & PERF_SAMPLE_PERIOD, 0);
    skip_middle(in, attr);
    uint64_t weight = word_if(in, fields & PERF_SAMPLE_WEIGHT_TYPE, 0);
    out->sample.latency =
        (uint32_t)(fields & PERF_SAMPLE_WEIGHT ? PT_MIN(weight, UINT32_MAX) : weight);
    out->sample.data_source = word_if(in, fields & PERF_SAMPLE_DATA_SRC, UNKNOWN_SOURCE);
    if (pt_is_write_breakpoint(attr))
        out->sample.data_source = UNKNOWN_SOURCE | PT_SAMPLE_WRITE_BREAKPOINT;
}

/* Records other than samples end with a few of the same fields. */
static void read_trailer(const struct pt_cursor *in, const struct perf_event_attr *attr,
                         struct pt_activity *out)
{
    size_t size = 8 * count_bits(attr->sample_type & TRAILER_FIELDS);
    if (!attr->sample_id_all || size > in->left)
        return;
    struct pt_cursor trailer = pt_cursor_over(in->at + in->left - size, size);
    read_thread_and_time(&trailer, attr->sample_type, out);
    read_cpu(&trailer, attr->sample_type, out);
    if (out->time_ns == UINT64_MAX)
        out->time_ns = 0;
}

void pt_build_id_print(char *out, const uint8_t *bytes, size_t size)
{
    *out = '\0';
    for (size_t i = 0; bytes && i < PT_MIN(size, PT_BUILD_ID_BYTES); i++)
        snprintf(out + 2 * i, 3, "%02x", bytes[i]);
}

/* What the second kind of mapping record adds. Returns the region's flags. */
static uint32_t read_identity(struct pt_cursor *in, unsigned misc, struct pt_file_id *file)
{
    if (misc & PERF_RECORD_MISC_MMAP_BUILD_ID) {
        size_t size = pt_cursor_le(in, 4) & 0xff;
        pt_build_id_print(file->build_id, pt_cursor_bytes(in, PT_BUILD_ID_BYTES), size);
    } else {
        uint32_t major = (uint32_t)half(in), minor = (uint32_t)half(in);
        file->device = makedev(major, minor);
        file->inode = word(in);
        word(in);
    }
    int32_t protection = half(in), sharing = half(in);
    return (protection & PROT_EXEC ? PT_MAP_CODE : 0) |
           (sharing & MAP_SHARED && file->device ? PT_MAP_SHARED : 0);
}

static void set_extent(struct pt_activity *out, uint64_t start, uint64_t size)
{
    out->region.start = start;
    out->region.end = start + PT_MIN(size, UINT64_MAX - start);
    out->kind = out->region.end > start ? PT_ACTIVITY_MAP : PT_ACTIVITY_NONE;
}

static void read_map(struct pt_cursor *in, struct perf_event_header header, struct pt_activity *out,
                     struct pt_file_id *file)
{
    out->pid = half(in);
    out->tid = half(in);
    uint64_t start = word(in);
    set_extent(out, start, word(in));
    out->region.offset = word(in);
    *file = (struct pt_file_id){0};
    if (header.type == PERF_RECORD_MMAP2)
        out->region.flags = read_identity(in, header.misc, file);
    else if (!(header.misc & PERF_RECORD_MISC_MMAP_DATA))
        out->region.flags = PT_MAP_CODE;
    file->path = pt_cursor_text(in);
    if ((header.misc & PERF_RECORD_MISC_CPUMODE_MASK) == PERF_RECORD_MISC_KERNEL)
        out->region.flags = PT_MAP_KERNEL | PT_MAP_CODE;
    if (in_guest(header.misc))
        out->kind = PT_ACTIVITY_NONE;
}

/* Code that the kernel made, such as a BPF program. */
static void read_kernel_code(struct pt_cursor *in, struct pt_activity *out, struct pt_file_id *file)
{
    uint64_t start = word(in);
    set_extent(out, start, pt_cursor_le(in, 4));
    if (pt_cursor_le(in, 4) >> 16 & PERF_RECORD_KSYMBOL_FLAGS_UNREGISTER)
        out->kind = PT_ACTIVITY_NONE;
    out->region.flags = PT_MAP_KERNEL | PT_MAP_CODE;
    *file = (struct pt_file_id){.path = pt_cursor_text(in)};
}

static void read_task(struct pt_cursor *in, struct perf_event_header header,
                      struct pt_activity *out)
{
    static const uint8_t kinds[] = {[PT_TASK_FORK] = PT_ACTIVITY_FORK,
                                    [PT_TASK_EXEC] = PT_ACTIVITY_EXEC,
                                    [PT_TASK_RENAME] = PT_ACTIVITY_NAME,
                                    [PT_TASK_EXIT] = PT_ACTIVITY_EXIT};
    const struct pt_task_record task = pt_task_record_read(header, in);
    out->kind = kinds[task.change];
    out->pid = task.pid;
    out->tid = task.tid;
    if (header.type == PERF_RECORD_COMM) {
        memcpy(out->name, task.name, sizeof out->name);
        return;
    }
    out->parent.pid = task.parent_pid;
    out->parent.tid = task.parent_tid;
    /* perf sets this on the forks that it makes up for processes that were running already. */
    out->parent.copies_maps = !(header.misc & PERF_RECORD_MISC_FORK_EXEC);
}

static void read_other(struct pt_cursor *in, struct perf_event_header header,
                       struct pt_activity *out, struct pt_file_id *file)
{
    switch (header.type) {
    case PERF_RECORD_MMAP:
    case PERF_RECORD_MMAP2:
        read_map(in, header, out, file);
        break;
    case PERF_RECORD_COMM:
    case PERF_RECORD_FORK:
    case PERF_RECORD_EXIT:
        read_task(in, header, out);
        break;
    case PERF_RECORD_KSYMBOL:
        read_kernel_code(in, out, file);
        break;
    case PERF_RECORD_LOST:
    case PERF_RECORD_LOST_SAMPLES:
        word_if(in, header.type == PERF_RECORD_LOST, 0);
        out->kind = PT_ACTIVITY_LOST;
        out->lost = word(in);
        break;
    default:
        break;
    }
}

static struct perf_event_header read_header(struct pt_cursor *in)
{
    uint64_t bits = word(in);
    return (struct perf_event_header){(uint32_t)bits, (uint16_t)(bits >> 32),
                                      (uint16_t)(bits >> 48)};
}

bool pt_activity_decode(struct pt_cursor record, const struct perf_event_attr *attr,
                        struct pt_activity *activity, struct pt_file_id *file)
{
    struct perf_event_header header = read_header(&record);
    *activity = (struct pt_activity){.pid = PT_ANY, .tid = PT_ANY, .cpu = PT_ANY};
    if (header.type == PERF_RECORD_SAMPLE) {
        read_sample(&record, header.misc, attr, activity);
        return !record.failed;
    }
    read_trailer(&record, attr, activity);
    read_other(&record, header, activity, file);
    return !record.failed;
}

uint64_t pt_record_event_id(struct pt_cursor record, const struct perf_event_attr *attr)
{
    uint64_t fields = attr->sample_type;
    bool fixed = fields & PERF_SAMPLE_IDENTIFIER;
    if (!fixed && !(fields & PERF_SAMPLE_ID))
        return 0;
    if (read_header(&record).type == PERF_RECORD_SAMPLE) {
        uint64_t before = PERF_SAMPLE_IP | PERF_SAMPLE_TID | PERF_SAMPLE_TIME | PERF_SAMPLE_ADDR;
        skip_words(&record, !fixed, count_bits(fields & before));
        return word(&record);
    }
    size_t after = fixed ? 0 : count_bits(fields & (PERF_SAMPLE_STREAM_ID | PERF_SAMPLE_CPU));
    pt_cursor_bytes(&record, record.left - 8 * (after + 1));
    return attr->sample_id_all ? word(&record) : 0;
}
