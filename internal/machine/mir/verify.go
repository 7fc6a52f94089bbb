package mir

import (
	"slices"
	"unicode"

	"github.com/weft/weft/internal/base/fault"
)

// Verify checks a function as its Builder has made it. Each value must be defined before it is used, in the same
// block or one around it, and be in the register file that its use needs. No access may be wider than a vector.
func (f *Func) Verify() (err error) {
	defer fault.Catch(&err)
	v := verifier{Func: f, visible: make([]bool, len(f.Instrs))}
	v.block(f.Body)
	return nil
}

type verifier struct {
	*Func
	visible []bool  // by value
	scope   []Value // the visible ones, in order of definition
}

func (v *verifier) require(ok bool, at Value, complaint string) {
	if !ok {
		fault.Raise(fault.ErrInternal, "%s: instruction %d, a %v, %s", v.Name, at, v.Instrs[at].Op, complaint)
	}
}

func (v *verifier) define(values ...Value) {
	for _, value := range values {
		v.require(!v.visible[value], value, "is placed twice")
		v.visible[value] = true
	}
	v.scope = append(v.scope, values...)
}

// within hides afterwards all that code defines.
func (v *verifier) within(code func()) {
	mark := len(v.scope)
	code()
	for _, value := range v.scope[mark:] {
		v.visible[value] = false
	}
	v.scope = v.scope[:mark]
}

func (v *verifier) use(at, operand Value, class Class) {
	v.require(operand != 0, at, "lacks an operand")
	v.require(v.visible[operand] || v.Instrs[operand].Op.IsFloating(), at, "uses a value outside its scope")
	v.require(v.Instrs[operand].Class == class, at, "has an operand in the wrong register file")
}

// flow checks the values that are passed to some parameters or results.
func (v *verifier) flow(at Value, from, to []Value) {
	v.require(len(from) == len(to), at, "passes on the wrong number of values")
	for i, value := range from {
		v.use(at, value, v.Instrs[to[i]].Class)
	}
}

func (v *verifier) block(b *Block) {
	for _, at := range b.Code {
		v.require(v.Blocks[at] == b, at, "is filed under another block")
		switch in := &v.Instrs[at]; in.Op {
		case If:
			v.branch(at, in.Control)
		case Loop:
			v.loop(at, in.Control)
		default:
			v.instruction(at, in)
		}
	}
}

func (v *verifier) instruction(at Value, in *Instr) {
	operands := signatures[in.Op].operands
	for i, arg := range in.Args {
		switch {
		case i >= len(operands):
			v.require(arg == 0, at, "has too many operands")
		case arg == 0 && unicode.IsUpper(rune(operands[i])):
		case unicode.ToLower(rune(operands[i])) == 'v':
			v.use(at, arg, Vector)
		default:
			v.use(at, arg, Integer)
		}
	}
	v.require(int(in.Size)*int(in.Count) <= v.VectorBytes, at, "is wider than a vector")
	if in.Op.addresses() && in.Op != VGather && in.Args[1] != 0 {
		v.require(slices.Contains([]uint8{1, 2, 4, 8}, in.Scale), at, "has a scale that no address takes")
	}
	if in.Op.HasResult() {
		v.define(at)
	}
}

func (v *verifier) cond(at Value, c Cond) {
	class := Integer
	if c.Relation >= Any {
		class = Vector
	}
	v.use(at, c.A, class)
	if c.B != 0 || class == Vector {
		v.use(at, c.B, class)
	}
}

func (v *verifier) branch(at Value, c *Control) {
	v.cond(at, c.Cond)
	for _, b := range c.Blocks {
		v.within(func() {
			v.block(b)
			v.flow(at, b.Yields, c.Results)
		})
	}
	v.define(c.Results...)
}

func (v *verifier) loop(at Value, c *Control) {
	v.flow(at, c.Init, c.Params)
	v.within(func() {
		v.define(c.Params...)
		v.block(c.Blocks[0])
		v.cond(at, c.Cond)
		v.flow(at, c.Blocks[0].Yields, c.Results)
		v.block(c.Blocks[1])
		v.flow(at, c.Blocks[1].Yields, c.Params)
	})
	v.define(c.Results...)
}
