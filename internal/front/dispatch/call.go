package dispatch

import (
	"bytes"
	"context"
	"slices"

	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/base/fault"
	"github.com/weft/weft/internal/compiler"
	"github.com/weft/weft/internal/front/trace"
	"github.com/weft/weft/internal/front/tree"
	"github.com/weft/weft/internal/front/variable"
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/ir/open"
	"github.com/weft/weft/internal/run/text"
)

// call is the working memory of one call, which later calls reuse.
type call[In any] struct {
	in              In
	args, previous  tree.Flat
	key             []byte
	lengths         open.Arguments
	types           []array.Type // of the results of an open program
	shape           []int
	params, results [][]byte
	cells           []*variable.Cell
	supply          Supply
	returned        []*tree.Var
	outputs         outputs
	tx              variable.Transaction
	traced          *ir.Func // if this call has compiled it; Compile need not then trace again
}

func (c *call[In]) reset() {
	c.args.Reset()
	c.previous.Reset()
	c.outputs.reset()
	c.traced, c.supply = nil, nil
	tree.Empty(&c.params)
	tree.Empty(&c.results)
	tree.Empty(&c.cells)
	tree.Empty(&c.returned)
}

// report, when deferred, makes any error or panic a *fault.Error.
func report(op string, err *error) {
	switch cause := recover().(type) {
	case nil:
		if *err != nil {
			*err = trace.AsFault(*err)
		}
	case *fault.Error:
		cause.Op, cause.Pos = op, trace.Caller()
		*err = cause
	default:
		defer fault.Catch(err)
		panic(cause)
	}
}

// CallInto runs the function. It reuses what it can of *out, and on an error leaves its structure alone.
func (f *Func[In, Out]) CallInto(ctx context.Context, in In, out *Out) error {
	return f.CallWith(ctx, in, out, nil)
}

// CallWith is CallInto for a function that may need a Supply.
func (f *Func[In, Out]) CallWith(ctx context.Context, in In, out *Out, supply Supply) (err error) {
	defer report("Call", &err)
	if ctx == nil || out == nil {
		fault.Raise(fault.ErrInvalid, "the context and the pointer to the result must not be nil")
	}
	if err := ctx.Err(); err != nil {
		return err
	}
	c, _ := f.calls.Get().(*call[In])
	if c == nil {
		c = new(call[In])
	}
	c.in = in
	served, err := f.fastPath(ctx, c, out)
	tree.Empty(&c.params)
	if !served {
		c.supply = supply
		err = f.call(ctx, c, out)
		c.reset()
	}
	c.in = *new(In)
	f.calls.Put(c) // not after a panic, which may leave c half way
	return err
}

func (f *Func[In, Out]) call(ctx context.Context, c *call[In], out *Out) error {
	entry, err := f.find(ctx, c)
	if err != nil {
		return err
	}
	defer entry.Release()
	p := entry.Value
	if f.config.Recheck {
		if err := f.recheck(c.in, p); err != nil {
			return err
		}
	}
	var table *text.Table
	if p.strings {
		ctx, table = text.Begin(ctx)
	}
	for _, v := range c.args.Tensors {
		if v.Traced() {
			fault.Raise(fault.ErrInvalid, "an argument is traced: Call takes data, so within a traced function use Apply")
		}
		c.params = append(c.params, table.Handles(v.Array()).Data)
	}
	if err := p.CheckMemory(); err != nil {
		return err
	}
	f.outs.Flatten(&c.previous, out)
	types := p.outputs
	if p.isOpen() {
		types = c.rooms(p.contract)
		if p.contract.TakesSymbols {
			c.params = append(c.params, c.lengths.Vector())
		}
	}
	c.results = c.outputs.choose(types, c.previous.Tensors, c.params, c.results)
	if len(p.slots) > 0 {
		err = f.transact(ctx, c, p)
	} else {
		err = f.run(ctx, c, p)
	}
	if err != nil {
		return err
	}
	c.outputs.commit()
	if p.isOpen() {
		c.trim(p.contract)
	}
	if p.strings {
		c.outputs.spell(table)
	}
	for _, v := range p.returned {
		if v.captured == nil {
			v.captured = c.args.Vars[v.arg]
		}
		c.returned = append(c.returned, v.captured)
	}
	if !bytes.Equal(c.previous.Key, p.likeKey) || !slices.Equal(c.previous.Tensors, c.outputs.values) || !slices.Equal(c.previous.Vars, c.returned) {
		*out = tree.Isolate(p.like, c.outputs.values, c.returned)
	}
	return nil
}

// transact runs a program that uses variables, which change only if it succeeds.
func (f *Func[In, Out]) transact(ctx context.Context, c *call[In], p *program[Out]) error {
	for _, v := range c.args.Vars {
		c.cells = append(c.cells, v.Cell)
	}
	if c.supply != nil {
		supplied, err := c.supply(p.slots)
		if err != nil {
			return err
		}
		c.cells = append(c.cells, supplied...)
	}
	succeeded := false
	defer func() { c.tx.End(succeeded) }()
	ctx, err := c.tx.Begin(ctx, p.slots, c.cells)
	if err != nil {
		return err
	}
	if p.Backend() != compiler.PJRT {
		c.params, c.results = c.tx.Buffers(c.params, c.results)
	}
	err = f.run(ctx, c, p)
	succeeded = err == nil
	return err
}

func (f *Func[In, Out]) run(ctx context.Context, c *call[In], p *program[Out]) error {
	if f.scratch != nil {
		need := int64(p.ScratchBytes())
		if err := f.scratch.Acquire(ctx, need); err != nil {
			return err
		}
		defer f.scratch.Release(need)
	}
	if p.Backend() == compiler.PJRT && len(p.slots) > 0 {
		return c.tx.RunOn(ctx, p.OnDevice(), c.params, c.results)
	}
	return p.Run(ctx, c.params, c.results)
}
