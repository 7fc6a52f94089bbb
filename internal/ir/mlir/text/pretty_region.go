package text

import (
	"github.com/weft/weft/internal/ir/mlir/syntax"
)

// The syntax of the ops that have regions.

func (p *parser) keywordDict(op pending) {
	if p.acceptWord("attributes") {
		p.dict(op.Attrs)
	}
}

func (p *parser) module(op pending) {
	op.Name = "builtin.module"
	if p.peek() == '@' {
		op.Attrs["sym_name"] = p.symbol()
	}
	p.keywordDict(op)
	op.Regions = append(op.Regions, p.region(nil))
}

func (p *parser) function(op pending) {
	if p.peek() != '@' {
		op.Attrs["sym_visibility"] = p.word()
	}
	op.Attrs["sym_name"] = p.symbol()
	params, signature := p.paramList(), &syntax.Type{Kind: syntax.Function}
	paramAttrs := syntax.List{}
	for _, param := range params {
		signature.Parts, paramAttrs = append(signature.Parts, param.typ), append(paramAttrs, param.attrs)
	}
	if p.accept("->") {
		if p.peek() != '(' {
			signature.Results = p.resultTypes()
		} else {
			for _, result := range p.paramList() {
				signature.Results = append(signature.Results, result.typ)
			}
		}
	}
	op.Attrs["function_type"], op.Attrs["arg_attrs"] = signature, paramAttrs
	p.keywordDict(op)
	if p.peek() == '{' && !p.sees("{-#") {
		op.Regions = append(op.Regions, p.region(params))
	}
}

func (p *parser) terminator(op pending) {
	if op.Name == "return" {
		op.Name = "func.return"
	}
	p.optionalDict(op.Attrs)
	if p.peek() == '%' {
		p.items(op)
		p.optionalDict(op.Attrs)
		p.expect(":")
		op.setTypes(p.bareTypes(), nil)
	}
}

// while reads (%param = %operand, …) : types cond {…} do {…}.
func (p *parser) while(op pending) {
	var params []param
	p.list("(", ")", func() {
		params = append(params, param{binding: binding{pos: p.pos(), name: p.name('%')}})
		p.expect("=")
		op.Operands = append(op.Operands, p.operand())
	})
	if len(params) > 0 {
		p.expect(":")
		types := p.bareTypes()
		op.setTypes(types, types)
		for i, t := range types {
			params[i].typ = t
		}
	}
	p.keywordDict(op)
	for _, keyword := range []string{"cond", "do"} {
		p.expectWord(keyword)
		op.Regions = append(op.Regions, p.region(params))
	}
}

// reduce reads (%x init: %zero), … [applies op] across dimensions = […] : type [reducer(…) {…}].
func (p *parser) reduce(op pending) {
	var inits []*syntax.Value
	for more := true; more; more = p.accept(",") {
		p.expect("(")
		op.Operands = append(op.Operands, p.operand())
		p.expectWord("init")
		p.expect(":")
		inits = append(inits, p.operand())
		p.expect(")")
	}
	op.Operands = append(op.Operands, inits...)
	applied := ""
	if p.acceptWord("applies") {
		applied = p.word()
	}
	p.expectWord("across")
	p.item(op)
	p.optionalDict(op.Attrs)
	p.signature(op)
	if applied != "" {
		op.Regions = append(op.Regions, combiner(op.Op, applied, inits[0].Type))
		return
	}
	p.expectWord("reducer")
	var lefts, rights []param
	for p.peek() == '(' {
		pos, pair := p.pos(), p.paramList()
		if len(pair) != 2 {
			failAt(pos, "a reducer's parameters come in pairs")
		}
		lefts, rights = append(lefts, pair[0]), append(rights, pair[1])
	}
	op.Regions = append(op.Regions, p.region(append(lefts, rights...)))
}

// combiner builds the region that a reduction abbreviates as "applies name".
func combiner(reduce *syntax.Op, name string, scalar *syntax.Type) *syntax.Region {
	values := syntax.NewValues([]*syntax.Type{scalar, scalar, scalar})
	return &syntax.Region{Params: values[:2], Ops: []*syntax.Op{
		{Name: name, Operands: values[:2], Results: values[2:], Pos: reduce.Pos},
		{Name: "stablehlo.return", Operands: values[2:], Pos: reduce.Pos},
	}}
}
