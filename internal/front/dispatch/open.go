package dispatch

import (
	"bytes"
	"encoding/binary"
	"slices"

	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/front/trace"
	"github.com/weft/weft/internal/front/tree"
	"github.com/weft/weft/internal/ir/open"
)

// This file has the parts of a call that let one program serve many lengths.

// Opening says how a function's dimensions are open.
type Opening[In any] struct {
	// Axes gives the open axes of each tensor of in, in the order of the tree. It may depend only on the tree's structure.
	Axes func(in In) []open.Axes
	// Final, unless nil, recognises an error that fixed lengths would not cure.
	Final func(error) bool
}

// Open makes the function compile once for many lengths, if its options allow that. It must precede all calls.
func (f *Func[In, Out]) Open(o Opening[In]) {
	if f.config.KeepsLengthsOpen() {
		f.opening = &o
	}
}

// layout is what Opening.Axes gave for a tree of some structure.
type layout struct {
	key, nils []byte
	axes      []open.Axes
}

// openSignature is signature for a function with an Opening. It finds the call's symbols.
func (f *Func[In, Out]) openSignature(key []byte, c *call[In]) []byte {
	l := f.layout.Load()
	if l == nil || !bytes.Equal(l.key, c.args.Key) || !bytes.Equal(l.nils, c.args.Nils) {
		l = &layout{bytes.Clone(c.args.Key), bytes.Clone(c.args.Nils), f.opening.Axes(c.in)}
		f.layout.Store(l)
	}
	key = append(binary.AppendUvarint(key, uint64(len(f.variant))), f.variant...)
	c.lengths.Reset()
	for i, v := range c.args.Tensors {
		c.lengths.Add(v.Type(), l.axes[i])
	}
	return c.lengths.FirstKey(signature(key, &tree.Flat{Key: c.args.Key, Nils: c.args.Nils, Vars: c.args.Vars}))
}

// withLengths runs trace with the call's symbols, as often as it takes. Without an Opening the table is nil.
func (f *Func[In, Out]) withLengths(c *call[In], trace func(*lengths) error) error {
	if f.opening == nil {
		return trace(nil)
	}
	table := open.NewTable(c.lengths.Values, c.lengths.Bounds)
	return table.Trace(func() error { return trace(&lengths{table, c.lengths.Shapes(table)}) }, f.opening.Final)
}

// lengths is the symbols of one trace, and the true shapes of its arguments.
type lengths struct {
	table  *open.Table
	shapes [][]open.Size
}

// isOpen reports whether a call's arrays differ from those in the program's types.
func (p *program[Out]) isOpen() bool {
	return p.contract != nil && (p.contract.TakesSymbols || p.contract.Report.Len() > 0)
}

// rooms gives the types of the memory for the results of an open program, and then for its report.
func (c *call[In]) rooms(contract *open.Contract) []array.Type {
	c.types = c.types[:0]
	for i, result := range contract.Results {
		t := result.Room(c.lengths.Values, c.shape[:0])
		if c.shape = t.Shape; i < len(c.previous.Tensors) && c.previous.Tensors[i].Reusable(t) {
			t = c.previous.Tensors[i].Type()
		} else {
			t.Shape = slices.Clone(t.Shape)
		}
		c.types = append(c.types, t)
	}
	if n := contract.Report.Len(); n > 0 {
		c.types = append(c.types, array.Of(array.Int64, n))
	}
	return c.types
}

// trim gives results their true shapes, where only the report tells those.
func (c *call[In]) trim(contract *open.Contract) {
	if contract.Report.Len() == 0 {
		return
	}
	values, last := c.outputs.values, len(contract.Results)
	report := contract.Report.Values(values[last].Array())
	for i, result := range contract.Results {
		if result.IsComputed() {
			values[i] = trace.Concrete(result.Trim(values[i].Array(), c.lengths.Values, report))
		}
	}
	values[last], c.outputs.values = nil, values[:last]
}

// traceCall traces the program that a call would compile.
func (f *Func[In, Out]) traceCall(c *call[In]) (p *program[Out], err error) {
	err = f.withLengths(c, func(l *lengths) (err error) {
		p, err = f.trace(c.in, nil, l)
		return err
	})
	return p, err
}

// Lengths tells, without compiling, what becomes of the open dimensions of arguments like in.
// It also gives the types of the results, with array.Open for a length that depends on data.
func (f *Func[In, Out]) Lengths(in In) (_ []open.Dimension, results []array.Type, err error) {
	defer report("Compile", &err)
	c := &call[In]{in: in}
	f.ins.Flatten(&c.args, &c.in)
	if f.opening != nil {
		f.openSignature(nil, c)
	}
	p, err := f.traceCall(c)
	if err != nil {
		return nil, nil, err
	}
	if p.contract == nil {
		return nil, p.outputs, nil
	}
	for _, result := range p.contract.Results {
		t := result.Room(c.lengths.Values, nil)
		for axis, length := range result.Shape {
			if length.IsComputed() {
				t.Shape[axis] = array.Open
			}
		}
		results = append(results, t)
	}
	return c.lengths.Dimensions(p.contract.Pins), results, nil
}
