// Package standard rewrites a program into what StableHLO and XLA allow, and prints it.
package standard

import (
	"bytes"
	"slices"

	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/base/fault"
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/ir/compose"
	"github.com/weft/weft/internal/ir/mlir/printer"
	"github.com/weft/weft/internal/pass"
)

type exporter struct {
	lowered map[*ir.Func]*ir.Func
}

// Text returns f as a module whose entry function is main. It raises faults.
func Text(f *ir.Func) string { return printer.Options{Replicas: Replicas(f)}.Print(Main(f)) }

// Main returns the function that Text prints.
func Main(f *ir.Func) *ir.Func {
	refuseHostCalls(f)
	if f.NeedsTable() {
		fault.Raise(fault.ErrUnsupported, "the function has strings, which StableHLO cannot express")
	}
	return pass.Run(f, pass.Pass{Name: "standard", Run: func(f *ir.Func) *ir.Func {
		e := &exporter{lowered: map[*ir.Func]*ir.Func{}}
		main := *e.lower(f)
		main.Name = "main"
		return &main
	}})
}

// refuseHostCalls raises one fault that lists them all.
func refuseHostCalls(f *ir.Func) {
	var refusals []*fault.Error
	for op := range f.Body.WithCallees() {
		if host := op.Host(); host != nil {
			refusals = append(refusals, op.Fault(fault.ErrUnsupported, "%s is a call of Go, which StableHLO cannot express", host.Name))
		}
	}
	fault.RaiseUnsupported(refusals)
}

func (e *exporter) lower(f *ir.Func) *ir.Func {
	if e.lowered[f] == nil {
		e.lowered[f] = ir.Rewrite(ir.Rewrite(f, closeRegions), e.standardise)
	}
	return e.lowered[f]
}

func (e *exporter) standardise(r *ir.Rewriter, op *ir.Op, args []*ir.Value) []*ir.Value {
	one := func(v *ir.Value) []*ir.Value { return []*ir.Value{v} }
	switch op.Kind {
	case ir.ParallelFor, ir.AcrossLanes:
		panic(op.Fault(fault.ErrUnsupported, "must be vectorised before it is exported"))
	case ir.Call:
		return r.Emit(ir.Call, e.lower(op.Callee()), args)
	case ir.Replicate:
		return replicate(r, op, args)
	case ir.Collective:
		return one(collective(r.Builder, op.Attr.(ir.CollectiveSpec), args[0]))
	case ir.Linalg:
		return e.linalg(r.Builder, op, args)
	case ir.Cumulative:
		return one(cumulative(r.Builder, op.Attr.(ir.CumulativeSpec), args[0]))
	case ir.Extent:
		return one(extent(r.Builder, op.Axis(), args))
	case ir.Unpad, ir.Repad:
		spelled := compose.Regathered(op)
		return r.Emit(ir.Call, e.lower(spelled), args)
	case ir.Compact:
		return compact(r.Builder, args[0], args[1])
	case ir.Compare:
		return one(compare(r.Builder, op.Attr.(ir.Comparison), args[0], args[1]))
	case ir.DynamicSlice:
		return r.Copy(op, slices.Concat(args[:1], sameType(r.Builder, args[1:])))
	case ir.DynamicUpdateSlice:
		return r.Copy(op, slices.Concat(args[:2], sameType(r.Builder, args[2:])))
	case ir.Gather:
		return one(gather(r.Builder, op.Attr.(ir.GatherSpec), args[0], args[1]))
	case ir.Scatter:
		return scatter(r.Builder, op.Attr.(ir.ScatterSpec), args, r.CopyRegion(op.Regions[0]))
	case ir.Reduce, ir.ReduceWindow:
		if _, monoid := op.Regions[0].Monoid(); !monoid && op.Kind == ir.Reduce && args[0].Len() == op.Results[0].Len() && args[0].Len() > 0 {
			return e.reduceSingles(r, op, args)
		}
		return reduce(r, op, args)
	default:
		return r.Copy(op, args)
	}
}

// reduce starts a monoid from its identity, since XLA may use an initial value any number of times.
func reduce(r *ir.Rewriter, op *ir.Op, args []*ir.Value) []*ir.Value {
	monoid, ok := op.Regions[0].Monoid()
	// In a window, the initial value is the padding too.
	if w, windowed := op.Attr.(ir.Window); !ok || windowed && isPadded(w) {
		return r.Copy(op, args)
	}
	x, initial := args[0], args[1]
	identity := ir.Identity(monoid, x.DType)
	if known := initial.Splat(); known != nil && bytes.Equal(known.Data, identity.Data) {
		return r.Copy(op, args)
	}
	reduced := r.Copy(op, []*ir.Value{x, r.Constant(identity)})[0]
	return []*ir.Value{r.Apply(monoid, r.Splat(initial, reduced.Shape), reduced)}
}

func isPadded(w ir.Window) bool {
	return array.Count(w.BaseDilation) > 1 || slices.ContainsFunc(slices.Concat(w.Low, w.High), func(pad int) bool { return pad > 0 })
}

// cumulative uses a window as wide as the axis, which XLA knows as a scan.
func cumulative(b *ir.Builder, spec ir.CumulativeSpec, x *ir.Value) *ir.Value {
	if x.Len() == 0 {
		return x
	}
	n, ones, zeros := x.Shape[spec.Axis], ir.Repeat(1, x.Rank()), make([]int, x.Rank())
	w := ir.Window{Size: ir.With(ones, spec.Axis, n), Stride: ones, Low: ir.With(zeros, spec.Axis, n-1), High: zeros, BaseDilation: ones, Dilation: ones}
	if spec.Reverse {
		w.Low, w.High = w.High, w.Low
	}
	return b.Slide(spec.Monoid, x, w)
}

// below marks the elements whose index along axis is less than length.
func below(b *ir.Builder, shape []int, axis int, length *ir.Value) *ir.Value {
	return b.Compare(ir.LT, b.Iota(array.Of(array.Int32, shape...), axis), b.Splat(length, shape))
}

func extent(b *ir.Builder, axis int, args []*ir.Value) *ir.Value {
	x := args[0]
	if len(args) < 3 {
		return x
	}
	return b.Apply(ir.Select, below(b, x.Shape, axis, args[1]), x, b.Splat(args[2], x.Shape))
}

// compact sorts the positions that are kept before the others.
func compact(b *ir.Builder, mask, length *ir.Value) []*ir.Value {
	kept := b.Convert(b.Apply(ir.And, mask, below(b, mask.Shape, 0, length)), array.Int32)
	descending := b.Region(ir.Repeat(array.Of(array.Int32), 4), func(p []*ir.Value) []*ir.Value {
		return []*ir.Value{b.Compare(ir.GT, p[0], p[1])}
	})
	positions := b.Emit(ir.Sort, ir.Axis(0), []*ir.Value{kept, b.Iota(kept.Type, 0)}, descending)[1]
	return []*ir.Value{positions, b.Reduce(ir.Add, kept, 0)}
}

// compare keeps the total order to floats, and spells out the order of complex numbers, which XLA lacks.
func compare(b *ir.Builder, c ir.Comparison, x, y *ir.Value) *ir.Value {
	c.TotalOrder = c.TotalOrder && x.DType.Is(array.Float)
	if !x.DType.Is(array.Complex) || c.Direction == ir.EQ || c.Direction == ir.NE {
		return b.Op(ir.Compare, c, x, y)
	}
	byPart := func(part ir.Kind, direction ir.Direction) *ir.Value {
		return b.Compare(direction, b.Apply(part, x), b.Apply(part, y))
	}
	return b.Apply(ir.Select, byPart(ir.Real, ir.EQ), byPart(ir.Imag, c.Direction), byPart(ir.Real, c.Direction))
}
