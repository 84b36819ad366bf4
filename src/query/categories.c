#include "query/categories.h"

#include <stdlib.h>

bool categories_new(const struct profile *profile, struct rules *rules, struct progress *progress,
                    struct categories **out, struct error *err)
{
    struct categories *categories = malloc(sizeof *categories);
    if (!categories) {
        rules_free(rules);
        return error_no_memory(err);
    }
    *categories = (struct categories){rules, array_new(profile->kernel_count, sizeof *categories->verdicts)};
    bool ok = categories->verdicts || error_no_memory(err);
    progress_begin(progress, "Applying rules", profile->kernel_count);
    for (uint32_t kernel = 0; ok && kernel < profile->kernel_count; kernel++) {
        ok = progress_cancelled(progress)
                 ? error_cancelled(err)
                 : rules_classify(rules, profile->kernels[kernel].name, &categories->verdicts[kernel], err);
        progress_advance(progress, 1);
    }
    if (ok)
        *out = categories;
    else
        categories_free(categories);
    return ok;
}

void categories_free(struct categories *categories)
{
    if (!categories)
        return;
    rules_free(categories->rules);
    free(categories->verdicts);
    free(categories);
}
