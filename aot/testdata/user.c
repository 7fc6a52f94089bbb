/* This is compiled beside the headers and objects that linked_test.go generates. */
#define _DEFAULT_SOURCE
#include <pthread.h>
#include <sys/mman.h>

#include "cache/cache.h"
#include "convnet/convnet.h"
#include "dice/dice.h"
#include "divergent/divergent.h"
#include "encoder/encoder.h"
#include "endless/endless.h"
#include "listed/listed.h"
#include "lookup/lookup.h"
#include "loop/loop.h"
#include "odd/odd.h"
#include "pinned/pinned.h"
#include "positive/positive.h"
#include "quantized/quantized.h"
#include "sizes/sizes.h"
#include "solve/solve.h"
#include "tally/tally.h"
#include "train/train.h"

#define REQUIRE(condition) ((condition) ? (void)0 : (printf("line %d: %s\n", __LINE__, #condition), exit(1)))

enum { MOST_THREADS = 3 };

struct task {
  void (*run)(void *, int);
  void *job;
  int i;
};

static void *start(void *given) {
  struct task *t = (struct task *)given;
  t->run(t->job, t->i);
  return NULL;
}

static void parallel(void *calls, int count, void (*run)(void *, int), void *job) {
  pthread_t threads[MOST_THREADS];
  struct task tasks[MOST_THREADS];
  REQUIRE(count <= MOST_THREADS);
  for (int i = 0; i < count; i++) {
    tasks[i].run = run, tasks[i].job = job, tasks[i].i = i;
    REQUIRE(pthread_create(&threads[i], NULL, start, &tasks[i]) == 0);
  }
  for (int i = 0; i < count; i++) pthread_join(threads[i], NULL);
  ++*(int *)calls;
}

static void expect(FILE *want, const void *got, size_t bytes, bool exact) {
  for (size_t at = 0; at < bytes; at += 4) {
    uint32_t bits;
    float x, y;
    REQUIRE(fread(&bits, 4, 1, want) == 1);
    memcpy(&x, (const char *)got + at, 4);
    memcpy(&y, &bits, 4);
    const bool is_integer = bits < 1u << 23;
    if (exact || is_integer) REQUIRE(memcmp(&x, &y, 4) == 0);
    REQUIRE((x < y ? y - x : x - y) <= 1e-5f + 1e-4f * (y < 0 ? -y : y));
  }
}

static int shared_kernels;

#define COMPARE(name, NAME, threads) do { \
  name##_model *m = name##_new(); \
  FILE *args = fopen(#name ".args", "rb"), *want = fopen(#name ".want", "rb"); \
  if (threads > 1) REQUIRE(name##_use_threads(m, threads, parallel, &shared_kernels) == NAME##_OK); \
  for (int i = 0; i < NAME##_ARGS; i++) REQUIRE(fread(name##_get_arg(m, i), name##_bytes_of_arg(m, i), 1, args) == 1); \
  for (int i = 0; i < 3; i++) REQUIRE(name##_run(m) == NAME##_OK); \
  for (int i = 0; i < NAME##_RESULTS; i++) expect(want, name##_get_result(m, i), name##_bytes_of_result(m, i), getenv("EXACT")); \
  for (int i = 0; i < NAME##_VARS; i++) expect(want, name##_get_var(m, i), name##_bytes_of_var(m, i), getenv("EXACT")); \
  REQUIRE(fgetc(want) == EOF); \
  fclose(args), fclose(want); \
  name##_free(m); \
} while (0)

static void same_results(void) {
  for (int threads = 1; threads <= MOST_THREADS; threads++) {
    COMPARE(convnet, CONVNET, threads);
    COMPARE(loop, LOOP, threads);
    COMPARE(train, TRAIN, threads);
    COMPARE(divergent, DIVERGENT, threads);
    COMPARE(solve, SOLVE, threads);
    COMPARE(cache, CACHE, threads);
    COMPARE(quantized, QUANTIZED, threads);
  }
  REQUIRE(shared_kernels > 0);
}

static void a_failed_run_changes_no_variable(void) {
  static float before[128][64];
  cache_model *m = cache_new();
  cache_arg_Row(m)[3] = 2;
  REQUIRE(cache_run(m) == CACHE_OK && cache_var_rows(m)[0][3] == 2 && cache_var_rows_count(m) == 128 * 64);
  memcpy(before, cache_var_rows_data(m), sizeof before);
  *cache_arg_Token(m) = -7;
  REQUIRE(cache_run(m) == CACHE_ASSERTION && strstr(cache_error(m), "CheckIndex: an index is out of range for length 128: -7"));
  REQUIRE(memcmp(before, cache_var_rows_data(m), sizeof before) == 0 && *cache_var_used(m) == 1);
  REQUIRE(cache_find_var("used") == 1 && cache_find_arg("used") == -1 && !cache_get_result(m, 1));
  cache_free(m);
}

static void sizes_and_lending(void) {
  const float x[9] = {1, 2, 3, 4, 5, 6, 7, 8, 9};
  sizes_model *m = sizes_new();
  sizes_set_arg_arg0_data(m, x);
  REQUIRE(sizes_run(m) == SIZES_OK && sizes_result_1_count(m) == 1 && sizes_result_1(m)[0] == 4095 * 2048 + 21);
  REQUIRE(sizes_resize(m, 3) == SIZES_INVALID && sizes_resize(m, SIZES_SIZE_3x3) == SIZES_OK);
  REQUIRE(sizes_run(m) == SIZES_OK && sizes_result_0_data(m)[1] == 4);
  sizes_set_arg_arg0_data(m, sizes_result_0_data(m));
  REQUIRE(sizes_run(m) == SIZES_OK && memcmp(sizes_result_0_data(m), x, sizeof x) == 0 && sizes_result_2_data(m)[1] == 4);

  sizes_free(m);
}

struct header {
  uint32_t rank, shape[3], bytes;
};

/* Reads the start of an array that writeCases has written. */
static bool read_header(FILE *cases, struct header *h) {
  return fread(&h->rank, 4, 1, cases) == 1 && fread(h->shape, 4, h->rank, cases) == h->rank && fread(&h->bytes, 4, 1, cases) == 1;
}

/* Reads an array into memory that ends where an inaccessible page starts. */
static const void *read_guarded(FILE *cases, size_t bytes) {
  const size_t room = 1 << 16;
  char *all = (char *)mmap(NULL, 2 * room, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  REQUIRE(all != MAP_FAILED && mprotect(all + room, room, PROT_NONE) == 0 && fread(all + room - bytes, 1, bytes, cases) == bytes);
  return all + room - bytes;
}

/* size is an expression in the argument's header, h. */
#define COMPARE_CASES(name, NAME, size) do { \
  name##_model *m = name##_new(); \
  FILE *cases = fopen(#name ".cases", "rb"); \
  REQUIRE(name##_use_threads(m, 2, parallel, &shared_kernels) == NAME##_OK); \
  for (struct header h; read_header(cases, &h);) { \
    REQUIRE(name##_resize(m, size) == NAME##_OK && name##_bytes_of_arg(m, 0) == h.bytes); \
    REQUIRE(name##_lend_arg(m, 0, read_guarded(cases, h.bytes)) == NAME##_OK && name##_run(m) == NAME##_OK); \
    for (int i = 0; i < NAME##_RESULTS; i++) { \
      REQUIRE(read_header(cases, &h) && name##_bytes_of_result(m, i) == h.bytes); \
      for (int axis = 0; axis < (int)h.rank; axis++) REQUIRE(name##_length_of_result(m, i, axis) == h.shape[axis]); \
      expect(cases, name##_get_result(m, i), h.bytes, false); \
    } \
  } \
  fclose(cases); \
  name##_free(m); \
} while (0)

static void same_results_at_any_length(void) {
  COMPARE_CASES(encoder, ENCODER, encoder_size_of(h.shape[0], h.shape[1]));
  COMPARE_CASES(positive, POSITIVE, positive_size_of(h.shape[0]));
  COMPARE_CASES(pinned, PINNED, pinned_size_of(h.shape[1]));
}

static void lengths_out_of_range(void) {
  encoder_model *m = encoder_new();
  const float *x = encoder_arg_x_data(m);
  REQUIRE(encoder_arg_x_count(m) == 4 && encoder_resize(m, encoder_size_of(5, 70)) == ENCODER_OK && encoder_arg_x_data(m) == x);
  REQUIRE(encoder_resize(m, encoder_size_of(0, 70)) == ENCODER_INVALID && strstr(encoder_error(m), "built for batch=1..5"));
  REQUIRE(encoder_resize(m, encoder_size_of(1, 71)) == ENCODER_INVALID && strstr(encoder_error(m), "built for length=1..70"));
  REQUIRE(encoder_resize(m, 5 * 70) == ENCODER_INVALID && encoder_resize(m, -3) == ENCODER_INVALID);
  REQUIRE(encoder_arg_x_count(m) == 5 * 70 * 4 && encoder_length_of_result(m, 2, 1) == 11 && encoder_length_of_result(m, 2, 3) == 0);
  REQUIRE(positive_size_of(37) == POSITIVE_SIZE_37);
  encoder_free(m);
}

static void lengths_from_data(void) {
  listed_model *m = listed_new();
  REQUIRE(listed_resize(m, LISTED_SIZE_8) == LISTED_OK && listed_result_values_count(m) == 8);
  listed_arg_x(m)[6] = 5;
  REQUIRE(listed_run(m) == LISTED_OK && listed_result_values_count(m) == 1 && listed_result_places(m)[0] == 6);
  listed_free(m);

  tally_model *t = tally_new();
  tally_arg_flags(t)[2] = true;
  REQUIRE(tally_run(t) == TALLY_OK && tally_result_places_count(t) == 0 && tally_resize(t, tally_size_of(4)) == TALLY_OK);
  REQUIRE(tally_run(t) == TALLY_OK && tally_result_places_count(t) == 1 && tally_result_places(t)[0][0] == 2 && *tally_var_calls(t) == 9);
  tally_free(t);
}

static void odd_names_and_types(void) {
  odd_model *m = odd_new();
  odd_arg_half(m)[0] = 0x3e00, odd_arg_half(m)[1] = 0xfc00, odd_arg_half(m)[2] = 1;
  odd_arg_z(m)[0][0] = 1, odd_arg_z(m)[0][1] = 2, odd_arg_a_go_generate_rm(m)[0] = -3;
  REQUIRE(odd_run(m) == ODD_ASSERTION);
  REQUIRE(strstr(odd_error(m), "Assert: a*/ \"\\\n//go:generate rm ?"));
  REQUIRE(strstr(odd_error(m), " [1.5 -inf 5.960464e-08] [1.5 -inf 5.960464e-08] [1 2] [-3 0] false"));
  *odd_arg_ok(m) = true;
  REQUIRE(odd_run(m) == ODD_OK && odd_result_out0(m)[0][0] == -3 && odd_result_out0(m)[0][1] == 4);
  odd_free(m);
}

static void an_imported_model_checks_its_indices(void) {
  lookup_model *m = lookup_new();
  lookup_arg_ids(m)[0] = 2;
  REQUIRE(lookup_run(m) == LOOKUP_OK && lookup_result_found(m)[0] == 60);
  lookup_arg_ids(m)[1] = 99;
  REQUIRE(lookup_run(m) == LOOKUP_ASSERTION && strstr(lookup_error(m), "ResourceGather") && strstr(lookup_error(m), "99"));
  lookup_free(m);
}

static void draws(void) {
  int32_t first[5];
  dice_model *m = dice_new();
  dice_seed(m, 1);
  REQUIRE(dice_run(m) == DICE_OK);
  memcpy(first, dice_result_out0(m), sizeof first);
  REQUIRE(dice_run(m) == DICE_OK && memcmp(first, dice_result_out0(m), sizeof first) != 0);
  dice_seed(m, 1);
  REQUIRE(dice_run(m) == DICE_OK && memcmp(first, dice_result_out0(m), sizeof first) == 0);
  dice_free(m);
}

static bool polled_often(void *polls) { return __atomic_add_fetch((int *)polls, 1, __ATOMIC_RELAXED) > 50; }

static void cancellation(void) {
  for (int threads = 1; threads <= 2; threads++) {
    int polls = 0;
    endless_model *m = endless_new();
    REQUIRE(endless_use_threads(m, 0, parallel, NULL) == ENDLESS_INVALID);
    endless_use_threads(m, threads, parallel, &shared_kernels);
    endless_use_cancel(m, polled_often, &polls);
    endless_arg_arg0(m)[9000] = 1;
    REQUIRE(endless_run(m) == ENDLESS_CANCELLED);
    endless_arg_arg0(m)[9000] = 4, polls = 0;
    REQUIRE(endless_run(m) == ENDLESS_OK && endless_result_out0(m)[9000] == 10);
    endless_free(m);
  }
}

int main(void) {
  if (getenv("UNSUPPORTED")) {
    train_model *m = train_new();
    REQUIRE(train_run(m) == TRAIN_UNSUPPORTED && strstr(train_error(m), "unsupported"));
    return 0;
  }
  same_results();
  a_failed_run_changes_no_variable();
  sizes_and_lending();
  same_results_at_any_length();
  lengths_out_of_range();
  lengths_from_data();
  odd_names_and_types();
  an_imported_model_checks_its_indices();
  draws();
  cancellation();
  return 0;
}
