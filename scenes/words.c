#include "scenes/words.h"

#include "base/error.h"
#include "base/memory.h"
#include "base/scalar.h"

#include <float.h>
#include <locale.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Switches the calling thread alone to the C locale, and returns what to restore. */
static locale_t enter_c_locale(void)
{
    return uselocale(newlocale(LC_ALL_MASK, "C", (locale_t)0));
}

static void leave_c_locale(locale_t previous)
{
    locale_t own = uselocale(previous);
    if (own != previous)
        freelocale(own);
}

gn_option_text gn_number_to_text(double value, bool single)
{
    gn_option_text out;
    locale_t previous = enter_c_locale();
    for (int digits = single ? FLT_DIG : DBL_DIG; digits <= DBL_DECIMAL_DIG; digits++) {
        snprintf(out.text, sizeof out.text, "%.*g", digits, value);
        const double read = strtod(out.text, NULL);
        if (single ? (float)read == (float)value : read == value)
            break;
    }
    leave_c_locale(previous);
    return out;
}

bool gn_number_from_text(const char *text, double *value)
{
    char *end;
    locale_t previous = enter_c_locale();
    *value = strtod(text, &end);
    leave_c_locale(previous);
    return end != text && !*end && isfinite(*value);
}

enum { LONGEST_WORD = 40 };

static int fold(char c)
{
    return c >= 'A' && c <= 'Z' ? c - 'A' + 'a' : c == '_' ? '-' : c;
}

/* Insertions, deletions, replacements and swaps of neighbours (Damerau 1964). */
static size_t edit_distance(const char *a, size_t a_length, const char *b, size_t b_length)
{
    uint8_t cost[LONGEST_WORD + 1][LONGEST_WORD + 1];
    for (size_t i = 0; i <= a_length; i++)
        for (size_t j = 0; j <= b_length; j++) {
            int best = (int)(i + j);
            if (i > 0 && j > 0) {
                best = GN_MIN(cost[i - 1][j], cost[i][j - 1]) + 1;
                best = GN_MIN(best, cost[i - 1][j - 1] + (fold(a[i - 1]) != fold(b[j - 1])));
            }
            if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1])
                best = GN_MIN(best, cost[i - 2][j - 2] + 1);
            cost[i][j] = (uint8_t)best;
        }
    return cost[a_length][b_length];
}

void gn_guess_offer(gn_guess *guess, const char *name)
{
    const size_t typed = strlen(guess->word), known = strlen(name);
    if (typed > LONGEST_WORD || known > LONGEST_WORD)
        return;
    const size_t distance = edit_distance(guess->word, typed, name, known);
    const bool part = typed >= 3 && (strstr(name, guess->word) || strstr(guess->word, name));
    const bool close = 5 * distance <= 2 * GN_MAX(typed, known);
    if ((part || close) && (!guess->best || distance < guess->distance)) {
        guess->best = name;
        guess->distance = distance;
    }
}

void gn_guess_report(const gn_guess *guess, const char *what, gn_error *err)
{
    if (guess->best)
        gn_error_set(err, GN_ERR_INPUT, "unknown %s \"%.80s\"; did you mean \"%s\"?", what,
                     guess->word, guess->best);
    else
        gn_error_set(err, GN_ERR_INPUT, "unknown %s \"%.80s\"", what, guess->word);
}

bool gn_choose(const char *const *choices, const char *word, int *index, gn_error *err)
{
    for (*index = 0; choices[*index]; ++*index)
        if (strcmp(choices[*index], word) == 0)
            return true;

    gn_guess guess = {.word = word};
    char list[256] = "";
    for (int i = 0; choices[i]; i++) {
        const size_t used = strlen(list);
        const char *joint = i == 0 ? "" : choices[i + 1] ? ", " : " or ";
        snprintf(list + used, sizeof list - used, "%s%s", joint, choices[i]);
        gn_guess_offer(&guess, choices[i]);
    }
    if (guess.best)
        return GN_FAIL(err, GN_ERR_INPUT, "\"%.80s\" is not %s; did you mean \"%s\"?", word, list,
                       guess.best);
    return GN_FAIL(err, GN_ERR_INPUT, "\"%.80s\" is not %s", word, list);
}

bool gn_check_range(double value, double min, double max, gn_error *err)
{
    if (value >= min && value <= max)
        return true;
    const gn_option_text given = gn_number_to_text(value, (float)value == value && value < 1e6);
    const gn_option_text low = gn_number_to_text(min, false), high = gn_number_to_text(max, false);
    if (!isfinite(value))
        return GN_FAIL(err, GN_ERR_INPUT, "%s is not a finite number", given.text);
    if (value < min && max == GN_HUGE)
        return GN_FAIL(err, GN_ERR_INPUT, "%s is below %s", given.text, low.text);
    return GN_FAIL(err, GN_ERR_INPUT, "%s is not between %s and %s", given.text, low.text,
                   high.text);
}

char *gn_join_text(const char *first, const char *second, const char *third)
{
    const size_t size = strlen(first) + strlen(second) + strlen(third) + 1;
    char *joined = gn_alloc(size, 1);
    if (joined)
        snprintf(joined, size, "%s%s%s", first, second, third);
    return joined;
}

char *gn_join_path(const char *prefix, const char *path)
{
    return gn_join_text(path[0] == '/' ? "" : prefix, path, "");
}
