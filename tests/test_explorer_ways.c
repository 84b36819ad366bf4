/* The first screen, and the ways from it: findings, tabs and the prompt that goes anywhere. */
#include "support/exploring.h"
#include "support/simulated_program.h"

/* Over half of it is idle, and a quarter is in unfused kernels. */
static const char *write_program(void)
{
    struct program program = {0};
    for (int i = 0; i < 20; i++) {
        program_work(&program, "aten::addmm", 800);
        program_launch(&program, FAST_GEMM, 100);
        program_launch(&program, "vectorized_elementwise_kernel<4, AddFunctor>", 100);
        program_launch(&program, "vectorized_elementwise_kernel<4, MulFunctor>", 100);
    }
    return program_write(&program, "run.json", "");
}

static void a_finding_leads_to_its_evidence_and_back(void **state)
{
    (void)state;
    explore(80, 24, write_program(), "--gpu-id", "0");
    see(" idle 61.6% ");
    click_on("! Whole run: The GPU waits for the host's launches", 1);
    see("Evidence  The GPU is idle");
    press(DOWN ENTER);
    see("filter: category elementwise,copy, gpu 0");
    see("AddFunctor");
    see("Esc findings");
    press(ENTER);
    see("Dispatches of");
    press(BACKSPACE BACKSPACE);
    see("filter: gpu 0");
    see("Small elementwise kernels are not fused: up to 4.00 ms");
    press(BACKSPACE);
    see("1 Categories");
    quit();
}

static void the_evidence_opens_on_its_row_and_keeps_the_users_filter(void **state)
{
    (void)state;
    struct program program = {0};
    for (int i = 0; i < 20; i++) {
        program_launch(&program, FAST_GEMM, 1000);
        program_launch(&program, "Memcpy HtoD (Pinned -> Device)", 1000);
        program_launch(&program, "Memcpy HtoD (Pageable -> Device)", 500);
    }
    explore(80, 24, program_write(&program, "run.json", ""));
    press("W");
    see("Copies use pageable");
    press(DOWN ENTER);
    see("▸Host-to-Device    pageable");
    press("/Pageable" ENTER "W");
    see("Evidence  Copies between pageable");
    see("filter: kernel /Pageable/");
    quit();
}

static void a_hole_is_explained_on_the_first_screen(void **state)
{
    (void)state;
    struct program program = {0};
    program_launch(&program, FAST_GEMM, 1000);
    program_work(&program, NULL, 500000);
    program_launch_many(&program, 40, FAST_GEMM, 1000);
    explore(80, 24, program_write(&program, "run.json", ""));
    see("The idle time is a hole at the recording's edge");
    quit();
}

static void tabs_take_the_mouse_and_dim_what_is_empty(void **state)
{
    (void)state;
    explore(80, 24, write_program());
    see("W all 2");
    const VTermScreenCell plain = cell_of("Host");
    const VTermScreenCell model = cell_of("Model");
    const VTermScreenCell ranks = cell_of("Ranks");
    assert_true(vterm_color_is_equal(&plain.fg, &model.fg));
    assert_false(vterm_color_is_equal(&plain.fg, &ranks.fg));
    click_on("Host", 1);
    see("not launched yet");
    click_on("api", 1);
    see("cudaLaunchKernel");
    press("}");
    see("ranges  modules");
    const VTermScreenCell modules = cell_of("modules");
    const VTermScreenCell phases = cell_of("phases");
    assert_true(vterm_color_is_equal(&modules.fg, &ranks.fg) && vterm_color_is_equal(&phases.fg, &ranks.fg));
    press("{");
    see("cudaLaunchKernel");
    click_on("Time ", 1);
    see("1 Categories");
    quit();
}

static void the_prompt_finds_views_actions_and_kernels(void **state)
{
    (void)state;
    explore(80, 24, write_program());
    press(":idl" ENTER);
    see("aten::addmm");
    press(":next unit" ENTER);
    see("unit: s");
    press(":MULF");
    click_on("kernel  elementwise", 1);
    see("2 Kernels in elementwise");
    press(ENTER);
    see("Dispatches of elementwise<MulFunctor");
    press(":no such thing" ENTER);
    see("nothing matches");
    press(CTRL_C);
    see_no("Go to");
    quit();
}

static void a_note_covers_no_pane(void **state)
{
    (void)state;
    explore(80, 24, write_program());
    press("y");
    see("gpuscope analyze run.json");
    see("╯\n gpuscope analyze");
    quit();
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        EXPLORING(a_finding_leads_to_its_evidence_and_back),
        EXPLORING(the_evidence_opens_on_its_row_and_keeps_the_users_filter),
        EXPLORING(a_hole_is_explained_on_the_first_screen),
        EXPLORING(tabs_take_the_mouse_and_dim_what_is_empty),
        EXPLORING(the_prompt_finds_views_actions_and_kernels),
        EXPLORING(a_note_covers_no_pane),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
