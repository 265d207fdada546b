/* perftape list metrics: what can be asked for, and what a recording allows. */
#include "format/vendor/vendor.h"
#include "lib/metric/variants.h"
#include "lib/pmu/machine.h"
#include "lib/replay/catalog.h"
#include "report/cli/cli.h"
#include "report/cli/destination.h"
#include "report/commands/commands.h"
#include "report/render/table.h"

#include <fnmatch.h>
#include <string.h>
#include <sys/stat.h>

static const struct cli_help help = {
    "perftape list metrics [OPTIONS] [FILE] [PATTERN...]",
    "Lists the metrics for -M. With a recording, it says which of them its events allow, and what\n"
    "the others are missing. A pattern is part of a metric's or a group's name, or a glob.",
    "  perftape list metrics\n"
    "  perftape list metrics perf.ptape\n"
    "  perftape list metrics --metrics-file pmu-events/arch TopdownL1 --format csv\n",
};

enum column {
    NAME,
    STATUS,
    MISSING,
    UNIT,
    GROUPS,
    SOURCE,
    EVENTS,
    DESCRIPTION,
    EXPRESSION,
    THRESHOLD,
    COLUMNS
};

static const char *const columns[COLUMNS] = {"name",       "status",   "missing", "unit",
                                             "groups",     "source",   "events",  "description",
                                             "expression", "threshold"};

struct listing {
    pt_strings metric_files, patterns;
    struct out_options output;
    struct inputs files;
    const char *file; /* or NULL, for this machine */

    struct pt_metric_request request;
    struct pt_schema schema;
    struct pt_compiler compiler;
    pt_bound_metrics variants;
    pt_strings names;
    struct pt_buf missing, events;

    struct table table;
    const enum column *shown;
    const char *headings[COLUMNS];
};

static bool is_wanted(const struct listing *listing, const struct pt_definition *definition)
{
    const struct pt_formula *formula = &definition->formula;
    PT_EACH (pattern, &listing->patterns)
        if (strcasestr(formula->name, *pattern) || strcasestr(formula->groups, *pattern) ||
            !fnmatch(*pattern, formula->name, FNM_CASEFOLD))
            return true;
    /* Every event has a rate, which would only double the list. */
    return !listing->patterns.len && definition->rate_of == PT_NONE;
}

static struct pt_error *join_inputs(struct listing *listing, const struct pt_compiled *term,
                                    bool only_missing, struct pt_buf *text)
{
    listing->names.len = text->len = 0;
    PT_TRY(pt_compiler_inputs(&listing->compiler, term, only_missing, &listing->names));
    PT_EACH (name, &listing->names)
        pt_buf_printf(text, "%s%s", text->len ? " " : "", *name);
    return pt_buf_check(text);
}

static const char *status_of(const struct listing *listing, const struct pt_compiled *term)
{
    if (term->fault)
        return "invalid";
    if (!listing->file)
        return "";
    return term->lacks > 0 ? "missing" : term->unsupported ? "not-supported" : "available";
}

static struct pt_error *add_row(struct listing *listing, const struct pt_bound_metric *metric)
{
    static const char *const sources[PT_ORIGIN_COUNT] = {"", "file", "recording", "file",
                                                         "built-in"};
    const struct pt_definition *definition =
        &listing->compiler.definitions.list.at[metric->definition];
    const struct pt_formula *formula = &definition->formula;
    PT_TRY(join_inputs(listing, &metric->term, true, &listing->missing));
    PT_TRY(join_inputs(listing, &metric->term, false, &listing->events));
    const char *texts[COLUMNS] = {
        metric->name,
        status_of(listing, &metric->term),
        listing->file ? pt_buf_text(&listing->missing) : "",
        formula->unit,
        formula->groups,
        sources[definition->origin],
        pt_buf_text(&listing->events),
        formula->description,
        formula->expression,
        formula->threshold,
    };
    if (metric->term.fault)
        PT_TRY(pt_compiler_text(&listing->compiler, &texts[MISSING], "%.*s",
                                (int)strcspn(metric->term.fault, "\n"), metric->term.fault));
    struct value values[COLUMNS];
    for (size_t i = 0; i < listing->table.count; i++)
        values[i] = value_text(texts[listing->shown ? listing->shown[i] : i]);
    return table_row(&listing->table, values);
}

/* One that a file's metric of the same name hides is left out. */
static struct pt_error *add_rows(struct listing *listing, bool available)
{
    const struct pt_definitions *definitions = &listing->compiler.definitions;
    for (uint32_t i = 0; i < definitions->list.len; i++) {
        const struct pt_definition *definition = &definitions->list.at[i];
        const struct pt_formula *formula = &definition->formula;
        if (formula->flags & PT_FORMULA_HELPER ||
            pt_definitions_find(definitions, formula->name, NULL) != i ||
            !is_wanted(listing, definition))
            continue;
        PT_TRY(pt_compile_variants(&listing->compiler, i, true, &listing->variants));
        PT_EACH (metric, &listing->variants)
            if (available == !strcmp(status_of(listing, &metric->term), "available"))
                PT_TRY(add_row(listing, metric));
    }
    return NULL;
}

/* The last schema of the file says most. */
static struct pt_error *keep_schema(void *schema, const struct pt_record *record)
{
    return record->kind == PT_RECORD_END ? pt_schema_copy(schema, record->schema) : NULL;
}

/* Reports have these beside the recording's own events, and so they have their metrics. */
static struct pt_error *add_core_totals(struct pt_schema *schema)
{
    struct pt_core_totals totals = {0};
    size_t count = schema->events.len;
    struct pt_error *error = pt_core_totals_survey(&totals, schema->events.at, count);
    for (uint32_t i = 0; !error && i < count; i++) {
        struct pt_core_total *total;
        struct pt_event event;
        error = pt_core_totals_add_part(&totals, schema->events.at, i, &total, &event);
        if (error || !total)
            continue;
        total->event = (uint32_t)schema->events.len;
        error = pt_schema_add_event(schema, event);
    }
    pt_core_totals_deinit(&totals);
    return error;
}

/* Formulas use the context as they use events. */
static struct pt_error *add_context(struct pt_schema *schema)
{
    PT_EACH (event, &schema->events)
        if (event->flags & PT_EVENT_OF_PROCESS)
            event->pmu = PT_CONTEXT_PMU;
    PT_EACH (series, &schema->context)
        PT_TRY(pt_schema_add_event(schema, (struct pt_event){series->name, series->unit,
                                                             PT_CONTEXT_PMU, PT_EVENT_CONTEXT}));
    return NULL;
}

static struct pt_error *sort_operands(struct listing *listing, char **operands)
{
    for (; *operands; operands++) {
        struct stat status;
        bool file = !strcmp(*operands, "-") || strchr(*operands, '/') ||
                    strstr(*operands, ".ptape") || strstr(*operands, ".data") ||
                    (!stat(*operands, &status) && !S_ISDIR(status.st_mode));
        if (file && listing->file)
            return pt_fail(PT_ERROR_USAGE, "only one file can be listed at a time");
        if (file)
            listing->file = *operands;
        else
            PT_TRY(pt_vec_push(&listing->patterns, *operands));
    }
    return NULL;
}

/* People get the columns that fit a terminal. */
static void begin_table(struct listing *listing, struct out *out)
{
    static const enum column of_file[] = {NAME, STATUS, MISSING},
                             of_all[] = {NAME, GROUPS, DESCRIPTION};
    size_t count = COLUMNS;
    if (listing->output.format == OUT_TEXT) {
        listing->shown = listing->file ? of_file : of_all;
        count = PT_COUNT(of_file);
    }
    for (size_t i = 0; i < count; i++)
        listing->headings[i] = columns[listing->shown ? listing->shown[i] : i];
    table_begin(&listing->table, out, listing->output.format, "perftape.metrics/1",
                listing->headings, count);
}

static struct pt_error *list(struct listing *listing, struct out *out)
{
    const struct pt_log *log = &listing->files.reading.log;
    struct pt_schema *schema = &listing->schema;
    const struct pt_kernel kernel = pt_kernel_real();
    PT_TRY(pt_metric_files_create(&listing->metric_files, log, &listing->request.library));
    PT_TRY(listing->file ? inputs_read(&listing->files, keep_schema, schema)
                         : pt_machine_describe(&kernel, schema));
    PT_TRY(add_core_totals(schema));
    PT_TRY(add_context(schema));
    PT_TRY(pt_compiler_init(&listing->compiler, &listing->request, schema, schema->events.at,
                            schema->events.len));
    begin_table(listing, out);
    struct pt_error *error = add_rows(listing, true);
    if (!error)
        error = add_rows(listing, false);
    if (!error && !listing->table.rows)
        pt_warn(log, "no metric matches '%s', and there is no such file", listing->patterns.at[0]);
    return table_end(&listing->table, error);
}

static struct pt_error *run(struct listing *listing, char **operands)
{
    PT_TRY(sort_operands(listing, operands));
    listing->files.paths = &listing->file;
    listing->files.count = 1;
    struct out out;
    struct pt_error *error = cli_out_init(
        &out, listing->output.path, listing->file ? &listing->files : NULL, &listing->metric_files);
    return out_close(&out, error ? error : list(listing, &out));
}

static void listing_deinit(struct listing *listing)
{
    pt_compiler_deinit(&listing->compiler);
    pt_metric_files_destroy(listing->request.library);
    pt_schema_deinit(&listing->schema);
    pt_vec_deinit(&listing->metric_files);
    pt_vec_deinit(&listing->patterns);
    pt_vec_deinit(&listing->variants);
    pt_vec_deinit(&listing->names);
    pt_buf_deinit(&listing->missing);
    pt_buf_deinit(&listing->events);
}

int command_list_metrics(int argc, char **argv)
{
    static const struct pt_option options[] = {
        {"metrics-file", 0, "PATH", "also those in a vendor's files, or from perf list -j",
         pt_set_texts, offsetof(struct listing, metric_files)},
        /* In place of the usual -i, since a folder's name alone is taken for a pattern. */
        {"input", 'i', "FILE", NULL, pt_set_text, offsetof(struct listing, file)},
        {0},
    };
    struct listing listing = {
        .files.reading = {.log = cli_log(), .skip_snapshots = true, .skip_samples = true}};
    const struct pt_option_group groups[] = {{"Metrics", options, &listing},
                                             out_option_group(&listing.output),
                                             cli_reading_options(&listing.files.reading),
                                             {0}};
    struct pt_arguments arguments;
    int status;
    if (cli_parse(&help, groups, argc, argv, &arguments, &status))
        status = cli_result(run(&listing, arguments.operands), &listing.files.health);
    listing_deinit(&listing);
    return status;
}
