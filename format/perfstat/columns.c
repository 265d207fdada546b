/*
 * Parses the fields that the text, CSV and JSON layouts have in common: values, times, percentages,
 * and scopes such as CPU3. It also recognises the names of events and units by their spelling.
 */
#include "format/perfstat/line.h"
#include "lib/base/parse.h"

bool pt_stat_take_value(struct span *text, struct pt_stat_count *count)
{
    count->status = PT_MEASURED;
    if (pt_stat_take_number(text, &count->value))
        return true;
    count->value = (struct pt_stat_number){0};
    count->status = span_take(text, "<not supported>") ? PT_NOT_SUPPORTED : PT_NOT_COUNTED;
    return count->status == PT_NOT_SUPPORTED || span_take(text, "<not counted>");
}

bool pt_stat_set_time(struct pt_stat_line *line, struct span text)
{
    /* More is a log's own time stamp, counted from 1970. */
    enum {
        MOST_SECONDS = 1000000000
    };
    struct pt_stat_number number;
    if (!pt_stat_number(text, &number) || (number.mark && !number.lone) ||
        number.whole >= MOST_SECONDS || !pt_stat_scale(&number, 9, &line->time_ns))
        return false;
    line->timed = true;
    line->sure |= number.places == 9;
    return true;
}

void pt_stat_set_share(struct pt_stat_line *line, const struct pt_stat_number *percent)
{
    uint64_t share;
    line->has_share = true;
    if (pt_stat_scale(percent, 2, &share) && share < PT_PRINTED_WHOLE)
        line->count.missed = (uint16_t)(PT_PRINTED_WHOLE - share);
    if (percent->mark)
        line->mark = percent->mark;
}

void pt_stat_set_spread(struct pt_stat_line *line, const struct pt_stat_number *percent)
{
    line->count.spread = pt_stat_real(percent) / 100;
    line->count.has_spread = true;
    if (percent->mark)
        line->mark = percent->mark;
}

static bool parse_id(struct span digits, int32_t *id)
{
    uint64_t value;
    if (!pt_parse_fixed(digits.at, span_size(digits), 0, &value) || value > INT32_MAX)
        return false;
    *id = (int32_t)value;
    return true;
}

/* perf prints -1 for an id that the machine does not give. */
static inline bool take_id(struct span *text, const char *prefix, int32_t *id)
{
    struct span rest = *text;
    if (!span_take(&rest, prefix) ||
        !(span_take(&rest, "-1") || parse_id(span_take_digits(&rest), id)))
        return false;
    *text = rest;
    return true;
}

bool pt_stat_hardware(struct span text, struct pt_place *place)
{
    *place = PT_PLACE_ANYWHERE;
    if (take_id(&text, "CPU", &place->cpu) || take_id(&text, "N", &place->node))
        return span_empty(text) && (place->cpu >= 0 || place->node >= 0);
    if (!take_id(&text, "S", &place->socket))
        return false;
    take_id(&text, "-D", &place->die);
    if (!take_id(&text, "-CLS", &place->cluster) && take_id(&text, "-L", &place->cache_level))
        take_id(&text, "-ID", &place->cache);
    take_id(&text, "-C", &place->core);
    return span_empty(text);
}

const char *pt_stat_thread(struct span text, int32_t *tid)
{
    struct span name = text;
    while (is_digit(span_last(name)))
        name.end--;
    if (span_last(name) != '-' || span_size(name) < 2 ||
        !parse_id((struct span){name.end, text.end}, tid))
        return NULL;
    return name.end - 1;
}

static bool has_any(struct span word, const char *characters)
{
    for (; *characters; characters++)
        if (memchr(word.at, *characters, span_size(word)))
            return true;
    return false;
}

static bool is_raw_event(struct span word)
{
    if (!span_take(&word, "raw 0x") && !span_take(&word, "r"))
        return false;
    bool digit = false;
    for (const char *at = word.at; at < word.end; at++) {
        digit |= is_digit(*at);
        if (!is_digit(*at) && ((*at | 0x20) < 'a' || (*at | 0x20) > 'f'))
            return false;
    }
    return digit;
}

bool pt_stat_is_event(struct span word)
{
    static const char *const endings[] = {
        "cycles",      "instructions", "-clock",   "-msecs",      "faults", "-switches",
        "migrations",  "branches",     "-misses",  "-references", "-loads", "-stores",
        "-prefetches", "-frontend",    "-backend", "slots",       "-bound", "-retiring",
        "-bad-spec",   "_time",        " (msec)"};
    if (!is_letter(span_first(word)) || strchr(":,;", span_last(word)))
        return false;
    const char *slash = span_find(word, "/"), *colon = span_find(word, ":");
    if (slash && (!colon || slash < colon)) {
        const char *second = span_find((struct span){slash + 1, word.end}, "/");
        return second && word.end - second <= 4 && !is_digit(span_last(word));
    }
    /* Tracepoints and vendors' events: sched:sched_switch, inst_retired.any. */
    if ((colon || span_find(word, ".")) && span_find(word, "_"))
        return !has_any(word, "()[]<>\"'");
    if (colon)
        word.end = colon;
    for (size_t i = 0; i < PT_COUNT(endings); i++)
        if (span_ends(word, endings[i]))
            return true;
    return span_is(word, "cs") || is_raw_event(word);
}

bool pt_stat_is_name(struct span word)
{
    char first = span_first(word), last = span_last(word);
    if (!is_letter(first) && first != '_' &&
        (!is_digit(first) || pt_stat_number(word, &(struct pt_stat_number){0})))
        return false;
    return !strchr(",.;*`>%", last) && !pt_stat_is_unit(word);
}

bool pt_stat_is_technical(struct span word)
{
    return pt_stat_is_name(word) && span_last(word) != ':' && has_any(word, "_-:.0123456789") &&
           !has_any(word, "()<>\"'");
}

bool pt_stat_is_unit(struct span word)
{
    enum {
        LONGEST_UNIT = 6
    };
    static const char units[][LONGEST_UNIT + 1] = {"msec", "ns",    "Joules", "MiB",
                                                   "MB",   "Bytes", "mWatts"};
    for (size_t i = 0; i < PT_COUNT(units) && span_size(word) <= LONGEST_UNIT; i++)
        if (span_is(word, units[i]))
            return true;
    return false;
}
