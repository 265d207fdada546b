#include "record/perf_options.h"

#include "lib/base/quote.h"

enum treatment {
    FOR_REPORT,
    IGNORED,
    REFUSED,
};

enum {
    OPTIONAL = 2
};

static const struct {
    const char *name;
    char letter;
    uint8_t takes_value; /* false, true or OPTIONAL */
    enum treatment treatment;
    const char *instead;
} known[] = {
    {"no-aggr", 'A', false, FOR_REPORT, NULL},
    {"per-core", 0, false, FOR_REPORT, NULL},
    {"per-cluster", 0, false, FOR_REPORT, NULL},
    {"per-cache", 0, OPTIONAL, FOR_REPORT, NULL},
    {"per-die", 0, false, FOR_REPORT, NULL},
    {"per-socket", 0, false, FOR_REPORT, NULL},
    {"per-node", 0, false, FOR_REPORT, NULL},
    {"field-separator", 'x', true, FOR_REPORT, NULL},
    {"json-output", 'j', false, FOR_REPORT, NULL},
    {"no-scale", 0, false, FOR_REPORT, NULL},
    {"scale", 0, false, IGNORED, NULL},
    {"big-num", 'B', false, IGNORED, NULL},
    {"no-big-num", 0, false, IGNORED, NULL},
    {"verbose", 'v', false, IGNORED, NULL},
    {"table", 0, false, IGNORED, NULL},
    {"summary", 0, false, IGNORED, NULL},
    {"no-csv-summary", 0, false, IGNORED, NULL},
    {"interval-clear", 0, false, IGNORED, NULL},
    {"log-fd", 0, true, IGNORED, NULL},
    {"metric-only", 0, false, IGNORED, NULL},
    {"metric-no-merge", 0, false, IGNORED, NULL},
    {"no-merge", 0, false, IGNORED, NULL},
    {"hybrid-merge", 0, false, IGNORED, NULL},
    {"percore-show-thread", 0, false, IGNORED, NULL},
    {"bpf-counters", 0, false, IGNORED, NULL},
    {"bpf-attr-map", 0, true, IGNORED, NULL},
    {"group", 'g', false, REFUSED, "write the group as -e '{cycles,instructions}'"},
    {"smi-cost", 0, false, REFUSED,
     "it changes a setting of the machine. Write 1 to /sys/devices/cpu/freeze_on_smi, and use -a "
     "-e msr/aperf/,msr/smi/,cycles"},
    {"iostat", 0, OPTIONAL, REFUSED, "name the uncore_iio events with -e"},
    {"bpf-prog", 'b', true, REFUSED, "BPF programs cannot be targets"},
    {"record-tpebs", 0, false, REFUSED, "retirement latencies are sampled, and not counted"},
};

_Static_assert(PT_COUNT(known) == PERF_OPTION_COUNT, "each option needs its slot");

static struct pt_error *note_given(void *field, const char *argument)
{
    return pt_set_text(field, argument ? argument : "");
}

struct pt_option_group perf_option_group(struct perf_options *options)
{
    static const char *const arguments[] = {NULL, "VALUE", "[=VALUE]"};
    for (size_t i = 0; i < PT_COUNT(known); i++)
        options->table[i] = (struct pt_option){.name = known[i].name,
                                               .letter = known[i].letter,
                                               .argument = arguments[known[i].takes_value],
                                               .set = note_given,
                                               .offset = i * sizeof *options->given};
    return (struct pt_option_group){NULL, options->table, (void *)options->given};
}

struct pt_error *perf_options_check(const struct perf_options *options)
{
    for (size_t i = 0; i < PT_COUNT(known); i++)
        if (options->given[i] && known[i].treatment == REFUSED)
            return pt_fail(PT_ERROR_UNSUPPORTED, "perf's --%s is not supported: %s", known[i].name,
                           known[i].instead);
    return NULL;
}

static void spell(const struct perf_options *options, enum treatment treatment, struct pt_buf *line)
{
    for (size_t i = 0; i < PT_COUNT(known); i++) {
        if (!options->given[i] || known[i].treatment != treatment)
            continue;
        if (known[i].letter)
            pt_buf_printf(line, " -%c", known[i].letter);
        else
            pt_buf_printf(line, " --%s", known[i].name);
        if (known[i].takes_value == OPTIONAL)
            pt_buf_printf(line, "%s%s", *options->given[i] ? "=" : "", options->given[i]);
        else if (known[i].takes_value)
            pt_quote_word(line, options->given[i]);
    }
}

void perf_options_advise(const struct perf_options *options, const char *path,
                         const struct pt_log *log)
{
    struct pt_buf line = {0};
    spell(options, IGNORED, &line);
    if (line.len)
        pt_warn(log, "ignored, as it only changes how perf stat works or prints:%s",
                pt_buf_text(&line));
    line.len = 0;
    spell(options, FOR_REPORT, &line);
    if (line.len) {
        pt_quote_word(&line, path);
        pt_warn(log, "the layout is chosen when replaying: perftape report%s", pt_buf_text(&line));
    }
    pt_buf_deinit(&line);
}
