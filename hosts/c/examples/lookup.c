// Takes objects out of the object stream whose raw data is at OFFSET in FILE.
//
//     lookup strict|lenient MAX_DECODED INDEX_MEMORY FILE OFFSET LENGTH N FIRST [FILTER...]
//
// Each line of stdin is "NUMBER INDEX". Each answer on stdout is a line "NUMBER OUTCOME SIZE" and
// then that many bytes. With an INDEX_MEMORY of 0 all are found in one batch; otherwise one after
// another by way of an index, as a parser that follows references would.

#define _POSIX_C_SOURCE 200809L

#include <fcntl.h>
#include <inttypes.h>
#include <pdfbound.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { MAX_SLOTS = 4096, READ_BYTES = 16384 };

typedef struct {
    int file;
    pdfbound_budget *budget;
    pdfbound_container *container;
    pdfbound_slot slots[MAX_SLOTS];
    size_t count;
    uint64_t peak_buffer_bytes;
    pdfbound_error error;
} Job;

// A failed read gives no bytes, which the library reports as io-error.
static size_t fetch(const Job *job, const pdfbound_range *range, uint8_t bytes[READ_BYTES]) {
    uint64_t wanted = range->end - range->start;
    size_t size = wanted < READ_BYTES ? (size_t)wanted : READ_BYTES;
    ssize_t got = pread(job->file, bytes, size, (off_t)range->start);
    return got < 0 ? 0 : (size_t)got;
}

// Prints the object, or the reason that this one is missing.
static pdfbound_outcome answer(Job *job, pdfbound_lookup *lookup, size_t place, uint64_t number,
                               pdfbound_outcome if_found) {
    size_t len = 0;
    pdfbound_outcome outcome = pdfbound_lookup_object(lookup, place, NULL, 0, &len, NULL);
    uint8_t *bytes = malloc(len + 1);
    if (!bytes) {
        snprintf(job->error.message, sizeof job->error.message, "out of memory");
        return PDFBOUND_OBJECT_SIZE_LIMIT;
    }
    if (!outcome) outcome = pdfbound_lookup_object(lookup, place, bytes, len, &len, NULL);
    printf("%" PRIu64 " %s %zu\n", number, pdfbound_outcome_code(outcome ? outcome : if_found), len);
    if (!outcome) fwrite(bytes, 1, len, stdout);
    free(bytes);
    return PDFBOUND_OK;
}

// Feeds the lookup, prints its objects and frees it.
static pdfbound_outcome finish(Job *job, pdfbound_lookup *lookup, const pdfbound_slot *slots,
                               size_t count) {
    uint8_t bytes[READ_BYTES];
    pdfbound_range range;
    pdfbound_summary summary;
    pdfbound_outcome outcome = PDFBOUND_OK;
    while (!outcome && !pdfbound_lookup_wants(lookup, &range) && !range.done) {
        outcome = pdfbound_lookup_feed(lookup, bytes, fetch(job, &range, bytes), &job->error);
    }
    pdfbound_lookup_summary(lookup, &summary);
    if (summary.peak_buffer_bytes > job->peak_buffer_bytes) {
        job->peak_buffer_bytes = summary.peak_buffer_bytes;
    }
    for (size_t place = 0; !outcome && place < count; place++) {
        outcome = answer(job, lookup, place, slots[place].number, summary.outcome);
    }
    pdfbound_lookup_free(lookup);
    return outcome;
}

static pdfbound_outcome in_one_batch(Job *job) {
    pdfbound_lookup *lookup;
    pdfbound_outcome outcome = pdfbound_lookup_new(job->container, job->budget, job->slots,
                                                   job->count, &lookup, &job->error);
    return outcome ? outcome : finish(job, lookup, job->slots, job->count);
}

static pdfbound_outcome one_by_one(Job *job, size_t index_memory) {
    uint8_t bytes[READ_BYTES];
    pdfbound_range range;
    pdfbound_index *index;
    pdfbound_outcome outcome =
        pdfbound_index_new(job->container, job->budget, index_memory, &index, &job->error);
    while (!outcome && !pdfbound_index_wants(index, &range) && !range.done) {
        outcome = pdfbound_index_feed(index, bytes, fetch(job, &range, bytes), &job->error);
    }
    for (size_t place = 0; !outcome && place < job->count; place++) {
        const pdfbound_slot *slot = &job->slots[place];
        pdfbound_lookup *lookup;
        outcome = pdfbound_lookup_new_indexed(index, job->budget, slot, &lookup, &job->error);
        if (!outcome) outcome = finish(job, lookup, slot, 1);
    }
    pdfbound_index_free(index);
    return outcome;
}

static int read_slots(Job *job) {
    pdfbound_slot slot;
    while (scanf("%" SCNu64 "%" SCNu64, &slot.number, &slot.index) == 2) {
        if (job->count == MAX_SLOTS) return 0;
        job->slots[job->count++] = slot;
    }
    return feof(stdin);
}

static uint64_t integer(const char *text) { return strtoull(text, NULL, 10); }

int main(int argc, const char *const *argv) {
    Job job = {0};
    if (argc < 9 || (strcmp(argv[1], "strict") != 0 && strcmp(argv[1], "lenient") != 0) ||
        !read_slots(&job)) {
        fputs("usage: lookup strict|lenient MAX_DECODED INDEX_MEMORY FILE OFFSET LENGTH N FIRST "
              "[FILTER...]\nwith up to 4096 lines of NUMBER INDEX on stdin\n", stderr);
        return 2;
    }
    job.file = open(argv[4], O_RDONLY);
    if (job.file < 0) {
        perror(argv[4]);
        return 2;
    }
    uint32_t flags = strcmp(argv[1], "lenient") == 0 ? PDFBOUND_LENIENT : 0;
    size_t index_memory = (size_t)integer(argv[3]);
    pdfbound_plan *plan = NULL;

    pdfbound_outcome outcome = pdfbound_budget_new(integer(argv[2]), &job.budget, &job.error);
    if (!outcome) outcome = pdfbound_plan_new(argv + 9, (size_t)argc - 9, flags, &plan, &job.error);
    if (!outcome) {
        outcome = pdfbound_container_new(plan, integer(argv[5]), integer(argv[6]),
                                         strtoll(argv[7], NULL, 10), strtoll(argv[8], NULL, 10),
                                         PDFBOUND_DEFAULT_MAX_OBJECT, &job.container, &job.error);
    }
    if (!outcome) outcome = index_memory ? one_by_one(&job, index_memory) : in_one_batch(&job);

    uint64_t decoded_bytes = 0;
    pdfbound_budget_decoded_bytes(job.budget, &decoded_bytes);
    if (outcome) fprintf(stderr, "error: %s\n", job.error.message);
    fprintf(stderr, "decoded_bytes: %" PRIu64 "\n", decoded_bytes);
    fprintf(stderr, "peak_buffer_bytes: %" PRIu64 "\n", job.peak_buffer_bytes);
    fprintf(stderr, "outcome: %s\n", pdfbound_outcome_code(outcome));
    pdfbound_container_free(job.container);
    pdfbound_plan_free(plan);
    pdfbound_budget_free(job.budget);
    close(job.file);
    return outcome != PDFBOUND_OK || fflush(stdout) != 0 || ferror(stdout);
}
