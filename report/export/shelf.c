#include "report/export/shelf.h"

#include "lib/base/output.h"

#include <errno.h>
#include <unistd.h>

enum {
    MOST_HELD = 1 << 18
};

/* In the file, each chunk is this and then its samples. */
struct chunk_head {
    uint64_t next; /* the offset of the series' next chunk, plus 1; or 0 */
    uint64_t count;
};

void shelf_deinit(struct shelf *shelf)
{
    pt_vec_deinit(&shelf->series);
    pt_vec_deinit(&shelf->held);
    pt_vec_deinit(&shelf->chunk);
    if (shelf->file)
        fclose(shelf->file);
}

static struct pt_error *check(ssize_t done, size_t size)
{
    if (done == (ssize_t)size)
        return NULL;
    return pt_fail_errno(done < 0 ? errno : EIO, "cannot use a temporary file");
}

static struct pt_error *write_chunk(struct shelf *shelf, struct shelf_series *series)
{
    shelf->chunk.len = 0;
    for (uint32_t i = series->first; i; i = shelf->held.at[i - 1].next)
        PT_TRY(pt_vec_push(&shelf->chunk, shelf->held.at[i - 1].sample));
    int fd = fileno(shelf->file);
    const struct chunk_head head = {0, shelf->chunk.len};
    size_t size = shelf->chunk.len * sizeof *shelf->chunk.at;
    PT_TRY(pt_write_all(fd, &head, sizeof head, "a temporary file"));
    PT_TRY(pt_write_all(fd, shelf->chunk.at, size, "a temporary file"));
    uint64_t link = shelf->size + 1;
    if (series->last_chunk)
        PT_TRY(check(pwrite(fd, &link, sizeof link, (off_t)series->last_chunk - 1), sizeof link));
    *series = (struct shelf_series){0, 0, series->first_chunk ? series->first_chunk : link, link};
    shelf->size += sizeof head + size;
    return NULL;
}

static struct pt_error *spill(struct shelf *shelf)
{
    if (!shelf->file)
        shelf->file = tmpfile();
    if (!shelf->file)
        return pt_fail_errno(errno, "cannot create a temporary file");
    PT_EACH (series, &shelf->series)
        if (series->first)
            PT_TRY(write_chunk(shelf, series));
    shelf->held.len = 0;
    return NULL;
}

struct pt_error *shelf_add(struct shelf *shelf, uint32_t series, struct sample sample)
{
    if (shelf->held.len == MOST_HELD)
        PT_TRY(spill(shelf));
    if (series >= shelf->series.len)
        PT_TRY(pt_vec_resize(&shelf->series, series + 1));
    PT_TRY(pt_vec_push(&shelf->held, (struct shelf_item){sample, 0}));
    struct shelf_series *list = &shelf->series.at[series];
    uint32_t link = (uint32_t)shelf->held.len;
    *(list->last ? &shelf->held.at[list->last - 1].next : &list->first) = link;
    list->last = link;
    return NULL;
}

struct pt_error *shelf_visit(struct shelf *shelf, uint32_t series, shelf_visitor *visit,
                             void *context)
{
    if (series >= shelf->series.len)
        return NULL;
    for (struct chunk_head head = {shelf->series.at[series].first_chunk, 0}; head.next;) {
        int fd = fileno(shelf->file);
        off_t offset = (off_t)head.next - 1;
        PT_TRY(check(pread(fd, &head, sizeof head, offset), sizeof head));
        PT_TRY(pt_vec_resize(&shelf->chunk, head.count));
        size_t size = head.count * sizeof *shelf->chunk.at;
        PT_TRY(check(pread(fd, shelf->chunk.at, size, offset + (off_t)sizeof head), size));
        PT_EACH (sample, &shelf->chunk)
            PT_TRY(visit(context, sample));
    }
    for (uint32_t i = shelf->series.at[series].first; i; i = shelf->held.at[i - 1].next)
        PT_TRY(visit(context, &shelf->held.at[i - 1].sample));
    return NULL;
}
