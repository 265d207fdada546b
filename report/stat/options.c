#include "report/stat/options.h"

#include "lib/base/parse.h"
#include "lib/model/context.h"

#include <string.h>

static struct pt_error *set_core_rows(enum perf_core_rows *field, enum perf_core_rows rows)
{
    if (*field && *field != rows)
        return pt_fail(PT_ERROR_USAGE, "give --no-merge or --hybrid-merge, not both");
    *field = rows;
    return NULL;
}

static struct pt_error *by_type(void *field, const char *argument)
{
    (void)argument;
    return set_core_rows(field, PERF_TYPES_ONLY);
}

static struct pt_error *in_total(void *field, const char *argument)
{
    (void)argument;
    return set_core_rows(field, PERF_TOTAL_ONLY);
}

static struct pt_error *clear_flag(void *field, const char *argument)
{
    (void)argument;
    *(bool *)field = false;
    return NULL;
}

static struct pt_error *do_nothing(void *field, const char *argument)
{
    (void)field;
    (void)argument;
    return NULL;
}

#define AT(member) offsetof(struct stat_options, member)

static const struct pt_option printing_options[] = {
    {"field-separator", 'x', "SEP", "columns between separators, for scripts", pt_set_text,
     AT(style.separator)},
    {"json-output", 'j', NULL, "a JSON object on each line", pt_set_flag, AT(style.json)},
    {"interval-print", 'I', "MS", "print the counts of each interval as it ends", pt_set_period,
     AT(recorder.period_ns)},
    {"interval-clear", 0, NULL, "with -I: clear the screen before each interval", pt_set_flag,
     AT(style.clear_screen)},
    {"summary", 0, NULL, "with -I: the totals too", pt_set_flag, AT(style.summary)},
    {"no-csv-summary", 0, NULL, "with -x: no column that says 'summary'", pt_set_flag,
     AT(style.unlabelled_summary)},
    {"table", 0, NULL, "with -r: the elapsed time of each run", pt_set_flag, AT(style.table)},
    {"metric", 0, "NAME=EXPR", "also a formula of your own", pt_set_texts,
     AT(rows.query.metrics.formulas)},
    {"context", 0, NULL, "also the machine's, tasks' and cgroup's figures from /proc", pt_set_flag,
     AT(rows.query.context)},
    {"metric-only", 0, NULL, "no counts, and a column for each metric", pt_set_flag,
     AT(style.metrics_only)},
    {"big-num", 'B', NULL, "group digits as the locale does (the default)", clear_flag,
     AT(style.ungrouped_digits)},
    {"no-big-num", 0, NULL, "never group digits", pt_set_flag, AT(style.ungrouped_digits)},
    {"no-merge", 0, NULL, "a row for each type of core or uncore unit, and no total", by_type,
     AT(style.core_rows)},
    {"hybrid-merge", 0, NULL, "only the total over the types of core", in_total,
     AT(style.core_rows)},
    {"verbose", 'v', NULL, "also the unscaled readings, and every warning", pt_set_flag,
     AT(style.raw_readings)},
    {"quiet", 'q', NULL, "print no counts", pt_set_flag, AT(quiet)},
    {"no-metric-only", 0, NULL, "with --topdown: the counts too", pt_set_flag, AT(counts_too)},
    {"scale", 0, NULL, NULL, clear_flag, AT(rows.query.no_scale)},
    {"inherit", 0, NULL, NULL, do_nothing},
    {0},
};

static const struct pt_option output_options[] = {
    {"output", 'o', "FILE", "print here instead of to standard error", pt_set_text,
     AT(destination.path)},
    {"append", 0, NULL, "add to that file", pt_set_flag, AT(destination.append)},
    {"log-fd", 0, "FD", "print to this file descriptor", pt_set_text, AT(destination.fd)},
    {"save", 0, "FILE", "also keep the recording; an existing file becomes FILE.old", pt_set_text,
     AT(destination.save)},
    {0},
};

/* The recorder's options that mean something else here, or that only stat itself may give. */
static bool is_withheld(const struct pt_option *option)
{
    static const char *const names[] = {"output", "append", "quiet", "version", "steps-fd"};
    for (size_t i = 0; i < PT_COUNT(names); i++)
        if (!strcmp(option->name, names[i]))
            return true;
    return !strncmp(option->name, "stat-", strlen("stat-"));
}

/* Where one option goes. */
struct route {
    const struct pt_option *own, *recorders; /* either can be NULL */
    char *own_target, *recorders_target;
    struct pt_buf *words;
};

/* All the options as one group, whose target is the routes. */
struct routes {
    PT_VEC(struct route) list;
    PT_VEC(struct pt_option) options;
};

static void add_word(struct pt_buf *words, const char *name, const char *argument)
{
    pt_buf_printf(words, "--%s%s%s", name, argument ? "=" : "", argument ? argument : "");
    pt_buf_byte(words, '\0');
}

static struct pt_error *follow(void *field, const char *argument)
{
    const struct route *route = field;
    if (route->own)
        PT_TRY(route->own->set(route->own_target + route->own->offset, argument));
    if (!route->recorders)
        return NULL;
    add_word(route->words, route->recorders->name, argument);
    return route->recorders->set(route->recorders_target + route->recorders->offset, argument);
}

static struct route *find_own(const struct routes *routes, const struct pt_option *option)
{
    PT_EACH (route, &routes->list)
        if (route->own && !strcmp(route->own->name, option->name))
            return route;
    return NULL;
}

static struct pt_error *add_route(struct routes *routes, const struct pt_option *option,
                                  struct route route)
{
    struct pt_option routed = *option;
    routed.set = follow;
    routed.offset = routes->list.len * sizeof route;
    /* The first to have a letter keeps it. */
    PT_EACH (earlier, &routes->options)
        if (earlier->letter == routed.letter)
            routed.letter = 0;
    PT_TRY(pt_vec_push(&routes->options, routed));
    return pt_vec_push(&routes->list, route);
}

static struct pt_error *add_recorders(struct routes *routes, const struct pt_option_group *group,
                                      struct stat_options *options)
{
    /* With these, the recorder only tells a user of perf that it does not print. */
    bool advice = group->options == options->recorder.perf.table;
    for (const struct pt_option *option = group->options; option->name; option++) {
        struct route *both = find_own(routes, option), route = both ? *both : (struct route){0};
        if (is_withheld(option) || (both && advice))
            continue;
        route = (struct route){route.own, option, route.own_target, group->target, &options->given};
        if (both)
            *both = route;
        else
            PT_TRY(add_route(routes, option, route));
    }
    return NULL;
}

struct own_groups {
    struct pt_option_group at[4];
};

static struct own_groups own_groups(struct stat_options *options)
{
    return (struct own_groups){{{"Printing", printing_options, options},
                                cli_scope_options(&options->rows),
                                {"Output", output_options, options}}};
}

static struct pt_error *make_routes(struct routes *routes, struct stat_options *options)
{
    const struct own_groups own = own_groups(options);
    for (const struct pt_option_group *group = own.at; group->options; group++)
        for (const struct pt_option *option = group->options; option->name; option++)
            PT_TRY(add_route(routes, option, (struct route){option, NULL, group->target}));
    const struct settings_groups recorders = settings_groups(&options->recorder);
    for (const struct pt_option_group *group = recorders.at; group->options; group++)
        PT_TRY(add_recorders(routes, group, options));
    return pt_vec_push(&routes->options, (struct pt_option){0});
}

/* Lists the recorder's groups, less the options that stat describes itself. */
static void add_recorders_help(struct pt_buf *help, struct stat_options *options)
{
    struct routes routes = {0};
    struct pt_error *error = make_routes(&routes, options);
    help->failed |= error != NULL;
    pt_error_destroy(error);
    const struct settings_groups recorders = settings_groups(&options->recorder);
    for (const struct pt_option_group *group = recorders.at; group->title; group++) {
        pt_buf_printf(help, "\n%s:\n",
                      strcmp(group->title, "Output") ? group->title : "With --save");
        for (const struct pt_option *option = group->options; option->name; option++)
            if (!is_withheld(option) && !find_own(&routes, option) && option->letter != 'I')
                pt_options_help(
                    (struct pt_option_group[]){{NULL, (struct pt_option[]){*option, {0}}}, {0}},
                    help);
    }
    pt_vec_deinit(&routes.list);
    pt_vec_deinit(&routes.options);
}

void stat_options_help(struct pt_buf *help)
{
    struct stat_options options = {0};
    pt_options_help(own_groups(&options).at, help);
    add_recorders_help(help, &options);
}

static bool is_scope_of_cpus(enum pt_scope scope)
{
    const char *key = view_perf_scope_key(scope);
    return key && strcmp(key, "thread") != 0;
}

/* Lists the names of -G, unless there is a pattern among them. */
static struct pt_error *list_cgroups(struct stat_options *options)
{
    const struct pt_targets_request *targets = &options->recorder.targets;
    bool patterns = targets->cgroup_patterns;
    PT_EACH (list, &targets->cgroups)
        patterns |= strpbrk(*list, "*?[") != NULL;
    for (size_t i = 0; !patterns && i < targets->cgroups.len; i++) {
        const char *list = targets->cgroups.at[i];
        char *rest = pt_arena_copy(&options->arena, list, strlen(list));
        if (!rest)
            return pt_fail_memory();
        while (rest)
            PT_TRY(pt_vec_push(&options->cgroups, strsep(&rest, ",")));
    }
    return NULL;
}

static struct pt_error *check(const struct stat_options *options)
{
    const struct settings *recorder = &options->recorder;
    const struct pt_targets_request *targets = &recorder->targets;
    const struct stat_destination *destination = &options->destination;
    const struct pt_query *query = &options->rows.query;
    const struct perf_style *style = &options->style;
    const struct {
        bool wrong;
        const char *why;
    } rules[] = {
        {style->separator && style->json, "give -x or -j, not both"},
        {style->separator && !*style->separator, "-x needs a separator, such as a comma"},
        {query->context && recorder->no_context, "give --context or --no-context, not both"},
        {destination->path && destination->fd, "give -o or --log-fd, not both"},
        {destination->save && !*destination->save, "--save needs a file's name"},
        {!query->intervals && (recorder->interval_count || style->clear_screen),
         "--interval-count and --interval-clear need -I"},
        {!query->intervals && query->per_phase,
         "perf's layouts have no column for phases: add --save, and see perftape report "
         "--per-phase"},
        {style->table && recorder->runs < 2, "--table needs -r with two runs or more"},
        {is_scope_of_cpus(query->scope) && !pt_targets_cpu_wide(targets),
         "rows for each CPU, core, socket and the like need -a or -C"},
        {query->scope == PT_SCOPE_CGROUP && !targets->cgroups.len, "--per-cgroup needs -G"},
        {targets->cgroups.len && query->scope != PT_SCOPE_CGROUP && !style->cgroup,
         "rows can be by cgroup or by another scope, not both: give -G one cgroup"},
        {!destination->save && (recorder->output.rotate_ns || recorder->output.redact.on ||
                                recorder->memory.hardware || recorder->memory.events.len),
         "--rotate, --redact, --mem and --mem-event are about the recording: add --save FILE"},
    };
    for (size_t i = 0; i < PT_COUNT(rules); i++)
        if (rules[i].wrong)
            return pt_fail(PT_ERROR_USAGE, "%s", rules[i].why);
    return NULL;
}

static void write_title(struct pt_buf *title, const struct settings *recorder)
{
    const struct pt_targets_request *targets = &recorder->targets;
    const struct {
        const char *start;
        const pt_ints *list;
    } lists[] = {{"process id '", &targets->pids},
                 {"thread id '", &targets->tids},
                 {"'CPU(s) ", &targets->cpus}};
    for (size_t i = 0; i < PT_COUNT(lists) && !title->len; i++) {
        if (lists[i].list->len) {
            pt_buf_puts(title, lists[i].start);
            pt_print_list(title, lists[i].list);
        }
    }
    if (!title->len && (targets->all_cpus || targets->cgroups.len || !recorder->command))
        pt_buf_puts(title, "'system wide");
    for (char **word = title->len ? NULL : recorder->command; word && *word; word++)
        pt_buf_printf(title, "%c%s", word == recorder->command ? '\'' : ' ', *word);
    pt_buf_byte(title, '\'');
}

static bool counts_only_named_events(const struct settings *recorder)
{
    return recorder->events.len && !recorder->detail && !recorder->metrics.names.len &&
           !recorder->topdown && !recorder->targets.per_process;
}

/* What follows for the rows and their layout from what is counted. */
static void choose_rows(struct stat_options *options)
{
    const struct settings *recorder = &options->recorder;
    const struct pt_targets_request *targets = &recorder->targets;
    struct pt_query *query = &options->rows.query;
    struct perf_style *style = &options->style;
    bool of_tasks = targets->pids.len || targets->tids.len;
    bool of_cpus = targets->all_cpus || targets->cpus.len || targets->cgroups.len;
    if (query->scope == PT_SCOPE_PROCESS_NAME) {
        options->recorder.targets.per_process = true;
        add_word(&options->given, "per-process", NULL);
    }
    query->intervals = recorder->period_ns;
    query->per_run |= !recorder->runs;
    if (targets->cgroups.len && query->scope == PT_SCOPE_ALL)
        query->scope = PT_SCOPE_CGROUP;
    style->cgroup = options->cgroups.len == 1 ? *options->cgroups.at : NULL;
    if (counts_only_named_events(recorder))
        style->cgroup_of_event = options->cgroups;
    style->metrics_only |= recorder->topdown && !options->counts_too;
    style->mean = recorder->runs > 1 && !query->per_run && !query->intervals;
    style->summary &= query->intervals;
    style->no_counts = recorder->no_events;
    style->cpu_times = recorder->command && !of_tasks && !of_cpus;
    style->no_zeros =
        (targets->per_thread || targets->per_process) && !of_tasks && !style->cpu_times;
    write_title(&options->title, recorder);
    style->title = pt_buf_text(&options->title);
}

/* Otherwise the built-in metrics that the events happen to allow would be mixed with them. */
static struct pt_error *show_only_named_metrics(struct stat_options *options)
{
    const struct settings *recorder = &options->recorder;
    pt_strings *names = &options->rows.query.metrics.names;
    PT_EACH (name, &recorder->metrics.names)
        PT_TRY(pt_vec_push(names, *name));
    return recorder->topdown ? pt_vec_push(names, recorder->topdown) : NULL;
}

static bool needs_context(const struct stat_options *options)
{
    const struct pt_query *query = &options->rows.query;
    PT_EACH (formula, &query->metrics.formulas)
        if (pt_context_is_mentioned(*formula))
            return true;
    return query->context;
}

static void write_words(struct stat_options *options)
{
    struct pt_buf *words = &options->words, *given = &options->given;
    if (!options->style.raw_readings)
        add_word(words, "stat-terse", NULL);
    if (options->style.core_rows == PERF_TYPES_ONLY)
        add_word(words, "stat-no-merge", NULL);
    pt_buf_add(words, pt_buf_text(given), given->len);
    words->failed |= given->failed;
    add_word(words, "quiet", NULL);
    if (!options->destination.save && !needs_context(options))
        add_word(words, "no-context", NULL);
    if (options->destination.save)
        add_word(words, "output", options->destination.save);
    /* Totals need few snapshots, and each one disturbs the command a little. */
    else if (!options->rows.query.intervals)
        add_word(words, "interval", "1000");
    add_word(words, "", NULL);
    for (char **word = options->recorder.command; word && *word; word++)
        pt_buf_add(words, *word, strlen(*word) + 1);
}

struct pt_error *stat_options_parse(struct stat_options *options, int argc, char **argv)
{
    struct settings *recorder = &options->recorder;
    recorder->runs = 1;
    struct routes routes = {0};
    struct pt_arguments arguments = {0};
    struct pt_error *error = make_routes(&routes, options);
    const struct pt_option_group groups[] = {{NULL, routes.options.at, routes.list.at}, {0}};
    if (!error)
        error = pt_options_parse(groups, true, argc, argv, &arguments);
    pt_vec_deinit(&routes.list);
    pt_vec_deinit(&routes.options);
    options->help = arguments.help;
    if (error || options->help)
        return error;
    const char *first = arguments.operands == argv + 1 && argc > 1 ? argv[1] : "";
    if (!strcmp(first, "record") || !strcmp(first, "report"))
        return pt_fail(PT_ERROR_USAGE, "for perf's 'stat record', use 'perftape stat --save FILE'; "
                                       "for 'stat report', 'perftape report FILE'");
    recorder->command = arguments.count ? arguments.operands : NULL;
    recorder->targets.command = arguments.count;
    PT_TRY(list_cgroups(options));
    choose_rows(options);
    if (options->style.metrics_only)
        PT_TRY(show_only_named_metrics(options));
    write_words(options);
    PT_TRY(pt_buf_check(&options->title));
    PT_TRY(pt_buf_check(&options->words));
    return check(options);
}

void stat_options_deinit(struct stat_options *options)
{
    cli_rows_deinit(&options->rows);
    settings_deinit(&options->recorder);
    pt_buf_deinit(&options->given);
    pt_buf_deinit(&options->words);
    pt_buf_deinit(&options->title);
    pt_vec_deinit(&options->cgroups);
    pt_arena_deinit(&options->arena);
}
