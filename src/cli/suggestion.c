#include "cli/suggestion.h"

#include <ctype.h>
#include <stdio.h>
#include <string.h>

#include "base/array.h"

enum { LONGEST_WORD = 40, SHORTEST_PART = 3, MOST_SLIPS = 2, UNLIKE = 1000 };

struct word {
    char text[LONGEST_WORD + 1];
};

/* Without its leading dashes or its value, in lower case, and with dashes for underscores. */
static struct word plain(const char *text)
{
    struct word word;
    text += strspn(text, "-");
    snprintf(word.text, sizeof word.text, "%.*s", (int)strcspn(text, "="), text);
    for (char *c = word.text; *c; c++)
        *c = *c == '_' ? '-' : (char)tolower((unsigned char)*c);
    return word;
}

/* The edit distance between two words. */
static size_t slips_between(const char *first, const char *second)
{
    size_t row[LONGEST_WORD + 1];
    const size_t length = strlen(second);
    for (size_t i = 0; i <= length; i++)
        row[i] = i;
    for (const char *letter = first; *letter; letter++) {
        size_t diagonal = row[0]++;
        for (size_t i = 1; i <= length; i++) {
            const size_t changed = diagonal + (*letter != second[i - 1]);
            diagonal = row[i];
            row[i] = MIN(changed, MIN(row[i], row[i - 1]) + 1);
        }
    }
    return row[length];
}

/* Lower is closer. A typo ranks before a partial name, and a short word may have only one typo. */
static size_t distance(const char *typed, const char *name)
{
    const struct word ours = plain(name);
    const struct word theirs = plain(typed);
    const size_t length = strlen(theirs.text);
    const size_t slips = slips_between(theirs.text, ours.text);
    if (length > 1 && slips <= (length > SHORTEST_PART ? MOST_SLIPS : 1))
        return slips;
    return length >= SHORTEST_PART && strstr(ours.text, theirs.text) ? MOST_SLIPS + slips : UNLIKE;
}

const struct option_spec *suggest_option(const struct command_spec *command, const char *word)
{
    const struct option_spec *best = NULL;
    size_t nearest = UNLIKE;
    for (const struct option_spec *option = NULL; (option = command_next_option(command, option));) {
        const size_t own = distance(word, option->name);
        best = own < nearest ? option : best;
        nearest = MIN(nearest, own);
    }
    return best;
}

const struct command_spec *suggest_command(const struct command_spec *const *commands, const char *word)
{
    while (*commands && distance(word, (*commands)->name) > MOST_SLIPS)
        commands++;
    return *commands;
}
