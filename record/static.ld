/* Nothing unwinds the recorder's stack, and the libraries' tables for that are a tenth of its size. */
SECTIONS
{
    /DISCARD/ : { *.a:*(.eh_frame .gcc_except_table*) }
}
INSERT BEFORE .text;
