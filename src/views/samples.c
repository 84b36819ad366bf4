/* Where PC sampling found the GPU: by source line, or by instruction. */
#include <stdlib.h>
#include <string.h>

#include "analysis/hot_spots.h"
#include "base/utf8.h"
#include "names/name_level.h"
#include "os/paths.h"
#include "views/common.h"

/* PTX gets what the other columns leave of a line. FIGURES_WIDTH is for the offset, the share and all the gaps. */
enum { LINE_WIDTH = 120, FIGURES_WIDTH = 23, SHORTEST_PTX = 16, LONGEST_FUNCTION = 20 };

enum label { SOURCE, BRIEF_INSTRUCTION, BRIEF_REASON, BRIEF_FUNCTION, LABEL_COUNT };

struct samples_result {
    struct hot_spots spots;
    char *(*labels)[LABEL_COUNT]; /* by item. Only NVIDIA's rows have brief ones */
    bool has_instructions, has_several_functions;
};

static const struct samples_result *result_of(const struct table *table)
{
    return table->result;
}

static const struct hot_spots *spots_of(const struct table *table)
{
    return &result_of(table)->spots;
}

static const struct code *code_of(const struct table *table)
{
    return spots_of(table)->selected.code;
}

/* AMD's tables keep the columns that they have in rocprof-compute. */
static bool is_of_ncu(const struct table *table)
{
    return profile_of(table)->code.listings.count > 0;
}

static const char *text_of(const struct code *code, const struct hot_spot *spot)
{
    return spot->is_instruction ? code_text(code, code->instructions.list[spot->instruction].text) : "";
}

/* A new string of at most `most` bytes, which ends in dots if it was cut. */
static char *shortened(const char *text, size_t most)
{
    if (strlen(text) <= most)
        return string_copy(text);
    return string_printf("%.*s...", (int)utf8_previous(text, most - strlen("...") + 1), text);
}

static char *brief_function(const char *name)
{
    char *plain = name_at_level(name, 1);
    if (plain && *plain != '(')
        plain[strcspn(plain, "(")] = '\0';
    char *brief = plain ? shortened(plain, LONGEST_FUNCTION) : NULL;
    free(plain);
    return brief;
}

static bool add_briefs(struct samples_result *result)
{
    const struct hot_spots *spots = &result->spots;
    const struct code *code = spots->selected.code;
    size_t source_width = strlen("Source");
    size_t reason_width = strlen("Stalled by");
    size_t function_width = strlen("Kernel");
    for (uint32_t item = 0; item < spots->spots.keys.count; item++) {
        const struct hot_spot *spot = hot_spot_at(spots, item);
        char **labels = result->labels[item];
        labels[BRIEF_REASON] = string_printf("%s %s", code_text(code, spot->main_reason),
                                             number_percent(spot->main_count, MAX(spot->count, 1)).text);
        labels[BRIEF_FUNCTION] = brief_function(code_text(code, spot->function));
        if (!labels[BRIEF_REASON] || !labels[BRIEF_FUNCTION])
            return false;
        source_width = MAX(source_width, strlen(path_base_name(labels[SOURCE])));
        reason_width = MAX(reason_width, strlen(labels[BRIEF_REASON]));
        function_width = MAX(function_width, strlen(labels[BRIEF_FUNCTION]));
        result->has_instructions |= spot->is_instruction;
        result->has_several_functions |= spot->function != hot_spot_at(spots, 0)->function;
    }
    const size_t used = FIGURES_WIDTH + MAX(strlen(number_count(spots->total).text), strlen("Samples")) + source_width +
                        reason_width + (result->has_several_functions ? function_width : 0);
    const size_t room = used + SHORTEST_PTX < LINE_WIDTH ? LINE_WIDTH - used : SHORTEST_PTX;
    bool ok = true;
    for (uint32_t item = 0; ok && item < spots->spots.keys.count; item++)
        ok = (result->labels[item][BRIEF_INSTRUCTION] = shortened(text_of(code, hot_spot_at(spots, item)), room));
    return ok;
}

static bool compute(struct table *table, const struct progress *progress, struct error *err)
{
    struct samples_result *result = table->result;
    const bool is_of_launches = is_of_ncu(table) && (table->selection->filter.values[FILTER_DISPATCHES] ||
                                                     table->view.scope.kind == SCOPE_DISPATCH);
    if (!hot_spots_compute(table->selection, table->view.scope, table->view.counters.per_instruction || is_of_launches,
                           progress, &result->spots, err))
        return false;
    table->row_count = result->spots.spots.keys.count;
    result->labels = array_new(table->row_count, sizeof *result->labels);
    bool ok = result->labels != NULL;
    for (uint32_t item = 0; ok && item < table->row_count; item++) {
        const struct hot_spot *spot = hot_spot_at(&result->spots, item);
        const char *path = code_text(code_of(table), spot->path);
        ok = (result->labels[item][SOURCE] =
                  spot->line > 0 ? string_printf("%s:%u", path, spot->line) : string_copy(path));
    }
    return (ok && (!is_of_ncu(table) || add_briefs(result))) || error_no_memory(err);
}

static void release(void *context)
{
    struct samples_result *result = context;
    for (uint32_t item = 0; result->labels && item < result->spots.spots.keys.count; item++) {
        for (enum label label = 0; label < LABEL_COUNT; label++)
            free(result->labels[item][label]);
    }
    free((void *)result->labels);
    hot_spots_free(&result->spots);
}

static const struct hot_spot *spot_of(const struct table *table, const struct table_row *row)
{
    return hot_spot_at(spots_of(table), row->item);
}

static struct cell with_brief(const struct table *table, const struct table_row *row, const char *text,
                              enum label label)
{
    struct cell cell = cell_of_words(text);
    const char *brief = result_of(table)->labels[row->item][label];
    cell.brief = cell.text && brief ? brief : cell.brief;
    return cell;
}

static struct cell source(const struct table *table, const struct table_row *row)
{
    struct cell cell = cell_of_words(result_of(table)->labels[row->item][SOURCE]);
    cell.brief = cell.text ? path_base_name(cell.text) : NULL;
    return cell;
}

static struct cell instruction(const struct table *table, const struct table_row *row)
{
    return with_brief(table, row, text_of(code_of(table), spot_of(table, row)), BRIEF_INSTRUCTION);
}

static struct cell offset(const struct table *table, const struct table_row *row)
{
    const struct hot_spot *spot = spot_of(table, row);
    return cell_integer(spot->is_instruction ? code_of(table)->instructions.list[spot->instruction].offset : NO_VALUE);
}

static struct cell count(const struct table *table, const struct table_row *row)
{
    return cell_integer(spot_of(table, row)->count);
}

static struct cell share(const struct table *table, const struct table_row *row)
{
    return cell_ratio(spot_of(table, row)->count, spots_of(table)->total);
}

static struct cell issued(const struct table *table, const struct table_row *row)
{
    return cell_integer(spot_of(table, row)->issued);
}

static struct cell stalled(const struct table *table, const struct table_row *row)
{
    const struct hot_spot *spot = spot_of(table, row);
    return cell_integer(spot->issued == NO_VALUE ? NO_VALUE : spot->count - spot->issued);
}

static struct cell reasons(const struct table *table, const struct table_row *row)
{
    return with_brief(table, row, spot_of(table, row)->reasons, BRIEF_REASON);
}

static struct cell kernel(const struct table *table, const struct table_row *row)
{
    const struct profile *profile = table->selection->profile;
    struct cell cell = with_brief(table, row, code_text(code_of(table), spot_of(table, row)->function), BRIEF_FUNCTION);
    const uint32_t known =
        cell.text && !is_of_ncu(table) ? profile_find_kernel(profile, cell.text) : profile->kernel_count;
    cell.brief = known < profile->kernel_count ? profile->kernels[known].short_name : cell.brief;
    return cell;
}

static struct cell file(const struct table *table, const struct table_row *row)
{
    return spot_of(table, row)->line > 0 ? cell_of_words(code_text(code_of(table), spot_of(table, row)->path))
                                         : ABSENT_CELL;
}

static struct cell line(const struct table *table, const struct table_row *row)
{
    return cell_integer(spot_of(table, row)->line > 0 ? spot_of(table, row)->line : NO_VALUE);
}

static const char *lacks(const struct profile *profile)
{
    return profile->pc_samples.count + profile->code.listings.count == 0
               ? "it has no PC samples; `gpuscope profile -b source` collects them"
               : NULL;
}

static void explain(const struct table *table, enum medium medium, struct text *out)
{
    if (medium == MEDIUM_SCREEN)
        text_add(out, "No PC samples here\n");
    if (medium == MEDIUM_TEXT && is_of_ncu(table) && table->row_count > 0)
        text_add(out, "CSV has every column, all the reasons for stalls, and each text in full.\n");
    if (medium == MEDIUM_CONSOLE)
        selected_code_warn(table->selection, table->view.scope, &spots_of(table)->selected, out);
}

static bool hides(const struct table *table, const struct column *column, enum medium medium)
{
    if (column->traits & COLUMN_LAST)
        return medium != MEDIUM_FILE || !is_of_ncu(table);
    /* Text drops no columns to fit, so these make way for the PTX. */
    if (medium == MEDIUM_TEXT && !table->comparison && result_of(table)->has_instructions)
        return column->get == issued || column->get == stalled ||
               (column->get == kernel && !result_of(table)->has_several_functions);
    return medium == MEDIUM_SCREEN && table->view.scope.kind == SCOPE_KERNEL && strcmp(column->id, "kernel") == 0;
}

static const struct column columns[] = {
    {"source_line", "Source", QUANTITY_TEXT, 0, source, COLUMN_NAME | COLUMN_KEY},
    {"instruction", "Instruction", QUANTITY_TEXT, 2, instruction, COLUMN_KEY},
    {"offset", "Offset", QUANTITY_ID, 5, offset, 0},
    {"count", "Samples", QUANTITY_COUNT, 0, count, COLUMN_SORTS | COLUMN_FIGURE},
    {"count_pct", "%", QUANTITY_PERCENT, 1, share, 0},
    {"count_issued", "Issued", QUANTITY_COUNT, 6, issued, 0},
    {"count_stalled", "Stalled", QUANTITY_COUNT, 3, stalled, 0},
    {"stall_reason", "Stalled by", QUANTITY_TEXT, 4, reasons, COLUMN_LABEL},
    {"kernel", "Kernel", QUANTITY_TEXT, 7, kernel, COLUMN_LABEL},
    {"function", "Function", QUANTITY_TEXT, IN_FILES, kernel, COLUMN_LABEL | COLUMN_LAST},
    {"file", "File", QUANTITY_TEXT, IN_FILES, file, COLUMN_LABEL | COLUMN_LAST},
    {"line", "Line", QUANTITY_ID, IN_FILES, line, COLUMN_LABEL | COLUMN_LAST},
};

const struct view_type samples_view = {
    .name = "samples",
    .title = "PC samples",
    .row_title = "PC samples",
    .group = GROUP_COUNTERS,
    .tab = TAB_KERNEL,
    .traits = VIEW_TAKES_SCOPE | VIEW_HAS_LONG_NAMES,
    COLUMNS(columns),
    .bar = share,
    .result_size = sizeof(struct samples_result),
    .compute = compute,
    .release = release,
    .explain = explain,
    .lacks = lacks,
    .hides = hides,
    .looks = {.bar_is_absolute = true},
    .amd_ids = "21 21.1",
};
