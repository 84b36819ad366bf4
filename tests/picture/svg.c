/* Fonts differ in the size of their blocks and lines, so those are drawn as shapes. Each word is placed by itself. */
#include "picture/svg.h"

#include "base/array.h"
#include "base/utf8.h"
#include "support/process.h"

/* In pixels. Most monospace fonts are 0.6 times as wide as their size. */
enum { FONT_SIZE = 15, CELL_WIDTH = 9, CELL_HEIGHT = 18, BASELINE = 14, MARGIN = 12 };
enum { FOREGROUND = 0xe4e4e4, BACKGROUND = 0x16181d };
enum { FULL_BLOCK = 0x2588, BRAILLE_BLANK = 0x2800, MOST_LAYERS = 1024 };

/* In the order in which they are painted. */
enum layer_kind { LAYER_BACKGROUND, LAYER_BLOCKS, LAYER_LINES, LAYER_TEXT, LAYER_BOLD_TEXT, LAYER_KIND_COUNT };

/* All that is of one kind and colour becomes one element, which keeps the file small. */
struct layer {
    enum layer_kind kind;
    uint32_t color;
    struct text content;
};

struct picture {
    VTermScreen *screen;
    int columns, rows;
    struct layer layers[MOST_LAYERS];
    size_t layer_count;
};

struct tile {
    uint32_t code, foreground, background;
    int width; /* in cells */
    bool is_bold;
};

/* As xterm shows it. libvterm has other values for the same numbers. */
static uint32_t rgb_of(const VTermColor *color)
{
    static const uint32_t named[] = {0x000000, 0xcd0000, 0x00cd00, 0xcdcd00, 0x0000ee, 0xcd00cd, 0x00cdcd, 0xe5e5e5,
                                     0x7f7f7f, 0xff0000, 0x00ff00, 0xffff00, 0x5c5cff, 0xff00ff, 0x00ffff, 0xffffff};
    static const uint32_t levels[] = {0x00, 0x5f, 0x87, 0xaf, 0xd7, 0xff};
    if (VTERM_COLOR_IS_DEFAULT_FG(color) || VTERM_COLOR_IS_DEFAULT_BG(color))
        return VTERM_COLOR_IS_DEFAULT_FG(color) ? FOREGROUND : BACKGROUND;
    if (VTERM_COLOR_IS_RGB(color))
        return (uint32_t)(color->rgb.red << 16 | color->rgb.green << 8 | color->rgb.blue);
    const uint32_t index = color->indexed.idx;
    if (index < COUNT_OF(named))
        return named[index];
    if (index >= 232)
        return 0x010101 * (8 + 10 * (index - 232));
    return levels[(index - 16) / 36] << 16 | levels[(index - 16) / 6 % 6] << 8 | levels[(index - 16) % 6];
}

static struct tile tile_at(const struct picture *picture, int column, int row)
{
    VTermScreenCell cell = {0};
    vterm_screen_get_cell(picture->screen, (VTermPos){row, column}, &cell);
    return (struct tile){cell.chars[0] ? cell.chars[0] : ' ', rgb_of(cell.attrs.reverse ? &cell.bg : &cell.fg),
                         rgb_of(cell.attrs.reverse ? &cell.fg : &cell.bg), MAX(cell.width, 1), cell.attrs.bold};
}

static struct text *layer_for(struct picture *picture, enum layer_kind kind, uint32_t color)
{
    for (struct layer *layer = picture->layers; layer < picture->layers + picture->layer_count; layer++) {
        if (layer->kind == kind && layer->color == color)
            return &layer->content;
    }
    if (picture->layer_count == MOST_LAYERS)
        harness_abort("too many colours");
    picture->layers[picture->layer_count] = (struct layer){kind, color, {0}};
    return &picture->layers[picture->layer_count++].content;
}

static void add_rectangle(struct text *path, double x, double y, double width, double height)
{
    text_printf(path, "M%g %gh%gv%gh%gz", x, y, width, height, -width);
}

/* The colour between two, in quarters from the first. */
static uint32_t blend(uint32_t from, uint32_t to, uint32_t quarters)
{
    uint32_t color = 0;
    for (int shift = 0; shift < 24; shift += 8)
        color |= ((from >> shift & 0xff) * (4 - quarters) + (to >> shift & 0xff) * quarters) / 4 << shift;
    return color;
}

static bool is_block(uint32_t code)
{
    return (code > 0x2580 && code <= 0x258f) || (code >= 0x2591 && code <= 0x2593) || code == 0x2503;
}

/* `count` of them side by side. */
static void draw_blocks(struct picture *picture, struct tile tile, int x, int y, int count)
{
    const bool is_shade = tile.code >= 0x2591;
    struct text *path =
        layer_for(picture, LAYER_BLOCKS,
                  is_shade ? blend(tile.background, tile.foreground, tile.code - 0x2590) : tile.foreground);
    if (tile.code == 0x2503) {
        add_rectangle(path, x + 3, y, 3, CELL_HEIGHT);
    } else if (tile.code > FULL_BLOCK && !is_shade) {
        add_rectangle(path, x, y, CELL_WIDTH * (0x2590 - tile.code) / 8.0, CELL_HEIGHT);
    } else {
        const double height = is_shade ? CELL_HEIGHT : CELL_HEIGHT * (tile.code - 0x2580) / 8.0;
        add_rectangle(path, x, y + CELL_HEIGHT - height, count * CELL_WIDTH, height);
    }
}

static void draw_braille(struct picture *picture, struct tile tile, int x, int y)
{
    static const int places[8][2] = {{0, 0}, {0, 1}, {0, 2}, {1, 0}, {1, 1}, {1, 2}, {0, 3}, {1, 3}};
    for (size_t dot = 0; dot < COUNT_OF(places); dot++) {
        if (tile.code >> dot & 1)
            add_rectangle(layer_for(picture, LAYER_BLOCKS, tile.foreground), x + 1 + places[dot][0] * 4.5,
                          y + 1 + places[dot][1] * 4.5, 2.5, 2.5);
    }
}

/* From the cell's top left corner. Lines lie on half pixels, which makes them sharp. NULL for any other character. */
static const char *line_of(uint32_t code)
{
    static const struct {
        uint32_t code;
        const char *path;
    } lines[] = {
        {0x2502, "m4.5 0v18"},
        {0x256d, "m9 9.5q-4.5 0-4.5 4.5v4"},
        {0x256e, "m0 9.5q4.5 0 4.5 4.5v4"},
        {0x2570, "m9 9.5q-4.5 0-4.5-4.5v-5"},
        {0x256f, "m0 9.5q4.5 0 4.5-4.5v-5"},
        {0x2534, "m0 9.5h9m-4.5 0v-9.5"},
    };
    for (size_t i = 0; i < COUNT_OF(lines); i++) {
        if (lines[i].code == code)
            return lines[i].path;
    }
    return NULL;
}

static void add_escaped(struct text *out, uint32_t code)
{
    char bytes[UTF8_MAX_BYTES];
    if (code == '<' || code == '>' || code == '&')
        text_add(out, code == '<' ? "&lt;" : code == '>' ? "&gt;" : "&amp;");
    else
        text_append(out, bytes, utf8_encode(code, bytes));
}

static bool is_in_word(uint32_t code)
{
    return code > ' ' && code < 0x7f;
}

/* Whether one shape or one word can hold both. Other characters may come from another font, and so stand alone. */
static bool continues(struct tile first, struct tile next)
{
    const bool fills_width = first.code == 0x2500 || (is_block(first.code) && first.code > 0x2580 &&
                                                      (first.code <= FULL_BLOCK || first.code >= 0x2591));
    return first.foreground == next.foreground && first.background == next.background &&
           first.is_bold == next.is_bold &&
           (is_in_word(first.code) ? is_in_word(next.code) : fills_width && next.code == first.code);
}

static void draw_word(struct picture *picture, int column, int row, int count)
{
    const struct tile tile = tile_at(picture, column, row);
    struct text *out = layer_for(picture, tile.is_bold ? LAYER_BOLD_TEXT : LAYER_TEXT, tile.foreground);
    text_printf(out, "<text x=\"%d\" y=\"%d\"", column * CELL_WIDTH, row * CELL_HEIGHT + BASELINE);
    if (count > 1)
        text_printf(out, " textLength=\"%d\"", count * CELL_WIDTH);
    text_add(out, ">");
    for (int i = 0; i < count; i++)
        add_escaped(out, tile_at(picture, column + i, row).code);
    text_add(out, "</text>\n");
}

static void draw_characters(struct picture *picture, int row)
{
    for (int column = 0; column < picture->columns;) {
        const struct tile tile = tile_at(picture, column, row);
        const int x = column * CELL_WIDTH;
        const int y = row * CELL_HEIGHT;
        int count = 1;
        while (column + count < picture->columns && continues(tile, tile_at(picture, column + count, row)))
            count++;
        if (is_block(tile.code))
            draw_blocks(picture, tile, x, y, count);
        else if (tile.code >> 8 == BRAILLE_BLANK >> 8)
            draw_braille(picture, tile, x, y);
        else if (tile.code == 0x2500)
            text_printf(layer_for(picture, LAYER_LINES, tile.foreground), "M%d %d.5h%d", x, y + 9, count * CELL_WIDTH);
        else if (line_of(tile.code))
            text_printf(layer_for(picture, LAYER_LINES, tile.foreground), "M%d %d%s", x, y, line_of(tile.code));
        else if (tile.code != ' ')
            draw_word(picture, column, row, count);
        column += count * tile.width;
    }
}

static void draw_backgrounds(struct picture *picture, int row)
{
    for (int column = 0, end = 0; column < picture->columns; column = end) {
        const uint32_t color = tile_at(picture, column, row).background;
        while (end < picture->columns && tile_at(picture, end, row).background == color)
            end += tile_at(picture, end, row).width;
        if (color != BACKGROUND)
            add_rectangle(layer_for(picture, LAYER_BACKGROUND, color), column * CELL_WIDTH, row * CELL_HEIGHT,
                          (end - column) * CELL_WIDTH, CELL_HEIGHT);
    }
}

static void write_layer(const struct layer *layer, struct text *out)
{
    const char *content = text_string(&layer->content);
    if (layer->kind == LAYER_LINES)
        text_printf(out, "<path fill=\"none\" stroke=\"#%06x\" d=\"%s\"/>\n", layer->color, content);
    else if (layer->kind == LAYER_BACKGROUND || layer->kind == LAYER_BLOCKS)
        text_printf(out, "<path fill=\"#%06x\" d=\"%s\"/>\n", layer->color, content);
    else
        text_printf(out, "<g fill=\"#%06x\"%s>\n%s</g>\n", layer->color,
                    layer->kind == LAYER_BOLD_TEXT ? " font-weight=\"bold\"" : "", content);
    out->failed |= layer->content.failed;
}

void svg_of_terminal(VTerm *terminal, const char *title, struct text *out)
{
    struct picture picture = {.screen = vterm_obtain_screen(terminal)};
    vterm_get_size(terminal, &picture.rows, &picture.columns);
    for (int row = 0; row < picture.rows; row++) {
        draw_backgrounds(&picture, row);
        draw_characters(&picture, row);
    }
    const int width = picture.columns * CELL_WIDTH + 2 * MARGIN;
    const int height = picture.rows * CELL_HEIGHT + 2 * MARGIN;
    text_printf(
        out,
        "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"%d\" height=\"%d\" viewBox=\"0 0 %d %d\" role=\"img\">\n"
        "<title>%s</title>\n<rect width=\"%d\" height=\"%d\" rx=\"8\" fill=\"#%06x\"/>\n",
        width, height, width, height, title, width, height, (unsigned)BACKGROUND);
    text_printf(out,
                "<g transform=\"translate(%d %d)\" font-size=\"%d\" "
                "font-family=\"'DejaVu Sans Mono',Menlo,'Liberation Mono',Consolas,monospace\">\n",
                MARGIN, MARGIN, FONT_SIZE);
    for (enum layer_kind kind = 0; kind < LAYER_KIND_COUNT; kind++) {
        for (size_t i = 0; i < picture.layer_count; i++) {
            if (picture.layers[i].kind == kind)
                write_layer(&picture.layers[i], out);
        }
    }
    text_add(out, "</g>\n</svg>\n");
    for (size_t i = 0; i < picture.layer_count; i++)
        text_free(&picture.layers[i].content);
}
