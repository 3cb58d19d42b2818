/* Text that is printed into memory. */
#pragma once

#include <stdbool.h>
#include <stdio.h>

/* It must stay in its place while it is open. */
typedef struct app_text_buffer {
    FILE *stream;
    char *text;
    size_t size; /* once it is closed, without the final zero */
} app_text_buffer;

/* Opens `stream`, and prints `start` to it. False when memory runs out. */
bool app_text_buffer_open(app_text_buffer *buffer, const char *start);

/* The text, for the caller to free. NULL unless it is `wanted`, or if memory ran out on the way. */
char *app_text_buffer_close(app_text_buffer *buffer, bool wanted);
