/*
 * The source that reads a recording. The scanner finds the intact blocks, format/codec decodes
 * them, and this file turns them into records. Snapshots that are missing between two blocks become
 * a gap, and a lost schema is replaced by a later copy. Blocks that the caller's hints rule out,
 * such as those outside a time range, are not decoded. Readings that the caller may not need are
 * deferred.
 */
#include "format/codec/codec.h"
#include "format/codec/context_codec.h"
#include "format/codec/sample_codec.h"
#include "format/codec/schema_codec.h"
#include "format/tape/damage.h"
#include "format/tape/deferring.h"
#include "format/tape/order.h"
#include "format/tape/scanner.h"
#include "format/tape/tape.h"
#include "lib/model/facts.h"
#include "lib/model/range.h"

struct segment {
    bool open, closing;
    bool skipped; /* snapshots were passed over, or subtotalled, since the last readings given */
    bool lacks_start; /* earlier segments of its run are lost, which is yet to be shown */
    bool lacks_end;   /* and later ones may be */
    uint32_t id, number, schema_sequence, position;
    uint64_t time_ns, searched_until; /* a search for a schema failed up to this offset */
};

struct reader {
    struct pt_source source;
    const struct pt_read_options *options;
    struct pt_scanner scanner;
    bool (*wait)(void *context); /* the input's, which is off after an end block */
    struct pt_piece piece;
    bool has_piece;  /* found, and not yet dealt with */
    bool in_use;     /* its payload is still being decoded */
    bool unfinished; /* no end block has followed the last header or block */
    struct pt_order order;
    uint32_t due_segment; /* the number that the recording's next segment should have */
    struct segment segment;
    struct pt_schema schema;
    struct pt_damage damage;

    struct pt_decoder *decoder;
    bool decoding; /* the block's rows come from the decoder, and not only from `deferring` */
    struct pt_deferring deferring;
    struct pt_context_decoder context;
    uint32_t rows_left, repeat_flags;
    bool at_row_0;
    PT_VEC(struct pt_sample) samples;
    struct pt_buf plain, plain_schema;
    struct pt_cursor payload; /* of the piece, once it is unpacked */
};

/* A block whose checksums hold but whose content does not is damage like any other. */
static struct pt_error *skip_if_malformed(struct reader *reader, struct pt_error *error)
{
    if (!error || pt_error_kind(error) != PT_ERROR_DATA)
        return error;
    pt_damage_found(&reader->damage, reader->scanner.input->offset,
                    PT_BLOCK_HEADER_BYTES + reader->piece.block.stored_bytes,
                    pt_error_message(error));
    pt_error_destroy(error);
    return NULL;
}

static struct pt_error *report_loss(struct reader *reader, uint64_t end_ns)
{
    uint64_t start_ns = reader->segment.time_ns;
    reader->segment.time_ns = PT_MAX(start_ns, end_ns);
    return pt_damage_loss(&reader->damage, reader->scanner.input->offset, start_ns,
                          reader->segment.time_ns);
}

static void give(struct reader *reader, struct pt_record *record, enum pt_record_kind kind)
{
    record->kind = kind;
    record->schema = &reader->schema;
}

/* A base or gap that has no readings. */
static void give_mark(struct reader *reader, struct pt_record *record, uint32_t flags)
{
    give(reader, record, PT_RECORD_SNAPSHOT);
    record->snapshot = (struct pt_snapshot){.time_ns = reader->segment.time_ns, .flags = flags};
    reader->segment.skipped = false;
}

static bool has_schema(const struct reader *reader, const struct pt_block *block)
{
    return reader->segment.open && reader->segment.schema_sequence >= block->schema;
}

static bool is_of_segment(const struct reader *reader, const struct pt_block *block)
{
    return block->id == reader->segment.id && block->segment == reader->segment.number;
}

static bool wants(void *context, const struct pt_block *block)
{
    const struct reader *reader = context;
    const struct pt_read_options *options = reader->options;
    if (block->type != PT_BLOCK_SNAPSHOTS && block->type != PT_BLOCK_SAMPLES)
        return true;
    if (block->type == PT_BLOCK_SAMPLES ? options->skip_samples : options->skip_snapshots)
        return false;
    /* A gap or a base may have a block to itself. */
    if (options->first_interval && block->position < 2 &&
        (!reader->segment.open || !reader->schema.run_id))
        return true;
    struct pt_range range = {options->from_ns, options->until_ns ? options->until_ns : UINT64_MAX};
    /* Only the block's own schema has its date. */
    if (options->dated && (!has_schema(reader, block) || !is_of_segment(reader, block)))
        return true;
    if (options->dated)
        range = pt_range_in_run(range, &reader->schema);
    return block->end_ns >= range.from_ns && block->start_ns <= range.until_ns;
}

static struct pt_error *drop_piece(struct reader *reader)
{
    if (reader->decoding)
        pt_decoder_stop(reader->decoder);
    reader->decoding = false;
    pt_context_decoder_stop(&reader->context);
    reader->has_piece = reader->in_use = reader->deferring.has_next = false;
    reader->payload.at = NULL;
    return pt_scan_past(&reader->scanner, &reader->piece);
}

/* Whether whole segments, which may have been of its run, are lost after the closed segment. */
static bool lacks_end(const struct reader *reader)
{
    const struct pt_piece *next = &reader->piece;
    const struct segment *segment = &reader->segment;
    if (!reader->schema.run_id || pt_fact(&reader->schema, PT_FACT_EXIT_STATUS))
        return false;
    if (next->kind == PT_PIECE_BLOCK && next->block.id == segment->id)
        return next->block.segment > segment->number + (next->block.type != PT_BLOCK_END);
    return !next->torn && next->bad_bytes > PT_BLOCK_HEADER_BYTES + PT_TAPE_HEADER_BYTES;
}

static struct pt_error *find_piece(struct reader *reader)
{
    struct pt_piece *piece = &reader->piece;
    PT_TRY(pt_scan(&reader->scanner, piece));
    struct pt_order_verdict verdict;
    PT_TRY(pt_order_check(&reader->order, &reader->scanner, piece, &verdict));
    struct pt_input *input = reader->scanner.input;
    reader->unfinished |= piece->torn;
    if (piece->bad_bytes && !piece->torn)
        pt_damage_found(&reader->damage, piece->bad_offset, piece->bad_bytes, "wrong checksum");
    else if (verdict.fault)
        pt_damage_found(&reader->damage, input->offset,
                        verdict.misplaced ? pt_piece_bytes(piece) : 0, verdict.fault);
    if (verdict.misplaced)
        return pt_input_skip(input, pt_piece_bytes(piece));
    reader->has_piece = true;
    reader->segment.lacks_end = reader->segment.closing && lacks_end(reader);
    return NULL;
}

static struct pt_error *load_schema(struct reader *reader, const struct pt_block *block,
                                    const uint8_t *stored, struct pt_record *record)
{
    struct segment *segment = &reader->segment;
    if (segment->open && segment->schema_sequence >= block->schema)
        return NULL;
    struct pt_cursor payload;
    PT_TRY(pt_block_unpack(block, stored, &reader->plain_schema, &payload));
    PT_TRY(pt_schema_decode(payload, segment->open, &reader->schema));
    if (!segment->open) {
        *segment = (struct segment){.open = true, .id = block->id, .number = block->segment};
        segment->lacks_start = reader->schema.part && block->segment > reader->due_segment;
        reader->due_segment = block->segment + 1;
        reader->damage.recent = false;
        give(reader, record, PT_RECORD_BEGIN);
    }
    segment->schema_sequence = block->schema;
    return NULL;
}

/* The schema before this block is lost, so this looks ahead for a later copy. */
static struct pt_error *use_later_schema(struct reader *reader, struct pt_record *record)
{
    struct pt_input *input = reader->scanner.input;
    if (input->offset < reader->segment.searched_until)
        return NULL;
    struct pt_block block;
    const uint8_t *stored;
    size_t searched;
    PT_TRY(pt_scan_for_schema(&reader->scanner, &reader->piece.block, &block, &stored, &searched));
    if (stored)
        PT_TRY(skip_if_malformed(reader, load_schema(reader, &block, stored, record)));
    if (!has_schema(reader, &reader->piece.block))
        reader->segment.searched_until = input->offset + searched;
    return NULL;
}

static struct pt_error *unpack(struct reader *reader, struct pt_cursor *payload)
{
    if (!reader->payload.at)
        PT_TRY(pt_block_unpack(&reader->piece.block,
                               reader->scanner.input->at + PT_BLOCK_HEADER_BYTES, &reader->plain,
                               &reader->payload));
    *payload = reader->payload;
    return NULL;
}

static bool has_fair_count(const struct pt_block *block)
{
    return block->count && block->count <= PT_BLOCK_MOST_SNAPSHOTS;
}

/* `rest` is what follows the counters. */
static struct pt_error *start_counters(struct reader *reader, struct pt_cursor payload,
                                       struct pt_cursor *rest)
{
    const struct pt_block *block = &reader->piece.block;
    const struct pt_read_options *options = reader->options;
    struct pt_deferring *deferring = &reader->deferring;
    bool follows = block->position == reader->segment.position && !reader->segment.skipped;
    PT_TRY(pt_deferring_start(deferring, block, follows, payload, &reader->schema));
    struct pt_grouping grouping;
    bool grouped = options->groups && options->groups(options->context, deferring->on, &grouping);
    reader->decoding = grouped || !deferring->on;
    if (reader->decoding)
        PT_TRY(pt_decoder_start(reader->decoder, block->count, payload, &reader->schema, options,
                                grouped ? &grouping : NULL));
    *rest = reader->decoding ? pt_decoder_rest(reader->decoder) : deferring->current.rest;
    return NULL;
}

static struct pt_error *start_rows(struct reader *reader)
{
    const struct pt_block *block = &reader->piece.block;
    struct segment *segment = &reader->segment;
    if (block->start_ns < segment->time_ns || block->end_ns < block->start_ns ||
        (int32_t)(block->position - segment->position) < 0)
        return pt_fail(PT_ERROR_DATA, "its time goes backwards");
    if (!has_fair_count(block))
        return pt_fail(PT_ERROR_DATA, "it claims %u snapshots", block->count);
    struct pt_cursor payload, rest;
    PT_TRY(unpack(reader, &payload));
    PT_TRY(start_counters(reader, payload, &rest));
    const struct pt_read_options *options = reader->options;
    if (!options->wants_context || options->wants_context(options->context, &reader->schema))
        PT_TRY(pt_context_decoder_start(&reader->context, block->count, rest, &reader->schema));
    reader->repeat_flags = segment->skipped ? PT_SNAPSHOT_BASE : 0;
    if (block->position != segment->position) {
        reader->repeat_flags = PT_SNAPSHOT_GAP;
        PT_TRY(report_loss(reader, block->start_ns));
    }
    if (!(reader->schema.flags & PT_SCHEMA_HAS_SAMPLES))
        reader->damage.recent = false; /* it is accounted for */
    segment->position = block->position;
    segment->skipped = false;
    reader->rows_left = block->count;
    reader->at_row_0 = true;
    reader->in_use = true;
    return NULL;
}

/*
 * The readings of a deferred block's last snapshot are in row 0 of the next block, so that is found
 * before the snapshot is given. Copies of the schema that say nothing new may lie between them.
 */
static struct pt_error *look_ahead(struct reader *reader)
{
    const struct pt_block *block = &reader->piece.block;
    do {
        PT_TRY(drop_piece(reader));
        while (!reader->has_piece)
            PT_TRY(find_piece(reader));
        if (reader->piece.kind != PT_PIECE_BLOCK || !is_of_segment(reader, block) ||
            !has_schema(reader, block))
            return NULL;
    } while (block->type == PT_BLOCK_SCHEMA && !(block->flags & PT_BLOCK_CLOSES));
    if (block->type != PT_BLOCK_SNAPSHOTS || !wants(reader, block) || !has_fair_count(block))
        return NULL;
    struct pt_cursor payload;
    struct pt_error *error = unpack(reader, &payload);
    if (!error)
        return pt_deferring_look_ahead(&reader->deferring, block, payload, &reader->schema);
    /* It is found again when the block's turn comes. */
    reader->payload.at = NULL;
    pt_error_destroy(error);
    return NULL;
}

/* Gives how many intervals the row stands for: none if it repeats the one before. */
static struct pt_error *decode_row(struct reader *reader, struct pt_record *record,
                                   uint32_t *intervals)
{
    const struct pt_read_options *options = reader->options;
    uint32_t position = reader->segment.position;
    bool repeat = reader->at_row_0;
    reader->at_row_0 = false;
    if (reader->decoding)
        PT_TRY(pt_decoder_next(reader->decoder, record, &repeat));
    *intervals = !repeat;
    if (!reader->decoding && !repeat && !reader->context.schema)
        *intervals =
            pt_deferring_alike(&reader->deferring, position, options->merges(options->context));
    if (!reader->decoding)
        record->snapshot = pt_deferring_snapshot(&reader->deferring, position + *intervals);
    PT_TRY(pt_context_decoder_next(&reader->context, repeat, &record->snapshot));
    uint64_t time_ns = record->snapshot.time_ns;
    if (time_ns < reader->segment.time_ns || time_ns > reader->piece.block.end_ns)
        return pt_fail(PT_ERROR_DATA, "its time goes backwards");
    return NULL;
}

static struct pt_error *next_row(struct reader *reader, struct pt_record *record)
{
    struct pt_snapshot *snapshot = &record->snapshot;
    struct segment *segment = &reader->segment;
    bool defers = reader->deferring.on;
    uint32_t intervals;
    struct pt_error *error = decode_row(reader, record, &intervals);
    if (error) {
        reader->rows_left = 0;
        record->subtotals = NULL;
        return skip_if_malformed(reader, error);
    }
    segment->time_ns = snapshot->time_ns;
    if (!intervals) {
        snapshot->flags = reader->repeat_flags;
        reader->repeat_flags = defers ? 0 : PT_SNAPSHOT_BASE;
        if (snapshot->flags)
            give(reader, record, PT_RECORD_SNAPSHOT);
        return NULL;
    }
    reader->rows_left -= intervals;
    segment->position += intervals;
    segment->skipped = record->subtotals && !defers;
    if (!(snapshot->flags & (PT_SNAPSHOT_BASE | PT_SNAPSHOT_GAP)))
        reader->source.health.snapshots += intervals;
    give(reader, record, PT_RECORD_SNAPSHOT);
    if (!defers || (reader->decoding && !record->subtotals))
        return NULL;
    record->deferred = pt_deferring_offer(&reader->deferring, segment->position, intervals);
    /* A growing file's next block may be long in coming. */
    return reader->rows_left || reader->wait ? NULL : look_ahead(reader);
}

static struct pt_error *read_samples(struct reader *reader, struct pt_record *record)
{
    uint32_t count = reader->piece.block.count;
    if (count > PT_BLOCK_MOST_SAMPLES)
        return pt_fail(PT_ERROR_DATA, "it claims %u samples", count);
    struct pt_cursor payload;
    PT_TRY(unpack(reader, &payload));
    PT_TRY(pt_vec_resize(&reader->samples, count));
    PT_TRY(pt_samples_decode(payload, &reader->schema, reader->samples.at, count));
    give(reader, record, PT_RECORD_SAMPLES);
    record->samples = reader->samples.at;
    record->sample_count = count;
    return NULL;
}

/* Accounts for snapshots that are missing before the block. Gives a record until that is done. */
static struct pt_error *report_missing_snapshots(struct reader *reader, bool decoding,
                                                 struct pt_record *record)
{
    const struct pt_block *block = &reader->piece.block;
    struct segment *segment = &reader->segment;
    if ((int32_t)(block->position - segment->position) <= 0)
        return NULL;
    if (segment->skipped) {
        give_mark(reader, record, PT_SNAPSHOT_BASE);
    } else if (!decoding) {
        PT_TRY(report_loss(reader, block->start_ns));
        segment->position = block->position;
        give_mark(reader, record, PT_SNAPSHOT_GAP);
    }
    return NULL;
}

static struct pt_error *read_data(struct reader *reader, struct pt_record *record)
{
    const struct pt_block *block = &reader->piece.block;
    struct segment *segment = &reader->segment;
    bool wanted = wants(reader, block), snapshots = block->type == PT_BLOCK_SNAPSHOTS;
    if (!has_schema(reader, block) && (wanted || !segment->open))
        PT_TRY(use_later_schema(reader, record));
    if (segment->open && snapshots && !record->kind)
        PT_TRY(report_missing_snapshots(reader, wanted, record));
    if (record->kind)
        return NULL;
    if (!wanted && snapshots && segment->open) {
        reader->source.health.snapshots += block->count;
        segment->position = block->position + block->count;
        segment->time_ns = PT_MAX(segment->time_ns, block->end_ns);
        segment->skipped = true;
    } else if (wanted && !has_schema(reader, block)) {
        PT_TRY(skip_if_malformed(reader, pt_fail(PT_ERROR_DATA, "no copy of its schema is left")));
    } else if (wanted) {
        PT_TRY(skip_if_malformed(reader,
                                 snapshots ? start_rows(reader) : read_samples(reader, record)));
    }
    return reader->in_use ? NULL : drop_piece(reader);
}

static struct pt_error *read_schema(struct reader *reader, struct pt_record *record)
{
    const struct pt_block *block = &reader->piece.block;
    const uint8_t *stored = reader->scanner.input->at + PT_BLOCK_HEADER_BYTES;
    PT_TRY(skip_if_malformed(reader, load_schema(reader, block, stored, record)));
    if (!record->kind && has_schema(reader, block) && block->flags & PT_BLOCK_CLOSES) {
        PT_TRY(report_missing_snapshots(reader, false, record));
        reader->segment.closing = !record->kind;
    }
    return record->kind ? NULL : drop_piece(reader);
}

static struct pt_error *end_segment(struct reader *reader, struct pt_record *record)
{
    struct segment *segment = &reader->segment;
    /* Where it ends shows whether the run lacks a segment before or after it. */
    if (segment->skipped && !reader->options->skip_snapshots) {
        give_mark(reader, record, PT_SNAPSHOT_BASE);
        return NULL;
    }
    if (segment->lacks_end || (!segment->closing && reader->damage.recent)) {
        segment->lacks_end = reader->damage.recent = false;
        give_mark(reader, record, PT_SNAPSHOT_GAP);
        return report_loss(reader, segment->time_ns);
    }
    PT_TRY(pt_damage_move_incidents(&reader->damage, &reader->schema, segment->time_ns,
                                    segment->closing));
    segment->open = segment->closing = false;
    give(reader, record, PT_RECORD_END);
    return NULL;
}

/* One recording is over, or the whole file. */
static void end_recording(struct reader *reader)
{
    if (reader->unfinished)
        pt_damage_unfinished(&reader->damage, reader->segment.time_ns);
    reader->unfinished = false;
    reader->due_segment = 0;
}

static struct pt_error *too_new(const char *what, uint64_t number)
{
    return pt_fail(PT_ERROR_UNSUPPORTED, "written by a newer perftape (%s %llu): please upgrade",
                   what, (unsigned long long)number);
}

static struct pt_error *read_piece(struct reader *reader, struct pt_record *record)
{
    const struct pt_piece *piece = &reader->piece;
    if (piece->kind == PT_PIECE_HEADER) {
        end_recording(reader);
        if (piece->header.version > PT_TAPE_VERSION)
            return too_new("format version", piece->header.version);
        uint64_t unknown = piece->header.required & ~(uint64_t)PT_FEATURES_KNOWN;
        if (unknown)
            return too_new("feature", (uint64_t)__builtin_ctzll(unknown));
    }
    uint8_t type = piece->kind == PT_PIECE_BLOCK ? piece->block.type : 0;
    reader->unfinished = type != PT_BLOCK_END;
    /* There is nothing more to follow, unless another recording has been appended. */
    reader->scanner.input->wait = reader->unfinished ? reader->wait : NULL;
    if (type == PT_BLOCK_SCHEMA)
        return read_schema(reader, record);
    if (type == PT_BLOCK_SNAPSHOTS || type == PT_BLOCK_SAMPLES)
        return read_data(reader, record);
    if (type == PT_BLOCK_END && reader->segment.open) {
        /* The closing schema is lost, but this too says how many snapshots there were. */
        PT_TRY(report_missing_snapshots(reader, false, record));
        reader->segment.closing = !record->kind;
        return NULL;
    }
    if (type == PT_BLOCK_END)
        reader->due_segment = 0;
    else if (piece->kind == PT_PIECE_BLOCK && piece->block.flags & PT_BLOCK_REQUIRED)
        return too_new("block type", type);
    return drop_piece(reader);
}

static bool segment_is_over(const struct reader *reader)
{
    const struct pt_block *block = &reader->piece.block;
    const struct segment *segment = &reader->segment;
    if (segment->closing && reader->options->prompt_ends &&
        pt_fact(&reader->schema, PT_FACT_EXIT_STATUS))
        return true;
    /* Even a closed one waits for the next piece, which shows whether more of its run is lost. */
    if (!segment->open || !reader->has_piece)
        return false;
    return segment->closing || reader->piece.kind != PT_PIECE_BLOCK ||
           !is_of_segment(reader, block);
}

static struct pt_error *advance(struct reader *reader, struct pt_record *record)
{
    while (!record->kind) {
        if (reader->segment.lacks_start) {
            /* The segment's own base then ends a gap. */
            reader->segment.lacks_start = false;
            give_mark(reader, record, PT_SNAPSHOT_BASE);
        } else if (reader->rows_left) {
            PT_TRY(next_row(reader, record));
        } else if (reader->in_use) {
            PT_TRY(drop_piece(reader));
        } else if (segment_is_over(reader)) {
            return end_segment(reader, record);
        } else if (!reader->has_piece) {
            PT_TRY(find_piece(reader));
        } else if (reader->piece.kind == PT_PIECE_NONE) {
            end_recording(reader);
            break;
        } else {
            PT_TRY(read_piece(reader, record));
        }
    }
    return NULL;
}

static struct pt_error *next(struct pt_source *source, struct pt_record *record)
{
    struct reader *reader = (struct reader *)source;
    *record = (struct pt_record){0};
    struct pt_error *error = advance(reader, record);
    source->health.bytes_read = reader->scanner.input->offset;
    bool named = error && pt_error_kind(error) == PT_ERROR_SYSTEM;
    return named ? error : pt_error_at(error, "%s", reader->damage.name);
}

static void destroy(struct pt_source *source)
{
    struct reader *reader = (struct reader *)source;
    pt_read_ahead_deinit(&reader->scanner.ahead);
    pt_decoder_destroy(reader->decoder);
    pt_deferring_deinit(&reader->deferring);
    pt_context_decoder_deinit(&reader->context);
    pt_schema_deinit(&reader->schema);
    pt_vec_deinit(&reader->damage.incidents);
    pt_vec_deinit(&reader->samples);
    pt_buf_deinit(&reader->plain);
    pt_buf_deinit(&reader->plain_schema);
    free(reader);
}

struct pt_error *pt_tape_reader_create(struct pt_input *input,
                                       const struct pt_read_options *options,
                                       struct pt_source **source)
{
    struct reader *reader = malloc(sizeof *reader);
    if (!reader)
        return pt_fail_memory();
    *reader = (struct reader){
        .source = {next, destroy, {.format = "perftape", .bytes_total = input->size}},
        .options = options,
        .wait = input->wait,
        .damage = {input->name, &options->log, &reader->source.health},
        .scanner = {.input = input, .wants = wants, .context = reader},
    };
    struct pt_error *error = pt_decoder_create(false, &reader->decoder);
    if (error) {
        destroy(&reader->source);
        return error;
    }
    struct pt_thread_pool *pool = pt_decoder_thread_pool(reader->decoder);
    reader->scanner.ahead = (struct pt_read_ahead){input, pool};
    reader->deferring = (struct pt_deferring){input, options, pool};
    *source = &reader->source;
    return NULL;
}
