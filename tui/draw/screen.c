#include "draw/screen.h"

#include "draw/parts.h"

static struct layout layout_of(const struct app *app, int width, int height, int note_rows)
{
    const struct profile *profile = app->model.runs->list[0].profile;
    return layout_screen(&(struct layout_request){
        width, height, app->model.focus, app->is_zoomed, app->prefers_blocks, app->empty_blocks, profile->gpu_count,
        (int)app->model.selected.count, model_is_of_counters(&app->model),
        profile->calls >= 2 * (int64_t)profile->kernel_count ? profile->kernel_count : 0, note_rows});
}

void update_for_screen(struct app *app, int width, int height)
{
    app->model.hides_dispatches = !rect_can_hold_a_box(layout_of(app, width, height, 0).panes[VIEW_DISPATCHES]);
    app_update(app);
}

void draw_screen(struct app *app, const struct theme *theme, struct canvas *canvas)
{
    const struct frame frame = {app, theme, theme->styles, canvas};
    find_empty_blocks(app);
    const struct layout layout = layout_of(app, canvas->width, canvas->height, count_note_rows(&frame));
    canvas_clear(canvas, (struct rect){0, 0, canvas->width, canvas->height}, theme->styles[ROLE_TEXT]);
    canvas->cursor_x = -1;
    app->hotspot_count = 0;

    draw_header(&frame, layout.header);
    if (layout.tabs.height > 0)
        draw_tab_strip(&frame, layout.tabs);
    if (layout.finding.height > 0)
        draw_top_finding(&frame, layout.finding);
    for (enum view_kind kind = 0; kind < VIEW_KIND_COUNT; kind++) {
        if (!rect_can_hold_a_box(layout.panes[kind]))
            continue;
        if (view_types[kind]->group == GROUP_COUNTERS)
            draw_inspector(&frame, layout.panes[kind]);
        else if (view_types[kind]->group == GROUP_TRACE)
            draw_trace_view(&frame, layout.panes[kind]);
        else
            draw_pane(&frame, layout.panes[kind], kind);
    }
    if (!rect_can_hold_a_box(layout.body))
        draw_wrapped(&frame, layout.body, 0, " No room for a table", theme->styles[ROLE_FAINT]);
    draw_block_panes(&frame, &layout);
    if (rect_can_hold_a_box(layout.kernel))
        draw_kernel(&frame, layout.kernel);
    if (rect_can_hold_a_box(layout.durations))
        draw_durations(&frame, layout.durations);
    if (app->page != PAGE_NONE && rect_can_hold_a_box(layout.body))
        draw_page(&frame, layout.body);
    if (app->prompt.kind == PROMPT_GO)
        draw_destinations(&frame, layout.body);
    draw_note(&frame, layout.note);
    if (layout.footer.height > 0)
        draw_footer(&frame, layout.footer);
}
