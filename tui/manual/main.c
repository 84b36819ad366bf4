/* make_manual OUTPUT TEMPLATE...: joins the templates, and fills in each line that is a mark such as @KEYS@. */
#include <stdlib.h>
#include <string.h>

#include "base/array.h"
#include "manual/manual.h"
#include "output/sink.h"

static const struct {
    const char *line;
    void (*add)(struct text *out);
} marks[] = {
    {"@TITLE@\n", add_man_title},
    {"@SYNOPSIS@\n", add_man_synopsis},
    {"@COMMANDS@\n", add_man_commands},
    {"@KEYS@\n", add_man_keys},
    {"@COMMAND_LIST@\n", add_shell_commands},
    {"@OPTION_CASES@\n", add_shell_options},
    {"@VALUE_CASES@\n", add_shell_values},
};

static bool fill(const char *path, struct text *out, struct error *err)
{
    FILE *template = fopen(path, "r");
    if (!template)
        return error_set(err, "cannot read %s", path);
    char *line = NULL;
    size_t capacity = 0;
    bool ok = true;
    while (ok && getline(&line, &capacity, template) >= 0) {
        size_t mark = 0;
        while (mark < COUNT_OF(marks) && strcmp(line, marks[mark].line) != 0)
            mark++;
        if (mark < COUNT_OF(marks))
            marks[mark].add(out);
        else
            text_add(out, line);
        ok = mark < COUNT_OF(marks) || line[0] != '@' || error_set(err, "%s has an unknown mark: %s", path, line);
    }
    free(line);
    fclose(template);
    return ok;
}

int main(int argc, char **argv)
{
    /* The rules and themes of whoever builds must not get in. */
    unsetenv("HOME");
    unsetenv("XDG_CONFIG_HOME");
    struct text content = {0};
    struct error err;
    bool ok = argc > 2 || error_set(&err, "give an output and its templates");
    for (int i = 2; ok && i < argc; i++)
        ok = fill(argv[i], &content, &err);
    ok = ok && sink_write_whole(argv[1], &content, &err);
    text_free(&content);
    if (!ok)
        fprintf(stderr, "make_manual: %s\n", err.message);
    return ok ? EXIT_SUCCESS : EXIT_FAILURE;
}
