/*
 * Tells what an input is from its content, never its name, and creates the reader for it.
 * Recordings and perf.data files start with a magic number, and a recording whose start is damaged
 * is found by searching for an intact block. Common mistakes, such as a compressed file, get a
 * message of their own. Any other text is taken for the output of perf stat.
 */
#include "format/open.h"
#include "format/perfdata/perfdata.h"
#include "format/perfstat/perfstat.h"
#include "format/tape/tape.h"

#include <ctype.h>
#include <string.h>

enum {
    HEAD_BYTES = 4096,
    TIME_DECIMALS = 9,
    MOST_PREAMBLE_BYTES = 1 << 20
};

/* Kinds of file that people pass by mistake. */
#define MAGIC(offset, bytes) offset, bytes, sizeof(bytes) - 1
static const struct {
    size_t offset;
    const char *magic;
    size_t size;
    const char *what;
} other_formats[] = {
    {MAGIC(0, "\x1f\x8b"), "compressed with gzip: pipe it through zcat, and give - as the file"},
    {MAGIC(0, "\xfd"
              "7zXZ"),
     "compressed with xz: pipe it through xzcat, and give - as the file"},
    {MAGIC(0, "\x28\xb5\x2f\xfd"),
     "compressed with zstd: pipe it through zstdcat, and give - as the file"},
    {MAGIC(4, "1AY&SY"), "compressed with bzip2: pipe it through bzcat, and give - as the file"},
    {MAGIC(0, "\x04\x22\x4d\x18"),
     "compressed with lz4: pipe it through lz4cat, and give - as the file"},
    {MAGIC(0, "PK\x03\x04"), "a zip archive or a spreadsheet: unpack it, or save it as CSV"},
    {MAGIC(257, "ustar\0"), "a tar archive: unpack it"},
    {MAGIC(257, "ustar  \0"), "a tar archive: unpack it"},
    {MAGIC(0, "\177ELF"), "a program: 'perftape record -- PROGRAM' makes a recording of it"},
    {MAGIC(0, "\xff\xfe"), "UTF-16 text: convert it with iconv -f UTF-16 -t UTF-8"},
    {MAGIC(0, "\xfe\xff"), "UTF-16 text: convert it with iconv -f UTF-16 -t UTF-8"},
    {MAGIC(0, "\x89PNG"), "a picture: give the text that perf stat printed"},
    {MAGIC(0, "%PDF-"), "a PDF document: give the text that perf stat printed"},
};

static bool starts_binary(const struct pt_input *input)
{
    return memchr(input->at, 0, PT_MIN(input->ready, HEAD_BYTES));
}

static struct pt_error *refuse_other_format(const struct pt_input *input)
{
    for (size_t i = 0; i < PT_COUNT(other_formats); i++)
        if (input->ready >= other_formats[i].offset + other_formats[i].size &&
            !memcmp(input->at + other_formats[i].offset, other_formats[i].magic,
                    other_formats[i].size))
            return pt_fail(PT_ERROR_DATA, "%s seems to be %s", input->name, other_formats[i].what);
    return NULL;
}

/* Whether a time stamp of perf stat -I, with nine decimal places, ends just before byte `end`. */
static bool ends_time_stamp(const struct pt_input *input, size_t end)
{
    const uint8_t *at = input->at;
    if (end <= TIME_DECIMALS || at[end - TIME_DECIMALS - 1] != '.' || !at[end] || isdigit(at[end]))
        return false;
    for (size_t i = end - TIME_DECIMALS; i < end; i++)
        if (!isdigit(at[i]))
            return false;
    return true;
}

/* A log can have a program's binary output above perf's, or have lost its first page. */
static struct pt_error *refuse_binary(const struct pt_input *input)
{
    static const char *const signs[] = {"Performance counter stats", "\"counter-value\"",
                                        "counts unit events", "100.00", "100,00"};
    for (size_t i = 0; i < PT_COUNT(signs); i++)
        if (memmem(input->at, input->ready, signs[i], strlen(signs[i])))
            return NULL;
    for (size_t i = 0; i < input->ready; i++)
        if (ends_time_stamp(input, i) && !isalpha(input->at[i]))
            return NULL;
    return pt_fail(PT_ERROR_DATA,
                   "%s is binary data, but not a recording, a perf.data file or perf stat output",
                   input->name);
}

/* Reads a pipe up to the first time stamp of perf stat -I, or else to what is not text. */
static struct pt_error *find_interval(struct pt_input *input, bool *found)
{
    for (size_t i = 0; i < MOST_PREAMBLE_BYTES && !*found; i++) {
        PT_TRY(pt_input_peek(input, i + 1));
        if (i == input->ready || !input->at[i])
            break;
        *found = ends_time_stamp(input, i);
    }
    return NULL;
}

struct pt_error *pt_source_over(struct pt_input *input, const struct pt_read_options *options,
                                struct pt_source **source)
{
    bool tape, perf_data;
    PT_TRY(pt_tape_sniff(input, false, &tape));
    if (!input->ready)
        return pt_fail(PT_ERROR_DATA, "%s is empty", input->name);
    if (tape)
        return pt_tape_reader_create(input, options, source);
    PT_TRY(pt_perfdata_sniff(input, &perf_data));
    if (perf_data)
        return pt_perfdata_reader_create(input, options, source);
    /* An archive may hold a recording, which the search below would take for a damaged one. */
    PT_TRY(refuse_other_format(input));
    /* The search reads far ahead, which text that is still being written cannot wait for. */
    bool growing = options->wait;
    if (!growing && !input->seekable)
        PT_TRY(find_interval(input, &growing));
    if (!growing || starts_binary(input)) {
        bool (*wait)(void *) = input->wait;
        input->wait = NULL;
        struct pt_error *error = pt_tape_sniff(input, true, &tape);
        input->wait = wait;
        PT_TRY(error);
    }
    if (tape)
        return pt_tape_reader_create(input, options, source);
    if (starts_binary(input))
        PT_TRY(refuse_binary(input));
    return pt_perfstat_reader_create(input, options, source);
}
