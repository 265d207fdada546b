/* perftape info: everything that a file reveals, with its size and health. */
#include "report/cli/destination.h"
#include "report/cli/when.h"
#include "report/commands/commands.h"
#include "report/html/page.h"
#include "report/info/file_info.h"
#include "report/render/table.h"

static const struct cli_help help = {
    "perftape info [OPTIONS] [FILE...]",
    "Shows what was recorded, where, and how it ended (default: perf.ptape).\n"
    "Of each run after the first, it shows what differs, as run2.NAME.",
    "  perftape info\n"
    "  perftape info --format markdown bug.ptape\n",
};

struct settings {
    struct pt_query time; /* only that */
    struct inputs files;
    struct out_options output;
};

static bool wants_none(void *context, const struct pt_schema *schema, uint32_t series)
{
    (void)context, (void)schema, (void)series;
    return false;
}

static void describe_file(struct properties *properties, const struct pt_health *health,
                          uint32_t runs)
{
    properties_set(properties, "format", value_text(health->format));
    properties_set(properties, "size_bytes",
                   value_count(PT_MAX(health->bytes_total, health->bytes_read)));
    properties_set(properties, "finished", value_text(health->unfinished ? "no" : "yes"));
    properties_set(properties, "damaged", value_text(health->damaged ? "yes" : "no"));
    properties_set(properties, "runs", value_count(runs));
    properties_set(properties, "snapshots", value_count(health->snapshots));
}

static struct pt_error *add_rows(struct table *table, const struct properties *properties)
{
    PT_TRY(properties_check(properties));
    PT_EACH (name, &properties->names.list)
        PT_TRY(table_row(table, (struct value[]){value_text(name->bytes),
                                                 properties_get(properties, name->bytes)}));
    return NULL;
}

static struct pt_error *show(struct out *out, enum out_format format,
                             const struct file_info *file_info, const struct pt_health *health)
{
    static const char *const columns[] = {"name", "value"};
    struct properties file = {0};
    describe_file(&file, health, file_info->timeline.run);
    const struct properties *const lists[] = {&file, &file_info->first, &file_info->later};
    struct table table;
    struct pt_error *error = NULL;
    if (format == OUT_HTML) {
        html_begin(out, "info", "What the file reveals", &file_info->first);
        pt_buf_puts(&out->buf, "<section class=\"facts\">\n");
    }
    table_begin(&table, out, format, "perftape.info/1", columns, PT_COUNT(columns));
    for (size_t i = 0; !error && i < PT_COUNT(lists); i++)
        error = add_rows(&table, lists[i]);
    error = table_end(&table, error);
    if (format == OUT_HTML) {
        pt_buf_puts(&out->buf, "</section>\n");
        html_end(&out->buf);
    }
    properties_deinit(&file);
    return error;
}

static struct pt_error *info(void *context, struct out *out)
{
    struct settings *settings = context;
    PT_TRY(cli_when_settle(&settings->time, &settings->files));
    pt_query_hint_time(&settings->time, &settings->files.reading);
    enum out_format format = settings->output.format;
    struct file_info file_info = {&settings->time, format != OUT_CSV && format != OUT_JSON};
    struct pt_error *error = inputs_read(&settings->files, file_info_put, &file_info);
    if (!error)
        error = show(out, format, &file_info, &settings->files.health);
    file_info_deinit(&file_info);
    return error;
}

int command_info(int argc, char **argv)
{
    struct settings settings = {.files.reading = {.log = cli_log(), .wants = wants_none}};
    static const struct pt_option options[] = {CLI_WHEN_OPTIONS(0), {0}};
    const struct pt_option_group groups[] = {{"Time", options, &settings.time},
                                             out_option_group(&settings.output),
                                             cli_reading_options(&settings.files.reading),
                                             {0}};
    const struct cli_command command = {&help, groups, &settings.files, &settings.output.path,
                                        NULL,  info};
    int status = cli_run(&command, &settings, argc, argv);
    cli_when_deinit(&settings.time);
    return status;
}
