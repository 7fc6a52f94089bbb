package regalloc

import (
	"slices"

	"github.com/weft/weft/internal/machine/mir"
)

// liveness numbers the live instructions in the order in which they are laid
// out, and knows where each value is defined and used.
type liveness struct {
	*mir.Func
	live     []bool
	def, end []int32 // by value: where it is defined, and the last place where it is needed
	uses     []use   // by value, then by position
	firstUse []int32 // by value, into uses
	spans    map[*mir.Control]*span

	position int32
	loops    []*span // those that enclose the position
	defined  []mir.Value
}

type use struct {
	value    mir.Value
	position int32
	depth    int32 // of loops
}

// span holds the positions of a control's parts.
type span struct {
	start, middle, end int32 // middle: a loop's test, or the end of a branch's first side
	outer              []mir.Value
	pressure           [2]int // the most values defined in a loop that are live at once
	innermost          bool
}

func analyse(f *mir.Func) *liveness {
	n := len(f.Instrs)
	l := &liveness{
		Func: f, live: make([]bool, n), def: make([]int32, n), end: make([]int32, n),
		uses: make([]use, 0, 2*n), spans: map[*mir.Control]*span{},
	}
	l.markLive()
	l.number(f.Body)
	l.sortUses()
	return l
}

// markLive finds what effects depend on, and removes everything else.
func (l *liveness) markLive() {
	var work []mir.Value
	mark := func(values ...mir.Value) {
		for _, v := range values {
			if v != 0 && !l.live[v] {
				l.live[v] = true
				work = append(work, v)
			}
		}
	}
	for v := range l.Instrs {
		if l.Instrs[v].Op.HasEffect() {
			mark(mir.Value(v))
		}
	}
	for len(work) > 0 {
		v := work[len(work)-1]
		work = work[:len(work)-1]
		in := &l.Instrs[v]
		mark(in.Args[:]...)
		if block := l.Blocks[v]; block != nil && block.Owner != nil {
			mark(block.Owner.Self)
		}
		switch c := in.Control; in.Op {
		case mir.If, mir.Loop:
			mark(c.Cond.A, c.Cond.B)
		case mir.Param:
			mark(c.Init[in.Imm], c.Blocks[1].Yields[in.Imm])
		case mir.Result:
			mark(c.Self, c.Blocks[0].Yields[in.Imm])
			if l.Instrs[c.Self].Op == mir.If {
				mark(c.Blocks[1].Yields[in.Imm])
			}
		}
	}
}

// keep returns those of values whose counterparts in by are live.
func (l *liveness) keep(values, by []mir.Value) []mir.Value {
	var kept []mir.Value
	for i, v := range by {
		if l.live[v] {
			kept = append(kept, values[i])
		}
	}
	return kept
}

func (l *liveness) define(values ...mir.Value) {
	for _, v := range values {
		l.def[v], l.end[v] = l.position, l.position
		l.defined = append(l.defined, v)
	}
}

func (l *liveness) use(values ...mir.Value) {
	for _, v := range values {
		if v == 0 {
			continue
		}
		l.uses = append(l.uses, use{v, l.position, int32(len(l.loops))})
		for _, loop := range slices.Backward(l.loops) {
			if l.def[v] > loop.start || l.end[v] > loop.start {
				break
			}
			loop.outer = append(loop.outer, v)
		}
		l.end[v] = l.position
	}
}

func (l *liveness) number(b *mir.Block) {
	b.Code = slices.DeleteFunc(b.Code, func(v mir.Value) bool { return !l.live[v] && l.Instrs[v].Op != mir.Poll })
	for _, v := range b.Code {
		l.position++
		switch in := &l.Instrs[v]; in.Op {
		case mir.If:
			l.numberIf(in.Control)
		case mir.Loop:
			l.numberLoop(in.Control)
		default:
			l.use(in.Args[:]...)
			if in.Op.HasResult() {
				l.define(v)
			}
		}
	}
	l.position++
	l.use(b.Yields...)
}

func (l *liveness) numberIf(c *mir.Control) {
	if len(c.Blocks[1].Code) < len(c.Blocks[0].Code) {
		c.Cond, c.Blocks[0], c.Blocks[1] = c.Cond.Not(), c.Blocks[1], c.Blocks[0]
	}
	for _, side := range c.Blocks {
		side.Yields = l.keep(side.Yields, c.Results)
	}
	c.Results = l.keep(c.Results, c.Results)

	s := &span{start: l.position}
	l.spans[c] = s
	l.use(c.Cond.A, c.Cond.B)
	l.number(c.Blocks[0])
	s.middle = l.position
	l.number(c.Blocks[1])
	s.end = l.position
	l.define(c.Results...)
}

func (l *liveness) numberLoop(c *mir.Control) {
	head, body := c.Blocks[0], c.Blocks[1]
	head.Yields, c.Results = l.keep(head.Yields, c.Results), l.keep(c.Results, c.Results)
	c.Init, body.Yields, c.Params = l.keep(c.Init, c.Params), l.keep(body.Yields, c.Params), l.keep(c.Params, c.Params)

	s := &span{start: l.position, innermost: true}
	l.spans[c] = s
	l.use(c.Init...)
	if len(l.loops) > 0 {
		l.loops[len(l.loops)-1].innermost = false
	}
	l.loops = append(l.loops, s)
	first := len(l.defined)
	l.position++
	l.define(c.Params...)
	l.number(head)
	s.middle = l.position
	l.use(c.Cond.A, c.Cond.B)
	l.number(body)
	l.position++
	s.end = l.position
	l.loops = l.loops[:len(l.loops)-1]

	for _, v := range s.outer {
		l.end[v] = s.end
	}
	l.measure(s, l.defined[first:])
	l.define(c.Results...)
}

func (l *liveness) measure(s *span, inner []mir.Value) {
	change := make([][2]int32, s.end-s.start+1)
	for _, v := range inner {
		class := l.Instrs[v].Class
		change[l.def[v]-s.start][class]++
		change[l.end[v]-s.start][class]--
	}
	var count [2]int
	for _, c := range change {
		for class := range count {
			count[class] += int(c[class])
			s.pressure[class] = max(s.pressure[class], count[class])
		}
	}
}

func (l *liveness) sortUses() {
	l.firstUse = make([]int32, len(l.Instrs)+2)
	for _, u := range l.uses {
		l.firstUse[u.value+2]++
	}
	for v := 2; v < len(l.firstUse); v++ {
		l.firstUse[v] += l.firstUse[v-1]
	}
	sorted := make([]use, len(l.uses))
	for _, u := range l.uses {
		sorted[l.firstUse[u.value+1]] = u
		l.firstUse[u.value+1]++
	}
	l.uses = sorted
}

// usesAfter lists the uses of v beyond a position.
func (l *liveness) usesAfter(v mir.Value, position int32) []use {
	uses := l.uses[l.firstUse[v]:l.firstUse[v+1]]
	at, _ := slices.BinarySearchFunc(uses, position+1, func(u use, p int32) int { return int(u.position - p) })
	return uses[at:]
}
