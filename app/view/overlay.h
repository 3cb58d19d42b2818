/* Everything that the window shows. */
#pragma once

#include "frame.h"
#include "paint.h"

typedef struct progress {
    const char *loading; /* the name of the input that is on its way, or NULL */
    bool drawing;        /* for long enough to be worth saying */
    double frames_per_second;
} progress;

/* `frame` is NULL before the first. */
void overlay_compose(painter *painter, const frame *frame, progress progress);

/* Its parts. */
void overlay_guides(painter *painter, const frame *frame);
void overlay_panel(painter *painter, const panel_layout *panel);
void overlay_help(painter painter);
void overlay_timings(painter *painter, const frame *frame, double frames_per_second);
/* Its card stays to the left of `edge`. */
void overlay_probe(painter *painter, const frame *frame, int edge);
