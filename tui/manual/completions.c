/* The tables of the completions, as lines that bash and zsh read alike. The templates say what the variables mean. */
#include "cli/commands.h"
#include "manual/manual.h"

/* As 'NAME:MEANING', on one line. */
static void add_described(struct text *out, const char *prefix, const char *name, const char *meaning)
{
    struct text entry = {0};
    text_printf(&entry, "%s%s:", prefix, name);
    for (const char *at = meaning; *at; at++)
        text_append(&entry, *at == '\n' ? " " : at, 1);
    text_add(out, "        ");
    text_add_shell_word(out, text_string(&entry));
    text_add_char(out, '\n');
    out->failed |= entry.failed;
    text_free(&entry);
}

void add_shell_commands(struct text *out)
{
    for (const struct command_spec *const *command = commands + 1; *command; command++)
        add_described(out, "", (*command)->name, (*command)->summary);
}

/* The explorer has no case, since it has no name: the templates complete it as they do analyze. */
void add_shell_options(struct text *out)
{
    for (const struct command_spec *const *command = commands + 1; *command; command++) {
        text_printf(out, "    %s) flags=(\n", (*command)->name);
        for (const struct option_spec *option = NULL; (option = command_next_option(*command, option));) {
            add_described(out, "--", option->name, option->help);
            if (option->letter)
                add_described(out, "-", (const char[]){option->letter, '\0'}, option->help);
        }
        text_add(out, "        ) ;;\n");
    }
}

static const char *fallback_of(enum value_kind kind)
{
    if (kind == VALUE_FILE || kind == VALUE_RULE_SET || kind == VALUE_THEME || kind == VALUE_COLLECTOR)
        return "file";
    return kind == VALUE_FOLDER ? "folder" : kind == VALUE_PROGRAM ? "program" : "none";
}

static void add_settings(struct text *out, enum value_kind kind, const struct option_spec *option)
{
    struct text names = {0};
    values_list(kind, option, &names);
    text_printf(out, ") kind=%s", fallback_of(kind));
    if (names.length > 0) {
        text_add(out, " names=");
        text_add_shell_word(out, text_string(&names));
    }
    if (option && (option_takes_list(option) || option_value_is_optional(option)))
        text_add(out, option_takes_list(option) ? " count=many" : " count=optional");
    text_add(out, " ;;\n");
    out->failed |= names.failed;
    text_free(&names);
}

void add_shell_values(struct text *out)
{
    for (const struct command_spec *const *each = commands + 1; *each; each++) {
        const struct command_spec *command = *each;
        text_printf(out, "    '%s '", command->name);
        add_settings(out, command->word_kind, NULL);
        text_printf(out, "    '%s --'", command->name);
        add_settings(out, command->runs_program ? VALUE_PROGRAM : command->word_kind, NULL);
        for (const struct option_spec *option = NULL; (option = command_next_option(command, option));) {
            if (!option->argument)
                continue;
            text_printf(out, "    '%s --%s'", command->name, option->name);
            if (option->letter)
                text_printf(out, " | '%s -%c'", command->name, option->letter);
            add_settings(out, option->kind, option);
        }
    }
}
