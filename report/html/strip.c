#include "report/html/strip.h"

#include "lib/base/parse.h"

#include <math.h>
#include <string.h>

enum {
    FEWEST_SLOTS = 4
};

void strip_deinit(struct strip *strip)
{
    PT_EACH (track, &strip->tracks)
        pt_vec_deinit(&track->points);
    pt_vec_deinit(&strip->tracks);
    pt_vec_deinit(&strip->slots);
    pt_keys_deinit(&strip->keys);
    pt_arena_deinit(&strip->arena);
}

static void merge(struct strip_point *into, struct strip_point point)
{
    if (point.seconds > 0) {
        into->low = into->seconds > 0 ? PT_MIN(into->low, point.low) : point.low;
        into->high = into->seconds > 0 ? PT_MAX(into->high, point.high) : point.high;
        into->sum += point.sum;
        into->seconds += point.seconds;
    }
    into->flags |= point.flags;
}

struct strip_point strip_whole(const struct strip_track *track)
{
    struct strip_point whole = {0};
    PT_EACH (point, &track->points)
        merge(&whole, *point);
    return whole;
}

static uint64_t middle(struct strip_slot slot)
{
    return slot.start_ns + (slot.end_ns - slot.start_ns) / 2;
}

bool strip_same_grain(struct strip_slot a, struct strip_slot b, uint64_t grain_ns)
{
    return grain_ns && middle(a) / grain_ns == middle(b) / grain_ns;
}

uint64_t strip_next_grain(uint64_t grain_ns, uint64_t span_ns, size_t most)
{
    if (!grain_ns)
        return span_ns / most + 1;
    return grain_ns > UINT64_MAX / 2 ? UINT64_MAX : 2 * grain_ns;
}

static void coarsen(struct strip *strip)
{
    struct strip_slot *slots = strip->slots.at;
    size_t last = 0;
    for (size_t i = 1; i < strip->slots.len; i++) {
        if (!strip_same_grain(slots[last], slots[i], strip->grain_ns))
            slots[++last] = slots[i];
        slots[last].end_ns = slots[i].end_ns;
        PT_EACH (track, &strip->tracks) {
            if (i >= track->points.len)
                continue;
            struct strip_point point = track->points.at[i];
            track->points.at[i] = (struct strip_point){0};
            merge(&track->points.at[last], point);
        }
    }
    strip->slots.len = last + 1;
    PT_EACH (track, &strip->tracks)
        track->points.len = PT_MIN(track->points.len, strip->slots.len);
}

void strip_thin(struct strip *strip, size_t parts)
{
    size_t most = PT_MIN(strip->most_slots, strip->most_points / PT_MAX(strip->tracks.len, 1));
    most = PT_MAX(most / parts, FEWEST_SLOTS);
    while (strip->slots.len > most) {
        uint64_t span_ns = strip->slots.at[strip->slots.len - 1].end_ns - strip->slots.at->start_ns;
        strip->grain_ns = strip_next_grain(strip->grain_ns, span_ns, most);
        coarsen(strip);
    }
}

static struct pt_error *advance(struct strip *strip, struct strip_slot slot)
{
    struct strip_slot *last = strip->slots.len ? &strip->slots.at[strip->slots.len - 1] : NULL;
    /* The scopes of one interval come one after another. */
    if (last && (slot.end_ns <= last->end_ns || strip_same_grain(*last, slot, strip->grain_ns))) {
        last->end_ns = PT_MAX(last->end_ns, slot.end_ns);
        return NULL;
    }
    PT_TRY(pt_vec_push(&strip->slots, slot));
    strip_thin(strip, 1);
    return NULL;
}

/* Gives PT_NONE if there is no room for another track. */
static struct pt_error *find_track(struct strip *strip, struct strip_track track, uint32_t *number)
{
    const uint32_t ids[] = {track.event, (uint32_t)track.cpu};
    const void *key = track.event == PT_NONE ? (const void *)track.name : ids;
    size_t size = track.event == PT_NONE ? strlen(track.name) : sizeof ids;
    *number = pt_keys_find(&strip->keys, key, size);
    if (*number != PT_NONE)
        return NULL;
    if (strip->tracks.len == strip->most_tracks) {
        strip->full = true;
        return NULL;
    }
    PT_TRY(pt_arena_keep(&strip->arena, &track.name));
    PT_TRY(pt_arena_keep(&strip->arena, &track.unit));
    PT_TRY(pt_keys_add(&strip->keys, key, size, number));
    return pt_vec_push(&strip->tracks, track);
}

static struct pt_error *add_cell(struct strip *strip, struct strip_track which,
                                 const struct pt_cell *cell, double seconds)
{
    if (!cell->present || cell->status == PT_NOT_SUPPORTED)
        return NULL;
    uint32_t number;
    PT_TRY(find_track(strip, which, &number));
    if (number == PT_NONE)
        return NULL;
    struct strip_point point = {.flags = cell->status == PT_SCALED    ? STRIP_SCALED
                                         : cell->status >= PT_PARTIAL ? STRIP_MISSING
                                                                      : 0};
    double value = which.rate ? cell->value / seconds : cell->value;
    if (pt_cell_has_value(cell) && fabs(value) < 1e200)
        point = (struct strip_point){value, value, value * seconds, seconds, point.flags};
    struct strip_track *track = &strip->tracks.at[number];
    if (track->points.len < strip->slots.len)
        PT_TRY(pt_vec_resize(&track->points, strip->slots.len));
    merge(&track->points.at[strip->slots.len - 1], point);
    return NULL;
}

struct pt_error *strip_add(struct strip *strip, const struct pt_frame *frame)
{
    /* A gap or a pause gets no slot, so that no line is drawn across it. */
    if (!frame->has_time || !frame->duration_ns)
        return NULL;
    PT_TRY(advance(strip, (struct strip_slot){frame->start_ns, frame->end_ns}));
    double seconds = (double)frame->duration_ns / PT_SECOND;
    for (size_t i = 0; i < frame->metric_count; i++) {
        const struct pt_metric *metric = &frame->metrics[i];
        const struct strip_track track = {metric->name, metric->unit, .event = PT_NONE};
        PT_TRY(add_cell(strip, track, &frame->metric_cells[i], seconds));
    }
    for (uint32_t i = 0; i < frame->event_count; i++) {
        const struct pt_event *event = &frame->events[i];
        const struct strip_track track = {event->name, event->unit, i, frame->place.cpu,
                                          .rate = !(event->flags & PT_EVENT_GAUGE)};
        PT_TRY(add_cell(strip, track, &frame->event_cells[i], seconds));
    }
    return NULL;
}
