package expr

import "github.com/weft/weft/internal/kernel/kir"

// If branches on the Bool x.
func (x Value) If(then, otherwise func() Value) Value {
	side := func(f func() Value) func() []*kir.Node {
		return func() []*kir.Node { return []*kir.Node{f().Node} }
	}
	return Value{x.B, x.B.If(x.Node, side(then), side(otherwise))[0]}
}

// Else is usual where the Bool x holds. Elsewhere it branches to rare.
func (x Value) Else(usual Value, rare func() Value) Value {
	return x.If(func() Value { return usual }, rare)
}

// ElsePair is Else for two values.
func (x Value) ElsePair(first, second Value, rare func() (Value, Value)) (Value, Value) {
	results := x.B.If(x.Node,
		func() []*kir.Node { return []*kir.Node{first.Node, second.Node} },
		func() []*kir.Node {
			p, q := rare()
			return []*kir.Node{p.Node, q.Node}
		})
	return Value{x.B, results[0]}, Value{x.B, results[1]}
}

// While applies body to the state for as long as cond holds.
func While(state []Value, cond func([]Value) Value, body func([]Value) []Value) []Value {
	b := state[0].B
	loop := b.While(nodes(state),
		func(s []*kir.Node) *kir.Node { return cond(values(b, s)).Node },
		func(s []*kir.Node) ([]*kir.Node, []kir.Store) { return nodes(body(values(b, s))), nil })
	return values(b, loop.Results)
}

func nodes(xs []Value) []*kir.Node {
	all := make([]*kir.Node, len(xs))
	for i, x := range xs {
		all[i] = x.Node
	}
	return all
}

func values(b *kir.Builder, ns []*kir.Node) []Value {
	all := make([]Value, len(ns))
	for i, n := range ns {
		all[i] = Value{b, n}
	}
	return all
}
