package regalloc

import (
	"cmp"
	"slices"

	"github.com/weft/weft/internal/machine/mir"
)

func (a *allocator) newLabel() int32 {
	a.labels++
	return a.labels - 1
}

func (a *allocator) mark(kind StepKind, label int32) {
	a.steps = append(a.steps, Step{Kind: kind, Label: label})
}

// leaveUnless emits a branch to a new label for when cond does not hold.
func (a *allocator) leaveUnless(cond mir.Cond) int32 {
	args, label := a.operands([3]mir.Value{cond.A, cond.B}, false), a.newLabel()
	a.steps = append(a.steps, Step{Kind: Branch, Label: label, Cond: cond.Not(), Args: args})
	return label
}

func (a *allocator) locateAll(values []mir.Value) []Loc {
	locs := make([]Loc, len(values))
	for i, v := range values {
		locs[i] = a.locate(v)
	}
	return locs
}

// inherit gives each of values the register in which its source lies, if that is now free.
func (a *allocator) inherit(values []mir.Value, sources []Loc, room *[2]int) {
	for i, v := range values {
		if src := sources[i]; src.Place == Register && a.holder[src.Class][src.N] == 0 && room[src.Class] > 0 {
			a.assign(v, int8(src.N))
			room[src.Class]--
		}
	}
}

// settle finds places for values that are about to be defined from sources:
// registers while room lasts and there are free ones, and otherwise their slots.
func (a *allocator) settle(values []mir.Value, sources []Loc, room [2]int) []Loc {
	a.inherit(values, sources, &room)
	for _, v := range values {
		if a.where[v] != none {
			continue
		}
		if r := a.vacant(a.class(v), a.hint[v]); r != none && room[a.class(v)] > 0 {
			a.assign(v, r)
			room[a.class(v)]--
		} else {
			a.spilled[v] = true
		}
	}
	return a.locateAll(values)
}

// arrive records that values now lie at locs.
func (a *allocator) arrive(values []mir.Value, locs []Loc) {
	for i, v := range values {
		if locs[i].Place == Register {
			a.defineIn(v, int8(locs[i].N))
		}
	}
}

// conform moves from the current state to want, in which values are at locs and come from sources.
func (a *allocator) conform(want holders, values []mir.Value, locs []Loc, sources []mir.Value) {
	dsts, srcs := slices.Clone(locs), a.locateAll(sources)
	for class := range want {
		for r, v := range want[class] {
			if v != 0 && !slices.Contains(values, v) {
				dsts, srcs = append(dsts, Loc{Register, mir.Class(class), int32(r)}), append(srcs, a.locate(v))
			}
		}
	}
	a.moveAll(dsts, srcs)
	a.restore(want)
}

// moveAll makes moves that all happen at once.
func (a *allocator) moveAll(dsts, srcs []Loc) {
	readers := map[Loc]int{}
	var pending []int
	for i := range dsts {
		if dsts[i] != srcs[i] {
			pending = append(pending, i)
			readers[srcs[i]]++
		}
	}
	for len(pending) > 0 {
		before := len(pending)
		pending = slices.DeleteFunc(pending, func(i int) bool {
			if readers[dsts[i]] > 0 {
				return false
			}
			a.move(dsts[i], srcs[i])
			readers[srcs[i]]--
			return true
		})
		if len(pending) == before { // only cycles are left
			i := pending[0]
			temp := Loc{Place: Temp, Class: srcs[i].Class}
			a.move(temp, srcs[i])
			readers[srcs[i]]--
			srcs[i] = temp
		}
	}
}

var anyRoom = [2]int{32, 32}

func (a *allocator) branch(c *mir.Control) {
	s, first, second := a.spans[c], c.Blocks[0], c.Blocks[1]
	other, join := a.leaveUnless(c.Cond), a.newLabel()
	a.expire(s.start)
	fork := a.holder

	a.block(first)
	sources := a.locateAll(first.Yields)
	a.expire(s.end)
	locs := a.settle(c.Results, sources, anyRoom)
	a.moveAll(locs, sources)
	merged := a.holder
	a.mark(Jump, join)

	a.mark(Label, other)
	a.restore(fork)
	a.expire(s.middle)
	a.suggest(second.Yields, locs)
	a.block(second)
	a.conform(merged, c.Results, locs, second.Yields)
	a.mark(Label, join)
	a.arrive(c.Results, locs)
}

func (a *allocator) suggest(values []mir.Value, locs []Loc) {
	for i, v := range values {
		if locs[i].Place == Register {
			a.hint[v] = int8(locs[i].N)
		}
	}
}

func (a *allocator) repeat(c *mir.Control) {
	s, head, body := a.spans[c], c.Blocks[0], c.Blocks[1]
	locs := a.enter(c, s)
	top, header, outer := a.newLabel(), a.holder, a.loop
	if s.innermost {
		a.mark(Top, top)
	} else {
		a.mark(Label, top)
	}
	a.at, a.loop = a.at+1, s
	a.arrive(c.Params, locs)
	a.suggest(body.Yields, locs)

	a.block(head)
	exit := a.leaveUnless(c.Cond)
	leaving, sources := a.holder, a.locateAll(head.Yields)
	a.expire(s.middle)
	a.block(body)
	a.conform(header, c.Params, locs, body.Yields)
	a.mark(Jump, top)

	a.mark(Label, exit)
	a.at, a.loop = a.at+1, outer
	a.restore(leaving)
	a.expire(s.end)
	results := a.settle(c.Results, sources, anyRoom)
	a.moveAll(results, sources)
	a.arrive(c.Results, results)
	// Slots that are read or written on the way round or out must last the whole loop.
	for _, v := range slices.Concat(c.Params, head.Yields) {
		a.end[v] = max(a.end[v], s.end)
	}
}

// enter sets up the registers for a loop, and returns the places of its parameters.
// Those come first, then the loop's own temporaries, then the outer values that it uses most.
func (a *allocator) enter(c *mir.Control, s *span) []Loc {
	const temporaries = 4
	var params, room, spare [2]int
	for _, v := range c.Params {
		params[a.class(v)]++
	}
	for class, registers := range a.machine.Registers {
		room[class] = min(params[class], len(registers)-min(temporaries, s.pressure[class]-params[class]))
		spare[class] = len(registers) - s.pressure[class]
	}
	sources := a.locateAll(c.Init)
	a.expire(s.start)

	var fetched []mir.Value
	for _, v := range a.byUse(s) {
		switch class := a.class(v); {
		case spare[class] <= 0:
			a.evict(v)
		case a.where[v] == none:
			fetched = append(fetched, v)
			fallthrough
		default:
			spare[class]--
		}
	}
	locs := a.settle(c.Params, sources, room)
	dsts := slices.Clone(locs)
	for _, v := range fetched {
		a.assign(v, a.vacant(a.class(v), none))
		dsts, sources = append(dsts, a.locate(v)), append(sources, a.memory(v))
	}
	a.moveAll(dsts, sources)
	return locs
}

// byUse lists the outer values that a loop uses or that are in registers, the most used first.
func (a *allocator) byUse(s *span) []mir.Value {
	type candidate struct {
		value  mir.Value
		weight int64
	}
	var candidates []candidate
	for _, v := range s.outer {
		weight := int64(0)
		for _, u := range a.usesAfter(v, s.start) {
			if u.position > s.end {
				break
			}
			weight += 1 << min(3*u.depth, 40)
		}
		if a.Instrs[v].Op == mir.VConst && a.machine.ReadsMemory(mir.VAdd) {
			weight /= 2
		}
		candidates = append(candidates, candidate{v, weight})
	}
	for class := range a.holder {
		for _, v := range a.holder[class] {
			if v != 0 && !slices.Contains(s.outer, v) {
				candidates = append(candidates, candidate{value: v})
			}
		}
	}
	slices.SortStableFunc(candidates, func(p, q candidate) int { return cmp.Compare(q.weight, p.weight) })
	values := make([]mir.Value, len(candidates))
	for i, c := range candidates {
		values[i] = c.value
	}
	return values
}
