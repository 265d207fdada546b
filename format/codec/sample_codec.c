/* docs/format-samples.md is the specification. */
#include "format/codec/sample_codec.h"

#include <string.h>

enum {
    CODEC = 1
};

/* The fields of the two dictionaries. */
enum {
    SOURCE,
    CODE_MAP,
    IP,
    DATA_MAP,
    SITE_FIELDS
};

enum {
    PLACE,
    CPU,
    ACTOR_FIELDS
};

/* The columns with a number for each sample. The last two are in grouped order. */
enum {
    SITE,
    ACTOR,
    TIME,
    ADDRESS,
    LATENCY,
    SAMPLE_COLUMNS
};

/* One allocation, with room for `count` numbers in each array. */
struct columns {
    size_t count, sites, actors;
    uint64_t *site[SITE_FIELDS], *actor[ACTOR_FIELDS], *sample[SAMPLE_COLUMNS];
    uint32_t *rank, *scratch, *starts;
};

static struct pt_error *columns_init(struct columns *columns, size_t count)
{
    size_t wide = SITE_FIELDS + ACTOR_FIELDS + SAMPLE_COLUMNS;
    if (!count || count > PT_BLOCK_MOST_SAMPLES)
        return pt_fail(PT_ERROR_DATA, "a block has %zu samples", count);
    uint64_t *at = malloc(count * (wide * sizeof(uint64_t) + 3 * sizeof(uint32_t)));
    if (!at)
        return pt_fail_memory();
    *columns = (struct columns){.count = count};
    for (size_t i = 0; i < wide; i++, at += count) {
        if (i < SITE_FIELDS)
            columns->site[i] = at;
        else if (i < SITE_FIELDS + ACTOR_FIELDS)
            columns->actor[i - SITE_FIELDS] = at;
        else
            columns->sample[i - SITE_FIELDS - ACTOR_FIELDS] = at;
    }
    columns->rank = (uint32_t *)at;
    columns->scratch = columns->rank + count;
    columns->starts = columns->scratch + count;
    return NULL;
}

static void columns_deinit(struct columns *columns)
{
    free(columns->site[0]);
}

/* Where each key's samples begin, in a counting sort. False if a key is not below `limit`. */
static bool find_starts(struct columns *columns, const uint64_t *keys, size_t limit)
{
    uint32_t *starts = memset(columns->starts, 0, limit * sizeof *starts), sum = 0;
    for (size_t i = 0; i < columns->count; i++) {
        if (keys[i] >= limit)
            return false;
        starts[keys[i]]++;
    }
    for (size_t key = 0; key < limit; key++) {
        sum += starts[key];
        starts[key] = sum - starts[key];
    }
    return true;
}

/* Sets each sample's position in the order by site, then by actor, then as they came. */
static bool group(struct columns *columns)
{
    const uint64_t *sites = columns->sample[SITE], *actors = columns->sample[ACTOR];
    uint32_t *by_actor = columns->scratch, *starts = columns->starts;
    if (!find_starts(columns, actors, columns->actors))
        return false;
    for (uint32_t i = 0; i < columns->count; i++)
        by_actor[starts[actors[i]]++] = i;
    if (!find_starts(columns, sites, columns->sites))
        return false;
    for (size_t i = 0; i < columns->count; i++)
        columns->rank[by_actor[i]] = starts[sites[by_actor[i]]]++;
    return true;
}

/* LEB128 with like bytes together: all first bytes, then all second bytes. Destroys `values`. */
static void put_column(struct pt_buf *out, uint64_t *values, size_t count)
{
    for (char *bytes; count && (bytes = pt_buf_room(out, count));) {
        size_t longer = 0;
        for (size_t i = 0; i < count; i++) {
            uint64_t rest = values[i] >> 7;
            bytes[i] = (char)((values[i] & 0x7f) | (rest ? 0x80 : 0));
            values[longer] = rest;
            longer += rest != 0;
        }
        out->len += count;
        count = longer;
    }
}

static void put_deltas(struct pt_buf *out, uint64_t *values, size_t count)
{
    for (size_t i = count; i--;)
        values[i] = pt_zigzag(values[i] - (i ? values[i - 1] : 0));
    put_column(out, values, count);
}

static bool get_column(struct pt_cursor *in, uint64_t *values, size_t count, uint32_t *unfinished)
{
    const uint8_t *bytes = pt_cursor_bytes(in, count);
    size_t longer = 0;
    for (uint32_t i = 0; bytes && i < count; i++) {
        values[i] = bytes[i] & 0x7f;
        unfinished[longer] = i;
        longer += bytes[i] >> 7;
    }
    for (unsigned shift = 7; longer && shift < 64; shift += 7) {
        count = longer;
        longer = 0;
        bytes = pt_cursor_bytes(in, count);
        for (size_t i = 0; bytes && i < count; i++) {
            values[unfinished[i]] |= (uint64_t)(bytes[i] & 0x7f) << shift;
            unfinished[longer] = unfinished[i];
            longer += bytes[i] >> 7;
        }
    }
    return bytes && !longer;
}

static bool get_deltas(struct pt_cursor *in, uint64_t *values, size_t count, uint32_t *unfinished)
{
    if (!get_column(in, values, count, unfinished))
        return false;
    uint64_t sum = 0;
    for (size_t i = 0; i < count; i++)
        values[i] = sum += pt_unzigzag(values[i]);
    return true;
}

struct entry {
    uint64_t fields[SITE_FIELDS];
    uint32_t uses, number;
};

struct dictionary {
    struct pt_keys keys;
    PT_VEC(struct entry) entries;
};

static struct pt_error *enter(struct dictionary *dictionary, struct entry entry, uint64_t *number)
{
    PT_TRY(pt_keys_add(&dictionary->keys, entry.fields, sizeof entry.fields, &entry.number));
    if (entry.number == dictionary->entries.len)
        PT_TRY(pt_vec_push(&dictionary->entries, entry));
    dictionary->entries.at[entry.number].uses++;
    *number = entry.number;
    return NULL;
}

/* Frequent entries get short numbers. Among those roughly as frequent, order keeps deltas small. */
static int compare_entries(const void *left, const void *right)
{
    const struct entry *a = left, *b = right;
    int order = __builtin_clz(a->uses) / 4 - __builtin_clz(b->uses) / 4;
    for (size_t i = 0; !order && i < SITE_FIELDS; i++)
        order = (a->fields[i] > b->fields[i]) - (a->fields[i] < b->fields[i]);
    return order;
}

/* Fills a dictionary's columns, and the samples' column of indexes into them. */
static struct pt_error *build_dictionary(struct columns *columns, const struct pt_sample *samples,
                                         bool sites)
{
    struct dictionary dictionary = {0};
    uint64_t *numbers = columns->sample[sites ? SITE : ACTOR];
    uint64_t **fields = sites ? columns->site : columns->actor;
    struct pt_error *error = NULL;
    for (size_t i = 0; i < columns->count && !error; i++) {
        const struct pt_sample *s = &samples[i];
        struct entry site = {.fields = {s->data_source, s->code_map, s->ip, s->data_map}};
        struct entry actor = {.fields = {s->place, (uint32_t)s->cpu + 1}};
        error = enter(&dictionary, sites ? site : actor, &numbers[i]);
    }
    struct entry *entries = dictionary.entries.at;
    if (!error && entries) {
        qsort(entries, dictionary.entries.len, sizeof *entries, compare_entries);
        for (uint32_t i = 0; i < dictionary.entries.len; i++) {
            columns->scratch[entries[i].number] = i;
            for (size_t f = 0; f < (sites ? SITE_FIELDS : ACTOR_FIELDS); f++)
                fields[f][i] = entries[i].fields[f];
        }
        for (size_t i = 0; i < columns->count; i++)
            numbers[i] = columns->scratch[numbers[i]];
        *(sites ? &columns->sites : &columns->actors) = dictionary.entries.len;
    }
    pt_keys_deinit(&dictionary.keys);
    pt_vec_deinit(&dictionary.entries);
    return error;
}

static struct pt_error *encode(struct pt_buf *out, const struct pt_sample *samples,
                               struct columns *columns)
{
    size_t count = columns->count;
    PT_TRY(build_dictionary(columns, samples, true));
    PT_TRY(build_dictionary(columns, samples, false));
    group(columns);
    for (size_t i = 0; i < count; i++) {
        columns->sample[TIME][i] = samples[i].time_ns;
        columns->sample[ADDRESS][columns->rank[i]] = samples[i].address;
        columns->sample[LATENCY][columns->rank[i]] = samples[i].latency;
    }
    pt_buf_varint(out, CODEC);
    pt_buf_varint(out, columns->sites);
    pt_buf_varint(out, columns->actors);
    for (size_t f = 0; f < SITE_FIELDS; f++)
        put_deltas(out, columns->site[f], columns->sites);
    for (size_t f = 0; f < ACTOR_FIELDS; f++)
        put_deltas(out, columns->actor[f], columns->actors);
    for (size_t c = 0; c < SAMPLE_COLUMNS; c++)
        (c == TIME || c == ADDRESS ? put_deltas : put_column)(out, columns->sample[c], count);
    return pt_buf_check(out);
}

struct pt_error *pt_samples_encode(struct pt_buf *out, const struct pt_sample *samples,
                                   size_t count, const struct pt_schema *schema)
{
    (void)schema;
    struct columns columns;
    PT_TRY(columns_init(&columns, count));
    struct pt_error *error = encode(out, samples, &columns);
    columns_deinit(&columns);
    return error;
}

static bool all_below(const uint64_t *values, size_t count, uint64_t limit)
{
    for (size_t i = 0; i < count; i++)
        if (values[i] >= limit)
            return false;
    return true;
}

static bool get_columns(struct pt_cursor *in, const struct pt_schema *schema,
                        struct columns *columns)
{
    size_t count = columns->count, maps = schema->maps.len;
    columns->sites = pt_cursor_varint(in);
    columns->actors = pt_cursor_varint(in);
    bool sound = columns->sites <= count && columns->actors <= count;
    for (size_t f = 0; sound && f < SITE_FIELDS; f++)
        sound = get_deltas(in, columns->site[f], columns->sites, columns->scratch);
    for (size_t f = 0; sound && f < ACTOR_FIELDS; f++)
        sound = get_deltas(in, columns->actor[f], columns->actors, columns->scratch);
    for (size_t c = 0; sound && c < SAMPLE_COLUMNS; c++)
        sound = (c == TIME || c == ADDRESS ? get_deltas : get_column)(in, columns->sample[c], count,
                                                                      columns->scratch);
    return sound && all_below(columns->site[CODE_MAP], columns->sites, maps + 1) &&
           all_below(columns->site[DATA_MAP], columns->sites, maps + 1) &&
           all_below(columns->actor[PLACE], columns->actors, schema->places.len) && group(columns);
}

struct pt_error *pt_samples_decode(struct pt_cursor in, const struct pt_schema *schema,
                                   struct pt_sample *samples, size_t count)
{
    uint64_t codec = pt_cursor_varint(&in);
    if (codec > CODEC)
        return pt_fail(PT_ERROR_UNSUPPORTED,
                       "written by a newer perftape (sample codec %llu): please upgrade",
                       (unsigned long long)codec);
    struct columns c;
    PT_TRY(columns_init(&c, count));
    bool sound = codec == CODEC && get_columns(&in, schema, &c);
    for (size_t i = 0; sound && i < count; i++) {
        size_t site = c.sample[SITE][i], actor = c.sample[ACTOR][i], rank = c.rank[i];
        samples[i] = (struct pt_sample){.time_ns = c.sample[TIME][i],
                                        .address = c.sample[ADDRESS][rank],
                                        .ip = c.site[IP][site],
                                        .data_source = c.site[SOURCE][site],
                                        .latency = (uint32_t)c.sample[LATENCY][rank],
                                        .cpu = (int32_t)(c.actor[CPU][actor] - 1),
                                        .place = (uint32_t)c.actor[PLACE][actor],
                                        .data_map = (uint32_t)c.site[DATA_MAP][site],
                                        .code_map = (uint32_t)c.site[CODE_MAP][site]};
    }
    columns_deinit(&c);
    return sound ? NULL : pt_fail(PT_ERROR_DATA, "a block of samples is malformed");
}
