#include "report/render/context_text.h"

#include "lib/base/number.h"

#include <stdio.h>

enum {
    TOPIC_WIDTH = 8
};

void context_text_show(const struct context_summary *summary, struct out *out)
{
    bool first = true;
    for (int topic = 0; topic < CONTEXT_TOPICS; topic++) {
        if (!summary->lines[topic].len)
            continue;
        if (first)
            out_end_line(out);
        first = false;
        pt_buf_byte(&out->buf, ' ');
        out_text(out, context_topic_name(topic), -TOPIC_WIDTH, OUT_DIM);
        pt_buf_byte(&out->buf, ' ');
        out_text(out, summary->lines[topic].at, 0, OUT_PLAIN);
        out_end_line(out);
    }
}

void context_text_add_range(const struct pt_frame_row *row, struct out *out)
{
    const struct pt_level_range *range = &row->cell->range;
    if (!pt_row_is_context(row) || !pt_cell_has_value(row->cell) || range->low == range->high)
        return;
    char numbers[3][PT_NUMBER_BYTES], text[4 * PT_NUMBER_BYTES];
    pt_print_grouped(numbers[0], range->low, 0);
    pt_print_grouped(numbers[1], range->mean, 0);
    pt_print_grouped(numbers[2], range->high, 0);
    snprintf(text, sizeof text, "  (low %s, mean %s, high %s)", numbers[0], numbers[1], numbers[2]);
    out_text(out, text, 0, OUT_DIM);
}
