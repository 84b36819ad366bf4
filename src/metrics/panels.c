#include "metrics/panels.h"

#include <stdlib.h>
#include <string.h>

#include "base/array.h"
#include "base/number.h"
#include "format/source.h"
#include "metrics/panel_table.h"
#include "os/folder.h"
#include "os/paths.h"

enum { MAX_YAML_DEPTH = 100 };

struct translated {
    int64_t id;
    size_t place;
    char *ini;
};

char *panels_find_installed(void)
{
    static const char *const places[] = {"rocprofiler-compute/rocprof_compute_soc", "omniperf/omniperf_soc"};

    for (size_t i = 0; i < COUNT_OF(places); i++) {
        char *path = string_printf("%s/libexec/%s/analysis_configs", path_of_rocm(), places[i]);
        if (path && path_is_folder(path))
            return path;
        free(path);
    }
    return NULL;
}

static bool add_sources(const struct panel *panel, const yaml_node_t *sources, struct error *err)
{
    if (!sources || sources->type != YAML_SEQUENCE_NODE)
        return !*panel_text(sources) && (!sources || sources->type == YAML_SCALAR_NODE)
                   ? true
                   : panel_error(panel, sources, err, "`data source` is a list of tables");
    bool ok = true;
    /* The roofline and the PC samples are views of their own, so their sources add nothing. */
    for (const yaml_node_item_t *item = sources->data.sequence.items.start;
         ok && item < sources->data.sequence.items.top; item++) {
        const yaml_node_t *source = yaml_document_get_node(panel->document, *item);
        const yaml_node_t *metrics = panel_member(panel, source, "metric_table");
        const yaml_node_t *csv = panel_member(panel, source, "raw_csv_table");
        if (metrics || csv)
            ok = metrics ? panel_add_metric_table(panel, metrics, err) : panel_add_csv_table(panel, csv, err);
        else if (!panel_member(panel, source, "pc_sampling_table") && !panel_member(panel, source, "None") &&
                 source->type != YAML_SCALAR_NODE)
            text_printf(&panel->out->warnings, "%s:%zu: left out a table of an unknown kind\n", panel->path,
                        source->start_mark.line + 1);
    }
    return ok;
}

static bool read_collectables(struct panel *panel, struct error *err)
{
    const yaml_node_t *root = yaml_document_get_root_node(panel->document);
    const yaml_node_t *map = panel_member(panel, root, "collectables");
    if (!root || (map && map->type == YAML_SCALAR_NODE && !*panel_text(map)))
        return true;
    if (!map || map->type != YAML_MAPPING_NODE)
        return panel_error(panel, map ? map : root, err, "it needs `collectables`, a map from names to formulas");
    for (const yaml_node_pair_t *pair = map->data.mapping.pairs.start; pair < map->data.mapping.pairs.top; pair++) {
        const yaml_node_t *name = yaml_document_get_node(panel->document, pair->key);
        const char *formula =
            panel_text(panel_member(panel, yaml_document_get_node(panel->document, pair->value), "formula"));
        if (!*formula)
            return panel_error(panel, name, err, "a collectable needs a `formula`");
        if (!collectables_add(&panel->collectables, panel_text(name), formula, err)) {
            error_prefix(err, "%s:%zu: ", panel->path, name->start_mark.line + 1);
            return false;
        }
    }
    return true;
}

static bool translate_document(struct panel *panel, int64_t *id, struct error *err)
{
    const yaml_node_t *config = panel_member(panel, yaml_document_get_root_node(panel->document), "Panel Config");
    if (!config) {
        text_printf(&panel->out->warnings, "%s: left out, since it has no `Panel Config`\n", panel->path);
        return true;
    }
    panel->title = panel_text(panel_member(panel, config, "title"));
    panel->descriptions = panel_member(panel, config, "metrics_description");
    return (number_parse_integer(panel_text(panel_member(panel, config, "id")), id) ||
            panel_error(panel, config, err, "a panel needs an id, such as 2500")) &&
           add_sources(panel, panel_member(panel, config, "data source"), err);
}

/* libyaml takes time by the square of the depth. Other faults are left for the loading to find. */
static bool check_depth(const char *path, const char *content, struct error *err)
{
    yaml_parser_t parser;
    yaml_event_t event;
    if (!yaml_parser_initialize(&parser))
        return error_no_memory(err);
    yaml_parser_set_input_string(&parser, (const unsigned char *)content, strlen(content));
    int depth = 0;
    for (bool goes_on = true; goes_on && depth <= MAX_YAML_DEPTH && yaml_parser_parse(&parser, &event);
         yaml_event_delete(&event)) {
        depth += event.type == YAML_SEQUENCE_START_EVENT || event.type == YAML_MAPPING_START_EVENT;
        depth -= event.type == YAML_SEQUENCE_END_EVENT || event.type == YAML_MAPPING_END_EVENT;
        goes_on = event.type != YAML_STREAM_END_EVENT;
    }
    yaml_parser_delete(&parser);
    return depth <= MAX_YAML_DEPTH || error_set(err, "%s: it is nested more than %d deep", path, MAX_YAML_DEPTH);
}

/* If it succeeds, the document is the panel's until close_file. */
static bool open_file(struct panel *panel, const char *path, yaml_document_t *document, struct error *err)
{
    panel->path = path;
    char *content = NULL;
    if (!source_read_text(panel->path, &content, err)) {
        error_prefix(err, "%s: ", panel->path);
        return false;
    }
    yaml_parser_t parser;
    bool ok = check_depth(panel->path, content, err) && (yaml_parser_initialize(&parser) || error_no_memory(err));
    if (ok) {
        yaml_parser_set_input_string(&parser, (const unsigned char *)content, strlen(content));
        ok = yaml_parser_load(&parser, document) ||
             error_set(err, "%s:%zu: not valid YAML: %s", panel->path, parser.problem_mark.line + 1,
                       parser.problem ? parser.problem : "out of memory");
        yaml_parser_delete(&parser);
    }
    panel->document = ok ? document : NULL;
    free(content);
    return ok;
}

static void close_file(struct panel *panel)
{
    if (panel->document)
        yaml_document_delete(panel->document);
    panel->document = NULL;
}

/* A template lists the panels that an architecture should have, for rocprof-compute's own checks. */
static bool is_panel_file(const struct folder_entry *file)
{
    return !file->is_folder && (name_find_ending(file->name, ".yaml") || name_find_ending(file->name, ".yml")) &&
           name_find_ending(file->name, COLLECTABLES_FILE) != file->name &&
           !name_find_ending(file->name, "config_template.yaml");
}

/* gfx115x serves gfx1150 to gfx1153, unless one of them has a folder of its own. NULL if there is none. */
static const char *find_architecture(const struct folder *top, const char *architecture)
{
    const size_t length = strcspn(architecture, ":");
    const char *shared = NULL;
    for (const struct folder_entry *entry = top->entries; entry < top->entries + top->count; entry++) {
        if (!entry->is_folder || strlen(entry->name) != length || strncmp(entry->name, architecture, length - 1) != 0)
            continue;
        if (entry->name[length - 1] == architecture[length - 1])
            return entry->path;
        shared = entry->name[length - 1] == 'x' ? entry->path : shared;
    }
    return shared;
}

/* Either the folder has the files, or it has a subfolder of them for each architecture. */
static bool list_files(const char *path, const char *architecture, struct folder *files, struct error *err)
{
    struct folder top = {0};
    bool ok = folder_list(path, 0, &top, err);
    const char *chosen = find_architecture(&top, architecture);
    bool has_architectures = false;
    for (const struct folder_entry *entry = top.entries; ok && entry < top.entries + top.count; entry++)
        has_architectures |= entry->is_folder && string_starts_with(entry->name, "gfx");
    if (ok && has_architectures && !chosen)
        ok = *architecture ? error_set(err, "%s: it has no panels for %s", path, architecture)
                           : error_set(err,
                                       "%s: its panels are by architecture, and the profile names none; add "
                                       "--specs-correction gpu_arch:gfx942 or the like",
                                       path);
    ok = ok && folder_list(chosen ? chosen : path, 0, files, err);
    folder_free(&top);
    return ok;
}

static int compare_panels(const void *first, const void *second)
{
    const struct translated *a = first;
    const struct translated *b = second;
    return a->id != b->id ? COMPARE(a->id, b->id) : COMPARE(a->place, b->place);
}

static bool load_folder(const char *path, struct panel *panel, struct error *err)
{
    struct folder files = {0};
    bool ok = list_files(path, system_text(panel->request->system, "gpu_arch"), &files, err);
    struct translated *list = array_new(files.count, sizeof *list);
    size_t count = 0;
    ok = ok && (list || error_no_memory(err));
    yaml_document_t document;
    const struct folder_entry *named = folder_find(&files, COLLECTABLES_FILE);
    ok = ok && (!named || (open_file(panel, named->path, &document, err) && read_collectables(panel, err)));
    close_file(panel);
    for (size_t i = 0; ok && i < files.count; i++) {
        if (!is_panel_file(&files.entries[i]))
            continue;
        ok = open_file(panel, files.entries[i].path, &document, err) && translate_document(panel, &list[count].id, err);
        close_file(panel);
        list[count].place = i;
        list[count].ini = text_take(&panel->out->ini);
        ok = (list[count++].ini || error_no_memory(err)) && ok;
    }
    ok = ok && (count > 0 || error_set(err, "%s: it has no .yaml files of panels", path));
    if (ok)
        qsort(list, count, sizeof *list, compare_panels);
    for (size_t i = 0; i < count; i++) {
        text_add(&panel->out->ini, ok ? list[i].ini : "");
        free(list[i].ini);
    }
    free(list);
    folder_free(&files);
    return ok && (!panel->out->ini.failed || error_no_memory(err));
}

bool panels_load(const struct panel_request *request, struct panels *out, struct error *err)
{
    const bool names_installed = strcmp(request->folder, INSTALLED_PANELS) == 0;
    char *installed = names_installed ? panels_find_installed() : NULL;
    const bool wants_installed = installed || (names_installed && !path_is_folder(request->folder));
    if (wants_installed && !installed)
        return error_set(
            err, "no ROCm with rocprof-compute's panels was found; set ROCM_PATH, or give --config-dir their folder");
    struct panel panel = {.request = request, .is_lenient = wants_installed, .out = out};
    const bool ok = load_folder(installed ? installed : request->folder, &panel, err);
    collectables_free(&panel.collectables);
    free(installed);
    return ok;
}
