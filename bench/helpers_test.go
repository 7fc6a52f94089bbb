package bench

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/weft/weft"
)

type (
	graph  = weft.Graph
	tensor = weft.Tensor
)

func normal(seed uint64, rows, columns int) tensor {
	r, data := rand.New(rand.NewPCG(seed, 0)), make([]float32, rows*columns)
	for i := range data {
		data[i] = float32(r.NormFloat64())
	}
	return weft.From(data, rows, columns)
}

// weights returns a square matrix that keeps the size of what it multiplies.
func weights(width int) tensor {
	return normal(1, width, width).Div(weft.Scalar(float32(width)).Sqrt())
}

// compile prepares f for in, and skips the benchmark where there is only the interpreter.
func compile[In, Out any](b *testing.B, f *weft.Func[In, Out], in In) *weft.Program {
	b.Helper()
	program, err := f.Compile(b.Context(), in)
	if err != nil {
		b.Fatal(err)
	}
	if program.Backend() != weft.Native {
		b.Skip("needs the native back end")
	}
	return program
}

// timeCalls times warm calls of fn, which reuse the memory of their results.
func timeCalls[In, Out any](b *testing.B, fn func(*graph, In) Out, in In) *weft.Program {
	b.Helper()
	f := weft.Jit(fn)
	defer f.Close()
	program := compile(b, f, in)
	var out Out
	call := func() {
		if err := f.CallInto(b.Context(), in, &out); err != nil {
			b.Fatal(err)
		}
	}
	call()
	b.ReportAllocs()
	for b.Loop() {
		call()
	}
	return program
}

func nanosecondsPerOp(b *testing.B) float64 { return float64(b.Elapsed().Nanoseconds()) / float64(b.N) }

// baseline is the time of the first case in a series.
type baseline float64

// report gives the time of b's case as a multiple of the first case's.
func (first *baseline) report(b *testing.B) {
	if *first == 0 {
		*first = baseline(nanosecondsPerOp(b))
	}
	b.ReportMetric(nanosecondsPerOp(b)/float64(*first), "x-first")
}

// reportRatio gives the median of a ratio whose two sides are measured in turn, so that both meet the same noise.
func reportRatio(b *testing.B, unit string, ratio func() float64) {
	var ratios []float64
	for b.Loop() {
		ratios = append(ratios, ratio())
	}
	slices.Sort(ratios)
	b.ReportMetric(ratios[len(ratios)/2], unit)
}
