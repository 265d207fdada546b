#include "record/targets/cgroups.h"

#include "lib/linux/small_file.h"
#include "lib/model/cgroup_path.h"
#include "record/targets/cgroup_patterns.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <mntent.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* The controller is in version 2 unless a hierarchy of version 1 has claimed it. */
static struct pt_error *find_mount(const struct pt_kernel *kernel, char mount[PATH_MAX])
{
    char line[2 * PATH_MAX];
    snprintf(line, sizeof line, "%s/mounts", kernel->procfs);
    FILE *file = setmntent(line, "r");
    if (!file)
        return pt_fail_errno(errno, "cannot read %s", line);
    *mount = 0;
    bool claimed = false;
    for (struct mntent entry; !claimed && getmntent_r(file, &entry, line, sizeof line);) {
        claimed = !strcmp(entry.mnt_type, "cgroup") && hasmntopt(&entry, "perf_event");
        if (claimed || (!*mount && !strcmp(entry.mnt_type, "cgroup2")))
            snprintf(mount, PATH_MAX, "%s", entry.mnt_dir);
    }
    endmntent(file);
    return *mount
               ? NULL
               : pt_fail(PT_ERROR_UNSUPPORTED,
                         "-G needs cgroup2, or version 1's perf_event controller, to be mounted");
}

static struct pt_error *add(struct pt_cgroups *cgroups, const char *mount, const char *name)
{
    size_t size = strlen(mount);
    bool whole = !strncmp(name, mount, size) && (!name[size] || name[size] == '/');
    const char *path =
        whole ? name
              : pt_arena_printf(&cgroups->arena, "%s%s%s", mount, *name == '/' ? "" : "/", name);
    if (!path)
        return pt_fail_memory();
    PT_TRY(pt_vec_reserve(&cgroups->fds, cgroups->fds.len + 1));
    int fd = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (fd < 0)
        return pt_fail_errno(errno, "no cgroup '%s': cannot open %s", name, path);
    struct stat status;
    uint32_t number = PT_NONE;
    struct pt_error *error = fstat(fd, &status) ? pt_fail_errno(errno, "cannot examine %s", path)
                                                : pt_keys_add(&cgroups->inodes, &status.st_ino,
                                                              sizeof status.st_ino, &number);
    if (error || number < cgroups->fds.len) {
        close(fd);
        return error;
    }
    cgroups->fds.at[cgroups->fds.len++] = fd;
    return pt_vec_push(&cgroups->list, (struct pt_cgroup){name, path, status.st_ino});
}

/* A cgroup that has gone since it matched is passed over. */
static struct pt_error *add_matches(struct pt_cgroups *cgroups, const char *mount,
                                    const char *pattern, bool glob)
{
    pt_strings names = {0};
    struct pt_error *error = pt_cgroups_match(mount, pattern, glob, &cgroups->arena, &names);
    if (!error && glob && !names.len)
        error =
            pt_fail(PT_ERROR_USAGE, "no cgroup '%.200s': nothing in %s matches", pattern, mount);
    for (size_t i = 0; !error && i < names.len; i++) {
        error = add(cgroups, mount, names.at[i]);
        if (error && pt_error_errno(error) == ENOENT) {
            pt_error_destroy(error);
            error = NULL;
        }
    }
    pt_vec_deinit(&names);
    return error;
}

struct pt_error *pt_cgroups_init(struct pt_cgroups *cgroups, const struct pt_kernel *kernel,
                                 const pt_strings *arguments, bool patterns)
{
    char mount[PATH_MAX];
    if (!arguments->len)
        return NULL;
    PT_TRY(find_mount(kernel, mount));
    cgroups->mount_size = strlen(mount);
    PT_EACH (argument, arguments) {
        char *rest = pt_arena_copy(&cgroups->arena, *argument, strlen(*argument));
        if (!rest)
            return pt_fail_memory();
        bool matching = patterns && pt_cgroups_are_patterns(mount, rest);
        while (rest) {
            const char *name = strsep(&rest, ",");
            if (!*name && !patterns)
                return pt_fail(PT_ERROR_USAGE,
                               "-G '%s' has an empty name: every event is counted in each cgroup, "
                               "and the root is /",
                               *argument);
            bool glob = !patterns && pt_cgroups_is_glob(mount, name);
            PT_TRY(glob || (matching && *name) ? add_matches(cgroups, mount, name, glob)
                                               : add(cgroups, mount, *name ? name : "/"));
        }
    }
    return cgroups->list.len
               ? NULL
               : pt_fail(
                     PT_ERROR_USAGE,
                     "no cgroup in %s matches '%.200s'. As in perf and grep, write \\| for 'or'",
                     mount, arguments->at[0]);
}

void pt_cgroups_deinit(struct pt_cgroups *cgroups)
{
    PT_EACH (fd, &cgroups->fds)
        close(*fd);
    pt_vec_deinit(&cgroups->fds);
    pt_vec_deinit(&cgroups->list);
    pt_keys_deinit(&cgroups->inodes);
    pt_arena_deinit(&cgroups->arena);
}

static bool names_show_nesting(const char *inner, const char *outer)
{
    struct pt_buf paths[2] = {0};
    pt_cgroup_path(&paths[0], inner);
    pt_cgroup_path(&paths[1], outer);
    bool shown = !strncmp(pt_buf_text(&paths[0]), pt_buf_text(&paths[1]), paths[1].len);
    pt_buf_deinit(&paths[0]);
    pt_buf_deinit(&paths[1]);
    return shown;
}

/* A cgroup inside another, which is then `outer`; or NULL. `hidden`: unless their names show it. */
static const struct pt_cgroup *find_nested(const struct pt_cgroups *cgroups, bool hidden,
                                           uint32_t *outer)
{
    PT_EACH (cgroup, &cgroups->list) {
        char path[PATH_MAX], *slash;
        snprintf(path, sizeof path, "%s", cgroup->path);
        for (struct stat status; (slash = strrchr(path + cgroups->mount_size, '/'));) {
            *slash = '\0';
            *outer = stat(path, &status) || status.st_ino == cgroup->inode
                         ? PT_NONE
                         : pt_keys_find(&cgroups->inodes, &status.st_ino, sizeof status.st_ino);
            if (*outer != PT_NONE &&
                !(hidden && names_show_nesting(cgroup->name, cgroups->list.at[*outer].name)))
                return cgroup;
        }
    }
    return NULL;
}

void pt_cgroups_warn_of_nesting(const struct pt_cgroups *cgroups, const struct pt_log *log)
{
    uint32_t outer;
    const struct pt_cgroup *inner = find_nested(cgroups, true, &outer);
    if (inner)
        pt_warn(log, "cgroup %s is inside %s, so the total has it twice: leave out the mount point",
                inner->name, cgroups->list.at[outer].name);
}

struct pt_error *pt_cgroups_check_apart(const struct pt_cgroups *cgroups)
{
    uint32_t outer;
    const struct pt_cgroup *inner = find_nested(cgroups, false, &outer);
    return inner ? pt_fail(PT_ERROR_USAGE,
                           "cgroup %s is inside %s, so --per-process would count its "
                           "processes twice: leave out one of them",
                           inner->name, cgroups->list.at[outer].name)
                 : NULL;
}

enum pt_cgroup_change pt_cgroups_refresh(struct pt_cgroups *cgroups, size_t index)
{
    struct pt_cgroup *cgroup = &cgroups->list.at[index];
    struct stat status;
    if (!stat(cgroup->path, &status) && status.st_ino == cgroup->inode)
        return PT_CGROUP_SAME;
    int fd = open(cgroup->path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (fd < 0)
        return PT_CGROUP_ABSENT;
    close(cgroups->fds.at[index]);
    cgroups->fds.at[index] = fd;
    cgroup->inode = fstat(fd, &status) ? 0 : status.st_ino;
    return PT_CGROUP_REPLACED;
}
