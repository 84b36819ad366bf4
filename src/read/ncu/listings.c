#include "read/ncu/listings.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "base/array.h"
#include "os/paths.h"

#define SAMPLES_OF "smsp__pcsamp_warps_issue_stalled_"

enum { METRIC_VALUE = 2, METRIC_INSTANCE = 3, INSTANCE_KEY = 1, INSTANCE_VALUE = 2, KEY_ADDRESS = 5 };
enum { MARKER_KIND = 1, MARKER_LINE, MARKER_ADDRESS, MARKER_TEXT, MARKER_PATH = 6 };

/* The kinds of a role, beyond the measures. */
enum { KIND_FUNCTION = CODE_MEASURE_COUNT, KIND_SPACE, KIND_DIRECTION, KIND_WIDTH, KIND_LINE_MARKER, KIND_DROPPED };

struct gathered {
    uint64_t address; /* of a line's marker, the id of its path */
    uint64_t value;   /* and its line */
    uint32_t kind, text;
};

struct listed_launch {
    uint32_t module, symbol, measures;
    struct gathered *list;
    size_t count, capacity;
};

void ncu_listings_begin(struct ncu_listings *listings, const char *path)
{
    struct stat status;
    char *whole = path ? realpath(path, NULL) : NULL;
    listings->modules = (struct ncu_modules){&listings->code, .report = NO_CODE};
    if (whole && stat(whole, &status) == 0 && S_ISREG(status.st_mode))
        listings->modules.report = CODE_ADD(&listings->code, files, code_add_text(&listings->code, whole), NO_CODE,
                                            status.st_size, status.st_mtime);
    free(whole);
}

struct code_role ncu_listings_role(struct ncu_listings *listings, const char *metric)
{
    static const struct {
        const char *name;
        uint32_t kind;
    } roles[] = {
        {SAMPLES_OF "selected", CODE_ISSUED},
        {"inst_executed", CODE_EXECUTED},
        {"memory_l1_wavefronts_shared", CODE_SHARED},
        {"memory_l1_wavefronts_shared_ideal", CODE_SHARED_IDEAL},
        {"memory_l2_theoretical_sectors_global", CODE_GLOBAL},
        {"memory_l2_theoretical_sectors_global_ideal", CODE_GLOBAL_IDEAL},
        /* The same four, as 2020 called them. */
        {"memory_l1_sectors_shared", CODE_SHARED},
        {"memory_l1_sectors_shared_ideal", CODE_SHARED_IDEAL},
        {"memory_l2_sectors_global", CODE_GLOBAL},
        {"memory_l2_sectors_global_ideal", CODE_GLOBAL_IDEAL},
        {"launch__function_pcs", KIND_FUNCTION},
        {"memory_type", KIND_SPACE},
        {"memory_access_type", KIND_DIRECTION},
        {"memory_access_size_type", KIND_WIDTH},
        {"smsp__pcsamp_dropped_bytes", KIND_DROPPED},
    };
    for (size_t i = 0; i < COUNT_OF(roles); i++) {
        if (strcmp(metric, roles[i].name) == 0)
            return (struct code_role){roles[i].kind, NO_CODE};
    }
    /* Those that were not issued are a part of the others. */
    if (string_starts_with(metric, SAMPLES_OF) && !string_ends_with(metric, "_not_issued"))
        return (struct code_role){CODE_SAMPLES, code_add_text(&listings->code, metric + strlen(SAMPLES_OF))};
    return (struct code_role){NO_CODE, NO_CODE};
}

void ncu_listings_add_launch(struct ncu_listings *listings, int64_t process, struct wire source, struct wire symbol)
{
    const struct listed_launch launch = {ncu_modules_find(&listings->modules, process, source),
                                         .symbol =
                                             code_add_text(&listings->code, wire_string(&listings->scratch, symbol))};
    code_append(&listings->code, &listings->launches, &listings->launch_count, &listings->launch_capacity, &launch,
                sizeof launch);
}

static void gather(struct ncu_listings *listings, uint32_t row, struct gathered item)
{
    struct listed_launch *launch = &listings->launches[row];
    code_append(&listings->code, &launch->list, &launch->count, &launch->capacity, &item, sizeof item);
}

/* A value is a message with one field, of whichever type. */
static uint64_t whole_in(struct wire value)
{
    struct wire_field field = {0};
    if (!wire_next(&value, &field) || field.type == WIRE_VARINT)
        return field.integer;
    return wire_real(field) >= 0 && wire_real(field) < LARGEST_WHOLE ? (uint64_t)llround(wire_real(field)) : 0;
}

/* A report has millions of these and most are 0, so each is read in one pass, and its key only if it counts. */
static void take_instance(struct ncu_listings *listings, uint32_t row, struct code_role role, struct wire instance)
{
    struct wire key = {0};
    uint64_t value = 0;
    for (struct wire_field field; instance.at != instance.end && wire_next(&instance, &field);) {
        if (field.number == INSTANCE_KEY)
            key = field.bytes;
        else if (field.number == INSTANCE_VALUE)
            value = whole_in(field.bytes);
    }
    if (value == 0)
        return;
    const uint64_t address = role.kind == KIND_FUNCTION ? value : wire_find(key, KEY_ADDRESS).integer;
    gather(listings, row, (struct gathered){address, value, role.kind, role.text});
}

void ncu_listings_take_metric(struct ncu_listings *listings, uint32_t row, struct code_role role, struct wire metric)
{
    if (role.kind == KIND_DROPPED)
        listings->has_dropped_samples |= whole_in(wire_find(metric, METRIC_VALUE).bytes) > 0;
    if (role.kind >= KIND_DROPPED || listings->code.failed)
        return;
    listings->launches[row].measures |= role.kind < CODE_MEASURE_COUNT ? 1U << role.kind : 0;
    for (struct wire_field field; wire_next(&metric, &field);) {
        if (field.number == METRIC_INSTANCE)
            take_instance(listings, row, role, field.bytes);
    }
}

void ncu_listings_take_marker(struct ncu_listings *listings, uint32_t row, struct wire marker)
{
    struct code *code = &listings->code;
    struct gathered item = {wire_find(marker, MARKER_ADDRESS).integer, 0, CODE_MARKER,
                            code_add_text(code, wire_string(&listings->scratch, wire_find(marker, MARKER_TEXT).bytes))};
    if (wire_find(marker, MARKER_KIND).integer != 0) {
        char *path = path_join_plainly("", wire_string(&listings->scratch, wire_find(marker, MARKER_PATH).bytes));
        item = (struct gathered){code_add_text(code, path), wire_find(marker, MARKER_LINE).integer, KIND_LINE_MARKER,
                                 item.text};
        free(path);
    }
    if (!code->failed && item.text != NO_CODE)
        gather(listings, row, item);
}

/* A function comes before the instruction at its address, and the markers of lines after all instructions. */
static int compare_gathered(const void *first, const void *second)
{
    const struct gathered *a = first;
    const struct gathered *b = second;
    if ((a->kind == KIND_LINE_MARKER) != (b->kind == KIND_LINE_MARKER))
        return a->kind == KIND_LINE_MARKER ? 1 : -1;
    if (a->address != b->address)
        return COMPARE(a->address, b->address);
    if ((a->kind == KIND_FUNCTION) != (b->kind == KIND_FUNCTION))
        return a->kind == KIND_FUNCTION ? -1 : 1;
    return a->kind != b->kind ? COMPARE(a->kind, b->kind) : COMPARE(a->text, b->text);
}

static const char *access_word(const struct gathered *item)
{
    static const struct {
        uint32_t kind, value;
        const char *word;
    } words[] = {{KIND_SPACE, 4, "global"},   {KIND_SPACE, 8, "local"},     {KIND_SPACE, 16, "shared"},
                 {KIND_DIRECTION, 2, "load"}, {KIND_DIRECTION, 4, "store"}, {KIND_WIDTH, 2, "8-bit"},
                 {KIND_WIDTH, 8, "16-bit"},   {KIND_WIDTH, 32, "32-bit"},   {KIND_WIDTH, 64, "64-bit"},
                 {KIND_WIDTH, 128, "128-bit"}};
    for (size_t i = 0; i < COUNT_OF(words); i++) {
        if (words[i].kind == item->kind && words[i].value == item->value)
            return words[i].word;
    }
    return NULL;
}

/* Adds the items from `item` on that are of one instruction, and returns the next. */
static const struct gathered *add_instruction(struct ncu_listings *listings, uint32_t instruction,
                                              const struct gathered *item, const struct gathered *end)
{
    struct code *code = &listings->code;
    struct text *access = &listings->scratch;
    text_truncate(access, 0);
    for (const uint64_t address = item->address;
         item < end && item->address == address && item->kind != KIND_LINE_MARKER; item++) {
        if (item->kind < CODE_MEASURE_COUNT)
            CODE_ADD(code, counts, instruction, item->kind, item->text, (int64_t)MIN(item->value, INT64_MAX));
        else if (access_word(item) && !strstr(text_string(access), access_word(item)))
            text_printf(access, "%s%s", access->length > 0 ? " " : "", access_word(item));
    }
    const uint32_t text = code_add_text(code, text_string(access));
    if (text != NO_CODE)
        code->instructions.list[instruction].access = text;
    return item;
}

/* The marker of a line goes to the line's first instruction. ncu lists an instruction under every line that shares its
 * address, so a marker whose line has none here repeats that of another line. */
static void add_line_markers(struct code *code, size_t first, const struct gathered *item, const struct gathered *end)
{
    struct keyed lines = {0};
    for (size_t i = first; item < end && !code->failed && i < code->counts.count; i++) {
        const uint32_t instruction = code->counts.list[i].instruction;
        for (uint32_t at = code->instructions.list[instruction].place; at != NO_CODE;
             at = code->places.list[at].caller) {
            const uint64_t key[] = {code->files.list[code->places.list[at].file].path, code->places.list[at].line};
            uint32_t *slot = KEYED_ITEM(&lines, uint32_t, key);
            code->failed |= !slot;
            if (slot && lines.is_new)
                *slot = instruction;
        }
    }
    for (; item < end; item++) {
        const uint64_t key[] = {item->address, item->value};
        const uint32_t *found = KEYED_FIND(&lines, uint32_t, key);
        if (found)
            CODE_ADD(code, counts, *found, CODE_MARKER, item->text, 1);
    }
    keyed_free(&lines);
}

/* Returns the listing's id. */
static uint64_t add_listing(struct ncu_listings *listings, const struct listed_launch *launch, double interval)
{
    struct code *code = &listings->code;
    const struct gathered *item = launch->list;
    const struct gathered *end = launch->list + launch->count;
    const size_t first = code->counts.count;
    size_t function_count = 0;
    for (const struct gathered *other = item; other < end; other++)
        function_count += other->kind == KIND_FUNCTION;
    /* Where the report names no functions, a lone one is the kernel. */
    char *symbol = string_copy(code_text(code, launch->symbol));
    const char *stand_in = function_count <= 1 ? symbol : NULL;
    uint64_t start = item->address;
    uint32_t function = ncu_modules_function(&listings->modules, launch->module, start, stand_in);
    while (item < end && item->kind != KIND_LINE_MARKER && !code->failed) {
        if (item->kind == KIND_FUNCTION) {
            start = item++->address;
            function = ncu_modules_function(&listings->modules, launch->module, start, stand_in);
            continue;
        }
        const int64_t offset = function_count > 0 ? (int64_t)((item->address - start) & INT64_MAX) : NO_VALUE;
        item = add_instruction(listings, ncu_modules_instruction(&listings->modules, function, offset), item, end);
    }
    add_line_markers(code, first, item, end);
    free(symbol);
    const uint64_t parts[] = {hash_bytes(launch->list, launch->count * sizeof *launch->list), code->listings.count,
                              listings->modules.report == NO_CODE ? 0 : (uint64_t)code->files.list->size};
    const uint64_t id = hash_bytes(parts, sizeof parts) >> 12;
    CODE_ADD(code, listings, id, (uint32_t)first, (uint32_t)(code->counts.count - first), launch->measures,
             interval >= 1 && interval < INT32_MAX ? llround(interval) : 0);
    return id;
}

static bool has_counts(const struct listed_launch *launch)
{
    for (size_t i = 0; i < launch->count; i++) {
        if (launch->list[i].kind < CODE_MARKER)
            return true;
    }
    return false;
}

bool ncu_listings_finish(struct ncu_listings *listings, struct counters *counters, struct builder *out,
                         struct error *err)
{
    struct code *code = &listings->code;
    for (uint32_t row = 0; !code->failed && row < listings->launch_count; row++) {
        struct listed_launch *launch = &listings->launches[row];
        if (has_counts(launch)) {
            qsort(launch->list, launch->count, sizeof *launch->list, compare_gathered);
            counters_set(
                counters, counters_internal_column(counters, COUNTER_LISTING), row,
                (double)add_listing(listings, launch, counters_number(counters, "smsp__pcsamp_interval_cycles", row)));
        }
        free(launch->list);
        launch->list = NULL;
    }
    if (code->failed)
        return error_no_memory(err);
    if (listings->has_dropped_samples)
        builder_note(out, NOTE_WARNING, "ncu dropped some PC samples; raise its --warp-sampling-buffer-size");
    if (listings->modules.has_damage)
        builder_note(out, NOTE_WARNING,
                     "some of its code is damaged or of an unknown kind, so instructions may lack their lines");
    if (!code_is_valid(code))
        builder_note(out, NOTE_WARNING, "left out its counts by instruction, which are too large to be true");
    else if (code->listings.count > 0)
        builder_take_code(out, code);
    return true;
}

void ncu_listings_free(struct ncu_listings *listings)
{
    for (size_t i = 0; i < listings->launch_count; i++)
        free(listings->launches[i].list);
    free(listings->launches);
    ncu_modules_free(&listings->modules);
    code_free(&listings->code);
    text_free(&listings->scratch);
}
