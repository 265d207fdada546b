#include "report/html/png.h"

#include <libdeflate.h>
#include <stdlib.h>

enum {
    DEFLATE_LEVEL = 1
};

static void add_be32(struct pt_buf *buf, uint32_t value)
{
    pt_buf_le(buf, __builtin_bswap32(value), 4);
}

static void add_chunk(struct pt_buf *file, const char *type, const void *bytes, size_t size)
{
    add_be32(file, (uint32_t)size);
    pt_buf_add(file, type, 4);
    pt_buf_add(file, bytes, size);
    add_be32(file, libdeflate_crc32(libdeflate_crc32(0, type, 4), bytes, size));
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
    size_t plain = (size_t)(png->width + 1) * png->height;
    struct libdeflate_compressor *compressor = libdeflate_alloc_compressor(DEFLATE_LEVEL);
    size_t size = libdeflate_zlib_compress_bound(compressor, plain);
    uint8_t *packed = compressor ? malloc(size) : NULL;
    if (packed)
        size = libdeflate_zlib_compress(compressor, png->rows, plain, packed, size);
    libdeflate_free_compressor(compressor);
    if (!packed)
        return pt_fail_memory();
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
