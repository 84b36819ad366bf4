#include "runs/occupant.h"

#include <ctype.h>
#include <stdio.h>
#include <string.h>

#include "base/array.h"
#include "base/list.h"
#include "format/csv.h"
#include "format/sqlite.h"
#include "read/reader.h"
#include "store/store.h"
#include "views/views.h"

/* `heading` ends at its newline. The columns that a comparison adds end in the number of their run. */
static bool heads_view(const char *heading, enum view_kind kind)
{
    size_t count = 0;
    const char *end = strchrnul(heading, '\n');
    for (struct list_item title = {.text = heading}; list_next(&title, ",\n") && title.text < end; count++) {
        struct column_id id;
        size_t column = 0;
        snprintf(id.text, sizeof id.text, "%.*s", (int)title.length, title.text);
        if (!islower((unsigned char)id.text[0]) ||
            !(layout_find_column(&view_types[kind]->layout, id.text, &column) ||
              (count > 0 && isdigit((unsigned char)title.text[title.length - 1]))))
            return false;
    }
    return count > 0;
}

static bool line_has(const char *line, const char *part)
{
    return memmem(line, strcspn(line, "\n"), part, strlen(part)) != NULL;
}

/* Checked before the readers' probes, since a name such as "wait (ms)" in an export can look like a report's
 * heading. */
static bool is_own_text(const char *head)
{
    const char *second = strchr(head, '\n') ? strchr(head, '\n') + 1 : "";
    const bool is_json = string_starts_with(head, "[\n{\"") && line_has(second, "}") && !line_has(second, "\"ph\"");
    bool found = is_json || line_has(second, ", overlap: ") || string_starts_with(head, "<!DOCTYPE html>") ||
                 string_starts_with(head, REPORT_HEADING);
    for (enum view_kind kind = 0; !found && kind < VIEW_KIND_COUNT; kind++)
        found = heads_view(head, kind);
    return found;
}

/* AMD's side files, which no reader opens alone: system info, roofs, calls and ranges, timestamps, a pass's counter
 * list, and rocprof's unfinished trace. */
static bool is_part(const struct source *source)
{
    static const char *const headings[] = {"gpu_arch|gpu_soc,gpu_model|cu_per_gpu|numCU", "device,HBMBw",
                                           "Start_Timestamp|BeginNs,End_Timestamp|EndNs"};
    bool found = string_starts_with(source->data, "pmc:") || strstr(source->data, "\"ph\":");
    for (size_t i = 0; !found && i < COUNT_OF(headings); i++)
        found = csv_has_heading(source, headings[i]);
    return found;
}

/* Any other database may be a damaged profile, or of a tool that we do not read. */
static bool is_own_database(const char *path)
{
    struct input input;
    struct error ignored;
    const bool ok =
        input_open_database(path, NULL, &input, &ignored) && database_has_table(input.database, categories_view.name);
    input_close(&input);
    return ok;
}

static enum occupant classify(const struct source *source)
{
    const bool is_binary = strlen(source->data) < source->length;
    if (store_probe_header(source->data, source->length))
        return OCCUPANT_LIBRARY;
    if (!is_binary && is_own_text(source->data))
        return OCCUPANT_OTHER;
    if (file_is_profile(source->path, &(struct load_options){0}))
        return OCCUPANT_PROFILE;
    if (is_binary)
        return database_probe(source) && is_own_database(source->path) ? OCCUPANT_OTHER : OCCUPANT_OPAQUE;
    return is_part(source) ? OCCUPANT_PART : OCCUPANT_OTHER;
}

enum occupant occupant_of(const char *path)
{
    struct source *source = NULL;
    struct error ignored;
    const enum occupant occupant = source_open(path, NULL, &source, &ignored) ? classify(source) : OCCUPANT_OPAQUE;
    source_free(source);
    return occupant;
}
