/* The list of a store's workloads. */
#pragma once

#include "base/number.h"
#include "profile/profile.h"
#include "store/store.h"

#define DEFAULT_LIBRARY "library.db" /* in the user's data folder */

struct library_entry {
    int64_t id; /* the time of its import, in nanoseconds from 1970 */
    char *team; /* "" for none */
    char *name;
    char *label; /* "TEAM/NAME", or the name alone */
    char *source, *format, *gpu_model;
    int64_t gpus, calls, total; /* the first and last may be NO_VALUE */
    int64_t bytes;
};

/* Start from {0}, and free it whatever a function returns. */
struct library {
    struct library_entry *entries; /* by team, then name */
    size_t count, capacity;
};

/* A new string, as in an entry. */
char *library_label(const char *team, const char *name);

bool library_read(struct store *store, struct library *library, struct error *err);
/* Opens and closes the file. Errors name it. */
bool library_read_file(const char *path, struct library *library, struct error *err);
void library_free(struct library *library);

/* `wanted` is a label or a name, or NULL for the only one. `team` is NULL for any. */
bool library_find(const struct library *library, const char *team, const char *wanted, const struct library_entry **out,
                  struct error *err);
/* False, with an explanation, if that team has a workload of that name. */
bool library_check_unused(const struct library *library, const char *team, const char *name, struct error *err);

/* These must be called within a transaction. The first adds the entry of a workload whose content is written next. */
bool library_add(struct store *store, const char *team, const char *name, const char *source,
                 const struct profile *profile, int64_t *id, struct error *err);
/* Records the workload's size, once its content has been written. */
bool library_measure(struct store *store, int64_t id, struct error *err);
bool library_remove(struct store *store, int64_t id, struct error *err);
