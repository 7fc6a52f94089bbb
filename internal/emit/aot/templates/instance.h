static inline size_t prefix_impl_thread_bytes(void) {
  return prefix_impl_padded(PREFIX_IMPL_FRAME_BYTES) + prefix_impl_padded(PREFIX_SCRATCH_BYTES);
}

static inline void prefix_impl_start(struct prefix_impl_thread *t, char *memory) {
  t->frame = (uintptr_t *)(void *)memory;
  t->frame[PREFIX_IMPL_SCRATCH] = (uintptr_t)(memory + prefix_impl_padded(PREFIX_IMPL_FRAME_BYTES));
  t->frame[PREFIX_IMPL_FUEL] = PREFIX_IMPL_FULL_TANK;
}

static inline size_t prefix_impl_room(int port) { return prefix_impl_padded(prefix_impl_ports[port].most_bytes); }

static inline size_t prefix_impl_spare_room(int port) {
  return port < PREFIX_ARGS || prefix_impl_ports[port].update == PREFIX_IMPL_SWAPPED ? prefix_impl_room(port) : 0;
}

static inline prefix_model *prefix_new(void) {
  size_t bytes = prefix_impl_thread_bytes() + prefix_impl_padded(PREFIX_IMPL_LOG_BYTES);
  for (int i = 0; i < PREFIX_IMPL_PORTS; i++) bytes += prefix_impl_room(i) + prefix_impl_spare_room(i);
  prefix_model *m = (prefix_model *)calloc(1, sizeof *m);
  char *next = m ? prefix_impl_allocate(bytes, &m->block) : NULL;
  if (!next) {
    free(m);
    return NULL;
  }
  prefix_impl_start(&m->main, next);
  m->main.frame[PREFIX_IMPL_TABLE] = (uintptr_t)m->table;
  m->log = next += prefix_impl_thread_bytes();
  m->written = next += prefix_impl_padded(PREFIX_IMPL_LOG_BYTES);
  for (int i = 0; i < PREFIX_IMPL_PORTS; i++) {
    m->buffers[i] = next;
    m->spares[i] = next += prefix_impl_room(i);
    next += prefix_impl_spare_room(i);
    if (i < PREFIX_ARGS) m->written = next;
  }
  m->written_end = next;
  /* The programs for open dimensions differ too much in their arenas, and get them when they are chosen. */
  if ((PREFIX_IMPL_DIMS == 0 && !prefix_impl_reserve(m, PREFIX_TEMP_BYTES)) || prefix_resize(m, 0) != PREFIX_OK) {
    prefix_free(m);
    return NULL;
  }
  m->random = (uint64_t)time(NULL) << 32 ^ (uint64_t)clock() ^ (uint64_t)(uintptr_t)m << 12;
#ifdef PREFIX_IMPL_NATIVE
  for (int i = PREFIX_IMPL_FIRST_VAR; i < PREFIX_IMPL_PORTS; i++) {
    const struct prefix_impl_port *port = &prefix_impl_ports[i];
    if (port->initial >= 0) memcpy(m->buffers[i], PREFIX_IMPL_WEIGHTS + port->initial, port->most_bytes);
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
  free(m->arena_block);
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
    return position < 0 || position >= count ? 0 : prefix_impl_bytes(m, first + position); \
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

