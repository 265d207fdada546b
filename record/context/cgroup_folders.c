#include "record/context/cgroup_folders.h"

#include "lib/linux/fields.h"
#include "lib/linux/small_file.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static const char *const controllers[CGROUP_HIERARCHIES] = {"", "cpu", "memory"};

/* `list` is separated by commas. An empty one has only "". */
static bool lists(const char *list, size_t size, const char *word)
{
    for (const char *at = list; at <= list + size;) {
        size_t length = PT_MIN(strcspn(at, ","), (size_t)(list + size - at));
        if (length == strlen(word) && !memcmp(at, word, length))
            return true;
        at += length + 1;
    }
    return false;
}

/* mountinfo writes a space as \040. */
static const char *keep_unescaped(struct pt_arena *arena, char *path)
{
    char *out = path;
    for (const char *at = path; *at; at++) {
        bool escape = *at == '\\' && strspn(at + 1, "01234567") >= 3;
        *out++ = (char)(escape ? strtol((char[]){at[1], at[2], at[3], 0}, NULL, 8) : *at);
        at += escape ? 3 : 0;
    }
    return pt_arena_copy(arena, path, (size_t)(out - path));
}

/* "37 36 0:33 / /sys/fs/cgroup/cpu rw,relatime shared:5 - cgroup cgroup rw,cpu" */
static struct pt_error *add_mount(struct cgroup_mounts *mounts, char *line)
{
    const char *type = strstr(line, " - cgroup");
    if (!type)
        return NULL;
    const char *options = strrchr(type, ' ') + 1;
    char *words[5];
    for (size_t i = 0; i < PT_COUNT(words); i++)
        words[i] = strsep(&line, " ");
    if (!line)
        return NULL;
    struct cgroup_mount mount = {keep_unescaped(&mounts->arena, words[4]),
                                 keep_unescaped(&mounts->arena, words[3]),
                                 type[strlen(" - cgroup")] != '2'};
    if (!mount.point || !mount.root)
        return pt_fail_memory();
    mount.root += !strcmp(mount.root, "/");
    /* A controller is in version 2 unless a hierarchy of version 1 has claimed it. */
    for (int i = 0; i < CGROUP_HIERARCHIES; i++)
        if (mount.version_1
                ? !mounts->at[i].version_1 && lists(options, strlen(options), controllers[i])
                : !mounts->at[i].point)
            mounts->at[i] = mount;
    return NULL;
}

struct pt_error *cgroup_mounts_find(struct cgroup_mounts *mounts, const char *procfs)
{
    struct pt_buf text = {0};
    int status = pt_read_text(&text, "%s/self/mountinfo", procfs);
    struct pt_error *error = status == -ENOMEM ? pt_fail_memory() : NULL;
    for (char *rest = status ? NULL : text.at; rest && !error;)
        error = add_mount(mounts, strsep(&rest, "\n"));
    pt_buf_deinit(&text);
    return error;
}

void cgroup_folders_deinit(struct cgroup_folders *folders)
{
    for (int i = 0; i < CGROUP_HIERARCHIES; i++)
        free(folders->paths[i]);
    *folders = (struct cgroup_folders){0};
}

/* A folder is the first `size` bytes of `path`. */
struct folder {
    const char *path;
    int size;
    bool version_1;
};

/* False if the folder lacks the controller. The limit is 0 if there is none. */
static bool read_cpu_limit(struct folder folder, struct pt_buf *text, uint64_t *millicpus)
{
    uint64_t quota = 0, period = 0;
    if (pt_read_text(text, "%.*s/%s", folder.size, folder.path,
                     folder.version_1 ? "cpu.cfs_quota_us" : "cpu.max"))
        return false;
    if (pt_fields_sum(text->at, 1, &quota) &&
        !(folder.version_1 &&
          pt_read_text(text, "%.*s/cpu.cfs_period_us", folder.size, folder.path)))
        pt_fields_sum(text->at, folder.version_1 ? 1 : 2, &period);
    *millicpus = period ? quota * 1000 / period : 0;
    return true;
}

static bool read_memory_limit(struct folder folder, struct pt_buf *text, uint64_t *bytes)
{
    if (pt_read_text(text, "%.*s/%s", folder.size, folder.path,
                     folder.version_1 ? "memory.limit_in_bytes" : "memory.max"))
        return false;
    /* Version 1 has no word for none. */
    if (!pt_fields_sum(text->at, 1, bytes) || *bytes >> 62)
        *bytes = 0;
    return true;
}

/*
 * Looks from the folder up to the mount point. Gives the size of the path with the tightest limit;
 * without any, of the nearest that could have one.
 */
static size_t find_limit(const struct cgroup_mount *mount, const char *path, struct pt_buf *text,
                         bool (*read_limit)(struct folder, struct pt_buf *, uint64_t *),
                         uint64_t *tightest)
{
    size_t found = 0, top = strlen(mount->point);
    for (size_t size = strlen(path);;) {
        uint64_t limit;
        if (read_limit((struct folder){path, (int)size, mount->version_1}, text, &limit) &&
            (!found || (limit && (!*tightest || limit < *tightest)))) {
            found = size;
            *tightest = limit;
        }
        if (size <= top)
            return found ? found : top;
        while (size > top && path[--size] != '/')
            continue;
    }
}

static struct pt_error *set_folder(const struct cgroup_mounts *mounts, int hierarchy,
                                   const char *path, size_t size, struct cgroup_folders *folders)
{
    const struct cgroup_mount *mount = &mounts->at[hierarchy];
    char *folder;
    while (size && path[size - 1] == '/')
        size--;
    if (asprintf(&folder, "%s%.*s", mount->point, (int)size, path) < 0)
        return pt_fail_memory();
    if (access(folder, F_OK)) {
        free(folder);
        return NULL;
    }
    folders->paths[hierarchy] = folder;
    struct pt_buf text = {0};
    if (hierarchy == FROM_CPU)
        folder[find_limit(mount, folder, &text, read_cpu_limit, &folders->limit_millicpus)] = '\0';
    else if (hierarchy == FROM_MEMORY)
        find_limit(mount, folder, &text, read_memory_limit, &folders->limit_bytes);
    struct pt_error *error = pt_buf_check(&text);
    pt_buf_deinit(&text);
    return error;
}

struct pt_error *cgroup_folders_at(const struct cgroup_mounts *mounts, const char *path,
                                   struct cgroup_folders *folders)
{
    cgroup_folders_deinit(folders);
    for (int i = 0; i < CGROUP_HIERARCHIES; i++)
        if (mounts->at[i].point)
            PT_TRY(set_folder(mounts, i, path, strlen(path), folders));
    return NULL;
}

/* The lines are "4:cpu,cpuacct:/path", and "0::/path" for version 2. */
static const char *find_path(const char *text, const char *controller)
{
    for (const char *list, *path; (list = strchr(text, ':')) && (path = strchr(++list, ':'));) {
        if (lists(list, (size_t)(path - list), controller))
            return path + 1;
        text = strchrnul(path, '\n');
    }
    return NULL;
}

struct pt_error *cgroup_folders_of(const struct cgroup_mounts *mounts, const char *text,
                                   struct cgroup_folders *folders)
{
    cgroup_folders_deinit(folders);
    for (int i = 0; i < CGROUP_HIERARCHIES; i++) {
        const struct cgroup_mount *mount = &mounts->at[i];
        const char *path = find_path(text, mount->version_1 ? controllers[i] : "");
        if (!mount->point || !path || strncmp(path, mount->root, strlen(mount->root)) != 0)
            continue;
        path += strlen(mount->root);
        /* Anything else is outside the part that can be seen from here. */
        if (strchr("/\n", *path) && strncmp(path, "/..", 3) != 0)
            PT_TRY(set_folder(mounts, i, path, strcspn(path, "\n"), folders));
    }
    return NULL;
}
