/* The argument of -e, resolved, probed and opened on a fake machine that its length picks. */
#include "tests/fuzz/fuzz.h"
#include "tests/support/event_fixture.h"

#include <string.h>

static struct event_fixture rigs[2];

static void tear_down(void)
{
    fixture_destroy(&rigs[0]);
    fixture_destroy(&rigs[1]);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    if (!rigs->fake) {
        rigs[0] = fixture_create(FAKE_SERVER);
        rigs[1] = fixture_create(FAKE_HYBRID);
        atexit(tear_down);
    }
    struct event_fixture *fixture = &rigs[size % 2];
    char *text = strndup((const char *)data, PT_MIN(size, 400));
    fake_paranoid(fixture->fake, size / 2 % 4 ? -1 : 2);
    pt_error_destroy(fixture_start(fixture, text, FIXTURE_TASK));
    free(text);
    return 0;
}
