package tensorflow_test

import (
	"errors"
	"fmt"
	"io/fs"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/weft/weft"
	"github.com/weft/weft/internal/bridge"
	"github.com/weft/weft/tensorflow"
)

// node spells a node of float32. A part is an input, or "key=value" for an attribute.
func node(name, op string, parts ...string) string {
	text := fmt.Sprintf("node { name: %q op: %q", name, op)
	for _, part := range parts {
		if key, value, isAttr := strings.Cut(part, "="); isAttr {
			text += fmt.Sprintf(" attr { key: %q value { %s } }", key, value)
		} else {
			text += fmt.Sprintf(" input: %q", part)
		}
	}
	return text + " }\n"
}

const (
	floats   = "T=type: DT_FLOAT"
	ofFloats = "dtype=type: DT_FLOAT"
	oneFloat = "=list { type: DT_FLOAT }"
)

func input(name string) string { return node(name, "Placeholder", ofFloats) }

func constant(name, tensor string) string {
	return node(name, "Const", ofFloats, "value=tensor { "+tensor+" }")
}

// function spells a function from x to one result.
func function(name, result string, nodes ...string) string {
	body := strings.ReplaceAll(strings.Join(nodes, ""), "node {", "node_def {")
	return fmt.Sprintf(`function { signature { name: %q input_arg { name: "x" } output_arg { name: "y" } } %s ret { key: "y" value: %q } }`, name, body, result)
}

func call(name, callee, arg string) string {
	return node(name, "PartitionedCall", arg, "Tin"+oneFloat, "Tout"+oneFloat, `f=func { name: "`+callee+`" }`)
}

func loadText(text string, options ...weft.Option) (*weft.Model, error) {
	return tensorflow.LoadFS(fstest.MapFS{"g.pbtxt": {Data: []byte(text)}}, "g.pbtxt", options...)
}

func run(t *testing.T, text string, in named, options ...weft.Option) (named, error) {
	t.Helper()
	model, err := loadText(text, options...)
	if err != nil {
		return nil, err
	}
	defer model.Close()
	return model.Call(t.Context(), in)
}

func number(x float32) weft.Tensor { return weft.Scalar(x) }

func TestAnyTensorCanBeFed(t *testing.T) {
	text := input("x") + node("s", "Mystery", "x") + node("u", "Unique", "s", floats) + node("d", "AddV2", "u", "u:0", floats)
	out := must(run(t, text, named{"u": number(3)}, tensorflow.WithFeeds("u"), tensorflow.WithFetches("d", "d:0", "u")))
	for name, want := range map[string]float32{"d": 6, "d:0": 6, "u": 3} {
		wantClose(t, name, out[name], number(want))
	}
}

func TestPlaceholderWithDefault(t *testing.T) {
	model := must(tensorflow.Load("testdata/scale.pbtxt", tensorflow.WithFetches("y")))
	defer model.Close()
	wantClose(t, "y", must(model.Call(t.Context(), named{"x": number(3), "gain": number(5)}))["y"], number(15))
}

func TestLastValueFillsConstant(t *testing.T) {
	text := constant("c", "dtype: DT_FLOAT tensor_shape { dim { size: 2 } dim { size: 2 } } float_val: [1, 7]")
	wantClose(t, "c", must(run(t, text, nil, tensorflow.WithFetches("c")))["c"], weft.From([]float32{1, 7, 7, 7}, 2, 2))
}

func TestFetchedTargetRunsOnEachCall(t *testing.T) {
	text := node("v", "VariableV2", ofFloats, "shape=shape {}") + constant("one", "dtype: DT_FLOAT float_val: 1") +
		node("start", "Assign", "v", "one") + node("add", "AssignAdd", "v", "one") + node("train", "NoOp", "^add")
	model := must(loadText(text, tensorflow.WithFetches("train"), tensorflow.WithInit("start")))
	defer model.Close()
	must(model.Call(t.Context(), nil))
	must(model.Call(t.Context(), nil))
	wantClose(t, "v", model.Vars()["v"].Value(), number(3))

	_, err := run(t, text, nil, tensorflow.WithFetches("add"))
	wantError(t, err, weft.ErrInvalid, `"v" is not initialised`)
}

func TestChecks(t *testing.T) {
	text := input("x") + constant("zero", "dtype: DT_FLOAT") + node("positive", "Greater", "x", "zero") +
		constant("why", `dtype: DT_STRING string_val: "not 100% sure of"`) + node("spelt", "AsString", "x") +
		node("assert", "Assert", "positive", "why", "x", "spelt", "T=list { type: [DT_STRING, DT_FLOAT, DT_STRING] }") +
		node("asserted", "Identity", "x", "^assert") + node("log", "Log", "x") + node("checked", "CheckNumerics", "log", `message=s: "the log"`) +
		node("switch", "Switch", "x", "positive")
	for fetch, says := range map[string]string{"asserted": "not 100% sure of -2", "checked": "the log", "switch:1": "did not run"} {
		wantClose(t, fetch, must(run(t, text, named{"x": number(1)}, tensorflow.WithFetches(fetch)))[fetch], number(map[bool]float32{false: 1}[fetch == "checked"]))
		_, err := run(t, text, named{"x": number(-2)}, tensorflow.WithFetches(fetch))
		wantError(t, err, weft.ErrAssertion, says)
	}
}

func TestSwitchOfManyWays(t *testing.T) {
	text := input("x") + node("i", "Placeholder", "dtype=type: DT_INT32") + node("s", "_SwitchN", "x", "i", "num_outs=i: 3") +
		node("neg", "Neg", "s:0") + node("square", "Square", "s:2") + node("y", "Merge", "square", "neg", "s:1", "N=i: 3")
	for i, want := range map[int32]struct {
		y     float32
		input int32
	}{0: {-3, 1}, 1: {3, 2}, 2: {9, 0}, -1: {9, 0}} {
		out := must(run(t, text, named{"x": number(3), "i": weft.Scalar(i)}, tensorflow.WithFetches("y", "y:1")))
		wantClose(t, "y", out["y"], number(want.y))
		wantClose(t, "its input", out["y:1"], weft.Scalar(want.input))
	}
}

func TestUnsupportedOpsAreListedAtOnce(t *testing.T) {
	text := input("x") + node("a", "Mystery", "x") + node("effect", "Telemetry", "x") + node("unused", "Idle", "x") +
		node("b", "Relu", "a", "^effect", "novel=i: 1") + call("y", "f", "b") +
		"library {" + function("f", "inner:out:0", node("inner", "Enigma", "x")) + "}"
	_, err := loadText(text, tensorflow.WithFetches("y"))
	wantError(t, err, weft.ErrUnsupported, `Mystery at "a"`, `Telemetry at "effect"`, `Enigma at "inner"`, `Relu (attribute novel) at "b"`)
	if strings.Contains(err.Error(), "Idle") {
		t.Errorf("it lists a node that is not needed: %v", err)
	}
	_, err = loadText(node("y", "Placeholder", "dtype=type: DT_QINT8"), tensorflow.WithFetches("y"))
	wantError(t, err, weft.ErrUnsupported, `an input (type qint8) at "y"`, "a result")
}

func TestMalformedGraphs(t *testing.T) {
	x := input("x")
	for says, text := range map[string]string{
		`no node "y": did you mean "scope/y"?`: node("scope/y", "NoOp"),
		`no node "absent"`:                     node("y", "Neg", "absent"),
		"has no output 1":                      x + node("y", "Neg", "x:1"),
		"takes 2 inputs, not 1":                x + node("y", "AddV2", "x"),
		`two nodes are named "x"`:              x + x,
		"depends on itself":                    node("y", "Neg", "z") + node("z", "Neg", "y"),
		`no function "f"`:                      x + call("y", "f", "x"),
		"recursion is not supported: f calls g calls f": x + call("y", "f", "x") + "library {" +
			function("f", "c:output:0", call("c", "g", "x")) + function("g", "c:output:0", call("c", "f", "x")) + "}",
		"needs one LoopCond": x + node("y", "Enter", "x", `frame_name=s: "loop"`),
		"holds 1 bytes":      constant("y", `dtype: DT_FLOAT tensor_shape { dim { size: 100000000 } } tensor_content: "a"`),
	} {
		_, err := loadText(text, tensorflow.WithFetches("y"))
		wantError(t, err, weft.ErrInvalid, "g.pbtxt", says)
	}
	_, err := loadText(x + node("y", "Neg", "x"))
	wantError(t, err, weft.ErrInvalid, "WithFetches", `ends in "y"`)
}

func TestCallsThatDoubleAreBounded(t *testing.T) {
	const depth = 60
	library := function(fmt.Sprint(depth), "x")
	for i := range depth {
		next := fmt.Sprint(i + 1)
		library += function(fmt.Sprint(i), "b:output:0", call("a", next, "x"), call("b", next, "a:output:0"))
	}
	_, err := loadText(input("x")+call("y", "0", "x")+"library {"+library+"}", tensorflow.WithFetches("y"))
	wantError(t, err, weft.ErrLimit, "with its calls written out")
}

func FuzzGraph(f *testing.F) {
	for _, name := range []string{"v1_assign_in_loop/model", "v1_cond_gradient/model", "v1_nested_map/model", "switch_case/model/saved_model.pb"} {
		f.Add(must(fs.ReadFile(cases(f), name)))
	}
	f.Add([]byte(input("x") + call("o0", "f", "x") + "library {" + function("f", "x") + "}"))
	f.Fuzz(func(t *testing.T, data []byte) {
		model, err := tensorflow.LoadFS(fstest.MapFS{"m": {Data: data}}, "m", tensorflow.WithFetches("o0"))
		if err == nil { // Most of a node's attributes are looked at only when it is lowered.
			defer model.Close()
			in := named{}
			for _, port := range model.Inputs() {
				for i, dim := range port.Shape {
					port.Shape[i] = min(max(dim, -3*dim), 64)
				}
				in[port.Name] = weft.Zeros(port.DType, port.Shape...)
			}
			_, err = bridge.Trace(model, in)
		}
		if _, ours := errors.AsType[*weft.Error](err); err != nil && (!ours || strings.Contains(err.Error(), "internal error")) {
			t.Fatal(err)
		}
	})
}
