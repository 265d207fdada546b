#include "format/api/row.h"

const char *pt_row_name(const struct pt_row *row)
{
    return row->name;
}

const char *pt_row_unit(const struct pt_row *row)
{
    return row->unit;
}

const char *pt_row_scope(const struct pt_row *row)
{
    return row->scope;
}

const char *pt_row_phase(const struct pt_row *row)
{
    return row->phase;
}

const char *pt_row_case(const struct pt_row *row)
{
    return row->case_name;
}

int pt_row_is_metric(const struct pt_row *row)
{
    return row->metric;
}

unsigned pt_row_run(const struct pt_row *row)
{
    return row->run;
}

enum pt_status pt_row_status(const struct pt_row *row)
{
    return row->cell.status;
}

int pt_row_value(const struct pt_row *row, double *value)
{
    if (!pt_cell_has_value(&row->cell))
        return 0;
    *value = row->cell.value;
    return 1;
}

int pt_row_time(const struct pt_row *row, uint64_t *start_ns, uint64_t *end_ns)
{
    if (!row->has_time)
        return 0;
    *start_ns = row->start_ns;
    *end_ns = row->end_ns;
    return 1;
}

int pt_row_spread(const struct pt_row *row, unsigned *runs, double *stddev)
{
    if (row->cell.stddev < 0)
        return 0;
    *runs = row->cell.runs;
    *stddev = row->cell.stddev;
    return 1;
}

int pt_row_raw(const struct pt_row *row, struct pt_reading *sums)
{
    const struct pt_cell *cell = &row->cell;
    if (!cell->has_raw || (cell->raw | cell->enabled | cell->running) >> 64)
        return 0;
    *sums =
        (struct pt_reading){(uint64_t)cell->raw, (uint64_t)cell->enabled, (uint64_t)cell->running};
    return 1;
}
