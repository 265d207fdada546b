#include "report/cli/when.h"

#include "format/file_list.h"
#include "format/outline.h"
#include "lib/base/parse.h"
#include "lib/replay/timeline.h"
#include "report/base/clock_time.h"

#include <string.h>

/* One end of a range. */
struct bound {
    enum {
        OPEN,
        OF_RUN,     /* `ns` from the start of each run */
        BEFORE_END, /* `ns` before the end */
        LENGTH,     /* `ns` after START */
        CLOCK,
        ALONE, /* there is no END: START names a second, a minute or a day */
    } kind;
    uint64_t ns;
    struct clock_time clock;
};

struct bounds {
    struct bound start, end;
};

static bool parse_bound(const char *text, size_t size, struct bound *bound)
{
    for (; size && *text == ' '; size--)
        text++;
    while (size && text[size - 1] == ' ')
        size--;
    *bound = (struct bound){.kind = size ? CLOCK : OPEN};
    if (!size || clock_time_parse(text, size, &bound->clock))
        return true;
    bound->kind = *text == '-' ? BEFORE_END : *text == '+' ? LENGTH : OF_RUN;
    size_t sign = bound->kind != OF_RUN;
    return pt_parse_duration(text + sign, size - sign, PT_SECOND, &bound->ns) &&
           (!sign || bound->ns <= INT64_MAX);
}

static bool has(const struct bounds *bounds, unsigned kind)
{
    return bounds->start.kind == kind || bounds->end.kind == kind;
}

static struct pt_error *parse(const char *text, struct bounds *bounds)
{
    struct bound *start = &bounds->start, *end = &bounds->end;
    size_t size = strcspn(text, ",");
    *end = (struct bound){OPEN};
    bool good = parse_bound(text, size, start) && start->kind != LENGTH &&
                (text[size] ? parse_bound(text + size + 1, strlen(text + size + 1), end)
                            : start->kind == CLOCK || start->kind == BEFORE_END);
    if (!good)
        return pt_fail(PT_ERROR_USAGE,
                       "'%s' is not START,END, such as 1.5,10 in seconds, 15:55:10,+30s, "
                       "2026-12-25T15:55:10Z, or -5m, from the end",
                       text);
    if (!text[size] && start->kind == CLOCK)
        end->kind = ALONE;
    if (has(bounds, CLOCK) && has(bounds, OF_RUN))
        return pt_fail(PT_ERROR_USAGE,
                       "'%s' has a clock time and seconds of a run; a length is written as +30s",
                       text);
    return NULL;
}

static struct pt_error *ends_too_early(const char *text)
{
    return pt_fail(PT_ERROR_USAGE, "'%s' ends before it starts", text);
}

/* Any bound but a clock time, in a run or on a timeline that ends at `end_ns`. */
static uint64_t place_bound(const struct bound *bound, uint64_t start_ns, uint64_t end_ns)
{
    if (bound->kind == BEFORE_END)
        return end_ns - PT_MIN(bound->ns, end_ns);
    return bound->kind == LENGTH ? start_ns + bound->ns : bound->ns;
}

static struct pt_range place_bounds(const struct bounds *bounds, uint64_t end_ns)
{
    const struct bound *start = &bounds->start, *end = &bounds->end;
    uint64_t from_ns = place_bound(start, 0, end_ns);
    uint64_t until_ns = end->kind == OPEN ? UINT64_MAX : place_bound(end, from_ns, end_ns);
    /* A length counts from START even if that is before the run began. */
    if (start->kind == BEFORE_END && end->kind == LENGTH)
        until_ns = place_bound(start, 0, end_ns + end->ns);
    return (struct pt_range){from_ns, PT_MAX(from_ns, until_ns)};
}

struct pt_error *cli_set_time(void *field, const char *argument)
{
    struct pt_query *query = field;
    struct bounds bounds;
    PT_TRY(parse(argument, &bounds));
    bool plain = !has(&bounds, CLOCK) && !has(&bounds, BEFORE_END);
    query->when.typed = plain ? NULL : argument;
    /* In the run that suits the range best: a short one for "-5m,10", and otherwise a long one. */
    const struct pt_range range = place_bounds(&bounds, bounds.end.kind == OF_RUN ? 0 : INT64_MAX);
    if (!has(&bounds, CLOCK) && range.until_ns <= range.from_ns)
        return ends_too_early(argument);
    query->from_ns = plain ? range.from_ns : 0;
    query->until_ns = plain && bounds.end.kind != OPEN ? range.until_ns : 0;
    return NULL;
}

struct pt_error *cli_set_clock(void *query, const char *argument)
{
    return pt_set_flag(&((struct pt_query *)query)->when.clock, argument);
}

struct settling {
    struct pt_query *query;
    const struct inputs *files;
    struct bounds bounds;
    struct pt_file_list list;
    struct pt_recorded_time recorded; /* if it is needed */
    struct pt_timeline timeline;
};

/* Where the range ends if it starts at `start_ns`; 0 if END does not come after that. */
static uint64_t end_after(const struct settling *self, uint64_t start_ns)
{
    const struct bound *end = &self->bounds.end;
    if (end->kind == OPEN)
        return UINT64_MAX;
    if (end->kind == ALONE)
        return clock_time_end(&self->bounds.start.clock, start_ns);
    struct moments moments = {{place_bound(end, start_ns, self->recorded.range.until_ns)}, 1};
    if (end->kind == CLOCK)
        moments = clock_time_moments(&end->clock, start_ns);
    for (size_t i = 0; i < moments.len; i++)
        if (moments.at[i] > start_ns)
            return moments.at[i];
    return 0;
}

/* From what was recorded. Of a range that is open or ends at a fixed time, only one end tells. */
static uint64_t distance(const struct settling *self, struct pt_range range)
{
    const struct bound *end = &self->bounds.end;
    const struct pt_range recorded = self->recorded.range;
    if (self->bounds.start.kind == OPEN)
        range.from_ns = range.until_ns - 1;
    else if (end->kind == OPEN || end->kind == BEFORE_END || end->clock.has_date)
        range.until_ns = range.from_ns + 1;
    if (range.until_ns <= recorded.from_ns)
        return recorded.from_ns - range.until_ns + 1;
    return range.from_ns < recorded.until_ns ? 0 : range.from_ns - recorded.until_ns + 1;
}

/* The bound whose moments are tried: START, unless that is open. */
static const struct bound *leading_bound(const struct bounds *bounds)
{
    return bounds->start.kind == OPEN ? &bounds->end : &bounds->start;
}

static struct moments leading_moments(const struct settling *self)
{
    const struct bound *bound = leading_bound(&self->bounds), *end = &self->bounds.end;
    uint64_t near_ns = self->recorded.range.until_ns;
    if (bound->kind != CLOCK)
        return (struct moments){{place_bound(bound, 0, near_ns)}, 1};
    if (end->kind == BEFORE_END || end->clock.has_date)
        near_ns = end_after(self, 0);
    return clock_time_moments(&bound->clock, near_ns);
}

/* Of the ranges that the bounds can mean, the one nearest to what was recorded; then the latest. */
static struct pt_error *choose_range(const struct settling *self, struct pt_range *best)
{
    const struct moments moments = leading_moments(self);
    const struct clock_time *end = &self->bounds.end.clock;
    const char *typed = self->query->when.typed;
    if (!moments.len || (end->has_date && !clock_time_moments(end, 0).len))
        return pt_fail(PT_ERROR_USAGE,
                       "'%s' has a time that the clocks skipped when summer time began", typed);
    uint64_t least = UINT64_MAX;
    size_t matches = 0;
    for (size_t i = 0; i < moments.len; i++) {
        struct pt_range range = {0, moments.at[i]};
        if (self->bounds.start.kind != OPEN)
            range = (struct pt_range){moments.at[i], end_after(self, moments.at[i])};
        if (!range.until_ns || distance(self, range) > least)
            continue;
        least = distance(self, range);
        matches += !least;
        *best = range;
    }
    if (least == UINT64_MAX)
        return ends_too_early(typed);
    const struct pt_log *log = &self->files->reading.log;
    const struct pt_range recorded = self->recorded.range;
    if (matches > 1)
        pt_warn(log,
                "'%s' occurs more than once in the input; the last is taken, at %s. A date and "
                "a zone choose another",
                typed, clock_text_full(best->from_ns ? best->from_ns : best->until_ns).text);
    if (recorded.until_ns &&
        (best->until_ns <= recorded.from_ns || best->from_ns >= recorded.until_ns))
        pt_warn(log, "the input is from %s",
                clock_text_range(recorded.from_ns, recorded.until_ns).text);
    return NULL;
}

static struct pt_error *add_segment(void *context, const struct pt_outline *outline)
{
    struct settling *self = context;
    struct pt_when *when = &self->query->when;
    PT_TRY(pt_timeline_begin(&self->timeline, NULL, outline->schema, &(bool){0}));
    self->timeline.time_ns = PT_MAX(self->timeline.time_ns, outline->end_ns);
    PT_TRY(pt_vec_resize(&when->of_runs, self->timeline.run));
    when->of_runs.at[self->timeline.run - 1] = place_bounds(&self->bounds, self->timeline.time_ns);
    return NULL;
}

/* Each run has an end of its own to count from. */
static struct pt_error *settle_runs(struct settling *self)
{
    struct pt_query *query = self->query;
    PT_EACH (path, &self->list.paths)
        PT_TRY(pt_outline_file(*path, self->files->reading.decimal_mark,
                               &(struct pt_outline_visitor){add_segment, self}));
    query->from_ns = query->when.of_runs.len ? UINT64_MAX : 0;
    query->until_ns = 1;
    PT_EACH (range, &query->when.of_runs) {
        query->from_ns = PT_MIN(query->from_ns, range->from_ns);
        query->until_ns = PT_MAX(query->until_ns, range->until_ns);
    }
    return NULL;
}

static bool depends_on_input(const struct bounds *bounds)
{
    const struct bound *bound = leading_bound(bounds);
    return has(bounds, BEFORE_END) || !bound->clock.has_date ||
           clock_time_moments(&bound->clock, 0).len > 1;
}

static struct pt_error *find_recorded_time(struct settling *self)
{
    const struct inputs *files = self->files;
    PT_TRY(pt_file_list_init(&self->list, files->paths, files->count));
    struct pt_error *error =
        pt_file_list_time(&self->list, files->reading.decimal_mark, &self->recorded);
    if (!error || pt_error_kind(error) != PT_ERROR_USAGE)
        return error;
    return pt_error_at(error, "--time %s needs a file, or else times with a date and a zone",
                       self->query->when.typed);
}

static struct pt_error *settle(struct settling *self)
{
    struct pt_query *query = self->query;
    struct bounds *bounds = &self->bounds;
    PT_TRY(parse(query->when.typed, bounds));
    bool surveyed = depends_on_input(bounds);
    if (surveyed)
        PT_TRY(find_recorded_time(self));
    bool one_timeline = (query->when.clock || self->recorded.rotated) && !has(bounds, OF_RUN);
    if (!has(bounds, CLOCK) && !one_timeline)
        return settle_runs(self);
    query->when.clock = query->when.dated = true;
    /* Reading the input will say what is wrong with it, or else that it has no date. */
    struct pt_range range = {1, 2};
    if (!surveyed || self->recorded.range.until_ns)
        PT_TRY(choose_range(self, &range));
    query->from_ns = range.from_ns;
    query->until_ns = range.until_ns;
    return NULL;
}

struct pt_error *cli_when_settle(struct pt_query *query, const struct inputs *files)
{
    if (!query->when.typed)
        return NULL;
    struct settling self = {query, files};
    struct pt_error *error = settle(&self);
    pt_file_list_deinit(&self.list);
    return error;
}

void cli_when_deinit(struct pt_query *query)
{
    pt_vec_deinit(&query->when.of_runs);
}
