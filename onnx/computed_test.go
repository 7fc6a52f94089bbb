package onnx_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/weft/weft"
)

// These tests are of lengths that depend on data. Each model must serve all the data of its test with the programs of its first call.

// vectorModel takes a vector x of n elements.
func vectorModel(t *testing.T, write func(w *graphWriter) string) *weft.Model {
	w := &graphWriter{parts: [][]byte{matrixInput("x", "n")}}
	y := write(w)
	return loadWith(t, model(21, append(w.parts, node("Identity", "y", of(y)), output("y"))...))
}

func wantVector(t *testing.T, m *weft.Model, x, want []float64) {
	t.Helper()
	got := must(m.Call(t.Context(), tensors{"x": weft.From(x, len(x))}))
	if err := sameResults(got, tensors{"y": weft.From(want, len(want))}, 1e-12); err != nil {
		t.Errorf("for %v: %v", x[:min(len(x), 16)], err)
	}
}

// wantFunction checks a model against a function, on small whole numbers.
func wantFunction(t *testing.T, m *weft.Model, shortest, longest int, f func(x []float64) []float64) {
	t.Helper()
	r := rand.New(rand.NewPCG(3, 4))
	var first int
	for call := range 20 {
		x := make([]float64, shortest+r.IntN(longest-shortest+1))
		for i := range x {
			x[i] = float64(r.IntN(13) - 4)
		}
		if wantVector(t, m, x, f(x)); call == 0 {
			first = m.Stats().Misses
		}
	}
	if later := m.Stats().Misses - first; later != 0 {
		t.Errorf("later calls took %d compilations", later)
	}
}

func (w *graphWriter) positives(x string) string {
	return w.op("Compress", x, w.op("Greater", x, w.number(0)))
}

func positives(x []float64) []float64 {
	return slices.DeleteFunc(slices.Clone(x), func(e float64) bool { return e <= 0 })
}

func (w *graphWriter) element(x string, at string) string {
	return w.op("Gather", x, w.op("Reshape", at, w.ints(1)))
}

func TestBranchesMayDifferInLength(t *testing.T) {
	m := vectorModel(t, func(w *graphWriter) string {
		return w.op("If", w.op("Greater", w.element("x", w.ints(0)), w.number(2)),
			w.graph("then_branch", 0, func([]string) []string { return of(w.positives("x")) }),
			w.graph("else_branch", 0, func([]string) []string { return of(w.join(0, "x", "x")) }))
	})
	wantFunction(t, m, 2, 16, func(x []float64) []float64 {
		if x[0] > 2 {
			return positives(x)
		}
		return slices.Concat(x, x)
	})
}

func TestTheStateOfALoopMayGrowAndShrink(t *testing.T) {
	m := vectorModel(t, func(w *graphWriter) string {
		return w.op("Loop", w.scalar(w.dim("x", 0)), "", "x", w.graph("body", 3, func(p []string) []string {
			return of(p[1], w.join(0, w.positives(w.op("Sub", p[2], w.number(1))), w.element("x", p[0])))
		}))
	})
	wantFunction(t, m, 2, 16, func(x []float64) []float64 {
		state := slices.Clone(x)
		for _, e := range x {
			for i := range state {
				state[i]--
			}
			state = append(positives(state), e)
		}
		return state
	})
}

// Nothing bounds the ranges that this loop joins, so their bound is a guess.
func TestAWrongGuessAtABoundGivesTheRightResult(t *testing.T) {
	m := vectorModel(t, func(w *graphWriter) string {
		return w.op("Loop", w.scalar(w.dim("x", 0)), "", w.op("Slice", "x", w.ints(0), w.ints(0)), w.graph("body", 3, func(p []string) []string {
			count := w.scalar(w.cast(w.element("x", p[0]), int64Type))
			return of(p[1], w.join(0, p[2], w.cast(w.op("Range", w.scalar(w.ints(0)), count, w.scalar(w.ints(1))), float64Type)))
		}))
	})
	ranges := func(x []float64) (joined []float64) {
		for _, count := range x {
			for i := range int(count) {
				joined = append(joined, float64(i))
			}
		}
		return joined
	}
	wantFunction(t, m, 2, 16, ranges)
	long := []float64{3, 5000, 2}
	wantVector(t, m, long, ranges(long))
}

// A reduction of so many terms is cut into blocks.
func TestALongReductionStopsAtItsLength(t *testing.T) {
	for op, combine := range map[string]func(total, e float64) float64{
		"ReduceSum": func(total, e float64) float64 { return total + e },
		"ReduceMin": func(total, e float64) float64 { return min(total, e) },
	} {
		m := vectorModel(t, func(w *graphWriter) string { return w.op(op, w.positives("x")) })
		wantFunction(t, m, 17000, 32000, func(x []float64) []float64 {
			terms := positives(x)
			total := terms[0]
			for _, e := range terms[1:] {
				total = combine(total, e)
			}
			return []float64{total}
		})
	}
}

// The interpreter has fixed lengths, and so reads its places from the tables that the specification's cases check.
func TestResizingBetweenOpenLengths(t *testing.T) {
	for _, coordinates := range []string{"half_pixel", "pytorch_half_pixel", "align_corners", "asymmetric"} {
		for _, rounding := range []string{"", "round_prefer_floor", "round_prefer_ceil", "floor", "ceil"} {
			t.Run(fmt.Sprint(coordinates, " ", rounding), func(t *testing.T) {
				w := &graphWriter{parts: [][]byte{matrixInput("x", "a", "b"), matrixInput("z", "c")}}
				settings := []any{textAttribute("coordinate_transformation_mode", coordinates), textAttribute("mode", "linear")}
				if rounding != "" {
					settings[1] = textAttribute("nearest_mode", rounding)
				}
				scaled := w.op("Resize", append([]any{"x", "", w.op("Constant", attribute("value_floats", floats(7, 2, 1.5)))}, settings...)...)
				y := w.op("Resize", append([]any{scaled, "", "", w.join(0, w.dim(scaled, 0), w.dim("z", 0))}, settings...)...)
				data := model(21, append(w.parts, node("Identity", "y", of(y)), output("y"))...)
				m, oracle, r := loadWith(t, data), loadWith(t, data, weft.WithBackend(weft.Interpreter)), rand.New(rand.NewPCG(5, 6))
				for range 12 {
					in := tensors{"x": randomTensor(r, 2+r.IntN(15), 2+r.IntN(15)), "z": randomTensor(r, 2+r.IntN(15))}
					if err := sameResults(must(m.Call(t.Context(), in)), must(oracle.Call(t.Context(), in)), 1e-10); err != nil {
						t.Errorf("from %v to %v: %v", in["x"].Shape(), in["z"].Shape(), err)
					}
				}
				if compilations := m.Stats().Misses; compilations != 1 {
					t.Errorf("it took %d compilations", compilations)
				}
			})
		}
	}
}
