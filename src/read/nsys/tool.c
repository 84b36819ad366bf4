#include "read/nsys/tool.h"

#include <sys/stat.h>
#include <sys/wait.h>

#include "base/array.h"
#include "base/text.h"
#include "os/invocation.h"
#include "os/programs.h"

enum { KEPT_OUTPUT_BYTES = 1 << 16 };

static const char *const install_patterns[] = {
    "/usr/local/cuda/bin/nsys",
    "/opt/nvidia/nsight-systems/*/bin/nsys",
    "/opt/nvidia/nsight-systems-cli/*/bin/nsys",
    "/usr/local/cuda-*/bin/nsys",
    "/usr/local/cuda*/nsight-systems*/bin/nsys",
    "/opt/cuda/bin/nsys",
    "/opt/nvidia/hpc_sdk/*/*/compilers/bin/nsys",
    "/opt/nvidia/nsight-compute/*/host/target-linux-*/nsys",
};

static char *find_preferred(const char *preferred, struct error *err)
{
    char *path = program_find(preferred);
    if (!path)
        error_write(err, "%s is not a program", preferred);
    return path;
}

char *nsys_find(const char *preferred, struct error *err)
{
    if (preferred)
        return find_preferred(preferred, err);
    char *path = program_find_of_cuda("nsys", install_patterns, COUNT_OF(install_patterns));
    if (!path)
        error_write(err, "nsys was not found");
    return path;
}

struct growing_export {
    const char *path;
    struct progress *progress;
    off_t written;
};

static void report_growth(void *context)
{
    struct growing_export *export = context;
    struct stat file;
    if (stat(export->path, &file) == 0 && file.st_size > export->written) {
        progress_advance(export->progress, (uint64_t)(file.st_size - export->written));
        export->written = file.st_size;
    }
}

static bool explain_failure(int status, struct text *said, struct error *err)
{
    const char *advice = "check that the report is whole and that nsys is as new as the one that recorded it";
    if (WIFSIGNALED(status))
        return error_set(err, "nsys export was ended by signal %d; %s", WTERMSIG(status), advice);
    if (said->length == 0)
        return error_set(err, "nsys export wrote nothing and exited with status %d; %s", WEXITSTATUS(status), advice);
    for (char *c = said->data; *c; c++)
        *c = *c == '\n' || *c == '\r' ? ' ' : *c;
    return error_set(err, "nsys export failed (%.400s); %s", string_trim(said->data), advice);
}

bool nsys_export(const char *nsys, const char *report, const char *output, struct progress *progress, struct error *err)
{
    const char *const words[] = {nsys, "export", "--type=sqlite", "--force-overwrite=true", "--quiet=true"};
    struct invocation command = {0};
    for (size_t i = 0; i < COUNT_OF(words); i++)
        invocation_add(&command, "%s", words[i]);
    invocation_add(&command, "--output=%s", output);
    invocation_add(&command, "%s", report);
    struct growing_export export = {output, progress, 0};
    const struct invocation_watch watch = {progress, KEPT_OUTPUT_BYTES, .is_apart = true, report_growth, &export};
    struct text said = {0};
    int status = 0;
    progress_begin(progress, "Exporting with nsys", 0);
    bool ok = invocation_follow(&command, &watch, &said, &status, err) &&
              (!progress_cancelled(progress) || error_cancelled(err));
    invocation_free(&command);
    struct stat file;
    if (ok && (status != 0 || stat(output, &file) != 0 || file.st_size == 0))
        ok = explain_failure(status, &said, err);
    text_free(&said);
    return ok;
}
