// What the C tests share.

#ifndef CHECK_H
#define CHECK_H

#include <pdfbound.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static inline void check(int holds, const char *text, const char *file, int line) {
    if (holds) return;
    fprintf(stderr, "%s:%d: failed: %s\n", file, line, text);
    exit(1);
}

#define CHECK(condition) check((condition) != 0, #condition, __FILE__, __LINE__)
#define OK(call) CHECK((call) == PDFBOUND_OK)
#define MISUSE(call) CHECK((call) == PDFBOUND_INVALID_USE)
// A string literal as the two arguments of an input.
#define TEXT(literal) (const uint8_t *)(literal), sizeof(literal) - 1

// An unfiltered object stream, with an /N of 2 and a /First of 8.
#define MEMBERS "7 0 8 5 (one)(three)"

static inline pdfbound_budget *new_budget(uint64_t max_decoded) {
    pdfbound_budget *budget;
    OK(pdfbound_budget_new(max_decoded, &budget, NULL));
    return budget;
}

// One filter, or none for NULL.
static inline pdfbound_plan *new_plan(const char *filter, uint32_t flags) {
    pdfbound_plan *plan;
    OK(pdfbound_plan_new(&filter, filter != NULL, flags, &plan, NULL));
    return plan;
}

static inline pdfbound_decoder *new_decoder(const char *filter, uint32_t flags,
                                            const pdfbound_budget *budget) {
    pdfbound_plan *plan = new_plan(filter, flags);
    pdfbound_decoder *decoder;
    OK(pdfbound_decoder_new(plan, budget, &decoder, NULL));
    pdfbound_plan_free(plan);
    return decoder;
}

static inline pdfbound_container *new_container(uint32_t flags, int64_t n, uint64_t max_object) {
    pdfbound_plan *plan = new_plan(NULL, flags);
    pdfbound_container *container;
    OK(pdfbound_container_new(plan, 0, strlen(MEMBERS), n, 8, max_object, &container, NULL));
    pdfbound_plan_free(plan);
    return container;
}

static inline pdfbound_index *new_index(const pdfbound_container *container,
                                        const pdfbound_budget *budget) {
    pdfbound_index *index;
    OK(pdfbound_index_new(container, budget, 4096, &index, NULL));
    OK(pdfbound_index_feed(index, TEXT(MEMBERS), NULL));
    return index;
}

// Feeds a byte at a time, until the lookup is done or fails.
static inline pdfbound_outcome feed_all(pdfbound_lookup *lookup, const char *source) {
    for (;;) {
        pdfbound_range range;
        OK(pdfbound_lookup_wants(lookup, &range));
        if (range.done) return PDFBOUND_OK;
        const uint8_t *input = (const uint8_t *)source + range.start;
        pdfbound_outcome outcome = pdfbound_lookup_feed(lookup, input, range.end > range.start, NULL);
        if (outcome) return outcome;
    }
}

static inline int holds(pdfbound_lookup *lookup, size_t place, const char *expected) {
    uint8_t object[16];
    size_t len;
    OK(pdfbound_lookup_object(lookup, place, object, sizeof object, &len, NULL));
    return len == strlen(expected) && memcmp(object, expected, len) == 0;
}

#endif
