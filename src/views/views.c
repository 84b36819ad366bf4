#include "views/views.h"

#include <strings.h>

#define LIST_VIEW(kind, type) [kind] = &(type),
const struct view_type *const view_types[VIEW_KIND_COUNT] = {EACH_VIEW(LIST_VIEW)};

enum view_kind view_kind_of(const struct view_type *type)
{
    enum view_kind kind = 0;
    while (kind + 1 < VIEW_KIND_COUNT && view_types[kind] != type)
        kind++;
    return kind;
}

const struct view_type *view_find(const char *name)
{
    for (enum view_kind kind = 0; kind < VIEW_KIND_COUNT; kind++) {
        if (strcasecmp(view_types[kind]->name, name) == 0)
            return view_types[kind];
    }
    return NULL;
}

void view_list_names(const char *after_first, struct text *out)
{
    text_printf(out, "%s%s", view_types[0]->name, after_first);
    for (enum view_kind kind = 1; kind < VIEW_KIND_COUNT; kind++)
        text_printf(out, "%s%s", kind + 1 < VIEW_KIND_COUNT ? ", " : " or ", view_types[kind]->name);
}
