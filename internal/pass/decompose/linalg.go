package decompose

import (
	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/ir"
)

func (l *lowering) linalg(op *ir.Op, args []number) []number {
	for i, z := range args {
		args[i] = z.asMatrices(op.Args[0].Rank() - 2)
		if z.re.DType.Size() < 4 {
			args[i] = args[i].convert(array.Float32)
		}
	}
	results := l.routine(op, args)
	for i, v := range op.Results {
		results[i] = results[i].convert(v.DType.Real()).reshape(v.Shape...)
		if isComplex(v) {
			results[i] = results[i].complex()
		}
	}
	return results[:len(op.Results)]
}

// asMatrices merges the leading axes into one, and makes vectors into columns.
func (z number) asMatrices(batchRank int) number {
	shape := append([]int{array.Count(z.shape()[:batchRank])}, z.shape()[batchRank:]...)
	if len(shape) == 2 {
		shape = append(shape, 1)
	}
	return z.reshape(shape...)
}

func (l *lowering) routine(op *ir.Op, args []number) []number {
	a := args[0]
	switch spec := op.Attr.(type) {
	case ir.CholeskySpec:
		if spec.Lower {
			return []number{l.cholesky(a.transposed()).transposed()}
		}
		return []number{l.cholesky(a)}
	case ir.SolveSpec:
		return []number{l.solve(spec, a, args[1])}
	}
	switch spec := op.Attr.(ir.LinalgSpec); spec.Routine {
	case ir.LU:
		return l.lu(a)
	case ir.QR:
		return l.qr(a)
	case ir.HouseholderProduct:
		return []number{l.householderProduct(a, args[1], a.columns())}
	case ir.Eig:
		return l.eig(a, spec)
	case ir.Eigh:
		return l.eigh(a, spec.Lower)
	default:
		return l.svd(a, spec)
	}
}
