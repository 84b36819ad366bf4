/* Annotated code: what the GPU waited for at each source line, and the memory traffic that the line wasted. */
#include <stdlib.h>
#include <string.h>

#include "analysis/sass.h"
#include "analysis/source_lines.h"
#include "names/name_level.h"
#include "os/paths.h"
#include "views/common.h"

struct source_result {
    struct source_lines lines;
    char **labels; /* by item, for people; NULL where the text serves */
    char **keys;   /* by item, in a comparison */
    bool has_lines;
};

static const struct source_lines *lines_of(const struct table *table)
{
    return &((const struct source_result *)table->result)->lines;
}

static const struct code *code_of(const struct table *table)
{
    return lines_of(table)->selected.code;
}

static const struct source_row *line_of(const struct table *table, const struct table_row *row)
{
    return &lines_of(table)->rows[row->item];
}

static const char *path_of(const struct table *table, const struct source_row *line)
{
    return line->file == NO_CODE ? "" : code_text(code_of(table), code_of(table)->files.list[line->file].path);
}

static const struct source_row *outermost(const struct table *table, const struct source_row *line)
{
    while (line->parent != NO_CODE)
        line = &lines_of(table)->rows[line->parent];
    return line;
}

/* Its texts are NO_CODE for any other row. */
static struct code_instruction instruction_of(const struct table *table, const struct source_row *line)
{
    return line->instruction == NO_CODE ? (struct code_instruction){NO_CODE, NO_CODE, NO_CODE, NO_CODE, NO_VALUE}
                                        : code_of(table)->instructions.list[line->instruction];
}

static const char *sass_in(const struct table *table, const struct source_row *line)
{
    return line->instruction == NO_CODE
               ? NULL
               : sass_of(table->drawn[0], code_of(table), &code_of(table)->instructions.list[line->instruction]);
}

static void add_instruction_label(const struct table *table, const struct source_row *line, struct text *out)
{
    const struct code_instruction instruction = instruction_of(table, line);
    const char *text = code_text(code_of(table), instruction.text);
    const char *sass = sass_in(table, line);
    if (instruction.offset != NO_VALUE)
        text_printf(out, "+%04llx  ", (unsigned long long)instruction.offset);
    text_printf(out, "%s%s", sass ? sass : text, sass || *text ? "  " : "");
    if (instruction.access != NO_CODE)
        text_printf(out, "[%s]  ", code_text(code_of(table), instruction.access));
    if (sass && *text)
        text_printf(out, "from %s", text);
}

/* They name the files. */
static bool has_headings(const struct table *table)
{
    return !table->comparison && !table->view.is_compared && view_is_tree(&table->view) &&
           table->view.sort_column == OWN_ORDER;
}

static char *label_of(const struct table *table, const struct source_row *line)
{
    struct text label = {0};
    char *function = name_at_level(code_text(code_of(table), line->function), 1);
    const char *text =
        line->text ? line->text + (view_is_tree(&table->view) && line->depth == 0 ? 0 : strspn(line->text, " ")) : NULL;
    if (function && *function != '(')
        function[strcspn(function, "(")] = '\0';
    text_repeat(&label, ' ', 2 * (size_t)line->depth);
    if (line->kind == ROW_OF_INSTRUCTION && outermost(table, line)->function == NO_CODE)
        text_printf(&label, "%s", function ? function : "");
    if (line->kind == ROW_OF_INSTRUCTION)
        add_instruction_label(table, line, &label);
    else if (line->kind == ROW_OF_FUNCTION)
        text_printf(&label, "%s (no lines)", function ? function : "");
    else if (line->kind == ROW_OF_LINE && text)
        text_add(&label, text);
    else if (line->kind == ROW_OF_CONTEXT)
        text_add(&label, text && *text ? text : " ");
    else if (line->depth == 0 && has_headings(table) && function && *function)
        text_printf(&label, "in %s", function);
    else
        text_printf(&label, "%s:%u  %s", path_base_name(path_of(table, line)), line->line,
                    text       ? text
                    : function ? function
                               : "");
    free(function);
    return text_take(&label);
}

/* Builds are often in different folders. */
static char *key_of(const struct table *table, const struct source_row *line)
{
    return line->file == NO_CODE ? string_copy(code_text(code_of(table), line->function))
                                 : string_printf("%s:%u", path_base_name(path_of(table, line)), line->line);
}

static bool compute(struct table *table, const struct progress *progress, struct error *err)
{
    const struct view *view = &table->view;
    struct source_result *result = table->result;
    /* Plain text cannot fold the instructions away again, so it lists them only when a tree is asked for by name. */
    const struct source_request request = {view_is_tree(view), view->form == FORM_TREE, view->counters.source_folder,
                                           !view->counters.is_passed_on};
    if (!source_lines_compute(table->selection, view->scope, request, progress, &result->lines, err))
        return false;
    const size_t count = table->row_count = result->lines.count;
    table->order = result->lines.order;
    result->lines.order = NULL;
    result->labels = array_new(count, sizeof *result->labels);
    result->keys = array_new(count, sizeof *result->keys);
    bool ok = result->labels && result->keys;
    for (size_t i = 0; ok && i < count; i++) {
        const struct source_row *line = &result->lines.rows[i];
        result->has_lines |= line->kind == ROW_OF_LINE;
        ok = (result->labels[i] = label_of(table, line)) &&
             (!view->is_compared || (result->keys[i] = key_of(table, line)));
    }
    return ok || error_no_memory(err);
}

static void release(void *context)
{
    struct source_result *result = context;
    for (size_t i = 0; result->labels && result->keys && i < result->lines.count; i++) {
        free(result->labels[i]);
        free(result->keys[i]);
    }
    free((void *)result->labels);
    free((void *)result->keys);
    source_lines_free(&result->lines);
}

static struct table_row row_of(const struct table *table, uint32_t item)
{
    return (struct table_row){.index = index_of_key(&lines_of(table)->rows[item].identity, sizeof(uint64_t))};
}

/* Without any lines, the instructions are all there is to see. Inlined calls open with their line. */
static struct tree_node node_of(const struct table *table, uint32_t item)
{
    const struct source_row *line = &lines_of(table)->rows[item];
    const bool has_lines = ((const struct source_result *)table->result)->has_lines;
    return (struct tree_node){line->parent == NO_CODE ? NO_PARENT : line->parent, line->depth, line->has_children,
                              !has_lines || line->depth > 0};
}

static int64_t heat(const struct table *table, const struct table_row *row)
{
    return source_row_heat(lines_of(table), line_of(table, row));
}

static const char *key(const struct table *table, const struct table_row *row)
{
    return ((const struct source_result *)table->result)->keys[row->item];
}

static struct cell file(const struct table *table, const struct table_row *row)
{
    struct cell cell = cell_of_words(path_of(table, line_of(table, row)));
    cell.brief = cell.text ? path_base_name(cell.text) : NULL;
    return cell;
}

static struct cell line_number(const struct table *table, const struct table_row *row)
{
    const struct source_row *line = line_of(table, row);
    return cell_integer(line->file == NO_CODE ? NO_VALUE : line->line);
}

static struct cell function(const struct table *table, const struct table_row *row)
{
    return cell_of_words(code_text(code_of(table), line_of(table, row)->function));
}

static bool has(const struct table *table, const struct table_row *row, enum code_measure measure)
{
    return line_of(table, row)->kind != ROW_OF_CONTEXT && lines_of(table)->selected.measures >> measure & 1;
}

static struct cell samples(const struct table *table, const struct table_row *row)
{
    return cell_integer(has(table, row, CODE_SAMPLES) ? source_row_samples(line_of(table, row)) : NO_VALUE);
}

static struct cell share(const struct table *table, const struct table_row *row)
{
    return has(table, row, CODE_SAMPLES) ? cell_ratio(source_row_samples(line_of(table, row)), lines_of(table)->total)
                                         : ABSENT_CELL;
}

/* Unlike samples, these can be compared between runs that were sampled at different rates. */
static struct cell cycles(const struct table *table, const struct table_row *row)
{
    const double sum = line_of(table, row)->cycles;
    const bool is_known =
        has(table, row, CODE_SAMPLES) && !lines_of(table)->selected.lacks_intervals && sum < LARGEST_WHOLE;
    return cell_integer(is_known ? llround(sum) : NO_VALUE);
}

/* What runs are compared by. AMD's samples come without their interval. */
static struct cell weight(const struct table *table, const struct table_row *row)
{
    return profile_is_of_amd(profile_of(table)) ? samples(table, row) : cycles(table, row);
}

static struct cell stall(const struct table *table, const struct table_row *row)
{
    return cell_of_words(code_text(code_of(table), line_of(table, row)->main_stall));
}

static struct cell executed(const struct table *table, const struct table_row *row)
{
    return cell_integer(has(table, row, CODE_EXECUTED) ? line_of(table, row)->sums[CODE_EXECUTED] : NO_VALUE);
}

static struct cell excess(const struct table *table, const struct table_row *row, enum code_measure actual,
                          enum code_measure ideal)
{
    const int64_t *sums = line_of(table, row)->sums;
    return cell_integer(has(table, row, actual) && has(table, row, ideal) ? sums[actual] - sums[ideal] : NO_VALUE);
}

static struct cell excess_shared(const struct table *table, const struct table_row *row)
{
    return excess(table, row, CODE_SHARED, CODE_SHARED_IDEAL);
}

static struct cell excess_global(const struct table *table, const struct table_row *row)
{
    return excess(table, row, CODE_GLOBAL, CODE_GLOBAL_IDEAL);
}

/* Files have the bare text, which may be empty. */
static struct cell text(const struct table *table, const struct table_row *row)
{
    const struct source_row *line = line_of(table, row);
    struct cell cell = cell_text(line->text ? line->text : code_text(code_of(table), instruction_of(table, line).text),
                                 RANK_BY_SPELLING);
    cell.brief = ((const struct source_result *)table->result)->labels[row->item];
    return cell;
}

static struct cell stalls(const struct table *table, const struct table_row *row)
{
    return cell_of_words(line_of(table, row)->stalls);
}

static struct cell markers(const struct table *table, const struct table_row *row)
{
    return cell_of_words(line_of(table, row)->markers);
}

static struct cell depth(const struct table *table, const struct table_row *row)
{
    return cell_integer(view_is_tree(&table->view) ? line_of(table, row)->depth : NO_VALUE);
}

static struct cell offset(const struct table *table, const struct table_row *row)
{
    return cell_integer(instruction_of(table, line_of(table, row)).offset);
}

static struct cell access(const struct table *table, const struct table_row *row)
{
    return cell_of_words(code_text(code_of(table), instruction_of(table, line_of(table, row)).access));
}

static struct cell sass(const struct table *table, const struct table_row *row)
{
    return cell_of_words(sass_in(table, line_of(table, row)));
}

static void heading(const struct table *table, const struct table_row *row, enum medium medium, struct text *out)
{
    (void)medium;
    if (!has_headings(table))
        return;
    const struct source_row *line = outermost(table, line_of(table, row));
    text_add(out, line->file == NO_CODE ? "Without lines" : path_of(table, line));
}

static bool mixes_vendors(const struct table *table)
{
    bool is_mixed = false;
    for (size_t i = 1; i < table_run_count(table); i++)
        is_mixed |= profile_is_of_amd(profile_of(table_of_run(table, i))) != profile_is_of_amd(profile_of(table));
    return is_mixed;
}

static bool hides(const struct table *table, const struct column *column, enum medium medium)
{
    if (strcmp(column->id, "cycles") == 0)
        return medium != MEDIUM_FILE && !table->comparison;
    /* It repeats the cycles or the samples, and only the latter are not otherwise in sight in a comparison. */
    if (column->traits & COLUMN_FIGURE)
        return medium == MEDIUM_FILE || !table->comparison || !profile_is_of_amd(profile_of(table)) ||
               mixes_vendors(table);
    if (column->traits & (COLUMN_CHANGE | COLUMN_CHANGE_PCT))
        return mixes_vendors(table);
    if (column->traits & COLUMN_BELOW)
        return medium == MEDIUM_SCREEN || (table->comparison && medium != MEDIUM_FILE);
    return medium != MEDIUM_FILE && has_headings(table) && strcmp(column->id, "file") == 0;
}

/* A comparison is to show whether the waste is gone. */
static int compared_drop_order(const struct column *column)
{
    if (column->get == cycles)
        return 1;
    return string_starts_with(column->id, "excess") ? 3 : strcmp(column->id, "samples_pct") == 0 ? 2 : 0;
}

static const char *lacks(const struct profile *profile)
{
    if (profile->code.listings.count > 0 || profile->pc_samples.count > 0)
        return NULL;
    return profile->format == FORMAT_NCU_CSV || profile->format == FORMAT_NCU_TEXT
               ? "ncu's tables have no counts by instruction; open the report"
               : "it has no counts by instruction; `gpuscope profile -b source` collects them";
}

static void note_missing_lines(const struct table *table, bool has_some, struct text *out)
{
    const struct selected_code *selected = &lines_of(table)->selected;
    bool has_modules = false;
    for (size_t i = 0; i < selected->code->functions.count; i++)
        has_modules |= selected->code->functions.list[i].size > 0;
    text_printf(out, "%s code has no line numbers: %s.%s\n", has_some ? "Most of this" : "This",
                selected->code == &selected->converted ? "build it with -g"
                : has_modules                          ? "build it with -lineinfo"
                                                       : "the report lacks its modules, as a merged one does",
                table->view.form == FORM_TREE ? "" : " --tree lists its instructions.");
}

static void summarise(const struct table *table, const struct format *format, struct text *out)
{
    (void)format;
    const struct source_lines *lines = lines_of(table);
    const struct source_row *hottest = NULL;
    int64_t lineless = 0;
    bool is_shared = false;
    for (const struct source_row *line = lines->rows; line < lines->rows + lines->count; line++) {
        lineless += line->kind == ROW_OF_FUNCTION ? source_row_samples(line) : 0;
        is_shared |= line->kind == ROW_OF_LINE && line->function == NO_CODE;
        hottest = line->kind == ROW_OF_LINE && (!hottest || line->file_heat > hottest->file_heat) ? line : hottest;
    }
    const enum text_lack lack = hottest ? source_texts_lack(&lines->texts, hottest->file) : TEXT_IS_THERE;
    if (lines->count > 0 && (!hottest || lineless > lines->total / 2))
        note_missing_lines(table, hottest != NULL, out);
    if (lines->has_inlining && table->view.form != FORM_TREE)
        text_add(out, "A line includes the code that was inlined there; --tree shows that, and the instructions.\n");
    if (is_shared && table->view.scope.kind <= SCOPE_CATEGORY)
        text_add(out, "Some lines add up the code of several functions; choose a kernel to see one.\n");
    if (lack != TEXT_IS_THERE)
        text_printf(out,
                    lack == TEXT_OF_OTHER_SIZE
                        ? "The %s here has another size than the one that was compiled, so its text is not shown.\n"
                        : "For the text of a file such as %s, name its folder with --source-dir.\n",
                    path_base_name(path_of(table, hottest)));
}

static void warn(const struct table *table, struct text *out)
{
    selected_code_warn(table->selection, table->view.scope, &lines_of(table)->selected, out);
}

static void explain(const struct table *table, enum medium medium, struct text *out)
{
    if (medium != MEDIUM_FILE && medium != MEDIUM_CONSOLE && table->row_count == 0 && !lacks(profile_of(table)))
        text_add(out, "Nothing was counted by instruction in these launches\n");
}

static void spell(const struct view *view, struct text *out)
{
    if (view->counters.source_folder)
        text_add_shell_option(out, "--source-dir", view->counters.source_folder);
}

static const struct column columns[] = {
    {"file", "File", QUANTITY_TEXT, 4, file, COLUMN_LABEL},
    {"line", "Line", QUANTITY_ID, 0, line_number, COLUMN_LABEL},
    {"function", "Function", QUANTITY_TEXT, IN_FILES, function, COLUMN_LABEL},
    {"samples", "Samples", QUANTITY_COUNT, 0, samples, 0},
    {"samples_pct", "%", QUANTITY_PERCENT, 1, share, 0},
    {"stall", "Stall", QUANTITY_TEXT, 2, stall, 0},
    {"executed", "Executed", QUANTITY_COUNT, 5, executed, 0},
    {"excess_shared", "Excess shared", QUANTITY_COUNT, 3, excess_shared, 0},
    {"excess_global", "Excess global", QUANTITY_COUNT, 3, excess_global, 0},
    {"text", "Source", QUANTITY_TEXT, 0, text, COLUMN_NAME | COLUMN_LABEL},
    {"cycles", "Cycles", QUANTITY_COUNT, 0, cycles, COLUMN_LAST},
    {"weight", "Samples", QUANTITY_COUNT, 0, weight, COLUMN_FIGURE | COLUMN_LAST},
    {"stalls", "Stalls", QUANTITY_TEXT, IN_FILES, stalls, 0},
    {"markers", "Markers", QUANTITY_TEXT, 6, markers, COLUMN_BELOW},
    {"depth", "Depth", QUANTITY_ID, IN_FILES, depth, 0},
    {"offset", "Offset", QUANTITY_ID, IN_FILES, offset, 0},
    {"access", "Access", QUANTITY_TEXT, IN_FILES, access, 0},
    {"sass", "SASS", QUANTITY_TEXT, IN_FILES, sass, 0},
};

const struct view_type source_view = {
    .name = "source",
    .title = "Source",
    .row_title = "Line",
    .group = GROUP_COUNTERS,
    .tab = TAB_KERNEL,
    .binding = {'l', .help = "Source lines and instructions"},
    .traits = VIEW_TAKES_SCOPE | VIEW_HAS_FORMS | VIEW_HAS_MANY_ROWS | VIEW_HAS_LONG_NAMES | VIEW_HAS_HOT_ROWS |
              VIEW_DRAWS_FOR_TREE,
    .draws_on = {&sass_derivation},
    COLUMNS(columns),
    .bar = share,
    .result_size = sizeof(struct source_result),
    .compute = compute,
    .release = release,
    .row = row_of,
    .node = node_of,
    .heat = heat,
    .summarise = summarise,
    .warn = warn,
    .explain = explain,
    .lacks = lacks,
    .spell = spell,
    .hides = hides,
    .heading = heading,
    .looks = {.bar_is_absolute = true,
              .is_colorless = true,
              .name_width = NAME_WIDE,
              .hints = {{'/', NULL, "kernel", 5}, {'Y', NULL, NULL, 0}, {'v', NULL, "details", 3}}},
    .comparing = {.sorts_by = COLUMN_CHANGE, .drop_order = compared_drop_order, .key = key},
};
