// Package listing prints any stage of a compilation, from the source to the assembly.
package listing

import (
	"fmt"
	"io"

	"github.com/weft/weft/internal/compiler"
	"github.com/weft/weft/internal/inspect"
	"github.com/weft/weft/internal/inspect/disasm"
)

// The stages that are described once the code exists.
const (
	// Plan lists the kernels in the order in which they run, with how each works and where it comes from.
	Plan = "plan"
	// Assembly is the generated code.
	Assembly = "asm"
)

// Stages names all that can be listed.
func Stages() []string { return append(compiler.Stages(), Plan, Assembly) }

// Write prints the stage that a Recorder lists, for each of its programs that has got so far.
func Write(w io.Writer, r *inspect.Recorder) {
	programs, comment := r.Programs(), "//"
	if r.Listed == Assembly {
		comment = ";"
	}
	for n, p := range programs {
		if len(programs) > 1 {
			fmt.Fprintf(w, "%s program %d of %d\n", comment, n+1, len(programs))
		}
		switch {
		case r.Listed == Assembly && p.Code != nil:
			disasm.Write(w, p)
		case r.Listed == Plan && p.Code != nil:
			p.WriteSchedule(w)
		default:
			fmt.Fprint(w, p.Listing.String())
		}
	}
}
