package elementwise_test

import (
	"errors"
	"fmt"
	"math"
	"math/big"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/base/fault"
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/kernel/elementwise"
	"github.com/weft/weft/internal/kernel/kir"
	"github.com/weft/weft/internal/testing/expect"
)

const realTypes = array.Any &^ array.Complex

var formats = map[array.DType]ir.Precision{
	array.Float16:  {ExponentBits: 5, MantissaBits: 10},
	array.BFloat16: {ExponentBits: 8, MantissaBits: 7},
	array.Float32:  {ExponentBits: 8, MantissaBits: 23},
	array.Float64:  {ExponentBits: 11, MantissaBits: 52},
}

// edges lists the bits of the values that every op meets in every combination.
func edges(d array.DType) []uint64 {
	top := uint64(1) << (8*d.Size() - 1)
	if d == array.Bool {
		return []uint64{0, 1}
	}
	var all []uint64
	if d.Is(array.Integer) {
		for _, x := range []uint64{0, 1, 2, 3, 7, 8, 10, 15, 16, 31, 32, 33, 63, 64, 100, 641, top / 2, top/3 + 1, top - 1, top} {
			all = append(all, x, -x)
		}
		return all
	}
	infinity := array.Scalar(d, math.Inf(1)).Bits(0)
	all = []uint64{1, 5, 1<<formats[d].MantissaBits - 1, 1 << formats[d].MantissaBits, infinity - 1}
	for _, x := range []float64{0, 0.1, 0.5, 1, 1.5, 2, 2.5, 3, 4, 7.3, 100, 1001, 1e10, math.Inf(1), math.NaN()} {
		all = append(all, array.Scalar(d, x).Bits(0))
	}
	for _, bits := range all {
		all = append(all, bits|top)
	}
	return all
}

// ties lists values beside those where a conversion rounds a tie or saturates.
func ties(d array.DType) []uint64 {
	var all []uint64
	add := func(bits uint64) { all = append(all, bits-1, bits, bits+1) }
	for _, exponent := range []int{-149, -134, -133, -130, -25, -24, -20, -1, 0, 7, 8, 15, 16, 23, 24, 30, 31, 32, 52, 53, 54, 62, 63, 64, 127} {
		for _, precision := range []int{1, 8, 11, 24, 53} {
			for _, halves := range []int{-1, 0, 1, 3} {
				if d.Is(array.Float) {
					x := math.Ldexp(1, exponent) + math.Ldexp(float64(halves), exponent-precision)
					add(array.Scalar(d, x).Bits(0))
					add(array.Scalar(d, -x).Bits(0))
				} else if exponent >= precision {
					x := 1<<exponent + uint64(halves)<<(exponent-precision)
					add(x)
					add(-x)
				}
			}
		}
	}
	return all
}

func vector(d array.DType, bits []uint64) *array.Array {
	a := array.New(array.Of(d, len(bits)))
	for i, x := range bits {
		if d == array.Bool {
			x &= 1
		}
		a.SetBits(i, x)
	}
	return a
}

// scattered draws bit patterns, small integers and moderate floats.
func scattered(r *rand.Rand, d array.DType, n int) []uint64 {
	all := make([]uint64, n)
	for i := range all {
		switch all[i] = r.Uint64(); {
		case i%2 == 0:
		case d.Is(array.Float):
			all[i] = array.Scalar(d, 4*r.NormFloat64()).Bits(0)
		default:
			all[i] = uint64(int64(all[i]) >> r.IntN(64))
		}
	}
	return all
}

func operands(kind ir.Kind, d array.DType) []*array.Array {
	r, values := rand.New(rand.NewPCG(1, uint64(kind))), edges(d)
	arity := kind.Arity()
	if arity == 3 {
		values = slices.Concat(values[:min(len(values), 5)], values[len(values)/2-1:][:2], values[len(values)-2:])
	} else if arity == 1 && limits[kind] == 0 {
		values = append(values, ties(d)...)
	}
	combinations := int(math.Pow(float64(len(values)), float64(arity)))
	args := make([]*array.Array, arity)
	for j, stride := 0, 1; j < arity; j, stride = j+1, stride*len(values) {
		bits := scattered(r, d, 400)
		for i := range combinations {
			bits = append(bits, values[i/stride%len(values)])
		}
		if args[j] = vector(d, bits); kind == ir.Select && j == 0 {
			args[j] = vector(array.Bool, bits)
		}
	}
	return args
}

func variants(kind ir.Kind, d array.DType) []operation {
	var all []operation
	switch kind {
	case ir.Compare:
		for direction := ir.EQ; direction <= ir.GE; direction++ {
			all = append(all, operation{kind, ir.Comparison{Direction: direction}})
			if d.Is(array.Float) {
				all = append(all, operation{kind, ir.Comparison{Direction: direction, TotalOrder: true}})
			}
		}
	case ir.Convert:
		for _, to := range array.DTypes(realTypes) {
			all = append(all, operation{kind, ir.ElementType(to)})
		}
	case ir.ReducePrecision:
		for _, p := range [][2]int{{1, 0}, {4, 3}, {5, 10}, {8, 7}, {8, 23}, {11, 52}, {12, 0}} {
			all = append(all, operation{kind, ir.Precision{ExponentBits: p[0], MantissaBits: p[1]}})
		}
	default:
		all = append(all, operation{kind: kind})
	}
	return all
}

// agrees demands the same bits of an exact op. Of the others it demands the same
// zeros, infinities and NaNs, and leaves the last digits to TestAccuracy, as the
// interpreter's float64 is no more precise than the kernel's.
func agrees(kind ir.Kind, got, want *array.Array, i int) bool {
	d, x, y := got.DType, got.Float(i), want.Float(i)
	switch {
	case got.Bits(i) == want.Bits(i), math.IsNaN(x) && math.IsNaN(y):
		return true
	case limits[kind] == 0, !d.Is(array.Float), math.Signbit(x) != math.Signbit(y), math.IsInf(y, 0):
		return false
	case d == array.Float64:
		return math.Abs(x-y) <= max(1e-12*math.Abs(y), 2*math.SmallestNonzeroFloat64)
	case d == array.Float32:
		return math.Abs(x-y) <= math.Ceil(limits[kind])*ulp(d, y)
	}
	return math.Abs(x-y) <= ulp(d, y)
}

// check compares the kernel with the interpreter. Arguments of rank 0 are constants.
func (o operation) check(t *testing.T, args ...*array.Array) {
	t.Helper()
	n, full := 1, slices.Clone(args)
	for _, arg := range args {
		n = max(n, arg.Len())
	}
	for j, arg := range args {
		if arg.Rank() == 0 {
			full[j] = vector(arg.DType, slices.Repeat([]uint64{arg.Bits(0)}, n))
		}
	}
	want := o.interpret(full...)
	got, wrong := o.lower(want.DType, args...), 0
	for i := 0; i < n && wrong < 3; i++ {
		if !agrees(o.kind, got, want, i) {
			var shown []string
			for _, arg := range full {
				shown = append(shown, show(arg, i))
			}
			t.Errorf("%v %v of %v %v is %s, want %s", o.kind, o.attr, full[0].DType, shown, show(got, i), show(want, i))
			wrong++
		}
	}
}

func show(a *array.Array, i int) string { return fmt.Sprintf("%v (%#x)", a.Float(i), a.Bits(i)) }

func eachOperation(f func(o operation, d array.DType)) {
	for _, kind := range ir.Kinds() {
		if !kind.Elementwise() || kind == ir.Real || kind == ir.Imag || kind == ir.Complex {
			continue
		}
		for _, d := range array.DTypes(kind.Accepts() & realTypes) {
			for _, o := range variants(kind, d) {
				f(o, d)
			}
		}
	}
}

func TestEveryOpAgreesWithTheInterpreter(t *testing.T) {
	eachOperation(func(o operation, d array.DType) {
		o.check(t, operands(o.kind, d)...)
		if elementwise.Cost(o.kind, d) < 1 {
			t.Errorf("%v of %v costs nothing", o.kind, d)
		}
	})
}

func TestConstantOperandsTakeRoutesThatAgree(t *testing.T) {
	r := rand.New(rand.NewPCG(2, 0))
	eachOperation(func(o operation, d array.DType) {
		if o.kind.Arity() == 3 || limits[o.kind] > 0 && d.Size() == 2 { // the halves share float32's routes
			return
		}
		xs := vector(d, append(edges(d), scattered(r, d, 20)...))
		for i := range len(edges(d)) + 2 {
			c := array.ScalarBits(d, xs.Bits(min(i, xs.Len()-1)))
			if o.kind.Arity() == 1 {
				o.check(t, c)
				continue
			}
			o.check(t, xs, c)
			o.check(t, c, xs)
		}
	})
}

func TestDivisionByConstantsIsExactBesideMultiples(t *testing.T) {
	r := rand.New(rand.NewPCG(3, 0))
	for _, d := range array.DTypes(array.Integer) {
		for _, bits := range scattered(r, d, 200) {
			divisor := array.ScalarBits(d, bits)
			xs := scattered(r, d, 20)
			repeated := vector(d, slices.Repeat([]uint64{bits}, len(xs)))
			rests := operation{kind: ir.Rem}.interpret(vector(d, xs), repeated)
			for i, x := range xs {
				multiple := x - rests.Bits(i)
				xs = append(xs, multiple-1, multiple, multiple+1)
			}
			operation{kind: ir.Div}.check(t, vector(d, xs), divisor)
			operation{kind: ir.Rem}.check(t, vector(d, xs), divisor)
			operation{kind: ir.Div}.check(t, vector(d, xs), vector(d, slices.Repeat([]uint64{bits}, len(xs))))
		}
	}
}

func TestWideIntegersRoundOnce(t *testing.T) {
	for _, from := range []array.DType{array.Int64, array.Uint64} {
		xs := operands(ir.Convert, from)[0]
		for _, to := range []array.DType{array.BFloat16, array.Float32, array.Float64} {
			got := operation{ir.Convert, ir.ElementType(to)}.lower(to, xs)
			for i := range xs.Len() {
				rounded := new(big.Float).SetPrec(uint(formats[to].MantissaBits + 1)).SetUint64(xs.Bits(i))
				if from == array.Int64 {
					rounded.SetInt64(xs.Int(i))
				}
				if want, _ := rounded.Float64(); got.Float(i) != want {
					t.Errorf("%v %s as %v is %v, want %v", from, show(xs, i), to, got.Float(i), want)
				}
			}
		}
	}
}

func TestBitcastKeepsEveryBit(t *testing.T) {
	for _, from := range array.DTypes(array.Integer | array.Float) {
		xs := operands(ir.Convert, from)[0]
		for _, to := range array.DTypes(array.Integer | array.Float) {
			if to.Size() == from.Size() && !slices.Equal(operation{ir.Bitcast, ir.ElementType(to)}.lower(to, xs).Data, xs.Data) {
				t.Errorf("a bitcast from %v to %v changes bits", from, to)
			}
		}
	}
}

func TestResultsThatAreFloatsComeOutExactly(t *testing.T) {
	for _, d := range []array.DType{array.Float32, array.Float64} {
		var bases, exponents, powers, roots, cubes []uint64
		bitsOf := func(x float64) uint64 { return array.Scalar(d, x).Bits(0) }
		for base := -250.0; base <= 250; base++ {
			roots, cubes = append(roots, bitsOf(base)), append(cubes, bitsOf(base*base*base))
			for n, power := 1.0, base; n < 60 && ulp(d, power) <= 1; n, power = n+1, power*base {
				bases, exponents, powers = append(bases, bitsOf(base)), append(exponents, bitsOf(n)), append(powers, bitsOf(power))
			}
		}
		if got := (operation{kind: ir.Pow}).lower(d, vector(d, bases), vector(d, exponents)); !slices.Equal(got.Data, vector(d, powers).Data) {
			t.Errorf("a whole power of %v is inexact", d)
		}
		if got := (operation{kind: ir.Cbrt}).lower(d, vector(d, cubes)); !slices.Equal(got.Data, vector(d, roots).Data) {
			t.Errorf("a whole cube root of %v is inexact", d)
		}
	}
}

func TestBoundedFunctionsStayWithinOne(t *testing.T) {
	for _, d := range []array.DType{array.Float32, array.Float64} {
		xs := array.New(array.Of(d, 20_000))
		for i := range xs.Len() {
			xs.SetFloat(i, float64(i)/499)
		}
		for _, kind := range []ir.Kind{ir.Sin, ir.Cos, ir.Tanh, ir.Erf, ir.Erfc, ir.Logistic} {
			ys := operation{kind: kind}.lower(d, xs)
			for i := range ys.Len() {
				if !expect.Near(ys.Float(i), 0, 1) {
					t.Fatalf("%v of %v %s is %s", kind, d, show(xs, i), show(ys, i))
				}
			}
			if last := ys.Float(ys.Len() - 1); (kind == ir.Tanh || kind == ir.Erf || kind == ir.Logistic) && last != 1 {
				t.Errorf("%v of %v levels off at %v", kind, d, last)
			}
		}
	}
}

func TestAnOpThatDoesNotApplyIsRefused(t *testing.T) {
	for _, d := range []array.DType{array.Bool, array.Int32, array.Float32, array.Complex64} {
		err := func() (err error) {
			defer fault.Catch(&err)
			b := kir.NewBuilder()
			elementwise.Apply(b, ir.Reshape, nil, d, b.Const(elementwise.TypeOf(d), 0))
			return nil
		}()
		if !errors.Is(err, fault.ErrUnsupported) {
			t.Errorf("for %v the error is %v", d, err)
		}
	}
}
