package simplify

import (
	"math"
	"slices"

	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/ir/counted"
	"github.com/weft/weft/internal/pass"
)

// Bounds on a product that is taken out of a loop. One with more rows runs near full speed where it is.
const (
	mostScannedRows  = 16
	leastScannedWork = 1024
	mostScannedBytes = 32 << 20
)

// Scans is the pass that batches the products of a scan.
var Scans = After(pass.Pass{Name: "scans", Run: batchScannedProducts})

// batchScannedProducts finds the loops that multiply each row of an array by the
// same weights, as a recurrent layer does with its inputs, and makes that one product
// before the loop. It takes and gives a function that Run has simplified, after differentiation.
func batchScannedProducts(f *ir.Func) *ir.Func {
	scanned := map[*ir.Op][]*ir.Op{} // the Dots of each loop
	for op := range f.Body.All() {
		if dots := scannedProducts(op); dots != nil {
			scanned[op] = dots
		}
	}
	if len(scanned) == 0 {
		return f
	}
	whole := map[*ir.Op]*ir.Value{}
	return ir.Rewrite(f, func(r *ir.Rewriter, op *ir.Op, args []*ir.Value) []*ir.Value {
		for _, dot := range scanned[op] {
			row, spec := dot.Args[0], dot.Attr.(ir.DotSpec)
			rows := r.Lookup(sliceOf(row).Args[0])
			spec.LeftContract = slices.Clone(spec.LeftContract)
			for i := range spec.LeftContract {
				spec.LeftContract[i]++
			}
			whole[dot] = r.Op(ir.Dot, spec, r.Reshape(rows, slices.Concat(rows.Shape[:1], row.Shape)...), r.Lookup(dot.Args[1]))
		}
		all := whole[op]
		if all == nil {
			return r.Copy(op, args)
		}
		return []*ir.Value{r.RowAt(all, r.Lookup(sliceOf(op.Args[0]).Args[1]))}
	})
}

// sliceOf is the DynamicSlice that v is or reshapes, or nil.
func sliceOf(v *ir.Value) *ir.Op {
	if v.Is(ir.Reshape) {
		v = v.Op.Args[0]
	}
	if v.Is(ir.DynamicSlice) {
		return v.Op
	}
	return nil
}

func scannedProducts(loop *ir.Op) (dots []*ir.Op) {
	if loop.Kind != ir.While {
		return nil
	}
	trips, body := counted.Of(loop).Trips(), loop.Regions[1]
	if trips == counted.Unknown || trips > math.MaxInt32 {
		return nil
	}
	var captures []*ir.Value
	for _, op := range body.Ops {
		if op.Kind != ir.Dot || !isScanned(op, int(trips)) {
			continue
		}
		if captures == nil {
			captures = loop.Captures()
		}
		if slices.Contains(captures, sliceOf(op.Args[0]).Args[0]) && slices.Contains(captures, op.Args[1]) {
			dots = append(dots, op)
		}
	}
	return dots
}

// isScanned reports whether a Dot's left operand is one of as many rows as there are trips, and it is worth moving.
func isScanned(dot *ir.Op, trips int) bool {
	row, spec, slice := dot.Args[0], dot.Attr.(ir.DotSpec), sliceOf(dot.Args[0])
	if slice == nil || len(spec.LeftBatch) > 0 || trips < 2 || max(row.Rank(), dot.Results[0].Rank()) == array.MaxRank {
		return false
	}
	rows, terms := slice.Args[0], array.Count(ir.Pick(row.Shape, spec.LeftContract))
	return rows.Rank() > 0 && rows.Shape[0] == trips && slices.Equal(slice.Results[0].Shape, ir.With(rows.Shape, 0, 1)) &&
		row.Len() <= mostScannedRows*terms && dot.Args[1].Len() >= leastScannedWork && dot.Results[0].Bytes() <= mostScannedBytes/trips
}
