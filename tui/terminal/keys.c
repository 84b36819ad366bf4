#include "terminal/keys.h"

#include <stdio.h>

#include "base/array.h"

struct key_name key_spelling(uint32_t key)
{
    static const struct {
        uint32_t key;
        struct key_name name;
    } names[] = {
        {PRESS_TAB, {"Tab"}},      {PRESS_ENTER, {"Enter"}},    {PRESS_ESCAPE, {"Esc"}}, {PRESS_BACKSPACE, {"Bksp"}},
        {PRESS_UP, {"Up"}},        {PRESS_DOWN, {"Down"}},      {PRESS_LEFT, {"Left"}},  {PRESS_RIGHT, {"Right"}},
        {PRESS_PAGE_UP, {"PgUp"}}, {PRESS_PAGE_DOWN, {"PgDn"}}, {PRESS_HOME, {"Home"}},  {PRESS_END, {"End"}},
        {PRESS_DELETE, {"Del"}},   {PRESS_BACK_TAB, {"S-Tab"}}, {PRESS_F1, {"F1"}},      {' ', {"Space"}},
    };
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        if (names[i].key == key)
            return names[i].name;
    }
    struct key_name name;
    snprintf(name.text, sizeof name.text, "%s%c", key < ' ' ? "Ctrl-" : "", (char)(key < ' ' ? key + '@' : key));
    return name;
}
