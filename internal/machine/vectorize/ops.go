package vectorize

import (
	"math"

	"github.com/weft/weft/internal/kernel/kir"
	"github.com/weft/weft/internal/machine/mir"
)

// direct holds the machine op for each kernel op that has one for most types.
var direct = [...]mir.Op{
	kir.Add: mir.VAdd, kir.Sub: mir.VSub, kir.Mul: mir.VMul, kir.Div: mir.VDiv, kir.DivU: mir.VDivU,
	kir.MulWide: mir.VMulWide, kir.Sqrt: mir.VSqrt,
	kir.Min: mir.VMin, kir.Max: mir.VMax, kir.MinU: mir.VMinU, kir.MaxU: mir.VMaxU,
	kir.And: mir.VAnd, kir.Or: mir.VOr, kir.Xor: mir.VXor, kir.AndNot: mir.VAndNot,
	kir.Shl: mir.VShl, kir.ShrU: mir.VShr, kir.ShrS: mir.VSar,
	kir.Eq: mir.VEq, kir.Ne: mir.VNe, kir.Lt: mir.VLt, kir.Le: mir.VLe,
}

var roundings = [...]int{kir.Floor: mir.Down, kir.Ceil: mir.Up, kir.Trunc: mir.TowardZero, kir.RoundEven: mir.ToNearestEven}

func (e *Emitter) compute(n *kir.Node) Value {
	lane, wide := LaneOf(n.Type), n.Type.Bits() == 64
	switch n.Op {
	case kir.Const:
		if n.Type == kir.Bool {
			return e.constant(false, -n.Bits)
		}
		return e.constant(wide, n.Bits)
	case kir.Param:
		panic("vectorize: a loop's parameter is used outside it")
	case kir.Load:
		return e.load(n)
	case kir.IndexValue:
		return e.indexValue(n.Index, wide)
	case kir.FMA:
		return e.fma(n)
	case kir.LaneDot:
		if isZero(n.Args[2]) {
			return e.applyImm(mir.VDot, lane, int(n.Bits), e.Eval(n.Args[0]), e.Eval(n.Args[1]))
		}
		return e.AddTo(e.Eval(n.Args[2]), n)
	case kir.Neg:
		return e.apply(mir.VXor, lane, e.Eval(n.Args[0]), e.constant(wide, 1<<(n.Type.Bits()-1)))
	case kir.Floor, kir.Ceil, kir.Trunc, kir.RoundEven:
		return e.applyImm(mir.VRound, lane, roundings[n.Op], e.Eval(n.Args[0]))
	case kir.Sqrt:
		return e.apply(mir.VSqrt, lane, e.Eval(n.Args[0]))
	case kir.Shl, kir.ShrU, kir.ShrS:
		return e.shift(n)
	case kir.Eq, kir.Ne, kir.Lt, kir.Le:
		mask, inverted := e.test(n)
		if inverted {
			return e.logic(mir.VXor, mask, e.ones())
		}
		return mask
	case kir.Select:
		mask, inverted := e.test(n.Args[0])
		x, y := e.Eval(n.Args[1]), e.Eval(n.Args[2])
		if inverted {
			x, y = y, x
		}
		return e.choose(n.Type, mask, x, y)
	case kir.Bitcast, kir.Convert, kir.ZeroExtend, kir.FromHalf, kir.ToHalf:
		return e.cast(n)
	}
	if n.Op == kir.Add && n.Type == kir.I32 && isCount(n.Args[1]) { // A mask that is set is -1.
		return e.apply(mir.VSub, lane, e.Eval(n.Args[0]), e.resize(e.Eval(n.Args[1].Args[0]), false))
	}
	x, y := e.Eval(n.Args[0]), e.Eval(n.Args[1])
	switch {
	case n.Type == kir.Bool:
		return e.logic(direct[n.Op], x, y)
	case n.Type == kir.I64 && n.Op == kir.Mul:
		return e.multiply64(x, y)
	case n.Type == kir.I64 && n.Op >= kir.Min && n.Op <= kir.MaxU:
		return e.extreme64(n.Op, x, y)
	}
	return e.apply(direct[n.Op], lane, x, y)
}

// isCount reports whether n is a Bool that has been converted to an integer.
func isCount(n *kir.Node) bool {
	return n.Op == kir.Select && n.Args[1].Op == kir.Const && n.Args[1].Bits == 1 && isZero(n.Args[2])
}

// test evaluates a Bool, or its opposite if that is cheaper.
func (e *Emitter) test(n *kir.Node) (mask Value, inverted bool) {
	if n.Op < kir.Eq || n.Op > kir.Le || e.values[n.ID].Regs != nil {
		return e.Eval(n), false
	}
	t, x, y := n.Args[0].Type, e.Eval(n.Args[0]), e.Eval(n.Args[1])
	switch {
	case t == kir.Bool:
		return e.logic(mir.VXor, x, y), n.Op == kir.Eq
	case !t.IsFloat() && n.Op == kir.Ne:
		return e.apply(mir.VEq, LaneOf(t), x, y), true
	case !t.IsFloat() && n.Op == kir.Le:
		return e.apply(mir.VLt, LaneOf(t), y, x), true
	}
	return e.apply(direct[n.Op], LaneOf(t), x, y), false
}

func (e *Emitter) fma(n *kir.Node) Value {
	var args [3]Value
	flags := 0
	// The addend goes first, as it is the deep operand in a chain of sums.
	for _, i := range [3]int{2, 0, 1} {
		arg := n.Args[i]
		if arg.Op == kir.Neg {
			arg = arg.Args[0]
			flags ^= [3]int{mir.NegateProduct, mir.NegateProduct, mir.NegateAddend}[i]
		}
		args[i] = e.Eval(arg)
	}
	return e.applyImm(mir.VFMA, LaneOf(n.Type), flags, args[:]...)
}

func (e *Emitter) shift(n *kir.Node) Value {
	x, count, lane := e.Eval(n.Args[0]), n.Args[1], LaneOf(n.Type)
	by := func(op mir.Op, x Value) Value {
		if count.Op == kir.Const {
			return e.applyImm(op, lane, int(min(count.Bits, 64)), x)
		}
		return e.apply(op, lane, x, e.Eval(count))
	}
	if n.Op == kir.ShrS && n.Type == kir.I64 {
		sign := e.apply(mir.VLt, lane, x, e.constant(true, 0))
		return e.apply(mir.VXor, lane, by(mir.VShr, e.apply(mir.VXor, lane, x, sign)), sign)
	}
	return by(direct[n.Op], x)
}

func (e *Emitter) multiply64(x, y Value) Value {
	cross := func(p, q Value) Value { return e.apply(mir.VMulWide, mir.I64, e.applyImm(mir.VShr, mir.I64, 32, p), q) }
	high := e.applyImm(mir.VShl, mir.I64, 32, e.apply(mir.VAdd, mir.I64, cross(x, y), cross(y, x)))
	return e.apply(mir.VAdd, mir.I64, e.apply(mir.VMulWide, mir.I64, x, y), high)
}

func (e *Emitter) extreme64(op kir.Op, x, y Value) Value {
	p, q := x, y
	if op == kir.MinU || op == kir.MaxU {
		sign := e.constant(true, 1<<63)
		p, q = e.apply(mir.VXor, mir.I64, x, sign), e.apply(mir.VXor, mir.I64, y, sign)
	}
	if op == kir.Max || op == kir.MaxU {
		p, q = q, p
	}
	return e.choose(kir.I64, e.apply(mir.VLt, mir.I64, p, q), x, y)
}

func (e *Emitter) cast(n *kir.Node) Value {
	x := e.Eval(n.Args[0])
	halves := func(op mir.Op, x Value) Value {
		return e.like([]Value{x}, false, func(i int) mir.Value {
			if in := e.Instrs[x.Reg(i)]; op == mir.VPack && in.Op == mir.VExtend && in.Size == 2 {
				return in.Args[0]
			}
			return e.Pure(mir.Instr{Op: op, Size: 2, Args: [3]mir.Value{x.Reg(i)}})
		})
	}
	switch n.Op {
	case kir.Bitcast:
		return x
	case kir.ZeroExtend:
		return e.widen(x, mir.Instr{Op: mir.VExtend, Lane: mir.I64, Size: 4})
	case kir.FromHalf:
		return halves(mir.VFromHalf, halves(mir.VPack, x))
	case kir.ToHalf:
		return halves(mir.VExtend, halves(mir.VToHalf, x))
	}
	return e.convert(x, LaneOf(n.Args[0].Type), LaneOf(n.Type))
}

// quotient divides lanes that are not negative. The half keeps an exact multiple from rounding down.
func (e *Emitter) quotient(x Value, divisor int) Value {
	reciprocal := 1 / float64(divisor)
	scaled := e.apply(mir.VFMA, mir.F64, e.convert(x, mir.I32, mir.F64),
		e.constant(true, math.Float64bits(reciprocal)), e.constant(true, math.Float64bits(reciprocal/2)))
	return e.convert(scaled, mir.F64, mir.I32)
}
