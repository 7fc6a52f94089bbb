package numeric

import (
	"math"

	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/ir/compose"
)

// boxMuller makes two normal numbers of two uniform ones.
func (b calc) boxMuller(u, v value) (_, _ value) {
	radius := b.Sqrt(b.Mul(b.Log(b.Max(u, 1e-7)), -2))
	angle := b.Convert(b.Mul(b.Convert(v, array.Float64), 2*math.Pi), v.DType)
	return b.Mul(b.Apply(ir.Sin, angle), radius), b.Mul(b.Apply(ir.Cos, angle), radius)
}

// working is the type in which numbers of a type are drawn.
func working(dtype array.DType) array.DType {
	compose.Require(dtype, array.Float)
	if dtype == array.Float64 {
		return dtype
	}
	return array.Float32
}

// firstOf gives the first elements of x the type t.
func (b calc) firstOf(x value, t array.Type) value {
	return b.Convert(b.Reshape(b.SliceAxis(b.flat(x), 0, 0, t.Len()), t.Shape...), t.DType)
}

func (b calc) normal(state value, t array.Type) value {
	pairs := b.uniform(state, array.Of(working(t.DType), (t.Len()+1)/2, 2))
	first, second := b.boxMuller(b.Item(pairs, 1, 0), b.Item(pairs, 1, 1))
	return b.firstOf(b.stack(1, first, second), t)
}

// truncatedNormal fills each group of outputs with the first numbers within two deviations in the group's own stream.
func truncatedNormal(s site, state value, t array.Type, _ values) value {
	const candidates = 20 // Too few of them pass in one group of 10¹⁹.
	dtype := working(t.DType)
	group := 16 / dtype.Size()
	if t.Len() == 0 {
		return s.Full(t, 0)
	}
	drawn := s.streams(state, (t.Len()+group-1)/group, group*reserved/4, func(state value) value {
		return s.normal(state, array.Of(dtype, candidates))
	})
	passes := s.Lt(s.Abs(drawn), 2)
	rank := s.Where(passes, s.Running(ir.Add, s.Convert(passes, array.Int32), 1), 0)
	wanted := s.Eq(s.ExpandDims(rank, 1), s.ExpandDims(s.Add(s.iota(group), 1), 1))
	return s.firstOf(s.sum(s.Where(wanted, s.ExpandDims(drawn, 1), 0), 2), t)
}

// gamma is the method of Marsaglia and Tsang. Each output has a stream of its own, which runs through
// the samples of one parameter before those of the next.
func gamma(s site, state value, t array.Type, args values) value {
	const blocks = 24 // Each gives two normal or two uniform numbers, and at least 19 attempts of 20 pass.
	compose.Require(t.DType, array.Float)
	parameters := s.batched(t.Shape, args[:1])[0].Len()
	if t.Len() == 0 {
		return s.Full(t, 0)
	}
	n, samples := t.Len(), t.Len()/parameters
	alpha := s.flat(s.Broadcast(s.Convert(s.flat(args[0]), array.Float64), []int{parameters, samples}, []int{0}))
	pairs := s.streams(state, n, reserved, func(state value) value { return s.uniform(state, array.Of(array.Float64, blocks, 2)) })

	// A buffer hands out the second number of a block and then the first. The two buffers share the stream.
	type buffer struct{ spare, full value }
	refill := func(from buffer, used, active value, convert func(u, v value) (_, _ value)) (x value, next buffer, _ value) {
		block := s.Reshape(s.TakeAlong(pairs, 1, s.Reshape(used, n, 1, 1)), n, 2)
		first, second := convert(s.Item(block, 1, 0), s.Item(block, 1, 1))
		fetches := s.And(active, s.Not(from.full))
		next = buffer{s.Where(fetches, first, from.spare), s.Ne(from.full, active)}
		return s.Where(from.full, from.spare, second), next, s.Add(used, s.Convert(fetches, array.Int32))
	}
	asIs := func(u, v value) (_, _ value) { return u, v }
	small := s.Lt(alpha, 1)
	d := s.Add(alpha, s.Where(small, s.Scalar(array.Float64, 2.0/3), -1.0/3))
	c := s.Div(1.0/3, s.Sqrt(d))
	zeros, no := s.Full(alpha.Type, 0), s.full(array.Bool, 0, n)
	end := s.While(values{s.Full(alpha.Type, math.NaN()), s.Not(no), s.full(array.Int32, 0, n), zeros, no, zeros, no}, func(p values) value {
		return s.all(ir.Or, s.And(p[1], s.Lt(p[2], blocks-2)))
	}, func(p values) values {
		open := p[1]
		x, normals, used := refill(buffer{p[3], p[4]}, p[2], open, s.boxMuller)
		v := s.Add(s.Mul(c, x), 1)
		tried := s.And(open, s.Gt(v, 0))
		u, uniforms, used := refill(buffer{p[5], p[6]}, used, tried, asIs)
		v = s.Mul(v, s.Square(v))
		squeezed := s.Lt(u, s.Sub(1, s.Mul(s.Square(s.Square(x)), 0.0331)))
		passes := s.And(tried, s.Or(squeezed, s.Lt(s.Log(u), s.Add(s.Mul(s.Square(x), 0.5), s.Mul(d, s.Add(s.Sub(1, v), s.Log(v)))))))
		boost, uniforms, used := refill(uniforms, used, s.And(passes, small), asIs)
		result := s.Mul(s.Mul(d, v), s.Where(small, s.Do(ir.Pow, boost, s.Div(1, alpha)), 1))
		return values{s.Where(passes, result, p[0]), s.And(open, s.Not(passes)), used, normals.spare, normals.full, uniforms.spare, uniforms.full}
	})
	exponential := s.Neg(s.Log(s.Sub(1, s.Item(s.Item(pairs, 1, 0), 1, 1))))
	results := s.Where(s.Le(s.Abs(s.Sub(alpha, 1)), 0x1p-52), exponential, end[0])
	return s.firstOf(s.Transpose(s.Reshape(results, parameters, samples), 1, 0), t)
}
