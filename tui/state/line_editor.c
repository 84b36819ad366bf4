#include "state/line_editor.h"

#include <stdlib.h>
#include <string.h>

#include "base/text.h"
#include "base/utf8.h"
#include "terminal/keys.h"

void history_add(struct history *history, const char *line)
{
    const bool is_news = *line && (history->count == 0 || strcmp(history->lines[0], line) != 0);
    char *copy = is_news ? string_copy(line) : NULL;
    if (!copy)
        return;
    if (history->count == HISTORY_LENGTH)
        free(history->lines[--history->count]);
    memmove(history->lines + 1, history->lines, history->count++ * sizeof *history->lines);
    history->lines[0] = copy;
}

void history_free(struct history *history)
{
    while (history->count > 0)
        free(history->lines[--history->count]);
}

/* Puts `inserted` in place of from..to, and the cursor after it. */
static void replace(struct line_editor *editor, size_t from, size_t to, const char *inserted)
{
    struct text changed = {0};
    text_append(&changed, text_string(&editor->line), from);
    text_add(&changed, inserted);
    text_add(&changed, text_string(&editor->line) + to);
    if (changed.failed) {
        text_free(&changed);
        return;
    }
    editor->cursor = from + strlen(inserted);
    text_free(&editor->line);
    editor->line = changed;
}

void line_editor_open(struct line_editor *editor, const char *line, const struct history *history)
{
    replace(editor, 0, editor->line.length, line);
    editor->history = history;
    editor->steps_back = 0;
}

static size_t previous_character(const struct line_editor *editor)
{
    return utf8_previous(text_string(&editor->line), editor->cursor);
}

static size_t next_character(const struct line_editor *editor)
{
    const char *line = text_string(&editor->line);
    const char *at = line + editor->cursor;
    if (*at)
        utf8_next(&at);
    return (size_t)(at - line);
}

static size_t previous_word(const struct line_editor *editor)
{
    static const char separators[] = " ,|/";
    size_t at = editor->cursor;
    while (at > 0 && strchr(separators, editor->line.data[at - 1]))
        at--;
    while (at > 0 && !strchr(separators, editor->line.data[at - 1]))
        at--;
    return at;
}

static void recall(struct line_editor *editor, size_t steps_back)
{
    if (steps_back > editor->history->count)
        return;
    if (editor->steps_back == 0) {
        text_truncate(&editor->draft, 0);
        text_add(&editor->draft, text_string(&editor->line));
    }
    editor->steps_back = steps_back;
    replace(editor, 0, editor->line.length,
            steps_back > 0 ? editor->history->lines[steps_back - 1] : text_string(&editor->draft));
}

static void recall_older(struct line_editor *editor)
{
    /* A prompt opens on the value in force, which is usually the newest entry too. */
    const bool repeats = editor->steps_back == 0 && editor->history->count > 1 &&
                         strcmp(editor->history->lines[0], text_string(&editor->line)) == 0;
    recall(editor, editor->steps_back + 1 + repeats);
}

void line_editor_press(struct line_editor *editor, uint32_t key)
{
    char typed[UTF8_MAX_BYTES + 1] = "";
    switch (key) {
    case PRESS_LEFT:
    case CONTROL('B'):
        editor->cursor = previous_character(editor);
        break;
    case PRESS_RIGHT:
    case CONTROL('F'):
        editor->cursor = next_character(editor);
        break;
    case PRESS_HOME:
    case CONTROL('A'):
        editor->cursor = 0;
        break;
    case PRESS_END:
    case CONTROL('E'):
        editor->cursor = editor->line.length;
        break;
    case PRESS_BACKSPACE:
        replace(editor, previous_character(editor), editor->cursor, "");
        break;
    case PRESS_DELETE:
    case CONTROL('D'):
        replace(editor, editor->cursor, next_character(editor), "");
        break;
    case CONTROL('U'):
        replace(editor, 0, editor->cursor, "");
        break;
    case CONTROL('K'):
        replace(editor, editor->cursor, editor->line.length, "");
        break;
    case CONTROL('W'):
        replace(editor, previous_word(editor), editor->cursor, "");
        break;
    case PRESS_UP:
    case CONTROL('P'):
        recall_older(editor);
        break;
    case PRESS_DOWN:
    case CONTROL('N'):
        recall(editor, editor->steps_back - 1); /* from 0 this wraps round, and is refused */
        break;
    default:
        if (key >= ' ' && key < PRESS_UP)
            utf8_encode(key, typed);
        replace(editor, editor->cursor, editor->cursor, typed);
    }
}

void line_editor_free(struct line_editor *editor)
{
    text_free(&editor->line);
    text_free(&editor->draft);
}
