#include "lib/linux/private_mount.h"

#include <linux/mount.h>
#include <stddef.h>
#include <sys/syscall.h>
#include <unistd.h>

int pt_mount_privately(const char *type, bool read_only)
{
    int context = (int)syscall(SYS_fsopen, type, FSOPEN_CLOEXEC), fd = -1;
    if (context < 0)
        return -1;
    if (!syscall(SYS_fsconfig, context, FSCONFIG_CMD_CREATE, NULL, NULL, 0))
        fd = (int)syscall(SYS_fsmount, context, FSMOUNT_CLOEXEC, read_only ? MOUNT_ATTR_RDONLY : 0);
    close(context);
    return fd;
}
