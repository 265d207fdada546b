#include "record/targets/namespace.h"

#include "lib/linux/private_mount.h"
#include "lib/linux/small_file.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>

struct pt_error *pt_namespace_find_procfs(struct pt_kernel *kernel, char path[PT_PROCFS_PATH_BYTES])
{
    struct pt_buf text = {0};
    int status = pt_read_text(&text, "%s/self/status", kernel->procfs);
    /* The line has our id in each namespace, from that of this /proc inwards. */
    const char *ids = status ? NULL : strstr(pt_buf_text(&text), "\nNSpid:\t");
    ids = ids ? ids + strlen("\nNSpid:\t") : "";
    bool outer = ids[strcspn(ids, "\t\n")] == '\t';
    pt_buf_deinit(&text);
    if (status == -ENOMEM)
        return pt_fail_memory();
    int mount = outer ? pt_mount_privately("proc", false) : -1;
    kernel->foreign_procfs = status || (outer && mount < 0);
    if (mount >= 0) {
        snprintf(path, PT_PROCFS_PATH_BYTES, "/proc/self/fd/%d", mount);
        kernel->procfs = path;
    }
    return NULL;
}
