/* AMD's PC samples in the form of struct code, from which the views read both vendors. */
#pragma once

#include "query/dispatch_list.h"

/* Adds the samples of the selected kernels to `code`, whose `failed` tells whether memory ran out. A kernel stands in
 * the place of the function. */
void sampled_code_add(const struct selection *selection, struct scope scope, struct code *code);
