#include "record/mem/breakpoints.h"

#include "lib/pmu/syntax.h"
#include "record/mem/loaded_program.h"

#include <ctype.h>
#include <linux/hw_breakpoint.h>
#include <string.h>

#define PREFIX "mem:"
#define PREFIX_BYTES (sizeof PREFIX - 1)

/* The length of the symbol that follows the prefix; 0 for an address, and for other events. */
static size_t symbol_size(const struct pt_spec *spec)
{
    if (strncmp(spec->text, PREFIX, PREFIX_BYTES) != 0 ||
        isdigit((uint8_t)spec->text[PREFIX_BYTES]))
        return 0;
    return strcspn(spec->text + PREFIX_BYTES, "+/:");
}

struct pt_error *mem_breakpoints_wanted(const pt_strings *texts, bool *wanted)
{
    struct pt_arena arena = {0};
    pt_specs specs = {0};
    struct pt_error *error = NULL;
    for (size_t i = 0; i < texts->len && !error; i++)
        error = pt_parse_specs(texts->at[i], &arena, &specs);
    *wanted = false;
    PT_EACH (spec, &specs)
        *wanted |= symbol_size(spec) > 0;
    pt_vec_deinit(&specs);
    pt_arena_deinit(&arena);
    return error;
}

/* `rest` is what follows the symbol and its offset. */
static struct pt_error *read_breakpoint(const struct pt_spec *spec, struct pt_arena *arena,
                                        struct mem_breakpoint *breakpoint, const char **rest)
{
    const char *symbol = spec->text + PREFIX_BYTES;
    *rest = symbol + symbol_size(spec);
    *breakpoint = (struct mem_breakpoint){
        .text = spec->text, .symbol = pt_arena_copy(arena, symbol, symbol_size(spec))};
    if (!strncmp(*rest, "::", 2))
        return pt_fail(PT_ERROR_USAGE,
                       "%.200s: give a C++ or Rust symbol in its mangled form, as nm prints it",
                       spec->text);
    if (**rest == '+' &&
        (!pt_parse_term_number(*rest + 1, rest, &breakpoint->offset) || !strchr("/:", **rest)))
        return pt_fail(PT_ERROR_USAGE, "%.200s: the offset must be a number, such as +8 or +0x40",
                       spec->text);
    breakpoint->has_length = **rest == '/' && isdigit((uint8_t)(*rest)[1]);
    return breakpoint->symbol ? NULL : pt_fail_memory();
}

/* Copies `text`, with 0 for each symbol. For now `event` counts the breakpoints before it. */
static struct pt_error *replace_symbols(const char *text, const pt_specs *specs,
                                        struct pt_arena *arena, struct pt_buf *plain,
                                        mem_breakpoints *found)
{
    uint32_t before = 0;
    PT_EACH (spec, specs) {
        const char *start = strstr(text, spec->text), *rest = spec->text;
        pt_buf_add(plain, text, (size_t)(start - text));
        text = start + strlen(spec->text);
        if (symbol_size(spec)) {
            struct mem_breakpoint breakpoint;
            PT_TRY(read_breakpoint(spec, arena, &breakpoint, &rest));
            breakpoint.event = before;
            PT_TRY(pt_vec_push(found, breakpoint));
            pt_buf_puts(plain, PREFIX "0");
        }
        pt_buf_puts(plain, rest);
        before += !strncmp(spec->text, PREFIX, PREFIX_BYTES);
    }
    pt_buf_puts(plain, text);
    pt_buf_text(plain);
    return pt_buf_check(plain);
}

/* Each "mem:" gave one instance, from `instance` on. An event with name= keeps that name. */
static void find_event(struct pt_event_list *list, size_t instance,
                       struct mem_breakpoint *breakpoint)
{
    const struct pt_instance *at = &list->instances.at[instance];
    while (at->attr.type != PERF_TYPE_BREAKPOINT || *at->pmu || breakpoint->event--)
        at++;
    breakpoint->event = at->event;
    const char **name = &list->events.at[at->event].event.name;
    if (!strncmp(*name, PREFIX, PREFIX_BYTES))
        *name = breakpoint->text;
}

struct pt_error *mem_breakpoints_parse(struct pt_event_list *list, const char *text,
                                       mem_breakpoints *found)
{
    size_t first = found->len, first_instance = list->instances.len;
    pt_specs specs = {0};
    struct pt_buf plain = {0};
    struct pt_error *error = pt_parse_specs(text, &list->arena, &specs);
    if (!error)
        error = replace_symbols(text, &specs, &list->arena, &plain, found);
    if (!error && (error = pt_event_list_parse(list, plain.at)) && first < found->len)
        error = pt_error_at(error, "events '%.200s', with 0 for each symbol", text);
    for (size_t i = first; i < found->len && !error; i++)
        find_event(list, first_instance, &found->at[i]);
    pt_vec_deinit(&specs);
    pt_buf_deinit(&plain);
    return error;
}

/* A small variable is watched whole. Otherwise 4 bytes are, as for an address, if they fit. */
static uint64_t usual_length(const struct pt_binary_symbol *symbol, uint64_t offset)
{
    uint64_t length = symbol->size == HW_BREAKPOINT_LEN_8 ? symbol->size : HW_BREAKPOINT_LEN_4;
    while (length > symbol->size - offset || (symbol->start + offset) % length)
        length /= 2;
    return length;
}

static struct pt_error *locate(const struct mem_breakpoint *breakpoint,
                               const struct mem_loaded_program *loaded, struct pt_event_list *list)
{
    struct pt_binary_symbol symbol;
    PT_TRY(mem_loaded_program_find(loaded, breakpoint->symbol, &symbol));
    if (breakpoint->offset >= symbol.size)
        return pt_fail(PT_ERROR_USAGE, "the offset is past the end of %s, which has %llu bytes",
                       symbol.name, (unsigned long long)symbol.size);
    PT_EACH (instance, &list->instances) {
        struct perf_event_attr *attr = &instance->attr;
        if (instance->event != breakpoint->event)
            continue;
        attr->bp_addr = symbol.start + breakpoint->offset;
        bool data = attr->bp_type != HW_BREAKPOINT_X;
        if (data && !breakpoint->has_length)
            attr->bp_len = usual_length(&symbol, breakpoint->offset);
        if (data && attr->bp_addr % attr->bp_len)
            return pt_fail(PT_ERROR_USAGE, "the address is not a multiple of the length: give "
                                           "another offset, or a shorter length");
        list->events.at[instance->event].event.config1 = attr->bp_addr;
        list->events.at[instance->event].event.config2 = attr->bp_len;
    }
    return NULL;
}

struct pt_error *mem_breakpoints_locate(const mem_breakpoints *breakpoints,
                                        const struct mem_program *program,
                                        struct pt_event_list *list)
{
    if (!breakpoints->len)
        return NULL;
    if (!program->pid)
        return pt_fail(PT_ERROR_USAGE, "%.200s: a symbol needs a command, or one id in -p or -t",
                       breakpoints->at->text);
    struct mem_loaded_program loaded;
    struct pt_error *error =
        pt_error_at(mem_loaded_program_init(&loaded, list->kernel, program->pid, program->path),
                    "%.200s", breakpoints->at->text);
    for (size_t i = 0; i < breakpoints->len && !error; i++)
        error = pt_error_at(locate(&breakpoints->at[i], &loaded, list), "%.200s",
                            breakpoints->at[i].text);
    mem_loaded_program_deinit(&loaded);
    return error;
}
