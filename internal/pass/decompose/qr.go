package decompose

// qr gives R with the reflectors stored below it, and their scales.
func (l *lowering) qr(a number) []number {
	m, n := a.rows(), a.columns()
	if isSmall(a) {
		return l.qrAlong(rowAxis, a, l.index(0))
	}
	packed, scales, first := a.blank(m, n), a.blank(min(m, n), 1), 0
	for _, width := range stages(min(m, n)) {
		strip := l.qrStage(a.slice(columnAxis, 0, width))
		v := strip[0].withHeads(rowAxis, strip[0].columnIndex())
		rest := l.reflectBlock(v, strip[1], a.from(columnAxis, width), true)
		packed = packed.withBlock(first, first, strip[0]).withBlock(first, first+width, rest.slice(rowAxis, 0, width))
		scales = scales.withBlock(first, 0, strip[1])
		a, first = rest.from(rowAxis, width), first+width
	}
	return []number{packed, scales}
}

// qrStage factors a matrix that is no wider than it is tall, a panel at a time.
func (l *lowering) qrStage(a number) []number {
	m, n := a.rows(), a.columns()
	width := min(n, panelWidth)
	return l.byPanels(n, width, []number{a.blank(m, n), a.blank(n, 1), a}, func(first tensor, state []number) []number {
		// The panel is transposed, so that its long side is contiguous.
		factors := l.qrAlong(columnAxis, state[2].window(columnAxis, first, width).transposed(), first)
		panel, scales := factors[0].transposed(), factors[1]
		rest := l.reflectBlock(panel.withHeads(rowAxis, panel.columnIndex().Add(first)), scales, state[2], true)
		return []number{state[0].put(columnAxis, first, panel), state[1].put(rowAxis, first, scales), rest}
	})[:2]
}

// qrAlong makes one reflector in each trip, for vectors that run along an axis. The first has its head at a given place.
func (l *lowering) qrAlong(axis int, a number, head tensor) []number {
	steps := min(a.rows(), a.columns())
	return l.loop(steps, []number{a, a.blank(steps, 1)}, func(k tensor, state []number) []number {
		a, scale := state[0].eliminateAlong(axis, head.Add(k), k)
		return []number{a, state[1].put(rowAxis, k, scale)}
	})
}
