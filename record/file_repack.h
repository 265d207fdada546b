/*
 * Replaces a finished output file by a smaller copy in long blocks (see format/tape/repack.c). The
 * copy gets the same permissions, and takes the file's place only once it is complete and synced.
 */
#pragma once

#include "record/file.h"

/* Leaves alone a file that is not the recorder's to replace. A failure loses nothing. */
struct pt_error *file_repack(struct file *file);
