package kir

// ControlKind tells the constructs apart.
type ControlKind uint8

// The constructs.
const (
	// If gives Next where Cond holds and Else elsewhere.
	If ControlKind = iota
	// While starts Params at Init, and sets them to Next for as long as Cond holds.
	While
	// Fold starts Params at Init, and sets them to Next once for each value of Vars, in order.
	Fold
	// Reduce combines Term over all values of Vars, in any order. Next[0] combines
	// the two Params, and Init[0] is its identity.
	Reduce
)

// Control is a branch or a loop. Its results are Result nodes.
type Control struct {
	ID     int
	Kind   ControlKind
	Vars   []*Atom
	Params []*Node
	Init   []*Node
	Cond   *Node
	Term   *Node
	Next   []*Node
	Else   []*Node
	// Stores happen on each trip of a While or Fold, before Params change.
	Stores  []Store
	Results []*Node
	// First and End delimit the IDs of the nodes that were made inside. Older
	// nodes that those use are computed once, before the construct.
	First, End int
}

// Store writes Value to Buffer[Index], if When is nil or true.
type Store struct {
	Buffer int
	Index  *Index
	Value  *Node
	When   *Node
}

func (b *Builder) open(kind ControlKind, init []*Node) *Control {
	c := &Control{ID: len(b.Controls), Kind: kind, Init: init, First: len(b.Nodes)}
	b.Controls = append(b.Controls, c)
	for _, n := range init {
		b.param(c, n.Type)
	}
	return c
}

func (b *Builder) param(c *Control, t Type) {
	c.Params = append(c.Params, b.intern(Node{Op: Param, Type: t, Control: c, Bits: uint64(len(c.Params))}))
}

func (b *Builder) close(c *Control) []*Node {
	c.End = len(b.Nodes)
	for i, n := range c.Next {
		c.Results = append(c.Results, b.intern(Node{Op: Result, Type: n.Type, Control: c, Bits: uint64(i)}))
	}
	return c.Results
}

// If is a branch. In a vector, a side runs when any lane takes it, for the price
// of a test, a jump and a blend, so it suits a rare or costly side; one that
// only returns older nodes costs nothing more.
func (b *Builder) If(cond *Node, then, otherwise func() []*Node) []*Node {
	if cond.Op == Const {
		if cond.Bits != 0 {
			return then()
		}
		return otherwise()
	}
	c := b.open(If, nil)
	c.Cond, c.Next, c.Else = cond, then(), otherwise()
	return b.close(c)
}

// While is a loop that each lane leaves by itself.
func (b *Builder) While(init []*Node, cond func(state []*Node) *Node, body func(state []*Node) ([]*Node, []Store)) *Control {
	c := b.open(While, init)
	c.Cond = cond(c.Params)
	c.Next, c.Stores = body(c.Params)
	b.close(c)
	return c
}

// Fold is a loop over all values of vars, the last changing fastest.
func (b *Builder) Fold(vars []*Atom, init []*Node, body func(state []*Node) ([]*Node, []Store)) *Control {
	c := b.open(Fold, init)
	c.Vars = vars
	c.Next, c.Stores = body(c.Params)
	b.close(c)
	return c
}

// Reduce combines term over all values of vars. combine is associative and commutative.
func (b *Builder) Reduce(vars []*Atom, identity *Node, combine func(x, y *Node) *Node, term func() *Node) *Node {
	c := b.open(Reduce, []*Node{identity})
	b.param(c, identity.Type)
	c.Vars, c.Term = vars, term()
	c.Next = []*Node{combine(c.Params[0], c.Params[1])}
	return b.close(c)[0]
}
