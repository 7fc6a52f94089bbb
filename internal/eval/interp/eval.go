package interp

import (
	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/base/fault"
	"github.com/weft/weft/internal/ir"
)

// eval runs one op. Those that may reuse an operand's memory are here, and the rest in compute.
func (f frame) eval(op *ir.Op, args []slot) []slot {
	switch op.Kind {
	case ir.Constant:
		return []slot{{Array: op.Literal()}}
	case ir.Reshape, ir.Bitcast, ir.Barrier, ir.InMemory:
		return []slot{{Array: &array.Array{Type: op.Results[0].Type, Data: args[0].Data}, owned: args[0].owned}}
	case ir.DynamicUpdateSlice:
		return own(dynamicUpdateSlice(args[0].writable(), args[1].Array, arraysOf(args[2:])))
	case ir.Scatter:
		n := len(op.Results)
		return own(f.scatter(op, export(args[:n]), args[n].Array, arraysOf(args[n+1:]))...)
	case ir.Extent:
		return []slot{extent(op.Axis(), args[0].writable(), arraysOf(args[1:]))}
	case ir.While:
		return f.while(op, args)
	case ir.Case:
		return f.branch(op, args[0].Array)
	case ir.Call:
		return f.call(op.Callee(), args)
	case ir.ParallelFor:
		return own(f.parallelFor(op, args)...)
	case ir.AcrossLanes:
		return borrow(f.acrossLanes(op, arraysOf(args)))
	default:
		return own(f.compute(op, arraysOf(args))...)
	}
}

// compute runs an op whose results are new arrays.
func (f frame) compute(op *ir.Op, args []*array.Array) []*array.Array {
	switch op.Kind {
	case ir.Reduce:
		return f.reduce(op, args)
	case ir.ReduceWindow:
		return f.reduceWindow(op, args)
	case ir.Sort:
		return f.sort(op, args)
	case ir.TopK:
		return f.topK(op, args[0])
	case ir.Compact:
		return compact(args[0], args[1])
	case ir.RandomBits:
		return randomBits(op.Attr.(ir.RandomSpec), args[0])
	case ir.Cholesky, ir.TriangularSolve, ir.Linalg:
		return f.linalg(op, args)
	case ir.Replicate:
		return f.replicate(op, args)
	case ir.Collective:
		return f.collective(op, args)
	case ir.HostCall:
		return f.hostCall(op, args)
	default:
		return []*array.Array{f.computeOne(op, args)}
	}
}

func (f frame) computeOne(op *ir.Op, args []*array.Array) *array.Array {
	t := op.Results[0].Type
	switch op.Kind {
	case ir.Iota:
		return iotaOf(op.Attr.(ir.IotaSpec))
	case ir.Broadcast:
		return broadcast(args[0], t.Shape, op.Attr.(ir.BroadcastSpec).Axes)
	case ir.Transpose:
		return transpose(args[0], op.Permutation())
	case ir.Reverse:
		return reverse(args[0], op.Axes())
	case ir.Slice:
		return slice(args[0], t.Shape, op.Attr.(ir.SliceSpec))
	case ir.Pad:
		return pad(args[0], args[1], t.Shape, op.Attr.(ir.PadSpec))
	case ir.Concat:
		return concat(t, op.Axis(), args)
	case ir.Unpad:
		return unpad(t, args[0], args[1:])
	case ir.Repad:
		return repad(t, args[0], args[1:])
	case ir.DynamicSlice:
		return window(args[0], t.Shape, args[1:]).collect()
	case ir.Gather:
		return f.gather(t, op.Attr.(ir.GatherSpec), args[0], args[1])
	case ir.SelectAndScatter:
		return f.selectAndScatter(op, args[0], args[1], args[2])
	case ir.Cumulative:
		return cumulative(op.Attr.(ir.CumulativeSpec), args[0])
	case ir.Dot:
		return f.dot(t, op.Attr.(ir.DotSpec), args[0], args[1])
	case ir.Conv:
		return f.conv(t, op.Attr.(ir.ConvSpec), args[0], args[1])
	case ir.FFT:
		return f.fft(t, op.Attr.(ir.FFTSpec), args[0])
	}
	if !op.Kind.Elementwise() {
		panic(op.Fault(fault.ErrUnsupported, "the interpreter lacks this op"))
	}
	var operands elementwiseArgs
	copy(operands[:], args)
	out := array.New(t)
	kernelFor(op)(out, operands)
	return out
}
