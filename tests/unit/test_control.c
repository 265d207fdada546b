#include "lib/base/buf.h"
#include "record/control.h"
#include "tests/support/check.h"

/* The requests in `text`, where '|' is a moment at which the pipe is empty and '0' a NUL. */
static void check_requests(const char *text, const char *expected)
{
    static const char *const names[] = {"",     "enable", "disable", "snapshot",
                                        "ping", "stop",   "mark=",   "?"};
    struct control_lines lines = {0};
    struct pt_buf found = {0};
    for (; *text; text++) {
        if (*text != '|')
            lines.bytes[lines.size++] = *text == '0' ? '\0' : *text;
        for (struct control_request request; control_parse(&lines, *text == '|', &request);)
            pt_buf_printf(&found, "%s%s;", names[request.kind],
                          request.kind == CONTROL_MARK ? request.text : "");
    }
    assert_string_equal(pt_buf_text(&found), expected);
    pt_buf_deinit(&found);
}

TEST(lines_as_clients_write_them)
{
    check_requests("enable\ndisable0ping\n0\n\n Stop \r\n", "enable;disable;ping;stop;");
    check_requests("enable|disable|\n", "enable;disable;");
    check_requests("ena|ble\n", "enable;");
    check_requests("mark wa|rm up\r\n", "mark=warm up;");
    check_requests("enable cycles\nmark\nmarket x\n", "?;?;?;");
}

TEST(overlong_line_is_one_unknown_request)
{
    for (size_t size = PT_MARK_NAME_BYTES + 1; size < 1100; size++) {
        struct pt_buf text = {0};
        pt_buf_puts(&text, "mark ");
        pt_buf_repeat(&text, 'x', size - 4);
        pt_buf_puts(&text, "stop\nping\n");
        check_requests(pt_buf_text(&text), "?;ping;");
        pt_buf_deinit(&text);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(lines_as_clients_write_them),
        cmocka_unit_test(overlong_line_is_one_unknown_request),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
