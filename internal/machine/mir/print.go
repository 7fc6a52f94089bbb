package mir

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/weft/weft/internal/base/isa"
)

// String prints the function. Integers are r0, r1… and vectors v0, v1…, in order of appearance.
// Constants and words of the frame appear where they are used, and instructions that nothing needs are left out.
func (f *Func) String() string {
	p := &printer{Func: f, names: map[Value]string{}, needed: make([]bool, len(f.Instrs))}
	p.markBlock(f.Body)
	p.line("func %s {", f.Name)
	p.block(f.Body)
	p.line("}")
	return p.text.String()
}

type printer struct {
	*Func
	text   strings.Builder
	depth  int
	needed []bool
	names  map[Value]string
	counts [2]int // by class
}

// markBlock marks the instructions that an effect, a loop or a branch needs.
func (p *printer) markBlock(b *Block) {
	mark := func(values ...Value) {
		for _, v := range values {
			p.needed[v] = true
		}
	}
	mark(b.Yields...)
	for _, v := range slices.Backward(b.Code) {
		in := &p.Instrs[v]
		if c := in.Control; c != nil {
			mark(c.Cond.A, c.Cond.B)
			mark(c.Init...)
			p.markBlock(c.Blocks[1])
			p.markBlock(c.Blocks[0])
		}
		if p.needed[v] || !in.Op.HasResult() {
			mark(v)
			mark(in.Args[:]...)
		}
	}
}

func (p *printer) line(format string, args ...any) {
	fmt.Fprintf(&p.text, "%s%s\n", strings.Repeat("  ", p.depth), strings.TrimSpace(fmt.Sprintf(format, args...)))
}

func (p *printer) block(b *Block) {
	p.depth++
	for _, v := range b.Code {
		switch in := &p.Instrs[v]; {
		case in.Op == If:
			p.branch(in.Control)
		case in.Op == Loop:
			p.loop(in.Control)
		case !in.Op.HasResult():
			p.line("%s", p.instruction(in))
		case p.needed[v]:
			p.line("%s = %s", p.name(v), p.instruction(in))
		}
	}
	p.depth--
}

// end prints the line that ends a block, if it has anything to say.
func (p *printer) end(word string, values []Value) {
	if len(values) > 0 {
		p.depth++
		p.line("%s %s", word, p.list(values))
		p.depth--
	}
}

func (p *printer) branch(c *Control) {
	p.line("%sif %s {", p.results(c), p.cond(c.Cond))
	for i, b := range c.Blocks {
		if i == 1 && len(b.Code)+len(b.Yields) > 0 {
			p.line("} else {")
		}
		p.block(b)
		p.end("give", b.Yields)
	}
	p.line("}")
}

func (p *printer) loop(c *Control) {
	head := p.results(c) + "loop"
	if len(c.Params) > 0 {
		head += fmt.Sprintf(" with %s = %s", p.list(c.Params), p.list(c.Init))
	}
	p.line("%s {", head)
	p.block(c.Blocks[0])
	p.depth++
	p.line("if %s leave %s", p.cond(c.Cond.Not()), p.list(c.Blocks[0].Yields))
	p.depth--
	p.block(c.Blocks[1])
	p.end("next", c.Blocks[1].Yields)
	p.line("}")
}

func (p *printer) results(c *Control) string {
	if len(c.Results) == 0 {
		return ""
	}
	return p.list(c.Results) + " = "
}

func (p *printer) cond(c Cond) string {
	if c.B == 0 {
		return fmt.Sprintf("%s %v %d", p.name(c.A), c.Relation, c.Imm)
	}
	return fmt.Sprintf("%s %v %s", p.name(c.A), c.Relation, p.name(c.B))
}

// instruction spells an op with the type of its lanes and the size of its elements, as in vload.f32.4x8.
func (p *printer) instruction(in *Instr) string {
	head := in.Op.String()
	if in.Op == VConvert {
		head += "." + in.From.String()
	}
	if in.Class == Vector && in.Op != VLoad || in.Op == First {
		head += "." + in.Lane.String()
	}
	if in.Size > 0 {
		head += fmt.Sprint(".", in.Size)
	}
	if in.Count > 0 {
		head += fmt.Sprint("x", in.Count)
	}

	var operands []string
	args := in.Args[:]
	if in.Op.addresses() {
		operands, args = append(operands, p.address(in)), args[2:]
	}
	for _, arg := range args {
		if arg != 0 {
			operands = append(operands, p.name(arg))
		}
	}
	if in.Op == VDot {
		operands = append(operands, isa.Dot(in.Imm).String())
	} else if in.Imm != 0 || in.Op == PoolAddress || in.Op >= SetWord || in.Op >= Add && in.Op <= Sar && in.Args[1] == 0 {
		operands = append(operands, fmt.Sprint("#", in.Imm))
	}
	return head + " " + strings.Join(operands, ", ")
}

func (p *printer) address(in *Instr) string {
	text := p.name(in.Args[0])
	if index := in.Args[1]; index != 0 {
		scale := in.Scale
		if in.Op == VGather {
			scale = in.Size
		}
		text += fmt.Sprintf(" + %d*%s", scale, p.name(index))
	}
	if in.Disp != 0 {
		text += fmt.Sprint(" + ", in.Disp)
	}
	return "[" + strings.ReplaceAll(text, "+ -", "- ") + "]"
}

func (p *printer) name(v Value) string {
	switch in := &p.Instrs[v]; {
	case in.Op == Int:
		return fmt.Sprint(in.Imm)
	case in.Op == Word:
		return fmt.Sprint("word", in.Imm)
	case in.Op == VConst:
		return p.constant(p.Pool[in.Imm:][:p.VectorBytes])
	case p.names[v] == "":
		p.names[v] = fmt.Sprint([...]string{Integer: "r", Vector: "v"}[in.Class], p.counts[in.Class])
		p.counts[in.Class]++
	}
	return p.names[v]
}

// constant spells the 32-bit words of a vector in hexadecimal, as far as they do not repeat.
func (p *printer) constant(data []byte) string {
	for len(data) > 4 && bytes.Equal(data[:len(data)/2], data[len(data)/2:]) {
		data = data[:len(data)/2]
	}
	var words []string
	for word := range slices.Chunk(data, 4) {
		words = append(words, strconv.FormatUint(uint64(binary.LittleEndian.Uint32(word)), 16))
	}
	return "<" + strings.Join(words, " ") + ">"
}

func (p *printer) list(values []Value) string {
	names := make([]string, len(values))
	for i, v := range values {
		names[i] = p.name(v)
	}
	return strings.Join(names, ", ")
}
