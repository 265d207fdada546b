#include "lib/mem/files.h"

#include "lib/linux/small_file.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>

void pt_files_deinit(struct pt_files *files)
{
    PT_EACH (file, &files->list)
        pt_binary_deinit(&file->binary);
    pt_vec_deinit(&files->list);
    pt_vec_deinit(&files->listed);
    pt_keys_deinit(&files->keys);
    pt_keys_deinit(&files->paths);
    pt_buf_deinit(&files->scratch);
}

static struct pt_error *keep_path(struct pt_files *files, const char **path, uint32_t *number)
{
    /* perf appends the name of the kernel's first symbol. */
    if (!strncmp(*path, PT_KERNEL_PATH, strlen(PT_KERNEL_PATH)))
        *path = PT_KERNEL_PATH;
    PT_TRY(pt_keys_intern(&files->paths, path, number));
    return pt_vec_resize(&files->listed, files->paths.list.len);
}

struct pt_error *pt_files_add(struct pt_files *files, const struct pt_file_id *id, uint32_t *number)
{
    struct pt_file file = {.id = *id, .anonymous = id->path[0] != '/' || id->path[1] == '/'};
    uint32_t path;
    PT_TRY(keep_path(files, &file.id.path, &path));
    files->scratch.len = 0;
    pt_buf_add(&files->scratch, (uint64_t[]){path, id->device, id->inode}, 3 * sizeof(uint64_t));
    pt_buf_puts(&files->scratch, id->build_id);
    PT_TRY(pt_buf_check(&files->scratch));
    PT_TRY(pt_keys_add(&files->keys, files->scratch.at, files->scratch.len, number));
    return *number < files->list.len ? NULL : pt_vec_push(&files->list, file);
}

struct pt_error *pt_files_list_build_id(struct pt_files *files, const char *path,
                                        const char *build_id)
{
    uint32_t number;
    PT_TRY(keep_path(files, &path, &number));
    struct pt_file_id *listed = &files->listed.at[number];
    /* With two ids for one path, there is no telling which mapping had which. */
    bool clash = listed->path && strcmp(listed->build_id, build_id) != 0;
    snprintf(listed->build_id, sizeof listed->build_id, "%s", clash ? "" : build_id);
    listed->path = path;
    return NULL;
}

static struct pt_error *load_kernel(struct pt_files *files, struct pt_file *file)
{
    struct pt_buf text = {0};
    int result = pt_read_text(&text, "%s/kallsyms", files->procfs);
    struct pt_error *error = result == -ENOMEM ? pt_fail_memory() : NULL;
    if (!result)
        error = pt_binary_load_kernel(&file->binary, pt_buf_text(&text));
    pt_buf_deinit(&text);
    return error;
}

/* The process may be in a container, or its program may have been deleted. */
static struct pt_error *load_through_process(struct pt_files *files, struct pt_file *file, int pid)
{
    for (int program = 0; program < 2 && !file->binary.segments.len; program++) {
        files->scratch.len = 0;
        pt_buf_printf(&files->scratch, "%s/%d/%s%s", files->procfs, pid, program ? "exe" : "root",
                      program ? "" : file->id.path);
        PT_TRY(pt_buf_check(&files->scratch));
        PT_TRY(pt_binary_load(&file->binary, pt_buf_text(&files->scratch), &file->id));
    }
    return NULL;
}

struct pt_error *pt_files_load(struct pt_files *files, uint32_t number, int32_t pid)
{
    struct pt_file *file = &files->list.at[number];
    struct pt_file_id *id = &file->id;
    if (file->tried)
        return NULL;
    file->tried = true;
    uint32_t path = pt_keys_find(&files->paths, id->path, strlen(id->path));
    if (!*id->build_id)
        memcpy(id->build_id, files->listed.at[path].build_id, sizeof id->build_id);
    if (files->procfs && !strcmp(id->path, PT_KERNEL_PATH))
        return load_kernel(files, file);
    if (file->anonymous || (!files->procfs && !*id->build_id))
        return NULL;
    if (files->procfs)
        PT_TRY(load_through_process(files, file, pid));
    if (!file->binary.segments.len)
        PT_TRY(pt_binary_load(&file->binary, id->path, id));
    if (file->binary.segments.len)
        memcpy(id->build_id, file->binary.build_id, sizeof id->build_id);
    return NULL;
}
