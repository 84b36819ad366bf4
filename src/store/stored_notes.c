#include "store/stored_notes.h"

#include <stdlib.h>
#include <string.h>

#include "base/text.h"

struct stored_note {
    uint32_t level; /* 1 for any warning */
    uint32_t kind;
    char *text;
};

#define UNKNOWN_KIND UINT32_MAX

static const struct field note_fields[] = {FIELD("level", struct stored_note, level),
                                           FIELD("text", struct stored_note, text),
                                           OPTIONAL_FIELD("kind", struct stored_note, kind, UNKNOWN_KIND)};

/* An old workload has no column of note kinds, so a warning's kind is inferred from its text. These are the old
 * readers' wordings, which may follow the name of a rank or file. */
static enum note_kind kind_of_warning(const char *text)
{
    static const char *const of_lost_work[] = {
        "is cut short, so its end is missing",
        "; kept the whole events before that",
        " whole dispatches before that",
        " whole launches before that",
        "the file is cut short: dropped line ",
        " cut short or malformed, the first on line ",
        " cut short or out of line with the header",
        " with lost timestamps (zero, missing or backwards)",
        " dispatches have no usable times, and add nothing",
        " launches have no duration, and add nothing",
        "its durations are wrong: line ",
        "the database is cut short",
        "is cut short, before any GPU work",
        "its compressed data is cut short",
    };
    if (string_starts_with(text, "left out ") && string_ends_with(text, ", which has no GPU work"))
        return NOTE_LOST_RANK;
    for (size_t i = 0; i < COUNT_OF(of_lost_work); i++) {
        if (strstr(text, of_lost_work[i]))
            return NOTE_LOST_WORK;
    }
    return string_ends_with(text, " of malformed JSON") ? NOTE_LOST_WORK : NOTE_WARNING;
}

static void write_notes(struct archive *archive, const struct notes *notes)
{
    struct stored_note *stored = array_new(notes->count, sizeof *stored);
    for (size_t i = 0; stored && i < notes->count; i++)
        stored[i] = (struct stored_note){notes->list[i].kind >= NOTE_WARNING, notes->list[i].kind, notes->list[i].text};
    if (archive_has_memory(archive, stored != NULL))
        ARCHIVE_TABLE(archive, "notes", stored, notes->count, note_fields);
    free(stored);
}

static void read_notes(struct archive *archive, struct notes *notes)
{
    struct stored_note *stored = NULL;
    const uint32_t count = ARCHIVE_TABLE(archive, "notes", stored, 0, note_fields);
    for (struct stored_note *note = stored; note < stored + count; note++) {
        if (!archive->failed && note->kind == UNKNOWN_KIND)
            note->kind = note->level == 0 ? NOTE_REMARK : kind_of_warning(note->text);
        if (archive_expect(archive, note->level <= 1 && note->kind < NOTE_KIND_COUNT, "notes"))
            notes_add(notes, (enum note_kind)note->kind, "%s", note->text);
        free(note->text);
    }
    free(stored);
    archive_has_memory(archive, !notes->failed);
}

void archive_notes(struct archive *archive, struct notes *notes)
{
    if (archive->is_writing)
        write_notes(archive, notes);
    else
        read_notes(archive, notes);
}
