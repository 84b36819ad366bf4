/* What users write: formulas, rule and theme files, filters, and panels. */
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "base/array.h"
#include "config/engine_rules.h"
#include "draw/theme.h"
#include "findings/finding_rules.h"
#include "fuzz/fuzz.h"
#include "metrics/expression.h"
#include "metrics/shapes/formulas.h"
#include "os/paths.h"
#include "query/rules.h"
#include "runs/load.h"

static const char counters[] = "Dispatch_ID,Kernel_Name,GPU_ID,Grid_Size,Workgroup_Size,SQ_WAVES,TCC_HIT[0],TCC_HIT[1],"
                               "A,B,Start_Timestamp,End_Timestamp\n"
                               "0,gemm,2,1024,256,16,1,2,1,2,100,1100\n"
                               "1,gemm,2,2048,256,32,3,4,2,0,100,3100\n"
                               "2,softmax,3,64,64,1,,6,6,4,100,600\n";

static const char trace[] =
    "{\"distributedInfo\":{\"rank\":1},\"traceEvents\":["
    "{\"ph\":\"X\",\"cat\":\"user_annotation\",\"name\":\"ProfilerStep#4\",\"pid\":9,\"tid\":1,\"ts\":1,\"dur\":90},"
    "{\"ph\":\"X\",\"cat\":\"user_annotation\",\"name\":\"forward\",\"pid\":9,\"tid\":1,\"ts\":2,\"dur\":9},"
    "{\"ph\":\"X\",\"cat\":\"cuda_runtime\",\"name\":\"cudaLaunchKernel\",\"pid\":9,\"tid\":1,\"ts\":3,\"dur\":1,"
    "\"args\":{\"correlation\":1}},"
    "{\"ph\":\"X\",\"cat\":\"kernel\",\"name\":\"gemm\",\"pid\":0,\"tid\":7,\"ts\":10,\"dur\":20,\"args\":{"
    "\"correlation\":1}},"
    "{\"ph\":\"X\",\"cat\":\"kernel\",\"name\":\"nccl\",\"pid\":0,\"tid\":8,\"ts\":20,\"dur\":30},"
    "{\"ph\":\"X\",\"cat\":\"kernel\",\"name\":\"copy\",\"pid\":1,\"tid\":7,\"ts\":25,\"dur\":900}]}";

static bool exercise_text(const char *content, struct exercise how)
{
    struct error err = {0};
    struct profile *profile = NULL;
    insist(profile_load(fuzz_write("profile", content, strlen(content)), &(struct load_options){0}, &profile, &err));
    const bool ok = exercise_profile(profile, how);
    profile_free(profile);
    return ok;
}

static bool evaluate(const char *formula)
{
    static const double values[] = {1, 0, -2.5};
    struct error err = {0};
    struct expression expression = {0};
    const bool ok = fuzz_outcome(expression_compile(&expression, formula, &err), &err);
    struct series *inputs = array_new(expression.names.count, sizeof *inputs);
    insist(inputs);
    for (uint32_t i = 0; i < expression.names.count; i++)
        inputs[i] = i % 3 == 2 ? NO_SERIES : (struct series){values, i % 3 ? 0 : COUNT_OF(values), 4, NULL};
    struct series result = NO_SERIES;
    insist(!ok || expression_evaluate(&expression, inputs, &(struct reduction){.calls = (const double[]){1, 2, 1}},
                                      &result, &err));
    series_free(&result);
    free(inputs);
    expression_free(&expression);
    return ok;
}

/* One formula, or a whole file of metrics. */
bool fuzz_expression(const uint8_t *data, size_t size)
{
    char *text = fuzz_string(data, size);
    const bool ok = strchr(text, '\n')
                        ? exercise_text(counters, (struct exercise){.dice = hash_bytes(data, size), .metrics = text})
                        : evaluate(text);
    free(text);
    return ok;
}

static bool classify(const char *wanted)
{
    static const char *const names[] = {"", "void at::native::elementwise_kernel<128, 4>(int)",
                                        "ncclDevKernel_AllReduce", "aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa\xc3\xa9"};
    struct error err = {0};
    struct rules *rules = NULL;
    bool ok = rules_load(wanted, &rules, &err);
    for (size_t i = 0; ok && i < COUNT_OF(names); i++) {
        struct verdict verdict;
        ok = rules_classify(rules, names[i], &verdict, &err);
        insist(!ok || (verdict.category < rules->category_count &&
                       verdict.match.start + verdict.match.length <= strlen(names[i])));
    }
    rules_free(rules);
    return fuzz_outcome(ok, &err);
}

/* As rules in either form, and as a theme. */
bool fuzz_rules(const uint8_t *data, size_t size)
{
    /* An include could otherwise open any file of the machine. */
    if (size > 0 && *data != '{' && memchr(data, '/', size))
        return false;
    if (size > 0 && *data == '{') {
        fuzz_write("rules.json", data, size);
        return classify("rules.json:vllm/llama");
    }
    struct error err = {0};
    struct theme theme = {0};
    const bool is_theme = fuzz_outcome(theme_load(fuzz_write("rules.ini", data, size), &theme, &err), &err);
    theme_free(&theme);
    struct finding_rules findings = {0};
    char origin[] = "findings.ini";
    char *text = fuzz_string(data, size);
    const bool is_findings =
        fuzz_outcome(finding_rules_load(&findings, &err) &&
                         finding_rules_parse(&findings, &(struct resource){origin, text, false}, &err),
                     &err);
    finding_rules_free(&findings);
    free(text);
    return classify("rules.ini") || is_theme || is_findings;
}

/* A file of formulas, or an operator's shapes and then its types and values. */
bool fuzz_shapes(const uint8_t *data, size_t size)
{
    char *text = fuzz_string(data, size);
    char *operands = *text == '[' && text[1] == '[' ? strchr(text, '\n') : NULL;
    struct formulas formulas = {0};
    struct error err = {0};
    if (operands)
        *operands++ = '\0';
    char origin[] = "formulas.ini";
    const bool ok = fuzz_outcome(operands ? formulas_load(&formulas, &err)
                                          : formulas_parse(&formulas, &(struct resource){origin, text, false}, &err),
                                 &err);
    for (uint32_t name = 0; ok && name < formulas.names.count; name++) {
        struct formula_answer answer;
        const struct formula_call call = {interner_key(&formulas.names, name),
                                          operands ? text : "[[2, 3, 4], [4, 5], []]",
                                          operands ? operands : "float|c10::Half|Scalar\n||[1, 2]",
                                          {2, 1, 1, 1}};
        insist(formulas_apply(&formulas, &call, &answer, &err));
    }
    formulas_free(&formulas);
    free(text);
    return ok;
}

/* A line for each filter: a letter, from 'a', for its kind, and its value. */
bool fuzz_filter(const uint8_t *data, size_t size)
{
    const uint64_t dice = hash_bytes(data, size);
    char *text = fuzz_string(data, size);
    struct error err = {0};
    struct filter filter = {.keeps_to_steps = dice % 7 == 0};
    bool ok = true;
    for (char *rest = text, *line = NULL; ok && (line = strsep(&rest, "\n")) && *line;)
        ok = filter_add(&filter, (enum filter_kind)((uint8_t)(*line - 'a') % FILTER_KIND_COUNT), line + 1, &err);
    filter_narrow_to_run(&filter, dice % 3);
    ok = fuzz_outcome(ok, &err) && exercise_text(trace, (struct exercise){.dice = dice, .filter = &filter});
    filter_free(&filter);
    free(text);
    return ok;
}

bool fuzz_panels(const uint8_t *data, size_t size)
{
    insist(mkdir("panels", 0700) == 0);
    fuzz_write("panels/0200_panel.yaml", data, size);
    const bool ok = exercise_text(counters, (struct exercise){.dice = hash_bytes(data, size), .panels = "panels"});
    path_remove_flat_folder("panels");
    return ok;
}
