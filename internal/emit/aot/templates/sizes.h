/* Works out the formula at *step, and moves that past it. */
static inline int64_t prefix_impl_eval(const prefix_model *m, const struct prefix_impl_step **step) {
  const struct prefix_impl_step *s = (*step)++;
  if (s->op == PREFIX_IMPL_NUMBER) return s->n;
  if (s->op == PREFIX_IMPL_GIVEN) return m->lengths.of[s->n];
  if (s->op == PREFIX_IMPL_COMPUTED) return m->report[s->n];
  const int64_t x = prefix_impl_eval(m, step), y = prefix_impl_eval(m, step), divisor = y > 1 ? y : 1;
  if (s->op == PREFIX_IMPL_SUM) return (int64_t)((uint64_t)x + (uint64_t)y);
  if (s->op == PREFIX_IMPL_PRODUCT) return (int64_t)((uint64_t)x * (uint64_t)y);
  if (s->op == PREFIX_IMPL_LEAST) return x < y ? x : y;
  if (s->op == PREFIX_IMPL_GREATEST) return x > y ? x : y;
  return x / divisor - (x % divisor < 0);
}

/* The length of an axis of a port. One that the program computes is its bound until a run has reported it. */
static inline size_t prefix_impl_length(const prefix_model *m, int port, int axis) {
  const size_t first = prefix_impl_layouts[m->size].first_axis + prefix_impl_ports[port].first_axis;
  const struct prefix_impl_axis *a = &prefix_impl_axes[first + (size_t)axis];
  const struct prefix_impl_step *step = &prefix_impl_steps[a->first_step];
  const int64_t length = a->is_computed && !m->has_report ? a->bound : prefix_impl_eval(m, &step);
  return (size_t)(length < 0 ? 0 : length < a->bound ? length : a->bound);
}

static inline size_t prefix_impl_bytes(const prefix_model *m, int port) {
  if (port >= PREFIX_IMPL_FIRST_VAR) return prefix_impl_ports[port].most_bytes;
  size_t bytes = prefix_impl_ports[port].element;
  for (int axis = 0; axis < prefix_impl_ports[port].rank; axis++) bytes *= prefix_impl_length(m, port, axis);
  return bytes;
}

static inline size_t prefix_length_of_result(const prefix_model *m, int position, int axis) {
  if (position < 0 || position >= PREFIX_RESULTS) return 0;
  const int port = PREFIX_IMPL_FIRST_RESULT + position;
  return axis < 0 || axis >= prefix_impl_ports[port].rank ? 0 : prefix_impl_length(m, port, axis);
}

static inline int64_t prefix_impl_count(const struct prefix_impl_dim *dim) {
  const size_t *span = &prefix_impl_numbers[dim->first_span];
  int64_t count = 0;
  for (size_t i = 0; i < dim->spans; i++, span += 2) count += (int64_t)(span[1] - span[0] + 1);
  return count;
}

/* Sizes number the combinations of lengths in row-major order. A negative one tells which length is out of range. */
static inline int64_t prefix_impl_size_of(const int64_t *lengths) {
  int64_t size = 0;
  for (int d = 0; d < PREFIX_IMPL_DIMS; d++) {
    const size_t *span = &prefix_impl_numbers[prefix_impl_dims[d].first_span], *end = span + 2 * prefix_impl_dims[d].spans;
    size *= prefix_impl_count(&prefix_impl_dims[d]);
    for (; span < end && lengths[d] > (int64_t)span[1]; span += 2) size += (int64_t)(span[1] - span[0] + 1);
    if (span == end || lengths[d] < (int64_t)span[0]) return -1 - d;
    size += lengths[d] - (int64_t)span[0];
  }
  return size;
}

static inline bool prefix_impl_serves(const prefix_model *m, const struct prefix_impl_layout *layout) {
  const struct prefix_impl_step *step = &prefix_impl_steps[layout->first_step];
  for (size_t i = 0; i < layout->guards; i++) {
    if (prefix_impl_eval(m, &step) < 0) return false;
  }
  return true;
}

/* Sets the lengths of a size, and returns its program or -1. */
static inline int prefix_impl_locate(prefix_model *m, int64_t size) {
  if (size < 0) return -1;
  if (PREFIX_IMPL_DIMS == 0) return size < PREFIX_IMPL_SIZES ? (int)size : -1;
  for (int d = PREFIX_IMPL_DIMS - 1; d >= 0; d--) {
    const size_t *span = &prefix_impl_numbers[prefix_impl_dims[d].first_span];
    const int64_t count = prefix_impl_count(&prefix_impl_dims[d]);
    size_t position = (size_t)(size % count);
    for (; position > span[1] - span[0]; span += 2) position -= span[1] - span[0] + 1;
    m->lengths.of[d] = (int32_t)(span[0] + position);
    size /= count;
  }
  for (int i = 0; size == 0 && i < PREFIX_IMPL_SIZES; i++) {
    if (prefix_impl_serves(m, &prefix_impl_layouts[i])) return i;
  }
  return -1;
}

/* Makes the arena at least that large. */
static inline bool prefix_impl_reserve(prefix_model *m, size_t bytes) {
  if (m->arena_block && bytes <= m->arena_bytes) return true;
  void *block;
  const char *arena = prefix_impl_allocate(bytes, &block);
  if (!arena) return false;
  free(m->arena_block);
  m->arena_block = block;
  m->arena_bytes = bytes;
  m->main.frame[PREFIX_IMPL_ARENA] = (uintptr_t)arena;
  return true;
}

static inline int prefix_resize(prefix_model *m, int64_t size) {
  const struct prefix_impl_lengths before = m->lengths;
  const int program = prefix_impl_locate(m, size);
  if (program >= 0 && prefix_impl_reserve(m, prefix_impl_layouts[program].temp_bytes)) {
    m->size = program;
    m->has_report = false;
    return PREFIX_OK;
  }
  m->lengths = before;
  if (program >= 0) return prefix_impl_fail(m, PREFIX_NO_MEMORY, "there is no memory for that size");
  if (size >= 0 || size < -PREFIX_IMPL_DIMS) return prefix_impl_fail(m, PREFIX_INVALID, "there is no such size");
  prefix_impl_fail(m, PREFIX_INVALID, "a length is out of range: the program was built for ");
  prefix_impl_say(m, prefix_impl_dims[-1 - size].text);
  return PREFIX_INVALID;
}

