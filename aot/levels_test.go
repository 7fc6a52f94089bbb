package aot_test

import (
	"bytes"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/weft/weft"
	"github.com/weft/weft/aot"
	"github.com/weft/weft/internal/base/isa"
	"github.com/weft/weft/internal/testing/aottest"
)

// buildProduct builds for C a product of unsigned bytes and weights near -128.
func buildProduct(t *testing.T, target string) (dir string) {
	t.Helper()
	dir = filepath.Join(t.TempDir(), "product")
	weights := make([]int8, 64*48)
	for i := range weights {
		weights[i] = int8(i%7 - 128)
	}
	f := weft.Jit(func(_ *graph, x tensor) tensor {
		return x.Cast(weft.Int32).MatMul(weft.From(weights, 64, 48).Cast(weft.Int32))
	})
	check(t, aot.Build(t.Context(), f, aot.Config{Dir: dir, Language: aot.C, Targets: []string{target}}, weft.Zeros(weft.Uint8, 8, 64)))
	return dir
}

func TestAFloatProgramHasNoCodeForDotProducts(t *testing.T) {
	square := weft.Jit(func(_ *graph, x tensor) tensor { return x.MatMul(x) })
	build := func(targets ...string) (dir string) {
		dir = filepath.Join(t.TempDir(), "square")
		check(t, aot.Build(t.Context(), square, aot.Config{Dir: dir, Targets: targets}, weft.Zeros(weft.Float32, 64, 64)))
		return dir
	}
	all, plain := build("linux/amd64", "linux/arm64"), build("linux/amd64/avx2", "linux/amd64/avx512", "linux/arm64/neon")
	for _, name := range []string{"model.bin", "model_amd64.s", "model_arm64.s"} {
		got, err := os.ReadFile(filepath.Join(all, name))
		check(t, err)
		want, err := os.ReadFile(filepath.Join(plain, name))
		check(t, err)
		if !bytes.Equal(got, want) {
			t.Errorf("%s differs, and has %d bytes where %d would do", name, len(got), len(want))
		}
	}
}

const printLevel = `#include "product.h"
int main(void) {
  product_model *m = product_new();
  memset(product_arg_arg0_data(m), 255, 8 * 64);
  if (product_run(m) != PRODUCT_OK) return puts(product_error(m)) < 0;
  for (int i = 0; i < 8 * 48; i++) {
    int want = 0;
    for (int k = 0; k < 64; k++) want += 255 * ((k * 48 + i % 48) % 7 - 128);
    if (product_result_out0_data(m)[i] != want) return 1;
  }
  return puts(m->code->level) < 0;
}
`

func TestTheHeaderChoosesALevel(t *testing.T) {
	need(t, "gcc")
	t.Parallel()
	chooses := func(want, compiler, target string, emulator ...string) {
		t.Helper()
		m := aottest.Module{Dir: buildProduct(t, target)}
		check(t, m.Write("main.c", []byte(printLevel)))
		run(t, m, nil, compiler, "-static", "main.c", "product.o", "-o", "main")
		if got := strings.TrimSpace(run(t, m, nil, append(emulator, "./main")...)); !strings.HasSuffix(got, want) {
			t.Errorf("for %s under %v, got %q, want %q", target, emulator, got, want)
		}
	}
	best, _ := isa.Best()
	for _, level := range []isa.Level{best, best.WithoutDots()} {
		chooses(level.String(), "gcc", "linux/"+runtime.GOARCH+"/"+level.String())
	}
	chooses(best.String(), "gcc", "linux/"+runtime.GOARCH)
	if !*elsewhere {
		return
	}
	const cross, arm, x86 = "aarch64-linux-gnu-gcc", "qemu-aarch64-static", "qemu-x86_64-static"
	need(t, cross, arm, x86)
	chooses("avx2", "gcc", "linux/amd64", x86, "-cpu", "Haswell")
	chooses("lacks AVX-512 VNNI", "gcc", "linux/amd64/avx512vnni", x86, "-cpu", "Haswell")
	chooses("neondot", cross, "linux/arm64", arm)
	chooses("neon", cross, "linux/arm64", arm, "-cpu", "cortex-a57")
	chooses("lacks the dot-product extension", cross, "linux/arm64/neondot", arm, "-cpu", "cortex-a57")
}
