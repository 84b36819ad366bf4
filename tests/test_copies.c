/* Copies by direction and memory kinds. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/random.h"
#include "support/fixtures.h"
#include "support/samples.h"
#include "support/torch_fixtures.h"

#define COPIES "--view", "copies"

static const char *const directions[] = {"Host-to-Device", "Device-to-Host"};
static const char *const kinds[] = {"pageable", "pinned", "device", "array", "managed", "device", "managed", ""};

struct copy {
    int64_t start, duration, gpu, direction, source, destination, bytes;
};

static void check_row(struct sheet sheet, size_t row, const struct copy *copies, size_t count, int64_t gpu)
{
    struct copy sum = {0};
    int64_t calls = 0;
    int64_t sized_ns = 0;
    for (const struct copy *copy = copies; copy < copies + count; copy++) {
        if (copy->gpu != gpu || strcmp(directions[copy->direction], sheet_text(sheet, row, "direction")) != 0 ||
            strcmp(kinds[copy->source], sheet_text(sheet, row, "source")) != 0 ||
            strcmp(kinds[copy->destination], sheet_text(sheet, row, "destination")) != 0)
            continue;
        calls++;
        sum.duration += copy->duration;
        sum.bytes += copy->bytes;
        sized_ns += copy->bytes > 0 ? copy->duration : 0;
    }
    assert_int_equal(sheet_integer(sheet, row, "calls"), calls);
    assert_int_equal(sheet_integer(sheet, row, "total_ns"), sum.duration);
    assert_string_equal(sheet_text(sheet, row, "bytes"), sum.bytes > 0 ? formatted("%lld", (long long)sum.bytes) : "");
    if (sized_ns == 0)
        assert_string_equal(sheet_text(sheet, row, "gbps"), "");
    else
        assert_true(fabs(strtod(sheet_text(sheet, row, "gbps"), NULL) - (double)sum.bytes / (double)sized_ns) < 1e-4);
}

static void rows_are_the_naive_sums_and_survive_the_library(void **state)
{
    (void)state;
    struct random random = {3};
    struct copy copies[300];
    struct text sql = {0};
    int64_t on_gpu_1 = 0;
    text_add(&sql, NSYS_TABLES ADD_KERNELS
             "(1, 9, 1, 7, 16777216, 1); CREATE TABLE CUPTI_ACTIVITY_KIND_MEMCPY "
             "(start, end, deviceId, streamId, globalPid, copyKind, srcKind, dstKind, bytes); BEGIN;");
    for (struct copy *copy = copies; copy < copies + COUNT_OF(copies); copy++) {
        copy->start = random_between(&random, 1, 50);
        copy->duration = random_between(&random, 0, 9);
        copy->gpu = random_between(&random, 0, 1);
        copy->direction = random_between(&random, 0, 1);
        copy->source = random_between(&random, 0, 7);
        copy->destination = random_between(&random, 0, 7);
        copy->bytes = 512 * random_between(&random, 0, 2);
        on_gpu_1 += copy->gpu;
        text_printf(&sql,
                    "INSERT INTO CUPTI_ACTIVITY_KIND_MEMCPY VALUES (%d, %d, %d, 7, %d, %d, %d, %d, nullif(%d, 0));",
                    (int)copy->start, (int)(copy->start + copy->duration), (int)copy->gpu, (int)(copy->gpu + 1) << 24,
                    (int)copy->direction + 1, (int)copy->source, (int)copy->destination, (int)copy->bytes);
    }
    text_add(&sql, "COMMIT;");
    write_database("copies.sqlite", kept(text_take(&sql)));
    const struct result result =
        gpuscope("analyze", "copies.sqlite", COPIES, "--gpu-id", "1", "--output-format", "csv");
    const struct sheet sheet = sheet_parse(result.out);
    assert_contains(result.err, "of unknown size");
    assert_int_equal(sheet_sum(sheet, "calls"), on_gpu_1);
    for (size_t row = 0; row < sheet.row_count; row++)
        check_row(sheet, row, copies, COUNT_OF(copies), 1);
    assert_int_equal(gpuscope("database", "--import", "-w", "copies.sqlite", "--db", "library.db").status, 0);
    assert_string_equal(gpuscope("analyze", "library.db", COPIES, "--gpu-id", "1", "--output-format", "csv").out,
                        result.out);
}

static void every_spelling_gives_the_same_row(void **state)
{
    (void)state;
    write_trace("torch.json",
                EVENT("gpu_memcpy", "Memcpy HtoD (Pinned -> Device)", 0, 7, 10, 2, "\"bytes\":4000")
                    EVENT("gpu_memcpy", "Memcpy HtoD (Host -> Device)", 0, 7, 20, 1, "")
                        EVENT("gpu_memset", "Memset (Device)", 0, 7, 30, 1, ""),
                "");
    write_file("nsys.csv", "Start (ns),Duration (ns),Bytes (B),SrcMemKd,DstMemKd,Device,Strm,Name\n"
                           "10,1000,4000,Pinned,Device,0,7,[CUDA memcpy HtoD]\n");
    assert_string_equal(analyze_csv("torch.json", COPIES), "direction,source,destination,calls,bytes,total_ns,gbps\n"
                                                           "Host-to-Device,pinned,device,1,4000,2000,2\n"
                                                           "Host-to-Device,,device,1,,1000,\n");
    const char *compared = analyze_csv("torch.json", "nsys.csv", COPIES, "--sort", "total");
    assert_string_equal(column_of(compared, "gbps_2"), "4 ");
    const struct result cut = gpuscope("analyze", "nsys.csv", COPIES, "--to", "500ns", "--output-format", "csv");
    assert_string_equal(column_of(cut.out, "gbps"), "4");
    assert_contains(cut.err, "count whole");
}

static void an_older_library_says_how_to_get_the_kinds(void **state)
{
    (void)state;
    static const char path[] = FIXTURES "/library-v1.db";
    const struct result result =
        gpuscope("analyze", path, "--workload", "paper/trace", COPIES, "--output-format", "csv");
    assert_contains(result.out, "Device-to-Host,,,1,,200,\n");
    assert_contains(result.err, "gpuscope database --import");
}

static void pinned_copies_are_faster_in_a_real_run(void **state)
{
    (void)state;
    if (!samples_are_there())
        skip();
    const char *csv =
        gpuscope("analyze", sample("nsys/rtx4090_2gpu_llm.sqlite"), COPIES, "--decimal", "2", "--output-format", "csv")
            .out;
    const struct sheet sheet = sheet_parse(csv);
    assert_string_equal(sheet_text(sheet, sheet_find(sheet, "source", "pinned"), "gbps"), "10.15");
    assert_string_equal(sheet_text(sheet, sheet_find(sheet, "source", "pageable"), "gbps"), "3.34");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SANDBOXED(rows_are_the_naive_sums_and_survive_the_library),
        SANDBOXED(every_spelling_gives_the_same_row),
        SANDBOXED(an_older_library_says_how_to_get_the_kinds),
        SANDBOXED(pinned_copies_are_faster_in_a_real_run),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
