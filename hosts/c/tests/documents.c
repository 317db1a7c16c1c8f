// Settings, the gate, documents and image sizes, on files that are spelt out here.

#include "check.h"
#include <math.h>

// It has no cross-reference table, so opening it takes a repair.
#define FILE_TEXT                                                                                 \
    "%PDF-1.7\n"                                                                                  \
    "1 0 obj <</Type/Catalog/A#ff[1 2.5 true null(a\\n)2 0 R]>> endobj\n"                         \
    "2 0 obj <</Length 5/Filter/AHx>> stream\n6869>\nendstream endobj\n"                          \
    "3 0 obj <</Width 10/Height 20/ColorSpace/DeviceRGB/Length 1/Filter/DCT>> stream\n"           \
    "x\nendstream endobj\n"                                                                       \
    "4 0 obj <</Length 7/Filter/AHx>> stream\n6869zz>\nendstream endobj\n"                        \
    "trailer <</Root 1 0 R>>"
// The frame header of a grey JPEG of 30,000 by 30,000 pixels.
#define HUGE_JPEG "\xff\xd8\xff\xc0\x00\x0b\x08\x75\x30\x75\x30\x01\x01\x11\x00"

static pdfbound_settings defaults(void) {
    pdfbound_settings settings;
    OK(pdfbound_settings_default(&settings));
    return settings;
}

static pdfbound_budget *budget_of(pdfbound_settings settings) {
    pdfbound_budget *budget;
    OK(pdfbound_budget_from_settings(&settings, &budget, NULL));
    return budget;
}

static pdfbound_document *open_under(pdfbound_settings settings) {
    pdfbound_budget *budget = budget_of(settings);
    pdfbound_document *document;
    pdfbound_task *task;
    OK(pdfbound_document_open(budget, strlen(FILE_TEXT), NULL, 0, &task, NULL));
    pdfbound_budget_free(budget);
    MISUSE(pdfbound_task_document(task, &document, NULL));
    OK(pdfbound_task_run(task, TEXT(FILE_TEXT), NULL));
    OK(pdfbound_task_document(task, &document, NULL));
    pdfbound_task_free(task);
    return document;
}

// Runs the task and frees it. Its bytes must be `expected`, unless that is NULL.
static pdfbound_answer finish(pdfbound_task *task, const char *expected) {
    pdfbound_answer answer;
    pdfbound_task_run(task, TEXT(FILE_TEXT), NULL);
    OK(pdfbound_task_answer(task, &answer));
    if (expected) {
        CHECK(answer.len == strlen(expected) && memcmp(answer.bytes, expected, answer.len) == 0);
    }
    pdfbound_task_free(task);
    return answer;
}

static void settings_and_deadline(void) {
    pdfbound_settings settings = defaults();
    pdfbound_budget *budget, *child;
    pdfbound_error error;
    CHECK(settings.max_decoded == 128 << 20 && settings.timeout_seconds == 30);

    const double wrong_timeouts[] = {0, -1, NAN};
    for (size_t place = 0; place < 3; place++) {
        settings.timeout_seconds = wrong_timeouts[place];
        MISUSE(pdfbound_budget_from_settings(&settings, &budget, &error));
        CHECK(!budget && strstr(error.message, "timeout"));
    }
    settings.timeout_seconds = INFINITY;
    budget = budget_of(settings);
    OK(pdfbound_budget_check(budget, NULL));
    pdfbound_budget_free(budget);

    settings.timeout_seconds = 0.001;
    budget = budget_of(settings);
    OK(pdfbound_budget_child(budget, 1, &child, NULL));
    pdfbound_outcome outcome = PDFBOUND_OK;
    while (!outcome) outcome = pdfbound_budget_check(child, NULL);
    CHECK(outcome == PDFBOUND_EXTRACTION_TIMEOUT);
    pdfbound_budget_free(budget);
    pdfbound_budget_free(child);

    settings.later_bytes = 8;
    MISUSE(pdfbound_budget_from_settings(&settings, &budget, NULL));
}

static void a_whole_decode_trips_the_budget_at_any_limit(void) {
    pdfbound_settings settings = defaults();
    settings.max_stream = 2;
    pdfbound_budget *budget = budget_of(settings);
    const char *filters[] = {"AHx", "DCT"};
    pdfbound_task *task;
    OK(pdfbound_decode(budget, filters, 2, 0, TEXT("6869>"), &task, NULL));
    pdfbound_answer answer = finish(task, "hi");
    CHECK(answer.outcome == PDFBOUND_OK && strcmp(answer.stops_at, "DCTDecode") == 0);
    CHECK(pdfbound_decode(budget, filters, 1, 0, TEXT("68zz>"), &task, NULL) == PDFBOUND_DAMAGED);
    OK(pdfbound_decode(budget, filters, 1, PDFBOUND_LENIENT, TEXT("68zz>"), &task, NULL));
    CHECK(finish(task, "h").outcome == PDFBOUND_REPAIRED);
    MISUSE(pdfbound_decode(budget, NULL, 0, PDFBOUND_COUNT_ONLY, NULL, 0, &task, NULL));
    OK(pdfbound_decode_up_to(budget, NULL, 0, 0, TEXT("abc"), 3, &task, NULL));
    finish(task, "abc");
    pdfbound_error error;
    pdfbound_decode_up_to(budget, NULL, 0, 0, TEXT("abcd"), 3, &task, &error);
    CHECK(error.outcome == PDFBOUND_OBJECT_SIZE_LIMIT && strstr(error.message, "is 3 bytes"));
    OK(pdfbound_budget_check(budget, NULL));
    pdfbound_outcome outcome = pdfbound_decode(budget, NULL, 0, 0, TEXT("abc"), &task, NULL);
    CHECK(outcome == PDFBOUND_OBJECT_SIZE_LIMIT && !task);
    CHECK(pdfbound_budget_check(budget, NULL) == PDFBOUND_OBJECT_SIZE_LIMIT);
    pdfbound_budget_free(budget);
}

static void a_document_counts_what_its_lookups_decode(void) {
    static const char packed[] = "%PDF-1.7\n1 0 obj <</Type/ObjStm/N 1/First 4/Length 8>> stream\n"
                                 "2 0 true\nendstream endobj";
    pdfbound_budget *budget = budget_of(defaults());
    pdfbound_document *document;
    pdfbound_task *task;
    pdfbound_facts facts;
    OK(pdfbound_document_open(budget, strlen(packed), NULL, 0, &task, NULL));
    OK(pdfbound_task_run(task, TEXT(packed), NULL));
    OK(pdfbound_task_document(task, &document, NULL));
    pdfbound_task_free(task);
    OK(pdfbound_document_value(document, 2, &task, NULL));
    OK(pdfbound_task_run(task, TEXT(packed), NULL));
    pdfbound_task_free(task);
    OK(pdfbound_document_facts(document, &facts));
    // With no table, one pass lists the members, and another builds the index.
    CHECK(facts.lookup_bytes == 2 * strlen("2 0 true") && facts.peak_buffer_bytes > 0);
    pdfbound_document_free(document);
    pdfbound_budget_free(budget);
}

static void objects_and_streams(void) {
    pdfbound_document *document = open_under(defaults());
    pdfbound_task *task;
    pdfbound_facts facts;
    pdfbound_error repair;
    OK(pdfbound_document_facts(document, &facts));
    CHECK(facts.repairs == 1 && !facts.is_encrypted);
    OK(pdfbound_document_repair(document, 0, &repair));
    CHECK(repair.outcome == PDFBOUND_REPAIRED && strstr(repair.message, "rebuilt"));
    MISUSE(pdfbound_document_repair(document, 1, &repair));

    OK(pdfbound_document_trailer(document, &task, NULL));
    finish(task, "{\"Root\":\"1 0 R\"}");
    OK(pdfbound_document_value(document, 1, &task, NULL));
    finish(task, "{\"Type\":\"/Catalog\",\"A\xc3\xbf\":[1,2.5,true,null,\"(a\\n)\",\"2 0 R\"]}");
    OK(pdfbound_document_value(document, 99, &task, NULL));
    finish(task, "null");
    OK(pdfbound_document_text(document, 2, &task, NULL));
    finish(task, " <</Length 5/Filter/AHx>>");
    OK(pdfbound_document_stream_numbers(document, &task, NULL));
    finish(task, "[2,3,4]");
    OK(pdfbound_document_data(document, 1, &task, NULL));
    CHECK(finish(task, NULL).outcome == PDFBOUND_NOT_FOUND);
    OK(pdfbound_document_data(document, 4, &task, NULL));
    CHECK(finish(task, NULL).outcome == PDFBOUND_DAMAGED);
    OK(pdfbound_document_check(document, PDFBOUND_CHECK_SHA256, &task, NULL));
    CHECK(finish(task, NULL).outcome == PDFBOUND_DAMAGED);
    MISUSE(pdfbound_document_check(document, 8, &task, NULL));

    OK(pdfbound_document_data(document, 2, &task, NULL));
    pdfbound_document_free(document);
    MISUSE(pdfbound_task_next_chunk(task, NULL));
    OK(pdfbound_task_run(task, TEXT(FILE_TEXT), NULL));
    MISUSE(pdfbound_task_next_chunk(task, NULL));
    MISUSE(pdfbound_task_feed(task, TEXT("x"), NULL));
    MISUSE(pdfbound_task_document(task, &document, NULL));
    CHECK(finish(task, "hi").checksum == PDFBOUND_CHECKSUM_ABSENT);
}

static void a_lenient_stream_lists_its_repairs(void) {
    pdfbound_settings settings = defaults();
    settings.lenient = 1;
    pdfbound_document *document = open_under(settings);
    pdfbound_task *task;
    pdfbound_error repair;
    OK(pdfbound_document_data(document, 4, &task, NULL));
    OK(pdfbound_task_run(task, TEXT(FILE_TEXT), NULL));
    OK(pdfbound_task_repair(task, 0, &repair));
    CHECK(repair.stage == 0 && repair.loses_data);
    MISUSE(pdfbound_task_repair(task, 1, &repair));
    pdfbound_answer answer = finish(task, "hi");
    CHECK(answer.outcome == PDFBOUND_REPAIRED && answer.repairs == 1);
    pdfbound_document_free(document);
}

static void a_file_that_is_shorter_than_its_size_is_an_io_error(void) {
    pdfbound_budget *budget = budget_of(defaults());
    pdfbound_task *task;
    pdfbound_range range;
    OK(pdfbound_document_open(budget, 100000, NULL, 0, &task, NULL));
    CHECK(pdfbound_task_run(task, TEXT(FILE_TEXT), NULL) == PDFBOUND_IO_ERROR);
    CHECK(pdfbound_task_step(task, &range, NULL) == PDFBOUND_IO_ERROR && range.done);
    pdfbound_task_free(task);
    pdfbound_budget_free(budget);
}

static void images_in_a_document(void) {
    pdfbound_settings settings = defaults();
    for (settings.max_image = 599; settings.max_image <= 600; settings.max_image++) {
        pdfbound_document *document = open_under(settings);
        pdfbound_task *task;
        OK(pdfbound_document_image(document, 3, &task, NULL));
        pdfbound_answer answer = finish(task, NULL);
        CHECK(answer.outcome == (settings.max_image < 600 ? PDFBOUND_IMAGE_SIZE_LIMIT : 0));
        CHECK(answer.image.is_image && answer.image.width == 10 && answer.image.bytes == 600);
        OK(pdfbound_document_image(document, 2, &task, NULL));
        CHECK(!finish(task, NULL).image.is_image);
        pdfbound_document_free(document);
    }
}

static void images_that_the_host_holds(void) {
    pdfbound_budget *budget = budget_of(defaults());
    pdfbound_image image;
    pdfbound_error error;
    const char *rgb = "{\"W\":10,\"H\":20,\"CS\":\"/RGB\"}", *fax = "{\"Columns\":9,\"Rows\":7}";
    OK(pdfbound_image_measure(budget, rgb, NULL, NULL, NULL, 0, NULL, 0, &image, NULL));
    CHECK(image.is_image && image.height == 20 && image.bytes == 600);
    OK(pdfbound_image_measure(budget, NULL, "CCF", fax, NULL, 0, NULL, 0, &image, NULL));
    CHECK(image.bytes == 2 * 7);
    OK(pdfbound_image_measure(budget, "{}", NULL, NULL, NULL, 0, NULL, 0, &image, NULL));
    CHECK(!image.is_image);
    MISUSE(pdfbound_image_measure(budget, rgb, "Fl", NULL, NULL, 0, NULL, 0, &image, NULL));
    MISUSE(pdfbound_image_measure(budget, "<<>>", NULL, NULL, NULL, 0, NULL, 0, &image, &error));
    CHECK(strstr(error.message, "`dictionary`"));
    OK(pdfbound_budget_check(budget, NULL));

    pdfbound_outcome outcome =
        pdfbound_image_measure(budget, rgb, "DCT", NULL, TEXT(HUGE_JPEG), NULL, 0, &image, &error);
    CHECK(outcome == PDFBOUND_IMAGE_SIZE_LIMIT && strstr(error.message, "30000 by 30000"));
    CHECK(image.bytes == 3 * 900000000ull);
    CHECK(pdfbound_budget_check(budget, NULL) == PDFBOUND_IMAGE_SIZE_LIMIT);
    pdfbound_budget_free(budget);
}

static int counts_are(const pdfbound_gate *gate, uint64_t running, uint64_t abandoned) {
    pdfbound_counts counts;
    OK(pdfbound_gate_counts(gate, &counts));
    return counts.running == running && counts.abandoned == abandoned && counts.refused == 1;
}

static void an_abandoned_job_keeps_its_permit(void) {
    pdfbound_settings settings = defaults();
    settings.workers = 1;
    pdfbound_gate *gate;
    pdfbound_permit *first, *second;
    pdfbound_budget *budget;
    OK(pdfbound_gate_new(&settings, &gate, NULL));
    OK(pdfbound_gate_acquire(gate, &first, NULL));
    OK(pdfbound_permit_budget(first, &budget, NULL));
    OK(pdfbound_permit_expire(first));
    CHECK(pdfbound_budget_check(budget, NULL) == PDFBOUND_EXTRACTION_TIMEOUT);
    CHECK(pdfbound_gate_acquire(gate, &second, NULL) == PDFBOUND_TOO_MANY_REQUESTS && !second);
    CHECK(counts_are(gate, 1, 1));
    OK(pdfbound_permit_release(first));
    OK(pdfbound_permit_release(first));
    OK(pdfbound_gate_acquire(gate, &second, NULL));
    OK(pdfbound_permit_cancel(first));
    pdfbound_permit_free(first);
    CHECK(counts_are(gate, 1, 0));
    pdfbound_permit_free(second);
    CHECK(counts_are(gate, 0, 0));
    pdfbound_gate_free(gate);
    pdfbound_budget_free(budget);
}

static void a_guard_admits_a_file_and_takes_a_repeated_stream_for_work(void) {
    pdfbound_budget *budget = budget_of(defaults()), *own;
    pdfbound_guard *guard;
    pdfbound_task *task;
    uint64_t bytes;
    const char *filter = "AHx";
    MISUSE(pdfbound_guard_new(budget, 0, 2, &guard, NULL));
    OK(pdfbound_guard_new(budget, 0, 0, &guard, NULL));
    OK(pdfbound_guard_admit(guard, strlen(FILE_TEXT), NULL, 0, &task, NULL));
    pdfbound_answer answer = finish(task, NULL);
    CHECK(answer.outcome == PDFBOUND_REPAIRED && answer.repairs == 1);
    for (int request = 0; request < 3; request++) {
        OK(pdfbound_guard_budget(guard, filter, TEXT("6869>"), &own, NULL));
        OK(pdfbound_decode(own, &filter, 1, 0, TEXT("6869>"), &task, NULL));
        finish(task, "hi");
        pdfbound_budget_free(own);
    }
    OK(pdfbound_budget_decoded_bytes(budget, &bytes));
    CHECK(bytes == 2);
    MISUSE(pdfbound_guard_budget(guard, NULL, TEXT("6869>"), &own, NULL));

    OK(pdfbound_guard_admit(guard, 4, NULL, 0, &task, NULL));
    CHECK(finish(task, NULL).outcome == PDFBOUND_DAMAGED);
    pdfbound_guard_free(guard);
    pdfbound_budget_free(budget);
}

static void nulls(void) {
    pdfbound_task *task;
    pdfbound_range range;
    pdfbound_answer answer;
    pdfbound_gate *gate;
    pdfbound_image image;
    MISUSE(pdfbound_settings_default(NULL));
    MISUSE(pdfbound_gate_new(NULL, &gate, NULL));
    MISUSE(pdfbound_permit_release(NULL));
    MISUSE(pdfbound_check(NULL, 0, NULL, 0, 0, &task, NULL));
    MISUSE(pdfbound_document_value(NULL, 1, &task, NULL));
    MISUSE(pdfbound_task_step(NULL, &range, NULL));
    MISUSE(pdfbound_task_answer(NULL, &answer));
    MISUSE(pdfbound_image_measure(NULL, NULL, NULL, NULL, NULL, 0, NULL, 0, &image, NULL));
    pdfbound_task_free(NULL);
    pdfbound_document_free(NULL);
    pdfbound_permit_free(NULL);
    pdfbound_gate_free(NULL);
}

int main(void) {
    settings_and_deadline();
    a_whole_decode_trips_the_budget_at_any_limit();
    a_document_counts_what_its_lookups_decode();
    objects_and_streams();
    a_lenient_stream_lists_its_repairs();
    a_file_that_is_shorter_than_its_size_is_an_io_error();
    images_in_a_document();
    images_that_the_host_holds();
    an_abandoned_job_keeps_its_permit();
    a_guard_admits_a_file_and_takes_a_repeated_stream_for_work();
    nulls();
    return 0;
}
