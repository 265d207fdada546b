#include "record/targets/request.h"

#include "lib/base/parse.h"
#include "lib/model/facts.h"

static bool names_cpus(const struct pt_targets_request *request)
{
    return request->all_cpus || request->cpus.len || request->cgroups.len;
}

bool pt_request_names_tasks(const struct pt_targets_request *request)
{
    return request->pids.len || request->tids.len;
}

bool pt_request_follows_command(const struct pt_targets_request *request)
{
    return request->command && !names_cpus(request) && !pt_request_names_tasks(request);
}

bool pt_request_counts_cpus(const struct pt_targets_request *request)
{
    return !pt_request_names_tasks(request) && !pt_request_follows_command(request);
}

bool pt_request_separates_tasks(const struct pt_targets_request *request)
{
    return request->per_thread || request->per_process;
}

bool pt_targets_cpu_wide(const struct pt_targets_request *request)
{
    return !request->per_thread && pt_request_counts_cpus(request);
}

struct pt_error *pt_targets_check(const struct pt_targets_request *request)
{
    if (pt_request_names_tasks(request) && names_cpus(request))
        return pt_fail(PT_ERROR_USAGE,
                       "-p and -t follow tasks, while -a, -C and -G count CPUs: choose one kind");
    if (request->per_thread && (request->cpus.len || request->cgroups.len))
        return pt_fail(PT_ERROR_USAGE, "--per-thread goes with a command, -p, -t or -a, but not "
                                       "with -C or -G: use --per-process there");
    if (request->children && !request->pids.len)
        return pt_fail(PT_ERROR_USAGE,
                       "--children needs -p: other targets include children anyway");
    if (pt_list_has(&request->pids, 0) || pt_list_has(&request->tids, 0))
        return pt_fail(PT_ERROR_USAGE, "0 is not the id of a process or thread");
    return NULL;
}

static void add_list(struct pt_buf *text, const char *noun, const pt_ints *list)
{
    if (!list->len)
        return;
    pt_buf_printf(text, "%s%s%s ", text->len ? " and " : "", noun, list->len > 1 ? "s" : "");
    pt_print_list(text, list);
}

struct pt_error *pt_request_describe(const struct pt_targets_request *request,
                                     struct pt_schema *schema)
{
    struct pt_buf text = {0};
    PT_EACH (names, &request->cgroups)
        pt_buf_printf(&text, "%s%s", text.len ? "," : "cgroup ", *names);
    add_list(&text, "CPU", &request->cpus);
    add_list(&text, "pid", &request->pids);
    if (request->children)
        pt_buf_puts(&text, " with children");
    add_list(&text, "tid", &request->tids);
    if (pt_request_follows_command(request))
        pt_buf_puts(&text, "command");
    if (!text.len)
        pt_buf_puts(&text, request->per_thread ? "all threads" : "all CPUs");
    const char *words = pt_buf_text(&text);
    struct pt_error *error = pt_buf_check(&text);
    if (!error)
        error = pt_fact_set(schema, PT_FACT_TARGET, words);
    pt_buf_deinit(&text);
    return error;
}
