// Cancelling from another thread, and sharing a budget and an index between threads.

#include "check.h"
#include <pthread.h>
#include <sched.h>

enum { RUNS = 32768, RUN_BYTES = 128, THREADS = 4, LOOKUPS = 50 };

// Waits until the decode is under way.
static void *cancel(void *budget) {
    uint64_t bytes = 0;
    while (bytes == 0) {
        sched_yield();
        OK(pdfbound_budget_decoded_bytes(budget, &bytes));
    }
    OK(pdfbound_budget_cancel(budget));
    OK(pdfbound_budget_decoded_bytes(budget, &bytes));
    return (void *)(uintptr_t)bytes;
}

// The input has no end and the budget no limit, so only the other thread can stop this.
static void cancelling_a_parent_stops_a_decoder(void) {
    static uint8_t runs[2 * RUNS], output[PDFBOUND_CHUNK_BYTES];
    // A length byte of 129 repeats the next byte 128 times, so any place in this is a valid start.
    memset(runs, 257 - RUN_BYTES, sizeof runs);
    pdfbound_budget *document = new_budget(UINT64_MAX), *stream;
    OK(pdfbound_budget_child(document, UINT64_MAX, &stream, NULL));
    pdfbound_decoder *decoder = new_decoder("RL", PDFBOUND_LENIENT, stream);
    pthread_t thread;
    CHECK(pthread_create(&thread, NULL, cancel, document) == 0);

    pdfbound_outcome outcome;
    pdfbound_step step;
    do {
        outcome = pdfbound_decoder_step(decoder, runs, sizeof runs, 0, output, sizeof output, &step,
                                        NULL);
    } while (outcome == PDFBOUND_OK);

    void *when_cancelled;
    pdfbound_report report;
    CHECK(pthread_join(thread, &when_cancelled) == 0);
    OK(pdfbound_decoder_report(decoder, &report));
    CHECK(outcome == PDFBOUND_CANCELLED && report.outcome == outcome && report.repairs == 0);
    CHECK(report.decoded_bytes <= (uintptr_t)when_cancelled + PDFBOUND_CHUNK_BYTES);
    pdfbound_decoder_free(decoder);
    pdfbound_budget_free(stream);
    pdfbound_budget_free(document);
}

typedef struct {
    pdfbound_index *index;
    pdfbound_budget *budget;
} Shared;

static pdfbound_outcome look_up(const Shared *shared) {
    const pdfbound_slot slot = {7, 0};
    pdfbound_lookup *lookup;
    OK(pdfbound_lookup_new_indexed(shared->index, shared->budget, &slot, &lookup, NULL));
    pdfbound_outcome outcome = feed_all(lookup, MEMBERS);
    CHECK(outcome || holds(lookup, 0, "(one)"));
    pdfbound_lookup_free(lookup);
    return outcome;
}

static void *look_up_often(void *shared) {
    for (int round = 0; round < LOOKUPS; round++) OK(look_up(shared));
    return NULL;
}

static void threads_share_an_index_and_a_budget(void) {
    pdfbound_container *container = new_container(0, 2, 100);
    Shared shared = {.budget = new_budget(PDFBOUND_DEFAULT_MAX_DECODED)};
    shared.index = new_index(container, shared.budget);
    pthread_t threads[THREADS];
    for (int n = 0; n < THREADS; n++) {
        CHECK(pthread_create(&threads[n], NULL, look_up_often, &shared) == 0);
    }
    for (int n = 0; n < THREADS; n++) CHECK(pthread_join(threads[n], NULL) == 0);

    uint64_t bytes;
    OK(pdfbound_budget_decoded_bytes(shared.budget, &bytes));
    CHECK(bytes == strlen(MEMBERS) + THREADS * LOOKUPS * strlen("(one)"));
    OK(pdfbound_budget_cancel(shared.budget));
    CHECK(look_up(&shared) == PDFBOUND_CANCELLED);
    pdfbound_index_free(shared.index);
    pdfbound_budget_free(shared.budget);
    pdfbound_container_free(container);
}

int main(void) {
    cancelling_a_parent_stops_a_decoder();
    threads_share_an_index_and_a_budget();
    return 0;
}
