#include "app/text_buffer.h"

#include <stdlib.h>

bool app_text_buffer_open(app_text_buffer *buffer, const char *start)
{
    buffer->stream = open_memstream(&buffer->text, &buffer->size);
    if (buffer->stream)
        fputs(start, buffer->stream);
    return buffer->stream != NULL;
}

char *app_text_buffer_close(app_text_buffer *buffer, bool wanted)
{
    const bool whole = !ferror(buffer->stream);
    if (fclose(buffer->stream) == 0 && whole && wanted)
        return buffer->text;
    free(buffer->text);
    return NULL;
}
