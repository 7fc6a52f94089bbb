package stablehlo_test

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"log"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/weft/weft"
	_ "github.com/weft/weft/internal/testing/verify"
	"github.com/weft/weft/stablehlo"
)

type named = map[string]weft.Tensor

func ExampleLoad() {
	model, err := stablehlo.Load("testdata/squares.mlir")
	if err != nil {
		log.Fatal(err)
	}
	defer model.Close()
	out, err := model.Call(context.Background(), map[string]weft.Tensor{"arg0": weft.From([]int32{1, 2, 3})})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(weft.Data[int32](out["out0"]))
	// Output: [1 4 9]
}

// wantExported loads what export writes, and checks its result.
func wantExported(t *testing.T, export func(io.Writer) error, in weft.Tensor, want ...int32) {
	t.Helper()
	var text bytes.Buffer
	if err := export(&text); err != nil {
		t.Fatal(err)
	}
	if strings.Contains(text.String(), "weft.") {
		t.Errorf("this is not standard:\n%s", &text)
	}
	model, err := stablehlo.LoadFS(fstest.MapFS{"f.mlir": {Data: text.Bytes()}}, "f.mlir", weft.WithThreads(1))
	if err != nil {
		t.Fatal(err)
	}
	defer model.Close()
	out, err := model.Call(t.Context(), named{"arg0": in})
	if err != nil {
		t.Fatal(err)
	}
	if got := weft.Data[int32](out["out0"]); !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestExportVectorisesDivergentLoop(t *testing.T) {
	type orbit struct{ N, Steps weft.Tensor }
	collatz := weft.Jit(func(g *weft.Graph, starts weft.Tensor) weft.Tensor {
		return weft.Vmap(g, starts, func(n weft.Tensor) weft.Tensor {
			return weft.While(g, orbit{n, weft.Scalar[int32](0)},
				func(o orbit) weft.Tensor { return o.N.Ne(1) },
				func(o orbit) orbit {
					return orbit{weft.Where(o.N.Rem(2).Eq(0), o.N.Div(2), o.N.Mul(3).Add(1)), o.Steps.Add(1)}
				}).Steps
		})
	})
	starts := weft.From([]int32{1, 2, 3, 6, 7})
	wantExported(t, func(w io.Writer) error { return stablehlo.Export(w, collatz, starts) }, starts, 0, 1, 7, 8, 16)
}

func TestExportModelFixesOpenDimensions(t *testing.T) {
	model, err := stablehlo.Load("testdata/squares.mlir")
	if err != nil {
		t.Fatal(err)
	}
	x := weft.From([]int32{4, -5})
	wantExported(t, func(w io.Writer) error { return stablehlo.ExportModel(w, model, named{"arg0": x}) }, x, 16, 25)
}

func TestErrorsTellTheirKind(t *testing.T) {
	files := fstest.MapFS{
		"broken":  {Data: []byte("module {")},
		"foreign": {Data: []byte("func.func @main() { other.op\nreturn }")},
	}
	for path, want := range map[string]error{"absent": fs.ErrNotExist, "broken": weft.ErrInvalid, "foreign": weft.ErrUnsupported} {
		if _, err := stablehlo.LoadFS(files, path); !errors.Is(err, want) || !strings.Contains(err.Error(), path) {
			t.Errorf("%s: got error %v, want %v", path, err, want)
		}
	}
	noisy := weft.Jit(func(g *weft.Graph, x weft.Tensor) weft.Tensor {
		weft.Print(g, "%v", x)
		return x
	})
	if err := stablehlo.Export(io.Discard, noisy, weft.Scalar[int32](1)); !errors.Is(err, weft.ErrUnsupported) {
		t.Errorf("exporting a function that prints gave %v", err)
	}
}
