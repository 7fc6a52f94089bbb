package compose

import (
	"math"
	"slices"

	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/base/fault"
	"github.com/weft/weft/internal/ir"
)

// The generator is Threefry, and a key is uint32[2]. Counters and distributions are laid out so as to give JAX's numbers.

// threefry encrypts pairs of counters with a user's key.
func (b Builder) threefry(key, x, y *ir.Value) (_, _ *ir.Value) {
	if !key.Equal(array.Of(array.Uint32, 2)) {
		fail("needs one key, uint32[2]: make it with NewKey, and draw from several under Vmap")
	}
	k0, k1 := b.Expr(key).Slice(0, 0, 1).Reshape(), b.Expr(key).Slice(0, 1, 2).Reshape()
	first, second := Threefry(k0, k1, b.Expr(x), b.Expr(y))
	return first.Value, second.Value
}

// blocks encrypts the row-major position of each element of a shape.
func (b Builder) blocks(key *ir.Value, shape []int) (_, _ *ir.Value) {
	t := array.Of(array.Uint32, slices.Clone(shape)...)
	if err := t.Check(); err != nil {
		panic(err)
	}
	if uint64(t.Len()) > math.MaxUint32 {
		fault.Raise(fault.ErrLimit, "one draw gives fewer than 2³² numbers")
	}
	return b.threefry(key, b.Full(t, 0), b.Reshape(b.Iota(array.Of(array.Uint32, t.Len()), 0), t.Shape...))
}

// SplitKey derives n keys, as uint32[n,2].
func (b Builder) SplitKey(key *ir.Value, n int) *ir.Value {
	x, y := b.blocks(key, []int{n})
	return b.Join(-1, []*ir.Value{x, y}, true)
}

// SplitKeyInTwo derives two keys.
func (b Builder) SplitKeyInTwo(key *ir.Value) (_, _ *ir.Value) {
	both := b.Split(b.SplitKey(key, 2), 0, 2)
	return b.Reshape(both[0], 2), b.Reshape(both[1], 2)
}

// FoldIn derives a key from another and the low 32 bits of an integer.
func (b Builder) FoldIn(key, data *ir.Value) *ir.Value {
	Require(data.DType, array.Integer)
	if data.Rank() != 0 {
		fail("needs an integer scalar")
	}
	x, y := b.threefry(key, b.Scalar(array.Uint32, 0), b.Convert(data, array.Uint32))
	return b.Join(0, []*ir.Value{x, y}, true)
}

// UnsignedOfSize is the unsigned integer type of 1, 2, 4 or 8 bytes.
func UnsignedOfSize(bytes int) array.DType {
	return [...]array.DType{1: array.Uint8, 2: array.Uint16, 4: array.Uint32, 8: array.Uint64}[bytes]
}

// Bits draws unsigned integers, all equally likely.
func (b Builder) Bits(key *ir.Value, dtype array.DType, shape []int) *ir.Value {
	Require(dtype, array.Unsigned)
	x, y := b.blocks(key, shape)
	if dtype == array.Uint64 {
		return b.Or(b.Do(ir.ShiftLeft, b.Convert(x, dtype), 32), b.Convert(y, dtype))
	}
	return b.Convert(b.Xor(x, y), dtype)
}

var mantissaBits = map[array.DType]int{array.Float16: 10, array.BFloat16: 7, array.Float32: 23, array.Float64: 52}

// Uniform draws from [0, 1), by filling the mantissa of a number in [1, 2).
func (b Builder) Uniform(key *ir.Value, dtype array.DType, shape []int) *ir.Value {
	Require(dtype, array.Float)
	word, drawn := UnsignedOfSize(dtype.Size()), dtype.Size()
	if mantissaBits[dtype] < 8 {
		drawn = 1
	}
	bits := b.Convert(b.Bits(key, UnsignedOfSize(drawn), shape), word)
	mantissa := b.Do(ir.ShiftRightLogical, bits, float64(8*drawn-mantissaBits[dtype]))
	one := b.Constant(array.ScalarBits(word, array.Scalar(dtype, 1).Bits(0)))
	return b.Sub(b.Op(ir.Bitcast, ir.ElementType(dtype), b.Or(mantissa, one)), 1)
}

// uniformAbove draws from [least, 1).
func (b Builder) uniformAbove(key *ir.Value, dtype array.DType, shape []int, least float64) *ir.Value {
	return b.Max(b.Add(b.Mul(b.Uniform(key, dtype, shape), 1-least), least), least)
}

// noiseType is the type of the uniform and normal numbers behind a draw that is computed in Float64, and then rounded to dtype.
func noiseType(dtype array.DType) array.DType {
	if dtype.IsHalf() {
		return array.Float32
	}
	return dtype
}

func (b Builder) inFloat64(x *ir.Value) Expr { return b.Expr(x).Convert(array.Float64) }

// openUniform draws Float64s from (0, 1), with 52 random bits. Their leading bits are those that Uniform draws in
// noise, Float32 or Float64. So a distribution keeps JAX's numbers, and its tails reach beyond a probability of 2⁻²³.
func (b Builder) openUniform(key *ir.Value, noise array.DType, shape []int) Expr {
	u := b.inFloat64(b.Uniform(key, noise, shape))
	if noise == array.Float32 {
		x, _ := b.blocks(key, shape) // Uniform has used x ^ y, which is independent of x.
		u = u.Add(b.Expr(x).ShiftRight(3).Convert(array.Int32).Convert(array.Float64).Mul(0x1p-52))
	}
	return u.Add(0x1p-53)
}

// DrawShape is the shape of a draw: the one that is given, to which the parameters must broadcast, or else their common one.
func DrawShape(shape []int, parameters ...*ir.Value) []int {
	common := commonShape(ir.Each(parameters, func(x *ir.Value) []int { return x.Shape })...)
	if len(shape) == 0 {
		return common
	}
	if !slices.Equal(commonShape(common, shape), shape) {
		fail("the parameters do not broadcast to the shape %v", shape)
	}
	return slices.Clone(shape)
}

// Normal draws from the standard normal distribution.
func (b Builder) Normal(key *ir.Value, dtype array.DType, shape []int) *ir.Value {
	aboveMinusOne := math.Ldexp(1, -mantissaBits[dtype]-1) - 1
	return b.Mul(b.Do(ir.ErfInv, b.uniformAbove(key, dtype, shape, aboveMinusOne)), math.Sqrt2)
}

// Integers draws from [low, high), or gives low if that is empty. It reduces twice
// as many bits as the result has, which makes the bias negligible.
func (b Builder) Integers(key, low, high *ir.Value, shape []int) *ir.Value {
	Require(low.DType, array.Integer)
	dtype := low.DType
	if dtype.Size() < 4 {
		return b.Convert(b.Integers(key, b.Convert(low, array.Int32), b.Convert(high, array.Int32), shape), dtype)
	}
	word := UnsignedOfSize(dtype.Size())
	count := b.Where(b.Gt(high, low), b.Convert(b.Sub(high, low), word), b.Scalar(word, 1))
	reduce := func(x *ir.Value) *ir.Value { return b.Do(ir.Rem, x, count) }
	half := reduce(b.Scalar(word, math.Ldexp(1, 4*word.Size())))
	highKey, lowKey := b.SplitKeyInTwo(key)
	upper := b.Mul(reduce(b.Bits(highKey, word, shape)), reduce(b.Mul(half, half)))
	offset := reduce(b.Add(upper, reduce(b.Bits(lowKey, word, shape))))
	return b.BroadcastTo(b.Add(low, b.Convert(offset, dtype)), shape)
}

// Bernoulli draws bools that are true with probability p.
func (b Builder) Bernoulli(key, p *ir.Value, shape []int) *ir.Value {
	if len(shape) == 0 {
		shape = p.Shape
	}
	return b.Lt(b.Uniform(key, p.DType, shape), b.BroadcastTo(p, shape))
}

// Categorical draws a position on the last axis, as the greatest logit under Gumbel noise.
func (b Builder) Categorical(key, logits *ir.Value) *ir.Value {
	Require(logits.DType, array.Float)
	leastNormal := array.ScalarBits(logits.DType, 1<<mantissaBits[logits.DType]).Float(0)
	u := b.uniformAbove(key, logits.DType, logits.Shape, leastNormal)
	return b.Arg(ir.Max, b.Sub(logits, b.Log(b.Neg(b.Log(u)))), -1)
}

// Permutation shuffles 0 to n-1, sorting by random keys often enough to make ties unlikely.
func (b Builder) Permutation(key *ir.Value, n int) *ir.Value {
	order := b.Iota(array.Of(array.Int32, n), 0)
	for range int(math.Ceil(3 * math.Log(float64(max(n, 1))) / math.Log(math.MaxUint32))) {
		var used *ir.Value
		key, used = b.SplitKeyInTwo(key)
		order = b.Sort(0, b.Bits(used, array.Uint32, order.Shape), order)[1]
	}
	return order
}
