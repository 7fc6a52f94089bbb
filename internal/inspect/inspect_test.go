package inspect

import (
	"slices"
	"strings"
	"testing"

	"github.com/weft/weft/internal/base/isa"
	"github.com/weft/weft/internal/compiler"
	"github.com/weft/weft/internal/load/stablehlo/translate"
	_ "github.com/weft/weft/internal/testing/verify"
)

const powers = `func.func @main(%x: tensor<64x64xf32>, %n: tensor<i32>) -> tensor<64x64xf32> {
  %e = stablehlo.exponential %x : tensor<64x64xf32>
  %zero = stablehlo.constant dense<0> : tensor<i32>
  %r:2 = stablehlo.while(%i = %zero, %p = %x) : tensor<i32>, tensor<64x64xf32>
  cond {
    %c = stablehlo.compare LT, %i, %n : (tensor<i32>, tensor<i32>) -> tensor<i1>
    stablehlo.return %c : tensor<i1>
  } do {
    %q = stablehlo.dot_general %p, %e, contracting_dims = [1] x [0] : (tensor<64x64xf32>, tensor<64x64xf32>) -> tensor<64x64xf32>
    %one = stablehlo.constant dense<1> : tensor<i32>
    %j = stablehlo.add %i, %one : tensor<i32>
    stablehlo.return %j, %q : tensor<i32>, tensor<64x64xf32>
  }
  %s = stablehlo.sine %r#1 : tensor<64x64xf32>
  return %s : tensor<64x64xf32>
}`

func TestDataAreFollowedThroughALoop(t *testing.T) {
	f, err := translate.ParseFunc(powers)
	if err != nil {
		t.Fatal(err)
	}
	recorder := Recorder{Params: []string{"x", "n"}, Results: []string{"y"}}
	compiler.Generate(f, compiler.Options{Level: isa.AVX2, Threads: 1, Observe: recorder.Observe})
	got := map[string]string{}
	for _, k := range recorder.Programs()[0].Kernels {
		needs := slices.Clone(k.Reads)
		for _, other := range k.Needs {
			needs = append(needs, other.Name())
		}
		slices.Sort(needs)
		got[k.Name()] = strings.Join(needs, " ")
	}
	for name, want := range map[string]string{"exponential": "x", "compare": "add n", "dot_general": "copy exponential", "sine": "dot_general"} {
		if got[name] != want {
			t.Errorf("%s needs %q, want %q", name, got[name], want)
		}
	}
}
