#include "collect/given_options.h"

#include <stdlib.h>
#include <string.h>

#include "base/list.h"
#include "format/source.h"
#include "os/paths.h"

/* What follows the option's name in `word`, or NULL if that is another. */
static const char *after_name(const char *word, struct option_name name)
{
    if (name.letter && word[0] == '-' && word[1] == name.letter)
        return word + 2;
    if (!string_starts_with(word, "--"))
        return NULL;
    word += 2;
    const size_t length = strcspn(word, "=");
    /* --trace is an option itself, and not short for --trace-fork-before-exec. */
    const bool is_other = list_has("trace", " ", word, length) && strlen(name.word) != length;
    return length > 0 && !is_other && strncmp(word, name.word, length) == 0 ? word + length : NULL;
}

const char *given_value(char *const *words, struct option_name name)
{
    for (; words && *words; words++) {
        const char *rest = after_name(*words, name);
        if (rest)
            return *rest ? rest + (*rest == '=') : words[1] ? words[1] : "";
    }
    return NULL;
}

void given_gather(char *const *words, struct invocation *out)
{
    const char *path = given_value(words, (struct option_name){"command-file", 0});
    char *content = NULL;
    struct error ignored; /* nsys will say what is wrong with it */
    invocation_add_all(out, words);
    if (!path || !path_can_be_reread(path) || !source_read_text(path, &content, &ignored))
        return;
    for (char *rest = content, *line = NULL; (line = string_next_line(&rest));) {
        for (struct list_item word = {.text = line}; list_next(&word, " \t") && word.text[0] != '#';)
            invocation_add(out, "%.*s", (int)word.length, word.text);
    }
    free(content);
}
