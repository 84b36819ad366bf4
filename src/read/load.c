#include "read/load.h"

#include <string.h>

#include "base/paths.h"
#include "base/text.h"
#include "read/database.h"

#define FORMATS "give it a report, export or CSV of Nsight Systems or Nsight Compute, or an nvprof database"

static const struct reader *const readers[] = {&nsys_sqlite_reader, &nvprof_reader,  &nsys_report_reader,
                                               &ncu_report_reader,  &ncu_csv_reader, &nsys_csv_reader};

#define MAGIC(bytes) bytes, sizeof(bytes) - 1

/* Files that people try, which deserve better than "unknown". */
static const struct {
    const char *magic;
    size_t length;
    const char *explanation;
} foreign_files[] = {
    {MAGIC("\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0"),
     "it starts with zeros, as an interrupted export or copy does; make it again"},
    {MAGIC("<?xml"),
     "it is XML, such as a Visual Profiler project, and holds no trace; open the file that nvprof wrote"},
    {MAGIC("\x1f\x8b"), "it is compressed; unpack it with gunzip first"},
    {MAGIC("PK\3\4"), "it is a zip archive or a spreadsheet; unpack it, or save it as CSV"},
};

static bool refuse(const struct input *input, struct error *err)
{
    const struct source *source = input->source;
    if (source->length == 0)
        return error_set(err, "the file is empty; check that the profiler finished and had data to write");
    if (input->database)
        return error_set(err, "it is a SQLite database without a profiler's tables; " FORMATS);
    if (string_ends_with(source->path, ".qdstrm"))
        return error_set(err,
                         "it is an unconverted capture; turn it into a report with Nsight Systems' QdstrmImporter");
    for (size_t i = 0; i < COUNT_OF(foreign_files); i++) {
        if (source->length >= foreign_files[i].length &&
            memcmp(source->data, foreign_files[i].magic, foreign_files[i].length) == 0)
            return error_set(err, "%s", foreign_files[i].explanation);
    }
    return error_set(err, "not a profile that gpuscope knows; " FORMATS);
}

static bool read_input(const struct input *input, struct builder *out, struct error *err)
{
    for (size_t i = 0; i < COUNT_OF(readers); i++) {
        if (readers[i]->probe(input))
            return readers[i]->load(input, out, err);
    }
    return refuse(input, err);
}

bool read_file(const char *path, const struct load_options *options, struct builder *out, struct error *err)
{
    struct input input = {.options = options};
    const bool ok =
        source_open(path, options->progress, &input.source, err) &&
        (!database_probe(input.source) || database_open(input.source, options->progress, &input.database, err)) &&
        read_input(&input, out, err);
    database_free(input.database);
    source_free(input.source);
    return ok;
}

bool profile_load(const char *path, const struct load_options *options, struct profile **out, struct error *err)
{
    struct builder *builder = NULL;
    const bool ok = builder_new(&builder, err) && read_file(path, options, builder, err) &&
                    builder_finish(builder, path_base_name(path), options->progress, out, err);
    if (!ok)
        error_prefix(err, "%s: ", path);
    builder_free(builder);
    return ok;
}
