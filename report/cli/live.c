#include "report/cli/live.h"

#include "lib/replay/replay.h"

#include <poll.h>
#include <signal.h>
#include <string.h>

enum {
    POLL_MS = 100,
    /* After Ctrl-C, a pipe that stays empty for this long is taken to have ended. */
    PATIENCE_MS = 5000
};

enum request {
    KEEP_READING,
    READ_TO_END, /* of the pipe, whose writer has had the same Ctrl-C and is finishing */
    STOP_READING,
};

static volatile sig_atomic_t request;

struct showing {
    struct view *view;
    struct out *out;
    bool unflushed;          /* there have been frames since the last flush */
    bool gave_up;            /* on a pipe that had not ended */
    struct pt_error *failed; /* a flush, where no error can be returned */
};

/* The handler is for one signal: the next ends the program at once. */
static void catch_once(int number, void (*handler)(int))
{
    sigaction(number, &(struct sigaction){.sa_handler = handler, .sa_flags = SA_RESETHAND}, NULL);
}

static void stop_reading(int number)
{
    (void)number;
    request = STOP_READING;
}

static void read_to_end(int number)
{
    if (request == KEEP_READING)
        request = READ_TO_END;
    catch_once(number, stop_reading);
}

static void catch_signals(const struct inputs *files, bool follow, const struct out *out)
{
    struct sigaction before;
    sigaction(SIGINT, NULL, &before);
    if (follow) {
        catch_once(SIGINT, stop_reading);
        catch_once(SIGTERM, stop_reading);
    }
    /* The handler of a temporary output would only remove it, and end the program. */
    bool is_fatal =
        before.sa_handler == SIG_DFL || (out->file.temporary && before.sa_handler != SIG_IGN);
    if (inputs_have_pipe(files) && (follow || is_fatal))
        sigaction(SIGINT, &(struct sigaction){.sa_handler = read_to_end}, NULL);
}

static struct pt_error *flush(struct showing *showing)
{
    if (!showing->unflushed)
        return NULL;
    showing->unflushed = false;
    if (showing->view->release)
        PT_TRY(showing->view->release(showing->view));
    return out_flush(showing->out);
}

static bool wait_for_file(void *context)
{
    struct showing *showing = context;
    showing->failed = pt_error_first(showing->failed, flush(showing));
    if (request != KEEP_READING || showing->failed)
        return false;
    /* After an interrupt there is one more look, for what a recorder that had it too has added. */
    poll(NULL, 0, POLL_MS);
    return true;
}

static struct pt_error *wait_for_pipe(void *context, int fd, bool *more)
{
    struct showing *showing = context;
    struct pollfd pipe = {fd, POLLIN, 0};
    int timeout_ms = 0, quiet_ms = 0;
    while (!showing->gave_up && request != STOP_READING && quiet_ms < PATIENCE_MS) {
        if (poll(&pipe, 1, timeout_ms) > 0)
            return NULL;
        PT_TRY(flush(showing));
        quiet_ms += request == READ_TO_END ? timeout_ms : 0;
        timeout_ms = POLL_MS;
    }
    showing->gave_up = true;
    *more = false;
    return NULL;
}

static struct pt_error *show_frame(void *context, const struct pt_frame *frame)
{
    struct showing *showing = context;
    showing->unflushed = true;
    PT_TRY(showing->view->frame(showing->view, frame));
    return out_drain(showing->out);
}

/* Only a recording shows by itself whether it was cut short. */
static void warn_if_interrupted(const struct showing *showing, const struct inputs *files)
{
    if (showing->gave_up)
        pt_warn(&files->reading.log,
                "interrupted before the pipe was closed: the rest is left out");
    else if (request == READ_TO_END && strcmp(files->health.format, "perftape") != 0)
        pt_warn(&files->reading.log, "interrupted: the input may have been cut short");
}

struct pt_error *cli_show(struct inputs *files, const struct pt_query *query, bool follow,
                          struct view *view, struct out *out)
{
    struct showing showing = {view, out};
    struct pt_read_options *live = &files->reading;
    live->wait = follow ? wait_for_file : NULL;
    live->wait_context = &showing;
    live->pipe_wait = (struct pt_pipe_wait){wait_for_pipe, &showing};
    struct pt_sink *replay = NULL;
    struct pt_error *error =
        pt_replay_create(query, &live->log, (struct pt_frame_sink){show_frame, &showing}, &replay);
    if (!error && view->attach)
        error = view->attach(view, replay);
    if (!error) {
        pt_replay_hint(replay, live);
        catch_signals(files, follow, out);
    }
    if (!error && view->reads_again && files->count == 1)
        error = inputs_keep_live_pipe(&files->paths, live->pipe_wait);
    if (!error)
        error = inputs_put(files, replay);
    error = pt_error_first(showing.failed, error);
    if (!error)
        warn_if_interrupted(&showing, files);
    if (!error && view->finish)
        error = view->finish(view, &files->health);
    pt_sink_destroy(replay);
    if (view->deinit)
        view->deinit(view);
    free(view);
    return error;
}
