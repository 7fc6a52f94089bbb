package main

import (
	"io"
	"regexp"
	"strings"
	"testing"
)

// fallbackNote is left out of an outcome, so that the other tests hold on every platform.
var fallbackNote = regexp.MustCompile(`weft: note: running on the interpreter, because .+\n`)

func TestBackendNamesWhatBenchUses(t *testing.T) {
	backend, why, _ := strings.Cut(command(t.Context(), "backend").Stdout, ": ")
	report := command(t.Context(), "bench", axpy, "--inputs", axpyInputs(t, nil), "--time", "1ms")
	if why == "" || !strings.Contains(report.Stdout, "backend  "+backend+"\n") {
		t.Errorf("the back end is %q, because %q, but bench gives %+v", backend, why, report)
	}
}

func TestOnlyAFallbackIsNoted(t *testing.T) {
	for flag, want := range map[string]bool{"--calls=1": !nativeHere(), "--backend=interp": false} {
		var stderr strings.Builder
		status := execute(t.Context(), []string{"run", axpy, "--inputs", axpyInputs(t, nil), flag}, io.Discard, &stderr)
		if status != exitSuccess || fallbackNote.MatchString(stderr.String()) != want {
			t.Errorf("%s: status %d, and %q", flag, status, stderr.String())
		}
	}
}
