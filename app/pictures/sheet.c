#include "app/pictures/sheet.h"

#include "app/pictures/canvas.h"
#include "base/error.h"

static const app_color PAPER = 0x15181dff, CARD = 0x22262eff;
static const app_color INK = 0xf2f4f7ff, FAINT_INK = 0xa9b2c0ff;

/* All lengths are in pixels. */
typedef struct layout {
    int unit;        /* the height of a caption; all spacing follows from it */
    int row_height;  /* of a picture */
    int card_height; /* of a picture with its title, caption and legend */
    int top;         /* where the first row of cards starts */
    int column_widths[APP_MAX_PANELS];
    int width, height;
} layout;

static int scaled_width(const gn_image *image, int height)
{
    return (int)((int64_t)image->width * height / image->height);
}

static layout lay_out(const app_sheet *sheet)
{
    const int row_height = sheet->row_height, unit = row_height > 16 * 22 ? row_height / 22 : 16;
    layout l = {.unit = unit,
                .row_height = row_height,
                .card_height = row_height + 4 * unit,
                .top = 6 * unit,
                .width = 2 * unit};
    for (int i = 0; i < sheet->count; i++) {
        const int width = scaled_width(&sheet->panels[i].image, row_height);
        int *column = &l.column_widths[i % sheet->columns];
        *column = width > *column ? width : *column;
        if (app_grey_scale_exists(&sheet->panels[i].scale))
            l.card_height = row_height + 13 * unit / 2;
    }
    for (int i = 0; i < sheet->columns; i++) {
        l.column_widths[i] = l.column_widths[i] > 20 * unit ? l.column_widths[i] : 20 * unit;
        l.width += l.column_widths[i] + unit;
    }
    const int rows = (sheet->count + sheet->columns - 1) / sheet->columns;
    l.height = l.top + rows * (l.card_height + unit) + unit / 2;
    return l;
}

/* Draws one line of text, made smaller if it would not fit the box's width. */
static void draw_line(gn_image *canvas, app_rect box, app_color color, const char *text)
{
    int size = box.height;
    while (size > 6 && app_text_width(size, text) > box.width)
        size--;
    app_text(canvas, box.x, box.y + (box.height - size) / 2, size, color, text);
}

static void draw_panel(gn_image *canvas, const layout *l, app_rect card, const app_panel *panel)
{
    const int unit = l->unit, width = scaled_width(&panel->image, l->row_height);
    const app_rect picture = {card.x + (card.width - width) / 2, card.y, width, l->row_height};
    app_fill(canvas, card, CARD);
    app_fill(canvas, picture, APP_SHEET_BACKDROP);
    app_blit(canvas, picture, &panel->image);

    const int x = card.x + 3 * unit / 4, y = card.y + l->row_height,
              room = card.width - 3 * unit / 2;
    draw_line(canvas, (app_rect){x, y + 2 * unit / 3, room, 5 * unit / 4}, INK, panel->title);
    draw_line(canvas, (app_rect){x, y + 9 * unit / 4, room, unit}, FAINT_INK, panel->caption);
    app_grey_scale_draw(canvas, (app_rect){x, y + 4 * unit, room, 7 * unit / 4}, &panel->scale);
}

bool app_sheet_draw(const app_sheet *sheet, gn_image *image, gn_error *err)
{
    const layout l = lay_out(sheet);
    if (l.width > GN_MAX_PICTURE_SIDE || l.height > GN_MAX_PICTURE_SIDE)
        return GN_FAIL(err, GN_ERR_LIMIT, "the sheet would be %dx%d, past the limit of %d a side",
                       l.width, l.height, GN_MAX_PICTURE_SIDE);
    *image = (gn_image){.width = l.width, .height = l.height, .channels = 4};
    if (!gn_image_alloc(image, err))
        return false;
    const int margin = 3 * l.unit / 2, room = l.width - 2 * margin;
    app_fill(image, (app_rect){0, 0, l.width, l.height}, PAPER);
    draw_line(image, (app_rect){margin, margin - l.unit / 4, room, 2 * l.unit}, INK, sheet->title);
    draw_line(image, (app_rect){margin, 15 * l.unit / 4, room, l.unit}, FAINT_INK, sheet->subtitle);

    app_rect card = {.height = l.card_height};
    for (int i = 0; i < sheet->count; i++) {
        card.x = i % sheet->columns ? card.x + card.width + l.unit : margin;
        card.y = l.top + i / sheet->columns * (l.card_height + l.unit);
        card.width = l.column_widths[i % sheet->columns];
        draw_panel(image, &l, card, &sheet->panels[i]);
    }
    return true;
}
