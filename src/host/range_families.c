#include "host/range_families.h"

#include <stdlib.h>
#include <string.h>

#include "base/array.h"
#include "host/range_labels.h"

/* So many names that differ only in their numbers are taken to be counting. Fewer may be the layers or GPUs of a model.
 */
enum { SMALLEST_FAMILY = 10 };

bool find_families(struct interner *texts, struct range_node *nodes, size_t first, size_t count)
{
    const uint32_t text_count = texts->count;
    struct interner families = {0};
    struct text family = {0};
    uint32_t *family_of_name = array_new(text_count, sizeof *family_of_name); /* plus one */
    uint32_t *sizes = array_new(text_count, sizeof *sizes);
    bool ok = family_of_name && sizes;
    for (const struct range_node *node = nodes; ok && node < nodes + count; node++) {
        if (family_of_name[node->name] > 0)
            continue;
        uint32_t id = 0;
        text_truncate(&family, 0);
        const char *name = interner_key(texts, node->name);
        label_add_family(name, strlen(name), &family);
        ok = !family.failed && interner_add(&families, family.data, family.length, &id);
        family_of_name[node->name] = id + 1;
        sizes[id] += ok && label_numbers_a_step(name) ? SMALLEST_FAMILY : 1;
    }
    for (struct range_node *node = nodes + first; ok && node < nodes + count; node++) {
        const uint32_t id = family_of_name[node->name] - 1;
        ok = sizes[id] < SMALLEST_FAMILY || interner_add_valid(texts, interner_key(&families, id), &node->family);
    }
    free(family_of_name);
    free(sizes);
    text_free(&family);
    interner_free(&families);
    return ok;
}
