/* Every lane operation against plain C. Built once for each instruction set. */
#include "tests/check.h"

#include "base/lanes_math.h"
#include "base/lanes_table.h"

#include <math.h>

enum { ROUNDS = 2000 };

/* NOLINTNEXTLINE(bugprone-macro-parentheses): it declares a variable */
#define EACH_LANE(i) for (int i = 0; (i) < GN_LANES; (i)++)

static uint32_t bits_of(float value)
{
    uint32_t bits;
    memcpy(&bits, &value, sizeof bits);
    return bits;
}

/* Tells 0 from -0, but not one NaN from another. */
#define assert_same(actual, expected)                                                              \
    assert_true(bits_of(actual) == bits_of(expected) || (isnan(actual) && isnan(expected)))

static gn_vf between(uint64_t *seed, double low, double high)
{
    gn_vf v = {0};
    EACH_LANE (i)
        v[i] = (float)check_random(seed, low, high);
    return v;
}

/* Of any size, and a third of them from where instruction sets tend to differ. */
static gn_vf awkward(uint64_t *seed)
{
    static const float SPECIAL[12] = {0,       -0.0f,    1,      -1,    INFINITY, -INFINITY,
                                      FLT_MAX, -FLT_MAX, 1e-42f, -0.5f, 0x1p31f,  NAN};
    gn_vf v = between(seed, -1, 1);
    EACH_LANE (i) {
        const int pick = (int)check_random(seed, 0, 36);
        v[i] = pick < 12 ? SPECIAL[pick] : ldexpf(v[i], pick * 2 - 32);
    }
    return v;
}

static gn_vmask mask_of(unsigned bits)
{
    gn_vmask mask = {0};
    EACH_LANE (i)
        mask[i] = bits >> i & 1 ? -1 : 0;
    return mask;
}

static void floats_match_plain_c(void **state)
{
    (void)state;
    uint64_t seed = 1;
    for (int round = 0; round < ROUNDS; round++) {
        const gn_vf a = awkward(&seed), b = awkward(&seed);
        const gn_vmask mask = between(&seed, -1, 1) > 0.0f;
        EACH_LANE (i) {
            assert_same(gn_min(a, b)[i], a[i] < b[i] ? a[i] : b[i]);
            assert_same(gn_max(a, b)[i], a[i] > b[i] ? a[i] : b[i]);
            assert_same(gn_sqrt(a)[i], sqrtf(a[i]));
            assert_same(gn_floor(a)[i], floorf(a[i]));
            assert_same(gn_abs(a)[i], fabsf(a[i]));
            assert_same(gn_splat(a[0])[i], a[0]);
            assert_same(gn_select(mask, a, b)[i], mask[i] ? a[i] : b[i]);
            assert_same(gn_keep(mask, a)[i], mask[i] ? a[i] : 0);
            assert_same(gn_negate_where(mask, a)[i], mask[i] ? -a[i] : a[i]);
            assert_same(gn_at_least(a, 2)[i], fmaxf(a[i], 2));
            assert_same(gn_clamp(a, -2, 3)[i], fminf(fmaxf(a[i], -2), 3));
            assert_true(gn_saturate(a)[i] == fminf(fmaxf(a[i], 0), 1));
            assert_same(gn_mix(a, b, gn_splat(0.25f))[i], a[i] + (b[i] - a[i]) / 4);
        }
    }
}

static void integers_match_plain_c(void **state)
{
    (void)state;
    uint64_t seed = 2;
    for (int round = 0; round < ROUNDS; round++) {
        /* The bits of NaNs among them, which a detour through floats must not disturb. */
        const gn_vi a = (gn_vi)awkward(&seed) ^ (round & 1), b = (gn_vi)awkward(&seed);
        const gn_vi lanes = gn_to_int(between(&seed, 0, GN_LANES - 0.01));
        const gn_vf real = between(&seed, -4e6, 4e6) / (float)(round + 1);
        const gn_vmask mask = between(&seed, -1, 1) > 0.0f;
        EACH_LANE (i) {
            assert_int_equal(gn_mini(a, b)[i], a[i] < b[i] ? a[i] : b[i]);
            assert_int_equal(gn_maxi(a, b)[i], a[i] > b[i] ? a[i] : b[i]);
            assert_int_equal(gn_selecti(mask, a, b)[i], mask[i] ? a[i] : b[i]);
            assert_int_equal(gn_permute(a, lanes)[i], a[lanes[i]]);
            assert_int_equal((uint32_t)gn_dot_halves(a, b)[i],
                             (uint32_t)((int64_t)(int16_t)a[i] * (int16_t)b[i] +
                                        (int64_t)(a[i] >> 16) * (b[i] >> 16)));
            assert_int_equal((uint32_t)gn_join_halves(a, b)[i],
                             (uint32_t)a[i] % 65536 + (uint32_t)b[i] / 65536 * 65536);
            assert_int_equal(gn_splati(a[0])[i], a[0]);
            assert_int_equal(gn_ramp(round - 9)[i], round - 9 + i);
            assert_int_equal(gn_to_int(real)[i], (int32_t)real[i]);
            assert_int_equal(gn_round(real)[i], lrintf(real[i]));
            assert_int_equal(gn_round(gn_floor(real) + 0.5f)[i], lrintf(floorf(real[i]) + 0.5f));
            assert_same(gn_to_float(a)[i], (float)a[i]);
            assert_same(gn_field(a, 22, 10)[i], (float)((uint32_t)a[i] >> 22));
            assert_same(gn_field(a, 8, 8)[i], (float)((uint32_t)a[i] / 256 % 256));
        }
    }
}

static void every_mask_is_counted_and_compressed(void **state)
{
    (void)state;
    for (unsigned bits = 0; bits <= GN_ALL_LANES; bits++) {
        const gn_vmask mask = mask_of(bits);
        const gn_vi packed = gn_compress(mask, gn_ramp(100));
        int count = 0, visited = 0;
        EACH_LANE (i)
            if (mask[i])
                assert_int_equal(packed[count++], 100 + i);
        GN_EACH_BIT (lane, bits)
            assert_int_equal(packed[visited++], 100 + lane);
        assert_int_equal(visited, count);
        assert_int_equal(gn_bits(mask), bits);
        assert_int_equal(gn_count(mask), count);
        assert_int_equal(gn_any(mask), count > 0);
        assert_int_equal(gn_all(mask), count == GN_LANES);
    }
}

static void extremes_are_found_in_any_lane(void **state)
{
    (void)state;
    uint64_t seed = 3;
    EACH_LANE (i) {
        gn_vf v = between(&seed, -1, 1);
        v[i] = -2;
        v[(i + 1) % GN_LANES] = 3;
        assert_same(gn_lowest(v), -2.0f);
        assert_same(gn_highest(v), 3.0f);
        assert_int_equal(gn_lanes_or(1 << gn_ramp(0) & ~mask_of(1u << i)),
                         GN_ALL_LANES & ~(1u << i));

        gn_vrange range = gn_vrange_empty();
        gn_vrange_include(&range, mask_of(1u << i), v, v + 1.0f);
        assert_same(gn_lowest(range.low), -2.0f);
        assert_same(gn_highest(range.high), -1.0f);
    }
}

static void gathers_read_the_words_at_each_index(void **state)
{
    (void)state;
    float words[1003];
    for (int k = 0; k < 1003; k++)
        words[k] = (float)k * 1.5f;
    uint64_t seed = 4;
    for (int round = 0; round < ROUNDS; round++) {
        const gn_vi index = gn_to_int(between(&seed, 0, 333));
        gn_vi two[2], stored[2];
        int32_t indices[GN_LANES];
        gn_storei(indices, index);
        gn_gather2_at(words, indices, stored);
        gn_vf four[4], strided[4];
        gn_gather4_at(words, indices, 3, strided);
        gn_gather2(words, index, two);
        gn_gather4(words, index, four);
        const gn_v3 triple = gn_v3_gather(words, index);
        EACH_LANE (i) {
            assert_int_equal((uint32_t)gn_gather(words, index)[i], bits_of(words[index[i]]));
            for (int k = 0; k < 2; k++) {
                assert_int_equal((uint32_t)two[k][i], bits_of(words[index[i] + k]));
                assert_int_equal(stored[k][i], two[k][i]);
            }
            for (int k = 0; k < 4; k++)
                assert_int_equal(bits_of(strided[k][i]), bits_of(words[3 * index[i] + k]));
            int32_t unaligned;
            memcpy(&unaligned, (const uint8_t *)words + index[i], sizeof unaligned);
            assert_int_equal(gn_gather_bytes((const uint8_t *)words, index)[i], unaligned);
            for (int k = 0; k < 4; k++)
                assert_same(four[k][i], words[index[i] + k]);
            assert_same(triple.x[i], words[3 * index[i]]);
            assert_same(triple.z[i], words[3 * index[i] + 2]);
        }
    }
}

static void look_ups_find_every_word_of_a_small_array(void **state)
{
    (void)state;
    int32_t words[GN_MOST_LOOKED_UP];
    for (int k = 0; k < GN_MOST_LOOKED_UP; k++)
        words[k] = 7 - 3 * k;
    for (int first = 0; first < GN_MOST_LOOKED_UP; first++) {
        const gn_vi mixed = gn_ramp(0) * 37 + first;
        assert_true(gn_all(gn_look_up(words, 16, mixed % 16) == 7 - 3 * (mixed % 16)));
        assert_true(gn_all(gn_look_up(words, 32, mixed % 32) == 7 - 3 * (mixed % 32)));
        assert_true(gn_all(gn_look_up(words, 64, mixed % 64) == 7 - 3 * (mixed % 64)));
        assert_true(gn_all(gn_look_up(words, 128, mixed % 128) == 7 - 3 * (mixed % 128)));
    }
}

static void tables_give_back_the_rows_that_were_stored(void **state)
{
    (void)state;
    gn_table table;
    for (int first = 0; first < GN_TABLE_ROWS; first += GN_LANES) {
        const gn_vf tens = gn_to_float(gn_ramp(first) * 10);
        gn_table_store(&table, first, (const gn_vf[]){tens, tens + 1, tens + 2, tens + 3});
    }
    for (int first = 0; first < GN_TABLE_ROWS; first++) {
        const gn_vi rows = (gn_ramp(0) * 37 + first) % GN_TABLE_ROWS;
        int32_t starts[GN_LANES];
        gn_storei(starts, rows * GN_TABLE_ROW_STEP);
        gn_vf four[4];
        gn_vi two[2];
        gn_table_read(&table, rows, four);
        gn_table_read2_at(&table, starts, two);
        for (int k = 0; k < 4; k++) {
            assert_true(gn_all(four[k] == gn_to_float(rows * 10 + k)));
            assert_true(gn_all((gn_vf)two[k % 2] == four[k % 2]));
            assert_same(gn_table_word(&table, first, k), (float)(first * 10 + k));
        }
    }
}

/* At odd addresses, and with a guard on either side. */
static void loads_and_stores_touch_only_their_own_memory(void **state)
{
    (void)state;
    uint64_t seed = 5;
    const gn_vf v[4] = {between(&seed, 1, 9), between(&seed, 1, 9), between(&seed, 1, 9),
                        between(&seed, 1, 9)};
    float one[GN_LANES + 2] = {0}, four[4 * GN_LANES + 2] = {0};
    int32_t integers[GN_LANES + 2] = {0};
    gn_store(one + 1, v[0]);
    gn_store4(four + 1, v);
    gn_vf loaded[4];
    gn_load4(four + 1, loaded);
    gn_vf triples[3];
    gn_load_triples(four + 1, triples);
    gn_storei(integers + 1, gn_ramp(7));
    EACH_LANE (i) {
        assert_same(one[1 + i], v[0][i]);
        assert_same(gn_load(one + 1)[i], v[0][i]);
        assert_int_equal(integers[1 + i], 7 + i);
        assert_int_equal(gn_loadi(integers + 1)[i], 7 + i);
        for (int k = 0; k < 4; k++) {
            assert_same(four[1 + 4 * i + k], v[k][i]);
            assert_same(loaded[k][i], v[k][i]);
            assert_same(triples[k % 3][i], four[1 + 3 * i + k % 3]);
        }
    }
    assert_true(one[0] == 0 && one[GN_LANES + 1] == 0);
    assert_true(four[0] == 0 && four[4 * GN_LANES + 1] == 0);
    assert_true(integers[0] == 0 && integers[GN_LANES + 1] == 0);

    for (int first = 0; first < 256; first++) {
        uint8_t bytes[GN_LANES + 2] = {0};
        gn_store_bytes(bytes + 1, gn_ramp(first) & 255);
        EACH_LANE (i) {
            assert_int_equal(bytes[1 + i], (first + i) % 256);
            assert_int_equal(gn_load_bytes(bytes + 1)[i], (first + i) % 256);
        }
        assert_true(bytes[0] == 0 && bytes[GN_LANES + 1] == 0);
    }
}

static void wide_vectors_fold_into_rows(void **state)
{
    (void)state;
    enum { PITCH = 11 };
    float picture[2 * PITCH] = {0}, expected[2 * PITCH] = {0};
    const gn_vf v = gn_to_float(gn_ramp(1));
    gn_store_rows(picture + 1, PITCH, v);
    EACH_LANE (i)
        expected[1 + i / 8 * PITCH + i % 8] = v[i];
    assert_memory_equal(picture, expected, sizeof picture);
    assert_true(gn_all(gn_load_rows(expected + 1, PITCH) == v));
}

static void assert_v3(gn_v3 v, float x, float y, float z)
{
    EACH_LANE (i)
        assert_true(fabsf(v.x[i] - x) + fabsf(v.y[i] - y) + fabsf(v.z[i] - z) < 1e-6f);
}

static void three_vectors_give_the_answers_by_hand(void **state)
{
    (void)state;
    const gn_v3 a = gn_v3_splat((float[]){2, 3, 6}), b = gn_v3_rgb((gn_rgb){-1, 4, 2});
    const gn_matrix matrix = {{{1, 2, 3, 4}, {0, -1, 0, 5}, {2, 0, 1, 6}}};
    assert_v3(gn_v3_add(a, b), 1, 7, 8);
    assert_v3(gn_v3_sub(a, b), 3, -1, 4);
    assert_v3(gn_v3_mul(a, b), -2, 12, 12);
    assert_v3(gn_v3_step(a, b, gn_splat(2)), 0, 11, 10);
    assert_v3(gn_v3_mix(a, b, gn_splat(0.25f)), 1.25f, 3.25f, 5);
    assert_v3(gn_v3_negate_where(gn_splati(-1), b), 1, -4, -2);
    assert_v3(gn_v3_grey(gn_v3_dot(a, b)), 22, 22, 22);
    assert_v3(gn_v3_grey(gn_v3_largest(b)), 4, 4, 4);
    assert_v3(gn_v3_cross(a, b), -18, -10, 11);
    assert_v3(gn_v3_normalize(a), 2 / 7.0f, 3 / 7.0f, 6 / 7.0f);
    assert_v3(gn_v3_normalize(gn_v3_sub(a, a)), 0, 0, 0);
    assert_v3(gn_matrix_vector(&matrix, a), 26, -3, 10);
    assert_v3(gn_matrix_point(&matrix, a), 30, 2, 16);
}

static void polynomials_are_as_close_as_they_claim(void **state)
{
    (void)state;
    uint64_t seed = 6;
    for (int round = 0; round < ROUNDS; round++) {
        const gn_vf power = between(&seed, -125, 125), share = between(&seed, 0, 1);
        const gn_vf number = gn_vexp2(power), dark = share * share * share;
        EACH_LANE (i) {
            const double t = share[i], linear = dark[i];
            const double decoded = t <= 0.04045 ? t / 12.92 : pow((t + 0.055) / 1.055, 2.4);
            const double encoded =
                linear <= 0.0031308 ? 12.92 * linear : 1.055 * pow(linear, 1 / 2.4) - 0.055;
            assert_true(fabs(number[i] / exp2((double)power[i]) - 1) < 1.1e-4);
            assert_true(fabs(gn_vlog2(number)[i] - log2((double)number[i])) < 4e-5);
            assert_true(fabs(gn_srgb_encode(dark)[i] - 255 * encoded) < 0.1);
            assert_true(fabs(gn_srgb_decode(share)[i] - decoded) <= 5e-4 * decoded);
        }
    }
}

static void every_srgb_byte_survives_decoding_and_encoding(void **state)
{
    (void)state;
    for (int first = 0; first < 256; first += GN_LANES) {
        const gn_vf linear = gn_srgb_decode(gn_to_float(gn_ramp(first)) / 255.0f);
        assert_true(gn_all(gn_round(gn_srgb_encode(gn_saturate(linear))) == gn_ramp(first)));
    }
}

int run_lane_tests(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(floats_match_plain_c),
        cmocka_unit_test(integers_match_plain_c),
        cmocka_unit_test(every_mask_is_counted_and_compressed),
        cmocka_unit_test(extremes_are_found_in_any_lane),
        cmocka_unit_test(gathers_read_the_words_at_each_index),
        cmocka_unit_test(look_ups_find_every_word_of_a_small_array),
        cmocka_unit_test(tables_give_back_the_rows_that_were_stored),
        cmocka_unit_test(loads_and_stores_touch_only_their_own_memory),
        cmocka_unit_test(wide_vectors_fold_into_rows),
        cmocka_unit_test(three_vectors_give_the_answers_by_hand),
        cmocka_unit_test(polynomials_are_as_close_as_they_claim),
        cmocka_unit_test(every_srgb_byte_survives_decoding_and_encoding),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
