#include "format/spool.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/text.h"
#include "os/temporary.h"

static bool cannot_write(struct error *err)
{
    return error_set(err,
                     "it must be copied to a plain file, and that failed in %s: %s; set TMPDIR to a folder with room",
                     path_of_temporary_files(), strerror(errno));
}

bool spool_write(struct source *source, const char *name, struct spool *spool, struct error *err)
{
    spool->folder = temporary_folder_make(NULL);
    spool->path = spool->folder ? string_printf("%s/%s", spool->folder, name) : NULL;
    FILE *file = spool->path ? fopen(spool->path, "wbxe") : NULL;
    if (!file)
        return cannot_write(err);
    bool ok = true;
    while (ok && source->length > 0) {
        ok = fwrite(source->data, 1, source->length, file) == source->length || cannot_write(err);
        source_consume(source, source->length);
        ok = ok && source_fill(source, 1, err);
    }
    return fclose(file) == 0 ? ok : ok && cannot_write(err);
}

void spool_remove(struct spool *spool)
{
    temporary_folder_remove(spool->folder);
    free(spool->folder);
    free(spool->path);
    *spool = (struct spool){0};
}
