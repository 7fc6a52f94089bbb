package decompose

// Hessenberg is gehrd on the whole matrix. It gives the reduced matrix with the reflectors stored below it, and their scales.
func Hessenberg(l *lowering, args []number) []number {
	a := args[0]
	n, first := a.rows(), 0
	scales := a.blank(n-1, 1)
	for _, width := range stagesUnlessSmall(a, n-1) {
		done, stageScales, rest := l.hessenbergStage(a.block(first, n, first, n), width)
		if first > 0 { // The rows above the stage are only reflected from the right, which can be done at once.
			v := done.withHeads(rowAxis, done.columnIndex().Add(1))
			a = a.withBlock(0, first, l.reflectBlock(v, stageScales, a.block(0, first, first, n).adjoint(), true).adjoint())
		}
		a = a.withBlock(first, first, done).withBlock(first, first+width, rest)
		scales, first = scales.withBlock(first, 0, stageScales), first+width
	}
	return []number{a, scales}
}

// hessenbergStage reduces the first columns of a, and gives them, their scales and the other columns.
func (l *lowering) hessenbergStage(a number, width int) (done, scales, rest number) {
	if width == 0 {
		return a.blank(a.rows(), 0), a.blank(0, 1), a
	}
	end := l.loop(width, []number{a.blank(width, a.rows()), a.blank(width, 1), a}, func(k tensor, state []number) []number {
		a := state[2]
		stored, scale := a.at(columnAxis, k).transposed().eliminateAlong(columnAxis, k.Add(1), l.index(0))
		row := stored.withHeads(columnAxis, k.Add(1))
		v := row.transposed()
		// One update of rank 2 reflects both sides.
		right := a.mul(row).sum(columnAxis).mul(scale)
		left := a.combine(v.conj()).sub(row.conj().mul(right.combine(v.conj()))).mul(scale.conj())
		return []number{state[0].put(rowAxis, k, stored), state[1].put(rowAxis, k, scale), a.sub(right.mul(row.conj())).sub(v.mul(left))}
	})
	return end[0].transposed(), end[1], end[2].from(columnAxis, width)
}

// stagesUnlessSmall is stages, but gives a small matrix only one.
func stagesUnlessSmall(a number, steps int) []int {
	if isSmall(a) {
		return []int{steps}
	}
	return stages(steps)
}
