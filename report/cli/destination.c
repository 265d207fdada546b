#include "report/cli/destination.h"

#include "format/file_list.h"
#include "format/vendor/vendor.h"
#include "lib/base/path.h"
#include "report/cli/heap.h"

#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

struct destination {
    const char *path; /* "-" is standard output */
    struct stat status;
};

static bool identify(const char *path, int standard_fd, struct stat *status)
{
    return !(strcmp(path, "-") ? stat(path, status) : fstat(standard_fd, status));
}

/* Which files of such a folder are read depends on the recording's CPU, so any of them counts. */
static bool is_metric_file_under(const char *path, const struct stat *folder)
{
    char real[PATH_MAX];
    if (!realpath(path, real))
        return false;
    const char *name = basename(real), *dot = strrchr(name, '.');
    if (strcmp(name, "mapfile.csv") != 0 && (!dot || strcasecmp(dot, ".json") != 0))
        return false;
    for (char *slash; (slash = strrchr(real, '/'));) {
        struct stat parent;
        *slash = '\0';
        if (!stat(*real ? real : "/", &parent) && pt_same_file(&parent, folder))
            return true;
    }
    return false;
}

static struct pt_error *check_file(const struct destination *output, const char *input)
{
    struct stat status;
    if (!identify(input, STDIN_FILENO, &status) || !pt_same_file(&status, &output->status))
        return NULL;
    return pt_fail(PT_ERROR_USAGE,
                   "cannot write to %s: it is the same file as the input %s; write to another file",
                   strcmp(output->path, "-") ? output->path : "standard output",
                   strcmp(input, "-") ? input : "on standard input");
}

static struct pt_error *check_files(const struct destination *output, const struct inputs *files)
{
    struct pt_file_list list;
    struct pt_error *error = pt_file_list_init(&list, files->paths, files->count);
    for (size_t i = 0; !error && i < list.paths.len; i++)
        error = check_file(output, list.paths.at[i]);
    pt_file_list_deinit(&list);
    return error;
}

static struct pt_error *check_other(const struct destination *output, const char *input)
{
    struct stat status;
    if (!stat(input, &status) && is_metric_file_under(output->path, &status))
        return pt_fail(PT_ERROR_USAGE,
                       "cannot write to %s: it is among the metric files in the input %s; write "
                       "to a file outside that folder",
                       output->path, input);
    return check_file(output, input);
}

static struct pt_error *check_environment(const struct destination *output)
{
    const char *list = getenv(PT_METRICS_VARIABLE);
    while (list && *(list += strspn(list, ":"))) {
        char path[PATH_MAX];
        int size = (int)strcspn(list, ":");
        snprintf(path, sizeof path, "%.*s", size, list);
        PT_TRY(check_other(output, path));
        list += size;
    }
    return NULL;
}

static struct pt_error *check(const char *path, const struct inputs *files,
                              const pt_strings *others)
{
    struct destination output = {.path = path};
    /* A terminal or a device can well be both, and loses nothing. */
    if (!identify(path, STDOUT_FILENO, &output.status) || !S_ISREG(output.status.st_mode))
        return NULL;
    if (files)
        PT_TRY(check_files(&output, files));
    for (size_t i = 0; others && i < others->len; i++)
        PT_TRY(check_other(&output, others->at[i]));
    return check_environment(&output);
}

struct pt_error *cli_out_init(struct out *out, const char *path, const struct inputs *files,
                              const pt_strings *others)
{
    *out = (struct out){.file.fd = -1};
    PT_TRY(check(path ? path : "-", files, others));
    return out_init(out, path);
}

int cli_run(const struct cli_command *command, void *settings, int argc, char **argv)
{
    struct pt_arguments arguments;
    int status;
    if (!cli_parse(command->help, command->groups, argc, argv, &arguments, &status))
        return status;
    cli_heap_use_huge_pages();
    struct inputs *files = command->files;
    files->paths = (const char *const *)arguments.operands;
    files->count = arguments.count;
    struct out out;
    struct pt_error *error = cli_out_init(&out, *command->path, files, command->others);
    files->reading.log = cli_log_for(&out);
    error = out_close(&out, error ? error : command->run(settings, &out));
    return cli_result(error, &files->health);
}
