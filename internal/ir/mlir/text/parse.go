// Package text reads MLIR's textual form: any op in the generic syntax, and
// those of StableHLO, CHLO and func in their own.
package text

import (
	"strings"

	"github.com/weft/weft/internal/base/fault"
	"github.com/weft/weft/internal/ir/mlir/syntax"
)

type parser struct {
	scanner
	attrAliases  map[string]syntax.Attr
	typeAliases  map[string]*syntax.Type
	blobs        map[string][]byte
	resourceUses []resourceUse

	visible map[string][]*syntax.Value
	defined []string // the keys of visible, in order, so that a region can drop its own
}

// Parse reads the ops at the top of a file. It raises a fault with a line and a column.
func Parse(file, src string) []*syntax.Op {
	p := &parser{
		scanner:     scanner{file: file, src: strings.TrimPrefix(src, "\ufeff"), line: 1},
		attrAliases: map[string]syntax.Attr{},
		typeAliases: map[string]*syntax.Type{},
		blobs:       map[string][]byte{},
		visible:     map[string][]*syntax.Value{},
	}
	defer syntax.Locate(p.pos)
	var ops []*syntax.Op
	for p.advance(0); !p.done(); {
		switch {
		case p.sees("{-#"):
			p.metadata()
		case p.peek() == '#':
			name := p.name('#')
			p.expect("=")
			p.attrAliases[name] = p.attr()
		case p.peek() == '!':
			name := p.name('!')
			p.expect("=")
			p.typeAliases[name] = p.typ()
		default:
			ops = append(ops, p.op())
		}
	}
	p.resolveResources()
	return ops
}

// binding is a name for one value, or as in %x:2 for several.
type binding struct {
	name  string
	count int
	pos   fault.Pos
}

// maxResults bounds the count in a binding.
const maxResults = 1 << 16

// pending is an op that is being read.
type pending struct {
	*syntax.Op
	numResults int
}

func (p *parser) op() *syntax.Op {
	op := pending{Op: &syntax.Op{Attrs: syntax.Dict{}}}
	var bindings []binding
	if p.peek() == '%' {
		p.list("", "=", func() {
			b := binding{pos: p.pos(), name: p.name('%'), count: 1}
			if p.accept(":") {
				count := p.integer()
				if count < 1 || count > int64(maxResults-op.numResults) {
					failAt(b.pos, "%s cannot name %d results", b.name, count)
				}
				b.count = int(count)
			}
			bindings, op.numResults = append(bindings, b), op.numResults+b.count
		})
	}
	op.Pos = p.pos()
	switch {
	case p.peek() == '"':
		op.Name = p.quoted()
		p.generic(op)
	case p.peekWord() == "":
		p.expected("an operation")
	default:
		op.Name = p.word()
		p.pretty(op)
	}
	p.skipLocation()
	if len(bindings) > 0 && op.numResults != len(op.Results) {
		op.Fail("has %d results, but %d are named", len(op.Results), op.numResults)
	}
	results := op.Results
	for _, b := range bindings {
		p.define(b, results[:b.count])
		results = results[b.count:]
	}
	return op.Op
}

// generic reads (operands) <{properties}> (regions) {attributes} : type.
func (p *parser) generic(op pending) {
	p.operandList(op)
	if p.accept("<") {
		p.dict(op.Attrs)
		p.expect(">")
	}
	if p.peek() == '(' {
		p.list("(", ")", func() { op.Regions = append(op.Regions, p.region(nil)) })
	}
	p.optionalDict(op.Attrs)
	p.expect(":")
	pos, signature := p.pos(), p.typ()
	if signature.Kind != syntax.Function {
		failAt(pos, "expected a function type, found %v", signature)
	}
	op.setTypes(signature.Parts, signature.Results)
}

// setTypes checks the types that op declares for its operands, and gives it results.
func (op pending) setTypes(operands, results []*syntax.Type) {
	if len(operands) != len(op.Operands) {
		op.Fail("has %d operands, but types for %d", len(op.Operands), len(operands))
	}
	for i, v := range op.Operands {
		if v.Type.Kind != syntax.Unknown && !v.Type.Equal(operands[i]) {
			op.Fail("operand %d is declared as %v, but is %v", i, operands[i], v.Type)
		}
	}
	op.Results = syntax.NewValues(results)
}

func (p *parser) operandList(op pending) {
	p.list("(", ")", func() { op.Operands = append(op.Operands, p.operand()) })
}

func (p *parser) operand() *syntax.Value {
	pos, name := p.pos(), p.name('%')
	values, index := p.visible[name], int64(0)
	if p.peek() == '#' && p.span(1, isDigit) > 1 {
		p.expect("#")
		index = p.integer()
	}
	switch {
	case values == nil:
		failAt(pos, "%s is not defined", name)
	case index >= int64(len(values)):
		failAt(pos, "%s has no result %d", name, index)
	}
	return values[index]
}

func (p *parser) define(b binding, values []*syntax.Value) {
	if p.visible[b.name] != nil {
		failAt(b.pos, "%s is defined twice", b.name)
	}
	p.visible[b.name], p.defined = values, append(p.defined, b.name)
}

// param is a region's parameter, which may be named before the region opens.
type param struct {
	binding
	typ   *syntax.Type
	attrs syntax.Dict
}

// paramList reads (%name: type {attributes} location, …).
func (p *parser) paramList() (params []param) {
	p.list("(", ")", func() {
		next := param{attrs: syntax.Dict{}}
		if p.peek() == '%' { // The parameters of a declaration have no names.
			next.binding = binding{pos: p.pos(), name: p.name('%')}
			p.expect(":")
		}
		next.typ = p.typ()
		p.optionalDict(next.attrs)
		p.skipLocation()
		params = append(params, next)
	})
	return params
}

func (p *parser) region(params []param) *syntax.Region {
	p.enter()
	defer p.leave()
	p.expect("{")
	if p.peek() == '^' && params == nil {
		p.name('^')
		if p.peek() == '(' {
			params = p.paramList()
		}
		p.expect(":")
	}
	r, outer := &syntax.Region{}, len(p.defined)
	for _, param := range params {
		v := &syntax.Value{Type: param.typ}
		r.Params = append(r.Params, v)
		p.define(param.binding, []*syntax.Value{v})
	}
	for !p.accept("}") {
		if p.peek() == '^' {
			fault.Raise(fault.ErrUnsupported, "a region with several blocks is not StableHLO")
		}
		r.Ops = append(r.Ops, p.op())
	}
	for _, name := range p.defined[outer:] {
		delete(p.visible, name)
	}
	p.defined = p.defined[:outer]
	return r
}
