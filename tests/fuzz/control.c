/* Lines on the control channel, arriving in pieces whose size the first byte gives. */
#include "record/control.h"
#include "tests/fuzz/fuzz.h"

#include <stdlib.h>
#include <string.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct control_lines lines = {0};
    for (size_t at = 1; at < size;) {
        size_t piece = PT_MIN(3U * data[0] + 1, size - at);
        piece = PT_MIN(piece, sizeof lines.bytes - lines.size);
        if (!piece)
            abort();
        memcpy(lines.bytes + lines.size, data + at, piece);
        lines.size += piece;
        at += piece;
        for (struct control_request request; control_parse(&lines, data[0] & 1, &request);)
            if (request.kind == CONTROL_MARK && pt_mark_check_name(request.text))
                abort();
    }
    return 0;
}
