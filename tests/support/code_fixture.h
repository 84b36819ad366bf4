/* Writes a report of Nsight Compute with a cubin, and with counts by instruction. */
#pragma once

#include <elf.h>
#include <string.h>

#include "base/array.h"
#include "support/ncu_fixture.h"
#include "support/process.h"

#define KERNEL_SOURCE "void gemm()\n{\n\tint i = 1;\r\n\n    tile[i] = load(i);\n    out[i] = tile[i];\n}\n"

enum { LOAD_ADDRESS = 0x7000, HELPER_ADDRESS = 0x5000, INSTRUCTION_SIZE = 16, FIRST_INTERVAL = 32 };

/* Of the kernel, in order. Its line is one of /work/gemm.cu. */
struct written_instruction {
    uint64_t line, inlined_line; /* the second is one of load.h, or 0 */
    uint64_t waiting, barrier, issued, executed, wavefronts;
};

struct written_code {
    const struct written_instruction *list;
    size_t count;
    bool has_text, has_addends, lacks_module;
    size_t ptx_padding;
    uint64_t later_interval; /* in cycles, of all launches but the first; 0 for the same */
};

#define PUT_BYTES(out, ...) \
    text_append(out, (const char *)(const uint8_t[]){__VA_ARGS__}, sizeof((const uint8_t[]){__VA_ARGS__}))

static inline void put_row(struct text *out, uint8_t file, uint64_t line, uint64_t *last_line, uint64_t context)
{
    struct text call = {0};
    PUT_BYTES(&call, 0x90);
    put_varint(&call, context);
    put_varint(&call, 1);
    PUT_BYTES(out, 0, (uint8_t)call.length);
    text_append(out, call.data, call.length);
    text_free(&call);
    /* The step takes two bytes, and a special opcode then adds one line and the row. */
    const uint64_t step = line - *last_line - 1;
    PUT_BYTES(out, 4, file, 3, (uint8_t)(step | 0x80), step >> 7 & 0x7f, 10 + 5 + 1);
    *last_line = line;
}

/* The table of the PTX names no file, and has a line for each instruction. Returns the place of the address. */
static inline uint64_t put_line_table(const struct written_code *code, bool is_of_ptx, struct text *out)
{
    PUT_BYTES(out, 0, 0, 0, 0, 2, 0, 0, 0, 0, 0, 1, 1, 0xfb, 14, 10, 0, 1, 1, 1, 1, 0, 0, 0, 1);
    if (!is_of_ptx) {
        text_append(out, "/work/bin/..\0\0./gemm.cu\0\1\0", sizeof "/work/bin/..\0\0./gemm.cu\0\1");
        put_varint(out, strlen(KERNEL_SOURCE));
        text_append(out, "/cuda/load.h\0\0\0", sizeof "/cuda/load.h\0\0\0");
    }
    text_repeat(out, '\0', is_of_ptx ? 2 : 5); /* a header with inlining is longer than it need be */
    out->data[6] = (char)(out->length - 10);
    const uint64_t place = out->length + 3;
    PUT_BYTES(out, 0, 9, 2, 0, 0, 0, 0, 0, 0, 0, 0);
    for (uint64_t i = 0, rows = 0, line = 1; i < code->count; i++) {
        put_row(out, 1, is_of_ptx ? i + 1 : code->list[i].line, &line, 0);
        rows++;
        if (!is_of_ptx && code->list[i].inlined_line > 0)
            put_row(out, 2, code->list[i].inlined_line, &line, rows++);
        PUT_BYTES(out, 2, INSTRUCTION_SIZE);
    }
    PUT_BYTES(out, 0, 1, 1);
    memcpy(out->data, &(uint32_t){(uint32_t)out->length - 4}, 4);
    return place;
}

static inline void put_cubin(const struct written_code *code, struct text *out)
{
    enum { NAMES = 1, SYMBOLS, HELPER, KERNEL, LINES, PTX_LINES, OF_LINES, OF_PTX_LINES, STRINGS, PTX, COUNT };
    static const char *const names[COUNT] = {"",
                                             ".strtab",
                                             ".symtab",
                                             "helper",
                                             "_Z4gemmv",
                                             ".debug_line",
                                             ".nv_debug_line_sass",
                                             ".rel",
                                             ".rel",
                                             ".debug_str",
                                             ".nv_debug_ptx_txt.7"};
    struct text parts[COUNT] = {{0}};
    Elf64_Shdr headers[COUNT] = {{0}};
    for (size_t i = 0; i < COUNT; i++) {
        headers[i] = (Elf64_Shdr){(Elf64_Word)parts[NAMES].length, .sh_type = i == 0 ? SHT_NULL : SHT_PROGBITS};
        text_add_terminated(&parts[NAMES], names[i]);
    }
    headers[NAMES].sh_type = SHT_STRTAB;
    headers[SYMBOLS].sh_type = SHT_SYMTAB;
    headers[SYMBOLS].sh_link = NAMES;
    text_repeat(&parts[HELPER], 'h', INSTRUCTION_SIZE);
    text_repeat(&parts[KERNEL], 'k', INSTRUCTION_SIZE * code->count);
    for (int i = HELPER; i <= KERNEL; i++)
        text_append(&parts[SYMBOLS],
                    (const char *)&(Elf64_Sym){headers[i].sh_name, STT_FUNC, 0, (Elf64_Section)i, 0, parts[i].length},
                    sizeof(Elf64_Sym));
    for (int i = 0; i < 2; i++) {
        const Elf64_Rela relocation = {put_line_table(code, i, &parts[LINES + i]), ELF64_R_INFO(1, 2), 0};
        text_append(&parts[OF_LINES + i], (const char *)&relocation,
                    code->has_addends ? sizeof relocation : sizeof(Elf64_Rel));
        headers[OF_LINES + i].sh_type = code->has_addends ? SHT_RELA : SHT_REL;
        headers[OF_LINES + i].sh_info = (Elf64_Word)(LINES + i);
    }
    text_append(&parts[STRINGS], "\0_Z4loadi", sizeof "\0_Z4loadi");
    for (size_t i = 0; i < code->count; i++) {
        text_printf(&parts[PTX], "\tmov.u32\t%%r%zu", i);
        text_repeat(&parts[PTX], '0', code->ptx_padding);
        text_add_terminated(&parts[PTX], ";");
    }
    text_repeat(out, '\0', sizeof(Elf64_Ehdr));
    for (size_t i = 1; i < COUNT; i++) {
        headers[i].sh_offset = out->length;
        headers[i].sh_size = parts[i].length;
        text_append(out, text_string(&parts[i]), parts[i].length);
        text_repeat(out, '\0', (8 - out->length % 8) % 8);
        text_free(&parts[i]);
    }
    const Elf64_Ehdr header = {{ELFMAG0, 'E', 'L', 'F', ELFCLASS64, ELFDATA2LSB, EV_CURRENT},
                               ET_EXEC,
                               EM_CUDA,
                               EV_CURRENT,
                               .e_shoff = out->length,
                               .e_ehsize = sizeof header,
                               .e_shentsize = sizeof *headers,
                               .e_shnum = COUNT,
                               .e_shstrndx = NAMES};
    memcpy(out->data, &header, sizeof header);
    text_append(out, (const char *)headers, sizeof headers);
}

static inline void put_module(const struct written_code *code, struct text *source)
{
    struct text list = {0};
    struct text item = {0};
    put_cubin(code, &item);
    put_message(source, 4, &item);
    put_string(&item, 1, "/work/./gemm.cu");
    put_string(&item, 2, code->has_text ? KERNEL_SOURCE : "");
    put_message(&list, 1, &item);
    put_message(source, 8, &list);
    for (int is_kernel = 0; is_kernel < 2; is_kernel++) {
        put_string(&item, 1, is_kernel ? "_Z4gemmv" : "helper");
        put_integer(&item, 2, is_kernel ? LOAD_ADDRESS : HELPER_ADDRESS);
        put_message(&list, 1, &item);
    }
    put_message(source, 9, &list);
}

static inline void put_instance(struct text *result, uint64_t name, uint64_t address, uint64_t value)
{
    struct text metric = {0};
    struct text instance = {0};
    struct text inner = {0};
    put_integer(&inner, 5, address);
    put_message(&instance, 1, &inner);
    put_integer(&inner, 5, value);
    put_message(&instance, 2, &inner);
    put_integer(&metric, 1, name);
    put_message(&metric, 3, &instance);
    put_message(result, 13, &metric);
}

/* The helper has no lines, and one sample. An instruction with wavefronts would ideally take one. */
static inline void put_launch(const struct written_code *code, uint64_t interval, struct text *result)
{
    struct text rule = {0};
    struct text marker = {0};
    begin_result(result, "gemm()", 8, 128);
    put_string(result, 5, "_Z4gemmv");
    put_metric(result, 0, 1000);
    put_metric(result, 12, (double)interval);
    put_instance(result, 1, 0, HELPER_ADDRESS);
    put_instance(result, 1, 1, LOAD_ADDRESS);
    put_instance(result, 2, HELPER_ADDRESS, 1);
    for (size_t i = 0; i < code->count; i++) {
        const struct written_instruction *at = &code->list[i];
        const uint64_t is_shared = at->wavefronts > 0;
        const uint64_t values[] = {at->waiting, at->barrier,    at->issued,    at->executed,  at->wavefronts,
                                   is_shared,   16 * is_shared, 2 * is_shared, 8 * is_shared, 99};
        for (size_t k = 0; k < COUNT_OF(values); k++)
            put_instance(result, 2 + k, LOAD_ADDRESS + i * INSTRUCTION_SIZE, values[k]);
    }
    for (int copy = 0; copy < 2; copy++) {
        PUT_INTEGERS(&marker, 1, 1, 2, 6);
        put_string(&marker, 4, "Its wavefronts are excessive.");
        put_string(&marker, 6, "/work/gemm.cu");
        put_message(&rule, 5, &marker);
    }
    put_message(result, 19, &rule);
}

/* Two or more launches with equal counts. The names of the metrics come only after the first. */
static inline void put_code_report(const struct written_code *code, size_t launches, struct text *file)
{
    struct text source = {0};
    struct text result = {0};
    const char *const *names = WORDS(
        "gpu__time_duration.sum", "launch__function_pcs", "smsp__pcsamp_warps_issue_stalled_wait",
        "smsp__pcsamp_warps_issue_stalled_barrier", "smsp__pcsamp_warps_issue_stalled_selected", "inst_executed",
        "memory_l1_wavefronts_shared", "memory_l1_wavefronts_shared_ideal", "memory_type", "memory_access_type",
        "memory_access_size_type", "smsp__pcsamp_warps_issue_stalled_wait_not_issued", "smsp__pcsamp_interval_cycles");
    begin_report(file);
    if (!code->lacks_module)
        put_module(code, &source);
    put_launch(code, FIRST_INTERVAL, &result);
    put_block_with_source(file, 1, NULL, &source, &result);
    for (size_t i = 1; i < launches; i++) {
        put_launch(code, code->later_interval > 0 ? code->later_interval : FIRST_INTERVAL, &result);
        put_block(file, 1, i == 1 ? names : NULL, &result);
    }
}
