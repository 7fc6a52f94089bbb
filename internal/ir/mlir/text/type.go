package text

import (
	"strconv"
	"strings"

	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/base/fault"
	"github.com/weft/weft/internal/ir/mlir/syntax"
)

func (p *parser) typ() *syntax.Type {
	p.enter()
	defer p.leave()
	switch p.peek() {
	case '(':
		params := p.typeList("(", ")")
		p.expect("->")
		return &syntax.Type{Kind: syntax.Function, Parts: params, Results: p.resultTypes()}
	case '!':
		return p.dialectType()
	}
	if p.peekWord() == "" {
		p.expected("a type")
	}
	switch word := p.word(); word {
	case "tensor":
		return p.tensorType()
	case "tuple":
		return syntax.TupleOf(p.typeList("<", ">"))
	case "complex":
		p.expect("<")
		part := p.typ()
		p.expect(">")
		return syntax.ComplexOf(part)
	default:
		if p.peek() == '<' {
			p.skip()
		}
		return syntax.ElementNamed(word)
	}
}

func (p *parser) dialectType() *syntax.Type {
	pos, name := p.pos(), p.name('!')
	switch {
	case name == "!stablehlo.token":
		return &syntax.Type{Kind: syntax.Token}
	case p.typeAliases[name] != nil:
		return p.typeAliases[name]
	case p.peek() == '<':
		p.skip()
	case !strings.Contains(name, "."):
		failAt(pos, "the type alias %s is not defined", name)
	}
	return &syntax.Type{Name: name}
}

func (p *parser) tensorType() *syntax.Type {
	start := p.scanner
	p.expect("<")
	if p.peek() == '*' {
		p.scanner = start
		p.skip()
		return &syntax.Type{Name: "tensor<*> of unknown rank"}
	}
	var shape []int
	for p.peek() == '?' || isDigit(p.peek()) {
		dim := array.Open
		if !p.accept("?") {
			var err error
			if dim, err = strconv.Atoi(p.take(p.span(0, isDigit))); err != nil {
				fault.Raise(fault.ErrLimit, "a dimension is larger than the limit")
			}
		}
		shape = append(shape, dim)
		p.expect("x")
	}
	t := syntax.TensorOf(p.typ(), shape)
	if p.accept(",") {
		p.attr() // Bounds on open dimensions, which say nothing once those are known.
	}
	p.expect(">")
	return t
}

func (p *parser) typeList(opening, closing string) (types []*syntax.Type) {
	p.list(opening, closing, func() { types = append(types, p.typ()) })
	return types
}

// bareTypes reads types with commas between them and no brackets around.
func (p *parser) bareTypes() []*syntax.Type {
	types := []*syntax.Type{p.typ()}
	for p.accept(",") {
		types = append(types, p.typ())
	}
	return types
}

// resultTypes reads what follows an arrow.
func (p *parser) resultTypes() []*syntax.Type {
	if p.peek() == '(' {
		return p.typeList("(", ")")
	}
	return []*syntax.Type{p.typ()}
}
