package aot

import (
	"slices"
	"strconv"

	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/ir/open"
	"github.com/weft/weft/internal/run/formula"
	"github.com/weft/weft/internal/run/manifest"
)

// This file tells drivers, and the readers of generated source, the true shapes of arguments and results.

// lengths is what AddModel knows of a Size.
type lengths struct {
	*open.Contract
	cell    box           // the lengths that it was made for, of which it serves those that pass its guards
	symbols []open.Size   // for each of the program's Dims
	inputs  [][]open.Size // their true shapes
	axes    [][]int       // for each axis of each input, its position in the Dims or -1
}

func (s Size) reported() int {
	if s.lengths == nil {
		return 0
	}
	return s.lengths.Report.Len()
}

func (s Size) input(i int) (array.DType, []open.Size) {
	param := s.Body.Params[i]
	if s.lengths == nil {
		return param.DType, open.Consts(param.Shape...)
	}
	return param.DType, s.lengths.inputs[i]
}

func (s Size) output(i int) (array.DType, []open.Size) {
	result := s.Body.Results[i]
	if s.lengths == nil {
		return result.DType, open.Consts(result.Shape...)
	}
	return result.DType, s.lengths.Results[i].Shape
}

// OutputType is the type of an output, with array.Open for each length that is not fixed.
func (s Size) OutputType(i int) array.Type {
	dtype, shape := s.output(i)
	return array.Of(dtype, ir.Each(shape, func(length open.Size) int {
		if length.IsConst() {
			return length.Bound()
		}
		return array.Open
	})...)
}

// isFixed reports whether every size has one set of shapes.
func (p *Program) isFixed() bool {
	return len(p.Dims) == 0 && !slices.ContainsFunc(p.Sizes, func(s Size) bool { return s.reported() > 0 })
}

func (d *described) layouts() (list []manifest.Layout) {
	for size, s := range d.Sizes {
		shapeOf := func(p *port) manifest.Shape {
			return ir.Each(p.lengths[size], func(length open.Size) manifest.Axis {
				return manifest.Axis{Length: length.Formula(), Bound: length.Bound()}
			})
		}
		l := manifest.Layout{Args: ir.Each(d.args, shapeOf), Results: ir.Each(d.results, shapeOf), Reported: s.reported()}
		if len(d.Dims) > 0 {
			l.Guards = s.lengths.guards()
			for i, arg := range d.Args {
				for axis, dim := range s.lengths.axes[arg.Index] {
					if dim >= 0 {
						spans := d.Dims[dim].Spans
						l.Args[i][axis] = manifest.Axis{Length: formula.Leaf(formula.Given, int64(dim)), Bound: spans[len(spans)-1].Last}
					}
				}
			}
		}
		list = append(list, l)
	}
	return list
}

// guards gives formulas of which none is negative for just those lengths that the size serves.
func (l *lengths) guards() (list []formula.Formula) {
	negated := func(f formula.Formula) formula.Formula {
		return formula.Apply(formula.Product, f, formula.Leaf(formula.Number, -1))
	}
	for dim := range l.cell.low {
		length := formula.Leaf(formula.Given, int64(dim))
		list = append(list,
			formula.Apply(formula.Sum, negated(length), formula.Leaf(formula.Number, l.cell.high[dim])),
			formula.Apply(formula.Sum, length, formula.Leaf(formula.Number, -l.cell.low[dim])))
	}
	for _, g := range l.Guards {
		if list = append(list, g.Size.Formula()); g.Zero {
			list = append(list, negated(g.Size.Formula()))
		}
	}
	return list
}

// label spells an axis of a port: by its dimension's name, by all its lengths as in 1|8, or else as a question mark.
func (d *described) label(p *port, axis int) string {
	var fixed []int
	isFixed, follows := true, ir.Repeat(true, len(d.Dims))
	for size, s := range d.Sizes {
		length := p.lengths[size][axis]
		fixed, isFixed = union(fixed, length.Bound()), isFixed && length.IsConst()
		for dim := range follows {
			follows[dim] = follows[dim] && length.Same(s.lengths.symbols[dim])
		}
	}
	switch dim := slices.Index(follows, true); {
	case isFixed && len(fixed) == 1:
		return strconv.Itoa(fixed[0])
	case dim >= 0:
		return d.dims[dim].CName
	case isFixed && len(d.Dims) == 0:
		return joinInts(fixed, "|")
	default:
		return "?"
	}
}

// combinations gives the arguments with a shape for each combination of the lengths of the Dims.
func (d *described) combinations() []*port {
	lengths := make([]int32, len(d.Dims))
	return ir.Each(d.layouts()[0].Args, func(shape manifest.Shape) *port {
		p := new(port)
		for combination := range d.Dims.Count() {
			d.Dims.Lengths(combination, lengths)
			p.Shapes = append(p.Shapes, shape.Append(nil, lengths, nil))
		}
		return p
	})
}
