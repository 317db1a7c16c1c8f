// Runs the examples many times in one process, since valgrind is slow to start. They are compiled
// with their `main` renamed.
//
// Each line of the list holds, between tabs: a path prefix, an example's name and its arguments.
// The run reads PREFIX.in, and writes PREFIX.out and PREFIX.err, which ends with its exit status.

#include <stdio.h>
#include <string.h>

int check_main(int argc, const char *const *argv);
int decode_main(int argc, const char *const *argv);
int lookup_main(int argc, const char *const *argv);

enum { MAX_LINE = 16384, MAX_FIELDS = 64 };

static int redirect(FILE *stream, const char *prefix, const char *suffix, const char *mode) {
    char path[MAX_LINE];
    snprintf(path, sizeof path, "%s.%s", prefix, suffix);
    // cppcheck-suppress leakReturnValNotUsed ; the result is `stream` itself
    if (!freopen(path, mode, stream)) return 0;
    return 1;
}

static int run(char *line) {
    const char *fields[MAX_FIELDS] = {0};
    int count = 0;
    while (count < MAX_FIELDS - 1 && (fields[count] = strtok(count ? NULL : line, "\t\n"))) count++;
    if (count < 2 || !redirect(stdin, fields[0], "in", "rb") ||
        !redirect(stdout, fields[0], "out", "wb") || !redirect(stderr, fields[0], "err", "w")) {
        return 0;
    }
    int (*example)(int, const char *const *) = lookup_main;
    if (strcmp(fields[1], "check") == 0) example = check_main;
    if (strcmp(fields[1], "decode") == 0) example = decode_main;
    int status = example(count - 1, fields + 1);
    return fprintf(stderr, "status: %d\n", status) > 0;
}

int main(int argc, char **argv) {
    FILE *list = argc == 2 ? fopen(argv[1], "r") : NULL;
    if (!list) return 2;
    char line[MAX_LINE];
    int ran = 1;
    while (ran && fgets(line, sizeof line, list)) ran = run(line);
    fclose(list);
    return ran ? 0 : 2;
}
