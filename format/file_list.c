#include "format/file_list.h"

#include "format/open.h"
#include "format/outline.h"
#include "format/perfdata/perfdata.h"
#include "format/rotated.h"
#include "format/tape/tape.h"
#include "lib/base/parse.h"

#include <dirent.h>
#include <errno.h>

/* A file of a folder. Those of one run, or of one rotated set, share `first_ns`. */
struct entry {
    const char *path;
    uint64_t first_ns, start_ns;
    size_t position;
};

typedef PT_VEC(struct entry) entries;

static bool is_same_set(const char *a, const char *b)
{
    size_t size = pt_rotated_base_size(a);
    return size && size == pt_rotated_base_size(b) && !strncmp(a, b, size);
}

static bool ends_with(const char *text, const char *end)
{
    return strlen(text) >= strlen(end) && !strcmp(text + strlen(text) - strlen(end), end);
}

static struct pt_error *is_recording(const char *path, bool *found)
{
    /* One that is damaged or unreadable must be complained of, not passed over. */
    *found = ends_with(path, ".ptape");
    struct pt_input input;
    struct pt_error *error = pt_input_init(&input, path);
    if (!error && !*found)
        error = pt_tape_sniff(&input, false, found);
    if (!error && !*found)
        error = pt_perfdata_sniff(&input, found);
    pt_input_deinit(&input);
    return error;
}

static struct pt_error *date_entry(void *context, const struct pt_outline *outline)
{
    struct entry *entry = context;
    entry->first_ns = outline->schema->epoch_ns ? outline->schema->epoch_ns : entry->first_ns;
    entry->start_ns = outline->start_ns;
    return NULL;
}

/* The paths come in the order of their names. */
static struct pt_error *add_entry(entries *found, const char *path)
{
    struct entry entry = {.path = path, .position = found->len};
    if (pt_rotated_base_size(path)) {
        const struct entry *last = found->len ? &found->at[found->len - 1] : NULL;
        bool follows = last && is_same_set(last->path, path);
        entry.first_ns = follows ? last->first_ns : pt_rotated_time_ns(path);
        entry.start_ns = follows ? last->start_ns : entry.position;
        return pt_vec_push(found, entry);
    }
    struct stat status;
    /* The recorder keeps a file that it replaces as NAME.old. */
    if (ends_with(path, ".old") || stat(path, &status) || !S_ISREG(status.st_mode))
        return NULL;
    bool wanted;
    PT_TRY(is_recording(path, &wanted));
    if (!wanted)
        return NULL;
    entry.first_ns = (uint64_t)status.st_mtim.tv_sec * PT_SECOND + (uint64_t)status.st_mtim.tv_nsec;
    PT_TRY(pt_outline_file(path, PT_DECIMAL_DETECT,
                           &(struct pt_outline_visitor){date_entry, &entry, true}));
    return pt_vec_push(found, entry);
}

static int compare_entries(const void *left, const void *right)
{
    const struct entry *a = left, *b = right;
    if (a->first_ns != b->first_ns)
        return a->first_ns < b->first_ns ? -1 : 1;
    if (a->start_ns != b->start_ns)
        return a->start_ns < b->start_ns ? -1 : 1;
    return a->position < b->position ? -1 : 1;
}

static int is_visible(const struct dirent *entry)
{
    return *entry->d_name != '.';
}

static struct pt_error *add_folder(struct pt_file_list *list, const char *folder)
{
    struct dirent **names;
    int count = scandir(folder, &names, is_visible, alphasort);
    if (count < 0)
        return pt_fail_errno(errno, "cannot list %s", folder);
    entries found = {0};
    struct pt_error *error = NULL;
    for (int i = 0; i < count; i++) {
        const char *path = pt_arena_printf(&list->arena, "%s%s%s", folder,
                                           ends_with(folder, "/") ? "" : "/", names[i]->d_name);
        if (!error)
            error = path ? add_entry(&found, path) : pt_fail_memory();
        free(names[i]);
    }
    free((void *)names);
    if (found.len)
        qsort(found.at, found.len, sizeof *found.at, compare_entries);
    else if (!error)
        error = pt_fail(PT_ERROR_DATA,
                        "the folder %s has no recordings or perf.data files; saved perf stat "
                        "output has to be named, as in %s/*.csv",
                        folder, folder);
    for (size_t i = 0; !error && i < found.len; i++)
        error = pt_vec_push(&list->paths, found.at[i].path);
    pt_vec_deinit(&found);
    list->listed = true;
    return error;
}

struct set {
    struct pt_file_list *list;
    const char *base;
    struct pt_error *error;
};

static void add_if_of_set(void *context, const char *path)
{
    struct set *set = context;
    if (set->error || !pt_rotated_is_of(path, set->base))
        return;
    set->error = pt_arena_keep(&set->list->arena, &path);
    if (!set->error)
        set->error = pt_vec_push(&set->list->paths, path);
}

/* A name that no file has can be the one that `record --rotate -o` was given. */
static struct pt_error *add_set(struct pt_file_list *list, const char *base)
{
    size_t first = list->paths.len;
    struct set set = {list, base};
    /* If the folder cannot be listed, opening the file will say what is wrong. */
    pt_error_destroy(pt_rotated_scan(base, add_if_of_set, &set));
    PT_TRY(set.error);
    if (list->paths.len == first)
        return pt_vec_push(&list->paths, base);
    for (size_t low = first, high = list->paths.len - 1; low < high; low++, high--) {
        const char *path = list->paths.at[low];
        list->paths.at[low] = list->paths.at[high];
        list->paths.at[high] = path;
    }
    list->listed = true;
    return NULL;
}

struct pt_error *pt_file_list_init(struct pt_file_list *list, const char *const *paths,
                                   size_t count)
{
    *list = (struct pt_file_list){0};
    for (size_t i = 0; i < PT_MAX(count, 1); i++) {
        const char *path = count ? paths[i] : PT_DEFAULT_FILE;
        struct stat status = {0};
        if (strcmp(path, "-") != 0 && stat(path, &status) && !pt_rotated_base_size(path))
            PT_TRY(add_set(list, path));
        else if (S_ISDIR(status.st_mode))
            PT_TRY(add_folder(list, path));
        else
            PT_TRY(pt_vec_push(&list->paths, path));
    }
    return NULL;
}

void pt_file_list_deinit(struct pt_file_list *list)
{
    pt_vec_deinit(&list->paths);
    pt_arena_deinit(&list->arena);
}

/* Where the files end that are of the same set as this one, in order. */
static size_t end_of_set(const pt_strings *paths, size_t first)
{
    size_t end = first + 1;
    while (end < paths->len && is_same_set(paths->at[end - 1], paths->at[end]) &&
           strcmp(paths->at[end - 1], paths->at[end]) < 0)
        end++;
    return end;
}

static struct pt_error *add_time(void *context, const struct pt_outline *outline)
{
    struct pt_recorded_time *time = context;
    uint64_t epoch_ns = outline->schema->epoch_ns;
    if (!epoch_ns || !outline->end_ns)
        return NULL;
    time->range.from_ns = PT_MIN(time->range.from_ns, epoch_ns + outline->start_ns);
    time->range.until_ns = PT_MAX(time->range.until_ns, epoch_ns + outline->end_ns);
    time->rotated |= outline->rotated;
    return NULL;
}

static struct pt_error *time_of_file(const char *path, enum pt_decimal_mark decimal_mark,
                                     struct pt_recorded_time *time)
{
    *time = (struct pt_recorded_time){.range.from_ns = UINT64_MAX};
    return pt_outline_file(path, decimal_mark, &(struct pt_outline_visitor){add_time, time});
}

/*
 * Finds the files from `*first` to `*last` that the range needs. The names only say where to look:
 * if the wall clock was set during a run, they differ from the times in the files.
 */
static struct pt_error *find_needed(const char *const *paths, size_t count, struct pt_range range,
                                    size_t *first, size_t *last)
{
    *first = *last = 0;
    for (size_t i = 1; i < count; i++) {
        uint64_t named_ns = pt_rotated_time_ns(paths[i]);
        *first = named_ns <= range.from_ns ? i : *first;
        *last = named_ns < range.until_ns ? i : *last;
    }
    struct pt_recorded_time time;
    for (; *first; --*first) {
        PT_TRY(time_of_file(paths[*first], PT_DECIMAL_DETECT, &time));
        if (time.range.from_ns <= range.from_ns)
            break;
    }
    for (; *last + 1 < count; ++*last) {
        PT_TRY(time_of_file(paths[*last], PT_DECIMAL_DETECT, &time));
        if (time.range.until_ns >= range.until_ns)
            break;
    }
    return NULL;
}

struct pt_error *pt_file_list_narrow(struct pt_file_list *list, struct pt_range range)
{
    size_t kept = 0;
    for (size_t start = 0, end, first, last; start < list->paths.len; start = end) {
        end = end_of_set(&list->paths, start);
        PT_TRY(find_needed(list->paths.at + start, end - start, range, &first, &last));
        for (size_t i = first; i <= last; i++)
            list->paths.at[kept++] = list->paths.at[start + i];
    }
    list->paths.len = kept;
    return NULL;
}

struct pt_error *pt_file_list_time(const struct pt_file_list *list,
                                   enum pt_decimal_mark decimal_mark, struct pt_recorded_time *time)
{
    *time = (struct pt_recorded_time){.range.from_ns = UINT64_MAX};
    for (size_t start = 0, end; start < list->paths.len; start = end) {
        end = end_of_set(&list->paths, start);
        /* The newest file may have no snapshot yet. */
        struct pt_recorded_time last = {0};
        for (size_t i = end; i > start && !last.range.until_ns; i--)
            PT_TRY(time_of_file(list->paths.at[i - 1], decimal_mark, &last));
        if (last.range.until_ns && end > start + 1)
            last.range.from_ns =
                PT_MIN(last.range.from_ns, pt_rotated_time_ns(list->paths.at[start]));
        time->range.from_ns = PT_MIN(time->range.from_ns, last.range.from_ns);
        time->range.until_ns = PT_MAX(time->range.until_ns, last.range.until_ns);
        time->rotated |= last.rotated;
    }
    return NULL;
}
