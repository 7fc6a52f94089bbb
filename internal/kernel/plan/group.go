package plan

import (
	"slices"

	"github.com/weft/weft/internal/base/arith"
	"github.com/weft/weft/internal/base/tuning"
	"github.com/weft/weft/internal/kernel/kir"
)

// Bounds on a group of nests.
const (
	fewestRows = 8 // or threads could not share it
	mostNests  = 24
)

// shrink leaves a temporary of that home, which only one group uses, with the rows in hand.
func shrink(steps []*Step, home Home) {
	users := countUsers(steps)
	walk(steps, 0, func(s *Step, _ int) {
		for _, b := range s.Writes {
			if len(s.Nests) > 1 && s.Parts == nil && b.Home == home && users[b] == 1 {
				if row, ok := rowOf(s.Nests, s.Stack, s.Rows, b); ok && row.low >= 0 && row.high <= row.stride && row.stride*s.Stack*s.Rows == b.Bytes {
					b.Home = PerUnit
				}
			}
		}
	})
}

// group joins neighbouring nests that can run row by row, so that one reads what
// another wrote while that is still in the cache.
func group(steps []*Step, cpu *tuning.Processor) []*Step {
	var grouped []*Step
	for at, s := range steps {
		for i, block := range s.Blocks {
			s.Blocks[i] = group(block, cpu)
		}
		if s.Parts == nil {
			s.Stack, s.Rows = rowsOf(s)
		}
		last := len(grouped) - 1
		switch {
		case last < 0 || grouped[last].Rows == 0 || grouped[last].Parts != nil || s.Parts != nil:
			grouped = append(grouped, s)
		case s.Rows > 0 && grouped[last].shares(steps[at:]) && grouped[last].absorbSomehow(s, cpu.GroupRow):
		case s.Kind == Run && isMinor(s, grouped[last]) && !s.dependsOn(grouped[last]):
			grouped = slices.Insert(grouped, last, s) // out of the group's way
		default:
			grouped = append(grouped, s)
		}
	}
	return grouped
}

// rowsOf gives the steps of the loop that runs over a step's rows, and of the loops around that. Both are 0 if it cannot be in a group.
// That loop is the outermost, unless a run-time length keeps it from being joined with one further in.
func rowsOf(s *Step) (stack, rows int) {
	if s.Kind != Run {
		return 0, 0
	}
	n := s.Nests[0]
	if len(n.Vars) == 0 || n.Product != nil || n.Routine != nil || n.Vars[0].Ordered || n.Vars[0].Is(kir.Sparse) {
		return 0, 0
	}
	depth := 0
	for i, v := range n.Vars {
		if v.IsOpen() && slices.ContainsFunc(n.Accesses, func(a kir.Access) bool { return a.Index.Scale(v) > 1 }) {
			depth = i
		}
	}
	return kir.Steps(n.Vars[:depth]), n.Vars[depth].Steps()
}

// RowLoop is the place among the nest's variables of the one that has loops of stack steps around it, or -1.
// In a nest that spansStack, that variable may also run over the last steps of the stack.
func (n *Nest) RowLoop(stack int) int {
	for i, v := range n.Vars {
		if v.Ordered {
			break
		}
		around, all := kir.Steps(n.Vars[:i]), kir.Steps(n.Vars[:i+1])
		if around == stack || n.spansStack && stack%around == 0 && all%stack == 0 && all > stack {
			return i
		}
	}
	return -1
}

// RowSteps is the number of steps that the nest's RowLoop takes for all the rows in one step of the stack.
func (n *Nest) RowSteps(stack int) int { return kir.Steps(n.Vars[:n.RowLoop(stack)+1]) / stack }

func (n *Nest) hasFreeLoops() bool {
	return n.Loops == nil && !slices.ContainsFunc(n.Vars, func(v *kir.Atom) bool { return v.Ordered || v.Limit != nil })
}

// isMinor reports whether s touches far less memory than other.
func isMinor(s, other *Step) bool { return 8*s.largest() < other.largest() }

func (s *Step) largest() int {
	bytes := 0
	for _, b := range s.touched() {
		bytes = max(bytes, b.Bytes)
	}
	return bytes
}

func overlap(a, b []*Buffer) bool {
	return slices.ContainsFunc(a, func(x *Buffer) bool { return slices.Contains(b, x) })
}

func (s *Step) dependsOn(earlier *Step) bool {
	return overlap(s.touched(), earlier.Writes) || overlap(s.Writes, earlier.Reads)
}

// shares reports whether s touches a buffer that the first of some steps does. A step that only fills
// a part of each row of a buffer goes with the step that writes the next part.
func (s *Step) shares(steps []*Step) bool {
	next := steps[0]
	if overlap(s.touched(), next.touched()) {
		return true
	}
	_, rows := rowsOf(next)
	return len(next.Reads) == 0 && rows%s.Rows == 0 && len(steps) > 1 && overlap(next.Writes, steps[1].Writes) && s.shares(steps[1:])
}

// absorbSomehow tries each way to add the nest of next to s.
func (s *Step) absorbSomehow(next *Step, widestRow int) bool {
	first, n := s.Nests[0], next.Nests[0]
	n.spansStack = first.spansStack && n.hasFreeLoops()
	if s.absorb(next, widestRow) || s.absorbInterchanged(next, widestRow) {
		return true
	}
	// Siblings write much memory. If the rows of their first loop are too few or too wide, those of the second may serve.
	if len(s.Nests) == 1 && len(first.Stores) > 1 && len(first.Vars) > 2 && first.hasFreeLoops() && n.hasFreeLoops() {
		s.Stack, s.Rows, first.spansStack, n.spansStack = s.Rows, first.Vars[1].Steps(), true, true
		if s.absorb(next, widestRow) {
			return true
		}
		s.Stack, s.Rows, first.spansStack = 1, s.Stack, false
	}
	n.spansStack = false
	return false
}

// absorbInterchanged is absorb for a nest that reads the rows of a group in another order, as a transposition does.
// The loop that runs over those rows becomes its outermost within the stack. Its innermost stays, so it still writes whole vectors.
func (s *Step) absorbInterchanged(next *Step, widestRow int) bool {
	n := next.Nests[0]
	vars, depth := n.Vars, n.RowLoop(s.Stack)
	if len(s.Nests) == 1 || depth < 0 || !n.hasFreeLoops() {
		return false
	}
	for i := depth + 1; i < len(vars)-1; i++ {
		n.Vars, n.interchanged = slices.Concat(vars[:depth], vars[i:i+1], vars[depth:i], vars[i+1:]), true
		if overlap(s.Writes, next.Reads) && s.absorb(next, widestRow) {
			return true
		}
	}
	n.Vars, n.interchanged = vars, false
	return false
}

// isScattered reports whether an interchanged nest writes b, and no nest touches it otherwise. Then it need not lie in rows.
func isScattered(nests []*Nest, b *Buffer) bool {
	users := slices.DeleteFunc(slices.Clone(nests), func(n *Nest) bool { return !slices.Contains(n.Memory, b) })
	return len(users) == 1 && users[0].interchanged &&
		!slices.ContainsFunc(users[0].Accesses, func(a kir.Access) bool { return users[0].Memory[a.Buffer] == b && !a.Write })
}

// absorb adds the nest of next to s, if that is right and likely to pay.
func (s *Step) absorb(next *Step, widestRow int) bool {
	if next.Nests[0].RowLoop(s.Stack) < 0 || next.Stack > s.Stack || s.Nests[0].RowLoop(s.Stack) < 0 {
		return false
	}
	rows, nests := arith.GCD(s.Rows, next.Nests[0].RowSteps(s.Stack)), slices.Concat(s.Nests, next.Nests)
	if rows < fewestRows && (!s.Nests[0].spansStack || rows*s.Stack < fewestRows) || len(nests) > mostNests {
		return false
	}
	for _, b := range slices.Concat(s.Writes, next.Writes) {
		if isScattered(nests, b) {
			continue
		}
		if row, ok := rowOf(nests, s.Stack, rows, b); !ok || row.high-row.low > row.stride || row.stride > widestRow {
			return false
		}
	}
	s.Rows = rows
	s.add(next)
	return true
}

// row says which bytes of a buffer row r of a group touches: from r·stride + low up to r·stride + high.
type row struct{ stride, low, high int }

func rowOf(nests []*Nest, stack, rows int, b *Buffer) (r row, ok bool) {
	for _, n := range nests {
		for _, a := range n.Accesses {
			if n.Memory[a.Buffer] != b {
				continue
			}
			touched := touchedBy(a.Index, n.Vars[:n.RowLoop(stack)+1], n.RowSteps(stack)/rows, n.Buffers[a.Buffer].Size)
			if touched.stride <= 0 || ok && touched.stride != r.stride {
				return row{}, false
			}
			if ok {
				touched.low, touched.high = min(touched.low, r.low), max(touched.high, r.high)
			}
			r, ok = touched, true
		}
	}
	return r, ok
}

// touchedBy gives the row of an index, for loops of which the last takes perRow steps in a row. It has no stride unless the others go on where that ends.
func touchedBy(x *kir.Index, loops []*kir.Atom, perRow, size int) row {
	scale := x.Scale(loops[len(loops)-1])
	for i, v := range loops {
		if x.Scale(v) != scale*kir.Steps(loops[i+1:]) {
			return row{}
		}
	}
	low, high := x.Range()
	return row{scale * perRow * size, low * size, (high - scale*(kir.Steps(loops)-perRow) + 1) * size}
}
