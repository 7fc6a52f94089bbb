package test

import (
	"fmt"
	"math"
	"math/cmplx"
	"testing"

	"github.com/weft/weft"
)

// drawn gives real or complex numbers whose parts are normal.
func drawn(seed uint64, dtype weft.DType, dims ...int) tensor {
	re, im := weft.NewKey(seed).Split()
	if x := re.Normal(weft.Float64, dims...); dtype != weft.Complex128 {
		return x.Cast(dtype)
	}
	return weft.Complex(re.Normal(weft.Float64, dims...), im.Normal(weft.Float64, dims...))
}

func isClose(t *testing.T, what string, got, want tensor, tolerance float64) {
	t.Helper()
	if fmt.Sprint(got.Shape()) != fmt.Sprint(want.Shape()) {
		t.Fatalf("%s has shape %v, want %v", what, got.Shape(), want.Shape())
	}
	wanted := weft.Data[complex128](want.Cast(weft.Complex128))
	for i, x := range weft.Data[complex128](got.Cast(weft.Complex128)) {
		if !(cmplx.Abs(x-wanted[i]) <= tolerance*(1+cmplx.Abs(wanted[i]))) {
			t.Errorf("%s: element %d is %v, want %v", what, i, x, wanted[i])
			return
		}
	}
}

func adjoint(a tensor) tensor { return a.Conj().MatrixTranspose() }

// timesDiagonal is a·diag(d).
func timesDiagonal(a, d tensor) tensor { return a.Mul(d.Cast(a.DType()).ExpandDims(-2)) }

func identityLike(a tensor) tensor { return weft.Eye(a.DType(), a.Dim(-1)).BroadcastTo(a.Shape()...) }

// Each function gives pairs of tensors that its definition makes equal.
func TestMatrixFunctionsMeetTheirDefinitions(t *testing.T) {
	orthonormal := func(q tensor) pair { return pair{adjoint(q).MatMul(q), identityLike(adjoint(q).MatMul(q))} }
	anyShape := func(_ *graph, a tensor) map[string]pair {
		q, r := a.QR()
		u, s, vh := a.SVD()
		p, b := a.PseudoInverse(), a.Slice(-1, 0, 2).Square()
		return map[string]pair{
			"QR": {q.MatMul(r), a}, "Q": orthonormal(q), "R": {r.Triu(0), r},
			"SVD": {timesDiagonal(u, s).MatMul(vh), a}, "U": orthonormal(u), "V": orthonormal(adjoint(vh)),
			"SingularValues": {a.SingularValues(), s.Sort(-1).Reverse(-1)},
			"APA":            {a.MatMul(p).MatMul(a), a}, "PAP": {p.MatMul(a).MatMul(p), p},
			"AP": {a.MatMul(p), adjoint(a.MatMul(p))}, "PA": {p.MatMul(a), adjoint(p.MatMul(a))},
			"LeastSquares": {a.LeastSquares(b), p.MatMul(b)},
		}
	}
	square := func(_ *graph, a tensor) map[string]pair {
		hermitian := a.Add(adjoint(a))
		w, q := hermitian.Tril(0).Eigh()
		values, v := a.Eig()
		sign, log := a.LogDet()
		return map[string]pair{
			"Eigh": {hermitian.MatMul(q), timesDiagonal(q, w)}, "Q": orthonormal(q), "Eigvalsh": {hermitian.Eigvalsh(), w.Sort(-1)},
			"Eig": {a.Cast(v.DType()).MatMul(v), timesDiagonal(v, values)}, "Eigvals": {a.Eigvals(), values}, "order": {values.Real(), values.Real().Sort(-1)},
			"Inverse": {a.Inverse().MatMul(a), identityLike(a)}, "Trace": {a.Trace(), values.Sum(-1)},
			"Det": {a.Det(), values.Prod(-1)}, "LogDet": {sign.Mul(log.Exp().Cast(a.DType())), a.Det()},
			"MatrixExp": {a.Mul(2).MatrixExp().Cast(v.DType()).MatMul(v), timesDiagonal(v, values.Mul(2).Exp())},
		}
	}
	check := func(fn func(*graph, tensor) map[string]pair, a tensor, tolerance float64) {
		compiled(t, fn, func(t *testing.T, f *weft.Func[tensor, map[string]pair]) {
			for name, p := range must(f.Call(ctx, a)) {
				isClose(t, fmt.Sprint(name, " of ", a.DType(), a.Shape()), p.A, p.B, tolerance)
			}
		})
	}
	check(anyShape, drawn(1, weft.Float32, 2, 6, 3), 1e-5)
	check(anyShape, drawn(2, weft.Complex128, 3, 5), 1e-13)
	check(anyShape, drawn(3, weft.Float64, 5, 2).MatMul(drawn(4, weft.Float64, 2, 4)), 1e-13)
	check(square, drawn(5, weft.Float32, 2, 4, 4), 1e-4)
	check(square, drawn(6, weft.Complex128, 5, 5), 1e-12)
}

func TestMatrixDerivativesAndMaps(t *testing.T) {
	join := func(xs ...tensor) tensor {
		for i, x := range xs {
			xs[i] = x.Cast(weft.Complex128).Reshape(-1)
		}
		return parts(weft.Concat(0, xs...))
	}
	rectangular := func(a tensor) tensor {
		q, r := a.QR()
		u, s, vh := a.SVD()
		return join(q, r, timesDiagonal(u, s.Sin()).MatMul(vh), a.SingularValues(), a.PseudoInverse(),
			a.LeastSquares(a.Sum(1).Square()), a.MatrixTranspose().Diagonal(-1).DiagonalMatrix(1), a.Trace())
	}
	square := func(a tensor) tensor {
		w, q := a.Eigh()
		values, v := a.Eig()
		sign, log := a.LogDet()
		return join(timesDiagonal(q, w.Sin()).MatMul(adjoint(q)), a.Eigvalsh(), values, v, a.Eigvals(), a.Inverse(), a.Det(), sign, log, a.MatrixExp())
	}
	for _, c := range []struct {
		fn    func(tensor) tensor
		dtype weft.DType
		m, n  int
	}{
		{rectangular, weft.Float64, 5, 3}, {rectangular, weft.Complex128, 4, 2}, {rectangular, weft.Complex128, 2, 4},
		{square, weft.Float64, 4, 4}, {square, weft.Complex128, 3, 3},
	} {
		const step = 1e-6
		name, as, da := fmt.Sprint(c.dtype, c.m, c.n), drawn(1, c.dtype, 2, c.m, c.n), drawn(2, c.dtype, c.m, c.n)
		weights := drawn(3, weft.Float64, c.fn(da).Shape()...)
		got := must(weft.Jit(func(g *graph, as tensor) []tensor {
			return weft.Vmap(g, as, func(a tensor) []tensor {
				y, dy := weft.JVP(g, a, da, c.fn)
				return []tensor{y, dy, weft.Grad(g, a, func(a tensor) tensor { return c.fn(a).Mul(weights).Sum() })}
			})
		}, weft.WithBackend(weft.Interpreter)).Call(ctx, as))
		for i := range 2 {
			a := as.At(i)
			slope := c.fn(a.Add(da.Mul(step))).Sub(c.fn(a.Sub(da.Mul(step)))).Div(2 * step)
			isClose(t, name+" under Vmap", got[0].At(i), c.fn(a), 1e-12)
			isClose(t, name+" JVP", got[1].At(i), slope, 1e-6)
			isClose(t, name+" Grad", got[2].At(i).Mul(da).Sum().Cast(weft.Complex128).Real(), slope.Mul(weights).Sum(), 1e-6)
		}
	}
}

// The lanes of a map share the loops of Eig where they all reach it.
func TestEigUnderMaps(t *testing.T) {
	as := drawn(1, weft.Float64, 2, 3, 5, 5)
	want := as.Eigvals()
	got := must(weft.Jit(func(g *graph, as tensor) []tensor {
		return weft.Vmap(g, as, func(row tensor) []tensor {
			return weft.Vmap(g, row, func(a tensor) []tensor {
				inBranch := weft.Cond(g, a.Trace().Gt(0), a.Eigvals, func() tensor { return a.Neg().Eigvals().Neg().Reverse(0) })
				return []tensor{a.Eigvals(), inBranch}
			})
		})
	}).Call(ctx, as))
	isClose(t, "in a map of maps", got[0], want, 1e-12)
	isClose(t, "in a branch", got[1], want, 1e-12)
}

func TestMatrixFunctionsOfNarrowFloats(t *testing.T) {
	a := floats(2, 0, 0, 4).Reshape(2, 2).Cast(weft.BFloat16)
	gives(t, a, "[8 [0.5 0.25] [4 2] [2 4] [2 4] [1 1]]", func(_ *graph, a tensor) []tensor {
		return []tensor{a.Det(), a.Inverse().Diagonal(0), a.SingularValues(), a.Eigvalsh(), a.Eigvals().Real(), a.LeastSquares(a.Sum(1))}
	})
}

func TestMatrixExpOfExtremes(t *testing.T) {
	e, sin, cos := math.E, math.Sin(100), math.Cos(100)
	a := weft.From([]float64{0, 0, 0, 0, 0, -100, 100, 0, 1, 1e12, 0, -1, -1e9, 0, 0, 1e-9, math.Inf(1), 0, 0, 0}, 5, 2, 2)
	want := weft.From([]float64{1, 0, 0, 1, cos, -sin, sin, cos, e, 1e12 * (e - 1/e) / 2, 0, 1 / e}, 3, 2, 2)
	everyWay(t, func(_ *graph, a tensor) tensor { return a.MatrixExp() }, func(t *testing.T, call func(tensor) (tensor, error)) {
		got := must(call(a))
		isClose(t, "exp", got.Slice(0, 0, 3), want, 1e-12)
		isClose(t, "exp of a stiff matrix", got.At(3), weft.From([]float64{0, 0, 0, 1}, 2, 2), 1e-7)
		prints(t, got.At(4).IsNaN().All(), "true")
	})
}

func TestMatrixEdges(t *testing.T) {
	wide := weft.Iota(weft.Int32, 6).Reshape(2, 3)
	gives(t, wide, "[[0 4] [1 5] [2] [] [3] 4 [[0 0 0] [1 0 0] [0 5 0]]]", func(_ *graph, a tensor) []tensor {
		return []tensor{a.Diagonal(0), a.Diagonal(1), a.Diagonal(2), a.Diagonal(math.MaxInt), a.Diagonal(-1), a.Trace(), a.Diagonal(1).DiagonalMatrix(-1)}
	})
	gives(t, weft.Zeros(weft.Float32, 0, 0), "[1 1 0 0 [] [] [] []]", func(_ *graph, a tensor) []tensor {
		sign, log := a.LogDet()
		return []tensor{a.Det(), sign, log, a.Trace(), a.Eigvals(), a.SingularValues(), a.MatrixExp().Reshape(0), a.Inverse().Reshape(0)}
	})
	singular := weft.Iota(weft.Float64, 4).DiagonalMatrix(0)
	gives(t, singular, "[0 0 -Inf [6 0 0 0]]", func(g *graph, a tensor) []tensor {
		sign, log := a.LogDet()
		return []tensor{a.Det(), sign, log, weft.Grad(g, a, tensor.Det).Diagonal(0).Add(0)}
	})
	for message, misuse := range map[string]func(a tensor){
		"Det: needs square matrices":          func(a tensor) { a.Det() },
		"LogDet: needs square matrices":       func(a tensor) { a.LogDet() },
		"Inverse: needs square matrices":      func(a tensor) { a.Inverse() },
		"MatrixExp: needs square matrices":    func(a tensor) { a.MatrixExp() },
		"Eig: needs square matrices":          func(a tensor) { a.Eig() },
		"needs square matrices":               func(a tensor) { a.Eigh() },
		"QR: needs matrices":                  func(a tensor) { a.At(0).QR() },
		"Trace: needs matrices":               func(a tensor) { a.Sum().Trace() },
		"MatrixTranspose: needs matrices":     func(a tensor) { a.At(0).MatrixTranspose() },
		"DiagonalMatrix: needs vectors":       func(a tensor) { a.Sum().DiagonalMatrix(0) },
		"SVD: does not apply to int32":        func(a tensor) { a.Cast(weft.Int32).SVD() },
		"LeastSquares: needs a right-hand si": func(a tensor) { a.LeastSquares(a.At(0)) },
	} {
		blames(t, panicOf(func() { misuse(wide.Cast(weft.Float32)) }), weft.ErrInvalid, message)
	}
}

func TestLeastSquaresTakesLittleMemory(t *testing.T) {
	if backend, why := weft.DefaultBackend(); backend != weft.Native {
		t.Skip(why)
	}
	const rows, columns = 4000, 10
	program := must(weft.Jit(func(g *graph, at pair) pair {
		return weft.Grad(g, at, func(p pair) tensor { return sumOfSquares(p.A.LeastSquares(p.B)) })
	}).Compile(ctx, pair{weft.Zeros(weft.Float64, rows, columns), weft.Zeros(weft.Float64, rows)}))
	if bytes := program.ScratchBytes(); bytes > 16*8*rows*columns {
		t.Errorf("the gradient takes %d bytes", bytes)
	}
}
