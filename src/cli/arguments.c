#include "cli/arguments.h"

#include <getopt.h>
#include <stdlib.h>
#include <string.h>

#include "base/array.h"
#include "base/text.h"
#include "cli/console.h"
#include "cli/suggestion.h"

/* What getopt_long returns, besides letters. */
enum { FOUND_WORD = 1, FOUND_FAULT = '?', FOUND_NO_VALUE = ':', FOUND_FIRST_NAME = 256 };

/* A command's table in the two forms that getopt_long reads. */
struct getopt_tables {
    struct text letters;
    struct option *names;
};

static bool fill_getopt_tables(const struct command_spec *command, struct getopt_tables *tables, struct error *err)
{
    /* "-" hands over plain words in order; ":" tells a missing value from an unknown option. */
    text_add(&tables->letters, "-:");
    struct option *name = tables->names = array_new(command->option_count + 1, sizeof *tables->names);
    for (size_t place = 0; name && place < command->option_count; place++) {
        const struct option_spec *option = &command->options[place];
        if (!command_accepts(command, option))
            continue;
        const int form = option_value_is_optional(option) ? optional_argument : required_argument;
        *name++ =
            (struct option){option->name, option->argument ? form : no_argument, NULL, FOUND_FIRST_NAME + (int)place};
        if (option->letter)
            text_printf(&tables->letters, "%c%s", option->letter, option->argument ? ":" : "");
    }
    return (tables->names && !tables->letters.failed) || error_no_memory(err);
}

/* Abbreviations are refused, because a new option with the same prefix would break them. */
static const struct option_spec *find_option(const struct command_spec *command, int found, const char *word)
{
    if (found >= FOUND_FIRST_NAME) {
        const struct option_spec *option = &command->options[found - FOUND_FIRST_NAME];
        return strcspn(word, "=") == strlen("--") + strlen(option->name) ? option : NULL;
    }
    for (size_t place = 0; found != 0 && place < command->option_count; place++) {
        if (command->options[place].letter == found && command_accepts(command, &command->options[place]))
            return &command->options[place];
    }
    return NULL;
}

/* "-" is standard input, and "-,vllm,llama,0" a run that is read from it. */
static bool is_flag(const char *word)
{
    return word[0] == '-' && word[1] && word[1] != ',';
}

/* getopt_long would parse a word such as "-,vllm,llama,0" as short options. */
static int scan_next(const struct getopt_tables *tables, int argc, char **argv)
{
    if (optind == 0 || is_flag(argv[optind]))
        return getopt_long(argc, argv, text_string(&tables->letters), tables->names, NULL);
    optarg = argv[optind++];
    return FOUND_WORD;
}

static bool refuse_unknown(const struct command_spec *command, const char *word, struct error *err)
{
    const struct option_spec *like = suggest_option(command, word);
    error_write(err, "unknown option %.*s", (int)strcspn(word, "="), word);
    if (like)
        error_append(err, "; did you mean --%s?", like->name);
    return false;
}

/* The option's place in the table, or that of the option which it stands for. */
static size_t place_of(const struct command_spec *command, const struct option_spec *option)
{
    for (size_t place = 0; option->synonym && place < command->option_count; place++) {
        if (strcmp(command->options[place].name, option->synonym) == 0)
            return place;
    }
    return (size_t)(option - command->options);
}

/* `words` starts at the one that holds the option. */
static bool take_option(struct arguments *out, int found, char *const *words, struct error *err)
{
    const struct command_spec *command = out->command;
    const bool is_faulty = found == FOUND_FAULT || found == FOUND_NO_VALUE;
    const struct option_spec *option = find_option(command, is_faulty ? optopt : found, words[0]);
    if (!option)
        return refuse_unknown(command, words[0], err);
    if (option->refusal && words[0][1] == '-')
        return error_set(err, "--%s: %s", option->name, option->refusal);
    if (option->refusal)
        return error_set(err, "-%c: %s", option->letter, option->refusal);
    if (found == FOUND_FAULT)
        return error_set(err, "--%s takes no value", option->name);
    const bool took_flag = optarg && optarg == words[1] && is_flag(optarg);
    if (found == FOUND_NO_VALUE || (command->is_stand_in && took_flag))
        return error_set(err, "%s needs a value", words[0]);
    if (strcmp(option->name, "help") == 0)
        out->wants_help = true;
    else
        out->values[out->count++] = (struct argument){place_of(command, option), optarg};
    return true;
}

static bool take_word(struct arguments *out, const char *word, struct error *err)
{
    size_t option = PLAIN_WORD;
    if (out->command->is_stand_in) {
        if (out->count == 0 || !option_takes_list(&out->command->options[out->values[out->count - 1].option]))
            return error_set(err, "\"%s\" belongs to no option%s", word,
                             out->command->runs_program ? "; put -- before the program" : "");
        option = out->values[out->count - 1].option;
    }
    out->values[out->count++] = (struct argument){option, word};
    return true;
}

bool arguments_scan(const struct command_spec *command, int argc, char **argv, struct arguments *out, struct error *err)
{
    *out = (struct arguments){.command = command};
    struct getopt_tables tables = {0};
    size_t capacity = 0; /* a word such as -qV holds several */
    bool ok = fill_getopt_tables(command, &tables, err);
    optind = 0; /* starts afresh */
    for (int at = 1; ok && at < argc && !out->rest; at = optind) {
        const int found = scan_next(&tables, argc, argv);
        if (found == -1)
            out->rest = argv + optind;
        else if (!array_reserve(&out->values, &capacity, out->count + 1, sizeof *out->values))
            ok = error_no_memory(err);
        else
            ok = found == FOUND_WORD ? take_word(out, optarg, err) : take_option(out, found, argv + at, err);
    }
    text_free(&tables.letters);
    free(tables.names);
    return ok;
}

bool arguments_have(const struct arguments *arguments, size_t option)
{
    bool found = false;
    for (size_t i = 0; i < arguments->count; i++)
        found |= arguments->values[i].option == option;
    return found;
}

const char *arguments_value(const struct arguments *arguments, size_t option)
{
    const char *text = NULL;
    for (size_t i = 0; i < arguments->count; i++)
        text = arguments->values[i].option == option ? arguments->values[i].text : text;
    return text;
}

int arguments_refuse(const struct arguments *arguments, const struct error *err)
{
    const char *name = arguments->command->has_explorers_help ? "" : arguments->command->name;
    console_say("%s (see gpuscope %s%s--help)", err->message, name, *name ? " " : "");
    return STATUS_USAGE;
}
