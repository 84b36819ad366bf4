#include "names/short_name.h"

#include <stdlib.h>
#include <string.h>

#include "base/array.h"
#include "base/interner.h"
#include "base/text.h"
#include "names/name_parts.h"

enum {
    MAX_ADDED_WORDS = 4, /* to tell look-alikes apart; past that, the kernel id does it */
    MAX_SHOWN_WORDS = 2 + MAX_ADDED_WORDS,
    NO_WORD = -1,
};

/* A short name in the making. */
struct draft {
    struct name_parts parts;
    struct word title;
    struct word variant;           /* what the title leaves out of the function's name, once that is needed */
    size_t shown[MAX_SHOWN_WORDS]; /* places in parts.words */
    size_t shown_count;
    struct text text;
};

/* Functions that only launch their first template argument, which is the real name. */
static const char *const launchers[] = {"Kernel",        "Kernel2", "Kernel3D",   "device_kernel",
                                        "_kernel_agent", "kentry",  "run_global", "static_kernel"};

/* Functions whose namespace says what they are. */
static const char *const bland_names[] = {"kernel", "run", "main", "impl", "apply", "dispatch", "combine"};

static struct word without_prefix(struct word word, const char *prefix)
{
    const size_t length = strlen(prefix);
    if (word.length > length && memcmp(word.text, prefix, length) == 0) {
        word.text += length;
        word.length -= length;
    }
    return word;
}

static struct word without_suffix(struct word word, const char *suffix)
{
    const size_t length = strlen(suffix);
    if (word.length > length && memcmp(word.text + word.length - length, suffix, length) == 0)
        word.length -= length;
    return word;
}

/* "direct_copy_kernel_cuda" is "direct_copy". */
static struct word without_boilerplate(struct word word)
{
    static const char *const suffixes[] = {"_out", "_impl", "_cuda", "_kernel", "_cuda", "CUDAKernelImpl"};
    for (size_t i = 0; i < COUNT_OF(suffixes); i++)
        word = without_suffix(word, suffixes[i]);
    return without_prefix(without_prefix(word, "CUDAFunctor_"), "CUDAFunctor");
}

static long find_word(const struct name_parts *parts, size_t from, enum word_kind kind)
{
    for (size_t i = from; i < parts->template_word_count; i++) {
        if (parts->words[i].kind == kind)
            return (long)i;
    }
    return NO_WORD;
}

/* Index types come first in many signatures, so a floating-point type says more. */
static long find_data_type(const struct name_parts *parts, size_t from)
{
    const long first = find_word(parts, from, WORD_DATA_TYPE);
    for (long i = first; i != NO_WORD; i = find_word(parts, (size_t)i + 1, WORD_DATA_TYPE)) {
        if (parts->words[i].text[0] != 'i' && !word_is(parts->words[i], "bool"))
            return i;
    }
    return first;
}

static void show(struct draft *draft, long place)
{
    for (size_t i = 0; i < draft->shown_count; i++) {
        if ((long)draft->shown[i] == place)
            return;
    }
    if (place != NO_WORD && draft->shown_count < MAX_SHOWN_WORDS)
        draft->shown[draft->shown_count++] = (size_t)place;
}

static bool contains(struct word word, const char *part)
{
    return memmem(word.text, word.length, part, strlen(part)) != NULL;
}

/* A functor names the work. A class of settings does not, and its first number (a tile or head size) says more. */
static bool names_settings(struct word word)
{
    static const char *const signs[] = {
        "raits" /* matches Traits and traits */, "Param", "Policy", "Config", "Collective", "Problem", "Shape"};
    for (size_t i = 0; i < COUNT_OF(signs); i++) {
        if (contains(word, signs[i]))
            return true;
    }
    return false;
}

/* AMD's GEMMs spell out a hundred settings, of which the layout, the types and the tile say the most. */
static void shorten_tensile(struct draft *draft)
{
    const char *name = draft->title.text;
    const char *tile = strstr(name, "Cijk_") ? strstr(name, "_MT") : NULL;
    if (!tile)
        return;
    const char *padding = strstr(name, "_UserArgs");
    draft->title.length = (size_t)((padding && padding < tile ? padding : tile) - name);
    draft->variant = (struct word){tile + 1, strcspn(tile + 1, "_"), WORD_NAME};
}

static void choose_words(struct draft *draft)
{
    const struct name_parts *parts = &draft->parts;
    draft->title = parts->function;
    if (!parts->is_cpp) {
        shorten_tensile(draft);
        return;
    }
    size_t from = 0;
    long name = find_word(parts, 0, WORD_NAME);
    if (name != NO_WORD && word_is_among(parts->function, launchers, COUNT_OF(launchers))) {
        draft->title = parts->words[name];
        from = (size_t)name + 1;
        name = find_word(parts, from, WORD_NAME);
    }
    if (contains(draft->title, "elementwise_kernel"))
        draft->title = (struct word){"elementwise", strlen("elementwise"), WORD_NAME};
    draft->title = without_boilerplate(draft->title);
    const bool names_work = name != NO_WORD && !names_settings(parts->words[name]);
    show(draft, names_work ? name : find_word(parts, from, WORD_NUMBER));
    show(draft, find_data_type(parts, from));
}

static void write_draft(struct draft *draft)
{
    struct text *text = &draft->text;
    text_truncate(text, 0);
    if (draft->parts.scope.length > 0 && word_is_among(draft->title, bland_names, COUNT_OF(bland_names))) {
        text_append(text, draft->parts.scope.text, draft->parts.scope.length);
        text_add(text, "::");
    }
    text_append(text, draft->title.text, draft->title.length);
    for (size_t i = 0; i < draft->shown_count; i++) {
        const struct word word = without_boilerplate(draft->parts.words[draft->shown[i]]);
        text_add_char(text, i == 0 ? '<' : ',');
        text_append(text, word.text, word.length);
    }
    if (draft->variant.length > 0) {
        text_add_char(text, draft->shown_count == 0 ? '<' : ',');
        text_append(text, draft->variant.text, draft->variant.length);
    }
    text_add(text, draft->shown_count + draft->variant.length > 0 ? ">" : "");
}

static bool same_word_at(const struct name_parts *a, const struct name_parts *b, size_t place)
{
    return place < a->word_count && place < b->word_count && a->words[place].length == b->words[place].length &&
           memcmp(a->words[place].text, b->words[place].text, a->words[place].length) == 0;
}

/* Kernels that share one short name. */
struct look_alikes {
    uint32_t first, count;
    size_t agreed;      /* how many first words they all share */
    bool same_function; /* false if shortening made different functions look alike */
};

/* Sorts the drafts into sets: sets[set_of[i]] is that of drafts[i]. Returns how many there are, or 0 without memory. */
static uint32_t find_look_alikes(struct draft *drafts, uint32_t count, struct look_alikes *sets, uint32_t *set_of)
{
    struct interner texts = {0};
    bool ok = true;
    for (uint32_t i = 0; ok && i < count; i++) {
        const uint32_t known = texts.count;
        const struct name_parts *parts = &drafts[i].parts;
        write_draft(&drafts[i]);
        ok = !drafts[i].text.failed &&
             interner_add(&texts, text_string(&drafts[i].text), drafts[i].text.length, &set_of[i]);
        if (!ok)
            break;
        struct look_alikes *set = &sets[set_of[i]];
        if (set_of[i] == known)
            *set = (struct look_alikes){i, 0, parts->word_count, true};
        const struct name_parts *first = &drafts[set->first].parts;
        size_t agreed = 0;
        while (agreed < set->agreed && same_word_at(first, parts, agreed))
            agreed++;
        set->agreed = agreed;
        set->same_function &= first->function.length == parts->function.length &&
                              memcmp(first->function.text, parts->function.text, parts->function.length) == 0;
        set->count++;
    }
    const uint32_t set_count = ok ? texts.count : 0;
    interner_free(&texts);
    return set_count;
}

static void tell_apart(struct draft *draft, const struct look_alikes *set, bool may_add_variant)
{
    const struct name_parts *parts = &draft->parts;
    if (set->count == 1)
        return;
    if (!set->same_function && may_add_variant && word_is(draft->title, "elementwise")) {
        /* PyTorch runs one functor through vectorized_, unrolled_ and plain elementwise_kernel. */
        const struct word variant = without_suffix(without_boilerplate(parts->function), "_elementwise");
        if (!word_is(variant, "elementwise"))
            draft->variant = without_prefix(variant, "elementwise_kernel_");
        return;
    }
    size_t place = set->agreed;
    while (place + 1 < parts->word_count && word_is(parts->words[place], "const"))
        place++;
    if (place < parts->word_count)
        show(draft, (long)place);
}

static bool settle(struct kernel *kernels, struct draft *drafts, uint32_t count)
{
    struct look_alikes *sets = array_new(count, sizeof *sets);
    uint32_t *set_of = array_new(count, sizeof *set_of);
    uint32_t set_count = sets && set_of ? find_look_alikes(drafts, count, sets, set_of) : 0;
    for (int round = 0; round < MAX_ADDED_WORDS && set_count > 0 && set_count < count; round++) {
        for (uint32_t i = 0; i < count; i++)
            tell_apart(&drafts[i], &sets[set_of[i]], round == 0);
        set_count = find_look_alikes(drafts, count, sets, set_of);
    }
    bool ok = set_count > 0;
    for (uint32_t i = 0; ok && i < count; i++) {
        if (sets[set_of[i]].count > 1)
            text_printf(&drafts[i].text, " #%u", kernels[i].id);
        kernels[i].short_name = text_take(&drafts[i].text);
        ok = kernels[i].short_name != NULL;
    }
    free(sets);
    free(set_of);
    return ok;
}

bool short_names_assign(struct kernel *kernels, uint32_t count)
{
    struct draft *drafts = array_new(count, sizeof *drafts);
    if (!drafts)
        return false;
    bool ok = true;
    for (uint32_t i = 0; ok && i < count; i++) {
        ok = name_parts_parse(kernels[i].name, &drafts[i].parts);
        name_parts_of_mangled(kernels[i].name, &drafts[i].parts);
        choose_words(&drafts[i]);
    }
    ok = ok && settle(kernels, drafts, count);
    for (uint32_t i = 0; i < count; i++) {
        free(drafts[i].parts.words);
        text_free(&drafts[i].text);
    }
    free(drafts);
    return ok;
}
