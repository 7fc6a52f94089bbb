package kir

// Dependence says which nodes of a nest change with one variable.
type Dependence struct {
	Var   *Atom
	nodes []bool
}

// DependenceOn analyses the nest for v, which may be nil.
func (n *Nest) DependenceOn(v *Atom) *Dependence {
	d := &Dependence{Var: v, nodes: make([]bool, len(n.Nodes))}
	for again := v != nil; again; {
		changed, loops := false, false
		for _, node := range n.Live {
			if d.nodes[node.ID] {
				continue
			}
			loops = loops || node.Op == Param
			varies := node.Index != nil && d.Index(node.Index)
			if node.Index == nil {
				node.Inputs(func(input *Node) { varies = varies || d.nodes[input.ID] })
			}
			d.nodes[node.ID], changed = varies, changed || varies
		}
		again = changed && loops
	}
	return d
}

// Node reports whether n changes with the variable.
func (d *Dependence) Node(n *Node) bool { return d.nodes[n.ID] }

// Atom reports whether a changes with the variable.
func (d *Dependence) Atom(a *Atom) bool {
	return a == d.Var || a.Data != nil && d.nodes[a.Data.ID] || a.Dividend != nil && d.Index(a.Dividend)
}

// Index reports whether x changes with the variable.
func (d *Dependence) Index(x *Index) bool {
	stride, regular := d.Stride(x)
	return stride != 0 || !regular
}

// Stride is how much x grows with each step of the variable, if that is regular.
func (d *Dependence) Stride(x *Index) (stride int, regular bool) {
	for _, t := range x.Terms {
		if t.Atom == d.Var {
			stride = t.Scale
		} else if d.Atom(t.Atom) {
			return 0, false
		}
	}
	return stride, true
}
