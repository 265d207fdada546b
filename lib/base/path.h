/* A path that can be returned and copied. */
#pragma once

#include <limits.h>
#include <stdio.h>
#include <string.h>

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
