#include "report/diff/endings.h"

#include "lib/base/parse.h"
#include "lib/base/quote.h"
#include "lib/model/facts.h"

#include <inttypes.h>
#include <signal.h>
#include <string.h>

enum {
    SHORTEST_ABBREVIATION = 5 /* "--tim", "--con" */
};

/* Exit statuses, as a shell gives them. */
enum {
    CANNOT_RUN = 126,
    NOT_FOUND = 127,
    SIGNALLED = 128, /* plus the signal's number */
    TERMINATED = SIGNALLED + SIGTERM
};

/* Where the value starts if the word is this option, or an abbreviation of it; else NULL. */
static const char *value_of(const char *word, const char *option)
{
    size_t size = strcspn(word, "= ");
    bool named = size >= SHORTEST_ABBREVIATION && word[size] && !strncmp(word, option, size);
    return named ? word + size + 1 : NULL;
}

/* Version 1.0.0 did not note that it sent TERM, so its own command line has to tell. */
static enum diff_ending guess_who_terminated(const struct pt_schema *schema, uint64_t length_ns)
{
    const char *recorder = pt_fact(schema, PT_FACT_RECORDER);
    if (!recorder || strcmp(recorder, "perftape 1.0.0") != 0)
        return DIFF_KILLED;
    const char *line = pt_fact(schema, PT_FACT_RECORDER_COMMAND);
    const char *command = pt_fact(schema, PT_FACT_COMMAND);
    if (!line || !command || strlen(command) > strlen(line))
        return DIFF_KILLED;
    uint64_t timeout_ns = 0;
    bool control = false;
    /* The line ends with the command, whose options are its own. */
    const char *end = line + strlen(line) - strlen(command);
    for (const char *word = line; word < end; word += pt_quoted_word_size(word) + 1) {
        const char *timeout = value_of(word, "--timeout");
        if (timeout && !pt_parse_fixed(timeout, pt_quoted_word_size(timeout), 6, &timeout_ns))
            timeout_ns = 0;
        control |= value_of(word, "--control") != NULL;
    }
    if (timeout_ns && length_ns >= timeout_ns)
        return DIFF_STOPPED;
    /* Nothing shows whether `stop` was sent, so this is neither a success nor a crash. */
    return control ? DIFF_FAILED : DIFF_KILLED;
}

static enum diff_ending classify(const struct pt_schema *schema, uint64_t status,
                                 uint64_t length_ns)
{
    if (status > SIGNALLED && status != TERMINATED)
        return DIFF_KILLED;
    if (pt_fact(schema, PT_FACT_STOPPED_BY))
        return DIFF_STOPPED;
    if (status == TERMINATED)
        return guess_who_terminated(schema, length_ns);
    if (status == CANNOT_RUN || status == NOT_FOUND)
        return DIFF_NOT_STARTED;
    return status ? DIFF_FAILED : DIFF_SUCCEEDED;
}

enum diff_ending diff_endings_add(struct diff_endings *endings, enum diff_side side,
                                  const struct pt_schema *schema, uint64_t status,
                                  uint64_t length_ns)
{
    enum diff_ending ending = classify(schema, status, length_ns);
    endings->sides[side][ending].runs++;
    endings->sides[side][ending].status = status;
    uint64_t compared = ending == DIFF_STOPPED ? 0 : status;
    if (!endings->any)
        endings->first_status = compared;
    endings->any = true;
    endings->differ |= compared != endings->first_status;
    return ending;
}

static uint32_t runs_that(const struct diff_endings *endings, enum diff_ending ending)
{
    return endings->sides[DIFF_BASE][ending].runs + endings->sides[DIFF_NEW][ending].runs;
}

static struct pt_error *warn(const struct diff_endings *endings, struct diff_result *result)
{
    for (int side = 0; side < DIFF_SIDES; side++) {
        uint32_t failures = 0;
        for (int ending = DIFF_FAILED; ending < DIFF_ENDINGS; ending++)
            failures += endings->sides[side][ending].runs;
        if (failures)
            PT_TRY(diff_result_say(result, &result->warnings,
                                   "the command failed in %u of the runs of %s", failures,
                                   diff_side_name(side)));
    }
    if (!runs_that(endings, DIFF_STOPPED) || !runs_that(endings, DIFF_SUCCEEDED))
        return NULL;
    return diff_result_say(result, &result->warnings,
                           "the recorder stopped the command in some runs (%u of base, %u of new) "
                           "and it finished in others, so they may not have done the same work",
                           endings->sides[DIFF_BASE][DIFF_STOPPED].runs,
                           endings->sides[DIFF_NEW][DIFF_STOPPED].runs);
}

static struct pt_error *add_doubt(const struct diff_endings *endings, enum diff_ending ending,
                                  struct diff_result *result)
{
    static const char *const verbs[DIFF_ENDINGS] = {[DIFF_FAILED] = "failed",
                                                    [DIFF_NOT_STARTED] = "could not be started",
                                                    [DIFF_KILLED] = "was killed by a signal"};
    struct pt_buf text = {0};
    const char *joint = "in";
    pt_buf_printf(&text, "the command %s", verbs[ending]);
    for (int side = 0; side < DIFF_SIDES; side++) {
        if (!endings->sides[side][ending].runs)
            continue;
        pt_buf_printf(&text, " %s %u of the runs of %s (status %" PRIu64 ")", joint,
                      endings->sides[side][ending].runs, diff_side_name(side),
                      endings->sides[side][ending].status);
        joint = "and";
    }
    pt_buf_puts(&text, ", so fix that and record again");
    return diff_result_add(result, ending == DIFF_FAILED ? &result->strict_doubts : &result->doubts,
                           &text);
}

struct pt_error *diff_endings_report(const struct diff_endings *endings, struct diff_result *result)
{
    PT_TRY(warn(endings, result));
    for (int ending = DIFF_KILLED; ending >= DIFF_FAILED; ending--)
        if (runs_that(endings, ending))
            PT_TRY(add_doubt(endings, ending, result));
    /* A crash in some runs has said it already. */
    if (!endings->differ || runs_that(endings, DIFF_KILLED) || runs_that(endings, DIFF_NOT_STARTED))
        return NULL;
    return diff_result_say(result, &result->doubts,
                           "the command did not end with the same status in every run");
}
