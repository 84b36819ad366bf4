/* Where in the program a dispatch came from: its phase, its module and its Python stack. */
#pragma once

#include "host/dispatch_phases.h"
#include "host/python_stacks.h"
#include "views/common.h"

/* Works out what the cells below need, if the view asks for them. The explorer's main thread never does. */
bool prepare_origins(const struct table *table, struct error *err);
/* For a row whose index is a dispatch. They never wait, and are absent until the profile has what they need. */
cell_getter dispatch_phase_cell, dispatch_module_cell;
/* The layers around a dispatch and the program's own line. It never waits either, nor does the next. */
void describe_origin(const struct table *table, uint32_t dispatch, struct details *out);
void describe_stacks(const struct table *table, uint32_t dispatch, struct details *out);
