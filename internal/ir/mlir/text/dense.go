package text

import (
	"encoding/hex"
	"errors"
	"strconv"
	"strings"

	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/base/fault"
	"github.com/weft/weft/internal/ir/mlir/syntax"
)

// resourceUse is a constant whose elements are in a blob at the end of the file.
type resourceUse struct {
	name  string
	dense *syntax.Dense
	place scanner
}

// dense reads a constant. Its type follows the elements, so those are read last.
func (p *parser) dense() *syntax.Dense {
	form := p.word()
	p.require('<', `"<"`)
	elements := p.scanner
	p.skip()
	length := p.at - elements.at
	p.expect(":")
	d := &syntax.Dense{Type: p.typ()}
	end := p.scanner
	p.scanner = elements
	p.expect("<")
	switch {
	case d.Type.Kind == syntax.Foreign:
	case !d.Type.Static():
		fault.Raise(fault.ErrInvalid, "a constant cannot have the type %v", d.Type)
	case form == "opaque", p.sees("__elided__"), p.sees("..."), p.sees(`"__elided__"`):
		d.Missing = syntax.Elided
	case form == "sparse":
		d.Missing = "sparse constants are not read"
	case form == "dense_resource":
		p.resourceUses = append(p.resourceUses, resourceUse{p.key(), d, elements})
	case p.peek() == '"':
		raw := decodeHex(p.pos(), p.quoted())
		p.scanner = elements
		d.SetRaw(raw)
	default:
		d.Data = p.literal(d.Type.Array(), length)
		p.expect(">")
	}
	p.scanner = end
	return d
}

func decodeHex(pos fault.Pos, text string) []byte {
	digits, ok := strings.CutPrefix(text, "0x")
	raw, err := hex.DecodeString(digits)
	if !ok || err != nil {
		failAt(pos, "expected 0x and pairs of hexadecimal digits")
	}
	return raw
}

// literal reads a splat or nested lists, which are at most length bytes long.
func (p *parser) literal(t array.Type, length int) *array.Array {
	switch {
	case p.peek() == '>' && t.Len() == 0:
		return array.New(t)
	case p.peek() != '[':
		t.Shape = nil
	case t.Len() > length:
		fault.Raise(fault.ErrInvalid, "the constant has too few elements for %s", syntax.Spell(t))
	}
	a := array.New(t)
	numbers := &array.Array{Type: array.Of(t.DType.Real(), len(a.Data)/t.DType.Real().Size()), Data: a.Data}
	next := 0
	number := func() {
		pos, token := p.pos(), p.peekWord()
		if token == "true" || token == "false" {
			p.word()
		} else {
			token = p.number()
		}
		if !setNumber(numbers, next, token) {
			failAt(pos, "%s is no %v", token, numbers.DType)
		}
		next++
	}
	element := number
	if t.DType.Is(array.Complex) {
		element = func() {
			p.expect("(")
			number()
			p.expect(",")
			number()
			p.expect(")")
		}
	}
	p.nested(t.Shape, element)
	return a
}

func (p *parser) nested(shape []int, element func()) {
	if len(shape) == 0 {
		element()
		return
	}
	count := 0
	p.list("[", "]", func() {
		count++
		if count > shape[0] {
			fault.Raise(fault.ErrInvalid, "a row of the constant has more than %d elements", shape[0])
		}
		p.nested(shape[1:], element)
	})
	if count < shape[0] {
		fault.Raise(fault.ErrInvalid, "a row of the constant has %d elements, not %d", count, shape[0])
	}
}

// setNumber stores a literal as element i, and reports whether it is one of that type.
func setNumber(a *array.Array, i int, token string) bool {
	digits, negative := strings.CutPrefix(token, "-")
	digits, isHex := strings.CutPrefix(digits, "0x")
	width, base := a.DType.Size()*8, 10
	switch {
	case a.DType == array.Bool:
		set := token == "true" || token == "1" || token == "-1"
		if set {
			a.SetBits(i, 1)
		}
		return set || token == "false" || token == "0"
	case isHex:
		base = 16
	case a.DType.Is(array.Float):
		x, err := strconv.ParseFloat(token, 64)
		a.SetFloat(i, x)
		return err == nil || errors.Is(err, strconv.ErrRange)
	}
	bits, err := strconv.ParseUint(digits, base, width)
	if negative {
		if !a.DType.Is(array.Signed) || bits > 1<<(width-1) {
			return false
		}
		bits = -bits
	}
	a.SetBits(i, bits)
	return err == nil
}

// metadata reads {-# dialect_resources: {builtin: {name: "0x…"}} #-}.
func (p *parser) metadata() {
	p.list("{-#", "#-}", func() {
		section := p.key()
		p.expect(":")
		p.list("{", "}", func() {
			dialect := p.key()
			p.expect(":")
			p.list("{", "}", func() {
				name := p.key()
				p.expect(":")
				if section == "dialect_resources" && dialect == "builtin" {
					p.blobs[name] = decodeHex(p.pos(), p.quoted())
				} else {
					p.skip()
				}
			})
		})
	})
}

func (p *parser) resolveResources() {
	const alignmentField = 4
	type view struct{ blob, typ string }
	decoded := map[view]*array.Array{}
	for _, use := range p.resourceUses {
		p.scanner = use.place
		key := view{use.name, use.dense.Type.String()}
		switch blob := p.blobs[use.name]; {
		case decoded[key] != nil:
			use.dense.Data = decoded[key]
		case len(blob) < alignmentField:
			use.dense.Missing = "the resource " + use.name + " is not in the file: " + syntax.Elided
		default:
			use.dense.SetRaw(blob[alignmentField:])
			decoded[key] = use.dense.Data
		}
	}
}
