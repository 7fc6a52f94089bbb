package decompose

import "github.com/weft/weft/internal/ir"

// solve solves triangular systems by substitution. It never inverts a block, which would not be backward stable.
func (l *lowering) solve(spec ir.SolveSpec, a, b number) number {
	if b.re.Len() == 0 {
		return b
	}
	if spec.Transpose && spec.Conjugate {
		a = a.conj()
	}
	s := substitution{l, spec.Lower, spec.UnitDiagonal}
	if spec.Transpose == spec.Left {
		a, s.lower = a.transposed(), !s.lower
	}
	if !spec.Left { // xa = b means aᵀxᵀ = bᵀ
		return s.staged(a, b.transposed()).transposed()
	}
	return s.staged(a, b)
}

// substitution solves ax = b, from the top for a lower triangle and from the bottom for an upper one.
type substitution struct {
	*lowering
	lower, unitDiagonal bool
}

func (s substitution) staged(a, b number) number {
	n, known := a.rows(), 0
	x := b.blank(n, b.columns())
	for _, width := range stages(n) {
		first, firstKnown := known, 0
		if !s.lower {
			first, firstKnown = n-known-width, n-known
		}
		rest := b.slice(rowAxis, first, first+width)
		if known > 0 {
			rest = rest.sub(a.block(first, first+width, firstKnown, firstKnown+known).matmul(x.slice(rowAxis, firstKnown, firstKnown+known)))
		}
		x = x.withBlock(first, 0, s.rows(a.block(first, first+width, first, first+width), rest))
		known += width
	}
	return x
}

// rows finds a panel of unknowns, or one row of them, in each trip.
func (s substitution) rows(a, b number) number {
	n, width := a.rows(), panelOf(a.rows())
	return s.byPanels(n, width, []number{b.blank(n, b.columns())}, func(first tensor, state []number) []number {
		if !s.lower {
			first = first.SubtractFrom(n - width)
		}
		equations := a.window(rowAxis, first, width).transposed()
		unknown := equations.rowIndex().Ge(first)
		if !s.lower {
			unknown = equations.rowIndex().Lt(first.Add(width))
		}
		x := b.window(rowAxis, first, width).sub(state[0].combine(equations.masked(unknown, 0)))
		switch diagonal := equations.window(rowAxis, first, width); {
		case width > 1:
			x = s.rows(diagonal.transposed(), x)
		case !s.unitDiagonal:
			x = x.div(diagonal)
		}
		return []number{state[0].put(rowAxis, first, x)}
	})[0]
}
