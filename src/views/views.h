/* The registry of views. The options, the help, the keys, the tabs and the output formats all follow it, in this order.
 */
#pragma once

#include "table/table.h"

#define EACH_VIEW(X)                      \
    X(VIEW_CATEGORIES, categories_view)   \
    X(VIEW_KERNELS, kernels_view)         \
    X(VIEW_DISPATCHES, dispatches_view)   \
    X(VIEW_GPUS, gpus_view)               \
    X(VIEW_FINDINGS, findings_view)       \
    X(VIEW_IDLE, idle_view)               \
    X(VIEW_GAPS, gaps_view)               \
    X(VIEW_API, api_view)                 \
    X(VIEW_COPIES, copies_view)           \
    X(VIEW_RANGES, ranges_view)           \
    X(VIEW_MODULES, modules_view)         \
    X(VIEW_PHASES, phases_view)           \
    X(VIEW_OPERATORS, operators_view)     \
    X(VIEW_EFFICIENCY, efficiency_view)   \
    X(VIEW_STEPS, steps_view)             \
    X(VIEW_MEMORY, memory_view)           \
    X(VIEW_TIMELINE, timeline_view)       \
    X(VIEW_RANKS, ranks_view)             \
    X(VIEW_COLLECTIVES, collectives_view) \
    X(VIEW_BANDWIDTH, bandwidth_view)     \
    X(VIEW_METRICS, metrics_view)         \
    X(VIEW_COUNTERS, counters_view)       \
    X(VIEW_ROOFLINE, roofline_view)       \
    X(VIEW_TRAFFIC, traffic_view)         \
    X(VIEW_CURVES, curves_view)           \
    X(VIEW_CHANNELS, channels_view)       \
    X(VIEW_SOURCE, source_view)           \
    X(VIEW_SAMPLES, samples_view)         \
    X(VIEW_SYSTEM, system_view)

#define NAME_VIEW(kind, type) kind,
enum view_kind { EACH_VIEW(NAME_VIEW) VIEW_KIND_COUNT };
#undef NAME_VIEW

#define DECLARE_VIEW(kind, type) extern const struct view_type type;
EACH_VIEW(DECLARE_VIEW)
#undef DECLARE_VIEW

extern const struct view_type *const view_types[VIEW_KIND_COUNT];

/* A set of views has a bit for each kind. */
typedef uint64_t view_set;
#define VIEW_BIT(kind) (UINT64_C(1) << (kind))

enum view_kind view_kind_of(const struct view_type *type);
/* NULL if there is none of that name. */
const struct view_type *view_find(const char *name);
/* Appends "categories, kernels... or system". `after_first` follows the first name. */
void view_list_names(const char *after_first, struct text *out);
