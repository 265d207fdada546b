#include "lib/base/error.h"

const char *pt_status_name(enum pt_status status)
{
    static const char *const names[] = {"measured", "scaled",      "idle",
                                        "partial",  "not-counted", "not-supported"};
    return (size_t)status < PT_COUNT(names) ? names[status] : "unknown";
}
