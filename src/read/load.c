#include "read/load.h"

#include <string.h>
#include <sys/stat.h>

#include "base/folder.h"
#include "base/paths.h"
#include "base/text.h"
#include "profile/launch_counters.h"
#include "read/database.h"
#include "read/load_folder.h"
#include "store/workloads.h"
#include "table/cell.h"

#define FORMATS "give it the output of Nsight Systems, Nsight Compute, nvprof, rocprof, rocprof-compute or PyTorch"

#define UNPACK_WITH(tool) ", which gpuscope does not undo; run `" tool " -dc FILE | gpuscope -`"
#define MAGIC(bytes) bytes, sizeof(bytes) - 1

/* Files that people try, which deserve better than "unknown". */
static const struct {
    const char *magic;
    size_t length;
    const char *explanation;
    size_t offset;
} foreign_files[] = {
    {MAGIC("\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0"),
     "it starts with zeros, as an interrupted export or copy does; make it again", 0},
    {MAGIC("<?xml"),
     "it is XML, such as a Visual Profiler project, and holds no trace; open the file that nvprof wrote", 0},
    {MAGIC("workload_name,"), "it describes a machine and holds no GPU work; open its folder", 0},
    {MAGIC("PK\3\4"), "it is a zip archive or a spreadsheet; unpack it, or save it as CSV", 0},
    {MAGIC("\xd0\xcf\x11\xe0"), "it is a spreadsheet; save it as CSV", 0},
    {MAGIC("ustar"), "it is a tar archive; unpack it with `tar xf FILE`, and name what was in it", 257},
    {MAGIC("\xfd\x37zXZ\0"), "it is compressed with xz" UNPACK_WITH("xz"), 0},
    {MAGIC("1AY&SY"), "it is compressed with bzip2" UNPACK_WITH("bzip2"), 4},
    {MAGIC("\x04\x22\x4d\x18"), "it is compressed with lz4" UNPACK_WITH("lz4"), 0},
    {MAGIC("7z\xbc\xaf"), "it is a 7-Zip archive; unpack it with `7z x FILE`", 0},
    {MAGIC("version https://git-lfs"), "it is a pointer of Git LFS; fetch the file with `git lfs pull`", 0},
};

static bool refuse(const struct input *input, struct error *err)
{
    const struct source *source = input->source;
    if (source->is_cut && source->length == 0)
        return error_set(err, "its compressed data is cut short; copy it again");
    if (source->length == 0)
        return error_set(err, "the file is empty; check that the profiler finished and had data to write");
    if (input->database)
        return error_set(err, "it is a SQLite database without a profiler's tables; " FORMATS);
    if (string_ends_with(source->path, ".qdstrm"))
        return error_set(err,
                         "it is an unconverted capture; turn it into a report with Nsight Systems' QdstrmImporter");
    for (size_t i = 0; i < COUNT_OF(foreign_files); i++) {
        if (source->length >= foreign_files[i].offset + foreign_files[i].length &&
            memcmp(source->data + foreign_files[i].offset, foreign_files[i].magic, foreign_files[i].length) == 0)
            return error_set(err, "%s", foreign_files[i].explanation);
    }
    const char *head = source->data;
    if (source->length >= 8 && (head[0] ? head[2] && head[4] && !head[1] && !head[3] : head[1] && head[3] && !head[2]))
        return error_set(err, "it seems to be UTF-16 without a byte order mark; save it as UTF-8");
    return error_set(err, "not a profile that gpuscope knows; " FORMATS);
}

/* Opens it with a progress bar. Close the input whatever this returns. */
static bool begin_reading(const char *path, const struct load_options *options, struct input *input, struct error *err)
{
    struct stat status = {0};
    progress_begin(options->progress, "Reading",
                   path_can_be_reread(path) && stat(path, &status) == 0 ? (uint64_t)status.st_size : 0);
    return input_open(path, options, input, err);
}

static bool read_input(const struct input *input, struct builder *out, struct error *err)
{
    const struct reader *reader = input_reader(input);
    bool ok = reader ? reader->load(input, out, err) : refuse(input, err);
    ok = ok && (!input->copy.path || host_sources_read(builder_host_sources(out), input->options->progress, err));
    const bool is_cut = input->original->is_cut || input->source->is_cut;
    if (ok && is_cut)
        builder_note(out, NOTE_WARNING, CUT_WARNING);
    else if (is_cut && !strstr(err->message, "cut short"))
        error_prefix(err, "its compressed data is cut short: ");
    return ok;
}

bool read_file(const char *path, const struct load_options *options, struct builder *out, struct error *err)
{
    struct input input;
    const bool ok = begin_reading(path, options, &input, err) && read_input(&input, out, err);
    input_close(&input);
    return ok;
}

/* Errors name the file. */
static bool load_stored(const char *path, const struct load_options *options, struct profile **out, struct error *err)
{
    if (options->specs_correction || options->join_type != JOIN_AS_RECORDED || options->spatial_multiplexing ||
        (options->nodes && *options->nodes))
        return error_set(err,
                         "%s: --specs-correction, --join-type, --nodes and --spatial-multiplexing cannot change a "
                         "stored workload; give them with its source",
                         path);
    return workloads_load(path, options->workload, options->progress, out, err);
}

static bool load_stored_copy(const char *copy, const struct load_options *options, struct profile **out,
                             struct error *err)
{
    struct profile *profile = NULL;
    struct error cause;
    if (load_stored(copy, options, &profile, &cause) &&
        host_sources_read(profile_host_sources(profile), options->progress, &cause)) {
        *out = profile;
        return true;
    }
    profile_free(profile);
    /* The copy's name would mean nothing to the user. */
    return error_set(err, "%s",
                     cause.message + (string_starts_with(cause.message, copy) ? strlen(copy) + strlen(": ") : 0));
}

bool profile_load(const char *path, const struct load_options *options, struct profile **out, struct error *err)
{
    const bool is_standard_input = path_is_standard_input(path);
    if (!is_standard_input && path_is_folder(path))
        return folder_load(path, options, out, err);
    if (path_can_be_reread(path) && store_probe(path))
        return load_stored(path, options, out, err);
    struct input input;
    struct builder *builder = NULL;
    bool ok = begin_reading(path, options, &input, err);
    const bool is_stored = ok && input.copy.path && store_probe(input.copy.path);
    ok = ok && (is_stored ? load_stored_copy(input.copy.path, options, out, err)
                          : builder_new(&builder, err) && read_input(&input, builder, err));
    input_close(&input);
    ok = ok && (is_stored || builder_finish(builder, is_standard_input ? STANDARD_INPUT_TITLE : path_base_name(path),
                                            options->progress, out, err));
    if (!ok)
        error_prefix(err, "%s: ", path_shown(path));
    builder_free(builder);
    return ok;
}

bool profile_is_cut_short(const struct profile *profile)
{
    for (size_t i = 0; i < profile->note_count; i++) {
        const struct note *note = &profile->notes[i];
        if (note->level == NOTE_WARNING && (strstr(note->text, IS_CUT_SHORT) || strstr(note->text, ARE_CUT_SHORT)))
            return true;
    }
    return false;
}

static bool note_coverage(struct profile *trace, const char *title)
{
    int64_t total = 0;
    int64_t measured = 0;
    for (const struct launch *launch = trace->launches; launch < trace->launches + trace->launch_count; launch++) {
        total += launch->total;
        measured += launch->is_measured ? launch->total : 0;
    }
    /* A warning, since the blocks then describe only part of what the tables count. */
    char *note = string_printf(
        "%s has counters for %s of the GPU time%s", title, format_percent(measured, total).text,
        profile_is_measured(trace) ? "" : ": no launch in it has the name, grid and block of one in the trace");
    return profile_add_note(trace, measured < total ? NOTE_WARNING : NOTE_REMARK, note);
}

bool profile_join(struct profile *trace, const struct profile *report, const char *title, struct error *err)
{
    if (profile_is_of_amd(trace) != profile_is_of_amd(report))
        return error_set(err, "%s: its counters are of another maker's GPU than the trace", title);
    /* The counters' machine comes first, since the formulas are about that one. */
    struct annex annex = {0};
    bool ok = annex_merge(&annex, &report->annex, 0) && annex_merge(&annex, &trace->annex, 0);
    annex_free(&trace->annex);
    trace->annex = annex;
    for (size_t i = 0; ok && i < report->note_count; i++) {
        if (report->notes[i].level == NOTE_WARNING)
            ok = profile_add_note(trace, NOTE_WARNING, string_printf("%s: %s", title, report->notes[i].text));
    }
    return (ok || error_no_memory(err)) && launch_counters_attach(trace, report, err) &&
           (note_coverage(trace, title) || error_no_memory(err));
}
