package counted_test

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/ir/counted"
)

// spelled is a loop over one counter, in one of the ways that it can be written.
type spelled struct {
	dtype              array.DType
	start, step, limit int64
	direction          ir.Direction
	subtracts, swapped bool
}

func (s spelled) loop() counted.Loop {
	b := ir.NewBuilder()
	number := func(x int64) *ir.Value { return b.Constant(array.ScalarBits(s.dtype, uint64(x))) }
	final := b.While([]*ir.Value{number(s.start)}, func(p []*ir.Value) *ir.Value {
		if s.swapped {
			return b.Compare(s.direction.Mirrored(), number(s.limit), p[0])
		}
		return b.Compare(s.direction, p[0], number(s.limit))
	}, func(p []*ir.Value) []*ir.Value {
		if s.subtracts {
			return []*ir.Value{b.Apply(ir.Sub, p[0], number(-s.step))}
		}
		return []*ir.Value{b.Apply(ir.Add, number(s.step), p[0])}
	})
	return counted.Of(final[0].Op)
}

// run lists the values that the counter has in the body. It gives up once the counter has come full circle.
func (s spelled) run() (values []int64) {
	wrap := func(x int64) int64 { return array.ScalarBits(s.dtype, uint64(x)).Int(0) }
	limit := wrap(s.limit)
	for i := wrap(s.start); len(values) <= 256; i = wrap(i + s.step) {
		holds := [...]bool{ir.EQ: i == limit, ir.NE: i != limit, ir.LT: i < limit, ir.LE: i <= limit, ir.GT: i > limit, ir.GE: i >= limit}
		if !holds[s.direction] {
			break
		}
		values = append(values, i)
	}
	return values
}

// Counters of 8 bits often wrap around, which a count must never ignore.
func TestCountsAgreeWithRunningTheLoop(t *testing.T) {
	random, found := rand.New(rand.NewPCG(1, 0)), 0
	for range 20_000 {
		s := spelled{
			dtype: []array.DType{array.Int8, array.Uint8}[random.IntN(2)],
			start: random.Int64N(256), step: random.Int64N(19) - 9, limit: random.Int64N(256),
			direction: ir.Direction(random.IntN(6)), subtracts: random.IntN(2) == 0, swapped: random.IntN(2) == 0,
		}
		c, values := s.loop().Count(), s.run()
		if c == nil {
			continue
		}
		found++
		if c.Trips != int64(len(values)) || len(values) > 0 && (c.Low != slices.Min(values) || c.High != slices.Max(values)) {
			t.Fatalf("%+v: got %+v, but the counter is %v", s, *c, values)
		}
	}
	if found < 4000 {
		t.Errorf("only %d loops were counted", found)
	}
}

func TestTrips(t *testing.T) {
	for _, c := range []struct {
		spelled
		want int64
	}{
		{spelled{dtype: array.Int32, start: 0, step: 3, limit: 10, direction: ir.LT}, 4},
		{spelled{dtype: array.Int32, start: 9, step: -1, limit: 0, direction: ir.GE, subtracts: true}, 10},
		{spelled{dtype: array.Int32, start: 8, step: -2, limit: 0, direction: ir.NE}, 4},
		{spelled{dtype: array.Int32, start: 0, step: 2, limit: 7, direction: ir.NE}, counted.Unknown},
		{spelled{dtype: array.Uint32, start: 5, step: -1, limit: 0, direction: ir.GE, subtracts: true}, counted.Unknown},
		{spelled{dtype: array.Int64, start: 0, step: 1, limit: math.MaxInt64, direction: ir.LT}, math.MaxInt64},
		{spelled{dtype: array.Int64, start: 0, step: 1, limit: math.MaxInt64, direction: ir.LE}, counted.Unknown},
		{spelled{dtype: array.Int64, start: 5, step: 1, limit: math.MinInt64, direction: ir.LT}, 0},
		{spelled{dtype: array.Uint64, start: 0, step: 1, limit: -1, direction: ir.LT}, counted.Unknown},
	} {
		if got := c.loop().Trips(); got != c.want {
			t.Errorf("%+v: got %d trips, want %d", c.spelled, got, c.want)
		}
	}
}

func TestConjunctions(t *testing.T) {
	for name, c := range map[string]struct {
		other func(b *ir.Builder, j, flag *ir.Value) *ir.Value
		want  int64
	}{
		"a constant": {func(b *ir.Builder, _, _ *ir.Value) *ir.Value { return b.Scalar(array.Bool, 1) }, 10},
		"a flag":     {func(_ *ir.Builder, _, flag *ir.Value) *ir.Value { return flag }, counted.Unknown},
		"a counter":  {func(b *ir.Builder, j, _ *ir.Value) *ir.Value { return b.Compare(ir.LT, j, b.Scalar(array.Int32, 8)) }, 4},
	} {
		b := ir.NewBuilder()
		flag, zero := b.Param(array.Of(array.Bool)), b.Scalar(array.Int32, 0)
		final := b.While([]*ir.Value{zero, zero}, func(p []*ir.Value) *ir.Value {
			return b.Apply(ir.And, b.Compare(ir.LT, p[0], b.Scalar(array.Int32, 10)), c.other(b, p[1], flag))
		}, func(p []*ir.Value) []*ir.Value {
			return []*ir.Value{b.Apply(ir.Add, p[0], b.Scalar(array.Int32, 1)), b.Apply(ir.Add, p[1], b.Scalar(array.Int32, 2))}
		})
		if count := counted.Of(final[0].Op).Count(); count == nil || count.Trips != c.want {
			t.Errorf("with %s: got %+v, want %d trips", name, count, c.want)
		}
	}
}
