package test

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"regexp"
	"runtime"
	"strings"
	"testing"

	"github.com/weft/weft"
)

// The choice of back end is made once in a process, so these tests ask a child for it.
const childVariable = "WEFT_TEST_CHILD"

// reportInChild prints, if this is the child, the default back end and what comes of a call on each.
func reportInChild() bool {
	if os.Getenv(childVariable) == "" {
		return false
	}
	backend, why := weft.DefaultBackend()
	fmt.Printf("%v: %s\n", backend, why)
	for _, options := range [][]weft.Option{nil, {weft.WithBackend(weft.Native)}, {weft.WithBackend(weft.Interpreter)}} {
		y, err := weft.Jit(func(_ *graph, x tensor) tensor { return x.Mul(x).Sum() }, options...).Call(context.Background(), weft.From([]int32{1, 2, 3}))
		if err != nil {
			fmt.Println(err)
		} else {
			fmt.Println(weft.Data[int32](y))
		}
	}
	return true
}

// childReports runs this test in a child, and matches the first lines that it prints.
func childReports(t *testing.T, setting string, patterns ...string) {
	t.Helper()
	child := exec.CommandContext(t.Context(), os.Args[0], "-test.v", "-test.run=^"+t.Name()+"$")
	child.Env = append(os.Environ(), childVariable+"=1", "WEFT_CODEGEN="+setting)
	output, err := child.Output()
	if child.Process == nil || strings.Contains(string(output), "--- SKIP") {
		t.Skipf("no such child process can run here: %v\n%s", err, output)
	}
	want := regexp.MustCompile(`\A=== RUN.*\n` + strings.Join(patterns, `\n`) + `\n`)
	if err != nil || !want.Match(output) {
		t.Errorf("with WEFT_CODEGEN=%s: %v\n%s\nwant %v", setting, err, output, want)
	}
}

const fourteen = `\[14\]`

func TestTheEnvironmentTurnsCodeGenerationOff(t *testing.T) {
	if reportInChild() {
		return
	}
	childReports(t, "off", "interp: WEFT_CODEGEN is off", fourteen, ".*no native back end here: WEFT_CODEGEN is off", fourteen)
	const complaint = `.*WEFT_CODEGEN is "of", but it must be off, .*`
	childReports(t, "of", "interp"+complaint, complaint, complaint, fourteen)
}

func TestTheEnvironmentLimitsTheInstructionSet(t *testing.T) {
	if reportInChild() {
		return
	}
	if backend, why := weft.DefaultBackend(); backend != weft.Native {
		t.Skip(why)
	}
	want := map[string]string{"amd64": "native: avx2 code for amd64.*", "arm64": "native: neon(dot)? code for arm64"}[runtime.GOARCH]
	childReports(t, "avx2", want, fourteen, fourteen, fourteen)
}

func TestProgramsUseTheDefaultBackend(t *testing.T) {
	program, err := weft.Jit(func(_ *graph, x tensor) tensor { return x.Add(1) }).Compile(t.Context(), f32(1))
	if err != nil {
		t.Fatal(err)
	}
	if backend, why := weft.DefaultBackend(); program.Backend() != backend || why == "" {
		t.Errorf("a program runs on %v, but the default is %v, because %q", program.Backend(), backend, why)
	}
}
