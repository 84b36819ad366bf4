/* A terminal's screen as a picture that needs no script and no particular font. */
#pragma once

#include <vterm.h>

#include "base/text.h"

void svg_of_terminal(VTerm *terminal, const char *title, struct text *out);
