// Package peer gives tests the real models, and what the transformers library makes of them.
package peer

import (
	"encoding/json"
	"flag"
	"io"
	"os"
	"path/filepath"
	"testing"

	"github.com/weft/weft/examples/pretrained/internal/hub"
)

// The models to test, each a name or a folder.
var (
	MiniLM = flag.String("minilm", "Xenova/all-MiniLM-L6-v2", "with -real, this name or folder")
	GPT2   = flag.String("gpt2", "distilbert/distilgpt2", "with -real, this name or folder")
)

var wanted = flag.Bool("real", false, "test the real models, which fetches 450 MB")

// Results is the content of testdata/expected.json.
type Results struct {
	Tokens []struct {
		Text       string
		BERT, GPT2 []int
	}
	Embeddings []struct {
		Text   string
		Vector []float64
	}
	Completions []struct {
		Prompt, Text string
		Limit        int
	}
}

// NeedsReal skips the test unless the real models were asked for.
func NeedsReal(t *testing.T) {
	t.Helper()
	if !*wanted {
		t.Skip("it needs the real models: pass -real")
	}
}

// Expected returns transformers' results. It skips the test unless the real models were asked for.
// root leads from the test's package to the module.
func Expected(t *testing.T, root string) (r Results) {
	t.Helper()
	NeedsReal(t)
	data, err := os.ReadFile(filepath.Join(root, "testdata", "expected.json"))
	if err == nil {
		err = json.Unmarshal(data, &r)
	}
	if err != nil {
		t.Fatal(err)
	}
	return r
}

// File is [hub.File] for a test.
func File(t *testing.T, model, file string) string {
	t.Helper()
	path, err := hub.File(t.Context(), model, file, io.Discard)
	if err != nil {
		t.Fatal(err)
	}
	return path
}
