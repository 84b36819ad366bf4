/* Optional columns and tables in the store, and the ids of dispatches. */
#include "profile/builder.h"
#include "runs/combine.h"
#include "store/stored_profile.h"
#include "support/testing.h"

#include <stdlib.h>
#include <string.h>

static struct error err;

static struct archive new_archive(void)
{
    struct archive archive = {.workload = 1, .is_writing = true, .err = &err};
    assert_ok(store_open("lib.db", STORE_CHANGE_OR_CREATE, NULL, &archive.store, &err));
    assert_ok(store_begin(archive.store, &err));
    return archive;
}

struct item {
    int64_t old;
    uint32_t count;
    double share;
    bool flag;
    char *text;
};

static const struct field old_fields[] = {FIELD("old", struct item, old)};
static const struct field new_fields[] = {
    FIELD("old", struct item, old),
    OPTIONAL_FIELD("count", struct item, count, UINT32_MAX),
    OPTIONAL_FIELD("share", struct item, share, 0.5),
    OPTIONAL_FIELD("flag", struct item, flag, true),
    OPTIONAL_FIELD("text", struct item, text, NULL),
};
static const struct field optional_table_fields[] = {OPTIONAL_FIELD("old", struct item, old, 0),
                                                     FIELD("count", struct item, count)};

static void optional_fields_get_their_declared_values(void **state)
{
    (void)state;
    struct archive archive = new_archive();
    struct item *items = (struct item[]){{.old = 7, .count = 1}, {.old = 8, .count = 2}};
    ARCHIVE_TABLE(&archive, "before", items, 2, old_fields);
    ARCHIVE_TABLE(&archive, "after", items, 2, new_fields);
    archive.is_writing = false;

    assert_int_equal(ARCHIVE_TABLE(&archive, "before", items, 0, new_fields), 2);
    assert_ok(!archive.failed);
    for (int i = 0; i < 2; i++) {
        assert_int_equal(items[i].old, 7 + i);
        assert_int_equal(items[i].count, UINT32_MAX);
        assert_true(items[i].share == 0.5 && items[i].flag);
        assert_string_equal(kept(items[i].text), "");
    }
    free(items);

    assert_int_equal(ARCHIVE_TABLE(&archive, "after", items, 0, new_fields), 2);
    for (int i = 0; i < 2; i++) {
        assert_int_equal(items[i].count, 1 + i);
        assert_true(items[i].share == 0 && !items[i].flag);
        free(items[i].text);
    }
    free(items);
    store_close(archive.store);
}

static void an_optional_table_may_be_absent_but_not_incomplete(void **state)
{
    (void)state;
    struct archive archive = new_archive();
    struct item *items = &(struct item){.old = 7};
    ARCHIVE_TABLE(&archive, "incomplete", items, 1, old_fields);
    archive.is_writing = false;
    assert_int_equal(ARCHIVE_TABLE(&archive, "absent", items, 0, optional_table_fields), 0);
    assert_ok(!archive.failed);
    assert_null(items);
    ARCHIVE_TABLE(&archive, "incomplete", items, 0, optional_table_fields);
    assert_true(archive.failed);
    assert_contains(err.message, "damaged (incomplete.count)");
    free(items);
    store_close(archive.store);
}

enum { ROWS = 3 };

/* The dispatches are added last first, 10 ns apart. Each has its start as its id. */
static struct profile *build(int64_t first_start, bool has_ids)
{
    struct builder *builder = NULL;
    struct profile *profile = NULL;
    assert_ok(builder_new(&builder, &err));
    assert_ok(builder_add_group(builder, &(struct group_description){.kernel = "k"}, &err));
    for (uint32_t tag = 0; tag < ROWS; tag++)
        assert_ok(builder_add_dispatch(builder, (struct dispatch){first_start + 10 * (int64_t)(ROWS - tag), 1, 0, tag},
                                       &err));
    int64_t *ids = has_ids ? array_new(ROWS, sizeof *ids) : NULL;
    for (size_t tag = 0; ids && tag < ROWS; tag++)
        ids[tag] = first_start + 10 * (int64_t)(ROWS - tag);
    builder_take_ids(builder, ids);
    assert_ok(builder_finish(builder, "run", NULL, &profile, &err));
    builder_free(builder);
    return profile;
}

static void check_ids(const struct profile *profile)
{
    for (uint32_t row = 0; row < ROWS; row++)
        assert_int_equal(profile_dispatch_id(profile, row), dispatch_start(profile, row));
}

static void ids_are_built_combined_and_stored(void **state)
{
    (void)state;
    struct profile *with = build(100, true);
    struct profile *without = build(101, false);
    struct profile *renamed = NULL;
    struct profile *ranks = NULL;
    struct profile *stored = NULL;
    assert_ok(
        profile_combine(&(struct part){.profile = with, .rank = NO_VALUE}, 1, 1, "renamed", NULL, &renamed, &err));
    struct archive archive = new_archive();
    assert_ok(stored_profile_write(&archive, with));
    archive.is_writing = false;
    assert_ok(stored_profile_read(&archive, &stored));
    check_ids(with);
    check_ids(renamed);
    check_ids(stored);
    assert_null(without->dispatch_ids);
    assert_ok(profile_combine((struct part[]){{.profile = without, .rank = 0}, {.profile = stored, .rank = 1}}, 2, 0,
                              "ranks", NULL, &ranks, &err));
    assert_null(ranks->dispatch_ids);
    store_close(archive.store);
    profile_free(stored);
    profile_free(ranks);
    profile_free(renamed);
    profile_free(without);
    profile_free(with);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SANDBOXED(optional_fields_get_their_declared_values),
        SANDBOXED(an_optional_table_may_be_absent_but_not_incomplete),
        SANDBOXED(ids_are_built_combined_and_stored),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
