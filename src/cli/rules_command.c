#include <stdlib.h>
#include <string.h>

#include "cli/commands.h"
#include "cli/console.h"
#include "config/resource.h"
#include "names/demangle.h"
#include "os/folder.h"

static bool classify_lines(const char *wanted, struct error *err)
{
    struct rules *rules = NULL;
    char *line = NULL;
    size_t capacity = 0;
    bool ok = rules_load(wanted, &rules, err);
    while (ok && !ferror(stdout) && getline(&line, &capacity, stdin) >= 0) {
        struct verdict verdict;
        char *name = demangle(string_trim(line));
        ok = name ? rules_classify(rules, name, &verdict, err) : error_no_memory(err);
        if (ok)
            console_print("%s\n", rules->categories[verdict.category]);
        free(name);
    }
    free(line);
    rules_free(rules);
    return ok && (!ferror(stdin) || error_set(err, "cannot read standard input"));
}

/* A set from JSON comes out as INI. */
static bool print_set(const char *wanted, struct error *err)
{
    struct resource file = {0};
    struct rules *rules = NULL;
    const bool is_valid = rules_load(wanted, &rules, err);
    const bool is_json = is_valid && name_find_ending(rules->list->origin, ".json");
    for (size_t i = 0; is_json && i < rules->count; i++)
        console_print("%s[%s]\nmatch = %s\n", i > 0 ? "\n" : "", rules->categories[rules->list[i].category],
                      rules->list[i].expression);
    rules_free(rules);
    if (!is_valid && strcasestr(wanted, ".json"))
        return false;
    if (!is_json && !resource_load("rules", wanted, &file, err))
        return false;
    console_print("%s", is_json ? "" : file.content);
    resource_free(&file);
    return true;
}

static bool list_sets(struct error *err)
{
    struct text names = {0};
    struct interner sets = {0};
    bool ok = rules_name_sets(NULL, &sets, err);
    resource_join_names(&sets, "\n", &names);
    interner_free(&sets);
    ok = ok && (!names.failed || error_no_memory(err));
    if (ok)
        console_print("%s\n", text_string(&names));
    text_free(&names);
    return ok;
}

int rules_command(const struct options *options)
{
    const char *wanted = options->request.path_count > 0 ? options->request.paths[0] : options->request.rules;
    struct error err;
    bool ok = false;
    if (options->classify)
        ok = classify_lines(wanted, &err);
    else if (options->request.path_count > 0 || strcmp(wanted, DEFAULT_RULES) != 0)
        ok = print_set(wanted, &err);
    else
        ok = list_sets(&err);
    return ok ? STATUS_DONE : console_fail(&err);
}
