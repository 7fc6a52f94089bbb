package aot

import (
	"slices"

	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/ir"
)

// described is a Program that has been checked, with what generated source says of it.
type described struct {
	*Program
	funcs               []*ir.Func // arranged, by size
	args, results, vars []*port
	sizeNames           []string // nil if there is one size
}

// port is an argument, a result or a variable.
type port struct {
	Name
	Position      int
	GoName, CName string
	DType         array.DType
	Shapes        [][]int // by size
	Written       bool
}

func describe(p *Program) *described {
	d := &described{Program: p}
	for _, s := range p.Sizes {
		d.funcs = append(d.funcs, asLanes(p.arrange(s)))
	}
	params := func(f *ir.Func) []*ir.Value { return f.Body.Params }
	for i, arg := range p.Args {
		d.args = append(d.args, d.port(arg.Name, i, i, params))
	}
	for i, result := range p.Results {
		d.results = append(d.results, d.port(result.Name, i, i, func(f *ir.Func) []*ir.Value { return f.Body.Results }))
	}
	for i, v := range p.Vars {
		d.vars = append(d.vars, d.port(v.Name, i, len(p.Args)+i, params))
		d.vars[i].Written = v.Written
	}
	reserved := []string{"At"}
	nameAll(d.results, "result", reserved)
	nameAll(d.vars, "var", reserved)
	if len(p.Sizes) > 1 {
		d.sizeNames, reserved = sizeNames(d.args, len(p.Sizes)), append(reserved, "Size")
	}
	nameAll(d.args, "arg", reserved)
	return d
}

func (d *described) port(name Name, position, index int, values func(*ir.Func) []*ir.Value) *port {
	first := values(d.funcs[0])[index]
	p := &port{Name: name, Position: position, DType: first.DType}
	for _, f := range d.funcs {
		v := values(f)[index]
		if v.DType != first.DType || v.Rank() != first.Rank() {
			invalid("%q must have one dtype and rank for all sizes, but is %v and %v", name.Text, first.Type, v.Type)
		}
		p.Shapes = append(p.Shapes, v.Shape)
	}
	return p
}

// Count is the number of elements at a size.
func (p *port) Count(size int) int { return array.Count(p.Shapes[size]) }

// Bytes is the memory that they take.
func (p *port) Bytes(size int) int { return p.Count(size) * p.DType.Size() }

// Row is the shape after the first axis, if there is one, all sizes share it and it is not empty.
func (p *port) Row() []int {
	if len(p.Shapes[0]) < 2 {
		return nil
	}
	row := p.Shapes[0][1:]
	if array.Count(row) == 0 || slices.ContainsFunc(p.Shapes, func(s []int) bool { return !slices.Equal(s[1:], row) }) {
		return nil
	}
	return row
}

// IsScalar reports whether the rank is 0.
func (p *port) IsScalar() bool { return len(p.Shapes[0]) == 0 }
