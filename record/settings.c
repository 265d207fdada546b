#include "record/settings.h"

#include "format/open.h"
#include "lib/base/parse.h"

#include <stdio.h>
#include <string.h>

static struct pt_error *count_up(void *field, const char *argument)
{
    (void)argument;
    ++*(unsigned *)field;
    return NULL;
}

static struct pt_error *set_delay(void *field, const char *argument)
{
    uint64_t *ns = field;
    if (!strcmp(argument, "-1"))
        *ns = NEVER;
    else if (!pt_parse_duration(argument, strlen(argument), PT_MS, ns) || *ns > INT64_MAX / 2)
        return pt_fail(PT_ERROR_USAGE,
                       "'%s' is not a number of milliseconds, a duration such as 2s, or -1",
                       argument);
    return NULL;
}

static struct pt_error *set_duration(void *field, const char *argument)
{
    uint64_t *ns = field;
    if (pt_parse_duration(argument, strlen(argument), PT_SECOND, ns) && *ns >= PT_MS)
        return NULL;
    return pt_fail(PT_ERROR_USAGE, "'%s' is not a duration such as 500ms, 30s, 10m, 1h or 1d",
                   argument);
}

static struct pt_error *add_note(void *field, const char *argument)
{
    if (*argument == '=' || !strchr(argument, '='))
        return pt_fail(PT_ERROR_USAGE, "'%s' is not KEY=VALUE", argument);
    if (strlen(argument) >= PT_MOST_STRING_BYTES)
        return pt_fail(PT_ERROR_LIMIT, "a note must be under %d bytes", PT_MOST_STRING_BYTES);
    return pt_set_texts(field, argument);
}

static struct pt_error *add_events(void *field, const char *argument)
{
    return pt_vec_push((event_arguments *)field, (struct event_argument){argument});
}

/* As in perf, a hit must pass all the filters of its -e. */
static struct pt_error *add_filter(void *field, const char *argument)
{
    event_arguments *events = field;
    if (!events->len)
        return pt_fail(PT_ERROR_USAGE, "it must follow the -e of a tracepoint");
    char **filter = &events->at[events->len - 1].filter, *joined;
    if ((*filter ? asprintf(&joined, "(%s) && (%s)", *filter, argument)
                 : asprintf(&joined, "%s", argument)) < 0)
        return pt_fail_memory();
    free(*filter);
    *filter = joined;
    return NULL;
}

/* As in perf 6.12, level 0 is level 1. */
static struct pt_error *set_topdown_level(void *field, const char *argument)
{
    static const char *const groups[] = {"TopdownL1", "TopdownL1", "TopdownL2", "TopdownL3",
                                         "TopdownL4", "TopdownL5", "TopdownL6"};
    uint64_t level;
    PT_TRY(pt_set_number(&level, argument));
    if (level >= PT_COUNT(groups))
        return pt_fail(PT_ERROR_USAGE, "the levels are 1 to %zu", PT_COUNT(groups) - 1);
    return pt_set_text(field, groups[level]);
}

static struct pt_error *set_topdown(void *field, const char *argument)
{
    (void)argument;
    return *(const char **)field ? NULL : set_topdown_level(field, "1");
}

static struct pt_error *add_transaction(void *field, const char *argument)
{
    (void)argument;
    return pt_set_texts(field, "transaction");
}

static struct pt_error *add_cgroup_patterns(void *field, const char *argument)
{
    struct pt_targets_request *targets = field;
    targets->cgroup_patterns = true;
    return pt_set_texts(&targets->cgroups, argument);
}

#define AT(member) offsetof(struct settings, member)

static const struct pt_option event_options[] = {
    {"event", 'e', "EVENTS", "what to count, in perf's syntax (see perftape list)", add_events,
     AT(events)},
    {"pfm-events", 0, "EVENTS", NULL, add_events, AT(events)},
    {"filter", 0, "FILTER", "count only these hits of the last -e's tracepoints", add_filter,
     AT(events)},
    {"detailed", 'd', NULL, "add cache events; -dd and -ddd add more", count_up, AT(detail)},
    {"metrics", 'M', "NAMES", "count what these metrics or groups need", pt_set_texts,
     AT(metrics.names)},
    {"metrics-file", 0, "PATH", "events and metrics: a vendor's files, or from perf list -j",
     pt_set_texts, AT(metrics.files)},
    {"metric-no-group", 0, NULL, "let a metric's events take turns", pt_set_flag,
     AT(metrics.no_groups)},
    {"metric-no-threshold", 0, NULL, "leave out the events that only thresholds need", pt_set_flag,
     AT(metrics.no_thresholds)},
    {"topdown", 0, NULL, "count for -M TopdownL1, without thresholds", set_topdown, AT(topdown)},
    {"td-level", 0, "N", "the same for level N", set_topdown_level, AT(topdown)},
    {"transaction", 'T', NULL, NULL, add_transaction, AT(metrics.names)},
    {"cputype", 0, "TYPE", "count on one type of core, such as core or atom", pt_set_text,
     AT(core_type)},
    {"all-user", 0, NULL, "add :u to the events that have no u, k or h", pt_set_flag, AT(all_user)},
    {"all-kernel", 0, NULL, "add :k to them", pt_set_flag, AT(all_kernel)},
    {"null", 'n', NULL, "count nothing but time", pt_set_flag, AT(no_events)},
    {"no-context", 0, NULL, "leave out the machine's, tasks' and cgroup's figures from /proc",
     pt_set_flag, AT(no_context)},
    {0},
};

static const struct pt_option target_options[] = {
    {"all-cpus", 'a', NULL, "every CPU; the default without a command", pt_set_flag,
     AT(targets.all_cpus)},
    {"cpu", 'C', "CPUS", "these CPUs, such as 0,2-5", pt_set_list, AT(targets.cpus)},
    {"pid", 'p', "PIDS", "running processes, with all their threads", pt_set_list,
     AT(targets.pids)},
    {"children", 0, NULL, "with -p: also the descendants that exist already", pt_set_flag,
     AT(targets.children)},
    {"tid", 't', "TIDS", "running threads", pt_set_list, AT(targets.tids)},
    {"cgroup", 'G', "CGROUPS", "every event in each of these cgroups, or globs", pt_set_texts,
     AT(targets.cgroups)},
    {"for-each-cgroup", 0, "REGEX", "the same, by names or regular expressions",
     add_cgroup_patterns, AT(targets)},
    {"no-inherit", 'i', NULL, "leave out new threads and children", pt_set_flag,
     AT(targets.no_inherit)},
    {"per-thread", 0, NULL, "a series for each thread, including those born later", pt_set_flag,
     AT(targets.per_thread)},
    {"per-process", 0, NULL, "a series for each process, with any target", pt_set_flag,
     AT(targets.per_process)},
    {0},
};

static const struct pt_option time_options[] = {
    {"interval", 'I', "MS", "the time between snapshots (default: 100)", pt_set_period,
     AT(period_ns)},
    {"interval-print", 0, "MS", NULL, pt_set_period, AT(period_ns)},
    {"delay", 'D', "MS", "start counting late; -1 waits for --control", set_delay, AT(delay_ns)},
    {"timeout", 0, "MS", "stop after this long, and send the command TERM", pt_set_period,
     AT(timeout_ns)},
    {"interval-count", 0, "N", "stop counting after N periods", pt_set_count, AT(interval_count)},
    {"control", 0, "fifo:CTL[,ACK]", "take commands: enable, disable, mark NAME, stop", pt_set_text,
     AT(control)},
    {"repeat", 'r', "N", "record N runs of the command; 0 until interrupted", pt_set_number,
     AT(runs)},
    {"warmup", 0, "N", "first make N runs that are not recorded", pt_set_number, AT(warmups)},
    {"pre", 0, "COMMAND", "a shell command to run before each run", pt_set_text, AT(before)},
    {"post", 0, "COMMAND", "a shell command to run after each run", pt_set_text, AT(after)},
    {"sync", 'S', NULL, "sync the disks before each run", pt_set_flag, AT(sync)},
    {0},
};

static const struct pt_option output_options[] = {
    {"output", 'o', "FILE", "default: " PT_DEFAULT_FILE "; an existing file becomes FILE.old",
     pt_set_text, AT(output.path)},
    {"append", 0, NULL, "add runs to the file instead", pt_set_flag, AT(output.append)},
    {"rotate", 0, "DURATION", "a new FILE.DATE-TIME this often: 30s, 10m, 1h, 1d", set_duration,
     AT(output.rotate_ns)},
    {"keep", 0, "N", "remove all but the newest N of those files", pt_set_count, AT(output.keep)},
    {"note", 0, "KEY=VALUE", "store a fact of your own", add_note, AT(notes)},
    PT_REDACT_OPTIONS(AT(output.redact)),
    {"quiet", 'q', NULL, "no status line or summary", pt_set_flag, AT(quiet)},
    {"version", 0, NULL, "print the version", pt_set_flag, AT(version)},
    {0},
};

/* Only perftape stat and bench give these. They come first, and are not stored. */
static const struct pt_option stat_options[] = {
    {"stat-fd", 0, "FD", NULL, pt_set_count, AT(stat_fd)},
    {"steps-fd", 0, "FD", NULL, pt_set_count, AT(steps_fd)},
    {"stat-terse", 0, NULL, NULL, pt_set_flag, AT(terse)},
    {"stat-no-merge", 0, NULL, NULL, pt_set_flag, AT(no_merge)},
    {0},
};

struct settings_groups settings_groups(struct settings *settings)
{
    return (struct settings_groups){
        {{"Events", event_options, settings},
         {"Targets (default: the command and all that it starts)", target_options, settings},
         {"Time and runs", time_options, settings},
         mem_option_group(&settings->memory),
         {"Output", output_options, settings},
         {NULL, stat_options, settings},
         perf_option_group(&settings->perf)}};
}

static struct pt_error *check(const struct settings *settings)
{
    const struct store_request *output = &settings->output;
    bool standard = !strcmp(output->path, "-");
    const struct {
        bool wrong;
        const char *why;
    } rules[] = {
        {!*output->path, "-o needs a file's name"},
        {!settings->command && (settings->runs != 1 || settings->warmups),
         "-r and --warmup need a command"},
        {settings->delay_ns == NEVER && !settings->control,
         "with -D -1 nothing counts until --control says so: add --control"},
        {settings->no_events &&
             (settings->events.len || settings->detail || settings->metrics.names.len),
         "-n counts nothing, so it cannot go with -e, -d or -M"},
        {settings->metrics.files.len && !settings->metrics.names.len && !settings->events.len,
         "--metrics-file needs -M or -e, to say which of its metrics or events to count"},
        {settings->no_events && settings->targets.per_process,
         "-n counts nothing, so it cannot go with --per-process"},
        {settings->all_user && settings->all_kernel, "give --all-user or --all-kernel, not both"},
        {output->keep && !output->rotate_ns, "--keep needs --rotate"},
        {output->rotate_ns && standard, "--rotate needs a file, not standard output"},
        {output->rotate_ns && (output->append || settings->runs != 1),
         "--rotate records one long run, so it cannot go with --append or -r"},
    };
    for (size_t i = 0; i < PT_COUNT(rules); i++)
        if (rules[i].wrong)
            return pt_fail(PT_ERROR_USAGE, "%s", rules[i].why);
    PT_TRY(perf_options_check(&settings->perf));
    return pt_targets_check(&settings->targets);
}

struct pt_error *settings_parse(struct settings *settings, int argc, char **argv)
{
    *settings = (struct settings){.words = argv + 1, .period_ns = 100 * PT_MS, .runs = 1};
    struct pt_arguments arguments;
    PT_TRY(pt_options_parse(settings_groups(settings).at, true, argc, argv, &arguments));
    settings->words +=
        !!settings->stat_fd + !!settings->steps_fd + settings->terse + settings->no_merge;
    if (!settings->output.path) {
        settings->output.fd = (int)settings->stat_fd;
        settings->output.path = settings->stat_fd ? STORE_STAT_PIPE : PT_DEFAULT_FILE;
    }
    settings->help = arguments.help;
    settings->command = arguments.count ? arguments.operands : NULL;
    settings->targets.command = arguments.count || settings->steps_fd;
    settings->targets.start_disabled = settings->delay_ns;
    settings->metrics.some_tasks =
        !pt_targets_cpu_wide(&settings->targets) || settings->targets.cgroups.len;
    if (settings->topdown) {
        settings->metrics.no_thresholds = true;
        PT_TRY(pt_set_texts(&settings->metrics.names, settings->topdown));
    }
    settings->metrics.some_cpus = settings->targets.cpus.len;
    return settings->help || settings->version ? NULL : check(settings);
}

void settings_deinit(struct settings *settings)
{
    PT_EACH (event, &settings->events)
        free(event->filter);
    pt_vec_deinit(&settings->events);
    pt_vec_deinit(&settings->notes);
    pt_redact_request_deinit(&settings->output.redact);
    pt_vec_deinit(&settings->targets.cpus);
    pt_vec_deinit(&settings->targets.pids);
    pt_vec_deinit(&settings->targets.tids);
    pt_vec_deinit(&settings->targets.cgroups);
    record_metrics_deinit(&settings->metrics);
    mem_request_deinit(&settings->memory);
}

void settings_help(struct settings *settings, struct pt_buf *help)
{
    pt_buf_puts(help, "usage: perftape record [OPTIONS] [--] [COMMAND...]\n\n"
                      "Counts events, and writes a snapshot of them to a file every period.\n"
                      "Exits with the command's status, or with 125 if it fails itself.\n");
    pt_options_help(settings_groups(settings).at, help);
    pt_buf_puts(help, "\nExamples:\n"
                      "  perftape record -- make -j8\n"
                      "  perftape record -e cycles,instructions -I 10 -p 1234 --timeout 30000\n"
                      "  perftape record -r 10 --warmup 2 -o new.ptape -- ./benchmark\n"
                      "  perftape record -a -I 1000 --rotate 1h --keep 24 -o host.ptape\n"
                      "  perftape record -a -o - -- sleep 10 | perftape report --intervals -\n");
}
