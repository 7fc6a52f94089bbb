package autodiff

import (
	"slices"

	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/ir"
)

func init() { rules[ir.ParallelFor] = rule{push: pushMap, pull: pullMap} }

// parallelFor emits a map whose body is given the lane's index and then its row of each of xs.
func (d deriver) parallelFor(lanes int, xs []*ir.Value, body func(params []*ir.Value) []*ir.Value) []*ir.Value {
	return d.overRows(&ir.Op{Kind: ir.ParallelFor, Attr: ir.Lanes(lanes)}, xs, body)
}

// overRows is parallelFor for an op like this one, which may be a Replicate.
func (d deriver) overRows(like *ir.Op, xs []*ir.Value, body func(params []*ir.Value) []*ir.Value) []*ir.Value {
	rows := ir.Each(xs, func(x *ir.Value) array.Type { return array.Of(x.DType, x.Shape[1:]...) })
	return d.Emit(like.Kind, like.Attr, xs, d.Region(prepend(array.Of(array.Int32), rows), body))
}

func pushMap(s *site) (results, tangents []*ir.Value) {
	n := len(s.op.Args)
	return s.parted(s.overRows(s.op, slices.Concat(s.x[:n], only(s.dx, s.active[:n])), func(p []*ir.Value) []*ir.Value {
		rows, _ := spread(p[1+n:], s.active[:n])
		return s.pushRegion(s.op.Regions[0], p[:1+n], prepend(nil, rows))
	}))
}

func pullMap(s *site) ([]*ir.Value, reversal) {
	n, lane := len(s.op.Args), s.deriver
	worthDeferring := func(*ir.Op) bool { return false } // replicas keep their products to themselves
	lane.budget /= float64(s.op.Results[0].Shape[0])
	var varying []bool
	if s.op.Kind == ir.ParallelFor {
		lane.inMap, worthDeferring = true, worthDeferringInMap
		s.totals = summedIn(s)
		lane.totals, lane.lanes = s.totals, s.op.Lanes()
		varying = slices.Concat(ir.Repeat(true, 1+n), make([]bool, len(s.captured())))
	}
	j := lane.join(s.closed(s.op.Regions[0]), prepend(false, s.active), s.wanted, varying, 1+n, worthDeferring)
	j.store(j.whenCheap(ir.Repeat(true, len(j.inputs)), true))
	outputs := s.overRows(s.op, s.x[:n], func(p []*ir.Value) []*ir.Value {
		results, residuals := j.forward(s.IR(), slices.Concat(p, s.captured()))
		return slices.Concat(results, residuals)
	})
	results, residuals := outputs[:len(j.results)], outputs[len(j.results):]

	given := slices.Concat(present(j.grads[1:1+n]), j.summed())
	return results, func(cts []*ir.Value, sums *cotangents) {
		xs := slices.Concat(s.x[:n], residuals, s.filled(only(cts, s.wanted), only(results, s.wanted)))
		grads, operands := spread(s.overRows(s.op, xs, func(p []*ir.Value) []*ir.Value {
			inputs, rest := slices.Concat(p[:1+n], s.captured()), p[1+n:]
			grads, operands := j.backward(s.IR(), inputs, rest[:len(residuals)], rest[len(residuals):], make([]*ir.Value, len(j.sums)))
			return slices.Concat(s.summedWithin(s.filled(only(grads[1:], given), only(inputs[1:], given)), len(only(j.sums, j.summed()))), operands)
		}), given)
		for i := n; i < len(grads); i++ {
			if grads[i] != nil {
				grads[i] = s.sumOfRows(grads[i])
			}
		}
		sums.addAll(s.inputs, grads)
		sums.addProducts(j.products, prepend(nil, s.inputs), operands)
	}
}
