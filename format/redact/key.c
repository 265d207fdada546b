/*
 * Loads the user's secret key for aliases, and creates it on first use. It is kept in a file so
 * that a name gets the same alias in every recording that this user redacts.
 */
#include "format/redact/redact.h"
#include "lib/base/buf.h"
#include "lib/base/cursor.h"
#include "lib/base/output.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/random.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    KEY_BYTES = 16
};

static struct pt_error *read_key(const char *path, uint8_t *bytes)
{
    int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (fd < 0)
        return pt_fail_errno(errno, "cannot read %s", path);
    ssize_t size = read(fd, bytes, KEY_BYTES);
    close(fd);
    return size == KEY_BYTES
               ? NULL
               : pt_fail(PT_ERROR_DATA, "%s does not hold a key of %d bytes", path, KEY_BYTES);
}

/* Under sudo, HOME can be another user's, who must not be left with root's folders. */
static struct pt_error *make_folders(char *path)
{
    bool ours = !geteuid();
    for (char *slash = strchr(path + 1, '/'); slash; slash = strchr(slash + 1, '/')) {
        struct stat status;
        *slash = '\0';
        if (!stat(path, &status))
            ours = status.st_uid == geteuid();
        else if (ours)
            mkdir(path, 0700); /* a failure shows when the file is made */
        *slash = '/';
    }
    return ours ? NULL : pt_fail_errno(EPERM, "cannot create %s in another user's folder", path);
}

/* A link never replaces a key that another process has just made. */
static struct pt_error *write_key(char *path, const uint8_t *bytes)
{
    PT_TRY(make_folders(path));
    struct pt_buf name = {0};
    pt_buf_printf(&name, "%s.%016llx", path, (unsigned long long)pt_random_id());
    struct pt_error *error = pt_buf_check(&name);
    int fd = error ? -1 : open(pt_buf_text(&name), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
    if (fd >= 0) {
        error = pt_write_all(fd, bytes, KEY_BYTES, path);
        if (!error && (fdatasync(fd) || (link(name.at, path) && errno != EEXIST)))
            error = pt_fail_errno(errno, "cannot create %s", path);
        unlink(name.at);
        close(fd);
    } else if (!error) {
        error = pt_fail_errno(errno, "cannot create %s", path);
    }
    pt_buf_deinit(&name);
    return error;
}

/* Replaces `bytes` with the user's key; they become that key if there is none. */
static struct pt_error *find_key(struct pt_buf *path, uint8_t *bytes)
{
    const char *state = getenv("XDG_STATE_HOME"), *home = getenv("HOME");
    if (state && *state == '/')
        pt_buf_printf(path, "%s/perftape/redact.key", state);
    else if (home && *home == '/')
        pt_buf_printf(path, "%s/.local/state/perftape/redact.key", home);
    else
        return pt_fail(PT_ERROR_USAGE, "neither XDG_STATE_HOME nor HOME is set");
    pt_buf_text(path);
    PT_TRY(pt_buf_check(path));
    if (access(path->at, F_OK))
        PT_TRY(write_key(path->at, bytes));
    uint8_t kept[KEY_BYTES];
    PT_TRY(read_key(path->at, kept));
    memcpy(bytes, kept, KEY_BYTES);
    return NULL;
}

struct pt_error *pt_redact_key_load(const struct pt_log *log, struct pt_redact_key *key)
{
    uint8_t bytes[KEY_BYTES];
    if (getrandom(bytes, sizeof bytes, 0) != sizeof bytes)
        return pt_fail_errno(errno, "cannot make a key for the aliases");
    struct pt_buf path = {0};
    struct pt_error *error = find_key(&path, bytes);
    pt_buf_deinit(&path);
    if (error && pt_error_kind(error) == PT_ERROR_MEMORY)
        return error;
    if (error)
        pt_warn(log, "%s; the aliases will not match those of other files",
                pt_error_message(error));
    pt_error_destroy(error);
    struct pt_cursor in = pt_cursor_over(bytes, sizeof bytes);
    for (size_t i = 0; i < PT_COUNT(key->words); i++)
        key->words[i] = pt_cursor_le(&in, 8);
    return NULL;
}
