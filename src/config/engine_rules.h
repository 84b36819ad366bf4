/* Rule files in gputrc2graph's shape: {"ENGINE": {"MODEL": {"PATTERN": "CATEGORY", ...}}}. Start from {0}, and free
 * the rules whatever a function returns. */
#pragma once

#include "base/error.h"
#include "base/interner.h"
#include "base/number.h"

/* The limit for one file, and for one set together with all that it includes. */
enum { MAX_RULES = 20000 };
#define TOO_MANY_RULES "there are more than %s rules", number_count(MAX_RULES).text

struct engine_rule {
    char *set; /* "ENGINE/MODEL" */
    char *pattern, *category;
    char *origin; /* the file it is in */
    uint32_t line;
};

/* Of every file that was read, in order. */
struct engine_rules {
    struct engine_rule *list;
    size_t count, capacity;
};

bool engine_rules_read(struct engine_rules *rules, const char *path, struct error *err);
/* Every JSON file in the user's rules folder, by name. */
bool engine_rules_read_users(struct engine_rules *rules, struct error *err);
void engine_rules_free(struct engine_rules *rules);

/* Adds the names of their sets. False when memory runs out. */
bool engine_rules_name_sets(const struct engine_rules *rules, struct interner *names);
