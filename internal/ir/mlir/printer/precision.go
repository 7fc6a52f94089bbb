package printer

import (
	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/ir"
)

// Options configures Print.
type Options struct {
	// FullPrecision forbids GPUs and TPUs to round the float32 operands of products, as they otherwise do.
	FullPrecision bool
	// Replicas, if above 1, is the number of devices that run the module on the same inputs, with the same results.
	Replicas int
	// Brief is for a reader: it leaves out the elements of large constants, and gives each op its place.
	Brief bool
}

func (o Options) wantsHighest(op *ir.Op) bool {
	return o.FullPrecision && (op.Kind == ir.Dot || op.Kind == ir.Conv) && op.Args[0].DType.Real() == array.Float32
}

func (o Options) precisionConfig(op *ir.Op) []string {
	if !o.wantsHighest(op) {
		return nil
	}
	return []string{"precision_config = [#stablehlo<precision HIGHEST>, #stablehlo<precision HIGHEST>]"}
}
