#include "cli/tool_options.h"

#include "base/array.h"
#include "base/text.h"
#include "cli/console.h"

#include <string.h>

enum { HELP_COLUMN = 30 };

/* Sets `value` to what the word holds after the option, or NULL. */
static size_t find_option(const struct tool *tool, const char *word, const char **value)
{
    const bool is_long = word[1] == '-';
    const size_t length = is_long ? strcspn(word, "=") : 2;
    *value = word[length] ? word + length + is_long : NULL;
    size_t place = 0;
    for (; place < tool->option_count; place++) {
        const struct tool_option *option = &tool->options[place];
        if (is_long ? strlen(option->name) == length - 2 && strncmp(option->name, word + 2, length - 2) == 0
                    : option->letter == word[1])
            break;
    }
    return place;
}

static bool is_flag(const char *word)
{
    return word[0] == '-' && word[1] && word[1] != ','; /* "-,vllm,llama,0" is a run on standard input */
}

/* Moves `at` past the option's value, if that is a word of its own. */
static bool take_option(const struct tool *tool, char **argv, int *at, struct tool_value *out, struct error *err)
{
    const char *word = argv[*at];
    out->option = find_option(tool, word, &out->text);
    if (out->option == tool->option_count)
        return error_set(err, "unknown option %.*s", (int)strcspn(word, "="), word);
    const char *argument = tool->options[out->option].argument;
    if (!argument)
        return !out->text || error_set(err, "--%s takes no value", tool->options[out->option].name);
    if (!out->text && argv[*at + 1] && !is_flag(argv[*at + 1]))
        out->text = argv[++*at];
    return out->text || argument[0] == '[' || error_set(err, "%s needs a value", word);
}

bool tool_parse(const struct tool *tool, int argc, char **argv, struct tool_arguments *out, struct error *err)
{
    *out = (struct tool_arguments){.values = array_new((size_t)argc, sizeof *out->values)};
    bool ok = out->values || error_no_memory(err);
    for (int at = 1; ok && at < argc && !out->rest; at++) {
        const struct tool_value *last = out->count > 0 ? &out->values[out->count - 1] : NULL;
        const char *argument = last ? tool->options[last->option].argument : NULL;
        if (strcmp(argv[at], "--") == 0)
            out->rest = argv + at + 1;
        else if (strcmp(argv[at], "--help") == 0 || strcmp(argv[at], "-h") == 0)
            out->wants_help = true;
        else if (is_flag(argv[at]))
            ok = take_option(tool, argv, &at, &out->values[out->count++], err);
        else if (argument && strstr(argument, "..."))
            out->values[out->count++] = (struct tool_value){last->option, argv[at]};
        else
            ok = error_set(err, "\"%s\" belongs to no option", argv[at]);
    }
    return ok;
}

void tool_print_help(const struct tool *tool, FILE *out)
{
    fprintf(out, "%s\n", tool->usage);
    for (const struct tool_option *option = tool->options; option < tool->options + tool->option_count; option++) {
        if (option->heading)
            fprintf(out, "%s%s:\n", option > tool->options ? "\n" : "", option->heading);
        int width = option->letter ? fprintf(out, "  -%c, ", option->letter) : fprintf(out, "      ");
        width += fprintf(out, "--%s %s", option->name, option->argument ? option->argument : "");
        if (width >= HELP_COLUMN) {
            fputc('\n', out);
            width = 0;
        }
        for (const char *line = option->help; *line; line += strcspn(line, "\n"), line += *line == '\n', width = 0)
            fprintf(out, "%*s%.*s\n", HELP_COLUMN - width, "", (int)strcspn(line, "\n"), line);
    }
}

int tool_refuse(const struct tool *tool, const struct error *err)
{
    console_say("%s (see gpuscope %s --help)", err->message, tool->name);
    return STATUS_USAGE;
}

bool tool_has(const struct tool_arguments *arguments, size_t option)
{
    bool found = false;
    for (size_t i = 0; i < arguments->count; i++)
        found |= arguments->values[i].option == option;
    return found;
}

const char *tool_value(const struct tool_arguments *arguments, size_t option)
{
    const char *text = NULL;
    for (size_t i = 0; i < arguments->count; i++)
        text = arguments->values[i].option == option ? arguments->values[i].text : text;
    return text;
}
