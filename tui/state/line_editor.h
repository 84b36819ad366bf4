/* Edits one line as a shell does. Start from {0}. */
#pragma once

#include <stddef.h>
#include <stdint.h>

#include "base/text.h"

enum { HISTORY_LENGTH = 32 };

struct history {
    char *lines[HISTORY_LENGTH]; /* newest first */
    size_t count;
};

void history_add(struct history *history, const char *line);
void history_free(struct history *history);

struct line_editor {
    struct text line;
    size_t cursor; /* in bytes */

    const struct history *history;
    size_t steps_back; /* into the history; 0 for the line being typed */
    struct text draft; /* that line, while an older one is shown */
};

void line_editor_open(struct line_editor *editor, const char *line, const struct history *history);

/* Keys that do not edit are ignored. */
void line_editor_press(struct line_editor *editor, uint32_t key);
void line_editor_free(struct line_editor *editor);
