#include "record/steps.h"

#include "lib/model/facts.h"
#include "record/async_writer.h"
#include "record/program.h"
#include "record/run.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

struct step {
    struct step_head head;
    struct pt_buf packet;
    PT_VEC(char *) strings; /* in the packet, and then NULL */
};

static struct pt_error *parse(struct step *step)
{
    struct pt_buf *packet = &step->packet;
    step->strings.len = 0;
    pt_buf_text(packet);
    for (size_t at = sizeof step->head; at < packet->len; at += strlen(packet->at + at) + 1)
        PT_TRY(pt_vec_push(&step->strings, packet->at + at));
    memcpy(&step->head, packet->at, PT_MIN(packet->len, sizeof step->head));
    if (packet->len < sizeof step->head || step->head.kind > STEP_WRITE ||
        (step->head.kind != STEP_WRITE && step->strings.len < 2 + 2 * (uint64_t)step->head.facts))
        return pt_fail(PT_ERROR_USAGE, "perftape and its recorder are of different versions");
    return pt_vec_push(&step->strings, NULL);
}

/* The packet is empty once there are no more. */
static struct pt_error *receive(int fd, struct step *step)
{
    step->packet.len = 0;
    ssize_t size = TEMP_FAILURE_RETRY(recv(fd, NULL, 0, MSG_PEEK | MSG_TRUNC));
    if (size <= 0)
        return NULL;
    char *room = pt_buf_room(&step->packet, (size_t)size);
    PT_TRY(pt_buf_check(&step->packet));
    if (recv(fd, room, (size_t)size, 0) != size)
        return pt_fail_errno(errno, "cannot hear from perftape bench");
    step->packet.len = (size_t)size;
    return parse(step);
}

static struct pt_error *describe(struct session *session, const struct step *step)
{
    struct pt_schema *schema = &session->common;
    PT_TRY(program_set_words(schema, PT_FACT_COMMAND, "", session->launch.words));
    PT_TRY(program_describe(schema, session->launch.path));
    for (size_t i = 0; i < step->head.facts; i++)
        PT_TRY(pt_fact_set(schema, step->strings.at[1 + 2 * i], step->strings.at[2 + 2 * i]));
    return NULL;
}

/* The facts of one run must not stay for the next. */
static struct pt_error *record(struct session *session, const struct step *step)
{
    const struct pt_schema shared = session->common;
    session->common = (struct pt_schema){0};
    struct pt_error *error = pt_schema_copy(&session->common, &shared);
    if (!error)
        error = describe(session, step);
    if (!error)
        error = run_record(session, step->head.kind == STEP_WARM_UP);
    pt_schema_deinit(&session->common);
    session->common = shared;
    return error;
}

/* The program is looked for each time, because an earlier step may have built it. */
static struct pt_error *run(struct session *session, const struct step *step)
{
    char **words = step->strings.at + 1 + 2 * (size_t)step->head.facts;
    session->launch.words = session->settings->command = words;
    session->program.len = 0;
    PT_TRY(session_cannot_run(session, child_find(*words, &session->program)));
    session->launch.path = pt_buf_text(&session->program);
    return step->head.kind <= STEP_WARM_UP ? record(session, step)
                                           : session_run_uncounted(session, session->launch);
}

static struct pt_error *run_with_streams(struct session *session, const struct step *step, int null)
{
    const char *input = step->strings.at[0];
    session->launch.output_fd = step->head.show_output ? 0 : null;
    session->launch.input_fd = open(input, O_RDONLY | O_CLOEXEC);
    if (session->launch.input_fd < 0)
        return pt_fail_errno(errno, "cannot open %s", input);
    struct pt_error *error = run(session, step);
    close(session->launch.input_fd);
    return error;
}

static struct pt_error *take(struct session *session, const struct step *step, int fd, int null)
{
    if (step->head.kind == STEP_WRITE)
        return session->writer ? async_writer_release_schema(session->writer) : NULL;
    session_take_signals(session);
    if (!session->stopping || step->head.kind == STEP_CLEAN_UP)
        PT_TRY(run_with_streams(session, step, null));
    session_take_signals(session);
    const struct step_reply reply = {session->child.status, session->stopping};
    /* If nobody hears it, no further step will come. */
    send(fd, &reply, sizeof reply, MSG_NOSIGNAL);
    return NULL;
}

struct pt_error *steps_serve(struct session *session)
{
    int fd = (int)PT_MIN(session->settings->steps_fd, INT_MAX);
    if (fcntl(fd, F_SETFD, FD_CLOEXEC))
        return pt_fail_errno(errno, "cannot hear from perftape bench");
    int null = open("/dev/null", O_WRONLY | O_CLOEXEC);
    if (null < 0)
        return pt_fail_errno(errno, "cannot open /dev/null");
    struct step step = {0};
    struct pt_error *error = NULL;
    while (!error && !(error = receive(fd, &step)) && step.packet.len)
        error = take(session, &step, fd, null);
    /* perftape bench may be waiting for a reply, and must go on to close the pipe. */
    shutdown(fd, SHUT_RDWR);
    pt_buf_deinit(&step.packet);
    pt_vec_deinit(&step.strings);
    close(null);
    return error;
}
