package numeric

import (
	"slices"

	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/ir/open"
	"github.com/weft/weft/internal/load/tensorflow/node"
)

func init() {
	plain("Slice", slice)
	define("StridedSlice", func(n *node.Node) single {
		m := masksOf(n)
		return func(s site, in values) value { return s.stridedSlice(m, in[0], in[1:]) }
	})
	define("StridedSliceGrad", func(n *node.Node) single {
		m := masksOf(n)
		return func(s site, in values) value {
			dims, dy := s.shape(in[0]), in[4]
			shape := open.Bounds(dims)
			subscripts, sources := s.subscripts(m, shape, in[1:4])
			if !open.AllConst(dims) || s.AnyOpen(dy) || slices.ContainsFunc(subscripts, subscript.isOpen) {
				return s.unslice(dy, dims, subscripts, sources)
			}
			box := s.boxOf(shape, subscripts, sources)
			requireShape(dy, box.shape, "the gradient")
			return s.paste(s.full(dy.DType, 0, shape...), s.spreadOut(dy, box), box)
		}
	})
	define("TensorStridedSliceUpdate", func(n *node.Node) single {
		m := masksOf(n)
		return func(s site, in values) value {
			x, update := in[0], in[4]
			box := s.box(m, x.Shape, in[1:4])
			for update.Rank() > len(box.shape) {
				update = s.Squeeze(update, 0)
			}
			update = s.spreadOut(s.BroadcastTo(update, box.shape), box)
			if update.Len() != array.Count(box.shape) {
				written := s.spreadOut(s.full(array.Bool, 1, box.shape...), box)
				update = s.Where(written, update, s.extract(x, box))
			}
			return s.paste(x, update, box)
		}
	})
}

// components gives the elements of a vector.
func (s site) components(x value) values {
	require(x.Rank() <= 1, "needs a vector, not shape %v", x.Shape)
	if known := s.c.Known(x); known != nil {
		return ir.Each(ir.Axes(x.Len()), func(i int) value { return s.Constant(array.ScalarBits(x.DType, known.Bits(i))) })
	}
	return s.unjoin(x)
}

// unjoin looks through the ops that joined a vector, so that its constants stay known beside its other elements.
func (b calc) unjoin(x value) values {
	switch {
	case x.Is(ir.Concat):
		return slices.Concat(ir.Each(x.Op.Args, b.unjoin)...)
	case x.Is(ir.Convert) && x.Op.Args[0].DType.Is(array.Integer):
		return b.convertAll(x.DType, b.unjoin(x.Op.Args[0])...)
	default:
		return b.unstack(b.flat(x), 0)
	}
}

// settle gives integer scalars as Sizes, with at most one cut.
func (s site) settle(scalars values) []open.Size {
	if len(scalars) == 0 {
		return nil
	}
	return s.numbers(s.stack(0, s.convertAll(array.Int64, scalars...)...))
}

// slice leaves a start to run time.
func slice(s site, in values) value {
	x := in[0]
	requireShape(in[1], []int{x.Rank()}, "the start")
	requireShape(in[2], []int{x.Rank()}, "the size")
	starts, counts := s.components(in[1]), s.numbers(in[2])
	varying := slices.DeleteFunc(ir.Axes(x.Rank()), func(axis int) bool {
		return counts[axis].IsConst() && !counts[axis].Is(-1) && s.dim(x, axis).IsConst()
	})
	for i, start := range s.settle(ir.Pick(starts, varying)) {
		axis := varying[i]
		counts[axis] = s.sliceCount(start, counts[axis], s.dim(x, axis))
		if !open.AllConst([]open.Size{start, counts[axis], s.dim(x, axis)}) {
			x = s.stretchOf(x, axis, start, counts[axis])
			start, counts[axis] = open.Size{}, s.dim(x, axis)
		}
		starts[axis] = s.Lengths().Scalar(in[1].DType, start)
	}
	sizes := open.Bounds(counts)
	b := box{shape: sizes}
	for axis, size := range sizes {
		require(size >= 0 && size <= x.Shape[axis], "a slice of size %v does not fit in %v", sizes, x.Shape)
		r := run{count: size, step: 1}
		if known := s.c.Known(starts[axis]); known != nil {
			r.first = int(known.Int(0))
			require(known.Int(0) >= 0 && known.Int(0) <= int64(x.Shape[axis]-size), "%d elements from %d do not fit in a length of %d", size, known.Int(0), x.Shape[axis])
		} else {
			s.checkIndices("the start", starts[axis], x.Shape[axis]-size+1)
			r.moving = starts[axis]
		}
		b.runs = append(b.runs, r)
	}
	return s.cutOut(x, b)
}

// sliceCount resolves the size -1, which reaches to the end of an axis.
func (b calc) sliceCount(start, size, length open.Size) open.Size {
	lengths, rest := b.Lengths(), length.Minus(start)
	switch negative, known := lengths.Less(size, open.Size{}); {
	case !known:
		lengths.AtMost(open.Const(-1), size, "a slice does not fit: its size must be at least %v, not %v")
		return size.Plus(lengths.Clamp(size, open.Const(-1), open.Size{}).Times(size.Minus(rest)))
	case negative && b.equal(size, open.Const(-1)):
		return rest
	default:
		return size
	}
}

// stretchOf takes count elements of an axis from start on, and fails unless they are all there.
func (b calc) stretchOf(x value, axis int, start, count open.Size) value {
	lengths, length := b.Lengths(), b.dim(x, axis)
	lengths.AtMost(open.Size{}, start, "a slice does not fit: its start must be at least %v, not %v")
	lengths.AtMost(open.Size{}, count, "a slice does not fit: its size must be at least %v, not %v")
	lengths.AtMost(start, length.Minus(count), "a slice does not fit: it starts at %v, and could start at %v at most")
	if !count.IsConst() {
		count = lengths.Clamp(count, open.Size{}, length)
	}
	return lengths.Slice(x, axis, lengths.Clamp(start, open.Size{}, open.Const(x.Shape[axis])), count, 1)
}

// A box is what a slice covers: a run along each axis, and the shape that it is given.
type box struct {
	runs  []run
	shape []int
}

// A run is count positions from first, the lowest, which are visited backwards if step is negative.
type run struct {
	first, count, step int
	moving             value // replaces first, if that is known only at run time
}

func (r run) stride() int { return max(r.step, -r.step) }

// span is the distance that the run covers.
func (r run) span() int { return max((r.count-1)*r.stride()+1, 0) }

func (b box) backwards() []int {
	return slices.DeleteFunc(ir.Axes(len(b.runs)), func(axis int) bool { return b.runs[axis].step > 0 })
}

// runAt is the run of one index, which counts from the end if it is negative.
func (s site) runAt(index value, n int) run {
	if known := s.c.Known(index); known != nil || n == 0 {
		require(n > 0, "an empty axis cannot be indexed")
		i := known.Int(0)
		require(i >= int64(-n) && i < int64(n), "the index %d is not in [-%d, %[2]d)", i, n)
		return run{first: (int(i) + n) % n, count: 1, step: 1}
	}
	index = s.index(index)
	position := s.Where(s.Lt(index, 0), s.Add(index, n), index)
	s.c.Check(s.within(position, n), "the index %v is not in [%d, %d)", index, -n, n)
	return run{moving: position, count: 1, step: 1}
}

// runBetween is Python's slice of n elements.
func runBetween(begin, end, step, n int) run {
	step = max(min(step, n+1), -n-1)
	least := min(step, 0) / max(-step, 1) // -1 stands before the first element.
	resolve := func(i int) int {
		if i < 0 {
			i += n
		}
		return max(least, min(i, n+least))
	}
	begin, end = resolve(begin), resolve(end)
	count := (end - begin + step - 2*least - 1) / step
	if count <= 0 {
		return run{step: 1}
	}
	return run{first: min(begin, begin+(count-1)*step), count: count, step: step}
}

func (b calc) corner(of box) values {
	return ir.Each(of.runs, func(r run) value {
		if r.moving != nil {
			return b.Index32(r.moving)
		}
		return b.Scalar(array.Int32, float64(r.first))
	})
}

// extract takes all that lies within a box, the elements between its steps too.
func (b calc) extract(x value, of box) value {
	if slices.ContainsFunc(of.runs, func(r run) bool { return r.moving != nil }) {
		return b.Window(x, ir.Each(of.runs, run.span), b.corner(of))
	}
	return b.Slice(x, ir.Each(of.runs, func(r run) int { return r.first }), ir.Each(of.runs, func(r run) int { return r.first + r.span() }))
}

func (b calc) cutOut(x value, of box) value {
	x = b.extract(x, of)
	if x.Len() != array.Count(of.shape) {
		x = b.Op(ir.Slice, ir.SliceSpec{Start: make([]int, x.Rank()), Limit: x.Shape, Stride: ir.Each(of.runs, run.stride)}, x)
	}
	return b.Reshape(b.reverse(x, of.backwards()), of.shape...)
}

// spreadOut gives the elements of a slice their places in the box, with zeros between.
func (b calc) spreadOut(x value, of box) value {
	x = b.reverse(b.Reshape(x, ir.Each(of.runs, func(r run) int { return r.count })...), of.backwards())
	none, gaps := make([]int, x.Rank()), ir.Each(of.runs, func(r run) int { return r.stride() - 1 })
	if slices.Equal(gaps, none) {
		return x
	}
	return b.Op(ir.Pad, ir.PadSpec{Low: none, High: none, Interior: gaps}, x, b.Scalar(x.DType, 0))
}

func (b calc) paste(x, update value, of box) value {
	if update.Len() == x.Len() {
		return b.Reshape(update, x.Shape...)
	}
	return b.SetWindow(x, update, b.corner(of))
}
