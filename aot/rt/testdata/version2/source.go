//go:build ignore

// This program wrote the package beside it. It is here for the record: that package stands
// for those that users have checked in, so it must keep working and is never written again.
package main

import (
	"context"
	"log"

	"github.com/weft/weft"
	"github.com/weft/weft/aot"
	"github.com/weft/weft/onnx"
)

func main() {
	m, err := onnx.Load("../../../testdata/positive.onnx")
	if err != nil {
		log.Fatal(err)
	}
	config := aot.Config{Dir: ".", Targets: []string{"linux/amd64/avx2", "linux/arm64/neon"}, Dims: []aot.Dim{{Name: "n", Min: 1, Max: 300}}}
	if err := aot.Build(context.Background(), m, config, map[string]weft.Tensor{"x": weft.Zeros(weft.Float32, 1)}); err != nil {
		log.Fatal(err)
	}
}
