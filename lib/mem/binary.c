#include "lib/mem/binary.h"

#include "lib/base/build_id.h"

#include <errno.h>
#include <fcntl.h>
#include <gelf.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    MOST_SEGMENTS = 64,
    /* kallsyms gives no sizes, and a longer gap than this is not one function or variable. */
    MOST_KERNEL_SYMBOL_BYTES = 1 << 20,
};

struct elf_file {
    int fd;
    Elf *elf;
    uint64_t inode;
    bool out_of_memory;
    char build_id[2 * PT_BUILD_ID_BYTES + 1];
};

void pt_binary_deinit(struct pt_binary *binary)
{
    pt_vec_deinit(&binary->segments);
    pt_vec_deinit(&binary->symbols);
    pt_arena_deinit(&binary->names);
}

static void read_build_id(struct elf_file *file)
{
    struct pt_buf hex = {0};
    pt_build_id(file->elf, &hex);
    snprintf(file->build_id, sizeof file->build_id, "%s", pt_buf_text(&hex));
    file->out_of_memory = hex.failed;
    pt_buf_deinit(&hex);
}

/* Opening a device can have side effects, and the files of procfs, whose size is 0, can block. */
static bool is_plain_file(const struct stat *status)
{
    return S_ISREG(status->st_mode) && status->st_size >= (off_t)sizeof(Elf32_Ehdr);
}

static struct elf_file elf_open(const char *path)
{
    struct elf_file file = {.fd = -1};
    struct stat status;
    if (stat(path, &status) || !is_plain_file(&status))
        return file;
    file.fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY);
    if (file.fd < 0 || fstat(file.fd, &status) || !is_plain_file(&status))
        return file;
    file.inode = status.st_ino;
    /* Read rather than mapped: a file that shrinks must not raise SIGBUS. */
    elf_version(EV_CURRENT);
    file.elf = elf_begin(file.fd, ELF_C_READ, NULL);
    read_build_id(&file);
    return file;
}

static void elf_close(struct elf_file *file)
{
    elf_end(file->elf);
    if (file->fd >= 0)
        close(file->fd);
}

static struct pt_error *read_segments(struct pt_binary *binary, Elf *elf)
{
    GElf_Phdr header;
    for (int i = 0; i < MOST_SEGMENTS && gelf_getphdr(elf, i, &header); i++)
        if (header.p_type == PT_LOAD)
            PT_TRY(pt_vec_push(&binary->segments,
                               (struct pt_binary_segment){header.p_vaddr, header.p_offset,
                                                          header.p_filesz, header.p_memsz,
                                                          header.p_flags & PF_X}));
    return NULL;
}

static struct pt_error *add_symbol(struct pt_binary *binary, struct pt_binary_symbol symbol,
                                   size_t name_bytes, bool local)
{
    /* Of aliases, people know the public one: "malloc" rather than "__libc_malloc". */
    symbol.rank = (uint32_t)local << 16 | (uint32_t)PT_MIN(strspn(symbol.name, "_"), 0xffff);
    symbol.name = pt_arena_copy(&binary->names, symbol.name, name_bytes);
    return symbol.name ? pt_vec_push(&binary->symbols, symbol) : pt_fail_memory();
}

static struct pt_error *read_symbols(struct pt_binary *binary, Elf *elf, uint32_t table_type)
{
    GElf_Shdr header = {0};
    Elf_Scn *section = NULL;
    while ((section = elf_nextscn(elf, section)))
        if (gelf_getshdr(section, &header) && header.sh_type == table_type)
            break;
    Elf_Data *data = elf_getdata(section, NULL);
    GElf_Sym symbol;
    for (int i = 0; gelf_getsym(data, i, &symbol); i++) {
        int type = GELF_ST_TYPE(symbol.st_info);
        const char *name = elf_strptr(elf, header.sh_link, symbol.st_name);
        if ((type != STT_FUNC && type != STT_GNU_IFUNC && type != STT_OBJECT) || !symbol.st_size ||
            symbol.st_shndx == SHN_UNDEF || symbol.st_shndx == SHN_ABS || !name || !*name)
            continue;
        /* A version follows the "@". */
        PT_TRY(add_symbol(binary,
                          (struct pt_binary_symbol){symbol.st_value, symbol.st_size, name, 0},
                          strcspn(name, "@"), GELF_ST_BIND(symbol.st_info) == STB_LOCAL));
    }
    return NULL;
}

/* Where distributions install the symbols of stripped files. */
static struct pt_error *read_debug_symbols(struct pt_binary *binary)
{
    char path[128];
    snprintf(path, sizeof path, "/usr/lib/debug/.build-id/%.2s/%s.debug", binary->build_id,
             binary->build_id + 2);
    struct elf_file file = elf_open(path);
    bool same = file.elf && !strcmp(file.build_id, binary->build_id);
    struct pt_error *error = same ? read_symbols(binary, file.elf, SHT_SYMTAB) : NULL;
    elf_close(&file);
    return error;
}

static int compare_symbols(const void *left, const void *right)
{
    const struct pt_binary_symbol *a = left, *b = right;
    if (a->start != b->start)
        return a->start < b->start ? -1 : 1;
    if (a->rank != b->rank)
        return a->rank < b->rank ? -1 : 1;
    return strcmp(a->name, b->name);
}

static void sort_symbols(struct pt_binary *binary)
{
    struct pt_binary_symbol *symbols = binary->symbols.at;
    if (!symbols)
        return;
    qsort(symbols, binary->symbols.len, sizeof *symbols, compare_symbols);
    size_t kept = 0;
    PT_EACH (symbol, &binary->symbols)
        if (!kept || binary->keep_aliases || symbol->start != symbols[kept - 1].start)
            symbols[kept++] = *symbol;
    binary->symbols.len = kept;
}

static struct pt_error *read_file(struct pt_binary *binary, const struct elf_file *file)
{
    memcpy(binary->build_id, file->build_id, sizeof binary->build_id);
    GElf_Ehdr header;
    binary->entry = gelf_getehdr(file->elf, &header) ? header.e_entry : 0;
    binary->word_bytes = gelf_getclass(file->elf) == ELFCLASS32 ? 4 : 8;
    PT_TRY(read_segments(binary, file->elf));
    PT_TRY(read_symbols(binary, file->elf, SHT_SYMTAB));
    if (!binary->symbols.len && *binary->build_id)
        PT_TRY(read_debug_symbols(binary));
    binary->stripped = !binary->symbols.len;
    if (binary->stripped)
        PT_TRY(read_symbols(binary, file->elf, SHT_DYNSYM));
    sort_symbols(binary);
    return NULL;
}

/* Old versions of perf pad a short build id with zeros, and do not store its length. */
static bool same_build_id(const char *found, const char *wanted)
{
    size_t size = strlen(found);
    return size && !strncmp(found, wanted, size) && !wanted[size + strspn(wanted + size, "0")];
}

struct pt_error *pt_binary_load(struct pt_binary *binary, const char *path,
                                const struct pt_file_id *wanted)
{
    errno = 0;
    struct elf_file file = elf_open(path);
    bool same = *wanted->build_id ? same_build_id(file.build_id, wanted->build_id)
                                  : file.inode == wanted->inode;
    struct pt_error *error = file.elf && same ? read_file(binary, &file) : NULL;
    /* libelf has no public code for this. */
    if (!error && (file.out_of_memory || errno == ENOMEM))
        error = pt_fail_memory();
    elf_close(&file);
    return error;
}

struct pt_error *pt_binary_load_kernel(struct pt_binary *binary, const char *kallsyms)
{
    /* Each line is "ADDRESS TYPE NAME". The address is 0 for those who may not see it. */
    for (const char *line = kallsyms; *line; line += strcspn(line, "\n"), line += *line == '\n') {
        char *rest;
        uint64_t start = strtoull(line, &rest, 16);
        if (start >> 63 && strcspn(rest, "\n") > 3)
            PT_TRY(add_symbol(binary, (struct pt_binary_symbol){start, 0, rest + 3, 0},
                              strcspn(rest + 3, "\t\n"), rest[1] >= 'a'));
    }
    sort_symbols(binary);
    for (size_t i = 1; i < binary->symbols.len; i++) {
        uint64_t gap = binary->symbols.at[i].start - binary->symbols.at[i - 1].start;
        binary->symbols.at[i - 1].size = gap <= MOST_KERNEL_SYMBOL_BYTES ? gap : 0;
    }
    return NULL;
}

const struct pt_binary_symbol *pt_binary_find(const struct pt_binary *binary, uint64_t address)
{
    const struct pt_binary_symbol *symbol = binary->symbols.at;
    size_t count = binary->symbols.len;
    if (!count)
        return NULL;
    for (; count > 1; count -= count / 2)
        if (symbol[count / 2].start <= address)
            symbol += count / 2;
    return address >= symbol->start && address - symbol->start < symbol->size ? symbol : NULL;
}
