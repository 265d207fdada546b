/* perftape list: the events that this machine has. */
#include "format/vendor/vendor.h"
#include "lib/pmu/known.h"
#include "lib/pmu/machine.h"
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
    "  perftape list --metrics-file cpu.json vendor\n"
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

static struct pt_error *put_events(struct out *out, enum out_format format, char **patterns,
                                   struct pt_sysfs *sysfs)
{
    const struct pt_log log = cli_log();
    struct listing listing = {.patterns = patterns};
    table_begin(&listing.table, out, format, "perftape.events/1", columns, PT_COUNT(columns));
    struct pt_error *error =
        pt_known_each(sysfs, (struct pt_known_visitor){put_event, &listing}, &log);
    if (!error && listing.unsupported && !sysfs->core_count)
        pt_warn(&log, "this machine has no hardware PMU, so no hardware or cache events");
    else if (!error && !listing.table.rows)
        pt_warn(&log, "no event of this machine matches");
    return table_end(&listing.table, error);
}

static struct pt_error *list_events(struct out *out, enum out_format format, char **patterns,
                                    const pt_strings *paths)
{
    struct pt_kernel kernel = pt_kernel_real();
    struct pt_sysfs *sysfs = NULL;
    PT_TRY(pt_sysfs_need(&kernel, &sysfs));
    const struct pt_log log = cli_log();
    const pt_encodings *unused;
    struct pt_schema machine = {0};
    struct pt_local_files files;
    pt_local_files_init(&files, paths, &machine, &log);
    sysfs->files = &files.source;
    /* The files are read first, so that a bad one does not leave half a list. */
    struct pt_error *error = pt_machine_describe(&kernel, &machine);
    error = error ? error : files.source.load(&files.source, &unused);
    error = error ? error : put_events(out, format, patterns, sysfs);
    pt_sysfs_destroy(sysfs);
    pt_local_files_deinit(&files);
    pt_schema_deinit(&machine);
    return error;
}

static int run(const struct out_options *output, char **patterns, const pt_strings *paths)
{
    patterns += *patterns && !strcmp(*patterns, "events");
    struct out out;
    struct pt_error *error = cli_out_init(&out, output->path, NULL, paths);
    error = out_close(&out, error ? error : list_events(&out, output->format, patterns, paths));
    return error ? cli_fail(error) : CLI_DONE;
}

/* Where the word "metrics" is, which options may precede; or 0. */
static int find_metrics(int argc, char **argv)
{
    for (int i = 1; i < argc && strcmp(argv[i], "events") != 0; i++)
        if (!strcmp(argv[i], "metrics"))
            return i;
        else if (!strcmp(argv[i], "-o") || !strcmp(argv[i], "--output") ||
                 !strcmp(argv[i], "--metrics-file"))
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
    static const struct pt_option options[] = {
        {"metrics-file", 0, "PATH", "also those in a vendor's files, or from perf list -j",
         pt_set_texts, 0},
        {0},
    };
    pt_strings paths = {0};
    struct out_options output = {0};
    const struct pt_option_group groups[] = {
        {"Events", options, &paths}, out_option_group(&output), {0}};
    struct pt_arguments arguments;
    int status;
    if (cli_parse(&help, groups, argc, argv, &arguments, &status))
        status = run(&output, arguments.operands, &paths);
    pt_vec_deinit(&paths);
    return status;
}
