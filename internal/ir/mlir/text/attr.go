package text

import (
	"maps"
	"math"
	"strconv"
	"strings"

	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/ir/mlir/syntax"
)

func (p *parser) attr() syntax.Attr {
	p.enter()
	defer p.leave()
	switch c := p.peek(); {
	case c == '"':
		return p.quoted()
	case c == '@':
		return p.symbol()
	case c == '[':
		return p.attrList()
	case c == '{':
		dict := syntax.Dict{}
		p.dict(dict)
		return dict
	case c == '#':
		return p.dialectAttr()
	case c == '(' || c == '!':
		return p.typ()
	case c == '-' || isDigit(c):
		return p.typedNumber()
	case !isLetter(c):
		p.expected("an attribute")
	}
	return p.wordAttr()
}

// bareAttr reads an attribute within an op's own syntax, where a number has no type.
func (p *parser) bareAttr() syntax.Attr {
	switch c := p.peek(); {
	case c == '-' || isDigit(c):
		return p.integer()
	case c == '<':
		p.skip()
		return syntax.Opaque{}
	}
	return p.attr()
}

func (p *parser) wordAttr() syntax.Attr {
	switch word := p.peekWord(); word {
	case "true", "false", "unit":
		return p.word() != "false"
	case "dense", "dense_resource", "opaque", "sparse":
		return p.dense()
	case "array":
		return p.denseArray()
	case "tensor", "tuple":
		return p.typ()
	}
	word := p.word()
	if p.peek() == '<' || word == "loc" {
		p.skip()
		return syntax.Opaque{}
	}
	return word
}

func (p *parser) attrList() syntax.List {
	list := syntax.List{}
	p.list("[", "]", func() { list = append(list, p.attr()) })
	return list
}

// denseArray reads array<i64: 1, 2>.
func (p *parser) denseArray() syntax.List {
	p.word()
	p.expect("<")
	p.typ()
	list := syntax.List{}
	if !p.accept(">") {
		p.list(":", ">", func() { list = append(list, p.attr()) })
	}
	return list
}

func (p *parser) typedNumber() syntax.Attr {
	pos, token := p.pos(), p.number()
	dtype := array.Int64
	if strings.Contains(token, ".") {
		dtype = array.Float64
	}
	if p.accept(":") {
		if t := p.typ(); t.Kind == syntax.Element && !t.DType.Is(array.Complex) {
			dtype = t.DType
		}
	}
	if x, err := strconv.ParseUint(token, 10, 64); err == nil && dtype == array.Uint64 && x > math.MaxInt64 {
		return syntax.Opaque{}
	}
	scalar := array.New(array.Of(dtype))
	if !setNumber(scalar, 0, token) {
		failAt(pos, "%s is no %v", token, dtype)
	}
	if dtype.Is(array.Float) {
		return scalar.Float(0)
	}
	return scalar.Int(0)
}

// dict reads {name = attribute, flag} into attrs.
func (p *parser) dict(attrs syntax.Dict) { p.entries(attrs, "{", "}") }

func (p *parser) optionalDict(attrs syntax.Dict) {
	if p.peek() == '{' && !p.sees("{-#") {
		p.dict(attrs)
	}
}

func (p *parser) entries(attrs syntax.Dict, opening, closing string) {
	p.list(opening, closing, func() {
		if closing == ">" && p.sees(closing) {
			return // Dimension numbers may end with a comma.
		}
		key, value := p.key(), syntax.Attr(true)
		if p.accept("=") {
			value = p.attr()
		}
		if fields, ok := value.(syntax.Dict); ok && strings.HasSuffix(key, "dimension_numbers") {
			maps.Copy(attrs, fields)
		} else {
			attrs[key] = value
		}
	})
}

func (p *parser) dialectAttr() syntax.Attr {
	name := p.name('#')
	if p.peek() != '<' {
		if attr, ok := p.attrAliases[name]; ok {
			return attr
		}
		return syntax.Opaque{} // Aliases of locations are defined after their uses.
	}
	if attr := p.shardyAttr(name); attr != nil {
		return attr
	}
	fields := syntax.Dict{}
	switch name {
	case "#stablehlo.channel_handle":
		p.entries(fields, "<", ">")
		if fields["handle"] != nil {
			return fields["handle"]
		}
		return syntax.Opaque{}
	case "#stablehlo", "#chlo": // An enum, as in #stablehlo<precision DEFAULT>.
		start := p.scanner
		p.expect("<")
		p.word()
		if value := p.peekWord(); value != "" && p.accept(value) && p.accept(">") {
			return value
		}
		p.scanner = start
	case "#stablehlo.gather", "#stablehlo.scatter", "#stablehlo.dot", "#chlo.ragged_dot":
		p.entries(fields, "<", ">")
		return fields
	case "#stablehlo.replica_group_mesh_axes":
		return p.meshGroups()
	case "#stablehlo.conv":
		start := p.scanner
		p.expect("<")
		if p.acceptWord("raw") {
			p.entries(fields, "", ">")
		} else if p.peek() == '[' {
			p.convLayouts(fields)
			p.expect(">")
		} else {
			p.scanner = start
			p.entries(fields, "<", ">")
		}
		return fields
	}
	p.skip()
	return syntax.Opaque{}
}

// convLayouts reads [b, 0, f]x[0, i, o]->[b, 0, f].
func (p *parser) convLayouts(attrs syntax.Dict) {
	p.convLayout(attrs, "input", map[byte]string{'b': "batch", 'f': "feature"})
	p.expect("x")
	p.convLayout(attrs, "kernel", map[byte]string{'i': "input_feature", 'o': "output_feature"})
	p.expect("->")
	p.convLayout(attrs, "output", map[byte]string{'b': "batch", 'f': "feature"})
}

func (p *parser) convLayout(attrs syntax.Dict, operand string, roles map[byte]string) {
	pos, axis, spatial := p.pos(), int64(0), map[int64]int64{}
	p.list("[", "]", func() {
		if role, ok := roles[p.peek()]; ok {
			attrs[operand+"_"+role+"_dimension"] = axis
			p.advance(1)
		} else {
			spatial[p.integer()] = axis
		}
		axis++
	})
	axes := syntax.List{}
	for i := range int64(len(spatial)) {
		axis, ok := spatial[i]
		if !ok {
			failAt(pos, "the layout of the %s lacks spatial dimension %d", operand, i)
		}
		axes = append(axes, axis)
	}
	attrs[operand+"_spatial_dimensions"] = axes
}
