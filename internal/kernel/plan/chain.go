package plan

import (
	"cmp"
	"slices"

	"github.com/weft/weft/internal/base/arith"
	"github.com/weft/weft/internal/base/tuning"
	"github.com/weft/weft/internal/kernel/kir"
)

// Bounds on a chain.
const (
	mostLinks   = 16
	amplyShared = 16 // units
	// fewestChainedRows is the height down to which a product is cut. Each unit packs the right operand anew.
	fewestChainedRows = 64
)

// chain joins products and the nests between them, where a part of each needs only the same part of
// those before it. Their temporaries then shrink to one part. That is how attention runs head by head,
// or a block of queries at a time, and never stores its scores.
func chain(steps []*Step, users map[*Buffer]int, cpu *tuning.Processor) []*Step {
	var chained []*Step
	for len(steps) > 0 {
		for i, block := range steps[0].Blocks {
			steps[0].Blocks[i] = chain(block, users, cpu)
		}
		before, links := candidates(steps)
		if c := newChain(links, users, cpu); c != nil {
			chained, steps = append(append(chained, before...), c), steps[len(before)+len(links):]
		} else {
			chained, steps = append(chained, steps[0]), steps[1:]
		}
	}
	return chained
}

// candidates returns the steps from a first product to the next that needs it, and those among them that can run before instead.
func candidates(steps []*Step) (before, links []*Step) {
	if !steps[0].isProduct() {
		return nil, nil
	}
	links = steps[:1:1]
	for _, s := range steps[1:min(len(steps), 2*mostLinks)] {
		switch {
		case s.Kind != Run || len(links) == mostLinks:
			return nil, nil
		case !slices.ContainsFunc(links, s.dependsOn):
			before = append(before, s)
		case s.isProduct():
			return before, append(links, s)
		default:
			links = append(links, s)
		}
	}
	return nil, nil
}

func (s *Step) isProduct() bool { return s.Kind == Run && s.Nests[0].Product != nil }

// link is a nest of a chain.
type link struct {
	*Nest
	axes []*kir.Atom // the variables that may be cut, in the order of the chain's temporaries
	cuts []kir.Cut
}

// newChain returns the step that runs steps part by part, or nil if that would be wrong or would not pay.
func newChain(steps []*Step, users map[*Buffer]int, cpu *tuning.Processor) *Step {
	if steps == nil {
		return nil
	}
	c, uses := &Step{Kind: Run, Op: steps[len(steps)-1].Op}, map[*Buffer]int{}
	for _, s := range steps {
		c.add(s)
		for _, b := range s.distinct() {
			uses[b]++
		}
	}
	// What one link hands another, or what is updated in place, ties the parts together.
	tied := slices.DeleteFunc(slices.Clone(c.Writes), func(b *Buffer) bool { return uses[b] == 1 && !slices.Contains(c.Reads, b) })
	links := make([]link, len(steps))
	for i, s := range steps {
		links[i] = link{Nest: s.Nests[0], axes: cuttable(s.Nests[0], tied)}
	}
	c.Rows = chooseParts(links, tied, cpu.Rounding.ChainPart)
	if c.Rows == 0 {
		return nil
	}
	cutAll(links, c.Rows)
	local := slices.DeleteFunc(tied, func(b *Buffer) bool {
		return b.Home != Arena || users[b] != uses[b] || partBytes(links, b)*c.Rows != b.Bytes
	})
	// A last product that makes more than it is handed does better at the head of a chain.
	if !slices.ContainsFunc(local, func(b *Buffer) bool { return b.Bytes >= steps[len(steps)-1].Writes[0].Bytes }) {
		return nil
	}
	for _, l := range links {
		l.Peel(l.cuts, func(buffer int) bool { return slices.Contains(local, l.Memory[buffer]) })
	}
	for _, b := range local {
		b.Bytes, b.Home = b.Bytes/c.Rows, PerPart
	}
	c.Parts = group(steps, cpu)
	shrink(c.Parts, PerPart)
	return c
}

// cuttable lists the variables that move a nest through the largest of the tied buffers, the furthest first.
func cuttable(n *Nest, tied []*Buffer) []*kir.Atom {
	if n.Routine != nil || len(n.Loops) > 0 || slices.ContainsFunc(n.Vars, func(v *kir.Atom) bool { return v.Ordered || v.Is(kir.Sparse) }) {
		return nil
	}
	var anchor kir.Access
	for _, a := range n.Accesses {
		if b := n.Memory[a.Buffer]; slices.Contains(tied, b) && (anchor.Index == nil || b.Bytes > n.Memory[anchor.Buffer].Bytes) {
			anchor = a
		}
	}
	if anchor.Index == nil || len(n.Vars) == 0 {
		return nil
	}
	vars := slices.Clone(n.Vars)
	if n.Product != nil {
		vars = vars[:len(vars)-1] // its columns
	}
	vars = slices.DeleteFunc(vars, func(v *kir.Atom) bool { return anchor.Index.Scale(v) <= 0 })
	slices.SortStableFunc(vars, func(p, q *kir.Atom) int { return cmp.Compare(anchor.Index.Scale(q), anchor.Index.Scale(p)) })
	return vars
}

// chooseParts returns the fewest parts that each fit in room bytes and can be shared out, or 0. It looks at shapes alone.
func chooseParts(links []link, tied []*Buffer, room int) (best int) {
	const fewestParts = 4
	for _, parts := range divisors(kir.Steps(links[0].axes)) {
		if !cutAll(links, parts) || links[0].liveParts() < fewestParts || slices.ContainsFunc(links, link.isTooLow) ||
			slices.ContainsFunc(tied, func(b *Buffer) bool { return partBytes(links, b) == 0 }) {
			continue
		}
		// However large they are, temporaries that are not stored whole are a gain over those that are.
		if shared, own := footprints(links, tied); shared+own <= room || own > 2*shared {
			best = parts
			if links[0].liveParts() >= amplyShared && shared+own <= room {
				break
			}
		}
	}
	return best
}

// liveParts estimates the fewest parts that are within the limits.
func (l link) liveParts() int {
	parts := 1
	for _, c := range l.cuts {
		parts *= arith.CeilDiv(kir.Fewest(c.Var), c.Var.Steps()/c.Parts)
	}
	return parts
}

func divisors(n int) []int {
	var small, large []int
	for d := 1; d*d <= n; d++ {
		if n%d == 0 {
			small, large = append(small, d), append(large, n/d)
		}
	}
	slices.Reverse(large)
	return slices.Compact(append(small, large...))
}

// cutAll divides each link's first axes into that many parts in all, and reports whether it could.
func cutAll(links []link, parts int) bool {
	for i := range links {
		l, rest := &links[i], parts
		l.cuts = nil
		for _, v := range l.axes {
			own := min(rest, v.Steps())
			if own == 1 || rest%own != 0 || v.Steps()%own != 0 {
				break
			}
			l.cuts, rest = append(l.cuts, kir.Cut{Var: v, Parts: own}), rest/own
		}
		if rest > 1 {
			return false
		}
	}
	return true
}

// isTooLow reports whether the cuts leave a product with few of the rows that share its right operand.
func (l link) isTooLow() bool {
	if l.Product == nil {
		return false
	}
	right, rows, parts, column := l.Product.Term, 1, 1, l.DependenceOn(l.Vars[len(l.Vars)-1])
	for len(right.Operands()) > 0 && column.Node(right) {
		right = right.Args[slices.IndexFunc(right.Operands(), column.Node)]
	}
	for _, v := range l.Vars {
		if !l.DependenceOn(v).Node(right) {
			rows *= v.Steps()
			if i := slices.IndexFunc(l.cuts, func(c kir.Cut) bool { return c.Var == v }); i >= 0 {
				parts *= l.cuts[i].Parts
			}
		}
	}
	return parts > 1 && rows/parts < fewestChainedRows
}

// partBytes is n if part i of each link touches only bytes i·n to (i+1)·n of b. Otherwise it is 0.
func partBytes(links []link, b *Buffer) (bytes int) {
	for _, l := range links {
		for _, a := range l.Accesses {
			if l.Memory[a.Buffer] != b {
				continue
			}
			stride := l.cuts[len(l.cuts)-1].Stride(a.Index)
			low, high := a.Index.Range()
			want := stride
			for _, c := range slices.Backward(l.cuts) {
				if c.Stride(a.Index) != want {
					return 0
				}
				high, want = high-want*(c.Parts-1), want*c.Parts
			}
			own := stride * l.Buffers[a.Buffer].Size
			if low < 0 || high >= stride || bytes != 0 && own != bytes {
				return 0
			}
			bytes = own
		}
	}
	return bytes
}

// footprints gives the bytes that one part touches of the tied buffers, and of all others.
func footprints(links []link, tied []*Buffer) (others, own int) {
	seen := map[*Buffer]bool{nil: true}
	for _, l := range links {
		for _, a := range l.Accesses {
			b := l.Memory[a.Buffer]
			if seen[b] {
				continue
			}
			seen[b] = true
			bytes := b.Bytes
			for _, c := range l.cuts {
				// A dense array's strides are not constant.
				if a.Index.Scale(c.Var) != 0 || slices.Contains(l.dense, b) && l.DependenceOn(c.Var).Index(a.Index) {
					bytes /= c.Parts
				}
			}
			if slices.Contains(tied, b) {
				own += bytes
			} else {
				others += bytes
			}
		}
	}
	return others, own
}
