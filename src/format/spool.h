/* A private, temporary copy of a source, for readers that need a plain file: SQLite and nsys. Start from {0}. */
#pragma once

#include "format/source.h"

struct spool {
    char *folder;
    char *path; /* NULL if there is no copy */
};

/* Consumes the source, and writes it as `name`. Remove the spool whatever this returns. */
bool spool_write(struct source *source, const char *name, struct spool *spool, struct error *err);
void spool_remove(struct spool *spool);
