#include "report/html/png.h"

#include <stdlib.h>
#include <zlib.h>

static void add_be32(struct pt_buf *buf, uint32_t value)
{
    pt_buf_le(buf, __builtin_bswap32(value), 4);
}

static void add_chunk(struct pt_buf *file, const char *type, const void *bytes, size_t size)
{
    add_be32(file, (uint32_t)size);
    pt_buf_add(file, type, 4);
    pt_buf_add(file, bytes, size);
    add_be32(file, (uint32_t)crc32_z(crc32(0, (const Bytef *)type, 4), bytes, size));
}

static void add_base64(struct pt_buf *buf, const uint8_t *bytes, size_t size)
{
    static const char digits[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    for (size_t at = 0; at < size; at += 3) {
        size_t count = PT_MIN(size - at, 3);
        uint32_t bits = 0;
        for (size_t i = 0; i < count; i++)
            bits |= (uint32_t)bytes[at + i] << (16 - 8 * i);
        for (size_t i = 0; i < 4; i++)
            pt_buf_byte(buf, i <= count ? digits[bits >> (18 - 6 * i) & 63] : '=');
    }
}

struct pt_error *png_write_address(struct pt_buf *buf, const struct png *png)
{
    uLong plain = (uLong)(png->width + 1) * png->height, size = compressBound(plain);
    Bytef *packed = malloc(size);
    if (!packed || compress(packed, &size, png->rows, plain) != Z_OK) {
        free(packed);
        return pt_fail_memory();
    }
    struct pt_buf header = {0}, file = {0};
    add_be32(&header, png->width);
    add_be32(&header, png->height);
    pt_buf_add(&header, (uint8_t[]){8, 3, 0, 0, 0}, 5); /* 8 bits, with a palette */
    pt_buf_puts(&file, "\x89PNG\r\n\x1a\n");
    add_chunk(&file, "IHDR", header.at, header.len);
    add_chunk(&file, "PLTE", png->palette, sizeof png->palette);
    add_chunk(&file, "tRNS", "", 1);
    add_chunk(&file, "IDAT", packed, size);
    add_chunk(&file, "IEND", "", 0);
    pt_buf_puts(buf, "data:image/png;base64,");
    add_base64(buf, (const uint8_t *)file.at, file.len);
    buf->failed |= header.failed || file.failed;
    pt_buf_deinit(&header);
    pt_buf_deinit(&file);
    free(packed);
    return NULL;
}
