// Package codehash pins the machine code that the compiler generates for a fixed corpus of programs.
//
// A refactoring must leave testdata/hashes.txt as it is. After a change that is meant to alter the code,
// run the test with -update, and explain in the commit why each line of the file has changed.
package codehash

import (
	"crypto/sha256"
	"flag"
	"fmt"
	"hash"
	"os"
	"runtime"
	"strings"
	"testing"

	"github.com/weft/weft/internal/base/isa"
	"github.com/weft/weft/internal/compiler"
	"github.com/weft/weft/internal/compiler/levels"
	"github.com/weft/weft/internal/ir"
)

var update = flag.Bool("update", false, "rewrite the hashes")

const hashesPath = "testdata/hashes.txt"

// entry is one line of the file: a program, or a family of small ones.
type entry struct {
	name    string
	funcs   []*ir.Func
	options compiler.Options
}

// line gives, for each instruction set, a hash of all that the driver is given and the size of the code.
// A level that only adds dot products to another counts just the programs that have one.
func (e entry) line() string {
	e.options.Threads = 4
	digests, sizes := map[isa.Level]hash.Hash{}, map[isa.Level]int{}
	for _, f := range e.funcs {
		for level, program := range levels.Generate(f, e.options, isa.All(), nil) {
			if digests[level] == nil {
				digests[level] = sha256.New()
			}
			digest := digests[level]
			digest.Write(program.Code)
			fmt.Fprintln(digest, program.Main, program.Kernels, program.FrameBytes, program.ScratchBytes, program.ArenaBytes)
			for _, constant := range program.Constants {
				digest.Write(constant)
			}
			sizes[level] += len(program.Code)
		}
	}
	line := fmt.Sprintf("%-44s", e.name)
	for _, level := range isa.All() {
		if digest := digests[level]; digest != nil {
			line += fmt.Sprintf("  %v %x %7d", level, digest.Sum(nil)[:5], sizes[level])
		}
	}
	return line
}

func TestGeneratedCodeIsUnchanged(t *testing.T) {
	if runtime.GOARCH != "amd64" || isa.AVX2.Check() != nil {
		t.Skip("constants are folded with Go's math package, which rounds differently on this processor")
	}
	var got []string
	for _, e := range corpus(t) {
		got = append(got, e.line())
	}
	if *update {
		if err := os.WriteFile(hashesPath, []byte(strings.Join(got, "\n")+"\n"), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	pinned := map[string]string{}
	for line := range strings.Lines(string(must(os.ReadFile(hashesPath)))) {
		pinned[strings.Fields(line)[0]] = strings.TrimSpace(line)
	}
	if len(pinned) != len(got) {
		t.Errorf("the corpus has %d entries, but %s has %d", len(got), hashesPath, len(pinned))
	}
	for _, line := range got {
		if want := pinned[strings.Fields(line)[0]]; line != want {
			t.Errorf("the code has changed; if that is meant, run with -update\nwas %s\nnow %s", want, line)
		}
	}
}

func must[T any](x T, err error) T {
	if err != nil {
		panic(err)
	}
	return x
}
