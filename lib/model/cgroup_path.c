#include "lib/model/cgroup_path.h"

#include <string.h>

static const char *after_mount(const char *name)
{
    static const char *const mounts[] = {"/sys/fs/cgroup/perf_event", "/sys/fs/cgroup/unified",
                                         "/sys/fs/cgroup"};
    for (size_t i = 0; i < PT_COUNT(mounts); i++) {
        size_t size = strlen(mounts[i]);
        if (!strncmp(name, mounts[i], size) && (!name[size] || name[size] == '/'))
            return name + size;
    }
    return name;
}

void pt_cgroup_path(struct pt_buf *path, const char *name)
{
    pt_buf_puts(path, "/");
    size_t root = path->len, size;
    for (name = after_mount(name); *(name += strspn(name, "/")); name += size) {
        size = strcspn(name, "/");
        if (size > 2 || strspn(name, ".") < size) {
            pt_buf_add(path, name, size);
            pt_buf_puts(path, "/");
        } else if (size == 2 && path->len > root) {
            while (--path->len > root && path->at[path->len - 1] != '/')
                continue;
        }
    }
}
