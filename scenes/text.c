#include "scenes/text.h"

#include "base/scalar.h"

#include <float.h>
#include <iconv.h>
#include <math.h>

static bool convert_utf16(gn_file *file, gn_error *err)
{
    size_t unread = file->size, room = 2 * file->size;
    char *utf8 = gn_alloc(room, 1), *out = utf8, *in = (char *)file->data;
    iconv_t converter = iconv_open("UTF-8", "UTF-16");
    const bool opened = (intptr_t)converter != -1;
    gn_file converted;
    bool ok = utf8 || GN_FAIL_MEMORY(err);
    ok = ok && ((opened && iconv(converter, &in, &unread, &out, &room) != SIZE_MAX) ||
                GN_FAIL(err, GN_ERR_INPUT, "cannot read this UTF-16 text; save it as UTF-8"));
    ok = ok && gn_file_copy(&converted, file->path,
                            (gn_bytes){(const uint8_t *)utf8, (size_t)(out - utf8)}, err);
    if (ok) {
        gn_file_close(file);
        *file = converted;
    }
    if (opened)
        iconv_close(converter);
    free(utf8);
    return ok;
}

bool gn_text_is_utf16(const gn_file *file)
{
    return memcmp(file->data, "\xff\xfe", 2) == 0 || memcmp(file->data, "\xfe\xff", 2) == 0;
}

const char *gn_text_begin(gn_file *file, gn_error *err)
{
    if (gn_text_is_utf16(file) && !convert_utf16(file, err))
        return NULL;
    const char *text = (const char *)file->data;
    return memcmp(text, "\xef\xbb\xbf", 3) == 0 ? text + 3 : text;
}

bool gn_text_seek(const char **cursor)
{
    while (!gn_text_more(cursor) && **cursor)
        *cursor = gn_next_line(*cursor);
    return **cursor != '\0';
}

gn_phrase gn_text_word(const char **cursor)
{
    gn_text_more(cursor);
    const char *start = *cursor;
    while (!gn_ends_word(**cursor))
        ++*cursor;
    return (gn_phrase){start, (size_t)(*cursor - start)};
}

gn_phrase gn_text_name(const char *at)
{
    const char *start = gn_skip_blanks(at), *end = start;
    while (!gn_ends_line(*end) && !(gn_is_blank(end[0]) && end[1] == '#' && gn_ends_word(end[2])))
        end++;
    while (end > start && (unsigned char)end[-1] <= ' ')
        end--;
    const size_t length = (size_t)(end - start);
    if (length >= 2 && *start == '"' && memchr(start + 1, '"', length - 1) == end - 1)
        return (gn_phrase){start + 1, length - 2};
    return (gn_phrase){start, length};
}

bool gn_phrase_is(gn_phrase phrase, const char *keyword)
{
    for (size_t i = 0; i < phrase.length; i++) {
        const char c = phrase.start[i];
        if (!keyword[i] || keyword[i] != (c >= 'A' && c <= 'Z' ? c - 'A' + 'a' : c))
            return false;
    }
    return keyword[phrase.length] == '\0';
}

bool gn_text_accept(const char **cursor, const char *keyword)
{
    const char *at = *cursor;
    if (!gn_phrase_is(gn_text_word(&at), keyword))
        return false;
    *cursor = at;
    return true;
}

/* FNV-1a. */
uint64_t gn_phrase_hash(gn_phrase phrase)
{
    uint64_t hash = 0xCBF29CE484222325U;
    for (size_t i = 0; i < phrase.length; i++)
        hash = (hash ^ (unsigned char)phrase.start[i]) * 0x100000001B3U;
    return hash;
}

void gn_phrase_copy(char *out, size_t size, gn_phrase phrase)
{
    const size_t length = GN_MIN(phrase.length, size - 1);
    if (length > 0)
        memcpy(out, phrase.start, length);
    out[length] = '\0';
}

/* ---- Numbers -------------------------------------------------------------------------------- */

/* The value is digits x 10^exponent. */
typedef struct decimal {
    uint64_t digits;
    int64_t exponent;
} decimal;

/* Digits past the eighteenth only scale the number. */
static const char *read_digits(const char *at, decimal *number)
{
    for (; gn_is_digit(*at); at++)
        if (number->digits < 100000000000000000U)
            number->digits = number->digits * 10 + (uint64_t)(*at - '0');
        else
            number->exponent++;
    return at;
}

static const char *read_exponent(const char *at, decimal *number)
{
    const char *digits = at + 1 + (at[1] == '-' || at[1] == '+');
    if (!gn_is_digit(*digits))
        return at;
    decimal power = {0};
    const char *end = read_digits(digits, &power);
    number->exponent += at[1] == '-' ? -(int64_t)power.digits : (int64_t)power.digits;
    return end;
}

/* Correctly rounded for up to 15 digits and exponents within 22, where both factors are exact
 * (Clinger 1990). Beyond, it is off by a few units in the last place, far below a float's. */
static double to_double(decimal number)
{
    static const double powers[] = {1e0,  1e1,  1e2,  1e3,  1e4,  1e5,  1e6,  1e7,
                                    1e8,  1e9,  1e10, 1e11, 1e12, 1e13, 1e14, 1e15,
                                    1e16, 1e17, 1e18, 1e19, 1e20, 1e21, 1e22};
    double value = (double)(int64_t)number.digits;
    int64_t exponent = GN_CLAMP(number.exponent, -400, 400);
    for (; exponent > 22; exponent -= 22)
        value *= powers[22];
    for (; exponent < -22; exponent += 22)
        value /= powers[22];
    return exponent < 0 ? value / powers[-exponent] : value * powers[exponent];
}

/* `at` is past the sign. Besides the words, Microsoft's C library writes 1.#QNAN and 1.#INF. */
static bool read_non_finite(const char **cursor, const char *at, double *value)
{
    const gn_phrase start = {at, 3};
    if (!gn_phrase_is(start, "nan") && !gn_phrase_is(start, "inf") && !gn_phrase_is(start, "1.#"))
        return false;
    while ((unsigned char)*at > ' ')
        at++;
    *cursor = at;
    *value = NAN;
    return true;
}

bool gn_text_number(const char **cursor, double *value)
{
    if (!gn_text_more(cursor))
        return false;
    const bool negative = **cursor == '-';
    const char *start = *cursor + (negative || **cursor == '+');
    decimal number = {0};
    const char *at = read_digits(start, &number);
    bool has_digits = at > start;
    if (*at == '.' || (*at == ',' && gn_is_digit(at[1]))) {
        const char *fraction = at + 1;
        at = read_digits(fraction, &number);
        number.exponent -= at - fraction;
        has_digits |= at > fraction;
    }
    if ((unsigned char)*at > ' ' || !has_digits) {
        if (read_non_finite(cursor, start, value))
            return true;
        if (strchr("eEdD", *at) && has_digits)
            at = read_exponent(at, &number);
        if (!has_digits || !(gn_ends_word(*at) || *at == '\\'))
            return false;
    }
    *value = to_double(number) * (1 - 2 * negative);
    *cursor = at;
    return true;
}

size_t gn_text_numbers(const char **cursor, double *values, size_t most)
{
    size_t count = 0;
    while (count < most && gn_text_number(cursor, &values[count]))
        count++;
    return count;
}

bool gn_text_position(const char *text, const char **cursor, double position[3], gn_error *err)
{
    for (int k = 0; k < 3; k++) {
        const char *at = *cursor;
        if (!gn_text_number(cursor, &position[k]))
            return gn_text_expected(text, at, "a coordinate", err);
        if (!(fabs(position[k]) <= FLT_MAX))
            return gn_text_expected(text, at, "a finite coordinate", err);
    }
    return true;
}

/* ---- Messages ------------------------------------------------------------------------------- */

size_t gn_text_line(const char *text, const char *at)
{
    size_t line = 1;
    for (; text < at; text++)
        line += text[0] == '\n' || (text[0] == '\r' && text[1] != '\n');
    return line;
}

bool gn_text_expected(const char *text, const char *at, const char *what, gn_error *err)
{
    if (!err) /* counting the lines would be wasted */
        return false;
    const gn_phrase word = gn_text_word(&at);
    const size_t line = gn_text_line(text, at);
    if (word.length == 0)
        return GN_FAIL(err, GN_ERR_INPUT, "line %zu: expected %s, found the end of the %s", line,
                       what, *at ? "line" : "text");
    return GN_FAIL(err, GN_ERR_INPUT, "line %zu: expected %s, found \"%.*s\"", line, what,
                   GN_PHRASE(word));
}
