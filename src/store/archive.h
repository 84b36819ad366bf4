/* Moves arrays between memory and a workload's columns. The same calls write and read, so that the two cannot drift
 * apart. After a failure, later calls do nothing. */
#pragma once

#include "base/array.h"
#include "base/interner.h"
#include "format/stash.h"
#include "store/store.h"

#include <stddef.h>

struct archive {
    struct store *store; /* a library, or else NULL */
    struct stash *stash; /* the cache's file, or else NULL */
    int64_t workload;
    bool is_writing;
    struct error *err;
    char prefix[32]; /* of the columns' names */
    bool failed;
};

enum field_kind { FIELD_NUMBER, FIELD_FLAG, FIELD_STRING };

struct field {
    const char *name;
    size_t offset, size;
    enum field_kind kind;
    const void *missing; /* NULL unless the field is optional */
};

/* `name` is part of the format, whatever the member is called. A NULL string comes back as "". */
#define FIELD(name, type, member)              \
    {                                          \
        FIELD_LAYOUT(name, type, member), NULL \
    }
/* Where a workload lacks this column, each item gets `value`; a string gets "". If it lacks the first column of a
 * table, the table has no items: so a table is optional when its first field is. */
#define OPTIONAL_FIELD(name, type, member, value)                          \
    {                                                                      \
        FIELD_LAYOUT(name, type, member), FIELD_VALUE(type, member, value) \
    }

#define FIELD_VALUE(type, member, value) ((const __typeof__(((type *)0)->member)[]){value})
#define FIELD_LAYOUT(name, type, member) \
    name, offsetof(type, member), sizeof(__typeof__(((type *)0)->member)), FIELD_KIND(((type *)0)->member)
#define FIELD_KIND(value) _Generic(value, bool : FIELD_FLAG, char * : FIELD_STRING, default : FIELD_NUMBER)

/* `array` is the address of a pointer to `count` items. Reading sets it to a new array, whose other members are 0, and
 * ignores `count`. Returns how many items it has, even after a failure. */
uint32_t archive_table(struct archive *archive, const char *name, void *array, size_t count, size_t item_size,
                       const struct field *fields, size_t field_count);
#define ARCHIVE_TABLE(archive, name, array, count, fields) \
    archive_table(archive, name, &(array), count, sizeof *(array), fields, COUNT_OF(fields))

/* The same for an array of numbers. */
uint32_t archive_column(struct archive *archive, const char *name, void *array, size_t count, size_t item_size);
#define ARCHIVE_COLUMN(archive, name, array, count) archive_column(archive, name, &(array), count, sizeof *(array))

/* The same for a column that older workloads lack. Reading one of those gives no items. */
uint32_t archive_optional_column(struct archive *archive, const char *name, void *array, size_t count,
                                 size_t item_size);

/* A table of exactly one item, which is read in place. Its other members stay as they are. */
void archive_record(struct archive *archive, const char *name, void *item, size_t item_size, const struct field *fields,
                    size_t field_count);
#define ARCHIVE_RECORD(archive, name, item, fields) \
    archive_record(archive, name, item, sizeof *(item), fields, COUNT_OF(fields))

/* Tells a workload that is older than a column from one where the column is empty. True when writing. */
bool archive_has_column(struct archive *archive, const char *name);

/* Moves an interner of strings. Without `is_searched`, reading is faster, but the interner cannot look up keys. */
void archive_texts(struct archive *archive, const char *name, struct interner *texts, bool is_searched);

/* Each fails the archive unless the condition holds, and is false once it has failed. */
bool archive_expect(struct archive *archive, bool condition, const char *what);
bool archive_has_memory(struct archive *archive, bool condition);
