/*
 * Notices when another program moves, removes or changes the output file, as log rotation or a
 * clean-up job may do during a long recording. A file that was moved is followed, and one that was
 * removed is saved from the open descriptor. A change to its content stops the recording.
 */
#pragma once

#include "lib/base/path.h"
#include "record/file.h"

/*
 * Call it before writing, and at the end. A file that was moved is followed, and one that was
 * removed is copied to a free name under the same descriptor, each with a warning. It is an error
 * if the content has changed, and nothing more may then be written.
 */
struct pt_error *file_check(struct file *file, const struct pt_log *log);
/* Only the check of the content. The first call after a write notes what later ones compare. */
struct pt_error *file_check_content(struct file *file);
/* Call it when the file has got its `path`. */
void file_track(struct file *file);
/* A new name, after `path`, for a recording that cannot stay where it is. */
struct pt_path file_spare_name(const char *path);
