package onnx_test

import (
	"math/rand/v2"
	"testing"

	"github.com/weft/weft"
)

// lengthCase is an op on x [a,4,b] and z [a,4,b], where a and b are open.
type lengthCase func(w *graphWriter) string

func lengthCases() map[string]lengthCase {
	on := func(axis int) []byte { return intAttribute("axis", axis) }
	apply := func(op string, args ...any) lengthCase {
		return func(w *graphWriter) string {
			all := []any{"x"}
			for _, arg := range args {
				switch arg := arg.(type) {
				case []int64:
					all = append(all, w.ints(arg...))
				case []int: // the shape of a weight
					all = append(all, w.weight(arg...))
				default:
					all = append(all, arg)
				}
			}
			return w.op(op, all...)
		}
	}
	type ints = []int64
	kernel, pads := intsAttribute("kernel_shape", 3), intsAttribute("pads", 1, 2)
	cases := map[string]lengthCase{
		"Concat": apply("Concat", "z", on(2)), "Transpose": apply("Transpose"), "Flatten": apply("Flatten"),
		"Reshape": apply("Reshape", ints{2, -1}), "Tile": apply("Tile", ints{2, 1, 2}), "Trilu": apply("Trilu"),
		"Slice":   apply("Slice", ints{-2, 1}, ints{-1 << 62, -1}, ints{0, 2}, ints{-2, 1}),
		"Gather":  apply("Gather", ints{-1, 0, 3}, on(2)),
		"Einsum":  apply("Einsum", "z", textAttribute("equation", "acb,dcb->ad")),
		"Conv":    apply("Conv", []int{2, 4, 3}, pads, intsAttribute("strides", 2)),
		"MaxPool": apply("MaxPool", kernel, pads),
		"LpPool":  apply("LpPool", kernel),
		"TopK":    func(w *graphWriter) string { return w.ops(2, "TopK", "x", w.ints(3))[1] },
		"Split":   func(w *graphWriter) string { return w.ops(2, "Split", "x", on(2), intAttribute("num_outputs", 2))[1] },
		"Dropout": func(w *graphWriter) string { return w.ops(2, "Dropout", "x")[1] },
		"Squeeze": func(w *graphWriter) string { return w.op("Squeeze", apply("Slice", ints{1}, ints{99})(w)) },
		"MatMul": func(w *graphWriter) string {
			return w.op("MatMul", "x", w.op("Transpose", "z", intsAttribute("perm", 0, 2, 1)))
		},
		"Where":   func(w *graphWriter) string { return w.op("Where", w.op("Less", "x", "z"), "x", w.number(3)) },
		"Expand":  func(w *graphWriter) string { return w.op("Expand", w.number(2), w.op("Shape", "x")) },
		"NonZero": func(w *graphWriter) string { return w.op("NonZero", w.op("Less", "x", "z")) },
		"Unique":  func(w *graphWriter) string { return w.ops(4, "Unique", w.op("Round", "x"))[3] },
		"OneHot":  func(w *graphWriter) string { return w.op("OneHot", w.op("ArgMax", "x"), w.ints(16), w.ints(0, 1)) },
		"CumSum": func(w *graphWriter) string {
			return w.op("CumSum", "x", w.scalar(w.ints(2)), intAttribute("reverse", 1))
		},
		"ArgMin":    apply("ArgMin", on(2), intAttribute("select_last_index", 1)),
		"Resize":    apply("Resize", "", "", ints{4}, intsAttribute("axes", 1)),
		"LayerNorm": apply("LayerNormalization", []int{1}),
		"GatherElements": func(w *graphWriter) string {
			return w.op("GatherElements", "x", w.op("ArgMax", "z", on(2)), on(2))
		},
		"ScatterElements": func(w *graphWriter) string {
			return w.op("ScatterElements", "x", w.op("ArgMax", "z"), w.op("ReduceMin", "z", w.ints(0)))
		},
		"AveragePool":           apply("AveragePool", kernel, pads),
		"ConvTranspose":         apply("ConvTranspose", []int{4, 2, 3}, intsAttribute("strides", 2)),
		"InstanceNormalization": apply("InstanceNormalization", []int{4}, []int{4}),
		"Scan": func(w *graphWriter) string {
			return w.ops(2, "Scan", w.op("ReduceMax", "z", w.ints(0), intAttribute("keepdims", 0)), "x", intAttribute("num_scan_inputs", 1),
				w.graph("body", 2, func(p []string) []string { return []string{w.op("Add", p[0], p[1]), w.op("Mul", p[0], p[1])} }))[1]
		},
		"Unsqueeze of nothing": func(w *graphWriter) string {
			return w.op("Unsqueeze", apply("Slice", ints{0}, ints{0}, ints{1})(w), w.ints(1))
		},
		"Einsum that broadcasts": func(w *graphWriter) string {
			row := w.op("ReduceSum", "z", w.ints(2))
			return w.op("Einsum", row, row, "x", textAttribute("equation", "acb,acb,acb->b"))
		},
		"Loop": func(w *graphWriter) string {
			return w.ops(2, "Loop", w.scalar(w.dim("x", 2)), "", "z", w.graph("body", 3, func(p []string) []string {
				return []string{p[1], w.op("Sin", p[2]), w.op("Add", w.op("ReduceSum", p[2]), w.op("Gather", "x", p[0], on(2)))}
			}))[1]
		},
	}
	for _, op := range []string{"Softmax", "LogSoftmax", "Hardmax", "LpNormalization", "GlobalAveragePool", "GlobalMaxPool", "Size"} {
		cases[op] = apply(op)
	}
	for _, op := range []string{"ReduceMean", "ReduceProd", "ReduceL2", "ReduceLogSumExp", "ReduceMax"} {
		cases[op] = apply(op, ints{0, 2})
	}
	for _, mode := range []string{"constant", "edge", "reflect", "wrap"} {
		cases["Pad "+mode] = apply("Pad", ints{2, 0, -1, 12, 0, 3}, textAttribute("mode", mode))
	}
	return cases
}

// weight is a constant whose elements all differ.
func (w *graphWriter) weight(shape ...int) string {
	dims, count := make([]int64, len(shape)), 1
	for i, dim := range shape {
		dims[i], count = int64(dim), count*dim
	}
	return w.op("Reshape", w.op("Cos", w.op("Range", w.number(0), w.number(float32(count)), w.number(1))), w.ints(dims...))
}

func TestOneProgramServesManyLengths(t *testing.T) {
	for name, write := range lengthCases() {
		t.Run(name, func(t *testing.T) {
			w := &graphWriter{parts: [][]byte{matrixInput("x", "a", 4, "b"), matrixInput("z", "a", 4, "b")}}
			y := write(w)
			data := model(21, append(w.parts, node("Identity", "y", of(y)), output("y"))...)
			m, oracle, r := loadWith(t, data), loadWith(t, data, weft.WithBackend(weft.Interpreter)), rand.New(rand.NewPCG(1, 2))
			for _, lengths := range [][2]int{{16, 16}, {4, 9}, {13, 4}, {7, 7}} {
				in := tensors{"x": randomTensor(r, lengths[0], 4, lengths[1]), "z": randomTensor(r, lengths[0], 4, lengths[1])}
				if err := sameResults(must(m.Call(t.Context(), in)), must(oracle.Call(t.Context(), in)), 1e-10); err != nil {
					t.Errorf("with lengths %v: %v", lengths, err)
				}
			}
			if compilations := m.Stats().Misses; compilations != 1 {
				t.Errorf("it took %d compilations", compilations)
			}
		})
	}
}

// Lengths from data pass no guards, and may be 0 or 1. The ops must then give what they do for such shapes, or fail alike.
func TestShortLengthsFromData(t *testing.T) {
	for name, write := range lengthCases() {
		if name == "Reshape" { // What a -1 stands for among no elements is not defined.
			continue
		}
		t.Run(name, func(t *testing.T) {
			w := &graphWriter{parts: [][]byte{matrixInput("whole", 3, 4, 5), input("ends", int64Type, 2)}}
			x := w.op("Slice", "whole", w.ints(0, 0), "ends", w.ints(0, 2))
			w.parts = append(w.parts, node("Identity", "x", of(x)), node("Cos", "z", of(x)))
			y := write(w)
			data := model(21, append(w.parts, node("Identity", "y", of(y)), output("y"))...)
			m, oracle, r := loadWith(t, data), loadWith(t, data, weft.WithBackend(weft.Interpreter)), rand.New(rand.NewPCG(1, 2))
			for _, ends := range [][]int64{{3, 5}, {1, 1}, {0, 4}, {2, 0}} {
				in := tensors{"whole": randomTensor(r, 3, 4, 5), "ends": weft.From(ends)}
				want, refusal := oracle.Call(t.Context(), in)
				got, err := m.Call(t.Context(), in)
				if (err == nil) != (refusal == nil) {
					t.Errorf("with lengths %v: the error is %v, want %v", ends, err, refusal)
				} else if err := sameResults(got, want, 1e-10); err != nil {
					t.Errorf("with lengths %v: %v", ends, err)
				}
			}
		})
	}
}

// The state's length comes from data, and an op in the body pins it, so the program is also cut between trips.
func TestALoopGoesOnAfterACutBetweenTrips(t *testing.T) {
	w := &graphWriter{parts: [][]byte{matrixInput("x", "a", 1)}}
	y := w.op("Loop", w.scalar(w.ints(4)), "", "x", w.graph("body", 3, func(p []string) []string {
		x := w.op("Sub", w.op("Add", p[2], w.op("EyeLike", p[2])), w.number(1))
		return []string{p[1], w.op("Compress", x, w.op("Greater", w.op("Squeeze", x, w.ints(1)), w.number(0)), intAttribute("axis", 0))}
	}))
	m := loadWith(t, model(21, append(w.parts, node("Cast", "y", of(y), intAttribute("to", float32Type)), output("y"))...))
	wantElements(t, result(t, m, tensors{"x": weft.From([]float64{1, 9, 2, 3, 7, 4}, 6, 1)}), 1, 5, 3)
}
