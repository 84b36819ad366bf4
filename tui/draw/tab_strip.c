/* The strip of the groups of views, and the list of the prompt that goes anywhere. */
#include <string.h>

#include "draw/parts.h"
#include "input/destinations.h"
#include "terminal/keys.h"
#include "views/contents.h"

enum { KIND_WIDTH = 8, NAME_WIDTH = 14, WIDEST_LIST = 100 };

static bool can_fill_group(const struct model *model, enum view_tab tab)
{
    bool can = false;
    for (int block = 0; tab == TAB_KERNEL && block < TAB_COUNT; block++)
        can = can || model_can_fill_tab(model, block);
    for (enum view_kind kind = 0; tab != TAB_KERNEL && kind < VIEW_KIND_COUNT; kind++)
        can = can || (view_types[kind]->tab == tab && model_can_fill(model, kind));
    return can;
}

static void write_key(const struct frame *frame, struct pen *pen, const char *words, const char *keys, uint32_t key)
{
    const int end = pen->end;
    if (pen_room(pen) < (int)(strlen(words) + strlen(keys)) + 2)
        return;
    pen_write_right(pen, words, frame->styles[ROLE_FAINT]);
    pen_write_right(pen, keys, frame->styles[ROLE_KEY]);
    add_hotspot(frame, (struct hotspot){{pen->end, pen->y, end - pen->end, 1}, HOTSPOT_KEY, .value = key});
    pen->end -= 2;
}

void draw_tab_strip(const struct frame *frame, struct rect area)
{
    const struct model *model = &frame->app->model;
    const enum view_tab current = view_types[model->focus]->tab;
    struct pen pen = pen_in(frame->canvas, area, 0);
    int width = 0;
    for (enum view_tab tab = 0; tab < VIEW_TAB_COUNT; tab++)
        width += (int)strlen(view_tab_name(tab)) + 2;
    const char *margin = width <= area.width ? " " : "";
    for (enum view_tab tab = 0; tab < VIEW_TAB_COUNT; tab++) {
        const struct style style = tab == current               ? frame->styles[ROLE_CURSOR]
                                   : can_fill_group(model, tab) ? PLAIN
                                                                : unfilled_style(frame);
        const int x = pen.x;
        pen_write(&pen, margin, style);
        pen_write(&pen, view_tab_name(tab), style);
        pen_write(&pen, " ", *margin ? style : PLAIN);
        add_hotspot(frame, (struct hotspot){{x, pen.y, pen.x - x, 1}, HOTSPOT_GROUP, .value = tab});
    }
    pen.end--;
    write_key(frame, &pen, " go to", ":", ':');
    write_key(frame, &pen, " tabs", "{ }", '}');
}

static void draw_destination(const struct frame *frame, struct pen pen, size_t place)
{
    const struct prompt *prompt = &frame->app->prompt;
    const struct destination_words words = destination_words(frame->app, &prompt->destinations[place]);
    const bool is_chosen = place == prompt->chosen;
    const struct style faint = is_chosen ? PLAIN : frame->styles[ROLE_FAINT];
    const struct rect line = {pen.x - 1, pen.y, pen_room(&pen) + 2, 1};
    if (is_chosen)
        canvas_tint(frame->canvas, line, frame->styles[ROLE_CURSOR]);
    add_hotspot(frame, (struct hotspot){line, HOTSPOT_DESTINATION, .value = (uint32_t)place});
    if (words.key)
        pen_write_right(&pen, key_spelling(words.key).text, is_chosen ? PLAIN : frame->styles[ROLE_KEY]);
    pen.end--;
    struct pen kind = pen_take(&pen, KIND_WIDTH, 0);
    const int name_end = pen.x + NAME_WIDTH;
    pen_write(&kind, words.kind, faint);
    pen_write_elided(&pen, words.name, words.is_empty && !is_chosen ? unfilled_style(frame) : PLAIN);
    pen.x = MIN(MAX(pen.x + 2, name_end), pen.end);
    pen_write(&pen, words.is_empty ? "not in this profile" : words.help, faint);
}

void draw_destinations(const struct frame *frame, struct rect area)
{
    const struct prompt *prompt = &frame->app->prompt;
    const int height = MIN((int)prompt->destination_count + 2, area.height);
    const struct rect box = {area.x, area.y + area.height - height, MIN(area.width, WIDEST_LIST), height};
    if (!rect_can_hold_a_box(box) || height < 3)
        return;
    canvas_clear(frame->canvas, box, frame->styles[ROLE_TEXT]);
    const struct rect inside = rect_inset(draw_box(frame, box, 0, "Go to", true), 1, 0);
    const size_t top = prompt->chosen >= (size_t)inside.height ? prompt->chosen + 1 - (size_t)inside.height : 0;
    for (int row = 0; row < inside.height; row++)
        draw_destination(frame, pen_in(frame->canvas, inside, row), top + (size_t)row);
}
