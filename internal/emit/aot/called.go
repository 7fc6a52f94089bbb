package aot

import (
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/base/fault"
	"github.com/weft/weft/internal/front/model"
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/ir/open"
	"github.com/weft/weft/internal/run/manifest"
)

// This file lowers a model as a call does: with open dimensions, and with results whose lengths depend on data.

// Input is what a build knows of one of a model's inputs.
type Input struct {
	model.Input
	// Names, unless nil, has the name of a dimension or "" for each axis. One of the program's Dims stands in for the axis's length.
	Names []string
}

// DimNames gives what a build calls each open dimension of a port, and "" for any other and any that has no name.
func DimNames(port model.Port) []string {
	names := make([]string, len(port.Shape))
	for axis, length := range port.Shape {
		switch {
		case length != array.Open:
		case axis < len(port.Dims) && port.Dims[axis] != "":
			names[axis] = port.Dims[axis]
		case axis == 0:
			names[axis] = "batch"
		}
	}
	return names
}

// AddModel adds the sizes that serve a model for these inputs, at all lengths of p.Dims. The notes are for the user, and may repeat.
func (p *Program) AddModel(ctx context.Context, source model.Source, ports []model.Port, inputs []Input) (notes []string, err error) {
	defer fault.Catch(&err)
	p.checkDims(inputs)
	c := cover{dims: p.Dims, lower: func(cell box, table *open.Table) error {
		return table.Trace(func() (err error) {
			defer fault.Catch(&err)
			described, axes := p.inTable(inputs, table)
			w, err := lowerCalled(source, described, table)
			if err != nil {
				return err
			}
			f, l := dense(w, described, table)
			l.cell, l.axes = cell, axes
			p.addWhole(Size{Func: f, lengths: l}, w, ports)
			for _, name := range w.Pinned {
				notes = append(notes, fmt.Sprintf("input %q decides a shape, so the program holds only for the value that was given", name))
			}
			return nil
		}, model.IsCut)
	}}
	if _, opens := source.(model.Opener); !opens {
		lower := c.lower
		c.lower = func(cell box, table *open.Table) error {
			table.PinAll(open.Cause{Reason: "this kind of model needs fixed lengths"})
			return lower(cell, table)
		}
	}
	c.cells(ctx, box{})
	return append(notes, c.pins...), nil
}

func (p *Program) checkDims(inputs []Input) {
	const mostLength = 1 << 30
	combinations := 1.0
	for i, d := range p.Dims {
		if p.dim(d.Name) != i {
			invalid("dimension %q is given twice", d.Name)
		}
		if d.Name == "" || !slices.ContainsFunc(inputs, func(in Input) bool { return slices.Contains(in.Names, d.Name) }) {
			invalid("no argument has an open dimension %q", d.Name)
		}
		if slices.ContainsFunc(d.Spans, func(s manifest.Span) bool { return s.First < 0 || s.Last < s.First || s.Last > mostLength }) {
			invalid("the lengths of dimension %q must rise, and be from 0 to %d", d.Name, mostLength)
		}
		if combinations *= float64(d.Count()); combinations >= math.MaxInt {
			fault.Raise(fault.ErrLimit, "the dimensions have more combinations of lengths than an int can count")
		}
	}
}

// dim returns the position of one of p.Dims, or -1.
func (p *Program) dim(name string) int {
	return slices.IndexFunc(p.Dims, func(d manifest.Dim) bool { return d.Name == name })
}

// inTable gives the inputs in the symbols of a table, and for each axis its position in p.Dims or -1.
func (p *Program) inTable(inputs []Input, table *open.Table) (described []model.Input, axes [][]int) {
	for _, in := range inputs {
		dims := ir.Repeat(-1, in.Rank())
		in.Dims = open.Consts(in.Shape...)
		for axis, name := range in.Names {
			if dims[axis] = p.dim(name); dims[axis] >= 0 {
				in.Dims[axis], in.Elements = table.Symbol(dims[axis]), nil
			}
		}
		in.Shape = open.Bounds(in.Dims)
		if err := in.Check(); err != nil {
			fault.Raise(fault.ErrLimit, "%v", err)
		}
		described, axes = append(described, in.Input), append(axes, dims)
	}
	return described, axes
}

// lowerCalled lowers a model to be run. One that would have to be cut is lowered for a transform, with guesses that it checks.
func lowerCalled(source model.Source, inputs []model.Input, table *open.Table) (*model.Whole, error) {
	opener, opens := source.(model.Opener)
	if !opens {
		return source.Lower(inputs)
	}
	w, err := opener.LowerOpen(inputs, table, true)
	if model.IsCut(err) {
		if guessed, other := opener.LowerOpen(inputs, table, false); !model.IsCut(other) {
			return guessed, other
		}
	}
	return w, err
}

// dense gives a model's function in the form of an open.Contract, but for two things. If the table has symbols it always
// takes them, and the variables come last among its parameters and results.
func dense(w *model.Whole, inputs []model.Input, table *open.Table) (*ir.Func, *lengths) {
	b := ir.NewBuilder()
	t := open.Track(b, table, uncut{})
	args := ir.Each(inputs, func(in model.Input) *ir.Value { return b.Param(open.ParamType(in.DType, in.Dims)) })
	if t.TakeSymbols(); t.Given() == nil && table.Len() > 0 {
		b.Param(array.Of(array.Int32, table.Len()))
	}
	state := b.Params(ir.Types(w.Body.Params[len(w.Body.Params)-len(w.Used):]))
	for i, in := range inputs {
		args[i] = t.Take(args[i], in.Dims)
	}
	if w.TakesSymbols {
		args = append(args, t.Given())
	}
	t.Suspend()
	results := ir.NewRewriter(b, w.Func, nil).Inline(w.Body, append(args, state...))
	var report *ir.Value
	if last := len(results) - 1; w.Report.Len() > 0 {
		results, report = results[:last], results[last]
	}
	outputs, written := results[:len(results)-len(w.Written)], results[len(results)-len(w.Written):]
	received := t.Receive(w.Report, report)
	for i, shape := range w.Shapes {
		outputs[i] = t.Resize(outputs[i], received(shape))
	}
	outputs, contract := t.Return(outputs)
	l := &lengths{Contract: contract, symbols: ir.Each(ir.Axes(table.Len()), table.Symbol)}
	l.inputs = ir.Each(inputs, func(in model.Input) []open.Size { return in.Dims })
	return b.Finish(w.Name, append(outputs, written...)...), l
}

// uncut implements open.Front for code that only moves the arguments and results of a model, and so needs nothing of it.
type uncut struct{}

func (uncut) Cause(reason string) open.Cause { return open.Cause{Reason: reason} }

func (uncut) Elements(x *ir.Value, _ bool) *array.Array { return x.Literal() }

func (u uncut) Check(*ir.Value, string, ...any) { u.Demand(nil, false, "it compares lengths") }

func (uncut) Demand(_ []open.Size, _ bool, reason string) {
	fault.Raise(fault.ErrUnsupported, "cannot be compiled ahead of time: a length depends on data, and %s", reason)
}
