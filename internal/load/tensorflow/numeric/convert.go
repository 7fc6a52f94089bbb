package numeric

import (
	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/load/tensorflow/node"
)

func init() {
	define("Cast", func(n *node.Node) single {
		to := n.DType("DstT")
		if n.Bool("Truncate") && to.Is(array.Inexact) && n.DType("SrcT").Is(array.Inexact) {
			n.Refuse("Truncate")
		}
		return func(s site, in values) value { return s.Convert(in[0], to) }
	})
	define("Bitcast", func(n *node.Node) single {
		to := n.DType("type")
		return func(s site, in values) value {
			if in[0].DType == to {
				return in[0]
			}
			return s.Op(ir.Bitcast, ir.ElementType(to), in[0])
		}
	})
	typed("Complex", "Tout", func(s site, in values) value { return s.DoAll(ir.Complex, in) })
	typed("Real", "Tout", func(s site, in values) value { return s.Apply(ir.Real, in[0]) })
	typed("Imag", "Tout", func(s site, in values) value { return s.Apply(ir.Imag, in[0]) })
	typed("ComplexAbs", "Tout", func(s site, in values) value { return s.Abs(in[0]) })
	typed("Angle", "Tout", func(s site, in values) value {
		return s.Apply(ir.Atan2, s.Apply(ir.Imag, in[0]), s.Apply(ir.Real, in[0]))
	})
}
