package decompose

import (
	"context"
	"slices"

	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/ir"
)

// split lowers a primitive op that has a complex operand or result.
func (l *lowering) split(op *ir.Op, args []number) []number {
	switch op.Kind {
	case ir.While, ir.Case, ir.ParallelFor, ir.Replicate:
		return l.flatten(op, args)
	case ir.AcrossLanes:
		if len(op.Regions) == 0 {
			return []number{l.partByPart(op, args)}
		}
		return l.flatten(op, args)
	case ir.Reduce, ir.ReduceWindow, ir.Scatter:
		if monoid, ok := op.Regions[0].Monoid(); ok && monoid == ir.Add {
			return []number{l.partByPart(op, args)} // two plain sums, which back ends know
		}
		return l.flatten(op, args)
	case ir.Sort:
		return l.sort(op, args)
	case ir.HostCall:
		return l.hostCall(op, args)
	default:
		return []number{l.splitOne(op, args)}
	}
}

func (l *lowering) splitOne(op *ir.Op, args []number) number {
	switch op.Kind {
	case ir.Constant:
		return l.constant(op.Literal())
	case ir.Iota:
		spec := op.Attr.(ir.IotaSpec)
		return number{re: l.Expr(l.Iota(array.Of(spec.Type.DType.Real(), spec.Type.Shape...), spec.Axis))}.complex()
	case ir.Dot, ir.Conv:
		return args[0].product(args[1], func(x, y tensor) tensor { return l.Expr(l.Op(op.Kind, op.Attr, x.Value, y.Value)) })
	case ir.Repad, ir.Unpad:
		return l.dense(op, args)
	case ir.Cumulative:
		if spec := op.Attr.(ir.CumulativeSpec); spec.Monoid != ir.Add {
			return l.cumulative(spec, args[0])
		}
	}
	if op.Kind.Elementwise() && op.Kind != ir.Select {
		return complexElementwise(op, args)
	}
	return l.partByPart(op, args)
}

// dense moves both parts at once in a Repad or an Unpad, since the caller's array may end after its live elements.
func (l *lowering) dense(op *ir.Op, args []number) number {
	x, y := args[0].packed(), packedType(op.Results[0].Type)
	lengths := append(parts(args[1:]), l.Scalar(array.Int32, 2))
	if op.Kind == ir.Repad {
		return l.unpack(l.Op(ir.Repad, ir.Shape(y.Shape), append([]*ir.Value{l.Reshape(x, x.Len())}, lengths...)...), op.Results[0].DType)
	}
	return l.unpack(l.Reshape(l.Op(ir.Unpad, nil, append([]*ir.Value{x}, lengths...)...), y.Shape...), op.Results[0].DType)
}

// partByPart emits an op that moves or adds elements twice: for the real parts, and for the imaginary parts.
func (l *lowering) partByPart(op *ir.Op, args []number) number {
	emit := func(part func(number) *ir.Value) tensor {
		sums := ir.Each(op.Regions, func(*ir.Region) *ir.Region { return l.Combiner(ir.Add, args[0].re.DType) })
		return l.Expr(l.Emit(op.Kind, op.Attr, ir.Each(args, part), sums...)[0])
	}
	return number{
		emit(func(z number) *ir.Value { return z.re.Value }),
		emit(func(z number) *ir.Value {
			if z.isComplex() {
				return z.im.Value
			}
			return z.re.Value // an index or a predicate
		}),
	}
}

func (l *lowering) constant(a *array.Array) number {
	if a.Len() != 1 {
		return l.unpack(l.Constant(&array.Array{Type: packedType(a.Type), Data: a.Data}), a.DType)
	}
	// Two scalars, unlike slices of a pair, are known at once for splats.
	dtype := a.DType.Real()
	return number{l.Expr(l.Scalar(dtype, real(a.Complex(0)))), l.Expr(l.Scalar(dtype, imag(a.Complex(0))))}.reshape(a.Shape...)
}

func (l *lowering) cumulative(spec ir.CumulativeSpec, z number) number {
	n, combine := z.shape()[spec.Axis], binaryFunctions[spec.Monoid]
	if n < 2 {
		return z
	}
	first := 0
	if spec.Reverse {
		first = n - 1
	}
	return l.loop(n-1, []number{z, z.slice(spec.Axis, first, first+1)}, func(i tensor, state []number) []number {
		i = i.Add(1)
		if spec.Reverse {
			i = i.SubtractFrom(n - 1)
		}
		total := combine(z.at(spec.Axis, i), state[1])
		return []number{state[0].put(spec.Axis, i, total), total}
	})[0]
}

// sort differs from flatten in that a comparator takes each operand's two elements side by side.
func (l *lowering) sort(op *ir.Op, args []number) []number {
	twoParts := ir.Each(args, number.isComplex)
	l.Open()
	var left, right []*ir.Value
	for _, part := range parts(args) {
		left, right = append(left, l.Param(array.Of(part.DType))), append(right, l.Param(array.Of(part.DType)))
	}
	var params []number
	rights := l.regroup(right, twoParts)
	for i, z := range l.regroup(left, twoParts) {
		params = append(params, z, rights[i])
	}
	comparator := l.Close(parts(l.inline(op.Regions[0], params))...)
	return l.regroup(l.Emit(ir.Sort, op.Attr, parts(args), comparator), twoParts)
}

// hostCall passes packed arrays, which a wrapper shows to the host as the complex ones that it expects.
func (l *lowering) hostCall(op *ir.Op, args []number) []number {
	host, argTypes := op.Host(), ir.Types(op.Args)
	wrapper := *host
	wrapper.Results = ir.Each(host.Results, packedType)
	wrapper.Run = func(ctx context.Context, args, results []*array.Array) error {
		return host.Run(ctx, retyped(args, argTypes), retyped(results, host.Results))
	}
	results := make([]number, len(op.Results))
	for i, v := range l.Emit(ir.HostCall, &wrapper, ir.Each(args, number.pack)) {
		results[i] = l.unpack(v, host.Results[i].DType)
	}
	return results
}

func retyped(arrays []*array.Array, types []array.Type) []*array.Array {
	views := slices.Clone(arrays)
	for i, t := range types {
		views[i] = &array.Array{Type: t, Data: arrays[i].Data}
	}
	return views
}
