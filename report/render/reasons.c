#include "report/render/reasons.h"

void reasons_collect(struct reasons *reasons, const struct pt_frame *frame)
{
    PT_EACH (row, &frame->rows)
        if (row->cell->present && row->cell->incident)
            reasons->seen |= 1ULL << row->cell->incident;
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
