package kir

import "slices"

// Cut divides a variable's steps into that many equal parts.
type Cut struct {
	Var   *Atom
	Parts int
}

// Stride is how far x moves from one part to the next.
func (c Cut) Stride(x *Index) int { return x.Scale(c.Var) * (c.Var.Steps() / c.Parts) }

// Peel leaves a finished nest with one part of each cut to run, which a new variable in Lead picks.
// The buffers for which isLocal holds then have only what that part touches, at their start.
func (n *Nest) Peel(cuts []Cut, isLocal func(buffer int) bool) {
	localise := func(buffer int, x **Index) {
		if isLocal(buffer) { // the copy is not among Indices, and so gets no new terms
			*x = &Index{ID: (*x).ID, Const: (*x).Const, Terms: slices.Clone((*x).Terms)}
		}
	}
	for _, node := range n.Live {
		if node.Op == Load {
			localise(node.Buffer, &node.Index)
		}
	}
	for i := range n.Stores {
		localise(n.Stores[i].Buffer, &n.Stores[i].Index)
	}
	for _, c := range cuts {
		lead := n.Var(c.Parts)
		for _, x := range n.Indices {
			if stride := c.Stride(x); stride != 0 {
				x.Terms = append(x.Terms, Term{lead, stride})
			}
		}
		steps := c.Var.Steps() / c.Parts
		lead.Limit = c.Var.Limit.Then(Map{Scale: 1, Divisor: steps})
		c.Var.Limit = c.Var.Limit.Then(Map{Scale: 1, Divisor: 1, Lead: lead, Skip: steps})
		n.Lead, c.Var.Max = append(n.Lead, lead), steps-1
	}
	n.list()
	n.Vars = n.collapse(n.Vars)
}
