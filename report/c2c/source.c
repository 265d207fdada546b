#include "report/c2c/source.h"

#include "lib/base/build_id.h"

#include <dlfcn.h>
#include <elfutils/libdw.h>
#include <fcntl.h>
#include <gelf.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* Linking it would load three more libraries at the start of every command, such as stat. */
struct c2c_libdw {
    __typeof__(dwarf_begin_elf) *begin_elf;
    __typeof__(dwarf_end) *end;
    __typeof__(dwarf_get_units) *get_units;
    __typeof__(dwarf_haspc) *haspc;
    __typeof__(dwarf_getsrc_die) *getsrc_die;
    __typeof__(dwarf_linesrc) *linesrc;
    __typeof__(dwarf_lineno) *lineno;
};

#define BIND(name) (dw.name = dlsym(library, "dwarf_" #name))

static struct pt_error *load_libdw(struct c2c_sources *sources)
{
    if (sources->dw)
        return NULL;
    struct c2c_libdw dw;
    void *library = dlopen("libdw.so.1", RTLD_LAZY);
    if (!(library && BIND(begin_elf) && BIND(end) && BIND(get_units) && BIND(haspc) &&
          BIND(getsrc_die) && BIND(linesrc) && BIND(lineno)))
        return pt_fail(PT_ERROR_UNSUPPORTED, "source lines need libdw, of elfutils: %s", dlerror());
    sources->dw = malloc(sizeof dw);
    if (!sources->dw)
        return pt_fail_memory();
    *sources->dw = dw;
    return NULL;
}

/* A stripped program has the layout and its debug file the lines; other programs have both. */
struct c2c_binary {
    PT_VEC(GElf_Phdr) segments; /* those with code */
    Elf *elf;
    Dwarf *dwarf;
};

void c2c_sources_deinit(struct c2c_sources *sources)
{
    PT_EACH (binary, &sources->binaries) {
        pt_vec_deinit(&binary->segments);
        sources->dw->end(binary->dwarf);
        elf_end(binary->elf);
    }
    pt_vec_deinit(&sources->binaries);
    pt_vec_deinit(&sources->lines);
    pt_keys_deinit(&sources->build_ids);
    pt_keys_deinit(&sources->places);
    pt_arena_deinit(&sources->arena);
    free(sources->dw);
}

static struct pt_error *read_segments(struct c2c_binary *binary, Elf *elf)
{
    GElf_Phdr header;
    for (int i = 0; gelf_getphdr(elf, i, &header); i++)
        if (header.p_type == PT_LOAD && header.p_flags & PF_X && header.p_filesz)
            PT_TRY(pt_vec_push(&binary->segments, header));
    return NULL;
}

static struct pt_error *try_file(const struct c2c_libdw *dw, struct c2c_binary *binary,
                                 const char *path, const char *build_id)
{
    struct stat status;
    if (stat(path, &status) || !S_ISREG(status.st_mode))
        return NULL;
    int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (fd < 0)
        return NULL;
    Elf *elf = elf_begin(fd, ELF_C_READ_MMAP, NULL);
    struct pt_buf found = {0};
    pt_build_id(elf, &found);
    bool same = !strcmp(pt_buf_text(&found), build_id);
    struct pt_error *error = pt_buf_check(&found);
    pt_buf_deinit(&found);
    if (same) {
        if (!binary->segments.len)
            error = read_segments(binary, elf);
        if (!binary->dwarf && !elf_cntl(elf, ELF_C_FDREAD) &&
            (binary->dwarf = dw->begin_elf(elf, DWARF_C_READ, NULL)))
            binary->elf = elf;
    }
    if (elf != binary->elf)
        elf_end(elf);
    close(fd);
    return error;
}

static struct pt_error *add_binary(struct c2c_sources *sources, const pt_strings *paths,
                                   const struct pt_map *map)
{
    PT_TRY(load_libdw(sources));
    const char *id = map->build_id;
    const char *debug_file =
        pt_arena_printf(&sources->arena, "/usr/lib/debug/.build-id/%.2s/%s.debug", id, id + 2);
    if (!debug_file)
        return pt_fail_memory();
    PT_TRY(pt_vec_resize(&sources->binaries, sources->binaries.len + 1));
    struct c2c_binary *binary = &sources->binaries.at[sources->binaries.len - 1];
    elf_version(EV_CURRENT);
    PT_EACH (path, paths)
        PT_TRY(try_file(sources->dw, binary, *path, id));
    PT_TRY(try_file(sources->dw, binary, map->path, id));
    return try_file(sources->dw, binary, debug_file, id);
}

/* Asks each unit, since clang leaves out the index that dwarf_addrdie needs. */
static Dwarf_Line *line_at(const struct c2c_libdw *dw, Dwarf *dwarf, Dwarf_Addr address)
{
    Dwarf_Die unit;
    for (Dwarf_CU *at = NULL; !dw->get_units(dwarf, at, &at, NULL, NULL, &unit, NULL);)
        if (dw->haspc(&unit, address) > 0)
            return dw->getsrc_die(&unit, address);
    return NULL;
}

static const char *describe(struct c2c_sources *sources, const struct c2c_binary *binary,
                            uint64_t file_offset)
{
    PT_EACH (segment, &binary->segments) {
        uint64_t inside = file_offset - segment->p_offset;
        if (!binary->dwarf || inside >= segment->p_filesz)
            continue;
        Dwarf_Line *line = line_at(sources->dw, binary->dwarf, segment->p_vaddr + inside);
        const char *file = line ? sources->dw->linesrc(line, NULL, NULL) : NULL;
        int number;
        if (file && !sources->dw->lineno(line, &number) && number)
            return pt_arena_printf(&sources->arena, "%s:%d", basename(file), number);
    }
    return "";
}

struct pt_error *c2c_sources_find(struct c2c_sources *sources, const pt_strings *paths,
                                  const struct pt_map *map, uint64_t ip, const char **line)
{
    size_t digits = strspn(map->build_id, "0123456789abcdef");
    *line = "";
    if (map->flags & PT_MAP_KERNEL || digits < 4 || map->build_id[digits])
        return NULL;
    uint32_t binary, place;
    PT_TRY(pt_keys_add(&sources->build_ids, map->build_id, digits, &binary));
    if (binary == sources->binaries.len)
        PT_TRY(add_binary(sources, paths, map));
    uint64_t file_offset = ip - map->start + map->offset;
    PT_TRY(pt_keys_add(&sources->places, (uint64_t[]){binary, file_offset}, 16, &place));
    if (place == sources->lines.len) {
        const char *text = describe(sources, &sources->binaries.at[binary], file_offset);
        PT_TRY(text ? pt_vec_push(&sources->lines, text) : pt_fail_memory());
    }
    *line = sources->lines.at[place];
    return NULL;
}
