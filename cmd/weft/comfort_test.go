package main

import (
	"context"
	"encoding/json"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/compiler"
)

func TestBenchWritesProfiles(t *testing.T) {
	if err := compiler.NativeUnavailable(); err != nil {
		t.Skip(err)
	}
	dir, args := t.TempDir(), []string{"bench", axpy, "--inputs", axpyInputs(t, nil), "--time", "1ms"}
	wantWords(t, command(t.Context(), append(args, "--profile", "-")...), "GFLOP/s", "#0 multiply convert add", "axpy.mlir:4\n")
	for name, start := range map[string]string{"p.html": "<!doctype html>", "p.pprof": "\x1f\x8b", "p.txt": ""} {
		got := command(t.Context(), append(args, "--json", "--profile", filepath.Join(dir, name))...)
		data, err := os.ReadFile(filepath.Join(dir, name))
		check(t, err)
		if !json.Valid([]byte(got.Stdout)) || !strings.HasPrefix(string(data), start) || start == "" && "\n"+string(data) != got.Stderr {
			t.Errorf("%s: got %+v and %.40q", name, got, data)
		}
	}
	wantEqual(t, command(t.Context(), append(args, "--profile", "-", "--backend", "interp")...).Status, exitUsage)
	wantEqual(t, command(t.Context(), append(args, "--profile", "--json")...).Status, exitUsage)
}

func TestCompletion(t *testing.T) {
	npy := saveArray(t, array.Scalar(array.Float32, 1))
	for line, want := range map[string]string{
		"run ":                                "mlir mlirbc onnx pb pbtxt :8",
		"run --backend ":                      "native interp pjrt :4",
		"run --inputs ":                       "npz safetensors csv :8",
		"run --threads ":                      ":4",
		"build -o ":                           ":16",
		"export -o ":                          "mlir :8",
		"run " + axpy + " --vmap arg1,":       "arg1,arg0 arg1,arg2 :4",
		"run " + axpy + " --input ":           "arg0= arg1= arg2= :6",
		"run missing --grad ":                 ":4",
		"inspect testdata/open.mlir --dim ":   "batch= :6",
		"run testdata/counter.pbtxt --fetch ": "counted scaled :4",
	} {
		got := command(t.Context(), append([]string{"__complete"}, strings.Split(line, " ")...)...)
		wantEqual(t, strings.Join(strings.Fields(got.Stdout), " "), want)
	}
	wantWords(t, command(t.Context(), "__complete", "run", axpy, "--input", "arg0="+strings.TrimSuffix(npy, ".npy")), "arg0="+npy+"\n")
}

func TestVersion(t *testing.T) {
	wantWords(t, command(t.Context(), "--version"), "weft version ", runtime.Version())
}

func TestProgressWaitsAndIsErased(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var screen strings.Builder
		ctx := context.WithValue(t.Context(), progressKey{}, &progress{screen: &screen, width: 40})
		work := func(d time.Duration) string {
			announce(ctx, "loading \x1b"+strings.Repeat("x", 100))
			time.Sleep(d)
			endProgress(ctx)
			time.Sleep(time.Minute)
			return screen.String()
		}
		wantEqual(t, work(patience/2), "")
		lines := strings.Split(work(3*patience), "\r")
		if !strings.Contains(screen.String(), `loading \x1bxx`) || strings.TrimSpace(strings.Join(lines[len(lines)-2:], "")) != "" {
			t.Errorf("got %q", lines)
		}
		for _, line := range lines {
			if len(line) >= 40 {
				t.Errorf("%q would wrap", line)
			}
		}
	})
}
