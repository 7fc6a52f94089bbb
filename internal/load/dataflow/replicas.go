package dataflow

import (
	"bytes"
	"slices"

	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/ir"
)

// replica is the one whose code is being lowered. The zero value is a lone one.
type replica struct {
	id    *ir.Value
	count int
	// apart, unless empty, is why the replicas run one after another, and so cannot meet.
	apart string
}

// Replica gives the Int32 id of the replica that runs this node, and the number of replicas.
func (c *Context) Replica() (id *ir.Value, count int) {
	if c.t.replica.id == nil {
		return c.Scalar(array.Int32, 0), 1
	}
	return c.t.replica.id, c.t.replica.count
}

// Exchange emits a collective.
func (c *Context) Exchange(spec ir.CollectiveSpec, x *ir.Value) *ir.Value {
	_, count := c.Replica()
	if err := ir.CheckGroups(spec.Groups, count); err != nil {
		c.Invalid("%v", err)
	}
	if spec.GroupSize() == 1 && spec.Pattern != ir.Permute || count == 1 {
		return c.Alone(spec, x)
	}
	if why := c.t.replica.apart; why != "" {
		c.Unsupported("its replicas cannot be compiled as one program, since %s", why)
	}
	return c.Op(ir.Collective, spec, x)
}

// Replicate runs body on each of the devices, for that replica's list of args, and returns the results of each.
// The lists must be alike in their types. Each replica starts from the same variables, which end as replica 0 leaves them.
//
// The program cannot be cut within an ir.Replicate. Replicas that need a cut run one after another, and cannot have collectives.
func (c *Context) Replicate(devices ir.ReplicateSpec, args [][]Value, body func(args []Value) []Value) [][]Value {
	if c.t.replica.count > 1 {
		c.Invalid("replication cannot be nested")
	}
	for id, own := range args {
		for i := range own {
			if how := difference(args[0][i:i+1], own[i:i+1]); how != "" {
				c.Invalid("replicas 0 and %d differ in argument %d, which is %s", id, i, how)
			}
		}
	}
	if len(args) == 1 {
		return [][]Value{body(args[0])}
	}
	r := &replication{Context: c, devices: devices, args: args, body: body}
	outcome := c.Once(r.together)
	if objection, failed := outcome[0].(string); failed {
		outcome = r.inTurn(objection)
	}
	return ir.Each(outcome, func(own Value) []Value { return own.(Tuple).Items })
}

// replication is a body on its way to becoming an ir.Replicate.
type replication struct {
	*Context
	devices ir.ReplicateSpec
	args    [][]Value
	body    func(args []Value) []Value

	// tensors lists, by replica, its id and then the tensors of its arguments.
	tensors [][]*ir.Value
	// compiledIn lists the positions of those whose elements the body needs, such as the true length of a padded axis.
	// The body is lowered once for each class of replicas that agree in them.
	compiledIn []int

	first  int               // the ID of the first value of the region
	params map[*ir.Value]int // the position in tensors for each parameter of the region
}

// together gives a Tuple of results for each replica, or else an objection.
func (r *replication) together() (outcome []Value) {
	t := r.t
	for id, own := range r.args {
		r.tensors = append(r.tensors, append([]*ir.Value{r.Integer(array.Int32, int64(id))}, tensorsIn(own)...))
	}
	for {
		asked, err := t.attempt(false, func() bool { outcome = r.emit(); return true })
		switch {
		case err != nil:
			t.context = nil // It names its node already.
			panic(err)
		case asked == nil:
			return outcome
		case !r.supply(asked):
			return []Value{"they hold " + asked.cut.String()}
		}
	}
}

// inTurn lowers the body for each replica. Replica 0 goes last, to leave the variables.
func (r *replication) inTurn(objection string) []Value {
	t, outcome := r.t, make([]Value, len(r.args))
	before := r.Once(func() []Value { return slices.Clone(t.vars) })
	for id, own := range slices.Backward(r.args) {
		outcome[id] = Tuple{Items: r.Once(func() []Value {
			r.Once(func() []Value { t.vars = slices.Clone(before); return nil })
			t.replica = replica{r.Integer(array.Int32, int64(id)), len(r.args), objection}
			return r.body(own)
		})}
	}
	return outcome
}

// supply makes constants of what a demanded value is computed from, if that is a few integers from outside the region.
// It cuts the program before the region for those that depend on data.
func (r *replication) supply(asked *demand) (ok bool) {
	var needed []*ir.Value
	known := len(r.compiledIn)
	seen := map[*ir.Value]bool{}
	for pending := []*ir.Value{asked.value}; asked.value != nil && len(pending) > 0; pending = pending[1:] {
		x := pending[0]
		position, isParam := r.params[x]
		switch {
		case seen[x] || r.t.origin(x) != fromData:
		case isParam:
			r.compiledIn = append(r.compiledIn, position)
			needed = append(needed, r.column(position)...)
		case x.ID < r.first:
			needed = append(needed, x)
		case x.Op == nil || !x.Op.Speculable():
			return false
		default:
			pending = slices.Concat(pending, x.Op.Inputs())
		}
		seen[x] = true
	}
	if slices.ContainsFunc(needed, func(x *ir.Value) bool { return x.DType.Is(array.Inexact) || x.Len() > keyedLen }) {
		return false
	}
	for _, x := range needed {
		if r.t.origin(x) != fromData {
			continue
		}
		// No step records the answer, so the cut helps only if it leaves a constant where the node finds x.
		if r.t.lengths.IsOpen(x) || r.t.lengths.Spelled(x) != nil || !slices.Contains(tensorsIn(r.t.withVars(r.env)), x) {
			return false
		}
		panic(&demand{value: x, cut: asked.cut})
	}
	return len(r.compiledIn) > known
}

// column lists the tensor that each replica has at a position.
func (r *replication) column(position int) []*ir.Value {
	return ir.Each(r.tensors, func(own []*ir.Value) *ir.Value { return own[position] })
}

// classes gives the first replica of each class, and the class of each replica.
func (r *replication) classes() (firsts, classOf []int) {
	for id, own := range r.tensors {
		class := slices.IndexFunc(firsts, func(first int) bool {
			return !slices.ContainsFunc(r.compiledIn, func(k int) bool {
				return !bytes.Equal(r.t.evaluate(own[k]).Data, r.t.evaluate(r.tensors[first][k]).Data)
			})
		})
		if class < 0 {
			class, firsts = len(firsts), append(firsts, id)
		}
		classOf = append(classOf, class)
	}
	return firsts, classOf
}

// emit emits the Replicate, in whose region a Case picks the code for the replica's class.
func (r *replication) emit() []Value {
	t, before := r.t, r.t.vars
	firsts, classOf := r.classes()
	varying, stacks := []int{0}, []*ir.Value(nil)
	for k := 1; k < len(r.tensors[0]); k++ {
		if all := r.column(k); slices.ContainsFunc(all, func(x *ir.Value) bool { return x != all[0] }) {
			varying, stacks = append(varying, k), append(stacks, r.Stack(all))
		}
	}

	r.first, r.params = t.NumValues(), map[*ir.Value]int{}
	branches, ends := make([]*ir.Region, len(firsts)), make([][]Value, len(firsts))
	var made []int
	var results []*ir.Value
	region := t.enclose(func() {
		rows := slices.Clone(r.tensors[0])
		for _, k := range varying {
			rows[k] = t.Param(rows[k].Type)
			r.params[rows[k]] = k
		}
		for class, id := range firsts {
			t.vars = slices.Clone(before)
			branches[class] = t.enclose(func() { ends[class] = r.lowerFor(id, rows, before) })
		}
		made = r.padResults(branches, ends)
		selector := r.Scalar(array.Int32, 0)
		if len(firsts) > 1 {
			selector = r.RowAt(r.Vector(array.Int32, classOf), rows[0])
		}
		results = r.Emit(ir.Case, nil, []*ir.Value{selector}, branches...)
	})
	region.Results = results
	return r.shareOut(ir.Pick(ends, classOf), made, r.Emit(ir.Replicate, r.devices, stacks, region))
}

// lowerFor lowers the body for the class of a replica, and returns its results and the variables.
func (r *replication) lowerFor(id int, rows []*ir.Value, before []Value) []Value {
	t := r.t
	rows = slices.Clone(rows)
	for _, k := range r.compiledIn {
		rows[k] = r.Constant(t.evaluate(r.tensors[id][k]))
	}
	t.replica = replica{id: rows[0], count: len(r.args)}
	results := r.body(withTensors(r.args[0], rows[1:]))
	for i, v := range before {
		if isBlank(v) { // What a replica has created ends with it.
			t.vars[i] = v
		}
	}
	end := t.withVars(results)
	for _, x := range tensorsIn(end) {
		if x.ID >= r.first {
			t.lengths.PinShapes("it is a result of each replica", x)
		}
	}
	return end
}

// padResults gives the branches their results, each padded to the largest of all classes.
// Those are the tensors of ends, whose positions it returns, that do not come unchanged from outside.
func (r *replication) padResults(branches []*ir.Region, ends [][]Value) (made []int) {
	tensors := ir.Each(ends, tensorsIn)
	for _, own := range tensors {
		if !slices.EqualFunc(tensors[0], own, func(x, y *ir.Value) bool { return x.DType == y.DType && x.Rank() == y.Rank() }) {
			r.Invalid("the results of its replicas differ in more than their dimensions")
		}
	}
	for k, x := range tensors[0] {
		if x.ID >= r.first || slices.ContainsFunc(tensors, func(own []*ir.Value) bool { return own[k] != x }) {
			made = append(made, k)
		}
	}
	bounds := ir.Largest(ir.Each(tensors, ir.Types))
	for class, branch := range branches {
		r.t.Reopen(branch)
		padded := ir.Each(made, func(k int) *ir.Value { return r.PadTo(tensors[class][k], bounds[k]) })
		r.t.Close()
		branch.Results = padded
	}
	return made
}

// shareOut gives each replica its rows of stacks, in place of the tensors that it has made.
func (r *replication) shareOut(ends [][]Value, made []int, stacks []*ir.Value) []Value {
	t, outcome := r.t, make([]Value, len(ends))
	var guesses []*ir.Value
	for id, end := range slices.Backward(ends) { // Replica 0 goes last, to leave the variables.
		tensors := tensorsIn(end)
		for i, k := range made {
			if x := tensors[k]; t.origin(x) == fromSmall { // such as a shape, which stays known
				tensors[k] = r.Constant(t.evaluate(x))
			} else {
				tensors[k] = r.Slice(r.Row(stacks[i], id), make([]int, x.Rank()), x.Shape)
			}
		}
		outcome[id] = Tuple{Items: t.takeVars(withTensors(end, tensors))}
		if hold := t.guessesHold(); hold != nil {
			guesses = append(guesses, hold)
		}
	}
	if guesses != nil {
		t.vars[t.toGuess-1] = r.Reduce(ir.And, r.Stack(guesses), 0)
	}
	return outcome
}
