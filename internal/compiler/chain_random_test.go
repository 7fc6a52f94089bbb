package compiler

import (
	"context"
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/eval/interp"
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/ir/mlir/printer"
	"github.com/weft/weft/internal/kernel/plan"
	"github.com/weft/weft/internal/testing/irtest"
)

// layers draws products with other ops between them, in shapes that can be chained, as those of
// irtest seldom can. All values are small whole numbers, so that any order of summation gives the same.
type layers struct {
	*rand.Rand
	b      *ir.Builder
	dtype  array.DType
	inputs arrays
	main   *ir.Region
	batch  int    // the leading axes that both operands of a product have
	seen   values // that later ops may use again
}

func (l *layers) oneIn(n int) bool { return l.IntN(n) == 0 }

func (l *layers) among(choices ...int) int { return choices[l.IntN(len(choices))] }

func (l *layers) param(a *array.Array) *ir.Value {
	l.inputs = append(l.inputs, a)
	return l.b.ParamOf(l.main, a.Type)
}

// operand is a new parameter or constant, or a view of one.
func (l *layers) operand(shape ...int) *ir.Value {
	axis := l.IntN(len(shape))
	switch l.IntN(14) {
	case 0, 1, 2:
		order, stored := l.Perm(len(shape)), make([]int, len(shape))
		for i, from := range order {
			stored[from] = shape[i]
		}
		return l.b.Transpose(l.operand(stored...), order...)
	case 3:
		longer := slices.Clone(shape)
		longer[axis] += 3
		return l.b.SliceAxis(l.operand(longer...), axis, 1, shape[axis]+1)
	case 4:
		return l.b.Op(ir.Reverse, ir.AxisList{axis}, l.operand(shape...))
	case 5, 6, 7, 8:
		return l.b.Constant(small(l.Uint64(), l.dtype, shape...))
	}
	return l.param(small(l.Uint64(), l.dtype, shape...))
}

// spread is an operand of x's shape, which is the same along some axes.
func (l *layers) spread(x *ir.Value) *ir.Value {
	var axes, shape []int
	for axis, n := range x.Shape {
		if l.oneIn(2) || axis == x.Rank()-1 && axes == nil {
			axes, shape = append(axes, axis), append(shape, n)
		}
	}
	return l.b.Broadcast(l.operand(shape...), x.Shape, axes)
}

// product replaces x's last axis with one of that length.
func (l *layers) product(x *ir.Value, columns int) *ir.Value {
	last, batch := x.Rank()-1, upTo(l.batch)
	if l.batch == 0 && x.Rank() >= 3 && l.oneIn(2) {
		return l.convolution(x, columns)
	}
	right := l.operand(slices.Concat(x.Shape[:l.batch], []int{x.Shape[last], columns})...)
	spec := ir.DotSpec{LeftBatch: batch, RightBatch: batch, LeftContract: []int{last}, RightContract: []int{l.batch}}
	if !l.oneIn(6) {
		return l.b.Op(ir.Dot, spec, x, right)
	}
	spec.LeftContract, spec.RightContract = spec.RightContract, spec.LeftContract
	return l.b.MoveAxis(l.b.Op(ir.Dot, spec, right, x), l.batch, last)
}

func upTo(n int) (axes []int) {
	for i := range n {
		axes = append(axes, i)
	}
	return axes
}

func (l *layers) convolution(x *ir.Value, features int) *ir.Value {
	spatial, halo := x.Rank()-2, l.among(0, 0, 1)
	ones, size, padding := ir.Repeat(1, spatial), ir.Repeat(1, spatial), make([]int, spatial)
	axis := l.IntN(spatial)
	size[axis], padding[axis] = 2*halo+1, halo
	image := slices.Concat([]int{0, spatial + 1}, upTo(spatial + 1)[1:])
	return l.b.Op(ir.Conv, ir.ConvSpec{
		Window: ir.Window{Size: size, Stride: ones, Low: padding, High: padding, BaseDilation: ones, Dilation: ones},
		Input:  image, Kernel: upTo(x.Rank()), Output: image, FeatureGroups: 1, BatchGroups: 1,
	}, x, l.operand(slices.Concat([]int{features, x.Shape[spatial+1]}, size)...))
}

// between applies an op that keeps x's shape. Most work row by row, and some must break a chain.
func (l *layers) between(x *ir.Value) *ir.Value {
	b, last, axis := l.b, x.Rank()-1, l.IntN(x.Rank())
	positions := array.Of(array.Int32, x.Shape...)
	switch l.IntN(13) {
	case 0:
		return b.Apply(ir.Add, x, l.spread(x))
	case 1:
		return b.Apply(ir.Select, is(b, l.spread(x), ir.GT, -2), x, b.Full(x.Type, -9))
	case 2:
		return b.Apply(ir.Select, b.Compare(ir.GE, b.Iota(positions, l.IntN(last)), b.Iota(positions, last)), x, b.Full(x.Type, 3))
	case 3:
		flat := b.Reshape(b.Iota(array.Of(array.Int32, x.Len()), 0), x.Shape...)
		return b.Apply(ir.Add, x, b.Convert(with(b, ir.Rem, flat, 7), l.dtype))
	case 4:
		return b.Op(ir.Reverse, ir.AxisList{axis}, x)
	case 5:
		n := x.Shape[axis]
		return b.Concat(axis, b.SliceAxis(x, axis, n/2, n), b.SliceAxis(x, axis, 0, n/2))
	case 6:
		shape := slices.Clone(x.Shape)
		shape[axis], shape[last] = shape[last], shape[axis]
		return b.Reshape(b.MoveAxis(b.Reshape(x, shape...), axis, last), x.Shape...)
	case 7:
		if earlier := l.seen[l.IntN(len(l.seen))]; earlier.Equal(x.Type) {
			return b.Apply(ir.Sub, x, with(b, ir.Max, earlier, 1))
		}
		return with(b, ir.Max, x, 0)
	case 8:
		shape, starts := slices.Clone(x.Shape), ir.Repeat(b.Scalar(array.Int32, 0), x.Rank())
		shape[axis], starts[axis] = 1, l.param(int32Of(l.IntN(x.Shape[axis])))
		return b.Op(ir.DynamicUpdateSlice, nil, append(values{x, l.operand(shape...)}, starts...)...)
	case 9:
	default:
		axis = last
	}
	total := with(b, ir.Rem, b.Reduce([]ir.Kind{ir.Add, ir.Max}[l.IntN(2)], x, axis), 11)
	l.seen = append(l.seen, total)
	return b.Apply(ir.Sub, x, b.Broadcast(total, x.Shape, slices.Delete(upTo(x.Rank()), axis, axis+1)))
}

// block returns a value of x's type, by way of wider ones.
func (l *layers) block(x *ir.Value) *ir.Value {
	y := x
	l.seen = values{x}
	for range l.among(1, 1, 1, 2) {
		y = l.product(y, l.among(12, 16, 17, 24, 33, 48, 70))
		for range l.IntN(4) {
			l.seen = append(l.seen, y)
			y = l.between(y)
		}
		y = with(l.b, ir.Rem, y, 5)
		l.seen = append(l.seen, y)
	}
	if y = l.product(y, x.Shape[x.Rank()-1]); l.oneIn(2) {
		y = l.b.Apply(ir.Add, y, x)
	}
	if l.oneIn(3) {
		y = l.between(y)
	}
	return with(l.b, ir.Rem, y, 5)
}

// randomLayers returns a function whose first result has the type of its first parameter.
func randomLayers(seed uint64) (*ir.Func, arrays) {
	l := &layers{Rand: rand.New(rand.NewPCG(seed, 7)), b: ir.NewBuilder(), dtype: array.Float32}
	if l.main = l.b.Current(); l.oneIn(5) {
		l.dtype = array.Float64
	}
	kinds := []struct {
		batch int
		shape []int
	}{
		{0, []int{l.among(256, 260, 384, 515)}},
		{0, []int{l.among(2, 4, 6), l.among(64, 65, 128)}},
		{0, []int{l.among(1, 2, 4), l.among(8, 16), l.among(9, 16)}},
		{1, []int{l.among(4, 5, 16, 18), l.among(3, 9, 20)}},
		{1, []int{2, l.among(128, 130)}},
		{1, []int{l.among(4, 6), l.among(2, 3), l.among(5, 12)}},
		{2, []int{l.among(1, 2, 3, 4), l.among(2, 4, 6), l.among(7, 12, 16)}},
	}
	kind := kinds[l.IntN(len(kinds))]
	l.batch = kind.batch
	x := l.param(small(seed, l.dtype, append(kind.shape, l.among(8, 9, 12, 16))...))
	var results values
	switch l.IntN(5) {
	case 0:
		results = l.b.For(l.among(2, 3), values{x}, func(_ *ir.Value, s values) values { return values{l.block(s[0])} })
	case 1:
		results = values{l.block(l.block(x))}
	default:
		if results = (values{l.block(x)}); l.oneIn(2) {
			other := l.seen[l.IntN(len(l.seen))]
			results = append(results, other)
			if l.oneIn(2) {
				results[1] = l.b.Reduce(ir.Max, other, 0)
			}
		}
	}
	return l.b.Finish("main", results...), l.inputs
}

func hasChain(steps []*plan.Step) bool {
	return slices.ContainsFunc(steps, func(s *plan.Step) bool { return s.Parts != nil || slices.ContainsFunc(s.Blocks, hasChain) })
}

// agreeInPlace computes f's first result in the memory of its first parameter.
func agreeInPlace(t *testing.T, f *ir.Func, inputs arrays) error {
	t.Helper()
	want, err := interp.Run(context.Background(), f, inputs)
	if err != nil {
		return err
	}
	e, got := compiled(t, f, Options{Aliases: []ir.Alias{{}}})
	got[0] = inputs[0].Clone()
	if err := e.Run(context.Background(), bytesOf(append(arrays{got[0]}, inputs[1:]...)), bytesOf(got)); err != nil {
		return err
	}
	return irtest.Compare(got, want)
}

func TestRandomChainsAgreeWithInterpreter(t *testing.T) {
	needNative(t)
	count, chained := 60**scale, 0
	for seed := *firstSeed; seed < *firstSeed+uint64(count); seed++ {
		f, inputs := randomLayers(seed)
		if *only {
			fmt.Println(printer.Print(prepare(f, Options{})))
			count = 0
		}
		if !hasChain(planOf(f).Steps) {
			continue
		}
		chained++
		if err := agree(t, f, inputs, Options{}); err != nil {
			t.Errorf("seed %d: %v", seed, err)
		}
		if err := agreeInPlace(t, f, inputs); err != nil {
			t.Errorf("seed %d, in place: %v", seed, err)
		}
	}
	if t.Logf("%d of %d programs have a chain", chained, count); chained < count/5 {
		t.Error("too few programs have a chain to test it")
	}
}
