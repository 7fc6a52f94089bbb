package kir

import "encoding/binary"

// AppendKey appends bytes that are the same for two nests only if they compute
// the same from their buffers.
func (n *Nest) AppendKey(key []byte) []byte {
	k := keyWriter{key}
	k.ints(len(n.Buffers), len(n.Atoms), len(n.Live), len(n.Controls), len(n.Loops))
	for _, b := range n.Buffers {
		k.ints(int(b.Type), b.Size, flag(b.Signed), flag(b.Partial), len(b.Table))
		for _, entry := range b.Table {
			k.bytes = binary.AppendUvarint(k.bytes, entry)
		}
	}
	for _, a := range n.Atoms {
		k.ints(a.Max, a.Divisor, flag(a.Ordered))
		k.index(a.Dividend)
		k.nodes(a.Data)
		k.limit(a.Limit)
	}
	for _, node := range n.Live {
		k.ints(node.ID, int(node.Op), int(node.Type), node.Buffer)
		k.bytes = binary.AppendUvarint(k.bytes, node.Bits)
		k.nodes(node.Operands()...)
		k.index(node.Index)
	}
	for _, c := range n.Controls {
		k.ints(int(c.Kind), c.First, c.End, flag(c == n.Product), flag(n.Runs(c)))
		for _, nodes := range [][]*Node{c.Params, c.Init, {c.Cond, c.Term}, c.Next, c.Else, c.Results} {
			k.nodes(nodes...)
		}
		k.loops(c.Vars, c.Stores)
	}
	k.loops(n.Lead, nil)
	k.loops(n.Vars, n.Stores)
	k.ints(flag(n.Routine != nil))
	if r := n.Routine; r != nil {
		k.ints(int(r.Kind), r.Var.ID, r.Key.ID, r.Count, r.Buffer)
		k.index(r.Start)
	}
	return k.bytes
}

type keyWriter struct{ bytes []byte }

func flag(b bool) int {
	if b {
		return 1
	}
	return 0
}

func (k *keyWriter) ints(xs ...int) {
	for _, x := range xs {
		k.bytes = binary.AppendVarint(k.bytes, int64(x))
	}
}

func (k *keyWriter) nodes(nodes ...*Node) {
	k.ints(len(nodes))
	for _, n := range nodes {
		if n == nil {
			k.ints(-1)
		} else {
			k.ints(n.ID)
		}
	}
}

func (k *keyWriter) index(x *Index) {
	if x == nil {
		k.ints(-1)
		return
	}
	k.ints(len(x.Terms), x.Const)
	for _, t := range x.Terms {
		k.ints(t.Atom.ID, t.Scale)
	}
}

func (k *keyWriter) loops(vars []*Atom, stores []Store) {
	k.ints(len(vars), len(stores))
	for _, v := range vars {
		k.ints(v.ID)
	}
	for _, s := range stores {
		k.ints(s.Buffer)
		k.index(s.Index)
		k.nodes(s.Value, s.When)
	}
}

func (k *keyWriter) limit(l *Limit) {
	if l == nil {
		k.ints(-1)
		return
	}
	k.ints(len(l.Maps), l.Length.ID, int(l.Kind), l.Bound)
	for _, m := range l.Maps {
		k.ints(m.Scale, m.Offset, m.Divisor, m.Skip)
		if m.Skip != 0 {
			k.ints(m.Lead.ID)
		}
	}
}
