/*
 * Each run is a process, with a counter track for each row and a track of phases. A counter keeps
 * its value until the next one, so stretches without a value get a slice that says so. With --clock
 * the times are those of the wall clock, so that runs and hosts line up.
 */
#include "lib/base/number.h"
#include "lib/model/facts.h"
#include "report/base/value.h"
#include "report/export/export.h"
#include "report/export/series.h"

#include <string.h>

/* A slice that is still growing. */
struct slice {
    const char *name; /* NULL if there is none */
    uint64_t start_ns, end_ns;
};

struct track {
    const char *name;
    uint64_t known_ns; /* until when it has had rows */
    uint64_t tid;      /* of its flaws; 0 until it has had one */
    struct slice flaw;
};

struct perfetto {
    struct view view;
    struct out *out;
    const struct pt_query *query;
    uint64_t events, tids;

    uint32_t run_of_tracks;
    struct export_index index;
    PT_VEC(struct track) list;
    struct pt_arena names;
    uint64_t end_ns;

    /* Phases are announced, since -I merges them out of the frames. */
    uint32_t announced_run;
    struct slice run, phase;
    uint64_t run_tid, phase_tid;
    struct pt_buf phase_name, scratch;
};

static void add_string(struct pt_buf *buf, const char *text)
{
    pt_buf_byte(buf, '"');
    pt_escape(buf, text, PT_ESCAPE_JSON);
    pt_buf_byte(buf, '"');
}

static void add_fixed(struct pt_buf *buf, const char *before, pt_u128 digits, unsigned decimals)
{
    char text[PT_NUMBER_BYTES];
    pt_buf_puts(buf, before);
    pt_buf_add(buf, text, (size_t)(pt_print_fixed(text, digits, decimals) - text));
}

static struct pt_buf *begin_event(struct perfetto *self, char type, const char *name, uint32_t run)
{
    struct pt_buf *buf = &self->out->buf;
    pt_buf_puts(buf, self->events++ ? ",\n{\"ph\":\"" : "\n{\"ph\":\"");
    pt_buf_byte(buf, (uint8_t)type);
    pt_buf_puts(buf, "\",\"name\":");
    add_string(buf, name);
    add_fixed(buf, ",\"pid\":", run, 0);
    return buf;
}

/* With `tid` 0 it names the run. */
static void add_name(struct perfetto *self, uint32_t run, uint64_t tid, const char *name)
{
    struct pt_buf *buf = begin_event(self, 'M', tid ? "thread_name" : "process_name", run);
    if (tid)
        add_fixed(buf, ",\"tid\":", tid, 0);
    pt_buf_puts(buf, ",\"args\":{\"name\":");
    add_string(buf, name);
    pt_buf_puts(buf, "}}");
}

/* Writes the slice, if there is one, on a thread that gets its `title` when it is first used. */
static void end_slice(struct perfetto *self, struct slice *slice, uint32_t run, uint64_t *tid,
                      const char *title)
{
    /* Slices go on made-up threads, whose ids must not be taken for those of the runs. */
    enum {
        FIRST_TID = 1000000
    };
    if (!slice->name)
        return;
    if (!*tid) {
        *tid = FIRST_TID + self->tids++;
        add_name(self, run, *tid, title);
    }
    struct pt_buf *buf = begin_event(self, 'X', slice->name, run);
    add_fixed(buf, ",\"tid\":", *tid, 0);
    add_fixed(buf, ",\"ts\":", slice->start_ns, 3);
    add_fixed(buf, ",\"dur\":", slice->end_ns - slice->start_ns, 3);
    pt_buf_byte(buf, '}');
    slice->name = NULL;
}

static void end_flaw(struct perfetto *self, struct track *track)
{
    end_slice(self, &track->flaw, self->run_of_tracks, &track->tid, track->name);
}

static void add_flaw(struct perfetto *self, struct track *track, struct slice flaw)
{
    if (track->flaw.name && !strcmp(track->flaw.name, flaw.name) &&
        track->flaw.end_ns == flaw.start_ns)
        flaw.start_ns = track->flaw.start_ns;
    else
        end_flaw(self, track);
    track->flaw = flaw;
}

/* A thread that has ended has no rows. */
static void catch_up(struct perfetto *self, struct track *track, uint64_t time_ns)
{
    if (track->known_ns < time_ns)
        add_flaw(self, track, (struct slice){"absent", track->known_ns, time_ns});
}

static struct pt_error *add_track(struct perfetto *self, const struct pt_frame *frame,
                                  const struct pt_frame_row *row, const struct export_series *which)
{
    struct pt_buf *name = &self->scratch;
    name->len = 0;
    pt_buf_puts(name, row->name);
    if (which->repeat)
        pt_buf_printf(name, " #%u", which->repeat + 1);
    if (*row->unit)
        pt_buf_printf(name, " (%s)", row->unit);
    if (self->query->scope != PT_SCOPE_ALL)
        pt_buf_printf(name, " [%s]", which->label);
    struct track track = {.name = pt_buf_text(name), .known_ns = frame->start_ns};
    PT_TRY(pt_buf_check(name));
    PT_TRY(pt_arena_keep(&self->names, &track.name));
    return pt_vec_push(&self->list, track);
}

static struct pt_error *add_row(void *context, const struct pt_frame *frame,
                                const struct pt_frame_row *row, const struct export_series *which)
{
    struct perfetto *self = context;
    if (which->is_new)
        PT_TRY(add_track(self, frame, row, which));
    struct track *track = &self->list.at[which->number];
    const struct pt_cell *cell = row->cell;
    catch_up(self, track, frame->start_ns);
    track->known_ns = frame->end_ns;
    if (cell->status >= PT_PARTIAL)
        add_flaw(self, track,
                 (struct slice){pt_status_name(cell->status), frame->start_ns, frame->end_ns});
    if (!pt_cell_has_value(cell))
        return NULL;
    char text[PT_NUMBER_BYTES];
    const struct value value = value_of_cell(cell);
    value_print(&value, text);
    struct pt_buf *buf = begin_event(self, 'C', track->name, frame->run);
    add_fixed(buf, ",\"ts\":", frame->start_ns, 3);
    pt_buf_puts(buf, ",\"args\":{\"value\":");
    pt_buf_puts(buf, text);
    pt_buf_puts(buf, "}}");
    return NULL;
}

static void end_tracks(struct perfetto *self)
{
    PT_EACH (track, &self->list) {
        catch_up(self, track, self->end_ns);
        end_flaw(self, track);
    }
    self->list.len = 0;
    export_index_deinit(&self->index);
    pt_arena_deinit(&self->names);
}

static struct pt_error *add_frame(struct view *view, const struct pt_frame *in_run)
{
    struct perfetto *self = (struct perfetto *)view;
    struct pt_frame shifted = *in_run, *frame = &shifted;
    frame->start_ns += pt_query_shift(self->query, frame->schema);
    frame->end_ns += pt_query_shift(self->query, frame->schema);
    if (frame->run != self->run_of_tracks)
        end_tracks(self);
    self->run_of_tracks = frame->run;
    self->end_ns = frame->end_ns;
    return export_index_visit(&self->index, frame, add_row, self);
}

static void end_phase(struct perfetto *self)
{
    end_slice(self, &self->phase, self->announced_run, &self->phase_tid, "phases");
}

static void end_run(struct perfetto *self)
{
    end_phase(self);
    end_slice(self, &self->run, self->announced_run, &self->run_tid, "run");
    self->run_tid = self->phase_tid = 0;
}

static struct pt_error *begin_run(struct perfetto *self, const struct pt_announcement *run)
{
    const char *host = pt_fact(run->schema, PT_FACT_HOSTNAME);
    const char *command = pt_fact(run->schema, PT_FACT_COMMAND);
    end_run(self);
    self->announced_run = run->run;
    self->scratch.len = 0;
    pt_buf_printf(&self->scratch, "run %u%s%s%s%s", run->run, host ? " on " : "", host ? host : "",
                  command ? ": " : "", command ? command : "");
    add_name(self, run->run, 0, pt_buf_text(&self->scratch));
    return pt_buf_check(&self->scratch);
}

static struct pt_error *add_interval(struct perfetto *self, const struct pt_announcement *interval)
{
    if (!self->run.name)
        self->run = (struct slice){"recorded", interval->start_ns, 0};
    self->run.end_ns = interval->end_ns;
    const char *name = interval->phase;
    if (!name || (self->phase.name && strcmp(name, self->phase.name) != 0))
        end_phase(self);
    if (name && !self->phase.name) {
        self->phase_name.len = 0;
        pt_buf_puts(&self->phase_name, name);
        self->phase = (struct slice){pt_buf_text(&self->phase_name), interval->start_ns, 0};
    }
    self->phase.end_ns = interval->end_ns;
    return pt_buf_check(&self->phase_name);
}

static struct pt_error *hear(void *context, const struct pt_announcement *announcement)
{
    struct perfetto *self = context;
    struct pt_announcement shifted = *announcement;
    shifted.start_ns += pt_query_shift(self->query, shifted.schema);
    shifted.end_ns += pt_query_shift(self->query, shifted.schema);
    if (announcement->kind == PT_RUN_BEGINS)
        return begin_run(self, announcement);
    return announcement->kind == PT_SEGMENT_ENDS ? NULL : add_interval(self, &shifted);
}

static struct pt_error *attach(struct view *view, struct pt_sink *replay)
{
    return pt_replay_listen(replay, (struct pt_listener){hear, view});
}

static struct pt_error *finish(struct view *view, const struct pt_health *health)
{
    (void)health;
    struct perfetto *self = (struct perfetto *)view;
    end_tracks(self);
    end_run(self);
    pt_buf_puts(&self->out->buf, "\n]}\n");
    return NULL;
}

static void deinit(struct view *view)
{
    struct perfetto *self = (struct perfetto *)view;
    export_index_deinit(&self->index);
    pt_vec_deinit(&self->list);
    pt_arena_deinit(&self->names);
    pt_buf_deinit(&self->phase_name);
    pt_buf_deinit(&self->scratch);
}

struct pt_error *export_perfetto_create(const struct view_setup *setup, struct view **view)
{
    const struct perfetto self = {
        .view = {add_frame, finish, deinit, attach}, .out = setup->out, .query = setup->query};
    pt_buf_puts(&setup->out->buf, "{\"displayTimeUnit\":\"ms\",\"traceEvents\":[");
    return view_create(&self, sizeof self, view);
}
