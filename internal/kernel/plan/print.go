package plan

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/weft/weft/internal/ir"
)

// String prints the schedule, with the loop nests of each kernel, and then the temporaries.
// Parameters are arg0, arg1…, results out0, out1…, constants c0, c1… and temporaries t0, t1….
func (p *Plan) String() string { return p.print(true) }

// Schedule is String without the loop nests.
func (p *Plan) Schedule() string { return p.print(false) }

func (p *Plan) print(withNests bool) string {
	w := &printer{params: p.Params, withNests: withNests}
	w.steps(p.Steps, "")
	for i, b := range w.temporaries {
		place := map[Home]string{Arena: fmt.Sprint("at ", b.Offset), PerUnit: "of which each unit holds its own rows", PerPart: "for each part", Registers: "in registers"}
		fmt.Fprintf(&w.text, "t%d: %d bytes %s\n", i, b.Bytes, place[b.Home])
	}
	fmt.Fprintf(&w.text, "arena: %d bytes\n", p.ArenaBytes)
	return w.text.String()
}

type printer struct {
	text                   strings.Builder
	params                 int
	withNests              bool
	constants, temporaries []*Buffer // in order of appearance
}

func (w *printer) name(b *Buffer) string {
	switch {
	case b.Constant != nil:
		w.constants = including(w.constants, b)
		return fmt.Sprint("c", slices.Index(w.constants, b))
	case b.Home == Input:
		return fmt.Sprint("arg", b.Offset)
	case b.Home == Output:
		return fmt.Sprint("out", b.Offset-w.params)
	default:
		w.temporaries = including(w.temporaries, b)
		return fmt.Sprint("t", slices.Index(w.temporaries, b))
	}
}

func (w *printer) names(buffers []*Buffer) string {
	return strings.Join(ir.Each(buffers, w.name), ", ")
}

func (w *printer) steps(steps []*Step, indent string) {
	line := func(format string, args ...any) { fmt.Fprintf(&w.text, indent+format+"\n", args...) }
	for _, s := range steps {
		switch s.Kind {
		case Loop:
			line("loop {")
			w.steps(s.Blocks[0], indent+"  ")
			line("  leave unless %s", w.names(s.Reads))
			w.steps(s.Blocks[1], indent+"  ")
			line("}")
		case Switch:
			for i, block := range s.Blocks {
				line("case %d of %s {", i, w.names(s.Reads))
				w.steps(block, indent+"  ")
				line("}")
			}
		default:
			line("%s (%s) -> (%s)", s.title(), w.names(s.Reads), w.names(s.Writes))
			w.contents(s, indent+"  ")
		}
	}
}

func (w *printer) contents(s *Step, indent string) {
	if s.Parts != nil || s.Serial != nil {
		w.steps(slices.Concat(s.Parts, s.Serial), indent)
		return
	}
	for _, n := range s.Nests {
		if w.withNests {
			for line := range strings.Lines(n.Print(func(buffer int) string { return w.name(n.Memory[buffer]) })) {
				w.text.WriteString(indent + line)
			}
		}
	}
}

func (n *Nest) name() string {
	if n.Op == nil {
		return "copy"
	}
	return n.Op.Kind.String()
}

func (s *Step) title() string {
	ops := strings.Join(ir.Each(s.Nests, (*Nest).name), " ")
	switch {
	case s.Serial != nil:
		return "serial"
	case s.Kind == Copy:
		return "copy"
	case s.Kind == Swap:
		return "swap"
	case s.Kind == Host:
		return "host " + strconv.Quote(s.Op.Host().Name)
	case s.Parts != nil:
		return fmt.Sprintf("chain in %d parts", s.Rows)
	case len(s.Nests) > 1:
		return fmt.Sprintf("group of %s in %d rows", ops, s.Stack*s.Rows)
	default:
		return "run " + ops
	}
}
