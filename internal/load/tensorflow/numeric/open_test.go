package numeric

import (
	"errors"
	"fmt"
	"slices"
	"testing"

	"github.com/weft/weft"
	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/bridge"
	"github.com/weft/weft/internal/front/model"
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/ir/open"
	"github.com/weft/weft/internal/load/dataflow"
	"github.com/weft/weft/internal/load/tensorflow/node"
)

func TestOpenOpsExist(t *testing.T) {
	for op := range opens {
		if !Has(op) {
			t.Errorf("%s is listed as open, but has no rule", op)
		}
	}
}

// The recorded shapes are short of their bounds, so a rule that takes a bound for a length gives other numbers.
func TestOpenOpsAgreeWithTensorFlow(t *testing.T) {
	for i, r := range recordings(t) {
		if Open(r.Op) == 0 {
			continue
		}
		t.Run(r.Op, func(t *testing.T) {
			t.Parallel()
			inputs := ir.Each(r.Inputs, stored.array)
			isSetting := func(a *array.Array) bool {
				return slices.Index(inputs, a) >= Open(r.Op) || a.Rank() == 0 && integers(a)
			}
			m, feeds, err := loadWith(r.node(t), inputs, isSetting, func(a *array.Array) array.Type {
				n := a.Rank()
				if i%3 == 0 { // Only the batch is open.
					n = min(n, 1)
				}
				return array.Type{DType: a.DType, Shape: slices.Concat(ir.Repeat(array.Open, n), a.Shape[n:])}
			})
			var outputs []*array.Array
			if err == nil {
				defer m.Close()
				outputs, err = call(m, feeds, r.Calls)
			}
			if err := r.check(outputs, err); err != nil {
				t.Error(err)
			}
		})
	}
}

// padded gives the recorded inputs lengths that only the running program knows, and padding after them.
// The outputs get their static shapes back, so that the model can be differentiated.
func padded(n *node.Node, inputs, outputs []*array.Array) (*weft.Model, map[string]weft.Tensor, error) {
	p, feeds := dataflow.Program{Graph: dataflow.NewGraph("main")}, map[string]weft.Tensor{"one": weft.Scalar(1.0)}
	p.Inputs = []model.Port{{Name: "one", Type: array.Of(array.Float64)}}
	refs := []dataflow.Ref{p.Graph.Param()}
	for i, a := range inputs {
		if hasNoGradient(a) {
			refs = append(refs, p.Graph.Const(a))
			continue
		}
		refs, p.Inputs = append(refs, p.Graph.Param()), append(p.Inputs, model.Port{Name: fmt.Sprint(i), Type: a.Type})
		feeds[fmt.Sprint(i)] = bridge.Tensor(a)
	}
	refs = p.Graph.Add(dataflow.Node{Inputs: refs, Outputs: len(inputs), Open: dataflow.AllOpen, Lower: func(c *dataflow.Context) {
		xs, lengths := c.Ins()[1:], c.Lengths()
		for i, x := range xs[:min(len(xs), Open(n.GetOp()))] {
			if !hasNoGradient(inputs[i]) && x.Rank() > 0 && x.Shape[0] > 0 { // Each has a bound of its own, and may have the length 1.
				rows := lengths.Count(c.Convert(c.Mul(c.In(0), x.Shape[0]), array.Int32), x.Shape[0]+2+i)
				xs[i] = lengths.Resize(x, ir.With(c.Dims(x), 0, rows))
			}
		}
		c.Return(xs...)
	}})
	refs = p.Graph.Add(dataflow.Node{Op: n.GetOp(), Inputs: refs, Outputs: len(outputs), Open: Open(n.GetOp()), Lower: allRules()[n.GetOp()](n)})
	for i, a := range outputs {
		p.Outputs = append(p.Outputs, model.Port{Name: fmt.Sprint(i), AnyRank: true})
		refs[i] = p.Graph.Add(dataflow.Node{Inputs: refs[i : i+1], Outputs: 1, Open: 1, Lower: func(c *dataflow.Context) {
			c.Return(at(c).conform(c.In(0), open.Consts(a.Shape...), "the output"))
		}})[0]
	}
	p.Graph.Return(refs...)
	source, err := dataflow.New(p)
	if err != nil {
		return nil, nil, err
	}
	m, err := bridge.NewModel(source)
	return m, feeds, err
}

func TestGradientsIgnorePadding(t *testing.T) {
	all, err := readFile("testdata/gradients.jsonl.gz")
	if err != nil {
		t.Fatal(err)
	}
	all = slices.DeleteFunc(all, func(r recording) bool { return Open(r.Op) == 0 })
	pinned, tried := 0, 0
	for i, r := range all {
		if i%3 != 0 { // An op has several recordings in a row.
			continue
		}
		tried++
		inputs := ir.Each(r.Inputs, stored.array)
		outputs, err := outputsOf(r.node(t), inputs, 1, hasNoGradient, weft.WithBackend(weft.Interpreter))
		if err != nil {
			t.Fatal(err)
		}
		m, feeds, err := padded(r.node(t), inputs, outputs)
		if err != nil {
			t.Fatal(err)
		}
		err = r.checkGradients(t, m, feeds)
		m.Close()
		if _, cut := errors.AsType[*model.NeedsCut](err); cut {
			pinned++
		} else if err != nil {
			t.Errorf("%s: %v", r.Op, err)
		}
	}
	if pinned > tried/8 {
		t.Errorf("%d of %d cases pin their first axis", pinned, tried)
	}
}
