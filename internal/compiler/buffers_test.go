package compiler

import (
	"context"
	"errors"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/eval/interp"
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/testing/irtest"
)

// shuffler writes programs over square matrices of one type, so that any two could share or swap memory.
type shuffler struct {
	*ir.Builder
	*rand.Rand
}

func (s shuffler) pick(pool values, n int) values {
	picked := make(values, n)
	for i := range picked {
		picked[i] = pool[max(s.IntN(len(pool)), s.IntN(len(pool)))]
	}
	return picked
}

// block draws some ops, and then n results. i is an Int32 scalar.
func (s shuffler) block(pool values, i *ir.Value, depth, n int) values {
	b := s.Builder
	pool = slices.Clone(pool)
	for range s.IntN(5) {
		picked, count := s.pick(pool, 2), 1+s.IntN(3)
		x, y := picked[0], picked[1]
		switch s.IntN(8 + min(depth, 1)*5) {
		case 0:
			pool = append(pool, b.Apply(ir.Sub, with(b, ir.Mul, x, 3), y))
		case 1:
			pool = append(pool, b.Apply(ir.Add, b.Transpose(x, 1, 0), y))
		case 2:
			pool = append(pool, setRow(b, x, rowAt(b, y, with(b, ir.Add, i, 1)), i))
		case 3:
			pool = append(pool, b.Apply(ir.Add, x, alongRows(b, ir.Add, y)))
		case 4:
			pool = append(pool, setRow(b, x, b.SliceAxis(y, 0, 0, x.Shape[0]-1), b.Scalar(array.Int32, float64(s.IntN(2)))))
		case 5:
			pool = append(pool, b.Op(ir.Cumulative, ir.CumulativeSpec{Monoid: ir.Add, Axis: s.IntN(2)}, x))
		case 6:
			spec := ir.ScatterSpec{Indexing: ir.Indexing{WindowAxes: []int{1}, CollapsedAxes: []int{0}, IndexedAxes: []int{0}, VectorAxis: 1}}
			pool = append(pool, b.Emit(ir.Scatter, spec, values{x, with(b, ir.And, b.SliceAxis(x, 1, 0, 1), 31), y}, b.Combiner(ir.Add, x.DType))...)
		case 7:
			pool = append(pool, b.Emit(ir.HostCall, reverser(x.Type), values{x})...)
		case 8, 9:
			side := func() values { return s.block(pool, i, depth-1, count) }
			pool = append(pool, b.If(is(b, with(b, ir.And, i, 1), ir.EQ, 0), side, side)...)
		default:
			pool = append(pool, b.For(s.IntN(4), s.pick(pool, count), func(j *ir.Value, state values) values {
				return s.block(slices.Concat(s.pick(pool, s.IntN(2)), state), b.Apply(ir.Add, i, j), depth-1, count)
			})...)
		}
	}
	return s.pick(pool, n)
}

func reverser(t array.Type) *ir.Host {
	return &ir.Host{Name: "reverse", Results: []array.Type{t}, Run: func(_ context.Context, args, results arrays) error {
		for i := range t.Len() {
			results[0].SetBits(i, args[0].Bits(t.Len()-1-i))
		}
		return nil
	}}
}

// runInPlace runs f on copies of inputs, which options.Aliases overwrite.
func runInPlace(t *testing.T, f *ir.Func, inputs arrays, options Options) (arrays, error) {
	t.Helper()
	e, results := compiled(t, f, options)
	params := slices.Clone(inputs)
	for _, a := range options.Aliases {
		params[a.Param] = inputs[a.Param].Clone()
		results[a.Result] = params[a.Param]
	}
	return results, e.Run(context.Background(), bytesOf(params), bytesOf(results))
}

func TestBuffersSharedAndSwappedAtRandom(t *testing.T) {
	needNative(t)
	for seed := *firstSeed; seed < *firstSeed+uint64(300**scale); seed++ {
		r, side := rand.New(rand.NewPCG(seed, 0)), []int{17, 24, 3}[seed%3]
		inputs := arrays{small(1, array.Int32, side, side), small(2, array.Int32, side, side), small(3, array.Int32, side, side), int32Of(int(seed % 2))}
		f := build(inputs, func(b *ir.Builder, p values) values { return shuffler{b, r}.block(p[:3], p[3], 3, 3) })
		want, err := interp.Run(context.Background(), f, inputs)
		if err != nil {
			t.Fatal(err)
		}
		var aliases []ir.Alias
		for param, result := range r.Perm(3)[:1+r.IntN(3)] {
			aliases = append(aliases, ir.Alias{Param: param, Result: result})
		}
		for _, options := range []Options{{}, {Aliases: aliases}, {Aliases: aliases, Backend: Interpreter}} {
			got, err := runInPlace(t, f, inputs, options)
			if err = errors.Join(err, irtest.Compare(got, want)); err != nil {
				t.Fatalf("seed %d, %+v: %v", seed, options, err)
			}
		}
	}
}

func TestFailedCallChangesAnAliasOnlyWhereItWrote(t *testing.T) {
	refusal := errors.New("refused")
	inputs := arrays{small(1, array.Int32, 40, 40), int32Of(5)}
	f := build(inputs, func(b *ir.Builder, p values) values {
		x := b.For(2, p[:1], func(_ *ir.Value, s values) values {
			doubled := with(b, ir.Mul, s[0], 2)
			return values{setRow(b, s[0], rowAt(b, b.Apply(ir.Add, doubled, alongRows(b, ir.Add, doubled)), p[1]), p[1])}
		})
		b.Emit(ir.HostCall, &ir.Host{Name: "fail", Run: func(context.Context, arrays, arrays) error { return refusal }}, x)
		return x
	})
	got, err := runInPlace(t, f, inputs, Options{Aliases: []ir.Alias{{}}})
	if !errors.Is(err, refusal) {
		t.Fatalf("got error %v", err)
	}
	for i := range got[0].Len() {
		if i/40 != 5 && got[0].Bits(i) != inputs[0].Bits(i) {
			t.Fatalf("element %d changed", i)
		}
	}
}
