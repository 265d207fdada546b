#include "report/stat/output.h"

#include "format/tape/tape.h"
#include "lib/base/parse.h"
#include "lib/base/path.h"

#include <errno.h>
#include <fcntl.h>
#include <time.h>
#include <unistd.h>

/* The copy leaves the standard descriptors' numbers free, even if one of them is closed. */
static struct pt_error *copy_descriptor(struct out *out, int fd)
{
    out->file.fd = fcntl(fd, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
    if (out->file.fd < 0 || (fcntl(fd, F_GETFL) & O_ACCMODE) == O_RDONLY)
        return pt_fail_errno(out->file.fd < 0 ? errno : EBADF, "cannot write %s", out->file.name);
    return NULL;
}

/* For `record`, -o names the recording, and a slip of habit must not destroy one. */
static struct pt_error *refuse_recording(const char *path)
{
    struct pt_input input;
    bool found = false;
    struct pt_error *error = pt_input_init(&input, path);
    pt_error_destroy(error ? error : pt_tape_sniff(&input, false, &found));
    pt_input_deinit(&input);
    if (!found)
        return NULL;
    return pt_fail(PT_ERROR_USAGE,
                   "%s is a recording, and -o would print text into it: use --save to record",
                   path);
}

static struct pt_error *open_file(struct out *out, const struct stat_destination *destination)
{
    const char *path = out->file.name = destination->path;
    int fd = open(path, O_WRONLY | O_CREAT | O_NOCTTY | (destination->append ? O_APPEND : 0), 0666);
    if (fd < 0)
        return pt_fail_errno(errno, "cannot write %s", path);
    struct pt_error *error = copy_descriptor(out, fd);
    close(fd);
    return error;
}

static struct pt_error *start_file(struct out *out, const struct stat_destination *destination)
{
    struct stat status;
    if (!fstat(out->file.fd, &status) && S_ISREG(status.st_mode) && status.st_size) {
        PT_TRY(refuse_recording(destination->path));
        if (!destination->append && ftruncate(out->file.fd, 0))
            return pt_fail_errno(errno, "cannot write %s", destination->path);
    }
    char date[64];
    pt_buf_printf(&out->buf, "# started on %s\n", ctime_r(&(time_t){time(NULL)}, date));
    return out_flush(out);
}

static bool is_also_saved_to(const char *save, int fd)
{
    struct stat status;
    return save && !fstat(fd, &status) && !S_ISCHR(status.st_mode) &&
           pt_path_leads_to(strcmp(save, "-") ? save : "/dev/stdout", fd);
}

struct pt_error *stat_output_init(struct out *out, const struct stat_destination *destination)
{
    *out = (struct out){
        .file = {.fd = -1, .name = destination->fd ? "the file of --log-fd" : "standard error"}};
    uint64_t fd = STDERR_FILENO;
    if (destination->fd && (!pt_parse_u64(destination->fd, &fd) || fd > INT_MAX))
        return pt_fail(PT_ERROR_USAGE, "--log-fd: '%s' is not the number of a file descriptor",
                       destination->fd);
    /* perf takes "-" for standard error. */
    bool named = destination->path && strcmp(destination->path, "-") != 0;
    PT_TRY(named ? open_file(out, destination) : copy_descriptor(out, (int)fd));
    if (is_also_saved_to(destination->save, out->file.fd))
        return pt_fail(PT_ERROR_USAGE, "the counts and the recording cannot both go to %s",
                       out->file.name);
    return named ? start_file(out, destination) : NULL;
}
