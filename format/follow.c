#include "format/follow.h"

#include "lib/base/output.h"

#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

struct search {
    const char *base, *after;
    struct pt_path *oldest;
    bool *recording; /* optional: whether a recorder holds any of them */
};

static void consider(void *context, const char *path)
{
    const struct search *search = context;
    if (!pt_rotated_is_of(path, search->base) || strcmp(path, search->after) <= 0)
        return;
    snprintf(search->oldest->text, sizeof search->oldest->text, "%s", path);
    if (search->recording && !*search->recording)
        *search->recording = pt_path_has_writer(path);
}

void pt_follow_find_set(const char *name, struct pt_path *first)
{
    bool recording = false;
    *first->text = '\0';
    if (!strcmp(name, "-"))
        return;
    /* If the folder cannot be listed, opening the file will say what is wrong. */
    pt_error_destroy(
        pt_rotated_scan(name, consider, &(struct search){name, "", first, &recording}));
    /* A file of the very name is meant, unless it is over and the set is not. */
    if (!access(name, F_OK) && (!recording || pt_path_has_writer(name)))
        *first->text = '\0';
}

static struct pt_error *find_successor(const struct pt_follower *follower, struct pt_path *next)
{
    struct pt_path base = follower->path;
    base.text[pt_rotated_base_size(base.text)] = *next->text = '\0';
    if (!*base.text)
        return NULL;
    return pt_rotated_scan(base.text, consider,
                           &(struct search){base.text, follower->path.text, next});
}

static bool has_successor(const struct pt_follower *follower)
{
    struct pt_path next;
    pt_error_destroy(find_successor(follower, &next));
    return *next.text;
}

/* A file without a lock may still grow, as a copy does, so there has to be a further sign. */
static bool is_abandoned(struct pt_follower *follower, const struct stat *status)
{
    /* Testing the lock takes it for a moment, which would turn away a recorder about to write. */
    bool rotated = pt_rotated_base_size(follower->path.text);
    if (status->st_nlink && !rotated)
        return false;
    if (status->st_size && pt_has_writer(follower->input->fd)) {
        follower->had_writer = true;
        return false;
    }
    return !status->st_nlink || follower->had_writer || has_successor(follower);
}

static bool wait_once(struct pt_follower *follower)
{
    const struct pt_read_options *options = follower->options;
    follower->stopped = follower->stopped || !options->wait(options->wait_context);
    return !follower->stopped;
}

static bool wait_for_growth(void *context)
{
    struct pt_follower *follower = context;
    const struct pt_input *input = follower->input;
    const struct pt_log *log = &follower->options->log;
    struct stat status;
    if (follower->stopped || follower->given_up || fstat(input->fd, &status))
        return false;
    if ((uint64_t)status.st_size < input->origin + input->offset + input->ready) {
        pt_warn(log, "%s was truncated, and cannot be followed further", input->name);
        follower->stopped = true;
        return false;
    }
    if (follower->last_look) {
        /* Its last bytes may take several reads. */
        if ((uint64_t)status.st_size > input->origin + input->offset + input->ready)
            return true;
        pt_warn(log, "%s %s before its recording was finished", input->name,
                status.st_nlink ? "lost its recorder" : "was removed or replaced");
        follower->given_up = true;
        return false;
    }
    /* The writer may have added something since the last read, just before it went. */
    follower->last_look = is_abandoned(follower, &status);
    return follower->last_look || wait_once(follower);
}

void pt_follow_file(struct pt_follower *follower, const char *path, struct pt_input *input)
{
    snprintf(follower->path.text, sizeof follower->path.text, "%s", path);
    follower->input = input;
    follower->last_look = follower->given_up = false;
    input->wait = wait_for_growth;
    input->wait_context = follower;
}

struct pt_error *pt_follow_next(struct pt_follower *follower, struct pt_path *next)
{
    *next->text = '\0';
    if (follower->stopped || !pt_rotated_base_size(follower->path.text))
        return NULL;
    for (;;) {
        /* In this order, because a recorder lets go of a file only once the next one is there. */
        bool recording = pt_path_has_writer(follower->path.text);
        PT_TRY(find_successor(follower, next));
        follower->had_writer |= recording;
        if (*next->text || !recording || !wait_once(follower))
            return NULL;
    }
}

void pt_follow_segment(struct pt_follower *follower, const struct pt_schema *schema,
                       const char *name)
{
    if (schema->run_id && schema->run_id == follower->run_id && schema->part > follower->part + 1)
        pt_warn(&follower->options->log,
                "the part of the run just before %s is gone (removed by --keep?), and is a gap",
                name);
    follower->run_id = schema->run_id;
    follower->part = schema->part;
}
