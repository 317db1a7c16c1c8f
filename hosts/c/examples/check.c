// Checks a file as `pdfbound check --upload --json` does, or prints one stream's decoded data.
//
//     check FILE [STREAM]
//
// The file is read by ranges, and never held. The outcome goes to stderr.

#define _POSIX_C_SOURCE 200809L

#include <fcntl.h>
#include <pdfbound.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

enum { READ_BYTES = 65536 };

typedef struct {
    int file;
    uint64_t size;
    pdfbound_budget *budget;
    pdfbound_answer answer;
    pdfbound_error error;
} Job;

// Serves the task's reads until it is done. A failed read gives no bytes, which is an io-error.
static pdfbound_outcome serve(Job *job, pdfbound_task *task) {
    uint8_t bytes[READ_BYTES];
    pdfbound_range range;
    pdfbound_outcome failed;
    while (!(failed = pdfbound_task_step(task, &range, &job->error)) && !range.done) {
        uint64_t wanted = range.end - range.start;
        size_t size = wanted < READ_BYTES ? (size_t)wanted : READ_BYTES;
        ssize_t got = pread(job->file, bytes, size, (off_t)range.start);
        failed = pdfbound_task_feed(task, bytes, got < 0 ? 0 : (size_t)got, &job->error);
        if (failed) break;
    }
    return failed ? failed : pdfbound_task_answer(task, &job->answer);
}

static pdfbound_outcome check(Job *job) {
    pdfbound_task *task = NULL;
    pdfbound_outcome failed =
        pdfbound_check(job->budget, job->size, NULL, 0, PDFBOUND_CHECK_UPLOAD, &task, &job->error);
    if (!failed) failed = serve(job, task);
    if (!failed) {
        fwrite(job->answer.bytes, 1, job->answer.len, stdout);
        putchar('\n');
    }
    pdfbound_task_free(task);
    return failed;
}

static pdfbound_outcome print_stream(Job *job, uint32_t number) {
    pdfbound_task *opening = NULL, *reader = NULL;
    pdfbound_document *document = NULL;
    pdfbound_error *error = &job->error;
    pdfbound_outcome failed =
        pdfbound_document_open(job->budget, job->size, NULL, 0, &opening, error);
    if (!failed) failed = serve(job, opening);
    if (!failed) failed = pdfbound_task_document(opening, &document, error);
    if (!failed) failed = pdfbound_document_reader(document, number, &reader, error);
    if (!failed) failed = serve(job, reader);
    while (!failed) {
        failed = pdfbound_task_next_chunk(reader, error);
        if (!failed) failed = serve(job, reader);
        if (failed || job->answer.len == 0) break;
        fwrite(job->answer.bytes, 1, job->answer.len, stdout);
    }
    pdfbound_task_free(reader);
    pdfbound_task_free(opening);
    pdfbound_document_free(document);
    return failed;
}

int main(int argc, const char *const *argv) {
    if (argc < 2 || argc > 3) {
        fputs("usage: check FILE [STREAM]\n", stderr);
        return 2;
    }
    struct stat status;
    Job job = {.file = open(argv[1], O_RDONLY)};
    if (job.file < 0 || fstat(job.file, &status) != 0) {
        perror(argv[1]);
        return 2;
    }
    job.size = (uint64_t)status.st_size;

    pdfbound_settings settings;
    pdfbound_settings_default(&settings);
    settings.lenient = 1;
    pdfbound_outcome failed = pdfbound_budget_from_settings(&settings, &job.budget, &job.error);
    if (!failed) {
        failed = argc == 2 ? check(&job) : print_stream(&job, (uint32_t)strtoul(argv[2], NULL, 10));
    }
    pdfbound_outcome outcome = failed ? failed : job.answer.outcome;
    fprintf(stderr, "outcome: %s\n", pdfbound_outcome_code(outcome));
    if (failed) fprintf(stderr, "error: %s\n", job.error.message);
    pdfbound_budget_free(job.budget);
    close(job.file);
    return outcome != PDFBOUND_OK && outcome != PDFBOUND_REPAIRED;
}
