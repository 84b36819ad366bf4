/* What the command line needs of an interactive front end. The explorer is one, and src/ knows no more of it. */
#pragma once

#include "runs/runs.h"
#include "store/library.h"

/* Asks the user for some of a library's workloads. */
struct workload_question {
    const char *title;
    const struct library *library;
    size_t most;
    size_t chosen[MAX_RUNS]; /* places in the library */
    size_t chosen_count;     /* 0 if the user gave up */
};

/* Each function that takes the terminal gives it back, and sets `*signal` to any signal that ended it. */
struct front_end {
    bool (*is_usable)(void);
    /* Call it before opening the runs, so that a mistake in the theme is reported before a long load. */
    bool (*begin)(const struct run_request *request, struct error *err);
    bool (*ask)(const struct run_request *request, struct workload_question *question, int *signal, struct error *err);
    bool (*explore)(struct runs *runs, int *signal, struct error *err);
    void (*end)(void); /* call it even if `begin` failed */
};
