package decompose

import (
	"slices"

	"github.com/weft/weft/internal/base/arith"
	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/ir"
)

// The factorisations are blocked on three levels, so that nearly all of their work is in matrix products.
//
// A loop has static shapes, so each of its trips works on whole matrices, parts of which are zero or masked.
// To bound that waste a matrix is divided into a few stages, which are written out, each for what is left of it.
// Within a stage a loop runs over panels, and within a panel another runs over single rows or columns.
const (
	panelWidth     = 16
	widePanelWidth = 4 * panelWidth // for large stages, whose matrices would otherwise be read from memory too often
	leastStage     = 4 * panelWidth
	mostStages     = 8 // which bounds the size of the program
)

// stages divides n steps into runs. Each is made of whole panels, or is less than a panel.
func stages(n int) []int {
	width := max(arith.RoundUp(arith.CeilDiv(n, mostStages), panelWidth), leastStage)
	if width > 3*widePanelWidth {
		width = arith.RoundUp(width, widePanelWidth)
	}
	widths := ir.Repeat(width, n/width)
	return slices.DeleteFunc(append(widths, n%width-n%panelWidth, n%panelWidth), func(w int) bool { return w == 0 })
}

// panelOf is the number of steps that a loop over n of them takes in each trip.
func panelOf(n int) int {
	switch {
	case n > 3*widePanelWidth && n%widePanelWidth == 0:
		return widePanelWidth
	case n > panelWidth && n%panelWidth == 0:
		return panelWidth
	default:
		return 1
	}
}

// byPanels loops over n steps, width at a time. The body is given its first step.
func (l *lowering) byPanels(n, width int, state []number, body func(first tensor, state []number) []number) []number {
	return l.loop(n/width, state, func(i tensor, state []number) []number { return body(i.Mul(width), state) })
}

// combine is weightsᵀ·z: for each column of weights, a sum of z's rows.
func (z number) combine(weights number) number {
	if weights.columns() == 1 {
		return z.mul(weights).sum(rowAxis)
	}
	return weights.transposed().matmul(z)
}

func (l *lowering) index(i int) tensor { return l.Expr(l.Scalar(array.Int32, float64(i))) }

// isSmall reports whether a matrix is best factored a column at a time, with no panels.
func isSmall(a number) bool { return a.rows() <= 2*panelWidth || a.columns() == 0 }
