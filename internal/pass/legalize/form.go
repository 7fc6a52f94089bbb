package legalize

import (
	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/base/tuning"
	"github.com/weft/weft/internal/ir"
)

// isIllegal reports whether op is not in the form that the package's comment promises.
func isIllegal(op *ir.Op) bool {
	if len(op.Args) == 0 || len(op.Results) == 0 || isEmpty(op.Results[0]) {
		return false
	}
	x := op.Args[0]
	last := x.Rank() - 1
	switch op.Kind {
	case ir.Dot:
		return isHalf(x) || x.DType.Is(array.Float) && termsOf(x, op.Attr.(ir.DotSpec).LeftContract) > tuning.MaxDotTerms
	case ir.Conv:
		c := op.Attr.(ir.ConvSpec)
		return isHalf(x) || isPadded(c.Window) || c.BatchGroups > 1 || !c.ChannelsLast()
	case ir.Cumulative:
		return isHalf(x)
	case ir.Reduce:
		_, isMonoid := op.Regions[0].Monoid()
		return roundsToHalf(op) || isMonoid && termsOf(x, op.Axes()) > tuning.MaxReduceTerms
	case ir.ReduceWindow:
		return roundsToHalf(op) || isPadded(op.Attr.(ir.Window))
	case ir.Sort:
		positions := op.Args[len(op.Args)-1]
		return op.Axis() != last || positions.DType != array.Int32 || !isIotaAlong(positions, last)
	case ir.TopK:
		k := op.Attr.(ir.TopKSpec).K
		return x.DType != array.Uint32 || k > maxTopK || k*minTopKRatio > x.Shape[last]
	default:
		return false
	}
}

// roundsToHalf reports whether a reduction rounds to 16 bits after each term.
func roundsToHalf(op *ir.Op) bool {
	monoid, ok := op.Regions[0].Monoid()
	return ok && isHalf(op.Args[0]) && (monoid == ir.Add || monoid == ir.Mul)
}
