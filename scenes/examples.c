#include "scenes/examples.h"

#include "base/error.h"
#include "scenes/words.h"

#include <string.h>

const gn_example *gn_example_get(size_t index)
{
    return index < gn_embedded_example_count ? &gn_embedded_examples[index].example : NULL;
}

const char *gn_example_find(const char *name, gn_error *err)
{
    gn_guess guess = {.word = name};
    for (size_t i = 0; i < gn_embedded_example_count; i++) {
        if (strcmp(gn_embedded_examples[i].example.name, name) == 0)
            return gn_embedded_examples[i].text;
        gn_guess_offer(&guess, gn_embedded_examples[i].example.name);
    }
    gn_guess_report(&guess, "file or example", err);
    return NULL;
}
