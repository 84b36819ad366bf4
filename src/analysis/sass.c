#include "analysis/sass.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "base/array.h"
#include "base/list.h"
#include "format/csv.h"
#include "os/invocation.h"
#include "os/programs.h"

/* ncu prints every launch, at some megabytes of report a second. */
enum { INSTRUCTION_BYTES = 16, LARGEST_REPORT = 256 << 20 };

struct disassembly {
    uint32_t *texts; /* NULL if functions of that name and size differ, since ncu does not say which is which */
};

/* ncu prints a table for each function of each launch. */
struct printed_function {
    uint32_t report;
    struct text symbol;
    uint64_t start;     /* the address of its first instruction */
    const char **lines; /* in ncu's output */
    size_t count, capacity;
};

static bool is_unchanged(const struct code *code, uint32_t report)
{
    struct stat status;
    const struct code_file *file = &code->files.list[report];
    return file->size <= LARGEST_REPORT && *code_text(code, file->path) == '/' &&
           stat(code_text(code, file->path), &status) == 0 && S_ISREG(status.st_mode) && status.st_size == file->size &&
           status.st_mtime == file->changed;
}

static bool is_promising(const struct profile *profile)
{
    char *ncu = profile->code.listings.count > 0 ? program_find_ncu() : NULL;
    const bool is_there = ncu != NULL;
    free(ncu);
    return is_there;
}

/* ncu pads the words, and gives a branch's target as an address, which differs from one run to the next. No constant
 * is mistaken for one, since those have 32 bits and code is loaded far higher. */
static void spell_instruction(const struct printed_function *printed, const char *padded, struct text *out)
{
    text_truncate(out, 0);
    for (struct list_item word = {.text = padded}; list_next(&word, " ");) {
        char *end = NULL;
        const uint64_t offset = strtoull(word.text, &end, 16) - printed->start;
        const bool is_target = string_starts_with(word.text, "0x") && end == word.text + word.length &&
                               offset < printed->count * INSTRUCTION_BYTES;
        text_add(out, out->length > 0 ? " " : "");
        if (is_target)
            text_printf(out, "+%04llx", (unsigned long long)offset);
        else
            text_append(out, word.text, word.length);
    }
}

/* A new array of ids in the texts. NULL when memory runs out. */
static uint32_t *spell_function(struct sass *sass, const struct printed_function *printed)
{
    uint32_t *texts = array_new(printed->count, sizeof *texts);
    struct text words = {0};
    bool ok = texts != NULL;
    for (size_t i = 0; ok && i < printed->count; i++) {
        spell_instruction(printed, printed->lines[i], &words);
        ok = !words.failed && interner_add_valid(&sass->texts, text_string(&words), &texts[i]);
    }
    text_free(&words);
    if (!ok)
        free(texts);
    return ok ? texts : NULL;
}

static bool keep_function(struct sass *sass, struct printed_function *printed)
{
    if (printed->count == 0)
        return true;
    const uint64_t key[] = {printed->report, hash_bytes(text_string(&printed->symbol), printed->symbol.length),
                            printed->count};
    uint32_t *texts = spell_function(sass, printed);
    struct disassembly *known = texts ? KEYED_ITEM(&sass->functions, struct disassembly, key) : NULL;
    if (known && sass->functions.is_new) {
        known->texts = texts;
        texts = NULL;
    } else if (known && known->texts && memcmp(known->texts, texts, printed->count * sizeof *texts) != 0) {
        free(known->texts);
        known->texts = NULL;
    }
    free(texts);
    printed->count = 0;
    return known != NULL;
}

static bool keep_instruction(struct printed_function *printed, const char *address, const char *padded)
{
    if (!array_reserve(&printed->lines, &printed->capacity, printed->count + 1, sizeof *printed->lines))
        return false;
    printed->start = printed->count == 0 ? strtoull(address, NULL, 16) : printed->start;
    printed->lines[printed->count++] = padded;
    return true;
}

static bool read_tables(char *output, uint32_t report, struct sass *sass, struct error *err)
{
    struct csv csv = {.separator = ','};
    struct printed_function printed = {.report = report};
    bool ok = true;
    for (char *line = NULL; ok && (line = string_next_line(&output));) {
        ok = csv_split(&csv, line, err);
        if (ok && strcmp(csv_field(&csv, 0), "Kernel Name") == 0) {
            ok = keep_function(sass, &printed);
            text_truncate(&printed.symbol, 0);
            text_add(&printed.symbol, csv_field(&csv, 1));
        } else if (ok && string_starts_with(csv_field(&csv, 0), "0x")) {
            ok = keep_instruction(&printed, csv_field(&csv, 0), csv_field(&csv, 1));
        }
    }
    ok = ok && keep_function(sass, &printed);
    text_free(&printed.symbol);
    free((void *)printed.lines);
    csv_free(&csv);
    return ok || error_no_memory(err);
}

/* If ncu fails, instructions show their PTX alone. */
static bool disassemble(const char *ncu, const struct code *code, uint32_t report, struct progress *progress,
                        struct sass *sass, struct error *err)
{
    static const char options[] = "--config-file off --page source --csv --print-source sass --print-kernel-base "
                                  "mangled --metrics inst_executed --import";
    struct invocation command = {0};
    struct text output = {0};
    struct error ignored;
    invocation_add(&command, "%s", ncu);
    for (struct list_item word = {.text = options}; list_next(&word, " ");)
        invocation_add(&command, "%.*s", (int)word.length, word.text);
    invocation_add(&command, "%s", code_text(code, code->files.list[report].path));
    const bool ok = invocation_capture(&command, progress, &output, &ignored)
                        ? read_tables(output.data, report, sass, err)
                        : !progress_cancelled(progress) || error_cancelled(err);
    invocation_free(&command);
    text_free(&output);
    return ok;
}

static bool build(const struct profile *profile, struct progress *progress, void *out, struct error *err)
{
    const struct code *code = &profile->code;
    char *ncu = program_find_ncu();
    bool ok = true;
    uint32_t last = NO_CODE; /* the functions of one report are together */
    for (size_t i = 0; ok && ncu && i < code->functions.count; i++) {
        const uint32_t report = code->functions.list[i].report;
        if (report == NO_CODE || report == last)
            continue;
        last = report;
        ok = !is_unchanged(code, report) || disassemble(ncu, code, report, progress, out, err);
    }
    free(ncu);
    return ok;
}

static void release(void *built)
{
    struct sass *sass = built;
    for (uint32_t i = 0; i < sass->functions.keys.count; i++)
        free(((struct disassembly *)sass->functions.items)[i].texts);
    keyed_free(&sass->functions);
    interner_free(&sass->texts);
}

const struct derivation sass_derivation = {sizeof(struct sass), build, release, is_promising, NULL};

/* A newer ncu prints question marks for the code of an old GPU. */
const char *sass_of(const struct sass *sass, const struct code *code, const struct code_instruction *instruction)
{
    const struct code_function *function = &code->functions.list[instruction->function];
    const char *symbol = code_text(code, function->symbol);
    const uint64_t key[] = {function->report, hash_bytes(symbol, strlen(symbol)), function->size / INSTRUCTION_BYTES};
    const struct disassembly *found = sass ? KEYED_FIND(&sass->functions, struct disassembly, key) : NULL;
    const uint64_t place = (uint64_t)instruction->offset / INSTRUCTION_BYTES;
    const char *text = found && found->texts && place < key[2] ? interner_key(&sass->texts, found->texts[place]) : NULL;
    return text && *text != '?' ? text : NULL;
}
