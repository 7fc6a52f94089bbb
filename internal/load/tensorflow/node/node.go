// Package node reads the nodes of TensorFlow's graphs against the definitions of their ops.
//
// Files leave out attributes that have their default, so defaults come from the definitions
// and appear nowhere in code. A Node notes which attributes were read, so that one that a
// rule does not know is refused and not ignored. Mistakes raise faults.
package node

import (
	"maps"
	"slices"
	"strings"

	"google.golang.org/protobuf/proto"

	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/base/fault"
	"github.com/weft/weft/internal/base/limit"
	"github.com/weft/weft/internal/load/tensorflow/pb"
)

// Node is a node with the definition of its op.
type Node struct {
	*pb.Node
	Def  *Definition // nil if there is none
	read map[string]bool
}

// New wraps a node whose attributes hold no placeholders.
func New(n *pb.Node) *Node { return &Node{Node: n, Def: Lookup(n.GetOp()), read: map[string]bool{}} }

// As views n as a node of another op, with that op's defaults. What the view reads counts as read.
func (n *Node) As(op string) *Node { return &Node{Node: n.Node, Def: Lookup(op), read: n.read} }

// Defines reports whether the op has an attribute of this name, for a rule that serves several ops.
func (n *Node) Defines(name string) bool {
	if n.Def == nil {
		return false
	}
	_, ok := n.Def.Attrs[name]
	return ok
}

// Get returns an attribute or its default.
func (n *Node) Get(name string) *pb.Attr {
	n.read[name] = true
	attr := n.GetAttr()[name]
	if attr == nil && n.Def != nil {
		attr = n.Def.Attrs[name].Default
	}
	if attr == nil {
		fault.Raise(fault.ErrInvalid, "the attribute %s is missing", name)
	}
	return attr
}

func value[Kind any](n *Node, name, kind string) *pb.Attr {
	attr := n.Get(name)
	if _, ok := any(attr.GetValue()).(Kind); !ok {
		fault.Raise(fault.ErrInvalid, "the attribute %s must be %s", name, kind)
	}
	return attr
}

// Int64 returns an integer attribute.
func (n *Node) Int64(name string) int64 { return value[*pb.Attr_I](n, name, "an integer").GetI() }

// Int is Int64 for a size or an axis.
func (n *Node) Int(name string) int { return narrow(name, n.Int64(name)) }

func narrow(name string, x int64) int {
	if int64(int(x)) != x {
		fault.Raise(fault.ErrLimit, "the attribute %s is too large: %d", name, x)
	}
	return int(x)
}

// Float returns a float attribute.
func (n *Node) Float(name string) float64 {
	return float64(value[*pb.Attr_F](n, name, "a float").GetF())
}

// Bool returns a bool attribute.
func (n *Node) Bool(name string) bool { return value[*pb.Attr_B](n, name, "a bool").GetB() }

// Text returns a string attribute.
func (n *Node) Text(name string) string {
	return string(value[*pb.Attr_S](n, name, "a string").GetS())
}

// Choice returns a string attribute, and refuses one that is not among those supported.
func (n *Node) Choice(name string, supported ...string) string {
	text := n.Text(name)
	if !slices.Contains(supported, text) {
		n.Refuse("%s %q", name, text)
	}
	return text
}

// Type returns a type attribute.
func (n *Node) Type(name string) pb.DataType {
	return value[*pb.Attr_Type](n, name, "a type").GetType()
}

// DType returns a type attribute, and refuses one of which weft has no tensors.
func (n *Node) DType(name string) array.DType {
	t := n.Type(name)
	if !t.Supported() {
		n.Refuse("type %s", t.Name())
	}
	return t.DType()
}

// Shape returns a shape attribute.
func (n *Node) Shape(name string) *pb.Shape {
	return value[*pb.Attr_Shape](n, name, "a shape").GetShape()
}

// Tensor returns a tensor attribute.
func (n *Node) Tensor(name string) *pb.Tensor {
	return value[*pb.Attr_Tensor](n, name, "a tensor").GetTensor()
}

// Func returns a function attribute.
func (n *Node) Func(name string) *pb.FuncRef {
	return value[*pb.Attr_Func](n, name, "a function").GetFunc()
}

// List returns a list attribute. Some writers give an empty list no value at all.
func (n *Node) List(name string) *pb.Attr_List {
	if n.Get(name).GetValue() == nil {
		return nil
	}
	return value[*pb.Attr_List_](n, name, "a list").GetList()
}

// Ints returns a list of integers.
func (n *Node) Ints(name string) []int {
	var ints []int
	for _, x := range n.List(name).GetI() {
		ints = append(ints, narrow(name, x))
	}
	return ints
}

// Texts returns a list of strings.
func (n *Node) Texts(name string) []string {
	var texts []string
	for _, text := range n.List(name).GetS() {
		texts = append(texts, string(text))
	}
	return texts
}

// Ignore declares that these attributes have no bearing on the results.
func (n *Node) Ignore(names ...string) {
	for _, name := range names {
		n.read[name] = true
	}
}

// Refuse raises the fault for something that weft does not implement, such as `mode "cubic"`.
func (n *Node) Refuse(format string, args ...any) { fault.Raise(fault.ErrUnsupported, format, args...) }

// Unread lists the attributes, of the node or its definition, that nothing has accounted for.
func (n *Node) Unread() []string {
	names := slices.Collect(maps.Keys(n.GetAttr()))
	var declared map[string]Attribute
	if n.Def != nil {
		declared = n.Def.Attrs
	}
	names = slices.DeleteFunc(slices.AppendSeq(names, maps.Keys(declared)), func(name string) bool {
		return n.read[name] || declared[name].Implied || strings.HasPrefix(name, "_")
	})
	slices.Sort(names)
	return slices.Compact(names)
}

// RefuseUnread refuses an unread attribute that does not have its default.
func (n *Node) RefuseUnread() {
	for _, name := range n.Unread() {
		if attr := n.GetAttr()[name]; attr != nil && (n.Def == nil || !proto.Equal(attr, n.Def.Attrs[name].Default)) {
			n.Refuse("attribute %s", name)
		}
	}
}

// count is the number of tensors in an argument.
func (n *Node) count(arg Argument) int {
	if arg.Count == "" {
		return 1
	}
	attr := n.Get(arg.Count)
	count := attr.GetI() + int64(len(attr.GetList().GetType()))
	if count < 0 || count > limit.Nodes {
		fault.Raise(fault.ErrInvalid, "the attribute %s is out of range: %d", arg.Count, count)
	}
	return int(count)
}

func (n *Node) total(args []Argument) (total int) {
	for _, arg := range args {
		total += n.count(arg)
	}
	return total
}

// NumInputs is the number of data inputs that the definition asks for.
func (n *Node) NumInputs() int { return n.total(n.Def.Inputs) }

// NumOutputs is the number of outputs that the definition gives.
func (n *Node) NumOutputs() int { return n.total(n.Def.Outputs) }

// Output is the position, among all outputs, of what a function's body calls node:name:i.
func (n *Node) Output(name string, i int) (position int, ok bool) {
	for _, arg := range n.Def.Outputs {
		if arg.Name == name {
			return position + i, i >= 0 && i < n.count(arg)
		}
		position += n.count(arg)
	}
	return 0, false
}
