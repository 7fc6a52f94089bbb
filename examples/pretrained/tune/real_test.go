package main

import (
	"flag"
	"io"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/weft/weft"
	"github.com/weft/weft/examples/pretrained/internal/peer"
	"github.com/weft/weft/tensorfile"
)

var python = flag.String("python", "python3", "with -real, a Python that has PyTorch, transformers and ONNX Runtime")

// The test records the trained adapters by the names of their layers, so that the script finds them in PyTorch's own model.
func TestRealTuningMatchesPyTorchAndONNXRuntime(t *testing.T) {
	peer.NeedsReal(t)
	s := defaults()
	s.model, s.out, s.epochs = *peer.MiniLM, t.TempDir(), 8 // few enough that the gradients are still large
	pairs := must(readPairs(t.Context(), s, io.Discard))
	tuned, trained, err := tune(t.Context(), s, pairs, t.Output())
	if err != nil {
		t.Fatal(err)
	}
	texts := batchOf(pairs)
	got := gradientOf(t, tuned, trained, texts)
	record := texts.Inputs()
	record["loss"], record["vectors"] = got.Loss, must(weft.Jit(func(g *weft.Graph, a adapters) weft.Tensor {
		return tuned.encoder(a).Embed(g, texts)
	}).Call(t.Context(), trained))
	for _, layer := range must(tuned.model.Layers(texts.Inputs())) {
		if a, found := trained[layer.Weights[0]]; found {
			grads := got.Grads[layer.Weights[0]]
			record["A:"+layer.Name], record["B:"+layer.Name] = a.A, a.B
			record["dA:"+layer.Name], record["dB:"+layer.Name] = grads.A, grads.B
		}
	}
	if err := tensorfile.Save(filepath.Join(s.out, "record.safetensors"), record); err != nil {
		t.Fatal(err)
	}
	check := exec.CommandContext(t.Context(), *python, filepath.Join("testdata", "check.py"), s.out)
	check.Stdout, check.Stderr = t.Output(), t.Output()
	if err := check.Run(); err != nil {
		t.Error(err)
	}
}
