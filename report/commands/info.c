/* perftape info: everything that a file reveals, with its size and health. */
#include "format/open.h"
#include "report/cli/destination.h"
#include "report/cli/rows.h"
#include "report/commands/commands.h"
#include "report/html/page.h"
#include "report/info/survey.h"

static const struct cli_help help = {
    "perftape info [OPTIONS] [FILE...]",
    "Shows what was recorded, where, and how it ended (default: perf.ptape).\n"
    "Of each run after the first, it shows what differs, as run2.NAME.",
    "  perftape info\n"
    "  perftape info --format markdown bug.ptape\n",
};

static bool wants_none(void *context, const struct pt_schema *schema, uint32_t series)
{
    (void)context, (void)schema, (void)series;
    return false;
}

static struct pt_error *read_files(struct cli_files *files, struct survey *survey)
{
    files->reading.wants = wants_none;
    struct pt_source *source;
    PT_TRY(pt_source_open(files->paths, files->count, &files->reading, &source));
    struct pt_record record;
    struct pt_error *error;
    do {
        error = source->next(source, &record);
        if (!error)
            error = survey_put(survey, &record);
    } while (!error && record.kind != PT_RECORD_NONE);
    files->health = source->health;
    pt_source_destroy(source);
    return error;
}

static void describe_file(struct info_sheet *sheet, const struct pt_health *health, uint32_t runs)
{
    info_set(sheet, "format", value_text(health->format));
    info_set(sheet, "size_bytes", value_count(PT_MAX(health->bytes_total, health->bytes_read)));
    info_set(sheet, "finished", value_text(health->unfinished ? "no" : "yes"));
    info_set(sheet, "damaged", value_text(health->damaged ? "yes" : "no"));
    info_set(sheet, "runs", value_count(runs));
    info_set(sheet, "snapshots", value_count(health->snapshots));
}

static struct pt_error *add_rows(struct table *table, const struct info_sheet *sheet)
{
    PT_TRY(info_sheet_check(sheet));
    PT_EACH (name, &sheet->names.list)
        PT_TRY(table_row(table,
                         (struct value[]){value_text(name->bytes), info_get(sheet, name->bytes)}));
    return NULL;
}

static struct pt_error *show(struct out *out, enum out_format format, const struct survey *survey,
                             const struct pt_health *health)
{
    static const char *const columns[] = {"name", "value"};
    struct info_sheet file = {0};
    describe_file(&file, health, survey->timeline.run);
    const struct info_sheet *const sheets[] = {&file, &survey->first, &survey->later};
    struct table table;
    struct pt_error *error = NULL;
    if (format == OUT_HTML) {
        html_begin(&out->buf, "info", "What the file reveals", &survey->first);
        pt_buf_puts(&out->buf, "<section class=\"facts\">\n");
    }
    table_begin(&table, out, format, "perftape.info/1", columns, PT_COUNT(columns));
    for (size_t i = 0; !error && i < PT_COUNT(sheets); i++)
        error = add_rows(&table, sheets[i]);
    table_end(&table);
    if (format == OUT_HTML) {
        pt_buf_puts(&out->buf, "</section>\n");
        html_end(&out->buf);
    }
    info_sheet_deinit(&file);
    return error;
}

int command_info(int argc, char **argv)
{
    struct cli_files files = {.reading.log = cli_log()};
    struct out_options output = {0};
    const struct pt_option_group groups[] = {
        out_option_group(&output), cli_reading_options(&files.reading), {0}};
    struct pt_arguments arguments;
    int status;
    if (!cli_parse(&help, groups, argc, argv, &arguments, &status))
        return status;
    files.paths = (const char *const *)arguments.operands;
    files.count = arguments.count;
    struct survey survey = {.full = true};
    struct out out;
    struct pt_error *error = cli_out_init(&out, output.path, &files, NULL);
    if (!error)
        error = read_files(&files, &survey);
    if (!error)
        error = show(&out, output.format, &survey, &files.health);
    survey_deinit(&survey);
    return cli_result(out_close(&out, error), &files.health);
}
