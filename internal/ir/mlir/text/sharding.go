package text

import "github.com/weft/weft/internal/ir/mlir/syntax"

// manualComputation reads (%x) in_shardings=[…] out_shardings=[…] manual_axes={…} (%part: type) {…} : type.
func (p *parser) manualComputation(op pending) {
	p.operandList(op)
	for _, name := range []string{"in_shardings", "out_shardings", "manual_axes"} {
		p.expectWord(name)
		p.expect("=")
		if name == "manual_axes" {
			op.Attrs[name] = p.manualAxes()
		} else {
			op.Attrs[name] = p.shardings()
		}
	}
	op.Regions = append(op.Regions, p.region(p.paramList()))
	p.optionalDict(op.Attrs)
	p.signature(op)
}

// meshOp reads @name = <[…]>.
func (p *parser) meshOp(op pending) {
	op.Attrs["sym_name"] = p.symbol()
	p.expect("=")
	op.Attrs["mesh"] = p.mesh()
	p.optionalDict(op.Attrs)
}

// shardyAttr reads what follows the name of an attribute that a manual computation has in generic form. It gives nil for any other.
func (p *parser) shardyAttr(name string) (attr syntax.Attr) {
	switch start := p.scanner; name {
	case "#sdy.mesh":
		return p.mesh()
	case "#sdy.sharding_per_value":
		p.expect("<")
		attr = p.shardings()
	case "#sdy":
		p.expect("<")
		if !p.acceptWord("manual_axes") {
			p.scanner = start
			return nil
		}
		attr = p.manualAxes()
	default:
		return nil
	}
	p.expect(">")
	return attr
}

func (p *parser) manualAxes() syntax.List {
	axes := syntax.List{}
	p.list("{", "}", func() { axes = append(axes, p.quoted()) })
	return axes
}

// mesh reads <["a"=2, "b"=3], device_ids=[…]>.
func (p *parser) mesh() *syntax.Mesh {
	m := new(syntax.Mesh)
	p.expect("<")
	p.list("[", "]", func() {
		m.Axes = append(m.Axes, p.quoted())
		p.expect("=")
		m.Sizes = append(m.Sizes, p.integer())
	})
	if p.accept(",") {
		p.expectWord("device_ids")
		p.expect("=")
		p.list("[", "]", func() { m.Devices = append(m.Devices, p.integer()) })
	}
	p.expect(">")
	return m
}

// shardings reads [<@mesh, [{"a", ?}p1, {}], replicated={…}>, …].
func (p *parser) shardings() syntax.List {
	all := syntax.List{}
	p.list("[", "]", func() {
		s := new(syntax.Sharding)
		p.expect("<")
		if p.acceptWord("mesh") {
			s.Mesh = p.mesh()
		} else {
			s.Mesh = p.symbol()
		}
		p.expect(",")
		p.list("[", "]", func() {
			s.Dims = append(s.Dims, p.meshAxes())
			if p.peek() == 'p' {
				p.word() // a priority
			}
		})
		for p.accept(",") {
			s.Unreduced = p.word() == "unreduced" || s.Unreduced
			for p.expect("="); p.peek() != '{'; {
				p.word() // how it is reduced
			}
			p.meshAxes()
		}
		p.expect(">")
		all = append(all, s)
	})
	return all
}

func (p *parser) meshAxes() (axes []string) {
	p.list("{", "}", func() {
		if p.accept("?") {
			return
		}
		if name := p.quoted(); !p.accept(":") {
			axes = append(axes, name)
		} else {
			p.skip()
			p.integer()
		}
	})
	return axes
}
