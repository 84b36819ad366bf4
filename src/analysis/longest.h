/* The heaviest of many instances, kept without holding them all. Start from {0}, and free the list. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct instance {
    int64_t weight;
    int64_t start, end;
    int64_t extra;  /* the caller's */
    uint32_t place; /* likewise, but it rises from one offer to the next */
};

struct longest {
    struct instance *list;
    size_t count, capacity;
    bool is_full; /* then an instance has to outweigh `least` */
    int64_t least;
};

/* A limit of 0 keeps all. On a tie, the one that was offered first stays. False when memory runs out. */
bool longest_offer(struct longest *longest, size_t limit, struct instance instance);
/* Leaves at most `limit`, the heaviest first. */
void longest_finish(struct longest *longest, size_t limit);
