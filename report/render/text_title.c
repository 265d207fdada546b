#include "report/render/text_title.h"

#include "lib/base/parse.h"
#include "lib/model/facts.h"
#include "report/base/clock_time.h"

#include <string.h>

enum {
    WIDEST = 200
};

static void add_subject(struct pt_buf *text, const struct pt_frame *frame)
{
    const struct pt_schema *schema = frame->schema;
    const char *command = pt_fact(schema, PT_FACT_COMMAND),
               *target = pt_fact(schema, PT_FACT_TARGET);
    const char *host = pt_fact(schema, PT_FACT_HOSTNAME);
    bool own_target = target && strcmp(target, "command") != 0;
    if (own_target)
        pt_buf_printf(text, " for %.*s", WIDEST, target);
    if (command && !(frame->case_name && !strcmp(command, frame->case_name)))
        pt_buf_printf(text, " %s '%.*s%s'", own_target ? "during" : "for", WIDEST, command,
                      strlen(command) > WIDEST ? "..." : "");
    if (host)
        pt_buf_printf(text, " on %s", host);
    if (!frame->run && (frame->runs > 1 || schema->mean_runs))
        pt_buf_printf(text, ", mean of %u runs", frame->runs > 1 ? frame->runs : schema->mean_runs);
}

static void add_time(struct pt_buf *text, const struct pt_query *query,
                     const struct pt_frame *frame)
{
    uint64_t start_ns = frame->epoch_ns + frame->start_ns, end_ns = frame->epoch_ns + frame->end_ns;
    if (frame->on_clock && pt_query_over_time(query))
        pt_buf_printf(text, ", %s", clock_text_day(start_ns).text);
    else if (frame->on_clock)
        pt_buf_printf(text, ", from %s", clock_text_range(start_ns, end_ns).text);
    else if ((query->from_ns || query->until_ns) && !pt_query_over_time(query) &&
             !query->when.dated)
        pt_buf_printf(text, ", from %.3f s to %.3f s", (double)frame->start_ns / PT_SECOND,
                      (double)frame->end_ns / PT_SECOND);
}

void text_title(struct pt_buf *text, const struct pt_query *query, const struct pt_frame *frame,
                bool fleet)
{
    pt_buf_puts(text, " Counts");
    bool by_host = query->scope == PT_SCOPE_HOST;
    if (frame->case_name)
        pt_buf_printf(text, " of case '%.*s'", WIDEST, frame->case_name);
    if (fleet && !frame->run)
        pt_buf_puts(text, by_host ? " by host" : " of all hosts, added up");
    else
        add_subject(text, frame);
    if (frame->run && (query->per_run || (frame->run > 1 && !frame->on_clock)))
        pt_buf_printf(text, ", run %u", frame->run);
    if (query->per_phase && frame->phase && !pt_query_over_time(query))
        pt_buf_printf(text, *frame->phase ? ", phase '%s'" : ", before the first mark%s",
                      frame->phase);
    /* Hosts have no time in common. */
    if (frame->has_time && !(fleet && !frame->run && frame->on_clock))
        add_time(text, query, frame);
    pt_buf_byte(text, ':');
}
