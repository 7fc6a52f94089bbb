// Package numeric lowers TensorFlow's pure numeric ops to the IR.
//
// Results are those of TensorFlow's CPU kernels, and an index that they refuse is refused here.
// A rule reads a node's attributes at load, and gives a function of the inputs alone.
package numeric

import (
	"maps"
	"slices"
	"strings"

	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/base/fault"
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/ir/compose"
	"github.com/weft/weft/internal/ir/open"
	"github.com/weft/weft/internal/load/dataflow"
	"github.com/weft/weft/internal/load/tensorflow/node"
	"github.com/weft/weft/internal/load/tensorflow/pb"
)

type (
	value  = *ir.Value
	values = []*ir.Value
	// single lowers an op that has one output, and several any op.
	single  = func(s site, in values) value
	several = func(s site, in values) values
)

// site is one lowering of one node.
type site struct {
	calc
	c *dataflow.Context
}

func at(c *dataflow.Context) site { return site{calc{c.Builder}, c} }

var rules = map[string]func(n *node.Node) several{}

// defineSeveral gives one rule to ops whose names are separated by spaces.
func defineSeveral(names string, rule func(n *node.Node) several) {
	for name := range strings.FieldsSeq(names) {
		rules[name] = rule
	}
}

func define(names string, rule func(n *node.Node) single) {
	defineSeveral(names, func(n *node.Node) several {
		lower := rule(n)
		return func(s site, in values) values { return values{lower(s, in)} }
	})
}

// plain and plainSeveral define ops that have no attribute to read.
func plain(names string, lower single) { define(names, func(*node.Node) single { return lower }) }

func plainSeveral(names string, lower several) {
	defineSeveral(names, func(*node.Node) several { return lower })
}

// typed defines an op whose result is converted to the type that an attribute names.
func typed(names, attr string, lower single) {
	define(names, func(n *node.Node) single {
		dtype := n.DType(attr)
		return func(s site, in values) value { return s.Convert(lower(s, in), dtype) }
	})
}

// Rules returns the rule for each op. Nodes are checked against their op's definition.
func Rules() node.Table {
	table := node.Table{}
	for name, rule := range rules {
		table[name] = func(n *node.Node) dataflow.Lowering {
			refuseOtherTypes(n)
			lower, inputs := withGradient(n, rule(n)), n.NumInputs()
			n.RefuseUnread()
			return func(c *dataflow.Context) {
				if c.NumIn() != inputs && c.NumIn() != inputs-Unread(name) {
					c.Invalid("takes %d inputs, not %d", inputs, c.NumIn())
				}
				c.Return(lower(at(c), c.Ins())...)
			}
		}
	}
	return table
}

// Unread counts the last inputs of an op that its rule has no use for. They need not be computed.
// The gradient of a batch norm takes cuDNN's scratch space, a dummy scalar on a CPU, which pfor reshapes as if it had rows.
func Unread(op string) int {
	if op == "FusedBatchNormGradV3" {
		return 1
	}
	return 0
}

// refuseOtherTypes refuses a node that works on variants or quantised numbers.
func refuseOtherTypes(n *node.Node) {
	for _, name := range slices.Sorted(maps.Keys(n.GetAttr())) {
		if _, isType := n.GetAttr()[name].GetValue().(*pb.Attr_Type); isType && n.Def.Attrs[name].Implied {
			n.DType(name)
		}
	}
}

// Func is the lowering of an op, on any values.
type Func func(c *dataflow.Context, in ...*ir.Value) []*ir.Value

// As returns the lowering of op, with n's attributes and op's defaults.
func As(n *node.Node, op string) Func {
	lower := rules[op](n.As(op))
	return func(c *dataflow.Context, in ...*ir.Value) []*ir.Value { return lower(at(c), in) }
}

// flag reads a Bool attribute that only some of a rule's ops have. It is false for the others.
func flag(n *node.Node, name string) bool { return n.Defines(name) && n.Bool(name) }

// require reports bad attributes, shapes or constants.
func require(ok bool, format string, args ...any) {
	if !ok {
		fault.Raise(fault.ErrInvalid, format, args...)
	}
}

func requireRank(x value, rank int, what string) {
	require(x.Rank() == rank, "%s must have rank %d, not shape %v", what, rank, x.Shape)
}

func requireShape(x value, shape []int, what string) {
	require(slices.Equal(x.Shape, shape), "%s must have shape %v, not %v", what, shape, x.Shape)
}

// scalar takes the one element of x.
func (s site) scalar(x value) value {
	require(x.Len() == 1, "needs a scalar, not shape %v", x.Shape)
	return s.Reshape(x)
}

// int and ints give elements now. They cut the program if those depend on data.
func (s site) int(x value) int { return s.c.Int(s.scalar(x)) }

func (s site) ints(x value) []int {
	compose.Require(x.DType, array.Integer)
	return s.c.Ints(x)
}

func (s site) axis(x value, rank int) int { return compose.Axis(s.int(x), rank) }

// sizes reads a shape, or a list of counts.
func (s site) sizes(x value) []int {
	require(x.Rank() <= 1, "a shape must be a vector, not of shape %v", x.Shape)
	return validShape(s.ints(x))
}

func validShape(shape []int) []int {
	if err := array.Of(array.Bool, shape...).Check(); err != nil {
		require(slices.Min(shape) >= 0, "the sizes %v must not be negative", shape)
		panic(err)
	}
	return shape
}

// count reads a scalar that is not negative.
func (s site) count(x value) int { return s.sizes(s.scalar(x))[0] }

// once keeps costly values across a cut, after which the lowering starts again.
func (s site) once(compute func() values) values {
	return dataflow.Tensors(s.c.Once(func() []dataflow.Value { return dataflow.Values(compute()) }))
}

// checkIndices fails at run time unless all indices are from 0 to n-1, and names one that is not.
func (s site) checkIndices(what string, indices value, n int) {
	s.checkWithin(what, indices, open.Const(n))
}

// checkWithin is checkIndices for a length that may be open.
func (s site) checkWithin(what string, indices value, n open.Size) {
	compose.Require(indices.DType, array.Integer)
	if indices.Len() == 0 {
		return
	}
	worst := s.index(indices)
	if worst.Rank() > 0 {
		least := s.all(ir.Min, worst)
		worst = s.Where(s.Lt(least, 0), least, s.all(ir.Max, worst))
	}
	limit := s.limit(n, worst)
	ok := s.within(worst, limit)
	if s.Lengths().IsComputed(indices) { // There may be none.
		ok = s.Or(ok, s.Eq(s.Count(array.Int64, indices, ir.Axes(indices.Rank())), 0))
	}
	s.c.Check(ok, what+" %v is not in [0, %v)", worst, limit)
}
