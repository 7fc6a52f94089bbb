// Package eager compiles an op on concrete operands, if that is quicker than interpreting it.
//
// The choice rests on the op and its types alone, and not on whether its program is in the cache.
// So an op gives the same bits whatever ran before it.
package eager

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"runtime"

	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/base/fault"
	"github.com/weft/weft/internal/base/lru"
	"github.com/weft/weft/internal/compiler"
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/ir/mlir/printer"
)

const (
	// mostPrograms bounds the cache. A program is a few pages of code.
	mostPrograms = 128
	// mostKeptScratch is the most working memory, in bytes, that stays allocated for the next op.
	mostKeptScratch = 16 << 20
)

var (
	programs = lru.New[*compiler.Executable](mostPrograms)
	arenas   compiler.Arenas
)

// Options is what a function that is being traced asks of the ops on the values that it captures.
type Options struct {
	// Interpret forbids generated code.
	Interpret bool
	// Threads is the most threads that an op may use; 0 means all cores.
	Threads int
}

// Run computes the results of f, for which Pays holds, with native code. It returns nil if there is none to be had,
// so that the interpreter computes them, or raises the error that it would for an op of any size.
func Run(f *ir.Func, args []*array.Array, options Options) []*array.Array {
	defer runtime.KeepAlive(args) // and with them the bytes of stored weights
	if options.Interpret || compiler.NativeUnavailable() != nil {
		return nil
	}
	threads := cmp.Or(options.Threads, runtime.GOMAXPROCS(0))
	key := sha256.Sum256(fmt.Appendf(nil, "%d %s", threads, printer.Print(f)))
	program, err := programs.Get(context.Background(), key[:], func() (*compiler.Executable, error) {
		return compiler.Compile(roundedOnce(f), compiler.Options{Backend: compiler.Native, Threads: threads, Arenas: &arenas})
	})
	if errors.Is(err, fault.ErrUnsupported) || errors.Is(err, fault.ErrLimit) {
		return nil
	} else if err != nil {
		panic(err)
	}
	defer program.Release()
	e := program.Value
	if e.CheckMemory() != nil {
		return nil
	}
	if e.ScratchBytes() > mostKeptScratch {
		defer arenas.Clear()
	}
	results, bytesOf := ir.Each(e.Results, array.Uncleared), func(a *array.Array) []byte { return a.Data }
	if err := e.Run(context.Background(), ir.Each(args, bytesOf), ir.Each(results, bytesOf)); err != nil {
		panic(err)
	}
	return results
}

// Stats returns the counters of the cache of programs.
func Stats() lru.Stats { return programs.Stats() }
