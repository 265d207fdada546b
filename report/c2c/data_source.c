#include "report/c2c/data_source.h"

#include "lib/base/quote.h"
#include "lib/model/facts.h"

#include <ctype.h>
#include <linux/perf_event.h>
#include <string.h>

#define STORE_TO_UNKNOWN_LEVEL (PERF_MEM_S(OP, STORE) | PERF_MEM_S(LVL, NA))
#define EVENT_SEPARATORS "=,{}' "

struct breakpoints {
    PT_VEC(uint64_t) writes, others; /* their addresses */
    bool other_events;
};

void c2c_corrections_deinit(struct c2c_corrections *corrections)
{
    pt_keys_deinit(&corrections->written);
}

/* "mem:ADDRESS[/LENGTH][:ACCESS][:MODIFIERS]", or something else. */
static struct pt_error *add_event(struct breakpoints *found, const char *event)
{
    if (strncmp(event, "mem:", 4) != 0 || !isdigit((uint8_t)event[4])) {
        found->other_events |= *event != ':'; /* a group's modifiers */
        return NULL;
    }
    char *rest;
    uint64_t address = strtoull(event + 4, &rest, strncasecmp(event + 4, "0x", 2) ? 10 : 16);
    rest += strspn(rest, "/12345678");
    if (!strncmp(rest, ":w", 2) && !isalpha((uint8_t)rest[2]))
        return pt_vec_push(&found->writes, address);
    return pt_vec_push(&found->others, address);
}

/* The size of the option that names sampled events, if the word begins with it; else 0. */
static size_t option_size(const char *word, bool by_perf)
{
    size_t size = strcspn(word, "= ");
    if (by_perf && !strncmp(word, "-e", 2))
        return 2;
    const char *option = by_perf ? "--event" : "--mem-event";
    size_t shortest = strlen(by_perf ? "--ev" : "--mem-e");
    return size >= shortest && !strncmp(word, option, size) ? size : 0;
}

/* Options of the recorded command that look alike can only make fewer addresses certain. */
static struct pt_error *read_command_line(const char *line, bool by_perf, struct breakpoints *found)
{
    for (bool is_value = false; *line; line += *line == ' ') {
        const char *at = line + (*line == '\'');
        line += pt_quoted_word_size(line);
        size_t option = is_value ? 0 : option_size(at, by_perf);
        if (!is_value && !option)
            continue;
        at += option;
        is_value = option && at == line;
        for (; (at += strspn(at, EVENT_SEPARATORS)) < line; at += strcspn(at, EVENT_SEPARATORS))
            PT_TRY(add_event(found, at));
    }
    return NULL;
}

static struct pt_error *keep_certain(const struct breakpoints *found, struct pt_keys *written)
{
    PT_EACH (address, &found->writes) {
        /* A page fault, say, can be at any address. */
        bool certain = !found->other_events;
        PT_EACH (other, &found->others)
            certain &= *other != *address;
        if (certain)
            PT_TRY(pt_keys_add(written, address, sizeof *address, &(uint32_t){0}));
    }
    return NULL;
}

struct pt_error *c2c_corrections_begin(struct c2c_corrections *corrections,
                                       const struct pt_schema *schema)
{
    const char *cpu = pt_fact(schema, PT_FACT_CPU_ID);
    corrections->amd =
        cpu && (!strncmp(cpu, "AuthenticAMD", 12) || !strncmp(cpu, "HygonGenuine", 12));
    /* Version 1.0.0 did not mark the samples of write breakpoints. */
    const char *line = pt_fact(schema, PT_FACT_RECORDER_COMMAND);
    struct breakpoints found = {0};
    pt_keys_deinit(&corrections->written);
    struct pt_error *error =
        read_command_line(line ? line : "", pt_fact(schema, PT_FACT_IMPORTED_FROM), &found);
    if (!error)
        error = keep_certain(&found, &corrections->written);
    pt_vec_deinit(&found.writes);
    pt_vec_deinit(&found.others);
    return error;
}

uint64_t c2c_data_source(const struct c2c_corrections *corrections, const struct pt_sample *sample)
{
    uint64_t source = sample->data_source;
    if (source & PERF_MEM_S(OP, NA) &&
        (source & PT_SAMPLE_WRITE_BREAKPOINT ||
         pt_keys_find(&corrections->written, &sample->address, sizeof sample->address) != PT_NONE))
        return STORE_TO_UNKNOWN_LEVEL;
    /* IBS gives REM_CCE1 only for caches of this node. Those of other nodes are REM_CCE2. */
    if (corrections->amd && source & PERF_MEM_S(LVL, REM_CCE1))
        return (source & ~(PERF_MEM_S(LVL, REM_CCE1) | PERF_MEM_S(REMOTE, REMOTE))) |
               PERF_MEM_S(LVL, L3);
    return source;
}
