/* The CUDA modules in a report of Nsight Compute, and the instructions that their addresses stand for. Start from {0}
 * with `code` set, whose `failed` is set for any failure here. */
#pragma once

#include "base/keyed.h"
#include "format/wire.h"
#include "profile/code.h"

struct ncu_modules {
    struct code *code;
    uint32_t report;   /* among the code's files, or NO_CODE */
    struct keyed list; /* by process and reference */
    struct keyed functions, instructions, places, known_files;
    bool has_damage;
};

/* The module that a SourceData message refers to. NO_CODE when memory runs out. */
uint32_t ncu_modules_find(struct ncu_modules *modules, int64_t process, struct wire source);
/* A module may come in several messages. `position` is where this one lies in the report's file, or NO_VALUE if that
 * is compressed. With it, the machine code stays in the file unless a launch has counts for it. */
void ncu_modules_take(struct ncu_modules *modules, int64_t process, struct wire source, int64_t position);

/* Once all are taken. The function that was loaded at `address`, among the code's. `symbol` stands in where the report
 * names none, and may be NULL. */
uint32_t ncu_modules_function(struct ncu_modules *modules, uint32_t module, uint64_t address, const char *symbol);
/* The instruction of such a function. */
uint32_t ncu_modules_instruction(struct ncu_modules *modules, uint32_t function, int64_t offset);
void ncu_modules_free(struct ncu_modules *modules);
