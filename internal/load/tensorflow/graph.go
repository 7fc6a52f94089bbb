package tensorflow

import (
	"strconv"
	"strings"

	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/base/fault"
	"github.com/weft/weft/internal/base/limit"
	"github.com/weft/weft/internal/load/tensorflow/node"
	"github.com/weft/weft/internal/load/tensorflow/pb"
)

// vertex is a node whose inputs have been found.
type vertex struct {
	*node.Node
	place   int // in the file, which orders what nothing else does
	outputs int // or anyOutputs
	inputs  []edge
	after   []*vertex // its control dependencies
	role    role
	frame   *frame       // of a vertex that stands for a whole TF1 loop
	literal *array.Array // of a Const, once it is decoded
	special conversion   // if not nil, in place of that for its op
	holds   []*vertex    // of a vertex that stands for a vectorised branch or an XLA cluster
	byPfor  bool         // it is a partition of a vectorised branch
}

// anyOutputs is the number of outputs of an op that has no definition.
const anyOutputs = -1

// role is what a vertex does in place of what its op says.
type role uint8

const (
	asWritten role = iota
	parameter
	passing // each output is the first input
)

// edge is one output of a vertex.
type edge struct {
	*vertex
	output int
}

// is reports whether v is this op, and so has its inputs. A function that has taken the op's name is not.
func (v *vertex) is(op string) bool {
	return v.role == asWritten && strings.TrimPrefix(v.GetOp(), "Ref") == op && (v.Def != nil || op == switchN)
}

// needs lists the vertices that must run before v.
func (v *vertex) needs() []*vertex {
	needs := make([]*vertex, 0, len(v.inputs)+len(v.after))
	for _, in := range v.inputs {
		needs = append(needs, in.vertex)
	}
	return append(needs, v.after...)
}

func (v *vertex) fail(format string, args ...any) {
	err := fault.New(fault.ErrInvalid, format, args...)
	panic(v.blame(err))
}

func (v *vertex) blame(err *fault.Error) *fault.Error {
	if err.Op == "" {
		err.Pos, err.Op = fault.Pos{File: "node " + strconv.Quote(v.GetName())}, v.GetOp()
	}
	return err
}

func newParameter(name string) *vertex {
	return &vertex{Node: node.New(&pb.Node{Name: name, Op: "Parameter"}), place: -1, outputs: 1, role: parameter}
}

// body is what runs for some results: a pruned graph, a function, or a part of a TF1 loop.
type body struct {
	params  []*vertex
	results []edge
	targets []*vertex // that run for their effects

	// A function keeps its name and its nodes, for the gradients that capture its tensors.
	name    string
	source  *resolver
	partial bool // it is a cluster within that function, with other parameters

	// A variant of a body takes a choice for made, and has other conversions for some vertices.
	assumed   condition
	overrides map[*vertex]conversion

	// schedule fills in the rest.
	steps   []step
	guards  map[*vertex]guard
	alive   map[*vertex][]int // for each Merge, the input that is alive on each side
	sole    map[*vertex]int   // for a Merge that has only one input that can be alive, that input
	awaited map[*vertex]bool  // the targets, and all other control dependencies
}

// tensorName is a tensor of a graph: "node:output".
type tensorName struct {
	node   string
	output int
}

func parseTensorName(text string) tensorName {
	if at := strings.LastIndexByte(text, ':'); at >= 0 {
		if output, err := strconv.Atoi(text[at+1:]); err == nil {
			return tensorName{text[:at], output}
		}
	}
	return tensorName{text, 0}
}

// resolver finds the vertices that some tensors need, in a graph or a function.
type resolver struct {
	*library
	nodes    []*pb.Node
	places   map[string]int
	function bool
	attrs    map[string]*pb.Attr // for a function's placeholders
	fed      map[tensorName]*vertex
	byPfor   map[string]bool // the partitions of vectorised branches

	vertices map[string]*vertex
	all      []*vertex
	linked   int // how many of all have their inputs
}

func (l *library) newResolver(nodes []*pb.Node) *resolver {
	r := &resolver{library: l, nodes: nodes, places: map[string]int{}, fed: map[tensorName]*vertex{}, vertices: map[string]*vertex{}}
	l.spend(len(nodes))
	for place, n := range nodes {
		if _, taken := r.places[n.GetName()]; taken {
			fault.Raise(fault.ErrInvalid, "two nodes are named %q", n.GetName())
		}
		r.places[n.GetName()] = place
	}
	if l.rowwise {
		r.byPfor = r.partitionsOfPfor()
	}
	return r
}

// describe makes a vertex, with no inputs, for the node of this name.
func (r *resolver) describe(name string) *vertex {
	place, found := r.places[name]
	if !found {
		fault.Raise(fault.ErrInvalid, "the graph has no node %q%s", name, r.suggest(name))
	}
	v := &vertex{Node: node.New(substitute(r.nodes[place], r.attrs)), place: place, outputs: anyOutputs, byPfor: r.byPfor[name]}
	if f := r.functions[v.GetOp()]; f != nil {
		v.Def, v.outputs = nil, len(f.GetSignature().GetOutputArg())
	} else if v.GetOp() == switchN {
		v.attempt(func() { v.outputs = v.Int("num_outs") })
		if v.outputs < 1 || v.outputs > limit.Ops {
			v.fail("it cannot have %d outputs", v.outputs)
		}
	} else if v.Def != nil {
		v.attempt(func() { v.outputs = v.NumOutputs() })
	}
	return v
}

// attempt puts a fault down to v.
func (v *vertex) attempt(code func()) {
	if err := catch(code); err != nil {
		panic(v.blame(err))
	}
}

func catch(code func()) (failed *fault.Error) {
	var err error
	func() {
		defer fault.Catch(&err)
		code()
	}()
	failed, _ = err.(*fault.Error) //nolint:errorlint // Catch gives no other
	return failed
}

// suggest names a node that may have been meant: one in a scope, or in another case.
func (r *resolver) suggest(name string) string {
	for _, n := range r.nodes {
		if full := strings.ToLower(n.GetName()); name != "" && strings.HasSuffix("/"+full, "/"+strings.ToLower(name)) {
			return ": did you mean " + strconv.Quote(n.GetName()) + "?"
		}
	}
	return ""
}

func (r *resolver) vertex(name string) *vertex {
	if r.vertices[name] == nil {
		r.vertices[name] = r.describe(name)
		r.all = append(r.all, r.vertices[name])
	}
	return r.vertices[name]
}

func (v *vertex) requireOutput(output int) {
	if output < 0 || v.outputs != anyOutputs && output >= v.outputs {
		fault.Raise(fault.ErrInvalid, "the node %q (%s) has no output %d: it has %d", v.GetName(), v.GetOp(), output, max(v.outputs, 0))
	}
}

func (r *resolver) edge(text string) edge {
	name, arg := parseTensorName(text), ""
	if r.function { // "node:arg:i", where i counts within the arg
		name.node, arg, _ = strings.Cut(name.node, ":")
	}
	if param := r.fed[name]; param != nil && arg == "" {
		return edge{param, 0}
	}
	v := r.vertex(name.node)
	if arg != "" {
		name.output = r.position(v, arg, name.output)
	}
	v.requireOutput(name.output)
	return edge{v, name.output}
}

func (r *resolver) position(v *vertex, arg string, i int) int {
	if v.outputs == anyOutputs {
		return 0
	}
	for position, output := range r.functions[v.GetOp()].GetSignature().GetOutputArg() {
		if output.GetName() == arg && i == 0 {
			return position
		}
	}
	if v.Def != nil {
		if position, ok := v.Output(arg, i); ok {
			return position
		}
	}
	fault.Raise(fault.ErrInvalid, "the node %q (%s) has no output %s:%d", v.GetName(), v.GetOp(), arg, i)
	return 0
}

// target is the vertex to run for the node of this name, which is a parameter for a placeholder that is fed.
func (r *resolver) target(name string) *vertex {
	param := r.fed[tensorName{name, 0}]
	if place, found := r.places[name]; param != nil && (!found || strings.HasPrefix(r.nodes[place].GetOp(), "Placeholder")) {
		return param
	}
	return r.vertex(name)
}

// link finds the inputs of all vertices so far, and theirs in turn. A vertex for which
// takeOver, unless nil, is true becomes a parameter.
func (r *resolver) link(takeOver func(*vertex) bool) {
	for ; r.linked < len(r.all); r.linked++ {
		v := r.all[r.linked]
		if takeOver != nil && takeOver(v) {
			v.role = parameter
			continue
		}
		r.spend(len(v.GetInput()) + max(v.outputs, 0))
		v.attempt(func() {
			for _, input := range v.GetInput() {
				if name, control := strings.CutPrefix(input, "^"); control {
					v.after = append(v.after, r.target(name))
				} else {
					v.inputs = append(v.inputs, r.edge(input))
				}
			}
			if v.Def != nil && len(v.inputs) != v.NumInputs() {
				fault.Raise(fault.ErrInvalid, "takes %d inputs, not %d", v.NumInputs(), len(v.inputs))
			}
		})
	}
}

// sorted lists the vertices that roots need, each after those that it needs.
func sorted(roots []*vertex) []*vertex {
	order, cycle := trySorting(roots)
	if cycle != nil {
		cycle[0].fail("it depends on itself")
	}
	return order
}

// trySorting is sorted, or else gives a cycle in which each vertex needs the next.
func trySorting(roots []*vertex) (order, cycle []*vertex) {
	type visit struct {
		*vertex
		pending []*vertex
	}
	finished, stack := map[*vertex]bool{}, []visit{{nil, roots}}
	for {
		top := &stack[len(stack)-1]
		if len(top.pending) == 0 {
			if top.vertex == nil {
				return order, nil
			}
			finished[top.vertex], order, stack = true, append(order, top.vertex), stack[:len(stack)-1]
			continue
		}
		v := top.pending[0]
		top.pending = top.pending[1:]
		if done, seen := finished[v]; !seen {
			finished[v], stack = false, append(stack, visit{v, v.needs()})
		} else if !done {
			for _, step := range stack {
				if cycle != nil || step.vertex == v {
					cycle = append(cycle, step.vertex)
				}
			}
			return nil, cycle
		}
	}
}

func (b *body) roots() []*vertex {
	return (&vertex{inputs: b.results, after: b.targets}).needs()
}
