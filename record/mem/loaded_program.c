#include "record/mem/loaded_program.h"

#include "lib/base/nearest.h"
#include "lib/linux/small_file.h"

#include <elf.h>
#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

void mem_loaded_program_deinit(struct mem_loaded_program *program)
{
    pt_binary_deinit(&program->binary);
}

/* The auxiliary vector is pairs of a type and a value, in words of the program's own size. */
static struct pt_error *find_shift(struct mem_loaded_program *program, const char *procfs, int pid)
{
    struct pt_buf vector = {0};
    int result = pt_read_text(&vector, "%s/%d/auxv", procfs, pid);
    uint64_t entry = 0;
    for (struct pt_cursor in = pt_cursor_over(vector.at, vector.len); in.left && !in.failed;) {
        uint64_t type = pt_cursor_le(&in, program->binary.word_bytes);
        uint64_t value = pt_cursor_le(&in, program->binary.word_bytes);
        entry = type == AT_ENTRY ? value : entry;
    }
    pt_buf_deinit(&vector);
    program->shift = entry - program->binary.entry;
    return entry ? NULL
                 : pt_fail_errno(result ? -result : ENODATA, "cannot tell where %s is loaded",
                                 program->path);
}

struct pt_error *mem_loaded_program_init(struct mem_loaded_program *program,
                                         const struct pt_kernel *kernel, int pid,
                                         const char *executed)
{
    *program = (struct mem_loaded_program){.binary.keep_aliases = true};
    if (kernel->foreign_procfs)
        return pt_fail(PT_ERROR_UNSUPPORTED, "a symbol needs the /proc of this pid namespace");
    char link[PATH_MAX];
    snprintf(link, sizeof link, "%s/%d/exe", kernel->procfs, pid);
    struct stat running, wanted;
    if (readlink(link, program->path, sizeof program->path - 1) < 0 || stat(link, &running))
        return pt_fail_errno(errno, "cannot read the program of process %d", pid);
    if (executed && !stat(executed, &wanted) && wanted.st_ino != running.st_ino)
        return pt_fail(PT_ERROR_USAGE,
                       "%s is a script, run by %s, and has no symbols: record the program that it "
                       "starts, or attach to that with -p",
                       executed, program->path);
    PT_TRY(pt_binary_load(&program->binary, link, &(struct pt_file_id){.inode = running.st_ino}));
    if (!program->binary.segments.len)
        return pt_fail(PT_ERROR_USAGE, "cannot read the symbols of %s", program->path);
    return find_shift(program, kernel->procfs, pid);
}

/* Compilers turn "count" into "count.0" inside a function, and into "_ZL5count" in C++. */
static bool is_decorated(const char *symbol, const char *name)
{
    char mangled[PT_NEAREST_BYTES];
    size_t size = strlen(name);
    snprintf(mangled, sizeof mangled, "%zu%s", size, name);
    return (*symbol == '_' && strstr(symbol, mangled)) ||
           (!strncmp(symbol, name, size) && symbol[size] == '.');
}

static struct pt_error *refuse_unknown(const struct mem_loaded_program *program, const char *name)
{
    if (program->binary.stripped)
        return pt_fail(PT_ERROR_USAGE,
                       "%s is stripped, and does not export '%.200s'. The symbol must be in this "
                       "program, not in one that it starts; use a build that is not stripped",
                       program->path, name);
    struct pt_nearest nearest = pt_nearest_to(name);
    PT_EACH (symbol, &program->binary.symbols)
        pt_nearest_offer(&nearest, is_decorated(symbol->name, name) ? name : symbol->name,
                         symbol->name);
    const char *question = pt_nearest_question(&nearest);
    return pt_fail(PT_ERROR_USAGE, "%s has no variable or function '%.200s'; %s", program->path,
                   name,
                   question ? question
                            : "nm lists them. Thread-local variables, and those of libraries and "
                              "other programs, cannot be named");
}

struct pt_error *mem_loaded_program_find(const struct mem_loaded_program *program, const char *name,
                                         struct pt_binary_symbol *symbol)
{
    const struct pt_binary_symbol *found = NULL;
    PT_EACH (candidate, &program->binary.symbols) {
        if (strcmp(candidate->name, name) != 0)
            continue;
        if (found && found->start != candidate->start)
            return pt_fail(PT_ERROR_USAGE,
                           "%s has more than one '%.200s', as when several files have a static of "
                           "that name: rename the one to watch",
                           program->path, name);
        found = candidate;
    }
    if (!found)
        return refuse_unknown(program, name);
    *symbol = *found;
    symbol->start += program->shift;
    return NULL;
}
