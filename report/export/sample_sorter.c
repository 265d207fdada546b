#include "report/export/sample_sorter.h"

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

void sorter_deinit(struct sorter *sorter)
{
    pt_vec_deinit(&sorter->series);
    pt_vec_deinit(&sorter->held);
    pt_vec_deinit(&sorter->chunk);
    if (sorter->file)
        fclose(sorter->file);
}

static struct pt_error *check(ssize_t done, size_t size)
{
    if (done == (ssize_t)size)
        return NULL;
    return pt_fail_errno(done < 0 ? errno : EIO, "cannot use a temporary file");
}

static struct pt_error *write_chunk(struct sorter *sorter, struct sorter_series *series)
{
    sorter->chunk.len = 0;
    for (uint32_t i = series->first; i; i = sorter->held.at[i - 1].next)
        PT_TRY(pt_vec_push(&sorter->chunk, sorter->held.at[i - 1].sample));
    int fd = fileno(sorter->file);
    const struct chunk_head head = {0, sorter->chunk.len};
    size_t size = sorter->chunk.len * sizeof *sorter->chunk.at;
    PT_TRY(pt_write_all(fd, &head, sizeof head, "a temporary file"));
    PT_TRY(pt_write_all(fd, sorter->chunk.at, size, "a temporary file"));
    uint64_t link = sorter->size + 1;
    if (series->last_chunk)
        PT_TRY(check(pwrite(fd, &link, sizeof link, (off_t)series->last_chunk - 1), sizeof link));
    *series = (struct sorter_series){0, 0, series->first_chunk ? series->first_chunk : link, link};
    sorter->size += sizeof head + size;
    return NULL;
}

static struct pt_error *spill(struct sorter *sorter)
{
    if (!sorter->file)
        sorter->file = tmpfile();
    if (!sorter->file)
        return pt_fail_errno(errno, "cannot create a temporary file");
    PT_EACH (series, &sorter->series)
        if (series->first)
            PT_TRY(write_chunk(sorter, series));
    sorter->held.len = 0;
    return NULL;
}

struct pt_error *sorter_add(struct sorter *sorter, uint32_t series, struct sample sample)
{
    if (sorter->held.len == MOST_HELD)
        PT_TRY(spill(sorter));
    if (series >= sorter->series.len)
        PT_TRY(pt_vec_resize(&sorter->series, series + 1));
    PT_TRY(pt_vec_push(&sorter->held, (struct sorter_item){sample, 0}));
    struct sorter_series *list = &sorter->series.at[series];
    uint32_t link = (uint32_t)sorter->held.len;
    *(list->last ? &sorter->held.at[list->last - 1].next : &list->first) = link;
    list->last = link;
    return NULL;
}

struct pt_error *sorter_visit(struct sorter *sorter, uint32_t series, sorter_visitor *visit,
                              void *context)
{
    if (series >= sorter->series.len)
        return NULL;
    for (struct chunk_head head = {sorter->series.at[series].first_chunk, 0}; head.next;) {
        int fd = fileno(sorter->file);
        off_t offset = (off_t)head.next - 1;
        PT_TRY(check(pread(fd, &head, sizeof head, offset), sizeof head));
        PT_TRY(pt_vec_resize(&sorter->chunk, head.count));
        size_t size = head.count * sizeof *sorter->chunk.at;
        PT_TRY(check(pread(fd, sorter->chunk.at, size, offset + (off_t)sizeof head), size));
        PT_EACH (sample, &sorter->chunk)
            PT_TRY(visit(context, sample));
    }
    for (uint32_t i = sorter->series.at[series].first; i; i = sorter->held.at[i - 1].next)
        PT_TRY(visit(context, &sorter->held.at[i - 1].sample));
    return NULL;
}
