#include "query/categories.h"

#include <stdlib.h>

#include "os/parallel.h"

enum { KERNELS_PER_TASK = 2048 }; /* enough to pay for a worker's own patterns */

struct classifier {
    const struct profile *profile;
    struct categories *categories;
    struct progress *progress;
    struct rules *rules[PARALLEL_MAX_WORKERS]; /* by worker; all but the first are copies, made on need */
};

static bool classify_some(void *context, size_t task, size_t worker, struct error *err)
{
    struct classifier *classifier = context;
    const struct rules *original = classifier->categories->rules;
    const size_t end = MIN((task + 1) * KERNELS_PER_TASK, classifier->profile->kernel_count);
    if (!classifier->rules[worker] && !rules_copy(original, &classifier->rules[worker], err))
        return false;
    const struct rules *own = classifier->rules[worker];
    for (size_t kernel = task * KERNELS_PER_TASK; kernel < end; kernel++) {
        struct verdict *verdict = &classifier->categories->verdicts[kernel];
        if (progress_cancelled(classifier->progress))
            return error_cancelled(err);
        if (!rules_classify(own, classifier->profile->kernels[kernel].name, verdict, err))
            return false;
        verdict->rule = verdict->rule ? original->list + (verdict->rule - own->list) : NULL;
        progress_advance(classifier->progress, 1);
    }
    return true;
}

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
    struct classifier classifier = {profile, categories, progress, {rules}};
    ok = ok && parallel_run(((size_t)profile->kernel_count + KERNELS_PER_TASK - 1) / KERNELS_PER_TASK, classify_some,
                            &classifier, progress, err);
    for (size_t worker = 1; worker < PARALLEL_MAX_WORKERS; worker++)
        rules_free(classifier.rules[worker]);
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
