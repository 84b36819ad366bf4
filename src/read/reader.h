/* A format is one file and one entry in the list in load.c. Readers know the builder and nothing of views. */
#pragma once

#include "base/error.h"
#include "base/progress.h"
#include "base/source.h"
#include "profile/builder.h"

struct load_options {
    const char *nsys_command; /* NULL to search for it */
    bool no_cache;
    struct progress *progress; /* may be NULL */
};

/* An opened file. */
struct input {
    struct source *source;
    struct database *database; /* NULL unless it is a SQLite file */
    const struct load_options *options;
};

struct reader {
    bool (*probe)(const struct input *input); /* by content, and without consuming any */
    bool (*load)(const struct input *input, struct builder *out, struct error *err);
};

extern const struct reader nsys_sqlite_reader;
extern const struct reader nsys_report_reader;
extern const struct reader nsys_csv_reader;
extern const struct reader nvprof_reader;
extern const struct reader ncu_report_reader;
extern const struct reader ncu_csv_reader;

/* Recognises the file at `path` and reads it into `out`. Errors do not name the file. */
bool read_file(const char *path, const struct load_options *options, struct builder *out, struct error *err);
