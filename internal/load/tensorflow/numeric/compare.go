package numeric

import (
	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/ir/compose"
	"github.com/weft/weft/internal/load/tensorflow/node"
)

func init() {
	for name, direction := range map[string]ir.Direction{
		"Equal": ir.EQ, "NotEqual": ir.NE, "Less": ir.LT, "LessEqual": ir.LE, "Greater": ir.GT, "GreaterEqual": ir.GE,
	} {
		define(name, func(n *node.Node) single {
			lenient := n.Defines("incompatible_shape_error") && !n.Bool("incompatible_shape_error")
			return func(s site, in values) value {
				if lenient && !s.broadcasts(s.dims(in[0]), s.dims(in[1])) {
					return s.Constant(compose.Number(direction == ir.NE, array.Bool))
				}
				return s.Test(direction, in[0], in[1])
			}
		})
	}
	define("ApproximateEqual", func(n *node.Node) single {
		tolerance := n.Float("tolerance")
		return func(s site, in values) value { return s.Le(s.Abs(s.Apply(ir.Sub, in...)), tolerance) }
	})
	unary("ToBool", func(b calc, x value) value {
		if x.Rank() == 0 {
			return b.Ne(x, 0)
		}
		return b.Constant(compose.Number(x.Len() > 0, array.Bool))
	})
}
