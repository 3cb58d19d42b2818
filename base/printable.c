#include "base/printable.h"

#include <stdbool.h>
#include <string.h>

int gn_utf8_decode(const unsigned char *text, uint32_t *code)
{
    *code = text[0];
    if (*code < 0x80)
        return 1;
    if (*code < 0xc0 || *code >= 0xf8)
        return 0;
    const int length = 2 + (*code >= 0xe0) + (*code >= 0xf0);
    *code &= 0x7fU >> length;
    for (int i = 1; i < length; i++) {
        if ((text[i] & 0xc0) != 0x80)
            return 0;
        *code = *code << 6 | (text[i] & 0x3fU);
    }
    static const uint32_t least_code[] = {[2] = 0x80, [3] = 0x800, [4] = 0x10000};
    const bool surrogate = *code >= 0xd800 && *code <= 0xdfff;
    return *code >= least_code[length] && *code <= 0x10ffff && !surrogate ? length : 0;
}

static bool is_control(uint32_t code)
{
    return code < 0x20 || (code >= 0x7f && code <= 0x9f) || /* C0, DEL and C1 */
           (code >= 0x2028 && code <= 0x202e) || /* separators, embeddings and overrides */
           (code >= 0x2066 && code <= 0x2069);   /* directional isolates */
}

void gn_make_printable(char *text)
{
    char *out = text;
    while (*text) {
        uint32_t code;
        const int length = gn_utf8_decode((const unsigned char *)text, &code);
        if (length > 0 && !is_control(code)) {
            memmove(out, text, (size_t)length);
            out += length;
        } else {
            *out++ = '?';
        }
        text += length > 0 ? length : 1;
    }
    *out = '\0';
}
