// Package variables lowers the ops that read and write TensorFlow's variables. Resource
// variables and TF1's reference variables differ only in the names of their ops.
package variables

import (
	"slices"

	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/front/model"
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/load/dataflow"
	"github.com/weft/weft/internal/load/tensorflow/node"
	"github.com/weft/weft/internal/load/tensorflow/numeric"
	"github.com/weft/weft/internal/load/tensorflow/tpu"
)

// Op is an op whose first inputs are variables.
type Op struct {
	Rule      node.Rule
	Variables int
	Writes    bool
	Open      int // as in dataflow.Node
	// Refers says that its one output, which the rule leaves out, is its first input: a reference.
	Refers bool
}

// Ops lists the ops by name.
func Ops() map[string]Op {
	ops := map[string]Op{}
	for name, rule := range (node.Table{
		"ReadVariableOp": read, "VarIsInitializedOp": isInitialized, "IsVariableInitialized": isInitialized,
		"VariableShape": shape, "LookupTableSize": tableSize, "LookupTableSizeV2": tableSize, "ReadVariableXlaSplitND": readTiles,
	}) {
		ops[name] = Op{Rule: rule, Variables: 1}
	}
	for name, rule := range (node.Table{"ResourceGather": gather, "ResourceGatherNd": gatherNd, "LookupTableFind": find, "LookupTableFindV2": find}) {
		ops[name] = Op{Rule: rule, Variables: 1, Open: dataflow.AllOpen}
	}
	for name, rule := range (node.Table{
		"CountUpTo": countUp, "ResourceCountUpTo": countUp, "RngReadAndSkip": skipRandom, "RngSkip": skipRandom, "StatefulRandomBinomial": drawBinomial,
		"InitializeTable": fillTable, "InitializeTableV2": fillTable, "LookupTableImport": fillTable, "LookupTableImportV2": fillTable,
	}) {
		ops[name] = Op{Rule: rule, Variables: 1, Writes: true}
	}
	writer := func(resource, reference string, variables int, rule node.Rule) {
		quiet := func(n *node.Node) dataflow.Lowering {
			n.Ignore("use_locking")
			return keepingGradients(rule(n), variables)
		}
		ops[resource] = Op{Rule: quiet, Variables: variables, Writes: true}
		if reference != "" {
			ops[reference] = Op{Rule: quiet, Variables: variables, Writes: true, Refers: true}
		}
	}
	writer("AssignVariableOp", "Assign", 1, assign)
	writer("AssignVariableXlaConcatND", "", 1, assignTiles)
	writer("AssignAddVariableOp", "AssignAdd", 1, combine(ir.Add))
	writer("AssignSubVariableOp", "AssignSub", 1, combine(ir.Sub))
	writer("ResourceStridedSliceAssign", "StridedSliceAssign", 1, updateAs("TensorStridedSliceUpdate"))
	for suffix, kind := range map[string]ir.Kind{"Update": 0, "Add": ir.Add, "Sub": ir.Sub, "Mul": ir.Mul, "Div": ir.Div, "Min": ir.Min, "Max": ir.Max} {
		writer("ResourceScatter"+suffix, "Scatter"+suffix, 1, scatter(kind))
		if kind != ir.Mul && kind != ir.Div {
			writer("ResourceScatterNd"+suffix, "ScatterNd"+suffix, 1, updateAs("TensorScatter"+suffix))
		}
	}
	for name, o := range optimizers {
		for _, form := range []string{"Apply", "SparseApply"} {
			reference := form + name
			if node.Lookup(reference) == nil {
				reference = ""
			}
			if node.Lookup("Resource"+form+name) != nil {
				writer("Resource"+form+name, reference, o.variables, o.rule)
			}
		}
	}
	return ops
}

// keepingGradients is for an op that writes its first n inputs. In TensorFlow no gradient
// passes through a write, and every read counts for the variable's own gradient.
func keepingGradients(lower dataflow.Lowering, n int) dataflow.Lowering {
	return func(c *dataflow.Context) {
		before := ir.Each(ir.Axes(n), func(i int) dataflow.Value { return c.Load(variable(c, i)) })
		lower(c)
		for i, old := range before {
			v := variable(c, i)
			switch x, initialized := old.(*ir.Value); {
			case !initialized:
				c.Write(v, c.Stop(c.Read(v)))
			case c.Read(v) != x: // An optimiser may leave one of its variables as it is.
				c.Write(v, c.Like(c.Read(v), x))
			}
		}
	}
}

func variable(c *dataflow.Context, i int) *model.Variable {
	v, ok := c.Value(i).(*model.Variable)
	if !ok {
		c.Invalid("input %d is not a variable", i)
	}
	return v
}

// Read lowers the reading of the variable that is the first input.
func Read(c *dataflow.Context) { c.Return(c.Read(variable(c, 0))) }

// current gives the value of the variable, and then the other inputs.
func current(c *dataflow.Context) []*ir.Value {
	return slices.Concat([]*ir.Value{c.Read(variable(c, 0))}, dataflow.Tensors(c.Values()[1:]))
}

func read(n *node.Node) dataflow.Lowering {
	n.DType("dtype")
	return Read
}

func isInitialized(*node.Node) dataflow.Lowering {
	return func(c *dataflow.Context) {
		if c.Initialized(variable(c, 0)) {
			c.Return(c.Scalar(array.Bool, 1))
		} else {
			c.Return(c.Scalar(array.Bool, 0))
		}
	}
}

func shape(n *node.Node) dataflow.Lowering {
	dtype := n.DType("out_type")
	return func(c *dataflow.Context) { c.Return(numeric.ShapeOf(c, dtype, current(c)[0])) }
}

func gather(n *node.Node) dataflow.Lowering {
	n.DType("dtype")
	n.Ignore("validate_indices") // TensorFlow checks them whatever it says
	lower, axis := numeric.As(n, "GatherV2"), n.Int64("batch_dims")
	return func(c *dataflow.Context) {
		first := axis
		if first < 0 {
			first += int64(c.In(1).Rank())
		}
		c.Return(lower(c, append(current(c), c.Integer(array.Int32, first))...)...)
	}
}

func gatherNd(n *node.Node) dataflow.Lowering {
	n.DType("dtype")
	lower := numeric.As(n, "GatherNd")
	return func(c *dataflow.Context) { c.Return(lower(c, current(c)...)...) }
}

func assign(n *node.Node) dataflow.Lowering {
	n.Ignore("validate_shape") // a variable never changes its shape here
	return func(c *dataflow.Context) { c.Write(variable(c, 0), c.In(1)) }
}

func readTiles(n *node.Node) dataflow.Lowering {
	n.DType("T")
	split := tpu.Splitter(n)
	return func(c *dataflow.Context) { c.Return(split(c, current(c)[0])...) }
}

func assignTiles(n *node.Node) dataflow.Lowering {
	join := tpu.Joiner(n)
	return func(c *dataflow.Context) { c.Write(variable(c, 0), join(c, dataflow.Tensors(c.Values()[1:]))) }
}

func combine(kind ir.Kind) node.Rule {
	return func(*node.Node) dataflow.Lowering {
		return func(c *dataflow.Context) { c.Write(variable(c, 0), c.Apply(kind, current(c)...)) }
	}
}

// updateAs is the rule for an op that does to a variable what a numeric op does to a tensor.
func updateAs(op string) node.Rule {
	return func(n *node.Node) dataflow.Lowering {
		lower := numeric.As(n, op)
		return func(c *dataflow.Context) { c.Write(variable(c, 0), lower(c, current(c)...)[0]) }
	}
}

func scatter(kind ir.Kind) node.Rule {
	return func(*node.Node) dataflow.Lowering {
		return func(c *dataflow.Context) {
			c.Write(variable(c, 0), numeric.ScatterRows(c, kind, current(c)[0], c.In(1), c.In(2)))
		}
	}
}

func countUp(n *node.Node) dataflow.Lowering {
	n.Ignore("T")
	limit := n.Int64("limit")
	return func(c *dataflow.Context) {
		count := current(c)[0]
		c.Check(c.Lt(count, c.Integer(count.DType, limit)), "reached the limit of %d", limit)
		c.Write(variable(c, 0), c.Add(count, 1))
		c.Return(count)
	}
}
