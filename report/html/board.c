#include "report/html/board.h"

#include "lib/base/parse.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

enum {
    MOST_TICKS = 7
};

static double seconds(uint64_t ns)
{
    return (double)ns / PT_SECOND;
}

static uint64_t shown_ns(const struct board_lane *lane, uint64_t time_ns)
{
    return time_ns - PT_MIN(time_ns, lane->origin_ns);
}

long board_x(const struct board *board, const struct board_lane *lane, uint64_t time_ns)
{
    uint64_t at_ns = PT_MIN(PT_MAX(shown_ns(lane, time_ns), board->start_ns), board->end_ns);
    return lround(BOARD_WIDTH * (double)(at_ns - board->start_ns) /
                  (double)(board->end_ns - board->start_ns));
}

static void add_seconds(struct pt_buf *buf, uint64_t ns)
{
    char text[PT_NUMBER_BYTES];
    pt_print_fixed(text, ns / 1000, 6);
    pt_buf_puts(buf, text);
}

void board_json_times(const struct board *board, const struct board_lane *lane,
                      const struct strip *strip)
{
    pt_buf_puts(board->buf, "\"times\":[");
    PT_EACH (slot, &strip->slots) {
        pt_buf_puts(board->buf, slot == strip->slots.at ? "" : ",");
        add_seconds(board->buf, shown_ns(lane, slot->start_ns));
        pt_buf_byte(board->buf, ',');
        add_seconds(board->buf, shown_ns(lane, slot->end_ns));
    }
    pt_buf_byte(board->buf, ']');
}

struct html_number board_unit(const struct strip_track *track)
{
    struct html_number unit;
    snprintf(unit.text, sizeof unit.text, "%.60s%s",
             *track->unit || track->event == PT_NONE ? track->unit
             : track->rate                           ? "events"
                                                     : "level",
             track->rate ? "/s" : "");
    return unit;
}

void board_open_plot(const struct board *board, const char *name)
{
    html_put(board->buf,
             "<div class=\"plot\"><svg viewBox=\"0 0 %d %d\" preserveAspectRatio=\"none\" "
             "role=\"img\" aria-label=\"%s over time\">",
             BOARD_WIDTH, BOARD_HEIGHT, name);
}

void board_close_plot(const struct board *board)
{
    html_put(board->buf, "<use href=\"#marks-%u\"/></svg></div>\n", board->id);
}

static void widen(struct board *board, const struct board_lane *lane, struct strip_slot time)
{
    board->start_ns = PT_MIN(board->start_ns, shown_ns(lane, time.start_ns));
    board->end_ns = PT_MAX(board->end_ns, shown_ns(lane, time.end_ns));
}

static void measure(struct board *board)
{
    board->start_ns = UINT64_MAX;
    board->end_ns = 0;
    for (const struct board_lane *lane = board->lanes; lane < board->lanes + board->lane_count;
         lane++) {
        PT_EACH (slot, &lane->run->lines.slots)
            widen(board, lane, *slot);
        PT_EACH (mark, &lane->run->breaks.list)
            widen(board, lane, mark->time);
    }
}

static void write_ticks(const struct board *board)
{
    double start = seconds(board->start_ns), span = seconds(board->end_ns - board->start_ns);
    double step = html_round_up(span / MOST_TICKS), first = ceil(start / step) * step;
    pt_buf_puts(board->buf, "<div class=\"row\"><span class=\"label\">Time</span>"
                            "<div class=\"axis\">");
    for (int i = 0; i <= MOST_TICKS && first + i * step <= start + span; i++) {
        char text[PT_NUMBER_BYTES];
        pt_print_grouped(text, first + i * step, (unsigned)fmax(0, -floor(log10(step))));
        html_put(board->buf, "<span style=\"left:%.2f%%\">%s s</span>",
                 100 * (first + i * step - start) / span, text);
    }
    pt_buf_puts(board->buf, "</div></div>\n");
}

static void write_marks(const struct board *board, const struct board_lane *lane, bool phases)
{
    const struct marks *marks = phases ? &lane->run->phases : &lane->run->breaks;
    if (!marks->list.len)
        return;
    html_put(board->buf, "<div class=\"row\"><span class=\"label\">%s%s%s</span><div class=\"%s\">",
             phases ? "Phase" : "Not counted", *lane->label ? ": " : "", lane->label,
             phases ? "marks" : "marks breaks");
    PT_EACH (mark, &marks->list) {
        double left = 100.0 * board_x(board, lane, mark->time.start_ns) / BOARD_WIDTH;
        double right = 100.0 * board_x(board, lane, mark->time.end_ns) / BOARD_WIDTH;
        const char *several = phases ? "several phases" : "several gaps or pauses";
        html_put(board->buf, "<span style=\"left:%.3f%%;width:%.3f%%\">%s</span>", left,
                 right - left, mark->mixed ? several : mark->name);
    }
    pt_buf_puts(board->buf, "</div></div>\n");
}

/* Drawn once, and used by every chart. */
static void define_overlay(const struct board *board)
{
    struct pt_buf *buf = board->buf;
    html_put(buf, "<svg class=\"defs\" aria-hidden=\"true\"><g id=\"marks-%u\">", board->id);
    for (const struct board_lane *lane = board->lanes; lane < board->lanes + board->lane_count;
         lane++) {
        pt_buf_puts(buf, "<path class=\"break\" d=\"");
        PT_EACH (mark, &lane->run->breaks.list)
            pt_buf_printf(buf, "M%ld 0H%ldV%dH%ldz", board_x(board, lane, mark->time.start_ns),
                          board_x(board, lane, mark->time.end_ns), BOARD_HEIGHT,
                          board_x(board, lane, mark->time.start_ns));
        pt_buf_puts(buf, "\"/><path class=\"boundary\" d=\"");
        PT_EACH (mark, &lane->run->phases.list)
            if (!mark->mixed && board->lane_count == 1)
                pt_buf_printf(buf, "M%ld 0V%d", board_x(board, lane, mark->time.start_ns),
                              BOARD_HEIGHT);
        pt_buf_puts(buf, "\"/>");
    }
    pt_buf_puts(buf, "</g></svg>\n");
}

static void write_legend(const struct board *board)
{
    unsigned flags = 0;
    bool thinned = false, breaks = false;
    pt_buf_puts(board->buf, "<ul class=\"legend\">");
    for (size_t i = 0; i < board->lane_count; i++) {
        const struct history_run *run = board->lanes[i].run;
        thinned |= run->lines.grain_ns > 0;
        breaks |= run->breaks.list.len > 0;
        PT_EACH (track, &run->lines.tracks) {
            struct strip_point whole = strip_whole(track);
            flags |= whole.seconds > 0 ? whole.flags : 0;
        }
        if (board->lane_count > 1)
            html_put(board->buf, "<li class=\"lane%zu\">%s</li>", i, board->lanes[i].label);
    }
    const struct {
        bool shown;
        const char *kind, *text;
    } keys[] = {
        {thinned, "band", "lowest to highest of the merged intervals, around their mean"},
        {flags & STRIP_SCALED, "scaled",
         "scaled: counted for part of the time (bar at the bottom)"},
        {flags & STRIP_MISSING, "missing", "partial, or without a value (bar at the top)"},
        {breaks, "break", "gap or pause"},
    };
    for (size_t i = 0; i < PT_COUNT(keys); i++)
        if (keys[i].shown)
            html_put(board->buf, "<li class=\"%s\">%s</li>", keys[i].kind, keys[i].text);
    pt_buf_puts(board->buf, "</ul>\n");
}

/* The track in `strip` that is the same as one of another run, if it is named twice too. */
static const struct strip_track *
counterpart(const struct strip *own, const struct strip_track *track, const struct strip *strip)
{
    size_t repeat = 0;
    for (const struct strip_track *earlier = own->tracks.at; earlier < track; earlier++)
        repeat += !strcmp(earlier->name, track->name) && earlier->rate == track->rate;
    PT_EACH (other, &strip->tracks)
        if (!strcmp(other->name, track->name) && other->rate == track->rate && !repeat--)
            return strcmp(other->unit, track->unit) ? NULL : other;
    return NULL;
}

static void write_charts(const struct board *board, size_t lane)
{
    const struct strip *own = &board->lanes[lane].run->lines;
    PT_EACH (track, &own->tracks) {
        const struct strip_track *tracks[DIFF_SIDES] = {0};
        for (size_t i = 0; i < board->lane_count; i++)
            tracks[i] = counterpart(own, track, &board->lanes[i].run->lines);
        if (!lane || !tracks[0])
            chart_write(board, tracks);
    }
    if (own->full)
        html_put(board->buf,
                 "<p class=\"hint\">Only the first %zu are drawn. Choose others with "
                 "-e and -M.</p>\n",
                 own->most_tracks);
}

static void write_data(const struct board *board)
{
    struct pt_buf *buf = board->buf;
    pt_buf_printf(buf, "<script type=\"application/json\">{\"start\":%.9f,\"end\":%.9f,\"lanes\":[",
                  seconds(board->start_ns), seconds(board->end_ns));
    for (size_t i = 0; i < board->lane_count; i++) {
        pt_buf_puts(buf, i ? ",{\"label\":" : "{\"label\":");
        html_json_text(buf, board->lanes[i].label);
        pt_buf_byte(buf, ',');
        board_json_times(board, &board->lanes[i], &board->lanes[i].run->lines);
        pt_buf_byte(buf, '}');
    }
    pt_buf_puts(buf, "]}</script>\n");
}

struct pt_error *board_write(struct board *board)
{
    struct pt_buf *buf = board->buf;
    measure(board);
    pt_buf_puts(buf, "<section class=\"board\">\n<div class=\"heading\"><h2>Over time</h2>"
                     "<p class=\"controls\" hidden><span></span>"
                     "<button type=\"button\" hidden>Reset zoom</button></p></div>\n");
    write_legend(board);
    write_data(board);
    define_overlay(board);
    pt_buf_puts(buf, "<div class=\"ruler\">\n");
    for (size_t i = 0; i < 2 * board->lane_count; i++)
        write_marks(board, &board->lanes[i / 2], i % 2 == 0);
    write_ticks(board);
    pt_buf_puts(buf, "</div>\n");
    for (size_t i = 0; i < board->lane_count; i++)
        write_charts(board, i);
    PT_TRY(heat_write(board));
    pt_buf_puts(buf, "</section>\n");
    return NULL;
}
