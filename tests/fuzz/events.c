/* The argument of -e, resolved, probed and opened on a fake machine that its length picks. */
#include "tests/fuzz/fuzz.h"
#include "tests/support/rig.h"

#include <string.h>

static struct rig rigs[2];

static void tear_down(void)
{
    rig_destroy(&rigs[0]);
    rig_destroy(&rigs[1]);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    if (!rigs->fake) {
        rigs[0] = rig_create(FAKE_SERVER);
        rigs[1] = rig_create(FAKE_HYBRID);
        atexit(tear_down);
    }
    struct rig *rig = &rigs[size % 2];
    char *text = strndup((const char *)data, PT_MIN(size, 400));
    fake_paranoid(rig->fake, size / 2 % 4 ? -1 : 2);
    pt_error_destroy(rig_start(rig, text, RIG_TASK));
    free(text);
    return 0;
}
