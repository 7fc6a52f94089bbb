package lower

import (
	"cmp"
	"slices"

	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/kernel/kir"
	"github.com/weft/weft/internal/kernel/live"
)

// openPad is a Pad whose operand ends at run-time lengths. It only surrounds its operand.
type openPad struct {
	x, fill, result *ir.Value
	inside          box           // where x goes
	lengths, counts []live.Length // of x, and of the margins after those
}

// openPadPieces lists the nests of an openPad. The operand goes first, since its vectors may run over into the margins.
func (l *Lowerer) openPadPieces(op *ir.Op) []builder {
	x, limits := op.Args[0], l.Limits[op]
	p := openPad{x, op.Args[1], op.Results[0], cornered(op.Attr.(ir.PadSpec).Low, x.Shape), limits.Piece, limits.Margin}
	builders := []builder{p.operand}
	for axis, dim := range p.result.Shape {
		low := p.inside.start[axis]
		builders = append(builders, p.margin(axis, 0, low, false)...)
		if end := low + x.Shape[axis]; p.lengths[axis].Of == nil {
			builders = append(builders, p.margin(axis, end, dim-end, false)...)
		} else {
			builders = append(builders, p.margin(axis, low, dim-low, true)...)
		}
	}
	return builders
}

// limits gives those of a box that lies, along its first few axes, where the operand does.
func (p openPad) limits(n *nest, b box, few int) []*kir.Limit {
	limits := n.neededOf(b)
	for axis, own := range n.limitsOf(p.lengths, p.x.Shape)[:few] {
		limits[axis] = cmp.Or(own, limits[axis])
	}
	return limits
}

func (p openPad) operand(n *nest) {
	inner := n.overLimited(p.x.Shape, p.limits(n, p.inside, p.x.Rank())).axes
	n.store(p.result, n.point(p.result.Shape, n.place(p.inside, inner)).flat, n.at(p.x, inner))
}

// margin fills so many elements along an axis from start on, or from the operand's length after that.
// The margins of earlier axes have filled its corners.
func (p openPad) margin(axis, start, size int, afterLength bool) []builder {
	if size == 0 {
		return nil
	}
	later := p.result.Shape[axis+1:]
	b := cornered(slices.Concat(p.inside.start[:axis], []int{start}, make([]int, len(later))), slices.Concat(p.x.Shape[:axis], []int{size}, later))
	return []builder{func(n *nest) {
		limits, shift := p.limits(n, b, axis), n.At(0)
		if afterLength {
			limits[axis] = &kir.Limit{Length: n.scalar(p.counts[axis].Of), Kind: kir.Exact, Bound: size}
			shift = n.Clamped(n.scalar(p.lengths[axis].Of), p.x.Shape[axis])
		}
		axes := n.place(b, n.overLimited(b.size, limits).axes)
		axes[axis] = n.Plus(axes[axis], 1, shift)
		n.store(p.result, n.point(p.result.Shape, axes).flat, n.scalar(p.fill))
	}}
}
