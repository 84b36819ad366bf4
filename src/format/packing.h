/* Packs a column of integers into few bytes, in a form that unpacks at the speed of memory. See docs/database.md. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Both directions touch whole words, so a buffer needs this much room after the packed bytes. */
enum { PACKING_SLACK_BYTES = 8 };

/* One member of each item of an array. */
struct strided {
    void *first;
    size_t count;
    size_t stride; /* in bytes */
    size_t size;   /* 1, 4 or 8 bytes, of which only the last is signed */
};

/* The most bytes that so many values take, without the slack. */
size_t packed_bound(size_t count);
/* Returns the length. */
size_t pack(struct strided values, uint8_t *bytes);
/* False unless the bytes hold just that many values. */
bool unpack(const uint8_t *bytes, size_t length, struct strided values);
