/*
 * A cgroup is known by its name as it was typed, and "a/b", "/a/b/" and "/sys/fs/cgroup/a/b" are
 * all the same one. Its path is one spelling for them all, "/a/b/", in which each slash ends the
 * path of a cgroup that contains it.
 */
#pragma once

#include "lib/base/buf.h"

/* Appends the path. Only the usual mount points are recognised. */
void pt_cgroup_path(struct pt_buf *path, const char *name);
