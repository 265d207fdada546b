/* Recordings as they are, which mostly exercises finding the way through damage. */
#include "tests/fuzz/replaying.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    replay_bytes(data, size, size);
    return 0;
}
