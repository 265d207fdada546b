/* Small helpers for paths, and for telling whether two names mean one file. */
#pragma once

#include <limits.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>

struct pt_path {
    char text[PATH_MAX];
};

/* "a/b/." for "a/b/c", and "." for "c". */
static inline struct pt_path pt_path_folder(const char *path)
{
    struct pt_path folder;
    snprintf(folder.text, sizeof folder.text, "%.*s.", (int)(basename(path) - path), path);
    return folder;
}

static inline bool pt_same_file(const struct stat *a, const struct stat *b)
{
    return a->st_dev == b->st_dev && a->st_ino == b->st_ino;
}

/* Whether `path` is a name of the open file. */
static inline bool pt_path_leads_to(const char *path, int fd)
{
    struct stat named, opened;
    return !stat(path, &named) && !fstat(fd, &opened) && pt_same_file(&named, &opened);
}
