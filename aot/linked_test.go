package aot_test

import (
	"flag"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/weft/weft"
	"github.com/weft/weft/aot"
	"github.com/weft/weft/internal/base/isa"
	"github.com/weft/weft/internal/testing/aottest"
	"github.com/weft/weft/stablehlo"
	"github.com/weft/weft/tensorflow"
)

var elsewhere = flag.Bool("elsewhere", false, "also build for other platforms, and run on arm64 and on other x86 processors under QEMU")

const (
	userPath = "example.com/user"
	calls    = 3 // as the programs in testdata make
)

// hostile is a name that would end a comment or a string in either language.
const hostile = "a*/ \"\\\n//go:generate rm ??/\u202e`é"

// buildAll writes every program that those in testdata use, and beside each of the
// aottest.Programs its arguments and the run-time compiler's results.
func buildAll(t *testing.T, m aottest.Module, config aot.Config) {
	t.Helper()
	ctx := t.Context()
	in := func(name string) aot.Config {
		config.Dir = filepath.Join(m.Dir, name)
		return config
	}
	for _, p := range append(aottest.Programs(1, 0), aottest.Quantized()) {
		check(t, p.Build(ctx, in(p.Name)))
		for range calls {
			check(t, p.Call(ctx))
		}
		check(t, m.Write(p.Name+".args", p.Args))
		check(t, m.Write(p.Name+".want", p.State()))
	}

	buildOpen(t, m, config)

	table := weft.Iota(weft.Float32, 4096)
	sizes := weft.Jit(func(_ *graph, x tensor) []tensor { return []tensor{x.Transpose(), x.Sum(1).Add(table.Sum()), x} })
	check(t, aot.Build(ctx, sizes, in("sizes"), weft.Zeros(weft.Float32, 1, 6), weft.Zeros(weft.Float32, 2, 3), weft.Zeros(weft.Float32, 3, 3)))

	// It counts down in twos, and so never ends for an odd number.
	endless := weft.Jit(func(g *graph, starts tensor) tensor {
		return weft.Vmap(g, starts, func(n tensor) tensor {
			return weft.While(g, []tensor{n, n}, func(s []tensor) tensor { return s[0].Ne(0) },
				func(s []tensor) []tensor { return []tensor{s[0].Sub(2), s[1].Add(s[0])} })[1]
		})
	})
	check(t, aot.Build(ctx, endless, in("endless"), weft.Zeros(weft.Int32, 1<<14)))

	odd := weft.Jit(func(g *graph, x map[string]tensor) map[string]tensor {
		weft.Assert(g, x["ok"], "%s %v %v %v %v %v", hostile, x["half"], x["half"].Cast(weft.BFloat16), x["z"], x[hostile], x["ok"])
		return map[string]tensor{hostile: x[hostile].Neg(), "": x["z"].Mul(x["z"]), "0": x["empty"], "At": x["half"].Add(1)}
	})
	check(t, aot.Build(ctx, odd, in("odd"), map[string]tensor{
		hostile: weft.Zeros(weft.Int8, 2), "half": weft.Zeros(weft.Float16, 3), "z": weft.Zeros(weft.Complex64),
		"ok": weft.Zeros(weft.Bool), "empty": weft.Zeros(weft.Float64, 2, 0),
	}))

	// Each replica gets the sum of all, unless its own number is negative.
	team := weft.Jit(func(g *graph, xs tensor) tensor {
		return weft.Shard(g, weft.CPUs(3), xs, func(r *weft.Replica, x tensor) tensor {
			return weft.Cond(g, x.At(0).Ge(0), func() tensor { return r.Sum(x) }, func() tensor { return x })
		})
	})
	check(t, aot.Build(ctx, team, in("team"), weft.Zeros(weft.Int32, 3)))

	random, err := stablehlo.Load("testdata/random.mlir")
	check(t, err)
	check(t, aot.Build(ctx, random, in("dice"), nil))

	lookup, err := tensorflow.Load("testdata/lookup.pbtxt", tensorflow.WithFetches("found"), tensorflow.WithInit("init"))
	check(t, err)
	ids := map[string]tensor{"ids": weft.Zeros(weft.Int32, 2)}
	config.Thaw = []string{"tabel"}
	refused(t, aot.Build(ctx, lookup, in("lookup"), ids), weft.ErrInvalid, `no variable "tabel"`)
	config.Thaw = []string{"table"}
	check(t, aot.Build(ctx, lookup, in("lookup"), ids))
}

// comparison is the environment that has the programs in testdata compare bit for bit, if this
// process has compiled for the instruction set that they choose.
func comparison() []string {
	best, _ := isa.Best()
	if chosen, err := isa.Chosen(); err == nil && chosen == best {
		return []string{"EXACT=1"}
	}
	return nil
}

func need(t *testing.T, programs ...string) {
	t.Helper()
	if _, err := isa.Best(); err != nil || runtime.GOOS != "linux" {
		t.Skip("needs Linux, and a processor that weft generates code for")
	}
	for _, program := range programs {
		if _, err := exec.LookPath(program); err != nil && *elsewhere {
			t.Fatal(err)
		} else if err != nil {
			t.Skip("needs", program)
		}
	}
}

func run(t *testing.T, m aottest.Module, env []string, command ...string) string {
	t.Helper()
	output, err := m.Run(t.Context(), env, command...)
	check(t, err)
	return output
}

func TestPackagesInAnotherModule(t *testing.T) {
	need(t, "go")
	t.Parallel()
	m, err := aottest.NewModule(t.Context(), t.TempDir(), userPath)
	check(t, err)
	buildAll(t, m, aot.Config{})
	twice, both := weft.Jit(func(_ *graph, x tensor) tensor { return x.Add(x) }), filepath.Join(m.Dir, "both")
	for name, targets := range map[string][]string{"Here": {"linux/amd64/avx2", "linux/arm64"}, "There": {"windows/arm64"}} {
		check(t, aot.Build(t.Context(), twice, aot.Config{Dir: both, Type: name, Targets: targets}, weft.Scalar(0.0)))
	}
	check(t, buildWords(t, aot.Config{Dir: filepath.Join(m.Dir, "words")}))
	check(t, aot.Build(t.Context(), loadONNX(t, "maps"), aot.Config{Dir: filepath.Join(m.Dir, "keyed")}, named{"x": weft.Zeros(weft.Float32, 1, 2)}))
	check(t, os.CopyFS(m.Dir, os.DirFS("testdata/user")))

	run(t, m, nil, "go", "vet", "./...")
	run(t, m, nil, "go", "test", "-vet=off", "-c", "-o", "user.test", ".")
	run(t, m, comparison(), "./user.test")
	if runtime.GOARCH == "amd64" {
		run(t, m, []string{"GODEBUG=cpu.avx512f=off"}, "./user.test", "-test.run=SameResults")
		run(t, m, []string{"GODEBUG=cpu.fma=off", "UNSUPPORTED=lacks AVX2, FMA"}, "./user.test", "-test.run=Unsupported")
	}
	for dependency := range strings.FieldsSeq(run(t, m, nil, "go", "list", "-deps", "-f", "{{if not .Standard}}{{.Name}}{{end}}", "./train")) {
		if !slices.Contains([]string{"train", "rt", "abi", "driver", "isa", "kind", "manifest", "formula", "memory", "cpu"}, dependency) {
			t.Errorf("a generated package links %s", dependency)
		}
	}
	growth, err := m.Growth(t.Context(), userPath)
	if check(t, err); growth >= 300_000 {
		t.Errorf("a small model adds %d bytes beyond its weights", growth)
	}
	if !*elsewhere {
		return
	}
	need(t, "qemu-aarch64-static", "qemu-arm-static")
	run(t, m, []string{"GOARCH=arm64"}, "go", "test", "-exec", "qemu-aarch64-static", ".")
	run(t, m, []string{"GOARCH=arm", "UNSUPPORTED=linux/arm is unsupported"}, "go", "test", "-vet=off", "-exec", "qemu-arm-static", "-run=Unsupported", ".")
	for _, platform := range []string{"darwin/arm64", "windows/amd64", "js/wasm"} {
		system, arch, _ := strings.Cut(platform, "/")
		run(t, m, []string{"GOOS=" + system, "GOARCH=" + arch}, "go", "build", "-o", "with.exe", "./with")
	}
}

func TestObjectsWithGCC(t *testing.T) {
	need(t, "gcc")
	t.Parallel()
	m := aottest.Module{Dir: t.TempDir()}
	targets := []string{"linux/" + runtime.GOARCH}
	if *elsewhere {
		targets = []string{"linux/amd64", "linux/arm64"}
	}
	buildAll(t, m, aot.Config{Language: aot.C, Targets: targets})
	source, err := filepath.Abs("testdata/user.c")
	check(t, err)
	compile := func(arch string, command ...string) {
		t.Helper()
		pattern := "*/*.o"
		if *elsewhere {
			pattern = "*/*_" + arch + ".o"
		}
		objects, err := filepath.Glob(filepath.Join(m.Dir, pattern))
		check(t, err)
		run(t, m, nil, slices.Concat(command, []string{"-Wall", "-Wextra", "-Wshadow", "-Wconversion", "-pedantic", "-Werror", "-Wl,--fatal-warnings",
			"-I.", source, "-x", "none"}, objects, []string{"-pthread", "-o", "user"})...)
	}
	compile(runtime.GOARCH, "gcc", "-std=c99")
	run(t, m, comparison(), "./user")
	if !*elsewhere {
		return
	}
	need(t, "g++", "aarch64-linux-gnu-gcc", "qemu-aarch64-static", "qemu-x86_64-static")
	run(t, m, nil, "qemu-x86_64-static", "-cpu", "Haswell", "./user")
	run(t, m, []string{"UNSUPPORTED=1"}, "qemu-x86_64-static", "-cpu", "Nehalem", "./user")
	compile("amd64", "g++", "-std=c++11", "-O2", "-ffast-math", "-no-pie", "-x", "c++")
	run(t, m, comparison(), "./user")
	compile("amd64", "gcc", "-O1", "-fsanitize=address,undefined", "-fno-sanitize-recover")
	run(t, m, append(comparison(), "ASAN_OPTIONS=detect_leaks=0"), "./user")
	compile("none", "g++", "-std=c++20", "-fsyntax-only", "-x", "c++")
	compile("none", "gcc", "-U__linux__")
	run(t, m, []string{"UNSUPPORTED=1"}, "./user")
	compile("arm64", "aarch64-linux-gnu-gcc", "-O2", "-static")
	run(t, m, nil, "qemu-aarch64-static", "./user")
}
