// Command aot times code that was compiled ahead of time against the run-time compiler's, and
// measures what a small model adds to a binary. Run it from within the repository.
package main

import (
	"context"
	_ "embed"
	"flag"
	"fmt"
	"log"
	"os"
	"path/filepath"

	"github.com/weft/weft/aot"
	"github.com/weft/weft/internal/testing/aottest"
)

// modulePath lies within weft's, so that the module may import the programs.
const modulePath = "github.com/weft/weft/generated"

//go:embed testdata/compare.go
var compare []byte

var (
	duration = flag.String("time", "1s", "how long to time each program")
	split    = flag.Int("split", 0, "the number of threads that the build splits work for (default the build's)")
)

func main() {
	flag.Parse()
	for _, scale := range []int{1, 8} {
		if err := measure(context.Background(), scale); err != nil {
			log.Fatal(err)
		}
	}
}

func measure(ctx context.Context, scale int) error {
	dir, err := os.MkdirTemp("", "weft-aot-")
	if err != nil {
		return err
	}
	defer func() { _ = os.RemoveAll(dir) }()
	m, err := aottest.NewModule(ctx, dir, modulePath)
	if err != nil {
		return err
	}
	for _, p := range aottest.Programs(scale, 0) {
		if err := p.Build(ctx, aot.Config{Dir: filepath.Join(dir, p.Name), Threads: *split}); err != nil {
			return err
		}
	}
	if scale == 1 {
		growth, err := m.Growth(ctx, modulePath)
		if err != nil {
			return err
		}
		fmt.Printf("A small convolutional network adds %d KB beyond its weights to a binary.\n\n", growth/1000)
		fmt.Println("program    scale  threads    Run (µs)  Run / CallInto")
	}
	if err := m.Write("compare.go", compare); err != nil {
		return err
	}
	table, err := m.Run(ctx, nil, "go", "run", ".", "-time", *duration, "-scale", fmt.Sprint(scale))
	if err == nil {
		fmt.Print(table)
	}
	return err
}
