#include "state/exporter.h"

#include <stdlib.h>
#include <string.h>

#include "base/text.h"

static bool run_export(void *context, struct progress *progress, struct error *err)
{
    struct exporter *exporter = context;
    struct sides sides = {0};
    struct export export = exporter->export;
    export.sides = sides.list;
    export.side_count = exporter->runs->count;
    const bool ok = runs_select(exporter->runs, &exporter->filter, exporter->overlap, progress, &sides, err) &&
                    export_write(sides.selections[0], &export, progress, &exporter->outcome, err);
    sides_free(&sides);
    return ok;
}

bool exporter_start(struct exporter *exporter, const struct model *model, const struct export *export,
                    struct error *err)
{
    exporter_free(exporter);
    exporter->path = string_copy(export->path);
    if (!exporter->path || !filter_copy(export->filter, &exporter->filter, err))
        return error_no_memory(err);
    exporter->runs = model->runs;
    exporter->overlap = model->overlap;
    exporter->export = *export;
    exporter->export.path = exporter->path;
    exporter->export.filter = &exporter->filter;
    job_start(&exporter->job, run_export, exporter, model->notify);
    return true;
}

void exporter_free(struct exporter *exporter)
{
    job_cancel(&exporter->job);
    filter_free(&exporter->filter);
    text_free(&exporter->outcome.notes);
    free(exporter->path);
    exporter->path = NULL;
}
