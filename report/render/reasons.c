#include "report/render/reasons.h"

static void collect(struct reasons *reasons, const struct pt_cell *cells, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (cells[i].present && cells[i].incident)
            reasons->seen |= 1ULL << cells[i].incident;
}

void reasons_collect(struct reasons *reasons, const struct pt_frame *frame)
{
    collect(reasons, frame->event_cells, frame->event_count);
    collect(reasons, frame->metric_cells, frame->metric_count);
}

const char *reasons_next(struct reasons *reasons)
{
    uint64_t left = reasons->seen & ~reasons->said;
    if (!left)
        return NULL;
    uint32_t kind = (uint32_t)__builtin_ctzll(left);
    reasons->said |= 1ULL << kind;
    return pt_incident_reason(kind);
}

const char *reasons_beside(const struct pt_cell *cell)
{
    return cell->reason == pt_incident_reason(cell->incident) ? NULL : cell->reason;
}
