package text

import (
	"slices"
	"strconv"
	"strings"

	"github.com/weft/weft/internal/ir/mlir/syntax"
)

// attrNames gives, for each op, the attribute that a keyword of its own syntax
// stands for. Any other keyword is the attribute's name.
var attrNames = map[string]map[string]string{
	"stablehlo.broadcast":                {"sizes": "broadcast_sizes"},
	"stablehlo.broadcast_in_dim":         {"dims": "broadcast_dimensions"},
	"stablehlo.concatenate":              {"dim": "dimension"},
	"stablehlo.dynamic_broadcast_in_dim": {"dims": "broadcast_dimensions"},
	"stablehlo.dynamic_iota":             {"dim": "iota_dimension"},
	"stablehlo.dynamic_slice":            {"sizes": "slice_sizes"},
	"stablehlo.einsum":                   {"config": "einsum_config"},
	"stablehlo.fft":                      {"type": "fft_type", "length": "fft_length"},
	"stablehlo.get_dimension_size":       {"dim": "dimension"},
	"stablehlo.iota":                     {"dim": "iota_dimension"},
	"stablehlo.pad":                      {"low": "edge_padding_low", "high": "edge_padding_high", "interior": "interior_padding"},
	"stablehlo.reverse":                  {"dims": "dimensions"},
	"stablehlo.rng":                      {"distribution": "rng_distribution"},
	"stablehlo.rng_bit_generator":        {"algorithm": "rng_algorithm"},
	"stablehlo.set_dimension_size":       {"dim": "dimension"},
	"stablehlo.transpose":                {"dims": "permutation"},
	"stablehlo.unary_einsum":             {"config": "einsum_config"},
}

var windowNames = map[string]string{
	"stride": "window_strides", "pad": "padding", "lhs_dilate": "lhs_dilation", "rhs_dilate": "rhs_dilation", "reverse": "window_reversal",
}

// pretty reads what follows an op's name in the op's own syntax.
func (p *parser) pretty(op pending) {
	switch op.Name {
	case "module", "builtin.module":
		p.module(op)
	case "func.func":
		p.function(op)
	case "return", "func.return", "stablehlo.return", "sdy.return":
		p.terminator(op)
	case "stablehlo.constant", "chlo.constant", "arith.constant":
		p.constant(op)
	case "stablehlo.while":
		p.while(op)
	case "stablehlo.reduce":
		p.reduce(op)
	case "sdy.mesh":
		p.meshOp(op)
	case "sdy.manual_computation":
		p.manualComputation(op)
	default:
		if !p.arguments(op) {
			p.unknown(op)
			return
		}
		p.optionalDict(op.Attrs)
		p.signature(op)
	}
}

// arguments reads what comes before the attributes and the type, if it knows the op.
func (p *parser) arguments(op pending) bool {
	switch op.Name {
	case "call", "func.call":
		op.Name, op.Attrs["callee"] = "func.call", p.symbol()
		p.operandList(op)
	case "stablehlo.custom_call":
		op.Attrs["call_target_name"] = p.symbol()
		p.operandList(op)
	case "stablehlo.composite":
		op.Attrs["name"] = p.quoted()
		p.items(op)
	case "stablehlo.compare":
		op.Attrs["comparison_direction"] = p.word()
		for p.accept(",") {
			if p.peek() == '%' {
				op.Operands = append(op.Operands, p.operand())
			} else {
				op.Attrs["compare_type"] = p.word()
			}
		}
	case "stablehlo.get_tuple_element":
		op.Operands = append(op.Operands, p.operand())
		p.expect("[")
		op.Attrs["index"] = p.integer()
		p.expect("]")
	case "stablehlo.slice":
		op.Operands = append(op.Operands, p.operand())
		p.ranges(op)
	case "stablehlo.convolution", "stablehlo.dynamic_conv":
		p.convolution(op)
	case "stablehlo.optimization_barrier":
		p.optionalDict(op.Attrs)
		p.items(op)
	case "sdy.sharding_constraint", "sdy.reshard":
		op.Operands = append(op.Operands, p.operand())
		p.skip()
	case "sdy.sharding_group", "sdy.propagation_barrier":
		op.Operands = append(op.Operands, p.operand())
		p.item(op)
	default:
		if !strings.HasPrefix(op.Name, "stablehlo.") && !strings.HasPrefix(op.Name, "chlo.") || op.Name == "chlo.scan" {
			return false
		}
		p.items(op)
	}
	return true
}

// items reads the usual syntax: operands and keyword = attribute, perhaps in brackets.
func (p *parser) items(op pending) {
	switch c := p.peek(); {
	case c == '(':
		p.list("(", ")", func() { p.item(op) })
	case c != ':' && c != '{':
		for p.item(op); p.accept(","); {
			p.accept(",") // An empty list of operands leaves both its commas, as in the dynamic_slice of a scalar.
			p.item(op)
		}
	}
}

func (p *parser) item(op pending) {
	if p.peek() == '%' {
		op.Operands = append(op.Operands, p.operand())
		return
	}
	if op.Name == "stablehlo.dot_general" && p.peek() == '[' { // The scales or indices of its operands.
		p.list("[", "]", func() { op.Operands = append(op.Operands, p.operand()) })
		return
	}
	if p.peekWord() == "" {
		p.expected("an operand")
	}
	key := p.word()
	p.expect("=")
	switch key {
	case "batching_dims", "contracting_dims":
		role := strings.TrimSuffix(key, "dims") + "dimensions"
		op.Attrs["lhs_"+role] = p.attrList()
		p.expect("x")
		op.Attrs["rhs_"+role] = p.attrList()
	case "format":
		pos, format := p.pos(), p.word()
		exponent, mantissa, _ := strings.Cut(strings.TrimPrefix(format, "e"), "m")
		for name, digits := range map[string]string{"exponent_bits": exponent, "mantissa_bits": mantissa} {
			bits, err := strconv.ParseInt(digits, 10, 32)
			if err != nil {
				failAt(pos, "expected a format such as e5m10, found %q", format)
			}
			op.Attrs[name] = bits
		}
	default:
		if name, ok := attrNames[op.Name][key]; ok {
			key = name
		}
		op.Attrs[key] = p.bareAttr()
	}
}

// signature reads an op's types: a function type, CHLO's variant of one, or
// the short form that lists only the types from which the others follow.
func (p *parser) signature(op pending) {
	if op.Name == "stablehlo.optimization_barrier" && len(op.Operands) == 0 {
		return
	}
	p.expect(":")
	types := p.bareTypes()
	switch {
	case types[0].Kind == syntax.Function:
		op.setTypes(types[0].Parts, types[0].Results)
	case p.accept("->"):
		op.setTypes(types, p.resultTypes())
	case op.Name == "stablehlo.optimization_barrier":
		op.setTypes(types, types)
	case op.Name != "sdy.sharding_group":
		op.Results = syntax.NewValues(types[len(types)-1:])
	}
}

// unknown passes the rest of the line, so that one message can list all unsupported ops.
func (p *parser) unknown(op pending) {
	for line := op.Pos.Line; !p.done() && p.peek() != '}' && (p.line == line || !p.mayStartOp()); {
		p.skip()
		// After a region, the op goes on in the line where that ends.
		if strings.TrimRight(p.src[p.lineStart:p.at], " \t") != "" {
			line = p.line
		}
	}
	op.Results = syntax.NewValues(slices.Repeat([]*syntax.Type{{Kind: syntax.Unknown}}, op.numResults))
}

func (p *parser) mayStartOp() bool {
	word := p.peekWord()
	return strings.IndexByte(`%"#!^`, p.peek()) >= 0 || p.sees("{-#") || strings.Contains(word, ".") || word == "return" || word == "call"
}

func (p *parser) constant(op pending) {
	p.optionalDict(op.Attrs)
	if p.peek() == '(' { // The fallback for a result whose type is not the value's.
		p.generic(op)
		return
	}
	pos := p.pos()
	value, ok := p.attr().(*syntax.Dense)
	if !ok {
		failAt(pos, "expected a constant tensor, such as dense<1> : tensor<i32>")
	}
	op.Attrs["value"], op.Results = value, []*syntax.Value{{Type: value.Type}}
}

// ranges reads a slice's [start:limit:stride, …].
func (p *parser) ranges(op pending) {
	var start, limit, strides syntax.List
	p.list("[", "]", func() {
		start = append(start, p.integer())
		p.expect(":")
		limit = append(limit, p.integer())
		stride := int64(1)
		if p.accept(":") {
			stride = p.integer()
		}
		strides = append(strides, stride)
	})
	op.Attrs["start_indices"], op.Attrs["limit_indices"], op.Attrs["strides"] = start, limit, strides
}

func (p *parser) convolution(op pending) {
	p.operandList(op)
	p.expectWord("dim_numbers")
	p.expect("=")
	p.convLayouts(op.Attrs)
	p.expect(",")
	p.expectWord("window")
	p.expect("=")
	p.list("{", "}", func() {
		name, ok := windowNames[p.peekWord()]
		if !ok {
			p.expected("stride, pad, lhs_dilate, rhs_dilate or reverse")
		}
		p.word()
		p.expect("=")
		op.Attrs[name] = p.attrList()
	})
}
