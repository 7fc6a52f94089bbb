package main

import (
	"context"
	"io"
	"log"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/weft/weft"
	"github.com/weft/weft/internal/testing/mpitest"
	"github.com/weft/weft/tensorfile"
)

const epochs = 6

func TestMain(m *testing.M) {
	var report io.Writer = os.Stdout
	switch mpitest.Role() {
	case "":
		os.Exit(m.Run())
	case "die":
		report = killer{}
	}
	if err := (settings{mpi: true, epochs: epochs, checkpoint: os.Args[1]}).run(context.Background(), report); err != nil {
		log.Fatal(err)
	}
}

// killer kills the rank that reports the third epoch, while the others wait for it.
type killer struct{}

func (killer) Write(line []byte) (int, error) {
	if strings.HasPrefix(string(line), "epoch 3") {
		self, _ := os.FindProcess(os.Getpid())
		return 0, self.Kill()
	}
	return len(line), nil
}

func saved(t *testing.T, path string) Run {
	t.Helper()
	run, err := tensorfile.Load(path, newRun())
	if err != nil {
		t.Fatal(err)
	}
	return run
}

func onCPUs(t *testing.T, replicas int) Run {
	t.Helper()
	s := settings{replicas: replicas, epochs: epochs, checkpoint: filepath.Join(t.TempDir(), "run.safetensors")}
	if err := s.run(t.Context(), io.Discard); err != nil {
		t.Fatal(err)
	}
	return saved(t, s.checkpoint)
}

func wantWeights(t *testing.T, got, want Run, tolerance float32) {
	t.Helper()
	for _, leaf := range weft.Leaves(weft.Zip(got.Net, want.Net, func(x, y weft.Tensor) weft.Tensor { return x.Sub(y).Abs().Max() })) {
		if miss := weft.Item[float32](leaf.Tensor); !(miss <= tolerance) {
			t.Errorf("%s is off by %v", leaf.Path, miss)
		}
	}
}

func TestReplicasGiveTheWeightsOfOneDevice(t *testing.T) {
	want, err := weft.Jit(func(g *weft.Graph, data Examples) Run {
		return weft.For(g, epochs, newRun(), func(_ weft.Tensor, run Run) Run { return run.epoch(g, nil, data) })
	}).Call(t.Context(), spirals())
	if err != nil || !(weft.Item[float32](want.Loss) < 0.6) { // guessing gives 1.1
		t.Fatalf("one device ends with a loss of %v and %v", want.Loss, err)
	}
	for _, replicas := range []int{1, 2, 4} {
		wantWeights(t, onCPUs(t, replicas), want, 1e-5)
	}
}

func TestAKilledJobResumes(t *testing.T) {
	want := onCPUs(t, 2)
	mpitest.Each(t, func(t *testing.T, l mpitest.Launcher) {
		path := filepath.Join(t.TempDir(), "run.safetensors")
		if output, err := l.Run(t, 2, "die", path); err == nil || saved(t, path).epochs() != 3 {
			t.Fatalf("the job ended with %v:\n%s", err, output)
		}
		if output, err := l.Run(t, 2, "train", path); err != nil || strings.Contains(output, "epoch 3") || !strings.Contains(output, "epoch 4 on 2 MPI ranks") {
			t.Fatalf("the job resumed with %v:\n%s", err, output)
		}
		wantWeights(t, saved(t, path), want, 0)
	})
}

func TestFourRanksGiveTheWeightsOfFourCPUs(t *testing.T) {
	if os.Getenv("WEFT_REQUIRE_MPI") == "" {
		t.Skip("it is slow on fewer cores: set WEFT_REQUIRE_MPI")
	}
	want := onCPUs(t, 4)
	mpitest.Each(t, func(t *testing.T, l mpitest.Launcher) {
		path := filepath.Join(t.TempDir(), "run.safetensors")
		if output, err := l.Run(t, 4, "train", path); err != nil {
			t.Fatalf("%v:\n%s", err, output)
		}
		wantWeights(t, saved(t, path), want, 0)
	})
}
