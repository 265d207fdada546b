#include "record/program.h"

#include "lib/base/build_id.h"
#include "lib/base/quote.h"
#include "lib/model/facts.h"

#include <fcntl.h>
#include <limits.h>
#include <unistd.h>

/* Consumes `text`, and sets nothing if it is empty. */
static struct pt_error *set_built(struct pt_schema *schema, const char *key, struct pt_buf *text)
{
    const char *value = pt_buf_text(text);
    struct pt_error *error = pt_buf_check(text);
    if (!error && *value)
        error = pt_fact_set(schema, key, value);
    pt_buf_deinit(text);
    return error;
}

struct pt_error *program_set_words(struct pt_schema *schema, const char *key, const char *start,
                                   char *const *words)
{
    struct pt_buf line = {0};
    pt_buf_puts(&line, start);
    for (; *words; words++)
        pt_quote_word(&line, *words);
    return set_built(schema, key, &line);
}

struct pt_error *program_describe(struct pt_schema *schema, const char *path)
{
    char resolved[PATH_MAX];
    if (realpath(path, resolved))
        PT_TRY(pt_fact_set(schema, PT_FACT_PROGRAM, resolved));
    int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (fd < 0)
        return NULL;
    elf_version(EV_CURRENT);
    Elf *elf = elf_begin(fd, ELF_C_READ, NULL);
    struct pt_buf id = {0};
    pt_build_id(elf, &id);
    elf_end(elf);
    close(fd);
    return set_built(schema, PT_FACT_BUILD_ID, &id);
}
