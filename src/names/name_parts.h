/* Takes a demangled C++ kernel name apart. It knows the spellings of both NVIDIA's and GNU's demanglers. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

enum word_kind {
    WORD_NUMBER,
    WORD_FLAG,      /* true or false */
    WORD_DATA_TYPE, /* in its short spelling: bf16 */
    WORD_PLUMBING,  /* containers, wrappers and the like, which say nothing of the work */
    WORD_NAME,      /* any other identifier: a functor, an operation, a traits class */
};

/* Points into the name, or at a string literal. */
struct word {
    const char *text;
    size_t length;
    enum word_kind kind;
};

struct name_parts {
    bool is_cpp;          /* false for a name such as "[CUDA memset]", which has only `function` */
    struct word scope;    /* the innermost namespace; may be empty */
    struct word function; /* without return type, namespaces and arguments */

    /* The template arguments, flattened and without namespaces, followed by the parameter types. */
    struct word *words;
    size_t template_word_count, word_count, capacity;
};

/* False when memory runs out. Free `parts->words` either way. */
bool name_parts_parse(const char *name, struct name_parts *parts);
/* Sets `scope` and `function` if the name is still mangled, and has not been cut short before they end. */
void name_parts_of_mangled(const char *name, struct name_parts *parts);

/* Offsets in a name. Any return type lies before `start`, and any template arguments from `end` to `parameters`. */
struct own_name {
    size_t start, end, parameters;
};

/* The function with its namespaces. It is also found in names that are still mangled, or are not C++. */
struct own_name own_name_find(const char *name);

bool word_is(struct word word, const char *text);
bool word_is_among(struct word word, const char *const *texts, size_t count);
