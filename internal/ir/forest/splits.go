package forest

import (
	"math"
	"slices"

	"github.com/weft/weft/internal/base/arith"
	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/base/fault"
	"github.com/weft/weft/internal/base/limit"
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/ir/compose"
)

// split is a node as a slot tests it. A key goes to the second child if it is above the threshold.
// A code does if it is in a set, and the threshold is then the position of the set's first bit.
type split struct {
	threshold int64
	column    int32
	children  [2]int32
	isLeaf    bool
}

// splits holds the nodes of a forest in that form.
type splits struct {
	columns
	nodes []split      // as in Forest.Nodes, and then a leaf with no votes, which pads the tables
	sets  *array.Array // the bits of all sets, in Int32 words
}

func newSplits(f *Forest, float array.DType) *splits {
	s := &splits{columns: columns{keying: keyingOf(float)}, nodes: make([]split, len(f.Nodes)+1)}
	type use struct {
		feature int
		missing int64
	}
	numbers := map[use]int32{}
	column := func(u use) int32 {
		number, found := numbers[u]
		if !found {
			number, numbers[u] = int32(len(s.missing)), int32(len(s.missing))
			s.features, s.missing = append(s.features, int64(u.feature)), append(s.missing, u.missing)
		}
		return number
	}
	for i := range s.nodes {
		if i == len(f.Nodes) || f.Nodes[i].Test == Leaf {
			s.nodes[i] = split{threshold: s.greatest, isLeaf: true}
			continue
		}
		n := &f.Nodes[i]
		if n.Test == Among {
			continue
		}
		threshold, exact := s.floor(n.Value)
		if exact && n.Test == Below {
			threshold--
		}
		u := use{n.Feature, s.greatest}
		if n.Missing {
			u.missing = s.least
		}
		s.nodes[i] = split{threshold: threshold, column: column(u), children: [2]int32{int32(n.Yes), int32(n.No)}}
	}
	if len(s.missing) == 0 {
		column(use{}) // leaves test the first column, which must hold keys
	}
	s.addSets(f)
	s.seal()
	return s
}

func (s *splits) blank() int32 { return int32(len(s.nodes) - 1) }

// addSets converts the nodes that test for categories.
//
// A converter that has no such test writes a chain of equalities, which all lead to one child. That becomes one set.
func (s *splits) addSets(f *Forest) {
	numbers := s.addCategories(f)
	offsets, total := map[string]int64{}, []byte(nil)
	for _, i := range f.heads() {
		n, number := &f.Nodes[i], numbers[f.Nodes[i].Feature]
		categories := s.categories[number]
		set, no := make([]byte, arith.CeilDiv(len(categories)+2, 8)), i
		add := func(code int) { set[code/8] |= 1 << (code % 8) }
		for ; no == i || n.continuesAt(&f.Nodes[no]); no = f.Nodes[no].No {
			for _, x := range f.Nodes[no].Set {
				if key, exact := s.floor(x); exact {
					code, _ := slices.BinarySearch(categories, key)
					add(code)
				}
			}
			if f.Nodes[no].Missing {
				add(len(categories) + 1)
			}
		}
		offset, found := offsets[string(set)]
		if !found {
			offset, offsets[string(set)] = 8*int64(len(total)), 8*int64(len(total))
			total = append(total, set...)
		}
		if len(total) > math.MaxInt32/8 {
			fault.Raise(fault.ErrLimit, "the forest's sets of categories have more than %d bits", math.MaxInt32)
		}
		s.nodes[i] = split{threshold: offset, column: int32(len(s.missing) + number), children: [2]int32{int32(no), int32(n.Yes)}}
	}
	s.sets = allocate(array.Int32, arith.CeilDiv(len(total), 4))
	copy(s.sets.Data, total)
}

// continuesAt reports whether a test for categories can take in the one that follows it.
func (n *Node) continuesAt(next *Node) bool {
	return n.Test == Among && next.Test == Among && next.Feature == n.Feature && next.Yes == n.Yes
}

// heads lists the tests for categories that are reached from outside a chain.
func (f *Forest) heads() (heads []int) {
	entered := make([]bool, len(f.Nodes))
	for _, root := range f.Roots {
		entered[root] = true
	}
	for i := range f.Nodes {
		if n := &f.Nodes[i]; n.Test != Leaf {
			entered[n.Yes] = true
			entered[n.No] = entered[n.No] || !n.continuesAt(&f.Nodes[n.No])
		}
	}
	for i := range f.Nodes {
		if entered[i] && f.Nodes[i].Test == Among {
			heads = append(heads, i)
		}
	}
	return heads
}

// addCategories adds the columns of codes, and gives the number of each feature's among them.
func (s *splits) addCategories(f *Forest) map[int]int {
	numbers := map[int]int{}
	for i := range f.Nodes {
		n := &f.Nodes[i]
		if n.Test != Among {
			continue
		}
		number, found := numbers[n.Feature]
		if !found {
			number, numbers[n.Feature] = len(s.categories), len(s.categories)
			s.features, s.categories = append(s.features, int64(n.Feature)), append(s.categories, nil)
		}
		for _, x := range n.Set {
			if key, exact := s.floor(x); exact {
				s.categories[number] = append(s.categories[number], key)
			}
		}
	}
	for i, keys := range s.categories {
		slices.Sort(keys)
		s.categories[i] = slices.Compact(keys)
	}
	return numbers
}

// isSet reports whether a node tests for categories.
func (s *splits) isSet(node int32) bool { return int(s.nodes[node].column) >= len(s.missing) }

// passes emits the test of some slots, given their columns and what a row holds there.
func (s *splits) passes(b compose.Builder, column, entry, threshold *ir.Value, anySet bool) *ir.Value {
	above := b.Expr(entry).Gt(threshold)
	if !anySet {
		return above.Value
	}
	bit := b.Expr(b.Add(threshold, entry)).Convert(array.Int32)
	word := b.Expr(b.Take(b.Constant(s.sets), 0, bit.ShiftRight(5).Value))
	return above.Unless(b.Expr(column).Ge(len(s.missing)), word.ShiftRight(bit.And(31)).And(1).Test(ir.NE, 0)).Value
}

// allocate makes one of a forest's tables. Their padding could make a small file cost much.
func allocate(dtype array.DType, shape ...int) *array.Array {
	t := array.Of(dtype, shape...)
	if t.Check() != nil || t.Bytes() > limit.ForestTableBytes {
		fault.Raise(fault.ErrLimit, "the forest needs a table of %v, which has more than %d bytes", t, limit.ForestTableBytes)
	}
	return array.New(t)
}
