#include "record/mem/running.h"

#include "lib/linux/proc_tasks.h"
#include "lib/linux/small_file.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <sys/sysmacros.h>

/* A task that we may not look at is still sampled, only without its name and mappings. */
static struct pt_error *ignore_unreadable(struct pt_error *error)
{
    bool out_of_memory = error && pt_error_errno(error) == ENOMEM;
    pt_error_destroy(error);
    return out_of_memory ? pt_fail_memory() : NULL;
}

struct pt_error *mem_list_tasks(const char *procfs, int pid, pt_ints *ids)
{
    return ignore_unreadable(pid == PT_ANY ? pt_proc_processes(procfs, ids)
                                           : pt_proc_threads(procfs, pid, ids));
}

/* A line is "START-END rwxp OFFSET MAJOR:MINOR INODE PATH". */
static struct pt_error *add_mapping(struct pt_resolver *resolver, int pid, const char *line)
{
    unsigned long long start, end, offset, inode;
    unsigned major, minor;
    char mode[5] = "";
    int path = 0;
    if (sscanf(line, "%llx-%llx %4s %llx %x:%x %llu %n", &start, &end, mode, &offset, &major,
               &minor, &inode, &path) != 7 ||
        start >= end)
        return NULL;
    const struct pt_file_id file = {line[path] ? line + path : "//anon", makedev(major, minor),
                                    inode, ""};
    uint32_t flags =
        (mode[2] == 'x' ? PT_MAP_CODE : 0) | (mode[3] == 's' && file.device ? PT_MAP_SHARED : 0);
    struct pt_activity activity = {.kind = PT_ACTIVITY_MAP,
                                   .pid = pid,
                                   .tid = pid,
                                   .region = {start, end, offset, .flags = flags}};
    return pt_resolver_add(resolver, &activity, &file);
}

/* A task may end at any moment, or be another user's: then its files read as empty. */
static struct pt_error *read_entry(const struct pt_resolver *resolver, int tid, const char *entry,
                                   struct pt_buf *text)
{
    int result = pt_read_text(text, "%s/%d/%s", resolver->files.procfs, tid, entry);
    pt_buf_text(text);
    return result == -ENOMEM ? pt_fail_memory() : pt_buf_check(text);
}

static struct pt_error *describe(struct pt_resolver *resolver, int tid, pt_ints *threads,
                                 struct pt_buf *text)
{
    int pid;
    PT_TRY(ignore_unreadable(pt_proc_process_of(resolver->files.procfs, tid, &pid)));
    pid = pid ? pid : tid;
    PT_TRY(mem_list_tasks(resolver->files.procfs, pid, threads));
    PT_EACH (thread, threads) {
        struct pt_activity activity = {.kind = PT_ACTIVITY_NAME, .pid = pid, .tid = *thread};
        PT_TRY(read_entry(resolver, *thread, "comm", text));
        snprintf(activity.name, sizeof activity.name, "%s", text->at);
        PT_TRY(pt_resolver_add(resolver, &activity, NULL));
    }
    /* A first thread that has ended shows no mappings, though its process has them. */
    text->len = 0;
    for (size_t i = 0; i < PT_MIN(threads->len, 2) && !text->len; i++)
        PT_TRY(read_entry(resolver, threads->at[i], "maps", text));
    for (char *rest = text->len ? text->at : NULL; rest;)
        PT_TRY(add_mapping(resolver, pid, strsep(&rest, "\n")));
    return NULL;
}

struct pt_error *mem_describe_process(struct pt_resolver *resolver, int tid)
{
    pt_ints threads = {0};
    struct pt_buf text = {0};
    struct pt_error *error = describe(resolver, tid, &threads, &text);
    pt_vec_deinit(&threads);
    pt_buf_deinit(&text);
    return error;
}

struct pt_error *mem_describe_kernel(struct pt_resolver *resolver)
{
    struct pt_activity activity = {
        .kind = PT_ACTIVITY_MAP,
        .pid = PT_ANY,
        .tid = PT_ANY,
        .region = {1ULL << 63, UINT64_MAX, .flags = PT_MAP_KERNEL | PT_MAP_CODE}};
    PT_TRY(pt_resolver_add(resolver, &activity, &(struct pt_file_id){.path = PT_KERNEL_PATH}));
    return pt_files_load(&resolver->files, activity.region.file, PT_ANY);
}
