#include "report/c2c/demangle.h"

#ifdef PT_HAVE_LIBIBERTY
#define HAVE_DECL_BASENAME 1 /* or its header declares that anew */
#if __has_include(<libiberty/demangle.h>)
#include <libiberty/demangle.h>
#else
#include <demangle.h>
#endif

#include <setjmp.h>

/* A name can double with every few bytes of its symbol, so the demangler has to be cut off. */
enum {
    MOST_NAME_BYTES = 1000
};

typedef int demangler(const char *symbol, int options, demangle_callbackref append, void *context);

struct name {
    struct pt_buf *text;
    size_t room;
    jmp_buf full;
};

static void append(const char *piece, size_t size, void *context)
{
    struct name *name = context;
    pt_buf_add(name->text, piece, PT_MIN(size, name->room));
    if (size > name->room)
        longjmp(name->full, 1);
    name->room -= size;
}

static bool demangle_with(demangler *demangle, struct pt_buf *text, const char *symbol)
{
    struct name name = {.text = text, .room = MOST_NAME_BYTES};
    if (!setjmp(name.full))
        return demangle(symbol, DMGL_NO_OPTS, append, &name);
    pt_buf_puts(text, "...");
    return true;
}

void c2c_demangle(struct pt_buf *text, const char *symbol)
{
    /* Rust's older symbols are valid C++ too, but would end in a hash. */
    static demangler *const demanglers[] = {rust_demangle_callback, cplus_demangle_v3_callback};
    size_t start = text->len;
    for (size_t i = 0; i < PT_COUNT(demanglers); i++) {
        if (demangle_with(demanglers[i], text, symbol) && text->len > start)
            return;
        text->len = start;
    }
    pt_buf_puts(text, symbol);
}
#else
void c2c_demangle(struct pt_buf *text, const char *symbol)
{
    pt_buf_puts(text, symbol);
}
#endif
