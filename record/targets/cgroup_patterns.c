#include "record/targets/cgroup_patterns.h"

#include <dirent.h>
#include <errno.h>
#include <fnmatch.h>
#include <limits.h>
#include <regex.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

struct search {
    const char *mount;
    const char *glob; /* or else */
    regex_t pattern;
    struct pt_arena *arena;
    pt_strings *names;
};

/* A cgroup can have such a character in its name, and is then still taken by name. */
bool pt_cgroups_are_patterns(const char *mount, const char *names)
{
    if (!strpbrk(names, "{}[]()|*+?^$"))
        return false;
    for (size_t size; *names; names += size + !!names[size]) {
        char path[2 * PATH_MAX];
        size = strcspn(names, ",");
        snprintf(path, sizeof path, "%s/%.*s", strncmp(names, mount, strlen(mount)) ? mount : "",
                 (int)size, names);
        if (access(path, F_OK))
            return true;
    }
    return false;
}

bool pt_cgroups_is_glob(const char *mount, const char *name)
{
    return strpbrk(name, "*?[") && pt_cgroups_are_patterns(mount, name);
}

static int is_child(const struct dirent *entry)
{
    return entry->d_type == DT_DIR && strcmp(entry->d_name, ".") != 0 &&
           strcmp(entry->d_name, "..") != 0;
}

/* `name` is "" for the root. */
static struct pt_error *visit(struct search *search, const char *name)
{
    /* systemd writes backslashes into names. */
    if (search->glob ? *name && !fnmatch(search->glob, name, FNM_PATHNAME | FNM_NOESCAPE)
                     : !regexec(&search->pattern, name, 0, NULL, 0))
        PT_TRY(pt_vec_push(search->names, *name ? name : "/"));
    const char *path = pt_arena_printf(search->arena, "%s/%s", search->mount, name);
    if (!path)
        return pt_fail_memory();
    struct dirent **entries;
    int count = scandir(path, &entries, is_child, alphasort);
    if (count < 0)
        return errno == ENOENT ? NULL : pt_fail_errno(errno, "cannot list the cgroups in %s", path);
    struct pt_error *error = NULL;
    for (int i = 0; i < count; i++) {
        const char *child =
            pt_arena_printf(search->arena, "%s%s%s", name, *name ? "/" : "", entries[i]->d_name);
        if (!error)
            error = child ? visit(search, child) : pt_fail_memory();
        free(entries[i]);
    }
    free((void *)entries);
    return error;
}

struct pt_error *pt_cgroups_match(const char *mount, const char *pattern, bool glob,
                                  struct pt_arena *arena, pt_strings *names)
{
    struct search search = {mount, .arena = arena, .names = names};
    if (glob) {
        size_t size = strlen(mount);
        bool whole = !strncmp(pattern, mount, size) && pattern[size] == '/';
        search.glob = pattern + (whole ? size : 0);
        search.glob += strspn(search.glob, "/");
        return visit(&search, "");
    }
    int status = regcomp(&search.pattern, pattern, REG_NOSUB);
    if (status) {
        char why[128];
        regerror(status, &search.pattern, why, sizeof why);
        return pt_fail(PT_ERROR_USAGE, "--for-each-cgroup '%.200s': %s", pattern, why);
    }
    struct pt_error *error = visit(&search, "");
    regfree(&search.pattern);
    return error;
}
