#include "format/tape/order.h"

static bool is_before(uint32_t sequence, uint32_t other)
{
    return (int32_t)(sequence - other) < 0;
}

static bool is_open(const struct pt_order *order)
{
    return order->known && !order->ended;
}

/* Whether `next` shows that the piece before it, which was not due, stands there by itself. */
static bool is_stray(const struct pt_order *order, const struct pt_piece *piece,
                     const struct pt_piece *next)
{
    const struct pt_block *block = &piece->block;
    bool header = piece->kind == PT_PIECE_HEADER;
    if (next->kind == PT_PIECE_NONE)
        return false;
    bool foreign = !header && (!order->known || block->id != order->id);
    if (next->kind == PT_PIECE_HEADER)
        return foreign;
    if (foreign)
        return next->block.id != block->id || is_before(next->block.sequence, block->sequence);
    bool goes_on = is_open(order) && next->block.id == order->id &&
                   !is_before(next->block.sequence, order->sequence);
    return goes_on && (header || is_before(next->block.sequence, block->sequence));
}

struct pt_error *pt_order_check(struct pt_order *order, struct pt_scanner *scanner,
                                const struct pt_piece *piece, struct pt_order_verdict *verdict)
{
    *verdict = (struct pt_order_verdict){0};
    if (piece->kind == PT_PIECE_NONE)
        return NULL;
    const struct pt_block *block = &piece->block;
    bool header = piece->kind == PT_PIECE_HEADER;
    bool ours = !header && order->known && block->id == order->id;
    bool due = header ? !is_open(order) : ours && block->sequence == order->sequence;
    verdict->misplaced = ours && (order->ended || is_before(block->sequence, order->sequence));
    if (!due && !verdict->misplaced) {
        struct pt_piece next;
        PT_TRY(pt_scan_peek_after(scanner, piece, &next));
        verdict->misplaced = is_stray(order, piece, &next);
    }
    if (verdict->misplaced) {
        verdict->fault = "repeated, or out of order";
    } else if (header) {
        *order = (struct pt_order){.known = true, .id = piece->header.id};
    } else {
        if (!due)
            verdict->fault = ours ? "blocks are missing" : "a recording lacks its header";
        *order =
            (struct pt_order){true, block->type == PT_BLOCK_END, block->id, block->sequence + 1};
    }
    return NULL;
}
