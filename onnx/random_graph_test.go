package onnx_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
)

const (
	boolType    = 9
	float64Type = 11
)

// graphWriter writes the nodes of a graph, and names their results.
type graphWriter struct {
	parts [][]byte
	names int
}

func (w *graphWriter) name() string {
	w.names++
	return fmt.Sprint("v", w.names)
}

// ops writes a node with several results. Each argument is the name of an input, or an attribute.
func (w *graphWriter) ops(results int, op string, args ...any) (names []string) {
	body := field(4, op)
	for _, arg := range args {
		if name, isInput := arg.(string); isInput {
			arg = field(1, name)
		}
		body = append(body, arg.([]byte)...)
	}
	for range results {
		names = append(names, w.name())
	}
	w.parts = append(w.parts, field(1, body, texts(2, names...)))
	return names
}

func (w *graphWriter) op(op string, args ...any) string { return w.ops(1, op, args...)[0] }

func intAttribute(name string, x int) []byte { return attribute(name, integers(3, int64(x))) }

func intsAttribute(name string, xs ...int64) []byte { return attribute(name, integers(8, xs...)) }

func textAttribute(name, text string) []byte { return attribute(name, field(4, text)) }

func (w *graphWriter) ints(xs ...int64) string {
	return w.op("Constant", attribute("value", field(5, tensorBody("", int64Type, []int64{int64(len(xs))}, integers(7, xs...)))))
}

func (w *graphWriter) cast(x string, element int) string {
	return w.op("Cast", x, intAttribute("to", element))
}

func (w *graphWriter) number(x float32) string {
	return w.cast(w.op("Constant", attribute("value_float", floats(2, x))), float64Type)
}

func (w *graphWriter) scalar(x string) string { return w.op("Squeeze", x, w.ints(0)) }

func (w *graphWriter) dim(x string, axis int) string {
	return w.op("Gather", w.op("Shape", x), w.ints(int64(axis)))
}

func (w *graphWriter) join(axis int, xs ...any) string {
	return w.op("Concat", append(xs, intAttribute("axis", axis))...)
}

// graph writes an attribute that is a graph.
func (w *graphWriter) graph(name string, params int, body func(params []string) []string) []byte {
	outer, names := w.parts, make([]string, params)
	w.parts = nil
	for i := range names {
		names[i] = w.name()
		w.parts = append(w.parts, field(11, field(1, names[i])))
	}
	for _, result := range body(names) {
		result = w.op("Identity", result)
		w.parts = append(w.parts, output(result))
	}
	inner := w.parts
	w.parts = outer
	return attribute(name, field(6, inner...))
}

// matrixInput declares a float64 input. Each dimension is a name or a number.
func matrixInput(name string, dims ...any) []byte { return namedInput(name, float64Type, dims...) }

// randomGraph draws ops on float64 matrices, whose sizes come from shapes and from data.
// Its thresholds are numbers that no value is likely to be near, so that rounding decides nothing.
type randomGraph struct {
	graphWriter
	*rand.Rand
	pool    []string
	depth   int
	history []string
}

func (g *randomGraph) pick() string {
	return g.pool[len(g.pool)-1-min(g.IntN(len(g.pool)), g.IntN(len(g.pool)))]
}

func (g *randomGraph) total(x string) string {
	return g.op("ReduceSum", x, intAttribute("keepdims", 0))
}

func (g *randomGraph) steps(x string) string {
	return g.op("Floor", g.op("Add", g.op("Mul", x, g.number(3.7)), g.number(0.123)))
}

// size is a vector of one small number, which is not negative.
func (g *randomGraph) size(x string, axis int) string {
	switch g.IntN(7) {
	case 0:
		return g.ints(int64(g.IntN(4)))
	case 1:
		return g.op("Div", g.dim(x, axis), g.ints(2))
	case 2:
		return g.op("Max", g.op("Sub", g.dim(x, axis), g.ints(int64(g.IntN(4)))), g.ints(0))
	case 3:
		return g.op("Min", g.dim(g.pick(), g.IntN(2)), g.ints(20))
	case 4:
		return g.op("Add", g.op("Mod", g.dim(g.pick(), g.IntN(2)), g.ints(3)), g.ints(1))
	default:
		return g.op("Mod", g.op("Unsqueeze", g.cast(g.steps(g.op("Clip", g.total(g.pick()), g.number(-1e4), g.number(1e4))), int64Type), g.ints(0)), g.ints(int64(2+g.IntN(6))))
	}
}

// like crops and pads x to the shape of another value.
func (g *randomGraph) like(x, other string) string { return g.fitted(x, g.op("Shape", other)) }

func (g *randomGraph) fitted(x, shape string) string {
	return g.op("Pad", x, g.join(0, g.ints(0, 0), g.op("Sub", shape, g.op("Shape", x))), g.number(0.25))
}

// pair is the shape with these lengths along an axis and across it.
func (g *randomGraph) pair(axis int, along, across string) string {
	if axis == 1 {
		along, across = across, along
	}
	return g.join(0, along, across)
}

func (g *randomGraph) counting(n string, axis int) string {
	return g.op("Unsqueeze", g.cast(g.op("Range", g.scalar(g.ints(0)), g.scalar(n), g.scalar(g.ints(1))), float64Type), g.ints(int64(1-axis)))
}

// nested draws ops on x within a graph of their own.
func (g *randomGraph) nested(x string, keepsShape bool) string {
	pool := g.pool
	g.pool, g.depth = append(slices.Clip(pool), x), g.depth+1
	defer func() { g.pool, g.depth = pool, g.depth-1 }()
	y := g.draw(x)
	if keepsShape {
		return g.op("Add", g.like(y, x), x)
	}
	return g.op("Slice", y, g.ints(0, 0), g.ints(24, 24))
}

func (g *randomGraph) draw(x string) string {
	axis := g.IntN(2)
	axes, across, on := g.ints(int64(axis)), g.ints(int64(1-axis)), intAttribute("axis", axis)
	ops := []struct {
		name  string
		write func() string
	}{
		{"add", func() string { return g.op("Add", g.op("Sin", x), g.like(g.pick(), x)) }},
		{"compress", func() string {
			return g.op("Compress", x, g.op("Greater", g.op("ReduceSum", x, across, intAttribute("keepdims", 0)), g.number(0.123)), on)
		}},
		{"nonzero", func() string {
			at := g.op("Transpose", g.op("NonZero", g.op("Greater", x, g.number(0.623))))
			return g.op("Mul", g.cast(at, float64Type), g.op("Unsqueeze", g.op("GatherND", x, at), g.ints(1)))
		}},
		{"scatter", func() string {
			at := g.op("Transpose", g.op("NonZero", g.op("Less", x, g.number(0.123))))
			return g.op("ScatterND", x, at, g.op("CumSum", g.op("GatherND", x, at), g.scalar(g.ints(0))))
		}},
		{"unique", func() string {
			found := g.ops(4, "Unique", g.steps(x), intAttribute("sorted", axis))
			return g.op("Unsqueeze", g.op("Mul", found[0], g.cast(found[1+2*g.IntN(2)], float64Type)), axes)
		}},
		{"slice", func() string {
			start, end := g.size(x, axis), g.ints(1<<62)
			switch g.IntN(4) {
			case 0:
				end = g.op("Add", start, g.ints(3))
			case 1:
				start, end = g.ints(0), start
			case 2:
				return g.op("Slice", x, g.op("Neg", start), g.ints(-1<<62), axes, g.ints(int64(-1-g.IntN(2))))
			}
			return g.op("Slice", x, start, end, axes, g.ints(int64(1+g.IntN(3)/2)))
		}},
		{"split", func() string {
			first := g.op("Min", g.size(x, axis), g.dim(x, axis))
			return g.ops(2, "Split", x, g.join(0, first, g.op("Sub", g.dim(x, axis), first)), on)[g.IntN(2)]
		}},
		{"halves", func() string { return g.ops(2, "Split", x, on, intAttribute("num_outputs", 2))[g.IntN(2)] }},
		{"range", func() string { return g.op("Mul", g.counting(g.size(x, axis), axis), g.op("ReduceSum", x, axes)) }},
		{"expand", func() string {
			return g.op("Expand", g.op("ReduceSum", x, axes), g.pair(axis, g.size(x, axis), g.ints(1)))
		}},
		{"tile", func() string {
			return g.op("Tile", x, g.pair(axis, g.op("Min", g.size(x, axis), g.ints(2)), g.ints(1)))
		}},
		{"pad", func() string { return g.op("Pad", x, g.join(0, g.size(x, axis), g.size(x, axis)), g.number(0.5), axes) }},
		{"border", func() string {
			mode := textAttribute("mode", []string{"reflect", "edge", "wrap"}[g.IntN(3)])
			return g.op("Pad", g.op("Pad", x, g.ints(0, 2), "", axes), g.ints(int64(g.IntN(5)), int64(g.IntN(5)-1)), "", axes, mode)
		}},
		{"reshape", func() string {
			return g.op("Reshape", x, g.join(0, g.dim(x, 1), g.dim(x, 0)), intAttribute("allowzero", 1))
		}},
		{"flatten", func() string { return g.op("Reshape", x, g.pair(axis, g.ints(-1), g.ints(1))) }},
		{"concat", func() string {
			y := g.pick()
			return g.join(axis, x, g.fitted(y, g.pair(axis, g.dim(y, axis), g.dim(x, 1-axis))))
		}},
		{"product", func() string { return g.op("Sin", g.op("MatMul", g.op("Transpose", x), g.like(g.pick(), x))) }},
		{"softmax", func() string { return g.op("Softmax", x, on) }},
		{"mean", func() string { return g.op("Sub", x, g.op("ReduceMean", g.op("Pad", x, g.ints(0, 1), "", axes), axes)) }},
		{"top", func() string { return g.ops(2, "TopK", x, g.op("Min", g.size(x, axis), g.dim(x, axis)), on)[0] }},
		{"gather", func() string {
			at := g.op("Range", g.scalar(g.ints(-1)), g.scalar(g.op("Sub", g.ints(-1), g.dim(x, axis))), g.scalar(g.ints(-2)))
			return g.op("Gather", x, at, on)
		}},
		{"pinned", func() string { return g.op("Add", x, g.op("EyeLike", x)) }},
		{"if", func() string {
			keepsShape := g.IntN(2) == 0
			arm := func([]string) []string { return []string{g.nested(x, keepsShape)} }
			return g.op("If", g.op("Less", g.size(x, axis), g.ints(2)), g.graph("then_branch", 0, arm), g.graph("else_branch", 0, arm))
		}},
		{"loop", func() string {
			keepsShape, trips := g.IntN(2) == 0, g.scalar(g.op("Min", g.size(x, axis), g.ints(3)))
			return g.op("Loop", trips, "", x, g.graph("body", 3, func(p []string) []string { return []string{p[1], g.nested(p[2], keepsShape)} }))
		}},
		{"stack", func() string {
			return g.ops(2, "Loop", g.scalar(g.op("Add", g.size(x, axis), g.ints(1))), "", x, g.graph("body", 3, func(p []string) []string {
				y := g.nested(p[2], true)
				return []string{p[1], y, g.op("ReduceSum", y, axes, intAttribute("keepdims", 0))}
			}))[1]
		}},
		{"scan", func() string {
			backwards := int64(g.IntN(2))
			first := g.op("ReduceSum", x, axes, intAttribute("keepdims", 0))
			return g.ops(2, "Scan", first, x, intAttribute("num_scan_inputs", 1), intsAttribute("scan_input_axes", int64(axis)),
				intsAttribute("scan_input_directions", backwards), intsAttribute("scan_output_directions", int64(g.IntN(2))),
				g.graph("body", 2, func(p []string) []string {
					y := g.op("Sin", g.op("Add", p[0], p[1]))
					return []string{y, y}
				}))[1]
		}},
	}
	const controlOps = 4
	op := ops[g.IntN(len(ops)-controlOps*min(g.depth, 1))]
	g.history = append(g.history, op.name)
	return g.op("Slice", op.write(), g.ints(0, 0), g.ints(100, 100)) // which keeps the test small
}

// randomModel takes x [a,b] and z [c,w], where w is a number or b. It gives y, and a scalar s that depends on all values.
func randomModel(seed uint64, givesY bool) (data []byte, w int, history []string) {
	g := &randomGraph{Rand: rand.New(rand.NewPCG(seed, 0)), pool: []string{"z", "x"}}
	w = []int{0, 3, 16}[g.IntN(3)]
	g.parts = [][]byte{matrixInput("x", "a", "b"), matrixInput("z", "c", []any{w, "b"}[1-min(w, 1)])}
	s := g.number(0)
	for range 2 + g.IntN(3) {
		y := g.draw(g.pick())
		weights := g.op("Cos", g.op("Add", g.counting(g.dim(y, 0), 0), g.op("Sqrt", g.counting(g.dim(y, 1), 1))))
		g.pool, s = append(g.pool, y), g.op("Add", s, g.total(g.op("Mul", y, weights)))
	}
	g.parts = append(g.parts, node("Identity", "s", of(s)), output("s"))
	if givesY {
		g.parts = append(g.parts, node("Identity", "y", g.pool[len(g.pool)-1:]), output("y"))
	}
	return model(21, g.parts...), w, g.history
}
