#include "record/targets/cgroup_watch.h"

#include "lib/linux/small_file.h"

#include <errno.h>
#include <string.h>
#include <sys/inotify.h>
#include <unistd.h>

static struct pt_error *add_steps(struct pt_cgroup_watch *watch, uint32_t cgroup, const char *path,
                                  size_t mount_size)
{
    for (const char *at = path + mount_size; *(at += strspn(at, "/")); at += strcspn(at, "/")) {
        const struct pt_cgroup_step step = {cgroup,
                                            pt_arena_copy(&watch->arena, path, (size_t)(at - path)),
                                            pt_arena_copy(&watch->arena, at, strcspn(at, "/")), -1};
        if (!step.folder || !step.name)
            return pt_fail_memory();
        PT_TRY(pt_vec_push(&watch->steps, step));
    }
    return NULL;
}

static void stop(struct pt_cgroup_watch *watch)
{
    if (watch->fd >= 0)
        close(watch->fd);
    watch->fd = -1;
}

static void watch_folders(struct pt_cgroup_watch *watch)
{
    PT_EACH (step, &watch->steps) {
        int before = step->watch;
        step->watch = inotify_add_watch(watch->fd, step->folder, IN_CREATE | IN_MOVED_TO);
        if (step->watch < 0 && errno != ENOENT)
            stop(watch);
        if (before >= 0 && before != step->watch)
            inotify_rm_watch(watch->fd, before);
    }
}

struct pt_error *pt_cgroup_watch_init(struct pt_cgroup_watch *watch,
                                      const struct pt_cgroups *cgroups)
{
    *watch = (struct pt_cgroup_watch){.fd = -1};
    for (uint32_t i = 0; i < cgroups->list.len; i++)
        PT_TRY(add_steps(watch, i, cgroups->list.at[i].path, cgroups->mount_size));
    if (watch->steps.len)
        watch->fd = inotify_init1(IN_NONBLOCK | IN_CLOEXEC);
    watch_folders(watch);
    return NULL;
}

void pt_cgroup_watch_deinit(struct pt_cgroup_watch *watch)
{
    stop(watch);
    pt_vec_deinit(&watch->steps);
    pt_arena_deinit(&watch->arena);
}

static bool count_event(struct pt_cgroup_watch *watch, const struct inotify_event *event)
{
    bool any = false;
    PT_EACH (step, &watch->steps) {
        bool named = event->len && event->wd == step->watch && !strcmp(event->name, step->name);
        /* After an overflow, any number may have been made. */
        unsigned count = event->mask & IN_Q_OVERFLOW ? 2 : named;
        step->made += count;
        any |= count;
    }
    return any;
}

void pt_cgroup_watch_read(struct pt_cgroup_watch *watch)
{
    _Alignas(struct inotify_event) char bytes[4096];
    bool any = false;
    for (ssize_t size; watch->fd >= 0 && (size = read(watch->fd, bytes, sizeof bytes)) > 0;) {
        for (const char *at = bytes; at < bytes + size;) {
            const struct inotify_event *event = (const void *)at;
            any |= count_event(watch, event);
            at += sizeof *event + event->len;
        }
    }
    if (any)
        watch_folders(watch);
}

/*
 * Whether it is certain that no task has run in it or below it; version 1 cannot tell. A running
 * task's time is added late, so the cgroup must be empty before its time is read.
 */
static bool never_ran(const struct pt_cgroup_step *step)
{
    static const char *const signs[][2] = {{"cgroup.events", "populated 0\n"},
                                           {"cpu.stat", "usage_usec 0\n"}};
    struct pt_buf text = {0};
    bool never = true;
    for (size_t i = 0; never && i < PT_COUNT(signs); i++)
        never = !pt_read_text(&text, "%s%s/%s", step->folder, step->name, signs[i][0]) &&
                !strncmp(pt_buf_text(&text), signs[i][1], strlen(signs[i][1]));
    pt_buf_deinit(&text);
    return never;
}

bool pt_cgroup_watch_missed(struct pt_cgroup_watch *watch, uint32_t cgroup, bool replaced)
{
    bool missed = false;
    PT_EACH (step, &watch->steps) {
        if (step->cgroup != cgroup)
            continue;
        bool last = step + 1 == watch->steps.at + watch->steps.len || step[1].cgroup != cgroup;
        bool is_new = step->made || (last && replaced);
        missed |= step->made > 1 || (is_new && !never_ran(step));
        step->made = 0;
    }
    return missed;
}
