package trace

import (
	"math"
	"slices"

	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/base/fault"
	"github.com/weft/weft/internal/front/variable"
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/ir/open"
)

// Outline is traced code as a function of its own, for a transform to work on.
// After the code's parameters come what it captured and then the variables that
// it uses. After its results come the variables that it writes.
type Outline struct {
	*ir.Func
	// Further holds the arguments for the captures and the variables.
	Further []*Value
	// Used and Written list those variables.
	Used, Written []*variable.Cell
}

// Outline traces body, in an eager graph too. Nothing of it has run yet, or is part of the program.
// It pins each open length that body uses.
func (g *Graph) Outline(owner string, params []array.Type, body Body) *Outline {
	return g.withVariables(g.outline(owner, params, body))
}

// OpenOutline is Outline for parameters like some values, and for a first derivative, which leaves lengths open.
// The function has bounds for them, and keeps its padding at zero. Apply what is made of it with InlinePadded.
func (g *Graph) OpenOutline(owner string, like []*Value, body Body) *Outline {
	if g.eager() || g.lengths == nil || g.outlining != "" {
		return g.Outline(owner, Types(like), body)
	}
	g.requireOwn(like)
	return g.withVariables(g.outlineOf(owner, ir.Each(like, (*Value).trueType), true, body))
}

// InlinePadded is Inline for a function that has bounds for open lengths. So do its results, until Like restores those.
func (g *Graph) InlinePadded(f *ir.Func, args []*Value) []*Value {
	if g.eager() {
		return g.Inline(f, args)
	}
	g.requireOwnLanes(f)
	for _, x := range args {
		g.fixIfOutlining(x.dims...)
	}
	return g.wrap(g.inline(f, g.lift(args)))
}

// Like gives each result of InlinePadded, unless it is nil, the true shape of its model.
func (g *Graph) Like(results, models []*Value) []*Value {
	results = slices.Clone(results)
	for i, x := range results {
		if x != nil && models[i].IsOpen() {
			results[i] = g.wrap([]*ir.Value{g.lengths.Resize(x.node, models[i].dims)})[0]
		}
	}
	return results
}

// withVariables adds the arguments for the variables that o uses.
func (g *Graph) withVariables(o *Outline) *Outline {
	first := len(o.Body.Params) - len(o.Used)
	for i, c := range o.Used {
		o.Further = append(o.Further, g.initial(o, c, o.Body.Params[first+i]))
	}
	return o
}

// initial is the argument for the parameter that stands for a variable.
func (g *Graph) initial(o *Outline, c *variable.Cell, param *ir.Value) *Value {
	if o.Body.Uses(param) && !g.isSummed(c) {
		return g.Read(c)
	}
	return Concrete(array.New(param.Type)) // It is only written, and may have no value yet, or it is a lane's sum.
}

func (g *Graph) outline(owner string, params []array.Type, body Body) *Outline {
	return g.outlineOf(owner, ir.Each(params, func(t array.Type) trueType { return trueType{t.DType, open.Consts(t.Shape...)} }), false, body)
}

func (g *Graph) outlineOf(owner string, params []trueType, keepsOpen bool, body Body) *Outline {
	if g.eager() {
		g.builder = ir.NewBuilder()
		defer func() { g.builder, g.Vars = nil, variable.Recorder{} }()
	}
	defer func(was string) { g.outlining = was }(g.outlining)
	g.outlining = owner
	if lengths := g.lengths; lengths != nil {
		defer func(was bool) { lengths.Transformable = was }(lengths.Transformable)
		lengths.Transformable = keepsOpen
	}
	r := g.openRegion(owner, params, body)
	captures := (&ir.Op{Regions: []*ir.Region{r}}).Captures()
	w := ir.NewRewriter(ir.NewBuilder(), &ir.Func{NumValues: g.builder.NumValues()}, nil)
	args := w.Params(ir.Types(r.Params))
	w.Bind(captures, w.Params(ir.Types(captures)))
	f, slots := g.Vars.ThreadWithin(g.depth(), w.Finish(owner, w.Inline(r, args)...))

	o := &Outline{Func: f, Further: g.wrap(captures)}
	for _, slot := range slots {
		c := g.Vars.CellOf(slot)
		o.Used = append(o.Used, c)
		if slot.Written {
			o.Written = append(o.Written, c)
		}
	}
	return o
}

// Settle takes what starts with an outline's results, and writes its variables.
// It returns the code's own results, and what follows the outline's.
func (g *Graph) Settle(o *Outline, values []*Value) (own, rest []*Value) {
	end := len(o.Body.Results)
	first := end - len(o.Written)
	for i, c := range o.Written {
		if g.isSummed(c) {
			g.update(c, func(sum *Value) *Value { return plus(sum, values[first+i]) })
		} else {
			g.write(c, values[first+i])
		}
	}
	return values[:first], values[end:]
}

// Call applies a function as one op, so that its ir.Derivative stays with it.
func (g *Graph) Call(f *ir.Func, args []*Value) []*Value {
	pinAll(f.Name, args)
	return g.emit(ir.Call, f, args)
}

// maxRuleDepth is far more than custom rules nest unless they never end.
const maxRuleDepth = 16

// EnterRule runs body, which traces a custom rule.
func (g *Graph) EnterRule(body func()) {
	if g.rules >= maxRuleDepth {
		fault.Raise(fault.ErrInvalid, "the rule calls the function that it is a rule for: use the result that it is given")
	}
	g.rules++
	defer func() { g.rules-- }()
	body()
}

// Tracing reports whether g records a program, and so is not eager.
func (g *Graph) Tracing() bool { return !g.eager() }

// Width is the number of lanes in all enclosing maps together, or 0.
func (g *Graph) Width() int { return int(min(g.width, math.MaxInt32)) }
