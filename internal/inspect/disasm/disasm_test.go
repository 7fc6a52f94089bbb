package disasm

import (
	"strings"
	"testing"

	"github.com/weft/weft/internal/base/isa"
	"github.com/weft/weft/internal/compiler"
	"github.com/weft/weft/internal/inspect"
	"github.com/weft/weft/internal/load/stablehlo/translate"
	_ "github.com/weft/weft/internal/testing/verify"
)

const layer = `func.func @main(%x: tensor<64x64xf32>) -> tensor<64x64xf32> {
  %y = stablehlo.dot_general %x, %x, contracting_dims = [1] x [0] : (tensor<64x64xf32>, tensor<64x64xf32>) -> tensor<64x64xf32>
  %c = stablehlo.constant dense<1.75> : tensor<64x64xf32>
  %z = stablehlo.add %y, %c : tensor<64x64xf32>
  %e = stablehlo.exponential %z : tensor<64x64xf32>
  return %e : tensor<64x64xf32>
}`

func TestListsEveryInstructionAndNoConstant(t *testing.T) {
	f, err := translate.ParseFunc(layer)
	if err != nil {
		t.Fatal(err)
	}
	for level, multiplyAdd := range map[isa.Level]string{isa.AVX2: "vfmadd231ps ymm", isa.AVX512: "vfmadd231ps zmm", isa.NEON: "fmla v"} {
		var recorder inspect.Recorder
		code := compiler.Generate(f, compiler.Options{Level: level, Threads: 2, Observe: recorder.Observe})
		if plain := compiler.Generate(f, compiler.Options{Level: level, Threads: 2}); string(plain.Code) != string(code.Code) {
			t.Errorf("%v: the code that is listed is not the code that runs", level)
		}
		var listing strings.Builder
		Write(&listing, recorder.Programs()[0])
		text := listing.String()
		for _, want := range []string{multiplyAdd, "; dot_general exponential add -> float32[64,64]\n", "; #0 2\nkernel0:\n", "schedule:\n", ": ; loop\n", "or float32 1.75\n", "; fuel\n"} {
			if !strings.Contains(text, want) {
				t.Errorf("%v: the listing lacks %q", level, want)
			}
		}
		if strings.Contains(text, ".byte") || strings.Contains(text, ".word") {
			t.Errorf("%v: something is not an instruction:\n%s", level, text)
		}
	}
}
