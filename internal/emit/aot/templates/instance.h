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

struct prefix_model {
  void *block, *thread_block;
  char *buffers[PREFIX_IMPL_PORTS + 1];
  char *spares[PREFIX_IMPL_PORTS + 1]; /* for a copy of an argument, or the next value of a variable */
  char *written, *written_end;         /* around the results and variables */
  const void *lent[PREFIX_IMPL_PORTS + 1];
  const void *table[PREFIX_IMPL_TABLE_LENGTH + 1];
  const struct prefix_impl_code *codes[PREFIX_IMPL_SIZES], *code; /* code is the one whose constants are in table */
  int size;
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

static inline size_t prefix_impl_thread_bytes(void) {
  return prefix_impl_padded(PREFIX_IMPL_FRAME_BYTES) + prefix_impl_padded(PREFIX_SCRATCH_BYTES);
}

static inline void prefix_impl_start(struct prefix_impl_thread *t, char *memory) {
  t->frame = (uintptr_t *)(void *)memory;
  t->frame[PREFIX_IMPL_SCRATCH] = (uintptr_t)(memory + prefix_impl_padded(PREFIX_IMPL_FRAME_BYTES));
  t->frame[PREFIX_IMPL_FUEL] = PREFIX_IMPL_FULL_TANK;
}

static inline size_t prefix_impl_room(int port) {
  size_t most = 0;
  for (int size = 0; size < PREFIX_IMPL_SIZES; size++) {
    if (prefix_impl_ports[port].bytes[size] > most) most = prefix_impl_ports[port].bytes[size];
  }
  return prefix_impl_padded(most);
}

static inline size_t prefix_impl_spare_room(int port) {
  return port < PREFIX_ARGS || prefix_impl_ports[port].update == PREFIX_IMPL_SWAPPED ? prefix_impl_room(port) : 0;
}

static inline prefix_model *prefix_new(void) {
  size_t bytes = prefix_impl_thread_bytes() + prefix_impl_padded(PREFIX_TEMP_BYTES) + prefix_impl_padded(PREFIX_IMPL_LOG_BYTES);
  for (int i = 0; i < PREFIX_IMPL_PORTS; i++) bytes += prefix_impl_room(i) + prefix_impl_spare_room(i);
  prefix_model *m = (prefix_model *)calloc(1, sizeof *m);
  char *next = m ? prefix_impl_allocate(bytes, &m->block) : NULL;
  if (!next) {
    free(m);
    return NULL;
  }
  prefix_impl_start(&m->main, next);
  m->main.frame[PREFIX_IMPL_TABLE] = (uintptr_t)m->table;
  m->main.frame[PREFIX_IMPL_ARENA] = (uintptr_t)(next += prefix_impl_thread_bytes());
  m->log = next += prefix_impl_padded(PREFIX_TEMP_BYTES);
  m->written = next += prefix_impl_padded(PREFIX_IMPL_LOG_BYTES);
  for (int i = 0; i < PREFIX_IMPL_PORTS; i++) {
    m->buffers[i] = next;
    m->spares[i] = next += prefix_impl_room(i);
    next += prefix_impl_spare_room(i);
    if (i < PREFIX_ARGS) m->written = next;
  }
  m->written_end = next;
  m->random = (uint64_t)time(NULL) << 32 ^ (uint64_t)clock() ^ (uint64_t)(uintptr_t)m << 12;
#ifdef PREFIX_IMPL_NATIVE
  for (int i = PREFIX_IMPL_FIRST_VAR; i < PREFIX_IMPL_PORTS; i++) {
    const struct prefix_impl_port *port = &prefix_impl_ports[i];
    if (port->initial >= 0) memcpy(m->buffers[i], PREFIX_IMPL_WEIGHTS + port->initial, port->bytes[0]);
  }
  for (size_t i = 0; i < sizeof prefix_impl_codes / sizeof *prefix_impl_codes; i++) {
    if (prefix_impl_runs(prefix_impl_codes[i].level)) m->codes[prefix_impl_codes[i].size] = &prefix_impl_codes[i];
  }
#endif
  return m;
}

static inline void prefix_free(prefix_model *m) {
  if (!m) return;
  free(m->thread_block);
  free(m->block);
  free(m);
}

static inline const char *prefix_error(const prefix_model *m) { return m ? m->message : "prefix_: the instance is NULL"; }

static inline int prefix_use_threads(prefix_model *m, int threads,
    void (*parallel)(void *user, int count, void (*task)(void *job, int i), void *job), void *user) {
  if (threads < 1 || threads > 1 << 16 || (threads > 1 && !parallel)) {
    return prefix_impl_fail(m, PREFIX_INVALID, "there must be from 1 to 65536 threads, and a function to run several");
  }
  void *block;
  const size_t count = (size_t)threads, list_bytes = prefix_impl_padded(count * sizeof *m->threads);
  char *memory = prefix_impl_allocate(list_bytes + count * prefix_impl_thread_bytes(), &block);
  if (!memory) return prefix_impl_fail(m, PREFIX_NO_MEMORY, "there is no memory for the threads");
  free(m->thread_block);
  m->thread_block = block;
  m->threads = (struct prefix_impl_thread *)(void *)memory;
  for (size_t i = 0; i < count; i++) prefix_impl_start(&m->threads[i], memory + list_bytes + i * prefix_impl_thread_bytes());
  m->thread_count = threads;
  m->parallel = parallel;
  m->parallel_user = user;
  return PREFIX_OK;
}

static inline void prefix_use_cancel(prefix_model *m, bool (*cancelled)(void *user), void *user) {
  m->cancelled = cancelled;
  m->cancel_user = user;
}

static inline void prefix_seed(prefix_model *m, uint64_t seed) { m->random = seed; }

static inline int prefix_resize(prefix_model *m, int size) {
  if (size < 0 || size >= PREFIX_IMPL_SIZES) return prefix_impl_fail(m, PREFIX_INVALID, "there is no such size");
  m->size = size;
  return PREFIX_OK;
}

static inline int prefix_lend_arg(prefix_model *m, int position, const void *data) {
  if (position < 0 || position >= PREFIX_ARGS) return prefix_impl_fail(m, PREFIX_INVALID, "there is no such argument");
  m->lent[position] = data;
  return PREFIX_OK;
}

#define PREFIX_IMPL_ACCESS(kind, first, count) \
  static inline void *prefix_get_##kind(prefix_model *m, int position) { \
    if (position < 0 || position >= count) return NULL; \
    return m->lent[first + position] ? (void *)(uintptr_t)m->lent[first + position] : m->buffers[first + position]; \
  } \
  static inline size_t prefix_bytes_of_##kind(const prefix_model *m, int position) { \
    return position < 0 || position >= count ? 0 : prefix_impl_ports[first + position].bytes[m->size]; \
  } \
  static inline int prefix_find_##kind(const char *name) { \
    for (int i = 0; i < count; i++) { \
      if (strcmp(prefix_impl_ports[first + i].name, name) == 0) return i; \
    } \
    return -1; \
  }
PREFIX_IMPL_ACCESS(arg, 0, PREFIX_ARGS)
PREFIX_IMPL_ACCESS(result, PREFIX_IMPL_FIRST_RESULT, PREFIX_RESULTS)
PREFIX_IMPL_ACCESS(var, PREFIX_IMPL_FIRST_VAR, PREFIX_VARS)

