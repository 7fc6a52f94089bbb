package translate

import (
	"slices"
	"strings"

	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/base/fault"
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/ir/compose"
	"github.com/weft/weft/internal/ir/mlir/syntax"
)

// The custom calls behind jnp.linalg on a CPU. Most end with a status, LAPACK's
// info, for each matrix; JAX turns the results of a failure into NaN.
func init() {
	for routine, r := range map[string]struct {
		operands int
		emit     func(lapackCall) []*ir.Value
	}{
		"potrf": {1, lapackCall.cholesky}, "getrf": {1, lapackCall.lu}, "trsm": {variadic, lapackCall.solve},
		"geqrf": {1, lapackCall.qr}, "orgqr": {2, lapackCall.formQ}, "ormqr": {3, lapackCall.applyQ},
		"syevd": {1, lapackCall.eigh}, "gesdd": {1, lapackCall.svd}, "gesvd": {1, lapackCall.svd},
		"geqp3": {2, lapackCall.pivotedQR}, "gehrd": {1, lapackCall.hessenberg}, "sytrd": {1, lapackCall.tridiagonal},
		"gtsv": {4, lapackCall.tridiagonalSolve}, "geev": {1, lapackCall.eig}, "gees": {1, lapackCall.schur},
	} {
		matrix := 0
		if routine == "gtsv" {
			matrix = 3
		}
		for dtype := range lapackPrefixes {
			rules["@"+lapackTarget(routine, dtype)] = rule{operands: r.operands, emit: func(s *site) []*ir.Value {
				return r.emit(s.lapackCall(dtype, matrix))
			}}
		}
	}
}

var lapackPrefixes = map[array.DType]string{array.Float32: "s", array.Float64: "d", array.Complex64: "c", array.Complex128: "z"}

// lapackTarget names the custom call of a routine, given by its name for real matrices.
func lapackTarget(routine string, dtype array.DType) string {
	if dtype.Is(array.Complex) {
		routine = strings.NewReplacer("or", "un", "sy", "he").Replace(routine)
	}
	return "lapack_" + lapackPrefixes[dtype] + routine + "_ffi"
}

// lapackCall is a call with an operand a that is a stack of matrices.
type lapackCall struct {
	*site
	a             *ir.Value
	batch         []int
	rows, columns int
}

func (s *site) lapackCall(dtype array.DType, matrix int) lapackCall {
	s.need(1)
	a := s.args[matrix]
	if a.Rank() < 2 || a.DType != dtype {
		s.op.Fail("needs matrices of %v, not %v", dtype, a.Type)
	}
	s.requireColumnMajor("operand_layouts", a.Rank())
	s.requireColumnMajor("result_layouts", a.Rank())
	n := a.Rank() - 2
	return lapackCall{s, a, a.Shape[:n:n], a.Shape[n], a.Shape[n+1]}
}

// requireColumnMajor checks that LAPACK would see the matrices and not their transposes.
func (s *site) requireColumnMajor(name string, rank int) {
	layouts := syntax.GetOr(s.op, name, syntax.List{})
	ok, byColumns := len(layouts) > 0, ir.Axes(rank-2)
	slices.Reverse(byColumns)
	byColumns = append([]int{rank - 2, rank - 1}, byColumns...) // From the fastest axis to the slowest.
	for _, attr := range layouts {
		layout := (&syntax.Op{Name: s.op.Name, Pos: s.op.Pos, Attrs: syntax.Dict{name: attr}}).Ints(name)
		ok = ok && (len(layout) != rank || slices.Equal(layout, byColumns))
	}
	if !ok {
		panic(s.op.Fault(fault.ErrUnsupported, "%s must put the matrices in column-major order", name))
	}
}

// option returns the letter that a setting holds, which must be one of letters.
func (c lapackCall) option(name, letters string) rune {
	letter := rune(c.settings().Int(name))
	if !strings.ContainsRune(letters, letter) {
		panic(c.op.Fault(fault.ErrUnsupported, "%s is %q, but must be one of the letters %s", name, letter, letters))
	}
	return letter
}

func (c lapackCall) status(info float64) *ir.Value {
	return c.Full(array.Of(array.Int32, c.batch...), info)
}

func (c lapackCall) linalg(spec ir.LinalgSpec, args ...*ir.Value) []*ir.Value {
	return slices.Clone(c.Emit(ir.Linalg, spec, args))
}

// rowAgainstColumn compares the two indices of each element of the matrices.
func (c lapackCall) rowAgainstColumn(direction ir.Direction) *ir.Value {
	return compose.On(c.Builder).CompareRowWithColumn(direction, c.a.Shape)
}

// cholesky leaves the other triangle as it was. The status of a failure is 1, whichever pivot failed.
func (c lapackCall) cholesky() []*ir.Value {
	lower, inTriangle := c.option("uplo", "LU") == 'L', ir.LE
	if lower {
		inTriangle = ir.GE
	}
	factor := c.Op(ir.Cholesky, ir.CholeskySpec{Lower: lower}, c.a)
	if c.rows == 0 {
		return []*ir.Value{factor, c.status(0)}
	}
	// A failure at any pivot spoils the last.
	last := c.Slice(factor, append(make([]int, len(c.batch)), c.rows-1, c.rows-1), factor.Shape)
	last = c.Reshape(last, c.batch...)
	if last.DType.Is(array.Complex) {
		last = c.Apply(ir.Real, last)
	}
	failed := c.Apply(ir.Not, c.Compare(ir.GT, last, c.like(last, 0)))
	return []*ir.Value{c.Apply(ir.Select, c.rowAgainstColumn(inTriangle), factor, c.a), c.Convert(failed, array.Int32)}
}

// lu counts from 1, both the pivots and the first zero on the diagonal, which is the status.
func (c lapackCall) lu() []*ir.Value {
	results := c.linalg(ir.LinalgSpec{Routine: ir.LU}, c.a)
	factors, pivots, n := results[0], results[1], len(c.batch)
	row := c.Iota(array.Of(array.Int32, factors.Shape...), n)
	singular := c.Apply(ir.And, c.rowAgainstColumn(ir.EQ), c.equals(factors, 0))
	first := c.Reduce(ir.Min, c.Apply(ir.Select, singular, row, c.like(row, float64(c.rows))), n, n+1)
	status := c.Apply(ir.Select, c.Compare(ir.LT, first, c.status(float64(c.rows))), c.Apply(ir.Add, first, c.status(1)), c.status(0))
	c.nonNegative[status] = true
	return []*ir.Value{factors, c.Apply(ir.Add, pivots, c.like(pivots, 1)), status}
}

func (c lapackCall) solve() []*ir.Value {
	c.need(2)
	b, form := c.args[1], c.option("trans_x", "NTC")
	if len(c.args) > 2 { // Older versions of JAX pass a scale.
		b = c.Apply(ir.Mul, b, c.Splat(c.args[2], b.Shape))
	}
	return c.Emit(ir.TriangularSolve, ir.SolveSpec{
		Left: c.option("side", "LR") == 'L', Lower: c.option("uplo", "LU") == 'L', UnitDiagonal: c.option("diag", "UN") == 'U',
		Transpose: form != 'N', Conjugate: form == 'C',
	}, []*ir.Value{c.a, b})
}

func (c lapackCall) qr() []*ir.Value { return c.linalg(ir.LinalgSpec{Routine: ir.QR}, c.a) }

func (c lapackCall) formQ() []*ir.Value {
	return c.linalg(ir.LinalgSpec{Routine: ir.HouseholderProduct}, c.args...)
}

func (c lapackCall) eigh() []*ir.Value {
	return append(c.linalg(ir.LinalgSpec{Routine: ir.Eigh, Lower: c.option("uplo", "LU") == 'L'}, c.a), c.status(0))
}

// svd starts with the operand, which stands for LAPACK's scratch matrix.
func (c lapackCall) svd() []*ir.Value {
	mode := c.option("mode", "ASN")
	results := c.linalg(ir.LinalgSpec{Routine: ir.SVD, Vectors: mode != 'N', Full: mode == 'A'}, c.a)
	if mode == 'N' {
		results = append(results, c.Full(array.Of(c.a.DType, c.shape(2)...), 0), c.Full(array.Of(c.a.DType, c.shape(3)...), 0))
	}
	return slices.Concat([]*ir.Value{c.a}, results, []*ir.Value{c.status(0)})
}
