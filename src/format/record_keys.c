#include "format/record_keys.h"

void key_layout_add(struct key_layout *layout, uint32_t offset, uint32_t length)
{
    for (uint32_t at = offset; at < offset + length && layout->serial != 0; at++) {
        if (layout->count == 0 || at - layout->offsets[layout->count - 1] >= sizeof(uint64_t)) {
            if (layout->count == KEY_WORDS) {
                layout->serial = 0;
                return;
            }
            layout->offsets[layout->count] = at;
            layout->masks[layout->count++] = 0;
        }
        ((uint8_t *)&layout->masks[layout->count - 1])[at - layout->offsets[layout->count - 1]] = UINT8_MAX;
    }
}
