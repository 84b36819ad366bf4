#include "support/samples.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

bool samples_are_there(void)
{
    const char *folder = getenv("GPUSCOPE_SAMPLES");
    if (!folder || !*folder)
        puts("skipped: GPUSCOPE_SAMPLES names no folder of real profiles");
    return folder && *folder;
}

const char *sample(const char *relative_path)
{
    return formatted("%s/%s", getenv("GPUSCOPE_SAMPLES"), relative_path);
}

struct sheet sample_sheet(const char *relative_path)
{
    return sheet_parse(read_whole_file(sample(relative_path)));
}

struct sheet sample_tab_sheet(const char *relative_path)
{
    struct text csv = {0};
    text_add(&csv, "\"");
    for (const char *at = read_whole_file(sample(relative_path)); *at; at++) {
        if (*at == '\t' || *at == '\n')
            text_add(&csv, *at == '\t' ? "\",\"" : at[1] ? "\"\n\"" : "\"\n");
        else
            text_repeat(&csv, *at, *at == '"' ? 2 : 1);
    }
    return sheet_parse(kept(text_take(&csv)));
}

const char *stem_of(const char *file)
{
    const char *dot = strrchr(file, '.');
    return formatted("%.*s", (int)(dot ? dot - file : (long)strlen(file)), file);
}
