package codegen

import (
	"cmp"
	"slices"

	"github.com/weft/weft/internal/kernel/kir"
	"github.com/weft/weft/internal/machine/vectorize"
)

// term is what a product adds up, taken apart by what each node depends on.
//
// In a plain product it is left·right. With narrow numbers it loads a few words of each operand, unpacks them,
// and multiplies several pairs. The unpacking of right is the same for all rows, and is done once for a tile or once for a block.
type term struct {
	// lefts are the loads that are the same for all columns. They are fixed distances apart, and the lowest is first.
	lefts []*kir.Node
	// factors are the largest expressions that depend on right alone.
	factors []*kir.Node
	// rights are the loads that factors are made of, likewise, or nil if factors read anything else.
	rights []*kir.Node

	summands []*kir.Node
	usesLeft map[*kir.Node]bool
	// mixed counts the nodes that depend on both operands, and unpacking the ops that make factors of rights.
	mixed, unpacking int
	// hasSubtotal means that a summand has a chain of multiply-adds in it, whose running total needs registers too.
	hasSubtotal bool
}

// splitTerm takes a sum's term apart, and reports whether it has the form of a product.
func splitTerm(root *kir.Node, column *kir.Dependence) (t term, ok bool) {
	t = term{summands: vectorize.Summands(root), usesLeft: map[*kir.Node]bool{}}
	isLeft := func(n *kir.Node) bool { return n.Op == kir.Load && !column.Node(n) }
	if i := slices.IndexFunc(root.Operands(), isLeft); root.Op == kir.Mul && i >= 0 {
		// Whatever the other factor is, it can be packed.
		t.lefts, t.factors, t.mixed = []*kir.Node{root.Args[i]}, []*kir.Node{root.Args[1-i]}, 1
		t.usesLeft[root], t.usesLeft[root.Args[i]] = true, true
	} else {
		for _, n := range expression(root) {
			isLeaf := len(n.Operands()) == 0
			if isLeaf && n.Op != kir.Load && n.Op != kir.Const {
				return t, false
			}
			t.note(n, isLeft(n), column)
		}
	}
	for _, n := range expression(t.factors...) {
		switch {
		case len(n.Operands()) == 0 && n.Op != kir.Const:
			t.rights = append(t.rights, n)
		case n.Op != kir.Const && n.Op != kir.Bitcast:
			t.unpacking++
		}
	}
	if !sortWords(t.rights) {
		t.rights = nil
	}
	for _, summand := range t.summands {
		t.hasSubtotal = t.hasSubtotal || slices.ContainsFunc(expression(vectorize.Operands(summand)...), isChained)
	}
	return t, sortWords(t.lefts) && len(t.factors) > 0
}

// note classifies a node, after its operands.
func (t *term) note(n *kir.Node, isLeft bool, column *kir.Dependence) {
	if isLeft {
		t.lefts = append(t.lefts, n)
	}
	t.usesLeft[n] = isLeft || slices.ContainsFunc(n.Operands(), func(arg *kir.Node) bool { return t.usesLeft[arg] })
	if !t.usesLeft[n] || !column.Node(n) {
		return
	}
	t.mixed++
	for _, arg := range n.Operands() {
		if column.Node(arg) && !t.usesLeft[arg] {
			indexIn(&t.factors, arg)
		}
	}
}

// expression lists roots and all that they are computed from, each after its operands.
func expression(roots ...*kir.Node) (nodes []*kir.Node) {
	seen := map[*kir.Node]bool{}
	var visit func(list []*kir.Node)
	visit = func(list []*kir.Node) {
		for _, n := range list {
			if !seen[n] {
				seen[n] = true
				visit(n.Operands())
				nodes = append(nodes, n)
			}
		}
	}
	visit(roots)
	return nodes
}

// sortWords puts nodes in the order of memory, and reports whether they are loads at fixed distances in one buffer.
func sortWords(nodes []*kir.Node) bool {
	if len(nodes) == 0 || slices.ContainsFunc(nodes, func(n *kir.Node) bool {
		return n.Op != kir.Load || n.Buffer != nodes[0].Buffer || !slices.Equal(n.Index.Terms, nodes[0].Index.Terms)
	}) {
		return false
	}
	slices.SortFunc(nodes, func(p, q *kir.Node) int { return cmp.Compare(p.Index.Const, q.Index.Const) })
	return true
}

// wordOf is how many elements a load lies after the first of words.
func wordOf(load *kir.Node, words []*kir.Node) int { return load.Index.Const - words[0].Index.Const }

// isChained reports whether n is a LaneDot that adds to another.
func isChained(n *kir.Node) bool { return n.Op == kir.LaneDot && n.Args[2].Op == kir.LaneDot }

// isPlain reports whether the term is one multiplication of two loads.
func (t *term) isPlain() bool { return t.summands[0].Op == kir.Mul && t.mixed == 1 && t.unpacking == 0 }

// unrolled is the number of terms in one trip of the innermost loop.
func (t *term) unrolled() int {
	if t.mixed > 2 {
		return 1
	}
	return unrolledTerms
}

// termEmitter adds one term to the sums of a tile. It goes through the multiply-adds one by one, and through
// all rows for each, so that what it has unpacked of right serves every row and is then done with.
type termEmitter struct {
	*term
	*vectorize.Emitter
	rows int
	// loadLeft gives one of lefts for a row.
	loadLeft func(n *kir.Node, row int) vectorize.Value
	// loadRight gives one of the nodes that are in memory.
	loadRight func(n *kir.Node) vectorize.Value
	inMemory  []*kir.Node

	ready     map[*kir.Node]bool              // what depends on right alone, and has been supplied
	subtotals map[*kir.Node][]vectorize.Value // by row
}

// add updates sums, which are by row.
func (t termEmitter) add(sums []vectorize.Value) {
	t.ready, t.subtotals = map[*kir.Node]bool{}, map[*kir.Node][]vectorize.Value{}
	t.Scope(func() {
		for _, n := range t.summands {
			t.forRows(vectorize.Operands(n), func(row int) { sums[row] = t.AddTo(sums[row], n) })
		}
	})
}

// forRows runs body for each row, with all that is needed to evaluate nodes there.
func (t termEmitter) forRows(nodes []*kir.Node, body func(row int)) {
	t.prepare(nodes)
	for row := range t.rows {
		t.Scope(func() {
			t.supplyRow(nodes, row)
			body(row)
		})
	}
}

// prepare evaluates the chains in nodes, and then what they need of right.
func (t termEmitter) prepare(nodes []*kir.Node) {
	for _, n := range nodes {
		if isChained(n) {
			t.subtotal(n)
		}
	}
	for _, n := range nodes {
		switch {
		case t.subtotals[n] != nil || t.ready[n]:
		case t.usesLeft[n]:
			t.prepare(n.Operands())
		case slices.Contains(t.inMemory, n):
			t.ready[n] = true
			t.Supply(n, t.loadRight(n))
		default:
			t.ready[n] = true
			t.prepare(n.Operands())
			t.Eval(n)
		}
	}
}

// subtotal evaluates a chain of LaneDots for all rows, link by link.
func (t termEmitter) subtotal(n *kir.Node) {
	if t.subtotals[n] != nil {
		return
	}
	if isChained(n) {
		t.subtotal(n.Args[2])
	}
	values := make([]vectorize.Value, t.rows)
	t.forRows(n.Operands(), func(row int) { values[row] = t.Eval(n) })
	t.subtotals[n] = values
}

func (t termEmitter) supplyRow(nodes []*kir.Node, row int) {
	for _, n := range nodes {
		switch {
		case t.subtotals[n] != nil:
			t.Supply(n, t.subtotals[n][row])
		case !t.usesLeft[n]:
		case n.Op == kir.Load:
			t.Supply(n, t.loadLeft(n, row))
		default:
			t.supplyRow(n.Operands(), row)
		}
	}
}
