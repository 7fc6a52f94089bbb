package interp

import (
	"errors"
	"slices"

	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/base/fault"
	"github.com/weft/weft/internal/eval/lockstep"
	"github.com/weft/weft/internal/ir"
)

func (f frame) while(op *ir.Op, state []slot) []slot {
	cond, body := f.plan(op.Regions[0]), f.plan(op.Regions[1])
	defer f.lane.Enter(0).Leave()
	lent, outer := make([]slot, len(state)), f.watch.here()
	defer f.watch.returnTo(outer)
	for trip := 0; ; trip++ {
		f.watch.enter(outer, "on trip", trip)
		for i, s := range state {
			lent[i] = slot{Array: s.Array}
		}
		if f.run(cond, lent)[0].Data[0] == 0 {
			return state
		}
		state = f.run(body, state)
	}
}

func (f frame) branch(op *ir.Op, selector *array.Array) []slot {
	i, last := selector.Int(0), int64(len(op.Regions)-1)
	if i < 0 || i > last {
		i = last
	}
	defer f.lane.Enter(int(i)).Leave()
	return f.run(f.plan(op.Regions[i]), nil)
}

func (f frame) parallelFor(op *ir.Op, args []slot) []*array.Array {
	body, lanes := f.plan(op.Regions[0]), op.Lanes()
	live := lanes
	for i, x := range args {
		if op.Args[i].Is(ir.Extent) {
			live = min(live, lanes-x.undefinedRows)
		}
	}
	results := ir.Each(ir.Types(op.Results), garbage)
	outer := f.watch.here()
	defer f.watch.returnTo(outer)
	run := func(f frame, lane int) {
		f.watch.enter(outer, "in lane", lane)
		params := []*array.Array{array.ScalarBits(array.Int32, uint64(lane))}
		for _, x := range args {
			params = append(params, row(x.Array, lane))
		}
		for i, result := range f.run(body, borrow(params)) {
			copy(row(results[i], lane).Data, result.Data)
		}
	}
	defer func(outer *lockstep.Lane) { f.lane = outer }(f.lane)
	f.lane = nil
	if body.CrossesLanes() {
		lockstep.Run(live, func(lane *lockstep.Lane) {
			f.lane = lane
			run(frame{f.machine, slices.Clone(f.values)}, lane.Index)
		})
		return results
	}
	for lane := range live {
		run(f, lane)
	}
	return results
}

func (f frame) acrossLanes(op *ir.Op, args []*array.Array) []*array.Array {
	lane := f.lane
	if lane == nil {
		panic(op.Fault(fault.ErrInvalid, "is outside any map"))
	}
	defer func() { f.lane = lane }()
	defer f.watch.returnTo(f.watch.here())
	if len(op.Regions) == 0 {
		return lane.Meet(args, SumOfLanes)
	}
	return lane.Meet(args[1:], func(present *array.Array, stacks []*array.Array) []*array.Array {
		f.lane = nil
		return export(f.run(f.plan(op.Regions[0]), borrow(slices.Concat([]*array.Array{present}, stacks))))
	})
}

// SumOfLanes is the lockstep.Combine that adds up one value.
func SumOfLanes(_ *array.Array, stacks []*array.Array) []*array.Array {
	b := ir.NewBuilder()
	sum := b.Reduce(ir.Add, b.Param(stacks[0].Type), 0).Op
	return Eval(sum, []*array.Array{stacks[0], sum.Args[1].Literal()})
}

// row returns slice i on the first axis, in x's own memory.
func row(x *array.Array, i int) *array.Array {
	t := array.Type{DType: x.DType, Shape: x.Shape[1:]}
	size := t.Bytes()
	return &array.Array{Type: t, Data: x.Data[i*size:][:size:size]}
}

func (f frame) hostCall(op *ir.Op, args []*array.Array) []*array.Array {
	host := op.Host()
	results := ir.Each(host.Results, array.New)
	f.poll()
	err := func() (err error) {
		defer func() {
			switch cause := recover().(type) {
			case nil:
			case error:
				err = op.Fault(cause, "%s panicked: %v", host.Name, cause)
			default:
				err = op.Fault(fault.ErrInvalid, "%s panicked: %v", host.Name, cause)
			}
		}()
		return host.Run(f.ctx, args, results)
	}()
	if err == nil {
		return results
	}
	if known, ok := errors.AsType[*fault.Error](err); ok && errors.Is(known, err) {
		panic(known)
	}
	panic(op.Fault(err, "%s: %v", host.Name, err))
}
