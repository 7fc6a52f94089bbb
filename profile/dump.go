package profile

import (
	"bufio"
	"cmp"
	"context"
	"io"
	"slices"
	"strings"

	"github.com/weft/weft"
	"github.com/weft/weft/internal/base/fault"
	"github.com/weft/weft/internal/bridge"
	"github.com/weft/weft/internal/inspect"
	"github.com/weft/weft/internal/inspect/listing"
)

// Dump compiles a copy of f for arguments like in, and writes one stage of that compilation as text. It runs nothing.
//
// The stages are those of weft inspect --ir. Among them are "source", "simplify", "fuse", "kir" for the loop nests,
// "mir" for the machine IR, "plan" for the kernels in order, and "asm". The error for any other name lists them all.
// The text is for reading, and may change between releases. Of a model that is cut, it shows the first piece.
// A back end other than [weft.Native] is a [weft.ErrUnsupported].
func Dump[In, Out any](ctx context.Context, w io.Writer, f Function[In, Out], in In, stage string) error {
	if !slices.Contains(listing.Stages(), stage) {
		return fault.New(fault.ErrInvalid, "there is no stage %q: the stages are %s", stage, strings.Join(listing.Stages(), ", "))
	}
	callable, err := bridge.Callable[In, Out](f)
	if err != nil {
		return err
	}
	recorder := &inspect.Recorder{Listed: stage}
	observed := callable.Observed(recorder.Observe)
	defer observed.Close()
	program, err := observed.Compile(ctx, in)
	if err == nil && weft.Backend(program.Backend()) != weft.Native {
		return fault.New(fault.ErrUnsupported, "only native code has stages to show, and the back end is %v", program.Backend())
	}
	out := bufio.NewWriter(w)
	listing.Write(out, recorder) // A stage is shown even if a later one has failed.
	return cmp.Or(err, out.Flush())
}
