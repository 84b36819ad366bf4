/* Keeps the work that was launched inside certain modules, and the backward work that leads back to them. */
#include <stdlib.h>
#include <string.h>

#include "base/pattern.h"
#include "host/python_stacks.h"
#include "query/filters/common.h"

struct marks {
    const struct python_stacks *stacks;
    uint8_t *by_node;
    struct pattern *pattern;
    struct text path;
};

static bool check_names(const struct filter_check *check, struct error *err)
{
    const struct python_stacks *stacks = profile_derived(check->profile, &python_stacks_derivation);
    struct text lack = {0};
    const bool ok = !stacks || !stacks_explain_lack(stacks, &lack) || error_set(err, "%s", text_string(&lack));
    text_free(&lack);
    return ok;
}

static bool mark_if_found(const struct marks *marks, uint32_t node, const char *subject, struct error *err)
{
    struct pattern_match match = {.found = marks->by_node[node]};
    const bool ok = match.found || pattern_search(marks->pattern, subject, &match, err);
    marks->by_node[node] = match.found;
    return ok;
}

static bool mark_by_path(struct marks *marks, uint32_t place, enum module_naming outer, enum module_naming own,
                         struct error *err)
{
    const struct module_node *node = stacks_module(marks->stacks, place);
    text_truncate(&marks->path, 0);
    text_add(&marks->path, MODULE_PATH_ROOT);
    stacks_add_module_path(marks->stacks, node->parent, outer, &marks->path);
    text_add(&marks->path, node->parent == NO_PARENT ? "" : MODULE_PATH_SEPARATOR);
    text_add(&marks->path, stacks_text(marks->stacks, module_name(node, own)));
    return (!marks->path.failed || error_no_memory(err)) && mark_if_found(marks, place, marks->path.data, err) &&
           mark_if_found(marks, place, marks->path.data + strlen(MODULE_PATH_ROOT), err);
}

static bool is_marked(const void *context, uint32_t row)
{
    const struct marks *marks = context;
    return marks->by_node[stacks_module_of(marks->stacks, row)];
}

static bool keep_rows(const char *value, struct selection *selection, const struct progress *progress,
                      struct error *err)
{
    const struct python_stacks *stacks = profile_derived(selection->profile, &python_stacks_derivation);
    struct marks marks = {stacks, .by_node = array_new(stacks->module_nodes.count, 1)};
    const bool has_path = strchr(value, '>') != NULL;
    bool ok =
        (marks.by_node || error_no_memory(err)) && pattern_compile(value, PATTERN_SMART_CASE, &marks.pattern, err);
    /* These two are no modules, so a pattern must name them explicitly. */
    if (ok) {
        marks.by_node[UNATTRIBUTED] = strstr(value, "[unattributed") != NULL;
        marks.by_node[IN_NO_MODULE] = strstr(value, "[no module") != NULL;
    }
    for (uint32_t place = FIRST_REAL_MODULE; ok && place < stacks->module_nodes.count; place++) {
        const struct module_node *node = stacks_module(stacks, place);
        marks.by_node[place] = node->parent != NO_PARENT && marks.by_node[node->parent];
        ok = mark_if_found(&marks, place, stacks_text(stacks, node->class_name), err) &&
             mark_if_found(&marks, place, stacks_text(stacks, node->layer), err) &&
             (!has_path || (mark_by_path(&marks, place, NAME_CLASSES, NAME_CLASSES, err) &&
                            mark_by_path(&marks, place, NAME_CLASSES, NAME_LAYERS, err) &&
                            mark_by_path(&marks, place, NAME_LAYERS, NAME_LAYERS, err))) &&
             (!progress_cancelled(progress) || error_cancelled(err));
    }
    ok = ok && keep_rows_where(selection, is_marked, &marks, progress, err);
    pattern_free(marks.pattern);
    text_free(&marks.path);
    free(marks.by_node);
    return ok;
}

const struct filter_type module_filter = {
    .option = "module",
    .argument = "RE",
    .help = "work of an nn.Module whose class or layer matches",
    .label = "module",
    .binding = {'&', .help = "Modules by regex"},
    .prompt = "Module regex",
    .hint = PATTERN_HINT,
    .traits = FILTER_IS_PATTERN | FILTER_NEEDS_HOST,
    .needs = &python_stacks_derivation,
    .check_form = check_pattern,
    .check_names = check_names,
    .keep_rows = keep_rows,
};
