/* The page of a history: its gates, what changed at which point, and a picture of each series. */
#pragma once

#include "report/history/result.h"
#include "report/render/out.h"

/* Appends a whole document. */
struct pt_error *html_history_page(struct out *out, const struct history *history);
