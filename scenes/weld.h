/* Finds the rows of a table that are equal, such as vertices at one position. */
#pragma once

#include "base/parallel.h"

#include <stdbool.h>
#include <stdint.h>

/* `width` 32-bit words per row: floats, where 0 equals -0, or integers. */
typedef struct gn_column {
    const void *words;
    size_t width;
} gn_column;

/* Equal rows form a class. Classes are numbered in the order of their first rows. */
typedef struct gn_weld {
    uint32_t *classes; /* of each row */
    uint32_t *firsts;  /* of each class */
    uint32_t class_count;
} gn_weld;

/* Columns whose `words` are NULL are skipped. False when memory runs out. */
bool gn_weld_rows(gn_weld *weld, const gn_column *columns, size_t column_count, size_t row_count,
                  gn_team *team);
void gn_weld_release(gn_weld *weld);

/* Equal for equal rows, and otherwise as good as random in all its bits. */
uint64_t gn_hash_row(const gn_column *columns, size_t column_count, size_t row);
