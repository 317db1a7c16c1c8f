// pdfbound: PDF filter decoders and object-stream lookups, at a cost fixed in advance.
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

// The usual limit on decoded bytes per document: 128 MiB.
#define PDFBOUND_DEFAULT_MAX_DECODED 134217728

// The usual limit on the size of one object: 16 MiB.
#define PDFBOUND_DEFAULT_MAX_OBJECT 16777216

// The most output that one step gives.
#define PDFBOUND_CHUNK_BYTES 65536

// Stands for an offset or an index that is not known.
#define PDFBOUND_NONE 18446744073709551615ull

// The size of an error's message, with its NUL.
#define PDFBOUND_MESSAGE_BYTES 256

// The usual memory for an index: 8 MiB.
#define PDFBOUND_DEFAULT_INDEX_MEMORY 8388608

// A plan's flag: recover what can be recovered from damaged data, and report each repair.
#define PDFBOUND_LENIENT 1

// A plan's flag: count the output and produce none. A last Flate filter's checksum may then be
// not computed.
#define PDFBOUND_COUNT_ONLY 2

// An allowance of decoded bytes and of work. Nothing is refunded, and once tripped it stays so.
typedef struct pdfbound_budget pdfbound_budget;

// An object stream: its filters, where its raw data lies, and its /N and /First.
typedef struct pdfbound_container pdfbound_container;

// Decodes one stream at a time, from input in pieces of any size.
typedef struct pdfbound_decoder pdfbound_decoder;

// What one pass learnt about a container, so that each later lookup decodes only a small part.
typedef struct pdfbound_index pdfbound_index;

// Takes objects out of a container, and holds them until it is freed.
typedef struct pdfbound_lookup pdfbound_lookup;

// A filter chain that is known to be valid. Any number of decoders and containers may use one.
typedef struct pdfbound_plan pdfbound_plan;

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
  // 1 for a repair after which the output is only a prefix.
  uint32_t loses_data;
  // Zeros, kept for later fields.
  uint64_t reserved[4];
  // The stage, offset and cause in words: UTF-8, ended by a NUL.
  char message[PDFBOUND_MESSAGE_BYTES];
} pdfbound_error;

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
  // Zeros, kept for later fields.
  uint64_t reserved[7];
} pdfbound_summary;

// Asks for one object.
typedef struct pdfbound_slot {
  // The object's number.
  uint64_t number;
  // Its index, from the cross-reference stream, or PDFBOUND_NONE. That entry wins if it has the
  // number; otherwise the first entry that has it.
  uint64_t index;
} pdfbound_slot;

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

// The deadline passed. For a host's own use: no call returns it.
#define PDFBOUND_EXTRACTION_TIMEOUT 8

// The data is encrypted, or a filter is unknown.
#define PDFBOUND_UNSUPPORTED 9

// The budget was cancelled.
#define PDFBOUND_CANCELLED 10

// Every worker is busy. For a host's own use: no call returns it.
#define PDFBOUND_TOO_MANY_REQUESTS 11

// The caller broke a rule of the interface, or asked for more memory than there is.
#define PDFBOUND_INVALID_USE 12

// The input ended early, or changed between reads.
#define PDFBOUND_IO_ERROR 13

// The library panicked, which is a bug in it.
#define PDFBOUND_WORKER_FAILED 14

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

// Makes a budget of `max_decoded` bytes, with a work allowance that grows with it.
pdfbound_outcome pdfbound_budget_new(uint64_t max_decoded,
                                     struct pdfbound_budget **result,
                                     struct pdfbound_error *error);

// Makes a budget inside `parent`, up to 64 deep. Its charges count against both, and it stops when
// either trips. Passing its own limit does not trip `parent`.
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

// Sets up the pass that builds an index, and charges it to `budget`. It allocates `index_memory`
// bytes now, and gives back what it did not need when the pass ends. Any size works: less memory
// makes each lookup decode more.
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

// Sets up a lookup of one object, at place 0, by way of an index that is built. It fails later
// with PDFBOUND_IO_ERROR if the bytes that it is fed are not those that the index was built from.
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

#ifdef __cplusplus
}  // extern "C"
#endif  // __cplusplus

#endif  /* PDFBOUND_H */
