package open

import (
	"math"
	"math/rand/v2"
	"testing"
)

// expression is one integer, both as a Size and as Go computes it from the values of the symbols.
type expression struct {
	Size
	at func(given, computed []int64) int64
}

const symbols = 3

// countRange is the range of the computed symbols 0 and 1. Symbol 2 has none.
const countRange = 20

func randomExpression(r *rand.Rand, t *Table, depth int, computed bool) expression {
	if depth == 0 || r.IntN(6) == 0 {
		switch i, n := r.IntN(symbols), r.IntN(24)-6; {
		case r.IntN(3) == 0:
			return expression{Const(n), func(_, _ []int64) int64 { return int64(n) }}
		case computed && r.IntN(2) == 0:
			return expression{symbol(computedSymbol, i, []interval{{0, countRange}, {0, countRange}, unbounded}[i]), func(_, c []int64) int64 { return c[i] }}
		default:
			return expression{t.Symbol(i), func(g, _ []int64) int64 { return g[i] }}
		}
	}
	x, y := randomExpression(r, t, depth-1, computed), randomExpression(r, t, depth-1, computed)
	both := func(s Size, f func(x, y int64) int64) expression {
		return expression{s, func(g, c []int64) int64 { return f(x.at(g, c), y.at(g, c)) }}
	}
	floor := func(x, y int64) int64 { return int64(math.Floor(float64(x) / float64(y))) }
	switch n := 1 + r.IntN(5); r.IntN(9) {
	case 0:
		return both(x.Plus(y.Size), func(x, y int64) int64 { return x + y })
	case 1:
		return both(x.Minus(y.Size), func(x, y int64) int64 { return x - y })
	case 2:
		return both(x.Times(y.Size), func(x, y int64) int64 { return x * y })
	case 3:
		return both(t.Min(x.Size, y.Size), func(x, y int64) int64 { return min(x, y) })
	case 4:
		return both(t.Max(x.Size, y.Size), func(x, y int64) int64 { return max(x, y) })
	case 5:
		return both(t.CeilDiv(x.Size, n), func(x, _ int64) int64 { return -floor(-x, int64(n)) })
	case 6:
		return both(t.Div(x.Size, t.Max(y.Size, Const(1))), func(x, y int64) int64 { return floor(x, max(y, 1)) })
	case 7:
		divisor := t.Max(y.Size, Const(1))
		return both(t.Div(x.Times(divisor), divisor.Times(Const(n))), func(x, _ int64) int64 { return floor(x, int64(n)) })
	default:
		return both(t.FromEnd(x.Size, y.Size), func(x, y int64) int64 { return x + y*-max(min(x, 0), -1) })
	}
}

func randomValues(r *rand.Rand) (given, computed []int64) {
	return []int64{2 + r.Int64N(15), 2 + r.Int64N(15), 2 + r.Int64N(31)}, []int64{r.Int64N(countRange + 1), r.Int64N(countRange + 1), r.Int64N(200) - 100}
}

// A Size must be right, and within its interval, for all values that pass the guards. Those must also lead to the same Size.
func TestSizesAgreeWithIntegers(t *testing.T) {
	bounds, passed := []int64{16, 16, 32}, 0
	const count, trials = 1500, 12
	for seed := range uint64(count) {
		trace := func(values []int64) (expression, Guards) {
			table := NewTable(values, bounds)
			x := randomExpression(rand.New(rand.NewPCG(seed, 0)), table, 3, seed%2 == 0)
			return x, table.Guards()
		}
		r := rand.New(rand.NewPCG(seed, 1))
		first, _ := randomValues(r)
		x, guards := trace(first)
		if _, failed := guards.Detour(nil, first); failed {
			t.Fatalf("seed %d: %v fail their own guards", seed, first)
		}
		for range trials {
			given, computed := randomValues(r)
			if _, failed := guards.Detour(nil, given); failed {
				continue
			}
			passed++
			want, within := x.at(given, computed), x.interval()
			if got := x.Eval(given, computed); got != want || !(within.low <= float64(want) && float64(want) <= within.high) {
				t.Fatalf("seed %d: %v is %d, within %v, for %v and %v; want %d", seed, x.Size, got, within, given, computed, want)
			}
			if other, _ := trace(given); !other.Same(x.Size) {
				t.Fatalf("seed %d: %v pass the guards of %v, but give %v", seed, given, x.Size, other.Size)
			}
		}
	}
	if passed < count*trials/2 {
		t.Errorf("only %d trials passed the guards", passed)
	}
}

func TestBoundsHoldTheirLengths(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	for range 2000 {
		values := []int64{r.Int64N(40), r.Int64N(40), r.Int64N(300), r.Int64N(300)}
		for i, bound := range AppendBounds(nil, values) {
			if value := values[i]; value < 2 && bound != 0 || value >= 2 && (bound < value || bound > max(leastBound, 3*value)) {
				t.Fatalf("of %v, %d has the bound %d", values, value, bound)
			}
		}
	}
}

// A pinned length leads from the first program to its own in one step.
func TestDetoursTellPinnedLengthsApart(t *testing.T) {
	table := NewTable([]int64{5}, []int64{16})
	table.PinAll(Cause{})
	seen := map[string]bool{}
	for n := int64(2); n <= 16; n++ {
		key, failed := table.Guards().Detour(nil, []int64{n})
		if failed == (n == 5) || seen[string(key)] {
			t.Errorf("%d: the guard fails: %t, with the key %q", n, failed, key)
		}
		seen[string(key)] = true
	}
}
