// Package textual lowers TensorFlow's ops that run in Go: those on strings, records and image files, and the CTC decoders.
//
// A rule prepares a step from a node's attributes, and describes the step's results. The kernels are below internal/run/text.
package textual

import (
	"maps"
	"slices"
	"strings"

	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/base/fault"
	"github.com/weft/weft/internal/base/limit"
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/ir/open"
	"github.com/weft/weft/internal/load/dataflow"
	"github.com/weft/weft/internal/load/tensorflow/node"
	"github.com/weft/weft/internal/load/tensorflow/pb"
	"github.com/weft/weft/internal/run/text"
)

type (
	value  = *ir.Value
	values = []*ir.Value
	// lowering computes a node's outputs. It follows the open lengths of all inputs.
	lowering = func(s site, in values) values
	rule     = func(n source) lowering
)

// source is a node, with those of its inputs that are known at load.
type source struct {
	*node.Node
	constants []*array.Array
}

// site is one lowering of one node.
type site struct{ *dataflow.Context }

var (
	rules = map[string]rule{}
	// overloads take the place of a numeric op's rule if its type is string.
	overloads = map[string]rule{}
)

// define gives one rule to ops whose names are separated by spaces.
func define(table map[string]rule, names string, r rule) {
	for name := range strings.FieldsSeq(names) {
		table[name] = r
	}
}

// Ops lists the ops that only this package lowers.
func Ops() []string { return slices.Collect(maps.Keys(rules)) }

func ruleFor(n *node.Node) rule {
	if r := overloads[n.GetOp()]; r != nil && n.GetAttr()["T"].GetType() == pb.DataType_DT_STRING {
		return r
	}
	return rules[n.GetOp()]
}

// Lowers reports whether a node is for this package.
func Lowers(n *node.Node) bool { return ruleFor(n) != nil }

// Lower reads a node as a node.Rule does. Constants has an element for each input, which is nil unless that is a constant.
func Lower(n *node.Node, constants []*array.Array) dataflow.Lowering {
	require(len(constants) == n.NumInputs(), "it takes %d inputs, not %d", n.NumInputs(), len(constants))
	lower := ruleFor(n)(source{n, constants})
	n.RefuseUnread()
	return func(c *dataflow.Context) { c.Return(lower(site{c}, c.Ins())...) }
}

func require(ok bool, format string, args ...any) {
	if !ok {
		fault.Raise(fault.ErrInvalid, format, args...)
	}
}

// constant gives an input that the kernel holds as an attribute.
func (n source) constant(i int, class array.Class, what string) *array.Array {
	if n.constants[i] == nil {
		n.Refuse("%s must be constant", what)
	}
	require(n.constants[i].DType.Is(class), "%s cannot be of type %v", what, n.constants[i].DType)
	return n.constants[i]
}

// integer reads an attribute that is the type of integers.
func (n source) integer(name string) array.DType { return integer(n.Type(name)) }

func integer(t pb.DataType) array.DType {
	require(t.DType().Is(array.Integer), "it needs a type of integers, not %s", t.Name())
	return t.DType()
}

const anyRank = -1

// want checks an input, since kernels do not.
func want(x value, class array.Class, rank int) value {
	require(x.DType.Is(class), "an input cannot be of type %v", x.DType)
	require(rank == anyRank || x.Rank() == rank, "an input must have rank %d, not shape %v", rank, x.Shape)
	return x
}

// single checks a string that is a scalar.
func (s site) single(x value) value {
	s.Fix(x, ir.Axes(x.Rank())...)
	require(x.Len() == 1, "it needs one string, not shape %v", x.Shape)
	return s.Reshape(want(x, array.Text, anyRank))
}

// elementwise lowers an op that gives an element for each string of its first input. Any others are single strings.
func elementwise(op text.Op, dtype array.DType) lowering {
	step := text.Must(op)
	return func(s site, in values) values {
		x := want(in[0], array.Text, anyRank)
		return s.Step(step, append(values{x}, ir.Each(in[1:], s.single)...), dataflow.Like(dtype, x))
	}
}

// found is the number of things that a step finds in so many strings.
func found(index, strings int) dataflow.Unknown {
	return dataflow.Found(index, max(strings, 1)*limit.TokensPerString)
}

// sparse describes what tfops.Sparse gives.
func sparse(dtype array.DType, entries dataflow.Unknown, sizes ...dataflow.Unknown) []dataflow.Result {
	results := []dataflow.Result{dataflow.Gives(array.Int64, entries, len(sizes)+1), dataflow.Gives(dtype, entries)}
	for _, size := range sizes {
		results = append(results, dataflow.Gives(array.Bool, size))
	}
	return results
}

// sparse makes indices, values and a shape of what tfops.Sparse gives.
func (s site) sparse(rows open.Size, given values) values {
	shape := []open.Size{rows}
	for _, axis := range given[2:] {
		shape = append(shape, s.Dim(axis, 0))
	}
	return values{given[0], given[1], s.Lengths().Vector(array.Int64, shape)}
}

// splits describes the splits of so many rows.
func splits(dtype array.DType, rows open.Size) dataflow.Result {
	return dataflow.Gives(dtype, rows.Plus(open.Const(1)))
}

// rowsOf counts the rows that splits divide.
func (s site) rowsOf(splits value) open.Size {
	require(want(splits, array.Signed, 1).Len() > 0, "the splits must not be empty")
	return s.Length(s.Dim(splits, 0).Minus(open.Const(1)))
}
