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

func buildDoubling(t *testing.T, language aot.Language, targets ...string) (dir string) {
	t.Helper()
	dir = filepath.Join(t.TempDir(), "twice")
	twice := weft.Jit(func(_ *graph, x tensor) tensor { return x.Add(x) })
	check(t, aot.Build(t.Context(), twice, aot.Config{Dir: dir, Language: language, Targets: targets}, weft.Zeros(weft.Float32, 100)))
	return dir
}

func TestAFloatProgramHasNoCodeForDotProducts(t *testing.T) {
	all := buildDoubling(t, aot.Go, "linux/amd64", "linux/arm64")
	plain := buildDoubling(t, aot.Go, "linux/amd64/avx2", "linux/amd64/avx512", "linux/arm64/neon")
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

const printLevel = `#include "twice.h"
int main(void) {
  twice_model *m = twice_new();
  puts(twice_run(m) == TWICE_OK ? m->code->level : twice_error(m));
  return 0;
}
`

func TestTheHeaderChoosesALevel(t *testing.T) {
	need(t, "gcc")
	t.Parallel()
	chooses := func(want, compiler string, targets []string, emulator ...string) {
		t.Helper()
		m := aottest.Module{Dir: buildDoubling(t, aot.C, targets...)}
		check(t, m.Write("main.c", []byte(printLevel)))
		run(t, m, nil, compiler, "-static", "main.c", "twice.o", "-o", "main")
		if got := strings.TrimSpace(run(t, m, nil, append(emulator, "./main")...)); !strings.HasSuffix(got, want) {
			t.Errorf("for %v under %v, got %q, want %q", targets, emulator, got, want)
		}
	}
	best, _ := isa.Best()
	chooses(best.String(), "gcc", []string{"linux/" + runtime.GOARCH + "/" + best.String()})
	if !*elsewhere {
		return
	}
	need(t, "aarch64-linux-gnu-gcc", "qemu-aarch64-static", "qemu-x86_64-static")
	const vnni, dot = "linux/amd64/avx512vnni", "linux/arm64/neondot"
	chooses("avx2", "gcc", []string{"linux/amd64/avx2", vnni}, "qemu-x86_64-static", "-cpu", "Haswell")
	chooses("lacks AVX-512 VNNI", "gcc", []string{vnni}, "qemu-x86_64-static", "-cpu", "Haswell")
	chooses("neondot", "aarch64-linux-gnu-gcc", []string{dot}, "qemu-aarch64-static")
	chooses("lacks the dot-product extension", "aarch64-linux-gnu-gcc", []string{dot}, "qemu-aarch64-static", "-cpu", "cortex-a57")
}
