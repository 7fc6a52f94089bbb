package stablehlo

import (
	"errors"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/base/fault"
	"github.com/weft/weft/internal/front/model"
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/ir/mlir/printer"
)

// survive checks that data gives either a refusal or a valid program, and no panic.
func survive(t *testing.T, data []byte) {
	t.Helper()
	source, err := Parse("m", data)
	if err == nil {
		var types []array.Type
		for _, port := range source.Inputs() {
			for slices.Contains(port.Shape, array.Open) {
				port.Shape = ir.With(port.Shape, slices.Index(port.Shape, array.Open), 6)
			}
			types = append(types, port.Type)
		}
		var f *ir.Func
		if f, err = model.Specialize(source, types); err == nil {
			if err := ir.Verify(f); err != nil {
				t.Fatalf("the program is invalid: %v", err)
			}
		}
	}
	if errors.Is(err, fault.ErrInternal) {
		t.Fatal(err)
	}
}

func seeds() [][]byte {
	f, _ := rareOps()
	network, _, _ := peerCase("network.1.13.0.mlirbc", read("network.1.13.0.mlirbc"))
	files := [][]byte{[]byte(printer.Print(f)), []byte(printer.Print(network))}
	for _, name := range peerPrograms {
		files = append(files, read(name))
	}
	return files
}

func FuzzParse(f *testing.F) {
	for _, data := range seeds() {
		f.Add(data)
	}
	f.Fuzz(survive)
}

func TestDamagedFiles(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for _, intact := range seeds() {
		for range 150 {
			data, at := slices.Clone(intact), random.IntN(len(intact))
			survive(t, data[:at])
			data[at] = intact[random.IntN(len(intact))]
			survive(t, data)
		}
	}
}
