#include "report/convert/drop_tasks.h"

#include "report/convert/gap_flush.h"
#include "report/convert/used_tasks.h"

#include <errno.h>
#include <stdio.h>

#define FILE_NAME "the temporary copy of the cut"

struct dropper {
    struct pt_sink sink;
    struct pt_sink *next, *writer;
    FILE *file;
    struct pt_sink *file_writer;
    struct used_tasks used;

    /* While the file is read back: */
    size_t segment;
    uint64_t revision;
    struct pt_schema schema;
    PT_VEC(uint32_t) places; /* for each of the cut's: its new index, or PT_NONE */
    PT_VEC(uint32_t) series; /* for each that stays: its index in the cut */
    PT_VEC(struct pt_reading) readings;
    PT_VEC(uint8_t) states;
    PT_VEC(struct pt_sample) samples;
};

static struct pt_error *narrow_schema(struct dropper *self, const struct pt_schema *from)
{
    struct pt_schema *to = &self->schema;
    self->revision = from->revision;
    PT_TRY(pt_schema_copy(to, from));
    PT_TRY(pt_vec_resize(&self->places, from->places.len));
    to->places.len = to->series.len = self->series.len = 0;
    for (uint32_t i = 0; i < from->places.len; i++) {
        bool stays = used_tasks_has(&self->used, self->segment, i);
        self->places.at[i] = stays ? (uint32_t)to->places.len : PT_NONE;
        if (stays)
            to->places.at[to->places.len++] = to->places.at[i];
    }
    for (uint32_t i = 0; i < from->series.len; i++) {
        struct pt_series series = from->series.at[i];
        series.place = self->places.at[series.place];
        if (series.place == PT_NONE)
            continue;
        to->series.at[to->series.len++] = series;
        PT_TRY(pt_vec_push(&self->series, i));
    }
    PT_TRY(pt_vec_resize(&self->readings, self->series.len));
    return pt_vec_resize(&self->states, self->series.len);
}

static void narrow_snapshot(struct dropper *self, struct pt_snapshot *snapshot)
{
    size_t count = 0;
    for (; count < self->series.len && self->series.at[count] < snapshot->count; count++) {
        self->readings.at[count] = snapshot->readings[self->series.at[count]];
        self->states.at[count] = snapshot->states[self->series.at[count]];
    }
    snapshot->count = count;
    snapshot->readings = self->readings.at;
    snapshot->states = self->states.at;
}

static struct pt_error *narrow_samples(struct dropper *self, struct pt_record *record)
{
    PT_TRY(pt_vec_resize(&self->samples, record->sample_count));
    for (size_t i = 0; i < record->sample_count; i++) {
        self->samples.at[i] = record->samples[i];
        self->samples.at[i].place = self->places.at[record->samples[i].place];
    }
    record->samples = self->samples.at;
    return NULL;
}

static struct pt_error *narrow(struct dropper *self, struct pt_record *record)
{
    if (record->kind == PT_RECORD_NONE)
        return NULL;
    if (record->kind == PT_RECORD_BEGIN || record->schema->revision != self->revision)
        PT_TRY(narrow_schema(self, record->schema));
    record->schema = &self->schema;
    self->segment += record->kind == PT_RECORD_END;
    if (record->kind == PT_RECORD_SNAPSHOT)
        narrow_snapshot(self, &record->snapshot);
    return record->kind == PT_RECORD_SAMPLES ? narrow_samples(self, record) : NULL;
}

static struct pt_error *pass_on(struct dropper *self, struct pt_source *source)
{
    struct pt_record record;
    uint64_t time_ns = 0;
    do {
        PT_TRY(source->next(source, &record));
        if (source->health.damaged || source->health.unfinished)
            return pt_fail(PT_ERROR_DATA, FILE_NAME " is damaged");
        PT_TRY(narrow(self, &record));
        PT_TRY(self->next->put(self->next, &record));
        PT_TRY(flush_after_gap(&record, self->writer, &time_ns));
    } while (record.kind != PT_RECORD_NONE);
    return NULL;
}

static struct pt_error *read_back(struct dropper *self)
{
    const struct pt_read_options everything = {0};
    struct pt_input input;
    struct pt_source *source = NULL;
    struct pt_error *error = pt_input_init_file(&input, fileno(self->file), FILE_NAME);
    if (!error)
        error = pt_tape_reader_create(&input, &everything, &source);
    if (!error)
        error = pass_on(self, source);
    pt_source_destroy(source);
    pt_input_deinit(&input);
    return error;
}

static struct pt_error *put(struct pt_sink *sink, const struct pt_record *record)
{
    struct dropper *self = (struct dropper *)sink;
    PT_TRY(self->file_writer->put(self->file_writer, record));
    PT_TRY(used_tasks_put(&self->used, record));
    return record->kind == PT_RECORD_NONE ? read_back(self) : NULL;
}

static void destroy(struct pt_sink *sink)
{
    struct dropper *self = (struct dropper *)sink;
    pt_sink_destroy(self->file_writer);
    if (self->file)
        fclose(self->file);
    used_tasks_deinit(&self->used);
    pt_schema_deinit(&self->schema);
    pt_vec_deinit(&self->places);
    pt_vec_deinit(&self->series);
    pt_vec_deinit(&self->readings);
    pt_vec_deinit(&self->states);
    pt_vec_deinit(&self->samples);
    free(self);
}

struct pt_error *drop_tasks_create(struct pt_sink *next, struct pt_sink *writer,
                                   struct pt_sink **sink)
{
    struct dropper *self = malloc(sizeof *self);
    if (!self)
        return pt_fail_memory();
    *self = (struct dropper){{put, destroy}, next, writer, tmpfile()};
    struct pt_error *error =
        self->file ? pt_tape_writer_create(fileno(self->file), FILE_NAME, true, &self->file_writer)
                   : pt_fail_errno(errno, "cannot create a temporary file for the cut");
    if (error)
        destroy(&self->sink);
    else
        *sink = &self->sink;
    return error;
}

struct pt_sink *drop_tasks_writer(struct pt_sink *sink)
{
    return ((struct dropper *)sink)->file_writer;
}
