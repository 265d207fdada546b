#include "lib/base/parse.h"

#include <limits.h>
#include <string.h>

enum {
    MOST_IN_LIST = 1 << 16
};

static bool push_digit(uint64_t *value, unsigned digit)
{
    return !__builtin_mul_overflow(*value, 10, value) &&
           !__builtin_add_overflow(*value, digit, value);
}

bool pt_parse_fixed(const char *text, size_t size, unsigned decimals, uint64_t *value)
{
    bool point = false, digits = false;
    *value = 0;
    for (size_t i = 0; i < size; i++) {
        if (text[i] == '.' && !point) {
            point = true;
            continue;
        }
        if (text[i] < '0' || text[i] > '9')
            return false;
        digits = true;
        if (point && !decimals)
            continue;
        decimals -= point;
        if (!push_digit(value, (unsigned)(text[i] - '0')))
            return false;
    }
    for (; decimals; decimals--)
        if (!push_digit(value, 0))
            return false;
    return digits;
}

bool pt_parse_u64(const char *text, uint64_t *value)
{
    return !strchr(text, '.') && pt_parse_fixed(text, strlen(text), 0, value);
}

static bool find_unit(const char *name, size_t size, uint64_t *unit_ns)
{
    static const struct {
        const char *name;
        uint64_t ns;
    } units[] = {
        {"ns", 1},          {"us", 1000},          {"ms", PT_MS},           {"s", PT_SECOND},
        {"sec", PT_SECOND}, {"m", 60 * PT_SECOND}, {"min", 60 * PT_SECOND}, {"h", 3600 * PT_SECOND},
        {"d", PT_DAY}};
    for (size_t i = 0; i < PT_COUNT(units); i++) {
        if (strlen(units[i].name) == size && !strncasecmp(name, units[i].name, size)) {
            *unit_ns = units[i].ns;
            return true;
        }
    }
    return !size;
}

bool pt_parse_duration(const char *text, size_t size, uint64_t unit_ns, uint64_t *ns)
{
    size_t number = PT_MIN(strspn(text, "0123456789."), size);
    size_t unit = PT_MIN(number + strspn(text + number, " "), size);
    const char *point = memchr(text, '.', number);
    uint64_t whole, billionths = 0;
    if (!pt_parse_fixed(text, number, 0, &whole) || !find_unit(text + unit, size - unit, &unit_ns))
        return false;
    if (point)
        pt_parse_fixed(point, (size_t)(text + number - point), 9, &billionths);
    pt_u128 sum = (pt_u128)whole * unit_ns + (pt_u128)billionths * unit_ns / PT_SECOND;
    *ns = (uint64_t)sum;
    return sum <= UINT64_MAX;
}

static bool take_number(const char **text, uint64_t *value)
{
    *text += strspn(*text, " ");
    size_t size = strspn(*text, "0123456789");
    bool ok = pt_parse_fixed(*text, size, 0, value) && *value <= INT_MAX;
    *text += size;
    *text += strspn(*text, " \n");
    return ok;
}

static int compare_ints(const void *a, const void *b)
{
    return (*(const int *)a > *(const int *)b) - (*(const int *)a < *(const int *)b);
}

void pt_list_sort(pt_ints *list)
{
    if (!list->len)
        return;
    qsort(list->at, list->len, sizeof *list->at, compare_ints);
    size_t kept = 1;
    for (size_t i = 1; i < list->len; i++)
        if (list->at[i] != list->at[kept - 1])
            list->at[kept++] = list->at[i];
    list->len = kept;
}

struct pt_error *pt_parse_list(const char *text, pt_ints *list)
{
    for (const char *at = text;; at++) {
        uint64_t first, last;
        bool ok = take_number(&at, &first);
        last = first;
        if (ok && *at == '-') {
            at++;
            ok = take_number(&at, &last) && last >= first;
        }
        if (!ok || (*at && *at != ','))
            return pt_fail(PT_ERROR_USAGE, "'%.80s' is not a list such as 0,2-5", text);
        if (list->len + (last - first) >= MOST_IN_LIST)
            return pt_fail(PT_ERROR_LIMIT, "'%.80s' lists over %d numbers", text, MOST_IN_LIST);
        for (; first <= last; first++)
            PT_TRY(pt_vec_push(list, (int)first));
        if (!*at)
            break;
    }
    pt_list_sort(list);
    return NULL;
}

void pt_print_list(struct pt_buf *buf, const pt_ints *list)
{
    for (size_t first = 0, last = 0; first < list->len; first = ++last) {
        while (last + 1 < list->len && list->at[last + 1] - 1 == list->at[last])
            last++;
        pt_buf_printf(buf, "%s%d", first ? "," : "", list->at[first]);
        if (last > first)
            pt_buf_printf(buf, "-%d", list->at[last]);
    }
}

bool pt_list_has(const pt_ints *list, int value)
{
    return list->len && bsearch(&value, list->at, list->len, sizeof value, compare_ints);
}
