/* Makes text from file names and files safe to show on a terminal. */
#pragma once

#include <stdint.h>

/* The length in bytes of the character at `text`, or 0 if it is not valid UTF-8 (RFC 3629). */
int gn_utf8_decode(const unsigned char *text, uint32_t *code);

/* Replaces by '?', in place, whatever could steer a terminal or disguise a line: C0 and C1 control
 * characters, Unicode's line separators and overrides of the writing direction, and each byte that
 * is not valid UTF-8. The locale plays no part. */
void gn_make_printable(char *text);
