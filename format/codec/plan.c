#include "format/codec/plan.h"

void pt_plan_put(struct pt_buf *out, const struct pt_plan *plan)
{
    pt_buf_byte(out, plan->coder);
    pt_buf_byte(out, plan->term_count);
    pt_buf_varint(out, pt_zigzag(plan->constant));
    if (plan->term_count)
        pt_buf_byte(out, plan->shift);
    for (const struct pt_term *term = plan->terms; term < plan->terms + plan->term_count; term++) {
        pt_buf_varint(out, term->kind + 8 * (uint64_t)term->distance);
        pt_buf_varint(out, pt_zigzag((uint64_t)term->weight));
    }
    const uint64_t coding[] = {plan->step, plan->rate,        plan->first_bits,
                               plan->bits, plan->class_bytes, plan->raw_bytes};
    for (size_t i = 0; plan->coder != PT_CODER_NONE && i < PT_COUNT(coding); i++)
        pt_buf_varint(out, coding[i]);
}

static uint64_t at_most(struct pt_cursor *in, uint64_t most)
{
    uint64_t value = pt_cursor_varint(in);
    in->failed |= value > most;
    return in->failed ? 0 : value;
}

struct pt_error *pt_plan_get(struct pt_cursor *in, struct pt_plan *plan)
{
    *plan = (struct pt_plan){.coder = (uint8_t)pt_cursor_le(in, 1), .step = 1};
    if (plan->coder > PT_CODER_ADAPTIVE)
        return pt_fail(PT_ERROR_UNSUPPORTED,
                       "written by a newer perftape (codec %u): please upgrade", plan->coder);
    plan->term_count = (uint8_t)at_most(in, PT_MOST_TERMS);
    plan->constant = pt_unzigzag(pt_cursor_varint(in));
    if (plan->term_count)
        plan->shift = (uint8_t)at_most(in, 63);
    for (struct pt_term *term = plan->terms; term < plan->terms + plan->term_count; term++) {
        uint32_t code = (uint32_t)at_most(in, UINT32_MAX);
        *term = (struct pt_term){code % 8, code / 8, (int64_t)pt_unzigzag(pt_cursor_varint(in))};
        in->failed |=
            term->kind >= PT_TERM_KINDS || pt_term_refers(term->kind) != (term->distance > 0);
    }
    if (plan->coder != PT_CODER_NONE) {
        plan->step = pt_cursor_varint(in);
        plan->rate = (uint8_t)at_most(in, PT_MOST_RATE);
        plan->first_bits = (uint8_t)at_most(in, 64);
        plan->bits = (uint8_t)at_most(in, 64);
        plan->class_bytes = (uint32_t)at_most(in, UINT32_MAX);
        plan->raw_bytes = (uint32_t)at_most(in, UINT32_MAX);
    }
    return in->failed || !plan->step ? pt_fail(PT_ERROR_DATA, "a column's plan is malformed")
                                     : NULL;
}
