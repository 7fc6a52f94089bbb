package compiler_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/weft/weft/internal/base/isa"
	"github.com/weft/weft/internal/inspect"
	"github.com/weft/weft/internal/inspect/listing"
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/testing/passtest"
)

// TestDecisions pins what the back end decides for the programs in testdata, so that a lost fusion or a worse tile fails a test.
// The title of each program says what to look for in its golden text.
func TestDecisions(t *testing.T) {
	one, all := []isa.Level{isa.AVX2}, []isa.Level{isa.AVX2, isa.AVX512, isa.NEON}
	for _, c := range []struct {
		file, stage string
		levels      []isa.Level
	}{
		{"fusion", "fuse", one},
		{"lowering", "kir", one},
		{"planning", listing.Plan, one},
		{"vectorizing", listing.Plan, all},
		{"machine", "mir", one},
		{"tiles", listing.Plan, all},
	} {
		t.Run(c.file, func(t *testing.T) {
			passtest.GoldenText(t, "testdata/"+c.file+".mlir", func(title string, f *ir.Func) string {
				if err := compilesRightly(f); err != nil {
					t.Errorf("%s: %v", title, err)
				}
				var text strings.Builder
				for _, level := range c.levels {
					recorder := &inspect.Recorder{Listed: c.stage}
					if _, _, err := recorder.DryRun(f, nil, level, 4); err != nil {
						t.Fatalf("%s: %v", title, err)
					}
					if c.stage == listing.Plan {
						fmt.Fprintf(&text, "%v, with an arena of %d bytes:\n", level, recorder.Programs()[0].Code.ArenaBytes)
					}
					listing.Write(&text, recorder)
				}
				return text.String()
			})
		})
	}
}
