package tensorflow

import (
	"maps"
	"slices"

	"google.golang.org/protobuf/proto"

	"github.com/weft/weft/internal/base/fault"
	"github.com/weft/weft/internal/base/limit"
	"github.com/weft/weft/internal/load/tensorflow/pb"
)

// library is a graph's functions.
type library struct {
	functions map[string]*pb.Function
	bodies    map[string]*body // by the encoding of a reference to the function
	sizes     map[string]int
	manyCores bool // a cluster has several for each replica
	work      int
	// rowwise says that pfor has written some of the graph, and has been asked for no reduction across rows.
	rowwise bool
	loops   map[*vertex]*vectorisedLoop // nil for any other loop
	encodes bool                        // some node makes variants of sparse or ragged tensors

	// These name gradient functions: by the function that each is for, and by the _gradient_op_type of its nodes.
	gradients, registered map[string]string
}

func newLibrary(g *pb.Graph) *library {
	l := &library{functions: map[string]*pb.Function{}, bodies: map[string]*body{}, sizes: map[string]int{}}
	for _, f := range g.GetLibrary().GetFunction() {
		l.functions[f.GetSignature().GetName()] = f
	}
	l.rowwise, l.loops = isRowwise(g), map[*vertex]*vectorisedLoop{}
	l.encodes = hasEncoders(g)
	l.gradients, l.registered = map[string]string{}, map[string]string{}
	for _, entry := range g.GetLibrary().GetGradient() {
		l.gradients[entry.GetFunctionName()] = entry.GetGradientFunc()
	}
	for _, entry := range g.GetLibrary().GetRegisteredGradients() {
		l.registered[entry.GetRegisteredOpType()] = entry.GetGradientFunc()
	}
	delete(l.registered, "")
	return l
}

func (l *library) spend(work int) {
	l.work += work
	if l.work > limit.Ops {
		fault.Raise(fault.ErrLimit, "the graph, with its calls written out, has more than %d nodes and edges", limit.Ops)
	}
}

// size counts the nodes of a function with its calls written out, up to a little over limit.Ops.
func (l *library) size(name string) int {
	size, known := l.sizes[name]
	if known || l.functions[name] == nil {
		return size
	}
	l.sizes[name] = 0 // Recursion is reported where it is built.
	for _, n := range l.functions[name].GetNodeDef() {
		size++
		for _, callee := range callees(n) {
			size = min(size+l.size(callee), limit.Ops+1)
		}
	}
	l.sizes[name] = size
	return size
}

// callees lists the names in n that may be those of functions.
func callees(n *pb.Node) []string {
	names := []string{n.GetOp()}
	for _, attr := range n.GetAttr() {
		for _, ref := range append(slices.Clip(attr.GetList().GetFunc()), attr.GetFunc()) {
			names = append(names, ref.GetName())
		}
	}
	return names
}

// body gives the function that ref names, with ref's attributes in place of its placeholders.
func (l *library) body(ref *pb.FuncRef) *body {
	f := l.functions[ref.GetName()]
	if f == nil {
		fault.Raise(fault.ErrInvalid, "the graph has no function %q", ref.GetName())
	}
	key, _ := proto.MarshalOptions{Deterministic: true}.Marshal(ref) // it was read from a file
	if b := l.bodies[string(key)]; b != nil {
		return b
	}
	if size := l.size(ref.GetName()); size > limit.Ops {
		l.spend(size)
	}
	r := l.newResolver(f.GetNodeDef())
	b := &body{name: ref.GetName(), source: r}
	r.function, r.attrs = true, ref.GetAttr()
	for _, arg := range f.GetSignature().GetInputArg() {
		param := newParameter(arg.GetName())
		r.fed[tensorName{arg.GetName(), 0}], b.params = param, append(b.params, param)
	}
	for _, arg := range f.GetSignature().GetOutputArg() {
		b.results = append(b.results, r.edge(f.GetRet()[arg.GetName()]))
	}
	for _, name := range slices.Sorted(maps.Values(f.GetControlRet())) {
		b.targets = append(b.targets, r.target(name))
	}
	for _, n := range f.GetNodeDef() { // TF1's functions have no control outputs, and run all that has effects.
		if hasEffect(n.GetOp()) {
			b.targets = append(b.targets, r.target(n.GetName()))
		}
	}
	clusters := r.linkClusters(nil)
	settleTransposes(r.all)
	l.structureLoops(l.structureClusters(b, r.all, clusters))
	l.bodies[string(key)] = b // findBranches looks into the functions that it calls, which may call it
	l.findBranches(b)
	return b
}

// substitute returns n with attrs in place of its placeholders.
func substitute(n *pb.Node, attrs map[string]*pb.Attr) *pb.Node {
	if len(attrs) == 0 {
		return n
	}
	return &pb.Node{Name: n.GetName(), Op: n.GetOp(), Input: n.GetInput(), Attr: substituteAll(n.GetAttr(), attrs)}
}

func substituteAll(written, attrs map[string]*pb.Attr) map[string]*pb.Attr {
	filled := maps.Clone(written)
	for name, attr := range written {
		if given := attrs[attr.GetPlaceholder()]; given != nil {
			filled[name] = given
		} else if f := attr.GetFunc(); f != nil {
			filled[name] = &pb.Attr{Value: &pb.Attr_Func{Func: &pb.FuncRef{Name: f.GetName(), Attr: substituteAll(f.GetAttr(), attrs)}}}
		}
	}
	return filled
}
