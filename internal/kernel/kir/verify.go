package kir

import (
	"errors"
	"fmt"
	"slices"
)

// Verify checks a traced nest. Each op must fit the types of its operands, and each store the type of its buffer.
// A loop's variables and parameters may be used only within it.
func (n *Nest) Verify() error {
	if len(n.Used) != len(n.Nodes) {
		return errors.New("the nest has changed since it was traced")
	}
	for _, node := range n.Live {
		if !n.isWellTyped(node) {
			return fmt.Errorf("node %d, a %v %v, does not fit its operands", node.ID, node.Type, node.Op)
		}
	}
	for _, c := range n.Controls {
		if n.Runs(c) && !c.isWellTyped() {
			return fmt.Errorf("the parts of loop or branch %d disagree in type", c.ID)
		}
	}
	for _, s := range n.AllStores() {
		if buffer := n.Buffers[s.Buffer]; s.Value.Type != buffer.Type || buffer.Table != nil || s.When != nil && s.When.Type != Bool {
			return fmt.Errorf("a store of a %v does not suit buffer %d", s.Value.Type, s.Buffer)
		}
	}
	return n.verifyScopes()
}

func (n *Nest) isWellTyped(node *Node) bool {
	args := node.Operands()
	if slices.ContainsFunc(args, func(arg *Node) bool { return arg.ID >= node.ID || !n.Used[arg.ID] }) {
		return false
	}
	t := node.Type
	takes := func(types ...Type) bool {
		return slices.EqualFunc(args, types, func(arg *Node, t Type) bool { return arg.Type == t })
	}
	isInt := t == I32 || t == I64
	switch node.Op {
	case Const:
		return takes() && node.Bits <= t.ones()
	case Param:
		return takes() && node.Control.Params[node.Bits] == node
	case Result:
		return takes() && node.Control.Results[node.Bits] == node
	case Load:
		return takes() && n.Buffers[node.Buffer].Type == t
	case IndexValue:
		return takes() && isInt
	case Add, Sub, Mul, Min, Max:
		return takes(t, t) && t != Bool
	case Div:
		return takes(t, t) && (t.IsFloat() || t == I64)
	case DivU, MulWide:
		return takes(t, t) && t == I64
	case FMA:
		return takes(t, t, t) && t.IsFloat()
	case Neg, Sqrt, Floor, Ceil, Trunc, RoundEven:
		return takes(t) && t.IsFloat()
	case MinU, MaxU, Shl, ShrU, ShrS:
		return takes(t, t) && isInt
	case And, Or, Xor, AndNot:
		return takes(t, t)
	case Eq, Ne, Lt, Le:
		return t == Bool && len(args) == 2 && args[0].Type == args[1].Type
	case Select:
		return takes(Bool, t, t)
	case Bitcast:
		return len(args) == 1 && args[0].Type != t && args[0].Type.Bits() == t.Bits()
	case Convert:
		return len(args) == 1 && args[0].Type != Bool && t != Bool
	case ZeroExtend:
		return takes(I32) && t == I64
	case FromHalf:
		return takes(I32) && t == F32
	case LaneDot:
		return takes(I32, I32, I32) && t == I32
	case ToHalf:
		return takes(F32) && t == I32
	default:
		return false
	}
}

func (c *Control) isWellTyped() bool {
	likeResults := func(nodes []*Node) bool {
		return slices.EqualFunc(nodes, c.Results, func(a, b *Node) bool { return a.Type == b.Type })
	}
	switch {
	case !likeResults(c.Next) || c.Cond != nil && c.Cond.Type != Bool:
		return false
	case c.Kind == If:
		return likeResults(c.Else)
	case c.Kind == Reduce:
		return likeResults(c.Init) && likeResults([]*Node{c.Term})
	default:
		return likeResults(c.Init)
	}
}

// free is a set of loop variables (*Atom) and of the loops (*Control) whose parameters are meant.
type free []any

func (f free) with(others ...any) free {
	for _, other := range others {
		if !slices.Contains(f, other) {
			f = append(slices.Clip(f), other)
		}
	}
	return f
}

// scopes finds what each node needs from the loops around it.
type scopes struct {
	*Nest
	of []free // by node ID
}

func (n *Nest) verifyScopes() error {
	s := scopes{n, make([]free, len(n.Nodes))}
	for _, node := range n.Live {
		s.of[node.ID] = s.node(node)
	}
	// The nest is like a Fold of no state, around its own loops and routine.
	whole := s.control(&Control{Kind: Fold, Stores: n.Stores})
	for _, c := range n.Loops {
		whole = whole.with(s.control(c)...)
	}
	bound := slices.Concat(n.Lead, n.Vars)
	if r := n.Routine; r != nil {
		whole = whole.with(s.of[r.Key.ID]...).with(s.index(r.Start)...)
		bound = append(bound, r.Var, r.Other)
	}
	for _, needed := range whole {
		if v, isVar := needed.(*Atom); !isVar {
			return fmt.Errorf("a parameter of loop %d is used outside it", needed.(*Control).ID)
		} else if !slices.Contains(bound, v) {
			return fmt.Errorf("variable %d is used outside its loop", v.ID)
		}
	}
	return nil
}

func (s scopes) node(n *Node) (f free) {
	switch {
	case n.Op == Param:
		return free{n.Control}
	case n.Op == Result:
		return s.control(n.Control)
	case n.Index != nil:
		return s.index(n.Index)
	}
	for _, arg := range n.Operands() {
		f = f.with(s.of[arg.ID]...)
	}
	return f
}

func (s scopes) index(x *Index) (f free) {
	x.Visit(func(part *Index) {
		for _, t := range part.Terms {
			if t.Atom.IsVar() && t.Atom.Max > 0 {
				f = f.with(t.Atom)
			}
		}
	}, func(data *Node) { f = f.with(s.of[data.ID]...) })
	return f
}

func (s scopes) control(c *Control) free {
	var inside free
	add := func(n *Node) { inside = inside.with(s.of[n.ID]...) }
	c.Inputs(add)
	for _, n := range slices.Concat(c.Next, c.Else) {
		add(n)
	}
	for _, store := range c.Stores {
		inside = inside.with(s.index(store.Index)...)
	}
	outside := slices.DeleteFunc(slices.Clone(inside), func(needed any) bool {
		v, _ := needed.(*Atom)
		return needed == c || v != nil && slices.Contains(c.Vars, v)
	})
	for _, n := range c.Init {
		outside = outside.with(s.of[n.ID]...)
	}
	return outside
}
