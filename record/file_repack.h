/* Replacing a finished output file by a copy in long blocks. */
#pragma once

#include "record/file.h"

/* Leaves alone a file that is not the recorder's to replace. A failure loses nothing. */
struct pt_error *file_repack(struct file *file);
