/* The SVG of a terminal's screen, which scripts/picture makes for the README. */
#include <string.h>

#include "picture/svg.h"
#include "support/testing.h"

static const char *svg_of(const char *output)
{
    VTerm *terminal = vterm_new(2, 20);
    vterm_set_utf8(terminal, 1);
    vterm_screen_reset(vterm_obtain_screen(terminal), 1);
    vterm_input_write(terminal, output, strlen(output));
    struct text svg = {0};
    svg_of_terminal(terminal, "test", &svg);
    vterm_free(terminal);
    return kept(text_take(&svg));
}

static void each_word_is_placed_on_its_cells(void **state)
{
    (void)state;
    const char *svg = svg_of("f<a&b>  日x\r\n\033[1;38;5;114mok");
    assert_contains(svg, "<text x=\"0\" y=\"14\" textLength=\"54\">f&lt;a&amp;b&gt;</text>");
    assert_contains(svg, "<text x=\"72\" y=\"14\">日</text>\n<text x=\"90\" y=\"14\">x</text>");
    assert_contains(svg, "<g fill=\"#87d787\" font-weight=\"bold\">\n<text x=\"0\" y=\"32\" textLength=\"18\">ok<");
}

static void backgrounds_blocks_and_lines_need_no_font(void **state)
{
    (void)state;
    const char *svg = svg_of("\033[48;5;24m  \033[m██▌▄\r\n───│⠁\033[7m ");
    assert_lacks(svg, "<text");
    assert_contains(svg, "<path fill=\"#005f87\" d=\"M0 0h18v18h-18z\"/>");
    assert_contains(svg, "<path fill=\"#e4e4e4\" d=\"M45 18h9v18h-9z\"/>");
    assert_contains(svg, "M18 0h18v18h-18zM36 0h4.5v18h-4.5zM45 9h9v9h-9zM37 19h2.5v2.5h-2.5z");
    assert_contains(svg, "M0 27.5h27M27 18m4.5 0v18");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SANDBOXED(each_word_is_placed_on_its_cells),
        SANDBOXED(backgrounds_blocks_and_lines_need_no_font),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
