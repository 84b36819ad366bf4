#include "state/exporter.h"

#include <stdlib.h>
#include <string.h>

#include "base/text.h"

static bool run_export(void *context, struct progress *progress, struct error *err)
{
    struct exporter *exporter = context;
    struct selected_runs selected = {0};
    struct export export = exporter->export;
    export.selected = selected.list;
    export.run_count = exporter->runs->count;
    const bool ok = runs_select(exporter->runs, &exporter->filter, exporter->overlap, progress, &selected, err) &&
                    export_write(selected.selections[0], &export, progress, &exporter->outcome, err);
    selected_runs_free(&selected);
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
