#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#if defined(PREFIX_IMPL_NATIVE) && defined(__x86_64__)
#include <cpuid.h>
#elif defined(PREFIX_IMPL_NATIVE)
#include <sys/auxv.h>
#endif
#ifdef __linux__
#include <sys/mman.h>
#endif

enum { PREFIX_IMPL_FIRST_RESULT = PREFIX_ARGS, PREFIX_IMPL_FIRST_VAR = PREFIX_IMPL_FIRST_RESULT + PREFIX_RESULTS };
enum { PREFIX_IMPL_PORTS = PREFIX_IMPL_FIRST_VAR + PREFIX_VARS };

/* Each thread starts on its own share of a kernel's units, and then helps with the others. */
struct prefix_impl_thread {
  uintptr_t *frame;
  size_t next, end;
  char padding[104]; /* a pair of cache lines to itself */
};

/* Those of the open dimensions. */
struct prefix_impl_lengths { int32_t of[PREFIX_IMPL_DIMS + 1]; };

struct prefix_model {
  void *block, *thread_block, *arena_block;
  size_t arena_bytes;
  char *buffers[PREFIX_IMPL_PORTS + 1];
  char *spares[PREFIX_IMPL_PORTS + 1]; /* for a copy of an argument, or the next value of a variable */
  char *written, *written_end;         /* around the results and variables */
  const void *lent[PREFIX_IMPL_PORTS + 1];
  const void *table[PREFIX_IMPL_TABLE_LENGTH + 1];
  const struct prefix_impl_code *codes[PREFIX_IMPL_SIZES], *code; /* code is the one whose constants are in table */
  int size;                                                       /* which program runs */
  struct prefix_impl_lengths lengths;
  int64_t report[PREFIX_IMPL_REPORTED + 1]; /* the lengths that a run computes */
  bool has_report;
  struct prefix_impl_thread main, *threads;
  int thread_count, sharing, failed;
  const struct prefix_impl_kernel *kernel;
  void (*parallel)(void *, int, void (*)(void *, int), void *);
  bool (*cancelled)(void *);
  void *parallel_user, *cancel_user;
  char *log;
  const struct prefix_impl_service *saved[PREFIX_IMPL_SERVICES + 1];
  size_t saved_count;
  uint64_t random;
  char message[4096];
};

static inline void prefix_impl_say(prefix_model *m, const char *text) {
  size_t used = strlen(m->message), room = sizeof m->message - 1 - used, n = strlen(text);
  memcpy(m->message + used, text, n < room ? n : room);
  m->message[used + (n < room ? n : room)] = 0;
}

static inline int prefix_impl_fail(prefix_model *m, int code, const char *text) {
  m->message[0] = 0;
  prefix_impl_say(m, "prefix_: ");
  prefix_impl_say(m, text);
  return code;
}

static inline bool prefix_impl_runs(const char *level) {
#if defined(PREFIX_IMPL_NATIVE) && defined(__x86_64__)
  const unsigned fma_xsave_avx_f16c = 1u << 12 | 1u << 27 | 1u << 28 | 1u << 29, bmi1_avx2 = 1u << 3 | 1u << 5;
  const unsigned avx512_f_dq_bw_vl = 1u << 16 | 1u << 17 | 1u << 30 | 1u << 31, vnni = 1u << 11, ymm = 0x06, zmm = 0xe6;
  unsigned a, b, c, d, kept; /* kept is the registers that the system saves */
  if (!__get_cpuid(1, &a, &b, &c, &d) || (c & fma_xsave_avx_f16c) != fma_xsave_avx_f16c) return false;
  if (!__get_cpuid_count(7, 0, &a, &b, &c, &d) || (b & bmi1_avx2) != bmi1_avx2) return false;
  __asm__ volatile("xgetbv" : "=a"(kept), "=d"(d) : "c"(0));
  const bool avx512 = (b & avx512_f_dq_bw_vl) == avx512_f_dq_bw_vl && (kept & zmm) == zmm;
  if (strcmp(level, "avx512vnni") == 0) return avx512 && (c & vnni) != 0;
  if (strcmp(level, "avx512") == 0) return avx512;
  return strcmp(level, "avx2") == 0 && (kept & ymm) == ymm;
#else
  const unsigned long dot_product = 1ul << 20;
  unsigned long features = 0;
#if defined(PREFIX_IMPL_NATIVE) && defined(__FreeBSD__)
  elf_aux_info(AT_HWCAP, &features, sizeof features);
#elif defined(PREFIX_IMPL_NATIVE)
  features = getauxval(AT_HWCAP);
#endif
  if (strcmp(level, "neondot") == 0) return (features & dot_product) != 0;
  return strcmp(level, "neon") == 0;
#endif
}

/* Names what this processor lacks for the least demanding code of its architecture. */
static inline const char *prefix_impl_lack(void) {
#ifdef __x86_64__
  const char *level = prefix_impl_codes[0].level;
  if (strcmp(level, "avx512vnni") == 0) return "AVX-512 VNNI";
  return strcmp(level, "avx512") == 0 ? "AVX-512 F, BW, DQ or VL" : "AVX2, FMA, F16C or BMI1";
#else
  return "the dot-product extension";
#endif
}

static inline size_t prefix_impl_padded(size_t bytes) { return (bytes + 63) & ~(size_t)63; }

/* Returns zeroed memory, aligned to 64 bytes, and in *block what to free. */
static inline char *prefix_impl_allocate(size_t bytes, void **block) {
  if (!(*block = calloc(bytes + 128, 1))) return NULL;
#ifdef MADV_HUGEPAGE
  const size_t huge = 2 << 20, skip = (0 - (uintptr_t)*block) % huge;
  if (bytes >= skip + huge) madvise((char *)*block + skip, (bytes - skip) / huge * huge, MADV_HUGEPAGE);
#endif
  return (char *)*block + (0 - (uintptr_t)*block) % 64;
}

