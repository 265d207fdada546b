/*
 * Reads the end of a row of text: [# METRIC] [( +- SPREAD% )] [(SHARE%)]. People add remarks there,
 * and mail programs wrap it, so the percentages are looked for wherever they stand.
 */
#include "format/perfstat/text.h"

enum {
    MOST_ANNOTATION_BYTES = 200,
    SIMPLEPERF_METRIC_PLACES = 6
};

/* A number with a percent sign, and the text on its two sides. */
struct percentage {
    struct span before, after;
    struct pt_stat_number number;
};

static inline bool drop_end(struct span *text, const char *word)
{
    bool found = span_ends(*text, word);
    if (found)
        *text = span_trim_end((struct span){text->at, text->end - strlen(word)});
    return found;
}

static bool find_percentage(struct span text, const char *sign, struct percentage *found)
{
    struct span before = {text.at, sign};
    for (;;) {
        char last = span_last(before);
        if (is_digit(last) || last == '.' || last == ',')
            before.end--;
        else if (span_ends(before, "\u066b"))
            before.end -= strlen("\u066b");
        else
            break;
    }
    found->before = span_trim_end(before);
    found->after = (struct span){sign + 1, text.end};
    return pt_stat_number((struct span){before.end, sign}, &found->number);
}

/* Where "( +- 1.50% )" starts, or the "1.50% )" that a wrap has left of it; or NULL. */
static const char *start_of_spread(const struct percentage *found)
{
    struct span before = found->before;
    if (span_empty(before))
        return span_starts(found->after, " )") ? before.end : NULL;
    if (!drop_end(&before, "+-") && !drop_end(&before, "+/-") && !drop_end(&before, "\u00b1"))
        return NULL;
    drop_end(&before, "(");
    return before.end;
}

/* Where "(49.97%)", "[49.97%]" or "(scaled from 49.97%)" starts, or NULL. */
static const char *start_of_share(const struct percentage *found)
{
    struct span before = found->before, after = span_trim(found->after);
    drop_end(&before, "from");
    drop_end(&before, "scaled");
    bool opened = span_empty(before) || drop_end(&before, "(") || drop_end(&before, "[");
    bool closed = span_take(&after, ")") || span_take(&after, "]");
    if (!opened || !closed)
        return NULL;
    /* A remark may have a percentage too. perf's follows the spread, or is set apart. */
    bool two_places = found->number.places == 2;
    bool apart =
        span_empty(before) || span_starts((struct span){before.end, found->after.at}, "  ");
    if (span_last(before) == ')' || (apart && two_places))
        return before.end;
    bool in_remark = span_find(before, " <") || span_find(before, " --");
    return !in_remark && (two_places || span_empty(after)) ? before.end : NULL;
}

/* The first spread and the first share are the row's. Returns where this one starts, or NULL. */
static const char *read_percentage(const struct percentage *found, struct pt_stat_line *line)
{
    const char *start = start_of_spread(found);
    if (start) {
        if (!line->count.has_spread)
            pt_stat_set_spread(line, &found->number);
        return start;
    }
    start = start_of_share(found);
    if (start && !line->has_share && found->number.whole <= 100)
        pt_stat_set_share(line, &found->number);
    return start;
}

/* Returns whether a number follows the "#". */
static bool read_metric(struct span metric, struct pt_stat_line *line)
{
    struct pt_stat_number number;
    line->has_metric = true;
    span_skip_blanks(&metric);
    if (!pt_stat_take_number(&metric, &number))
        return false;
    /* Only simpleperf prints such a metric, and a share without places. */
    line->simpleperf = number.places == SIMPLEPERF_METRIC_PLACES && line->has_share && !line->mark;
    if (line->simpleperf)
        line->pid = line->tid = line->cpu = PT_ANY;
    if (number.lone && !line->mark)
        line->mark = number.mark;
    return true;
}

bool pt_stat_take_annotations(struct span *text, struct pt_stat_line *line)
{
    const struct span whole = *text;
    bool annotated = false;
    for (struct span rest = whole; (rest.at = span_find(rest, "%")); rest.at++) {
        /* Only so much is looked at, so that a long line takes linear time. */
        struct span near = {rest.at - PT_MIN(rest.at - whole.at, MOST_ANNOTATION_BYTES),
                            rest.at + PT_MIN(whole.end - rest.at, MOST_ANNOTATION_BYTES)};
        struct percentage found;
        const char *start =
            find_percentage(near, rest.at, &found) ? read_percentage(&found, line) : NULL;
        if (start && !annotated)
            text->end = start;
        annotated |= start != NULL;
    }
    const char *hash = span_find(whole, "#");
    if (!hash || (hash > whole.at && !is_blank(hash[-1])))
        return annotated;
    text->end = PT_MIN(text->end, hash);
    return read_metric((struct span){hash + 1, whole.end}, line) || annotated;
}

bool pt_stat_ends_in_percentage(struct span text)
{
    text = span_trim_end(text);
    bool closable = drop_end(&text, "%"), figure = is_digit(span_last(text));
    while (is_digit(span_last(text)) || span_last(text) == '.' || span_last(text) == ',')
        figure |= is_digit(*--text.end);
    text = span_trim_end(text);
    return figure && (span_ends(text, " (") || span_ends(text, " [") ||
                      (!closable && span_ends(text, "( +-")));
}
