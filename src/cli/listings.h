#pragma once

#include "metrics/metric_set.h"

/* Prints the metrics in those blocks or with those ids. With neither, prints all metrics. */
void list_metrics(const struct metric_set *set, unsigned chosen_blocks, const char *ids);
