/* Fills a table, one page fault to a row. -DROWS=N makes another build. */
#include <sys/prctl.h>

#ifndef ROWS
#define ROWS 500
#endif

/* Rows are as large as the largest page. */
static volatile char table[ROWS][1 << 16] __attribute__((aligned(4096)));

__attribute__((noinline)) static void fill(void)
{
    for (int row = 0; row < ROWS; row++)
        table[row][8] = 1;
}

int main(void)
{
    prctl(PR_SET_THP_DISABLE, 1, 0, 0, 0);
    fill();
    return 0;
}
