/*
 * Finds the cgroups that the regular expressions of --for-each-cgroup match, as perf does. They are
 * POSIX basic expressions, and can match anywhere in a path such as "system.slice/cron.service".
 * The globs of -G match a whole path instead, as the shell's do.
 */
#pragma once

#include "lib/base/arena.h"
#include "lib/base/vec.h"

/* Whether these names, separated by commas, are to be read as regular expressions. */
bool pt_cgroups_are_patterns(const char *mount, const char *names);
/* Whether this name is to be read as a glob. */
bool pt_cgroups_is_glob(const char *mount, const char *name);
/* Appends the cgroups that match, each parent before its children. The root is "/". */
struct pt_error *pt_cgroups_match(const char *mount, const char *pattern, bool glob,
                                  struct pt_arena *arena, pt_strings *names);
