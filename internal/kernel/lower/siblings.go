package lower

import (
	"maps"

	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/kernel/fuse"
	"github.com/weft/weft/internal/kernel/kir"
)

// withSiblings returns the nests that store a part: alone if it has no siblings, and their joint nest if it is the last of them.
func (l *Lowerer) withSiblings(part fuse.Part, alone ...builder) []builder {
	switch parts := l.Siblings(part); {
	case parts == nil:
		return alone
	case parts[len(parts)-1] == part:
		return []builder{func(n *nest) { n.siblings(parts) }}
	default:
		return nil
	}
}

// siblings is the nest that stores several parts of one shape.
func (n *nest) siblings(parts []fuse.Part) {
	shape := parts[0].Value().Shape
	at := n.overElements(shape, n.needed(shape))
	n.stoppingWithAll(parts, func(part fuse.Part) {
		v := part.Op.Results[0]
		if part.Op.Kind == ir.Concat {
			n.store(v, n.point(v.Shape, n.place(boxOf(part), at.axes)).flat, n.element(part.Value(), at))
		} else {
			n.store(v, at.flat, n.pointwise(part.Op, at))
		}
	})
	for _, part := range parts {
		if part.Op.Kind != ir.Concat {
			n.noteExtents(part.Value(), at.axes)
		}
	}
}

// stoppingWithAll calls store for each part, and lets a loop stop at an Extent only if every part is undefined past it.
func (n *nest) stoppingWithAll(parts []fuse.Part, store func(fuse.Part)) {
	var common map[*kir.Atom]*ir.Value
	for i, part := range parts {
		store(part)
		if i == 0 {
			common = maps.Clone(n.lengths)
		}
		maps.DeleteFunc(common, func(v *kir.Atom, length *ir.Value) bool { return n.lengths[v] != length })
		for v := range n.lengths {
			v.Limit = nil
		}
		clear(n.lengths)
		if len(common) > 0 {
			clear(n.known) // so that the next part meets the Extents of what it shares
		}
	}
	for _, v := range n.Vars {
		if length := common[v]; length != nil {
			n.limit(n.Of(v), length)
		}
	}
}
