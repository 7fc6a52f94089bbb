package test

import (
	"errors"
	"slices"
	"strings"
	"testing"

	"github.com/weft/weft"
)

func requireStrings(t *testing.T, got weft.Tensor, shape []int, want ...string) {
	t.Helper()
	if !slices.Equal(got.Shape(), shape) || !slices.Equal(weft.Strings(got), want) {
		t.Fatalf("got %+v, want %q in the shape %v", got, want, shape)
	}
}

func TestStringsMoveEagerlyAndInPrograms(t *testing.T) {
	others := weft.FromStrings([]string{"x", "\xff\x00"}, 1, 2)
	move := func(_ *weft.Graph, words weft.Tensor) weft.Tensor {
		joined := weft.Concat(0, words.Reshape(2, 2), others).Transpose()
		return weft.Where(weft.From([]bool{true, true, false, true, true, true}, 2, 3), joined, weft.FromStrings([]string{"no"}))
	}
	words := weft.FromStrings([]string{"a", "", "ç", "d"})
	want := []string{"a", "ç", "no", "", "d", "\xff\x00"}
	requireStrings(t, move(nil, words), []int{2, 3}, want...)
	usual, _ := weft.DefaultBackend()
	for _, backend := range []weft.Backend{usual, weft.Interpreter} {
		f := weft.Jit(move, weft.WithBackend(backend))
		var out weft.Tensor
		for range 2 {
			if err := f.CallInto(t.Context(), words, &out); err != nil {
				t.Fatal(err)
			}
			requireStrings(t, out, []int{2, 3}, want...)
		}
	}
	if got := words.String(); got != `["a" "" "ç" "d"]` {
		t.Errorf("it prints as %s", got)
	}
}

func TestStringsAreNoNumbers(t *testing.T) {
	words := weft.FromStrings([]string{"a", "b"})
	for name, op := range map[string]func(*weft.Graph, weft.Tensor) weft.Tensor{
		"Add":   func(_ *weft.Graph, x weft.Tensor) weft.Tensor { return x.Add(x) },
		"Mul":   func(_ *weft.Graph, x weft.Tensor) weft.Tensor { return x.Mul(2) },
		"Sum":   func(_ *weft.Graph, x weft.Tensor) weft.Tensor { return x.Sum() },
		"Equal": func(_ *weft.Graph, x weft.Tensor) weft.Tensor { return x.Eq(x) },
		"Cast":  func(_ *weft.Graph, x weft.Tensor) weft.Tensor { return x.Cast(weft.Int32) },
		"back":  func(*weft.Graph, weft.Tensor) weft.Tensor { return weft.Scalar(int32(1)).Cast(weft.String) },
		"Print": func(g *weft.Graph, x weft.Tensor) weft.Tensor { weft.Print(g, "%v", x); return x },
	} {
		_, err := weft.Jit(op).Call(t.Context(), words)
		if !errors.Is(err, weft.ErrInvalid) || !strings.Contains(err.Error(), "string") {
			t.Errorf("%s: got %v, want an error about strings", name, err)
		}
	}
}

func TestZerosAreEmptyStrings(t *testing.T) {
	requireStrings(t, weft.Zeros(weft.String, 2), []int{2}, "", "")
	requireStrings(t, weft.ZerosLike(weft.FromStrings([]string{"a"}).Reshape()), nil, "")
}
