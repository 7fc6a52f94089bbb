// Package printer writes the IR as MLIR text: StableHLO and CHLO where they have
// the op, and otherwise generic ops of a dialect named weft.
package printer

import (
	"fmt"
	"runtime"
	"strconv"
	"strings"

	"github.com/weft/weft/internal/base/pretty"
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/ir/mlir/syntax"
)

type printer struct {
	strings.Builder
	Options

	functions []*ir.Func // in order of first call
	symbols   map[*ir.Func]string
	taken     map[string]bool

	names  []string // by ID, in the current function
	next   int
	indent int
}

// Print writes f, as the one public function, and those that it calls.
func Print(f *ir.Func) string { return Options{}.Print(f) }

// Print is the function Print, with options.
func (o Options) Print(f *ir.Func) string {
	defer runtime.KeepAlive(f) // and with it the bytes of stored weights
	p := &printer{Options: o, symbols: map[*ir.Func]string{}, taken: map[string]bool{}}
	p.symbol(f)
	p.taken["main"] = true // A reader would take a callee of that name for the entry.
	p.WriteString("module " + o.moduleAttributes() + "{\n")
	for i := 0; i < len(p.functions); i++ {
		p.function(p.functions[i], i == 0)
	}
	p.WriteString("}\n")
	return p.String()
}

// symbol gives f a name of its own, and sees to it that f is printed.
func (p *printer) symbol(f *ir.Func) string {
	if p.symbols[f] == "" {
		name := f.Name
		for n := len(p.functions); name == "" || p.taken[name]; n++ {
			name = f.Name + "_" + strconv.Itoa(n)
		}
		p.taken[name], p.functions = true, append(p.functions, f)
		if strings.ContainsFunc(name, func(c rune) bool { return !isPlain(c) }) || name[0] <= '9' {
			name = quote(name)
		}
		p.symbols[f] = "@" + name
	}
	return p.symbols[f]
}

func isPlain(c rune) bool {
	return 'a' <= c && c <= 'z' || 'A' <= c && c <= 'Z' || '0' <= c && c <= '9' || c == '_' || c == '.'
}

// quote spells a string as MLIR does.
func quote(text string) string {
	quoted := []byte{'"'}
	for _, c := range []byte(text) {
		if c < ' ' || c > '~' || c == '"' || c == '\\' {
			quoted = fmt.Appendf(quoted, `\%02X`, c)
		} else {
			quoted = append(quoted, c)
		}
	}
	return string(quoted) + `"`
}

func (p *printer) printf(format string, args ...any) { fmt.Fprintf(p, format, args...) }

func (p *printer) startLine() { p.WriteString(strings.Repeat("  ", p.indent)) }

func (p *printer) function(f *ir.Func, public bool) {
	p.names, p.next, p.indent = make([]string, f.NumValues), 0, 1
	for i, param := range f.Body.Params {
		p.names[param.ID] = "%arg" + strconv.Itoa(i)
	}
	visibility := "private"
	if public {
		visibility = "public"
	}
	p.printf("  func.func %s %s(%s) -> (%s) {\n", visibility, p.symbol(f), p.params(f.Body), types(f.Body.Results))
	p.block(f.Body, "return")
	p.WriteString("\n")
}

func (p *printer) fresh() string {
	p.next++
	return "%" + strconv.Itoa(p.next-1)
}

func (p *printer) name(v *ir.Value) string {
	if v.ID >= len(p.names) || p.names[v.ID] == "" {
		return "%undefined" // So that a faulty pass's output can be looked at.
	}
	return p.names[v.ID]
}

func join[T any](items []T, spell func(T) string) string {
	spelled := make([]string, len(items))
	for i, item := range items {
		spelled[i] = spell(item)
	}
	return strings.Join(spelled, ", ")
}

func types(values []*ir.Value) string {
	return join(values, func(v *ir.Value) string { return syntax.Spell(v.Type) })
}

func (p *printer) params(r *ir.Region) string {
	return join(r.Params, func(v *ir.Value) string { return p.name(v) + ": " + syntax.Spell(v.Type) })
}

// block writes a region's ops, its terminator and its closing brace.
func (p *printer) block(r *ir.Region, terminator string) {
	p.indent++
	for _, op := range r.Ops {
		p.op(op)
	}
	p.startLine()
	p.WriteString(terminator)
	if len(r.Results) > 0 {
		p.printf(" %s : %s", join(r.Results, p.name), types(r.Results))
	}
	p.WriteString("\n")
	p.indent--
	p.startLine()
	p.WriteString("}")
}

func (p *printer) region(r *ir.Region) {
	p.WriteString("{\n")
	if len(r.Params) > 0 {
		for _, param := range r.Params {
			p.names[param.ID] = p.fresh()
		}
		p.startLine()
		p.printf("^bb0(%s):\n", p.params(r))
	}
	p.block(r, "stablehlo.return")
}

func (p *printer) op(op *ir.Op) {
	p.startLine()
	if op.Kind == ir.Collective {
		p.collective(op)
		return
	}
	switch len(op.Results) {
	case 0:
	case 1:
		p.names[op.Results[0].ID] = p.fresh()
		p.printf("%s = ", p.name(op.Results[0]))
	default:
		group := p.fresh()
		for i, v := range op.Results {
			p.names[v.ID] = group + "#" + strconv.Itoa(i)
		}
		p.printf("%s:%d = ", group, len(op.Results))
	}
	if op.HasRole(ir.RoleReplicaID) {
		p.printf("stablehlo.replica_id : %s", types(op.Results))
	} else if !p.pretty(op) {
		p.generic(op)
	}
	if p.Brief && op.Pos.String() != "" {
		p.WriteString(" // " + pretty.Text(op.Pos.String()))
	}
	p.WriteString("\n")
}

func signature(op *ir.Op) string {
	if len(op.Results) == 1 {
		return "(" + types(op.Args) + ") -> " + types(op.Results)
	}
	return "(" + types(op.Args) + ") -> (" + types(op.Results) + ")"
}
