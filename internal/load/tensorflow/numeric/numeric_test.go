package numeric

import (
	"bytes"
	"cmp"
	"compress/gzip"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"math/cmplx"
	"os"
	"slices"
	"strings"
	"sync"
	"testing"

	"google.golang.org/protobuf/proto"

	"github.com/weft/weft"
	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/base/fault"
	"github.com/weft/weft/internal/bridge"
	"github.com/weft/weft/internal/front/model"
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/load/dataflow"
	"github.com/weft/weft/internal/load/tensorflow/node"
	"github.com/weft/weft/internal/load/tensorflow/pb"
)

// A recording is one node, with what TensorFlow made of it. testdata/generate.py writes them.
type recording struct {
	Op              string
	Node            []byte
	Inputs, Outputs []stored
	Says            string // If TensorFlow refused the inputs, what our message must have.
	Calls           int
	Unsigned        bool
	ULPs            float64 // 0 for the usual tolerance, and -1 for none

	// A gradient is that of a loss, in which so many outputs take part, and their imaginary parts with this weight.
	Kept      int
	Imaginary float64
}

type stored struct {
	Type  pb.DataType
	Shape []int
	Data  []byte
}

func (s stored) array() *array.Array {
	a := array.New(array.Of(s.Type.DType(), s.Shape...))
	copy(a.Data, s.Data)
	return a
}

func (r recording) node(t *testing.T) *node.Node {
	t.Helper()
	n := &pb.Node{}
	if err := proto.Unmarshal(r.Node, n); err != nil {
		t.Fatal(err)
	}
	return node.New(n)
}

var readRecordings = sync.OnceValues(func() ([]recording, error) { return readFile("testdata/cases.jsonl.gz") })

func readFile(path string) (all []recording, _ error) {
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	text, err := gzip.NewReader(bytes.NewReader(data))
	if err != nil {
		return nil, err
	}
	for decoder := json.NewDecoder(text); decoder.More(); {
		var r recording
		if err := decoder.Decode(&r); err != nil {
			return nil, err
		}
		all = append(all, r)
	}
	return all, nil
}

func recordings(t *testing.T) []recording {
	t.Helper()
	all, err := readRecordings()
	if err != nil {
		t.Fatal(err)
	}
	return all
}

var allRules = sync.OnceValue(Rules)

// load makes a model of one node. The inputs that isConstant picks become constants.
func load(n *node.Node, inputs []*array.Array, isConstant func(*array.Array) bool, options ...weft.Option) (*weft.Model, map[string]weft.Tensor, error) {
	return loadWith(n, inputs, isConstant, func(a *array.Array) array.Type { return a.Type }, options...)
}

// loadWith is load with the type that each input is declared to have.
func loadWith(n *node.Node, inputs []*array.Array, isConstant func(*array.Array) bool, declared func(*array.Array) array.Type,
	options ...weft.Option,
) (_ *weft.Model, _ map[string]weft.Tensor, err error) {
	defer fault.Catch(&err)
	p, feeds := dataflow.Program{Graph: dataflow.NewGraph("main")}, map[string]weft.Tensor{}
	var refs []dataflow.Ref
	for i, a := range inputs {
		if isConstant(a) {
			refs = append(refs, p.Graph.Const(a))
			continue
		}
		refs, p.Inputs = append(refs, p.Graph.Param()), append(p.Inputs, model.Port{Name: fmt.Sprint(i), Type: declared(a)})
		feeds[fmt.Sprint(i)] = bridge.Tensor(a)
	}
	outputs := p.Graph.Add(dataflow.Node{
		Name: n.GetName(), Op: n.GetOp(), Inputs: refs, Outputs: n.NumOutputs(), Lower: allRules()[n.GetOp()](n), Open: Open(n.GetOp()),
	})
	for i := range outputs {
		p.Outputs = append(p.Outputs, model.Port{Name: fmt.Sprint(i), AnyRank: true})
	}
	p.Graph.Return(outputs...)
	source, err := dataflow.New(p)
	if err != nil {
		return nil, nil, err
	}
	m, err := bridge.NewModel(source, options...)
	if err != nil {
		return nil, nil, err
	}
	return m, feeds, nil
}

func none(*array.Array) bool { return false }

func integers(a *array.Array) bool { return a.DType.Is(array.Integer) }

func outputsOf(n *node.Node, inputs []*array.Array, calls int, isConstant func(*array.Array) bool, options ...weft.Option) (outputs []*array.Array, err error) {
	m, feeds, err := load(n, inputs, isConstant, options...)
	if err != nil {
		return nil, err
	}
	defer m.Close()
	return call(m, feeds, calls)
}

func call(m *weft.Model, feeds map[string]weft.Tensor, calls int) (outputs []*array.Array, err error) {
	var results map[string]weft.Tensor
	for range max(calls, 1) {
		if results, err = m.Call(context.Background(), feeds); err != nil {
			return nil, err
		}
	}
	outputs = make([]*array.Array, len(results))
	for i := range outputs {
		if outputs[i], err = bridge.Array(results[fmt.Sprint(i)]); err != nil {
			return nil, err
		}
	}
	return outputs, nil
}

// difference allows an error of some units in the last place of an element, or of the typical size of the others.
func difference(got, want *array.Array, r recording) error {
	if !got.Equal(want.Type) {
		return fmt.Errorf("got %v, want %v", got.Type, want.Type)
	}
	tolerance := map[array.DType]float64{array.Float16: 0x1p-10 / 16, array.BFloat16: 0x1p-7 / 16, array.Float32: 0x1p-23, array.Float64: 0x1p-52}[want.DType.Real()]
	tolerance *= max(cmp.Or(r.ULPs, 32), 0)
	sizes := []float64{0}
	for i := range want.Len() {
		if size := cmplx.Abs(want.Complex(i)); size > 0 && !math.IsInf(size, 0) {
			sizes = append(sizes, size)
		}
	}
	slices.Sort(sizes)
	for i := range want.Len() {
		g, w := got.Complex(i), want.Complex(i)
		if r.Unsigned {
			g, w = complex(cmplx.Abs(g), 0), complex(cmplx.Abs(w), 0)
		}
		ok := g == w || cmplx.IsNaN(g) && cmplx.IsNaN(w) || !cmplx.IsInf(w) && cmplx.Abs(g-w) <= tolerance*max(cmplx.Abs(w), sizes[len(sizes)/2])
		if !ok || !want.DType.Is(array.Inexact) && got.Bits(i) != want.Bits(i) {
			return fmt.Errorf("element %d of %v is %v, want %v", i, want.Type, g, w)
		}
	}
	return nil
}

func (r recording) check(got []*array.Array, err error) error {
	if r.Says != "" {
		if err == nil || errors.Is(err, fault.ErrInternal) || !strings.Contains(err.Error(), r.Says) {
			return fmt.Errorf("the error is %q, and should say %q", fmt.Sprint(err), r.Says)
		}
		return nil
	}
	if err != nil {
		return err
	}
	for i, want := range r.Outputs {
		if err := difference(got[i], want.array(), r); err != nil {
			return fmt.Errorf("output %d: %w", i, err)
		}
	}
	return nil
}

// Indices and axes take other paths when they are constants, so each case runs both ways.
func TestOpsAgreeWithTensorFlow(t *testing.T) {
	for _, r := range recordings(t) {
		t.Run(r.Op, func(t *testing.T) {
			t.Parallel()
			inputs := ir.Each(r.Inputs, stored.array)
			if err := r.check(outputsOf(r.node(t), inputs, r.Calls, none)); err != nil {
				t.Errorf("with all inputs fed: %v", err)
			}
			if err := r.check(outputsOf(r.node(t), inputs, r.Calls, integers, weft.WithBackend(weft.Interpreter))); err != nil {
				t.Errorf("interpreted, with constant integers: %v", err)
			}
		})
	}
}
