#include "report/bench/options.h"

#include "lib/base/parse.h"
#include "lib/base/quote.h"

#include <errno.h>
#include <getopt.h>
#include <string.h>
#include <sys/stat.h>

#define GATE_NS (60 * PT_SECOND)
#define NO_GATE_NS (10 * PT_SECOND)

enum {
    EARLY_ROUNDS = 10,
    MOST_ROUNDS = 10000
};

static const struct cli_help help = {
    "perftape bench [OPTIONS] 'COMMAND'...",
    "Runs the commands in turn until it is sure how each compares with the first.",
    "  perftape bench 'gzip -c big.tar' 'zstd -c big.tar'\n"
    "  perftape bench --warmup 2 --fail-on task-clock=+5% old/program new/program\n"
    "  perftape bench -L threads 1,2,4 --prepare 'make clean' 'make -j{threads}'\n"
    "  perftape bench -r 30 --save runs.ptape --format markdown -o comment.md ./a ./b\n",
};

static struct pt_error *add_parameter(void *field, const char *name)
{
    struct bench_parameters *parameters = field;
    const char *list = parameters->argv[optind];
    if (!list || !*name || strpbrk(name, "{}="))
        return pt_fail(PT_ERROR_USAGE, "give a name and then its values, as in -L level 1,5,9");
    optind++;
    PT_EACH (known, &parameters->names)
        if (!strcmp(*known, name))
            return pt_fail(PT_ERROR_USAGE, "'%s' is given twice", name);
    PT_TRY(pt_vec_push(&parameters->names, name));
    return pt_vec_push(&parameters->lists, list);
}

static struct pt_error *set_no_shell(void *field, const char *argument)
{
    (void)argument;
    return pt_set_text(field, "none");
}

static struct pt_error *set_seconds(void *field, const char *argument)
{
    uint64_t *ns = field;
    if (!pt_parse_duration(argument, strlen(argument), PT_SECOND, ns) || !*ns)
        return pt_fail(PT_ERROR_USAGE, "'%s' is not a duration such as 30s or 5m", argument);
    return NULL;
}

static struct pt_error *refuse_export(void *field, const char *argument)
{
    (void)field;
    return pt_fail(PT_ERROR_USAGE, "use --format csv, json or markdown, with -o %s", argument);
}

static struct pt_error *refuse_scan(void *field, const char *name)
{
    (void)field;
    return pt_fail(PT_ERROR_USAGE, "list the values instead, as in -L %s $(seq -s, 1 8)", name);
}

#define AT(member) offsetof(struct bench_options, member)

static const struct pt_option case_options[] = {
    {"command-name", 'n', "NAME", "a name for the next command that has none", pt_set_texts,
     AT(names)},
    {"parameter-list", 'L', "VAR A,B,C", "a case for each value, which replaces {VAR}",
     add_parameter, AT(parameters)},
    {"shell", 'S', "SHELL", "run the commands in a shell; its start is counted too", pt_set_text,
     AT(shell)},
    {"no-shell", 'N', NULL, NULL, set_no_shell, AT(shell)},
    {"setup", 's', "COMMAND", "run this once for each case, before all runs", pt_set_text,
     AT(setup)},
    {"prepare", 'p', "COMMAND", "run this before each run; give one, or one for each command",
     pt_set_texts, AT(prepare)},
    {"cleanup", 'c', "COMMAND", "run this once for each case, after all runs", pt_set_text,
     AT(cleanup)},
    {"input", 0, "FILE", "the commands' standard input (default: none)", pt_set_text, AT(input)},
    {"show-output", 0, NULL, "let the commands print", pt_set_flag, AT(show_output)},
    {"ignore-failure", 'i', NULL, "go on after a command has failed", pt_set_flag,
     AT(ignore_failure)},
    /* Those of hyperfine that are spelt otherwise here. */
    {"parameter-scan", 'P', "VAR", NULL, refuse_scan},
    {"export-csv", 0, "FILE", NULL, refuse_export},
    {"export-json", 0, "FILE", NULL, refuse_export},
    {"export-markdown", 0, "FILE", NULL, refuse_export},
    {0},
};

static const struct pt_option round_options[] = {
    {"warmup", 'w', "N", "first make N rounds that are not kept", pt_set_number, AT(warmups)},
    {"runs", 'r', "N", "exactly N rounds", pt_set_count, AT(rounds)},
    {"min-runs", 'm', "N", "at least N rounds (default: 10)", pt_set_count,
     AT(bounds.fewest_rounds)},
    {"max-runs", 0, "N", "at most N rounds", pt_set_count, AT(bounds.most_rounds)},
    {"max-time", 0, "DURATION", "at most this long (default: 10s, or 1m with a gate)", set_seconds,
     AT(bounds.most_ns)},
    {"fail-on", 0, "NAME=+N%", "exit with 1 if NAME surely rose (+) or fell (-) by more than N%",
     diff_set_limit, AT(limits)},
    {0},
};

static const struct pt_option count_options[] = {
    {"event", 'e', "EVENTS", "what to count, in perf's syntax (see perftape list)", pt_set_texts,
     AT(events)},
    {"metrics", 'M', "NAMES", "count what these metrics or groups need", pt_set_texts, AT(metrics)},
    {"metric", 0, "NAME=EXPR", "a formula of your own", pt_set_texts,
     AT(rows.query.metrics.formulas)},
    {"metrics-file", 0, "PATH", "events and metrics: a vendor's files, or from perf list -j",
     pt_set_texts, AT(metric_files)},
    {"note", 0, "KEY=VALUE", "store a fact of your own", pt_set_texts, AT(notes)},
    {"save", 0, "FILE", "keep every run; perftape diff FILE shows the result again", pt_set_text,
     AT(save)},
    {0},
};

static struct pt_error *settle_bounds(struct bench_options *options)
{
    struct bench_bounds *bounds = &options->bounds;
    if (options->rounds && (bounds->fewest_rounds || bounds->most_rounds || bounds->most_ns))
        return pt_fail(
            PT_ERROR_USAGE,
            "-r fixes the rounds, so it cannot go with --min-runs, --max-runs or --max-time");
    if (options->rounds)
        bounds->fewest_rounds = bounds->most_rounds = options->rounds;
    if (bounds->most_rounds && bounds->fewest_rounds > bounds->most_rounds)
        return pt_fail(PT_ERROR_USAGE, "--min-runs is more than --max-runs");
    bounds->early_rounds = bounds->fewest_rounds ? bounds->fewest_rounds : EARLY_ROUNDS;
    /* A bound that was asked for wins over one that was not. */
    if (!bounds->fewest_rounds)
        bounds->fewest_rounds = bounds->most_ns ? 2 : EARLY_ROUNDS;
    if (!bounds->most_ns)
        bounds->most_ns = bounds->most_rounds   ? UINT64_MAX
                          : options->limits.len ? GATE_NS
                                                : NO_GATE_NS;
    if (!bounds->most_rounds)
        bounds->most_rounds = PT_MAX(MOST_ROUNDS, bounds->fewest_rounds);
    bounds->fewest_rounds = PT_MIN(bounds->fewest_rounds, bounds->most_rounds);
    return NULL;
}

static struct pt_error *settle_input(struct bench_options *options)
{
    struct stat status;
    if (!options->input || !strcmp(options->input, "null"))
        options->input = "/dev/null";
    if (stat(options->input, &status))
        return pt_fail_errno(errno, "--input: cannot open %s", options->input);
    if (!S_ISREG(status.st_mode) && !S_ISCHR(status.st_mode))
        return pt_fail(PT_ERROR_USAGE, "--input: every run reads %s anew, so it must be a file",
                       options->input);
    return NULL;
}

/* To hyperfine, these words say where the commands print. Here the result would vanish. */
static struct pt_error *check_output(const char *path)
{
    if (!path ||
        (strcmp(path, "null") != 0 && strcmp(path, "pipe") != 0 && strcmp(path, "inherit") != 0))
        return NULL;
    return pt_fail(PT_ERROR_USAGE,
                   "--output names a file for the result, so write ./%s if you mean that; the "
                   "commands print to /dev/null unless you add --show-output",
                   path);
}

static struct pt_error *settle(struct bench_options *options, const struct pt_arguments *arguments)
{
    pt_buf_text(&options->typed);
    PT_TRY(pt_buf_check(&options->typed));
    for (size_t i = 0; i < arguments->count; i++)
        PT_TRY(pt_vec_push(&options->commands, arguments->operands[i]));
    if (!arguments->count)
        return pt_fail(PT_ERROR_USAGE, "bench needs commands, each in quotes (see --help)");
    if (options->save && !strcmp(options->save, "-"))
        return pt_fail(PT_ERROR_USAGE, "--save needs a file, not standard output");
    PT_TRY(check_output(options->output.path));
    PT_TRY(settle_bounds(options));
    PT_TRY(settle_input(options));
    return cli_rows_load(&options->rows, (const struct pt_log[]){cli_log()});
}

bool bench_options_parse(struct bench_options *options, int argc, char **argv, int *status)
{
    const struct pt_option_group groups[] = {
        {"Cases", case_options, options},
        {"Rounds", round_options, options},
        {"Counts", count_options, options},
        out_option_group(&options->output),
        {0},
    };
    pt_buf_puts(&options->typed, "perftape");
    for (int i = 0; i < argc; i++)
        pt_quote_word(&options->typed, argv[i]);
    options->parameters.argv = argv;
    struct pt_arguments arguments;
    if (!cli_parse(&help, groups, argc, argv, &arguments, status))
        return false;
    struct pt_error *error = settle(options, &arguments);
    if (error)
        *status = cli_fail(error);
    return !error;
}

void bench_options_deinit(struct bench_options *options)
{
    pt_strings *lists[] = {&options->commands,
                           &options->names,
                           &options->prepare,
                           &options->parameters.names,
                           &options->parameters.lists,
                           &options->events,
                           &options->metrics,
                           &options->metric_files,
                           &options->notes};
    for (size_t i = 0; i < PT_COUNT(lists); i++)
        pt_vec_deinit(lists[i]);
    pt_vec_deinit(&options->limits);
    pt_buf_deinit(&options->typed);
    cli_rows_deinit(&options->rows);
}
