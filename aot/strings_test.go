package aot_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/weft/weft"
	"github.com/weft/weft/aot"
)

func buildWords(t *testing.T, config aot.Config) error {
	t.Helper()
	config.Dims = []aot.Dim{{Name: "n", Min: 1, Max: 5}}
	in := named{"texts": weft.Zeros(weft.String, 1), "factor": weft.Zeros(weft.String)}
	return aot.Build(t.Context(), loadONNX(t, "words"), config, in)
}

func TestCRefusesStringsByName(t *testing.T) {
	err := buildWords(t, aot.Config{Dir: filepath.Join(t.TempDir(), "words"), Language: aot.C})
	for _, name := range []string{`"texts" holds strings`, `"verdicts" holds strings`, "com.microsoft.Tokenizer", "TfIdfVectorizer", "Cast"} {
		refused(t, err, weft.ErrUnsupported, name)
	}
}

func TestGeneratedCodeCanImportEveryKernel(t *testing.T) {
	folders, err := os.ReadDir("../internal/run/text")
	check(t, err)
	for _, folder := range folders {
		if name := folder.Name(); folder.IsDir() && name != "basic" && name != "stored" {
			if _, err := os.Stat(filepath.Join("rt/text", name, name+".go")); err != nil {
				t.Errorf("no public package links the kernels of %s: %v", name, err)
			}
		}
	}
}
