#include "report/c2c/demangle.h"

#ifdef PT_HAVE_LIBIBERTY
#define HAVE_DECL_BASENAME 1 /* or its header declares that anew */
#if __has_include(<libiberty/demangle.h>)
#include <libiberty/demangle.h>
#else
#include <demangle.h>
#endif

static void append(const char *piece, size_t size, void *text)
{
    pt_buf_add(text, piece, size);
}

void c2c_demangle(struct pt_buf *text, const char *symbol)
{
    /* Rust's older symbols are valid C++ too, but would end in a hash. */
    static int (*const demanglers[])(const char *, int, demangle_callbackref,
                                     void *) = {rust_demangle_callback, cplus_demangle_v3_callback};
    size_t start = text->len;
    for (size_t i = 0; i < PT_COUNT(demanglers); i++) {
        if (demanglers[i](symbol, DMGL_NO_OPTS, append, text) && text->len > start)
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
