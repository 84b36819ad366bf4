/* Chooses among the built-in metrics, panels and stored results. */
#pragma once

#include "metrics/metric_set.h"

/* `config_dir` and `folder`, the workload's, may be NULL. Warnings on panels go to those of the set. */
bool metrics_load(const struct metric_context *context, const char *config_dir, const char *folder,
                  struct metric_set **out, struct error *err);
