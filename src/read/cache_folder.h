/* The user's cache: exports of reports, and profiles that were slow to load. The two share one budget, since home
 * folders on clusters have quotas. */
#pragma once

#include <stdint.h>

#define BUDGET_VARIABLE "GPUSCOPE_CACHE_SIZE"
#define CACHED_EXPORTS "exports"
#define CACHED_ENDING ".index" /* of the files among the profiles */
#define CACHED_PROFILES "profiles"

/* In bytes: GPUSCOPE_CACHE_SIZE, such as 500M or 10G, or else 2 GB. */
int64_t cache_budget(void);
/* The setting, if it is no size; else NULL. */
const char *cache_bad_budget(void);
/* Notes that a file was used. */
void cache_touch(const char *path);
/* As temporary_folder_make, in one of those two, so that what is written there can be renamed into the cache. */
char *cache_make_temporary_folder(const char *child);
/* Removes the least recently used files until the rest fit, but not `newest`. */
void cache_evict(const char *newest);
