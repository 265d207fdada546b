/* The public writer and reader, through their headers alone. */
#include "tests/support/check.h"

#include <perftape/read.h>
#include <perftape/write.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

struct file {
    int fd;
    char path[40];
};

/* Series 0 counts 10 a second on CPU 0, half the time. Series 1 counts 1, and misses a snapshot. */
static struct file write_file(bool finish)
{
    struct file file = {memfd_create("api", 0)};
    snprintf(file.path, sizeof file.path, "/proc/self/fd/%d", file.fd);
    struct pt_writer *writer;
    assert_ok(pt_writer_create(file.path, &writer));
    assert_ok(pt_writer_note(writer, "size", "4"));
    assert_ok(pt_writer_add_series(writer, "energy", "J", 0.5, 0, -1));
    assert_ok(pt_writer_add_series(writer, "jobs", NULL, 1, -1, -1));
    for (uint64_t t = 1; t <= 3; t++) {
        assert_ok(pt_writer_set(writer, 0, &(struct pt_reading){10 * t, 2 * t, t}));
        if (t != 2)
            assert_ok(pt_writer_set(writer, 1, &(struct pt_reading){t, t, t}));
        /* A snapshot that is refused changes nothing. */
        if (t > 1)
            assert_fails(pt_writer_snapshot(writer, 5), "earlier");
        assert_ok(pt_writer_snapshot(writer, t * 1000000000));
        assert_ok(t == 1 ? pt_writer_flush(writer) : pt_writer_mark(writer, "late"));
    }
    assert_fails(pt_writer_set(writer, 2, &(struct pt_reading){0}), "no series 2");
    assert_fails(pt_writer_add_series(writer, "x", "", 0, 0, 0), "multiplier");
    if (finish)
        assert_ok(pt_writer_finish(writer));
    pt_writer_destroy(writer);
    return file;
}

static struct pt_reader *open_file(const struct file *file)
{
    struct pt_reader *reader;
    assert_ok(pt_reader_open((const char *[]){file->path}, 1, &reader));
    close(file->fd);
    return reader;
}

/* A negative value stands for none. */
static const struct pt_row *expect(struct pt_reader *reader, const char *name, double value,
                                   enum pt_status status)
{
    const struct pt_row *row;
    double got = -1;
    assert_ok(pt_reader_next(reader, &row));
    assert_non_null(row);
    assert_string_equal(pt_row_name(row), name);
    assert_int_equal(pt_row_status(row), status);
    assert_int_equal(pt_row_value(row, &got), value >= 0);
    assert_true(got == value);
    return row;
}

static void expect_end(struct pt_reader *reader, bool whole)
{
    const struct pt_row *row;
    assert_ok(pt_reader_next(reader, &row));
    assert_null(row);
    assert_int_equal(pt_reader_was_whole(reader), whole);
    pt_reader_close(reader);
}

TEST(totals_and_a_metric)
{
    struct file file = write_file(true);
    struct pt_reader *reader = open_file(&file);
    assert_ok(pt_reader_add_metric(reader, "each=energy / jobs"));
    const struct pt_row *row = expect(reader, "energy", 30, PT_SCALED);
    struct pt_reading raw;
    assert_true(pt_row_raw(row, &raw) && raw.value == 30 && raw.enabled == 6 && raw.running == 3);
    assert_string_equal(pt_row_unit(row), "J");
    assert_int_equal(pt_row_run(row), 1);
    assert_false(pt_row_spread(row, &(unsigned){0}, &(double){0}));
    assert_fails(pt_reader_set_scope(reader, PT_SCOPE_CPU), "already");
    expect(reader, "jobs", 3, PT_MEASURED);
    assert_true(pt_row_is_metric(expect(reader, "each", 10, PT_SCALED)));
    expect_end(reader, true);
}

TEST(a_series_that_is_left_out_is_not_counted)
{
    struct file file = write_file(true);
    struct pt_reader *reader = open_file(&file);
    assert_ok(pt_reader_set_split(reader, PT_SPLIT_INTERVALS, 0));
    assert_ok(pt_reader_add_events(reader, "jobs"));
    expect(reader, "jobs", 1, PT_MEASURED);
    expect(reader, "jobs", -1, PT_NOT_COUNTED);
    assert_string_equal(pt_row_phase(expect(reader, "jobs", 2, PT_PARTIAL)), "late");
    expect_end(reader, true);
}

TEST(a_window_and_a_scope)
{
    struct file file = write_file(true);
    struct pt_reader *reader = open_file(&file);
    assert_ok(pt_reader_set_scope(reader, PT_SCOPE_CPU));
    assert_ok(pt_reader_set_time(reader, 1000000000, 0));
    assert_ok(pt_reader_add_events(reader, "energy"));
    const struct pt_row *row = expect(reader, "energy", 20, PT_SCALED);
    uint64_t start_ns, end_ns;
    assert_true(pt_row_time(row, &start_ns, &end_ns) && start_ns == 1000000000 &&
                end_ns == 3000000000);
    assert_string_equal(pt_row_scope(row), "CPU0");
    expect_end(reader, true);
}

static void count_warning(void *count, const char *message)
{
    *(int *)count += strstr(message, "unfinished") != NULL;
}

TEST(an_unfinished_file_has_what_was_flushed)
{
    struct file file = write_file(false);
    struct pt_reader *reader = open_file(&file);
    int warnings = 0;
    pt_reader_on_warning(reader, count_warning, &warnings);
    expect(reader, "energy", 10, PT_SCALED);
    expect(reader, "jobs", 1, PT_MEASURED);
    expect_end(reader, false);
    assert_int_equal(warnings, 1);
    assert_fails(pt_reader_open((const char *[]){"/no/such/file"}, 1, &reader), "/no/such/file");
}

TEST(an_existing_file_is_emptied_and_made_private)
{
    struct file file = write_file(true);
    assert_int_equal(fchmod(file.fd, 0666), 0);
    struct pt_writer *writer;
    assert_ok(pt_writer_create(file.path, &writer));
    struct stat status;
    assert_int_equal(fstat(file.fd, &status), 0);
    assert_int_equal(status.st_mode & 0777, 0600);
    assert_int_equal(status.st_size, 0);
    pt_writer_destroy(writer);
    close(file.fd);
}

TEST(a_pipe_keeps_its_mode)
{
    int ends[2];
    char path[40];
    assert_int_equal(pipe(ends), 0);
    assert_int_equal(fchmod(ends[1], 0666), 0);
    snprintf(path, sizeof path, "/proc/self/fd/%d", ends[1]);
    struct pt_writer *writer;
    assert_ok(pt_writer_create(path, &writer));
    struct stat status;
    assert_int_equal(fstat(ends[1], &status), 0);
    assert_int_equal(status.st_mode & 0777, 0666);
    pt_writer_destroy(writer);
    close(ends[0]);
    close(ends[1]);
}

/* Run n counts 10 n jobs. Only the first has a phase. */
static struct pt_reader *write_runs(const char *const *cases, size_t count)
{
    struct file file = {memfd_create("api", 0)};
    snprintf(file.path, sizeof file.path, "/proc/self/fd/%d", file.fd);
    struct pt_writer *writer;
    assert_ok(pt_writer_create(file.path, &writer));
    assert_ok(pt_writer_add_series(writer, "jobs", NULL, 1, -1, -1));
    assert_fails(pt_writer_begin_run(writer, ""), "name");
    for (size_t i = 0; i < count; i++) {
        assert_ok(pt_writer_begin_run(writer, cases[i]));
        assert_fails(pt_writer_begin_run(writer, cases[i] ? NULL : "a"), "every run");
        if (!i)
            assert_ok(pt_writer_mark(writer, "first"));
        assert_ok(pt_writer_set(writer, 0, &(struct pt_reading){10 * (i + 1), 1, 1}));
        assert_ok(pt_writer_snapshot(writer, 100 - i));
    }
    assert_ok(pt_writer_finish(writer));
    pt_writer_destroy(writer);
    return open_file(&file);
}

TEST(runs_are_averaged_and_cases_are_not)
{
    struct pt_reader *reader = write_runs((const char *[]){NULL, NULL, NULL}, 3);
    assert_string_equal(pt_row_case(expect(reader, "jobs", 20, PT_MEASURED)), "");
    pt_reader_close(reader);
    reader = write_runs((const char *[]){"a", "b", "a", "b"}, 4);
    assert_string_equal(pt_row_case(expect(reader, "jobs", 20, PT_MEASURED)), "a");
    assert_string_equal(pt_row_case(expect(reader, "jobs", 30, PT_MEASURED)), "b");
    pt_reader_close(reader);
    reader = write_runs((const char *[]){NULL, NULL}, 2);
    assert_ok(pt_reader_set_split(reader, PT_SPLIT_PHASES, 0));
    assert_string_equal(pt_row_phase(expect(reader, "jobs", 10, PT_MEASURED)), "first");
    assert_string_equal(pt_row_phase(expect(reader, "jobs", 20, PT_MEASURED)), "");
    pt_reader_close(reader);
}

TEST(what_is_not_there_stores_nothing)
{
    struct file file = write_file(true);
    struct pt_reader *reader = open_file(&file);
    const char *first = NULL, *second = NULL;
    uint64_t number = 7;
    unsigned small = 7;
    assert_int_equal(pt_reader_runs(reader), 0);
    assert_null(pt_reader_fact(reader, 0, "note.size"));
    const struct pt_row *row = expect(reader, "energy", 30, PT_SCALED);
    assert_string_equal(pt_reader_fact(reader, 1, "note.size"), "4");
    assert_null(pt_reader_fact(reader, 1, "size"));
    assert_false(pt_reader_fact_at(reader, 2, 0, &first, &second));
    assert_false(pt_reader_fact_at(reader, 1, SIZE_MAX, &first, &second));
    assert_false(pt_reader_event_at(reader, 2, &first, &second, &small));
    assert_false(pt_row_exact(row, &number, &small));
    assert_false(pt_row_runs(row, &small));
    assert_false(pt_row_scope_id(row, PT_ID_PID, &number));
    assert_true(!first && !second && number == 7 && small == 7);
    assert_fails(pt_reader_set_clock(reader, 0, 0), "already");
    assert_fails(pt_reader_add_context(reader), "already");
    assert_fails(pt_reader_scan(reader), "already");
    pt_reader_close(reader);
}

TEST(a_recording_names_the_library_that_wrote_it)
{
    struct file file = write_file(true);
    struct pt_reader *reader = open_file(&file);
    char name[40];
    snprintf(name, sizeof name, "libperftape %s", pt_version());
    assert_ok(pt_reader_scan(reader));
    assert_string_equal(pt_reader_fact(reader, 1, "recorder"), name);
    expect_end(reader, true);
}

TEST(a_mark_needs_a_name_but_no_recorder)
{
    unsetenv("PERFTAPE_MARK");
    assert_ok(pt_recorder_mark("steady"));
    assert_fails(pt_recorder_mark(NULL), "name");
    assert_fails(pt_recorder_mark("two\nlines"), "one line");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(runs_are_averaged_and_cases_are_not),
        cmocka_unit_test(what_is_not_there_stores_nothing),
        cmocka_unit_test(a_recording_names_the_library_that_wrote_it),
        cmocka_unit_test(a_mark_needs_a_name_but_no_recorder),
        cmocka_unit_test(totals_and_a_metric),
        cmocka_unit_test(a_series_that_is_left_out_is_not_counted),
        cmocka_unit_test(a_window_and_a_scope),
        cmocka_unit_test(an_existing_file_is_emptied_and_made_private),
        cmocka_unit_test(a_pipe_keeps_its_mode),
        cmocka_unit_test(an_unfinished_file_has_what_was_flushed)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
