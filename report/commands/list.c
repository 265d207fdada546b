/* perftape list: the events that this machine has. */
#include "lib/pmu/known.h"
#include "report/cli/cli.h"
#include "report/cli/destination.h"
#include "report/commands/commands.h"
#include "report/render/table.h"

#include <fnmatch.h>
#include <string.h>

static const struct cli_help help = {
    "perftape list [events|metrics] [OPTIONS] [PATTERN...]",
    "Lists the events that 'record -e' can count on this machine, or the metrics for -M.\n"
    "A pattern is part of a name, a glob, or a kind: hardware, cache, software, tool, pmu,\n"
    "vendor or tracepoint.",
    "  perftape list\n"
    "  perftape list fault\n"
    "  perftape list 'sched:*' --format csv\n"
    "  perftape list metrics --help\n",
};

static const char *const columns[] = {"name", "kind", "alias", "unit", "description"};

struct listing {
    struct table table;
    char **patterns;
    size_t unsupported; /* events that match, but cannot be counted here */
};

static bool has(const char *name, const char *pattern)
{
    return name && (strcasestr(name, pattern) || !fnmatch(pattern, name, FNM_CASEFOLD));
}

static bool matches(const struct pt_known *event, const char *pattern)
{
    if (!strcmp(pattern, "hw") || !strcmp(pattern, "sw"))
        pattern = *pattern == 'h' ? "hardware" : "software";
    return !strcmp(event->kind, pattern) || has(event->name, pattern) || has(event->alias, pattern);
}

static struct pt_error *put_event(void *context, const struct pt_known *event)
{
    struct listing *listing = context;
    bool wanted = !*listing->patterns;
    for (char **pattern = listing->patterns; *pattern; pattern++)
        wanted |= matches(event, *pattern);
    listing->unsupported += wanted && event->missing;
    if (!wanted || event->missing)
        return NULL;
    const struct value values[] = {value_text(event->name), value_text(event->kind),
                                   value_text(event->alias), value_text(event->unit),
                                   value_text(event->description)};
    return table_row(&listing->table, values);
}

static struct pt_error *list_events(struct out *out, enum out_format format, char **patterns)
{
    struct pt_kernel kernel = pt_kernel_real();
    struct pt_sysfs *sysfs = NULL;
    PT_TRY(pt_sysfs_need(&kernel, &sysfs));
    const struct pt_log log = cli_log();
    struct listing listing = {.patterns = patterns};
    table_begin(&listing.table, out, format, "perftape.events/1", columns, PT_COUNT(columns));
    struct pt_error *error =
        pt_known_each(sysfs, (struct pt_known_visitor){put_event, &listing}, &log);
    if (!error && listing.unsupported && !sysfs->core_count)
        pt_warn(&log, "this machine has no hardware PMU, so no hardware or cache events");
    else if (!error && !listing.table.rows)
        pt_warn(&log, "no event of this machine matches");
    pt_sysfs_destroy(sysfs);
    return table_end(&listing.table, error);
}

/* Where the word "metrics" is, which options may precede; or 0. */
static int find_metrics(int argc, char **argv)
{
    for (int i = 1; i < argc && strcmp(argv[i], "events") != 0; i++)
        if (!strcmp(argv[i], "metrics"))
            return i;
        else if (!strcmp(argv[i], "-o") || !strcmp(argv[i], "--output"))
            i++;
    return 0;
}

int command_list(int argc, char **argv)
{
    int metrics = find_metrics(argc, argv);
    if (metrics) {
        char *word = argv[metrics];
        memmove(argv + 2, argv + 1, (size_t)(metrics - 1) * sizeof *argv);
        argv[1] = word;
        return command_list_metrics(argc - 1, argv + 1);
    }
    struct out_options output = {0};
    const struct pt_option_group groups[] = {out_option_group(&output), {0}};
    struct pt_arguments arguments;
    int status;
    if (!cli_parse(&help, groups, argc, argv, &arguments, &status))
        return status;
    char **patterns = arguments.operands;
    patterns += *patterns && !strcmp(*patterns, "events");
    struct out out;
    struct pt_error *error = cli_out_init(&out, output.path, NULL, NULL);
    error = out_close(&out, error ? error : list_events(&out, output.format, patterns));
    return error ? cli_fail(error) : CLI_DONE;
}
