package compiler

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/ir/mlir/printer"
)

// padded is a value with the run-time length of each axis.
type padded struct {
	*ir.Value
	lengths values
}

// openGenerator makes random programs whose values are small whole numbers.
type openGenerator struct {
	*openProgram
	*rand.Rand
	pool []padded
}

const mostOpenElements = 60000

func (g *openGenerator) choose(options ...int) int { return options[g.IntN(len(options))] }

func (g *openGenerator) fresh() padded {
	for {
		dims := ir.Each(ir.Axes(1+g.IntN(4)), func(int) int { return g.choose(len0, len0, len1, len2, 1, 3, 8, 20, 33, 48) })
		if array.Count(sized(dims, g.bounds)) <= mostOpenElements {
			return padded{g.input(array.Float32, dims...), ir.Each(dims, g.dim)}
		}
	}
}

// filled gives x a value past its lengths along some axes.
func (g *openGenerator) filled(x padded, fill float64, axes ...int) *ir.Value {
	v := x.Value
	for _, axis := range axes {
		if !x.lengths[axis].Is(ir.Constant) {
			v = g.fill(v, axis, x.lengths[axis], fill)
		}
	}
	return v
}

// resized applies f to a length, at compile time if it is a constant.
func (g *openGenerator) resized(length *ir.Value, scale, offset, divisor int) *ir.Value {
	if literal := length.Literal(); literal != nil {
		return g.dim(max(int(literal.Int(0))*scale+offset, 0) / divisor)
	}
	return g.Do(ir.Div, g.Do(ir.Max, g.Add(g.Mul(length, scale), offset), 0), divisor)
}

func (g *openGenerator) small(x *ir.Value) *ir.Value { return g.Do(ir.Rem, x, 5) }

func (g *openGenerator) reduce(x padded, axis int) padded {
	axes, monoid, fill := []int{axis}, ir.Add, 0.0
	if other := g.IntN(x.Rank()); other != axis && g.IntN(2) == 0 {
		axes = []int{min(axis, other), max(axis, other)}
	}
	if g.IntN(2) == 0 {
		monoid, fill = ir.Max, math.Inf(-1)
	}
	total, kept := g.small(g.Do(ir.Max, g.Reduce(monoid, g.filled(x, fill, axes...), axes...), -1000)), ir.OtherAxes(x.Rank(), axes)
	if len(kept) > 0 && g.IntN(2) == 0 {
		return padded{total, ir.Pick(x.lengths, kept)}
	}
	return padded{g.small(g.Sub(x.Value, g.Broadcast(total, x.Shape, kept))), x.lengths}
}

// product multiplies x by a weight, or by itself with its first axes as a batch.
func (g *openGenerator) product(x padded, axis int) padded {
	left, free := g.filled(x, 0, axis), ir.OtherAxes(x.Rank(), []int{axis})
	if len(free) == 0 || g.IntN(2) == 0 {
		columns := g.choose(1, 5, 16, 70)
		right := g.filled(padded{g.weight(x.Shape[axis], columns), x.lengths[axis:]}, 0, 0)
		y := g.Op(ir.Dot, ir.DotSpec{LeftContract: []int{axis}, RightContract: []int{0}}, left, right)
		return padded{g.small(y), append(ir.Pick(x.lengths, free), g.dim(columns))}
	}
	batch := free[:len(free)-1]
	y := g.Op(ir.Dot, ir.DotSpec{LeftBatch: batch, RightBatch: batch, LeftContract: []int{axis}, RightContract: []int{axis}}, left, left)
	return padded{g.small(y), ir.Pick(x.lengths, append(free, free[len(free)-1]))}
}

func (g *openGenerator) window(x padded, axis int) padded {
	ones, zeros := ir.Repeat(1, x.Rank()), make([]int, x.Rank())
	size, stride, low, high := g.choose(2, 3, 6), g.choose(1, 1, 2), g.IntN(3), 5
	w := ir.Window{
		Size: ir.With(ones, axis, size), Stride: ir.With(ones, axis, stride), Low: ir.With(zeros, axis, low), High: ir.With(zeros, axis, high),
		BaseDilation: ones, Dilation: ones,
	}
	length := g.resized(x.lengths[axis], 1, low+high-size+stride, stride)
	return padded{g.small(g.Slide(ir.Add, g.filled(x, 0, axis), w)), ir.With(x.lengths, axis, length)}
}

func (g *openGenerator) pad(x padded) padded {
	spec, lengths, fill := ir.PadSpec{}, slices.Clone(x.lengths), float64(g.IntN(2))
	for axis, length := range lengths {
		low, high, gap := g.choose(0, 0, 1, 4), g.choose(0, 2), 0
		if g.IntN(12) == 0 {
			gap, high = 1, 2
		}
		spec.Low, spec.High, spec.Interior = append(spec.Low, low), append(spec.High, high), append(spec.Interior, gap)
		lengths[axis] = g.resized(length, gap+1, low+high-gap, 1)
	}
	return padded{g.Op(ir.Pad, spec, g.filled(x, fill, ir.Axes(x.Rank())...), g.Scalar(x.DType, fill)), lengths}
}

// repeat joins x to itself.
func (g *openGenerator) repeat(x padded, axis int) padded {
	length := x.lengths[axis]
	lengths := ir.With(x.lengths, axis, g.resized(length, 2, 0, 1))
	if length.Is(ir.Constant) {
		return padded{g.Concat(axis, x.Value, g.Neg(x.Value)), lengths}
	}
	hint := func(v *ir.Value) *ir.Value { return g.Op(ir.Extent, ir.Axis(axis), v, length) }
	room := hint(g.PadTo(x.Value, ir.With(x.Shape, axis, 2*x.Shape[axis])))
	starts := ir.With(ir.Repeat(g.dim(0), x.Rank()), axis, length)
	return padded{g.Op(ir.DynamicUpdateSlice, nil, append(values{room, hint(g.Neg(x.Value))}, starts...)...), lengths}
}

func (g *openGenerator) reshape(x padded, axis int) padded {
	if axis+1 == x.Rank() || !x.lengths[axis+1].Is(ir.Constant) {
		shape, lengths := slices.Clone(x.Shape), slices.Clone(x.lengths)
		slices.Reverse(shape)
		slices.Reverse(lengths)
		return padded{g.Op(ir.Repad, ir.Shape(shape), append(values{g.unpad(x.Value, x.lengths...)}, lengths...)...), lengths}
	}
	inner := x.Shape[axis+1]
	shape := slices.Replace(slices.Clone(x.Shape), axis, axis+2, x.Shape[axis]*inner)
	return padded{g.Reshape(x.Value, shape...), slices.Replace(slices.Clone(x.lengths), axis, axis+2, g.resized(x.lengths[axis], inner, 0, 1))}
}

// spread adds to x its sums along an axis.
func (g *openGenerator) spread(x padded, axis int) *ir.Value {
	return g.small(g.Add(x.Value, g.along(g.Reduce(ir.Add, g.filled(x, 0, axis), axis), x.Shape, axis)))
}

// loop carries two values that trade places, of which it returns one or its first elements. A trip may need more of them than the next.
func (g *openGenerator) loop(x padded, axis int) padded {
	shifts, hints := g.IntN(2) == 0, g.IntN(2) == 0
	y := g.For(5, values{x.Value, g.Neg(x.Value)}, func(_ *ir.Value, state values) values {
		next := padded{state[1], x.lengths}
		if shifts {
			next.Value = g.PadTo(g.SliceAxis(g.filled(next, 0, axis), axis, 1, x.Shape[axis]), x.Shape)
		} else {
			next.Value = g.spread(next, axis)
		}
		if hints {
			next.Value = g.Op(ir.Extent, ir.Axis(axis), next.Value, x.lengths[axis])
		}
		return values{next.Value, g.Add(state[0], 1)}
	})[0]
	if x.lengths[axis].Is(ir.Constant) || g.IntN(2) == 0 {
		return padded{y, x.lengths}
	}
	return padded{y, ir.With(x.lengths, axis, g.resized(x.lengths[axis], 1, -3, 1))}
}

func (g *openGenerator) step(x padded) padded {
	axis := g.IntN(x.Rank())
	switch g.IntN(19) {
	case 0, 1, 2:
		return g.reduce(x, axis)
	case 3, 4, 5:
		return g.product(x, axis)
	case 6:
		perm := g.Perm(x.Rank())
		return padded{g.Transpose(x.Value, perm...), ir.Pick(x.lengths, perm)}
	case 7:
		return g.window(x, axis)
	case 8:
		return g.pad(x)
	case 9:
		return g.repeat(x, axis)
	case 10:
		return g.reshape(x, axis)
	case 11:
		start, stride := g.IntN(min(x.Shape[axis], 3)), g.choose(1, 2, 3)
		spec := ir.SliceSpec{Start: ir.With(make([]int, x.Rank()), axis, start), Limit: x.Shape, Stride: ir.With(ir.Repeat(1, x.Rank()), axis, stride)}
		return padded{g.Op(ir.Slice, spec, x.Value), ir.With(x.lengths, axis, g.resized(x.lengths[axis], 1, stride-1-start, stride))}
	case 12:
		spec := ir.CumulativeSpec{Monoid: ir.Add, Axis: axis, Reverse: g.IntN(2) == 0}
		return padded{g.small(g.Op(ir.Cumulative, spec, g.filled(x, 0, axis))), x.lengths}
	case 13:
		return padded{g.Sort(axis, g.filled(x, math.Inf(1), axis))[0], x.lengths}
	case 14:
		backwards := g.Sub(g.Sub(x.lengths[axis], 1), g.Iota(array.Of(array.Int32, x.Shape[axis]), 0))
		return padded{g.Take(g.Op(ir.Extent, ir.Axis(axis), x.Value, x.lengths[axis]), axis, backwards), x.lengths}
	case 15, 16:
		return g.loop(x, axis)
	case 17:
		return padded{g.If(g.Gt(g.lengths[0], 9), func() values { return values{g.spread(x, axis)} }, func() values { return values{x.Value} })[0], x.lengths}
	default:
		for _, y := range g.pool {
			if slices.Equal(y.lengths, x.lengths) && slices.Equal(y.Shape, x.Shape) {
				return padded{g.small(g.Add(x.Value, y.Value)), x.lengths}
			}
		}
		return x
	}
}

// randomOpen returns a program, and lengths to try it with.
func randomOpen(seed uint64) (*openProgram, [][]int) {
	g := &openGenerator{Rand: rand.New(rand.NewPCG(seed, 7))}
	bounds := []int{g.choose(16, 32, 64, 256), g.choose(16, 16, 35), g.choose(2, 16, 130)}
	p := newOpen(bounds, func(p *openProgram) values {
		g.openProgram = p
		g.pool = []padded{g.fresh()}
		for range 2 + g.IntN(6) {
			if y := g.step(g.pool[max(len(g.pool)-g.choose(1, 1, 1, 2), 0)]); y.Len() <= mostOpenElements {
				g.pool = append(g.pool, y)
			}
		}
		return ir.Each([]padded{g.pool[len(g.pool)-1], g.pool[g.IntN(len(g.pool))]}, func(x padded) *ir.Value { return g.unpad(x.Value, x.lengths...) })
	})
	some := func() []int {
		return ir.Each(bounds, func(bound int) int { return g.choose(bound, bound/2+1, 1, g.IntN(bound+1)) })
	}
	return p, [][]int{some(), some()}
}

func TestRandomOpenProgramsAgreeWithInterpreter(t *testing.T) {
	for seed := *firstSeed; seed < *firstSeed+uint64(50**scale); seed++ {
		p, trials := randomOpen(seed)
		if *only {
			fmt.Println(printer.Print(prepare(p.f, Options{})), planOf(p.f))
		}
		t.Run(fmt.Sprint(seed), func(t *testing.T) { p.check(t, "random", trials...) })
		if *only {
			break
		}
	}
}
