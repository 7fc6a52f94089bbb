package recognise

import (
	"context"
	"fmt"
	"slices"

	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/base/fault"
	"github.com/weft/weft/internal/eval/interp"
	"github.com/weft/weft/internal/ir"
)

const (
	// maxTable is the most elements in a table of coefficients, or branches in a stack of them.
	maxTable = 128
	// fewElements is how far a probe shrinks its arrays, and manyElements the most that it will run on.
	fewElements, manyElements = 8, 1 << 16
	// maxTrips ends the loops of one op, which may be the user's and need not end at a sample point.
	maxTrips = 2000
)

// A prober runs parts of one function on sample points.
type prober struct {
	f      *ir.Func
	copier *ir.Rewriter
	// kept holds the sizes that may be those of an expansion's own axes, and not of the user's data. They are never shrunk.
	kept map[int]bool
	// trials holds the values of uniform trials, so that a later one with the same operands runs only further ops.
	trials map[string]map[*ir.Value]*array.Array
}

func newProber(f *ir.Func) *prober {
	p := &prober{f: f, copier: ir.NewRewriter(nil, f, nil), kept: map[int]bool{}, trials: map[string]map[*ir.Value]*array.Array{}}
	for op := range f.Body.WithCallees() {
		var own []int
		switch attr := op.Attr.(type) {
		case ir.Literal:
			own = attr.Array.Shape
		case ir.IotaSpec:
			own = attr.Type.Shape[attr.Axis:][:1]
		case ir.Axis:
			own = op.Results[0].Shape[attr:][:1]
		}
		if array.Count(own) <= maxTable {
			p.keeping(own...)
		}
	}
	return p
}

func (p *prober) keeping(sizes ...int) *prober {
	for _, size := range sizes {
		p.kept[size] = true
	}
	return p
}

// A trial runs the ops that follow some operands, with the large axes of those cut down to 2.
// That is enough to see whether elements affect each other.
type trial struct {
	*prober
	operands []*ir.Value
	shrunk   map[int]bool
	known    map[*ir.Value]*array.Array // nil for a value that cannot be computed
}

// start prepares trials for results with the shape of like.
func (p *prober) start(operands []*ir.Value, like *ir.Value) trial {
	t := trial{prober: p, operands: operands, shrunk: map[int]bool{}}
	for _, size := range slices.Backward(slices.Sorted(slices.Values(like.Shape))) {
		if size > 2 && !p.kept[size] && array.Count(t.shrink(like.Shape)) > fewElements {
			t.shrunk[size] = true
		}
	}
	return t
}

func (t trial) shrink(shape []int) []int {
	return ir.Each(shape, func(size int) int {
		if t.shrunk[size] {
			return 2
		}
		return size
	})
}

// with returns a new trial whose operands have these elements.
func (t trial) with(element func(operand, i int) complex128) trial {
	t.known = map[*ir.Value]*array.Array{}
	for j, x := range t.operands {
		t.known[x] = nil
		if shape := t.shrink(x.Shape); array.Count(shape) <= manyElements {
			a := array.New(array.Of(x.DType, shape...))
			for i := range a.Len() {
				a.SetComplex(i, element(j, i))
			}
			t.known[x] = a
		}
	}
	return t
}

// uniform returns the trial that has one point in all elements.
func (t trial) uniform(point []complex128) trial {
	operands := map[int]complex128{}
	for i, x := range t.operands {
		operands[x.ID] = point[i]
	}
	key := fmt.Sprint(operands, t.shrunk) // Maps print in order.
	if t.trials[key] == nil {
		t.trials[key] = t.with(func(operand, _ int) complex128 { return point[operand] }).known
	}
	t.known = t.trials[key]
	return t
}

// value computes v, or returns nil if that fails.
func (t trial) value(v *ir.Value) *array.Array {
	if a, done := t.known[v]; done || v.Op == nil {
		return a
	}
	t.known[v] = nil
	inputs := v.Op.Inputs()
	args := ir.Each(inputs, t.value)
	if slices.Contains(args, nil) || v.Op.HasEffects() {
		return nil
	}
	results, err := t.run(v.Op, inputs, args)
	if err != nil {
		return nil
	}
	for i, result := range v.Op.Results {
		if !slices.Contains(t.operands, result) {
			t.known[result] = results[i]
		}
	}
	return t.known[v]
}

// run computes one op. It fails if the op does not make sense on shrunk arrays, such as a reshape that merges their axes.
func (t trial) run(op *ir.Op, inputs []*ir.Value, args []*array.Array) (_ []*array.Array, err error) {
	defer fault.Catch(&err)
	r := t.copier.Sharing(ir.NewBuilder(), t.copyShrunk)
	r.Bind(inputs, r.Params(ir.Each(args, func(a *array.Array) array.Type { return a.Type })))
	r.Visit(op)
	return interp.Run(&tripLimit{context.Background(), maxTrips}, r.Finish("probe", r.LookupAll(op.Results)...), args)
}

func (t trial) copyShrunk(r *ir.Rewriter, op *ir.Op, args []*ir.Value) []*ir.Value {
	attr := op.Attr
	switch old := attr.(type) {
	case *ir.Func:
		return ir.NewRewriter(r.Builder, old, t.copyShrunk).Inline(old.Body, args)
	case ir.BroadcastSpec:
		attr = ir.BroadcastSpec{Shape: t.shrink(old.Shape), Axes: old.Axes}
	case ir.Shape:
		attr = ir.Shape(t.shrink(old))
	case ir.SliceSpec:
		limit := ir.Each(ir.Axes(len(old.Limit)), func(axis int) int { return min(old.Limit[axis], args[0].Shape[axis]) })
		attr = ir.SliceSpec{Start: old.Start, Limit: limit, Stride: old.Stride}
	case ir.IotaSpec:
		attr = ir.IotaSpec{Type: array.Of(old.Type.DType, t.shrink(old.Type.Shape)...), Axis: old.Axis}
	}
	regions := ir.Each(op.Regions, func(old *ir.Region) *ir.Region {
		params := ir.Each(old.Params, func(p *ir.Value) array.Type { return array.Of(p.DType, t.shrink(p.Shape)...) })
		return r.Region(params, func(params []*ir.Value) []*ir.Value { return r.Inline(old, params) })
	})
	results := r.Emit(op.Kind, attr, args, regions...)
	if slices.ContainsFunc(results, func(v *ir.Value) bool { return v.Len() > manyElements*maxTable }) {
		fault.Raise(fault.ErrLimit, "an array is too large to probe")
	}
	return results
}

// tripLimit is a context that ends once it has been asked so many times. The interpreter asks on each trip of
// a loop, and unlike a deadline this gives the same answer on every machine.
type tripLimit struct {
	context.Context
	left int
}

func (c *tripLimit) Err() error {
	c.left--
	if c.left < 0 {
		return context.DeadlineExceeded
	}
	return nil
}
