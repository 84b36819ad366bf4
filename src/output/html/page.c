#include "output/html/page.h"

#include "base/utf8.h"

#include <string.h>

static const char style[] =
    ":root{color-scheme:light dark;--ink:#1c2330;--faint:#667085;--rule:#dde1e8;--paper:#fff;--tint:#f4f6f9}"
    "@media(prefers-color-scheme:dark){:root{--ink:#e4e7ec;--faint:#98a2b3;--rule:#344054;--paper:#14181f;--tint:#"
    "1d232d}}"
    "body{font:14px/1.45 system-ui,sans-serif;color:var(--ink);background:var(--paper);max-width:1080px;margin:2em "
    "auto;padding:0 1.2em}"
    "h1{font-size:1.6em;margin:0 0 .3em}h2{font-size:1.15em;margin:1.8em 0 .5em}h3{font-size:1em;margin:1.2em 0 .3em}"
    "ol{padding-left:1.5em}li{margin:.7em 0;overflow-wrap:anywhere}"
    "h1,p{overflow-wrap:anywhere}p{margin:.2em 0}p,footer,small{color:var(--faint)}footer{margin:3em 0;font-size:.85em}"
    ".wide{overflow-x:auto}table{border-collapse:collapse;font-variant-numeric:tabular-nums}"
    "td,th{padding:.25em .7em;text-align:right;white-space:nowrap;border-bottom:1px solid var(--rule)}"
    "th{color:var(--faint);font-weight:600}.t{text-align:left;white-space:normal;overflow-wrap:break-word;max-width:"
    "24em}"
    ".run{white-space:normal;overflow-wrap:anywhere;min-width:9em;max-width:14em;vertical-align:bottom}"
    "tr:hover{background:var(--tint)}tfoot td{font-weight:600}"
    "details{border-bottom:1px solid var(--rule)}summary{cursor:pointer;padding:.35em 0}details .wide{margin:0 0 .8em "
    "1.2em}"
    "i{display:inline-block;width:.8em;height:.8em;border-radius:2px;margin-right:.45em}"
    ".legend span{display:inline-block;margin-right:1.2em}"
    "svg{max-width:100%;height:auto}svg text{fill:var(--ink);font-size:12px}svg .faint{fill:var(--faint)}svg "
    ".on{fill:#10141b}"
    "svg .grid{stroke:var(--rule)}svg .roof{stroke:var(--faint);stroke-width:1.5;fill:none}";

void page_text(const char *text, struct text *out)
{
    static const char special[] = "&<>\"'";
    static const char *const entities[] = {"&amp;", "&lt;", "&gt;", "&quot;", "&#39;"};
    while (*text) {
        const uint32_t code = utf8_next(&text);
        const char *found = code < 0x80 ? strchr(special, (int)code) : NULL;
        char bytes[UTF8_MAX_BYTES];
        if (found)
            text_add(out, entities[found - special]);
        else
            text_append(out, bytes, utf8_encode(utf8_is_control(code) ? '?' : code, bytes));
    }
}

void page_wrap(const char *opening, const char *text, const char *closing, struct text *out)
{
    text_add(out, opening);
    page_text(text, out);
    text_add(out, closing);
}

void page_open(const char *title, struct text *out)
{
    text_add(
        out,
        "<!DOCTYPE html>\n<html lang=\"en\"><head><meta charset=\"utf-8\">\n<meta name=\"viewport\" "
        "content=\"width=device-width,initial-scale=1\">\n"
        "<meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none';style-src 'unsafe-inline'\">\n");
    page_wrap("<title>", title, "</title>\n", out);
    text_printf(out, "<style>%s</style></head><body>\n", style);
    page_wrap("<h1>", title, "</h1>\n", out);
}

void page_close(struct text *out)
{
    text_add(out, "<footer>gpuscope " GPUSCOPE_VERSION "</footer></body></html>\n");
}

const char *page_color(const char *category, size_t number)
{
    /* Light enough to carry dark text, on a light or a dark page. */
    static const char *const palette[] = {"#6aa9f0", "#f5a65b", "#c58af0", "#5cc9b8", "#f07f7f", "#a3cf6b", "#ecd05c",
                                          "#f09ac8", "#8f9ff5", "#c9a27a", "#6fcdeb", "#70b88a", "#e88d63", "#b5a8d9",
                                          "#bdbd62", "#d98ca0", "#8fb3c7", "#e3bfa0", "#9ad9b0", "#d6aee8"};
    return strcmp(category, IDLE_NAME) == 0 ? "#c3c8d1" : palette[number % COUNT_OF(palette)];
}

void page_paragraphs(struct text *lines, struct text *out)
{
    for (char *rest = lines->data, *line = NULL; (line = string_next_line(&rest));)
        page_wrap("<p>", line, "</p>\n", out);
    out->failed |= lines->failed;
    text_free(lines);
}
