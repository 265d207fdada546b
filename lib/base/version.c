#include "lib/include/perftape/base.h"

const char *pt_version(void)
{
    return PT_VERSION;
}
