/* What the profilers' names of copies say. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Libraries store these numbers. An unknown kind is NO_VALUE. */
enum memory_kind {
    MEMORY_NOT_STORED = -1, /* the workload was imported before libraries kept the kinds */
    MEMORY_PAGEABLE,
    MEMORY_PINNED,
    MEMORY_DEVICE,
    MEMORY_ARRAY,
    MEMORY_MANAGED,
    MEMORY_KIND_COUNT,
};

/* NULL for any number that is no known kind. */
const char *memory_kind_name(int64_t kind);
/* Of a word such as "Pinned" or "Device Static". NO_VALUE for any other, such as "Host". */
int64_t memory_kind_of_word(const char *word, size_t length);

struct copy_name {
    char direction[32];          /* "Host-to-Device", whoever wrote the name; "" if unknown */
    int64_t source, destination; /* only PyTorch's names have the memory kinds */
};

/* False if it is not the name of a copy. */
bool copy_name_parse(const char *name, struct copy_name *out);
bool name_is_of_copy_or_memset(const char *name);
