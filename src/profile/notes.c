#include "profile/notes.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/array.h"

static bool has_remark(const struct notes *notes, const char *text)
{
    for (size_t i = 0; i < notes->count; i++) {
        if (notes->list[i].kind == NOTE_REMARK && strcmp(notes->list[i].text, text) == 0)
            return true;
    }
    return false;
}

void notes_add_list(struct notes *notes, enum note_kind kind, const char *format, va_list arguments)
{
    char *text = NULL;
    if (!array_reserve(&notes->list, &notes->capacity, notes->count + 1, sizeof *notes->list) ||
        vasprintf(&text, format, arguments) < 0) {
        notes->failed = true;
        return;
    }
    for (char *newline = text; (newline = strchr(newline, '\n'));)
        *newline = ' ';
    if (kind == NOTE_REMARK && has_remark(notes, text))
        free(text);
    else
        notes->list[notes->count++] = (struct note){kind, text};
}

void notes_add(struct notes *notes, enum note_kind kind, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    notes_add_list(notes, kind, format, arguments);
    va_end(arguments);
}

void notes_add_all(struct notes *notes, const struct notes *other, const char *subject)
{
    notes->failed |= other->failed;
    for (const struct note *note = other->list; note < other->list + other->count; note++) {
        if (subject && note->kind >= NOTE_WARNING)
            notes_add(notes, note->kind, "%s: %s", subject, note->text);
        else
            notes_add(notes, note->kind, "%s", note->text);
    }
}

const struct note *notes_gravest(const struct notes *notes)
{
    const struct note *gravest = NULL;
    for (const struct note *note = notes->list; note < notes->list + notes->count; note++)
        gravest = !gravest || note->kind >= gravest->kind ? note : gravest;
    return gravest;
}

enum note_kind notes_worst(const struct notes *notes)
{
    return notes->count > 0 ? notes_gravest(notes)->kind : NOTE_REMARK;
}

void notes_free(struct notes *notes)
{
    for (size_t i = 0; i < notes->count; i++)
        free(notes->list[i].text);
    free(notes->list);
    *notes = (struct notes){0};
}
