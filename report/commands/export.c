/* perftape export: writes the rows over time for other programs. */
#include "report/export/export.h"
#include "format/file_list.h"
#include "lib/base/parse.h"
#include "report/cli/destination.h"
#include "report/cli/live.h"
#include "report/cli/rows.h"
#include "report/commands/commands.h"
#include "report/export/top.h"

#include <string.h>
#include <sys/stat.h>
#include <time.h>

static const struct cli_help help = {
    "perftape export --format FORMAT [OPTIONS] [FILE...] [-o OUT]",
    "Writes each interval's counts and metrics for Perfetto or Prometheus (default: perf.ptape).",
    "  perftape export --format perfetto -o trace.json\n"
    "  perftape export --format perfetto --per-thread -I 100 -e cycles -o threads.json\n"
    "  perftape export --format openmetrics -A -I 15000 hosts/*.ptape -o fleet.om\n",
};

struct format {
    const char *name;
    struct pt_error *(*create)(const struct view_setup *setup, struct view **view);
};

static struct pt_error *set_format(void *field, const char *argument)
{
    static const struct format formats[] = {{"perfetto", export_perfetto_create},
                                            {"openmetrics", export_openmetrics_create}};
    for (size_t i = 0; i < PT_COUNT(formats); i++) {
        if (!strcasecmp(argument, formats[i].name)) {
            *(const struct format **)field = &formats[i];
            return NULL;
        }
    }
    return pt_fail(PT_ERROR_USAGE,
                   "'%s' is neither perfetto nor openmetrics (report writes CSV and JSON)",
                   argument);
}

struct settings {
    struct cli_rows rows;
    struct inputs files;
    const struct format *format;
    const char *path;
    struct export_top top;
};

static const struct pt_option options[] = {
    {"format", 0, "FORMAT", "perfetto or openmetrics", set_format,
     offsetof(struct settings, format)},
    {"output", 'o', "FILE", "write here instead of to standard output", pt_set_text,
     offsetof(struct settings, path)},
    {0},
};

/* When the newest file was changed; now, for a pipe. */
static struct pt_error *find_saved_time(const struct inputs *files, uint64_t *saved_ns)
{
    struct pt_file_list list;
    struct pt_error *error = pt_file_list_init(&list, files->paths, files->count);
    time_t newest = 0;
    PT_EACH (path, &list.paths) {
        struct stat status;
        if (!stat(*path, &status))
            newest = PT_MAX(newest, status.st_mtime);
    }
    pt_file_list_deinit(&list);
    *saved_ns = (uint64_t)(newest ? newest : time(NULL)) * PT_SECOND;
    return error;
}

static struct pt_error *export_files(void *context, struct out *out)
{
    struct settings *settings = context;
    if (!settings->format)
        return pt_fail(PT_ERROR_USAGE, "give --format perfetto or --format openmetrics");
    struct pt_query *query = &settings->rows.query;
    query->intervals |= !query->window_ns;
    query->per_run = true;
    PT_TRY(cli_rows_check_order(query, false));
    PT_TRY(cli_rows_load(&settings->rows, &settings->files.reading.log));
    PT_TRY(cli_when_settle(query, &settings->files));
    PT_TRY(export_top_choose(&settings->top, &settings->files, query));
    struct view_setup setup = {out, query, .log = &settings->files.reading.log};
    PT_TRY(find_saved_time(&settings->files, &setup.saved_ns));
    struct view *view;
    PT_TRY(settings->format->create(&setup, &view));
    return cli_show(&settings->files, query, false, view, out);
}

int command_export(int argc, char **argv)
{
    struct settings settings = {.files.reading.log = cli_log()};
    const struct pt_option_group groups[] = {
        {"Output", options, &settings},
        cli_cut_options(&settings.rows),
        cli_scope_options(&settings.rows),
        cli_metric_options(&settings.rows),
        cli_reading_options(&settings.files.reading),
        {0},
    };
    const struct cli_command command = {
        &help,       groups, &settings.files, &settings.path, &settings.rows.query.metrics.files,
        export_files};
    int status = cli_run(&command, &settings, argc, argv);
    export_top_deinit(&settings.top);
    cli_rows_deinit(&settings.rows);
    return status;
}
