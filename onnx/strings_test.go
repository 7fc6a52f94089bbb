package onnx_test

import (
	"fmt"
	"io"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/weft/weft"
	"github.com/weft/weft/stablehlo"
)

// wordCounter splits strings, so it is cut. It gives the number of words in each, and its first word with a mark.
func wordCounter() *weft.Model {
	return must(load(model(20, input("x", stringType, -1),
		weight("mark", stringType, nil, field(6, "\xff")), weight("zero", int64Type, nil, integers(7, 0)),
		node("StringSplit", "words", of("x"), field(2, "count")),
		node("Gather", "first", of("words", "zero"), attribute("axis", integers(3, 1))),
		node("StringConcat", "y", of("first", "mark")),
		output("y"), output("count"))))
}

func TestConcurrentCallsKeepTheirOwnStrings(t *testing.T) {
	m := wordCounter()
	defer m.Close()
	var calls sync.WaitGroup
	for caller := range 4 {
		calls.Go(func() {
			for rows := 17; rows <= 32; rows++ {
				var x, want []string
				for row := range rows {
					word := fmt.Sprint(caller, "-", row)
					x, want = append(x, word+strings.Repeat(" more", rows-1)), append(want, word+"\xff")
				}
				out, err := m.Call(t.Context(), tensors{"x": weft.FromStrings(x)})
				if err != nil || !slices.Equal(weft.Strings(out["y"]), want) || weft.Data[int64](out["count"])[rows-1] != int64(rows) {
					t.Errorf("%d rows give %v, %v", rows, out, err)
				}
			}
		})
	}
	calls.Wait()
	if compiled := m.Stats().Misses; compiled > 4 {
		t.Errorf("%d programs were compiled for lengths from 17 to 32", compiled)
	}
}

func TestStringsUnderApplyAndVmap(t *testing.T) {
	m := wordCounter()
	defer m.Close()
	apply := func(g *weft.Graph, x weft.Tensor) tensors { return m.Apply(g, tensors{"x": x}) }
	var looped []string
	mapped := weft.Jit(func(g *weft.Graph, x weft.Tensor) tensors {
		return weft.Vmap(g, x, func(row weft.Tensor) tensors { return apply(g, row) })
	}, weft.OnFallback(func(cause error) error { looped = append(looped, cause.Error()); return nil }))
	x := weft.FromStrings([]string{"a b c", "d", " e f", "g h i j"}, 2, 2)
	for _, out := range []tensors{must(mapped.Call(t.Context(), x)), must(weft.Jit(apply).Call(t.Context(), x.Reshape(4)))} {
		wantElements(t, weft.Strings(out["y"]), "a\xff", "d\xff", "e\xff", "g\xff")
		wantElements(t, weft.Data[int64](out["count"]), 3, 1, 2, 4)
	}
	if len(looped) == 0 || slices.ContainsFunc(looped, func(cause string) bool { return !strings.Contains(cause, "StringSplit") }) {
		t.Errorf("only the split should run lane by lane, but these do: %q", looped)
	}
	err := stablehlo.ExportModel(io.Discard, m, tensors{"x": x.Reshape(4)})
	wantError(t, err, weft.ErrUnsupported, "StringSplit", "StableHLO cannot express")
}

func TestStringsAreRefusedWhereNumbersAreNeeded(t *testing.T) {
	x := weft.FromStrings([]string{"1", "one"})
	for words, op := range map[string][]byte{
		`"one" is not a number`:       node("Cast", "y", of("x"), attribute("to", integers(3, float32Type))),
		"does not apply to string":    node("Add", "y", of("x", "x")),
		"Less: does not apply to str": node("Less", "y", of("x", "x")),
	} {
		m := must(load(model(20, input("x", stringType, 2), op, output("y"))))
		_, err := m.Call(t.Context(), tensors{"x": x})
		wantError(t, err, weft.ErrInvalid, words)
		_, err = m.Call(t.Context(), tensors{"x": weft.From([]int32{1, 2})})
		wantError(t, err, weft.ErrInvalid, "got int32[2], want string[2]")
	}
	_, err := load(model(20, input("x", stringType, 2), node("RegexFullMatch", "y", of("x"), attribute("pattern", field(4, "(?=a)"))), output("y")))
	wantError(t, err, weft.ErrInvalid, "RegexFullMatch", "not in RE2's syntax")
}

func TestAnUnknownCategoryIsNamed(t *testing.T) {
	encoder := node("OneHotEncoder", "y", of("x"), field(7, "ai.onnx.ml"), attribute("cats_strings", texts(9, "a")), attribute("zeros", integers(3, 0)))
	m := must(load(append(model(20, input("x", stringType, 2), encoder, output("y")), field(8, field(1, "ai.onnx.ml"), integers(2, 1))...)))
	_, err := m.Call(t.Context(), tensors{"x": weft.FromStrings([]string{"a", "b"})})
	wantError(t, err, weft.ErrInvalid, `"b" is not among the categories`)
}

func TestGradientsPassBesideStrings(t *testing.T) {
	m := must(load(model(20, input("x", float32Type, 2), input("s", stringType, 2),
		node("Cast", "factor", of("s"), attribute("to", integers(3, float32Type))), node("Mul", "y", of("x", "factor")), output("y"))))
	slopes := weft.Jit(func(g *weft.Graph, in tensors) weft.Tensor {
		return weft.Grad(g, in["x"], func(x weft.Tensor) weft.Tensor { return m.Apply(g, tensors{"x": x, "s": in["s"]})["y"].Sum() })
	})
	in := tensors{"x": weft.From([]float32{1, 2}), "s": weft.FromStrings([]string{"0.5", "-3"})}
	wantElements(t, weft.Data[float32](must(slopes.Call(t.Context(), in))), 0.5, -3)
}
