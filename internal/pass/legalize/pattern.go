package legalize

import "github.com/weft/weft/internal/ir"

// A pattern recognises an expression in a combiner or a comparator.
type pattern func(*ir.Value) bool

// commuted matches a binary op whose operands match in either order.
func commuted(kind ir.Kind, p, q pattern) pattern {
	return func(v *ir.Value) bool {
		return v.Is(kind) && (p(v.Op.Args[0]) && q(v.Op.Args[1]) || p(v.Op.Args[1]) && q(v.Op.Args[0]))
	}
}

// compares matches the comparison of x with y, however it is written.
func compares(c ir.Comparison, x, y *ir.Value) pattern {
	mirrored := c
	mirrored.Direction = c.Direction.Mirrored()
	return func(v *ir.Value) bool {
		if !v.Is(ir.Compare) {
			return false
		}
		args := v.Op.Args
		return v.Op.Attr == c && args[0] == x && args[1] == y || v.Op.Attr == mirrored && args[0] == y && args[1] == x
	}
}

func selects(pred pattern, x, y *ir.Value) pattern {
	return func(v *ir.Value) bool {
		return v.Is(ir.Select) && v.Op.Args[1] == x && v.Op.Args[2] == y && pred(v.Op.Args[0])
	}
}

// isIotaAlong reports whether each element of v is its own index along the axis, converted to v's type.
func isIotaAlong(v *ir.Value, axis int) bool {
	return v.Is(ir.Iota) && v.Op.Attr.(ir.IotaSpec).Axis == axis
}
