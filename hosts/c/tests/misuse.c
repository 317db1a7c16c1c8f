// Null pointers, short buffers and calls out of order give invalid-use, and spoil nothing.

#include "check.h"

static const pdfbound_slot SLOT = {8, 1};

static void null_handles(void) {
    // A failed constructor must clear what was there.
    pdfbound_budget *budget = (pdfbound_budget *)&budget;
    pdfbound_container *container;
    pdfbound_decoder *decoder;
    pdfbound_lookup *lookup;
    pdfbound_index *index;
    pdfbound_error error;
    pdfbound_step step;
    pdfbound_report report;
    pdfbound_summary summary;
    pdfbound_range range;
    uint8_t byte[1] = {0};
    uint64_t bytes;
    size_t size;
    const char *name;

    MISUSE(pdfbound_budget_child(NULL, 1, &budget, &error));
    CHECK(budget == NULL && error.outcome == PDFBOUND_INVALID_USE);
    CHECK(error.stage == -1 && error.offset == PDFBOUND_NONE && strstr(error.message, "parent"));
    MISUSE(pdfbound_budget_charge(NULL, 1, NULL));
    MISUSE(pdfbound_budget_charge_work(NULL, 1, NULL));
    MISUSE(pdfbound_budget_check(NULL, NULL));
    MISUSE(pdfbound_budget_cancel(NULL));
    MISUSE(pdfbound_budget_decoded_bytes(NULL, &bytes));
    MISUSE(pdfbound_plan_workspace_bytes(NULL, &size));
    MISUSE(pdfbound_plan_stops_at(NULL, &name));
    MISUSE(pdfbound_decoder_new(NULL, NULL, &decoder, NULL));
    MISUSE(pdfbound_decoder_restart(NULL, NULL, NULL, NULL));
    MISUSE(pdfbound_decoder_step(NULL, TEXT("a"), 1, byte, 1, &step, NULL));
    MISUSE(pdfbound_decoder_report(NULL, &report));
    MISUSE(pdfbound_decoder_repair(NULL, 0, &error));
    MISUSE(pdfbound_container_new(NULL, 0, 1, 0, 0, 1, &container, NULL));
    MISUSE(pdfbound_lookup_new(NULL, NULL, &SLOT, 1, &lookup, NULL));
    MISUSE(pdfbound_lookup_new_indexed(NULL, NULL, &SLOT, &lookup, NULL));
    MISUSE(pdfbound_lookup_wants(NULL, &range));
    MISUSE(pdfbound_lookup_feed(NULL, TEXT("a"), NULL));
    MISUSE(pdfbound_lookup_object(NULL, 0, byte, 1, &size, NULL));
    MISUSE(pdfbound_lookup_summary(NULL, &summary));
    MISUSE(pdfbound_lookup_repair(NULL, 0, &error));
    MISUSE(pdfbound_index_new(NULL, NULL, 1, &index, NULL));
    MISUSE(pdfbound_index_wants(NULL, &range));
    MISUSE(pdfbound_index_feed(NULL, TEXT("a"), NULL));
    MISUSE(pdfbound_index_summary(NULL, &summary));
    MISUSE(pdfbound_index_repair(NULL, 0, &error));
    pdfbound_budget_free(NULL);
    pdfbound_plan_free(NULL);
    pdfbound_decoder_free(NULL);
    pdfbound_container_free(NULL);
    pdfbound_lookup_free(NULL);
    pdfbound_index_free(NULL);
}

static void budgets(void) {
    MISUSE(pdfbound_budget_new(1, NULL, NULL));
    pdfbound_budget *budget = new_budget(1), *child;
    MISUSE(pdfbound_budget_decoded_bytes(budget, NULL));
    for (int depth = 2; depth <= 64; depth++) {
        OK(pdfbound_budget_child(budget, 1, &child, NULL));
        pdfbound_budget_free(budget);
        budget = child;
    }
    MISUSE(pdfbound_budget_child(budget, 1, &child, NULL));
    pdfbound_budget_free(budget);
}

static void plans(void) {
    const char *const filters[] = {"FlateDecode,Colums=4", NULL};
    pdfbound_plan *plan;
    pdfbound_container *container;
    pdfbound_error error;
    MISUSE(pdfbound_plan_new(NULL, 1, 0, &plan, NULL));
    MISUSE(pdfbound_plan_new(NULL, 0, 0, NULL, NULL));
    MISUSE(pdfbound_plan_new(NULL, 0, 4, &plan, NULL));
    MISUSE(pdfbound_plan_new(filters + 1, 1, 0, &plan, NULL));
    MISUSE(pdfbound_plan_new(filters, SIZE_MAX, 0, &plan, NULL));
    MISUSE(pdfbound_plan_new(filters, 1, 0, &plan, &error));
    CHECK(strstr(error.message, "Colums"));

    plan = new_plan(NULL, 0);
    MISUSE(pdfbound_container_new(plan, UINT64_MAX, 1, 0, 0, 1, &container, NULL));
    pdfbound_plan_free(plan);
    plan = new_plan(NULL, PDFBOUND_COUNT_ONLY);
    MISUSE(pdfbound_container_new(plan, 0, 1, 0, 0, 1, &container, NULL));
    pdfbound_plan_free(plan);
}

static void decoders(const pdfbound_budget *budget) {
    pdfbound_decoder *decoder = new_decoder("AHx", 0, budget);
    pdfbound_step step;
    pdfbound_report report;
    pdfbound_error repair;
    uint8_t out[1] = {0};
    MISUSE(pdfbound_decoder_step(decoder, NULL, 1, 1, out, 1, &step, NULL));
    MISUSE(pdfbound_decoder_step(decoder, (const uint8_t *)"6", SIZE_MAX, 1, out, 1, &step, NULL));
    MISUSE(pdfbound_decoder_step(decoder, TEXT("68>"), 1, NULL, 1, &step, NULL));
    MISUSE(pdfbound_decoder_step(decoder, TEXT("68>"), 1, out, 0, &step, NULL));
    MISUSE(pdfbound_decoder_step(decoder, TEXT("68>"), 1, out, 1, NULL, NULL));
    MISUSE(pdfbound_decoder_restart(decoder, NULL, budget, NULL));
    MISUSE(pdfbound_decoder_report(decoder, NULL));
    MISUSE(pdfbound_decoder_repair(decoder, 0, &repair));

    OK(pdfbound_decoder_step(decoder, TEXT("68"), 1, out, 1, &step, NULL));
    CHECK(step.status == PDFBOUND_OUTPUT && step.consumed == 2 && out[0] == 'h');
    OK(pdfbound_decoder_report(decoder, &report));
    MISUSE(report.outcome);
    MISUSE(pdfbound_decoder_step(decoder, TEXT("69"), 0, out, 1, &step, NULL));
    OK(pdfbound_decoder_step(decoder, NULL, 0, 1, out, 1, &step, NULL));
    CHECK(step.status == PDFBOUND_DONE);
    pdfbound_decoder_free(decoder);
}

static void lookups(const pdfbound_container *container, const pdfbound_budget *budget) {
    pdfbound_lookup *lookup;
    pdfbound_summary summary;
    uint8_t out[7] = {0};
    size_t len;
    MISUSE(pdfbound_lookup_new(container, NULL, &SLOT, 1, &lookup, NULL));
    MISUSE(pdfbound_lookup_new(container, budget, NULL, 1, &lookup, NULL));
    OK(pdfbound_lookup_new(container, budget, &SLOT, 1, &lookup, NULL));
    MISUSE(pdfbound_lookup_object(lookup, 0, out, sizeof out, &len, NULL));
    MISUSE(pdfbound_lookup_feed(lookup, NULL, 1, NULL));
    MISUSE(pdfbound_lookup_wants(lookup, NULL));
    OK(pdfbound_lookup_summary(lookup, &summary));
    MISUSE(summary.outcome);

    OK(feed_all(lookup, MEMBERS));
    MISUSE(pdfbound_lookup_feed(lookup, TEXT(MEMBERS), NULL));
    MISUSE(pdfbound_lookup_object(lookup, 1, out, sizeof out, &len, NULL));
    MISUSE(pdfbound_lookup_object(lookup, 0, NULL, sizeof out, &len, NULL));
    MISUSE(pdfbound_lookup_object(lookup, 0, out, sizeof out, NULL, NULL));
    MISUSE(pdfbound_lookup_object(lookup, 0, out, sizeof out - 1, &len, NULL));
    CHECK(len == 7 && out[0] == 0);
    CHECK(holds(lookup, 0, "(three)"));
    pdfbound_lookup_free(lookup);
}

static void indexes(const pdfbound_container *container, const pdfbound_budget *budget) {
    pdfbound_index *index;
    pdfbound_lookup *lookup;
    size_t len;
    MISUSE(pdfbound_index_new(container, budget, SIZE_MAX, &index, NULL));
    OK(pdfbound_index_new(container, budget, 4096, &index, NULL));
    MISUSE(pdfbound_lookup_new_indexed(index, budget, &SLOT, &lookup, NULL));
    MISUSE(pdfbound_index_feed(index, NULL, 1, NULL));
    OK(pdfbound_index_feed(index, TEXT(MEMBERS), NULL));
    MISUSE(pdfbound_index_feed(index, TEXT(MEMBERS), NULL));
    MISUSE(pdfbound_lookup_new_indexed(index, budget, NULL, &lookup, NULL));
    OK(pdfbound_lookup_new_indexed(index, budget, &SLOT, &lookup, NULL));
    OK(feed_all(lookup, MEMBERS));
    MISUSE(pdfbound_lookup_object(lookup, 1, NULL, 0, &len, NULL));
    CHECK(holds(lookup, 0, "(three)"));
    pdfbound_lookup_free(lookup);
    pdfbound_index_free(index);
}

int main(void) {
    pdfbound_budget *budget = new_budget(1000);
    pdfbound_container *container = new_container(0, 2, 100);
    null_handles();
    budgets();
    plans();
    decoders(budget);
    lookups(container, budget);
    indexes(container, budget);
    pdfbound_container_free(container);
    pdfbound_budget_free(budget);
    return 0;
}
