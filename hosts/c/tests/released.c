// Built on the header of the last release, and run on today's library. The settings lie on the heap,
// so that valgrind sees a byte that is read or written past their released size.

#include "check.h"

int main(void) {
    pdfbound_settings *settings = malloc(sizeof *settings);
    pdfbound_budget *budget;
    pdfbound_gate *gate;
    pdfbound_permit *first, *second;
    CHECK(settings);
    OK(pdfbound_settings_default(settings));
    CHECK(settings->max_decoded == 128 << 20 && settings->timeout_seconds == 30);

    settings->max_decoded = 1 << 20;
    settings->workers = 1;
    OK(pdfbound_budget_from_settings(settings, &budget, NULL));
    OK(pdfbound_budget_charge(budget, 1 << 20, NULL));
    CHECK(pdfbound_budget_charge(budget, 1, NULL) == PDFBOUND_DECODED_SIZE_LIMIT);
    OK(pdfbound_gate_new(settings, &gate, NULL));
    OK(pdfbound_gate_acquire(gate, &first, NULL));
    CHECK(pdfbound_gate_acquire(gate, &second, NULL) == PDFBOUND_TOO_MANY_REQUESTS);

    pdfbound_permit_free(first);
    pdfbound_gate_free(gate);
    pdfbound_budget_free(budget);
    free(settings);
    return 0;
}
