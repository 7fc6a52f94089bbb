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
	m, err := onnx.Load("../../../testdata/words.onnx")
	if err != nil {
		log.Fatal(err)
	}
	config := aot.Config{Dir: ".", Targets: []string{"linux/amd64/avx2", "linux/arm64/neon"}}
	in := map[string]weft.Tensor{"texts": weft.Zeros(weft.String, 2), "factor": weft.Zeros(weft.String)}
	if err := aot.Build(context.Background(), m, config, in); err != nil {
		log.Fatal(err)
	}
}
