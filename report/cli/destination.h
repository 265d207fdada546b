/* Opens a command's output, unless that would destroy something that the command reads. */
#pragma once

#include "report/base/inputs.h"
#include "report/render/out.h"

/*
 * As out_init, but a usage error if the output is the same file, under any name, as an input: one
 * of `files` (NULL for none), one of `others`, which are files or folders of metric files (NULL
 * for none), or a metric file that the environment names.
 */
struct pt_error *cli_out_init(struct out *out, const char *path, const struct inputs *files,
                              const pt_strings *others);
