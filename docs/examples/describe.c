/* Prints the totals with their dates and exact counts, then the runs.  usage: describe FILE... */
#include <perftape/read.h>

#include <inttypes.h>
#include <stdio.h>
#include <time.h>

static void print_row(const struct pt_row *row)
{
    uint64_t start_ns, end_ns, count;
    unsigned decimals;
    double value, low, mean, high;
    char date[32];
    if (pt_row_clock(row, &start_ns, &end_ns)) {
        time_t seconds = (time_t)(start_ns / 1000000000);
        strftime(date, sizeof date, "%Y-%m-%d %H:%M:%S", gmtime(&seconds));
        printf("%s UTC  ", date);
    }
    printf("%s: ", pt_row_name(row));
    if (pt_row_exact(row, &count, &decimals) && !decimals)
        printf("%" PRIu64, count);
    else if (pt_row_value(row, &value))
        printf("%.15g", value);
    else
        printf("no value");
    if (*pt_row_unit(row))
        printf(" %s", pt_row_unit(row));
    if (pt_row_level(row, &low, &mean, &high))
        printf(", at most %.15g", high);
    printf(", %s", pt_status_name(pt_row_status(row)));
    if (*pt_row_reason(row))
        printf(" (%s)", pt_row_reason(row));
    putchar('\n');
}

static void print_input(const struct pt_reader *reader)
{
    const char *name, *unit;
    unsigned traits;
    for (unsigned run = 1; run <= pt_reader_runs(reader); run++) {
        const char *command = pt_reader_fact(reader, run, "command");
        const char *status = pt_reader_fact(reader, run, "exit_status");
        printf("run %u: %s, exit status %s\n", run, command ? command : "no command",
               status ? status : "unknown");
    }
    for (size_t i = 0; pt_reader_event_at(reader, i, &name, &unit, &traits); i++)
        if (traits & PT_TRAIT_NOT_SUPPORTED)
            printf("the machine lacked %s\n", name);
}

int main(int argc, char **argv)
{
    struct pt_reader *reader;
    struct pt_error *error =
        pt_reader_open((const char *const *)argv + 1, (size_t)argc - 1, &reader);
    if (!error)
        error = pt_reader_add_context(reader);
    const struct pt_row *row;
    while (!error && !(error = pt_reader_next(reader, &row)) && row)
        print_row(row);
    if (error)
        fprintf(stderr, "libperftape %s: %s\n", pt_version(), pt_error_message(error));
    else
        print_input(reader);
    int status = error ? 2 : pt_reader_was_whole(reader) ? 0 : 3;
    pt_error_destroy(error);
    pt_reader_close(reader);
    return status;
}
