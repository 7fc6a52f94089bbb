// Package lower turns each op whose results are stored into loop nests of kernel IR.
//
// Everything comes down to one question: what is the element of this value at this
// index? A stored value answers with a load, a view by changing the index, and
// any other op by asking its operands.
package lower

import (
	"slices"

	"github.com/weft/weft/internal/base/fault"
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/kernel/elementwise"
	"github.com/weft/weft/internal/kernel/fuse"
	"github.com/weft/weft/internal/kernel/kir"
	"github.com/weft/weft/internal/kernel/live"
)

// Nest is a loop nest over the memory of values.
type Nest struct {
	*kir.Nest
	// Values holds the value that each of the nest's buffers is, or nil for a table.
	Values []*ir.Value
	// Dense lists the vectors of which the nest touches only the live elements.
	Dense []*ir.Value
}

// Copy says that To starts out with the bytes of From.
type Copy struct{ To, From *ir.Value }

// Lowerer lowers the ops of one function, in program order.
type Lowerer struct {
	*fuse.Placement
	// extents holds, for a stored value, the run-time length along each axis that has one.
	extents map[*ir.Value][]*ir.Value
}

// New returns a Lowerer for a function that is placed so.
func New(p *fuse.Placement) *Lowerer { return &Lowerer{p, map[*ir.Value][]*ir.Value{}} }

// Op returns the copies and then the nests that compute op's stored results. op is
// not scheduled and is no host call.
func (l *Lowerer) Op(op *ir.Op) (copies []Copy, nests []*Nest) {
	if op.Kind == ir.Constant || op.Kind == ir.Folded || l.IsFree(op) || !slices.ContainsFunc(op.Results, l.isWritten) {
		return nil, nil
	}
	if fuse.IsCopy(op) {
		return []Copy{{op.Results[0], op.Args[0]}}, nil
	}
	for i, x := range op.Args {
		if l.IsSink(op, i) || i < len(fuse.Targets(op)) {
			copies = append(copies, Copy{l.memoryOf(op.Results[i]), l.memoryOf(x)})
		}
	}
	for _, build := range l.builders(op) {
		nests = append(nests, l.nest(op, build))
	}
	return copies, nests
}

func (l *Lowerer) isWritten(v *ir.Value) bool { return l.Stored(v) && v.Len() > 0 }

// A builder fills in one nest.
type builder func(n *nest)

func (l *Lowerer) builders(op *ir.Op) []builder {
	tiny := op.Results[0].Len() <= fuse.UnrolledElements
	switch op.Kind {
	case ir.Pad, ir.Concat:
		if l.Limits[op].Margin != nil {
			return l.openPadPieces(op)
		}
		if tiny {
			return []builder{(*nest).unrolled}
		}
		return l.pieces(op)
	case ir.DynamicUpdateSlice:
		return l.pieces(op)
	case ir.Scatter:
		if op.Args[len(op.Args)-1].Len() == 0 {
			return nil
		}
		return []builder{(*nest).scatter}
	case ir.While, ir.Case:
		return []builder{(*nest).unrolled}
	case ir.ParallelFor:
		return []builder{(*nest).lanes}
	case ir.Cumulative:
		return []builder{(*nest).cumulative}
	case ir.Compact:
		return []builder{(*nest).compact}
	case ir.Unpad, ir.Repad:
		return denseCopy(op)
	case ir.Sort:
		return []builder{(*nest).sort}
	case ir.TopK:
		return []builder{(*nest).topK}
	default:
		return l.withSiblings(fuse.Part{Op: op}, (*nest).plain)
	}
}

// nest builds a nest with as few divisions in its indices as it can.
func (l *Lowerer) nest(op *ir.Op, build builder) *Nest {
	n := l.refined(op, build, false)
	if n.Quotients() != nil && n.mayBeFlat && n.Controls == nil {
		// A divisor that straddles two axes splits neither of their loops, but may split one loop over both.
		if flat := l.refined(op, build, true); flat.Quotients() == nil {
			n = flat
		}
	}
	n.Collapse()
	for i, v := range n.values {
		n.Buffers[i].Partial = slices.Contains(n.dense, v)
	}
	return &Nest{n.Nest, append(n.values, make([]*ir.Value, len(n.Buffers)-len(n.values))...), n.dense}
}

// refined builds a nest, and again with its loops split for as long as that rids its indices of divisions.
func (l *Lowerer) refined(op *ir.Op, build builder, isFlat bool) *nest {
	const rounds = 4
	splits := map[axisOf][]int{}
	for round := 1; ; round++ {
		n := newNest(l, op, splits)
		n.isFlat = isFlat
		build(n)
		n.Trace()
		if round == rounds || !n.refine() {
			return n
		}
	}
}

// CopyNest returns the nest that copies that many bytes from its buffer 1 to its buffer 0.
func CopyNest(bytes int) *kir.Nest {
	element := kir.Element{Type: kir.I32, Size: min(4, bytes&-bytes)}
	n := &kir.Nest{Builder: kir.NewBuilder()}
	to, from := n.Buffer(element), n.Buffer(element)
	n.Vars = []*kir.Atom{n.Var(bytes / element.Size)}
	at := n.Of(n.Vars[0])
	n.Stores = []kir.Store{{Buffer: to, Index: at, Value: n.Load(from, at)}}
	n.Trace()
	n.Collapse()
	return n
}

// ElementCopy is a CopyNest without a loop, for that many elements.
func ElementCopy(element kir.Element, count int) *kir.Nest {
	n := &kir.Nest{Builder: kir.NewBuilder()}
	to, from := n.Buffer(element), n.Buffer(element)
	for i := range count {
		n.Stores = append(n.Stores, kir.Store{Buffer: to, Index: n.At(i), Value: n.Load(from, n.At(i))})
	}
	n.Trace()
	return n
}

// LimitedCopy returns the nest that copies some prefixes of an array like v, for op. Its buffers 0 and 1 are as in CopyNest, and are no values.
func (l *Lowerer) LimitedCopy(op *ir.Op, v *ir.Value, lengths []live.Length) *Nest {
	return l.nest(op, func(n *nest) {
		element := elementwise.ElementOf(v.DType)
		to, from := n.Buffer(element), n.Buffer(element)
		at := n.overLimited(v.Shape, n.limitsOf(lengths, v.Shape)).flat
		n.Stores = []kir.Store{{Buffer: to, Index: at, Value: n.Load(from, at)}}
	})
}

func unsupported(op *ir.Op, where string) *fault.Error {
	return op.Fault(fault.ErrUnsupported, "the native back end cannot run this op %s", where)
}
