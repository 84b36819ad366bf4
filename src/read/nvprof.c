/* The database that `nvprof -o` writes: one process, mangled names, times from 1970. */
#include "read/cupti.h"
#include "read/reader.h"

#define DEVICES CUPTI_TABLE("DEVICE")
#define UNIFIED_MEMORY CUPTI_TABLE("UNIFIED_MEMORY_COUNTER")

static bool probe(const struct input *input)
{
    return input->database && database_has_column(input->database, "StringTable", "_id_");
}

static bool take_device(void *map, sqlite3_stmt *row, struct error *err)
{
    return gpu_map_add(map, NO_VALUE, row_integer(row, 0), row_integer(row, 0), row_text(row, 1), err);
}

static bool warn_of_unified_memory(void *builder, sqlite3_stmt *row, struct error *err)
{
    (void)err;
    if (row_integer(row, 0) > 0)
        builder_note(builder, NOTE_WARNING, "left out %s unified-memory records, which nvprof keeps as counters",
                     number_count(row_integer(row, 0)).text);
    return true;
}

static bool load(const struct input *input, struct builder *out, struct error *err)
{
    const struct database *database = input->database;
    builder_set_format(out, "nvprof database");
    struct gpu_map gpus = {0};
    const struct cupti_dialect dialect = {"StringTable", "_id_", &gpus, .has_one_gpu = false};
    const bool ok =
        (!database_has_table(database, DEVICES) ||
         database_each_row(database, take_device, &gpus, err,
                           "SELECT d.id, s.value FROM " DEVICES " d LEFT JOIN StringTable s ON s._id_ = d.name")) &&
        cupti_read(database, &dialect, out, err) &&
        (!database_has_table(database, UNIFIED_MEMORY) ||
         database_each_row(database, warn_of_unified_memory, out, err, "SELECT count(*) FROM " UNIFIED_MEMORY));
    gpu_map_free(&gpus);
    return ok;
}

const struct reader nvprof_reader = {probe, load};
