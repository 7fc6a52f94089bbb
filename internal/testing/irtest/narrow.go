package irtest

import (
	"math"
	"math/rand/v2"
	"slices"

	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/ir"
)

// Narrow returns a random program with one Dot or Conv of narrow operands, and inputs for it.
// The operands are integers, 16-bit floats or quantised floats, spelled as importers spell them, and their codes are often extreme.
// Float operands are scaled so that the sum of the terms' magnitudes stays small, and any order of evaluation passes Compare.
func Narrow(seed uint64) (*ir.Func, []*array.Array) {
	g := &generator{Builder: ir.NewBuilder(), rand: rand.New(rand.NewPCG(seed, 1))}
	g.entry = g.Current()
	kind, attr, left, right := ir.Dot, ir.Attr(nil), narrowOperand{}, narrowOperand{}
	if g.chance(3) {
		kind = ir.Conv
		attr, left, right = g.narrowConv()
	} else {
		attr, left, right = g.narrowDot()
	}
	right.isConstant = !g.chance(3)
	terms := array.Count(ir.Pick(right.shape, right.summed))
	left.size, right.size = 1, 16/float64(terms)

	var x, y *ir.Value
	switch style := g.rand.IntN(8); {
	case style < 2:
		x, y = g.centred(left, array.Int32), g.centred(right, array.Int32)
	case style < 6:
		if style >= 4 && kind == ir.Dot {
			block := oneOf(g, 8, 16, 32, 32, 64, 256)
			left.block, right.block, left.isSymmetric = block, block*oneOf(g, 1, 1, 2), !g.chance(6)
		}
		x, y = g.dequantised(left), g.dequantised(right)
	default:
		x, right.block = g.numbers(left, array.Float32), oneOf(g, 0, 0, 4, 16, 32, 128)
		if y = g.dequantised(right); g.chance(2) {
			y = g.Convert(g.numbers(right, oneOf(g, array.Float16, array.BFloat16)), array.Float32)
		}
	}
	if d, isDot := attr.(ir.DotSpec); isDot && g.chance(6) {
		x, y = y, x
		attr = d.Swapped()
	}
	results := []*ir.Value{g.Op(kind, attr, x, y)}
	if total := results[0]; g.chance(2) {
		bias := g.numbers(narrowOperand{shape: total.Shape[total.Rank()-1:], size: 9, isConstant: true}, total.DType)
		results[0] = g.Apply(ir.Max, g.Apply(ir.Add, total, g.Broadcast(bias, total.Shape, []int{total.Rank() - 1})), g.Full(total.Type, 0))
	}
	if g.chance(4) {
		results = append(results, g.rowOf(y))
	}
	if kind == ir.Conv && g.chance(3) {
		results = append(results, g.Slide(ir.Max, x, g.sliding(x.Shape, left.summed[1:], false)))
	}
	return g.Finish("main", results...), g.inputs
}

// narrowOperand describes an operand of a product.
type narrowOperand struct {
	shape []int
	// summed lists the axes of the sum. Blocks lie along the first.
	summed []int
	// channel is an axis along which scales and zero points may differ, or -1.
	channel int
	// block is the length of a block that has a scale of its own, or 0.
	block int
	// size bounds the magnitude of the elements, as floats.
	size float64

	isConstant, isSymmetric bool
}

func (g *generator) narrowDot() (spec ir.DotSpec, left, right narrowOperand) {
	rows, columns := oneOf(g, 1, 1, 2, 4, 7, 13, 40), oneOf(g, 1, 3, 16, 33, 64, 100)
	terms := oneOf(g, 5, 30, 64, 96, 256, 512)
	if g.chance(25) { // long enough to be cut into blocks
		rows, columns, terms = min(rows, 26), min(columns, 33), oneOf(g, 2304, 8448)
	}
	left, right = narrowOperand{shape: []int{terms, rows}}, narrowOperand{shape: []int{terms, columns}}
	shared := 0
	if terms < 100 && g.chance(3) {
		shared = 1
		left.shape, right.shape = append(left.shape, 3), append(right.shape, 3)
	}
	isBatch := g.chance(2)
	arrange := func(o *narrowOperand, order []int) (batch []int) {
		places := ir.Inverse(order)
		o.shape, o.summed, o.channel = ir.Pick(o.shape, order), places[:1:1], places[1]
		if isBatch {
			return places[2 : 2+shared]
		}
		o.summed = slices.Concat(o.summed, places[2:])
		return nil
	}
	order := g.rand.Perm(2 + shared)
	if !g.chance(4) {
		order = []int{2, 1, 0}[1-shared:]
	}
	spec.LeftBatch, spec.RightBatch = arrange(&left, order), arrange(&right, g.rand.Perm(2+shared))
	spec.LeftContract, spec.RightContract = left.summed, right.summed
	return spec, left, right
}

func (g *generator) narrowConv() (spec ir.ConvSpec, left, right narrowOperand) {
	groups, in, out := 1, oneOf(g, 1, 3, 4, 10, 32), oneOf(g, 1, 8, 20, 48)
	switch g.rand.IntN(4) {
	case 0:
		groups, in, out = oneOf(g, 5, 16, 40), 1, oneOf(g, 1, 1, 2)
	case 1:
		groups = 2
	}
	image := []int{g.between(3, 9), g.between(3, 9)}[:oneOf(g, 1, 2, 2)]
	axes := ir.Axes(len(image) + 2)
	spec = ir.ConvSpec{Window: g.sliding(image, ir.Axes(len(image)), g.chance(3)), Input: axes, Kernel: axes, Output: axes, FeatureGroups: groups, BatchGroups: 1}
	left = narrowOperand{shape: slices.Concat([]int{g.between(1, 2), in * groups}, image), summed: axes[1:], channel: oneOf(g, -1, -1, -1, 0, 1)}
	return spec, left, narrowOperand{shape: slices.Concat([]int{out * groups, in}, spec.Size), summed: axes[1:]}
}

// stored makes a a constant or an input.
func (g *generator) stored(a *array.Array, isConstant bool) *ir.Value {
	if isConstant {
		return g.Constant(a)
	}
	g.inputs = append(g.inputs, a)
	return g.ParamOf(g.entry, a.Type)
}

// numbers makes an operand of any values within its size.
func (g *generator) numbers(o narrowOperand, dtype array.DType) *ir.Value {
	a := array.New(array.Of(dtype, o.shape...))
	for i := range a.Len() {
		a.SetFloat(i, o.size*(2*g.rand.Float64()-1))
	}
	return g.stored(a, o.isConstant)
}

// integers makes an array of numbers from low to high: all at one end, all at either, or any.
func (g *generator) integers(t array.Type, low, high int) *array.Array {
	a, mode := array.New(t), g.rand.IntN(6)
	for i := range a.Len() {
		a.SetFloat(i, float64([]int{low, high, oneOf(g, low, high), g.between(low, high)}[min(mode, 3)]))
	}
	return a
}

// codes makes an operand's codes, and gives their range.
func (g *generator) codes(o narrowOperand) (codes *ir.Value, low, high int) {
	last := len(o.shape) - 1
	if !o.isSymmetric && o.shape[last]%2 == 0 && g.chance(3) {
		pairs := append(ir.With(o.shape, last, o.shape[last]/2), 2)
		packed := g.stored(g.integers(array.Of(array.Uint8, pairs[:last+1]...), 0, 255), o.isConstant)
		shifts := g.Broadcast(g.Constant(array.From([]uint8{0, 4}, 2)), pairs, []int{last + 1})
		both := g.Apply(ir.ShiftRightLogical, g.Broadcast(packed, pairs, ir.Axes(last+1)), shifts)
		return g.Reshape(g.Apply(ir.And, both, g.Full(both.Type, 15)), o.shape...), 0, 15
	}
	// The ranges up to 64 and 65 lie on either side of where byte pairs would saturate.
	limits := oneOf(g, [2]int{-128, 127}, [2]int{-128, 127}, [2]int{-64, 64}, [2]int{-65, 63}, [2]int{-8, 7}, [2]int{-100, -40})
	dtype := array.Int8
	if !o.isSymmetric && g.chance(2) {
		dtype, limits = array.Uint8, oneOf(g, [2]int{0, 255}, [2]int{0, 255}, [2]int{0, 127}, [2]int{0, 15}, [2]int{200, 215})
	}
	return g.stored(g.integers(array.Of(dtype, o.shape...), limits[0], limits[1]), o.isConstant), limits[0], limits[1]
}

// coarse makes one number for the whole operand, for each channel or for each block, and spreads those over the operand.
func (g *generator) coarse(o narrowOperand, fill func(shape []int) *array.Array) *ir.Value {
	isConstant, axis := o.isConstant || g.chance(2), o.summed[0]
	switch {
	case o.block > 0 && o.shape[axis]%o.block == 0 && !g.chance(4):
		shape := ir.With(o.shape, axis, o.shape[axis]/o.block)
		fine := slices.Insert(slices.Clone(shape), axis+1, o.block)
		return g.Reshape(g.Broadcast(g.stored(fill(shape), isConstant), fine, ir.OtherAxes(len(fine), []int{axis + 1})), o.shape...)
	case o.channel >= 0 && g.chance(2):
		return g.Broadcast(g.stored(fill(o.shape[o.channel:o.channel+1]), isConstant), o.shape, []int{o.channel})
	}
	return g.Splat(g.stored(fill(nil), isConstant), o.shape)
}

// centred makes codes, at times less a zero point, in a wide type. Their magnitude is below 256.
func (g *generator) centred(o narrowOperand, dtype array.DType) *ir.Value {
	codes, low, high := g.codes(o)
	if o.isSymmetric || g.chance(3) {
		return g.Convert(codes, dtype)
	}
	zero := g.coarse(o, func(shape []int) *array.Array { return g.integers(array.Of(codes.DType, shape...), low, high) })
	wide := oneOf(g, array.Int32, dtype)
	return g.Convert(g.Apply(ir.Sub, g.Convert(codes, wide), g.Convert(zero, wide)), dtype)
}

// dequantised makes centred codes times scales of either sign, at times plus offsets.
func (g *generator) dequantised(o narrowOperand) *ir.Value {
	floats := func(size float64) func(shape []int) *array.Array {
		return func(shape []int) *array.Array {
			a := array.New(array.Of(array.Float32, shape...))
			for i := range a.Len() {
				a.SetFloat(i, math.Copysign(size*(1+g.rand.Float64())/2, float64(g.between(-1, 6))))
			}
			return a
		}
	}
	v := g.Apply(ir.Mul, g.centred(o, array.Float32), g.coarse(o, floats(o.size/256)))
	if !o.isSymmetric && g.chance(6) {
		v = g.Apply(oneOf(g, ir.Add, ir.Sub), v, g.coarse(o, floats(o.size/8)))
	}
	return v
}

// rowOf gathers one slice of x along its first axis, as a lookup in a table does.
func (g *generator) rowOf(x *ir.Value) *ir.Value {
	at := g.stored(array.Scalar(array.Int32, float64(g.rand.IntN(x.Shape[0]))), false)
	indexing := ir.Indexing{WindowAxes: ir.Axes(x.Rank() - 1), CollapsedAxes: []int{0}, IndexedAxes: []int{0}}
	return g.Op(ir.Gather, ir.GatherSpec{Indexing: indexing, Sizes: ir.With(x.Shape, 0, 1)}, x, at)
}
