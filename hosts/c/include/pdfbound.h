// pdfbound: PDF filter decoders, object-stream lookups and documents, at a cost fixed in advance.
// SPDX-License-Identifier: MIT OR Apache-2.0
//
// - A call returns PDFBOUND_OK, or the outcome that stopped it. If `error` is not NULL, a failed
//   call describes the failure there.
// - Any other NULL gives PDFBOUND_INVALID_USE, except for an empty array and in `*_free`.
// - No call keeps a pointer that it is given, so handles may be freed in any order.
// - Threads may share a handle in calls that take it as const. Other calls need it to themselves.
// - The memory behind one argument must not overlap that behind another.

#ifndef PDFBOUND_H
#define PDFBOUND_H

// Generated. Run `cbindgen --output include/pdfbound.h` in hosts/c to update it.

#include <stddef.h>
#include <stdint.h>

// This header's version, as a string such as "0.1.0".
#define PDFBOUND_VERSION \
    PDFBOUND_DOTTED_(PDFBOUND_VERSION_MAJOR, PDFBOUND_VERSION_MINOR, PDFBOUND_VERSION_PATCH)
#define PDFBOUND_DOTTED_(a, b, c) PDFBOUND_TEXT_(a) "." PDFBOUND_TEXT_(b) "." PDFBOUND_TEXT_(c)
#define PDFBOUND_TEXT_(number) #number

// The size of a codec's name, with its NUL.
#define PDFBOUND_CODEC_BYTES 32

// The usual limit on decoded bytes per document: 128 MiB.
#define PDFBOUND_DEFAULT_MAX_DECODED 134217728

// The usual limit on the size of one object: 16 MiB.
#define PDFBOUND_DEFAULT_MAX_OBJECT 16777216

// The most output that one step gives.
#define PDFBOUND_CHUNK_BYTES 65536

// A check's flag, for files from strangers: as `pdfbound check --upload`.
#define PDFBOUND_CHECK_UPLOAD 1

// A check's flag: count without producing bytes where nothing needs them.
#define PDFBOUND_CHECK_SIZE_ONLY 2

// A check's flag: hash each stream's output.
#define PDFBOUND_CHECK_SHA256 4

// Stands for an offset or an index that is not known.
#define PDFBOUND_NONE 18446744073709551615ull

// The size of an error's message, with its NUL.
#define PDFBOUND_MESSAGE_BYTES 256

// The size of an option's name, with its NUL.
#define PDFBOUND_ADVICE_BYTES 24

// A guard's flag: refuse a file whose default colour space is a separation or a DeviceN space. That
// overflows the stack of a parser which applies the default to its own alternate.
#define PDFBOUND_GUARD_REFUSE_DEFAULT_TINTS 1

// The usual memory for an index: 8 MiB.
#define PDFBOUND_DEFAULT_INDEX_MEMORY 8388608

// A plan's flag: recover what can be recovered from damaged data, and report each repair.
#define PDFBOUND_LENIENT 1

// A plan's flag: count the output and produce none. A last Flate filter's checksum may then be
// not computed.
#define PDFBOUND_COUNT_ONLY 2

// The first number of this header's version.
#define PDFBOUND_VERSION_MAJOR 0

// Its second number.
#define PDFBOUND_VERSION_MINOR 1

// Its third number.
#define PDFBOUND_VERSION_PATCH 0

// An allowance of decoded bytes and of work, with settings and perhaps a deadline. Nothing is
// refunded, and once tripped it stays so.
typedef struct pdfbound_budget pdfbound_budget;

// An object stream: its filters, where its raw data lies, and its /N and /First.
typedef struct pdfbound_container pdfbound_container;

// Decodes one stream at a time, from input in pieces of any size.
typedef struct pdfbound_decoder pdfbound_decoder;

// An open PDF file, of which it keeps at most 4 MiB. It runs one task at a time: a task that is
// stepped while another is half way fails with PDFBOUND_INVALID_USE.
typedef struct pdfbound_document pdfbound_document;

// Bounds how many jobs run at once. The worst case on a machine is `workers` times the budget.
typedef struct pdfbound_gate pdfbound_gate;

// Stands in front of a parser that reads the file itself, and remembers which streams it has asked
// for.
typedef struct pdfbound_guard pdfbound_guard;

// What one pass learnt about a container, so that each later lookup decodes only a small part. It
// keeps what its last lookups decoded, so lookups in order decode the container about once together.
typedef struct pdfbound_index pdfbound_index;

// Takes objects out of a container, and holds them until it is freed.
typedef struct pdfbound_lookup pdfbound_lookup;

// The right to run one job. It stands for a running worker, never for a waiting request.
typedef struct pdfbound_permit pdfbound_permit;

// A filter chain that is known to be valid. Any number of decoders and containers may use one.
typedef struct pdfbound_plan pdfbound_plan;

// One question about a file or a stream, and its answer.
typedef struct pdfbound_task pdfbound_task;

// How a call or a piece of work ended. Later versions may add values: treat those as failures.
typedef int32_t pdfbound_outcome;

// A failure, or a fault that lenient mode got past. It holds no pointers and needs no freeing.
typedef struct pdfbound_error {
  // What the call returned, or PDFBOUND_REPAIRED for a repair.
  pdfbound_outcome outcome;
  // The position in the chain of the filter at fault, from 0, or -1.
  int32_t stage;
  // How many bytes of its own input the stage had consumed, or PDFBOUND_NONE. With no stage, it
  // is a place in an object stream's decoded data.
  uint64_t offset;
  // 1 if lenient mode gets past this fault.
  uint32_t is_repairable;
  // 1 for a repair after which the output is only a prefix, or fails its checksum.
  uint32_t loses_data;
  // The option that would get past the failure, such as "max_decoded", "lenient" or "password", or
  // an empty string. The message ends with advice that names it.
  char advice[PDFBOUND_ADVICE_BYTES];
  // If that option is a limit, its present value: bytes or a count, or for "timeout" nanoseconds.
  uint64_t advice_value;
  // The stage, offset and cause in words: UTF-8, ended by a NUL.
  char message[PDFBOUND_MESSAGE_BYTES];
} pdfbound_error;

// Limits, in bytes unless they say otherwise. Start from `pdfbound_settings_default`.
typedef struct pdfbound_settings {
  // Decoded bytes per document, beyond its file's size: 64 KiB and up.
  uint64_t max_decoded;
  // One stream held in memory: 1 and up.
  uint64_t max_stream;
  // One object: 1 and up.
  uint64_t max_object;
  // Decoded bytes per lookup: 64 KiB and up, or 0 for the larger of 128 MiB and twice
  // `max_stream`.
  uint64_t max_lookup;
  // The decoded size of one image. 0 means 256 MiB, and no limit in a check without
  // PDFBOUND_CHECK_UPLOAD.
  uint64_t max_image;
  // Memory for the indexes of all of a document's object streams, or 0 for none.
  uint64_t index_memory;
  // Wall clock for one budget: above 0, or INFINITY.
  double timeout_seconds;
  // The permits of a gate: 1 to 64.
  uint32_t workers;
  // Nonzero to repair damaged stream data, and report each repair.
  uint32_t lenient;
  // Operations that the pages draw, with every use of a form. For this limit on the drawing and
  // those after it, 0 means the default. A check applies them all with PDFBOUND_CHECK_UPLOAD, or if
  // any is set.
  uint64_t max_operations;
  // Steps that a parser takes to go through the pages.
  uint64_t max_steps;
  // Bytes of text that the pages show.
  uint64_t max_text;
  // Values in object streams.
  uint64_t max_values;
  // Decoded bytes of all images that are drawn, with every use.
  uint64_t max_pixels;
  // Bytes of text that one page shows.
  uint32_t max_page_text;
  // Forms within forms.
  uint32_t max_nesting;
  // Graphics states that are saved at once.
  uint32_t max_saves;
  // Codes in the ranges of fonts.
  uint32_t max_codes;
  // Zero. A later header that adds fields after this one puts their size here.
  uint64_t later_bytes;
} pdfbound_settings;

// What a decoder needs next.
typedef int32_t pdfbound_status;

// What one step did.
typedef struct pdfbound_step {
  // Bytes taken from the input.
  size_t consumed;
  // Bytes written to the output. It is 0 unless the status is PDFBOUND_OUTPUT.
  size_t produced;
  // What to do next.
  pdfbound_status status;
  // Zeros, kept for later fields.
  uint32_t reserved[3];
} pdfbound_step;

// What became of a stream's checksum. With several in a chain, the least reassuring one counts.
typedef int32_t pdfbound_checksum;

// The account of one stream.
typedef struct pdfbound_report {
  // PDFBOUND_OK, PDFBOUND_REPAIRED or the failure. PDFBOUND_INVALID_USE until the stream ends.
  pdfbound_outcome outcome;
  // The verdict of the chain's checksums.
  pdfbound_checksum checksum;
  // How many repairs there are.
  uint64_t repairs;
  // Input consumed. Bytes after the end of the encoded data are not.
  uint64_t input_bytes;
  // The size of the final output.
  uint64_t output_bytes;
  // The sum of every filter's output, as charged to the budget.
  uint64_t decoded_bytes;
  // The memory that the stream needs, the decoder's own included.
  uint64_t peak_buffer_bytes;
  // Zeros, kept for later fields.
  uint64_t reserved[6];
} pdfbound_report;

// What is known of a document so far.
typedef struct pdfbound_facts {
  // How many repairs its table and the objects that were read have needed: at most 101.
  uint64_t repairs;
  // 1 if the file is encrypted.
  uint32_t is_encrypted;
  // Zeros, kept for later fields.
  uint32_t reserved[9];
  // The bytes that its lookups have decoded, with those that an index decoded again.
  uint64_t lookup_bytes;
  // The most memory that its lookups have used at once: decoder, objects and indexes.
  uint64_t peak_buffer_bytes;
} pdfbound_facts;

// A reading of a gate.
typedef struct pdfbound_counts {
  // Permits that are taken now.
  uint64_t running;
  // Of those, the ones whose job was cancelled or expired, and has not yet ended.
  uint64_t abandoned;
  // Jobs refused since the gate was made.
  uint64_t refused;
  // Zeros, kept for later fields.
  uint64_t reserved[5];
} pdfbound_counts;

// The size of an image once it is decoded. Each number saturates.
typedef struct pdfbound_image {
  // Pixels in a row.
  uint64_t width;
  // Rows.
  uint64_t height;
  // Width times components times bits, rounded up to whole bytes, times the height.
  uint64_t bytes;
  // 1 if the stream is an image. Otherwise every field is 0.
  uint32_t is_image;
  // Zeros, kept for later fields.
  uint32_t reserved[3];
} pdfbound_image;

// The bytes of the host's source that are wanted next. The range can be empty: feed 0 bytes then.
typedef struct pdfbound_range {
  // The offset of the first byte.
  uint64_t start;
  // The offset after the last byte.
  uint64_t end;
  // 1 once the work has ended, well or not, and wants nothing more.
  uint32_t done;
  // Zeros, kept for later fields.
  uint32_t reserved[3];
} pdfbound_range;

// What reading an object stream cost, and what state the stream was in.
typedef struct pdfbound_summary {
  // PDFBOUND_OK, PDFBOUND_REPAIRED or the failure. PDFBOUND_INVALID_USE until the work ends.
  pdfbound_outcome outcome;
  // The verdict of the stream's checksum, from the pass that read it whole.
  pdfbound_checksum checksum;
  // How many repairs there are, of the stream and of its header.
  uint64_t repairs;
  // How often the stream was decoded from end to end. It is 0 if an index served the lookup.
  uint64_t passes;
  // Bytes charged to the budget: all passes, and bytes handed out again.
  uint64_t decoded_bytes;
  // The most memory in use at once: decoder, slots, objects and index.
  uint64_t peak_buffer_bytes;
  // Bytes that an index decoded again, to reach the object and to read it. They count as work.
  uint64_t redecoded_bytes;
  // Zeros, kept for later fields.
  uint64_t reserved[6];
} pdfbound_summary;

// Asks for one object.
typedef struct pdfbound_slot {
  // The object's number.
  uint64_t number;
  // Its index, from the cross-reference stream, or PDFBOUND_NONE. That entry wins if it has the
  // number; otherwise the first entry that has it.
  uint64_t index;
} pdfbound_slot;

// What a task came to. The fields that its kind has no use for are 0.
typedef struct pdfbound_answer {
  // PDFBOUND_OK, PDFBOUND_REPAIRED or the failure. For a check it is the verdict on the file.
  // PDFBOUND_INVALID_USE until the task ends.
  pdfbound_outcome outcome;
  // The verdict of a stream's checksums.
  pdfbound_checksum checksum;
  // Data, text or JSON, with no NUL after it. It lasts until the task is freed or goes on.
  const uint8_t *bytes;
  // How many bytes there are.
  size_t len;
  // How many repairs a stream has, or a file that a guard has admitted.
  uint64_t repairs;
  // The size of an image. After PDFBOUND_IMAGE_SIZE_LIMIT it is the size so far.
  struct pdfbound_image image;
  // The full name of the image codec that the data is still encoded with, or an empty string.
  char stops_at[PDFBOUND_CODEC_BYTES];
  // 1 if a password is missing or wrong.
  uint32_t needs_password;
  // Zeros, kept for later fields.
  uint32_t reserved[15];
} pdfbound_answer;

// All the input is consumed: give it more.
#define PDFBOUND_NEEDS_INPUT 0

// There is output: take it, and call again with the input that is left.
#define PDFBOUND_OUTPUT 1

// The stream ended well, so the output so far stands.
#define PDFBOUND_DONE 2

// The call succeeded, or the data is whole.
#define PDFBOUND_OK 0

// The data was damaged, and each repair is reported. No call returns this: reports hold it.
#define PDFBOUND_REPAIRED 1

// The data is damaged.
#define PDFBOUND_DAMAGED 2

// There is no such object.
#define PDFBOUND_NOT_FOUND 3

// The budget's bytes ran out.
#define PDFBOUND_DECODED_SIZE_LIMIT 4

// The budget's work ran out.
#define PDFBOUND_WORK_LIMIT 5

// An object is too large to hold.
#define PDFBOUND_OBJECT_SIZE_LIMIT 6

// A chain, row, token or object count is too large.
#define PDFBOUND_STRUCTURE_LIMIT 7

// The deadline passed.
#define PDFBOUND_EXTRACTION_TIMEOUT 8

// A password is missing or wrong, or a filter or a security handler is unknown.
#define PDFBOUND_UNSUPPORTED 9

// The budget was cancelled.
#define PDFBOUND_CANCELLED 10

// Every permit of the gate is taken.
#define PDFBOUND_TOO_MANY_REQUESTS 11

// The caller broke a rule of the interface, or asked for more memory than there is.
#define PDFBOUND_INVALID_USE 12

// The input ended early, or changed between reads.
#define PDFBOUND_IO_ERROR 13

// The library panicked, which is a bug in it.
#define PDFBOUND_WORKER_FAILED 14

// An image would decode to more than its limit.
#define PDFBOUND_IMAGE_SIZE_LIMIT 15

// The pages would ask too much of a parser that draws them.
#define PDFBOUND_DRAWING_LIMIT 16

// Parsers would read the file in different ways, and one may be over the limits.
#define PDFBOUND_AMBIGUOUS 17

// Only sizes were counted, or the decode has not reached it.
#define PDFBOUND_CHECKSUM_NOT_COMPUTED 0

// It matched the data.
#define PDFBOUND_CHECKSUM_VERIFIED 1

// The chain has none, or the data ends or breaks before it.
#define PDFBOUND_CHECKSUM_ABSENT 2

// It did not match the data.
#define PDFBOUND_CHECKSUM_FAILED 3

#ifdef __cplusplus
extern "C" {
#endif // __cplusplus

// Makes a budget of `max_decoded` bytes, with a work allowance that grows with it. It has the
// default settings otherwise, and no deadline.
pdfbound_outcome pdfbound_budget_new(uint64_t max_decoded,
                                     struct pdfbound_budget **result,
                                     struct pdfbound_error *error);

// Makes a budget of the settings' `max_decoded`, which trips once their timeout has passed from
// now. Tasks and `pdfbound_decode` take their other limits and their mode from it.
pdfbound_outcome pdfbound_budget_from_settings(const struct pdfbound_settings *settings,
                                               struct pdfbound_budget **result,
                                               struct pdfbound_error *error);

// Makes a budget inside `parent`, up to 64 deep. Its charges count against both, and it stops when
// either trips. Passing its own limit does not trip `parent`. It has the same settings and
// deadline.
pdfbound_outcome pdfbound_budget_child(const struct pdfbound_budget *parent,
                                       uint64_t max_decoded,
                                       struct pdfbound_budget **result,
                                       struct pdfbound_error *error);

// Charges bytes that the host decoded itself. Exactly the limit passes.
pdfbound_outcome pdfbound_budget_charge(const struct pdfbound_budget *budget,
                                        uint64_t bytes,
                                        struct pdfbound_error *error);

// Charges work that the host did itself. A unit is about the time to read one byte.
pdfbound_outcome pdfbound_budget_charge_work(const struct pdfbound_budget *budget,
                                             uint64_t units,
                                             struct pdfbound_error *error);

// Fails if this budget, or one around it, has tripped.
pdfbound_outcome pdfbound_budget_check(const struct pdfbound_budget *budget,
                                       struct pdfbound_error *error);

// Stops all work under this budget within 64 KiB of input or output. Any thread may call it. A
// budget that has already tripped keeps its first cause.
pdfbound_outcome pdfbound_budget_cancel(const struct pdfbound_budget *budget);

// The bytes charged so far. Each decoder can take this 64 KiB past the limit.
pdfbound_outcome pdfbound_budget_decoded_bytes(const struct pdfbound_budget *budget,
                                               uint64_t *result);

// Frees the handle. Work and children under the budget go on, and are still charged to it.
void pdfbound_budget_free(struct pdfbound_budget *budget);

// Describes the object stream whose raw data is the `length` bytes at `offset` of the host's
// source. It checks `n` and `first`, in constant time. An object of more than `max_object` bytes
// is refused when it is looked up. The plan must not be one that only counts.
pdfbound_outcome pdfbound_container_new(const struct pdfbound_plan *plan,
                                        uint64_t offset,
                                        uint64_t length,
                                        int64_t n,
                                        int64_t first,
                                        uint64_t max_object,
                                        struct pdfbound_container **result,
                                        struct pdfbound_error *error);

// Frees the handle. Lookups and indexes have their own copy.
void pdfbound_container_free(struct pdfbound_container *container);

// Makes a decoder that runs `plan` and charges `budget`, and allocates its whole workspace.
pdfbound_outcome pdfbound_decoder_new(const struct pdfbound_plan *plan,
                                      const struct pdfbound_budget *budget,
                                      struct pdfbound_decoder **result,
                                      struct pdfbound_error *error);

// Starts on a new stream, however the last one ended. The workspace is reused, and grows if it
// must.
pdfbound_outcome pdfbound_decoder_restart(struct pdfbound_decoder *decoder,
                                          const struct pdfbound_plan *plan,
                                          const struct pdfbound_budget *budget,
                                          struct pdfbound_error *error);

// Decodes until there is output, the input runs out or the stream ends. The budget bounds the
// time. `last` is nonzero when `input` is all that is left, and must then stay so. `room` is at
// least 1, unless the plan only counts. Output is provisional until the status is PDFBOUND_DONE.
// Misuse leaves the decoder as it was; every other failure is final.
//
// # Safety
// `input` points to `len` bytes, and `output` to `room` other bytes.
pdfbound_outcome pdfbound_decoder_step(struct pdfbound_decoder *decoder,
                                       const uint8_t *input,
                                       size_t len,
                                       uint32_t last,
                                       uint8_t *output,
                                       size_t room,
                                       struct pdfbound_step *result,
                                       struct pdfbound_error *error);

// The account so far. It stays readable after a failure.
pdfbound_outcome pdfbound_decoder_report(const struct pdfbound_decoder *decoder,
                                         struct pdfbound_report *result);

// The repair at `place`, which is below the report's `repairs`.
pdfbound_outcome pdfbound_decoder_repair(const struct pdfbound_decoder *decoder,
                                         size_t place,
                                         struct pdfbound_error *result);

// Frees the decoder and its workspace.
void pdfbound_decoder_free(struct pdfbound_decoder *decoder);

// Starts to check a file of `size` bytes: to decode every stream, keep nothing, and report. The
// answer has the verdict as its `outcome`, and the command line's JSON without the key `file`, and
// with an `advice` beside each `error` that has one. The steps succeed even if the file is
// refused. The password may be empty.
//
// # Safety
// `password` points to `password_len` bytes.
pdfbound_outcome pdfbound_check(const struct pdfbound_budget *budget,
                                uint64_t size,
                                const uint8_t *password,
                                size_t password_len,
                                uint32_t flags,
                                struct pdfbound_task **result,
                                struct pdfbound_error *error);

// Starts to open a file of `size` bytes: to read its cross-reference data, or to scan for objects
// if that is broken. The password is the user's or the owner's, as it is typed, and may be empty.
// All later work on the document is charged to `budget`.
//
// # Safety
// `password` points to `password_len` bytes.
pdfbound_outcome pdfbound_document_open(const struct pdfbound_budget *budget,
                                        uint64_t size,
                                        const uint8_t *password,
                                        size_t password_len,
                                        struct pdfbound_task **result,
                                        struct pdfbound_error *error);

// A handle to the document that the task of `pdfbound_document_open` has opened.
pdfbound_outcome pdfbound_task_document(struct pdfbound_task *task,
                                        struct pdfbound_document **result,
                                        struct pdfbound_error *error);

// Asks for the newest trailer dictionary with a /Root, as JSON. It is null if a rebuilt file has
// none.
pdfbound_outcome pdfbound_document_trailer(const struct pdfbound_document *document,
                                           struct pdfbound_task **result,
                                           struct pdfbound_error *error);

// Asks for an object, wherever it is, as JSON with its strings decrypted. For a stream it is the
// dictionary, and for an object that the file lacks it is null.
pdfbound_outcome pdfbound_document_value(const struct pdfbound_document *document,
                                         uint32_t number,
                                         struct pdfbound_task **result,
                                         struct pdfbound_error *error);

// Asks for an object's text as the file spells it, up to the settings' `max_object`. Strings in the
// body of an encrypted file are still encrypted.
pdfbound_outcome pdfbound_document_text(const struct pdfbound_document *document,
                                        uint32_t number,
                                        struct pdfbound_task **result,
                                        struct pdfbound_error *error);

// Asks for the numbers of all streams in the order of the file, as a JSON array. It reads every
// object that is not in an object stream.
pdfbound_outcome pdfbound_document_stream_numbers(const struct pdfbound_document *document,
                                                  struct pdfbound_task **result,
                                                  struct pdfbound_error *error);

// Asks for a stream's data, decrypted and decoded, up to the settings' `max_stream`.
pdfbound_outcome pdfbound_document_data(const struct pdfbound_document *document,
                                        uint32_t number,
                                        struct pdfbound_task **result,
                                        struct pdfbound_error *error);

// Finds a stream, to be decoded in fixed memory by `pdfbound_task_next_chunk`. The first answer has
// `stops_at`, and no bytes. The document may run other tasks between chunks.
pdfbound_outcome pdfbound_document_reader(const struct pdfbound_document *document,
                                          uint32_t number,
                                          struct pdfbound_task **result,
                                          struct pdfbound_error *error);

// Asks for the decoded size of a stream that is an image, without decoding its pixels. Past the
// settings' `max_image` the task fails with PDFBOUND_IMAGE_SIZE_LIMIT.
pdfbound_outcome pdfbound_document_image(const struct pdfbound_document *document,
                                         uint32_t number,
                                         struct pdfbound_task **result,
                                         struct pdfbound_error *error);

// As `pdfbound_check`, for a file that is open.
pdfbound_outcome pdfbound_document_check(const struct pdfbound_document *document,
                                         uint32_t flags,
                                         struct pdfbound_task **result,
                                         struct pdfbound_error *error);

// What is known as of the last task that ended.
pdfbound_outcome pdfbound_document_facts(const struct pdfbound_document *document,
                                         struct pdfbound_facts *result);

// The repair at `place`, which is below the facts' `repairs`. A stream's repairs come with its data.
pdfbound_outcome pdfbound_document_repair(const struct pdfbound_document *document,
                                          size_t place,
                                          struct pdfbound_error *result);

// Frees the handle. Its tasks keep the document until they are freed too.
void pdfbound_document_free(struct pdfbound_document *document);

// Makes a gate with the settings' `workers` permits. Every job gets those settings.
pdfbound_outcome pdfbound_gate_new(const struct pdfbound_settings *settings,
                                   struct pdfbound_gate **result,
                                   struct pdfbound_error *error);

// Takes a permit, or fails at once with PDFBOUND_TOO_MANY_REQUESTS. The deadline counts from now.
pdfbound_outcome pdfbound_gate_acquire(const struct pdfbound_gate *gate,
                                       struct pdfbound_permit **result,
                                       struct pdfbound_error *error);

// The counts, as of one moment.
pdfbound_outcome pdfbound_gate_counts(const struct pdfbound_gate *gate,
                                      struct pdfbound_counts *result);

// Frees the handle. Permits that are taken stay valid.
void pdfbound_gate_free(struct pdfbound_gate *gate);

// A new handle to the job's budget. If that has tripped when the job ends, its cause is the result,
// whatever the job made of it.
pdfbound_outcome pdfbound_permit_budget(const struct pdfbound_permit *permit,
                                        struct pdfbound_budget **result,
                                        struct pdfbound_error *error);

// For a caller that stops waiting: trips the job's budget as PDFBOUND_CANCELLED, and counts the
// job as abandoned. It keeps its permit until that is released. After that this does nothing.
pdfbound_outcome pdfbound_permit_cancel(const struct pdfbound_permit *permit);

// As `pdfbound_permit_cancel`, but as PDFBOUND_EXTRACTION_TIMEOUT.
pdfbound_outcome pdfbound_permit_expire(const struct pdfbound_permit *permit);

// For the worker, when its job has ended: gives the permit back. A second call does nothing.
pdfbound_outcome pdfbound_permit_release(const struct pdfbound_permit *permit);

// Releases the permit, if that is still to do, and frees the handle.
void pdfbound_permit_free(struct pdfbound_permit *permit);

// Makes a guard that charges `budget`. `max_stream` takes the place of the settings' own. With 0,
// one stream may have the whole budget, since a parser holds all that it decodes.
pdfbound_outcome pdfbound_guard_new(const struct pdfbound_budget *budget,
                                    uint64_t max_stream,
                                    uint32_t flags,
                                    struct pdfbound_guard **result,
                                    struct pdfbound_error *error);

// Starts to price the drawing of a file of `size` bytes, and to see that it has one reading. Start
// the parser only if the task succeeds. Its answer has the repairs of the file's structure, or after
// a failure `needs_password`. A limit trips the budget. The password may be empty.
//
// # Safety
// `password` points to `password_len` bytes.
pdfbound_outcome pdfbound_guard_admit(const struct pdfbound_guard *guard,
                                      uint64_t size,
                                      const uint8_t *password,
                                      size_t password_len,
                                      struct pdfbound_task **result,
                                      struct pdfbound_error *error);

// The budget to decode `input` under. `filters` is any one text that tells apart the ways of decoding
// it, such as their names and parameters. If both have been asked for since the last file was
// admitted, the bytes are charged as work, and not as decoded bytes.
//
// # Safety
// `filters` is a string that a NUL ends, and `input` points to `len` bytes.
pdfbound_outcome pdfbound_guard_budget(const struct pdfbound_guard *guard,
                                       const char *filters,
                                       const uint8_t *input,
                                       size_t len,
                                       struct pdfbound_budget **result,
                                       struct pdfbound_error *error);

// Frees the guard. Its tasks and budgets go on.
void pdfbound_guard_free(struct pdfbound_guard *guard);

// Measures a stream that the host is about to give to an image codec. Width, height, components and
// bits are each the larger of what the dictionary and the data say. It takes time in proportion to
// the data, and at most 1 MiB. Damage is never an error.
//
// `dictionary` is the stream's, and `parameters` the codec's /DecodeParms, as JSON with references
// resolved. `codec` is a plan's `stops_at`. Any of the three may be NULL. `data` is the output of
// the filters before the codec, and `globals` the decoded /JBIG2Globals, if there are any.
//
// Past the settings' `max_image` it fails with PDFBOUND_IMAGE_SIZE_LIMIT, and `result` has the
// size so far. Any limit trips the budget. The image's bytes are not charged.
//
// # Safety
// The strings are ended by a NUL, `data` points to `len` bytes, and `globals` to `globals_len`.
pdfbound_outcome pdfbound_image_measure(const struct pdfbound_budget *budget,
                                        const char *dictionary,
                                        const char *codec,
                                        const char *parameters,
                                        const uint8_t *data,
                                        size_t len,
                                        const uint8_t *globals,
                                        size_t globals_len,
                                        struct pdfbound_image *result,
                                        struct pdfbound_error *error);

// Sets up the pass that builds an index, and charges it to `budget`. It allocates what the
// container turns out to need, up to `index_memory` bytes. Any size works: less memory makes each
// lookup decode more.
pdfbound_outcome pdfbound_index_new(const struct pdfbound_container *container,
                                    const struct pdfbound_budget *budget,
                                    size_t index_memory,
                                    struct pdfbound_index **result,
                                    struct pdfbound_error *error);

// The bytes that the pass wants next.
pdfbound_outcome pdfbound_index_wants(const struct pdfbound_index *index,
                                      struct pdfbound_range *result);

// Takes bytes, by the rules of `pdfbound_lookup_feed`.
//
// # Safety
// `input` points to `len` bytes.
pdfbound_outcome pdfbound_index_feed(struct pdfbound_index *index,
                                     const uint8_t *input,
                                     size_t len,
                                     struct pdfbound_error *error);

// The account of the pass so far. It stays readable after a failure.
pdfbound_outcome pdfbound_index_summary(const struct pdfbound_index *index,
                                        struct pdfbound_summary *result);

// The repair at `place`, which is below the summary's `repairs`.
pdfbound_outcome pdfbound_index_repair(const struct pdfbound_index *index,
                                       size_t place,
                                       struct pdfbound_error *result);

// Frees the handle. Lookups that use the index keep its memory until they are freed too.
void pdfbound_index_free(struct pdfbound_index *index);

// Sets up a lookup of `count` objects, which costs one pass however many they are.
//
// # Safety
// `slots` points to `count` slots.
pdfbound_outcome pdfbound_lookup_new(const struct pdfbound_container *container,
                                     const struct pdfbound_budget *budget,
                                     const struct pdfbound_slot *slots,
                                     size_t count,
                                     struct pdfbound_lookup **result,
                                     struct pdfbound_error *error);

// Sets up a lookup of one object, at place 0, by way of an index that is built. It wants no
// bytes if the index has the object in memory. It fails later with PDFBOUND_IO_ERROR if the bytes that
// it is fed are not those that the index was built from.
pdfbound_outcome pdfbound_lookup_new_indexed(const struct pdfbound_index *index,
                                             const struct pdfbound_budget *budget,
                                             const struct pdfbound_slot *slot,
                                             struct pdfbound_lookup **result,
                                             struct pdfbound_error *error);

// The bytes that the lookup wants next.
pdfbound_outcome pdfbound_lookup_wants(const struct pdfbound_lookup *lookup,
                                       struct pdfbound_range *result);

// Takes bytes that start where the wanted range does, as few as one. It may want some of them
// again. Feeding none when some are wanted says that the source has ended, and gives
// PDFBOUND_IO_ERROR. The budget bounds the time. Misuse leaves the lookup as it was; every other
// failure is final.
//
// # Safety
// `input` points to `len` bytes.
pdfbound_outcome pdfbound_lookup_feed(struct pdfbound_lookup *lookup,
                                      const uint8_t *input,
                                      size_t len,
                                      struct pdfbound_error *error);

// Copies out the object that the slot at `place` asked for, once the lookup is done, or says why
// there is none. `len` gets its size, even if `room` is too small. With a NULL `output` and a
// `room` of 0, the call only asks for that size.
//
// # Safety
// `output` points to `room` bytes.
pdfbound_outcome pdfbound_lookup_object(struct pdfbound_lookup *lookup,
                                        size_t place,
                                        uint8_t *output,
                                        size_t room,
                                        size_t *len,
                                        struct pdfbound_error *error);

// The account so far. It stays readable after a failure.
pdfbound_outcome pdfbound_lookup_summary(const struct pdfbound_lookup *lookup,
                                         struct pdfbound_summary *result);

// The repair at `place`, which is below the summary's `repairs`.
pdfbound_outcome pdfbound_lookup_repair(const struct pdfbound_lookup *lookup,
                                        size_t place,
                                        struct pdfbound_error *result);

// Frees the lookup and its objects.
void pdfbound_lookup_free(struct pdfbound_lookup *lookup);

// The stable code, such as "decoded-size-limit", as a static string. NULL for an unknown number.
const char *pdfbound_outcome_code(pdfbound_outcome outcome);

// 1 if a bound set by the caller ended the work, else 0. Never retry or repair after a limit.
uint32_t pdfbound_outcome_is_limit(pdfbound_outcome outcome);

// The stable code, such as "verified", as a static string. NULL for an unknown number.
const char *pdfbound_checksum_code(pdfbound_checksum checksum);

// Checks a chain of up to 16 filters, each written `NAME[,Key=Value...]`, such as
// "FlateDecode,Predictor=12,Columns=4". No filters at all is a valid chain. `flags` is 0 for
// strict decoding, or any of PDFBOUND_LENIENT and PDFBOUND_COUNT_ONLY.
//
// # Safety
// `filters` points to `count` strings, each ended by a NUL.
pdfbound_outcome pdfbound_plan_new(const char *const *filters,
                                   size_t count,
                                   uint32_t flags,
                                   struct pdfbound_plan **result,
                                   struct pdfbound_error *error);

// The workspace that a decoder, lookup or index allocates to run this plan, whatever the data. The
// handle itself takes a few KiB more.
pdfbound_outcome pdfbound_plan_workspace_bytes(const struct pdfbound_plan *plan, size_t *result);

// The full name of the image codec that the output is still encoded with, or NULL. The string
// lasts as long as the plan.
pdfbound_outcome pdfbound_plan_stops_at(const struct pdfbound_plan *plan, const char **result);

// Frees the handle. What was made from the plan has its own copy.
void pdfbound_plan_free(struct pdfbound_plan *plan);

// Fills in the defaults.
pdfbound_outcome pdfbound_settings_default(struct pdfbound_settings *result);

// Decodes a stream that is in memory, up to the settings' `max_stream`. `flags` is 0 for the
// settings' mode, or PDFBOUND_LENIENT. The task that it gives is done, and its answer has the data.
// Any limit trips the budget, so `pdfbound_budget_check` reports it even if a parser swallows the
// failure.
//
// # Safety
// `filters` is as for `pdfbound_plan_new`, and `input` points to `len` bytes.
pdfbound_outcome pdfbound_decode(const struct pdfbound_budget *budget,
                                 const char *const *filters,
                                 size_t count,
                                 uint32_t flags,
                                 const uint8_t *input,
                                 size_t len,
                                 struct pdfbound_task **result,
                                 struct pdfbound_error *error);

// As `pdfbound_decode`, with a `max_stream` for this call alone, such as an image's size. A stream
// over it fails as PDFBOUND_OBJECT_SIZE_LIMIT, but does not trip the budget.
//
// # Safety
// As for `pdfbound_decode`.
pdfbound_outcome pdfbound_decode_up_to(const struct pdfbound_budget *budget,
                                       const char *const *filters,
                                       size_t count,
                                       uint32_t flags,
                                       const uint8_t *input,
                                       size_t len,
                                       uint64_t max_stream,
                                       struct pdfbound_task **result,
                                       struct pdfbound_error *error);

// Works until it needs bytes of the file, at most 1 MiB, or is done. After a few milliseconds it
// asks for an empty range, so that an event loop can have a turn. A failure is final.
pdfbound_outcome pdfbound_task_step(struct pdfbound_task *task,
                                    struct pdfbound_range *result,
                                    struct pdfbound_error *error);

// Takes the first bytes of the range that the last step asked for, as few as one. None, or more
// than were asked for, fail the read as PDFBOUND_IO_ERROR, which a later step or a check's report
// says. For an empty range it does nothing.
//
// # Safety
// `input` points to `len` bytes.
pdfbound_outcome pdfbound_task_feed(struct pdfbound_task *task,
                                    const uint8_t *input,
                                    size_t len,
                                    struct pdfbound_error *error);

// Steps and feeds until the task is done, for a file that is all in memory.
//
// # Safety
// `file` points to `len` bytes.
pdfbound_outcome pdfbound_task_run(struct pdfbound_task *task,
                                   const uint8_t *file,
                                   size_t len,
                                   struct pdfbound_error *error);

// Sets the task of `pdfbound_document_reader`, once it is done, to work on the next chunk of at
// most 64 KiB. An empty chunk says that the stream has ended well, and until then the chunks are
// provisional.
pdfbound_outcome pdfbound_task_next_chunk(struct pdfbound_task *task, struct pdfbound_error *error);

// What the task came to. It is readable after a failure too.
pdfbound_outcome pdfbound_task_answer(struct pdfbound_task *task, struct pdfbound_answer *result);

// The repair at `place`, which is below the answer's `repairs`.
pdfbound_outcome pdfbound_task_repair(struct pdfbound_task *task,
                                      size_t place,
                                      struct pdfbound_error *result);

// Frees the task and its answer. One that is not done is abandoned, and its document stays usable.
void pdfbound_task_free(struct pdfbound_task *task);

// The version of the library, as a static string such as "0.1.0". It may be later than the header's
// PDFBOUND_VERSION.
const char *pdfbound_version(void);

#ifdef __cplusplus
}  // extern "C"
#endif  // __cplusplus

#endif  /* PDFBOUND_H */
