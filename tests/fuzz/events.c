/* The argument of -e, resolved, probed and opened on a fake machine that its length picks. */
#include "tests/fuzz/fuzz.h"
#include "tests/support/event_fixture.h"

#include <string.h>

static struct event_fixture fixtures[2];

static void tear_down(void)
{
    fixture_destroy(&fixtures[0]);
    fixture_destroy(&fixtures[1]);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    if (!fixtures->fake) {
        fixtures[0] = fixture_create(FAKE_SERVER);
        fixtures[1] = fixture_create(FAKE_HYBRID);
        atexit(tear_down);
    }
    struct event_fixture *fixture = &fixtures[size % 2];
    char *text = strndup((const char *)data, PT_MIN(size, 400));
    fake_paranoid(fixture->fake, size / 2 % 4 ? -1 : 2);
    pt_error_destroy(fixture_start(fixture, text, FIXTURE_TASK));
    free(text);
    return 0;
}
