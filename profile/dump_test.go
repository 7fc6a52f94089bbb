package profile_test

import (
	"io"
	"strings"
	"testing"

	"github.com/weft/weft"
	"github.com/weft/weft/internal/compiler"
	"github.com/weft/weft/internal/inspect/listing"
	"github.com/weft/weft/internal/testing/expect"
	"github.com/weft/weft/profile"
)

func squares(_ *weft.Graph, x weft.Tensor) weft.Tensor { return x.Mul(x).Add(0).Sum() }

func TestDumpShowsEveryStage(t *testing.T) {
	if err := compiler.NativeUnavailable(); err != nil {
		t.Skip(err)
	}
	f, x := weft.Jit(squares), weft.From(make([]int32, 100))
	defer f.Close()
	texts := map[string]string{}
	for _, stage := range listing.Stages() {
		var text strings.Builder
		if err := profile.Dump(t.Context(), &text, f, x, stage); err != nil || text.Len() == 0 {
			t.Errorf("the stage %s gave %d bytes and the error %v", stage, text.Len(), err)
		}
		texts[stage] = text.String()
	}
	const sum = "= stablehlo.add"
	if before, after := strings.Count(texts["source"], sum), strings.Count(texts["simplify"], sum); after != before-1 {
		t.Errorf("the source has %d additions, and %d are left once it is simplified", before, after)
	}
	if !strings.Contains(strings.ToLower(texts["asm"]), "ret") {
		t.Errorf("the assembly never returns:\n%s", texts["asm"])
	}
	if misses := f.Stats().Misses; misses != 0 {
		t.Errorf("the function itself was compiled %d times", misses)
	}
}

func TestDumpRefuses(t *testing.T) {
	f, x := weft.Jit(squares, weft.WithBackend(weft.Interpreter)), weft.From([]int32{1})
	defer f.Close()
	expect.IsFault(t, profile.Dump(t.Context(), io.Discard, f, x, "nothing"), weft.ErrInvalid, "the stages are source, handles, simplify")
	expect.IsFault(t, profile.Dump(t.Context(), io.Discard, f, x, "kir"), weft.ErrUnsupported, "only native code")
}
