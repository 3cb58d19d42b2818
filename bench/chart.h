/* The comparison with llvmpipe as a bar chart in SVG. */
#pragma once

#include <stddef.h>
#include <stdio.h>

typedef struct chart_row {
    const char *name; /* letters and hyphens */
    double gnomon_ms, peer_ms;
} chart_row;

void chart_write(FILE *file, const chart_row *rows, size_t count, int width, int height,
                 int threads);
