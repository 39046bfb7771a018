/* Puts our lines into a configuration's text, and takes them out again to the byte. */
#include <ctype.h>
#include <string.h>

#include <openssl/err.h>

#include "switch.h"

size_t byte_order_mark_size(const char *text)
{
    return strncmp(text, "\xEF\xBB\xBF", 3) == 0 ? 3 : 0;
}

CONF *parse_configuration(const char *text, const char *file)
{
    CONF *conf = NCONF_new(NULL);
    BIO *stream = BIO_new_mem_buf(text, -1);

    if (conf == NULL || stream == NULL)
        fail("out of memory");
    if (NCONF_load_bio(conf, stream, NULL) <= 0) {
        const char *reason = ERR_reason_error_string(ERR_peek_last_error());

        ERR_clear_error();
        fail("OpenSSL cannot parse %s (%s); `kummer doctor` names the line", file, reason);
    }
    ERR_clear_error(); /* of included files that are missing */
    BIO_free(stream);
    return conf;
}

static const char *tag_of(const char *subcommand)
{
    return text_of(" # kummer %s", subcommand);
}

static const char *line_end_of(const char *text)
{
    const char *first = strchr(text, '\n');

    return first != NULL && first > text && first[-1] == '\r' ? "\r\n" : "\n";
}

/* ---- Adding ---- */

static void append(const addition *ours, const char **lines, const char *line)
{
    *lines = text_of("%s%s%s\n", *lines != NULL ? *lines : "", line, tag_of(ours->subcommand));
}

void add_comment(addition *ours, const char *comment)
{
    append(ours, &ours->end, text_of("# %s", comment));
}

void add_at_top(addition *ours, const char *name, const char *value)
{
    append(ours, &ours->top, text_of("%s = %s", name, value));
}

static bool is_plain(char letter)
{
    return isalnum((unsigned char)letter) || letter == '_';
}

bool is_plain_name(const char *section)
{
    while (is_plain(*section))
        section++;
    return *section == '\0';
}

const char *reference_to(const char *section, const char *name)
{
    return is_plain_name(section) ? text_of("${%s::%s}", section, name) : text_of("${%s}", name);
}

static void open_section(addition *ours, const char *section)
{
    const char *escaped = "";

    for (; *section != '\0'; section++)
        escaped = text_of(is_plain(*section) ? "%s%c" : "%s\\%c", escaped, *section);
    append(ours, &ours->end, text_of("[%s]", escaped));
    ours->changes_section = true;
}

/* `section::name` repeats no header of the host's, which a later edit might take for the real one.
 */
void add_setting(addition *ours, const char *section, const char *name, const char *value)
{
    if (is_plain_name(section)) {
        append(ours, &ours->end, text_of("%s::%s = %s", section, name, value));
    } else {
        open_section(ours, section);
        append(ours, &ours->end, text_of("%s = %s", name, value));
    }
}

/* So that a line which is appended to the file later lands where it would have. */
static void reopen_last_section(addition *ours, const char *text)
{
    const CONF *conf = parse_configuration(text_of("%s\n\nkummer_last = 1\n", text), "the file");
    STACK_OF(OPENSSL_CSTRING) *sections = NCONF_get_section_names(conf);

    for (int i = 0; i < sk_OPENSSL_CSTRING_num(sections); i++)
        if (entry(conf, sk_OPENSSL_CSTRING_value(sections, i), "kummer_last") != NULL)
            open_section(ours, sk_OPENSSL_CSTRING_value(sections, i));
}

static const char *with_line_ends(const char *lines, const char *line_end)
{
    const char *result = "";

    for (const char *end; lines != NULL && (end = strchr(lines, '\n')) != NULL; lines = end + 1)
        result = text_of("%s%.*s%s", result, (int)(end - lines), lines, line_end);
    return result;
}

const char *with_lines(const char *text, addition ours)
{
    const int mark = (int)byte_order_mark_size(text);
    const char *body = text + mark, *line_end = line_end_of(text);

    if (ours.changes_section)
        reopen_last_section(&ours, text);
    const char *end = with_line_ends(ours.end, line_end);

    /* If the text's last line has no end, then ours has none, and so records that. */
    if (*body != '\0' && body[strlen(body) - 1] != '\n' && *end != '\0')
        end = text_of("%s%.*s", line_end, (int)(strlen(end) - strlen(line_end)), end);
    return text_of("%.*s%s%s%s", mark, text, with_line_ends(ours.top, line_end), body, end);
}

/* ---- Finding and removing ---- */

static bool is_tagged(const char *line, size_t size, const char *tag)
{
    while (size > 0 && isspace((unsigned char)line[size - 1]))
        size--;
    return size >= strlen(tag) && memcmp(line + size - strlen(tag), tag, strlen(tag)) == 0;
}

static char *select_lines(const char *text, const char *subcommand, bool tagged)
{
    const char *tag = tag_of(subcommand), *line_end = line_end_of(text);
    char *kept = text_of("%s", text);
    size_t size = byte_order_mark_size(text);

    for (const char *line = text + size, *next; *line != '\0'; line = next) {
        const bool is_ended = *(next = strchrnul(line, '\n')) == '\n';

        next += is_ended;
        if (is_tagged(line, (size_t)(next - line), tag) == tagged) {
            memcpy(kept + size, line, (size_t)(next - line));
            size += (size_t)(next - line);
        } else if (!tagged && !is_ended && size > 0 && kept[size - 1] == '\n') {
            size -= *line_end == '\r' && size > 1 && kept[size - 2] == '\r' ? 2 : 1;
        }
    }
    kept[size] = '\0';
    return kept;
}

const char *own_lines(const char *text, const char *subcommand)
{
    return select_lines(text, subcommand, true);
}

const char *without_lines(const char *text, const char *subcommand)
{
    return select_lines(text, subcommand, false);
}
