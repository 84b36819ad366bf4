#include "read/load.h"

#include <string.h>
#include <sys/stat.h>

#include "base/text.h"
#include "os/file_identity.h"
#include "os/folder.h"
#include "os/paths.h"
#include "read/load_folder.h"
#include "read/refusal.h"
#include "store/workloads.h"

/* Opens it with a progress bar. Close the input whatever this returns. */
static bool begin_reading(const char *path, const struct load_options *options, struct input *input, struct error *err)
{
    struct stat status = {0};
    progress_begin(options->progress, "Reading",
                   path_can_be_reread(path) && stat(path, &status) == 0 ? (uint64_t)status.st_size : 0);
    return input_open(path, options, input, err);
}

/* A file that only grows is still being written, and what was read of it holds. One that was moved or removed was read
 * whole. */
static bool was_overwritten(const char *path, const struct stat *before)
{
    struct stat now;
    return stat(path, &now) == 0 && now.st_ino == before->st_ino && now.st_size <= before->st_size &&
           !file_is_unchanged(before, &now);
}

static bool read_input(const struct input *input, struct builder *out, struct error *err)
{
    const struct reader *reader = input_reader(input);
    struct stat before;
    const bool is_file = stat(input->original->path, &before) == 0 && S_ISREG(before.st_mode);
    bool ok = reader ? reader->load(input, out, err) : input_refuse(input, err);
    if (is_file && was_overwritten(input->original->path, &before))
        return error_set(err, FILE_HAS_CHANGED);
    ok = ok && (!input->copy.path || host_sources_read(builder_host_sources(out), input->options->progress, err));
    const bool is_cut = input->original->is_cut || input->source->is_cut;
    if (ok && is_cut && builder_is_empty(out))
        return error_set_kind(err, ERROR_CUT_SHORT, "its compressed data is cut short" BEFORE_ANY_WORK);
    if (ok && is_cut) {
        builder_note(out, NOTE_LOST_WORK, CUT_WARNING);
    } else if (is_cut && err->kind != ERROR_CUT_SHORT) {
        error_prefix(err, "its compressed data is cut short: ");
        err->kind = ERROR_CUT_SHORT;
    }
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
    return error_set_kind(err, cause.kind, "%s",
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
