package inspect

import (
	"cmp"
	"slices"

	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/base/isa"
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/kernel/fuse"
	"github.com/weft/weft/internal/kernel/kir"
	"github.com/weft/weft/internal/kernel/plan"
)

// Work is what one run of a kernel does. A figure is 0 if it is not known.
type Work struct {
	// FLOPs counts two for each term of a product, and one for each element of any other op on floats.
	FLOPs float64
	// Bytes counts each byte that is read, and each that is written, once. Temporaries within the kernel do not count.
	Bytes float64
	// AtMost says that a length is known only at run time, and the figures are for its bound.
	AtMost bool
}

func workOf(step *plan.Step, ops []fused) (w Work) {
	type use struct {
		*plan.Buffer
		write bool
	}
	touched := map[use]float64{}
	for _, n := range step.Nests {
		w.AtMost = w.AtMost || isLimited(n.Vars) || slices.ContainsFunc(n.Controls, func(c *kir.Control) bool { return isLimited(c.Vars) })
		for _, a := range n.Accesses {
			if b := n.Memory[a.Buffer]; b != nil && !b.IsLocal() {
				touched[use{b, a.Write}] += reach(n.Nest, a) * float64(n.Buffers[a.Buffer].Size)
			}
		}
	}
	for u, bytes := range touched {
		w.Bytes += min(bytes, float64(u.Bytes))
	}
	for _, op := range ops {
		if op.Kind == ir.While || op.Kind == ir.Case { // the data decide how much runs
			w.FLOPs = 0
			break
		}
		w.FLOPs += flops(op.Op, op.elements)
	}
	return w
}

func isLimited(vars []*kir.Atom) bool {
	return slices.ContainsFunc(vars, func(v *kir.Atom) bool { return v.Limit != nil })
}

// flops is the work for that many elements of op's result.
func flops(op *ir.Op, elements float64) float64 {
	switch {
	case op.Kind == ir.ParallelFor:
		var lane float64
		for _, inner := range op.Regions[0].Ops {
			if len(inner.Results) > 0 {
				lane += flops(inner, float64(inner.Results[0].Len()))
			}
		}
		return lane * float64(op.Lanes())
	case op.HasWords():
		return 2 * elements * float64(fuse.Terms(op)*multiplications(op.Regions[0]))
	case len(op.Args) == 0 || !op.Args[0].DType.Is(array.Float):
		return 0
	case op.Kind == ir.Dot || op.Kind == ir.Conv:
		return 2 * elements * float64(fuse.Terms(op))
	case op.Kind == ir.Reduce || op.Kind == ir.ReduceWindow:
		return elements * float64(fuse.Terms(op))
	case op.Kind == ir.Cumulative || op.Kind.Elementwise() && op.Kind != ir.Convert:
		return elements
	default:
		return 0
	}
}

// multiplications counts the products of narrow numbers in the term of a WordDot or WordConv.
func multiplications(term *ir.Region) (count int) {
	floats := 1
	for _, op := range term.Ops {
		switch form, isDot := op.Attr.(ir.LaneForm); {
		case op.Kind == ir.FMA:
			floats++
		case !isDot || op.Args[1].Is(ir.Constant): // it only widens a sum
		case isa.Dot(form) == isa.Shorts:
			count += 2
		default:
			count += 4
		}
	}
	return cmp.Or(count, floats)
}

// reach bounds the elements that an access touches, by the steps of the loops that its index depends on.
func reach(n *kir.Nest, a kir.Access) float64 {
	low, high := a.Index.Range()
	elements, span := 1.0, float64(high-low+1)
	loops, seen := map[*kir.Atom]bool{}, map[*kir.Node]bool{}
	index := func(x *kir.Index) {
		for _, t := range x.Terms {
			if t.Atom.IsVar() && !loops[t.Atom] {
				loops[t.Atom], elements = true, elements*float64(t.Atom.Steps())
			}
		}
	}
	var node func(*kir.Node)
	node = func(x *kir.Node) {
		switch {
		case seen[x]:
			return
		case x.Index != nil:
			x.Index.Visit(index, func(*kir.Node) {})
		case x.Op == kir.Param && x.Control.Kind == kir.While: // it may go anywhere
			elements = span
		}
		seen[x] = true
		x.Inputs(node)
	}
	a.Index.Visit(index, node)
	if n.Routine != nil && a.Write { // the index is that of a row
		return elements * float64(n.Routine.Count)
	}
	return min(elements, span)
}
