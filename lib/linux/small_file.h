/* Reads the small text files of sysfs and procfs. Each path is given as a printf format. */
#pragma once

#include "lib/base/buf.h"

/* Replaces `text` with a small file's content, without the white space at its end. 0 or -errno. */
int pt_read_text(struct pt_buf *text, const char *path_format, ...) PT_PRINTF(2);
/* False unless the file is there and holds a number. */
bool pt_read_int(int64_t *value, const char *path_format, ...) PT_PRINTF(2);
