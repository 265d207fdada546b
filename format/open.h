/*
 * Opens any input that perftape reads: a recording, a perf.data file, or saved output of perf stat.
 * The format is told by the content, and each gives the same stream of records
 * (lib/model/stream.h), so commands need not know which it was.
 */
#pragma once

#include "lib/base/input.h"
#include "lib/model/stream.h"

#define PT_DEFAULT_FILE "perf.ptape"

/*
 * One source that reads the files in turn, with one open at a time, and adds up their health.
 * "-" is standard input, and a folder stands for its recordings (format/file_list.h). The paths are
 * borrowed; the options are copied. With a `wait` among them, the last file is followed, and so are
 * the later ones of its rotated set.
 */
struct pt_error *pt_source_open(const char *const *paths, size_t count,
                                const struct pt_read_options *options, struct pt_source **source);
/* The copied options of such a source. Their hints can be set until the first record is read. */
struct pt_read_options *pt_source_options(struct pt_source *source);
/* For an input that is open already. It and the options are borrowed. */
struct pt_error *pt_source_over(struct pt_input *input, const struct pt_read_options *options,
                                struct pt_source **source);
