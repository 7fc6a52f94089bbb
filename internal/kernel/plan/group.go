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
				if row, ok := rowOf(s.Nests, s.Rows, b); ok && row.low >= 0 && row.high <= row.stride && row.stride*s.Rows == b.Bytes {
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
	for _, s := range steps {
		for i, block := range s.Blocks {
			s.Blocks[i] = group(block, cpu)
		}
		if s.Parts == nil {
			s.Rows = rowsOf(s)
		}
		last := len(grouped) - 1
		switch {
		case last < 0 || grouped[last].Rows == 0 || grouped[last].Parts != nil || s.Parts != nil:
			grouped = append(grouped, s)
		case s.Rows > 0 && grouped[last].absorb(s, cpu.GroupRow):
		case s.Kind == Run && isMinor(s, grouped[last]) && !s.dependsOn(grouped[last]):
			grouped = slices.Insert(grouped, last, s) // out of the group's way
		default:
			grouped = append(grouped, s)
		}
	}
	return grouped
}

// rowsOf is the number of independent steps of a step's outermost loop, or 0 if it cannot be in a group.
func rowsOf(s *Step) int {
	if s.Kind != Run {
		return 0
	}
	n := s.Nests[0]
	if len(n.Vars) == 0 || n.Product != nil || n.Routine != nil || n.Vars[0].Ordered || n.Vars[0].Limit != nil {
		return 0
	}
	return n.Vars[0].Steps()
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

// absorb adds the nest of next to s, if that is right and likely to pay.
func (s *Step) absorb(next *Step, widestRow int) bool {
	rows, nests := arith.GCD(s.Rows, next.Rows), slices.Concat(s.Nests, next.Nests)
	if rows < fewestRows || len(nests) > mostNests || !overlap(s.touched(), next.touched()) {
		return false
	}
	for _, b := range slices.Concat(s.Writes, next.Writes) {
		if row, ok := rowOf(nests, rows, b); !ok || row.high-row.low > row.stride || row.stride > widestRow {
			return false
		}
	}
	s.Rows = rows
	s.add(next)
	return true
}

// row says which bytes of a buffer row r of a group touches: from r·stride + low up to r·stride + high.
type row struct{ stride, low, high int }

func rowOf(nests []*Nest, rows int, b *Buffer) (r row, ok bool) {
	for _, n := range nests {
		for _, a := range n.Accesses {
			if n.Memory[a.Buffer] != b {
				continue
			}
			touched := touchedBy(a.Index, n.Vars[0], rows, n.Buffers[a.Buffer].Size)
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

func touchedBy(x *kir.Index, outer *kir.Atom, rows, size int) row {
	scale, perRow := x.Scale(outer), outer.Steps()/rows
	low, high := x.Range()
	return row{scale * perRow * size, low * size, (high - scale*(outer.Steps()-perRow) + 1) * size}
}
