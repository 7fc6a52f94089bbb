// Package rules lowers ONNX's ops, each as the model's opset defines it.
//
// A rule reads a node's attributes when the model is loaded, and returns the lowering that
// runs for each set of shapes. An attribute that the rule did not read is refused.
package rules

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"

	"github.com/weft/weft/internal/base/fault"
	"github.com/weft/weft/internal/load/dataflow"
	"github.com/weft/weft/internal/load/onnx/format"
)

// newestOpset is the last version of the default domain that the rules follow.
const newestOpset = 27

// microsoft is the domain of the fused ops that ONNX Runtime's optimisers write.
const microsoft = "com.microsoft"

// ml is the domain of classical machine learning, and newestML its last version that the rules follow.
const (
	ml       = "ai.onnx.ml"
	newestML = 5
)

type rule func(n *node) dataflow.Lowering

type definition struct {
	inputs int // at most
	rule   rule
}

const variadic = math.MaxInt

var table = map[string]map[string]definition{"": {}, microsoft: {}, ml: {}}

func define(op string, inputs int, r rule) { table[""][op] = definition{inputs, r} }

func defineFused(op string, inputs int, r rule) { table[microsoft][op] = definition{inputs, r} }

// defineML defines an op of ai.onnx.ml. Its rule must follow open lengths in all inputs: see opens.
func defineML(op string, inputs int, r rule) {
	table[ml][op], opens[ml+"."+op] = definition{inputs, r}, dataflow.AllOpen
}

// plain is the rule of an op that has no attributes.
func plain(lower dataflow.Lowering) rule { return func(*node) dataflow.Lowering { return lower } }

// oldestOpsets lists the ops whose earliest forms mean something else, with no attribute to show it.
var oldestOpsets = map[string]int{
	"BatchNormalization": 7, "Dropout": 7, "GRU": 7, "LSTM": 7, "PRelu": 7, "RNN": 7, "Selu": 6, "Split": 2, "Upsample": 7,
}

// Use is a node in its surroundings.
type Use struct {
	*format.Node
	Name       string
	Opset      int
	Attributes map[string]*format.Attribute
	// Encoded has an entry for each input, which is nil unless the input is the bytes of that weight.
	Encoded []*format.Tensor
	// Dims has an entry for each input, which is nil unless its shape follows from what the graph declares. See [Use.DeclaredDims].
	Dims [][]format.Dim
	// Maps has an entry for each input, which is nil unless the input stands for maps.
	Maps []*Maps
	// Subgraph translates the graph in an attribute.
	Subgraph func(attribute string) *dataflow.Graph
}

// Bound is the dataflow node for a use, without its inputs.
type Bound struct {
	dataflow.Node
	// Constant, unless nil, is what the node gives, and takes its place.
	Constant *format.Tensor
	// Maps is nil unless the node's output stands for maps.
	Maps *Maps
}

// Bind applies an op's rule. An unsupported node has no lowering; an invalid one raises a fault.
func Bind(use Use) Bound {
	n := &node{Use: use, read: map[string]bool{}}
	staged := dataflow.Node{Name: use.Name, Op: use.Op, Scope: use.Scope, Outputs: len(use.Outputs)}
	if use.Domain != "" {
		staged.Op = use.Domain + "." + use.Op
	}
	d, found := table[use.Domain][use.Op]
	if !found {
		return Bound{Node: staged}
	}
	lower, err := n.bind(d)
	failure, failed := errors.AsType[*fault.Error](err)
	switch {
	case !failed:
		staged.Lower, staged.Graphs, staged.Open = lower, n.graphs, opens[staged.Op]
		return Bound{staged, n.constant, n.maps}
	case errors.Is(err, fault.ErrUnsupported):
		staged.Refusal = failure.Message
		return Bound{Node: staged}
	}
	failure.Op = cmp.Or(failure.Op, fmt.Sprintf("%s %q", staged.Op, use.Name))
	panic(failure)
}

func (n *node) bind(d definition) (_ dataflow.Lowering, err error) {
	defer fault.Catch(&err)
	switch {
	case n.Opset == 0:
		invalid("the model names no opset for its domain")
	case n.Domain == "" && n.Opset > newestOpset:
		refuse("opset %d, which is newer than %d", n.Opset, newestOpset)
	case n.Domain == ml && n.Opset > newestML:
		refuse("opset %d, which is newer than %d", n.Opset, newestML)
	case n.Domain == "" && n.Opset < oldestOpsets[n.Op], n.Domain == microsoft && n.Opset > 1:
		refuse("opset %d", n.Opset)
	case len(n.Inputs) > d.inputs:
		refuse("%d inputs", len(n.Inputs))
	}
	lower := d.rule(n)
	for i, weight := range n.Encoded {
		if weight != nil && !slices.Contains(n.decoded, i) {
			refuse("element type %v", weight.Element)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(n.Attributes)) {
		if !n.read[name] {
			refuse("attribute %s in opset %d", name, n.Opset)
		}
	}
	return lower, nil
}

func invalid(format string, args ...any) { fault.Raise(fault.ErrInvalid, format, args...) }

func refuse(format string, args ...any) { fault.Raise(fault.ErrUnsupported, format, args...) }

func require(ok bool, format string, args ...any) {
	if !ok {
		invalid(format, args...)
	}
}
