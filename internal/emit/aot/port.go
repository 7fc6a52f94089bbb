package aot

import (
	"slices"
	"strings"

	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/ir/open"
)

// described is a Program that has been checked, with what generated source says of it.
type described struct {
	*Program
	funcs               []*ir.Func // arranged, by size
	args, results, vars []*port
	dims                []*port  // only their names
	sizeNames           []string // nil if there is one size, or are too many to list
}

// port is an argument, a result or a variable.
type port struct {
	Name
	Position      int
	GoName, CName string
	DType         array.DType
	Shapes        [][]int // by size, with the bounds of lengths that are not fixed
	Written       bool
	Columns       []string // as in Choice

	lengths [][]open.Size // the true shapes, by size
	labels  []string      // by axis
}

func describe(p *Program) *described {
	d := &described{Program: p}
	for _, s := range p.Sizes {
		d.funcs = append(d.funcs, asLanes(p.arrange(s)))
	}
	for i, dim := range p.Dims {
		d.dims = append(d.dims, &port{Name: Name{Text: dim.Name}, Position: i})
	}
	nameAll(d.dims, "dim", nil)
	for i, arg := range p.Args {
		d.args = append(d.args, d.port(arg.Name, i, func(s Size) (array.DType, []open.Size) { return s.input(arg.Index) }))
		d.args[i].Columns = arg.Columns
	}
	for i, result := range p.Results {
		d.results = append(d.results, d.port(result.Name, i, func(s Size) (array.DType, []open.Size) { return s.output(result.Index) }))
		d.results[i].Columns = result.Columns
	}
	for i, v := range p.Vars {
		d.vars = append(d.vars, d.port(v.Name, i, func(Size) (array.DType, []open.Size) { return v.DType, open.Consts(v.Shape...) }))
		d.vars[i].Written = v.Written
	}
	reserved := []string{"At"}
	nameAll(d.results, "result", reserved)
	nameAll(d.vars, "var", reserved)
	switch {
	case len(p.Dims) == 0 && len(p.Sizes) > 1:
		d.sizeNames = sizeNames(d.args, len(p.Sizes))
	case p.Dims.Count() > 1 && p.Dims.Count() <= MostSizes: // as a list of the same lengths has them
		d.sizeNames = sizeNames(d.combinations(), p.Dims.Count())
	}
	if len(p.Sizes) > 1 || len(p.Dims) > 0 {
		reserved = append(reserved, "Size")
	}
	nameAll(d.args, "arg", reserved)
	return d
}

func (d *described) port(name Name, position int, typeAt func(Size) (array.DType, []open.Size)) *port {
	p := &port{Name: name, Position: position}
	var first array.Type
	for size, s := range d.Sizes {
		dtype, shape := typeAt(s)
		t := array.Of(dtype, open.Bounds(shape)...)
		if size == 0 {
			first, p.DType = t, dtype
		}
		if t.DType != first.DType || t.Rank() != first.Rank() {
			invalid("%q must have one dtype and rank for all sizes, but is %v and %v", name.Text, first, t)
		}
		p.Shapes, p.lengths = append(p.Shapes, t.Shape), append(p.lengths, shape)
	}
	for axis := range first.Shape {
		p.labels = append(p.labels, d.label(p, axis))
	}
	return p
}

// Type spells the dtype and shape, as in float32[1|8,3] or float32[batch,?].
func (p *port) Type() string { return p.DType.String() + "[" + strings.Join(p.labels, ",") + "]" }

// Count is the number of elements at a size.
func (p *port) Count(size int) int { return array.Count(p.Shapes[size]) }

// Bytes is the memory that they take.
func (p *port) Bytes(size int) int { return p.Count(size) * p.DType.Size() }

// Row is the shape after the first axis, if there is one, all sizes share it and it is not empty.
func (p *port) Row() []int {
	if len(p.Shapes[0]) < 2 || p.IsString() {
		return nil
	}
	row := p.Shapes[0][1:]
	if array.Count(row) == 0 || slices.ContainsFunc(p.lengths, func(s []open.Size) bool { return !slices.EqualFunc(s[1:], row, open.Size.Is) }) {
		return nil
	}
	return row
}

// IsScalar reports whether the rank is 0.
func (p *port) IsScalar() bool { return len(p.Shapes[0]) == 0 }
