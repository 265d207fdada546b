/* Prints each second's page faults, and a metric of our own.  usage: read FILE... */
#include <perftape/read.h>

#include <stdio.h>

static struct pt_error *print_rows(struct pt_reader *reader)
{
    struct pt_error *error = pt_reader_set_split(reader, 0, 1000000000);
    if (!error)
        error = pt_reader_add_events(reader, "page-faults");
    if (!error)
        error = pt_reader_add_metric(reader, "faulted_mib=page-faults * 4096 / 1048576");
    const struct pt_row *row;
    while (!error && !(error = pt_reader_next(reader, &row)) && row) {
        uint64_t start_ns = 0, end_ns = 0;
        double value;
        pt_row_time(row, &start_ns, &end_ns);
        printf("%.3f to %.3f s  %s: ", (double)start_ns / 1e9, (double)end_ns / 1e9,
               pt_row_name(row));
        if (pt_row_value(row, &value))
            printf("%.15g, ", value);
        puts(pt_status_name(pt_row_status(row)));
    }
    return error;
}

int main(int argc, char **argv)
{
    struct pt_reader *reader;
    struct pt_error *error =
        pt_reader_open((const char *const *)argv + 1, (size_t)argc - 1, &reader);
    if (!error)
        error = print_rows(reader);
    int status = error ? 2 : pt_reader_was_whole(reader) ? 0 : 3;
    if (error)
        fprintf(stderr, "%s\n", pt_error_message(error));
    pt_error_destroy(error);
    pt_reader_close(reader);
    return status;
}
