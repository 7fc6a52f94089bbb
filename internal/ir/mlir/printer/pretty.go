package printer

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/ir/mlir/syntax"
)

// pretty writes op in a syntax of its own, if it is one of the common ops that have one.
func (p *printer) pretty(op *ir.Op) bool {
	name, args := syntax.OpName(op.Kind), join(op.Args, p.name)
	switch op.Kind {
	case ir.Constant:
		p.printf("%s %s", name, p.constant(op.Literal()))
	case ir.Iota:
		p.printf("%s dim = %d : %s", name, op.Attr.(ir.IotaSpec).Axis, types(op.Results))
	case ir.Call:
		p.printf("%s %s(%s) : %s", name, p.symbol(op.Callee()), args, signature(op))
	case ir.Compare:
		comparison := op.Attr.(ir.Comparison)
		if comparison.TotalOrder {
			args += ", TOTALORDER"
		}
		p.printf("%s %v, %s : %s", name, comparison.Direction, args, signature(op))
	case ir.TopK:
		p.printf("%s(%s, k = %d) : %s -> (%s)", name, args, op.Attr.(ir.TopKSpec).K, types(op.Args), types(op.Results))
	default:
		suffix, ok := keywords(op)
		if p.wantsHighest(op) {
			suffix += ", precision = [HIGHEST, HIGHEST]"
		}
		switch {
		case !ok:
			return false
		case strings.HasPrefix(name, "chlo."):
			p.printf("%s %s : %s -> %s", name, args, types(op.Args), types(op.Results))
		case op.Kind.Elementwise() && op.Args[0].Equal(op.Results[0].Type) && op.Kind != ir.Select && op.Kind != ir.IsFinite:
			p.printf("%s %s%s : %s", name, args, suffix, types(op.Results))
		default:
			p.printf("%s %s%s : %s", name, args, suffix, signature(op))
		}
	}
	return true
}

func list(ints []int) string { return "[" + join(ints, strconv.Itoa) + "]" }

// keywords spells what follows the operands of an op with the usual syntax.
func keywords(op *ir.Op) (string, bool) {
	switch op.Kind {
	case ir.Reshape, ir.Bitcast, ir.DynamicUpdateSlice:
		return "", true
	case ir.Transpose:
		return ", dims = " + list(op.Permutation()), true
	case ir.Reverse:
		return ", dims = " + list(op.Axes()), true
	case ir.DynamicSlice:
		return ", sizes = " + list(op.Attr.(ir.Shape)), true
	case ir.Concat:
		return fmt.Sprintf(", dim = %d", op.Axis()), true
	}
	switch attr := op.Attr.(type) {
	case ir.Precision:
		return fmt.Sprintf(", format = e%dm%d", attr.ExponentBits, attr.MantissaBits), true
	case ir.BroadcastSpec:
		return ", dims = " + list(attr.Axes), true
	case ir.PadSpec:
		return fmt.Sprintf(", low = %s, high = %s, interior = %s", list(attr.Low), list(attr.High), list(attr.Interior)), true
	case ir.SliceSpec:
		return " [" + join(ir.Axes(len(attr.Start)), func(i int) string {
			return strings.TrimSuffix(fmt.Sprintf("%d:%d:%d", attr.Start[i], attr.Limit[i], attr.Stride[i]), ":1")
		}) + "]", true
	case ir.DotSpec:
		text := fmt.Sprintf(", contracting_dims = %s x %s", list(attr.LeftContract), list(attr.RightContract))
		if len(attr.LeftBatch) > 0 {
			text = fmt.Sprintf(", batching_dims = %s x %s%s", list(attr.LeftBatch), list(attr.RightBatch), text)
		}
		return text, true
	}
	return "", op.Kind.Elementwise()
}
