package tensorflow_test

import (
	"strings"
	"testing"

	"github.com/weft/weft"
	"github.com/weft/weft/tensorflow"
)

func TestOnlySomeResults(t *testing.T) {
	folder := unpack(t, "lstm_gradient")
	_, err := tensorflow.Load(folder, weft.WithResults("o7"))
	wantError(t, err, weft.ErrInvalid, `no result "o7"`, "o1")

	model := must(tensorflow.Load(folder, weft.WithResults("o0")))
	defer model.Close()
	out := must(model.Call(t.Context(), tensors(t, "lstm_gradient/inputs.npz")))
	wantClose(t, "o0", out["o0"], tensors(t, "lstm_gradient/expected.npz")["o0"])
	if len(out) != 1 {
		t.Errorf("got %d results, want 1", len(out))
	}
	if got := model.Metadata(); got.Producer != "tensorflow" || !strings.HasPrefix(got.ProducerVersion, "2.") || got.Properties["tags"] != "serve" {
		t.Errorf("the metadata is %+v", got)
	}
}
