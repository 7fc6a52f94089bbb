package aot

import (
	"math/rand/v2"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/weft/weft/internal/ir/open"
	"github.com/weft/weft/internal/run/manifest"
)

func dimOf(ends ...int) (d manifest.Dim) {
	for ; len(ends) > 0; ends = ends[2:] {
		d.Spans = append(d.Spans, manifest.Span{First: ends[0], Last: ends[1]})
	}
	return d
}

func TestPieces(t *testing.T) {
	for _, c := range [][2]manifest.Dim{
		{dimOf(1, 256), dimOf(1, 1, 2, 16, 17, 64, 65, 256)},
		{dimOf(0, 512), dimOf(0, 0, 1, 1, 2, 32, 33, 128, 129, 512)},
		{dimOf(1, 3, 8, 8, 100, 300), dimOf(1, 1, 2, 2, 3, 3, 8, 8, 100, 300)},
	} {
		if diff := cmp.Diff(c[1].Spans, pieces(c[0])); diff != "" {
			t.Errorf("%v: %s", c[0], diff)
		}
	}
}

// The stand-in for a model decides random comparisons, and has a result whose length is a quotient.
// For all lengths, the program that a driver chooses must have made the decisions that those lengths call for.
func TestEveryLengthGetsAProgramThatIsRightForIt(t *testing.T) {
	dims := manifest.Dims{dimOf(0, 70), dimOf(3, 3, 10, 40)}
	for seed := range uint64(20) {
		r := rand.New(rand.NewPCG(seed, 0))
		scale, offset, divisor, area := 1+r.IntN(3), r.IntN(60)-30, 1+r.IntN(5), r.IntN(1000)
		var layouts []manifest.Layout
		var decisions [][2]bool
		c := cover{dims: dims, lower: func(cell box, table *open.Table) error {
			x, y := table.Symbol(0), table.Symbol(1)
			quotient := table.Div(x.Times(open.Const(scale)).Add(offset), open.Const(divisor))
			equal, _ := table.Equal(quotient, y)
			less, _ := table.Less(x.Times(y), open.Const(area))
			l := lengths{Contract: &open.Contract{Guards: table.Guards()}, cell: cell}
			layouts = append(layouts, manifest.Layout{Guards: l.guards(), Results: []manifest.Shape{{{Length: quotient.Formula()}}}})
			decisions = append(decisions, [2]bool{equal, less})
			return nil
		}}
		c.cells(t.Context(), box{})
		given := make([]int32, 2)
		for combination := range dims.Count() {
			dims.Lengths(combination, given)
			x, y := int(given[0]), int(given[1])
			quotient := (x*scale+offset+60*divisor)/divisor - 60
			served := 0
			for i, l := range layouts {
				if !l.Serves(given) {
					continue
				}
				served++
				if got := l.Results[0][0].Length.Eval(given, nil); got != int64(quotient) || decisions[i] != [2]bool{quotient == y, x*y < area} {
					t.Fatalf("seed %d: %v get a program with the length %d and the decisions %v", seed, given, got, decisions[i])
				}
			}
			if served == 0 {
				t.Fatalf("seed %d: no program serves %v", seed, given)
			}
		}
	}
}
