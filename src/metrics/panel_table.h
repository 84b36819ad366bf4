/* One table of a panel file. */
#pragma once

#include <yaml.h>

#include "metrics/collectables.h"
#include "metrics/panels.h"

struct panel {
    const struct panel_request *request;
    const char *path;
    yaml_document_t *document;
    const char *title;
    const yaml_node_t *descriptions; /* may be NULL */
    bool is_lenient;                 /* a formula that does not parse empties its cell instead of failing the load */
    struct collectables collectables;
    struct panels *out;
};

/* NULL if the node is no map, or lacks the key. */
const yaml_node_t *panel_member(const struct panel *panel, const yaml_node_t *map, const char *key);
/* "" for null, and for what is no scalar. */
const char *panel_text(const yaml_node_t *node);
/* Always false. */
bool panel_error(const struct panel *panel, const yaml_node_t *node, struct error *err, const char *problem);

bool panel_add_metric_table(const struct panel *panel, const yaml_node_t *table, struct error *err);
bool panel_add_csv_table(const struct panel *panel, const yaml_node_t *table, struct error *err);
