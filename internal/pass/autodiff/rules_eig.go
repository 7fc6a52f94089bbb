package autodiff

import (
	"slices"

	"github.com/weft/weft/internal/ir"
)

// eigTangents is first-order perturbation theory, in the basis of the eigenvectors.
func (s *site) eigTangents(spec ir.LinalgSpec) []*ir.Value {
	values, v := s.y[0], s.y[1]
	inverse, moved := s.Solve(v, s.identity(v)), s.matmul(s.Convert(s.dx[0], v.DType), v)
	rows := v.Rank() - 2
	dvalues := s.sum(s.Mul(s.transposed(inverse), moved), rows)
	if !slices.Contains(s.wanted[1:], true) {
		return one(dvalues)
	}
	if spec.Full && s.wanted[2] {
		s.refuse("only the right eigenvectors have a derivative")
	}
	gaps := s.reciprocalOffDiagonal(s.sub(s.byColumn(values, v), s.byRow(values, v)))
	dv := s.matmul(v, s.Mul(gaps, s.matmul(inverse, moved)))

	// A multiple of each vector keeps its length at 1, and its largest element real. That is the one with the largest real part.
	stretch := s.realPart(s.sum(s.Mul(s.Conj(v), dv), rows))
	largest := s.ExpandDims(s.Arg(ir.Max, s.realPart(v), rows), rows)
	turn := s.Squeeze(s.Div(s.TakeAlong(s.Apply(ir.Imag, dv), rows, largest), s.TakeAlong(s.realPart(v), rows, largest)), rows)
	return []*ir.Value{dvalues, s.sub(dv, s.Mul(v, s.byColumn(s.Apply(ir.Complex, stretch, turn), v)))}
}
