package limit

import (
	"fmt"
	"math"
	"os"
	"regexp"
	"testing"
)

func TestTheManualStatesTheLimits(t *testing.T) {
	if ArrayBytes == math.MaxInt {
		t.Skip("the manual is for 64-bit platforms")
	}
	manual, err := os.ReadFile("../../../docs/robustness.md")
	if err != nil {
		t.Fatal(err)
	}
	for row, value := range map[string]any{
		"Axes": Rank, "Any tensor": fmt.Sprint(int64(ArrayBytes)>>40, " TiB"), "A tensor of a loaded": fmt.Sprint(int64(ModelTensorBytes)>>30, " GiB"),
		"A tensor that decides": fmt.Sprint(ShapeOperandBytes>>20, " MiB"), "Sparse": fmt.Sprint(SparseBytes>>30, " GiB"),
		"The header of a .npy": fmt.Sprint(NpyHeaderBytes>>20, " MiB"), "Ops": Ops, "Nodes": Nodes, "Tensors in": Sequence,
		"A decoded image": ImagePixels, "Crosses": MadeElements, "Nesting": Nesting, "Calls, loops": CallDepth, "The same": GraphDepth, "A chain": Waiting,
	} {
		if !regexp.MustCompile(fmt.Sprintf(`(?m)^\| %s[^|]*\| %v \|`, row, value)).Match(manual) {
			t.Errorf("no row %q says %v", row, value)
		}
	}
}
