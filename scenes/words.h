/* Numbers, names and paths as users write them, in any locale. */
#pragma once

#include "gnomon.h"

/* The shortest text that reads back as `value`, or with `single` as the same float. */
gn_option_text gn_number_to_text(double value, bool single);

/* True if all of `text` is one finite number. */
bool gn_number_from_text(const char *text, double *value);

/* The search for what a misspelt word was meant to be. Set `word`, and offer each known name. */
typedef struct gn_guess {
    const char *word, *best;
    size_t distance;
} gn_guess;

void gn_guess_offer(gn_guess *guess, const char *name);

/* Sets `err` to: unknown `what` "word"; did you mean "best"? */
void gn_guess_report(const gn_guess *guess, const char *what, gn_error *err);

#define GN_WORDS(...) ((const char *const[]){__VA_ARGS__, NULL})

/* Finds `word` among `choices`, which end with NULL. The error lists them. */
bool gn_choose(const char *const *choices, const char *word, int *index, gn_error *err);

/* NaN is in no range. A bound of GN_HUGE is left out of the message where it goes without saying.
 */
bool gn_check_range(double value, double min, double max, gn_error *err);

/* The caller frees these; NULL when memory runs out. An absolute `path` gets no prefix. */
char *gn_join_text(const char *first, const char *second, const char *third);
char *gn_join_path(const char *prefix, const char *path);

/* The largest magnitude of any number in a scene: it fits a float, and its square a double. */
#define GN_HUGE 1e30
