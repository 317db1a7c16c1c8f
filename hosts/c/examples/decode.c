// Decodes raw filter data from stdin to stdout, and writes its account to stderr.
//
//     decode strict|lenient MAX_DECODED [FILTER...]

#include <inttypes.h>
#include <pdfbound.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static pdfbound_outcome io_error(pdfbound_error *error) {
    snprintf(error->message, sizeof error->message, "stdin or stdout failed");
    return PDFBOUND_IO_ERROR;
}

static pdfbound_outcome pump(pdfbound_decoder *decoder, pdfbound_error *error) {
    uint8_t input[4096], output[PDFBOUND_CHUNK_BYTES];
    size_t start = 0, end = 0;
    pdfbound_step step = {.status = PDFBOUND_NEEDS_INPUT};
    while (step.status != PDFBOUND_DONE) {
        if (step.status == PDFBOUND_NEEDS_INPUT) {
            start = 0;
            end = fread(input, 1, sizeof input, stdin);
            if (ferror(stdin)) return io_error(error);
        }
        uint32_t last = feof(stdin) != 0;
        pdfbound_outcome outcome = pdfbound_decoder_step(decoder, input + start, end - start, last,
                                                         output, sizeof output, &step, error);
        if (outcome != PDFBOUND_OK) return outcome;
        start += step.consumed;
        if (fwrite(output, 1, step.produced, stdout) != step.produced) return io_error(error);
    }
    return fflush(stdout) == 0 ? PDFBOUND_OK : io_error(error);
}

// Returns ok or repaired.
static pdfbound_outcome account(const pdfbound_plan *plan, const pdfbound_decoder *decoder) {
    pdfbound_report report;
    pdfbound_error repair;
    const char *codec = NULL;
    pdfbound_decoder_report(decoder, &report);
    for (size_t place = 0; place < report.repairs; place++) {
        pdfbound_decoder_repair(decoder, place, &repair);
        fprintf(stderr, "repair: %s\n", repair.message);
    }
    pdfbound_plan_stops_at(plan, &codec);
    if (codec) fprintf(stderr, "stops_at: %s\n", codec);
    fprintf(stderr, "checksum: %s\n", pdfbound_checksum_code(report.checksum));
    fprintf(stderr, "decoded_bytes: %" PRIu64 "\n", report.decoded_bytes);
    return report.outcome;
}

int main(int argc, const char *const *argv) {
    if (argc < 3 || (strcmp(argv[1], "strict") != 0 && strcmp(argv[1], "lenient") != 0)) {
        fputs("usage: decode strict|lenient MAX_DECODED [FILTER...]\n", stderr);
        return 2;
    }
    uint32_t flags = strcmp(argv[1], "lenient") == 0 ? PDFBOUND_LENIENT : 0;
    pdfbound_budget *budget = NULL;
    pdfbound_plan *plan = NULL;
    pdfbound_decoder *decoder = NULL;
    pdfbound_error error;

    pdfbound_outcome outcome = pdfbound_budget_new(strtoull(argv[2], NULL, 10), &budget, &error);
    if (!outcome) outcome = pdfbound_plan_new(argv + 3, (size_t)argc - 3, flags, &plan, &error);
    if (!outcome) outcome = pdfbound_decoder_new(plan, budget, &decoder, &error);
    if (!outcome) outcome = pump(decoder, &error);

    int failed = outcome != PDFBOUND_OK;
    if (failed) {
        fprintf(stderr, "error: %s\n", error.message);
    } else {
        outcome = account(plan, decoder);
    }
    fprintf(stderr, "outcome: %s\n", pdfbound_outcome_code(outcome));
    pdfbound_decoder_free(decoder);
    pdfbound_plan_free(plan);
    pdfbound_budget_free(budget);
    return failed;
}
