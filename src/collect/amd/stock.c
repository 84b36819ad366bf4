#include "collect/amd/stock.h"

#include <stdlib.h>
#include <string.h>

#include "base/list.h"
#include "collect/amd/release.h"
#include "format/source.h"
#include "metrics/panel_table.h"

#define STOCK_FILE "counter_defs.yaml"

struct stock_reader {
    struct panel file; /* only its document */
    const char *architecture;
    struct stock *stock;
};

/* The items of a list, or the keys of a map. NULL after the last. */
static const yaml_node_t *child_at(const struct stock_reader *reader, const yaml_node_t *node, ptrdiff_t place)
{
    if (node && node->type == YAML_SEQUENCE_NODE &&
        place < node->data.sequence.items.top - node->data.sequence.items.start)
        return yaml_document_get_node(reader->file.document, node->data.sequence.items.start[place]);
    if (node && node->type == YAML_MAPPING_NODE &&
        place < node->data.mapping.pairs.top - node->data.mapping.pairs.start)
        return yaml_document_get_node(reader->file.document, node->data.mapping.pairs.start[place].key);
    return NULL;
}

/* A key of the map form may name several, as in gfx940/gfx942. */
static void take_if_ours(const struct stock_reader *reader, const char *name, const yaml_node_t *definition)
{
    const yaml_node_t *architectures = panel_member(&reader->file, definition, "architectures");
    const yaml_node_t *item = NULL;
    uint32_t id = 0;
    for (ptrdiff_t i = 0; (item = child_at(reader, architectures, i)); i++) {
        if (list_has(panel_text(item), "/", reader->architecture, strlen(reader->architecture)))
            interner_add(&reader->stock->names, name, strlen(name), &id);
    }
}

/* From ROCm 7.0 it is a list of counters, and before that a map of their names. */
static void take_document(const struct stock_reader *reader)
{
    const struct panel *file = &reader->file;
    const yaml_node_t *root = yaml_document_get_root_node(file->document);
    const yaml_node_t *list = panel_member(file, panel_member(file, root, "rocprofiler-sdk"), "counters");
    const yaml_node_t *counter = NULL;
    for (ptrdiff_t i = 0; (counter = child_at(reader, list ? list : root, i)); i++) {
        const yaml_node_t *definitions = panel_member(file, counter, "definitions");
        const yaml_node_t *definition = NULL;
        for (ptrdiff_t k = 0; (definition = child_at(reader, definitions, k)); k++)
            take_if_ours(reader, panel_text(panel_member(file, counter, "name")), definition);
        if (!list)
            take_if_ours(reader, panel_text(counter), panel_member(file, root, panel_text(counter)));
    }
}

void stock_read(const struct collector *collector, const char *architecture, struct stock *stock)
{
    const char *chosen = getenv("ROCPROFILER_METRICS_PATH");
    char *path = chosen ? string_printf("%s/" STOCK_FILE, chosen)
                        : rocm_find_file(collector, "share/rocprofiler-sdk/" STOCK_FILE);
    char *content = NULL;
    struct error ignored;
    yaml_parser_t parser;
    yaml_document_t document;
    if (path && source_read_text(path, &content, &ignored) && yaml_parser_initialize(&parser)) {
        yaml_parser_set_input_string(&parser, (const unsigned char *)content, strlen(content));
        if (yaml_parser_load(&parser, &document)) {
            take_document(&(struct stock_reader){{.document = &document}, architecture, stock});
            yaml_document_delete(&document);
        }
        yaml_parser_delete(&parser);
    }
    free(content);
    free(path);
}

bool stock_has(const struct stock *stock, const char *name, size_t length)
{
    uint32_t id = 0;
    return interner_find(&stock->names, name, length, &id);
}

void stock_free(struct stock *stock)
{
    interner_free(&stock->names);
}
