#include "report/bench/recorder.h"

#include "format/open.h"
#include "lib/model/facts.h"
#include "report/stat/recorder.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

static void add_word(struct pt_buf *words, const char *word)
{
    pt_buf_add(words, word, strlen(word) + 1);
}

static void add_options(struct pt_buf *words, const char *option, const pt_strings *values)
{
    PT_EACH (value, values) {
        add_word(words, option);
        add_word(words, *value);
    }
}

static struct pt_error *start(struct bench_recorder *recorder, int fd, struct pt_buf *words)
{
    const struct bench_options *options = recorder->options;
    pt_buf_printf(words, "--steps-fd=%d%c", fd, 0);
    add_word(words, "--quiet");
    /* Snapshots during a run would take some of its time. */
    add_word(words, "--interval=1d");
    add_options(words, "--event", &options->events);
    add_options(words, "--metrics", &options->metrics);
    add_options(words, "--metrics-file", &options->metric_files);
    add_options(words, "--note", &options->notes);
    if (options->save)
        pt_buf_printf(words, "--output=%s%c", options->save, 0);
    PT_TRY(pt_buf_check(words));
    return stat_recorder_start(words, &recorder->pid);
}

struct pt_error *bench_recorder_start(struct bench_recorder *recorder)
{
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends))
        return pt_fail_errno(errno, "cannot start the recorder");
    /* Neither may be one of the standard three, and the recorder's stays open through its exec. */
    recorder->socket = fcntl(ends[0], F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
    int theirs = fcntl(ends[1], F_DUPFD, STDERR_FILENO + 1), number = errno;
    close(ends[0]);
    close(ends[1]);
    struct pt_buf words = {0};
    struct pt_error *error = recorder->socket < 0 || theirs < 0
                                 ? pt_fail_errno(number, "cannot start the recorder")
                                 : start(recorder, theirs, &words);
    pt_buf_deinit(&words);
    close(theirs);
    return error;
}

int bench_recorder_finish(struct bench_recorder *recorder)
{
    if (recorder->socket > 0)
        close(recorder->socket);
    /* It still has the end of the recording to send. */
    char rest[4096];
    while (recorder->pid > 0 && read(STDIN_FILENO, rest, sizeof rest) > 0)
        continue;
    pt_source_destroy(recorder->source);
    pt_buf_deinit(&recorder->packet);
    return recorder->pid > 0 ? stat_recorder_wait(recorder->pid) : 0;
}

static struct pt_error *lose(struct bench_recorder *recorder)
{
    recorder->gone = true;
    return pt_fail(PT_ERROR_SYSTEM, "the recorder has ended");
}

static void begin_step(struct bench_recorder *recorder)
{
    recorder->packet.len = recorder->facts = 0;
    pt_buf_repeat(&recorder->packet, 0, sizeof(struct step_head));
}

static struct pt_error *send_step(struct bench_recorder *recorder, enum step_kind kind)
{
    struct pt_buf *packet = &recorder->packet;
    PT_TRY(pt_buf_check(packet));
    const struct step_head head = {kind, recorder->facts, recorder->options->show_output};
    memcpy(packet->at, &head, sizeof head);
    if (send(recorder->socket, packet->at, packet->len, MSG_NOSIGNAL) >= 0)
        return NULL;
    return errno == EMSGSIZE
               ? pt_fail(PT_ERROR_LIMIT, "the command is too long: put it in a script")
               : lose(recorder);
}

/* The caller appends the value, and its NUL. */
static struct pt_buf *begin_fact(struct bench_recorder *recorder, const char *key)
{
    recorder->facts++;
    add_word(&recorder->packet, key);
    return &recorder->packet;
}

static void add_number(struct bench_recorder *recorder, const char *key, uint64_t value)
{
    pt_buf_printf(begin_fact(recorder, key), "%" PRIu64 "%c", value, 0);
}

/* Begins the fact with its first line. */
static void add_line(struct bench_recorder *recorder, const char *key, size_t index,
                     const char *line)
{
    struct pt_buf *packet = index ? &recorder->packet : begin_fact(recorder, key);
    if (index && !packet->failed)
        packet->at[packet->len - 1] = '\n';
    for (; *line; line++)
        pt_buf_byte(packet, *line == '\n' ? ' ' : (uint8_t)*line);
    pt_buf_byte(packet, 0);
}

/* All that perftape diff needs to come to the same result. */
static void add_facts(struct bench_recorder *recorder, const struct bench_case *made, size_t index,
                      uint64_t round)
{
    const struct bench_options *options = recorder->options;
    add_word(begin_fact(recorder, PT_FACT_RECORDER_COMMAND), options->typed.at);
    add_word(begin_fact(recorder, PT_FACT_CASE), made->name);
    add_number(recorder, PT_FACT_CASE_NUMBER, index + 1);
    add_number(recorder, PT_FACT_ROUND, round);
    add_number(recorder, PT_FACT_PLANNED_ROUNDS, bench_planned_rounds(&options->bounds));
    if (options->ignore_failure)
        add_number(recorder, PT_FACT_IGNORE_FAILURE, 1);
    for (size_t i = 0; i < options->limits.len; i++)
        add_line(recorder, PT_FACT_GATES, i, options->limits.at[i].text);
    const pt_strings *formulas = &options->rows.query.metrics.formulas;
    for (size_t i = 0; i < formulas->len; i++)
        add_line(recorder, PT_FACT_FORMULAS, i, formulas->at[i]);
    for (size_t i = 0; i < made->values.len; i++) {
        pt_buf_puts(&recorder->packet, PT_FACT_NOTE);
        add_word(begin_fact(recorder, options->parameters.names.at[i]), made->values.at[i]);
    }
}

struct pt_error *bench_recorder_run(struct bench_recorder *recorder,
                                    const struct bench_cases *cases, size_t index,
                                    enum bench_command which, uint64_t round,
                                    struct step_reply *reply)
{
    static const enum step_kind kinds[] = {[BENCH_TIMED] = STEP_WARM_UP,
                                           [BENCH_SETUP] = STEP_PREPARE,
                                           [BENCH_PREPARE] = STEP_PREPARE,
                                           [BENCH_CLEANUP] = STEP_CLEAN_UP};
    const struct bench_case *made = &cases->list.at[index];
    *reply = (struct step_reply){0};
    if (!made->words[which].len)
        return NULL;
    bool kept = which == BENCH_TIMED && round;
    begin_step(recorder);
    add_word(&recorder->packet, which == BENCH_TIMED ? recorder->options->input : "/dev/null");
    if (kept)
        add_facts(recorder, made, index, round);
    PT_EACH (word, &made->words[which])
        add_word(&recorder->packet, *word);
    PT_TRY(send_step(recorder, kept ? STEP_RECORD : kinds[which]));
    return recv(recorder->socket, reply, sizeof *reply, 0) == sizeof *reply ? NULL : lose(recorder);
}

struct pt_error *bench_recorder_write(struct bench_recorder *recorder)
{
    static const char *const pipe[] = {"-"};
    begin_step(recorder);
    PT_TRY(send_step(recorder, STEP_WRITE));
    if (recorder->source)
        return NULL;
    return pt_source_open(pipe, 1, &(struct pt_read_options){.prompt_ends = true},
                          &recorder->source);
}

struct pt_error *bench_recorder_next(struct bench_recorder *recorder, struct pt_record *record)
{
    struct pt_error *error = recorder->source->next(recorder->source, record);
    if (error ? pt_error_kind(error) != PT_ERROR_DATA : record->kind != PT_RECORD_NONE)
        return error;
    pt_error_destroy(error);
    return lose(recorder);
}
