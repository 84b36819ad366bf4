#include "base/utf8.h"
#include "cli/commands.h"
#include "cli/console.h"
#include "cli/placeholders.h"
#include "os/paths.h"
#include "runs/run_loading.h"

#include "names/name_level.h"
#include "read/reader.h"
#include "store/workloads.h"
#include "table/library_table.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* The options' strings, with their placeholders filled. */
struct request {
    char *path, *subject, *name;
    int64_t rank; /* NO_VALUE unless one of them has %r */
};

static bool make_request(const struct database_options *options, struct request *request, struct error *err)
{
    if (!options->path)
        request->path = path_in_user_folder(FOLDER_DATA, DEFAULT_LIBRARY);
    return (options->path
                ? placeholders_fill(options->path, &request->path, &request->rank, err)
                : request->path || error_set(err, "there is no home folder for the library; name a file with --db")) &&
           (!options->subject || placeholders_fill(options->subject, &request->subject, &request->rank, err)) &&
           (!options->name || placeholders_fill(options->name, &request->name, &request->rank, err));
}

static void print_row(const struct library_entry *entry, const int *widths, bool ascii)
{
    struct text cell = {0};
    for (enum library_column column = 0; column < LIBRARY_COLUMN_COUNT; column++) {
        text_truncate(&cell, 0);
        library_add_cell(entry, column, ascii, &cell);
        const int padding = widths[column] - utf8_width(text_string(&cell), ascii);
        const bool is_number = library_column_is_number(column);
        printf("%*s%s%*s", is_number ? padding : 0, "", text_string(&cell),
               column + 1 == LIBRARY_COLUMN_COUNT ? 0
               : is_number                        ? 2
                                                  : padding + 2,
               "");
    }
    putchar('\n');
    text_free(&cell);
}

static bool list(const struct options *options, const struct request *request, struct error *err)
{
    const char *team = options->database.team;
    struct library library = {0};
    const bool ok = (!options->database.path && access(request->path, F_OK) != 0) ||
                    library_read_file(request->path, &library, err);
    int widths[LIBRARY_COLUMN_COUNT];
    for (enum library_column column = 0; column < LIBRARY_COLUMN_COUNT; column++)
        widths[column] = ok ? library_column_width(&library, column, options->request.format.ascii) : 0;
    size_t count = 0;
    for (size_t i = 0; ok && i < library.count; i++) {
        if (team && strcmp(library.entries[i].team, team) != 0)
            continue;
        if (count++ == 0)
            print_row(NULL, widths, options->request.format.ascii);
        print_row(&library.entries[i], widths, options->request.format.ascii);
    }
    if (ok && count == 0)
        console_warn("%s holds no workloads%s; `gpuscope database --import -w PATH` adds one", request->path,
                     team ? " of that team" : "");
    library_free(&library);
    return ok;
}

static void report_import(const struct options *options, const char *subject, const struct import *import,
                          const struct profile *profile)
{
    warn_of_notes(subject, profile, options->is_verbose);
    if (options->request.settings.name_level != FULL_NAME_LEVEL)
        console_warn("names are stored whole; give --kernel-verbose when you open it");
    struct text printable = {0};
    struct text line = {0};
    char *label = library_label(import->team, import->name);
    text_printf(&line, "imported %s dispatches; to open them: gpuscope", number_count(profile->calls).text);
    if (options->database.path) {
        /* Without a dot or a slash, it might be a command's name. */
        text_add(&line, import->path[0] == '-' || !strpbrk(import->path, "./") ? " ./" : " ");
        text_add_shell_word(&line, import->path);
    }
    text_add_shell_option(&line, "--workload", label ? label : import->name);
    utf8_add_printable(&printable, text_string(&line), false);
    if (!options->is_quiet)
        puts(text_string(&printable));
    free(label);
    text_free(&printable);
    text_free(&line);
}

/* Stores the task's rank, so that converted files sort by rank whatever their names. A rank in the file takes
 * precedence. */
static void claim_rank(struct profile *profile, int64_t rank)
{
    if (profile->gpus[0].rank != NO_VALUE)
        return;
    profile->own_rank = rank;
    for (uint32_t gpu = 0; gpu < profile->gpu_count; gpu++)
        profile->gpus[gpu].rank = rank;
}

/* Adds a line to `news` if others had any access. */
static void tighten(const char *path, struct text *news)
{
    struct stat status;
    if (stat(path, &status) != 0 || !(status.st_mode & (S_IRWXG | S_IRWXO)))
        return;
    const mode_t mode = status.st_mode & S_IRWXU;
    if (chmod(path, mode) == 0)
        text_printf(news, "%s was open to others (%04o), and is now private (%04o); a library to share goes in --db\n",
                    path, status.st_mode & ACCESSPERMS, mode);
    else
        text_printf(news, "%s is open to others, and cannot be made private: %s\n", path, strerror(errno));
}

/* Profiles hold command lines, paths and host names. The folders above gpuscope's are not ours to tighten. */
static bool make_private_library(const char *path, struct text *news, struct error *err)
{
    char *folder = string_copy_part(path, (size_t)(path_base_name(path) - 1 - path));
    const bool ok =
        (folder || error_no_memory(err)) && ((path_make_folders(folder) && path_make_file(path, PRIVATE_FILE)) ||
                                             error_set(err, "%s: cannot make it: %s", path, strerror(errno)));
    if (ok) {
        tighten(folder, news);
        tighten(path, news);
    }
    free(folder);
    return ok;
}

static bool make_place(const struct options *options, const char *path, struct text *news, struct error *err)
{
    if (!options->database.path)
        return make_private_library(path, news, err);
    return path_make_parents(path) || error_set(err, "%s: cannot make its folder: %s", path, strerror(errno));
}

/* All reading comes first, so that the library is locked only while it is written. */
static bool import(const struct options *options, const struct request *request, struct error *err)
{
    const char *subject = request->subject;
    if (path_same_file(request->path, subject) && !store_probe(subject))
        return error_set(err, "%s: that is the input, not a database of gpuscope's; give --db another name",
                         request->path);
    struct run_request loading = options->request;
    loading.paths = &subject;
    loading.path_count = 1;
    char *source = path_is_standard_input(subject) ? NULL : realpath(subject, NULL);
    struct import import = {request->path, options->database.team ? options->database.team : "",
                            request->name ? request->name : path_base_name(subject),
                            source ? source : path_shown(subject)};
    const bool knows_name = request->name || (path_can_be_reread(subject) && !file_is_library(subject));
    struct profile *profile = NULL;
    struct progress *progress = console_begin_task(!options->is_quiet);
    bool ok = (!knows_name || workloads_may_import(&import, progress, err)) &&
              run_load(&loading, 0, progress, NULL, &profile, err) &&
              host_sources_read(profile_host_sources(profile), progress, err);
    if (ok)
        claim_rank(profile, request->rank);
    import.name = ok && !knows_name ? profile->title : import.name;
    struct text news = {0};
    ok = ok && make_place(options, request->path, &news, err) && workloads_import(&import, profile, progress, err);
    console_end_task();
    console_warn_lines(text_string(&news));
    text_free(&news);
    if (ok)
        report_import(options, subject, &import, profile);
    profile_free(profile);
    free(source);
    return ok;
}

static bool remove_workload(const struct options *options, const struct request *request, struct error *err)
{
    struct text label = {0};
    struct text printable = {0};
    const bool ok = workloads_remove(request->path, options->database.team, request->subject,
                                     console_begin_task(!options->is_quiet), &label, err);
    console_end_task();
    utf8_add_printable(&printable, text_string(&label), false);
    if (ok && !options->is_quiet)
        printf("removed %s\n", text_string(&printable));
    text_free(&label);
    text_free(&printable);
    return ok;
}

int database_command(const struct options *options)
{
    const struct database_options *database = &options->database;
    struct request request = {.rank = NO_VALUE};
    struct error err;
    int status = STATUS_USAGE;
    if (make_request(database, &request, &err) &&
        run_check_standard_input(database->imports && path_is_standard_input(request.subject), &err))
        status = (database->lists     ? list
                  : database->imports ? import
                                      : remove_workload)(options, &request, &err)
                     ? STATUS_DONE
                     : console_fail(&err);
    else
        console_say("%s", err.message);
    free(request.path);
    free(request.subject);
    free(request.name);
    return status;
}
