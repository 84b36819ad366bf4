/* Which of AMD's metrics a request asks for. */
#pragma once

#include "collect/request.h"
#include "metrics/metric_set.h"

/* What --set names: a few metrics that one pass collects. */
struct metric_bundle {
    const char *name, *title;
    const char *metrics[9]; /* by name or "TABLE: NAME", since ids differ among GPUs; ends in NULL */
};

extern const struct metric_bundle metric_bundles[]; /* ends in one without a name */

/* NULL if there is none. */
const struct metric_bundle *bundle_find(const char *name);

/* Whether the request asks for a metric. Asking for the roofline includes its data types and memory levels. */
bool request_wants(const struct collect_request *request, const struct metric *metric);
bool request_wants_block(const struct collect_request *request, enum metric_block block);
/* Fails if the request has an id that matches no metric in the set. */
bool request_check_ids(const struct collect_request *request, const struct metric_set *set, struct error *err);
