/* One event or metric over time: a step for each slot, and a band where slots were merged. */
#pragma once

#include "report/html/chart_group.h"

struct chart {
    const struct chart_group *group;
    enum chart_store store;
    const struct pt_store_row *rows[DIFF_SIDES]; /* of each side, or NULL */

    /* Set by chart_measure. */
    const struct pt_store_row *named;
    unsigned flags;     /* of all points */
    double low, high;   /* of the values */
    double bottom, top; /* of the axis */
};

/* False if there is no value to draw. */
bool chart_measure(struct chart *chart);
void chart_write(const struct chart *chart);
