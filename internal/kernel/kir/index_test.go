package kir

import (
	"math/rand/v2"
	"slices"
	"testing"
)

// indexAt evaluates an index that holds no data, given the value of each variable by ID.
func indexAt(x *Index, vars []int) int {
	sum := x.Const
	for _, t := range x.Terms {
		if a := t.Atom; a.Dividend != nil {
			sum += t.Scale * (indexAt(a.Dividend, vars) / a.Divisor)
		} else {
			sum += t.Scale * vars[a.ID]
		}
	}
	return sum
}

// tabulated is an index and the value that it should have at each of some points.
type tabulated struct {
	*Index
	want []int
}

func TestIndexAlgebraKeepsValuesAndBoundsThem(t *testing.T) {
	for seed := range uint64(300) {
		r, b := rand.New(rand.NewPCG(seed, 0)), NewBuilder()
		vars := []*Atom{b.Var(1 + r.IntN(6)), b.Var(1 + r.IntN(6)), b.Var(1 + r.IntN(8))}
		pool := []tabulated{{Index: b.Of(vars[0])}, {Index: b.Of(vars[1])}, {Index: b.Of(vars[2])}}
		var points [][]int
		for i := range Steps(vars) {
			point := []int{i / Steps(vars[1:]), i / vars[2].Steps() % vars[1].Steps(), i % vars[2].Steps()}
			points = append(points, point)
			for k := range pool {
				pool[k].want = append(pool[k].want, point[k])
			}
		}
		for range 12 {
			x, y, k := pool[r.IntN(len(pool))], pool[r.IntN(len(pool))], 1+r.IntN(12)
			var next tabulated
			var f func(x, y int) int
			switch r.IntN(4) {
			case 0:
				next.Index, f = b.Affine(x.Index, k-4, k-7), func(x, _ int) int { return (k-4)*x + k - 7 }
			case 1:
				next.Index, f = b.Plus(x.Index, k, y.Index), func(x, y int) int { return x + k*y }
			default:
				next.Index, f = b.Quotient(x.Index, k), func(x, _ int) int { return (x - (x%k+k)%k) / k }
				if whole := b.Plus(b.Plus(x.Index, -k, next.Index), k, next.Index); whole != x.Index {
					t.Fatalf("seed %d: a quotient and its remainder add up to another index", seed)
				}
			}
			low, high := next.Range()
			for i, point := range points {
				next.want = append(next.want, f(x.want[i], y.want[i]))
				if got := indexAt(next.Index, point); got != next.want[i] || got < low || got > high {
					t.Fatalf("seed %d, at %v: got %d in %d…%d, want %d", seed, point, got, low, high, next.want[i])
				}
			}
			pool = append(pool, next)
		}
	}
}

func TestQuotientOfAFlatIndexNeedsNoDivision(t *testing.T) {
	b := NewBuilder()
	i, j, k := b.Of(b.Var(3)), b.Of(b.Var(4)), b.Of(b.Var(5))
	flat := b.Sum(0, []*Index{i, j, k}, []int{20, 5, 1})
	if b.Quotient(flat, 20) != i || b.Quotient(flat, 5) != b.Plus(j, 4, i) || b.Quotient(b.Affine(flat, -1, 59), 20) != b.Affine(i, -1, 2) {
		t.Error("a division is left")
	}
}

func TestCollapseJoinsOnlyWhatAllIndicesStepThrough(t *testing.T) {
	for _, c := range []struct{ strides, want []int }{
		{[]int{20, 5, 1}, []int{60}}, {[]int{0, 5, 1}, []int{3, 20}}, {[]int{4, 1, 12}, []int{12, 5}}, {[]int{1, 3, 12}, []int{3, 4, 5}},
	} {
		n := &Nest{Builder: NewBuilder()}
		n.Vars = []*Atom{n.Var(3), n.Var(4), n.Var(5)}
		axes, element := []*Index{n.Of(n.Vars[0]), n.Of(n.Vars[1]), n.Of(n.Vars[2])}, Element{Type: I32, Size: 4}
		n.Stores = []Store{{Buffer: n.Buffer(element), Index: n.Sum(0, axes, []int{20, 5, 1}), Value: n.Load(n.Buffer(element), n.Sum(0, axes, c.strides))}}
		n.Trace()
		n.Collapse()
		var got []int
		for _, v := range n.Vars {
			got = append(got, v.Steps())
		}
		if !slices.Equal(got, c.want) {
			t.Errorf("strides %v: got loops of %v, want %v", c.strides, got, c.want)
		}
	}
}
