/* perftape convert: copies inputs to one recording, through a cut and a redactor. */
#include "format/open.h"
#include "format/redact/redact.h"
#include "format/tape/tape.h"
#include "report/base/temporary_output.h"
#include "report/cli/rows.h"
#include "report/commands/commands.h"
#include "report/convert/cut.h"
#include "report/convert/drop_tasks.h"
#include "report/convert/gap_flush.h"
#include "report/convert/progress.h"

#include <unistd.h>

static const struct cli_help help = {
    "perftape convert [OPTIONS] [FILE...] -o OUT",
    "Writes recordings, perf.data files or saved perf stat output as one clean recording.\n"
    "It reports the same numbers as --time, -I, -e and -C give on the original.",
    "  perftape convert perf.data -o perf.ptape\n"
    "  perftape convert --time 120,180 --redact prod.ptape -o bug.ptape\n"
    "  perftape convert --redact-keep phases,note.commit prod.ptape -o bug.ptape\n"
    "  perftape convert -I 60000 week.ptape -o week.ptape\n"
    "  perftape convert monday.ptape tuesday.ptape -o both.ptape\n",
};

struct settings {
    struct cli_rows rows;
    struct inputs files;
    const char *output;
    struct pt_redact_request redact;
    bool quiet;
};

#define SETTING(member) offsetof(struct settings, member)
static const struct pt_option options[] = {
    {"output", 'o', "OUT", "the recording to write; it may be an input, or - for standard output",
     pt_set_text, SETTING(output)},
    PT_REDACT_OPTIONS(SETTING(redact)),
    {"quiet", 'q', NULL, "no progress bar", pt_set_flag, SETTING(quiet)},
    {0},
};

struct copy {
    const struct inputs *files;
    struct progress *progress;
    struct pt_sink *cut, *writer;
    uint64_t time_ns; /* of the last snapshot */
};

static struct pt_error *copy_record(void *context, const struct pt_record *record)
{
    struct copy *copy = context;
    PT_TRY(copy->cut->put(copy->cut, record));
    progress_show(copy->progress, copy->files->health.bytes_read);
    return flush_after_gap(record, copy->writer, &copy->time_ns);
}

static struct pt_error *write_recording(struct settings *settings, const struct pt_output *output,
                                        struct progress *progress)
{
    if (isatty(output->fd))
        return pt_fail(PT_ERROR_USAGE, "a recording is binary: give -o a file, or redirect it");
    struct pt_redact_key key;
    if (settings->redact.on)
        PT_TRY(pt_redact_key_load(&settings->files.reading.log, &key));
    struct pt_sink *writer = NULL, *redactor = NULL, *dropper = NULL, *cut = NULL;
    struct pt_error *error = pt_tape_writer_create(output->fd, output->name, false, &writer);
    if (!error && settings->redact.on)
        error = pt_redactor_create(&key, &settings->redact, writer, &redactor);
    struct pt_sink *last = redactor ? redactor : writer;
    const struct pt_query *query = &settings->rows.query;
    if (!error && (query->from_ns || query->until_ns))
        error = drop_tasks_create(last, writer, &dropper);
    if (!error)
        error = cut_create(query, dropper ? dropper : last, &cut);
    if (!error)
        error = inputs_read(&settings->files, copy_record,
                            &(struct copy){&settings->files, progress, cut,
                                           dropper ? drop_tasks_writer(dropper) : writer});
    pt_sink_destroy(cut);
    pt_sink_destroy(dropper);
    pt_sink_destroy(redactor);
    pt_sink_destroy(writer);
    return error;
}

static struct pt_error *convert(struct settings *settings, struct progress *progress)
{
    struct inputs *files = &settings->files;
    if (!settings->output)
        return pt_fail(PT_ERROR_USAGE, "say where to write with -o OUT (see --help)");
    PT_TRY(cli_when_settle(&settings->rows.query, files));
    pt_query_hint_time(&settings->rows.query, &files->reading);
    files->reading.first_interval = true;
    if (!settings->quiet)
        progress_init(progress, files->paths, files->count, &files->reading.log);
    struct pt_output output;
    struct pt_error *error = temporary_output_init(&output, settings->output, PT_TAPE_MODE);
    if (!error)
        error = write_recording(settings, &output, progress);
    if (!error)
        error = pt_output_commit(&output);
    pt_output_deinit(&output);
    progress_clear(progress);
    return error;
}

int command_convert(int argc, char **argv)
{
    static const char *const default_path = PT_DEFAULT_FILE;
    struct settings settings = {.files.reading.log = cli_log()};
    const struct pt_option_group groups[] = {
        {"Output", options, &settings},
        cli_cut_options(&settings.rows),
        cli_reading_options(&settings.files.reading),
        {0},
    };
    struct pt_arguments arguments;
    int status;
    if (cli_parse(&help, groups, argc, argv, &arguments, &status)) {
        settings.files.paths =
            arguments.count ? (const char *const *)arguments.operands : &default_path;
        settings.files.count = PT_MAX(arguments.count, 1);
        struct progress progress = {0};
        status = cli_result(convert(&settings, &progress), &settings.files.health);
    }
    pt_redact_request_deinit(&settings.redact);
    cli_rows_deinit(&settings.rows);
    return status;
}
