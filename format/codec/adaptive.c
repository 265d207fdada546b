#include "format/codec/adaptive.h"

/* Where each decision's contexts start. */
enum {
    ZERO = 0,
    SIGN = 5,
    UP = 10,
    TOP = 16,
    STEPS = 18,
    MOST_STEP = 15,
    SEEN_LIMIT = 127
};
_Static_assert(STEPS + 6 * (MOST_STEP + 1) == PT_ADAPTIVE_CONTEXTS, "contexts");

/* One walk through the decisions serves both directions: exactly one of each pair is set. */
struct walk {
    struct pt_adaptive *coder;
    uint32_t low, high, code;
    struct pt_buf *out;
    struct pt_bit_reader *in;
    struct pt_bit_writer *raw_out;
    struct pt_bit_reader *raw_in;
};

static inline uint8_t next_byte(struct pt_bit_reader *in)
{
    /* The encoder leaves off the zeros at the end. */
    if (in->at / 8 >= in->size)
        return 0;
    in->at += 8;
    return in->bytes[in->at / 8 - 1];
}

PT_INLINE bool decide(struct walk *w, unsigned context, bool bit, bool decode)
{
    __typeof__(&w->coder->contexts[0]) c = &w->coder->contexts[context];
    uint32_t one = (uint32_t)(c->bias + 32768);
    uint32_t middle = w->low + (uint32_t)((uint64_t)(w->high - w->low) * one >> 16);
    if (decode)
        bit = w->code <= middle;
    w->high = bit ? middle : w->high;
    w->low = bit ? w->low : middle + 1;
    c->seen += c->seen < SEEN_LIMIT;
    unsigned rate = pt_bit_length(c->seen + 1U);
    c->bias =
        (int16_t)(bit ? c->bias + (int)((65535 - one) >> rate) : c->bias - (int)(one >> rate));
    while (!((w->low ^ w->high) >> 24)) {
        if (decode)
            w->code = w->code << 8 | next_byte(w->in);
        else
            pt_buf_byte(w->out, (uint8_t)(w->low >> 24));
        w->low <<= 8;
        w->high = w->high << 8 | 255;
    }
    return bit;
}

/* Walks from the expected bit length to the real one. */
PT_INLINE unsigned code_length(struct walk *w, unsigned length, unsigned expected,
                               unsigned last_size, unsigned half, bool decode)
{
    bool up = decide(w, UP + 2 * last_size + half, length > expected, decode);
    unsigned at = expected + up, contexts = STEPS + (2 * last_size + up) * (MOST_STEP + 1);
    for (unsigned step = 0; up ? at < 64 : at > 1; step++, at += up ? 1 : -1U)
        if (decide(w, contexts + PT_MIN(step, MOST_STEP), at == length, decode))
            break;
    return at;
}

PT_INLINE uint64_t code_residual(struct walk *w, uint64_t residual, uint16_t *mean, uint8_t *recent,
                                 unsigned rate, bool decode)
{
    if (decide(w, ZERO + *recent, !residual, decode))
        return *recent = 0;
    bool negative = decide(w, SIGN + *recent, residual >> 63, decode);
    uint64_t size = negative ? -residual : residual;
    unsigned expected = PT_MIN(PT_MAX(*mean >> 8, 1U), 63U);
    unsigned length =
        code_length(w, pt_bit_length(size), expected, (*recent + 1U) / 2, *mean >> 7 & 1, decode);
    if (length > 1) {
        unsigned count = length - 2;
        uint64_t top = 2 + decide(w, TOP + (length > expected), size >> count & 1, decode);
        if (decode)
            size = top << count | pt_get_bits(w->raw_in, count);
        else
            pt_put_bits(w->raw_out, size - (top << count), count);
    } else {
        size = 1;
    }
    *recent = (uint8_t)(1 + 2 * (length > expected) + negative);
    *mean = pt_adapt(*mean, length, rate);
    return negative ? -size : size;
}

PT_INLINE void code_rows(struct walk w, const struct pt_lanes *lanes, bool decode)
{
    w.low = w.coder->low;
    w.high = ~w.coder->span;
    w.code = w.coder->code;
    uint64_t *residual = lanes->residuals;
    for (size_t row = 0; row < lanes->rows; row++)
        for (size_t lane = 0; lane < lanes->lanes; lane++, residual++)
            *residual = code_residual(&w, decode ? 0 : *residual, &lanes->means[lane],
                                      &lanes->recent[lane], lanes->rate, decode);
    w.coder->low = w.low;
    w.coder->span = ~w.high;
    w.coder->code = w.code;
}

void pt_adaptive_encode(struct pt_adaptive *coder, const struct pt_lanes *lanes,
                        struct pt_buf *classes, struct pt_bit_writer *raw)
{
    code_rows((struct walk){.coder = coder, .out = classes, .raw_out = raw}, lanes, false);
}

void pt_adaptive_finish(struct pt_adaptive *coder, struct pt_buf *classes)
{
    /* The ends of the range differ in their first byte, so one byte lands inside it. */
    if (coder->low)
        pt_buf_byte(classes, (uint8_t)((coder->low >> 24) + 1));
    while (classes->len && !classes->at[classes->len - 1])
        classes->len--;
}

void pt_adaptive_start(struct pt_adaptive *coder, struct pt_bit_reader *classes)
{
    *coder = (struct pt_adaptive){0};
    for (int i = 0; i < 4; i++)
        coder->code = coder->code << 8 | next_byte(classes);
}

void pt_adaptive_decode(struct pt_adaptive *coder, const struct pt_lanes *lanes,
                        struct pt_bit_reader *classes, struct pt_bit_reader *raw)
{
    code_rows((struct walk){.coder = coder, .in = classes, .raw_in = raw}, lanes, true);
}
