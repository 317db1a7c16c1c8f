// What bindings rely on: numbers, layouts, budgets, reports and ownership.

#include "check.h"

_Static_assert(sizeof(pdfbound_error) == 312, "the layout is fixed");
_Static_assert(sizeof(pdfbound_step) == 2 * sizeof(size_t) + 16, "the layout is fixed");
_Static_assert(sizeof(pdfbound_report) == 96, "the layout is fixed");
_Static_assert(sizeof(pdfbound_summary) == 96, "the layout is fixed");
_Static_assert(sizeof(pdfbound_range) == 32, "the layout is fixed");
_Static_assert(sizeof(pdfbound_slot) == 16, "the layout is fixed");

// What zlib makes of "hi", and the same with its checksum changed.
#define HI "\x78\x9c\xcb\xc8\x04\x00\x01\x3b\x00\xd2"
#define BAD_HI "\x78\x9c\xcb\xc8\x04\x00\x01\x3b\x00\xd3"

static const pdfbound_slot SLOTS[] = {{8, 1}, {9, PDFBOUND_NONE}, {7, PDFBOUND_NONE}};

// Runs to the end with room for one byte a step, and leaves the output in `text`.
static pdfbound_outcome drain(pdfbound_decoder *decoder, const uint8_t *input, size_t len,
                              char text[16], pdfbound_error *error) {
    uint8_t *output = memset(text, 0, 16);
    for (;;) {
        pdfbound_step step;
        pdfbound_outcome outcome =
            pdfbound_decoder_step(decoder, input, len, 1, output, 1, &step, error);
        if (outcome || step.status == PDFBOUND_DONE) return outcome;
        input += step.consumed;
        len -= step.consumed;
        output += step.produced;
    }
}

static void codes(void) {
    const char *const outcomes[] = {
        "ok", "repaired", "damaged", "not-found", "decoded-size-limit", "work-limit",
        "object-size-limit", "structure-limit", "extraction-timeout", "unsupported", "cancelled",
        "too-many-requests", "invalid-use", "io-error", "worker-failed", "image-size-limit",
        "drawing-limit", "ambiguous"};
    const char *const checksums[] = {"not-computed", "verified", "absent", "failed"};
    for (int number = 0; number < 18; number++) {
        CHECK(strcmp(pdfbound_outcome_code(number), outcomes[number]) == 0);
        uint32_t is_limit = (number >= 4 && number <= 8) || number == 10 || number == 15 || number == 16;
        CHECK(pdfbound_outcome_is_limit(number) == is_limit);
    }
    for (int number = 0; number < 4; number++) {
        CHECK(strcmp(pdfbound_checksum_code(number), checksums[number]) == 0);
    }
    CHECK(!pdfbound_outcome_code(-1) && !pdfbound_outcome_code(18) && !pdfbound_checksum_code(4));
}

static void budgets_nest(void) {
    pdfbound_budget *document = new_budget(100), *first, *second;
    uint64_t bytes;
    OK(pdfbound_budget_child(document, 60, &first, NULL));
    OK(pdfbound_budget_child(document, 60, &second, NULL));
    OK(pdfbound_budget_charge(first, 60, NULL));
    CHECK(pdfbound_budget_charge(first, 1, NULL) == PDFBOUND_DECODED_SIZE_LIMIT);
    OK(pdfbound_budget_cancel(first));
    CHECK(pdfbound_budget_check(first, NULL) == PDFBOUND_DECODED_SIZE_LIMIT);
    OK(pdfbound_budget_check(document, NULL));
    OK(pdfbound_budget_decoded_bytes(document, &bytes));
    CHECK(bytes == 61);
    pdfbound_budget_free(document);
    OK(pdfbound_budget_charge(second, 39, NULL));
    CHECK(pdfbound_budget_charge(second, 1, NULL) == PDFBOUND_DECODED_SIZE_LIMIT);
    pdfbound_budget_free(first);
    pdfbound_budget_free(second);

    document = new_budget(100);
    CHECK(pdfbound_budget_charge_work(document, 1u << 30, NULL) == PDFBOUND_WORK_LIMIT);
    pdfbound_budget_free(document);
}

static void plans(void) {
    const char *chain[17];
    const char *codec;
    pdfbound_plan *plan;
    pdfbound_error error;
    size_t plain, with_rows;
    for (int place = 0; place < 17; place++) chain[place] = "Fl";
    CHECK(pdfbound_plan_new(chain, 17, 0, &plan, NULL) == PDFBOUND_STRUCTURE_LIMIT);
    chain[1] = "Fl,Predictor=12,Columns=0";
    CHECK(pdfbound_plan_new(chain, 2, 0, &plan, &error) == PDFBOUND_DAMAGED && error.stage == 1);

    // The message quotes this name, and so has to be cut.
    char name[400] = {0};
    chain[1] = memset(name, 0xff, sizeof name - 1);
    CHECK(pdfbound_plan_new(chain, 2, 0, &plan, &error) == PDFBOUND_UNSUPPORTED);
    CHECK(memchr(error.message, 0, sizeof error.message) && strlen(error.message) > 250);

    chain[1] = "DCT";
    OK(pdfbound_plan_new(chain, 2, 0, &plan, NULL));
    OK(pdfbound_plan_stops_at(plan, &codec));
    CHECK(strcmp(codec, "DCTDecode") == 0);
    OK(pdfbound_plan_workspace_bytes(plan, &plain));
    pdfbound_plan_free(plan);

    plan = new_plan("Fl,Predictor=12,Columns=100000", 0);
    OK(pdfbound_plan_stops_at(plan, &codec));
    OK(pdfbound_plan_workspace_bytes(plan, &with_rows));
    CHECK(!codec && plain >= 32768 && with_rows >= plain + 2 * 100000);
    pdfbound_plan_free(plan);
}

static void reports(const pdfbound_budget *budget) {
    pdfbound_decoder *decoder = new_decoder("Fl", 0, budget);
    pdfbound_report report;
    pdfbound_error error;
    char text[16];
    CHECK(drain(decoder, TEXT(BAD_HI), text, &error) == PDFBOUND_DAMAGED);
    CHECK(error.stage == 0 && error.offset == 10 && error.is_repairable);
    CHECK(strstr(error.message, "FlateDecode") && strstr(error.message, "byte 10"));
    CHECK(drain(decoder, TEXT(HI), text, NULL) == PDFBOUND_DAMAGED);
    OK(pdfbound_decoder_report(decoder, &report));
    CHECK(report.outcome == PDFBOUND_DAMAGED && report.checksum == PDFBOUND_CHECKSUM_FAILED);

    pdfbound_plan *plan = new_plan("Fl", PDFBOUND_LENIENT);
    size_t workspace;
    OK(pdfbound_plan_workspace_bytes(plan, &workspace));
    OK(pdfbound_decoder_restart(decoder, plan, budget, NULL));
    OK(drain(decoder, TEXT(HI "rest"), text, NULL));
    OK(pdfbound_decoder_report(decoder, &report));
    CHECK(strcmp(text, "hi") == 0 && report.checksum == PDFBOUND_CHECKSUM_VERIFIED);
    CHECK(report.outcome == PDFBOUND_OK && report.repairs == 0);
    CHECK(report.input_bytes == 10 && report.output_bytes == 2 && report.decoded_bytes == 2);
    CHECK(report.peak_buffer_bytes > workspace && report.peak_buffer_bytes < workspace + 8192);
    pdfbound_plan_free(plan);
    pdfbound_decoder_free(decoder);

    decoder = new_decoder("AHx", PDFBOUND_LENIENT, budget);
    OK(drain(decoder, TEXT("68?69>"), text, NULL));
    OK(pdfbound_decoder_report(decoder, &report));
    OK(pdfbound_decoder_repair(decoder, 0, &error));
    CHECK(strcmp(text, "h") == 0 && report.outcome == PDFBOUND_REPAIRED && report.repairs == 1);
    CHECK(error.outcome == PDFBOUND_REPAIRED && error.loses_data && error.offset == 3);
    pdfbound_decoder_free(decoder);

    decoder = new_decoder("Fl", PDFBOUND_COUNT_ONLY, budget);
    OK(drain(decoder, TEXT(HI), text, NULL));
    OK(pdfbound_decoder_report(decoder, &report));
    CHECK(!text[0] && report.output_bytes == 2 && report.checksum == PDFBOUND_CHECKSUM_NOT_COMPUTED);
    pdfbound_decoder_free(decoder);
}

static void exactly_the_limit_passes(void) {
    for (uint64_t limit = 1; limit <= 2; limit++) {
        pdfbound_budget *budget = new_budget(limit);
        pdfbound_decoder *decoder = new_decoder("Fl", PDFBOUND_LENIENT, budget);
        char text[16];
        pdfbound_budget_free(budget);
        pdfbound_outcome outcome = drain(decoder, TEXT(HI), text, NULL);
        CHECK(outcome == (limit == 2 ? PDFBOUND_OK : PDFBOUND_DECODED_SIZE_LIMIT));
        CHECK(strlen(text) <= limit);
        pdfbound_decoder_free(decoder);
    }
}

static void each_slot_has_its_outcome(const pdfbound_budget *budget) {
    pdfbound_container *container = new_container(0, 2, 5);
    pdfbound_lookup *lookup;
    pdfbound_summary summary;
    size_t len;
    OK(pdfbound_lookup_new(container, budget, SLOTS, 3, &lookup, NULL));
    pdfbound_container_free(container);
    OK(feed_all(lookup, MEMBERS));
    CHECK(pdfbound_lookup_object(lookup, 0, NULL, 0, &len, NULL) == PDFBOUND_OBJECT_SIZE_LIMIT);
    CHECK(pdfbound_lookup_object(lookup, 1, NULL, 0, &len, NULL) == PDFBOUND_NOT_FOUND);
    CHECK(holds(lookup, 2, "(one)"));
    OK(pdfbound_lookup_summary(lookup, &summary));
    CHECK(summary.outcome == PDFBOUND_OK && summary.checksum == PDFBOUND_CHECKSUM_ABSENT);
    CHECK(summary.passes == 1 && summary.decoded_bytes == strlen(MEMBERS));
    pdfbound_lookup_free(lookup);
}

static void sources_that_end_or_change(const pdfbound_budget *budget) {
    pdfbound_container *container = new_container(0, 2, 100);
    pdfbound_index *index;
    pdfbound_lookup *lookup;
    pdfbound_range range;
    size_t len;
    // An index with no memory holds nothing, so a lookup reads the input again.
    OK(pdfbound_index_new(container, budget, 0, &index, NULL));
    OK(pdfbound_index_feed(index, TEXT(MEMBERS), NULL));
    OK(pdfbound_lookup_new_indexed(index, budget, SLOTS, &lookup, NULL));
    CHECK(feed_all(lookup, "7 0 8 5 (one)(other)") == PDFBOUND_IO_ERROR);
    CHECK(pdfbound_lookup_object(lookup, 0, NULL, 0, &len, NULL) == PDFBOUND_IO_ERROR);
    pdfbound_lookup_free(lookup);
    pdfbound_index_free(index);

    OK(pdfbound_index_new(container, budget, 0, &index, NULL));
    CHECK(pdfbound_index_feed(index, NULL, 0, NULL) == PDFBOUND_IO_ERROR);
    CHECK(pdfbound_index_feed(index, TEXT(MEMBERS), NULL) == PDFBOUND_IO_ERROR);
    OK(pdfbound_index_wants(index, &range));
    CHECK(range.done);
    CHECK(pdfbound_lookup_new_indexed(index, budget, SLOTS, &lookup, NULL) == PDFBOUND_IO_ERROR);
    pdfbound_index_free(index);
    pdfbound_container_free(container);
}

static void a_lookup_outlives_all_that_it_came_from(void) {
    pdfbound_budget *document = new_budget(1000), *budget;
    // /N is one too few, which lenient mode repairs.
    pdfbound_container *container = new_container(PDFBOUND_LENIENT, 1, 100);
    pdfbound_index *index = new_index(container, document);
    pdfbound_lookup *lookup;
    pdfbound_summary summary;
    pdfbound_error of_index, of_lookup;
    OK(pdfbound_index_summary(index, &summary));
    CHECK(summary.outcome == PDFBOUND_REPAIRED && summary.repairs == 1 && summary.passes == 1);
    OK(pdfbound_index_repair(index, 0, &of_index));
    OK(pdfbound_budget_child(document, 100, &budget, NULL));
    OK(pdfbound_lookup_new_indexed(index, budget, SLOTS, &lookup, NULL));
    pdfbound_budget_free(document);
    pdfbound_budget_free(budget);
    pdfbound_container_free(container);
    pdfbound_index_free(index);

    OK(feed_all(lookup, MEMBERS));
    CHECK(holds(lookup, 0, "(three)"));
    OK(pdfbound_lookup_summary(lookup, &summary));
    CHECK(summary.outcome == PDFBOUND_REPAIRED && summary.passes == 0);
    // The index has the entry although /N does not count it, so only the object is charged.
    CHECK(summary.decoded_bytes == strlen("(three)"));
    OK(pdfbound_lookup_repair(lookup, 0, &of_lookup));
    CHECK(strstr(of_index.message, "N or First") && strcmp(of_index.message, of_lookup.message) == 0);
    pdfbound_lookup_free(lookup);
}

int main(void) {
    pdfbound_budget *budget = new_budget(1000);
    codes();
    budgets_nest();
    plans();
    reports(budget);
    exactly_the_limit_passes();
    each_slot_has_its_outcome(budget);
    sources_that_end_or_change(budget);
    a_lookup_outlives_all_that_it_came_from();
    pdfbound_budget_free(budget);
    return 0;
}
