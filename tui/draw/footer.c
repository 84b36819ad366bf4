/* The bottom line: a prompt, an export's progress, or the main keys. A message stands above it. */
#include <string.h>

#include "base/utf8.h"
#include "draw/parts.h"
#include "input/actions.h"
#include "input/prompts.h"
#include "input/trace_actions.h"
#include "terminal/keys.h"

enum { KEY_GAP = 2, PROMPT_GAP = 3, MAX_MESSAGE_ROWS = 6 };

struct brief {
    const char *words; /* NULL if the key is not listed */
    int rank;
};

/* A trace view has so many keys of its own that only the most basic general keys are listed with them. */
static struct brief brief_in_trace(const struct action *action, enum view_kind focus)
{
    const uint32_t key = action->keys[0];
    if (key == PRESS_ESCAPE)
        return (struct brief){action->brief, 1};
    if (key == PRESS_TAB)
        return (struct brief){"next view", focus == VIEW_TIMELINE ? 3 : 2};
    if (key == 'e' || key == 'x' || (key == ' ' && view_types[focus]->choose))
        return (struct brief){action->brief, 3};
    return (struct brief){action->brief_rank == 0 ? action->brief : NULL, 0};
}

/* An open block has keys of its own, which take the place of those for drilling down. */
static struct brief brief_of(const struct app *app, const struct action *action)
{
    const struct view_type *type = view_types[app->model.focus];
    const struct binding *hints = type->looks.hints;
    const bool lacks_times = action->run == open_view && view_types[action->argument]->group == GROUP_TRACE &&
                             (action->argument == VIEW_TIMELINE || model_is_of_counters(&app->model)) &&
                             !app->model.runs->list[0].profile->has_starts;
    const bool lacks_row = action->views && type != &timeline_view && action->keys[0] == PRESS_ENTER &&
                           app->model.panes[app->model.focus].table &&
                           pane_row_count(&app->model.panes[app->model.focus]) == 0;
    if (lacks_times || lacks_row || action_for_key(action->keys[0], app->model.focus) != action)
        return (struct brief){NULL, 0};
    if (action->keys[0] == PRESS_ESCAPE && model_goes_back_to_findings(&app->model))
        return (struct brief){"findings", 0};
    if (view_types[app->model.focus]->group == GROUP_TRACE && !action->views)
        return brief_in_trace(action, app->model.focus);
    if (type->group == GROUP_MAIN && model_is_of_counters(&app->model) && action->keys[0] == '*')
        return (struct brief){"baseline", 1};
    if (action->keys[0] == 'N' && app->model.focus == VIEW_METRICS &&
        profile_is_of_amd(app->model.runs->list[0].profile))
        return (struct brief){"per", 2};
    if (action->keys[0] == PRESS_ESCAPE && type->group == GROUP_COUNTERS)
        return (struct brief){action->brief, 1};
    if (action->keys[0] == PRESS_TAB && type->group == GROUP_COUNTERS)
        return (struct brief){"next view", action->brief_rank};
    if (action->keys[0] == PRESS_ENTER && !action->views && hints[0].key)
        return (struct brief){NULL, 0};
    for (size_t i = 0; i < COUNT_OF(type->looks.hints); i++) {
        if ((uint32_t)hints[i].key == action->keys[0])
            return (struct brief){hints[i].brief, hints[i].brief_rank};
    }
    return (struct brief){action->brief, action->brief_rank};
}

/* 0 if the key is not listed at that rank. */
static int width_of_key(const struct app *app, const struct action *action, int worst_rank)
{
    const struct brief brief = brief_of(app, action);
    return brief.words && brief.rank <= worst_rank
               ? (int)(strlen(key_spelling(action->keys[0]).text) + 1 + strlen(brief.words))
               : 0;
}

static void draw_keys(const struct frame *frame, struct pen pen)
{
    int worst_rank = WORST_BRIEF_RANK;
    for (; worst_rank > 0; worst_rank--) {
        int total = -KEY_GAP;
        for (size_t i = 0; i < action_count; i++) {
            const int width = width_of_key(frame->app, &actions[i], worst_rank);
            total += width > 0 ? width + KEY_GAP : 0;
        }
        if (total <= pen_room(&pen))
            break;
    }
    for (const struct action *action = actions; action < actions + action_count; action++) {
        const int width = width_of_key(frame->app, action, worst_rank);
        if (width == 0 || width > pen_room(&pen))
            continue;
        add_hotspot(frame, (struct hotspot){{pen.x, pen.y, width, 1}, HOTSPOT_KEY, .value = action->keys[0]});
        pen_write(&pen, key_spelling(action->keys[0]).text, frame->styles[ROLE_KEY]);
        pen.x++;
        pen_write(&pen, brief_of(frame->app, action).words, frame->styles[ROLE_FAINT]);
        pen.x += KEY_GAP;
    }
}

/* A problem that fits beside the typed line stands there. */
static const char *note_of(const struct frame *frame)
{
    const struct app *app = frame->app;
    const struct prompt *prompt = &app->prompt;
    if (app->message.length > 0 || prompt->kind == PROMPT_NONE || !prompt->has_problem)
        return text_string(&app->message);
    const int taken = (int)strlen(prompt_wording(prompt).label) + (int)strlen(": ") + PROMPT_GAP +
                      canvas_text_width(frame->canvas, text_string(&prompt->editor.line));
    return taken + canvas_text_width(frame->canvas, prompt->problem.message) > frame->canvas->width - 2
               ? prompt->problem.message
               : "";
}

int count_note_rows(const struct frame *frame)
{
    return MIN(count_wrapped_rows(frame, frame->canvas->width - 2, note_of(frame)), MAX_MESSAGE_ROWS);
}

void draw_note(const struct frame *frame, struct rect area)
{
    static const enum role roles[] = {
        [TONE_PLAIN] = ROLE_STRONG, [TONE_WARNING] = ROLE_WARNING, [TONE_ERROR] = ROLE_ERROR};
    const enum tone tone = frame->app->message.length > 0 ? frame->app->tone : TONE_WARNING;
    draw_wrapped(frame, rect_inset(area, 1, 0), 0, note_of(frame), frame->styles[roles[tone]]);
}

static void draw_typed_line(const struct frame *frame, struct pen *pen, const struct line_editor *editor)
{
    /* Scrolls so that the cursor is in sight. */
    const char *shown = text_string(&editor->line);
    const char *cursor = shown + editor->cursor;
    int before_cursor = canvas_text_width(frame->canvas, shown) - canvas_text_width(frame->canvas, cursor);
    while (shown < cursor && before_cursor >= pen_room(pen))
        before_cursor -= utf8_next_glyph(&shown, frame->canvas->ascii).width;
    frame->canvas->cursor_x = MIN(pen->x + before_cursor, frame->canvas->width - 1);
    frame->canvas->cursor_y = pen->y;
    pen_write(pen, shown, PLAIN);
}

static void draw_prompt(const struct frame *frame, struct pen pen)
{
    const struct prompt *prompt = &frame->app->prompt;
    const struct prompt_wording wording = prompt_wording(prompt);
    pen_write(&pen, wording.label, frame->styles[ROLE_KEY]);
    if (prompt->kind == PROMPT_OVERWRITE) {
        pen.x++;
        pen_write_elided(&pen, prompt->path, PLAIN);
        return;
    }
    pen_write(&pen, ": ", frame->styles[ROLE_KEY]);
    draw_typed_line(frame, &pen, &prompt->editor);
    pen.x += PROMPT_GAP;
    pen_write_right(&pen, prompt->has_problem ? prompt->problem.message : wording.hint,
                    frame->styles[prompt->has_problem ? ROLE_WARNING : ROLE_FAINT]);
}

static void draw_export_progress(const struct frame *frame, struct pen pen)
{
    const struct exporter *exporter = &frame->app->exporter;
    const struct progress *progress = &exporter->job.progress;
    struct text text = {0};
    text_printf(&text, "  %s  Ctrl-C cancels",
                progress->total > 0 ? number_percent((int64_t)progress->done, (int64_t)progress->total).text
                                    : progress->stage);
    pen_write_right(&pen, text_string(&text), frame->styles[ROLE_FAINT]);
    pen_write(&pen, frame->app->wants_quit ? "Quitting after writing " : "Writing ", frame->styles[ROLE_KEY]);
    pen_write_elided(&pen, exporter->path, PLAIN);
    text_free(&text);
}

void draw_footer(const struct frame *frame, struct rect area)
{
    const struct app *app = frame->app;
    const struct pen pen = pen_in(frame->canvas, rect_inset(area, 1, 0), 0);
    if (app->prompt.kind != PROMPT_NONE)
        draw_prompt(frame, pen);
    else if (app->exporter.job.is_active)
        draw_export_progress(frame, pen);
    else
        draw_keys(frame, pen);
}
