#include "lib/replay/context_sums.h"

struct pt_last_context {
    uint64_t value, time_ns;
    uint64_t snapshot; /* at which it was read, from 0 for the start of the segment */
};

void pt_context_sums_deinit(struct pt_context_sums *sums)
{
    pt_vec_deinit(&sums->last);
    *sums = (struct pt_context_sums){0};
}

/* One series at one snapshot. */
struct change {
    struct pt_context_reading now;
    const struct pt_last_context *last;
    bool within; /* all the time since the last reading is in the window */
    uint64_t end_ns, counted_ns;
};

static void add_count(struct pt_sum *sum, const struct change *change)
{
    const struct pt_last_context *last = change->last;
    sum->enabled += change->counted_ns;
    if (!(change->now.state & PT_CONTEXT_READ) || !change->within)
        return;
    if (change->now.state & PT_CONTEXT_INCOMPLETE || change->now.value < last->value)
        sum->flags |= PT_SUM_CONTEXT_LOST;
    if (change->now.value < last->value)
        return;
    pt_sum_count(sum, change->now.value - last->value, PT_SUM_COUNTED);
    sum->running += change->end_ns - last->time_ns;
}

static void add_level(struct pt_sum *sum, struct pt_level_sum *level, const struct change *change)
{
    struct pt_context_reading now = change->now;
    if (!(now.state & PT_CONTEXT_READ)) {
        level->lacks = true;
        return;
    }
    if (now.state & PT_CONTEXT_INCOMPLETE)
        sum->flags |= PT_SUM_CONTEXT_LOST;
    if (now.state & PT_CONTEXT_ENDED) {
        sum->flags |= PT_SUM_CONTEXT_ENDED;
        level->high = change->within ? PT_MAX(level->high, (double)now.high) : level->high;
        return;
    }
    pt_level_sum_add(level, change->within ? now : pt_context_value(now.value, now.state));
}

/* A level is a sum over its cgroups at one moment. */
static void end_levels(const struct pt_layout *layout, struct pt_window_sums *window,
                       uint64_t counted_ns)
{
    PT_EACH (slot, &layout->context_level_slots) {
        struct pt_level_sum *level = &window->levels.at[*slot];
        struct pt_sum *sum = &window->slots.at[*slot];
        if (level->has_parts) {
            sum->count = level->parts.value;
            sum->flags |= PT_SUM_COUNTED | (level->lacks ? PT_SUM_CONTEXT_LOST : 0);
        }
        pt_level_sum_end_interval(level, counted_ns);
    }
}

struct pt_error *pt_context_sums_add(struct pt_context_sums *sums, const struct pt_layout *layout,
                                     const struct pt_snapshot *snapshot, const struct pt_step *step,
                                     struct pt_window_sums *window)
{
    PT_TRY(pt_vec_resize(&sums->last, layout->slot_of_context.len));
    if (window) {
        PT_TRY(pt_vec_resize(&window->slots, layout->slots.len));
        PT_TRY(pt_vec_resize(&window->levels, layout->slots.len));
    }
    bool counts = window && step->kind == PT_STEP_COUNT && !(snapshot->flags & PT_SNAPSHOT_PAUSED);
    if (!counts || window != sums->window || !window->open)
        sums->stretch_start = sums->snapshots;
    sums->window = counts ? window : NULL;
    sums->snapshots++;
    struct change change = {.end_ns = step->end_ns, .counted_ns = step->end_ns - step->start_ns};
    for (size_t i = 0; i < sums->last.len; i++) {
        struct pt_last_context *last = &sums->last.at[i];
        uint32_t slot = layout->slot_of_context.at[i];
        if (slot == PT_NONE)
            continue;
        change.now = i < snapshot->context_count ? snapshot->context[i] : pt_context_value(0, 0);
        change.last = last;
        change.within = last->snapshot >= sums->stretch_start;
        if (window)
            window->slots.at[slot].flags |= change.now.state & PT_CONTEXT_UNSUPPORTED
                                                ? PT_SUM_UNSUPPORTED
                                            : counts ? PT_SUM_CONTEXT_DUE
                                                     : PT_SUM_IDLE;
        if (counts && layout->slots.at[slot].is_level)
            add_level(&window->slots.at[slot], &window->levels.at[slot], &change);
        else if (counts)
            add_count(&window->slots.at[slot], &change);
        if (change.now.state & PT_CONTEXT_READ)
            *last = (struct pt_last_context){change.now.value, snapshot->time_ns, sums->snapshots};
    }
    if (counts)
        end_levels(layout, window, change.counted_ns);
    return NULL;
}

static uint32_t cause_of(const struct pt_sum *sum)
{
    if (sum->flags & PT_SUM_CONTEXT_LOST)
        return PT_CAUSE_CONTEXT_LOST;
    bool unread =
        sum->flags & PT_SUM_COUNTED ? sum->running < sum->enabled : sum->flags & PT_SUM_CONTEXT_DUE;
    if (!unread || sum->flags & (PT_SUM_UNSUPPORTED | PT_SUM_MISSING))
        return 0;
    return sum->flags & PT_SUM_CONTEXT_ENDED ? PT_CAUSE_CONTEXT_ENDED : PT_CAUSE_CONTEXT_UNREAD;
}

struct pt_cell pt_context_cell(const struct pt_sum *sum, const struct pt_event *event)
{
    uint32_t cause = cause_of(sum);
    struct pt_cell cell = PT_CELL(PT_MEASURED);
    if (!(sum->flags & PT_SUM_COUNTED)) {
        cell.status = sum->flags & PT_SUM_UNSUPPORTED ? PT_NOT_SUPPORTED : PT_NOT_COUNTED;
        cell.coverage = 0;
    } else if (cause || sum->flags & (PT_SUM_MISSING | PT_SUM_UNSUPPORTED)) {
        cell.status = PT_PARTIAL;
        cell.coverage = sum->enabled ? (double)sum->running / (double)sum->enabled : 1;
    }
    cell.exact = true;
    cell.decimals = (uint8_t)event->decimals;
    cell.count = sum->count;
    cell.value = pt_event_value(event, sum->count);
    pt_cell_explain(&cell, cause);
    return cell;
}
