package decompose

import (
	"slices"

	"github.com/weft/weft/internal/base/arith"
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/ir/compose"
)

// Householder reflections from both sides condense a matrix to a real tridiagonal or bidiagonal one. As in LAPACK's latrd
// and labrd, the updates of a panel are deferred, so that a step only reads the matrix. All vectors here are rows.

const (
	condensingPanel = 16
	// Stages are as for the factorisations, but have more code and so are fewer.
	mostCondensingStages = 5
	leastCondensingStage = 96
)

// deferred is the matrix a - leftᵀ·conj(right). Each step of a panel adds two rows to left and to right.
type deferred struct{ a, left, right number }

// rowConjugate is column k of the adjoint.
func (d deferred) rowConjugate(k tensor) number {
	return d.a.at(rowAxis, k).conj().sub(d.right.combine(d.left.at(columnAxis, k).conj()))
}

func (d deferred) column(k tensor) number {
	return d.a.at(columnAxis, k).transposed().sub(d.left.combine(d.right.at(columnAxis, k).conj()))
}

// times multiplies the matrix by a vector.
func (d deferred) times(v number) number {
	return d.a.mul(v).sum(columnAxis).transposed().sub(d.left.combine(d.right.conj().mul(v).sum(columnAxis)))
}

// adjointTimes multiplies the adjoint by a vector.
func (d deferred) adjointTimes(u number) number {
	return d.a.conj().mul(u.transposed()).sum(rowAxis).sub(d.right.combine(d.left.conj().mul(u).sum(columnAxis)))
}

// minus defers subtracting xᵀ·conj(y), as update i of the panel.
func (d deferred) minus(i tensor, x, y number) deferred {
	return deferred{d.a, d.left.put(rowAxis, i, x), d.right.put(rowAxis, i, y)}
}

// reflection has its vector twice: complete, and as LAPACK packs it, after the entries that the reflection leaves.
type reflection struct{ v, packed, scale number }

// reflectionOf makes a vector real at its head and 0 after it. The head may be past the end.
// The matrix has been normalised, so no square overflows, and an entry whose square underflows is negligible.
func reflectionOf(x number, head tensor) reflection {
	i := x.columnIndex()
	old := x.at(columnAxis, head).masked(head.Ge(x.columns()), 0)
	rest := x.masked(i.Gt(head).Not(), 0).squaredAbs().ReduceKeeping(ir.Add, columnAxis)
	if x.isComplex() {
		rest = rest.Add(old.im.Square())
	}
	tiny := compose.Spacing(rest.DType) * compose.Spacing(rest.DType)
	settled := rest.Lt(tiny * tiny)
	length := number{re: copysign(rest.Add(old.re.Square()).Sqrt(), old.re).Neg().Unless(settled, old.re)}
	tail := x.mul(x.scalar(1).div(old.sub(length)).masked(settled, 0))
	return reflection{
		v:      tail.withHeads(columnAxis, head),
		packed: x.unless(i.Gt(head), tail).unless(i.Eq(head), length),
		scale:  length.sub(old).over(length.re).masked(settled, 0),
	}
}

// reflectors are packed in the rows of a matrix, and have a column of scales.
type reflectors struct{ packed, scales number }

// condensingStep deals with column k, and defers its two updates from a slot on. It makes a reflector for the
// columns, and may make one for the rows.
type condensingStep func(d deferred, k, slot tensor) (deferred, []reflection)

// condense takes a step for each column of a, which is no wider than it is tall. Each step reflects so many sides.
func (l *lowering) condense(a number, sides int, step condensingStep) []reflectors {
	n, first, lengths := a.columns(), 0, a.shape()[rowAxis:][:sides]
	all := ir.Each(lengths, func(length int) reflectors { return reflectors{a.blank(0, length), a.blank(0, 1)} })
	if !isSmall(a) {
		// Zeros make each row start on a cache line, in every stage.
		a = a.grow(rowAxis, arith.RoundUp(a.rows(), condensingPanel)).grow(columnAxis, arith.RoundUp(n, condensingPanel))
	}
	for _, steps := range condensingStages(n) {
		updated, made := l.condenseStage(a, steps, sides, step)
		for i, r := range all {
			packed := made[2*i].block(0, steps, 0, lengths[i]-first).each(func(x tensor) tensor { return x.Pad(columnAxis, first, 0, 0) })
			all[i] = reflectors{r.packed.concat(rowAxis, packed), r.scales.concat(rowAxis, made[2*i+1].slice(rowAxis, 0, steps))}
		}
		a, first = updated.from(rowAxis, steps).from(columnAxis, steps), first+steps
	}
	return all
}

// condenseStage takes the first steps. For each side it gives the packed reflectors and their scales, which may have spare rows.
func (l *lowering) condenseStage(a number, steps, sides int, step condensingStep) (updated number, made []number) {
	// Steps past the last column do no harm, so that all panels can have one width.
	width := arith.CeilDiv(steps, arith.CeilDiv(steps, condensingPanel))
	steps = arith.RoundUp(steps, width)
	for _, length := range a.shape()[rowAxis:][:sides] {
		made = append(made, a.blank(steps, length), a.blank(steps, 1))
	}
	noUpdates := []number{a.blank(2*width, a.rows()), a.blank(2*width, a.columns())}
	end := l.byPanels(steps, width, append([]number{a}, made...), func(first tensor, state []number) []number {
		a := state[0]
		panel := l.loop(width, slices.Concat(noUpdates, state[1:]), func(i tensor, state []number) []number {
			k, made := first.Add(i), state[2:]
			d, reflections := step(deferred{a, state[0], state[1]}, k, i.Mul(2))
			next := []number{d.left, d.right}
			for side, r := range reflections {
				next = append(next, made[2*side].put(rowAxis, k, r.packed), made[2*side+1].put(rowAxis, k, r.scale))
			}
			return next
		})
		return append([]number{a.sub(panel[1].conj().combine(panel[0]))}, panel[2:]...)
	})
	return end[0], end[1:]
}

// condensingStages divides n steps into runs, of which all but the last are made of whole panels.
func condensingStages(n int) (steps []int) {
	width := max(arith.RoundUp(arith.CeilDiv(n, mostCondensingStages), condensingPanel), leastCondensingStage)
	for ; 2*n > 3*width; n -= width {
		steps = append(steps, width)
	}
	return append(steps, n)
}

// tridiagonalise finds Q for which QᴴAQ is real and tridiagonal. That matrix is on and above the diagonal of the reflectors.
func (l *lowering) tridiagonalise(a number) reflectors {
	return l.condense(a, 1, func(d deferred, k, slot tensor) (deferred, []reflection) {
		r := reflectionOf(d.rowConjugate(k), k.Add(1))
		p := d.times(r.v).mul(r.scale)
		w := p.sub(r.v.mul(p.conj().mul(r.v).sum(columnAxis).mul(r.scale).times(0.5)))
		return d.minus(slot, r.v, w).minus(slot.Add(1), w, r.v), []reflection{r}
	})[0]
}

// bidiagonalise finds Q and P for which QᴴAP is real and upper bidiagonal.
// Its diagonal is that of Q's reflectors, and the rest is above the diagonal of P's.
func (l *lowering) bidiagonalise(a number) (q, p reflectors) {
	both := l.condense(a, 2, func(d deferred, k, slot tensor) (deferred, []reflection) {
		q := reflectionOf(d.column(k), k)
		d = d.minus(slot, q.v, d.adjointTimes(q.v).mul(q.scale))
		p := reflectionOf(d.rowConjugate(k), k.Add(1))
		return d.minus(slot.Add(1), d.times(p.v).mul(p.scale), p.v), []reflection{q, p}
	})
	return both[0], both[1]
}

// offDiagonal is the real row above the diagonal of square reflectors, and then a 0.
func (r reflectors) offDiagonal() tensor {
	return r.packed.diagonal(0, 1, r.packed.rows()-1).grow(columnAxis, r.packed.rows()).re
}

// headsOnDiagonal takes reflectors whose heads are above the diagonal, and moves them down by putting the identity first.
func (r reflectors) headsOnDiagonal() reflectors {
	return reflectors{r.packed.shifted(rowAxis, 1), r.scales.shifted(rowAxis, 1)}
}

// reflected multiplies c by the product of reflectors whose heads are on the diagonal.
func (l *lowering) reflected(r reflectors, c number) number {
	if r.packed.isComplex() {
		c = c.complex()
	}
	return l.applyReflectors(r.packed.transposed(), r.scales, c, false)
}
