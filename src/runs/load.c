#include "runs/load.h"

#include <string.h>

#include "base/text.h"
#include "os/folder.h"
#include "os/paths.h"
#include "runs/load_folder.h"
#include "store/workloads.h"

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
