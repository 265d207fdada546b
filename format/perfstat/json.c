/*
 * Parses a line of perf stat -j. A JSON parser would refuse many of them: perf writes decimal
 * commas outside quotes, escapes nothing, and in some versions leaves out a comma or a brace.
 */
#include "format/perfstat/line.h"

static bool is_space(char c)
{
    return is_blank(c) || c == '\r';
}

static void skip_space(struct span *text)
{
    while (is_space(span_first(*text)))
        text->at++;
}

/* From after the opening quote. A quote ends it only before what may follow a string. */
static bool take_string(struct span *text, struct span *string)
{
    for (const char *at = text->at; at < text->end; at++) {
        if (*at == '\\' && at + 1 < text->end) {
            at++;
        } else if (*at == '"') {
            struct span rest = {at + 1, text->end};
            skip_space(&rest);
            char next = span_first(rest);
            if (next == ':' || next == ',' || next == '}' || next == '"' || !next) {
                *string = (struct span){text->at, at};
                *text = rest;
                return true;
            }
        }
    }
    return false;
}

static bool take_member(struct span *text, struct span *key, struct span *value)
{
    while (is_space(span_first(*text)) || span_first(*text) == ',')
        text->at++;
    if (!span_take(text, "\"") || !take_string(text, key) || !span_take(text, ":"))
        return false;
    skip_space(text);
    if (span_take(text, "\""))
        return take_string(text, value);
    const char *at = text->at;
    while (at < text->end && !is_space(*at) && *at != '}' && *at != '"' &&
           (*at != ',' || (at + 1 < text->end && is_digit(at[1]))))
        at++;
    *value = (struct span){text->at, span_starts(*text, "null") ? text->at : at};
    text->at = at;
    return true;
}

enum member {
    VALUE,
    UNIT,
    EVENT,
    RUNNING,
    SHARE,
    METRIC,
    TIME,
    SCOPE,
    CPUS,
    CGROUP,
    SPREAD,
    MEMBERS
};

#define KEY(text, member)                                                                          \
    {                                                                                              \
        text, sizeof(text) - 1, member                                                             \
    }
static const struct {
    const char *text;
    size_t size;
    enum member member;
} keys[] = {
    KEY("counter-value", VALUE),
    KEY("unit", UNIT),
    KEY("event", EVENT),
    KEY("event-runtime", RUNNING),
    KEY("pcnt-running", SHARE),
    KEY("metric-value", METRIC),
    KEY("metric-unit", METRIC),
    KEY("interval", TIME),
    KEY("cpu", SCOPE),
    KEY("core", SCOPE),
    KEY("die", SCOPE),
    KEY("socket", SCOPE),
    KEY("node", SCOPE),
    KEY("cluster", SCOPE),
    KEY("cache", SCOPE),
    KEY("thread", SCOPE),
    KEY("aggregate-number", CPUS),
    KEY("counters", CPUS),
    KEY("cgroup", CGROUP),
    KEY("variance", SPREAD),
    KEY("metricgroup", METRIC),
};

static bool parse_numbers(const struct span *members, struct pt_stat_line *line)
{
    struct span value = members[VALUE];
    struct pt_stat_number number, *count = &line->count.value;
    if (!pt_stat_take_value(&value, &line->count) || !span_empty(value) ||
        (!span_empty(members[TIME]) && !pt_stat_set_time(line, members[TIME])))
        return false;
    /* Whole counts get six zeros too. */
    if (count->mark && !count->billionths && !count->ambiguous)
        count->places = 0;
    if (pt_stat_number(members[CPUS], &number))
        line->count.cpus = (uint32_t)PT_MIN(number.whole, PT_MOST_CPUS);
    if (pt_stat_number(members[SPREAD], &number))
        pt_stat_set_spread(line, &number);
    line->has_running = pt_stat_number(members[RUNNING], &number);
    if (line->has_running)
        line->count.running_ns = number.whole;
    if (!pt_stat_number(members[SHARE], &number))
        return span_empty(members[SHARE]);
    pt_stat_set_share(line, &number);
    return true;
}

const char *pt_stat_parse_json(struct span text, struct pt_stat_line *line)
{
    *line = (struct pt_stat_line){.layout = PT_STAT_JSON, .sure = true};
    struct span members[MEMBERS] = {0}, rest = {text.at + 1, text.end}, key, value;
    while (take_member(&rest, &key, &value)) {
        size_t i = 0;
        while (i < PT_COUNT(keys) && (keys[i].size != span_size(key) || *keys[i].text != *key.at ||
                                      memcmp(keys[i].text, key.at, keys[i].size) != 0))
            i++;
        if (i < PT_COUNT(keys))
            members[keys[i].member] = value;
    }
    bool closed = span_take(&rest, "}");
    line->complete = closed || members[METRIC].at || (members[SHARE].at && span_last(text) == ' ');
    line->scope = members[SCOPE];
    line->unit = members[UNIT];
    line->name = members[EVENT];
    line->cgroup = members[CGROUP];
    if (line->complete && !span_empty(line->name) && parse_numbers(members, line))
        line->kind = PT_STAT_COUNTER;
    else if (members[VALUE].at || (members[EVENT].at && members[SHARE].at) ||
             (!closed && span_find(text, "\"counter-value")))
        line->kind = PT_STAT_UNREADABLE;
    else if (members[METRIC].at)
        line->kind = PT_STAT_METRIC;
    if (!line->complete)
        line->cause = "breaks off (join the lines, if they were wrapped)";
    return closed ? rest.at : text.end;
}
