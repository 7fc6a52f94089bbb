package stablehlo_test

import (
	"reflect"
	"testing"
	"testing/fstest"

	"github.com/weft/weft"
	"github.com/weft/weft/internal/testing/expect"
	"github.com/weft/weft/stablehlo"
)

// wrapped has its work in a second function, as jax.export writes it, and returns a tuple.
const wrapped = `module @jit_f attributes {mhlo.num_replicas = 1 : i32} {
  func.func public @main(%x: tensor<2xf32>, %y: tensor<3xf32>) -> (tensor<3xf32>, tuple<tensor<2xf32>, tensor<2xf32>>) {
    %odd = stablehlo.custom_call @mystery(%y) : (tensor<3xf32>) -> tensor<3xf32>
    %r:3 = call @inner(%odd, %x) : (tensor<3xf32>, tensor<2xf32>) -> (tensor<3xf32>, tensor<2xf32>, tensor<2xf32>)
    %t = stablehlo.tuple %r#1, %r#2 : tuple<tensor<2xf32>, tensor<2xf32>>
    return %r#0, %t : tensor<3xf32>, tuple<tensor<2xf32>, tensor<2xf32>>
  }
  func.func private @inner(%a: tensor<3xf32>, %b: tensor<2xf32>) -> (tensor<3xf32>, tensor<2xf32>, tensor<2xf32>) {
    %0 = stablehlo.custom_call @enigma(%a) : (tensor<3xf32>) -> tensor<3xf32>
    %1 = stablehlo.negate %b : tensor<2xf32>
    %2 = stablehlo.multiply %b, %b : tensor<2xf32>
    return %0, %1, %2 : tensor<3xf32>, tensor<2xf32>, tensor<2xf32>
  }
}`

func TestOnlySomeResults(t *testing.T) {
	files := fstest.MapFS{"m": {Data: []byte(wrapped)}}
	_, err := stablehlo.LoadFS(files, "m", weft.WithResults("out0"))
	expect.Is(t, err, weft.ErrUnsupported, "mystery", "enigma")
	_, err = stablehlo.LoadFS(files, "m", weft.WithResults("out3"))
	expect.Is(t, err, weft.ErrInvalid, `no result "out3"`)

	m, err := stablehlo.LoadFS(files, "m", weft.WithResults("out2", "out1"))
	if err != nil {
		t.Fatal(err)
	}
	out, err := m.Call(t.Context(), map[string]weft.Tensor{"arg0": weft.From([]float32{2, 3}, 2)})
	if err != nil {
		t.Fatal(err)
	}
	got := []any{len(out), weft.Data[float32](out["out1"]), weft.Data[float32](out["out2"]), m.Metadata()}
	want := []any{2, []float32{-2, -3}, []float32{4, 9}, weft.Metadata{Name: "jit_f", Properties: map[string]string{"mhlo.num_replicas": "1"}}}
	if !reflect.DeepEqual(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}
