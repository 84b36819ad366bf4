/* The parts of gpuscope.1 that come from tables, in roff. */
#include <string.h>

#include "cli/commands.h"
#include "input/actions.h"
#include "manual/manual.h"

/* Without its escape, each of these may be set as a look-alike that no shell takes. */
static void add_escaped(struct text *out, const char *text, size_t length)
{
    static const char specials[] = "\\-'`\"~^";
    static const char *const escapes[] = {"\\e", "\\-", "\\(aq", "\\(ga", "\\(dq", "\\(ti", "\\(ha"};
    if (length > 0 && text[0] == '.')
        text_add(out, "\\&");
    for (size_t i = 0; i < length; i++) {
        const char *special = strchr(specials, text[i]);
        if (special)
            text_add(out, escapes[special - specials]);
        else
            text_append(out, text[i] == '\n' ? " " : &text[i], 1);
    }
}

static void add_between(struct text *out, const char *before, const char *text, const char *after)
{
    text_add(out, before);
    add_escaped(out, text, strlen(text));
    text_add(out, after);
}

void add_man_title(struct text *out)
{
    text_add(out, ".TH GPUSCOPE 1 \"\" \"gpuscope " GPUSCOPE_VERSION "\" \"User Commands\"\n");
}

void add_man_synopsis(struct text *out)
{
    for (const struct command_spec *const *command = commands; *command; command++) {
        add_between(out, *(*command)->name ? "\\fBgpuscope " : "\\fBgpuscope", (*command)->name, "\\fR");
        add_between(out, " ", (*command)->synopsis, command[1] ? "\n.br\n" : "\n");
    }
}

/* Indented lines keep their layout, and start further left so that they still fit 80 columns. */
static void add_usage(struct text *out, const char *usage)
{
    bool was_indented = false;
    for (const char *line = usage; *line; line += strcspn(line, "\n") + 1) {
        const size_t indent = strspn(line, " ");
        if (was_indented != (indent > 0))
            text_add(out, was_indented ? ".fi\n.RE\n" : ".RS -3\n.nf\n");
        was_indented = indent > 0;
        add_escaped(out, line + indent, strcspn(line + indent, "\n"));
        text_add(out, *line == '\n' ? ".PP\n" : "\n");
    }
    text_add(out, was_indented ? ".fi\n.RE\n" : "");
}

static void add_option(struct text *out, const struct option_spec *option)
{
    if (option->heading)
        add_between(out, ".SS ", option->heading, "\n");
    text_add(out, ".TP\n");
    if (option->letter)
        text_printf(out, "\\fB\\-%c\\fR, ", option->letter);
    add_between(out, "\\fB\\-\\-", option->name, "\\fR");
    if (option->argument)
        add_between(out, " \\fI", option->argument, "\\fR");
    add_between(out, "\n", option->help, "\n");
}

void add_man_commands(struct text *out)
{
    for (const struct command_spec *const *each = commands; *each; each++) {
        const struct command_spec *command = *each;
        if (*command->name && command->has_explorers_help)
            continue;
        if (*command->name)
            text_printf(out, ".SH gpuscope %s\n", command->name);
        add_usage(out, command->usage);
        if (!*command->name)
            text_add(
                out,
                ".SH OPTIONS\nThese are for the explorer and \\fBanalyze\\fR. No long option can be abbreviated.\n");
        for (const struct option_spec *option = NULL; (option = command_next_option(command, option));)
            add_option(out, option);
    }
}

void add_man_keys(struct text *out)
{
    for (const struct action *action = actions; action < actions + action_count;) {
        struct text keys = {0};
        const struct action *next = action_spell_keys(action, &keys);
        if (action->heading)
            add_between(out, ".PD\n.SS ", action->heading, "\n.PD 0\n");
        add_between(out, ".TP 16\n\\fB", text_string(&keys), "\\fR\n");
        add_between(out, "", action->help, "\n");
        out->failed |= keys.failed;
        text_free(&keys);
        action = next;
    }
    text_add(out, ".PD\n");
}
