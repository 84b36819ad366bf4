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

static bool translate_file(struct panel *panel, int64_t *id, struct error *err)
{
    char *content = NULL;
    if (!source_read_text(panel->path, &content, err)) {
        error_prefix(err, "%s: ", panel->path);
        return false;
    }
    yaml_parser_t parser;
    yaml_document_t document;
    bool ok = check_depth(panel->path, content, err) && (yaml_parser_initialize(&parser) || error_no_memory(err));
    if (ok) {
        yaml_parser_set_input_string(&parser, (const unsigned char *)content, strlen(content));
        ok = yaml_parser_load(&parser, &document) ||
             error_set(err, "%s:%zu: not valid YAML: %s", panel->path, parser.problem_mark.line + 1,
                       parser.problem ? parser.problem : "out of memory");
        yaml_parser_delete(&parser);
    }
    if (ok) {
        panel->document = &document;
        ok = translate_document(panel, id, err);
        panel->document = NULL;
        yaml_document_delete(&document);
    }
    free(content);
    return ok;
}

/* Either the folder has the files, or it has a subfolder of them for each architecture. */
static bool list_files(const char *path, const char *architecture, struct folder *files, struct error *err)
{
    struct folder top = {0};
    bool ok = folder_list(path, 0, &top, err);
    const char *chosen = NULL;
    bool has_architectures = false;
    for (const struct folder_entry *entry = top.entries; ok && entry < top.entries + top.count; entry++) {
        has_architectures |= entry->is_folder && string_starts_with(entry->name, "gfx");
        chosen = entry->is_folder && strlen(entry->name) == strcspn(architecture, ":") &&
                         string_starts_with(architecture, entry->name)
                     ? entry->path
                     : chosen;
    }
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
    for (size_t i = 0; ok && i < files.count; i++) {
        if (files.entries[i].is_folder ||
            !(name_find_ending(files.entries[i].name, ".yaml") || name_find_ending(files.entries[i].name, ".yml")))
            continue;
        panel->path = files.entries[i].path;
        ok = translate_file(panel, &list[count].id, err);
        list[count].place = i;
        list[count].ini = text_take(&panel->out->ini);
        ok = (list[count++].ini || error_no_memory(err)) && ok;
    }
    ok = ok && (count > 0 || error_set(err, "%s: it has no .yaml files", path));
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
    free(installed);
    return ok;
}
