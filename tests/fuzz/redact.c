/* Event names and formulas, as the redactor judges them. */
#include "format/redact/public.h"
#include "tests/fuzz/fuzz.h"

#include <string.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    char *text = strndup((const char *)data, size);
    if (!text)
        return 0;
    /* Neither a path nor a breakpoint may ever stay. */
    if (pt_public_event(text) && (*text == '/' || strstr(text, "=/") || !strncmp(text, "mem:0", 5)))
        abort();
    if (pt_public_formula(&(struct pt_formula){"name", text, "", "", "", "", "", "", 0, 0}) &&
        !strncmp(text, "mem:0", 5))
        abort();
    free(text);
    return 0;
}
