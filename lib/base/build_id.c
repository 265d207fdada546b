#include "lib/base/build_id.h"

#include <gelf.h>
#include <string.h>

enum {
    MOST_ID_BYTES = 64
};

static bool search_notes(Elf_Data *notes, struct pt_buf *hex)
{
    GElf_Nhdr note;
    size_t name, id;
    for (size_t at = 0; notes && (at = gelf_getnote(notes, at, &note, &name, &id));) {
        const uint8_t *bytes = notes->d_buf;
        if (note.n_type != NT_GNU_BUILD_ID || note.n_descsz > MOST_ID_BYTES ||
            note.n_namesz != sizeof ELF_NOTE_GNU ||
            memcmp(bytes + name, ELF_NOTE_GNU, sizeof ELF_NOTE_GNU) != 0)
            continue;
        for (size_t i = 0; i < note.n_descsz; i++)
            pt_buf_printf(hex, "%02x", bytes[id + i]);
        return true;
    }
    return false;
}

/* Segments are searched, since they outlast the stripping of sections. */
void pt_build_id(Elf *elf, struct pt_buf *hex)
{
    size_t count;
    if (!elf || elf_getphdrnum(elf, &count))
        return;
    GElf_Phdr segment;
    for (size_t i = 0; i < count && gelf_getphdr(elf, (int)i, &segment); i++) {
        Elf_Type type = segment.p_align == 8 ? ELF_T_NHDR8 : ELF_T_NHDR;
        if (segment.p_type == PT_NOTE &&
            search_notes(
                elf_getdata_rawchunk(elf, (int64_t)segment.p_offset, segment.p_filesz, type), hex))
            return;
    }
}
