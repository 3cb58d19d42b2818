/* Mipmaps and image decoding. */
#include "formats/image/texture_file.h"
#include "scenes/texture/texture_edit.h"
#include "tests/check.h"

#include <jpeglib.h>
#include <spng.h>
#include <webp/encode.h>

static gn_texture build(int width, int height, const uint32_t *texels, bool linear)
{
    gn_texture texture;
    const gn_texture_desc desc = {width, height, (const uint8_t *)texels, linear};
    assert_true(gn_texture_build(&texture, &desc, NULL));
    return texture;
}

static uint32_t smallest_level(int width, int height, const uint32_t *texels, bool linear)
{
    gn_texture texture = build(width, height, texels, linear);
    const uint32_t *last = texture.texels + texture.level_starts[texture.level_count - 1];
    const uint32_t texel = last[0];
    assert_true(last[1] == texel && last[2] == texel && last[3] == texel);
    gn_texture_release(&texture);
    return texel;
}

static void a_plain_colour_survives_every_level(void **state)
{
    (void)state;
    uint32_t texels[6 * 10];
    for (uint32_t byte = 0; byte < 256; byte++) {
        for (size_t i = 0; i < GN_COUNT(texels); i++)
            texels[i] = byte * 0x010101 | (byte % 2 ? 255 : byte) << 24;
        assert_int_equal(smallest_level(6, 10, texels, false), texels[0]);
        assert_int_equal(smallest_level(6, 10, texels, true), texels[0]);
    }
}

static void colours_average_in_linear_light(void **state)
{
    (void)state;
    const uint32_t checks[] = {0xff000000, 0xffffffff, 0xffffffff, 0xff000000};
    assert_int_equal(smallest_level(2, 2, checks, false), 0xffbcbcbc);
    assert_int_equal(smallest_level(2, 2, checks, true), 0xff808080);
}

static void hidden_texels_do_not_bleed(void **state)
{
    (void)state;
    const uint32_t leaf[] = {0xff00c000, 0x00ff00ff, 0x00ff00ff, 0x00ff00ff};
    assert_int_equal(smallest_level(2, 2, leaf, false), 0x4000c000);
}

static void any_size_keeps_its_mean(void **state)
{
    (void)state;
    uint64_t seed = 1;
    uint32_t texels[23 * 23];
    for (int round = 0; round < 200; round++) {
        const int width = (int)check_random(&seed, 1, 24), height = (int)check_random(&seed, 1, 24);
        double sum = 0;
        for (int i = 0; i < width * height; i++) {
            /* The last column and row are bright, since a careless filter drops them. */
            const bool edge = i % width == width - 1 || i / width == height - 1;
            texels[i] = edge ? 255 : (uint32_t)check_random(&seed, 0, 64);
            sum += texels[i];
        }
        assert_near(smallest_level(width, height, texels, true), sum / width / height, 1.5);
    }
}

static void masks_and_height_maps(void **state)
{
    (void)state;
    gn_texture color = build(4, 1, (const uint32_t[]){1, 2, 3, 4}, false);
    gn_texture grey = build(2, 1, (const uint32_t[]){0xff101010, 0xff808080}, true);
    gn_texture_apply_mask(&color, &grey);
    assert_memory_equal(color.texels,
                        ((const uint32_t[]){0x10000001, 0x10000002, 0x80000003, 0x80000004}), 16);
    gn_texture_release(&color);
    gn_texture_release(&grey);

    /* Ground that rises to the right by one texel in one: its normal leans left by 45 degrees. */
    gn_texture ramp = build(3, 1, (const uint32_t[]){0, 0x404040, 0x808080}, true);
    for (int round = 0; round < 2; round++) { /* the second finds normals, and leaves them */
        assert_true(gn_texture_heights_to_normals(&ramp, NULL));
        assert_int_equal(ramp.texels[1], 0xffd98025);
    }
    gn_texture_release(&ramp);
}

/* ---- Images: each encoder writes the same picture -------------------------------------------- */

enum { WIDTH = 19, HEIGHT = 9 };

static uint8_t picture[HEIGHT][WIDTH][3];

static int paint(void **state)
{
    (void)state;
    for (int y = 0; y < HEIGHT; y++)
        for (int x = 0; x < WIDTH; x++)
            memcpy(picture[y][x], (uint8_t[]){(uint8_t)(x * 3), (uint8_t)(y * 4), 200}, 3);
    return 0;
}

static void expect_picture(const uint8_t *data, size_t size, int tolerance)
{
    gn_texture texture;
    gn_error err;
    if (!gn_texture_decode((gn_bytes){data, size}, &texture, false, &err))
        fail_msg("%s", err.message);
    assert_true(texture.width == WIDTH && texture.height == HEIGHT);
    for (int y = 0; y < HEIGHT; y++) {
        const uint8_t *row = (const uint8_t *)gn_texture_row(&texture, y);
        for (int i = 0; i < WIDTH * 4; i++)
            assert_in_range(abs(row[i] - (i % 4 == 3 ? 255 : picture[y][i / 4][i % 4])), 0,
                            tolerance);
    }
    gn_texture_release(&texture);

    /* The last few bytes of a file may hold no pixels. */
    for (size_t cut = 0; cut + 24 < size; cut++)
        assert_false(gn_texture_decode((gn_bytes){data, cut}, &texture, false, &err));
}

static void png_plain_and_interlaced(void **state)
{
    (void)state;
    for (uint8_t interlace = 0; interlace < 2; interlace++) {
        spng_ctx *png = spng_ctx_new(SPNG_CTX_ENCODER);
        spng_set_option(png, SPNG_ENCODE_TO_BUFFER, 1);
        spng_set_ihdr(png, &(struct spng_ihdr){WIDTH, HEIGHT, 8, SPNG_COLOR_TYPE_TRUECOLOR,
                                               .interlace_method = interlace});
        int code =
            spng_encode_image(png, picture, sizeof picture, SPNG_FMT_PNG, SPNG_ENCODE_FINALIZE);
        size_t size;
        uint8_t *data = spng_get_png_buffer(png, &size, &code);
        expect_picture(data, size, 0);
        free(data);
        spng_ctx_free(png);
    }
}

static uint8_t *encode_jpeg(bool progressive, unsigned long *size)
{
    struct jpeg_error_mgr errors;
    struct jpeg_compress_struct encoder = {.err = jpeg_std_error(&errors)};
    uint8_t *data = NULL;
    jpeg_create_compress(&encoder);
    jpeg_mem_dest(&encoder, &data, size);
    encoder.image_width = WIDTH;
    encoder.image_height = HEIGHT;
    encoder.input_components = 3;
    encoder.in_color_space = JCS_RGB;
    jpeg_set_defaults(&encoder);
    jpeg_set_quality(&encoder, 100, TRUE);
    if (progressive)
        jpeg_simple_progression(&encoder);
    jpeg_start_compress(&encoder, TRUE);
    for (int y = 0; y < HEIGHT; y++)
        jpeg_write_scanlines(&encoder, (uint8_t *[]){picture[y][0]}, 1);
    jpeg_finish_compress(&encoder);
    jpeg_destroy_compress(&encoder);
    return data;
}

static void jpeg_baseline_progressive_and_too_large(void **state)
{
    (void)state;
    for (int progressive = 0; progressive < 2; progressive++) {
        unsigned long size = 0;
        uint8_t *data = encode_jpeg(progressive, &size);
        expect_picture(data, progressive ? size : size - 2, 5); /* some lack the end marker */
        uint8_t *frame = memmem(data, size, progressive ? "\xff\xc2" : "\xff\xc0", 2);
        frame[5] = 0x40; /* the high byte of the height */
        int width, height;
        gn_error err;
        assert_false(gn_texture_measure((gn_bytes){data, size}, &width, &height, &err));
        assert_int_equal(err.status, GN_ERR_LIMIT);
        free(data);
    }
}

static void webp(void **state)
{
    (void)state;
    uint8_t *data;
    const size_t size = WebPEncodeLosslessRGB(picture[0][0], WIDTH, HEIGHT, WIDTH * 3, &data);
    expect_picture(data, size, 0);
    WebPFree(data);
}

/* Both formats store blue first and the bottom row first. */
static void expect_bottom_up(const uint8_t *header, size_t header_size, size_t row_size)
{
    uint8_t file[1024] = {0};
    memcpy(file, header, header_size);
    for (size_t y = 0; y < HEIGHT; y++)
        for (size_t i = 0; i < sizeof picture[0]; i++)
            file[header_size + y * row_size + i] = picture[HEIGHT - 1 - y][i / 3][2 - i % 3];
    expect_picture(file, header_size + HEIGHT * row_size, 0);
}

static void tga_and_bmp(void **state)
{
    (void)state;
    const uint8_t tga[18] = {[2] = 2, [12] = WIDTH, [14] = HEIGHT, [16] = 24};
    expect_bottom_up(tga, sizeof tga, sizeof picture[0]);
    const uint8_t bmp[54] = {
        'B', 'M', [10] = 54, [14] = 40, [18] = WIDTH, [22] = HEIGHT, [26] = 1, [28] = 24};
    expect_bottom_up(bmp, sizeof bmp, (sizeof picture[0] + 3) / 4 * 4);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_plain_colour_survives_every_level),
        cmocka_unit_test(colours_average_in_linear_light),
        cmocka_unit_test(hidden_texels_do_not_bleed),
        cmocka_unit_test(any_size_keeps_its_mean),
        cmocka_unit_test(masks_and_height_maps),
        cmocka_unit_test(png_plain_and_interlaced),
        cmocka_unit_test(jpeg_baseline_progressive_and_too_large),
        cmocka_unit_test(webp),
        cmocka_unit_test(tga_and_bmp),
    };
    return cmocka_run_group_tests(tests, paint, NULL);
}
