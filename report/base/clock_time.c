#include "report/base/clock_time.h"

#include "lib/base/parse.h"

#include <stdio.h>
#include <string.h>

enum {
    LAST_YEAR = 2261, /* of 63 bits of nanoseconds */
    NEAR_DAYS = 2
};

static bool take(const char **text, const char *word)
{
    bool found = !strncasecmp(*text, word, strlen(word));
    *text += found ? strlen(word) : 0;
    return found;
}

/* From `fewest` to `most` digits, for a number up to `highest`. */
static bool take_number(const char **text, size_t fewest, size_t most, int highest, int *value)
{
    size_t size = PT_MIN(strspn(*text, "0123456789"), most);
    uint64_t number;
    if (size < fewest || !pt_parse_fixed(*text, size, 0, &number) || number > (uint64_t)highest)
        return false;
    *value = (int)number;
    *text += size;
    return true;
}

static bool take_date(const char **text, struct tm *date)
{
    if (!take_number(text, 4, 4, LAST_YEAR, &date->tm_year) || !take(text, "-") ||
        !take_number(text, 1, 2, 12, &date->tm_mon) || !take(text, "-") ||
        !take_number(text, 1, 2, 31, &date->tm_mday))
        return false;
    date->tm_year -= 1900;
    date->tm_mon--;
    struct tm real = *date;
    return timegm(&real) > 0 && real.tm_mon == date->tm_mon;
}

static bool take_time(const char **text, struct clock_time *time)
{
    struct tm *fields = &time->fields;
    if (!take_number(text, 1, 2, 23, &fields->tm_hour) || !take(text, ":") ||
        !take_number(text, 2, 2, 59, &fields->tm_min))
        return false;
    time->has_time = true;
    time->has_seconds = take(text, ":");
    if (time->has_seconds && !take_number(text, 2, 2, 59, &fields->tm_sec))
        return false;
    if (!time->has_seconds || **text != '.')
        return true;
    size_t size = 1 + strspn(*text + 1, "0123456789");
    *text += size;
    return pt_parse_fixed(*text - size, size, 9, &time->fraction_ns);
}

static bool take_zone(const char **text, struct clock_time *time)
{
    time->has_zone = true;
    if (take(text, "Z") || take(text, "UTC") || take(text, "GMT"))
        return true;
    int sign = take(text, "+") ? 1 : take(text, "-") ? -1 : 0, hours, minutes = 0;
    if (!sign || !take_number(text, 2, 2, 23, &hours))
        return false;
    if ((take(text, ":") || **text) && !take_number(text, 2, 2, 59, &minutes))
        return false;
    time->zone_s = sign * (hours * 60 + minutes) * 60;
    return true;
}

bool clock_time_parse(const char *text, size_t size, struct clock_time *time)
{
    char copy[sizeof(struct clock_text)];
    if (size >= sizeof copy)
        return false;
    snprintf(copy, sizeof copy, "%.*s", (int)size, text);
    const char *at = copy;
    *time = (struct clock_time){.has_date = strspn(at, "0123456789") == 4};
    if (time->has_date && !take_date(&at, &time->fields))
        return false;
    if (time->has_date && !take(&at, "T") && !take(&at, " "))
        return !*at;
    if (!take_time(&at, time))
        return false;
    take(&at, " ");
    return !*at || (take_zone(&at, time) && !*at);
}

static void add_moment(struct moments *moments, const struct clock_time *time, time_t seconds)
{
    uint64_t ns = (uint64_t)seconds * PT_SECOND + time->fraction_ns;
    if (seconds > 0 && moments->len < PT_COUNT(moments->at) &&
        (!moments->len || ns > moments->at[moments->len - 1]))
        moments->at[moments->len++] = ns;
}

static struct tm local_fields(time_t seconds)
{
    struct tm fields = {0};
    localtime_r(&seconds, &fields);
    return fields;
}

/* A local time is tried with the zone's offsets of the day before and the day after. */
static void add_day(struct moments *moments, const struct clock_time *time, struct tm fields)
{
    const time_t as_utc = timegm(&fields), day = PT_DAY / PT_SECOND;
    if (time->has_zone) {
        add_moment(moments, time, as_utc - time->zone_s);
        return;
    }
    for (time_t side = -day; side <= day; side += 2 * day) {
        long offset = local_fields(as_utc + side).tm_gmtoff;
        if (local_fields(as_utc - offset).tm_gmtoff == offset)
            add_moment(moments, time, as_utc - offset);
    }
}

struct moments clock_time_moments(const struct clock_time *time, uint64_t near_ns)
{
    struct moments moments = {0};
    struct tm fields = time->fields, near = local_fields((time_t)(near_ns / PT_SECOND));
    if (time->has_date)
        add_day(&moments, time, fields);
    for (int day = -NEAR_DAYS; !time->has_date && day <= NEAR_DAYS; day++) {
        fields.tm_year = near.tm_year;
        fields.tm_mon = near.tm_mon;
        fields.tm_mday = near.tm_mday + day;
        add_day(&moments, time, fields);
    }
    return moments;
}

uint64_t clock_time_end(const struct clock_time *time, uint64_t start_ns)
{
    if (time->has_time)
        return start_ns + (time->has_seconds ? PT_SECOND : 60 * PT_SECOND);
    struct tm next = time->fields;
    next.tm_mday++;
    next.tm_isdst = -1;
    return (uint64_t)mktime(&next) * PT_SECOND;
}

uint64_t clock_time_of_day_ns(uint64_t ns)
{
    return (ns + (uint64_t)local_fields((time_t)(ns / PT_SECOND)).tm_gmtoff * PT_SECOND) % PT_DAY;
}

/* The fraction of the second, with that many digits, goes between the two formats. */
static struct clock_text print(const struct tm *fields, const char *before, uint64_t ns, int digits,
                               const char *after)
{
    struct clock_text out;
    char format[sizeof out.text];
    unsigned fraction = (unsigned)(ns % PT_SECOND / (digits == 3 ? PT_MS : 1000));
    snprintf(format, sizeof format, "%s.%0*u%s", before, digits, fraction, after);
    strftime(out.text, sizeof out.text, format, fields);
    return out;
}

static struct clock_text print_local(const char *before, uint64_t ns, const char *after)
{
    const struct tm fields = local_fields((time_t)(ns / PT_SECOND));
    return print(&fields, before, ns, 3, after);
}

struct clock_text clock_text_utc(uint64_t ns)
{
    struct tm fields;
    return print(gmtime_r(&(time_t){(time_t)(ns / PT_SECOND)}, &fields), "%FT%T", ns, 6, "Z");
}

struct clock_text clock_text_full(uint64_t ns)
{
    return print_local("%F %T", ns, " %Z");
}

struct clock_text clock_text_time(uint64_t ns)
{
    return print_local("%T", ns, "");
}

struct clock_text clock_text_day(uint64_t ns)
{
    struct clock_text out = {""};
    const struct tm fields = local_fields((time_t)(ns / PT_SECOND));
    strftime(out.text, sizeof out.text, "%F %Z", &fields);
    return out;
}

struct clock_range_text clock_text_range(uint64_t start_ns, uint64_t end_ns)
{
    struct clock_range_text out;
    bool one_day = !strcmp(clock_text_day(start_ns).text, clock_text_day(end_ns).text);
    snprintf(out.text, sizeof out.text, "%s to %s",
             print_local("%F %T", start_ns, one_day ? "" : " %Z").text,
             print_local(one_day ? "%T" : "%F %T", end_ns, " %Z").text);
    return out;
}
