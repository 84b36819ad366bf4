/* What the parts of findings_compute share. Each part adds the findings of one kind of cause. */
#pragma once

#include "analysis/step_verdicts.h"
#include "findings/finding_rules.h"
#include "findings/findings.h"
#include "host/activity.h"

/* Before the first step that is no warm-up, from there to the end of the last step, and after that. */
enum period { PERIOD_START, PERIOD_STEADY, PERIOD_END, PERIOD_COUNT };

/* What a kernel is to the findings, by the default rules and its name. Communication to pageable copies are transfers.
 */
enum work_kind {
    WORK_OTHER,
    WORK_ELEMENTWISE, /* a kernel that copies counts too */
    WORK_POINTWISE,   /* other work that a compiler could fuse with that */
    WORK_SOFTMAX,
    WORK_PRODUCT,
    WORK_CONVOLUTION,
    WORK_COMMUNICATION,
    WORK_HOST_COPY,
    WORK_PAGEABLE_COPY,
    WORK_DEVICE_MEMORY, /* a copy or a memset within the GPU */
    WORK_KIND_COUNT
};

static inline uint32_t kernel_of_launch(const struct profile *profile, uint32_t launch)
{
    return profile->groups[profile->configs[launch].group].kernel;
}

/* Of the selected dispatches of one launch config. */
struct launch_sums {
    int64_t calls, total;
    /* The time in which no other kind of work runs, selected or not. Transfers do not hide each other: such time goes
     * to the last of their kinds. */
    int64_t alone[PERIOD_COUNT];
    int64_t solo[PERIOD_COUNT]; /* the time in which no other dispatch at all runs */
};

static inline int64_t sum_of_periods(const int64_t times[PERIOD_COUNT])
{
    return times[PERIOD_START] + times[PERIOD_STEADY] + times[PERIOD_END];
}

/* The one that has most of that time. */
static inline enum period main_period(const int64_t times[PERIOD_COUNT])
{
    const int64_t half = sum_of_periods(times) / 2;
    return times[PERIOD_START] > half ? PERIOD_START : times[PERIOD_END] > half ? PERIOD_END : PERIOD_STEADY;
}

/* Of the selected work of one step. */
struct step_facts {
    int64_t compute;    /* the total of its kernels, without copies and communication */
    uint64_t signature; /* equal for steps that launch the same kernels in the same shapes */
    int64_t host_idle;  /* what host_bound would claim in it */
};

/* Elementwise kernels beside each other on a stream, and softmaxes between two products. */
struct chains {
    int64_t chained;
    int64_t attention_count, softmax, around_softmax;
};

struct survey {
    const struct findings_request *request;
    const struct selection *selection; /* under the default categories, though its sums by category are not */
    const struct profile *profile;
    bool has_default_rules;
    struct finding_rules rules;
    const struct activities *activities; /* NULL unless findings_need_host, as are the next two */
    const struct launch_contexts *contexts;
    struct step_facts *steps;

    enum step_verdict *verdicts; /* by step */
    uint32_t first_steady;       /* a step; NO_STEP if steps do not tell the periods */
    int64_t steady_from, steady_to;

    uint8_t *kinds; /* by launch config: an enum work_kind */
    struct launch_sums *launches;
    struct chains chains;

    int64_t one_off;                 /* all time outside the steady period, and holes at the edges */
    int64_t copy_idle[PERIOD_COUNT]; /* in the calls that make pageable copies */
    struct findings *out;
};

/* In the order in which they run. */
bool survey_periods(struct survey *survey, struct error *err);
bool survey_work(struct survey *survey, struct error *err);
bool find_idle_causes(struct survey *survey, struct error *err);
bool find_copies(struct survey *survey, struct error *err);
bool find_communication(struct survey *survey, struct error *err);
bool find_kernel_faults(struct survey *survey, struct error *err);
bool find_counter_faults(struct survey *survey, struct error *err);

/* For find_idle_causes. `start_idle` and `host_idle` are what warm_up and host_bound claim so far; `jitter` takes some
 * of the second. `activities` says where the first went. */
bool find_step_faults(struct survey *survey, int64_t start_idle, const char *activities, int64_t *host_idle,
                      struct error *err);

enum period survey_period_of(const struct survey *survey, uint32_t dispatch, int64_t start);

/* The period in which most of a kernel's time lies. */
enum period survey_period_of_kernel(const struct survey *survey, uint32_t kernel);

/* Whether a stake is worth listing. A cost of the steps is judged against the steady time alone, since that is what
 * grows with a longer run. */
bool survey_is_large(const struct survey *survey, const char *section, int64_t stake, enum period period);
/* Adds a finding with the words of that section, or of its form for the period if it has one. Takes over `evidence`.
 * NULL when memory runs out. */
struct finding *survey_add(struct survey *survey, const char *section, int64_t stake, enum period period,
                           struct text *evidence);
/* For a stake that lies all within that period. Where much of the run is paid once, appends its share of the rest. */
void survey_note_share(const struct survey *survey, int64_t stake, enum period period, struct text *evidence);
/* Points the finding at the time of that period, where the selection has others too. */
void survey_point_at_period(const struct survey *survey, struct finding *finding, enum period period);
/* Points it at the kernels that have time in `times`, which is by kernel. */
void survey_point_at_kernels(const struct survey *survey, struct finding *finding, const int64_t *times);

/* "3.96 ms" */
struct number_text spell_time(int64_t ns);
/* "1 gap", "1,204 gaps". `plural` is NULL if it only adds an s. */
struct number_text spell_count(int64_t count, const char *noun, const char *plural);
