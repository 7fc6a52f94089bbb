#ifndef PREFIX_IMPL_NATIVE

static inline int prefix_run(prefix_model *m) {
  if (!m) return PREFIX_INVALID;
  return prefix_impl_fail(m, PREFIX_UNSUPPORTED, "this platform is unsupported: it was not among the targets of weft build");
}

#else

/* Enters the code with the default rounding and with subnormals, whatever -ffast-math or the like has set. */
static inline void prefix_impl_enter(uintptr_t *frame) {
#ifdef __x86_64__
  const unsigned usual = 0x1f80, flags = 0x3f;
  unsigned mode;
  __asm__ volatile("stmxcsr %0" : "=m"(mode));
  if ((mode & ~flags) != usual) __asm__ volatile("ldmxcsr %0" : : "m"(usual) : "memory");
  PREFIX_IMPL_ENTER(frame);
  if ((mode & ~flags) != usual) __asm__ volatile("ldmxcsr %0" : : "m"(mode) : "memory");
#else
  uint64_t mode;
  __asm__ volatile("mrs %0, fpcr" : "=r"(mode));
  if (mode) __asm__ volatile("msr fpcr, xzr" : : : "memory");
  PREFIX_IMPL_ENTER(frame);
  if (mode) __asm__ volatile("msr fpcr, %0" : : "r"(mode) : "memory");
#endif
}

/* Enters the code, and returns at its first request other than a poll: false if the run is cancelled. */
static inline bool prefix_impl_resume(prefix_model *m, uintptr_t *frame) {
  for (;;) {
    prefix_impl_enter(frame);
    if (frame[PREFIX_IMPL_REQUEST] != PREFIX_IMPL_POLL) return true;
    frame[PREFIX_IMPL_FUEL] = PREFIX_IMPL_FULL_TANK;
    if (m->cancelled && m->cancelled(m->cancel_user)) return false;
  }
}

static inline bool prefix_impl_units(prefix_model *m, uintptr_t *frame, size_t begin, size_t end) {
  const uintptr_t start = PREFIX_IMPL_TEXT() + m->code->offset;
  frame[PREFIX_IMPL_BEGIN] = begin;
  frame[PREFIX_IMPL_END] = end;
  frame[PREFIX_IMPL_RESUME] = start + m->kernel->entry;
  frame[PREFIX_IMPL_LINK] = start + m->code->exit;
  return prefix_impl_resume(m, frame);
}

/* Claims and runs units until there are none. */
static inline void prefix_impl_task(void *job, int own) {
  prefix_model *m = (prefix_model *)job;
  uintptr_t *frame = m->threads[own].frame;
  const size_t grain = m->kernel->grain;
  memcpy(frame + m->code->args, m->main.frame + m->code->args, m->kernel->args * sizeof *frame);
  *(uintptr_t *)frame[PREFIX_IMPL_SCRATCH] = 0; /* the kernel's note of what it has left there */
  for (int i = 0; i < m->sharing; i++) {
    struct prefix_impl_thread *share = &m->threads[(own + i) % m->sharing];
    while (!__atomic_load_n(&m->failed, __ATOMIC_RELAXED)) {
      const size_t begin = __atomic_fetch_add(&share->next, grain, __ATOMIC_RELAXED);
      if (begin >= share->end) break;
      if (!prefix_impl_units(m, frame, begin, begin + grain < share->end ? begin + grain : share->end)) {
        __atomic_store_n(&m->failed, 1, __ATOMIC_RELAXED);
      }
    }
  }
}

static inline bool prefix_impl_share(prefix_model *m, const struct prefix_impl_kernel *kernel) {
  const uintptr_t resume = m->main.frame[PREFIX_IMPL_RESUME];
  const size_t units = m->main.frame[PREFIX_IMPL_END], claims = units / kernel->grain;
  const size_t count = claims < (size_t)m->thread_count ? claims : (size_t)m->thread_count;
  m->kernel = kernel;
  if (count < 2) {
    m->failed = !prefix_impl_units(m, m->main.frame, 0, units);
    m->main.frame[PREFIX_IMPL_RESUME] = resume;
    return !m->failed;
  }
  for (size_t i = 0; i < count; i++) {
    m->threads[i].next = units * i / count;
    m->threads[i].end = units * (i + 1) / count;
  }
  m->sharing = (int)count;
  m->failed = 0;
  m->parallel(m->parallel_user, m->sharing, prefix_impl_task, m);
  return !m->failed;
}

static inline void prefix_impl_say_element(prefix_model *m, const struct prefix_impl_phrase *phrase, const char *element) {
  char text[40];
  uint64_t bits = 0;
  const unsigned unused = 64 - 8 * (unsigned)phrase->element;
  memcpy(&bits, element, phrase->element);
  if (phrase->format == PREFIX_IMPL_BOOL) {
    snprintf(text, sizeof text, "%s", bits ? "true" : "false");
  } else if (phrase->format == PREFIX_IMPL_SIGNED) {
    snprintf(text, sizeof text, "%lld", (long long)((int64_t)(bits << unused) >> unused));
  } else if (phrase->format == PREFIX_IMPL_UNSIGNED) {
    snprintf(text, sizeof text, "%llu", (unsigned long long)bits);
  } else if (phrase->element == 8) {
    double x;
    memcpy(&x, &bits, sizeof x);
    snprintf(text, sizeof text, "%.15g", x);
  } else {
    float x;
    const uint64_t sign = bits >> 15 << 31, exponent = bits & 0x7c00, fraction = bits & 0x3ff; /* if it is a float16 */
    if (phrase->format == PREFIX_IMPL_BFLOAT) {
      bits <<= 16;
    } else if (phrase->element == 2) {
      x = (float)fraction / 16777216; /* if it is subnormal */
      bits = exponent == 0x7c00 ? 0x7f800000 | fraction : (exponent | fraction) * 8192 + 0x38000000;
      if (exponent == 0) memcpy(&bits, &x, sizeof x);
      bits |= sign;
    }
    memcpy(&x, &bits, sizeof x);
    snprintf(text, sizeof text, "%.7g", (double)x);
  }
  prefix_impl_say(m, text);
}

static inline int prefix_impl_report(prefix_model *m, const struct prefix_impl_service *s, const uintptr_t *arrays) {
  prefix_impl_fail(m, PREFIX_ASSERTION, "");
  for (size_t k = 0; k < s->phrases; k++) {
    const struct prefix_impl_phrase *phrase = &prefix_impl_phrases[s->first_phrase + k];
    prefix_impl_say(m, phrase->text);
    if (!phrase->format) continue;
    const size_t count = prefix_impl_numbers[s->first_bytes + (size_t)phrase->operand] / phrase->element;
    prefix_impl_say(m, phrase->is_list ? "[" : "");
    for (size_t i = 0; i < count && i < PREFIX_IMPL_MOST_SHOWN; i++) {
      prefix_impl_say(m, i ? " " : "");
      prefix_impl_say_element(m, phrase, (const char *)arrays[phrase->operand] + i * phrase->element);
    }
    prefix_impl_say(m, count > PREFIX_IMPL_MOST_SHOWN ? " ..." : "");
    prefix_impl_say(m, phrase->is_list ? "]" : "");
  }
  return PREFIX_ASSERTION;
}

/* Fills memory from SplitMix64. */
static inline void prefix_impl_draw(prefix_model *m, char *to, size_t bytes) {
  for (size_t at = 0; at < bytes; at += 8) {
    uint64_t bits = m->random += UINT64_C(0x9e3779b97f4a7c15);
    bits = (bits ^ bits >> 30) * UINT64_C(0xbf58476d1ce4e5b9);
    bits = (bits ^ bits >> 27) * UINT64_C(0x94d049bb133111eb);
    bits ^= bits >> 31;
    memcpy(to + at, &bits, bytes - at < 8 ? bytes - at : 8);
  }
}

static inline int prefix_impl_serve(prefix_model *m, const struct prefix_impl_service *s, const uintptr_t *arrays) {
  const size_t *bytes = &prefix_impl_numbers[s->first_bytes];
  if (s->kind == PREFIX_IMPL_FAIL) return prefix_impl_report(m, s, arrays);
  if (s->kind == PREFIX_IMPL_SAVE) { /* the positions and old values of what an update in place will overwrite */
    memcpy(m->log + s->log, (const void *)arrays[1], bytes[1]);
    memcpy(m->log + s->log + bytes[1], (const void *)arrays[0], bytes[0]);
    m->saved[m->saved_count++] = s;
  }
  for (size_t i = 0; i < s->results; i++) {
    char *result = (char *)arrays[s->operands + i];
    if (s->kind == PREFIX_IMPL_SAVE) {
      memmove(result, (const void *)arrays[2 + i], bytes[s->operands + i]);
    } else {
      prefix_impl_draw(m, result, bytes[s->operands + i]);
    }
  }
  return PREFIX_OK;
}

static inline void prefix_impl_undo(prefix_model *m) {
  while (m->saved_count > 0) {
    const struct prefix_impl_service *s = m->saved[--m->saved_count];
    const size_t *bytes = &prefix_impl_numbers[s->first_bytes], count = bytes[1] / sizeof(int32_t);
    for (size_t i = 0; i < count; i++) {
      const size_t size = bytes[0] / count;
      int32_t position;
      memcpy(&position, m->log + s->log + i * sizeof position, sizeof position);
      memcpy(m->buffers[PREFIX_IMPL_FIRST_VAR + s->var] + (size_t)position * size, m->log + s->log + bytes[1] + i * size, size);
    }
  }
}

/* Fills in the table of addresses. */
static inline void prefix_impl_bind(prefix_model *m) {
  const void **entry = m->table;
  for (int i = 0; i < PREFIX_ARGS; i++) {
    const void *data = prefix_get_arg(m, i);
    if ((uintptr_t)data >= (uintptr_t)m->written && (uintptr_t)data < (uintptr_t)m->written_end) {
      data = memcpy(m->spares[i], data, prefix_bytes_of_arg(m, i));
    }
    *entry++ = data;
  }
  if (PREFIX_IMPL_DIMS > 0) *entry++ = m->lengths.of;
  for (int i = PREFIX_IMPL_FIRST_VAR; i < PREFIX_IMPL_PORTS; i++) *entry++ = m->buffers[i];
  for (int i = PREFIX_IMPL_FIRST_RESULT; i < PREFIX_IMPL_FIRST_VAR; i++) *entry++ = m->buffers[i];
  if (prefix_impl_layouts[m->size].reported > 0) *entry++ = m->report;
  for (int i = PREFIX_IMPL_FIRST_VAR; i < PREFIX_IMPL_PORTS; i++) {
    if (prefix_impl_ports[i].update == PREFIX_IMPL_SWAPPED) *entry++ = m->spares[i];
    if (prefix_impl_ports[i].update == PREFIX_IMPL_IN_PLACE) *entry++ = m->buffers[i];
  }
  if (m->code == m->codes[m->size]) return;
  m->code = m->codes[m->size];
  for (size_t i = 0; i < m->code->constants; i++) *entry++ = PREFIX_IMPL_WEIGHTS + prefix_impl_numbers[m->code->first_constant + i];
}

/* Serves the program's requests until it is done. */
static inline int prefix_impl_drive(prefix_model *m) {
  uintptr_t *frame = m->main.frame;
  frame[PREFIX_IMPL_RESUME] = PREFIX_IMPL_TEXT() + m->code->offset + m->code->main;
  while (prefix_impl_resume(m, frame)) {
    const size_t subject = frame[PREFIX_IMPL_SUBJECT];
    if (frame[PREFIX_IMPL_REQUEST] == PREFIX_IMPL_DONE) return PREFIX_OK;
    if (frame[PREFIX_IMPL_REQUEST] == PREFIX_IMPL_PARALLEL) {
      if (!prefix_impl_share(m, &prefix_impl_kernels[m->code->first_kernel + subject])) break;
    } else {
      const int code = prefix_impl_serve(m, &prefix_impl_services[m->code->first_service + subject], frame + m->code->args);
      if (code != PREFIX_OK) return code;
      if (m->cancelled && m->cancelled(m->cancel_user)) break;
    }
  }
  return prefix_impl_fail(m, PREFIX_CANCELLED, "cancelled");
}

static inline int prefix_run(prefix_model *m) {
  if (!m) return PREFIX_INVALID;
  if (!m->codes[0]) {
    prefix_impl_fail(m, PREFIX_UNSUPPORTED, "unsupported: this processor lacks ");
    prefix_impl_say(m, prefix_impl_lack());
    return PREFIX_UNSUPPORTED;
  }
  prefix_impl_bind(m);
  m->saved_count = 0;
  const int code = prefix_impl_drive(m);
  m->has_report = code == PREFIX_OK;
  if (code != PREFIX_OK) {
    prefix_impl_undo(m);
    return code;
  }
  for (int i = PREFIX_IMPL_FIRST_VAR; i < PREFIX_IMPL_PORTS; i++) {
    if (prefix_impl_ports[i].update != PREFIX_IMPL_SWAPPED) continue;
    char *old = m->buffers[i];
    m->buffers[i] = m->spares[i];
    m->spares[i] = old;
  }
  return PREFIX_OK;
}

#endif
