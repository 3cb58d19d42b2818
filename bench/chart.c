#include "bench/chart.h"

#include <math.h>

enum { WIDTH = 760, LEFT = 130, LONGEST_BAR = 440, TOP = 70, ROW = 46, BAR = 16 };

static void write_bar(FILE *file, size_t y, double length, const char *color)
{
    fprintf(file, "<rect x='%d' y='%zu' width='%.1f' height='%d' rx='2' fill='%s'/>\n", LEFT, y,
            length, BAR, color);
}

void chart_write(FILE *file, const chart_row *rows, size_t count, int width, int height,
                 int threads)
{
    double best = 1;
    for (size_t i = 0; i < count; i++)
        best = fmax(best, rows[i].peer_ms / rows[i].gnomon_ms);
    const double unit = LONGEST_BAR / best;
    fprintf(file,
            "<svg xmlns='http://www.w3.org/2000/svg' width='%d' height='%zu' fill='#222' "
            "font-family='sans-serif' font-size='13'>\n"
            "<rect width='100%%' height='100%%' fill='#fff'/>\n"
            "<text x='%d' y='28' font-size='17' font-weight='bold'>Speed relative to Mesa "
            "llvmpipe</text>\n"
            "<text x='%d' y='49' fill='#555'>Median frame at %d&#215;%d on %d threads, shadow maps "
            "included. Longer is faster.</text>\n",
            WIDTH, TOP + count * ROW + 4, LEFT, LEFT, width, height, threads);
    for (size_t i = 0; i < count; i++) {
        const size_t y = TOP + i * ROW;
        const double ratio = rows[i].peer_ms / rows[i].gnomon_ms;
        fprintf(file, "<text x='%d' y='%zu' text-anchor='end'>%s</text>\n", LEFT - 12, y + 21,
                rows[i].name);
        write_bar(file, y, ratio * unit, "#d9822b");
        fprintf(file, "<text x='%.1f' y='%zu'>%.1f&#215; gnomon, %.1f ms</text>\n",
                LEFT + ratio * unit + 8, y + 13, ratio, rows[i].gnomon_ms);
        write_bar(file, y + BAR + 2, unit, "#a9b1ba");
        fprintf(file, "<text x='%.1f' y='%zu' fill='#555'>llvmpipe, %.1f ms</text>\n",
                LEFT + unit + 8, y + BAR + 15, rows[i].peer_ms);
    }
    fputs("</svg>\n", file);
}
