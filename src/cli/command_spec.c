#include "cli/command_spec.h"

#include <string.h>

enum { HELP_COLUMN = 30, HELP_WIDTH = 50 };

bool command_accepts(const struct command_spec *command, const struct option_spec *option)
{
    return !command->use || option->use & command->use;
}

const struct option_spec *command_next_option(const struct command_spec *command, const struct option_spec *option)
{
    const struct option_spec *const end = command->options + command->option_count;
    option = option ? option + 1 : command->options;
    while (option < end && (!command_accepts(command, option) || !option->help))
        option++;
    return option < end ? option : NULL;
}

bool option_takes_list(const struct option_spec *option)
{
    return option->argument && strstr(option->argument, "...");
}

bool option_value_is_optional(const struct option_spec *option)
{
    return option->argument && option->argument[0] == '[';
}

static void print_option(const struct option_spec *option, FILE *out)
{
    int width = option->letter ? fprintf(out, "  -%c, ", option->letter) : fprintf(out, "      ");
    width +=
        fprintf(out, "--%s%s%s", option->name, option->argument ? " " : "", option->argument ? option->argument : "");
    if (width >= HELP_COLUMN) {
        fputc('\n', out);
        width = 0;
    }
    for (const char *line = option->help; *line; line += *line != '\0', width = 0) {
        size_t length = strcspn(line, "\n");
        const char *blank = length > HELP_WIDTH ? memrchr(line, ' ', HELP_WIDTH + 1) : NULL;
        length = blank ? (size_t)(blank - line) : length;
        fprintf(out, "%*s%.*s\n", HELP_COLUMN - width, "", (int)length, line);
        line += length;
    }
}

void command_print_help(const struct command_spec *command, FILE *out)
{
    const struct option_spec *const first = command_next_option(command, NULL);
    fprintf(out, "%s\n", command->usage);
    for (const struct option_spec *option = first; option; option = command_next_option(command, option)) {
        if (option->heading)
            fprintf(out, "%s%s:\n", option == first ? "" : "\n", option->heading);
        print_option(option, out);
    }
    if (command->closing)
        fprintf(out, "\n%s", command->closing);
}
