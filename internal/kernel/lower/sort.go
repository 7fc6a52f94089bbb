package lower

import (
	"slices"

	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/kernel/elementwise"
	"github.com/weft/weft/internal/kernel/fuse"
	"github.com/weft/weft/internal/kernel/kir"
)

// routine starts the nest of an op whose last result lists positions along the last axis of its operands.
func (n *nest) routine(kind kir.RoutineKind) (row func(*kir.Index) point) {
	op, last := n.root, len(n.root.Results)-1
	if slices.ContainsFunc(op.Results[:last], n.Stored) {
		panic(unsupported(op, "in this form"))
	}
	x, positions := op.Args[0], op.Results[last]
	axis := x.Rank() - 1
	row = n.rows(x.Shape, axis)
	n.Routine = &kir.Routine{
		Kind: kind, Var: n.Var(x.Shape[axis]), Count: positions.Shape[axis],
		Buffer: n.buffer(positions), Start: n.point(positions.Shape, row(n.At(0)).axes).flat,
	}
	n.covered++ // a row is read whole
	return row
}

func (n *nest) topK() {
	row := n.routine(kir.TopByKey)
	n.Routine.Key = n.element(n.root.Args[0], row(n.Of(n.Routine.Var)))
}

func (n *nest) sort() {
	op, row := n.root, n.routine(kir.SortByKey)
	r := n.Routine
	here := row(n.Of(r.Var))
	switch {
	case !fuse.SortsByKey(op):
		r.Kind, r.Other = kir.SortByTest, n.Var(r.Count)
		var args []*kir.Node
		for _, x := range op.Args {
			args = append(args, n.element(x, here), n.element(x, row(n.Of(r.Other))))
		}
		r.Key = n.call(op.Regions[0], args)[0]
	case r.Count > fuse.RankedRow:
		r.Key = n.element(op.Args[0], here)
	default:
		n.Routine = nil
		n.rank(r, row)
	}
}

// rank sorts a short row without branches: each position goes where the number of keys before it says.
func (n *nest) rank(r *kir.Routine, row func(*kir.Index) point) {
	keys, other := n.root.Args[0], n.Var(r.Count)
	r.Var.Ordered = true // if keys are undefined, nothing keeps two positions apart
	n.Vars = append(n.Vars, r.Var)
	mine, position := n.element(keys, row(n.Of(r.Var))), n.Value(kir.I32, n.Of(r.Var))
	before := n.monoid(ir.Add, array.Int32, []*kir.Atom{other}, func() *kir.Node {
		theirs := n.element(keys, row(n.Of(other)))
		less := elementwise.Apply(n.Builder, ir.Compare, ir.Comparison{Direction: ir.LT}, keys.DType, theirs, mine)
		tie := n.Apply(kir.And, n.Apply(kir.Eq, theirs, mine), n.Apply(kir.Lt, n.Value(kir.I32, n.Of(other)), position))
		return elementwise.Apply(n.Builder, ir.Convert, ir.ElementType(array.Int32), array.Bool, n.Apply(kir.Or, less, tie))
	})
	n.Stores = []kir.Store{{Buffer: r.Buffer, Index: n.Plus(r.Start, 1, n.Clamped(before, r.Count-1)), Value: position}}
}
