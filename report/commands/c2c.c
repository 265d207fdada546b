/* perftape c2c: memory accesses by cache line. */
#include "report/render/c2c.h"
#include "format/open.h"
#include "lib/base/parse.h"
#include "report/c2c/tally.h"
#include "report/cli/destination.h"
#include "report/cli/rows.h"
#include "report/commands/commands.h"
#include "report/html/html.h"
#include "report/info/describe.h"

#include <string.h>
#include <unistd.h>

enum {
    PAGE_BYTES = 4096,
    /* How many lines people see without -n. */
    USUAL_LINES = 20,
    USUAL_LINES_IN_WINDOW = 3
};

static const struct cli_help help = {
    "perftape c2c [OPTIONS] [FILE...]",
    "Finds contended cache lines in the memory samples of a recording or a perf.data file.",
    "  perftape record --mem -- ./server\n"
    "  perftape c2c\n"
    "  perftape c2c -n 3 --offsets --format csv\n"
    "  perftape c2c --stats -I 1000 perf.data\n",
};

struct settings {
    struct pt_query rows;
    struct c2c_query query;
    struct inputs files;
    struct out_options output;
    bool stats, offsets;
    bool by[3]; /* thread, CPU, node */
};

static struct pt_error *set_line_size(void *field, const char *argument)
{
    uint64_t size;
    if (!pt_parse_u64(argument, &size) || size < 8 || size > PAGE_BYTES || size & (size - 1))
        return pt_fail(PT_ERROR_USAGE, "'%s' is not a power of two from 8 to 4096", argument);
    *(uint32_t *)field = (uint32_t)size;
    return NULL;
}

static struct pt_error *set_rank(void *field, const char *argument)
{
    static const struct {
        const char *perf_name, *name;
        enum pt_c2c_field field;
    } ranks[] = {{"tot", "total", PT_C2C_TOT_HITM},
                 {"lcl", "local", PT_C2C_LCL_HITM},
                 {"rmt", "remote", PT_C2C_RMT_HITM},
                 {"peer", "peer", PT_C2C_TOT_PEER}};
    for (size_t i = 0; i < PT_COUNT(ranks); i++) {
        if (!strcmp(argument, ranks[i].perf_name) || !strcmp(argument, ranks[i].name)) {
            *(enum pt_c2c_field *)field = ranks[i].field;
            return NULL;
        }
    }
    return pt_fail(PT_ERROR_USAGE, "'%s' is not tot, lcl, rmt or peer", argument);
}

#define SETTING(member) offsetof(struct settings, member)
static const struct pt_option line_options[] = {
    {"all", 0, NULL, "every line, with or without contention", pt_set_flag, SETTING(query.all)},
    {"lines", 'n', "N", "only the N worst lines", pt_set_count, SETTING(query.most_lines)},
    {"display", 'd', "KIND", "rank by tot (the default), lcl or rmt HITM, or by peer hits",
     set_rank, SETTING(query.rank)},
    {"line-size", 0, "BYTES", "64 by default; 128 shows pairs that are fetched together",
     set_line_size, SETTING(query.line_size)},
    {"offsets", 0, NULL, "all offsets, instructions and threads of each line", pt_set_flag,
     SETTING(offsets)},
    {"stats", 0, NULL, "only the totals", pt_set_flag, SETTING(stats)},
    {"binary", 0, "FILE", "also look here for source lines; the build id must match", pt_set_texts,
     SETTING(query.binaries)},
    {0},
};

static const struct pt_option sample_options[] = {
    CLI_INPUT_OPTION,
    CLI_WHEN_OPTIONS(SETTING(rows)),
    {"cpu", 'C', "CPUS", "only these CPUs, such as 0,4-7", pt_set_list, SETTING(rows.cpus)},
    {"intervals", 0, NULL, "rows for each period of the recording", pt_set_flag,
     SETTING(rows.intervals)},
    {"interval", 'I', "MS", "rows for each window of MS", pt_set_period, SETTING(rows.window_ns)},
    {"per-run", 0, NULL, "rows for each run", pt_set_flag, SETTING(rows.per_run)},
    {"per-thread", 0, NULL, "the totals of each thread", pt_set_flag, SETTING(by[0])},
    {"no-aggr", 'A', NULL, "the totals of each CPU", pt_set_flag, SETTING(by[1])},
    {"per-node", 0, NULL, "the totals of each NUMA node", pt_set_flag, SETTING(by[2])},
    {0},
};

static struct pt_error *settle(struct settings *settings)
{
    static const enum pt_scope scopes[] = {PT_SCOPE_THREAD, PT_SCOPE_CPU, PT_SCOPE_NODE};
    struct c2c_query *query = &settings->query;
    enum out_format format = settings->output.format;
    for (size_t i = 0; i < PT_COUNT(scopes); i++) {
        if (!settings->by[i])
            continue;
        if (settings->rows.scope)
            return pt_fail(PT_ERROR_USAGE, "only one scope can be chosen");
        settings->rows.scope = scopes[i];
        settings->stats = true;
    }
    if (settings->stats && settings->offsets)
        return pt_fail(PT_ERROR_USAGE, "--offsets does not go with --stats or a scope");
    PT_EACH (path, &query->binaries)
        if (access(*path, R_OK))
            return pt_fail(PT_ERROR_USAGE, "cannot read --binary %s", *path);
    bool for_people = format != OUT_CSV && format != OUT_JSON;
    if (for_people && !query->most_lines && !query->all && !settings->offsets)
        query->most_lines =
            pt_query_over_time(&settings->rows) ? USUAL_LINES_IN_WINDOW : USUAL_LINES;
    query->totals_only = settings->stats;
    query->sources = for_people || settings->offsets;
    return NULL;
}

struct reader {
    struct c2c_tally tally;
    struct properties *about; /* the first run, for a page; else NULL */
};

static struct pt_error *put(void *context, const struct pt_record *record)
{
    struct reader *reader = context;
    if (reader->about && record->kind == PT_RECORD_END && reader->tally.timeline.run == 1)
        describe_segment(reader->about, record->schema, false);
    return c2c_tally_put(&reader->tally, record);
}

static struct pt_error *read_samples(struct settings *settings, struct reader *reader)
{
    struct inputs *files = &settings->files;
    files->reading.skip_snapshots = true;
    PT_TRY(cli_when_settle(&settings->rows, files));
    pt_query_hint_time(&settings->rows, &files->reading);
    PT_TRY(inputs_read(files, put, reader));
    PT_TRY(reader->about ? properties_check(reader->about) : NULL);
    if (reader->tally.sampled)
        return NULL;
    return pt_fail(PT_ERROR_USAGE,
                   "%s has no memory samples: record with --mem or --mem-event, or with perf c2c "
                   "record",
                   files->count ? files->paths[0] : PT_DEFAULT_FILE);
}

static struct pt_error *show(const struct settings *settings, const struct c2c_result *result,
                             struct out *out)
{
    enum out_format format = settings->output.format;
    bool machine = format == OUT_CSV || format == OUT_JSON;
    bool split = settings->rows.scope || settings->rows.per_run || result->over_time;
    if (settings->stats)
        return (machine ? c2c_show_stats : c2c_show_totals)(result, split, out, format);
    if (!machine)
        return c2c_show_report(result, settings->offsets, out, format);
    return (settings->offsets ? c2c_show_offsets : c2c_show_lines)(result, out, format);
}

static struct pt_error *c2c(void *context, struct out *out)
{
    struct settings *settings = context;
    PT_TRY(settle(settings));
    const struct pt_health *health = &settings->files.health;
    struct properties about = {0};
    struct reader reader = {.tally.query = &settings->query,
                            .about = settings->output.format == OUT_HTML ? &about : NULL};
    struct c2c_result result = {0};
    struct pt_error *error = read_samples(settings, &reader);
    if (!error)
        error = c2c_tally_result(&reader.tally, &result);
    c2c_tally_deinit(&reader.tally);
    if (!error && !result.totals.of[PT_C2C_NR_ENTRIES])
        pt_warn(&settings->files.reading.log,
                "no sample was taken at the chosen times and CPUs, so nothing is known of them");
    if (result.lost_samples)
        pt_warn(&settings->files.reading.log,
                "the kernel dropped %llu samples; the counts are of those that are left",
                (unsigned long long)result.lost_samples);
    if (!error)
        error = reader.about
                    ? html_c2c_page(out, &result, &about, health->damaged || health->unfinished)
                    : show(settings, &result, out);
    properties_deinit(&about);
    c2c_result_deinit(&result);
    return error;
}

int command_c2c(int argc, char **argv)
{
    struct settings settings = {
        .query = {.rows = &settings.rows,
                  .line_size = C2C_USUAL_LINE_SIZE,
                  .rank = PT_C2C_TOT_HITM},
        .files.reading.log = cli_log(),
    };
    const struct pt_option_group groups[] = {
        {"Lines", line_options, &settings},
        {"Samples", sample_options, &settings},
        out_option_group(&settings.output),
        {0},
    };
    const struct cli_command command = {
        &help, groups, &settings.files, &settings.output.path, &settings.query.binaries, c2c};
    int status = cli_run(&command, &settings, argc, argv);
    cli_when_deinit(&settings.rows);
    pt_vec_deinit(&settings.rows.cpus);
    pt_vec_deinit(&settings.query.binaries);
    return status;
}
