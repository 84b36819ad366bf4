#include "analysis/source_lines.h"

#include <stdlib.h>
#include <string.h>

#include "base/array.h"
#include "base/text.h"

enum { LONGEST_CONTEXT = 12 };

/* A stall reason or a marker of one row. */
struct remark {
    uint32_t row, text;
    enum { STALL, LINE_MARKER, INSTRUCTION_MARKER } kind;
    int64_t count;
};

struct line_adder {
    const struct code *code;
    struct source_request request;
    struct source_lines *out;
    struct interner identities;
    uint32_t *leaves; /* by instruction: its innermost row plus one, or 0 until it is met */
    struct keyed remarks;
    bool failed;
};

static uint64_t hash_text(const struct code *code, uint32_t id)
{
    return hash_bytes(code_text(code, id), strlen(code_text(code, id)));
}

/* Adds `row` unless its parent has one with that `key`. NO_CODE when memory runs out. */
static uint32_t find_row(struct line_adder *adder, struct source_row row, const uint64_t key[3])
{
    struct source_lines *out = adder->out;
    const bool is_top = row.parent == NO_CODE;
    const uint64_t whole[] = {is_top ? 0 : out->rows[row.parent].identity, row.kind, key[0], key[1], key[2]};
    uint32_t id = 0;
    adder->failed = adder->failed || !array_reserve(&out->rows, &out->capacity, out->count + 1, sizeof row) ||
                    !interner_add(&adder->identities, whole, sizeof whole, &id);
    if (adder->failed)
        return NO_CODE;
    if (id < out->count) {
        out->rows[id].function = out->rows[id].function == row.function ? row.function : NO_CODE;
        return id;
    }
    row.identity = hash_bytes(whole, sizeof whole);
    row.depth = is_top ? 0 : out->rows[row.parent].depth + 1;
    row.main_stall = NO_CODE;
    if (!is_top)
        out->rows[row.parent].has_children = true;
    out->rows[out->count++] = row;
    return id;
}

static uint32_t row_of_line(struct line_adder *adder, enum source_row_kind kind, uint32_t parent,
                            struct code_place place, uint32_t function)
{
    const uint64_t key[] = {hash_text(adder->code, adder->code->files.list[place.file].path), place.line,
                            kind == ROW_OF_INLINED ? hash_text(adder->code, function) : 0};
    return find_row(adder,
                    (struct source_row){kind, parent, .file = place.file, .line = place.line, .function = function,
                                        .instruction = NO_CODE,
                                        .text = source_texts_line(&adder->out->texts, place.file, place.line)},
                    key);
}

static uint32_t row_of_place(struct line_adder *adder, uint32_t index, uint32_t function)
{
    const struct code_place *place = &adder->code->places.list[index];
    if (place->caller == NO_CODE)
        return row_of_line(adder, ROW_OF_LINE, NO_CODE, *place, function);
    adder->out->has_inlining = true;
    const uint32_t parent = row_of_place(adder, place->caller, function);
    return adder->request.has_instructions ? row_of_line(adder, ROW_OF_INLINED, parent, *place, place->inlined)
                                           : parent;
}

static uint32_t leaf_of(struct line_adder *adder, uint32_t index)
{
    const struct code *code = adder->code;
    const struct code_instruction *instruction = &code->instructions.list[index];
    const struct code_function *function = &code->functions.list[instruction->function];
    uint32_t at = instruction->place;
    if (at != NO_CODE && code->places.list[at].line == 0)
        at = code->places.list[at].caller;
    const struct code_place place = at == NO_CODE ? (struct code_place){.file = NO_CODE} : code->places.list[at];
    struct source_row row = {
        ROW_OF_FUNCTION,       NO_CODE, .file = place.file, .line = place.line, .function = function->name,
        .instruction = NO_CODE};
    const uint64_t name = hash_text(code, function->name);
    row.parent =
        at == NO_CODE ? find_row(adder, row, (const uint64_t[]){name, 0, 0}) : row_of_place(adder, at, function->name);
    if (!adder->request.has_instructions || (instruction->offset == NO_VALUE && instruction->text == NO_CODE))
        return row.parent;
    row.kind = ROW_OF_INSTRUCTION;
    row.instruction = index;
    return find_row(
        adder, row,
        (const uint64_t[]){name ^ hash_text(code, instruction->text), function->hash, (uint64_t)instruction->offset});
}

static void add_remark(struct line_adder *adder, struct remark remark)
{
    const uint32_t key[] = {remark.row, remark.text, remark.kind};
    struct remark *sum = KEYED_ITEM(&adder->remarks, struct remark, key);
    adder->failed |= !sum;
    remark.count += sum ? sum->count : 0;
    if (sum)
        *sum = remark;
}

static void add_count(struct line_adder *adder, const struct code_listing *listing, const struct code_count *count)
{
    uint32_t *leaf = &adder->leaves[count->instruction];
    *leaf = *leaf ? *leaf : leaf_of(adder, count->instruction) + 1;
    if (adder->failed)
        return;
    const int64_t value = selected_code_weigh(&adder->out->selected, listing, count);
    const bool is_marker = count->measure == CODE_MARKER;
    const struct remark remark = {*leaf - 1, count->text,
                                  !is_marker         ? STALL
                                  : count->value > 0 ? LINE_MARKER
                                                     : INSTRUCTION_MARKER,
                                  value};
    if (!is_marker)
        adder->out->rows[remark.row].sums[count->measure] += value;
    if (count->measure <= CODE_ISSUED)
        adder->out->rows[remark.row].cycles += (double)count->value * (double)listing->interval;
    if (count->text != NO_CODE && (is_marker || count->value > 0))
        add_remark(adder, remark);
}

static void add_upwards(struct line_adder *adder)
{
    struct source_lines *out = adder->out;
    for (size_t i = out->count; i-- > 0;) {
        const struct source_row *row = &out->rows[i];
        for (size_t measure = 0; row->parent != NO_CODE && measure < COUNT_OF(row->sums); measure++)
            out->rows[row->parent].sums[measure] += row->sums[measure];
        if (row->parent == NO_CODE)
            out->total += source_row_samples(row);
        else
            out->rows[row->parent].cycles += row->cycles;
    }
    struct keyed own = adder->remarks;
    adder->remarks = (struct keyed){0};
    for (uint32_t i = 0; i < own.keys.count; i++) {
        for (struct remark remark = ((struct remark *)own.items)[i]; remark.row != NO_CODE;
             remark.row = out->rows[remark.row].parent) {
            /* A marker's figures hold only for what it marks. */
            if (remark.kind == STALL ||
                (remark.kind == INSTRUCTION_MARKER) == (out->rows[remark.row].kind == ROW_OF_INSTRUCTION))
                add_remark(adder, remark);
        }
    }
    keyed_free(&own);
}

static int compare_remarks(const void *first, const void *second, void *context)
{
    const struct code *code = ((const struct line_adder *)context)->code;
    const struct remark *a = first;
    const struct remark *b = second;
    if (a->row != b->row || a->kind != b->kind)
        return a->row != b->row ? COMPARE(a->row, b->row) : COMPARE(a->kind, b->kind);
    return a->kind == STALL && a->count != b->count ? COMPARE(b->count, a->count)
                                                    : strcmp(code_text(code, a->text), code_text(code, b->text));
}

static void spell_remarks(struct line_adder *adder)
{
    struct remark *remarks = adder->remarks.items;
    const size_t count = adder->remarks.keys.count;
    struct text words = {0};
    if (count > 0)
        qsort_r(remarks, count, sizeof *remarks, compare_remarks, adder);
    for (const struct remark *remark = remarks; remark < remarks + count; remark++) {
        struct source_row *row = &adder->out->rows[remark->row];
        const bool is_stall = remark->kind == STALL;
        row->main_stall = is_stall && words.length == 0 ? remark->text : row->main_stall;
        text_printf(&words, "%s%s",
                    words.length == 0 ? ""
                    : is_stall        ? ", "
                                      : " ",
                    code_text(adder->code, remark->text));
        if (is_stall)
            text_printf(&words, " %lld", (long long)remark->count);
        if (remark + 1 == remarks + count || remark[1].row != remark->row || remark[1].kind != remark->kind) {
            adder->failed |= words.failed;
            *(is_stall ? &row->stalls : &row->markers) = text_take(&words);
        }
    }
    text_free(&words);
}

int64_t source_row_heat(const struct source_lines *lines, const struct source_row *row)
{
    return lines->total > 0 ? source_row_samples(row) : row->sums[CODE_EXECUTED];
}

static const char *path_of(const struct code *code, const struct source_row *row)
{
    return code_text(code, row->file == NO_CODE ? row->function : code->files.list[row->file].path);
}

/* What is under a line stays in the order of the code. */
static int compare_rows(const void *first, const void *second, void *context)
{
    const struct line_adder *adder = context;
    const struct source_row *a = &adder->out->rows[*(const uint32_t *)first];
    const struct source_row *b = &adder->out->rows[*(const uint32_t *)second];
    if (a->depth != b->depth)
        return COMPARE(a->depth, b->depth);
    if (a->depth > 0)
        return COMPARE(a, b);
    const int by_heat = adder->request.in_code_order
                            ? COMPARE(b->file_heat, a->file_heat)
                            : COMPARE(source_row_heat(adder->out, b), source_row_heat(adder->out, a));
    const int by_path = by_heat != 0 ? by_heat : strcmp(path_of(adder->code, a), path_of(adder->code, b));
    return by_path != 0 ? by_path : COMPARE(a->line, b->line);
}

static void sort_rows(struct line_adder *adder)
{
    struct source_lines *out = adder->out;
    free(out->order);
    out->order = array_new(out->count + 1, sizeof *out->order);
    adder->failed |= !out->order;
    for (uint32_t i = 0; out->order && i < out->count; i++)
        out->order[i] = i;
    if (out->order)
        qsort_r(out->order, out->count, sizeof *out->order, compare_rows, adder);
}

static void weigh_files(struct line_adder *adder)
{
    struct source_lines *out = adder->out;
    int64_t *heats = array_new(adder->code->texts.count + 1, sizeof *heats); /* by the id of the path, plus one */
    adder->failed |= !heats;
    for (int pass = 0; heats && pass < 2; pass++) {
        for (struct source_row *row = out->rows; row < out->rows + out->count; row++) {
            int64_t *heat =
                row->kind == ROW_OF_LINE ? &heats[(uint32_t)(adder->code->files.list[row->file].path + 1)] : NULL;
            if (heat && pass == 0)
                *heat += source_row_heat(out, row);
            row->file_heat = heat ? *heat : source_row_heat(out, row);
        }
    }
    free(heats);
}

static void add_context(struct line_adder *adder)
{
    struct source_lines *out = adder->out;
    for (size_t i = 1, count = out->count; i < count && !adder->failed; i++) {
        const struct source_row above = out->rows[out->order[i - 1]];
        const struct source_row below = out->rows[out->order[i]];
        if (above.kind != ROW_OF_LINE || below.kind != ROW_OF_LINE || !above.text || !below.text ||
            below.line - above.line > LONGEST_CONTEXT + 1 ||
            strcmp(path_of(adder->code, &above), path_of(adder->code, &below)) != 0)
            continue;
        for (uint32_t line = above.line + 1; line < below.line; line++) {
            const uint32_t row = row_of_line(adder, ROW_OF_CONTEXT, NO_CODE,
                                             (struct code_place){.file = above.file, .line = line}, NO_CODE);
            if (row != NO_CODE)
                out->rows[row].file_heat = above.file_heat;
        }
    }
}

bool source_lines_compute(const struct selection *selection, struct scope scope, struct source_request request,
                          const struct progress *progress, struct source_lines *out, struct error *err)
{
    if (!selected_code_find(selection, scope, progress, &out->selected, err))
        return false;
    const struct code *code = out->selected.code;
    struct line_adder adder = {code, request, out, .leaves = array_new(code->instructions.count, sizeof *adder.leaves)};
    out->texts = (struct source_texts){code, request.folder, .tries_recorded_paths = request.tries_recorded_paths};
    adder.failed = !adder.leaves;
    for (size_t i = 0; i < out->selected.count && !progress_cancelled(progress); i++) {
        const struct code_listing *listing = &code->listings.list[out->selected.listings[i]];
        for (uint32_t k = 0; !adder.failed && k < listing->count; k++)
            add_count(&adder, listing, &code->counts.list[listing->first + k]);
    }
    add_upwards(&adder);
    spell_remarks(&adder);
    weigh_files(&adder);
    sort_rows(&adder);
    if (request.in_code_order) {
        add_context(&adder);
        sort_rows(&adder);
    }
    free(adder.leaves);
    interner_free(&adder.identities);
    keyed_free(&adder.remarks);
    return (!progress_cancelled(progress) || error_cancelled(err)) &&
           ((!adder.failed && !out->texts.failed) || error_no_memory(err));
}

void source_lines_free(struct source_lines *lines)
{
    for (size_t i = 0; i < lines->count; i++) {
        free(lines->rows[i].stalls);
        free(lines->rows[i].markers);
    }
    free(lines->rows);
    free(lines->order);
    source_texts_free(&lines->texts);
    selected_code_free(&lines->selected);
}
