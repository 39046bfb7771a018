#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "tool.h"

const char *after_byte_order_mark(const char *text)
{
    static const char mark[] = "\xEF\xBB\xBF";

    return strncmp(text, mark, strlen(mark)) == 0 ? text + strlen(mark) : text;
}

bool would_replace(const char *output, const char *input)
{
    char *path = file_to_be_replaced(output);
    struct stat old, source_file;
    const bool same =
        path != NULL && stat(path, &old) == 0 &&
        (input != NULL ? stat(input, &source_file) : fstat(STDIN_FILENO, &source_file)) == 0 &&
        old.st_dev == source_file.st_dev && old.st_ino == source_file.st_ino;

    free(path);
    return same;
}
