package kir

import (
	"fmt"
	"math"
	"strconv"
	"strings"
)

var opNames = [...]string{
	Const: "const", Param: "param", Result: "result", Load: "load", IndexValue: "index",
	Add: "add", Sub: "sub", Mul: "mul", Div: "div", DivU: "divu", MulWide: "mulwide", FMA: "fma", Neg: "neg", Sqrt: "sqrt",
	Floor: "floor", Ceil: "ceil", Trunc: "trunc", RoundEven: "roundeven", Min: "min", Max: "max", MinU: "minu", MaxU: "maxu",
	And: "and", Or: "or", Xor: "xor", AndNot: "andnot", Shl: "shl", ShrU: "shru", ShrS: "shrs",
	Eq: "eq", Ne: "ne", Lt: "lt", Le: "le", Select: "select",
	Bitcast: "bitcast", Convert: "convert", ZeroExtend: "zeroextend", FromHalf: "fromhalf", ToHalf: "tohalf", LaneDot: "lanedot",
}

func (op Op) String() string { return opNames[op] }

// String prints the nest, with b0, b1… for its buffers.
func (n *Nest) String() string {
	return n.Print(func(buffer int) string { return "b" + strconv.Itoa(buffer) })
}

// Print prints the live nodes of a traced nest, each within the loops and branches in which it was made.
// Nodes are %0, %1… and loop variables i0, i1…, in order of appearance.
func (n *Nest) Print(bufferName func(buffer int) string) string {
	p := &printer{Nest: n, bufferName: bufferName, live: n.Live, nodes: map[*Node]string{}, vars: map[*Atom]string{}}
	for _, c := range n.Controls {
		if n.Runs(c) {
			p.controls = append(p.controls, c)
		}
	}
	if len(n.Lead) > 0 {
		p.line("given %s", p.loops(n.Lead))
	}
	p.block(strings.TrimSpace("for "+p.loops(n.Vars)), func() {
		p.nodesBelow(len(n.Nodes) + 1)
		p.stores(n.Stores)
		if r := n.Routine; r != nil {
			name := [...]string{SortByKey: "sort by key", SortByTest: "sort by test", TopByKey: "top by key"}[r.Kind]
			p.line("%s = the first %d of %s %s over %s", p.element(r.Buffer, r.Start), r.Count, name, p.name(r.Key), p.loops([]*Atom{r.Var}))
		}
	})
	return p.text.String()
}

type printer struct {
	*Nest
	bufferName func(int) string
	text       strings.Builder
	depth      int

	live     []*Node    // those not yet printed
	controls []*Control // likewise
	nodes    map[*Node]string
	vars     map[*Atom]string
}

func (p *printer) line(format string, args ...any) {
	fmt.Fprintf(&p.text, "%s%s\n", strings.Repeat("  ", p.depth), fmt.Sprintf(format, args...))
}

func (p *printer) block(head string, body func()) {
	p.line("%s {", head)
	p.depth++
	body()
	p.depth--
	p.line("}")
}

// nodesBelow prints the nodes whose IDs are below end, with the constructs that begin among them.
func (p *printer) nodesBelow(end int) {
	for {
		next := end - 1
		if len(p.live) > 0 {
			next = min(next, p.live[0].ID)
		}
		switch {
		case len(p.controls) > 0 && p.controls[0].First <= next:
			c := p.controls[0]
			p.controls = p.controls[1:]
			p.control(c)
		case len(p.live) > 0 && p.live[0].ID < end:
			p.node(p.live[0])
			p.live = p.live[1:]
		default:
			return
		}
	}
}

func (p *printer) node(n *Node) {
	switch n.Op {
	case Const, Param, Result: // They appear where they are used, or with their construct.
	case Load:
		p.line("%s = %v %s", p.name(n), n.Type, p.element(n.Buffer, n.Index))
	case IndexValue:
		p.line("%s = %v %s", p.name(n), n.Type, p.index(n.Index))
	default:
		p.line("%s = %v %v %s", p.name(n), n.Type, n.Op, p.names(n.Operands()))
	}
}

func (p *printer) control(c *Control) {
	// used keeps the entries of a list that belong to live parameters or results.
	used := func(list, owners []*Node) (kept []*Node) {
		for i, n := range list {
			if p.Used[owners[i].ID] {
				kept = append(kept, n)
			}
		}
		return kept
	}
	head := [...]string{If: "if", While: "while", Fold: "fold", Reduce: "reduce"}[c.Kind]
	if c == p.Product {
		head = "product"
	}
	if results := used(c.Results, c.Results); len(results) > 0 {
		head = p.names(results) + " = " + head
	}
	if len(c.Vars) > 0 {
		head += " " + p.loops(c.Vars)
	}
	switch c.Kind {
	case If:
		head += " " + p.name(c.Cond)
	case Reduce:
		head += " from " + p.name(c.Init[0])
	default:
		head += fmt.Sprintf(" with %s = %s", p.names(used(c.Params, c.Params)), p.names(used(c.Init, c.Params)))
	}
	p.block(head, func() {
		p.nodesBelow(c.End)
		p.stores(c.Stores)
		switch c.Kind {
		case If:
			p.line("then %s else %s", p.names(used(c.Next, c.Results)), p.names(used(c.Else, c.Results)))
		case Reduce:
			p.line("terms %s, of which %s combine to %s", p.name(c.Term), p.names(c.Params), p.name(c.Next[0]))
		case While:
			p.line("next %s while %s", p.names(used(c.Next, c.Params)), p.name(c.Cond))
		case Fold:
			p.line("next %s", p.names(used(c.Next, c.Params)))
		}
	})
}

func (p *printer) stores(stores []Store) {
	for _, s := range stores {
		when := ""
		if s.When != nil {
			when = " if " + p.name(s.When)
		}
		p.line("%s = %s%s", p.element(s.Buffer, s.Index), p.name(s.Value), when)
	}
}

func (p *printer) name(n *Node) string {
	switch {
	case n.Op != Const:
	case n.Type == Bool:
		return strconv.FormatBool(n.Bits != 0)
	case !n.Type.IsFloat():
		return strconv.FormatInt(n.Int(), 10)
	case math.IsNaN(n.Float()): // It is mostly a mask.
		return fmt.Sprintf("%#x", n.Bits)
	default:
		return strconv.FormatFloat(n.Float(), 'g', -1, n.Type.Bits())
	}
	if p.nodes[n] == "" {
		p.nodes[n] = "%" + strconv.Itoa(len(p.nodes))
	}
	return p.nodes[n]
}

func (p *printer) names(nodes []*Node) string {
	names := make([]string, len(nodes))
	for i, n := range nodes {
		names[i] = p.name(n)
	}
	return strings.Join(names, ", ")
}

func (p *printer) loops(vars []*Atom) string {
	loops := make([]string, len(vars))
	for i, v := range vars {
		loops[i] = fmt.Sprintf("%s < %d", p.atom(v), v.Steps())
		if v.Limit != nil {
			loops[i] += " and " + p.limit(v.Limit)
		}
		if v.Ordered {
			loops[i] += " in order"
		}
	}
	return strings.Join(loops, ", ")
}

func (p *printer) element(buffer int, at *Index) string {
	if table := p.Buffers[buffer].Table; table != nil {
		return fmt.Sprintf("table%d[%s]", buffer, p.index(at))
	}
	return p.bufferName(buffer) + "[" + p.index(at) + "]"
}

func (p *printer) index(x *Index) string {
	var terms []string
	for _, t := range x.Terms {
		switch {
		case t.Atom.Max == 0: // a loop that has been joined with another
		case t.Scale == 1:
			terms = append(terms, p.atom(t.Atom))
		default:
			terms = append(terms, strconv.Itoa(t.Scale)+"*"+p.atom(t.Atom))
		}
	}
	if x.Const != 0 || terms == nil {
		terms = append(terms, strconv.Itoa(x.Const))
	}
	return strings.ReplaceAll(strings.Join(terms, " + "), "+ -", "- ")
}

func (p *printer) atom(a *Atom) string {
	switch {
	case a.Data != nil:
		return p.name(a.Data)
	case a.Dividend != nil:
		return fmt.Sprintf("((%s) / %d)", p.index(a.Dividend), a.Divisor)
	case p.vars[a] == "":
		p.vars[a] = "i" + strconv.Itoa(len(p.vars))
	}
	return p.vars[a]
}

func (p *printer) limit(l *Limit) string {
	text := p.name(l.Length)
	for _, m := range l.Maps {
		if m.Scale != 1 {
			text = fmt.Sprintf("%d*%s", m.Scale, text)
		}
		if m.Offset != 0 {
			text = fmt.Sprintf("(%s%+d)", text, m.Offset)
		}
		if m.Skip != 0 {
			text = fmt.Sprintf("(%s-%d*%s)", text, m.Skip, p.atom(m.Lead))
		}
		if m.Divisor != 1 {
			text = fmt.Sprintf("ceil(%s/%d)", text, m.Divisor)
		}
	}
	return text + [...]string{Guarded: " guarded", Exact: " exactly"}[l.Kind]
}
