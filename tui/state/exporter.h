/* Writes a file in the background, from a copy of the state, so that the user can go on exploring. Start from {0}. */
#pragma once

#include "output/export.h"
#include "state/job.h"
#include "state/model.h"

struct exporter {
    struct job job;
    char *path;
    struct export_outcome outcome; /* once it has succeeded */

    const struct runs *runs; /* whose rules must stay while the job is active */
    struct filter filter;
    enum overlap overlap;
    struct export export;
};

/* No export may be active. */
bool exporter_start(struct exporter *exporter, const struct model *model, const struct export *export,
                    struct error *err);

/* Cancels an active export, which then leaves no file. */
void exporter_free(struct exporter *exporter);
