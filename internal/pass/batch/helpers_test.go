package batch_test

import (
	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/ir"
)

type values = []*ir.Value

// program is a Builder that also collects a function's inputs.
type program struct {
	*ir.Builder
	entry  *ir.Region
	inputs []*array.Array
}

func build(body func(p *program) values) (*ir.Func, []*array.Array) {
	p := &program{Builder: ir.NewBuilder()}
	p.entry = p.Current()
	return p.Finish("main", body(p)...), p.inputs
}

func (p *program) input(a *array.Array) *ir.Value {
	p.inputs = append(p.inputs, a)
	return p.ParamOf(p.entry, a.Type)
}

// floats returns an input of small whole numbers.
func (p *program) floats(shape ...int) *ir.Value {
	a := array.New(array.Of(array.Float32, shape...))
	for i := range a.Len() {
		a.SetFloat(i, float64((i*i+3*i+len(p.inputs))%7-3))
	}
	return p.input(a)
}

func (p *program) int(x int) *ir.Value { return p.Scalar(array.Int32, float64(x)) }

func (p *program) with(kind ir.Kind, x *ir.Value, y float64) *ir.Value {
	return p.Apply(kind, x, p.Full(x.Type, y))
}

func (p *program) is(x *ir.Value, direction ir.Direction, y float64) *ir.Value {
	return p.Compare(direction, x, p.Full(x.Type, y))
}

func (p *program) pfor(lanes int, operands values, body func(i *ir.Value, xs values) values) values {
	params := []array.Type{array.Of(array.Int32)}
	for _, x := range operands {
		params = append(params, array.Of(x.DType, x.Shape[1:]...))
	}
	return p.Emit(ir.ParallelFor, ir.Lanes(lanes), operands, p.Region(params, func(v values) values { return body(v[0], v[1:]) }))
}

// times runs body n times, which it counts.
func (p *program) times(n *ir.Value, state values, body func(t *ir.Value, state values) values) values {
	return p.While(append(values{p.int(0)}, state...),
		func(s values) *ir.Value { return p.Compare(ir.LT, s[0], n) },
		func(s values) values { return append(values{p.with(ir.Add, s[0], 1)}, body(s[0], s[1:])...) })[1:]
}

// row is x[i], with its first axis kept.
func (p *program) row(x, i *ir.Value) *ir.Value {
	return p.Op(ir.DynamicSlice, ir.Shape(ir.With(x.Shape, 0, 1)), append(values{x, i}, ir.Repeat(p.int(0), x.Rank()-1)...)...)
}

func (p *program) setRow(x, i, row *ir.Value) *ir.Value {
	return p.Op(ir.DynamicUpdateSlice, nil, append(values{x, row, i}, ir.Repeat(p.int(0), x.Rank()-1)...)...)
}

// rowAt describes one row of a matrix, picked by a scalar.
var rowAt = ir.Indexing{WindowAxes: []int{0}, CollapsedAxes: []int{0}, IndexedAxes: []int{0}}

// product multiplies x's last axis with y's first.
func (p *program) product(x, y *ir.Value) *ir.Value {
	return p.Op(ir.Dot, ir.DotSpec{LeftContract: []int{x.Rank() - 1}, RightContract: []int{0}}, x, y)
}

func ints(data ...int32) *array.Array { return array.From(data, len(data)) }

func matrix(rows int, data ...int32) *array.Array { return array.From(data, rows, len(data)/rows) }
