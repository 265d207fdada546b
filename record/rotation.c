#include "record/rotation.h"

#include "format/rotated.h"
#include "lib/base/output.h"

#include <errno.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

struct pruning {
    const char *base, *spared;
    uint64_t room; /* for files besides the spared one */
    struct pt_error *error;
};

static bool is_surplus(struct pruning *pruning, const char *path)
{
    char target[PATH_MAX];
    /* Earlier versions lock only the file that they are repacking, and not its temporary file. */
    if (pt_temporary_target(path, target))
        return pt_rotated_is_of(target, pruning->base) && !pt_path_has_writer(target);
    struct stat status;
    if (!pt_rotated_is_of(path, pruning->base) || !strcmp(path, pruning->spared))
        return false;
    if (!pruning->room || (!stat(path, &status) && !status.st_size))
        return true;
    pruning->room--;
    return false;
}

static void remove_if_surplus(void *context, const char *path)
{
    struct pruning *pruning = context;
    if (!is_surplus(pruning, path) || pt_path_has_writer(path))
        return;
    /* The lock of a file that we may not open cannot be seen. */
    if (((access(path, R_OK) && errno == EACCES) || unlink(path)) && errno != ENOENT)
        pruning->error =
            pt_error_first(pruning->error, pt_fail_errno(errno, "cannot remove %s", path));
}

struct pt_error *rotation_prune(const char *base, uint64_t keep, const char *spared)
{
    struct pruning pruning = {base, spared, keep - 1};
    PT_TRY(pt_rotated_scan(base, remove_if_surplus, &pruning));
    return pruning.error;
}
