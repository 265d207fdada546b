#include "report/c2c/line.h"

#include "report/c2c/demangle.h"

#include <string.h>

void c2c_builder_deinit(struct c2c_builder *builder)
{
    c2c_sources_deinit(&builder->sources);
    pt_buf_deinit(&builder->text);
    pt_vec_deinit(&builder->sites);
}

void c2c_builder_add_thread(struct c2c_builder *builder, uint32_t thread)
{
    const struct c2c_thread *found = &builder->tally->places.threads.at[thread];
    pt_buf_printf(&builder->text, "%s%s%d", found->name, *found->name ? "-" : "", found->tid);
}

static struct pt_error *keep(struct c2c_builder *builder, const char **text)
{
    return pt_keys_intern(&builder->result->strings, text, &(uint32_t){0});
}

struct pt_error *c2c_builder_take_text(struct c2c_builder *builder, const char **text)
{
    *text = pt_buf_text(&builder->text);
    builder->text.len = 0;
    PT_TRY(pt_buf_check(&builder->text));
    return keep(builder, text);
}

struct c2c_site_key c2c_site_key(const struct c2c_tally *tally, uint32_t site)
{
    struct c2c_site_key key;
    memcpy(&key, tally->site_keys.list.at[site].bytes, sizeof key);
    return key;
}

static int compare_sites(const void *left, const void *right, void *context)
{
    const struct c2c_tally *tally = ((const struct c2c_builder *)context)->tally;
    struct c2c_site_key a = c2c_site_key(tally, *(const uint32_t *)left);
    struct c2c_site_key b = c2c_site_key(tally, *(const uint32_t *)right);
    uint64_t mask = tally->query->line_size - 1;
    const uint64_t pairs[][2] = {
        {a.address & mask, b.address & mask}, {a.ip, b.ip}, {a.origin.thread, b.origin.thread}};
    return c2c_order(pairs, PT_COUNT(pairs));
}

static struct pt_error *keep_symbol(struct c2c_builder *builder, const char **symbol,
                                    const char **demangled)
{
    PT_TRY(keep(builder, symbol));
    c2c_demangle(&builder->text, *symbol);
    return c2c_builder_take_text(builder, demangled);
}

static struct pt_error *name_offset(struct c2c_builder *builder, const struct c2c_site_key *key,
                                    struct c2c_offset *offset)
{
    const struct c2c_query *query = builder->tally->query;
    const struct c2c_places *places = &builder->tally->places;
    const struct c2c_origin *origin = &key->origin;
    const struct pt_symbol *variable = c2c_places_symbol(places, origin->data_map, key->address);
    const struct pt_symbol *function = c2c_places_symbol(places, origin->code_map, key->ip);
    const struct pt_map *code = origin->code_map ? &places->maps.at[origin->code_map - 1] : NULL;
    *offset = (struct c2c_offset){
        .offset = (uint32_t)(key->address & (query->line_size - 1)),
        .ip = key->ip,
        .thread_id = origin->thread,
        .pid = places->threads.at[origin->thread].pid,
        .tid = places->threads.at[origin->thread].tid,
        .variable_symbol = variable ? variable->name : "",
        .variable_offset = variable ? key->address - variable->start : 0,
        .function_symbol = function ? function->name : "",
        .object = code ? basename(code->path) : "",
        .source = "",
    };
    /* Redaction leaves no path, so its shuffled addresses never pass for offsets. */
    offset->in_file =
        code && !(code->flags & PT_MAP_KERNEL) && code->path[0] == '/' && code->path[1] != '/';
    if (offset->in_file)
        offset->object_offset = key->ip - code->start + code->offset;
    if (code && query->sources)
        PT_TRY(
            c2c_sources_find(&builder->sources, &query->binaries, code, key->ip, &offset->source));
    PT_TRY(keep_symbol(builder, &offset->variable_symbol, &offset->variable));
    PT_TRY(keep_symbol(builder, &offset->function_symbol, &offset->function));
    PT_TRY(keep(builder, &offset->object));
    PT_TRY(keep(builder, &offset->source));
    c2c_builder_add_thread(builder, origin->thread);
    return c2c_builder_take_text(builder, &offset->thread);
}

static enum c2c_wait wait_of(pt_c2c_access access)
{
    if (pt_c2c_count(access, PT_C2C_RMT_HITM))
        return C2C_WAIT_RMT_HITM;
    if (pt_c2c_count(access, PT_C2C_LCL_HITM))
        return C2C_WAIT_LCL_HITM;
    return pt_c2c_count(access, PT_C2C_TOT_PEER) ? C2C_WAIT_PEER : C2C_WAIT_OTHER;
}

static struct pt_error *add_site(const struct c2c_tally *tally, uint32_t number,
                                 struct c2c_line *line, struct c2c_offset *offset)
{
    const struct c2c_site *site = &tally->sites.at[number];
    for (uint32_t at = site->first_count; at; at = tally->counts.at[at - 1].next) {
        const struct c2c_count *count = &tally->counts.at[at - 1];
        pt_c2c_add(&line->stats, count->access, count->samples);
        pt_c2c_add(&offset->stats, count->access, count->samples);
        if (pt_c2c_count(count->access, PT_C2C_LOAD))
            c2c_add_latency(&offset->latencies[wait_of(count->access)], count->latency);
    }
    for (uint64_t cpus = site->cpus; cpus; cpus &= cpus - 1) {
        int cpu = c2c_site_key(tally, number).first_cpu + __builtin_ctzll(cpus);
        int node = c2c_places_node(&tally->places, line->window.run, cpu);
        PT_TRY(c2c_list_add(&offset->cpus, cpu));
        PT_TRY(c2c_list_add(&line->cpus, cpu));
        if (node >= 0) {
            PT_TRY(c2c_list_add(&offset->nodes, node));
            PT_TRY(c2c_list_add(&line->nodes, node));
        }
    }
    return NULL;
}

static struct pt_error *list_variables(struct c2c_builder *builder, const struct c2c_line *line,
                                       bool demangled, const char **list)
{
    const char *last = NULL;
    PT_EACH (offset, &line->offsets) {
        if (!*offset->variable_symbol || offset->variable_symbol == last)
            continue;
        pt_buf_printf(&builder->text, "%s%s", last ? ", " : "",
                      demangled ? offset->variable : offset->variable_symbol);
        last = offset->variable_symbol;
    }
    return c2c_builder_take_text(builder, list);
}

static struct pt_error *name_line(struct c2c_builder *builder, struct c2c_line *line)
{
    PT_TRY(list_variables(builder, line, true, &line->variables));
    PT_TRY(list_variables(builder, line, false, &line->variable_symbols));
    PT_TRY(keep(builder, &line->mapping));
    PT_TRY(c2c_judge(line, &builder->text));
    return c2c_builder_take_text(builder, &line->evidence);
}

struct pt_error *c2c_line_fill(struct c2c_builder *builder, struct c2c_line *line,
                               uint32_t first_site, const uint32_t *next_site)
{
    const struct c2c_tally *tally = builder->tally;
    builder->sites.len = 0;
    for (uint32_t at = first_site; at; at = next_site[at - 1])
        PT_TRY(pt_vec_push(&builder->sites, at - 1));
    uint32_t *sites = builder->sites.at;
    qsort_r(sites, builder->sites.len, sizeof *sites, compare_sites, builder);
    line->mapping = "";
    for (size_t i = 0; i < builder->sites.len; i++) {
        struct c2c_site_key key = c2c_site_key(tally, sites[i]);
        if (!i || compare_sites(&sites[i - 1], &sites[i], builder)) {
            PT_TRY(pt_vec_resize(&line->offsets, line->offsets.len + 1));
            PT_TRY(name_offset(builder, &key, &line->offsets.at[line->offsets.len - 1]));
        }
        PT_TRY(add_site(tally, sites[i], line, &line->offsets.at[line->offsets.len - 1]));
        if (key.origin.data_map)
            line->mapping = tally->places.maps.at[key.origin.data_map - 1].path;
    }
    return name_line(builder, line);
}
