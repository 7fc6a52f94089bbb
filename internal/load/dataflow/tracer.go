package dataflow

import (
	"errors"
	"slices"

	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/base/fault"
	"github.com/weft/weft/internal/front/model"
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/ir/compose"
	"github.com/weft/weft/internal/ir/open"
)

// tracer lowers a graph, or as much of it as comes before the next cut.
type tracer struct {
	*ir.Builder
	model *Model
	vars  []Value // in the order of model.mutable
	facts []fact  // by the ID of a value

	lengths *open.Tracker
	// learned has the sizes that the node under way has been cut for, and learnedExactly whether each was to be a constant.
	learned        []open.Size
	learnedExactly []bool
	measured       []open.Size // what that node has measured, once it has been cut for that
	sizedBy        model.Cut   // the last node that made a length of data

	// whole says that the program cannot be cut. Then the elements of some inputs may be given.
	whole     bool
	called    bool // the whole program is only to be run
	given     []model.Input
	consulted []bool
	tunable   map[*array.Array]*ir.Value // the parameters that replace weights

	stackDepth int // see Context.StackDepth
	// These count the variables up to one of the tracer's own, or are 0 while there is none.
	toGuess, toKey int

	place
}

// place is where a tracer is.
type place struct {
	record  *record // of the innermost step under way
	cursor  int     // the number of its own steps that this pass has reached
	region  *ir.Region
	context *Context
	replica replica
}

// record is a step that a lowering took by way of its Context. A cut unwinds the Go stack and
// leaves the records, so that the lowerings under way can be run again to where they were:
// a step that is done gives its values at once, and one that is not goes on.
type record struct {
	kind   stepKind
	done   bool
	closed bool    // a call's node is lowered with its lengths pinned
	at     int     // a call's node, or a loop's trips
	values []Value // the results once it is done; until then a call's slots, or a loop's state
	steps  []*record
}

type stepKind uint8

const (
	asking stepKind = iota
	grouping
	calling
	branching
	looping
)

func (r *record) finish(values []Value) []Value {
	r.done, r.at, r.values, r.steps = true, 0, values, nil
	return slices.Clone(values)
}

func newTracer(m *Model) *tracer {
	b := ir.NewBuilder()
	return &tracer{Builder: b, model: m, lengths: open.Of(b), place: place{record: new(record), region: b.Current()}}
}

// step returns the record of the next step, which is new unless it was begun before a cut.
func (t *tracer) step(kind stepKind) *record {
	if kind != asking && t.Current() != t.region {
		fault.Raise(fault.ErrInternal, "internal error: a lowering uses control flow or a variable within a region of its own")
	}
	if t.cursor == len(t.record.steps) {
		t.record.steps = append(t.record.steps, &record{kind: kind})
	}
	r := t.record.steps[t.cursor]
	t.cursor++
	if r.kind != kind {
		fault.Raise(fault.ErrInternal, "internal error: a lowering took other steps after a cut than before it")
	}
	return r
}

// within runs code whose steps belong to r, and then forgets them.
func (t *tracer) within(r *record, code func()) {
	outer := t.place
	t.record, t.cursor = r, 0
	code()
	r.steps, t.place = nil, outer
}

// Once runs code, whose results are then handed across later cuts and not computed again.
func (c *Context) Once(code func() []Value) []Value {
	r := c.t.step(grouping)
	results := r.values
	if !r.done {
		c.t.within(r, func() { results = code() })
	}
	return r.finish(results)
}

// Call lowers a graph in place.
func (c *Context) Call(g *Graph, args []Value) []Value {
	captures := make([]Value, len(g.captures))
	for i, ref := range g.captures {
		slot, found := ref.slot, ref.graph == c.graph
		if !found {
			slot, found = c.graph.captured[ref]
		}
		if !found || !slices.Contains(c.node.Graphs, g) && g != c.node.Gradient {
			fault.Raise(fault.ErrInternal, "internal error: the node does not list the graph %s", g.name)
		}
		captures[i] = c.env[slot]
	}
	results := c.t.call(g, args, captures)
	c.Pos = c.node.pos
	return results
}

func (t *tracer) call(g *Graph, args, captures []Value) []Value {
	r := t.step(calling)
	if r.done {
		return slices.Clone(r.values)
	}
	if r.values == nil {
		r.values = g.bind(args, captures)
	}
	c := &Context{Builder: compose.On(t.Builder), t: t, graph: g, env: r.values, call: r}
	lower := func() {
		t.lowerNode(c)
		c.store()
		r.closed, t.learned, t.learnedExactly, t.measured = false, nil, nil, nil
	}
	for ; r.at < len(g.nodes); r.at++ {
		c.node = g.nodes[r.at]
		t.Pos = c.node.pos
		c.in, c.out = c.load(c.node.inputs), nil
		t.within(r, lower)
	}
	return r.finish(c.load(g.results))
}

// bind returns the slots of g as they are before its first node.
func (g *Graph) bind(args, captures []Value) []Value {
	if len(args) != len(g.params) {
		fault.Raise(fault.ErrInvalid, "%s takes %d inputs, not %d", g.name, len(g.params), len(args))
	}
	env := make([]Value, len(g.statics))
	for i, slot := range g.params {
		env[slot] = args[i]
	}
	for i, ref := range g.captures {
		env[g.captured[ref]] = captures[i]
	}
	for _, slot := range g.unused {
		env[slot] = nil
	}
	return env
}

func (c *Context) load(slots []int) []Value {
	values := make([]Value, len(slots))
	for i, slot := range slots {
		if slot == absent {
			continue
		}
		switch static := c.graph.statics[slot].(type) {
		case nil:
			values[i] = c.env[slot]
		case *array.Array:
			values[i] = c.t.stored(static)
		default:
			values[i] = static
		}
	}
	return values
}

// store files the node's outputs, and forgets what no later node reads.
func (c *Context) store() {
	n := c.node
	for i := len(c.out); i < n.Outputs; i++ {
		if !slices.Contains(n.dead, n.first+i) {
			c.Unsupported("output %d is used, but is not supported", i)
		}
	}
	for _, v := range c.out {
		if x, isTensor := v.(*ir.Value); isTensor && x != nil {
			if err := model.CheckSize(x.Type); err != nil {
				panic(err)
			}
		}
	}
	copy(c.env[n.first:n.first+n.Outputs], c.out)
	for _, slot := range n.dead {
		c.env[slot] = nil
	}
}

func (c *Context) cut(cause string) model.Cut {
	return model.Cut{Node: c.node.Name, Op: c.node.Op, Cause: cause}
}

// demand is the panic by which a lowering asks for a cut.
type demand struct {
	cut model.Cut
	// It wants the elements of a value, or else to know sizes: exactly, or only well enough to bound them.
	value    *ir.Value
	sizes    []open.Size
	exact    bool
	measures bool // the sizes are those that the node measures
	// With sizes come the inputs of the node that wants them, and the call that it is a part of.
	inputs []*ir.Value
	call   *record
}

// catch runs code, and returns what stopped it, if anything did.
func (t *tracer) catch(code func()) (*demand, *fault.Error) {
	var asked *demand
	var err error
	func() {
		defer fault.Catch(&err)
		defer func() {
			cause := recover()
			asked, _ = cause.(*demand)
			if asked == nil && cause != nil {
				panic(cause)
			}
		}()
		code()
	}()
	if failed, ok := errors.AsType[*fault.Error](err); ok {
		return nil, t.blame(failed)
	}
	return asked, nil
}

// blame puts a fault down to the node that is being lowered.
func (t *tracer) blame(err *fault.Error) *fault.Error {
	c := t.context
	if c == nil {
		return err
	}
	message := ir.WithoutOperands(err.Message)
	if len(c.in) > 0 {
		message += " (inputs: " + describeAll(c.in) + ")"
	}
	return &fault.Error{Kind: err.Kind, Pos: c.node.pos, Op: c.node.Op, Message: message}
}

// try runs code that must not cut, and that returns an objection or "". If it objects, cuts
// or fails, all that it did is undone, and try says why.
func (t *tracer) try(code func() string) (objection string) {
	switch asked, err := t.attempt(false, func() bool { objection = code(); return objection == "" }); {
	case asked != nil:
		return "it holds " + asked.cut.String()
	case err != nil:
		return "it may fail, with " + err.Error()
	default:
		return objection
	}
}

// attempt runs code without a record of its steps, and undoes all that it did unless it succeeds.
// If the program is to be cut for the sizes that code demands, the ops that compute those stay.
func (t *tracer) attempt(cutsForSizes bool, code func() (succeeded bool)) (*demand, *fault.Error) {
	outer, pos, vars, emitted, succeeded := t.place, t.Pos, slices.Clone(t.vars), len(t.region.Ops), false
	t.record, t.cursor = new(record), 0
	asked, err := t.catch(func() { succeeded = code() })
	if err != nil && open.MustRetrace(err) {
		panic(err)
	}
	t.place, t.Pos = outer, pos
	if !succeeded {
		for t.Current() != t.region {
			t.Close()
		}
		if !cutsForSizes || asked == nil || asked.sizes == nil {
			t.region.Ops = t.region.Ops[:emitted]
		}
		t.vars = vars
	}
	return asked, err
}

// enclose lowers code into a region, for the caller to give it results. It is for use within try.
func (t *tracer) enclose(code func()) *ir.Region {
	t.Open()
	t.within(new(record), func() {
		t.region = t.Current()
		code()
	})
	return t.Close()
}

// finish returns the function, without the ops that nothing needs: mostly arithmetic on shapes.
func (t *tracer) finish(results []*ir.Value) (_ *ir.Func, used []bool) {
	f := t.Finish(t.model.graph.name, results...)
	used = make([]bool, f.NumValues)
	prune(f.Body, used)
	t.model.strings.release(f)
	return f, used
}

func prune(r *ir.Region, used []bool) {
	for _, v := range r.Results {
		used[v.ID] = true
	}
	for i, op := range slices.Backward(r.Ops) {
		if !slices.ContainsFunc(op.Results, func(v *ir.Value) bool { return used[v.ID] }) && (!op.HasEffects() || op.HasRole(ir.RoleStep)) {
			r.Ops[i] = nil
			continue
		}
		for _, v := range op.Args {
			used[v.ID] = true
		}
		for _, inner := range op.Regions {
			prune(inner, used)
		}
	}
	r.Ops = slices.DeleteFunc(r.Ops, func(op *ir.Op) bool { return op == nil })
}
