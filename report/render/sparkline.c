#include "report/render/sparkline.h"

#include <math.h>

void sparkline_add_bar(struct pt_buf *buf, double share)
{
    static const char *const levels[] = {"▁", "▂", "▃", "▄", "▅", "▆", "▇", "█"};
    pt_buf_puts(buf, isnan(share) ? " " : levels[lround(fmin(fmax(share, 0), 1) * 7)]);
}
