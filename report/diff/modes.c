#include "report/diff/modes.h"

/* Sets of modes, with a bit for each. */
struct diff_event_modes {
    uint32_t here;       /* in the segment that is being added */
    uint32_t shared;     /* in all earlier segments that have the event */
    enum diff_side side; /* of the latest of those */
};

enum {
    PLAIN = 1 /* the set of the one mode that counts everywhere */
};

void diff_modes_deinit(struct diff_modes *modes)
{
    pt_vec_deinit(&modes->events);
    pt_vec_deinit(&modes->here);
}

static struct diff_identity first_of(uint32_t base, uint32_t set)
{
    return (struct diff_identity){.base = base, .mode = (uint32_t)__builtin_ctz(set)};
}

static void compare_with_earlier(struct diff_modes *modes, enum diff_side side, uint32_t base)
{
    struct diff_event_modes *event = &modes->events.at[base];
    /* Formulas prefer the plain event. */
    uint32_t used = event->here & PLAIN ? PLAIN : event->here;
    if (event->shared && !(event->shared & used) &&
        (!modes->unlike || base < modes->clash[0].base)) {
        modes->unlike = true;
        modes->clash[0] = first_of(base, event->shared);
        modes->clash[1] = first_of(base, used);
        modes->clash_sides[0] = event->side;
        modes->clash_sides[1] = side;
    }
    *event = (struct diff_event_modes){.shared = event->shared ? event->shared & used : used,
                                       .side = side};
}

struct pt_error *diff_modes_add(struct diff_modes *modes, enum diff_side side,
                                const struct pt_schema *schema)
{
    modes->here.len = 0;
    PT_EACH (event, &schema->events) {
        struct diff_identity identity;
        if (event->flags & PT_EVENT_NOT_SUPPORTED || modes->unlike)
            continue;
        PT_TRY(diff_identify(modes->names, event, &identity));
        PT_TRY(pt_vec_resize(&modes->events, modes->names->words.list.len));
        if (!modes->events.at[identity.base].here)
            PT_TRY(pt_vec_push(&modes->here, identity.base));
        modes->events.at[identity.base].here |= 1U << identity.mode;
    }
    PT_EACH (base, &modes->here)
        compare_with_earlier(modes, side, *base);
    return NULL;
}

struct pt_error *diff_modes_report(const struct diff_modes *modes, struct diff_result *result)
{
    if (!modes->unlike)
        return NULL;
    bool one_side = modes->clash_sides[0] == modes->clash_sides[1];
    struct pt_buf text = {0};
    pt_buf_printf(&text, "%s was counted ", diff_base_name(modes->names, modes->clash[0]));
    diff_add_mode(&text, modes->clash[0].mode);
    pt_buf_printf(&text, " in %s%s, but ", one_side ? "some runs of " : "",
                  diff_side_name(modes->clash_sides[0]));
    diff_add_mode(&text, modes->clash[1].mode);
    pt_buf_printf(&text,
                  " in %s; counts of different modes are not compared with each other, and no "
                  "metric is tested (record both with the same modifiers, such as :u)",
                  one_side ? "others" : diff_side_name(modes->clash_sides[1]));
    return diff_result_add(result, &result->warnings, &text);
}
