/* Shows what explain found: as sentences for people, or as rows for programs. */
#pragma once

#include "report/base/inputs.h"
#include "report/explain/result.h"
#include "report/render/out.h"

/* `files` are named in the commands that it suggests. Not for HTML. */
struct pt_error *explain_render(const struct explain_result *result, const struct inputs *files,
                                struct out *out, enum out_format format);
/* Appends "15:55:10 to 15:55:14", "from 12.5 s on" or "throughout". */
void explain_when(struct pt_buf *text, const struct explain_result *result,
                  const struct explain_finding *finding);
/* Appends advice, or a command that shows more. */
void explain_next_step(struct pt_buf *text, const struct explain_result *result,
                       const struct explain_finding *finding, const struct inputs *files);
/* Appends what is said below the findings, or in place of them. */
void explain_conclusion(struct pt_buf *text, const struct explain_result *result);
