package trace

import (
	"context"
	"slices"

	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/base/fault"
	"github.com/weft/weft/internal/front/eager"
	"github.com/weft/weft/internal/front/variable"
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/ir/open"
)

// Graph is where control flow and effects go: into a program, or, if it is eager, straight into effect.
type Graph struct {
	// Vars notes the use of variables while tracing.
	Vars variable.Recorder
	// Captured says how ops on concrete values run while a function is traced.
	Captured eager.Options

	ctx      context.Context        // of an eager graph
	builder  *ir.Builder            // of a graph that is tracing
	scope    *scope                 // the innermost open region
	lanes    []*lane                // of the enclosing maps, outermost first
	uses     map[*variable.Cell]use // what the outermost of them does to variables
	width    float64                // the lanes in all those maps together, if there are any
	rules    int                    // the custom rules that are being traced
	applying []Application
	replica  *Replica // whose code this is, if any

	lengths   *open.Tracker // of an OpenFunc that is being traced
	op        string        // the name of the op in hand, for the cause of a pin
	outlining string        // the owner of the innermost Outline that is being traced, if any
}

// scope is a region, outside which its values mean nothing.
type scope struct {
	graph  *Graph
	owner  string
	closed bool
}

func (s *scope) requireOpen() {
	if s.closed {
		fault.Raise(fault.ErrInvalid, "a traced tensor has escaped from the function given to %s: return it from that function instead of storing it", s.owner)
	}
}

// Eager returns a graph that runs everything at once.
func Eager(ctx context.Context) *Graph { return &Graph{ctx: ctx} }

// Func traces body, which is given a value of each of the types.
func (g *Graph) Func(name string, params []array.Type, body func(params []*Value) []*Value) *ir.Func {
	b := ir.NewBuilder()
	g.builder = b
	defer func() { g.builder = nil }()
	return b.Finish(name, g.within("Jit", params, body)...)
}

// within runs body in a new scope, for the builder's current region.
func (g *Graph) within(owner string, params []array.Type, body func([]*Value) []*Value) []*ir.Value {
	outer, inner := g.scope, &scope{graph: g, owner: owner}
	if outer == nil {
		defer markTracing(g.Captured)()
	}
	g.scope = inner
	defer func() { g.scope, inner.closed = outer, true }()
	results := body(g.wrap(g.builder.Params(params)))
	if outer == nil { // The caller takes any length.
		return g.nodes(results)
	}
	return g.lift(results)
}

func (g *Graph) region(owner string, params []array.Type, body func([]*Value) []*Value) (r *ir.Region) {
	var results []*ir.Value
	g.builder.Open()
	defer func() { r = g.builder.Close(results...) }() // the user may recover from a panic and go on
	results = g.within(owner, params, body)
	return nil
}

// resultTypes traces body, in an eager graph too, only to learn what it returns.
func (g *Graph) resultTypes(owner string, params []array.Type, body func([]*Value) []*Value) []array.Type {
	if g.eager() {
		g.builder = ir.NewBuilder()
		defer func() { g.builder, g.Vars = nil, variable.Recorder{} }()
	}
	return ir.Types(g.region(owner, params, body).Results)
}

// eager reports whether g runs things at once. It raises a fault if g is of no use any more.
func (g *Graph) eager() bool {
	if g == nil || g.builder == nil && g.ctx == nil {
		fault.Raise(fault.ErrInvalid, "this Graph is not tracing: use the g that the enclosing function was given, and do not keep it")
	}
	return g.builder == nil
}

// lift returns values as the operands of the next op in the current region.
func (g *Graph) lift(values []*Value) []*ir.Value {
	nodes := g.nodes(values)
	if g.lengths != nil {
		for i, v := range values {
			for _, length := range v.dims {
				g.admit(length)
			}
			if v.IsOpen() && g.lengths.Transformable && !v.zeroPadded {
				nodes[i] = g.lengths.Filled(v.node, g.builder.Scalar(v.DType(), 0))
				g.lengths.Declare(nodes[i], v.dims)
			}
		}
		g.lengths.Step() // The user's own fills have the shapes that they were given.
	}
	return nodes
}

// nodes returns values as those of the current region.
func (g *Graph) nodes(values []*Value) []*ir.Value {
	nodes := make([]*ir.Value, len(values))
	for i, v := range values {
		v.requirePresent()
		if !v.Traced() {
			v.keep()
			nodes[i] = v.emit(g.builder)
			continue
		}
		g.requireOwn(values[i : i+1])
		nodes[i] = v.node
	}
	return nodes
}

// requireOwn refuses traced values that mean nothing here.
func (g *Graph) requireOwn(values []*Value) {
	for _, v := range values {
		if !v.Traced() {
			continue
		}
		v.scope.requireOpen()
		if v.scope.graph != g {
			fault.Raise(fault.ErrInvalid, "a tensor belongs to the trace of another function: to use one compiled function in another, Apply it")
		}
	}
}

func (g *Graph) wrap(nodes []*ir.Value) []*Value {
	values := make([]*Value, len(nodes))
	for i, node := range nodes {
		values[i] = &Value{dense: array.Array{Type: node.Type}, node: node, scope: g.scope}
		if g.lengths != nil && g.lengths.IsOpen(node) {
			values[i].dims = g.lengths.Dims(node)
			values[i].zeroPadded = g.lengths.Transformable && node.Is(ir.Extent)
		}
	}
	return values
}

func (g *Graph) emit(kind ir.Kind, attr ir.Attr, args []*Value, regions ...*ir.Region) []*Value {
	g.builder.Pos = Caller()
	return g.wrap(g.builder.Emit(kind, attr, g.lift(args), regions...))
}

// Application identifies a function and the signature of its arguments.
type Application struct {
	Function  any
	Signature string
}

// maxApplyDepth stops a recursion whose arguments never repeat before it overflows the stack.
const maxApplyDepth = 500

// Enter runs body, which inlines a function. Tracing a function within itself on
// arguments of the same signature would never end, and is an error.
func (g *Graph) Enter(a Application, body func()) {
	if !g.eager() && slices.Contains(g.applying, a) || len(g.applying) >= maxApplyDepth {
		fault.Raise(fault.ErrInvalid, "the function applies itself: recursion cannot be compiled, so use While")
	}
	g.applying = append(g.applying, a)
	defer func() { g.applying = g.applying[:len(g.applying)-1] }()
	body()
}
