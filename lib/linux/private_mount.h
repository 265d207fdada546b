/*
 * Mounts a kernel file system that is missing, or wrong for us, without changing the machine. The
 * mount is attached nowhere, so only this process sees it, through /proc/self/fd, and it goes away
 * with its descriptor.
 */
#pragma once

#include <stdbool.h>

/* `type` is a name such as "tracefs". Gives the descriptor, or -1. It needs CAP_SYS_ADMIN. */
int pt_mount_privately(const char *type, bool read_only);
