/* A small table with four words in a row, from which each lane reads a row of its own. */
#pragma once

#include "base/lanes.h"

/* A set whose gn_look_up picks words out of registers keeps each column together. The others keep
 * each row together, and load it in one piece. */
enum {
    GN_TABLE_ROWS = GN_MOST_LOOKED_UP,
    GN_TABLE_BY_COLUMNS = GN_LANES == 16,
    GN_TABLE_ROW_STEP = GN_TABLE_BY_COLUMNS ? 1 : 4, /* in words */
    GN_TABLE_COLUMN_STEP = GN_TABLE_BY_COLUMNS ? GN_TABLE_ROWS : 1,
};

typedef struct gn_table {
    _Alignas(64) float words[4 * GN_TABLE_ROWS];
} gn_table;

/* Writes a vector of rows, from `first` on. */
GN_INLINE void gn_table_store(gn_table *table, int first, const gn_vf columns[4])
{
    float *to = table->words + (ptrdiff_t)first * GN_TABLE_ROW_STEP;
    for (ptrdiff_t k = 0; GN_TABLE_BY_COLUMNS && k < 4; k++)
        gn_store(to + k * GN_TABLE_COLUMN_STEP, columns[k]);
    if (!GN_TABLE_BY_COLUMNS)
        gn_store4(to, columns);
}

GN_INLINE float gn_table_word(const gn_table *table, int row, int column)
{
    return table->words[row * GN_TABLE_ROW_STEP + column * GN_TABLE_COLUMN_STEP];
}

GN_INLINE void gn_table_read(const gn_table *table, gn_vi rows, gn_vf columns[4])
{
    for (ptrdiff_t k = 0; GN_TABLE_BY_COLUMNS && k < 4; k++)
        columns[k] =
            (gn_vf)gn_look_up(table->words + k * GN_TABLE_COLUMN_STEP, GN_TABLE_ROWS, rows);
    if (!GN_TABLE_BY_COLUMNS)
        gn_gather4(table->words, rows * 4, columns);
}

/* The first two columns. As for gn_gather2_at, the rows' `starts` lie in memory: each is a row's
 * number times GN_TABLE_ROW_STEP. */
GN_INLINE void gn_table_read2_at(const gn_table *table, const int32_t *starts, gn_vi columns[2])
{
    for (ptrdiff_t k = 0; GN_TABLE_BY_COLUMNS && k < 2; k++)
        columns[k] =
            gn_look_up(table->words + k * GN_TABLE_COLUMN_STEP, GN_TABLE_ROWS, gn_loadi(starts));
    if (!GN_TABLE_BY_COLUMNS)
        gn_gather2_at(table->words, starts, columns);
}
