#include "store/library.h"

#include "base/array.h"

#include "base/text.h"
#include "format/sqlite.h"

#include <stdlib.h>
#include <string.h>
#include <time.h>

enum { MOST_NAMED = 12 };

char *library_label(const char *team, const char *name)
{
    return string_printf("%s%s%s", team, *team ? "/" : "", name);
}

static bool add_entry(struct library *library, sqlite3_stmt *row)
{
    if (!array_reserve(&library->entries, &library->capacity, library->count + 1, sizeof *library->entries))
        return false;
    const char *team = row_text(row, 1);
    struct library_entry *entry = &library->entries[library->count++];
    *entry = (struct library_entry){row_integer(row, 0),
                                    string_copy(team),
                                    string_copy(row_text(row, 2)),
                                    library_label(team, row_text(row, 2)),
                                    string_copy(row_text(row, 3)),
                                    string_copy(row_text(row, 4)),
                                    string_copy(row_text(row, 5)),
                                    row_integer(row, 6),
                                    row_integer(row, 7),
                                    row_integer(row, 8),
                                    row_integer(row, 9)};
    return entry->team && entry->name && entry->label && entry->source && entry->format && entry->gpu_model;
}

static int compare_entries(const void *first, const void *second)
{
    const struct library_entry *a = first;
    const struct library_entry *b = second;
    return strcmp(a->team, b->team) != 0 ? strverscmp(a->team, b->team) : strverscmp(a->name, b->name);
}

bool library_read(struct store *store, struct library *library, struct error *err)
{
    if (store->is_blank)
        return true;
    sqlite3_stmt *row = NULL;
    int status = sqlite3_prepare_v2(
        store->connection,
        "SELECT id, team, name, source, format, gpu_model, gpus, calls, total_ns, bytes FROM workloads", -1, &row,
        NULL);
    while (status == SQLITE_OK && (status = sqlite3_step(row)) == SQLITE_ROW)
        status = add_entry(library, row) ? SQLITE_OK : SQLITE_NOMEM;
    sqlite3_finalize(row);
    if (status == SQLITE_DONE && library->count > 0)
        qsort(library->entries, library->count, sizeof *library->entries, compare_entries);
    return store_check(store, status, err);
}

bool library_read_file(const char *path, struct library *library, struct error *err)
{
    struct store *store = NULL;
    const bool ok = store_open(path, STORE_READ, NULL, &store, err) && library_read(store, library, err);
    store_close(store);
    if (!ok)
        error_prefix(err, "%s: ", path);
    return ok;
}

void library_free(struct library *library)
{
    for (size_t i = 0; i < library->count; i++) {
        const struct library_entry *entry = &library->entries[i];
        char *const strings[] = {entry->team,   entry->name,   entry->label,
                                 entry->source, entry->format, entry->gpu_model};
        for (size_t string = 0; string < COUNT_OF(strings); string++)
            free(strings[string]);
    }
    free(library->entries);
    *library = (struct library){0};
}

enum likeness { UNLIKE, BY_NAME, BY_LABEL };

static enum likeness likeness_of(const struct library_entry *entry, const char *team, const char *wanted)
{
    if (team && strcmp(entry->team, team) != 0)
        return UNLIKE;
    if (!wanted || strcmp(entry->label, wanted) == 0)
        return BY_LABEL;
    return strcmp(entry->name, wanted) == 0 ? BY_NAME : UNLIKE;
}

bool library_find(const struct library *library, const char *team, const char *wanted, const struct library_entry **out,
                  struct error *err)
{
    if (library->count == 0)
        return error_set(err, "it holds no workloads; `gpuscope database --import -w PATH` adds one");
    enum likeness best = UNLIKE;
    for (size_t i = 0; i < library->count; i++)
        best = MAX(best, likeness_of(&library->entries[i], team, wanted));
    struct text labels = {0};
    size_t count = 0;
    for (const struct library_entry *entry = library->entries; entry < library->entries + library->count; entry++) {
        if (likeness_of(entry, team, wanted) != best)
            continue;
        *out = entry;
        if (count++ <= MOST_NAMED)
            text_printf(&labels, "%s%s", count > 1 ? ", " : "", count > MOST_NAMED ? "..." : entry->label);
    }
    if (best == UNLIKE)
        error_write(err, "it has no workload \"%s%s%s\", only %s", team ? team : "", team ? "/" : "",
                    wanted ? wanted : "", text_string(&labels));
    else if (count > 1)
        error_write_kind(err, ERROR_NEEDS_CHOICE, "it holds %zu workloads%s; name one with --workload: %s", count,
                         wanted ? " of that name" : "", text_string(&labels));
    text_free(&labels);
    return best != UNLIKE && count == 1;
}

bool library_check_unused(const struct library *library, const char *team, const char *name, struct error *err)
{
    char *label = library_label(team, name);
    bool ok = label || error_no_memory(err);
    for (size_t i = 0; ok && i < library->count; i++)
        ok = strcmp(library->entries[i].label, label) != 0 ||
             error_set(err, "it already has a workload \"%s\"; choose another with --name, or --remove that one first",
                       label);
    free(label);
    return ok;
}

static bool change(const struct store *store, char *sql, struct error *err)
{
    const int status = sql ? sqlite3_exec(store->connection, sql, NULL, NULL, NULL) : SQLITE_NOMEM;
    sqlite3_free(sql);
    return store_check(store, status, err);
}

static struct number_text sql_integer(bool is_known, int64_t value)
{
    return is_known ? number_scaled(value, 0, 0) : (struct number_text){"NULL"};
}

/* NULL if the GPUs differ. */
static const char *common_model(const struct profile *profile)
{
    const char *model = profile->gpus[0].model;
    for (uint32_t gpu = 1; model && gpu < profile->gpu_count; gpu++)
        model = profile->gpus[gpu].model && strcmp(profile->gpus[gpu].model, model) == 0 ? model : NULL;
    return model;
}

bool library_add(struct store *store, const char *team, const char *name, const char *source,
                 const struct profile *profile, int64_t *id, struct error *err)
{
    struct library library = {0};
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    bool ok = library_read(store, &library, err) && library_check_unused(&library, team, name, err);
    *id = now.tv_sec * INT64_C(1000000000) + now.tv_nsec;
    for (size_t i = 0; ok && i < library.count; i++) /* the clocks of two nodes may disagree */
        *id = MAX(*id, MIN(library.entries[i].id, INT64_MAX - 1) + 1);
    library_free(&library);
    int64_t total = 0;
    for (uint32_t i = 0; i < profile->config_count; i++)
        total += profile->configs[i].total;
    return ok &&
           change(store,
                  sqlite3_mprintf("INSERT INTO workloads VALUES (%lld, %Q, %Q, %Q, %Q, %Q, %s, %lld, %s, 0)",
                                  (long long)*id, team, name, source, source_format_name(profile->format),
                                  common_model(profile), sql_integer(!profile->is_summary, profile->gpu_count).text,
                                  (long long)profile->calls, sql_integer(profile->has_durations, total).text),
                  err);
}

bool library_measure(struct store *store, int64_t id, struct error *err)
{
    return change(store,
                  sqlite3_mprintf("UPDATE workloads SET bytes = (SELECT sum(length(data)) FROM chunks WHERE workload = "
                                  "workloads.id) WHERE id = %lld",
                                  (long long)id),
                  err);
}

bool library_remove(struct store *store, int64_t id, struct error *err)
{
    return change(store,
                  sqlite3_mprintf("DELETE FROM chunks WHERE workload = %lld; DELETE FROM workloads WHERE id = %lld",
                                  (long long)id, (long long)id),
                  err);
}
