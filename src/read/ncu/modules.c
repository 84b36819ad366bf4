#include "read/ncu/modules.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/array.h"
#include "format/cubin.h"
#include "names/demangle.h"
#include "os/paths.h"

enum { SOURCE_REFERENCE = 1, SOURCE_BINARY = 4, SOURCE_FILES = 8, SOURCE_FUNCTIONS = 9 };
enum { LIST_ITEM = 1, FILE_PATH = 1, FILE_TEXT = 2, FUNCTION_SYMBOL = 1, FUNCTION_ADDRESS = 2 };

struct module {
    struct text binary;
    int64_t position; /* of the binary in the report's file, if it is still only there */
    size_t length;
    struct keyed symbols; /* by address: an id in the code's texts */
    struct keyed texts;   /* by the id of a path: that of the file's text */
    struct keyed spelled; /* by the file and the inlined name of a line table's row: a place with those two */
    struct cubin *cubin;  /* NULL until it is needed */
};

/* There is one for each of the code's functions. */
struct located {
    uint32_t module;
    const struct cubin_function *in_cubin; /* may be NULL */
};

static struct module *module_at(const struct ncu_modules *modules, uint32_t index)
{
    return (struct module *)modules->list.items + index;
}

/* The number that is kept under that key, which is NO_CODE at first. NULL when memory runs out. */
static uint32_t *slot_of(struct ncu_modules *modules, struct keyed *keyed, const void *key, size_t length)
{
    uint32_t *slot = modules->code->failed ? NULL : keyed_item(keyed, key, length, sizeof *slot);
    modules->code->failed |= !slot;
    if (slot && keyed->is_new)
        *slot = NO_CODE;
    return slot;
}

static void keep(struct ncu_modules *modules, struct keyed *keyed, uint64_t key, uint32_t value)
{
    uint32_t *slot = slot_of(modules, keyed, &key, sizeof key);
    if (slot)
        *slot = value;
}

static uint32_t kept(const struct keyed *keyed, uint64_t key)
{
    const uint32_t *slot = KEYED_FIND(keyed, uint32_t, key);
    return slot ? *slot : NO_CODE;
}

/* Takes over the string, which is NULL if memory ran out. */
static uint32_t take_text(struct code *code, char *text)
{
    code->failed |= !text;
    const uint32_t id = code_add_text(code, text);
    free(text);
    return id;
}

uint32_t ncu_modules_find(struct ncu_modules *modules, int64_t process, struct wire source)
{
    const uint64_t key[] = {(uint64_t)process, wire_find(source, SOURCE_REFERENCE).integer};
    const struct module *module = KEYED_ITEM(&modules->list, struct module, key);
    modules->code->failed |= !module;
    return module ? (uint32_t)(module - module_at(modules, 0)) : NO_CODE;
}

void ncu_modules_take(struct ncu_modules *modules, int64_t process, struct wire source, int64_t position)
{
    struct code *code = modules->code;
    const uint32_t index = ncu_modules_find(modules, process, source);
    if (index == NO_CODE)
        return;
    struct module *module = module_at(modules, index);
    const struct wire binary = wire_find(source, SOURCE_BINARY).bytes;
    if (module->length == 0 && wire_length(binary) > 0) {
        module->length = wire_length(binary);
        if (position != NO_VALUE && modules->report != NO_CODE)
            module->position = position + (binary.at - source.at);
        else
            text_append(&module->binary, wire_characters(binary), module->length);
    }
    code->failed |= module->binary.failed;
    struct text scratch = {0};
    struct wire_field item;
    for (struct wire files = wire_find(source, SOURCE_FILES).bytes; wire_next(&files, &item);) {
        const uint32_t path =
            take_text(code, path_join_plainly("", wire_string(&scratch, wire_find(item.bytes, FILE_PATH).bytes)));
        keep(modules, &module->texts, path,
             code_add_text(code, wire_string(&scratch, wire_find(item.bytes, FILE_TEXT).bytes)));
    }
    for (struct wire functions = wire_find(source, SOURCE_FUNCTIONS).bytes; wire_next(&functions, &item);) {
        if (item.number == LIST_ITEM)
            keep(modules, &module->symbols, wire_find(item.bytes, FUNCTION_ADDRESS).integer,
                 code_add_text(code, wire_string(&scratch, wire_find(item.bytes, FUNCTION_SYMBOL).bytes)));
    }
    code->failed |= scratch.failed;
    text_free(&scratch);
}

/* If the file is gone or has shrunk, zeros remain, and the module counts as damaged. */
static void fetch_binary(const struct ncu_modules *modules, struct module *module)
{
    const struct code *code = modules->code;
    text_repeat(&module->binary, '\0', module->length);
    const int fd = open(code_text(code, code->files.list[modules->report].path), O_RDONLY | O_CLOEXEC);
    if (fd >= 0 && !module->binary.failed &&
        pread(fd, module->binary.data, module->length, module->position) != (ssize_t)module->length)
        memset(module->binary.data, 0, module->length);
    if (fd >= 0)
        close(fd);
}

static const struct cubin *cubin_of(struct ncu_modules *modules, struct module *module)
{
    if (module->cubin || module->length == 0)
        return module->cubin;
    if (module->binary.length == 0)
        fetch_binary(modules, module);
    modules->code->failed |= module->binary.failed;
    module->cubin = array_new(1, sizeof *module->cubin);
    modules->code->failed |= !module->cubin || !cubin_open(module->binary.data, module->binary.length, module->cubin);
    modules->has_damage |= module->cubin && module->cubin->is_damaged;
    return module->cubin;
}

uint32_t ncu_modules_function(struct ncu_modules *modules, uint32_t module, uint64_t address, const char *symbol)
{
    struct code *code = modules->code;
    if (code->failed)
        return NO_CODE;
    uint32_t name = kept(&module_at(modules, module)->symbols, address);
    if (name == NO_CODE)
        name = symbol ? code_add_text(code, symbol)
                      : take_text(code, string_printf("[function at %#llx]", (unsigned long long)address));
    const uint32_t key[] = {module, name};
    struct located *located = KEYED_ITEM(&modules->functions, struct located, key);
    code->failed |= !located;
    if (!located || !modules->functions.is_new)
        return located ? (uint32_t)(located - (struct located *)modules->functions.items) : NO_CODE;
    const struct cubin *cubin = cubin_of(modules, module_at(modules, module));
    const struct cubin_function *found = cubin ? cubin_function(cubin, code_text(code, name)) : NULL;
    *located = (struct located){module, found};
    return CODE_ADD(code, functions, name, take_text(code, demangle_kernel(code_text(code, name))),
                    found ? modules->report : NO_CODE, found ? found->size : 0,
                    found ? hash_bytes(found->bytes, found->size) : 0);
}

static uint32_t file_of(struct ncu_modules *modules, const struct module *module, const struct line_file *file)
{
    struct code *code = modules->code;
    const uint32_t path = take_text(code, path_join_plainly(file->folder, file->name));
    const uint64_t key[] = {path, kept(&module->texts, path), file->size & INT64_MAX};
    uint32_t *slot = slot_of(modules, &modules->known_files, key, sizeof key);
    if (slot && *slot == NO_CODE)
        *slot = CODE_ADD(code, files, path, (uint32_t)key[1], (int64_t)key[2], 0);
    return slot ? *slot : NO_CODE;
}

/* Thousands of rows share a few files and names, which are slow to spell. */
static struct code_place spell_row(struct ncu_modules *modules, struct module *module, const struct line_row *row)
{
    const char *symbol = cubin_inlined_name(module->cubin, row);
    const uint64_t key[] = {row->file, *symbol ? row->inlined : UINT64_MAX};
    struct code_place *place = KEYED_ITEM(&module->spelled, struct code_place, key);
    modules->code->failed |= !place;
    if (place && module->spelled.is_new) {
        place->file = file_of(modules, module, &module->cubin->lines.files[row->file]);
        place->inlined = take_text(modules->code, demangle(symbol));
    }
    return place ? *place : (struct code_place){0};
}

/* The line table limits how deep this goes. */
static uint32_t place_of(struct ncu_modules *modules, uint32_t index, uint32_t row_index)
{
    struct module *module = module_at(modules, index);
    const uint64_t key = (uint64_t)index << 32 | row_index;
    if (row_index == NO_LINE_ROW || kept(&modules->places, key) != NO_CODE)
        return kept(&modules->places, key);
    const struct line_row *row = &module->cubin->lines.rows[row_index];
    const uint32_t caller = place_of(modules, index, row->caller);
    const struct code_place spelled = spell_row(modules, module, row);
    const uint32_t place = CODE_ADD(modules->code, places, spelled.file, row->line, spelled.inlined, caller);
    keep(modules, &modules->places, key, place);
    return place;
}

static uint32_t add_ptx(struct code *code, const char *line)
{
    char *copy = string_copy(line);
    for (char *tab = copy; tab && (tab = strchr(tab, '\t'));)
        *tab = ' ';
    code->failed |= !copy;
    /* A function's first instruction has only the brace that opens it. */
    const uint32_t id = code_add_text(code, copy && copy[strspn(copy, " {}")] ? string_trim(copy) : NULL);
    free(copy);
    return id;
}

uint32_t ncu_modules_instruction(struct ncu_modules *modules, uint32_t function, int64_t offset)
{
    const int64_t key[] = {function, offset};
    uint32_t *slot = slot_of(modules, &modules->instructions, key, sizeof key);
    if (!slot || *slot != NO_CODE)
        return slot ? *slot : NO_CODE;
    const struct located *located = (const struct located *)modules->functions.items + function;
    const struct cubin_function *found = located->in_cubin;
    const struct cubin *cubin = module_at(modules, located->module)->cubin;
    uint32_t place = NO_CODE;
    uint32_t ptx = NO_CODE;
    if (found && (uint64_t)offset < found->size) {
        place = place_of(modules, located->module,
                         line_table_find(&cubin->lines, found->section, found->start + (uint64_t)offset));
        ptx = add_ptx(modules->code, cubin_ptx(cubin, found, (uint64_t)offset));
    }
    return *slot = CODE_ADD(modules->code, instructions, function, place, ptx, NO_CODE, offset);
}

void ncu_modules_free(struct ncu_modules *modules)
{
    for (uint32_t i = 0; i < modules->list.keys.count; i++) {
        struct module *module = module_at(modules, i);
        if (module->cubin)
            cubin_free(module->cubin);
        free(module->cubin);
        text_free(&module->binary);
        keyed_free(&module->symbols);
        keyed_free(&module->texts);
        keyed_free(&module->spelled);
    }
    keyed_free(&modules->list);
    keyed_free(&modules->functions);
    keyed_free(&modules->instructions);
    keyed_free(&modules->places);
    keyed_free(&modules->known_files);
}
