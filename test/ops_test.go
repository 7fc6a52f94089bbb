package test

import (
	"encoding/json"
	"fmt"
	"math"
	"os"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/weft/weft"
)

// recorded is an array in testdata/ops.json, which testdata/make_ops.py writes with JAX.
type recorded struct {
	DType, Data string
	Shape       []int
}

func (r recorded) tensor() tensor {
	var data []float64
	for field := range strings.FieldsSeq(r.Data) {
		data = append(data, must(strconv.ParseFloat(field, 64)))
	}
	dtype := weft.Bool
	for dtype.String() != r.DType {
		dtype++
	}
	return weft.From(data).Reshape(r.Shape...).Cast(dtype)
}

type operands struct {
	X, M, V, Cube, Image, Kernel, Grouped, Unit, Ints, IDs, Odd, SPD tensor

	Key weft.Key
}

type opCases = map[string]func(o operands) tensor

func each(x tensor, fns ...func(tensor) tensor) tensor {
	var results []tensor
	for _, fn := range fns {
		results = append(results, fn(x))
	}
	return weft.Stack(0, results...)
}

func thrice(x tensor) tensor { return weft.Stack(0, x, x, x) }

func parts(z tensor) tensor { return each(z, tensor.Real, tensor.Imag) }

func first(a, _ tensor) tensor  { return a }
func second(_, b tensor) tensor { return b }

func stackKeys(a, b weft.Key) tensor { return weft.Stack(0, a.Words, b.Words) }

var elementwiseCases = opCases{
	"Add":           func(o operands) tensor { return o.X.Add(o.V) },
	"Sub":           func(o operands) tensor { return weft.Sub(1, o.X) },
	"Mul":           func(o operands) tensor { return o.M.Slice(1, 0, 1).Mul(o.V) },
	"Div":           func(o operands) tensor { return weft.Div(2, o.V) },
	"Pow":           func(o operands) tensor { return o.Unit.Pow(o.V) },
	"PowNumber":     func(o operands) tensor { return weft.Pow(2, o.V) },
	"IntDiv":        func(o operands) tensor { return o.Ints.Div(2) },
	"Rem":           func(o operands) tensor { return o.Ints.Rem(2) },
	"Maximum":       func(o operands) tensor { return o.Odd.Maximum(0.5) },
	"Minimum":       func(o operands) tensor { return o.X.Minimum(o.V) },
	"Bits":          func(o operands) tensor { return o.Ints.And(6).Or(8).Not().Xor(1) },
	"Shifts":        func(o operands) tensor { return o.Ints.ShiftLeft(2).Add(o.Ints.ShiftRight(1)) },
	"ShiftUnsigned": func(o operands) tensor { return o.Ints.Cast(weft.Uint32).ShiftRight(30) },
	"Compare": func(o operands) tensor {
		return weft.Stack(0, o.Ints.Eq(3), o.Ints.Ne(3), o.Ints.Lt(3), o.Ints.Le(3), o.Ints.Gt(3), o.Ints.Ge(3))
	},
	"Where":   func(o operands) tensor { return weft.Where(o.V.Gt(0), o.X, -1) },
	"Clamp":   func(o operands) tensor { return o.X.Clamp(-0.5, o.Unit) },
	"Cast":    func(o operands) tensor { return o.X.Mul(200).Cast(weft.Int8) },
	"Bitcast": func(o operands) tensor { return o.V.Bitcast(weft.Uint8) },
	"Rounding": func(o operands) tensor {
		return each(o.Unit.Mul(-5), tensor.Floor, tensor.Ceil, tensor.Round, tensor.Sign, tensor.Abs, tensor.Neg)
	},
	"Powers": func(o operands) tensor {
		return each(o.Unit, tensor.Sqrt, tensor.Rsqrt, tensor.Cbrt, tensor.Exp, tensor.Expm1, tensor.Log, tensor.Log1p, tensor.Sigmoid, tensor.Square)
	},
	"Angles": func(o operands) tensor {
		return each(o.Unit, tensor.Sin, tensor.Cos, tensor.Tan, tensor.Asin, tensor.Acos, tensor.Atan)
	},
	"Hyperbolic": func(o operands) tensor {
		return each(o.Unit, tensor.Sinh, tensor.Cosh, tensor.Tanh, tensor.Asinh, tensor.Atanh)
	},
	"Acosh":     func(o operands) tensor { return o.Unit.Add(1).Acosh() },
	"Atan2":     func(o operands) tensor { return weft.Atan2(o.V, o.Unit.Neg()) },
	"Special":   func(o operands) tensor { return each(o.Unit, tensor.Erf, tensor.Erfc, tensor.Erfinv, tensor.Lgamma) },
	"Digamma":   func(o operands) tensor { return o.V.Digamma() },
	"LogAddExp": func(o operands) tensor { return o.Odd.ExpandDims(1).Mul(50).LogAddExp(o.Odd) },
	"PopCount":  func(o operands) tensor { return o.Ints.PopCount() },
	"Classify":  func(o operands) tensor { return each(o.Odd, tensor.IsNaN, tensor.IsFinite) },
	"Conj":      func(o operands) tensor { return parts(weft.Complex(o.V, o.Unit).Conj()) },
	"Creation": func(o operands) tensor {
		return weft.Eye(weft.Float32, 4).Add(weft.Iota(weft.Float32, 4)).Add(weft.Full(weft.Float32, 2.5, 4, 1)).Add(weft.Ones(weft.Float32)).Add(o.V)
	},
	"Linspace": func(o operands) tensor { return weft.Linspace(weft.Float32, o.V.At(0), 3, 5) },
}

var reductionCases = opCases{
	"Sum":        func(o operands) tensor { return o.X.Sum(0, -1) },
	"SumAll":     func(o operands) tensor { return o.X.Sum() },
	"Prod":       func(o operands) tensor { return o.X.Prod(1) },
	"Max":        func(o operands) tensor { return o.X.Max(-1) },
	"Min":        func(o operands) tensor { return o.X.Min(0) },
	"Any":        func(o operands) tensor { return o.X.Gt(1).Any(1) },
	"All":        func(o operands) tensor { return o.X.Gt(-1).All(-1) },
	"Mean":       func(o operands) tensor { return o.X.Mean(2, 0) },
	"Variance":   func(o operands) tensor { return o.X.Variance(1) },
	"HalfSum":    func(o operands) tensor { return o.Unit.Cast(weft.Float16).BroadcastTo(3000, 4).Sum(0) },
	"LogSumExp":  func(o operands) tensor { return o.X.Mul(100).LogSumExp(1) },
	"Softmax":    func(o operands) tensor { return o.X.Softmax(1) },
	"LogSoftmax": func(o operands) tensor { return o.X.Mul(100).LogSoftmax(-1) },
	"ArgMax":     func(o operands) tensor { return o.X.ArgMax(1) },
	"ArgMin":     func(o operands) tensor { return o.X.ArgMin(-1) },
	"ArgMaxNaN":  func(o operands) tensor { return o.Odd.ArgMax(0) },
	"ArgMinTie":  func(o operands) tensor { return o.IDs.Reshape(-1).Maximum(1).ArgMin(0) },
	"Running": func(o operands) tensor {
		return weft.Stack(0, o.X.CumSum(1), o.X.CumProd(-1), o.X.CumMax(0), o.X.CumMin(2))
	},
	"Sort":          func(o operands) tensor { return o.X.Sort(1) },
	"SortOdd":       func(o operands) tensor { return o.Odd.Sort(0) },
	"ArgSort":       func(o operands) tensor { return o.Odd.ArgSort(0) },
	"SearchLeft":    func(o operands) tensor { return o.Odd.Sort(0).SearchLeft(weft.Stack(0, o.Odd, o.Odd.Neg())) },
	"SearchRight":   func(o operands) tensor { return o.Odd.Sort(0).SearchRight(weft.Stack(0, o.Odd, o.Odd.Neg())) },
	"SearchRows":    func(o operands) tensor { return o.M.Sort(1).SearchLeft(o.M.Slice(1, 0, 2).Add(0.25)) },
	"KeepAxes":      func(o operands) tensor { return o.X.KeepAxes(tensor.Mean, -1, 0) },
	"KeepAllAxes":   func(o operands) tensor { return o.X.KeepAxes(tensor.Max) },
	"TopK":          func(o operands) tensor { return first(o.X.TopK(2)) },
	"TopKPositions": func(o operands) tensor { return second(o.X.TopK(2)) },
}

var shapeCases = opCases{
	"Reshape":            func(o operands) tensor { return o.X.Reshape(4, -1) },
	"Transpose":          func(o operands) tensor { return o.X.Transpose() },
	"Permute":            func(o operands) tensor { return o.X.Transpose(1, -1, 0) },
	"MoveAxis":           func(o operands) tensor { return o.X.MoveAxis(-1, 0) },
	"ExpandDims":         func(o operands) tensor { return o.M.ExpandDims(0, -1) },
	"Squeeze":            func(o operands) tensor { return o.Image.Squeeze() },
	"BroadcastTo":        func(o operands) tensor { return o.V.BroadcastTo(2, 4) },
	"Reverse":            func(o operands) tensor { return o.X.Reverse(1) },
	"Roll":               func(o operands) tensor { return o.X.Roll(2, 5).Roll(1, -1) },
	"Slice":              func(o operands) tensor { return o.X.Slice(1, 1, -1) },
	"SliceStep":          func(o operands) tensor { return o.X.SliceStep(2, -3, 4, 2) },
	"Tril":               func(o operands) tensor { return o.X.Tril(-1) },
	"Triu":               func(o operands) tensor { return o.X.Triu(1) },
	"Pad":                func(o operands) tensor { return o.M.Pad(1, 1, 2, 9) },
	"Split":              func(o operands) tensor { return o.X.Split(-1, 2)[1] },
	"Concat":             func(o operands) tensor { return weft.Concat(1, o.X, o.Cube) },
	"Stack":              func(o operands) tensor { return weft.Stack(-1, o.V, o.Unit) },
	"At":                 func(o operands) tensor { return o.X.At(1, -1) },
	"AtTensors":          func(o operands) tensor { return o.X.At(1, o.IDs.Cast(weft.Uint64)) },
	"AtScalar":           func(o operands) tensor { return o.M.At(o.Ints.At(3)) },
	"Take":               func(o operands) tensor { return o.X.Take(1, o.IDs) },
	"TakeAlong":          func(o operands) tensor { return o.X.TakeAlong(1, o.X.Neg().ArgSort(1).Slice(1, 0, 2)) },
	"TakeAlongBroadcast": func(o operands) tensor { return o.M.TakeAlong(1, o.IDs.Slice(0, 0, 1)) },
	"SetAt":              func(o operands) tensor { return o.X.SetAt(o.V, 1, o.IDs.At(0)) },
	"SetAtDropped":       func(o operands) tensor { return o.M.SetAt(0, o.Ints.At(0)) },
	"AddAt":              func(o operands) tensor { return o.M.AddAt(1, o.IDs) },
	"Window":             func(o operands) tensor { return o.X.Window([]int{1, 2}, 0, o.Ints.At(0)) },
	"SetWindow":          func(o operands) tensor { return o.Cube.SetWindow(o.X.Slice(0, 0, 1), 1, o.Ints.At(3)) },
	"SegmentSum":         func(o operands) tensor { return o.M.SegmentSum(o.IDs.Reshape(-1), 4) },
	"OneHot":             func(o operands) tensor { return o.Ints.OneHot(weft.Float32, 4) },
}

var linearCases = opCases{
	"MatMul":            func(o operands) tensor { return o.X.MatMul(o.M) },
	"MatMulBatch":       func(o operands) tensor { return o.X.MatMul(o.Cube) },
	"MatMulLeftMatrix":  func(o operands) tensor { return o.M.Transpose().MatMul(o.Cube) },
	"MatMulVectors":     func(o operands) tensor { return o.V.MatMul(o.V) },
	"MatMulLeftVector":  func(o operands) tensor { return o.V.MatMul(o.Cube) },
	"MatMulRightVector": func(o operands) tensor { return o.X.MatMul(o.V) },
	"MatMulBroadcast":   func(o operands) tensor { return o.X.ExpandDims(1).MatMul(o.Cube) },
	"Einsum":            func(o operands) tensor { return weft.Einsum("bij,bjk,kl->lbi", o.X, o.Cube, o.M) },
	"EinsumImplicit":    func(o operands) tensor { return weft.Einsum("kj,...k", o.M, o.X) },
	"EinsumDiagonal":    func(o operands) tensor { return weft.Einsum("bii->ib", o.Cube) },
	"EinsumTrace":       func(o operands) tensor { return weft.Einsum("...ii", o.Cube) },
	"EinsumOuter":       func(o operands) tensor { return weft.Einsum("i, jk -> ki", o.V, o.M) },
	"EinsumEllipsis":    func(o operands) tensor { return weft.Einsum("...i,...i->...", o.X, o.M.Transpose()) },
	"Cholesky":          func(o operands) tensor { return o.SPD.Cholesky() },
	"Solve":             func(o operands) tensor { return o.Cube.Solve(o.M) },
	"SolveVector":       func(o operands) tensor { return o.Cube.At(0).Solve(o.V) },
	"SolveLower":        func(o operands) tensor { return o.SPD.At(0).SolveLower(o.M) },
	"SolveUpper":        func(o operands) tensor { return o.SPD.At(0).SolveUpper(o.V) },
	"FFT":               func(o operands) tensor { return parts(o.M.FFT()) },
	"IFFT":              func(o operands) tensor { return parts(weft.Complex(o.V, o.Unit).IFFT()) },
	"RFFT":              func(o operands) tensor { return parts(o.X.RFFT()) },
	"IRFFT":             func(o operands) tensor { return weft.Complex(o.V, o.Unit).IRFFT(7) },
	"Conv":              func(o operands) tensor { return o.Image.Conv(o.Kernel, weft.Sliding{}) },
	"ConvSame":          func(o operands) tensor { return o.Image.Conv(o.Kernel, weft.Sliding{Stride: []int{2}, Same: true}) },
	"ConvGroups": func(o operands) tensor {
		return o.Image.Conv(o.Grouped, weft.Sliding{Stride: []int{1, 2}, Padding: []int{1, 0}, Dilation: []int{2}, Groups: 2})
	},
	"MaxPool": func(o operands) tensor { return o.Image.MaxPool([]int{2}, weft.Sliding{}) },
	"MeanPool": func(o operands) tensor {
		return o.Image.MeanPool([]int{3, 3}, weft.Sliding{Stride: []int{2}, Same: true})
	},
}

var randomCases = opCases{
	"KeySplit":          func(o operands) tensor { return stackKeys(o.Key.Split()) },
	"Keys":              func(o operands) tensor { return o.Key.Keys(3).Words },
	"FoldIn":            func(o operands) tensor { return o.Key.FoldIn(7).Words },
	"Bits8":             func(o operands) tensor { return o.Key.Bits(weft.Uint8, 5) },
	"Bits32":            func(o operands) tensor { return o.Key.Bits(weft.Uint32, 2, 3) },
	"Bits64":            func(o operands) tensor { return o.Key.Bits(weft.Uint64, 3).Bitcast(weft.Uint32) },
	"Uniform":           func(o operands) tensor { return o.Key.Uniform(weft.Float32, 2, 3) },
	"Uniform64":         func(o operands) tensor { return o.Key.Uniform(weft.Float64, 3) },
	"Uniform16":         func(o operands) tensor { return o.Key.Uniform(weft.Float16, 5) },
	"UniformB16":        func(o operands) tensor { return o.Key.Uniform(weft.BFloat16, 5) },
	"Normal":            func(o operands) tensor { return o.Key.Normal(weft.Float32, 7) },
	"Normal64":          func(o operands) tensor { return o.Key.Normal(weft.Float64) },
	"Integers":          func(o operands) tensor { return o.Key.Integers(weft.Int32, -5, 1000003, 9) },
	"Integers8":         func(o operands) tensor { return o.Key.Integers(weft.Int8, -100, 100, 9) },
	"Integers64":        func(o operands) tensor { return o.Key.Integers(weft.Int64, 3, 1e12, 5) },
	"IntegersEmpty":     func(o operands) tensor { return o.Key.Integers(weft.Int32, 4, 4, 2) },
	"Bernoulli":         func(o operands) tensor { return o.Key.Bernoulli(0.3, 12) },
	"BernoulliEach":     func(o operands) tensor { return o.Key.Bernoulli(o.Unit) },
	"Categorical":       func(o operands) tensor { return o.Key.Categorical(o.X) },
	"Permutation":       func(o operands) tensor { return o.Key.Permutation(10) },
	"PermutationLong":   func(o operands) tensor { return o.Key.Permutation(2000).Slice(0, 0, 8) },
	"Gamma":             func(o operands) tensor { return o.Key.Gamma(weft.Float32, o.Unit.Mul(3), 9, 4) },
	"Gamma64":           func(o operands) tensor { return o.Key.Gamma(weft.Float64, 0.7, 9) },
	"LogGamma":          func(o operands) tensor { return o.Key.LogGamma(weft.Float32, o.Unit.Mul(3)) },
	"Beta":              func(o operands) tensor { return o.Key.Beta(weft.Float32, o.Unit, 2.5, 3, 4) },
	"Poisson":           func(o operands) tensor { return o.Key.Poisson(weft.Int32, o.Unit.Mul(30), 9, 4) },
	"PoissonFew":        func(o operands) tensor { return o.Key.Poisson(weft.Int8, 2.5, 9) },
	"TruncatedNormal":   func(o operands) tensor { return o.Key.TruncatedNormal(weft.Float32, o.Unit.Neg(), 2, 3, 4) },
	"TruncatedNormal64": func(o operands) tensor { return o.Key.TruncatedNormal(weft.Float64, -2, 2, 5) },
}

func TestOpsAgreeWithJAX(t *testing.T) {
	var file struct{ Inputs, Results map[string]recorded }
	if err := json.Unmarshal(must(os.ReadFile("testdata/ops.json")), &file); err != nil {
		t.Fatal(err)
	}
	input := func(name string) tensor { return file.Inputs[name].tensor() }
	in := operands{
		input("x"), input("m"), input("v"), input("cube"), input("image"), input("kernel"), input("grouped"),
		input("unit"), input("ints"), input("ids"), input("odd"), input("spd"), weft.NewKey(0x1234567890),
	}
	for _, cases := range []opCases{elementwiseCases, reductionCases, shapeCases, linearCases, randomCases} {
		for name, op := range cases {
			want, exact := file.Results[name].tensor(), strings.HasPrefix(name, "Uniform")
			delete(file.Results, name)
			t.Run(name, func(t *testing.T) {
				everyWay(t, func(_ *graph, o operands) tensor { return op(o) }, func(t *testing.T, call func(operands) (tensor, error)) {
					got, err := call(in)
					if err != nil {
						t.Fatal(err)
					}
					near(t, got, want, exact)
				})
				mapped := weft.Jit(func(g *graph, batch operands) tensor { return weft.Vmap(g, batch, op) })
				got, err := mapped.Call(ctx, weft.Map(in, thrice))
				check(t, err)
				near(t, got, thrice(want), exact)
			})
		}
	}
	for name := range file.Results {
		t.Errorf("no case for %s", name)
	}
}

// near compares tensors: floats to a few roundings of their type, unless exact.
func near(t *testing.T, got, want tensor, exact bool) {
	t.Helper()
	tolerance := map[weft.DType]float64{weft.Float32: 1e-5, weft.Float64: 1e-12}[want.DType()]
	same := func(x, y float64) bool {
		return x == y || math.IsNaN(x) && math.IsNaN(y) || !exact && math.Abs(x-y) <= tolerance*(1+math.Abs(y))
	}
	wide := func(x tensor) []float64 { return weft.Data[float64](x.Cast(weft.Float64)) }
	if got.DType() != want.DType() || !slices.Equal(got.Shape(), want.Shape()) || !slices.EqualFunc(wide(got), wide(want), same) {
		t.Errorf("got %+v\nwant %+v", got, want)
	}
}

func TestX12EdgeValuesFollowXLA(t *testing.T) {
	gives(t, pair{ints(1, 2, 3), ints(5, -1)}, "[3 1]", func(_ *graph, p pair) tensor { return p.A.At(p.B) })
	gives(t, pair{ints(7, math.MinInt32), ints(0, -1)}, "{[-1 -2147483648] [7 0]}", func(_ *graph, p pair) pair {
		return pair{p.A.Div(p.B), p.A.Rem(p.B)}
	})
}

func TestFillsTakeNoMemory(t *testing.T) {
	const n = 1 << 14 // n×n float32s would take a gigabyte
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	zeros, grid := weft.Zeros(weft.Float32, n, n), weft.Iota(weft.Float32, n).Reshape(n, 1).BroadcastTo(n, n)
	text := must(weft.Jit(func(_ *graph, x tensor) tensor { return x.Add(grid).Sum() }).Compile(ctx, zeros)).IR()
	runtime.ReadMemStats(&after)
	if used := after.TotalAlloc - before.TotalAlloc; used > n*n/4 || !strings.Contains(text, "iota") {
		t.Errorf("allocated %d bytes for\n%s", used, text)
	}
}

func TestPrinting(t *testing.T) {
	cube := ints(1, -20, 3, 4, 5, 6, 7, 8).Reshape(2, 2, 2)
	for want, got := range map[string]string{
		"[[[  1 -20]\n  [  3   4]]\n\n [[  5   6]\n  [  7   8]]]": cube.String(),
		"[0 1 2 ... 1998 1999 2000]":                              weft.Iota(weft.Int32, 2001).String(),
		"[0.10 2.00]":                                             fmt.Sprintf("%.2f", floats(0.1, 2)),
		"float32[2]\n[0.1 2]":                                     fmt.Sprintf("%+v", floats(0.1, 2)),
		"true <absent> [] (1+2i)":                                 fmt.Sprint(weft.Scalar(true), tensor{}, floats(), weft.Scalar(1+2i)),
	} {
		if got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestSlopesOfLogAddExp(t *testing.T) {
	inf := float32(math.Inf(1))
	gives(t, pair{floats(3, -inf, -inf, 1e30, inf), floats(3, -inf, 0, 0, inf)}, "{[0.5 0.5 0 1 0.5] [0.5 0.5 1 0 0.5]}", func(g *graph, p pair) pair {
		return weft.Grad(g, p, func(p pair) tensor { return p.A.LogAddExp(p.B).Sum() })
	})
}

func TestSearchAndKeepAxesOnOpenAxes(t *testing.T) {
	f := weft.Jit(func(_ *graph, x tensor) pair {
		return pair{x.SearchRight(x.Add(1)), x.Sub(x.KeepAxes(tensor.Mean)).LogAddExp(math.Inf(-1))}
	}, weft.WithOpenAxis("n", 0))
	prints(t, must(f.Call(ctx, floats(1, 2, 6))), "{[2 2 3] [-2 -1 3]}")
	prints(t, must(f.Compile(ctx, floats(1, 2, 6))).Pins(), "[]")
	blames(t, panicOf(func() { f32(1).SearchLeft(1) }), weft.ErrInvalid, "sorted vector")
	blames(t, panicOf(func() { floats(1).KeepAxes(tensor.Reverse) }), weft.ErrInvalid, "must drop its axes")
}
