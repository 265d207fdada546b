/* The payload of a schema block. */
#pragma once

#include "lib/base/buf.h"
#include "lib/base/cursor.h"
#include "lib/model/schema.h"

void pt_schema_encode(struct pt_buf *out, const struct pt_schema *schema);
/* Replaces `schema`, which is left alone on failure. With `grows`, the new one must extend it. */
struct pt_error *pt_schema_decode(struct pt_cursor in, bool grows, struct pt_schema *schema);
