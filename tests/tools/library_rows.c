/*
 * Prints all that the public reader gives, through its header alone.
 *
 * usage: library_rows FILES PATH... [scope=N] [split=BITS,NS] [time=NS,NS] [clock=NS,NS] [context]
 *                                   [events=TEXT] [metric=TEXT] [scan]
 *
 * FILES is the number of paths. Each field is NAME=VALUE and a NUL, and another NUL ends a record.
 * What a function does not give is left out. Times are in ns.
 */
#include <inttypes.h>
#include <perftape/read.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define FIELD(name, format, ...) printf("%s=" format "%c", name, __VA_ARGS__, 0)
#define WHOLE(name, number) FIELD(name, "%" PRIu64, (uint64_t)(number))
#define REAL(name, number) FIELD(name, "%.17g", number)
#define TEXT(name, text) FIELD(name, "%s", text)

static void print_scope(const struct pt_row *row)
{
    static const char *const ids[] = {"cpu", "core",   "cluster", "cache",     "cache_level",
                                      "die", "socket", "node",    "cpus",      "pid",
                                      "tid", "ppid",   "born",    "unknown_id"};
    uint64_t id;
    for (unsigned i = 0; i < sizeof ids / sizeof *ids; i++)
        if (pt_row_scope_id(row, i, &id))
            WHOLE(ids[i], id);
    TEXT("scope", pt_row_scope(row));
    TEXT("comm", pt_row_comm(row));
    TEXT("cgroup", pt_row_cgroup(row));
    TEXT("host", pt_row_host(row));
}

static void print_numbers(const struct pt_row *row)
{
    uint64_t first, second;
    unsigned small;
    double low, mean, high;
    struct pt_reading raw;
    if (pt_row_time(row, &first, &second))
        WHOLE("start", first), WHOLE("end", second);
    if (pt_row_clock(row, &first, &second))
        WHOLE("time", first), WHOLE("end_time", second);
    if (pt_row_value(row, &mean))
        REAL("value", mean);
    if (pt_row_exact(row, &first, &small))
        WHOLE("count", first), WHOLE("decimals", small);
    if (pt_row_raw(row, &raw))
        WHOLE("raw", raw.value), WHOLE("enabled", raw.enabled);
    if (pt_row_running(row, &first))
        WHOLE("running", first);
    if (pt_row_coverage(row, &mean))
        REAL("coverage", mean);
    if (pt_row_runs(row, &small))
        WHOLE("runs", small);
    if (pt_row_spread(row, &small, &mean))
        REAL("stddev", mean);
    if (pt_row_level(row, &low, &mean, &high))
        REAL("low", low), REAL("mean", mean), REAL("high", high);
}

static void print_row(const struct pt_reader *reader, const struct pt_row *row)
{
    static const char *const facts[] = {"command", "exit_status"};
    TEXT("is", "row");
    WHOLE("run", pt_row_run(row));
    WHOLE("traits", pt_row_traits(row));
    TEXT("kind", pt_row_is_metric(row)                   ? "metric"
                 : pt_row_traits(row) & PT_TRAIT_CONTEXT ? "context"
                                                         : "event");
    TEXT("name", pt_row_name(row));
    TEXT("unit", pt_row_unit(row));
    TEXT("phase", pt_row_phase(row));
    TEXT("case", pt_row_case(row));
    TEXT("status", pt_status_name(pt_row_status(row)));
    TEXT("reason", pt_row_reason(row));
    print_scope(row);
    print_numbers(row);
    for (size_t i = 0; i < sizeof facts / sizeof *facts; i++)
        if (pt_reader_fact(reader, pt_row_run(row), facts[i]))
            TEXT(facts[i], pt_reader_fact(reader, pt_row_run(row), facts[i]));
    putchar(0);
}

static void print_input(const struct pt_reader *reader)
{
    const char *name, *text;
    unsigned traits;
    for (unsigned run = 0; run <= pt_reader_runs(reader); run++) {
        TEXT("is", "run");
        for (size_t i = 0; pt_reader_fact_at(reader, run, i, &name, &text); i++)
            TEXT(name, text);
        putchar(0);
    }
    for (size_t i = 0; pt_reader_event_at(reader, i, &name, &text, &traits); i++) {
        TEXT("is", "event"), TEXT("name", name), TEXT("unit", text), WHOLE("traits", traits);
        putchar(0);
    }
}

static struct pt_error *apply(struct pt_reader *reader, const char *word)
{
    const char *text = strchr(word, '=') ? strchr(word, '=') + 1 : "";
    char *rest;
    uint64_t first = strtoull(text, &rest, 10), second = *rest ? strtoull(rest + 1, NULL, 10) : 0;
    if (!strncmp(word, "scope=", 6))
        return pt_reader_set_scope(reader, (enum pt_scope)first);
    if (!strncmp(word, "split=", 6))
        return pt_reader_set_split(reader, (unsigned)first, second);
    if (!strncmp(word, "time=", 5))
        return pt_reader_set_time(reader, first, second);
    if (!strncmp(word, "clock=", 6))
        return pt_reader_set_clock(reader, first, second);
    if (!strncmp(word, "events=", 7))
        return pt_reader_add_events(reader, text);
    if (!strncmp(word, "metric=", 7))
        return pt_reader_add_metric(reader, text);
    if (!strcmp(word, "context"))
        return pt_reader_add_context(reader);
    if (strcmp(word, "scan") != 0)
        abort();
    return pt_reader_scan(reader);
}

static void print_warning(void *context, const char *message)
{
    (void)context;
    fprintf(stderr, "%s\n", message);
}

int main(int argc, char **argv)
{
    size_t files = argc > 1 ? strtoul(argv[1], NULL, 10) : 0;
    struct pt_reader *reader;
    struct pt_error *error = pt_reader_open((const char *const *)argv + 2, files, &reader);
    if (!error)
        pt_reader_on_warning(reader, print_warning, NULL);
    for (size_t i = 2 + files; !error && i < (size_t)argc; i++)
        error = apply(reader, argv[i]);
    const struct pt_row *row;
    while (!error && !(error = pt_reader_next(reader, &row)) && row)
        print_row(reader, row);
    if (error)
        print_warning(NULL, pt_error_message(error));
    else
        print_input(reader);
    int status = error ? 2 : pt_reader_was_whole(reader) ? 0 : 3;
    pt_error_destroy(error);
    pt_reader_close(reader);
    return status;
}
